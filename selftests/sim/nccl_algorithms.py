#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""NCCL's algorithms: the bytes on each link, where each is allowed, and the aggregators' slots."""

from lib.ktap import case, check, contains, equal, near, within
from lib.lab import lab_file, lossless, refused, sim
from lib.sanitized import main
from lib.servers import cluster

S = 12 * 2**17
GPUS = 4


def collective(algorithm, pattern="all-reduce", size=S, more=""):
    return (f"{{pattern: {pattern}, size: {size}, algorithm: [{algorithm}], protocol: Simple, "
            f"count: 1, {more}}}")


def loads(algorithm, pattern, servers):
    """What each GPU sent over NVLink and by its NIC, as shares of S."""
    result = lossless(sim(cluster(collective(algorithm, pattern), servers=servers,
                                  more=f"gpus: {GPUS}")))
    places = [(server, gpu) for server in range(servers) for gpu in range(GPUS)]
    return ([result.payload(f"s{s}x{g}", f"dom{s}") / S for s, g in places],
            [result.payload(f"s{s}n{g}", f"leaf{g}") / S for s, g in places])


def all_near(got, want, what):
    for value in got:
        within(value, want - 0.005, want + 0.005, what)


@case(("collnet-chain", 3, 2 * 3 / 4, 1 / 4), ("collnet-direct", 3, 2 * 3 / 4, 1 / 4),
      ("nvls", 1, 1 + 1 / 4, 0), ("nvls", 3, 1 + 1 / 4, 1 / 4), ("nvls-tree", 2, 1 + 1 / 4, 1 / 4),
      ("tree", 2, 2 * 3 / 4, 1 / 4), ("ring", 1, 2 * 3 / 4, 0))
def an_all_reduce_loads_all_links_alike(algorithm, servers, nvlink, nic):
    over_nvlink, by_nic = loads(algorithm, "all-reduce", servers)
    all_near(over_nvlink, nvlink, "NVLink")
    all_near(by_nic, nic, "a NIC")


@case(("all-reduce", 2), ("all-gather", 1), ("reduce-scatter", 1))
def a_ring_of_three_servers(pattern, rounds):
    over_nvlink, by_nic = loads("ring", pattern, 3)
    all_near(map(sum, zip(over_nvlink, by_nic)), rounds * 11 / 12, "from a GPU")
    all_near([sum(by_nic[i:i + GPUS]) for i in (0, 4, 8)], rounds * 11 / 12, "from a server")


@case(*((algorithm, servers) for algorithm in ("tree", "nvls-tree") for servers in (5, 6)))
def a_double_binary_tree(algorithm, servers):
    """Each server is a leaf of one tree at least, and each tree has an edge less than servers."""
    by_nic = loads(algorithm, "all-reduce", servers)[1]
    near(max(by_nic), 2 / GPUS, 0.01, "the busiest NIC")
    near(sum(by_nic), 2 * (servers - 1), 0.01, "all NICs")


@case(("nvls", "all-gather", 1 / 4, 1 / 8), ("nvls", "reduce-scatter", 1, 1 / 4),
      ("collnet-direct", "all-gather", 3 / 4, 1 / 8),
      ("collnet-direct", "reduce-scatter", 3 / 4, 1 / 4))
def half_of_an_all_reduce(algorithm, pattern, nvlink, nic):
    over_nvlink, by_nic = loads(algorithm, pattern, 2)
    all_near(over_nvlink, nvlink, "NVLink")
    all_near(by_nic, nic, "a NIC")


@case(*((pattern, hosts) for pattern in ("all-gather", "reduce-scatter") for hosts in (6, 8)))
def pat(pattern, hosts):
    result = lossless(sim(lab_file(f"payload: 4096\ntopology: {{kind: switch, hosts: {hosts}}}\n"
                                   f"traffic: {collective('pat', pattern)}")))
    all_near([result.payload(f"h{i}") / S for i in range(hosts)], 1 - 1 / hosts, "from a host")
    peers = {}
    for flow in result["flows"]:
        if flow["dst" if pattern == "all-gather" else "src"] == "h0":
            peer = flow["src" if pattern == "all-gather" else "dst"]
            peers[peer] = peers.get(peer, 0) + flow["bytes"]
    equal(sorted(peers), ["h1", "h2", "h4"], "the peers of h0")
    near(peers["h1"], S / 2, 0.01, "with the nearest")


@case("{kind: clos, leaves: 3, hosts-per-leaf: 3, spines: 1, oversubscription: 3}",
      "{kind: clos, tiers: 3, hosts-per-leaf: 2, spines: 1, oversubscription: 2}")
