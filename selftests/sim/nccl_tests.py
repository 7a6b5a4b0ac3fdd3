#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Bus bandwidths beside those of nccl-tests, and auto's choice. This runs the plain rocelab."""

from lib.ktap import LONG, case, check, main, near, note
from lib.lab import lab_file, lossless, sim
from lib.measured import record
from lib.servers import cluster

MEASURED = [("hgx-a100", "ring", 235), ("hgx-h100", "nvls", 480), ("hgx-h100", "ring", 370),
            ("hgx-b200", "ring", 682), ("hgx-b200", "nvls", 838)]


@case(*MEASURED[:None if LONG else 2])
def eight_gpus_reach(server, algorithm, gigabytes):
    row, = lossless(sim(cluster(f"{{pattern: all-reduce, size: {'1gb' if LONG else '256mb'}, "
                                f"algorithm: {algorithm}, count: 1}}", server)))["collectives"]
    record(f"busbw {server} {algorithm}", ours=row["busbw"] / 8e9, theirs=gigabytes)
    near(row["busbw"] / 8e9, gigabytes, 0.07, "the bus bandwidth")


LABS = {
    "rail": ("{kind: rail, servers: 3, gpus: 2}", "all-reduce", "ring, tree"),
    "switch": ("{kind: switch, hosts: 6}", "all-gather", "ring, pat"),
    "nvswitch": ("{kind: rail, server: hgx-h100, servers: 1, gpus: 4}", "reduce-scatter",
                 "ring, nvls"),
    "servers": ("{kind: rail, server: hgx-h100, servers: 2, gpus: 2}", "all-reduce",
                "ring, tree, nvls, nvls-tree, collnet-chain, collnet-direct"),
}


@case(*LABS)
def auto_is_within_a_tenth_of_the_best(name):
    topology, pattern, algorithms = LABS[name]
    for size in (2**power for power in range(12, 31 if LONG else 23, 2)):
        rows = lossless(sim(lab_file(
            f"payload: 4096\ntopology: {topology}\ntraffic: {{pattern: {pattern}, size: {size}, "
            f"algorithm: [{algorithms}], protocol: [LL, LL128, Simple], count: 1, gap: 1ms}}"
        )))["collectives"]
        chosen, best = (min(rows, key=lambda row: row[key]) for key in ("predicted_ns", "time_ns"))
        note(f"{size}: {chosen['algorithm']} {chosen['protocol']}, "
             f"{chosen['time_ns'] / best['time_ns']:.3f} of the best")
        check(chosen["time_ns"] <= 1.1 * best["time_ns"], f"{best} is better than {chosen}")


main(with_kernel=False)
