# SPDX-License-Identifier: GPL-2.0
"""Running rocelab, and reading what it leaves."""

import csv
import json
import re
import shlex
import subprocess
from pathlib import Path

from .ktap import check, defer, equal, exact_clock, need_guest, note, scratch, until
from .system import attempt, run

FRAMING, RETH, ACK = 82, 16, 86


def read_table(path):
    with open(path) as file:
        return list(csv.DictReader(file))


class Result(dict):
    """result.json, which knows where it came from."""

    def __init__(self, directory, output=""):
        super().__init__(json.loads((directory / "result.json").read_text()))
        self.directory, self.output = directory, output
        self.times = [flow["fct_ns"] for flow in self["flows"]]

    def table(self, name):
        return read_table(self.directory / name)

    def counter(self, name, node, port=None):
        return sum(entry["counters"].get(name, 0) for entry in self["ports"]
                   if entry["node"] == node and port in (None, entry["port"]))

    def payload(self, node, port=None):
        """What a port sent of it. A packet's headers are within 4 bytes of an ACK's."""
        return (self.counter("roce_bytes", node, port)
                - 62 * self.counter("roce_packets", node, port))


def names_but_plots(directory):
    """What is there, other than the plots that its report links to. Those must all be there."""
    names, report = {path.name for path in directory.iterdir()}, directory / "report.html"
    plots = set(re.findall(r'href="(plot-[^"]+)"', report.read_text() if report.exists() else ""))
    equal(plots - names, set(), "missing plots")
    return names - plots


def sets(settings):
    return [word for setting in settings.split() for word in ("--set", setting)]


def run_lab(what, settings="", more=""):
    """Run a scenario or a file, on whichever backend rocelab takes."""
    directory = scratch()
    words = [what] if isinstance(what, Path) else shlex.split(what)
    output = run(["rocelab", "run", *words, "-o", directory, *sets(settings), *shlex.split(more)])
    result = Result(directory, output)
    note(f"{settings or 'as it is'}: " + ", ".join(f"{name} {result[name]}" for name in (
        "mean_fct_ns", "drops", "retransmits", "xoff_events", "cnp_sent", "unfinished"))
        + f", late {result['fidelity']['engine_late_share']:.1%}")
    return result


def lab(what, settings="", more="", trusted=True):
    """In the kernel. On the instruction clock, the run must also trust itself."""
    need_guest("a lab makes namespaces and routing rules")
    result = run_lab(what, settings, more)
    equal(result["machine"]["backend"], "kernel", "the backend")
    if trusted and exact_clock():
        equal(result["fidelity"]["doubts"], [], "doubts")
    return result


def sim(what, settings="", more="", trusted=True):
    """In the simulator, where every packet must be accounted for."""
    result = run_lab(what, settings, f"--sim {more}")
    equal(result["fidelity"]["unaccounted_packets"], 0, "packets that are not accounted for")
    if trusted:
        equal(result["fidelity"]["doubts"], [], "doubts")
    return result


def lossless(result):
    equal([result[name] for name in ("drops", "retransmits", "unfinished")], [0, 0, 0],
          "drops, retransmissions and unfinished flows")
    return result


def by_arithmetic(size, count, payload, gbit=100, delay_ns=1000):
    """The last flow's time. The switch forwards a frame when it has all of it."""
    frames = [min(payload, size - at) for at in range(0, size, payload)]
    frames = [-(-length // 4) * 4 + FRAMING for length in frames]
    frames[0] += RETH
    return (count * sum(frames) + max(frames) + 2 * ACK) * 8 / gbit + 4 * delay_ns


def lab_file(text, name="lab.yaml"):
    path = scratch() / name
    path.write_bytes(text.encode())
    return path


def machine_state():
    """All that a lab may change. A device that is down shows noop until it has been up once."""
    return ["\n".join(sorted(map(str, Path("/run/netns").glob("*"))))] + [
        run(command).replace("qdisc noop", "qdisc noqueue") for command in (
            "ip -o link", "ip rule", "ip route show table all", "rdma link",
            "sysctl net.ipv4.conf.all net.ipv4.conf.default")]


def refused(words, status, *parts):
    result = attempt(["rocelab", *words])
    equal(result.returncode, status, f"the exit status, with {result.stderr!r}")
    for part in parts:
        check(part in result.stderr, f"{part!r} is not in {result.stderr!r}")


def start(*words):
    process = subprocess.Popen(["rocelab", *words], stdout=subprocess.PIPE,
                               stderr=subprocess.STDOUT, text=True)
    defer(process.__exit__, None, None, None)
    defer(process.kill)
    return process


def talk(name, program, to=""):
    """Return what the client said."""
    server = start("--lab", name, "exec", "h0", *program.format("-s").split())
    output = until(lambda: (result := attempt(
        f"rocelab --lab {name} exec h1 {program.format('-c')} {to} h0")).returncode == 0
        and result.stdout + " ", f"{program} in {name}", seconds=30, step=0.5)
    equal(server.wait(), 0, "the server's status")
    return output
