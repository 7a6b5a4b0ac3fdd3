#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Servers in a lab: which links a flow crosses by NCCL's rules, and at what rate."""

from lib.ktap import case, check, contains, equal, near
from lib.lab import lab_file, lossless, refused, sim
from lib.sanitized import main
from lib.servers import SMI, cluster, hw, hw_switch, hwloc, nccl, nvlinks, pair, pci

SIZE = 2**20
CLOUD = nccl(pair(0x10) + pair(0x20))
# Each GPU has NVLinks to the next, and the NIC is beside the last.
CHAIN = nccl(pci("gpu", 1, nvlinks(2)) + pci("gpu", 2, nvlinks(1, 3))
             + pci("switch", 9, pci("gpu", 3, nvlinks(2)), pci("nic", 4)))
OLD = nccl(pci("switch", 9, *(pci("gpu", i, nvlinks(sm=70)) for i in (1, 2)), pci("nic", 4)))


def send(src, dst, server, more="", top=""):
    return lossless(sim(cluster(f"{{from: {src}, to: {dst}, size: {SIZE}}}", server, 2,
                                f"spines: 1, {more}", top)))


def crossed(result):
    """The links between switches that carried the data, each as its two ends."""
    return {(port["node"], port["port"].split(".")[0]) for port in result["ports"]
            if "g" not in port["node"] + port["port"]
            and result.payload(port["node"], port["port"]) > 0.99 * SIZE}


FAR = "leaf0 s1n0 s1p0 s1x0"
PATHS = {
    "nvswitch": ("s0g7", "hgx-h100", "", "s0x0 dom0 s0x7"),
    "p2p": ("s0g1", "pcie-8gpu", "", "s0x0 s0p0 s0x1"),
    "p2p-off": ("s0g1", "pcie-8gpu", "p2p-level: NVL", "s0x0 s0p0 s0c0 s0p0 s0x1"),
    "nvlink-off": ("s0g1", "hgx-a100", "p2p-level: LOC", "s0x0 s0p0 s0c0 s0p0 s0x1"),
    "p2p-acs": ("s0g1", "pcie-8gpu", "acs: on", "s0x0 s0p0 s0c0 s0p0 s0x1"),
    "sockets": ("s0g4", "pcie-8gpu", "", "s0x0 s0p0 s0c0 s0c1 s0p1 s0x4"),
    "nvb": ("s0g2", CHAIN, "", "s0x0 s0x1 s0x2"),
    "gpudirect": ("s1g0", "hgx-h100", "", f"s0x0 s0p0 s0n0 {FAR}"),
    "host-memory": ("s1g0", "hgx-h100", "gdr-level: LOC",
                    "s0x0 s0p0 s0c0 s0p0 s0n0 leaf0 s1n0 s1p0 s1c0 s1p0 s1x0"),
    "acs-of-one": ("s1g0", "hgx-h100", "acs: GPU0", f"s0x0 s0p0 s0c0 s0p0 s0n0 {FAR}"),
    "old-gpu": ("s1g0", OLD, "", f"s0x0 s0p0 s0c0 s0p0 s0n0 {FAR}"),
    "pxn": ("s1g1", "hgx-h100", "", "s0x0 dom0 s0x1 s0p1 s0n1 leaf1 s1n1 s1p1 s1x1"),
    "pxn-off": ("s1g1", "hgx-h100", "pxn: off",
                "s0x0 s0p0 s0n0 leaf0 spine0 leaf1 s1n1 s1p1 s1x1"),
    "shared-nic": ("s1g1", "hgx-h100", "gpus-per-nic: 2",
                   "s0x0 s0p0 s0n0 leaf0 s1n0 s1p0 s1c0 s1p1 s1x1"),
    "cloud": ("s0g1", CLOUD, "", "s0x0 s0p0 s0c0 s0p1 s0x1"),
    "cloud-with-a-model": ("s0g1", CLOUD, "gpu-model: a100", "s0x0 dom0 s0x1"),
    "matrix": ("s1g0", SMI, "", "s0x0 s0p1 s0n0 leaf0 s1n0 s1p1 s1x0"),
    "hwloc": ("s1g0", hwloc(hw_switch(0x10, hw("gpu", 0x18), hw("nic", 0x19))), "",
              f"s0x0 s0p0 s0n0 {FAR}"),
}


@case(*PATHS)
def the_path_from_the_first_gpu(name):
    dst, server, more, path = PATHS[name]
    result = send("s0g0", dst, server, more)
    equal(crossed(result), set(zip(path.split(), path.split()[1:])))
    equal([(flow["src"], flow["dst"]) for flow in result["flows"]], [("s0g0", dst)])


@case(("hgx-a100", "s0g1", "", 240), ("hgx-h100", "s0g1", "", 370.8),
      ("hgx-b200", "s0g1", "", 721.8), ("pcie-8gpu", "s0g1", "", 24),
      ("pcie-8gpu", "s0g4", "", 16), ("hgx-h100", "s1g0", "", 48),
      ("hgx-a100", "s1g0", "", 24), ("hgx-a100", "s0g1", "domain-rate: 800G", 98))
