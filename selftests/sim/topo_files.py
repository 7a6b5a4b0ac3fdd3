#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""rocectl topo with each kind of file. system/numa-guest has a machine of its own."""

import json
import re

from lib.ktap import case, contains, equal, has
from lib.lab import lab_file
from lib.sanitized import main
from lib.servers import SMI, hw, hw_switch, hwloc, nccl, nvlinks, pair, pci, smi
from lib.system import attempt, run

# GPU0 is at PIX, GPU1 at PXB and GPU2 at PHB.
NCCL = nccl(pair(0x10) + pci("switch", 0x20, pci("switch", 0x21, pci("gpu", 0x22)),
                             pci("nic", 0x23, '<nic><net name="mlx5_3" speed="200000"/></nic>')),
            pci("gpu", 0x81) + pci("nic", 0x82))
HWLOC = hwloc(
    hw_switch(0x10, hw("gpu", 0x18), hw("nic", 0x19, name="mlx5_0"))
    + hw_switch(0x20, hw("bridge", 0x25, hw("bridge", 0x26, hw("gpu", 0x28))),
                hw("nic", 0x29, name="mlx5_3"))
    + hw("vga", 0x30) + hw("eth", 0x31, name="eno1"),
    hw("bridge", 0x80, hw("gpu", 0x81)) + hw("bridge", 0x82, hw("nic", 0x83, name="mlx5_4")))
SAMPLES = {"nccl": NCCL, "smi": SMI, "hwloc": HWLOC}


def topo(verb, kind, text, flags="-j"):
    path = lab_file("", "server.txt")
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return attempt(f"rocectl {flags} topo {verb} --{kind} {path}")


def show(kind, text):
    result = topo("show", kind, text)
    equal(result.returncode, 0, result.stderr)
    return json.loads(result.stdout)


def findings(kind, text, status):
    result = topo("check", kind, text)
    equal(result.returncode, status, result.stdout + result.stderr)
    return [(found["severity"], found["kind"], found["device"])
            for found in json.loads(result.stdout) if found["fix"]]


@case(*SAMPLES)
def each_gpu_gets_its_nearest_nic(kind):
    gpus = show(kind, SAMPLES[kind])["gpus"]
    equal([(gpu["name"], gpu["numa"], gpu["nic"], gpu["distance"]) for gpu in gpus],
          [("GPU0", 0, "NIC0", "PIX"), ("GPU1", 0, "NIC1", "PXB"), ("GPU2", 1, "NIC2", "PHB")])
    has(gpus[1], nic_device="mlx5_3")
    has(gpus[0]["distances"], GPU0="X", NIC1="PHB" if kind != "smi" else "NODE", NIC2="SYS")
    equal(findings(kind, SAMPLES[kind], 0), [("warning", "far-nic", "GPU2")])


@case()
def the_text_has_the_matrix_and_the_speeds():
    lines = [" ".join(line.split()) for line in topo("show", "nccl", NCCL, "").stdout.splitlines()]
    contains(lines, "GPU0 X PHB SYS PIX PHB SYS 0",
             "GPU1 0000:22:00.0 0 16 GT/s x16 - - NIC1 PXB",
             "NIC1 0000:23:00.0 0 16 GT/s x16 mlx5_3 200gbit - -")
    contains(run("rocectl topo --smi -", SMI), "NV18")
    contains(topo("show", "hwloc", HWLOC, "").stderr, "0000:31:00.0 has no RDMA")


@case(*((kind, how) for kind in SAMPLES for how in ("windows", "utf-16", "prompts", "web")))
def a_file_as_people_save_it(kind, how):
    text = SAMPLES[kind]
    varied = {"windows": "\ufeff" + text.replace("\n", "\r\n"), "utf-16": text.encode("utf-16"),
              "prompts": f"\n```\nroot@gpu0:~# cat topo\n{text}\nPS C:\\> \n```\n",
              "web": text.expandtabs().replace("\033", "").replace("  ", " \u00a0")
              .replace('="1"', "=\u201c1\u201d")}[how]
    equal(show(kind, varied), show(kind, text))


