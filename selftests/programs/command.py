#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""rocelab run LAB -- COMMAND, and the verdict on programs."""

import os
import signal
import subprocess

from lib.ktap import (case, check, contains, defer, equal, has, main, near, need_exact_clock,
                      need_guest, note, scratch, until, within)
from lib.lab import machine_state, refused, start
from lib.programs import SWITCH, doubts, job, listens, pair, up
from lib.system import run

SLOW = "dilation=2000"
# An older Soft-RoCE sends its whole window in one softirq, which must not make a frame late.
SLOWER = "dilation=5000"
WRITE = "ib_write_bw -F -n 20"
BYTES = 20 * 65536


@case()
def the_results_have_the_queue_pairs_and_the_captures():
    need_exact_clock()
    result = job(pair(WRITE) + '; echo kept >"$ROCELAB_FILES/note"', settings=SLOWER,
                 more="--pcap h0")
    equal(doubts(result), "")
    only, = result["queue_pairs"]
    has(only, src="h1", dst="h0", service="rc", bytes=BYTES, packets=BYTES // 1024)
    near(result["goodput"], 100e9 * 1024 / (1024 + 82), 0.03, "the goodput")
    rows = result.table("flows.csv")
    near(max(float(row["rate"]) for row in rows), result["goodput"], 0.05)
    # The time begins when the first packet has arrived, so no rate includes it.
    starts = [only["first_ns"]] + [int(row["time_ns"]) for row in rows]
    spans = [int(row["time_ns"]) - start_ns for row, start_ns in zip(rows, starts)]
    sampled = sum(int(row["rate"]) * span for row, span in zip(rows, spans))
    equal((round(sampled / 8e9), round(result["goodput"] * result["rdma_ns"] / 8e9)),
          (BYTES - 1024,) * 2, "the bytes behind the rates")
    # A row of a few packets would show the wire's jitter as a rate above the link's.
    check(min(spans) >= 32 * 1024 * 8 / 100, f"a row is shorter than 32 packets: {spans} ns")
    check(result.table("queues.csv"), "no queue was sampled")
    check((result.directory / "h0-s0.pcap").stat().st_size > 50 * BYTES // 1024, "the capture")
    equal((result.directory / "files/note").read_text(), "kept\n")
    contains((result.directory / "report.html").read_text(), "h1 to h0", "Exit status: 0")
    contains(run(f"rocelab compare {result.directory} {result.directory}"), "RDMA payload")


@case(("exit 7", 7), ("kill -TERM $$", 143), ("exec no-such-program", 127))
def it_ends_with_the_status_of(script, status):
    need_guest("a lab makes namespaces and routing rules")
    run("modprobe -a rdma_rxe ib_uverbs")
    before = machine_state()
    result = job(f"sleep 12345 & rocelab exec h0 sleep 12345 & {script}", status=status)
    equal(result["command"]["status"], status)
    check("sleep 12345" not in run("ps -eo args"), "its children are still there")
    check(not (result.directory / "files").exists(), "it left an empty folder")
    until(lambda: machine_state() == before, "the machine to be as it was")


@case()
def its_words_stay_text():
    result = job(": '<script>' \"$(printf '\\033[2J')\" \033")
    check("<script>" not in (result.directory / "report.html").read_text(), "it is markup")
    check("\033" not in result.output, "it reached the terminal")


@case()
def the_files_faults_apply_and_those_that_never_began_are_named():
    need_exact_clock()
    result = job("sleep 1", SWITCH + "traffic: {from: h0, to: h1, size: 1mb}\n"
                 "faults: [{pause-storm: h0, at: 100us, for: 200us}, {link-down: h1, at: 1s}]\n",
                 SLOW)
    near(result["pause_ns"], 200000, 0.02, "the storm")
    near(int(result.table("pauses.csv")[0]["time_ns"]), 100000, 0.02, "its start")
    equal(result["flows"], [])
    contains(result.output, "in place of the lab's own traffic", "before 1 of the lab's faults")


@case()
def a_signal_ends_the_command_and_the_lab():
    need_guest("a lab makes namespaces and routing rules")
    mark = scratch() / "started"
    process = start("run", "incast", "-o", scratch(), "--", "sh", "-c", f">{mark}; sleep 12345")
    until(mark.exists, "the command")
    process.send_signal(signal.SIGTERM)
    equal(process.wait(), -signal.SIGTERM)
    check("sleep 12345" not in run("ps -eo args"), "the command is still there")
    equal(run("rocelab show"), "No lab is up.\n")


@case(signal.SIGINT, signal.SIGTERM)
def a_script_can_clean_up(number):
    """A terminal signals the whole group."""
    need_guest("a lab makes namespaces and routing rules")
    mark = scratch() / "mark"
    script = (f"trap 'sleep 3 && rm {mark}' EXIT; trap exit INT TERM; "
              f"sh -c '>{mark}; exec sleep 12345'")
    process = subprocess.Popen(
        ["rocelab", "run", "incast", "-o", scratch(), "--", "bash", "-c", script],
        start_new_session=True, stderr=subprocess.DEVNULL)
    defer(process.kill)
    until(mark.exists, "the command")
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    equal(process.wait(), -number)
    check(not mark.exists(), "its clean-up was cut short")


@case()
def only_rocelab_comes_before_the_users_path():
    own = scratch() / "rocectl"
    own.write_text("#!/bin/sh\necho the user\\'s own\n")
    own.chmod(0o755)
    defer(os.environ.update, PATH=os.environ["PATH"])
    os.environ["PATH"] = f"{own.parent}:{os.environ['PATH']}"
    contains(job("rocectl; rocelab show").output, "the user's own", "Dilation")


@case("", "timeout=33ms")
def a_storm_that_outlasts_the_timeout_with(setting):
    need_exact_clock()
    script = pair(WRITE).replace("rocelab exec h1", "rocelab fault pause-storm h0 --for 2ms; "
                                                    "rocelab exec h1")
    result = job(script, settings=f"{SLOW} {setting}")
    equal(result["timeouts"] > 0, not setting, "whether it timed out")
    equal("a timeout that was cut to 250us" in doubts(result), not setting, doubts(result))


@case()
def what_cannot_run_a_command_is_refused():
    refused(["run", "incast", "--sim", "--", "true"], 2, "--sim")
    refused(["run", "incast", "--seeds", "2", "--", "true"], 2, "a sweep runs no command")
    refused(["run", "--sim", "-o", scratch(), "--set", "isolate=on", "--set", "size=1kb", "--",
             "incast"], 0, "isolate is for programs")


@case()
def nothing_that_crosses_a_switch_is_a_doubt():
    contains(doubts(job("rocelab exec h0 true")), "nothing crossed a switch")


@case("rdma", "tcp")
def a_host_that_talks_to_itself_is_a_doubt(what):
    """Another transfer beside it is sound."""
    server = "socket.create_server(('', 7000)).accept()[0].makefile('rb').read()"
    client = "socket.create_connection(('198.19.0.2', 7000)).sendall(bytes(200000))"
    mistake = pair(WRITE, "h2", "h2") if what == "rdma" else (
        f'rocelab exec h2 python3 -c "import socket; {server}" & {listens("h2", 7000)}; '
        f'rocelab exec h2 python3 -c "import socket; {client}"; wait')
    result = job(f"{pair(WRITE)}; {mistake}", settings=SLOW)
    contains(doubts(result), "h2 talked to itself")
    equal([host["looped_packets"] > 100 for host in result["hosts"]], [False, False, True, False])


@case("idle", "busy", "too_fast")
def the_rate_is_right_or_the_verdict_says_so(machine):
    need_exact_clock()
    hogs = "for i in $(seq 16); do while :; do :; done & done; " * (machine == "busy")
    script = (f"rocelab exec h0 {WRITE} & server=$!; {listens('h0', 18515)}; {hogs}"
              f"rocelab exec h1 {WRITE} h0; wait $server")
    result = job(script, settings="dilation=50" if machine == "too_fast" else "")
    note(f"{result['goodput']} {result['fidelity']}")
    within(result["goodput"] / 92.6e9,
           *{"idle": (0.97, 1.01), "busy": (0, 1.01), "too_fast": (0, 0.5)}[machine])
    equal(result["fidelity"]["ok"], machine == "idle", str(result["fidelity"]))


@case()
def show_gives_the_verdict_of_a_lab_that_is_up():
    need_exact_clock()
    up(settings=SLOWER)
    contains(run("rocelab show"), "DO NOT TRUST", "nothing crossed a switch")
    run(["bash", "-ec", pair(WRITE)])
    contains(run("rocelab show"), "Fidelity: ok")

    for _ in range(16):
        defer((hog := subprocess.Popen(["sh", "-c", "while :; do :; done"])).wait)
        defer(hog.kill)
    run(["bash", "-ec", pair(WRITE)])
    contains(run("rocelab show"), "DO NOT TRUST", "waited for a CPU")


main()
