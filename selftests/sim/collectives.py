#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Collectives: their algorithms, their predicted times, and the values that they leave."""

from lib.collectives import RAIL, check_every_collective
from lib.ktap import case, check, contains, equal, near, note, within
from lib.lab import lab_file, lossless, refused, sim
from lib.measured import record
from lib.sanitized import main


@case()
def allreduce():
    result = lossless(sim("allreduce"))
    note(result.output[result.output.index("  collective"):])
    small_ring, small_tree, ring, tree = result["collectives"]
    for small, large in (small_ring, ring), (small_tree, tree):
        record(f"allreduce {large['algorithm']}", small_ns=small["time_ns"],
               large_ns=large["time_ns"], bus_share=large["busbw"] / 200e9)
    equal([row["algorithm"] for row in (small_ring, tree)], ["ring", "tree"])
    check(small_tree["time_ns"] < small_ring["time_ns"], "the tree lost with a small message")
    check(ring["time_ns"] < tree["time_ns"], "the ring lost with a large one")
    # All that enters or leaves a server passes its two NICs.
    within(ring["busbw"] / 200e9, 0.9, 1, "the bus bandwidth, against the links'")
    near(ring["algbw"], ring["bytes"] * 8e9 / ring["time_ns"], 0.001, "algbw")
    near(ring["busbw"], ring["algbw"] * 2 * 7 / 8, 0.001, "busbw")
    contains(result.output, "busbw (GB/s)", "#wrong", "jitter", "predicted")
    contains((result.directory / "report.html").read_text(), "Collectives", "LL128")


@case()
def auto_takes_the_cheapest_prediction():
    result = lossless(sim("allreduce", "servers=8 gpus=1 algorithm=auto sizes=1kb,2mb count=1"))
    equal([(row["algorithm"], row["protocol"] == "LL") for row in result["collectives"]],
          [("tree", True), ("ring", False)], "the choices")
    for row in result["collectives"]:
        near(row["predicted_ns"], min(cell["latency_ns"] + cell["transfer_ns"]
                                      for cell in row["predictions"]), 0.001, "the prediction")
        near(row["predicted_ns"], row["time_ns"], 0.1, "the prediction, against the run")


@case()
def every_collective():
    check_every_collective(sim, "packet")


@case()
def a_step_waits_for_the_one_before():
    ring = lab_file("topology: {kind: switch, hosts: 4}\nstop: 200us\n"
                    "traffic: {pattern: all-gather, size: 64, count: 1, step-delay: 0, "
                    "algorithm: ring}\n")
    near(sim(ring, "delay=5us")["collectives"][0]["time_ns"], 3 * 10000, 0.03, "three steps")
    ring.write_text(ring.read_text() + "faults: {link-down: h2}\n")
    equal(sim(ring)["collectives"][0]["time_ns"], None, "the time without one rank")


@case(("all-gather, size: 1mb, algorithm: tree", 'no algorithm "tree"'),
      ("all-reduce, size: 1mb, protocol: fast", "no protocol"), ("all-reduce", "needs a size"),
      ("all-to-all, size: 8", "at least 4 bytes"), ("all-reduce, size: 1mb, hosts: s0g0", "two"),
      ("all-reduce, size: 1mb, hosts: [s0g0, spine0]", "spine0 is a switch"),
      ("all-reduce, size: 2mb, count: 10000, algorithm: tree, protocol: [LL, LL128, Simple]",
       "limit of 1000000"))
def a_bad_collective(entry, cause):
    refused(["run", "--sim", lab_file(f"{RAIL}traffic: {{pattern: {entry}}}\n")], 1, "lab.yaml:3",
            cause)


main()
