#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Every fix that rocectl check prints works, and none makes a fabric lossy.

    h0, h1 - p0, p1 [a] east --- west [spine] east --- west [b] p2 - h2

Each case makes one mistake, and pastes the fix of its finding, which must then be gone. It
follows all further advice until there is none. Then h0 and h1 overload the slow last hop, and
every packet must arrive. Where a mistake is said to lose, the same overload does so before the
fix. Only the tunnels need the spine, so the other cases have none.
"""

import contextlib
import ctypes
import inspect
import os
import platform
import socket
import struct
from pathlib import Path

from lib import frames
from lib.devices import add
from lib.findings import MACHINE, findings, follow_advice, name, names, paste
from lib.ktap import (Skip, case, check, contains, defer, equal, main, need_guest, scope, scratch,
                      until)
from lib.lldpad import Lldpad
from lib.mesh import Mesh
from lib.netlink import UAPI
from lib.netns import InitialNetns
from lib.switch import bridge, gateway
from lib.system import attempt, run, sysctl
from lib.wire import Wire

# From each sender. What has to wait is twice a lossy queue's limit.
BURST, SIZE = 50, 8000

KINDS_WITH_A_CASE = set()


class Fabric(Mesh):
    def __init__(self, with_spine):
        super().__init__(*((2, 0, 1) if with_spine else (2, 1)))
        self.h, self.a, self.b = self.outside, self.switches[0], self.switches[-1]
        self.b.rocectl("port set dev p2 rate 2mbit")
        self.h.rocectl("port set dev h2 rate 2mbit")
        self.dscp = 26

    def burst(self, source, count=BURST, **fields):
        self.send(source, 2, count, **{"size": SIZE, "dscp": self.dscp, **fields})

    def drain(self):
        until(lambda: not self.total("backlog_packets"), "the queues to drain", step=0.5)

    def overload(self):
        """Return how many packets are lost."""
        for wire in self.wires:
            wire.sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)  # of a link that was down
        if "h0" not in self.h.devices():
            self.wires[0] = Wire(InitialNetns(), "h0")
        self.wires[2].take()
        self.burst(0)
        self.burst(1)
        self.drain()
        return 2 * BURST - sum(frame.is_roce for frame in self.wires[2].watch())

    def clear(self):
        for netns in self.h, *self.switches:
            netns.rocectl("stats clear")


def try_fix(wanted, make, loses, with_spine):
    fabric = Fabric(with_spine)
    but = set(MACHINE) - {wanted.split()[1]}
    rest = make(fabric)
    if inspect.isgenerator(rest):
        next(rest)
    if loses:
        check(fabric.overload(), "the mistake loses nothing")
        fabric.clear()

    found = findings(fabric.a, but=but)
    fixes = [finding["mend"] for finding in found if name(finding) == wanted]
    check(fixes, f"{wanted} is not among {names(found)}")
    output = paste(fabric.a, *fixes)
    if inspect.isgenerator(rest):
        rest.send(output)
    check(wanted not in names(findings(fabric.a, but=but)), f"it is still there after {fixes}")
    if inspect.isgenerator(rest):
        next(rest, None)

    fabric.drain()
    fixes += follow_advice(fabric.a)
    equal(fabric.overload(), 0, f"packets lost after {fixes}")
    equal(names(findings(fabric.a)), [], "findings after the overload")


def mistake(wanted, title=None, loses=False, with_spine=False):
    """Declare a case by its finding's severity, kind and device, and the function that makes it.

    That may be a generator, for what an operator does besides. Its first yield gives what the
    fix has printed, and its second ends when the finding has gone.
    """
    def declare(make):
        def fix():
            try_fix(wanted, make, loses, with_spine)

        fix.__name__ = f"{wanted.split()[1]}-{title or make.__name__}"
        KINDS_WITH_A_CASE.add(wanted.split()[1])
        case()(fix)
        return make
    return declare


def by_commands(wanted, title, *commands, loses=False):
    """Each command is "NAMESPACE: COMMAND", where a port's or a switch's is for rocectl."""
    @mistake(wanted, title, loses)
    def make(fabric):
        for where, command in (each.split(": ", 1) for each in commands):
            netns = getattr(fabric, where)
            (netns.rocectl if command.split()[0] in ("port", "switch") else netns.run)(command)


# The settings of ports

by_commands("fault no-pfc p0", "at_a_switch", "a: port set dev * queue 3 pfc off", loses=True)
by_commands("fault no-pfc h0", "at_a_host", "h: port set dev h0 queue 3 pfc off")
by_commands("fault unmapped p2", "dscp", "b: port set dev p2 dscp-map 24,26:0")
by_commands("fault unmapped h2", "stamp", "h: port set dev h2 stamp-dscp 10")
by_commands("fault no-ecn east", "off", "a: port set dev east queue 3 wred off")
by_commands("warning no-cc h0", "none", "h: port set dev h0 cc none")
by_commands("fault no-telemetry p2", "hpcc", "h: port set dev h0 cc hpcc")
by_commands("warning no-ect h0", "off", "h: port set dev h0 stamp-ect off")
by_commands("fault cnp-priority p2", "with_data", "b: port set dev * dscp-map 48:3")
by_commands("fault cnp-priority p0", "unknown_dscp", "h: port set dev h2 cnp-dscp 46")
by_commands("warning cnp-priority p0", "not_strict", "a: port set dev p0 queue 7 weight 5")
by_commands("fault order p0", "xoff", "a: port set dev p0 order any queue 3 wred-max 200kb")
by_commands("warning order p0", "xon", "a: port set dev p0 order any queue 3 xon 50kb")
by_commands("fault order p0", "alpha", "a: port set dev p0 queue 3 alpha 1/256")
by_commands("fault order p0", "buffer", "a: switch set buffer 100kb",
            "a: port set dev p0 queue 3 alpha 2")
by_commands("fault headroom west", "small", "b: port set dev west queue 3 headroom 10kb")
by_commands("fault no-watchdog h0", "port", "h: port set dev h0 watchdog off")
by_commands("fault no-watchdog p0", "queue", "a: port set dev p0 queue 3 pfc-watchdog off")
by_commands("fault no-watchdog p0", "both",
            "a: port set dev p0 watchdog off queue 3 pfc-watchdog off")
by_commands("warning watchdog-time p1", "hasty", "a: port set dev p1 watchdog-detect 200ms")
by_commands("warning control-queue p0", "lossless", "a: port set dev p0 control-queue 3")
by_commands("warning control-queue p0", "starved", "a: port set dev p0 control-queue 6")
by_commands("warning control-queue p0", "guarantees", "a: port set dev p0 queue 3 min-rate 10mbit")

# Ports that must agree

by_commands("fault pfc-mismatch west", "one_end", "b: port set dev west queue 3 pfc off",
            loses=True)
by_commands("fault map-mismatch west", "link", "b: port set dev * dscp-map 26:0 10:3", loses=True)
by_commands("fault map-mismatch p0", "first_port_is_lossy", "a: port set dev p0 dscp-map 26:5")
by_commands("fault map-mismatch p0", "another_lossless_queue",
            "a: port set dev p1 dscp-map 10:4 queue 4 wred ecn pfc on")
by_commands("fault trust-mismatch h1", "host", "h: port set dev h1 trust pcp")
by_commands("fault rate-mismatch h0", "host", "h: port set dev h0 rate 1gbit")
by_commands("fault credit-mismatch east", "one_end", "b: port set dev west queue 3 credit 64kb")
by_commands("fault credit-silent p1", "bare_peer", "h: port del dev h1",
            "a: port set dev p1 queue 3 pfc off credit 64kb")
by_commands("fault credit-size east", "mtu_raised", "a: ip link set east mtu 1500",
            "a: port set dev east queue 3 credit 8kb", "a: ip link set east mtu 9216")
by_commands("fault mtu east", "one_hop", "a: ip link set east mtu 1500", loses=True)


@mistake("fault unmapped p2")
def pcp(fabric):
    fabric.set("trust pcp pcp-map 0:3")
    fabric.b.rocectl("port set dev p2 pcp-map all:0")


# What counters have seen

def lossy_roce(fabric, dscp):
    fabric.dscp = dscp
    fabric.burst(0, 3)
    fabric.wires[2].expect(3)


@mistake("fault roce-lossy east")
def dscp_0_at_a_switch(fabric):
    fabric.h.rocectl("port set dev h0 stamp-dscp off")
    lossy_roce(fabric, 0)


@mistake("fault roce-lossy h0")
def dscp_0_at_a_host(fabric):
    fabric.h.rocectl("port set dev h0 stamp-dscp off")
    lossy_roce(fabric, 0)


@mistake("fault roce-lossy east")
def mapped_to_a_lossy_queue(fabric):
    fabric.set("dscp-map 40:5")
    fabric.a.rocectl("port set dev east queue 5 wred drop")
    lossy_roce(fabric, 40)


@mistake("fault roce-lossy east")
def untagged(fabric):
    fabric.set("trust pcp")
    lossy_roce(fabric, 26)


def overrun(fabric, count):
    fabric.h.rocectl("port set dev h0 rate 1gbit queue 3 pfc off limit 10mb")
    fabric.burst(0, count)
    until(lambda: fabric.a.queue("p0")["ingress_headroom_drops"], "drops")
    until(lambda: not fabric.h.total("backlog_packets"), "the end of the burst")


@mistake("fault headroom p0")
def overrun_while_small(fabric):
    fabric.a.rocectl("port set dev p0 queue 3 headroom 30kb")
    overrun(fabric, BURST)


@mistake("fault not-obeyed p0")
def host_without_pfc(fabric):
    overrun(fabric, 600)


@mistake("fault lossless-drops h0")
def small_limit(fabric):
    fabric.h.rocectl("port set dev h0 queue 3 limit 100kb")
    fabric.burst(0)


@mistake("warning flow-limit h0")
def one_entry(fabric):
    fabric.h.rocectl("port set dev h0 flow-limit 1")
    for qpn in 17, 18:
        fabric.burst(0, 10, qpn=qpn)


@contextlib.contextmanager
def storm(fabric):
    fabric.b.rocectl("port set dev p2 watchdog-detect 300ms watchdog-restore 300ms")
    with fabric.wires[2].storming(quanta=1000):
        until(lambda: fabric.b.queue("p2")["paused"], "the pause")
        fabric.burst(0, 3)
        until(lambda: fabric.b.queue("p2")["storm"], "the storm")
        yield
    until(lambda: not fabric.b.queue("p2")["storm"], "the storm's end")


@mistake("fault storm p2")
def going_on(fabric):
    """The fix names the source, which the operator stops."""
    with storm(fabric):
        contains((yield), "storm", "p2")
    yield


@mistake("warning storm p2")
def over(fabric):
    with storm(fabric):
        pass


@mistake("fault global-pause p2")
def over_802_3x(fabric):
    fabric.wires[2].send(frames.pause({}, opcode=1))
    until(lambda: fabric.b.stats("p2")["global_pauses"], "the frame")


@mistake("warning no-feedback h0")
def nobody_answers(fabric):
    fabric.h.rocectl("port set dev h0 cc dctcp feedback-timeout 10ms")
    fabric.send(0, 9, 200)
    fabric.drain()


# Devices that should be ports, and ports that should not be

def bridge_p0(fabric):
    fabric.a.ip("addr flush dev p0", *bridge("p0"),
                f"link set br0 address {frames.mac(256).hex(':')}", *gateway("br0", 0))
    fabric.a.wait_up("br0")


def stack_on_east(fabric, *lines):
    """The lines make s0, by which a then routes to b."""
    add(fabric.a, "addr flush dev east", *lines, "link set s0 up", "addr add 198.19.0.1/24 dev s0",
        f"neigh add 198.19.0.2 lladdr {frames.mac(200).hex(':')} dev s0",
        "route add 198.18.2.0/24 via 198.19.0.2")
    fabric.a.wait_up("east", "s0")
    fabric.b.wait_up("west")


by_commands("fault bare-peer h1", "host", "h: port del dev h1")
by_commands("fault bare-peer west", "replaced", "b: tc qdisc replace dev west root netem",
            loses=True)
by_commands("fault bare-peer p2", "deleted_at_a_switch", "b: port del dev p2")
by_commands("fault port-replaced p2", "routed", "h: port del dev h2",
            "b: tc qdisc replace dev p2 root netem rate 2mbit limit 10", loses=True)


@mistake("fault bare-peer east")
def beneath_a_port(fabric):
    fabric.a.rocectl("port del dev east")
    stack_on_east(fabric, "link add s0 link east type macvlan")
    fabric.a.rocectl("port add dev s0 rate 10mbit")
    yield
    equal([port["dev"] for port in fabric.a.json("port show")], ["p0", "p1", "east"])
    yield


@mistake("fault bridge-between p0")
def bare(fabric):
    bridge_p0(fabric)
    fabric.a.rocectl("port del dev p0")


@mistake("warning bare-member x0")
def of_a_bridge(fabric):
    bridge_p0(fabric)
    fabric.a.ip(f"link add x0 up mtu 9216 master br0 type veth peer x1 netns {fabric.h.name}")


@mistake("fault port-on-bridge br0")
def in_place_of_its_member(fabric):
    bridge_p0(fabric)
    fabric.a.rocectl("port del dev p0", "port add dev br0 rate 10mbit")


@mistake("fault port-on-port s0", loses=True)
def bond(fabric):
    stack_on_east(fabric, "link add s0 mtu 9216 type bond mode active-backup", "link set east down",
                  "link set east master s0")
    fabric.a.rocectl("port add dev s0 rate 100mbit")


# Tunnels

def tunnel(fabric, kind, tos="tos inherit", mtu=9216, underlay_mtu=9400):
    """a routes into t0 what is for h2."""
    ipv6 = kind.startswith("ip6")
    a, spine, b = fabric.switches
    trunks = (a, "east", 0, 1), (spine, "west", 0, 2), (spine, "east", 1, 1), (b, "west", 1, 2)
    address = "2001:db8:{}::{}" if ipv6 else "198.19.{}.{}"
    for netns, dev, link, end in trunks:
        netns.ip(f"link set {dev} mtu {underlay_mtu}")
        if ipv6:
            netns.sysctl(f"net/ipv6/conf/{dev}/disable_ipv6", 0)
            netns.sysctl("net/ipv6/conf/all/forwarding", 1)
            netns.ip(f"addr add {address.format(link, end)}/64 dev {dev} nodad",
                     f"neigh add {address.format(link, 3 - end)} dev {dev} lladdr "
                     + frames.mac((200 if end == 1 else 456) + link).hex(":"))

    ends = address.format(0, 1), address.format(1, 2)
    for i, (netns, hop) in enumerate(((a, address.format(0, 2)), (b, address.format(1, 1)))):
        local = "" if kind.startswith("geneve") else f"local {ends[i]}"
        add(netns, f"route add {ends[1 - i]} via {hop}",
            f"link add t0 type {kind} {local} remote {ends[1 - i]} {tos}",
            f"link set t0 mtu {mtu} up", f"addr add 198.19.9.{1 + i}/24 dev t0")
        for dev in "all", "t0":
            netns.sysctl(f"net/ipv4/conf/{dev}/rp_filter", 0)
    a.ip("route replace 198.18.2.0/24 via 198.19.9.2")
    # Resolve the neighbour, which would hold only a few packets meanwhile.
    fabric.send(0, 2, 1)
    fabric.wires[2].expect(1)
    fabric.clear()


def by_tunnel(wanted, title, kind, match="roce", loses=True, **options):
    @mistake(wanted, title, loses, with_spine=True)
    def make(fabric):
        fabric.set(f"match {match}")
        tunnel(fabric, kind, **options)


VXLAN = "vxlan id 5 dstport 4789"

by_tunnel("fault tunnel-dscp t0", "vxlan", VXLAN, tos="")
by_tunnel("fault tunnel-dscp t0", "vxlan_with_match_all", VXLAN, match="all", tos="")
by_tunnel("fault tunnel-dscp t0", "geneve", "geneve id 5", tos="tos 0x28")
by_tunnel("fault tunnel-dscp t0", "gretap", "gretap", tos="")
by_tunnel("fault tunnel-dscp t0", "ip6tnl", "ip6tnl mode any", tos="")
by_tunnel("fault tunnel-match t0", "ipip", "ipip")
by_tunnel("fault tunnel-match t0", "vxlan_on_another_port", "vxlan id 5 dstport 4790")
by_tunnel("warning tunnel-opaque t0", "gre", "gre", match="all", loses=False)
by_tunnel("fault tunnel-mtu east", "underlay", VXLAN, underlay_mtu=1500)
by_tunnel("fault tunnel-mtu t0", "its_own", VXLAN, mtu=1500)


@mistake("warning tunnel-mtu east", with_spine=True)
def only_at_the_spine(fabric):
    tunnel(fabric, VXLAN)
    fabric.switches[1].ip("link set east mtu 9216")
    equal(names(findings(fabric.a, "")), ["warning tunnel-mtu east"], "as the leaf sees it")


@mistake("fault port-on-tunnel t0", loses=True, with_spine=True)
def vxlan(fabric):
    tunnel(fabric, VXLAN)
    fabric.a.rocectl("port add dev t0 rate 100mbit")


@mistake("fault roce-lossy east", with_spine=True)
def behind_a_tunnel(fabric):
    tunnel(fabric, VXLAN, tos="")
    fabric.b.ip("link set t0 type vxlan tos inherit")
    lossy_roce(fabric, 26)
    yield
    equal(fabric.switches[1].settings("west")["dscp_map"][0], 0, "the queue of DSCP 0")
    fabric.clear()
    yield


# What lies around the ports

by_commands("warning link-down p2", "peer", "h: ip link set h2 down")
by_commands("fault hash-policy p0", "ipv6", "a: switch set balance spray",
            "a: sysctl net.ipv6.fib_multipath_hash_policy=0")
by_commands("fault mirred p0", "redirect", "a: tc qdisc add dev p0 ingress",
            "a: tc filter add dev p0 ingress u32 match u32 0 0 "
            "action mirred egress redirect dev p1", loses=True)


@mistake("warning veth-ring p0")
def gro(fabric):
    if fabric.a.attempt("ethtool -l p0").returncode:
        raise Skip("this kernel's veth has no GRO")
    fabric.a.run("ethtool -K p0 gro on")


@mistake("warning veth-ring p0")
def xdp(fabric):
    """The program is "return XDP_PASS", and says that it can take jumbo frames."""
    def bpf(command, request):
        return ctypes.CDLL(None).syscall(321, command, request, len(request))

    if platform.machine() != "x86_64":
        raise Skip("this knows the number of bpf() only on x86-64")
    run(f"mount -t bpf bpf {(directory := scratch())}")
    defer(run, f"umount {directory}")
    code, licence, path = map(ctypes.create_string_buffer, (
        struct.pack("BBhiBBhi", 0xb7, 0, 0, 2, 0x95, 0, 0, 0), b"GPL", bytes(directory / "pass")))
    fd = bpf(5, struct.pack("IIQQ20xI", 6, 2, *map(ctypes.addressof, (code, licence)), 1 << 5))
    if fd < 0:
        raise Skip("this kernel has no XDP for jumbo frames")
    defer(os.close, fd)
    equal(bpf(6, struct.pack("QII", ctypes.addressof(path), fd, 0)), 0, "pinning it")
    fabric.a.ip(f"link set p0 xdp pinned {directory}/pass")


@mistake("warning veth-rps p1")
def one_cpu(fabric):
    run(f"ip netns exec {fabric.a.name} sh -c 'echo 1 >/sys/class/net/p1/queues/rx-0/rps_cpus'")


@mistake("fault device-drops p2")
def small_peer(fabric):
    fabric.h.ip("link set h2 mtu 1500")
    fabric.burst(0, 300)
    until(lambda: fabric.b.queue("p2")["tx_packets"], "the first packet")


@mistake("warning dcbx-agent p0")
def lldpad(fabric):
    Lldpad(fabric.a, "p0")
    until(lambda: not fabric.a.settings("p0")["queues"][3]["pfc"], "its PFC to go", seconds=120)


@mistake("warning dcbx-agent h0")
def lldpad_with_a_negotiated_map(fabric):
    switch, host = Lldpad(fabric.a, "p0"), Lldpad(fabric.h, "h0")
    for dev, agent in ("p1", switch), ("east", switch), ("h1", host), ("h2", host):
        agent.set(dev, "PFC", "enabled=3")
    switch.set("p0", "PFC", "willing=no", "enabled=3", "enableTx=yes")
    switch.set("p0", "APP", "app=3,5,26", "enableTx=yes")
    host.set("h0", "PFC", "willing=yes", "enableTx=yes")
    until(lambda: host.hears("h0", "APP TLV"), "the switch's map", seconds=120)
    until(lambda: fabric.h.settings("h1")["queues"][3]["strict"], "lldpad's ETS", seconds=120)


@mistake("warning driver-dcb nic")
def a_real_nic(fabric):
    if not (dev := os.environ.get("ROCE_DCB_DEVICE")):
        raise Skip("name a spare NIC whose driver has DCB in $ROCE_DCB_DEVICE")
    run(f"ip link set {dev} down netns {fabric.h.name} name nic")
    defer(fabric.h.ip, "link set nic down", f"link set nic netns 1 name {dev}")
    fabric.h.rocectl("port add dev nic role host rate 1gbit accept link-down")


def rdma_device(fabric, kind):
    need_guest("the fix moves a device to the initial namespace")
    if attempt(f"modprobe -a rdma_rxe {'siw' * (kind == 'siw')}").returncode:
        raise Skip(f"this kernel has no {kind}")
    fabric.h.run(f"rdma link add roce-test type {kind} netdev h0")
    defer(attempt, "rdma link del roce-test")


@mistake("fault other-rdma h0")
def siw(fabric):
    rdma_device(fabric, "siw")


@mistake("fault rxe-netns h0")
def rxe(fabric):
    rdma_device(fabric, "rxe")
    if ":12B7 " in fabric.h.run("cat /proc/net/udp"):
        equal(findings(fabric.a), [])
        raise Skip("this kernel's Soft-RoCE works in any namespace")


# The machine

def small_memory_limit(fabric):
    need_guest("the limit is the whole machine's")
    limit = Path("/sys/module/sch_roce/parameters/memory_limit")
    defer(limit.write_text, limit.read_text())
    limit.write_text("4mb")
    fabric.burst(0, 600)


@mistake("warning memory-pressure machine")
def full(fabric):
    small_memory_limit(fabric)


@mistake("fault lossless-drops h0")
def at_the_memory_limit(fabric):
    small_memory_limit(fabric)
    yield
    equal(fabric.h.settings("h0")["queues"][3]["limit"], 256 << 20)
    yield


@mistake("warning backlog machine")
def small(fabric):
    """tbf lets a burst go at once, which a port would not."""
    need_guest("this shrinks the machine's backlog")
    defer(sysctl, "net/core/netdev_max_backlog", sysctl("net/core/netdev_max_backlog", 2))
    fabric.h.run("tc qdisc replace dev h0 root tbf rate 1kbit burst 100kb limit 1mb")
    fabric.send(0, 0, 200)
    fabric.h.run("tc qdisc change dev h0 root tbf rate 1gbit burst 100kb limit 1mb")
    fabric.send(0, 0, 1)

    accept, = (each["accept"] for each in findings(fabric.a, but=()) if each["kind"] == "backlog")
    paste(fabric.a, accept)
    contains(fabric.a.attempt("rocectl check").stderr, ", 1 accepted")
    for netns in fabric.h, *fabric.switches:
        netns.rocectl("switch set accept none")


FLOOD = """import contextlib, socket
sock = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
while True:
    with contextlib.suppress(OSError):
        sock.sendto(bytes(99), ('h0', 0))"""


@mistake("warning rate-not-reached h0")
def flood(fabric):
    fabric.h.rocectl("port set dev h0 rate 400gbit")
    with scope():
        fabric.h.start(f'python3 -c "{FLOOD}"')
        until(lambda: fabric.h.queue("h0", 0)["tx_packets"], "the flood")
        yield
        yield


@case()
def every_kind_has_a_case():
    """A finding can only have one of the header's kinds."""
    words = {word[len("ROCE_ACCEPT_"):].lower().replace("_", "-") for word in UAPI
             if word.startswith("ROCE_ACCEPT_")}
    equal(sorted((words - {f"queue-{i}" for i in range(8)}) ^ KINDS_WITH_A_CASE), [])


main()
