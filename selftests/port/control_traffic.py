#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""What keeps links, bonds and routes up goes ahead of data, and cannot starve it."""

import json
import socket

from lib import frames
from lib.frames import DOT1Q
from lib.ktap import (Skip, case, check, equal, has, main, measured_interval, near,
                      need_exact_clock, until)
from lib.switch import SLOW, Links, Switch
from lib.wire import Wire

LINK_LOCAL = bytes.fromhex("0180c20000")
EXPIRED_OR_DEFAULTED = 0xc0


def frame(ethertype, payload=b"", dst=frames.mac(1), size=100, **how):
    return frames.ethernet(dst, frames.mac(0), ethertype, payload.ljust(size - 14, b"\0"), **how)


def icmpv6(kind, hop_limit=255):
    return frame(0x86dd, frames.ipv6(bytes([kind]) + bytes(31), "fe80::1", "fe80::2", 0, 58,
                                     hop_limit=hop_limit))


def tcp(dscp, ipv6=False):
    addresses = ("2001:db8::1", "2001:db8::2") if ipv6 else ("198.18.0.1", "198.18.0.2")
    return frames.roce(frames.mac(1), frames.mac(0), *addresses, dscp=dscp, protocol=frames.TCP)


# The frame, and whether it is control traffic when the switch sends it and when it forwards it.
KINDS = {
    "arp": (frame(0x0806), True, True),
    "tagged arp": (frame(0x0806, tags=[(DOT1Q, 0, 10)]), True, True),
    "neighbour solicitation": (icmpv6(135), True, True),
    "router advertisement": (icmpv6(134), True, True),
    "a solicitation from afar": (icmpv6(135, hop_limit=254), False, False),
    "ping": (icmpv6(128), False, False),
    "lacp": (frame(0x8809, dst=LINK_LOCAL + b"\x02"), True, None),
    "lldp": (frame(0x88cc, dst=LINK_LOCAL + b"\x0e"), True, None),
    "spanning tree": (frame(38, b"\x42\x42\x03", LINK_LOCAL + b"\0"), True, True),
    "is-is": (frame(38, b"\xfe\xfe\x03"), True, False),
    "cs6": (tcp(48), True, False),
    "cs7 over ipv6": (tcp(56, ipv6=True), True, False),
    "cs5": (tcp(40), False, False),
    "another ethertype": (frame(0x9000), False, False),
}


def queue_taken(switch, wire, data):
    switch.netns.rocectl("stats clear")
    wire.send(data)
    switch.wires[1].expect(1)
    return [queue["tx_packets"] for queue in switch.stats("p1")["queues"]].index(1)


@case()
def what_is_control_traffic():
    switch = Switch()
    own = Wire(switch.netns, "p1", listen=False)
    for name, (data, *is_control) in KINDS.items():
        for wire, wanted in zip((own, switch.wires[0]), is_control):
            if wanted is not None:
                equal(queue_taken(switch, wire, data), 7 if wanted else 0, name)


@case()
def the_queue_is_the_first_served_that_no_pause_stops():
    switch = Switch()
    for options, queue in (("", 7), ("profile nvidia", 6), ("profile sonic", 7),
                           ("profile lab queue 7 pfc on queue 2 strict", 2),
                           ("control-queue 5", 5), ("control-queue off", None),
                           ("role host control-queue default", 2)):
        switch.set("p1", f"{SLOW} {options}")
        equal(switch.netns.settings("p1")["control_queue"], queue, options)
        equal(queue_taken(switch, switch.wires[0], frame(0x0806)), queue or 0, options)


@case(("default", True), ("off", False))
def own_cs6_through_an_overload_with_control_queue(queue, arrives):
    switch = Switch(options=f"{SLOW} control-queue {queue}", routed=True)
    sock = switch.netns.socket(socket.AF_INET, socket.SOCK_DGRAM)
    sock.setsockopt(socket.IPPROTO_IP, socket.IP_TOS, 48 << 2)
    switch.send(0, 1, 400, dscp=0, dport=9)
    for _ in range(100):
        sock.sendto(bytes(958), ("198.18.1.2", 179))
    switch.netns.drain()

    got = [frame.dscp for frame in switch.wires[1].take()]
    equal(got.count(48) == 100, arrives, f"{got.count(48)} of 100 have arrived")
    equal(switch.stats("p1")["control_packets"], 100 * arrives)


