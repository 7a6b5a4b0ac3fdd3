#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""roce-healthd on one machine. A path is checked by the kernel's routes and by packets."""

import json
import signal
from statistics import mean

from lib.health import Cluster, Daemon
from lib.ktap import (case, check, contains, equal, has, main, measured_interval, need_exact_clock,
                      note, scratch, until, within)
from lib.rdma import Fabric
from lib.steady import steady
from lib.switch import Switch
from lib.system import ROOT, attempt

UNKNOWN = 0.5


def routing(gpu):
    return gpu.netns.run("ip -6 -d rule" if ":" in gpu.address else "ip -d rule") + gpu.netns.run(
        "ip route show table all")


@case()
def routes_avoid_an_incast_and_do_not_flap():
    need_exact_clock()
    cluster = Cluster()
    a0, a1, a2, b0, b1, _ = cluster.gpus.values()
    daemon = cluster.daemon(hold="300ms").start()
    equal((a0.next_hop(b0), a0.next_hop(b1)), (("rail", a0.gateway),) * 2)
    equal((cluster.deliver(a0, b0), cluster.deliver(a0, b1)), (0, 1))

    cluster.incast(2.5)
    measured_interval(0.7)
    score = daemon.score("rail0")
    within(score["score"], 0.15, 0.4, "one port of five is congested")
    has(daemon.score("rail1"), score=1)
    equal((a0.next_hop(b0), a0.next_hop(b1)), (("dom", a1.domain_address),) * 2)
    equal((cluster.deliver(a0, b0), cluster.deliver(a0, b1)), (2, 1))
    equal(a2.next_hop(b0), ("rail", a2.gateway))

    explained = json.loads(daemon.run("-j explain a0 b1"))
    equal([(row["path"], row["rail"], row["present"]) for row in explained["candidates"]],
          [("rail-first", "rail0", False), ("domain-first", "rail1", True),
           ("third-rail", "rail2", False)])
    within(explained["node"]["h_ratio"], 0.15, 0.4)

    # Each of the two GPUs on rail0 has moved its three routes, and has no reason to return.
    until(lambda: daemon.score("rail0")["score"] > 0.9, "rail0 to recover", step=0.5)
    equal([line.split()[0] for line in daemon.changes()], ["route"] * 6)
    has(json.loads(daemon.run("-j show")), route_changes=6, malformed=0)
    texts = daemon.run("show"), daemon.run("explain a0 b0")
    contains(texts[0], "6 route changes", "a0: H-ratio")
    contains(texts[1], "domA 1.000 x rail1 1.000 x domB 1.000", "holds")
    for words, cause in ("a0 a1", "one domain"), ("a0 b11", 'did you mean "b1"'):
        contains(daemon.attempt(f"explain {words}").stderr, cause)
    equal(daemon.warnings(), "")


@case("ipv4", "ipv6")
def a_dead_link_is_left_at_once_and_others_wait_for_the_hold(family):
    cluster = Cluster(rails=2, ipv6=family == "ipv6")
    a0, a1, b0, b1 = cluster.gpus.values()
    daemon = cluster.daemon(hold="1h").start()

    cluster.netns.ip("link set rail0-b0 down")
    until(lambda: a0.next_hop(b0) == ("dom", a1.domain_address), "a0 to avoid the link of b0")
    until(lambda: b0.next_hop(a0)[0] == "dom", "b0 to leave its own link")
    equal(cluster.deliver(a0, b0), 2)
    cluster.netns.ip("link set rail0-b0 up", "link set rail1-b1 down")
    daemon.await_score("rail0", score=1)
    has(json.loads(daemon.run("-j explain a0 b0")), reason="hold", changes=1)

    cluster.netns.ip("link set rail1-a1 down")
    daemon.await_score("rail1", score=0)
    equal(a0.next_hop(b0), ("rail", a0.gateway))
    contains("\n".join(daemon.changes()), "route a0 b0: rail-first over rail0", ", blocked")
    until(lambda: a1.next_hop(b1)[0] == "dom", "a1 to leave its own link")
    equal(cluster.deliver(a1, b1), 2)

    contains(routing(a1), "lookup 4791", "table 4791", "table 4792")
    daemon.stop()
    check("proto 82" not in routing(a0) + routing(a1), "routes or rules are left")
    equal(daemon.warnings(), "")


