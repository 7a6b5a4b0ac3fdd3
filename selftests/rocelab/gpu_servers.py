#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Servers, reduction in the network, partitions and jobs in the kernel, with real values."""

from lib.ktap import case, check, equal, main, near, need_exact_clock
from lib.lab import lab, lab_file, lossless, sim
from lib.programs import up
from lib.servers import cluster
from lib.system import attempt

EVERY = [("all-reduce", "nvls, nvls-tree, collnet-chain, collnet-direct"),
         ("all-gather", "nvls, collnet-direct"), ("reduce-scatter", "nvls, collnet-direct")]


def in_turn(collectives, size):
    return "[" + ", ".join(
        f"{{pattern: {pattern}, algorithm: [{algorithms}], size: {size}, count: 1, start: {i}ms}}"
        for i, (pattern, algorithms) in enumerate(collectives)) + "]"


def check_values(result, count):
    equal([(row["wrong"], len(row["times_ns"])) for row in result["collectives"]], [(0, 1)] * count,
          "wrong values, and repeats that ended")


@case()
def aggregators_leave_the_right_sums():
    """With segments that the size is no multiple of, and so few slots that each is used again."""
    check_values(lossless(lab(cluster(
        in_turn(EVERY, 20004), servers=2, more="gpus: 2, spines: 1",
        top="engine: verbs\naggregation: {slots: 12, segment: 2kb}"))), 8)


@case()
def also_after_a_loss():
    """The tree has two levels. A packet that is sent again must not be added again."""
    result = lab(lab_file(
        "engine: verbs\nloss: 3%\ntimeout: 100us\naggregation: {slots: 4, segment: 4kb}\n"
        "topology: {kind: clos, hosts-per-leaf: 2, spines: 1}\ntraffic: "
        + in_turn([("all-reduce", "collnet-chain")], "64kb")), trusted=False)
    check(result["wire_losses"] and result["retransmits"], "nothing was lost and sent again")
    check_values(result, 1)


@case()
def pat_leaves_the_right_values():
    check_values(lossless(lab(lab_file(
        "engine: verbs\ntopology: {kind: switch, hosts: 5}\ntraffic: "
        + in_turn([("all-gather", "pat"), ("reduce-scatter", "pat")], 90020)))), 2)


@case()
def a_job_has_the_right_values_and_the_simulators_time():
    need_exact_clock()
    path = lab_file("topology: {kind: switch, hosts: 4}\njobs: {pipeline-parallel: 2, steps: 2, "
                    "micro-batches: 2, layers: {count: 4, forward: 5us, activations: 8kb, "
                    "gradients: 40kb}}")
    simulated, = sim(path)["jobs"]
    for engine, wrong in ("packet", None), ("verbs", 0):
        job, = lossless(lab(path, f"engine={engine}"))["jobs"]
        equal(job["wrong"], wrong, "wrong values")
        near(job["step_ns"], simulated["step_ns"], 0.05, "the step")


@case("acs: on", "gdr-level: LOC, pxn: off")
def the_paths_in_a_server_are_the_simulators(more):
    path = cluster("{from: all, to: all, size: 4kb}", "hgx-a100", 2, f"gpus: 3, spines: 1, {more}")
    equal(*([port["counters"].get("roce_packets", 0) for port in lossless(result)["ports"]]
            for result in (sim(path), lab(path, trusted=False))), "each port's packets")


@case(("{kind: switch, hosts: 3}", "h0", "h1", "h2"),
      ("{kind: rail, server: hgx-a100, servers: 2, gpus: 2, spines: 1}", "s0g0", "s1g1", "s0g1"))
def a_program_cannot_leave_its_partition(topology, host, friend, stranger):
    def answers(peer):
        """Nothing listens there, so a host that is reached refuses."""
        said = attempt(["rocelab", "exec", host, "python3", "-c",
                        f"import socket; socket.create_connection(('{peer}', 9), 3)"]).stderr
        check("Refused" in said or "timed out" in said, said)
        return "Refused" in said

    up(text=f"dilation: 1000\ntopology: {topology}\npartitions: [[{host}, {friend}]]\n")
    equal([answers(friend), answers(stranger)], [True, False])


main()
