#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Servers in the simulator: collectives beside published figures, or a step of $AICB_WORKLOAD.

Usage: gpu_servers.py across | job
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from lib.measured import record  # noqa: E402
from measure import ROCELAB, clean_result, usage  # noqa: E402
from server_tables import ACROSS, BY_SIZE, SCALES  # noqa: E402


def simulate(topology: str, rest: str) -> tuple[Any, dict[str, float]]:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "lab.yaml").write_text(
            f"payload: 4096\ntopology: {{kind: rail, {topology}}}\n{rest}\n")
        used = usage([ROCELAB, "run", "--sim", "lab.yaml", "-o", "out"], work)
        return clean_result(work / "out"), used


def all_reduce(name: str, topology: str, algorithm: str, size: str) -> None:
    row, = simulate(topology, f"traffic: {{pattern: all-reduce, size: {size}, "
                              f"algorithm: {algorithm}, count: 1}}")[0]["collectives"]
    record(name, busbw=row["busbw"] / 8e9, algbw=row["algbw"] / 8e9)


def across() -> None:
    for name, (topology, algorithm, _, _) in ACROSS.items():
        all_reduce(name, topology, algorithm, "256mb")
    for size in BY_SIZE:
        all_reduce(size, "server: hgx-h200, servers: 1", "auto", size)


def job() -> None:
    path = json.dumps(str(Path(os.environ["AICB_WORKLOAD"]).absolute()))
    for scale in SCALES:
        result, used = simulate("server: hgx-a100, servers: 32",
                                f"jobs: {{workload: {path}, steps: 1, scale-down: {scale}}}")
        record(f"job {scale}", step_ns=result["step_ns"], network=result["network_share"], **used)


if __name__ == "__main__":
    if sys.argv[1:] not in (["across"], ["job"]):
        sys.exit(__doc__)
    {"across": across, "job": job}[sys.argv[1]]()