@case()
def a_comment_a_colour_or_a_line_of_a_log_changes_nothing():
    for kind, old, new in (("hwloc", '<object type="Package"', '<!-- a\n<topology> -->\\g<0>'),
                           ("nccl", r"\A|\Z", "NCCL INFO Using eth0:10.0.0.1<0>\n"),
                           ("smi", "GPU|PIX", "\033[1;32m\\g<0>")):
        equal(show(kind, re.sub(old, new, SAMPLES[kind])), show(kind, SAMPLES[kind]), kind)


@case()
def the_ports_of_a_card_are_one_nic():
    ports = hw("nic", 0x19) + hw("nic", 0x19).replace("00.0", "00.1")
    text = hwloc(hw_switch(0x10, hw("gpu", 0x17), hw("gpu", 0x18), ports))
    equal(findings("hwloc", text, 0), [("warning", "shared-nic", "NIC0")])
    contains(topo("show", "hwloc", text).stderr, "0000:19:00.1 counts as one with 0000:19:00.0")


@case()
def affinities_that_are_wide_or_empty():
    text = smi(["GPU0 X SYS PIX 0", "GPU1 SYS X SYS 1", "NIC0 PIX SYS X"])
    equal(show("smi", text.replace("10-19", "")), show("smi", text))
    wide = re.sub(r"\d0-\d9\t\d", "0-95\t0-1", text)
    equal([gpu["numa"] for gpu in show("smi", wide)["gpus"]], [None, None])
    contains(findings("smi", wide, 1), ("fault", "no-local-nic", "GPU1"))


@case()
def an_old_drivers_matrix():
    gpus = show("smi", "GPU0 GPU1 mlx4_0 CPU Affinity\nGPU0 X SOC PHB 0-9,20-29\n"
                       "GPU1 SOC X SOC 10-19,30-39\nmlx4_0 PHB SOC X\n")["gpus"]
    equal([(gpu["numa"], gpu["nic"], gpu["distance"]) for gpu in gpus],
          [(None, "mlx4_0", "PHB"), (None, "mlx4_0", "SYS")])


@case()
def nvlinks_of_a_dump_and_of_hwloc():
    dump = nccl(pci("gpu", 1, nvlinks(2, None)) + pci("gpu", 2, nvlinks(1))
                + pci("gpu", 3, nvlinks(None, None, count=6)))
    has(show("nccl", dump)["gpus"][0]["distances"], GPU1="NV4", GPU2="NV4")
    matrix = ('<distances2hetero nbobjs="2" kind="25" name="NVLinkBandwidth">\n'
              '<indexes length="20">OSDev:901 OSDev:902 </indexes>\n'
              '<u64values length="30">1000000 300000 300000 1000000 </u64values>\n'
              '</distances2hetero>\n')
    text = hwloc("".join(hw("gpu", i, name=f"nvml{i}", index=900 + i) for i in (1, 2)),
                 after=matrix)
    has(show("hwloc", text)["gpus"][0]["distances"], GPU1="NV12")


@case()
def two_gpus_and_two_nics_pair_off():
    text = nccl(pci("switch", 1, pci("gpu", 2), pci("gpu", 3), pci("nic", 4), pci("nic", 5)))
    equal([gpu["nic"] for gpu in show("nccl", text)["gpus"]], ["NIC0", "NIC1"])
    equal(findings("nccl", text, 0), [])


@case()
def no_nic_on_the_socket():
    equal(findings("nccl", nccl(pair(0x10), pci("gpu", 0x81)), 1),
          [("fault", "no-local-nic", "GPU1"), ("warning", "shared-nic", "NIC0")])
    contains(topo("check", "nccl", nccl(pci("gpu", 1)), "").stdout, "there is no NIC", "fix: add")


