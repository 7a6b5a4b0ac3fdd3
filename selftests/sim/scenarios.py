#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Each scenario shows what its paragraph says, and so does the variation that it names."""

from statistics import mean, median

from lib.ktap import case, check, contains, equal, near, note, within
from lib.lab import lossless, sim
from lib.measured import record
from lib.sanitized import main
from lib.system import ROOT, run


@case()
def all_are_listed():
    names = [path.stem for path in (ROOT / "tools/rocelab/scenarios").glob("*.yaml")]
    equal(len(names), 18, "scenarios")
    contains(run("rocelab list"), *(f"{name}\n  " for name in names))


@case()
def incast():
    dcqcn, pfc = lossless(sim("incast")), lossless(sim("incast", "cc=none"))
    check(dcqcn["cnp_sent"] and not pfc["cnp_sent"], "CNPs")
    check(dcqcn["xoff_events"] * 4 < pfc["xoff_events"], "DCQCN did not end the pauses")
    check(dcqcn["mean_queue_bytes"] * 2 < pfc["mean_queue_bytes"], "the queue is no shorter")
    lossy = sim("incast", "size=500kb cc=none queue.3.pfc=off")
    check(lossy["drops"] and lossy["retransmits"] and not lossy["unfinished"], "without PFC")


@case()
def parking_lot():
    *far, close = lossless(sim("parking-lot", "cc=none")).times
    near(close / max(far), 0.5, 0.15, "the near sender's time against the last one's")
    # In shorter flows, the luck of the first burst decides much of a share.
    for flow in lossless(sim("parking-lot", "size=6mb"))["flows"]:
        near(flow["ideal_ns"] / flow["fct_ns"], 1 / 4, 0.25, "a sender's share with DCQCN")


@case()
def victim():
    alone = lossless(sim("victim", "cc=none"))
    stalled, recovered = alone["flows"][0], lossless(sim("victim"))["flows"][0]
    note(f"{stalled} {recovered}")
    check(stalled["fct_ns"] > 2 * stalled["ideal_ns"], "the victim was not stalled")
    check(recovered["fct_ns"] < 0.65 * stalled["fct_ns"], "the victim did not recover")

    spared = lossless(sim("victim", "cc=none sfc=on"))
    note(f"{stalled['fct_ns'] / spared.times[0]:.2f} times sooner with SFC")
    record("victim time", on=spared.times[0], off=stalled["fct_ns"])
    check(stalled["fct_ns"] >= 1.5 * spared.times[0], "SFC did not spare the victim")
    check(spared["sfc_sent"] and alone.counter("xoff_sent", "s1", "s0"), "SFC, and PFC without")
    equal([spared.counter("xoff_sent", *port) for port in (("s0", "s1"), ("s1", "s0"))], [0, 0],
          "pauses between the switches")


@case()
def cascade():
    result = lossless(sim("cascade", "size=1mb"))
    for node in "s2", "s1", "s0", "sender":
        check(result.counter("xoff_received", node), f"no pause reached {node}")
    near(result["goodput"], 10e9, 0.15, "the goodput")
    result = sim("cascade", "size=1mb queue.3.pfc=off")
    check(result["goodput"] > 50e9, "pauses were obeyed with PFC off")


@case()
def oscillation():
    result = lossless(sim("oscillation"))
    check(result["xoff_events"] > 30 and not result["cnp_sent"], "PFC did not act first")
    fixed = lossless(sim("oscillation", "queue.3.xoff=120kb"))
    check(fixed["cnp_sent"] and fixed["xoff_events"] * 10 < result["xoff_events"], "in order")


@case()
def headroom():
    result = sim("headroom")
    check(result["drops"] and not result["unfinished"], "too little headroom lost nothing")
    equal(result.counter("drops_headroom", "s0"), result["drops"], "drops for want of headroom")
    check(lossless(sim("headroom", "queue.3.headroom=140kb"))["xoff_events"], "no pause")


@case()
def storm():
    result = sim("storm")
    check(result["watchdog_storms"] and result.times[0] and not result.times[1], "the watchdog")
    equal(sim("storm", "watchdog=off").times, [None, None], "without it")