def each_link_of_the_tree_carries_the_data_once_each_way(topology):
    result = lossless(sim(lab_file(f"payload: 4096\ntopology: {topology}\n"
                                   f"traffic: {collective('collnet-chain')}")))
    cables = {(port["node"], port["port"].split(".")[0]) for port in result["ports"]
              if "reduce" not in port["node"] + port["port"]}
    all_near([sum(result.payload(node, port["port"]) for port in result["ports"]
                  if (port["node"], port["port"].split(".")[0]) == (node, peer)) / S
              for node, peer in cables], 1, "a link")


@case()
def slots_bound_what_is_under_way():
    """With two slots, two segments go in each round trip. Two trees at once get one each."""
    def time_ns(slots, *teams):
        traffic = ", ".join(collective("collnet-chain", size=2**18,
                                       more=f"hosts: '{team}', step-delay: 0") for team in teams)
        result = lossless(sim(lab_file(
            f"delay: 10us\naggregation: {{slots: {slots}, segment: 4kb}}\n"
            f"topology: {{kind: switch, hosts: 4}}\ntraffic: [{traffic}]")))
        return result["collectives"][0]["time_ns"]

    near(time_ns(2, "h0,h1"), 32 * 20800, 0.03, "with two")
    near(time_ns(2, "h0,h1", "h2,h3"), 64 * 20800, 0.03, "with one each")
    near(time_ns(64, "h0,h1"), 20800 + 2**18 * 1.16 * 0.08, 0.05, "with enough")
    trees = "".join(f"- {collective('collnet-chain', more=f'hosts: {team}')}\n"
                    for team in ("h0..1", "h2..3"))
    path = lab_file(f"aggregation: {{slots: 1}}\ntopology: {{kind: switch}}\ntraffic:\n{trees}")
    refused(["check", path], 1, "lab.yaml:4", "2 trees share the 1 slots of reduce0")


@case()
def auto_has_the_table_of_seven_by_three():
    def table(pattern, more, top="aggregation: on"):
        result = sim(cluster(f"{{pattern: {pattern}, size: 4kb, count: 1}}", servers=2, more=more,
                             top=top))
        contains((result.directory / "report.html").read_text(), "predicted (us)")
        return " ".join(f"{cell['algorithm']}/{cell['protocol']}".removesuffix("/Simple")
                        for cell in result["collectives"][0]["predictions"])

    rings, trees = "ring/LL ring/LL128 ring", "tree/LL tree/LL128 tree"
    equal(table("all-reduce", "gpus: 2"),
          f"{rings} {trees} nvls nvls-tree collnet-chain collnet-direct")
    equal(table("all-reduce", "gpus: 2", ""), f"{rings} {trees} nvls-tree")
    equal(table("all-reduce", "gpus: 2, gpu-model: a100, domain-rate: off"),
          f"{rings} {trees} collnet-chain")
    equal(table("all-gather", "gpus: 2"), f"{rings} nvls collnet-direct")
    equal(table("all-gather", "gpus: 2, gpus-per-nic: 2"), rings)
    equal(table("reduce-scatter", "gpus: 1", ""), f"{rings} pat")


@case(("nvls", "all-reduce", "hgx-a100", 1, "", "whose NVSwitch reduces"),
      ("nvls-tree", "all-reduce", "hgx-h100", 1, "", "two servers or more"),
      ("nvls-tree", "all-gather", "hgx-h100", 2, "", "has no algorithm"),
      ("collnet-chain", "all-reduce", "hgx-h100", 1, "", "two servers or more"),
      ("collnet-chain", "reduce-scatter", "hgx-h100", 2, "", "has no algorithm"),
      ("collnet-direct", "all-reduce", "pcie-8gpu", 2, "", "with an NVSwitch"),
      ("collnet-chain", "all-reduce", "hgx-h100", 2, "aggregation: off", "aggregation: off"),
      ("pat", "all-gather", "hgx-h100", 2, "", "one rank in each server"),
      ("pat", "all-reduce", "hgx-h100", 2, "", "has no algorithm"))
def where_nccl_would_not(algorithm, pattern, server, servers, top, cause):
    refused(["check", cluster(collective(algorithm, pattern), server, servers, top=top)], 1,
            "lab.yaml:3", cause)


@case()
def only_rings_and_trees_have_low_latency_protocols():
    text = "{pattern: all-reduce, size: 4kb, count: 1, algorithm: [%s], protocol: [%s]}"
    refused(["check", cluster(text % ("nvls", "LL"))], 1, "no protocol but Simple")
    result = sim(cluster(text % ("ring, nvls", "LL, Simple")))
    equal([row["algorithm"] for row in result["collectives"]], ["ring", "ring", "nvls"])
    check("only with Simple" in result["notes"][0], "there is no note")
    path = lab_file("topology: {kind: rail, gpus: 9}\ntraffic: " + collective("collnet-chain"))
    refused(["check", path], 1, "at most 8 ranks")


main()
