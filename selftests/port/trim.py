#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""A lossy queue that is full sends on the headers of what it drops."""

from lib import frames
from lib.frames import ACK, DOT1Q, TCP, Frame
from lib.ktap import case, contains, equal, has, main
from lib.switch import SLOW, Switch, psns

# Queue 3 holds three frames, and all but never sends.
FULL = f"{SLOW} queue 3 pfc off wred off limit 3500 max-rate 1kbit"


def filled(options="", **how):
    switch = Switch(options=f"{FULL} {options}", **how)
    while not switch.queue("p1", 3)["drops"]:
        switch.send(0, 1, 1, protocol=TCP if "match all" in options else frames.UDP)
    switch.wires[1].watch()
    switch.netns.rocectl("stats clear")
    return switch


def trimmed(switch, count):
    return switch.wires[1].expect(count, lambda frame: frame.dscp != 26)


@case(False, True)
def the_headers_go_on_at_once(ipv6):
    switch = filled("trim 128")
    switch.send(0, 1, 5, first=10, ipv6=ipv6)
    got = trimmed(switch, 5)
    equal(psns(got), [10, 11, 12, 13, 14])
    equal(got[0].data, frames.resized(switch.frame(0, 1, ipv6, psn=10, dscp=48), 128))
    has(switch.queue("p1", 3), drops=5, drops_limit=5, trim_packets=5, trim_sent=5, trim_drops=0)
    has(switch.queue("p1", 7), tx_packets=5)


@case()
def without_it_they_do_not():
    switch = filled()
    switch.send(0, 1, 5)
    equal([frame for frame in switch.wires[1].watch() if frame.dscp != 26], [])
    has(switch.queue("p1", 3), drops=5, trim_packets=0)


@case()
def the_bth_and_the_tags_stay_and_a_short_packet_goes_whole():
    switch = filled("trim 60 trim-dscp 11 trim-queue 5")
    tagged = {"tags": [(DOT1Q, 3, 10)], "ipv6": True}
    switch.send(0, 1, 1, first=9, **tagged)
    got, = trimmed(switch, 1)
    equal((got.data[:18], got.psn, got.dscp, len(got.data)),
          (switch.frame(0, 1, **tagged)[:18], 9, 11, 78))

    switch.set("p1", "queue 3 trim 1kb")
    switch.send(0, 1, 1)
    equal(trimmed(switch, 1)[0].udp, Frame(switch.frame(0, 1)).udp)
    has(switch.queue("p1", 5), tx_packets=2)


@case()
def only_roce_data_is_trimmed():
    switch = filled("trim 128 match all")
    switch.send(0, 1, 1, protocol=TCP)
    switch.send(0, 1, 1, opcode=ACK)
    switch.wires[0].send(frames.resized(switch.frame(0, 1, size=2000), 1000))
    switch.wires[1].watch()
    has(switch.queue("p1", 3), drops=3, trim_packets=0)


@case()
def the_trim_queue_may_be_full_too():
    switch = filled("trim 128 trim-queue 5 queue 5 limit 1kb max-rate 1kbit")
    switch.send(0, 1, 100)
    switch.wires[1].watch()
    queue = switch.queue("p1", 3)
    equal((queue["trim_packets"], queue["trim_sent"] + queue["trim_drops"]), (100, 100))
    equal(switch.queue("p1", 5)["drops"], queue["trim_drops"] or "some")


@case()
def it_makes_its_queue_lossy_or_is_refused():
    switch = Switch(options=f"{SLOW} queue 3 trim 128")
    has(switch.netns.json("port show")[0]["queues"][3], pfc=False, trim_dscp=48, trim_queue=7)
    for options, cause in (("pfc on", "pfc off"), ("trim 20", "60b"), ("trim 2kb", "1kb"),
                           ("trim-dscp 26", "another queue")):
        contains(switch.netns.attempt(f"rocectl port set dev p0 queue 3 {options}").stderr, cause)


main()
