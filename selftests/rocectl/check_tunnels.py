#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
r"""What rocectl check says of the tunnels of a leaf. check_fixes.py sends RoCE through them.

    p0 - br0 - vni10       p1 \
          |      |             - the routes to the other leaves
        vlan10   VTEP      p2 /
          |
    red - br1 - vni99
"""

import json

from lib.devices import add
from lib.findings import findings, names, paste
from lib.ktap import case, contains, defer, equal, main
from lib.netns import Netns

ENDS = "local 198.19.9.1 remote 198.19.8.1"
ENDS6 = "local 2001:db8:9::1 remote 2001:db8:8::1"

# Those that can inherit the DSCP, and whether ports see into them.
SETTABLE = {
    "vxlan": (f"vxlan id 5 dstport 4789 {ENDS} nolearning ttl 9", True),
    "vxlan_over_ipv6": (f"vxlan id 5 dstport 8472 {ENDS6}", True),
    "vxlan_on_another_port": (f"vxlan id 5 dstport 4790 {ENDS}", False),
    "geneve": ("geneve id 5 remote 198.19.8.1 ttl 9", True),
    "geneve_over_ipv6": ("geneve id 5 remote 2001:db8:8::1", True),
    "geneve_on_another_port": ("geneve id 5 remote 198.19.8.1 dstport 6082", False),
    "gre": (f"gre {ENDS} key 5", False),
    "gretap": (f"gretap {ENDS} key 5", False),
    "ip6gre": (f"ip6gre {ENDS6} key 5", False),
    "ip6gretap": (f"ip6gretap {ENDS6} key 5", False),
    "ipip": (f"ipip {ENDS}", False),
    "sit": (f"sit {ENDS}", False),
    "ip6tnl": (f"ip6tnl {ENDS6} mode any", False),
}


def leaf(vtep="lo"):
    """Its ports have no other ends, so that all findings are its own."""
    netns = Netns(ipv6=True)
    netns.sysctl("net/ipv4/ip_forward", 1)
    netns.ip("link set lo up", "link add vtep up type dummy", "link add p0 up mtu 9000 type dummy",
             f"addr add 198.19.9.1/32 dev {vtep}", f"addr add 2001:db8:9::1/128 dev {vtep} nodad",
             *(line for i in (1, 2) for line in (f"link add p{i} up mtu 9216 type dummy",
                                                 f"addr add 198.19.{i}.1/24 dev p{i}")),
             "route add 198.19.8.0/24 nexthop via 198.19.1.2 nexthop via 198.19.2.2",
             "route add 2001:db8:8::/64 nexthop via fe80::1 dev p1 nexthop via fe80::1 dev p2")
    netns.rocectl("port add dev p* rate 1gbit")
    return netns


def evpn_leaf(vtep="lo", style="id {}"):
    """As FRR leaves it, the remote is only in the forwarding database."""
    netns = leaf(vtep)
    add(netns, "link add red up type vrf table 10", "link add br0 up type bridge vlan_filtering 1",
        "link add br1 up master red type bridge", "link set p0 master br0",
        *(f"link add vni{vni} up mtu 9000 master {bridge} type vxlan {style.format(vni)} "
          f"dstport {port} local 198.19.9.1 nolearning tos inherit"
          for vni, bridge, port in ((10, "br0", 4789), (99, "br1", 8472))),
        "link add vlan10 link br0 up master red type vlan id 10")
    # Linux 5.10 hangs if a bridge and its VLAN device are deleted in one request.
    defer(netns.ip, "link del vlan10")
    netns.run("bridge fdb append 00:00:00:00:00:00 dev vni10 dst 198.19.8.1")
    return netns


def found(netns):
    return findings(netns, "")


def settings(netns, dev):
    link, = json.loads(netns.run(f"ip -j -d link show dev {dev}"))
    rest = {key: value for key, value in link["linkinfo"]["info_data"].items()
            if key not in ("tos", "tclass", "ip6_tnl_f_use_orig_tclass")}
    return {**rest, "ifindex": link["ifindex"], "mtu": link["mtu"]}


@case(("lo", "id {}"), ("vtep", "id {}"), ("lo", "external"))
def an_evpn_leaf_passes_until_a_tunnel_stops_inheriting(vtep, style):
    netns = evpn_leaf(vtep, style)
    equal(found(netns), [])
    before = settings(netns, "vni10")
    netns.ip("link set vni10 type vxlan tos 0", "link set vni99 type vxlan tos 0x28")
    equal(names(faults := found(netns)), ["fault tunnel-dscp vni10", "fault tunnel-dscp vni99"])
    contains(faults[1]["cause"], "DSCP 10")
    paste(netns, *(fault["mend"] for fault in faults))
    equal((found(netns), settings(netns, "vni10")), ([], before))


