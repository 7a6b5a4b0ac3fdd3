#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The scenario ultra-ethernet beside uet-htsim, whose program is $HTSIM_UEC, on its matrices."""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from lib.measured import record  # noqa: E402
from measure import ROCELAB  # noqa: E402
from peers import expect_flows, median_usages  # noqa: E402


def compare(htsim: Path, name: str, work: Path) -> None:
    matrix = htsim.parent / "connection_matrices" / f"{name}.cm"

    ours, theirs = median_usages([
        [ROCELAB, "run", "--sim", "ultra-ethernet", "--set", "hosts=128", "--matrix", matrix,
         "-o", "out"],
        [htsim, "-tm", matrix, "-end", "100000"]], work)

    result = json.loads((work / "out/result.json").read_text())
    flows = len(result["flows"])
    expect_flows("rocelab", flows - result["unfinished"], flows)
    record(f"{name} sim", last_ns=result["max_fct_ns"], **ours)

    ends = re.findall(r"finished at ([\d.]+)", (work / "output").read_text())
    expect_flows("htsim", len(ends), flows)
    record(f"{name} htsim", last_ns=1000 * max(map(float, ends)), **theirs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for each in "incast_128", "perm_128n_128c_2MB":
            compare(Path(os.environ["HTSIM_UEC"]).absolute(), each, Path(folder))
