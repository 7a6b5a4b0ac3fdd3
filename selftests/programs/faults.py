#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""rocelab fault, and routes that follow the links of a lab that is up."""

import json
import os
import signal
from pathlib import Path

from lib.ktap import (case, check, contains, equal, main, measured_interval, near, need_exact_clock,
                      until)
from lib.lab import refused, start
from lib.programs import CLOS, KINDS, await_server, on, own_port, sent, up
from lib.system import attempt, run

SLOW = "dilation=2000"

# It sends from 32 ports, so by both spines, and prints how many were answered.
PROBE = """
import socket
answered = 0
for port in range(7000, 7032):
    with socket.socket() as probe:
        probe.settimeout(0.05)
        answered += probe.connect_ex(("h3", port)) == 111
print(answered)
"""


def answered():
    return int(on("h0", "python3", "-c", PROBE))


def uplinks():
    """Those of leaf0 towards h3."""
    route = on("leaf0", "ip", "route", "get", "fibmatch", "198.19.0.3")
    return [spine for spine in ("spine0", "spine1") if spine in route]


def flood(*senders):
    program = ["ib_write_bw", "-F", "--run_infinitely"]
    for i, host in enumerate(senders):
        start("exec", "h0", *program, "-p", str(18515 + i))
        await_server("h0", 18515 + i)
        start("exec", host, *program, "-p", str(18515 + i), "h0")
    until(lambda: sent(senders[-1], "roce_bytes") > 100000, "RoCE")


def delivered_bps(seconds):
    def read():
        text = on("s0", "sh", "-c", "rocectl -j stats show dev h0; cat /proc/uptime")
        stats, _, uptime = text.strip().rpartition("\n")
        return json.loads(stats)[0]["queues"][3]["roce_bytes"], float(uptime.split()[0])

    before = read()
    measured_interval(seconds)
    after = read()
    return (after[0] - before[0]) * 8 / (after[1] - before[1])


# The far link is one that leaf0 cannot see for itself.
BREAKS = {
    "fault": ("rocelab fault link-down leaf1 spine0", "rocelab fault clear"),
    "node": ("rocelab fault link-down spine0", "rocelab fault clear link-down spine0"),
    "carrier": ("rocelab exec leaf1 ip link set spine0 carrier off",
                "rocelab exec leaf1 ip link set spine0 carrier on"),
    "set_down": ("rocelab exec spine0 ip link set leaf1 down",
                 "rocelab exec spine0 ip link set leaf1 up"),
}


@case()
def routes_follow_a_link():
    up(text=CLOS, settings="dilation=500")
    for how, (cut, mend) in BREAKS.items():
        run(cut)
        until(lambda: uplinks() == ["spine1"], f"the routes to leave spine0, after {how}")
        equal(answered(), 32, how)
        contains(run("rocelab show"), "Fault: link-down" if "fault" in cut else "No carrier: ")
        run(mend)
        until(lambda: len(uplinks()) == 2, f"the routes to return, after {how}")
        equal(answered(), 32, f"after the end of {how}")


@case()
def until_they_do_packets_are_lost():
    up(text=CLOS, settings="dilation=500 reroute=1s")
    run(BREAKS["carrier"][0])
    check(0 < answered() < 32, "none or all were lost")


@case(*KINDS)
def a_host_that_was_set_down_comes_back(kind):
    up(kind, CLOS, "dilation=500")
    on("h3", "sh", "-c", "ip link set $ROCELAB_DEVICE down; ip link set $ROCELAB_DEVICE up")
    until(lambda: answered() == 32, "h3 to answer")


@case(*KINDS)
def a_storm_lasts_for_its_time(kind):
    need_exact_clock()
    up(kind, settings=SLOW)
    contains(run("rocelab fault pause-storm h0 --for 1ms"), "lasts for 2s")
    contains(run("rocelab show"), "Fault: pause-storm h0")
    until(lambda: "Fault:" not in run("rocelab show"), "its end", step=0.5)
    queue = json.loads(on("s0", "rocectl", "-j", "stats", "show", "dev", "h0"))[0]["queues"][3]
    near(queue["pause_received_ns"], 2e9, 0.01, "the time for which the switch was paused")


@case()
def a_slow_receiver_takes_its_rate_until_it_is_cleared():
    need_exact_clock()
    up(settings=f"{SLOW} cc=none")
    flood("h1")
    run("rocelab fault slow-receiver h0 80G")
    run("rocelab fault slow-receiver h0 25G")
    equal(run("rocelab show").count("Fault: slow-receiver h0"), 1)
    measured_interval(0.1)
    near(delivered_bps(1), 12.5e6, 0.1, "a quarter of the link")
    run("rocelab fault clear")
    near(delivered_bps(0.3), 50e6, 0.1, "all of it")


@case()
def lost_cnps_do_not_reach_their_host():
    up(settings=SLOW)
    run("rocelab fault lost-cnps h1")
    flood("h1", "h2")
    until(lambda: own_port("h2")["cnp_received"] > 5, "CNPs for the other sender")
    equal(own_port("h1")["cnp_received"], 0)
    run("rocelab fault clear lost-cnps h1")
    until(lambda: own_port("h1")["cnp_received"], "a CNP after the end of the fault")


@case()
def mistakes_are_named_and_change_nothing():
    refused(["fault", "clear"], 1, "no lab is up")
    up(text=CLOS)
    for words, cause in (
            ("", "link-down, pause-storm"), ("pause-strom h0", "pause-storm"),
            ("pause-storm leaf0", "takes a host"), ("pause-storm h9", "h9"),
            ("pause-storm h*", "one node"), ("link-down h0 h1", "h0 has no link to h1"),
            ("slow-receiver h0", "a host and a rate"), ("slow-receiver h0 fast", "the rate"),
            ("lost-cnps h0 150%", "the share"), ("pause-storm h0 --for soon", "--for"),
            ("clear --for 1s", "clear has no --for")):
        refused(["fault", *words.split()], 2, cause)
    refused(["fault", "clear", "pause-storm", "h0"], 1, "no such fault")
    check("Fault:" not in run("rocelab show"), "one is in force")


@case()
def another_labs_variables_do_not_lead_there():
    up()
    other = "OMPI_MCA_plm_rsh_agent='rocelab --lab other rsh' ROCELAB_LAB=other"
    contains(run(["sh", "-c", f"{other} rocelab --lab lab mpirun --print agent"]), "--lab lab rsh")
    equal(attempt(["sh", "-c", f"{other} rocelab down"]).returncode, 1)
    equal(on("h0", "hostname"), "h0\n")


@case()
def a_lab_without_its_daemon_says_so_and_goes_down():
    up()
    os.kill(int(Path("/run/rocelab/lab/daemon").read_text()), signal.SIGKILL)
    until(lambda: attempt("rocelab fault clear").returncode, "the daemon to go")
    contains(run("rocelab show"), "FIDELITY: UNKNOWN", "does not answer")
    equal(on("h0", "hostname"), "h0\n")


main()
