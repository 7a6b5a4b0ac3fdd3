# SPDX-License-Identifier: GPL-2.0
"""The tables of performance.md about GPU servers, with the published figures."""

from lib.measured import Measurements

from page import Rows
from tables import change, count, duration, megabytes, percent, seconds

# The topology, the algorithm, which bandwidth is meant, and what was published.
ACROSS = {
    "2 servers of 8 H100, `ring`": ("server: hgx-h100, servers: 2", "ring", "busbw", "330"),
    "The same, `nvls-tree`": ("server: hgx-h100, servers: 2", "nvls-tree", "busbw", "430"),
    "4 servers of 8 H100 or H200, `ring`":
        ("server: hgx-h100, servers: 4", "ring", "busbw", "320; 365 over EFA"),
    "Those with `nvls-tree`":
        ("server: hgx-h100, servers: 4", "nvls-tree", "busbw", "320; 310 over EFA"),
    "A ring through one NIC of 400G":
        ("server: hgx-h100, servers: 2, gpus: 1", "ring", "busbw", "46 to 48"),
    "Through one of 200G": ("server: hgx-a100, servers: 2, gpus: 1", "ring", "busbw", "24"),
    "A100 with SHARP and 4 NICs, algorithm bandwidth":
        ("server: hgx-a100, servers: 2, gpus-per-nic: 2", "collnet-chain", "algbw", "about 80"),
    "With 8 NICs": ("server: hgx-a100, servers: 2", "collnet-chain", "algbw", "about 110"),
}
BY_SIZE = {"32kb": 1.44, "256kb": 11.7, "1mb": 39.9, "8mb": 156, "64mb": 347, "1gb": 464}
SCALES = 512, 128


def bus_bandwidth(measured: Measurements) -> Rows:
    return [["Bus bandwidth, GB/s", "Measured", "Simulated", "Difference"]] + [
        ["`{}`, `{}`".format(*name.split()[1:]), count(run["theirs"]), count(run["ours"]),
         change(run["ours"] / run["theirs"], 1)] for name, run in sorted(measured.items())]


def across_servers(measured: Measurements) -> Rows:
    return [["Bus bandwidth, GB/s", "Published", "Simulated"]] + [
        [name, theirs, count(measured[name][kind])]
        for name, (_, _, kind, theirs) in ACROSS.items()]


def by_size(measured: Measurements) -> Rows:
    return [["8 H200, bus GB/s", *BY_SIZE],
            ["Published", *(f"{theirs:g}" for theirs in BY_SIZE.values())],
            ["Simulated", *(f"{measured[size]['busbw']:.3g}" for size in BY_SIZE)]]


def large_job(measured: Measurements) -> Rows:
    runs = {scale: measured[f"job {scale}"] for scale in SCALES}
    return [["256 GPUs, `scale-down`", "Step time", "Scaled up again", "Waiting for the network",
             "Wall time", "Memory"]] + [
        [str(scale), duration(run["step_ns"]), seconds(run["step_ns"] * scale),
         percent(run["network"]), seconds(run["wall_ns"]), megabytes(run["memory_bytes"])]
        for scale, run in runs.items()]
