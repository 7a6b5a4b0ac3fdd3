#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The scheduler and the shaper, checked by the order and the times of frames on the wire."""

import socket
import threading

from lib import frames
from lib.frames import line_rate
from lib.ktap import (PREEMPT_RT, case, check, equal, main, measured_interval, near,
                      need_exact_clock, note, within)
from lib.netns import Netns
from lib.switch import Switch, psns, veth
from lib.wire import Wire

DEEP = "dscp-map 1:1 2:2 4:4 6:6 queue all pfc on wred off xoff 8mb"
DSCP_OF = {1: 1, 2: 2, 3: 26, 4: 4, 6: 6, 7: 48}
# What the guest's CPU can send of the smallest frames. With PREEMPT_RT each costs more.
TOP_RATE = 25 * 10**6 if PREEMPT_RT else 10**8


def backlog(switch, sizes, total):
    """Hold the egress port and queue this many bytes in each of some queues."""
    switch.wires[1].pause(*range(8))
    for queue, size in sizes.items():
        switch.send(0, 1, total // size, dscp=DSCP_OF[queue], size=size)
    return sum(total // size for size in sizes.values())


def shares(got):
    """Of the bytes, by queue, until the first queue ran out."""
    end = min({frame.dscp: i for i, frame in enumerate(got)}.values())
    sent = {queue: sum(len(f.data) for f in got[:end] if f.dscp == dscp)
            for queue, dscp in DSCP_OF.items()}
    return {queue: count / sum(sent.values()) for queue, count in sent.items() if count}


def check_shares(got, want):
    have = shares(got)
    equal(sorted(have), sorted(want))
    for queue, share in want.items():
        near(have[queue], share, 0.02, f"the share of queue {queue}")


@case(("strict", 0), ("weight 1", 20))
def cnp_and_a_full_queue_with(scheduling, least):
    """With a low weight instead, the CNPs do not all overtake."""
    switch = Switch(options=f"rate 1mbit queue 7 {scheduling} pfc on")
    switch.wires[1].pause(3, 7)
    switch.send(0, 1, 100)
    switch.send(0, 1, 50, dscp=48, opcode=frames.CNP, size=74)
    switch.wires[1].resume(3, 7)
    last = max(i for i, frame in enumerate(switch.wires[1].expect(150)) if frame.dscp == 48)
    within(last - 49, least, 100 if least else 0, "data frames ahead of the last CNP")


@case()
def strict_groups_go_by_number():
    switch = Switch(options=f"rate 1mbit {DEEP} queue 2 strict queue 6 strict")
    count = backlog(switch, dict.fromkeys([3, 2, 7, 6], 1000), 5000)
    switch.wires[1].resume(*range(8))
    equal([frame.dscp for frame in switch.wires[1].expect(count)],
          [48] * 5 + [6] * 5 + [2] * 5 + [26] * 5)


@case()
def weights_share_bytes():
    switch = Switch(options=f"rate 2mbit {DEEP} queue 1 weight 10 queue 2 weight 30 "
                            "queue 3 weight 60")
    count = backlog(switch, {1: 300, 2: 1500, 3: 4000}, 1_200_000)
    switch.wires[1].resume(*range(8))
    check_shares(switch.wires[1].expect(count), {1: 0.1, 2: 0.3, 3: 0.6})


@case()
def weights_change_under_load():
    switch = Switch(options=f"rate 1mbit {DEEP}")
    egress = switch.wires[1]
    count = backlog(switch, {2: 1000, 3: 1000}, 800_000)
    egress.resume(*range(8))
    before = egress.watch(4)
    switch.set("p1", "queue 2 weight 20 queue 3 weight 80")
    between = egress.take()
    after = egress.expect(count - len(before) - len(between))

    check_shares(before, {2: 0.5, 3: 0.5})
    check_shares(after, {2: 0.2, 3: 0.8})
    for dscp in 2, 26:
        equal(psns(f for f in before + between + after if f.dscp == dscp), list(range(800)))


@case()
def a_group_has_one_share():
    switch = Switch(options=f"rate 2mbit {DEEP} queue 4 group 3")
    count = backlog(switch, {2: 1000, 3: 1000, 4: 1000}, 400_000)
    switch.wires[1].resume(*range(8))
    check_shares(switch.wires[1].expect(count), {2: 0.5, 3: 0.25, 4: 0.25})


@case(*((rate, size) for rate in (10**4, 10**6, TOP_RATE) for size in (58, 1000, 9000)))
def line_rate_holds(rate, size):
    """The smallest frames at the highest rate take the whole CPU, so the test sleeps meanwhile.

    If it wanted to run, the kernel's fair server would now and then put it before ksoftirqd.
    """
    need_exact_clock()
    switch = Switch(options=f"rate {rate}bit {DEEP}")
    count = backlog(switch, {3: size}, max(size * (200 if rate > 10**4 else 6), rate // 1600))
    switch.wires[1].resume(3)
    measured_interval(0.02)
    near(line_rate(switch.wires[1].expect(count)), rate, 0.01)


@case("100mbit", "200mbit")
def a_port_sleeps_while_the_receive_backlog_is_full(rate):
    """With PREEMPT_RT its timer preempts the test, which is emptying that backlog.

    A port that polled for room would starve it for 0.95 s.
    """
    need_exact_clock()
    switch = Switch(options=f"rate 10mbit {DEEP}")
    count = backlog(switch, {3: 58}, 58 * 1500)
    switch.set("p1", f"rate {rate}")
    equal(switch.wires[1].take(), [], "frames during the pause")
    switch.wires[1].resume(3)
    got = switch.wires[1].expect(count)
    within(got[-1].time - got[0].time, 0, 0.05, "seconds for all frames")


@case()
def an_idle_port_earns_no_credit():
    need_exact_clock()
    switch = Switch(options="rate 10mbit")
    switch.send(0, 1, 20)
    switch.wires[1].expect(20)
    measured_interval(10)
    switch.send(0, 1, 5)
    near(line_rate(switch.wires[1].expect(5)), 10**7, 0.01)


@case()
def tcp_is_segmented_and_shaped():
    sender, receiver = Netns(), Netns()
    sender.ip(veth(sender, "p0", receiver, "e0", 0, mtu=1500), "link set p0 up",
              "addr add 198.18.0.1/24 dev p0")
    receiver.ip("link set e0 up", "addr add 198.18.0.2/24 dev e0")
    sender.wait_up("p0")
    sender.rocectl("port add dev p0 rate 200mbit queue 0 limit 4mb")
    wire = Wire(receiver, "e0")

    server, client = receiver.socket(), sender.socket()
    server.bind(("198.18.0.2", 5001))
    server.listen()
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, b"reno")
    client.connect(("198.18.0.2", 5001))
    size = 3_000_000
    writer = threading.Thread(target=client.sendall, args=(bytes(size),))
    writer.start()
    with server.accept()[0] as connection:
        equal(len(connection.recv(size, socket.MSG_WAITALL)), size)
    writer.join()

    got = wire.take()
    equal(max(len(frame.data) for frame in got), 1514, "the largest frame")
    with sender.entered(), open("/proc/thread-self/net/snmp") as snmp:
        packets = dict(zip(*(line.split() for line in snmp if line.startswith("Ip:"))))
    note(f"IP sent {packets['OutRequests']} packets and the port {len(got)} frames")
    check(int(packets["OutRequests"]) < len(got) * 0.6, "TCP did not use GSO")
    equal(sender.queue("p0", 0)["drops"], 0)
    need_exact_clock()
    near(line_rate(got[200:-100]), 2 * 10**8, 0.01)


main()
