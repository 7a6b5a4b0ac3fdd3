#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
# kernels: newest
"""A few huge flows: how they are spread over uplinks, and collectives."""

from statistics import mean

from lib.ktap import (LONG, Skip, case, check, contains, equal, main, near, need_exact_clock, note,
                      scratch, within)
from lib.lab import lab, lab_file, lossless, read_table, refused
from lib.system import run

SMALL = "" if LONG else "size=3mb burst=1mb"
RAIL = "payload: 4096\ntopology: {kind: rail, servers: 3, gpus: 2}\n"


@case()
def polarization():
    need_exact_clock()
    ecmp, flowlet, spray = (lossless(lab("polarization", f"{SMALL} balance={how}"))
                            for how in ("ecmp", "flowlet", "spray"))
    gains = [ecmp["max_fct_ns"] / result["max_fct_ns"] for result in (flowlet, spray)]
    note(f"gains {gains}, imbalance {spray['uplink_imbalance']}")
    check(gains[0] >= 1.4 and gains[1] >= 1.7, "the slowest flow gained too little")
    within(spray["uplink_imbalance"], 0, 0.05, "the imbalance with spraying")
    check(spray["reordered"] and not flowlet["reordered"], "packets out of order")

    spines = [switch for switch in ecmp["uplinks"] if switch["node"].startswith("spine")]
    equal([min(port["utilisation"] for port in spine["ports"]) for spine in spines], [0, 0],
          "the use of each spine's idlest uplink")
    contains((ecmp.directory / "report.html").read_text(), "Uplink load", "spine0: imbalance 100%")


@case()
def seeds_of_their_own_cure_the_polarization():
    """With one seed, a spine's flows all hash to one side, wherever they come from."""
    many = lab_file("topology: {kind: clos, tiers: 3, leaves: 1, cores: 4}\n"
                    "traffic: {from: h0..h3, to: h4..h7, size: 1kb, count: 4}\n")
    equal(lab(many, "balance-seed=1")["uplink_imbalance"], 1, "the imbalance with one seed")
    within(lab(many)["uplink_imbalance"], 0, 0.6, "the imbalance with a seed for each")


@case()
def the_gain_is_not_one_lucky_hash():
    if not LONG:
        raise Skip("sixty runs are for --long")
    directory = scratch()
    output = run(f"rocelab run polarization --sweep balance=ecmp,flowlet,spray --seeds 20 "
                 f"-o {directory}")
    note("\n".join(line for line in output.splitlines() if "mean of 20" in line))
    rows = read_table(directory / "sweep.csv")
    equal({(row["status"], row["retransmits"]) for row in rows}, {("ok", "0")}, "the runs")
    ecmp, flowlet, spray = (mean(int(row["max_fct_ns"]) for row in rows if row["balance"] == how)
                            for how in ("ecmp", "flowlet", "spray"))
    note(f"gains {ecmp / flowlet:.2f} and {ecmp / spray:.2f}")
    check(ecmp >= 1.4 * flowlet and ecmp >= 1.7 * spray, "the slowest flow gained too little")


@case()
def spraying_everything_upsets_go_back_n():
    result = lab("polarization", "size=200kb balance=spray spray=all timeout=50us stop=300us")
    check(result["retransmits"] and not result["drops"], "nothing was sent again")


@case()
def allreduce():
    need_exact_clock()
    result = lossless(lab("allreduce", "" if LONG else "count=1"))
    note(result.output[result.output.index("  collective"):])
    small_ring, small_tree, ring, tree = result["collectives"]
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
    need_exact_clock()
    result = lossless(lab("allreduce", "servers=8 gpus=1 algorithm=auto sizes=1kb,2mb count=1"))
    equal([(row["algorithm"], row["protocol"] == "LL") for row in result["collectives"]],
          [("tree", True), ("ring", False)], "the choices")
    for row in result["collectives"]:
        near(row["predicted_ns"], min(cell["latency_ns"] + cell["transfer_ns"]
                                      for cell in row["predictions"]), 0.001, "the prediction")
        near(row["predicted_ns"], row["time_ns"], 0.35, "the prediction, against the run")


@case("packet", "verbs")
def every_collective(engine):
    """Six ranks make no full tree, and the size is not one that they can share alike."""
    kinds = ["all-reduce, algorithm: [ring, tree]", "all-gather", "reduce-scatter", "all-to-all"]
    result = lossless(lab(lab_file(RAIL + "traffic:\n" + "".join(
        f"  - {{pattern: {kind}, size: 20002, count: 2, start: {300 * i}us}}\n"
        for i, kind in enumerate(kinds))), f"engine={engine}"))
    equal([(row["bytes"], len(row["times_ns"]), row["wrong"]) for row in result["collectives"]],
          [(size, 2, 0 if engine == "verbs" else None) for size in [20000] * 2 + [19992] * 3],
          "sizes, repeats and wrong values")


@case()
def a_step_waits_for_the_one_before():
    need_exact_clock()
    ring = lab_file("topology: {kind: switch, hosts: 4}\nstop: 200us\n"
                    "traffic: {pattern: all-gather, size: 64, count: 1, step-delay: 0}\n")
    near(lab(ring, "delay=5us")["collectives"][0]["time_ns"], 3 * 10000, 0.03, "three steps")
    ring.write_text(ring.read_text() + "faults: {link-down: h2}\n")
    equal(lab(ring)["collectives"][0]["time_ns"], None, "the time without one rank")


@case(("all-gather, size: 1mb, algorithm: tree", 'no algorithm "tree"'),
      ("all-reduce, size: 1mb, protocol: fast", "no protocol"), ("all-reduce", "needs a size"),
      ("all-to-all, size: 8", "at least 4 bytes"), ("all-reduce, size: 1mb, hosts: s0g0", "two"),
      ("all-reduce, size: 1mb, hosts: [s0g0, spine0]", "spine0 is a switch"),
      ("all-reduce, size: 1mb, count: 10000", "limit of 1000000"))
def a_bad_collective(entry, cause):
    refused(["run", lab_file(f"{RAIL}traffic: {{pattern: {entry}}}\n")], 1, "lab.yaml:3", cause)


main()