@case()
def a_flood_gets_a_quarter_and_delays_neither_cnps_nor_the_switchs_own():
    need_exact_clock()
    switch = Switch(options=f"{SLOW} queue 3 wred off xoff 8mb queue 7 limit 1mb")
    own, flood = Wire(switch.netns, "p1", listen=False), frame(0x0806, size=500)
    switch.send(0, 1, 600)
    switch.wires[0].send(*[flood] * 1000)
    switch.wires[1].take()
    switch.send(0, 1, 1, dscp=48, opcode=frames.CNP, size=74)
    own.send(KINDS["lacp"][0])

    got = switch.wires[1].watch(1.8)
    near(sum(f.wire_bits for f in got if f.ethertype == 0x0806) / sum(f.wire_bits for f in got),
         0.25, 0.03, "the flood's share")
    check(any(f.is_roce and f.opcode == frames.CNP for f in got[:3]), "the CNP has waited")
    check(any(f.ethertype == 0x8809 for f in got[:6]), "the switch's own frame has waited")

    switch.netns.drain()
    queue = switch.queue("p1", 7)
    check(queue["drops_limit"], "the flood was not too much")
    equal(queue["other_packets"] + queue["drops_limit"], 1001)


@case()
def the_kernels_reply_to_a_ping_has_no_priority():
    switch = Switch(routed=True)
    request = b"\x08\0\xf7\xff" + bytes(32)
    switch.wires[1].send(frames.ethernet(frames.mac(257), frames.mac(1), 0x0800, frames.ipv4(
        request, "198.18.1.2", "198.18.1.1", 48 << 2, socket.IPPROTO_ICMP)))
    equal([reply.dscp for reply in switch.wires[1].expect(1)], [48])
    equal(switch.stats("p1")["control_packets"], 0)


@case("own_arp", "forwarded_arp", "roce")
def lacp_passes_a_slow_control_queue_that_is_flooded_with(flood):
    need_exact_clock()
    switch = Switch(options=f"{SLOW} queue 7 max-rate 20kbit limit 20kb")
    own = Wire(switch.netns, "p1", listen=False)
    if flood == "roce":
        switch.send(0, 1, 300, dscp=48, size=100)
    for _ in range(300 * (flood != "roce")):
        (own if flood == "own_arp" else switch.wires[0]).offer(frame(0x0806))
    check(switch.queue("p1", 7)["drops_limit"], "the flood was not too much")

    switch.wires[1].take()
    own.send(frame(0x8809, dst=LINK_LOCAL + b"\x02", size=124))
    check(0x8809 in [f.ethertype for f in switch.wires[1].watch(0.5)[:4]], "LACP has waited")


@case("link set p1 down", "control-queue 5", "control-queue off")
def waiting_frames_are_accounted_for_after(action):
    switch = Switch(options="rate 10kbit")
    switch.wires[0].send(*[frame(0x0806)] * 20)
    if action.startswith("link"):
        switch.netns.ip(action)
    else:
        switch.set("p1", action)
    switch.netns.drain()
    queue = switch.queue("p1", 7)
    equal((queue["tx_packets"] + queue["drops_flush"], bool(queue["drops_flush"])),
          (20, action.startswith("link")))


def lacp_bond(netns, members):
    if netns.attempt("ip link add b0 type bond mode 802.3ad lacp_rate fast miimon 100").returncode:
        raise Skip("this kernel has no bonding")
    netns.ip(*(f"link set {dev} {word}" for dev in members for word in ("down", "master b0")),
             "link set b0 up")


def lacp_states(netns):
    return [link["linkinfo"]["info_slave_data"]["ad_actor_oper_port_state"]
            for link in json.loads(netns.run("ip -d -j link show master b0"))]


@case(("default", "overload"), ("off", "overload"), ("default", "storm"), ("off", "storm"))
def an_lacp_bond_stays_up_only_with_control_queue(queue, trouble):
    """The far end gives up on a member after three seconds without LACP.

    The full queue takes five seconds to send, so an LACPDU that finds room in it is late too.
    """
    links = Links(2, listen=False)
    lacp_bond(links.netns, links.ports)
    lacp_bond(links.outside, ["e0", "e1"])
    links.netns.add_ports("p*", f"rate 20kbit control-queue {queue} watchdog off queue 0 limit "
                                f"10kb {'pfc on' * (trouble == 'storm')}")
    until(lambda: lacp_states(links.outside) == [0x3f] * 2, "the bond", step=0.5)

    members = [Wire(links.netns, dev, listen=False) for dev in links.ports]
    data, expired = frame(0x9000, size=60), set()
    for tick in range(1, 801):
        for member, neighbour in zip(members, links.wires):
            if trouble == "storm":
                neighbour.pause(0)
            for _ in range(200 if tick == 1 else 3):
                member.offer(data)
        measured_interval(0.01)
        if tick % 100 == 0:
            expired |= {i for i, state in enumerate(lacp_states(links.outside))
                        if state & EXPIRED_OR_DEFAULTED}
    equal(expired, {0, 1} if queue == "off" else set(), "the members that expired")
    has(links.queue("p0", 7), drops=0)


main()
