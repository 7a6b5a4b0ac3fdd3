#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Many runs: side by side, in parts under GNU parallel, and joined again."""

import json
import re
import signal
import subprocess

from lib.ktap import case, check, contains, defer, equal, need_command, scratch, until
from lib.lab import lab_file, names_but_plots, read_table, refused
from lib.sanitized import main
from lib.system import run

SWEEP = "incast --sim --set size=200kb --sweep queue.3.wred-max=1mb,40kb,60kb --seeds 3"


def files_of(top):
    return {str(path.relative_to(top)): re.sub(rb'"machine": {[^}]*}', b"", path.read_bytes())
            for path in top.rglob("*") if path.is_file()}


def check_same(top, wanted):
    got, wanted = files_of(top), files_of(wanted)
    equal(sorted(got), sorted(wanted), "files")
    equal([name for name in got if got[name] != wanted[name]], [], "files that differ")


def parts(count, sweep=SWEEP):
    top = scratch()
    for number in range(1, count + 1):
        run(f"rocelab run {sweep} --part {number}/{count} -o {top}/{number}")
    return [top / str(number) for number in range(1, count + 1)]


@case()
def jobs_change_no_file_and_no_line():
    one, many = scratch(), scratch()
    said = [run(f"rocelab run {SWEEP} --jobs {jobs} -o out", cwd=top)
            for jobs, top in ((1, one), (4, many))]
    equal(*said, "the output")
    check_same(many, one)
    equal([row["status"] for row in read_table(one / "out/sweep.csv")],
          ["refused"] * 3 + ["ok"] * 6)


@case(4, 12)
def gnu_parallel_runs_parts_that_join_to_the_whole(count):
    """Of twelve parts, some have no run and some only one that is refused."""
    need_command("parallel")
    top, whole = scratch(), scratch()
    run(f"rocelab run {SWEEP} -o {whole}")
    run(["parallel", f"rocelab run {SWEEP} --jobs 1 --part {{}}/{count}", ":::",
         *map(str, range(1, count + 1))], cwd=top)
    contains(run(["rocelab", "report", *top.glob("results/incast-part-*")], cwd=top),
             "40kb, mean of 3 seeds", "Table: results/incast/sweep.csv")
    check_same(top / "results/incast", whole)


@case()
def parts_that_do_not_fit_are_refused():
    def report(directories, cause):
        refused(["report", *directories, "-o", out], 1, cause)
        check(not out.exists(), "it wrote something")

    (first, second), out = parts(2), scratch() / "out"
    report([first], "run 2 is missing; name or finish part 2/2")
    report([first, second, first], "run 1 is in both")
    report([first, parts(2, f"{SWEEP} --set senders=2")[1]], "another sweep")
    report([first, scratch()], "part.json")
    refused(["run", *SWEEP.split(), "--part", "2/2", "-o", first], 1, "holds part 1")

    part = json.loads((second / "part.json").read_text())
    for change, cause in ({"version": 2}, "upgrade"), ({"runs": [{"run": 10}]}, "damaged"):
        (second / "part.json").write_text(json.dumps({**part, **change}))
        report([first, second], cause)


@case()
def a_lab_file_that_changed_between_parts_is_noticed():
    path = lab_file("topology: {kind: switch}\ntraffic: {from: h0, to: h1, size: 1kb}\n")
    first, _ = parts(2, f"{path} --sim --seeds 2")
    path.write_text(path.read_text().replace("1kb", "2kb"))
    refused(["report", first, parts(2, f"{path} --sim --seeds 2")[1], "-o", scratch()], 1,
            "another sweep")


@case()
def a_run_takes_the_place_of_a_part():
    top, = parts(1)
    run(f"rocelab run incast --sim --set size=1kb -o {top}")
    equal({path.name for path in top.iterdir()},
          set(json.loads((top / "result.json").read_text())["files"]))


@case("SIGINT", "SIGTERM")
def an_interrupted_sweep_keeps_its_finished_runs(name):
    top, number = scratch(), signal.Signals[name]
    process = subprocess.Popen(
        f"rocelab run incast --sim --sweep size=1kb,60gb,2kb,50gb --jobs 3 -o {top}".split(),
        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    defer(process.kill)
    until(lambda: len(list(top.glob("run-*/result.json"))) == 2, "the short runs")
    process.send_signal(number)
    equal(process.communicate()[1].count("rocelab: interrupted"), 1)
    equal(process.returncode, -number)
    equal(names_but_plots(top), {"run-001", "run-003", "sweep.csv", "report.html"})
    equal([row["run"] for row in read_table(top / "sweep.csv")], ["1", "3"])


@case()
def bad_usage():
    for words, cause in (("--seeds 2 --part 3/2", "--part"), ("--seeds 2 --part 1", "K/N"),
                         ("--part 1/2", "--sweep"), ("--jobs 0", "--jobs"), ("--vm", "not both")):
        refused(["run", "incast", "--sim", *words.split()], 2, cause)
    refused(["report"], 2, "parts")


main()
