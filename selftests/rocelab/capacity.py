#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""What the manual allows can be run. The limits themselves are for --long."""

from lib.ktap import (LONG, Skip, case, check, contains, equal, main, near, need_exact_clock,
                      need_guest, note, scratch, within)
from lib.lab import lab, lab_file, lossless, refused
from lib.system import run

SWITCH = "topology: {kind: switch, hosts: 3}\n"
MOST_AT_ONCE = 16384


def need_long(why):
    if not LONG:
        raise Skip(f"{why} is for --long")


@case()
def more_long_flows_at_once_than_the_hard_limit_on_files():
    need_guest("a lab makes namespaces")
    path = lab_file(f"{SWITCH}payload: 64\ntraffic: {{from: h0, to: h1, size: 600, count: 200}}\n")
    contains(run(["prlimit", "--nofile=128", "rocelab", "run", path, "-o", scratch()]),
             "Report:")


@case()
def a_crowded_host_keeps_few_packets_of_each_flow():
    """Sixteen of each would overflow its port."""
    need_exact_clock()
    result = lossless(lab(lab_file(
        f"{SWITCH}ports: {{of: h0, options: {{queue.3.limit: 2mb}}}}\n"
        "traffic: {from: h0, to: h1, size: 20kb, count: 200}\n")))
    near(result["max_fct_ns"], 200 * 20 * (1024 + 82) * 8 / 100 + 4000, 0.02, "the last one's time")


@case()
def short_flows_cost_no_more_each_when_there_are_more():
    """At a dilation of 1 the machine is never idle, so a run's time is its cost."""
    need_exact_clock()
    few, many = (20000, 80000) if LONG else (500, 2000)
    costs = [lab(lab_file(f"{SWITCH}traffic: {{from: h0, to: h1, size: 64, count: {count}}}\n"),
                 "dilation=1 timeout=60s", trusted=False)["machine"]["run_ns"] / count
             for count in (few, many)]
    note(f"{costs[0]:.0f} and {costs[1]:.0f} ns a flow")
    within(costs[1] / costs[0], 0.5, 1.25, "a flow's cost among four times as many")


@case()
def as_many_long_flows_at_once_as_the_limit_and_no_more():
    """The round trip is long enough for all to start before the first can end."""
    need_long("the limit")
    text = (SWITCH + "payload: 64\ndelay: 30us\n"
            "traffic: {from: h0..h1, to: h2, size: 576, count: %d}\n")
    equal(len(lossless(lab(lab_file(text % (MOST_AT_ONCE // 2)), "cc=none")).times), MOST_AT_ONCE)
    refused(["run", lab_file(text % (MOST_AT_ONCE // 2 + 1)), "-o", scratch()], 1,
            f"limit of {MOST_AT_ONCE}")


@case()
def as_many_soft_roce_connections_as_the_limit():
    """Their receives are more than Soft-RoCE's largest completion queue holds."""
    need_long("the limit")
    result = lab(lab_file(f"{SWITCH}engine: verbs\npayload: 256\nstop: 150us\n"
                          "traffic: {from: h0..h1, to: h2, size: 768, burst: 64, count: 2048}\n"))
    check(all(flow["delivered_bytes"] for flow in result["flows"]), "some never began")


main()
