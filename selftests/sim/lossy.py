#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Fabrics without PFC: selective recovery, trimming, and senders that spray."""

import random

from lib.ktap import LONG, case, check, equal, scope, within
from lib.lab import lab_file, refused, sim
from lib.measured import record
from lib.sanitized import main
from lib.seeds import new_seed
from lib.system import ROOT

PAIR = "topology: {kind: switch, hosts: 2}\ntraffic: {from: h0, to: h1, size: %s, count: %d}\n"
SCENARIO = (ROOT / "tools/rocelab/scenarios/ultra-ethernet.yaml").read_text()


def varied(old, new):
    check(old in SCENARIO, f"the scenario has no {old}")
    return lab_file(SCENARIO.replace(old, new))


def incast():
    return varied("pattern: permutation", "pattern: incast, to: h0")


@case()
def selective_recovery_sends_again_what_was_lost():
    def waste(recovery):
        result = sim(lab_file(PAIR % ("8mb", 1)), f"loss=1% timeout=320us recovery={recovery}")
        equal(result["unfinished"], 0)
        sent, arrived = result.counter("tx_packets", "h0"), result.counter("tx_packets", "s0", "h1")
        # The second link loses as large a share as the first.
        return result["retransmits"] / (sent - arrived * arrived / sent)

    selective, go_back = waste("selective"), waste("go-back-n")
    record("retransmissions for a loss", selective=selective, go_back=go_back)
    within(selective, 0.8, 1.2, "retransmissions for each lost packet")
    check(go_back > 10, f"go-back-N needs only {go_back:.1f}")


@case()
def it_delivers_all_whatever_is_lost():
    rng = random.Random(new_seed())
    for _ in range(200 if LONG else 10):
        size = rng.randrange(1, 200000)
        with scope():
            result = sim("ultra-ethernet", f"size={size} hosts=8 loss={rng.choice([0.1, 2])}% "
                         f"entropy={rng.choice(['flow', 'oblivious', 'reps'])} "
                         f"ack-every={rng.choice([1, 4])} seed={rng.randrange(1 << 32)}")
        equal([flow["delivered_bytes"] for flow in result["flows"]], [size] * 8, "delivered")
        equal(result["unfinished"], 0, "unfinished flows")


@case()
def trimming_spares_the_timeouts():
    trimmed, dropped = (sim(incast(), f"size=500kb queue.3.trim={size}") for size in (64, "off"))
    equal((trimmed["timeouts"], trimmed["xoff_sent"], trimmed["unfinished"]), (0, 0, 0))
    equal(trimmed["trim_packets"], trimmed["drops"] or "some")
    within(trimmed["retransmits"] / trimmed["drops"], 1, 1.01, "retransmissions for each drop")
    check(dropped["timeouts"] and dropped["max_fct_ns"] > trimmed["max_fct_ns"], "it gains nothing")


@case()
def a_port_turns_a_trimmed_packet_into_a_nak_for_go_back_n():
    lab = lab_file("""hosts: [h0, h1]
switches: s0
links: [[h1, s0], {between: [h0, s0], rate: 1G}]
ports: [{of: s0, options: {queue.3.limit: 40kb, queue.3.wred: off, queue.3.pfc: off}}]
traffic: {from: h1, to: h0, size: 50kb}""")
    trimmed, dropped = (sim(lab, f"cc=none timeout=1ms queue.3.trim={size}")
                        for size in (64, "off"))
    check(trimmed.counter("trim_nacks", "h0") and dropped["timeouts"], "no NAK, or no timeout")
    check(trimmed["max_fct_ns"] < 1e6 < dropped["max_fct_ns"], "the NAKs spared no timeout")


@case()
def ultra_ethernet_fills_a_fat_tree_that_one_path_a_flow_does_not():
    sprayed, hashed = sim("ultra-ethernet"), sim("ultra-ethernet", "entropy=flow")
    within(sprayed["max_fct_ns"] / max(flow["ideal_ns"] for flow in sprayed["flows"]), 1, 1.2)
    check(hashed["max_fct_ns"] > 1.5 * sprayed["max_fct_ns"], "no flows collided")
    check(sprayed["reordered"], "no packet overtook another")


@case()
def reps_avoids_a_slow_uplink():
    slow = varied("topology: {kind: fat-tree, hosts: $hosts}", """hosts: [h0..h7]
switches: [leaf0, leaf1, spine0..spine3]
links:
  - [h0..h3, leaf0]
  - [h4..h7, leaf1]
  - {between: [leaf0, spine0], rate: 25G}
  - [leaf0, spine1..spine3]
  - [leaf1, spine*]""")
    slow.write_text(slow.read_text().replace("pattern: permutation", "from: h0..h2, to: h4..h6"))
    times = {entropy: sim(slow, f"size=1mb entropy={entropy}")["max_fct_ns"]
             for entropy in ("oblivious", "reps")}
    record("slow uplink", **times)
    check(times["reps"] < 0.8 * times["oblivious"], str(times))


@case()
def spraying_needs_selective_recovery():
    refused(["run", "--sim", "incast", "--set", "entropy=reps"], 1, "recovery: selective")


main()
