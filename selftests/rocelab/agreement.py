#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The kernel and the simulator run the same code, and must come to the same results."""

from statistics import mean

from lib.ktap import LONG, case, check, equal, main, need_exact_clock, note
from lib.lab import lab, lab_file, sim
from lib.measured import record
from lib.system import ROOT

# Each scenario that both can run, and how it is made small for the usual run.
SMALL = {
    "allreduce": "sizes=4kb,256kb count=1", "cascade": "size=500kb", "deadlock": "",
    "dual-rail": "size=400kb", "headroom": "", "incast": "senders=3 size=1mb", "noisy-link": "",
    "oscillation": "size=1mb", "parking-lot": "size=500kb", "polarization": "size=1mb burst=500kb",
    "rail-256": "servers=4 size=16kb", "scale-up": "", "storm": "", "victim": "size=1mb",
    "ultra-ethernet": "hosts=8 size=400kb", "affinity": "size=200kb",
    "shared-spine": "gradients=200kb",
}


def agree(ours, theirs):
    return abs(ours / theirs - 1) <= 0.05


@case()
def every_scenario_is_compared():
    equal({path.stem for path in (ROOT / "tools/rocelab/scenarios").glob("*.yaml")},
          {*SMALL, "rail-health"})


@case(*SMALL)
def mean_completion_time(name):
    """Within 5 %, or else within the spread of five seeds.

    A small difference in timing can change which packets are marked, and with that a short
    incast's result by more than 5 %. So if one seed disagrees, the means of five are compared.
    """
    need_exact_clock()
    settings = "" if LONG else SMALL[name]
    kernel, simulated = lab(name, settings), sim(name, settings)
    ours, theirs = simulated["mean_fct_ns"], kernel["mean_fct_ns"]
    note(f"the simulator's is {ours / theirs:.3f} of the kernel's")
    record(f"agreement {name}", kernel=theirs, sim=ours)
    equal(simulated["unfinished"], kernel["unfinished"], "unfinished flows")
    if not agree(ours, theirs):
        others = [f"{settings} seed={simulated['seed'] + i}" for i in range(1, 5)]
        spread = [ours] + [sim(name, other)["mean_fct_ns"] for other in others]
        theirs = mean([theirs] + [lab(name, other)["mean_fct_ns"] for other in others])
        check(agree(mean(spread), theirs) or min(spread) <= theirs <= max(spread),
              f"{theirs} is far from {spread}")


@case()
def a_seed_chooses_the_same_paths():
    path = lab_file("topology: {kind: clos, tiers: 3, spines: 3, cores: 9}\n"
                    "traffic: {from: h0..h3, to: h12..h15, size: 1kb, count: 4}\n")
    equal(*([port["counters"].get("tx_packets", 0) for port in backend(path)["ports"]]
            for backend in (sim, lab)), "each port's packets")


@case()
def a_seed_loses_the_same_frames():
    """One frame is under way at a time, so they meet the wires' random numbers in one order."""
    need_exact_clock()
    path = lab_file("topology: {kind: switch, hosts: 2}\nloss: 5%\ntimeout: 20us\nwindow: 1kb\n"
                    "traffic: {from: h0, to: h1, size: 100kb}\n")
    ours, theirs = ([result[key] for key in ("wire_losses", "timeouts")]
                    for result in (sim(path), lab(path)))
    check(ours[0], "nothing was lost")
    equal(ours, theirs, "losses and timeouts")


main()
