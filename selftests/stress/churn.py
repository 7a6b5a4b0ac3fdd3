#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
# clock: real
"""Everything that an administrator can do, in seeded order, under traffic and pauses.

    hosts: e0 e1 e2 e3 --- p0 p1 p2 p3 :switch, which floods
           w0 w1       === u0 u1       :and routes over these noisy wires, which have credits

Afterwards no byte may be charged and no port paused. A pause lasts for 67 s,
longer than the test waits, so one that was never resumed cannot just run out.
The debug kernel also checks memory, locks and leaks, and fails allocations.
"""

import collections
import json
import subprocess

from lib.debug import check_no_leak, fail_in_module
from lib.ktap import (DEBUG_KERNEL, LONG, case, check, equal, main, measured_interval, need_guest,
                      note, scope, until)
from lib.netns import Netns
from lib.noise import BEHIND, ROUTER, noise, seeded
from lib.seeds import new_seed
from lib.switch import bridge, gateway, veth
from lib.system import MODULE, attempt, run

LINKS, UPLINKS = 4, 2
ALGORITHMS = "dcqcn dcqcn-window 2kb", "dctcp", "timely", "hpcc", "nscc", "swift"
RATE = "rate 500kbit queue all limit 10kb watchdog-detect 100ms watchdog-restore 100ms"
SWITCH = (f"{RATE} order any queue 3 xon 1kb xoff 3kb wred-min 1kb wred-max 4kb wred-prob 50% "
          "headroom 10kb sfc-threshold 1kb")
HOST = f"{RATE} role host dcqcn-min-rate 200kbit flow-limit 8 flow-timeout 1s"
CHANGES = ["queue 3 pfc off", "queue 3 pfc on", "queue 3 xoff 2kb", "queue 3 xoff 8kb",
           "match all", "dscp-map 26:5 queue 5 pfc on", "queue 3 group 7", "rate 600kbit",
           "role host", "role switch", "cc none", "cc dcqcn", "flow-limit 2",
           "queue all alpha 1/256 reserved 1kb", "queue all alpha off", "pfc-asymmetric on",
           "watchdog-detect 20ms watchdog-restore 20ms", "watchdog forward", "watchdog off",
           "sfc-obey off", "sfc-proxy off", "queue all sfc-threshold 500 sfc-target 0",
           "telemetry on", "trim-nack off", "queue 3 pfc off trim 64 limit 2kb", "base-rtt 1us",
           "entropy-bits 1", *(f"cc {cc}" for cc in ALGORITHMS)]
CREDITS = "queue 3,7 credit 5kb"
# The watchdog stays on, because credits at one end alone would hold a queue for ever.
UPLINK_CHANGES = ["queue 3 credit off", "queue all credit 8kb", "role host", "role switch",
                  "watchdog forward", "rate 600kbit"]
WIRE_CHANGES = ["ber 1e-3 fec strong", "ber 1e-4 fec off", "retry off", "fec-delay 5ms", "ber 0"]


def switch_port():
    return f"{SWITCH} wred-seed {new_seed()}"