def the_rate_in_gigabytes(server, dst, more, rate):
    result = lossless(sim(cluster(f"{{from: s0g0, to: {dst}, size: 16mb}}", server, 2, more,
                                  "delay: 40ns")))
    near(2**24 / result.times[0], rate, 0.02)


@case()
def a_slow_pcie_link_pauses_the_network():
    """And where the network is the bottleneck, nothing in a server marks or pauses."""
    slow = nccl(pci("gpu", 1) + pci("switch", 2, pci("gpu", 3, width=4), pci("nic", 4)))
    result = send("s0g0", "s1g1", slow, top="rate: 200G")
    equal([bool(result.counter("xoff_sent", "s1n0", "leaf0")), result["drops"]], [True, 0])
    result = send("s0g0..3", "s1g0", "pcie-8gpu",
                  top="rate: 50G\noptions: {queue.3.wred-min: 40kb}")
    equal([result["ce_marked"], result["xoff_events"]], [0, 0], "marks and pauses")


@case("dcqcn", "hpcc", "nscc")
def congestion_control_works_from_a_gpu(cc):
    """Its host has the NIC's rate, so an incast goes as one of plain hosts does."""
    traffic = "{pattern: incast, to: s0g0, size: 4mb}"
    built = sim(cluster(traffic, servers=4, more="gpus: 1", top="rate: 100G"), f"cc={cc}")
    plain = sim(lab_file("payload: 4096\ntopology: {kind: rail, servers: 4, gpus: 1, "
                         f"domain-rate: off}}\ntraffic: {traffic}"), f"cc={cc}")
    near(lossless(built)["max_fct_ns"], plain["max_fct_ns"], 0.15, "the last flow's time")
    check(built["mean_queue_bytes"] < 2 * plain["mean_queue_bytes"] + 8192, "the queue is longer")


@case()
def what_a_file_lacks_is_said():
    contains(" ".join(send("s0g0", "s0g1", CLOUD)["notes"]), "gpu-model")
    contains(" ".join(send("s0g0", "s0g1", SMI)["notes"]), "taken for h100", "32 GT/s x16")
    equal(send("s0g0", "s0g1", "hgx-h100")["settings"]["rate"], 400 * 10**9, "the NICs' rate")


@case()
def what_a_file_leaves_open_is_noted():
    def nic(bus, speed):
        return pci("switch", bus, pci("gpu", bus + 1),
                   pci("nic", bus + 2, f'<nic><net name="n{bus}" speed="{speed}"/></nic>'))

    def notes(server, more="", top=""):
        return " ".join(send("s0g0", "s0g1", server, more=more, top=top)["notes"])

    contains(notes(SMI), "does not give each NIC's rate, so all have 100gbit")
    check("NIC's rate" not in notes(SMI, top="rate: 400G"), "a rate that is given is no guess")
    contains(notes(nccl(nic(1, 200000) + nic(4, 25000))), "different rates, so all have 25gbit")
    contains(notes("pcie-8gpu", "gpu-model: h100"), '"gpu-model" adds none')


@case()
def rail_only_needs_pxn_between_rails():
    text = ("topology: {kind: rail-only, server: hgx-h100, servers: 2, gpus: 2, pxn: %s}\n"
            "traffic: {pattern: all-to-all, size: 64kb, count: 1}\n")
    lossless(sim(lab_file(text % "on")))
    refused(["check", lab_file(text % "off")], 1, "is unreachable from")


@case(("hgx-h10", "", "", 'mean "hgx-h100"'), ("none.xml", "", "", "No such file"),
      ("hgx-h100", "gpus: 9", "", "gpus"), ("hgx-h100", "rails-per-nic: 2", "", "one rail"),
      ("hgx-h100", "acs: GPU9", "", 'not "GPU9"'), ("hgx-h100", "gdr-level: far", "", "not LOC"),
      ("hgx-h100", "gpu-model: 5090", "", "not p100"),
      ("hgx-h100", "p2p-level: LOC, domain-rate: 800G", "", "no domain-rate"),
      ("hgx-h100", "", "links: [[s0g0, leaf0]]", "only the links"),
      ("hgx-h100", "", "routes: {at: s0p0, to: s0g1, via: s0c0}", "NCCL's rules"),
      ("hgx-h100", "", "faults: {pause-storm: s0g0}", "credits"),
      ("hgx-h100", "", "health: on", "health moves"))
def a_bad_server(server, more, top, cause):
    refused(["check", cluster("[]", server, 1, more, top)], 1, "lab.yaml", cause)


@case()
def a_file_that_no_lab_can_be_built_of():
    refused(["check", cluster("[]", nccl(pci("gpu", 1)))], 1, "has no NIC")
    refused(["check", cluster("[]", nccl("".join(pair(4 * i) for i in range(17))))],
            1, "limit of 16")
    refused(["check", cluster("[]", CLOUD[:200])], 1, "lab.yaml:2", "server.txt:4")
    refused(["check", cluster("[]", servers=1000)], 1, "limit of 32768")
    refused(["check", lab_file("topology: {kind: rail, acs: on}")], 1, 'acs needs a "server"')


main()
