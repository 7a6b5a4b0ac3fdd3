#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Each congestion control in the simulator, where links have delays and senders can be many."""

from lib.ktap import case, check, equal, near, within
from lib.lab import lab_file, lossless, refused, sim
from lib.sanitized import main

ALGORITHMS = "dctcp", "timely", "hpcc", "nscc", "swift"
PAIR = "topology: {kind: clos, hosts-per-leaf: 1}\ntraffic: {from: h0, to: h1, size: 2mb}\n"


@case(*ALGORITHMS)
def a_lone_flow_is_hardly_slowed(cc):
    within(lossless(sim(lab_file(PAIR), f"cc={cc}"))["mean_slowdown"], 1, 1.15, "the slowdown")


@case(*ALGORITHMS)
def an_incast_ends_with_half_of_pfcs_queue(cc):
    without, result = (lossless(sim("incast", f"senders=8 cc={each}")) for each in ("none", cc))
    within(result["mean_queue_bytes"] / without["mean_queue_bytes"], 0, 0.5, "the queue")
    within(result["pause_ns"] / without["pause_ns"], 0, 0.5, "the time in pauses")
    within(result["max_fct_ns"] / without["max_fct_ns"], 1, 1.35, "the last flow's time")


@case(*ALGORITHMS)
def lost_data_and_lost_feedback_stall_nothing(cc):
    result = sim("incast", f"size=300kb cc={cc} loss=1% timeout=200us")
    check(result["wire_losses"] and not result["unfinished"], "it lost nothing, or did not end")


@case()
def hpcc_meets_its_target_and_needs_the_switches():
    for target in 0.95, 0.6:
        result = sim("incast", f"senders=2 size=4mb cc=hpcc hpcc-target={target}")
        near(result["utilisation"], target, 0.04, "the bottleneck's use")
    blind = sim("incast", "size=300kb cc=hpcc telemetry=off")
    equal([bool(each.counter("telemetry_missing", "h1")) for each in (result, blind)],
          [False, True], "missing records")
    refused(["run", "--sim", "ultra-ethernet", "--set", "cc=hpcc"], 1, "cannot be sprayed")


@case()
def hpcc_is_calm_on_a_path_far_shorter_than_its_base_rtt():
    result = sim("incast", "senders=3 size=4mb cc=hpcc delay=0 base-rtt=2.6us")
    within(result["utilisation"], 0.92, 1, "the bottleneck's use")
    within(result["mean_queue_bytes"], 0, 4000, "the mean queue")


@case()
def swift_shares_a_link_among_more_flows_than_it_holds_packets():
    result = lossless(sim("incast", "senders=64 size=300kb cc=swift swift-max-window=4kb "
                          "swift-target=5us swift-range=2us"))
    within(result["utilisation"], 0.9, 1, "the bottleneck's use")
    within(result["queue_percentiles"]["bottleneck"][50], 0, 64 * 1082, "the median queue")


@case()
def a_window_keeps_dcqcns_first_burst_below_pfc():
    for window, pauses in ("off", True), ("20kb", False):
        result = lossless(sim("incast", f"size=500kb senders=16 dcqcn-window={window}"))
        equal(bool(result["xoff_sent"]), pauses, "pauses")


main()
