# SPDX-License-Identifier: GPL-2.0
"""Descriptions of servers in the three formats, and labs that are built of servers."""

from .lab import lab_file

CLASSES = {"gpu": "0x030200", "nic": "0x020700", "switch": "0x060400"}


def pci(kind, bus, *inside, speed="16.0 GT/s PCIe", width=16):
    return (f'<pci busid="0000:{bus:02x}:00.0" class="{CLASSES[kind]}" link_speed="{speed}" '
            f'link_width="{width}">\n{"".join(inside)}</pci>\n')


def nvlinks(*targets, sm=80, count=4):
    """What a dump has inside a GPU. A target is a bus, or None for an NVSwitch."""
    return f'<gpu sm="{sm}" gdr="1">\n' + "".join(
        f'<nvlink target="0000:{bus or 255:02x}:00.0" count="{count}" '
        f'tclass="{"0x030200" if bus else "0x068000"}"/>\n' for bus in targets) + "</gpu>\n"


def nccl(*nodes):
    """Each NUMA node is what stands in it."""
    return '<system version="1">\n' + "".join(
        f'<cpu numaid="{i}" arch="x86_64" vendor="AuthenticAMD">\n{inside}</cpu>\n'
        for i, inside in enumerate(nodes)) + "</system>\n"


def pair(bus, **link):
    """A switch with a GPU and a NIC."""
    return pci("switch", bus, pci("gpu", bus + 1, **link), pci("nic", bus + 2))


def smi(rows, legend=""):
    """Each row is a name, its cells, and for a GPU its NUMA node."""
    rows = [row.split() for row in rows]
    heading = "\t".join([*(row[0] for row in rows), "CPU Affinity", "NUMA Affinity", "GPU NUMA ID"])
    lines = [f"\t\033[4m{heading}\033[0m"]
    for name, *cells in rows:
        if name.startswith("GPU"):
            cells[-1:] = [f"{cells[-1]}0-{cells[-1]}9", cells[-1], "", "N/A"]
        lines.append("\t".join([name, *(" X " if cell == "X" else cell for cell in cells)]))
    return "\n".join(lines) + ("\n\nLegend:\n\n  X    = Self\n"
                               f"  NV#  = A bonded set of # NVLinks\n\nNIC Legend:\n\n{legend}")


SMI = smi(["GPU0 X NV18 NV18 PIX NODE SYS 0", "GPU1 NV18 X NV18 NODE PXB SYS 0",
           "GPU2 NV18 NV18 X SYS SYS PHB 1", "NIC0 PIX NODE SYS X NODE SYS",
           "NIC1 NODE PXB SYS NODE X SYS", "NIC2 SYS SYS PHB SYS SYS X"],
          "  NIC0: mlx5_0\n  NIC1: mlx5_3\n  NIC2: mlx5_bond_0\n")


def hwloc(*nodes, after=""):
    """Each NUMA node has a package and a host bridge, and is what stands in that."""
    def sets(mask):
        return " ".join(f'{name}="{mask:#x}"' for name in (
            "cpuset", "complete_cpuset", "nodeset", "complete_nodeset"))

    everything = 2**len(nodes) - 1
    return ('<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE topology SYSTEM "hwloc2.dtd">\n'
            f'<topology version="2.0">\n<object type="Machine" os_index="0" {sets(everything)} '
            f'allowed_cpuset="{everything:#x}" allowed_nodeset="{everything:#x}">\n' + "".join(
                f'<object type="Package" os_index="{i}" {sets(1 << i)}>\n'
                f'<object type="NUMANode" os_index="{i}" {sets(1 << i)}/>\n'
                f'<object type="PU" os_index="{i}" {sets(1 << i)}/>\n'
                f'<object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[00-ff]">\n'
                f'{inside}</object>\n</object>\n' for i, inside in enumerate(nodes))
            + f"</object>\n{after}</topology>\n")


def hw(kind, bus, *inside, speed=31.507692, name=None, index=None):
    """A bridge, a GPU, an RDMA NIC, an Ethernet NIC or a console's display."""
    pci_type, device = {"bridge": ("0604 [1000:c010]", None), "gpu": ("0302 [10de:20b0]", 1),
                        "nic": ("0200 [15b3:101b]", 3), "eth": ("0200 [8086:1521]", 2),
                        "vga": ("0300 [1a03:2000]", None)}[kind]
    head = ('"Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[00-ff]"' if kind == "bridge"
            else '"PCIDev"')
    if name:
        inside = [f'<object type="OSDev" name="{name}" osdev_type="{device}"'
                  + (f' gp_index="{index}"' if index else "") + "/>\n"]
    return (f'<object type={head} pci_busid="0000:{bus:02x}:00.0" pci_type="{pci_type} '
            f'[0000:0000] 00" pci_link_speed="{speed}">\n{"".join(inside)}</object>\n')


def hw_switch(bus, *devices):
    """With the root port above it, and a downstream port for each device."""
    return hw("bridge", bus, hw("bridge", bus + 1, *(
        hw("bridge", bus + 2 + i, device) for i, device in enumerate(devices))))


def cluster(traffic, server="hgx-h100", servers=1, more="", top=""):
    """A lab file. A server that is text and no name goes into a file beside it."""
    name = "server.txt" if "\n" in server else server
    path = lab_file(f"payload: 4096\ntopology: {{kind: rail, server: {name}, servers: {servers}, "
                    f"{more}}}\ntraffic: {traffic}\n{top}")
    if name != server:
        path.with_name(name).write_text(server)
    return path
