#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""NVMe over RDMA between two hosts. The kernel has it only in the initial namespace."""

import random
from pathlib import Path

from lib.ktap import (LONG, Skip, case, check, defer, equal, main, need_command, quiet_interval,
                      scratch, until)
from lib.programs import on, sent, up
from lib.system import attempt, run

BYTES = 16 << 20 if LONG else 1 << 20
NQN = "nqn.2026-01.example:lab"
HOST = "47914791-0000-4000-8000-000000000001"
TARGET = "198.19.0.0"
NVMET = Path("/sys/kernel/config/nvmet")


def make(path, **attributes):
    path.mkdir()
    defer(path.rmdir)
    for name, value in attributes.items():
        (path / name).write_text(str(value))
    return path


def serve(disk):
    need_command("nvme")
    if attempt("modprobe -a nvmet-rdma nvme-rdma").returncode:
        raise Skip("this kernel has no NVMe over RDMA")
    if not NVMET.exists():
        run("mount -t configfs configfs /sys/kernel/config")
    run("modprobe loop")
    loop = run(f"losetup --find --show {disk}").strip()
    defer(run, f"losetup --detach {loop}")
    subsystem = make(NVMET / "subsystems" / NQN, attr_allow_any_host=1)
    make(subsystem / "namespaces/1", device_path=loop, enable=1)
    port = make(NVMET / "ports/1", addr_trtype="rdma", addr_adrfam="ipv4", addr_trsvcid=4420,
                addr_traddr=TARGET)
    (link := port / "subsystems" / NQN).symlink_to(subsystem)
    defer(link.unlink)


def connect(*flags):
    """Return the block device and the disk behind it."""
    up(settings="dilation=2000")
    disk = scratch() / "disk"
    disk.write_bytes(bytes(BYTES))
    serve(disk)
    on("h1", "nvme", "connect", "-t", "rdma", "-a", TARGET, "-n", NQN, "--hostid", HOST,
       "--hostnqn", f"nqn.2014-08.org.nvmexpress:uuid:{HOST}", *flags)
    defer(run, f"nvme disconnect -n {NQN}")
    device = until(lambda: next(Path("/dev").glob("nvme?n1"), None), "the block device")
    until(lambda: attempt(f"blockdev --getsize64 {device}").stdout == f"{BYTES}\n", "its size")
    return device, disk


@case()
def what_is_written_is_on_the_disk_and_is_read_back():
    device, disk = connect()
    data, back = scratch() / "data", scratch() / "back"
    data.write_bytes(random.Random(1).randbytes(BYTES))
    run(f"dd if={data} of={device} bs=256k oflag=direct conv=fsync")
    check(sent("h1", "roce_bytes") > BYTES > sent("h0", "roce_bytes"), "the write missed its port")
    run(f"dd if={device} of={back} bs=256k iflag=direct")
    check(sent("h0", "roce_bytes") > BYTES, "the read missed the target's port")
    check(data.read_bytes() == disk.read_bytes() == back.read_bytes(), "the data differ")
    equal([sent("h2"), sent("h3")], [0, 0], "bytes of the other hosts")


@case(True, False)
def the_keep_alive_outlasts_a_storm(is_dilated):
    """The storm takes 20 s. With its own keep-alive of 5, Linux gives up within three of them."""
    connect(*[] if is_dilated else ["--keep-alive-tmo=5"])
    state = next(Path("/sys/class/nvme").glob("nvme*/state"))
    run("rocelab fault pause-storm h0 --for 10ms")
    quiet_interval(19)
    equal(state.read_text() == "live\n", is_dilated, f"the state {state.read_text()}")


main()
