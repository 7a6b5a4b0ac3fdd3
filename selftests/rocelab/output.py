#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""However a run ends, -o holds one run's files and the user's own, and the lab is gone."""

import json
import os
import signal
import subprocess
from pathlib import Path

from lib.ktap import case, check, contains, defer, equal, main, need_guest, scratch, until
from lib.lab import lab_file, names_but_plots as names, refused
from lib.system import run

USUAL = {"fct.txt", "pfc.txt", "pauses.csv", "queues.csv", "flows.csv", "report.html",
         "result.json"}
SWEEP = {"sweep.csv", "report.html"}
OWN = {"notes.txt", "mine.pcap", "routes.txt"}


def incast(top, *more):
    return ["run", "incast", "--set", "senders=1", "--set", "size=8kb", "-o", str(top), *more]


def contents(top):
    return {str(path.relative_to(top)): path.is_file() and path.read_bytes()
            for path in top.rglob("*")}


def earlier_run(top=None, *more):
    """With a capture, and beside it the user's files."""
    need_guest("a lab makes namespaces")
    top = top or scratch()
    for name in OWN:
        (top / name).write_text("mine")
    run(["rocelab", *incast(top, "--pcap", "h0", *more)])
    return top


def start(top, *more, ignoring=()):
    def dispose():
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            signal.signal(number, signal.SIG_IGN if number in ignoring else signal.SIG_DFL)

    process = subprocess.Popen(["rocelab", *incast(top, *more)], stdout=subprocess.PIPE,
                               stderr=subprocess.PIPE, text=True, preexec_fn=dispose)
    defer(process.communicate)
    defer(process.kill)
    return process


def start_slowly(top, *more, **keywords):
    """Return when a run of seconds has built its lab, with its draft."""
    process = start(top, "--set", "dilation=1000000", "--pcap", "h1", *more, **keywords)
    return process, until(lambda: next(top.glob(".*/h1-s0.pcap"), None), "a capture").parent


def namespaces():
    return sorted(Path("/run/netns").glob("*"))


@case()
def a_run_replaces_the_earlier_one_whole():
    top = earlier_run()
    equal(names(top), USUAL | OWN | {"h0-s0.pcap"})
    (top / "s0-h1.pcap").write_text("mine, though a run could have made it")
    (top / "result.json").chmod(0o600)
    run(["rocelab", *incast(top, "--pcap", "h1")])
    equal(names(top), USUAL | OWN | {"h1-s0.pcap", "s0-h1.pcap"})
    equal(set(json.loads((top / "result.json").read_text())["files"]),
          USUAL | {"h1-s0.pcap"} | {path.name for path in top.glob("plot-*")})
    equal((top / "result.json").stat().st_mode & 0o777, 0o600, "its permissions")


@case()
def a_result_that_lists_no_files_is_known_by_its_ports():
    top = earlier_run()
    result = json.loads((top / "result.json").read_text())
    del result["files"]
    (top / "result.json").write_text(json.dumps(result))
    run(["rocelab", *incast(top)])
    equal(names(top), USUAL | OWN)


@case()
def sweeps_and_runs_replace_each_other():
    top = earlier_run()
    run(["rocelab", *incast(top, "--seeds", "3", "--pcap", "h0")])
    equal(names(top), SWEEP | OWN | {"run-001", "run-002", "run-003"})
    (top / "run-003/notes.txt").write_text("mine")
    run(["rocelab", *incast(top, "--sweep", "queue.3.wred-max=1mb,60kb")])
    equal(names(top), SWEEP | OWN | {"run-002", "run-003"}, "the first point is refused")
    equal([names(top / "run-002"), names(top / "run-003")], [USUAL, {"notes.txt"}])
    run(["rocelab", *incast(top)])
    equal(names(top), USUAL | OWN | {"run-003"})


@case("report", "capture", "sweep")
def a_full_disk_keeps_the_earlier_run(what):
    more = {"report": "", "capture": "--pcap h1", "sweep": "--seeds 2"}[what]
    need_guest("this mounts a file system")
    top = scratch()
    run(f"mount -t tmpfs -o size=1m tmpfs {top}")
    defer(run, f"umount {top}")
    earlier_run(top)
    space = os.statvfs(top)
    (top / "filler").write_bytes(bytes((space.f_bavail - 2) * space.f_frsize))
    before = contents(top)
    refused(incast(top, "--set", "size=20kb", *more.split()), 1, "cannot write")
    equal(contents(top), before)

    (top / "filler").unlink()
    run(["rocelab", *incast(top, "--set", "size=20kb", *more.split())])
    check(not (top / "h0-s0.pcap").exists(), "with room, it did not replace the earlier run")


@case()
def a_failure_to_publish_is_taken_back():
    top = earlier_run()
    run(["mount", "--bind", top / "queues.csv", top / "queues.csv"])
    defer(run, ["umount", top / "queues.csv"])
    before = contents(top)
    refused(incast(top, "--set", "size=20kb"), 1, "queues.csv", "busy")
    equal(contents(top), before)


@case()
def a_link_is_written_through():
    top, page = earlier_run(), scratch() / "page.html"
    (top / "report.html").unlink()
    (top / "report.html").symlink_to(page)
    run(["rocelab", *incast(top)])
    contains(page.read_text(), "<svg")


@case("running", "reporting")
def a_signal_leaves_the_earlier_run(moment):
    top = earlier_run()
    before, machine = contents(top), namespaces()
    process, draft = start_slowly(top)
    if moment == "reporting":
        os.mkfifo(draft / "queues.csv")  # which it then waits at
        until((draft / "pauses.csv").exists, "the report to begin")
    number = signal.SIGINT if moment == "running" else signal.SIGTERM
    process.send_signal(number)
    equal(process.wait(), -number)
    equal([contents(top), namespaces()], [before, machine])


@case()
def an_interrupted_sweep_keeps_its_finished_runs():
    top = earlier_run()
    process = start(top, "--sweep", "dilation=10000,100000000")
    until(lambda: process.stdout.readline().startswith("run 1 of 2"), "the first run")
    process.send_signal(signal.SIGINT)
    equal(process.wait(), -signal.SIGINT)
    equal(names(top), SWEEP | OWN | {"run-001"})
    equal(len((top / "sweep.csv").read_text().splitlines()), 2, "lines")


@case()
def an_ignored_signal_stays_ignored():
    need_guest("a lab makes namespaces")
    top, numbers = scratch(), (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
    process, _ = start_slowly(top, "--seeds", "2", ignoring=numbers)
    for number in numbers:
        process.send_signal(number)
    equal(process.wait(), 0)
    equal(names(top), SWEEP | {"run-001", "run-002"})


@case()
def the_draft_of_a_killed_run_goes_with_the_next():
    need_guest("a lab makes namespaces")
    top = scratch()
    process, _ = start_slowly(top)
    process.kill()
    process.wait()
    run("rocelab down")
    run(["rocelab", *incast(top)])
    equal(names(top), USUAL)


@case()
def dashes_and_quotes_reach_the_report():
    need_guest("a lab makes namespaces")
    text, top = "Bob\u2019s \u201cbig\u201d lab, 1\u20132 hosts", scratch() / "a\u2013b"
    path = lab_file(f"description: {text}\nack\u2013every: 2\ntopology: {{kind: switch}}\n"
                    "traffic: {from: \u201ch0,h1\u201d, to: h2, size: 1kb}\n", "c\u2013d.yaml")
    run(["rocelab", "run", path, "-o", top])
    contains((top / "report.html").read_text(encoding="utf-8"), text, "c\u2013d")


main()
