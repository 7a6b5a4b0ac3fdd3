#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Gloo, and rdma-core's own tests."""

import gzip
import os
import re
import shutil
from pathlib import Path

from lib.ktap import LONG, Skip, case, check, defer, equal, main, need_guest, note, scope, scratch
from lib.programs import HOSTS, built, each_sent, job, sent, up
from lib.system import attempt, run

PYVERBS = Path(os.environ.get("ROCE_SERVICES") or "/")
FEW = ["test_addr", "test_cq_events"]
OTHERS_HARDWARE = ("test_mlx5", "test_efa", "test_cuda")


@case()
def gloo_all_reduce():
    """Its ranks send before their peers are ready, and so wait for a retransmission."""
    program, store = built("gloo_allreduce"), scratch()
    result = job("".join(f"rocelab exec {host} {program} {rank} 4 {store} & "
                         for rank, host in enumerate(HOSTS)) + "wait", settings="dilation=2000")
    equal(result.output.count(": 0 wrong values"), 4, result.output)
    each_sent(result, 3 * 65536)


def unpack_tests():
    source, folder = PYVERBS / "usr/share/doc/rdma-core/tests", scratch() / "tests"
    if not source.exists():
        raise Skip("python3-pyverbs is not installed")
    shutil.copytree(source, folder)
    for path in folder.glob("*.gz"):
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()))
    for path in folder.glob("test_*.py"):
        if path.name.startswith(OTHERS_HARDWARE) or not (LONG or path.stem in FEW):
            path.unlink()
    return folder


def passing(folder, *prefix):
    path = f"{folder.parent}:{PYVERBS}/usr/lib/python3/dist-packages"
    output = attempt([*prefix, "env", f"PYTHONPATH={path}", "python3", folder / "run_tests.py",
                      "-v"]).stderr
    note(" ".join(output.splitlines()[-3:]))
    return set(re.findall(r"^test\w+ \((\S+)\)(?:\n.*)? \.\.\. ok$", output, re.M)), output


@case("shared", "isolated")
def pyverbs_tests_that_pass_on_plain_soft_roce(kind):
    need_guest("plain Soft-RoCE is in the initial namespace")
    folder = unpack_tests()
    with scope():
        up(kind)
        in_lab, output = passing(folder, "rocelab", "exec", "h0")
        # They send to their own device, which an isolated host knows to be itself.
        check(sent("h0", "roce_bytes") or kind == "isolated", "nothing passed the port")

    run("ip link add plain type veth peer plain-peer")
    defer(run, "ip link del plain")
    run(["sh", "-ec", "sysctl -w net.ipv6.conf.plain.accept_dad=0; ip link set plain-peer up; "
         "ip addr add 198.18.0.1/24 dev plain; ip link set plain up; "
         "rdma link add plain type rxe netdev plain"])
    defer(run, "rdma link del plain")
    plain, _ = passing(folder)
    check(len(plain) >= 5, f"only {plain} pass without a lab")
    check(plain <= in_lab, f"{sorted(plain - in_lab)} fail in the lab: {output[-3000:]}")


main()