@case()
def deadlock():
    result = sim("deadlock")
    check(result["watchdog_storms"] and not result["unfinished"], "the watchdog")
    result = sim("deadlock", "watchdog=off stop=2ms")
    equal((result["unfinished"], result["drops"]), (3, 0), "without it")


@case()
def rail_with_256_gpus():
    equal(len(lossless(sim("rail-256")).times), 256, "flows")


@case()
def dual_rail():
    result = sim("dual-rail")
    check(result["retransmits"] and not result["unfinished"], "with two rails")
    check(sim("dual-rail", "rails=1 stop=300us")["unfinished"], "with one")


@case()
def scale_up():
    credit, pfc = (lossless(sim("scale-up", how)) for how in ("", "credit=off"))
    record("scale-up queue", on=credit["peak_queue_bytes"], off=pfc["peak_queue_bytes"])
    record("scale-up round trip", on=mean(credit.times[3:]), off=mean(pfc.times[3:]))
    for result in credit, pfc:
        note(f"queue {result['peak_queue_bytes']}, small messages {mean(result.times[3:]):.0f} ns")
        within(result["utilisation"], 0.97, 1, "the use of the port")
    check(credit["credit_stall_ns"] and pfc["xoff_events"] and not credit["xoff_events"], "means")
    within(credit["peak_queue_bytes"], 1, 3 * 16384, "the queue of three senders with credits")
    check(credit["peak_queue_bytes"] < 0.7 * pfc["peak_queue_bytes"], "no less buffer than PFC")
    check(mean(credit.times[3:]) < mean(pfc.times[3:]), "no less latency than PFC")
    check(sim("scale-up", "credit=off queue.3.headroom=4kb size=200kb")["drops"],
          "PFC needed no headroom")


@case()
def noisy_link():
    retried, bare = lossless(sim("noisy-link")), sim("noisy-link", "retry=off")
    check(retried["wire_replays"] and not retried["wire_losses"], "with retry")
    check(bare["wire_losses"] and bare["retransmits"] and not bare["unfinished"], "without")
    light, strong = (median(result.times[:20])
                     for result in (retried, sim("noisy-link", "retry=off fec=strong")))
    note(f"round trips of {light} and {strong} ns")
    record("noisy-link retransmissions", on=retried["retransmits"], off=bare["retransmits"])
    record("noisy-link round trip", on=light, off=strong)
    near(strong - light, 2 * (100 - 10), 0.1, "what strong FEC adds to a round trip")


@case()
def affinity():
    """PCIe carries 24 GB/s here, a root complex 5/6 of that, and the link between sockets 10."""
    def rates(settings=""):
        result = lossless(sim("affinity", settings))
        return [2**23 / time for time in result.times], result

    got, result = rates()
    for i, (what, want) in enumerate({"own": 24, "acs": 10, "shared": 12}.items()):
        for rate in got[2 * i:2 * i + 2]:
            near(rate, want, 0.1, what)
    near(min(got[6:8]), 12, 0.1, "the slower of a GPU and the one that it forwards for")
    near(got[8], 24, 0.1, "beside the wrong socket")
    near(got[9], 10, 0.1, "the wrong socket")
    near(result.payload("s0x6", "s0x0"), 2**23, 0.01, "what PXN sent over NVLink")
    record("affinity", own=got[0], acs=got[2], shared=got[4], forwards=got[6], socket=got[9])

    got, result = rates("acs=off pxn=off")
    near(min(got[2:4]), 24, 0.1, "without ACS")
    near(result.payload("s0c1", "s0c0"), 2 * 2**23, 0.01, "what crossed between the sockets")


@case()
def shared_spine():
    def steps(settings=""):
        result = lossless(sim("shared-spine", f"gradients=4mb {settings}"))
        return [job["step_ns"] for job in result["jobs"]], result["jobs"][0]["busiest_link"]

    shared, link = steps()
    apart, sprayed = steps("a=h0,h2,spine0 b=h1,h3,spine1")[0], steps("balance=spray")[0]
    check(min(shared) > 1.4 * max(apart), f"{shared} is not much more than {apart}")
    near(max(sprayed), max(apart), 0.05, "the step with spraying")
    contains(link["node"] + link["port"], "spine")
    record("shared spine", shared=shared[0], partitions=apart[0], spray=sprayed[0])


main()
