#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Labs past a kernel's limits. This runs the plain rocelab, to see the memory that it takes."""

import resource

from lib.ktap import LONG, case, contains, equal, main, note, within
from lib.lab import lab_file, lossless, refused, sim
from lib.measured import record
from lib.system import ROOT, run

GB = 10**9


def peak_bytes():
    """Of the largest run so far, so the cases come in the order of their limits."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024


@case(256 if LONG else 64)
def a_ring_among_many_gpus(gpus):
    result = sim("allreduce", f"servers={gpus // 8} gpus=8 sizes={'1gb' if LONG else '2mb'} "
                 "algorithm=ring count=1")
    row, = result["collectives"]
    note(f"{peak_bytes() / 1e6:.0f} MB, {result['machine']['run_ns'] / 1e9:.0f} s")
    equal([bool(row["times_ns"]), result["drops"], result["retransmits"]], [True, 0, 0])
    within(peak_bytes(), 0, 2 * GB, "the memory")
    record("large ring", run_ns=result["machine"]["run_ns"], memory_bytes=peak_bytes(),
           time_ns=row["time_ns"], busbw=row["busbw"])


@case(8192 if LONG else 1024)
def a_permutation_in_a_three_tier_clos(hosts):
    radix = 32 if LONG else 16
    path, half = ROOT / "selftests/bench/fat-tree.yaml", radix // 2
    settings = f"radix={radix} half={half} cores={half * half} size=16kb"
    equal(len(lossless(sim(path, settings)).times), hosts, "flows")
    note(f"{peak_bytes() / 1e6:.0f} MB")
    within(peak_bytes(), 0, 4 * GB * hosts // 8192, "the memory")
    refused(["check", path, "--vm", *(f"--set={word}" for word in settings.split())], 2,
            "limit of 409", "--sim")


@case()
def the_simulators_own_limits():
    def switch(hosts, more=""):
        return lab_file(f"topology: {{kind: switch, hosts: {hosts}}}\n{more}")

    def mesh(more):
        return lab_file(f"switches: [a0..255, b0..255]\nhosts: [h0..1]\nlinks:\n- [a0..254, b*]\n"
                        f"- [a255, b0..254]\n- [all, a0]\n{more}")

    refused(["check", switch(32768)], 1, "limit of 32768")
    refused(["check", mesh("- [a255, b255]\n")], 1, "limit of 131072")
    refused(["check", switch(4096, "traffic: {pattern: all-reduce, size: 8gb, algorithm: ring}")],
            1, "limit of 250000000")
    if LONG:
        contains(run(["rocelab", "check", switch(32767)]), "32767 hosts")
        contains(run(["rocelab", "check", mesh("")]), "131072 ports")


main(with_kernel=False)
