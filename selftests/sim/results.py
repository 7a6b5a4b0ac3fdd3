#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""What a simulated run leaves: the same bytes each time, captures, the page and comparisons."""

import html
import os
import re
from html.parser import HTMLParser

from lib.dissect import check_intact, read_pcap, tshark
from lib.ktap import case, check, contains, equal, near, scratch
from lib.lab import lab_file, read_table, sim
from lib.sanitized import main
from lib.system import ROOT, run

PAIR = "topology: {kind: switch, hosts: 3}\ntraffic: [{pattern: incast, to: h0, size: %s}]\n"
RANDOM = """topology: {kind: clos, leaves: 3, spines: 3}
loss: 0.01%
timeout: 100us
options: {balance: flowlet, sfc: on}
traffic:
  - {pattern: poisson, load: 60%, for: 100us, sizes: {1000: 0, 100000: 100}}
  - {pattern: incast, to: h0, size: 200kb}
"""


def files_of(top):
    return {path.name: re.sub(rb'"machine": {[^}]*}', b"", path.read_bytes())
            for path in top.iterdir()}


@case()
def a_seed_gives_the_same_bytes():
    """From two builds, with other memory addresses and another environment."""
    path, again = lab_file(RANDOM), scratch()
    first = sim(path, more="--pcap leaf0")
    check(first["ce_marked"] and first["wire_losses"] and first["path_changes"], "no chance in it")
    run([ROOT / "build/bin/rocelab", "run", path, "--sim", "--pcap", "leaf0", "-o", again],
        env={**os.environ, "LC_ALL": "C", "TZ": "Asia/Tokyo", "MALLOC_PERTURB_": "165"})
    wanted = files_of(first.directory)
    equal([name for name, data in files_of(again).items() if data != wanted.pop(name)] + [*wanted],
          [], "files that differ")
    equal(sim(path).times, first.times, "the times without a capture")
    check(sim(path, "seed=2").times != first.times, "another seed changed nothing")


@case(1, 10, 11, 15, 4500)
def captured_frames_are_valid_roce_with_a_payload_of(size):
    """The first are about as long as the part of a frame that the simulator stores."""
    result = sim("incast", f"senders=1 size={size}", "--pcap h0,h1")
    for capture in result.directory.glob("*.pcap"):
        frames = read_pcap(capture)
        check_intact(frames)
        opcodes = [int(row[0]) for row in tshark(frames, "infiniband.bth.opcode")]
        equal([code for code in opcodes if code != 17], [6, 7, 7, 7, 8] if size > 1024 else [10])


@case()
def a_capture_has_marks_cnps_and_pauses():
    result = sim("oscillation", "size=300kb queue.3.wred-min=2kb", "--pcap s0")
    rows = tshark([frame for path in result.directory.glob("*.pcap") for frame in read_pcap(path)],
                  "ip.dsfield.ecn", "infiniband.bth.opcode", "macc.opcode", "ip.checksum.status")
    check(result["ce_marked"] and result["cnp_sent"] and result["xoff_sent"], "nothing happened")
    equal([sum(row[0] == "3" for row in rows), sum(bool(row[2]) for row in rows)],
          [result["ce_marked"], result["xoff_sent"] + result.counter("xon_sent", "s0")])
    near(sum(row[1] == "129" for row in rows), 2 * result["cnp_sent"], 0.05, "CNPs in and out")
    equal({row[3] for row in rows}, {"", "1"}, "the IPv4 checksums' states")


@case()
def a_run_that_is_stopped_long_before_its_end_is_still_sampled():
    result = sim(lab_file(PAIR % "8gb"), "stop=1ms")
    check(len({row["time_ns"] for row in result.table("queues.csv")}) > 200, "too few samples")


@case()
def the_users_text_stays_text():
    tags = []
    result = sim(lab_file("description: <script>alert(1)</script> & co\n" + PAIR % "50kb",
                          "<img src=x>.yaml"))
    page, parser = (result.directory / "report.html").read_text(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    contains(html.unescape(page), "<script>alert(1)</script> & co", "<img src=x>")
    check(not any(tag == "script" or "src" in attributes for tag, attributes in tags), "it loads")
    check(sum(tag == "svg" for tag, _ in tags) >= 4, "plots are missing")


@case()
def a_sweep_marks_what_was_refused():
    top = scratch()
    run(f"rocelab run --sim incast --set size=20kb --sweep queue.3.wred-max=60kb,1mb "
        f"--sweep senders=2,3 --seeds 2 -o {top}")
    rows = read_table(top / "sweep.csv")
    equal(len({(row["queue.3.wred-max"], row["senders"], row["seed"]) for row in rows}), 8, "runs")
    for row in rows:
        equal(row["status"] == "refused", row["queue.3.wred-max"] == "1mb", str(row))
    contains((top / "report.html").read_text(), "<svg", "refused")


@case()
def runs_are_compared():
    runs = [sim("incast", f"size=20kb senders={count}").directory for count in (2, 3)]
    contains(run(["rocelab", "compare", *runs]), "senders=2", "senders=3", "mean completion time")


@case()
def lost_cnps_leave_the_work_to_pfc():
    heard = sim(lab_file(PAIR % "1mb"))
    unheard = sim(lab_file(PAIR % "1mb" + "faults: [{lost-cnps: h0}]\n"))
    equal(unheard["wire_losses"], unheard["cnp_sent"], "lost CNPs")
    check(unheard["xoff_events"] > heard["xoff_events"], "no more pauses")


main()
