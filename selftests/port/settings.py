#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""What the kernel accepts and refuses, and that a change is whole and loses nothing."""

import errno
import json
from pathlib import Path

from lib import netlink
from lib.ktap import Skip, case, check, contains, defer, equal, has, main
from lib.netlink import TCA_OPTIONS, RootQdisc, nest, u32
from lib.netns import Netns
from lib.switch import SLOW, Switch, psns
from lib.system import attempt

KB = 1024

# Options, and parts of the explanation.
REFUSED = [
    ("queue 3 wred-max 200kb", 'queue 3: wred-max (200kb) must be below xoff (120kb); '
                               'raise xoff or add "order any"'),
    ("queue 3 wred-max 120kb", "must be below xoff"),
    ("queue 3 xon 30kb", "xon (30kb) must be below wred-min (30kb)"),
    ("order any queue 3 wred-min 101kb", "wred-min (101kb) must not be above wred-max (100kb)"),
    ("order any queue 3 xon 120kb", "xon (120kb) must be below xoff (120kb)"),
    ("order any queue 3 wred drop", '"wred drop" would make PFC lossy'),
    ("queue 0 weight 0", "queue 0: weight (0) must be from 1 to 1000"),
    ("queue 0 weight 1001", "weight (1001)"),
    ("queue 0 group 8", "group (8) must be from 0 to 7"),
    ("queue 0 limit 2gb", "limit (2gb) must be from 64b to 1gb"),
    ("queue 3 headroom 513mb", "headroom (513mb) must be from 0b to 512mb"),
    ("queue 1 group 2 weight 5 queue 2 weight 6", "queues 1 and 2 are both in group 2"),
    ("queue 1 group 2 strict queue 2 weight 6", "queues 1 and 2 are both in group 2"),
    ("rate 999bit", "rate (999bit) must be from 1kbit to 16tbit"),
    ("rate 0", "rate (0bit)"),
    ("rate 17tbit", "rate (17tbit)"),
    ("cc dcqcn", 'a switch port has no cc; leave it out or say "role host"'),
    ("stamp-ect off", "a switch port has no stamp-ect"),
    ("role host queue 3 wred ecn", "queue 3: a host port has no wred"),
    ("role host queue 3 xoff 1mb", "a host port has no xoff"),
    ("role host flow-limit 65537", "flow-limit (65537) must be from 1 to 65536"),
    ("role host dcqcn-timer 0", "dcqcn-timer (0ns)"),
    ("role host rate 1gbit dcqcn-min-rate 2gbit", "dcqcn-min-rate (2gbit) must not be above"),
]


def port(options=""):
    netns = Netns()
    netns.ip("link add p0 type veth peer p1")
    if options is not None:
        netns.ip("link set p0 up")
        netns.rocectl(f"port add dev p0 {options}")
    return netns


def refused(netns, command, *parts):
    result = netns.attempt(command)
    check(result.returncode, f"{command} was accepted")
    contains(result.stderr, *parts)


@case()
def the_defaults():
    got = port().settings("p0")
    has(got, dev="p0", role="switch", rate=10**10, trust="dscp", match="roce", order="strict",
        pcp_map=list(range(8)))
    has(got["queues"][3], queue=3, pfc=True, wred="ecn", xon=20 * KB, wred_min=30 * KB,
        wred_max=100 * KB, wred_prob=10, xoff=120 * KB, headroom_auto=True, strict=False)
    has(got["queues"][0], pfc=False, wred="off", weight=got["queues"][3]["weight"])
    has(got["queues"][7], pfc=False, strict=True)
    check("cc" not in got, "a switch port shows a host's options")


@case()
def a_refusal_explains_and_changes_nothing():
    netns = port()
    before = netns.settings("p0")
    for options, why in REFUSED:
        refused(netns, f"rocectl port set dev p0 trust pcp dscp-map 1:1 {options}", why)
    equal(netns.settings("p0"), before)


@case()
def set_touches_only_what_it_names():
    netns = port("rate 1gbit dscp-map 10:2 queue 3 xoff 200kb wred-max 150kb")
    want = netns.settings("p0")
    netns.rocectl("port set dev p0 dscp-map 11:4 24:0 queue 3 wred-prob 50%")
    want["dscp_map"][11], want["dscp_map"][24], want["queues"][3]["wred_prob"] = 4, 0, 50
    equal(netns.settings("p0"), want)

    netns.rocectl("port set dev p0 rate default dscp-map default "
                  "queue 3 xoff default wred-max default wred-prob default")
    equal(netns.settings("p0"), port().settings("p0"))


