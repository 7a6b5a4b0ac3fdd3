#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""RoCE inside VXLAN and Geneve is RoCE. lib/overlay.py draws the fabric.

Two hosts send three times a lossy queue's limit to the third, so only pauses that
cascade through the tunnel can keep it all. The twin's tunnel is on another UDP port.
"""

from lib import frames
from lib.ktap import LONG, case, check, contains, equal, has, main, note, until, within
from lib.overlay import VNI, Overlay
from lib.seeds import new_seed
from lib.wire import Wire

COUNT = 2500 if LONG else 450
TUNNELS = {"vxlan": "vxlan dstport 4789 tos inherit", "geneve": "geneve tos inherit",
           "vxlan_8472": "vxlan dstport 8472 tos inherit",
           "hidden": "vxlan dstport 9999 tos inherit"}


def is_roce(frame):
    return frame.is_roce


def slow_down(overlay, where):
    if where == "last_hop":
        overlay.leaves[1].rocectl("port set dev p2 rate 2mbit")
    else:
        for spine in overlay.spines:
            spine.rocectl("port set dev d1 rate 1mbit")


def incast(overlay, slow):
    """Return the packets that arrive."""
    got = []

    def all_accounted_for():
        got.extend(filter(is_roce, overlay.wires[2].take()))
        return len(got) + overlay.total("drops") == 2 * COUNT

    slow_down(overlay, slow)
    for source in 0, 1:
        overlay.send(source, 2, COUNT)
    until(all_accounted_for, "the packets", seconds=120, step=0.5)
    return got


@case(("vxlan", 4, "bridged", "last_hop"), ("vxlan", 6, "routed", "spines"),
      ("geneve", 4, "routed", "last_hop"), ("geneve", 6, "bridged", "spines"),
      ("vxlan_8472", 4, "bridged", "spines"),
      *(LONG * [("vxlan", 4, "routed", "spines"), ("vxlan", 6, "bridged", "last_hop"),
                ("geneve", 4, "bridged", "spines"), ("geneve", 6, "routed", "last_hop")]))
def pauses_cascade_and_marks_reach_the_inner_header(tunnel, version, way_in, slow):
    overlay = Overlay(TUNNELS[tunnel], version == 6, way_in == "routed")
    got = incast(overlay, slow)
    equal(len(got), 2 * COUNT, "packets")
    check(all(overlay.outside.queue(host)["xoff_received"] for host in ("h0", "h1")),
          "the pauses did not reach the senders")

    # A port marks only what is not marked yet, and the tunnel's start clears the outer mark.
    marked = sum(frame.ecn == frames.CE for frame in got)
    in_tunnel = sum(spine.total("ce_marked") for spine in overlay.spines)
    check(in_tunnel, "no spine has marked")
    within(marked, in_tunnel, overlay.total("ce_marked"), "marked packets")
    equal((overlay.total("roce_packets"), overlay.total("roce_lossy_packets")), (3 * 2 * COUNT, 0))


@case("last_hop", "spines")
def a_tunnel_that_ports_cannot_see_into_loses(slow):
    check(len(incast(Overlay(TUNNELS["hidden"]), slow)) < 2 * COUNT, "nothing was lost")


@case()
def a_mark_on_a_spine_alone_reaches_the_host():
    overlay = Overlay()
    for spine in overlay.spines:
        spine.rocectl("port set dev d1 order any queue 3 wred-min 0 wred-max 0")
    overlay.send(0, 2, 5)
    equal([frame.ecn for frame in overlay.wires[2].expect(5, is_roce)], [frames.CE] * 5)
    equal([leaf.total("ce_marked") for leaf in overlay.leaves], [0, 0])


@case("roce", "all")
def each_hop_counts_the_inner_packets_with_match(match):
    overlay = Overlay(options=f"rate 20mbit match {match}")
    overlay.send(0, 2, 5)
    overlay.send(0, 2, 3, dport=9)
    overlay.send(0, 2, 2, dscp=48, opcode=frames.CNP, size=74)
    overlay.wires[2].expect(10)
    queues = overlay.leaves[1].stats("p2")["queues"]
    equal([queue["roce_packets"] for queue in queues], [0, 0, 0, 5, 0, 0, 0, 2])
    equal(queues[3 if match == "all" else 0]["other_packets"], 3)
    equal((overlay.total("roce_packets"), overlay.total("roce_lossy_packets")), (3 * 7, 0))


@case()
def without_the_inherited_dscp_it_is_counted_as_lossy():
    overlay = Overlay("vxlan dstport 4789")
    overlay.send(0, 2, 5)
    overlay.wires[2].expect(5, is_roce)
    equal(sum(spine.total("roce_lossy_packets") for spine in overlay.spines), 5)


@case()
def why_names_the_inner_flows():
    """h1 sends to nobody else, so there is no victim, though the flows cross the tunnel's end."""
    overlay = Overlay()
    overlay.leaves[1].rocectl("port set dev p2 rate 1mbit")
    for source in 0, 1:
        overlay.send(source, 2, 2000, qpn=20 + source)
    until(lambda: overlay.outside.queue("h1")["xoff_received"], "the pauses", step=0.5)
    cause, = overlay.outside.json("why")
    has(cause["root"][0], dev="p2")
    equal((sorted(flow["src"] for flow in cause["flows"]), cause["victims"]),
          (["198.18.0.2", "198.18.1.2"], []))

    overlay.leaves[1].rocectl("port set dev p2 rate 20mbit")
    for spine in overlay.spines:
        spine.rocectl("port set dev d1 rate 200kbit")
    until(lambda: not overlay.leaves[1].total("backlog_bytes"), "the last leaf to drain")
    text = overlay.outside.run("rocectl why")
    note(text)
    contains(text, "/d1 sends at", f"198.18.0.2 -> 198.18.2.2 in VNI {VNI}", "QP 20", "QP 21")


