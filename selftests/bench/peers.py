#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Measure rocelab's backends beside two other simulators, whose programs are $NS3 and $HTSIM."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from lib.measured import record  # noqa: E402
from measure import (HERE, PAYLOAD, ROCELAB, Command, clean_result, for_each_link,  # noqa: E402
                     instructions, simulator_instructions, usage)

MIX = Path(os.environ.get("ROCE_SHARED", HERE.parents[2] / "shared")) / "ns3-mix"
CONFIG = "config-dcqcn.txt"
REPEATS = 5

# The flows of four-links.yaml.
PAIRS = (0, 4), (1, 5), (6, 2), (7, 3)


def expect_flows(program: str, finished: int, wanted: int) -> None:
    if finished != wanted:
        sys.exit(f"{program} finished {finished} of {wanted} flows, so its cost means nothing")


def htsim_instructions(program: Path, work: Path, packets: int) -> int:
    """In its own two-tier tree, with one of the flows' hosts under each leaf."""
    (work / "flows").write_text(f"Nodes 32\nConnections {len(PAIRS)}\n" + "".join(
        f"{4 * src}->{4 * dst} start 0 size {packets * PAYLOAD}\n" for src, dst in PAIRS))
    count = instructions([program, "-tm", "flows", "-tiers", "2", "-nodes", "32", "-strat",
                          "ecmp_host", "-paths", "1", "-mtu", str(PAYLOAD), "-linkspeed", "100000",
                          "-end", "1000"], work)
    expect_flows("htsim", (work / "output").read_text().count("finished at"), len(PAIRS))
    return count


def median_usages(commands: list[Command], work: Path) -> list[dict[str, float]]:
    """The commands take turns, so that a busy spell of the machine falls on all of them."""
    turns = [[usage(command, work) for command in commands] for _ in range(REPEATS)]
    return [sorted((turn[i] for turn in turns), key=lambda used: used["cpu_ns"])[REPEATS // 2]
            for i in range(len(commands))]


def the_mix(ns3: Path, work: Path) -> None:
    lab: Command = [ROCELAB, "run", "--ns3", "topology.txt", "flow.txt", CONFIG, "-o", "out"]

    for name in "topology.txt", "flow.txt", CONFIG:
        shutil.copyfile(MIX / name, work / name)
    (work / "trace.txt").write_text("0\n")

    ours, theirs = median_usages([[*lab, "--sim"], [ns3, CONFIG]], work)
    record("mix sim", **ours)
    record("mix ns3", **theirs)
    flows = len(clean_result(work / "out")["flows"])
    expect_flows("ns-3", (work / "fct.txt").read_text().count("\n"), flows)
    record("mix vm", **usage([*lab, "--vm"], work))
    guest = clean_result(work / "out")["machine"]
    record("mix kernel", wall_ns=guest["setup_ns"] + guest["run_ns"])


def main() -> None:
    ns3, htsim = (Path(os.environ[name]).resolve() for name in ("NS3", "HTSIM"))
    if missing := [path for path in (ns3, htsim, MIX / CONFIG) if not path.is_file()]:
        sys.exit(f"{missing[0]} is not a file")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        record("link", sim=for_each_link(simulator_instructions),
               htsim=for_each_link(lambda packets: htsim_instructions(htsim, work, packets)))
        the_mix(ns3, work)


if __name__ == "__main__":
    main()
