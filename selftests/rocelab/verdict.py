#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""A run is right to within 5 %, or its verdict says that it is not to be trusted.

Labs are drawn from ROCE_SEED. Each runs with automatic dilation, which must be right and ok, and
then with less and less. What is right comes from arithmetic where one host sends to another, and
otherwise from a run that is dilated thirty times as much.
"""

import os
import random
from pathlib import Path

from lib.ktap import (LONG, case, check, contains, defer, equal, main, near, need_exact_clock,
                      need_guest, note, scope, within)
from lib.lab import by_arithmetic, lab, lab_file, lossless, sim

TOLERANCE = 0.05
PARAMETERS = Path("/sys/module/sch_roce/parameters")


def one_switch(traffic, hosts=2):
    return lab_file(f"topology: {{kind: switch, hosts: {hosts}}}\ntraffic: {traffic}\n")


def metrics(result):
    return ({"time_ns": result["collectives"][0]["time_ns"]} if result["collectives"] else
            {name: result[name] for name in ("mean_fct_ns", "max_fct_ns")})


def error_of(result, right):
    return max(abs((metrics(result)[name] or 0) / value - 1) for name, value in right.items())


def draw(rng, kind):
    """Return a lab's file, its settings, and its metrics if arithmetic gives them."""
    payload = rng.choice([256, 1024, 4096] if kind == "verbs" else [64, 256, 1024, 4096, 9000])
    gbit, delay_ns = rng.choice([10, 100, 400]), rng.choice([0, 100, 1000, 1000])
    size = rng.choice([1, 64, 200, payload + 1, 5 * payload, 40 * payload])
    most = (400 if LONG else 100) // -(-size // payload)
    count = max(rng.choice([1, most // 10, most]), 1)
    settings = f"payload={payload} rate={gbit}G delay={delay_ns}ns cc=none"
    flows = f"from: h0, to: h1, size: {size}, count: {count}"

    if kind == "pair":
        return (one_switch(f"{{{flows}}}"), settings,
                {"max_fct_ns": by_arithmetic(size, count, payload, gbit, delay_ns)})
    traffic = {
        "incast": f"pattern: incast, to: h0, size: {size}, count: {-(-count // 3)}",
        "spaced": f"{flows}, every: {rng.choice([20, 500, 5000])}ns",
        "bursts": f"from: h0, to: h1, size: {20 * size}, burst: {size}, gap: {delay_ns}ns",
        "window": f"from: h0, to: h1, size: {60 * payload}",
        "collective": f"pattern: all-reduce, size: {16 * min(size, payload)}, count: 1",
        "verbs": flows,
    }[kind]
    settings += {"window": f" window={rng.choice([1, 4]) * payload}",
                 "verbs": " engine=verbs"}.get(kind, "")
    return one_switch(f"{{{traffic}}}", hosts=4), settings, None


@case("pair", "incast", "spaced", "bursts", "window", "collective", "verbs")
def right_or_not_ok(kind):
    need_exact_clock()
    rng = random.Random(f"{os.environ.get('ROCE_SEED', 1)} {kind}")
    verdicts, wrong = set(), []
    for _ in range(8 if LONG else 2 if kind == "pair" else 1):
        with scope():
            path, settings, right = draw(rng, kind)
            note(path.read_text().splitlines()[1])
            auto = lab(path, settings)
            dilation = auto["settings"]["dilation"]
            right = right or metrics(lab(path, f"{settings} dilation={30 * dilation}"))
            less = [rng.uniform(low, 3 * low) for low in ((1.5, 4, 15) if LONG else (2,))] + [200]
            for result in [auto] + [
                    lab(path, f"{settings} dilation={max(int(dilation / by), 1)}", trusted=False)
                    for by in less]:
                verdict, error = result["fidelity"], error_of(result, right)
                note(f"  dilation {result['settings']['dilation']}: {error:.1%} off, "
                     f"{verdict['engine_late_share']:.1%} late, CPU {verdict['cpu_share']:.0%}, "
                     f"ok {verdict['ok']}")
                verdicts.add(verdict["ok"])
                if verdict["ok"] and error > TOLERANCE:
                    wrong.append((result["set"], metrics(result), right))
    equal(wrong, [], "runs that were wrong and ok")
    equal(verdicts, {True, False}, "the verdicts")


@case()
def many_tiny_flows_take_the_time_of_their_frames():
    need_exact_clock()
    result = lossless(lab(one_switch("{from: h0, to: h1, size: 48, count: 700}"), "payload=4096"))
    near(result["max_fct_ns"], by_arithmetic(48, 700, 4096), TOLERANCE, "the last flow's time")


@case()
def flows_that_end_early_because_others_start_late_are_noticed():
    """Each flow meets its turn on the link, but the first ones send their second packets early."""
    need_exact_clock()
    path = one_switch("{from: h0, to: h1, size: 9001, count: 200, every: 20ns}")
    settings = "payload=9000 delay=100ns cc=none"
    right = sim(path, settings)["mean_fct_ns"]
    hurried = lab(path, f"{settings} dilation=800", trusted=False)
    within(hurried["mean_fct_ns"] / right, 0.5, 1 - TOLERANCE, "the mean time")
    contains(" ".join(hurried["fidelity"]["doubts"]), "the engine was late")
    near(lab(path, settings)["mean_fct_ns"], right, TOLERANCE, "with automatic dilation")


@case()
def idle_time_does_not_hide_a_busy_cpu():
    """The bursts keep the CPU busy for a few milliseconds, and are 100 ms apart."""
    need_exact_clock()
    bursts = one_switch("{from: h0, to: h1, size: 600kb, burst: 200kb, gap: 2ms}")
    verdict = lab(bursts, "dilation=50", trusted=False)["fidelity"]
    within(verdict["cpu_share"], 0.8, 1, "the CPU's share")
    contains(" ".join(verdict["doubts"]), "busy; raise the dilation")
    within(lab(bursts)["fidelity"]["cpu_share"], 0.01, 0.5, "the same, with automatic dilation")


@case()
def one_late_packet_is_noticed():
    need_exact_clock()
    packet = one_switch("{from: h0, to: h1, size: 1}")
    late = lab(packet, "payload=9000 rate=10G delay=0 dilation=100", trusted=False)
    check(late["max_fct_ns"] > 1.5 * by_arithmetic(1, 1, 9000, 10, 0), "it was not late")
    contains(" ".join(late["fidelity"]["doubts"]), "the engine was late")


@case()
def memory_pressure_is_a_doubt():
    need_guest("the bound is the whole machine's")
    limit = PARAMETERS / "memory_limit"
    equal(lab("incast", "size=200kb")["fidelity"]["memory_pressure"], 0, "with the default bound")
    defer(limit.write_text, limit.read_text())
    limit.write_text(str(1 << 20))
    verdict = lab("incast", "size=200kb stop=200us", trusted=False)["fidelity"]
    check(verdict["memory_pressure"] and not verdict["ok"], f"it is trusted: {verdict}")
    contains(" ".join(verdict["doubts"]), f"raise {limit}")


@case()
def a_host_that_drops_its_own_packets_is_a_doubt():
    need_exact_clock()
    lossy = one_switch("{from: h0, to: h1, size: 8kb, count: 50, dscp: 8}")
    contains(" ".join(lab(lossy, "timeout=50us", trusted=False)["fidelity"]["doubts"]),
             "of their own packets", "queue.N.limit")
    lossless(lab(lossy, "queue.0.limit=1mb"))


main()