@case()
def a_port_without_credit_counts_as_paused():
    switch = Switch(options="rate 1mbit")
    switch.set("p1", "queue 3 credit 32kb")
    daemon = Daemon(switch.netns, agents=[{"name": "dom"}]).start()
    has(daemon.score("dom"), score=1)
    switch.send(0, 1, 1)
    until(lambda: daemon.score("dom")["score"] < 0.25, "the score to fall")


@case()
def what_comes_from_the_domain_never_returns_to_it():
    cluster = Cluster(rails=2)
    a0, a1, b0, _ = cluster.gpus.values()
    daemon = cluster.daemon(nodes=["a0"])
    daemon.settings["gpus"].append({"name": "c0", "address": "198.19.7.0/24", "rail": "rail0",
                                    "domain": "domC", "domain-address": "fe80::1"})
    daemon.start()
    contains(routing(a0), f"198.19.7.0/24 via {a0.gateway} dev rail table 4791")
    transit = f"from {a1.address} iif dom"

    cluster.netns.ip("link set rail0-x0 down")
    until(lambda: a0.next_hop(b0)[0] == "dom", "a0 to prefer the other rail")
    equal(a0.next_hop(b0, transit), ("rail", a0.gateway))

    a0.netns.ip("link set rail down")
    contains(a0.netns.attempt(f"ip route get {b0.address} {transit}").stderr, "No route to host")
    a0.netns.ip("link set rail up")
    until(lambda: "via" in a0.netns.run("ip route show table 4792"), "transit to be put back")
    equal(a0.next_hop(b0, transit), ("rail", a0.gateway))


@case()
def it_removes_only_its_own_routes_also_after_a_kill():
    cluster = Cluster(rails=2)
    a0, a1, b0, _ = cluster.gpus.values()
    a0.netns.ip(f"route add {b0.address} dev rail table 4791", "rule add pref 4791 lookup 4791",
                "route add 203.0.113.0/24 dev rail proto 82 table 7",
                "rule add pref 9 lookup 7 protocol 82")
    before = routing(a0), routing(a1)
    daemon = cluster.daemon(nodes=["a0", "a1"]).start()
    running = routing(a0)
    contains(running, "iif dom lookup 4792")

    second = daemon.attempt("run")
    equal((second.returncode, routing(a0)), (1, running))
    contains(second.stderr, "another roce-healthd is running")
    with daemon.connect(), daemon.connect() as garbled:
        garbled.sendall(b"\xff{\n")
        contains(garbled.recv(200).decode(), "error")
        has(daemon.show(), ready=True)

    daemon.process.kill()
    daemon.process.wait()
    contains(daemon.attempt("show").stderr, "no daemon is running")
    daemon.settings["nodes"].pop()
    daemon.settings["routing"] = {"transit-table": 99}
    daemon.start()
    equal((sorted(routing(a0).split("\n")), routing(a1)),
          (sorted(running.replace("4792", "99").replace("metric 99", "metric 4792").split("\n")),
           before[1]))
    daemon.stop(signal.SIGINT)
    equal((routing(a0), routing(a1)), before)

    # An IPv6 next hop for IPv4 is another attribute, which the removal must match too.
    a0.netns.sysctl("net/ipv6/conf/rail/disable_ipv6", 0)
    daemon.settings["nodes"][0]["rail-gateway"] = "fe80::1"
    daemon.start()
    contains(routing(a0), f"{b0.address} via inet6 fe80::1 dev rail table 4791")
    daemon.stop()
    a0.netns.sysctl("net/ipv6/conf/rail/disable_ipv6", 1)

    daemon.settings["nodes"][0]["rail-dev"] = "absent"
    daemon.write()
    contains(daemon.attempt("run").stderr, 'node a0: there is no device "absent"')
    equal(routing(a0), before[0])


