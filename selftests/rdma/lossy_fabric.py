#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Stock perftest where packets are trimmed, and where the peer takes no part in feedback."""

from lib.ktap import case, check, equal, has, main, note, quiet_interval, until
from lib.rdma import HOME, Fabric, Perftest

RATE = "rate 200mbit"
MESSAGE = "-s 65536 -n 5"


def dropped_tail(trim):
    """The switch has room for the first few packets of one message. No later one shows the gap."""
    fabric = Fabric(2)
    fabric.add_ports(RATE, f"queue 3 pfc off wred off {trim}", "cc none")
    sender, receiver = fabric.hosts
    switch = fabric.switches[0]
    switch.rocectl(f"port set dev {receiver.port} queue 3 limit 4kb max-rate 10kbit")
    test = Perftest("ib_send_bw -e", sender, receiver, "-s 16384 -n 5 -t 5 -u 30").go()
    until(lambda: fabric.total("drops") > 60, "the drops", seconds=600)
    switch.rocectl(f"port set dev {receiver.port} queue 3 max-rate off limit 1mb")
    return fabric, test


@case()
def a_trimmed_tail_is_sent_again_without_a_timeout():
    fabric, test = dropped_tail("trim 128")
    test.finish()
    sender, receiver = fabric.hosts
    note(f"{fabric.total('drops')} drops, {receiver.stats()['trim_nacks']} NAKs")
    check(receiver.stats()["trim_nacks"] and sender.counter("rcvd_seq_err"), "there was no NAK")
    has(receiver.stats(), trim_received=fabric.total("trim_sent"))
    has(sender.stats(), timeouts=0)


@case()
def a_dropped_one_waits_for_it():
    fabric, test = dropped_tail("")
    quiet_interval(3)
    check(test.running and not fabric.retransmissions(), "something showed the loss")


@case(("hpcc", False), ("swift", True))
def soft_roce_without_a_port_accepts_trailers(cc, ipv6):
    fabric = Fabric(2, ipv6=ipv6)
    sender, receiver = fabric.hosts
    HOME.rocectl(f"port add dev {sender.dev} role host {RATE} cc {cc}")
    Perftest("ib_send_bw -e", sender, receiver, MESSAGE).go().finish()
    equal(fabric.retransmissions(), 0)
    has(sender.stats(), feedback_received=0, feedback_silent=1, feedback_unfit=0)


main()