@case()
def order_any_lifts_the_order():
    netns = port("order any queue 3 wred-max 200kb")
    refused(netns, "rocectl port set dev p0 order strict", "must be below xoff")


@case()
def scheduling_belongs_to_the_group():
    netns = port("queue 4 group 3 weight 9 queue 7 weight 2 queue 1 strict")
    equal([(q["group"], q["strict"], q["weight"]) for q in netns.settings("p0")["queues"]],
          [(0, False, 50), (1, True, 50), (2, False, 50), (3, False, 9), (3, False, 9),
           (5, False, 50), (6, False, 50), (7, False, 2)])
    netns.rocectl("port set dev p0 queue all weight default",
                  "port set dev p0 queue 4 group default")
    equal(netns.settings("p0"), port().settings("p0"))


@case()
def a_new_role_forgets_the_old_ones_settings():
    netns = port("queue 3 xoff 1mb")
    netns.rocectl("port set dev p0 role host cc none", "port set dev p0 role switch")
    equal(netns.settings("p0"), port().settings("p0"))


@case()
def presets_follow_the_rate_and_given_values_do_not():
    netns = port("role host rate 40gbit dcqcn-preset paper dcqcn-hai 3mbit")
    has(netns.settings("p0"), cc="dcqcn", cnp_interval=50_000, dcqcn_timer=55_000,
        dcqcn_g=1 / 256, dcqcn_ai=40 * 10**6, dcqcn_bytes=10**7, dcqcn_steps=5, dcqcn_clamp=True)
    netns.rocectl("port set dev p0 rate 400mbit")
    has(netns.settings("p0"), cnp_interval=5_000_000, dcqcn_timer=5_500_000, dcqcn_ai=400_000,
        dcqcn_bytes=10**7, dcqcn_hai=3 * 10**6)
    netns.rocectl("port set dev p0 dcqcn-preset connectx")
    has(netns.settings("p0"), dcqcn_timer=30_000_000, dcqcn_cut_interval=400_000,
        dcqcn_min_rate=10_000, dcqcn_steps=1, dcqcn_clamp=False, dcqcn_hai=3 * 10**6)
    for rate in "1kbit", "16tbit":
        netns.rocectl(f"port set dev p0 rate {rate}")


@case(("40gbit", 1, 1), ("400gbit", 1, 1), ("4gbit", 1, 10), ("400mbit", 1000, 1000),
      ("4mbit", 1000, 10_000))