@case((1, 40, 0.9, 0.96, 0.96), (3, 100, 0.15, 0.35, UNKNOWN))
def soft_roce_senders_into_one_port(senders, mbit, low, high_mean, high):
    """One sender fills the port too, so only DCQCN's marks and queue tell the two apart.

    Marks are random, and so is the score's peak between them. It must never make a congested
    rail look better than one of which nothing is known.

    One sender must cause no queue. At 100mbit on Linux 6.1 it keeps up to four packets
    waiting, which is most of wred-min, and the score rightly falls if a look catches them.
    """
    need_exact_clock()
    rate = mbit * 1_000_000
    fabric = Fabric(4)
    # At the switch's own rate, a sender would never let the queue of a burst drain.
    fabric.add_ports(switch=f"rate {rate}bit", host=f"rate {rate * 98 // 100}bit")
    *hosts, receiver = fabric.hosts
    outcome = steady(fabric, [(host, receiver) for host in hosts[:senders]], rate, window=1000)
    # It starts late, because a full port would long remember the queue of the first burst.
    daemon = Daemon(receiver.switch, interval="10ms", agents=[{"name": "rail"}]).start()
    until(lambda: low + 0.02 < daemon.score("rail")["score"] <= high_mean, "the score to settle")

    scores = []
    for _ in range(100):
        measured_interval(0.01)
        scores.append(daemon.score("rail")["score"])
    note(f"{outcome}; scores {scores}")
    check(outcome.busy > 0.8, "the port is not full")
    within(mean(scores), low, high_mean, "the mean score")
    for score in min(scores), max(scores):
        within(score, low, high, "the score")


GPU = "{name: %s, address: %s, rail: r, domain: %s, domain-address: 169.254.0.1}"
GPUS = f"version: 1\ngpus:\n- {GPU % ('a', '198.19.0.0/24', 'd')}\n- "
BAD_FILES = [
    ("", "1: the file is empty"),
    ("colour: red\nversion: 2\n", "2: this file is of version 2"),
    ("version: 1\nintervall: 1s\n", '2: unknown key "intervall"; did you mean "interval"'),
    ("version: 1\ninterval: 1\n", "2: interval: "),
    ("version: 1\ninterval: 5s\nexpiry: 5s\n", "3: expiry (5s) must be at least two intervals"),
    ("version: 1\nrouting: {table: 254}\n", "2: table: tables 252 to 255 are the kernel's"),
    ("version: 1\netcd: {endpoints: 'http://127.0.0.1:1', ca: f}\n", "2: http://127.0.0.1:1 would"),
    (GPUS + GPU % ("b", "198.19.0.7", "e"), "4: the address 198.19.0.7 overlaps"),
    (GPUS + GPU % ("b", "198.19.1.1/24", "e"), "4: address: 198.19.1.1/24 has bits beyond"),
    (GPUS + GPU % ("b", "198.19.1.1", "r"), "4: r is both a rail and a domain"),
]


@case()
def a_bad_file_is_refused_with_its_line():
    path = scratch() / "healthd.yaml"
    for text, cause in BAD_FILES:
        path.write_text(text)
        result = attempt(f"roce-healthd -c {path} check")
        equal(result.returncode, 1, text)
        contains(result.stderr, f"{path}:{cause}")

    example = (ROOT / "tools/healthd/healthd.yaml").read_text()
    path.write_bytes(example.replace("\n", "\r\n").encode("utf-8-sig"))
    has(json.loads(attempt(f"roce-healthd -c {path} -j check").stdout), gpus=4, hold_ns=10 ** 10)
    equal([attempt(f"roce-healthd {words}").returncode for words in ("shwo", "explain a", "help")],
          [2, 2, 0])


main()
