#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The testbed of Zhu et al. (SIGCOMM 2015), for the figures that stand beside theirs.

The paper's parameters settle slowly. So most cases need --long.
"""

import random
from statistics import median, quantiles

from lib.ktap import LONG, Skip, case, check, scope
from lib.lab import lab_file, sim
from lib.measured import record
from lib.sanitized import main

SETTINGS = """rate: 40G
ack-every: 64
options: {dcqcn-preset: paper, order: any, watchdog: off, buffer: 12mb, queue.3.alpha: 1,
          queue.3.wred-min: 5000, queue.3.wred-max: 200000, queue.3.wred-prob: 1%}
"""
# Five hosts are on each ToR, h0 to h4 on t1.
TESTBED = """hosts: [h0..h19]
switches: [t1..t4, l1..l4, s1, s2]
links: [[h0..h4, t1], [h5..h9, t2], [h10..h14, t3], [h15..h19, t4],
        [t1..t2, l1..l2], [t3..t4, l3..l4], [l*, s*]]
"""
DCTCP = "cc=dctcp dctcp-window=400kb queue.3.wred-min=160000 queue.3.wred-max=160001"
SEEDS = range(1, 12) if LONG else range(1, 3)


def need_long():
    if not LONG:
        raise Skip("it settles only in the time of --long")


def incast(senders, settings=""):
    """The bottleneck's Gbit/s and its depths, in the second half."""
    result = sim(lab_file(f"{SETTINGS}topology: {{kind: switch, hosts: {senders + 1}}}\n"
                          "traffic: {pattern: incast, to: h0, size: 8gb}"),
                 f"stop=300ms {settings}")
    rows = [row for row in result.table("queues.csv")
            if row["port"] == "h0" and int(row["time_ns"]) > 150e6]
    return (sum(int(row["rate"]) for row in rows) / len(rows) / 1e9,
            sorted(int(row["backlog_bytes"]) for row in rows))


@case()
def one_switch():
    need_long()
    runs = [incast(senders) for senders in (1, 2, 4, 8, 12, 19)]
    record("paper incast", least_gbit=min(gbit for gbit, _ in runs),
           deepest=max(depths[-1] for _, depths in runs))
    check(all(gbit > 0.95 * 40 for gbit, _ in runs), "the link was not full")
    record("paper p95", **{name: quantiles(incast(20, settings)[1], n=20)[-1]
                           for name, settings in (("dcqcn", ""), ("dctcp", DCTCP))})


def rates(flows, settings, time="10ms" if LONG else "3ms"):
    """Each flow's Gbit/s of payload, and the whole result."""
    text = SETTINGS + TESTBED + "traffic:\n" + "".join(
        f"  - {{from: h{src}, to: h{dst}, size: 2gb}}\n" for src, dst in flows)
    with scope():
        result = sim(lab_file(text), f"stop={time} {settings}")
    return [8 * flow["delivered_bytes"] / result["duration_ns"] for flow in result["flows"]], result


@case()
def pfc_favours_the_near_sender():
    flows = [(0, 15), (5, 15), (10, 15), (16, 15)]
    runs = [rates(flows, f"cc=none seed={seed}")[0] for seed in SEEDS]
    near, far = [run[-1] for run in runs], [gbit for run in runs for gbit in run[:-1]]
    check(min(near) > 0.98 * max(far), f"{near} against {far}")
    if LONG:
        fair = rates(flows, "", "300ms")[0]
        record("paper unfairness", near_least=min(near), near_most=max(near), far_most=max(far),
               dcqcn_least=min(fair), dcqcn_most=max(fair))


@case()
def pfc_stalls_a_victim():
    need_long()
    flows = [(4, 5), *((src, 15) for src in range(4))]
    victims = [median(rates(each, f"cc=none seed={seed}", "40ms")[0][0] for seed in SEEDS)
               for each in (flows, flows + [(10, 15), (11, 15)])]
    record("paper victim", four=victims[0], six=victims[1])
    check(victims[1] < victims[0] < 15, f"it got {victims}")


@case()
def an_incast_among_other_pairs():
    """Their pairs replay a trace that is not public. Ours never stop."""
    need_long()
    for name, settings in ("pfc", "cc=none"), ("dcqcn", ""):
        incast_rates, pauses = [], 0
        for seed in range(1, 6):
            rng = random.Random(seed)
            sink, *senders = rng.sample(range(20), 11)
            pairs = [rng.sample([host for host in range(20) if host != sink], 2) for _ in range(20)]
            each, result = rates([(src, sink) for src in senders] + pairs,
                                 f"{settings} seed={seed}", "60ms")
            incast_rates += each[:10]
            pauses += sum(result.counter("xoff_received", spine) for spine in ("s1", "s2"))
        record(f"paper mixed {name}", p10=quantiles(incast_rates, n=10)[0],
               pause_rate=pauses / (5 * 0.06))
        check(min(incast_rates), "a flow starved")


main()