def connectx_is_scaled_only_below_40gbit(rate, dilation, slower):
    netns = port(f"role host rate {rate} dcqcn-preset connectx dcqcn-dilation {dilation}")
    has(netns.settings("p0"), dcqcn_alpha_period=1000 * slower, dcqcn_timer=300_000 * slower,
        dcqcn_ai=5 * 10**6 // slower, dcqcn_sampled=True)


@case()
def the_rate_follows_the_link():
    netns = port(None)
    netns.ip("link add br0 up type bridge")
    refused(netns, "rocectl port add dev br0", "the link's speed is unknown", "rate 10gbit")
    if netns.attempt("ip link add b0 up type bond").returncode:
        return
    netns.ip("link add q0 type veth peer q1", "link set p1 up", "link set q1 up",
             "link set p0 master b0")
    netns.wait_up("b0")
    netns.rocectl("port add dev b0")
    netns.ip("link set q0 master b0", "link set b0 down", "link set b0 up")
    equal(netns.settings("b0")["rate"], 2 * 10**10)


@case()
def only_the_root_of_an_ethernet_device():
    netns = port(None)
    refused(netns, "rocectl port add dev lo rate 1gbit", "Ethernet")
    netns.run("tc qdisc add dev p0 root handle 1: prio")
    refused(netns, "tc qdisc add dev p0 parent 1:1 roce", "must be the root")
    netns.run("tc qdisc add dev p1 root handle 1: roce")
    refused(netns, "tc qdisc add dev p1 parent 1:1 pfifo", "no child qdiscs")
    refused(netns, "tc class del dev p1 classid 1:1", "not supported")
    refused(netns, "tc filter add dev p1 parent 1: u32 match u32 0 0", "")


@case()
def a_swap_that_would_lose_packets_is_refused():
    netns = port()
    replace = netlink.CREATE | 0x100
    equal(RootQdisc(netns, "p0").request(b"", replace, handle=5 << 16), errno.EBUSY)


@case()
def an_unknown_attribute_is_refused():
    qdisc = RootQdisc(port(), "p0")
    equal(qdisc.request(nest(TCA_OPTIONS, u32("PORT_TRUST", 1))), 0)
    equal(qdisc.request(nest(TCA_OPTIONS, u32(63, 1))), errno.EINVAL)


@case()
def live_changes_lose_nothing():
    switch = Switch()
    switch.wires[1].pause()
    changes = ["rocectl port set dev p* queue 3 limit 1kb weight 7 headroom 1mb",
               "rocectl port set dev p* order any queue 3 xon 1kb xoff 2kb",
               "rocectl port set dev p* queue 3 group 7",
               "rocectl stats clear",
               f"tc qdisc change dev p1 root roce {SLOW} match all",
               f"tc qdisc replace dev p1 root roce {SLOW}",
               f"tc qdisc replace dev p1 root handle 77: roce {SLOW}",
               f"tc qdisc replace dev p0 root handle 78: roce {SLOW}"]
    for i, change in enumerate(changes):
        switch.send(0, 1, 20, first=20 * i)
        switch.wires[1].pause()
        switch.netns.run(change)
    equal(switch.wires[1].take(), [], "the pause holds")
    equal(json.loads(switch.netns.run("tc -j qdisc show dev p1"))[0]["handle"], "77:")
    has(switch.netns.settings("p1"), match="roce", order="strict")

    switch.set("p1", "rate 10mbit")
    switch.wires[1].resume()
    equal(psns(switch.wires[1].expect(20 * len(changes))), list(range(20 * len(changes))))


@case()
def clearing_keeps_levels_and_totals():
    switch = Switch()
    switch.send(0, 1, 150)
    switch.wires[1].expect(150)
    switch.wires[1].pause()
    switch.send(0, 1, 2)
    switch.netns.rocectl("stats clear dev p1")
    queue = switch.queue("p1")
    has(queue, tx_packets=0, xoff_received=0, backlog_bytes=2000, peak_bytes=2000)

    stats = netlink.attrs(netlink.attrs(RootQdisc(switch.netns, "p1").attrs()[7])[4])
    totals = netlink.attrs(stats[netlink.UAPI["ROCE_A_STATS_QUEUE_TOTAL"]])
    total = {name: int.from_bytes(totals[netlink.UAPI[f"ROCE_A_QSTAT_{name}"]], "little")
             for name in ("TX_PACKETS", "PEAK_BYTES")}
    check(total["TX_PACKETS"] == 150 and total["PEAK_BYTES"] > 2000, total)


@case("", "role host", "role host cc nscc")
def a_reply_has_the_first_releases_counters_even_at_0(options):
    switch = Switch(options=f"rate 1mbit {options}")
    switch.send(0, 1, 2)
    reply = RootQdisc(switch.netns, "p1").attrs()
    stats = netlink.attrs(netlink.attrs(reply[7])[4])
    if int(Path("/proc/sys/net/core/max_skb_frags").read_text()) > 17:
        raise Skip("this kernel's replies are short")
    for view, last in ("PORT", "PSTAT_SFC_PROXIED"), ("QUEUE_TOTAL", "QSTAT_CREDIT_RECEIVED"):
        present = set(netlink.attrs(stats[netlink.UAPI[f"ROCE_A_STATS_{view}"]]))
        equal(set(range(2, netlink.UAPI[f"ROCE_A_{last}"] + 1)) - present, set(), "missing")


@case()
def a_user_namespace_needs_the_parameter():
    def add():
        return attempt(["unshare", "-Urn", "sh", "-c",
                        "ip link add p0 type veth peer p1 && rocectl port add dev p0"])

    def allow(value):
        with open("/sys/module/sch_roce/parameters/allow_userns", "r+") as parameter:
            before = parameter.read()
            parameter.seek(0)
            parameter.write(value)
        return before

    port()
    defer(allow, allow("N"))
    contains(add().stderr, "initial user namespace", "allow_userns=1")
    allow("Y")
    equal(add().returncode, 0)


@case()
def one_page_holds_every_counter_of_a_port():
    """Programs may count on that, but for a kernel that is built for BIG TCP."""
    if int(Path("/proc/sys/net/core/max_skb_frags").read_text()) > 17:
        raise Skip("this kernel's messages are shorter")
    stats2, app = 7, 4
    ours = netlink.attrs(netlink.attrs(RootQdisc(Switch().netns, "p0").attrs()[stats2])[app])
    check(netlink.UAPI["ROCE_A_QSTAT_DROPS"] in
          netlink.attrs(ours[netlink.UAPI["ROCE_A_STATS_QUEUE"]]), "a counter at 0 is missing")


main()