class Churn:
    """A step may fail, because earlier ones leave things in any state."""

    def __init__(self, rng):
        self.rng, self.hosts, self.seen = rng, Netns(), collections.Counter()
        self.new_switch()

    def new_switch(self):
        self.switch = Netns(ipv6=True)
        self.switch.sysctl("net/ipv4/ip_forward", 1)
        self.switch.sysctl("net/ipv6/conf/all/forwarding", 1)
        self.switch.ip(*bridge(), f"link set br0 address {ROUTER.hex(':')}",
                       *gateway("br0", 0), *gateway("br0", 0, ipv6=True))
        self.switch.attempt("rocectl switch set buffer 1mb")
        self.connect_all()

    def connect_all(self):
        for i in range(LINKS):
            self.connect(i)
        self.switch.attempt("rocectl switch set balance flowlet flowlet-gap 5ms sfc on "
                            f"balance-seed {new_seed()}")
        self.connect_uplinks()

    def connect_uplinks(self):
        """It recreates whatever is missing."""
        lines, uplinks = [], range(UPLINKS)
        for i in uplinks:
            lines += [f"link add u{i} address {ROUTER.hex(':')} type rocewire peer w{i} netns "
                      f"{self.hosts.name} speed 1mbit delay 1ms ber 1e-4 fec light retry on "
                      f"seed {new_seed()}",
                      f"link set u{i} up", *gateway(f"u{i}", 4 + i),
                      *gateway(f"u{i}", 4 + i, ipv6=True)]
        self.switch.attempt("ip -force -b -", "\n".join(lines) + "\n")
        self.hosts.attempt("ip -force -b -", "".join(f"link set w{i} up\n" for i in uplinks))
        for i in uplinks:
            self.switch.attempt(f"rocectl port add dev u{i} {switch_port()} {CREDITS}")
            self.hosts.attempt(f"rocectl port add dev w{i} {HOST} {CREDITS}")
        self.reroute(0)

    def reroute(self, _):
        """One family gets plain next hops, and the other a group of objects."""
        families = list(zip(BEHIND, ("198.18.{}.2", "2001:db8:{}::2")))
        self.rng.shuffle(families)
        (plain, hops), (grouped, members) = (
            (network, [f"via {address.format(4 + i)} dev u{i}" for i in range(UPLINKS)])
            for network, address in families)
        self.switch.attempt("ip -force -b -", "\n".join([
            *(f"nexthop del id {i}" for i in (9, 1, 2)), *(f"route del {to}" for to in BEHIND),
            f"route add {plain} nexthop " + " nexthop ".join(hops),
            *(f"nexthop add id {i} {hop}" for i, hop in enumerate(members, 1)),
            "nexthop add id 9 group 1/2" + self.rng.choice(["", " type resilient buckets 8"]),
            f"route add {grouped} nhid 9\n"]))

    def connect(self, i):
        self.hosts.attempt("ip -force -b -", f"{veth(self.switch, f'p{i}', self.hosts, f'e{i}', i)}"
                                             f"\nlink set e{i} up\n")
        self.rejoin(i)
        self.hosts.attempt(f"rocectl port add dev e{i} {HOST}")

    def rejoin(self, i):
        self.switch.attempt(f"ip link set p{i} master br0 up")
        self.switch.attempt(f"rocectl port add dev p{i} {switch_port()}"
                            + " sfc-proxy on" * (i % 2))

    def either_end(self, i):
        return self.rng.choice([(self.switch, f"p{i}", switch_port()),
                                (self.hosts, f"e{i}", HOST)])

    def change(self, i):
        netns, dev, _ = self.either_end(i)
        netns.attempt(f"rocectl port set dev {dev} {self.rng.choice(CHANGES)}")

    def replace(self, i):
        netns, dev, options = self.either_end(i)
        netns.attempt(f"tc qdisc replace dev {dev} root handle {self.rng.randrange(1, 9)}: "
                      f"roce {options}")

    def delete_port(self, i):
        netns, dev, options = self.either_end(i)
        netns.attempt(f"rocectl port del dev {dev}")
        netns.attempt(f"rocectl port add dev {dev} {options}")

    def flap(self, i):
        netns, dev, _ = self.either_end(i)
        netns.ip(f"link set {dev} down", f"link set {dev} up")

    def rename(self, i):
        self.switch.ip(f"link set p{i} down", f"link set p{i} name old up", "link set old down",
                       f"link set old name p{i}", f"link set p{i} up")

    def enslave(self, i):
        self.switch.attempt("ip -force -b -", f"link add b0 up type bond\nlink set p{i} down\n"
                            f"link set p{i} master b0\nlink set b0 master br0\nlink del b0\n")
        self.rejoin(i)

    def move(self, i):
        with scope():
            other = Netns()
            self.switch.ip(f"link set p{i} netns {other.name}")
            other.ip(f"link set p{i} up", f"link set p{i} netns {self.switch.name}")
        self.rejoin(i)

    def delete_device(self, i):
        netns, dev, _ = self.either_end(i)
        netns.ip(f"link del {dev}")
        self.connect(i)

    def look(self, i):
        self.hosts.attempt("rocectl flow show")
        self.switch.attempt("rocectl stats clear")
        self.switch.attempt("rocectl why --interval 50ms")
        self.switch.attempt(f"rocectl probe dev p{i} --interval 50ms")

    def share(self, _):
        self.switch.attempt(f"rocectl switch set buffer {self.rng.choice(['auto', '64kb', '1mb'])}")

    def dcb(self, i):
        netns, dev, _ = self.either_end(i)
        netns.attempt("dcb -f -b -", f"pfc set dev {dev} prio-pfc 5:on\n"
                      f"app replace dev {dev} dscp-prio 10:5\nets set dev {dev} prio-tc 5:3\n")

    def balance(self, _):
        for options in "off sfc off", "ecmp sfc on", "spray spray all", "flowlet":
            self.switch.attempt(f"rocectl switch set balance {options}")
            measured_interval(0.3)
        self.seen.update(self.counters())

    def take_feedback(self, _):
        """Every algorithm in turn, each with the last one's packets, behind a queue that trims."""
        self.switch.attempt("rocectl port set dev p* telemetry on "
                            "queue 3 pfc off trim 64 limit 2kb")
        for cc in ALGORITHMS:
            self.hosts.attempt(f"rocectl port set dev e* base-rtt 2ms cc {cc}")
            measured_interval(0.2)
            self.hosts.attempt("rocectl flow show")
        self.seen.update(self.counters())
        self.switch.attempt("rocectl port set dev p* queue 3 trim off pfc on limit 10kb")
        self.hosts.attempt("rocectl port set dev e* cc dcqcn dcqcn-window off")

    def uplink_end(self, i):
        return self.rng.choice([(self.switch, f"u{i % UPLINKS}"), (self.hosts, f"w{i % UPLINKS}")])

    def change_uplink(self, i):
        netns, dev = self.uplink_end(i)
        netns.attempt(f"rocectl port set dev {dev} {self.rng.choice(UPLINK_CHANGES)}")
        netns.attempt(f"ip link set {dev} type rocewire {self.rng.choice(WIRE_CHANGES)}")

    def break_uplink(self, i):
        netns, dev = self.uplink_end(i)
        commands = [f"rocectl port del dev {dev}", f"ip link set {dev} down", f"ip link del {dev}"]
        for command in commands[self.rng.randrange(3):]:
            netns.attempt(command)
        self.connect_uplinks()

    def delete_namespace(self, _):
        run(f"ip netns del {self.switch.name}")
        until(lambda: "e" not in self.hosts.run("ip -br link show type veth"), "the veths to go")
        self.new_switch()

    def reload(self):
        for netns in self.switch, self.hosts:
            netns.attempt("rocectl port del dev *")
        until(lambda: not attempt("rmmod sch_roce").returncode, "the module to be free")
        run(["insmod", MODULE])
        self.connect_all()

    def round(self, steps):
        kinds = [self.change, self.change, self.replace, self.delete_port, self.flap, self.rename,
                 self.enslave, self.move, self.delete_device, self.look, self.share, self.dcb,
                 self.balance, self.reroute, self.change_uplink, self.break_uplink,
                 self.take_feedback]
        self.under_traffic(steps + self.rng.sample(kinds, len(kinds)))

    def under_traffic(self, steps):
        monitor = self.hosts.start("rocectl monitor", stdout=subprocess.DEVNULL)
        devs = [f"e{i}" for i in range(LINKS)] + [f"w{i}" for i in range(UPLINKS)]
        with noise(self.hosts, devs, self.rng):
            for step in steps:
                measured_interval(self.rng.random() * 0.3)
                step(self.rng.randrange(LINKS))
        monitor.kill()
        self.check_at_rest()

    def counters(self):
        totals = collections.Counter()
        for port in self.switch.json("stats show") + self.hosts.json("stats show"):
            for counters in port, *port["queues"]:
                totals.update({name: value for name, value in counters.items()
                               if isinstance(value, int)})
        return totals

    def check_at_rest(self):
        def at_rest():
            before, after = self.counters(), self.counters()
            return not after["backlog_bytes"] and all(
                before[name] == after[name] for name in ("pause_received_ns", "pause_sent_ns"))

        until(at_rest, "every queue to drain and every pause to end", seconds=45)
        counters = self.counters()
        equal(counters["ingress_backlog_bytes"], 0, "bytes left charged")
        # The module allocates this reply, so it can be made to fail.
        shown = until(lambda: self.switch.attempt("rocectl -j switch show").stdout, "the switch")
        equal(json.loads(shown)["shared_used_bytes"], 0, "bytes left in the buffer")
        self.seen.update(counters)

    def check_it_was_busy(self, *more):
        names = ("xoff_sent", "xoff_received", "ce_marked", "cnp_received", "flow_evictions",
                 "flowlets", "sprayed_packets", "sfc_received", "sfc_proxied", "credit_received",
                 "credit_stalls", "feedback_sent", "feedback_received", "trim_packets",
                 "trim_received", *more)
        # The debug kernel is too slow to be sure of a queue. There, sfc.py causes the messages.
        names += () if DEBUG_KERNEL else ("sfc_sent",)
        # A slow machine sends less in a round, so it gets more time, on a switch that is whole.
        for _ in range(10):
            if all(self.seen[name] for name in names):
                break
            self.delete_namespace(0)
            self.under_traffic([self.balance] * 4 + [self.take_feedback])
        note(", ".join(f"{name} {self.seen[name]}" for name in names))
        check(all(self.seen[name] for name in names), "the traffic was too tame")


@case()
def every_operation():
    need_guest("this unloads the module")
    with scope():
        churn = Churn(seeded())
        for _ in range(10 if LONG else 1):
            churn.round([])
            churn.round([churn.delete_namespace])
            churn.round([lambda _: churn.reload()])
        churn.check_it_was_busy()
    check_no_leak()


@case()
def with_failing_allocations():
    need_guest("this makes allocations fail")
    with scope():
        fail_in_module(0)
        churn = Churn(seeded())
        fail_in_module(10)
        for _ in range(10 if LONG else 2):
            churn.round([])
        churn.check_it_was_busy("drops_gso")
    check_no_leak()


main()
