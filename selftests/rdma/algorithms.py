#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Each congestion control with every default, under a 3:1 incast of stock perftest."""

from functools import cache

from lib.ktap import LONG, case, equal, main, need_exact_clock, note, scope, within
from lib.measured import record
from lib.rdma import Fabric
from lib.steady import steady

ALGORITHMS = ("dcqcn", "dctcp", "timely", "hpcc", "nscc", "swift")
# ib_write_bw can only spin, which is slow on the instruction clock.
PROGRAMS = {"send": "ib_send_bw -e", "read": "ib_read_bw -e", "write": "ib_write_bw"}
VERBS = list(PROGRAMS) if LONG else ["read"]
# At twice this the guest's CPU would be the bottleneck.
RATE = 100_000_000
# The packet times that these need to even out the shares with which the senders began.
SLOW_TO_SETTLE = {"dcqcn": 6000, "nscc": 9000, "dctcp": 12000}


@cache
def incast(cc, verb):
    need_exact_clock()
    with scope():
        fabric = Fabric(4)
        fabric.add_ports(f"rate {RATE}bit", "telemetry on" * (cc == "hpcc"), f"cc {cc}")
        result = steady(fabric, [(sender, fabric.hosts[0]) for sender in fabric.hosts[1:]], RATE,
                        settle=SLOW_TO_SETTLE.get(cc, 3000), window=6000 if LONG else 3000,
                        program=PROGRAMS[verb])
        note(f"{cc}: {result}")
        equal((fabric.total("drops"), fabric.retransmissions()), (0, 0), "drops, retransmissions")
    record(f"incast {cc} {verb}", busy=result.busy, mean_queue=result.mean_queue,
           fairness=result.fairness, paused=result.paused)
    return result


@case(*((cc, verb) for verb in VERBS for cc in ALGORITHMS),
      *[("nscc", "send")] * (not LONG))
def it_acts_before_pfc(cc, verb):
    result, without = incast(cc, verb), incast("none", verb)
    within(without.paused, 0.25, 1, "the time in pauses without it")
    within(result.paused / without.paused, 0, 0.5, "the time in pauses, against none")
    within(result.mean_queue / without.mean_queue, 0, 0.5, "the mean queue, against none")
    within(result.busy, 0.9, 1.01, "the bottleneck's use")
    # TIMELY has no single fixed point.
    if cc != "timely":
        within(result.fairness, 0.9, 1, "fairness")


@case(*VERBS)
def hpcc_has_a_quarter_of_dcqcns_queue(verb):
    within(incast("hpcc", verb).mean_queue / incast("dcqcn", verb).mean_queue, 0, 0.25)


main()
