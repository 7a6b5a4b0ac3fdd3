#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""A switch port writes its record into a packet that has room for one."""

from lib import frames
from lib.frames import ASKS, TELEMETRY
from lib.ktap import case, equal, has, main, near, need_exact_clock
from lib.switch import SLOW, Switch

ON = f"{SLOW} telemetry on"
FRAME_BYTES, WIRE_BYTES = 1048, 1072


def asking(switch, count=0, **fields):
    return frames.with_trailer(switch.frame(0, 1, **fields), ASKS | TELEMETRY | count,
                               hops=bytes(range(1, 8 * count + 1)))


@case(False, True)
def a_record_has_the_queue_the_rate_and_what_was_sent(ipv6):
    need_exact_clock()
    switch = Switch(options=ON)
    switch.wires[1].pause()
    switch.wires[0].send(*(asking(switch, ipv6=ipv6, psn=psn) for psn in range(10)))
    switch.wires[1].resume()
    got = switch.wires[1].expect(10)
    equal(got[0].data[:1000], asking(switch, ipv6=ipv6)[:1000], "all before the trailer")

    clocks, sent, queued, rates = zip(*(frame.hops[0] for frame in got))
    near(sent[-1] - sent[0], 9 * WIRE_BYTES, 0.005, "what was sent")
    near((clocks[-1] - clocks[0]) % 2**25, 9 * WIRE_BYTES, 0.005, "what could have been")
    for behind, size in enumerate(reversed(queued)):
        near(size + 1, behind * FRAME_BYTES + 1, 0.02, "the queue")
    near(rates[0], 1e6, 0.02, "the rate")


@case()
def it_follows_those_of_earlier_hops_while_there_is_room():
    switch = Switch(options=ON)
    switch.wires[0].send(asking(switch, 4), asking(switch, 5))
    fifth, full = switch.wires[1].expect(2)
    equal((len(fifth.hops), fifth.trailer[8:40]), (5, bytes(range(1, 33))))
    equal(full.data, asking(switch, 5))
    has(switch.stats("p1"), telemetry_full=1)


@case(ON, SLOW)
def nothing_else_is_written_into(options):
    switch = Switch(options=options)
    sent = [switch.frame(0, 1), frames.with_trailer(switch.frame(0, 1)),
            frames.resized(asking(switch), FRAME_BYTES - 8),
            frames.resized(switch.frame(0, 1), FRAME_BYTES), asking(switch, opcode=frames.ACK)]
    sent += [asking(switch)] * (options != ON)
    switch.wires[0].send(*sent)
    equal([frame.data for frame in switch.wires[1].expect(len(sent))], sent)


main()