def balancing_spine(overlay, balance):
    """Give spine 0 a second way to leaf 1, which ends in a wire. Return that."""
    spine, elsewhere = overlay.spines[0], overlay.outside
    spine.ip(f"link add d2 up type veth peer name e2 netns {elsewhere.name}",
             "addr add 198.19.50.1/24 dev d2", "neigh add 198.19.50.2 lladdr 2:0:0:0:9:9 dev d2",
             f"route replace {overlay.vtep(1)} nexthop via 198.19.12.1 nexthop via 198.19.50.2")
    elsewhere.ip("link set e2 up")
    spine.add_ports("d2", "rate 20mbit")
    spine.wait_up("d2")
    spine.rocectl(f"switch set balance {balance} balance-seed {new_seed()}")
    return Wire(elsewhere, "e2")


def from_one_outer_port(overlay, sport):
    """A frame from h0 to h2, as leaf 0 would send it to spine 0.

    No "srcport" range gives one port on every kernel: newer ones include its upper end.
    """
    inner = frames.roce(frames.mac(2), frames.mac(0), "198.18.0.2", "198.18.2.2", 200, sport=sport)
    udp = frames.vxlan(inner, VNI)
    outer = frames.ipv4(udp, overlay.vtep(0), overlay.vtep(1), frames.Frame(inner).tos, frames.UDP)
    return frames.ethernet(frames.mac(10), frames.mac(256 + 10), 0x0800, outer)


@case(("off", False), ("ecmp", True), ("flowlet", True), ("spray", True))
def a_spine_spreads_the_flows_of_one_outer_port_with(balance, spreads):
    overlay = Overlay()
    other_way = balancing_spine(overlay, balance)
    Wire(overlay.leaves[0], "u0", listen=False).send(
        *(from_one_outer_port(overlay, 50000 + i) for i in range(64)))
    got = [[], []]

    def all_arrived():
        got[0] += filter(is_roce, overlay.wires[2].take())
        got[1] += other_way.take()
        return len(got[0]) + len(got[1]) == 64

    until(all_arrived, "the packets")
    within(min(map(len, got)), *((16, 32) if spreads else (0, 0)), "packets on the lesser way")
    equal(bool(overlay.spines[0].stats("d2")["flowlets"]), balance == "flowlet")


@case()
def a_host_port_leaves_a_tunnels_cnps_and_ecn_alone():
    """Leaf 1 stands for a host that ends the tunnel itself, and leaf 0 for one that starts it."""
    overlay = Overlay()
    for leaf in overlay.leaves:
        leaf.rocectl("port set dev u* role host")
    overlay.send(0, 2, 1, dscp=48, opcode=frames.CNP, size=74)
    overlay.wires[2].expect(1, is_roce)
    equal(sum(port["cnp_received"] for port in overlay.leaves[1].json("stats show")), 0)

    overlay.outside.rocectl("port set dev h0 stamp-ect off")
    for spine in overlay.spines:
        spine.rocectl("port set dev d1 order any queue 3 wred-min 0 wred-max 0")
    overlay.send(0, 2, 1, ecn=frames.NOT_ECT)
    equal([frame.ecn for frame in overlay.wires[2].expect(1, is_roce)], [frames.NOT_ECT])


main()