@case()
def a_fixed_dscp_of_the_lossless_queue_will_do():
    netns = evpn_leaf()
    netns.ip("link set vni10 type vxlan tos 0x68")
    equal(found(netns), [])
    netns.rocectl("port set dev * dscp-map 26:0")
    equal(names(found(netns)), ["fault tunnel-dscp vni10"])


@case(*SETTABLE)
def the_fix_changes_only_the_dscp_of(name):
    netns, (kind, is_transparent) = leaf(), SETTABLE[name]
    add(netns, f"link add t0 up type {kind}", "link set t0 mtu 9000")
    before = settings(netns, "t0")
    equal(names(faults := found(netns)),
          ["fault tunnel-dscp t0"] + ["fault tunnel-match t0"] * (not is_transparent))
    paste(netns, *(fault["mend"] for fault in faults))
    equal(settings(netns, "t0"), before)
    equal(names(found(netns)), ["warning tunnel-opaque t0"] * (not is_transparent))


@case(("vxlan external gpe dstport 4789", "fault tunnel-match", "VXLAN-GPE"),
      ("bareudp dstport 6635 ethertype ipv4", "fault tunnel-match", "bareudp"),
      ("xfrm dev p1 if_id 5", "fault tunnel-match", "xfrm"),
      ("wireguard", "warning tunnel-opaque", "hides the DSCP"))
def a_tunnel_without_that_setting_is_named(kind, finding, cause):
    netns = leaf()
    add(netns, f"link add t0 up type {kind}")
    equal(names(got := found(netns)), [f"{finding} t0"])
    contains(got[0]["cause"], cause)


@case()
def ports_see_into_one_tunnel_only():
    netns = evpn_leaf()
    add(netns, "link add t0 up mtu 9100 type geneve id 5 remote 198.19.8.2 tos inherit",
        "route add 198.19.8.1 dev t0")
    equal(names(got := found(netns)), ["fault tunnel-match vni10"])
    contains(got[0]["cause"], "inside the tunnel t0")


@case()
def a_tunnel_that_can_carry_no_roce_is_left_alone():
    netns = leaf()
    add(netns, "link set p0 mtu 9216", "link add m0 up type veth peer m1",
        "addr add 192.0.2.1/24 dev m0", "link set m1 up",
        "link add vpn up type gre remote 192.0.2.2",
        f"link add idle type gretap {ENDS}",
        f"link add mirror up type erspan {ENDS} seq key 1 erspan_ver 1 erspan 1")
    equal(found(netns), [])
    netns.ip("route add 192.0.2.2 via 198.19.1.2")
    equal(names(found(netns)), ["fault tunnel-dscp vpn", "fault tunnel-match vpn"])


@case((9050, None), (9049, "warning"), (4230, "warning"), (4229, "fault"))
def each_uplink_needs_room_for_the_outer_headers(mtu, severity):
    netns = evpn_leaf()
    netns.ip(f"link set p2 mtu {mtu}")
    equal([(finding["severity"], finding["kind"], finding["mend"]) for finding in found(netns)],
          [(severity, "tunnel-mtu", "ip link set dev p2 mtu 9050")] if severity else [])


@case("vni10", "vlan10")
def a_switch_port_does_not_belong_on(dev):
    netns = evpn_leaf()
    netns.rocectl(f"port add dev {dev} rate 1gbit")
    equal([(finding["kind"], finding["mend"]) for finding in found(netns)],
          [("port-on-tunnel", f"rocectl port del dev {dev}")])


@case()
def a_host_may_be_its_own_vtep():
    netns = leaf()
    add(netns, f"link add t0 up mtu 9000 type vxlan id 5 dstport 4789 {ENDS} tos inherit")
    netns.sysctl("net/ipv4/ip_forward", 0)
    netns.rocectl("port set dev p* role host", "port add dev t0 role host rate 1gbit")
    equal(found(netns), [])
    netns.ip("link set t0 type vxlan tos 0")
    equal(names(found(netns)), ["warning tunnel-dscp t0"])
    netns.rocectl("port del dev p*")
    equal(names(found(netns)), ["fault tunnel-dscp t0"])


main()
