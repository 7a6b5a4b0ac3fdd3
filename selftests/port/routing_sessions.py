#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""FRR's BGP and BFD sessions stay up while their link is overloaded, or paused by a storm.

    h0 - p0 [switch 0] east --- west [switch 1] p1 - h1

Data that is not RoCE takes queue 0, as the sessions would without the control queue.
The twin ends that, on the same sessions.
"""

from lib.frr import Frr, bgp
from lib.ktap import case, check, equal, main, measured_interval, need_exact_clock, note, until
from lib.mesh import Mesh
from lib.wire import Wire

ADDRESSES = "198.19.0.1", "198.19.0.2"

# BFD gives up after 0.9 s, and BGP after 3.
SECONDS = 5


def start_frr(netns, number):
    peer = ADDRESSES[1 - number]
    return Frr(netns, zebra="", bfdd="", bgpd=bgp(
        number, ADDRESSES[number], [peer], f" neighbor {peer} bfd\n neighbor {peer} timers 1 3\n"))


def are_up(frr):
    return (frr.show("bgpd", "bgp neighbors")[ADDRESSES[0]]["bgpState"] == "Established" and
            [peer["status"] for peer in frr.show("bfdd", "bfd peers")] == ["up"])


def losses(frr):
    """How often BGP's session has gone down, and BFD's."""
    return (frr.show("bgpd", "bgp neighbors")[ADDRESSES[0]]["connectionsDropped"],
            sum(peer["session-down"] for peer in frr.show("bfdd", "bfd peers counters")))


def overload(mesh):
    """The queue holds 4.9 s. One that fills slowly would only spread the hellos out."""
    mesh.send(0, 1, 250, dscp=0, dport=9)
    for _ in range(SECONDS * 10):
        mesh.send(0, 1, 40, dscp=0, dport=9)
        measured_interval(0.1)
    check(mesh.switches[0].queue("east", 0)["drops_limit"], "the link was not overloaded")


def storm(mesh):
    neighbour = Wire(mesh.switches[1], "west", listen=False)
    mesh.switches[0].rocectl("port set dev east watchdog off queue 0 pfc on")
    with neighbour.storming(0, 3):
        mesh.send(0, 1, 10, dscp=0, dport=9)
        measured_interval(SECONDS)
        check(mesh.switches[0].queue("east", 0)["backlog_bytes"], "the storm stopped nothing")
    mesh.switches[0].rocectl("port set dev east queue 0 pfc off")


@case()
def they_stay_up_only_with_the_control_queue():
    need_exact_clock()
    mesh = Mesh(1, 1)
    mesh.switches[0].rocectl("port set dev east rate 500kbit")
    _, far = (start_frr(switch, number) for number, switch in enumerate(mesh.switches))

    for queue in "default", "off":
        mesh.switches[0].rocectl(f"port set dev east control-queue {queue}")
        for trouble in overload, storm:
            mesh.switches[0].drain()
            until(lambda: are_up(far), "the sessions", seconds=120, step=0.5)
            # BFD reaches its short interval only after it is up.
            until(lambda: far.show("bfdd", "bfd peers")[0]["remote-transmit-interval"] == 300,
                  "BFD's interval", step=0.5)
            before = losses(far)
            trouble(mesh)
            after = losses(far)
            note(f"control-queue {queue}, {trouble.__name__}: BGP and BFD {before} -> {after}")
            if queue == "off":
                check(after[0] > before[0], "BGP stayed up")
            else:
                equal((after, are_up(far)), (before, True))


main()