@case()
def sys_within_a_numa_node_is_no_fault():
    text = smi(["GPU0 X SYS PIX 0", "GPU1 SYS X SYS 0", "NIC0 PIX SYS X"])
    equal(findings("smi", text, 0),
          [("warning", "far-nic", "GPU1"), ("warning", "shared-nic", "NIC0")])


@case()
def a_degraded_link():
    for link in {"width": 8}, {"speed": "8 GT/s"}:
        equal(findings("nccl", nccl(pair(0x10) + pair(0x20, **link)), 1),
              [("fault", "degraded-link", "GPU1")])
    equal(findings("nccl", nccl(pair(0x10, speed="2.5 GT/s")), 1),
          [("fault", "degraded-link", "GPU0")])
    for speed, severity in (15.753846, "fault"), (4, "warning"):
        text = hwloc(hw_switch(0x10, hw("gpu", 0x18), hw("nic", 0x19))
                     + hw_switch(0x20, hw("gpu", 0x28, speed=speed), hw("nic", 0x29)))
        equal(findings("hwloc", text, severity == "fault"), [(severity, "degraded-link", "GPU1")])


WRONG = {
    "cut": ("nccl", NCCL[:300], "server.txt:6: this is no whole XML"),
    "twice": ("nccl", NCCL + NCCL, "no whole XML"),
    "other": ("nccl", HWLOC, "is hwloc's XML, not NCCL's"),
    "graph": ("nccl", "<graphs/>", "is not NCCL's"),
    "empty": ("smi", "", "is not the output"),
    "classless": ("nccl", nccl('<pci busid="0000:00:16.0"/>'), ":3: 0000:00:16.0 has no class"),
    "busid": ("nccl", nccl(pci("gpu", 1) * 2), "two devices with the busid"),
    "speed": ("nccl", nccl(pci("gpu", 1, speed="17 GT/s")), "link_speed is"),
    "nested": ("nccl", nccl(pci("gpu", 1, pci("nic", 2))), "<pci> cannot stand in a GPU"),
    "version": ("nccl", NCCL.replace('version="1"', 'version="3"'), "version is"),
    "gpuless": ("nccl", nccl(pci("nic", 1)), "has no GPU"),
    "many": ("nccl", nccl("".join(pci("gpu", i) for i in range(65))), "limit of 64 GPUs"),
    "deep": ("nccl", nccl("<a>" * 100000), "deeper than the limit"),
    "large": ("nccl", NCCL + " " * 2**24, "larger than the limit"),
    "entities": ("nccl", '<!DOCTYPE system [<!ENTITY a "b">]>' + NCCL, "no declarations"),
    "newer": ("hwloc", HWLOC.replace('"2.0"', '"9.0"'), "refuses it"),
    "sets": ("hwloc", HWLOC.replace(' complete_cpuset="0x2"', ""), "but no complete_cpuset"),
    "stray": ("hwloc", HWLOC.replace('<object type="PCI', 'x<object type="PCI'), "hwloc re"),
    "short": ("smi", SMI[:SMI.index("NIC2\tSYS")], "ends before the row of NIC2"),
    "wrapped": ("smi", SMI.replace("PIX\tNODE", "PIX\nNODE", 1), ":2: the row of GPU0 has 4 cells"),
    "lopsided": ("smi", SMI.replace("PXB", "PIX", 1), "the way back is not"),
    "p2p": ("smi", "GPU0 GPU1\nGPU0 X OK\nGPU1 OK X\n", 'is "OK", not NV#'),
}


@case(*WRONG)
def a_wrong_file(name):
    kind, text, cause = WRONG[name]
    result = topo("show", kind, text)
    equal([result.returncode, result.stdout], [1, ""], result.stderr)
    contains(result.stderr, cause)


@case()
def one_source_at_a_time():
    result = attempt("rocectl topo check --smi a --nccl b")
    equal(result.returncode, 2)
    contains(result.stderr, "--nccl cannot follow --smi")


main()
