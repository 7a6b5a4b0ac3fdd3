#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""iperf3 beside RoCE."""

import json

from lib.ktap import (case, check, defer, equal, main, measured_interval, near, need_command, until,
                      within)
from lib.lab import start
from lib.programs import SWITCH, await_server, on, sent, up
from lib.system import run, sysctl

SLOW = "dilation=2000"
BPS = 50e6


def iperf3(*senders, flags=""):
    """Return the rate at which h0 received from each."""
    need_command("iperf3")
    for i, _ in enumerate(senders):
        start("exec", "h0", "iperf3", "-s", "-1", "-p", str(5201 + i))
        await_server("h0", 5201 + i)
    clients = [start("exec", host, *f"iperf3 -J -c h0 -p {5201 + i} -t 1 {flags}".split())
               for i, host in enumerate(senders)]
    return [json.loads(client.communicate()[0])["end"]["sum_received"]["bits_per_second"]
            for client in clients]


def last_hop(queue):
    return json.loads(on("s0", "rocectl", "-j", "stats", "show", "dev", "h0"))[0]["queues"][queue]


@case("shared", "isolated")
def a_storm_on_priority_3_leaves_tcp_alone(kind):
    up(kind, settings=SLOW)
    alone, = iperf3("h1")
    within(alone / BPS, 0.8, 1, "TCP's share of an idle link")
    check(sent("h1") > alone / 8, "it missed h1's port")

    program = ["ib_write_bw", "-F", "--run_infinitely"]
    start("exec", "h0", *program)
    await_server("h0", 18515)
    start("exec", "h2", *program, "h0")
    until(lambda: last_hop(3)["roce_bytes"] > 100000, "RoCE")
    beside, = iperf3("h1")
    check(beside < 0.75 * alone, f"RoCE takes nothing from TCP's {beside:.0f} bit/s")

    run("rocelab fault pause-storm h0")
    measured_interval(0.1)
    before = last_hop(3)["roce_bytes"]
    near(iperf3("h1")[0], alone, 0.05, "TCP's rate in the storm")
    equal(last_hop(3)["roce_bytes"], before, "RoCE in the storm")


@case(*((kind, cc) for kind in ("shared", "isolated") for cc in ("dctcp", "cubic")))
def marks_go_to(kind, cc):
    up(kind, SWITCH + "ports: {of: s0, options: {queue.0.wred: ecn, queue.0.wred-min: 30kb, "
       "queue.0.wred-max: 31kb, queue.0.wred-prob: 100%}}\n", SLOW)
    run("modprobe tcp_dctcp")
    # iperf3 chooses the algorithm after the handshake, which is too late to ask for ECN.
    defer(sysctl, "net/ipv4/tcp_ecn", sysctl("net/ipv4/tcp_ecn", 2))
    for host in ["h1", "h2"] * (cc == "dctcp"):
        on(host, "sysctl", "-w", "net.ipv4.tcp_ecn=1")
    rates = iperf3("h1", "h2", flags=f"-C {cc}")
    check(min(sent("h1"), sent("h2")) > BPS / 8 / 10, "a sender's port saw little")
    queue = last_hop(0)
    marks, drops = queue["ce_marked"], queue["drops"]
    # iperf3's own control packets are not ECN-capable in either case.
    check(marks > 10 * max(drops, 1) if cc == "dctcp" else drops and not marks,
          f"{marks} marks and {drops} drops")
    within(sum(rates) / BPS, 0.8 if cc == "dctcp" else 0.3, 1, "their share of the link")


main()
