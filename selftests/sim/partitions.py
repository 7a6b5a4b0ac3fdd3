#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Partitions: nothing crosses between them, and a file that asks for that is refused."""

from lib.ktap import case, check, equal
from lib.lab import lab_file, lossless, refused, sim
from lib.sanitized import main
from lib.servers import cluster

HALVES = "partitions: {a: 's?g[01]', b: 's?g[23]'}"


@case("traffic: {from: s0g0, to: s1g2, size: 1kb}",
      "traffic: {pattern: incast, to: s0g0, size: 1kb}",
      "traffic: {pattern: permutation, hosts: [s0g1, s0g2], size: 1kb}",
      "traffic: {pattern: poisson, load: 1%, for: 1ns, sizes: {1kb: 100%}}",
      "traffic: {pattern: all-reduce, hosts: s0g*, size: 1kb, algorithm: nvls}",
      "traffic: {from: s0g0, to: s0g4, size: 1kb}",
      "jobs: {hosts: s0g0..3, pipeline-parallel: 2, layers: {count: 2}}")
def crossing_is_refused(line):
    path = lab_file(f"topology: {{kind: rail, server: hgx-h100, servers: 2}}\n{HALVES}\n\n{line}\n")
    refused(["check", path], 1, "lab.yaml:4", "(partition a)", "cannot reach each other")


@case()
def each_reduces_in_its_own_part_of_the_nvswitch():
    result = lossless(sim(cluster(
        "{pattern: all-reduce, hosts: 's0g[01]', size: 64kb, algorithm: nvls}",
        more="gpus: 4", top=HALVES)))
    equal([bool(result.counter("roce_packets", f"s0r{i}")) for i in range(4)],
          [True] * 2 + [False] * 2)


@case()
def no_gpu_forwards_for_another_partition():
    def forwarded(top):
        return sim(cluster("{from: s0g0, to: s1g1, size: 64kb}", servers=2, more="gpus: 2",
                           top=top)).counter("roce_packets", "s0x1")

    check(forwarded(""), "PXN was not used")
    equal(forwarded("partitions: [[s0g0, s1g1]]"), 0, "packets through the other GPU")


@case()
def a_switch_carries_only_its_partition():
    def spines(partitions):
        result = lossless(sim(lab_file(
            f"topology: {{kind: clos, leaves: 3, hosts-per-leaf: 2}}\npartitions: {partitions}\n"
            "traffic:\n- {from: h0, to: h2, size: 1kb, count: 32}\n"
            "- {pattern: all-reduce, hosts: [h0, h2, h4], size: 64kb, algorithm: collnet-chain}")))
        return [bool(result.counter("roce_packets", f"spine{i}")) for i in (0, 1)]

    equal(spines("{a: [h0, h2, h4]}"), [True, True])
    for own in 0, 1:
        equal(spines(f"{{a: [h0, h2, h4, spine{own}], b: [h1, spine{1 - own}]}}"),
              [own == 0, own == 1])


@case(("{a: h0..1, b: h1..2}", "h1 is in the partition a already"), ("{a: s0}", "has no host"),
      ("{a: h9}", "h9"), ("{a: h0, A: h1}", "twice"))
def a_bad_partition(partitions, cause):
    refused(["check", lab_file(f"topology: {{kind: switch}}\npartitions: {partitions}")], 1,
            "lab.yaml:2", cause)


main()
