#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Debian's Open MPI on four hosts, with no flag from the user."""

import re

from lib.ktap import (LONG, Skip, case, check, contains, equal, main, need_command, note, scratch,
                      within)
from lib.lab import refused
from lib.programs import CLOS, HOSTS, built, doubts, each_sent, job, sent, up
from lib.system import attempt, run

BYTES = 1 << 20 if LONG else 1 << 15
# Three quarters of an all-to-all leave a host, and of an all-reduce one and a half parts.
LEAST = 4 * BYTES


def collectives(size=BYTES, rounds=1):
    need_command("mpirun")
    return f"{built('collectives')} {size} {rounds}"


def all_are_right(output, hosts=HOSTS):
    equal(sorted(re.findall(r"rank (\d) on (\S+): 0 wrong", output)),
          [(str(rank), host) for rank, host in enumerate(hosts)], output[-1000:])


def need_long():
    if not LONG:
        raise Skip("it is for --long")


@case("ucx", "libfabric")
def all_reduce_and_all_to_all_over(transport):
    flags = "" if transport == "ucx" else f"--transport {transport}"
    # UCX fetches large messages with READs, which outlast a timeout that was cut for patience.
    result = job(f"rocelab mpirun {flags} {collectives()}", settings="timeout=1ms" * LONG)
    all_are_right(result.output)
    each_sent(result, LEAST)
    note(f"{result['timeouts']} timeouts; {result['fidelity']}")
    pairs = {(pair["src"], pair["dst"]) for pair in result["queue_pairs"] if pair["bytes"] >= BYTES}
    equal(len(pairs), 12, "pairs of hosts that have a queue pair")
    # Only the connection manager, which libfabric uses and UCX does not, talks to queue pair 1.
    equal(any(pair["dst_qpn"] == 1 for pair in result["queue_pairs"]), bool(flags))
    if not flags:
        equal(doubts(result), "")


@case()
def it_survives_the_loss_of_a_spine():
    script = f"""rocelab mpirun {collectives(rounds=3)} | while read -r line; do
        echo "$line"; [[ $line != "round 0"* ]] || rocelab fault link-down spine0; done"""
    result = job(script, CLOS)
    all_are_right(result.output)
    each_sent(result, 3 * LEAST)
    first, second = (result.counter("roce_bytes", f"spine{i}") for i in range(2))
    check(0 < first < second / 2, f"the spines carried {first} and {second} bytes")


@case()
def it_does_not_if_the_routes_stay():
    need_long()
    log = scratch() / "log"
    job(f"""rocelab mpirun {collectives(1 << 15, 3)} >{log} &
        until grep -q "round 0" {log}; do sleep 0.02; done
        rocelab fault link-down spine0; sleep 3""", CLOS, "reroute=10s")
    check("round 2" not in log.read_text(), log.read_text())


LAUNCHERS = {
    "under_exec": "rocelab exec h0 mpirun -H h0,h1,h2,h3 {0}",
    "an_exec_for_each_rank": "mpirun --allow-run-as-root --oversubscribe " + " : ".join(
        f"-np 1 rocelab exec {host} {{0}}" for host in HOSTS),
    "as_printed": 'eval "$(rocelab mpirun --print environment)"; '
                  "rocelab mpirun --print hostfile >{1}; rocelab exec h0 mpirun --hostfile {1} {0}",
}


@case(*LAUNCHERS)
def open_mpis_own_mpirun(how):
    need_long()
    result = job(LAUNCHERS[how].format(collectives(1 << 15), scratch() / "hostfile"),
                 settings="isolate=off" if how == "an_exec_for_each_rank" else "")
    equal(result.output.count(" 0 wrong values"), 4, result.output)
    each_sent(result, 4 << 15)


@case()
def a_rank_that_is_cut_off_from_its_mpirun_is_told_why():
    up("isolated")
    said = attempt("mpirun --allow-run-as-root -np 1 rocelab exec h0 true").stderr
    contains(said, "an MPI rank on h0 cannot reach this mpirun", "isolate: off")


@case()
def on_chosen_hosts_of_a_lab_that_is_up_and_on_its_clock():
    up(settings="dilation=2000")
    output = run(f"rocelab mpirun --hosts h3,h1 --clock model -np 2 {collectives(1 << 18)}")
    all_are_right(output, ["h3", "h1"])
    equal([sent(host, "roce_bytes") > 2 << 18 for host in HOSTS], [False, True, False, True])
    seconds = float(re.search(r"after (\S+) s", output)[1])
    within(seconds / ((2 << 18) * 8 / 100e9), 1, 4, "its time, over that of its bytes at 100G")


@case()
def what_other_launchers_need_is_printed():
    up()
    equal(run("rocelab mpirun --hosts h1..h3 --print hostfile").split(), HOSTS[1:])
    agent = run("rocelab mpirun --print agent").split()
    equal(run([*agent, "h2", "hostname"]), "h2\n")
    contains(run("rocelab mpirun --print environment"), "export UCX_TLS=", "OMPI_MCA_pml=ucx")
    contains(run("rocelab mpirun --transport libfabric --print environment"), "OMPI_MCA_mtl=ofi")
    refused(["mpirun"], 2, "a program or --print")
    refused(["mpirun", "--hosts", "h9", "true"], 2, "--hosts", "h9")
    refused(["mpirun", "--transport", "tcp", "true"], 2, "ucx or libfabric")


main()
