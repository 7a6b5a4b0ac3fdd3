# SPDX-License-Identifier: GPL-2.0
"""A packet socket on a device: the far end of a link, played by the test."""

import contextlib
import errno
import functools
import os
import socket
import struct
import threading
import time
from pathlib import Path

from . import frames
from .ktap import (SO_TIMESTAMPNS, defer, equal, exact_clock, measured_interval, quiet_interval,
                   until)

ETH_P_ALL = 3
SOL_PACKET = 263
PACKET_STATISTICS, PACKET_AUXDATA, PACKET_VNET_HDR, PACKET_IGNORE_OUTGOING = 6, 8, 15, 23
SO_SNDBUFFORCE, SO_RCVBUFFORCE = 32, 33
TP_STATUS_VLAN_VALID = 1 << 4
SOFTNET_BACKLOG = 11
LONGEST = 0xffff

# Times count from here, so that a float holds their nanoseconds.
EPOCH = int(time.time())


def now():
    """On the clock of the frames that arrive."""
    return time.time() - EPOCH


def _backlogs_are_empty():
    with open("/proc/net/softnet_stat", "rb") as cpus:
        return not any(int(cpu.split()[SOFTNET_BACKLOG], 16) for cpu in cpus)


@functools.cache
def _ksoftirqd():
    """The kernel's first threads have low numbers, and never end."""
    return next(pid for pid in range(1, 100) if Path(f"/proc/{pid}").exists() and
                Path(f"/proc/{pid}/comm").read_text() == "ksoftirqd/0\n")


def _put_the_network_first():
    """A tick can take the CPU from ksoftirqd for the test, and the link stalls for milliseconds."""
    thread = _ksoftirqd()
    if os.sched_getscheduler(thread) == os.SCHED_OTHER:
        os.sched_setscheduler(thread, os.SCHED_FIFO, os.sched_param(1))
        defer(os.sched_setscheduler, thread, os.SCHED_OTHER, os.sched_param(0))


class Wire:
    def __init__(self, netns, dev, listen=True):
        if exact_clock():
            _put_the_network_first()
        self.sock = netns.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
        self.sock.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 1 << 28)
        self.sock.setsockopt(socket.SOL_SOCKET, SO_SNDBUFFORCE, 1 << 28)
        self.sock.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        self.sock.setsockopt(SOL_PACKET, PACKET_AUXDATA, 1)
        self.sock.setsockopt(SOL_PACKET, PACKET_IGNORE_OUTGOING, 1)
        self.sock.bind((dev, ETH_P_ALL if listen else 0))

    def send(self, *data):
        for frame in data:
            self.sock.send(frame)

    def offer(self, frame):
        """Send on a port's own device, which may drop it."""
        try:
            self.sock.send(frame)
        except OSError as error:
            equal(error.errno, errno.ENOBUFS)

    def pause(self, *priorities, quanta=LONGEST):
        self.send(frames.pause(dict.fromkeys(priorities or [3], quanta)))

    def resume(self, *priorities):
        self.pause(*priorities, quanta=0)

    def storm(self, seconds, *priorities, quanta=LONGEST, step=0.02):
        """Repeat a pause for this long."""
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.pause(*priorities, quanta=quanta)
            measured_interval(step)

    @contextlib.contextmanager
    def storming(self, *priorities, **how):
        done = threading.Event()

        def repeat():
            while not done.is_set():
                self.storm(0.01, *priorities, **how)

        thread = threading.Thread(target=repeat)
        self.pause(*priorities, quanta=how.get("quanta", LONGEST))
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def _next(self):
        data, notes, _, _ = self.sock.recvmsg(1 << 16, 256, socket.MSG_DONTWAIT)
        for level, _, value in notes:
            if level == socket.SOL_SOCKET:
                seconds, nanoseconds = struct.unpack("ql", value)
                continue
            status, tci, tpid = struct.unpack_from("I12xHH", value)
            if status & TP_STATUS_VLAN_VALID:
                data = data[:12] + struct.pack("!HH", tpid, tci) + data[12:]
        return frames.Frame(data, seconds - EPOCH + nanoseconds / 1e9)

    def take(self):
        """All that has arrived since the last call."""
        got = []
        try:
            while True:
                got.append(self._next())
        except BlockingIOError:
            _, lost = struct.unpack("II", self.sock.getsockopt(SOL_PACKET, PACKET_STATISTICS, 8))
            equal(lost, 0, "frames that the test's own socket lost")
            return got

    def watch(self, seconds=0.2):
        """The same, after this much more time. For frames that must come, expect()."""
        quiet_interval(seconds)
        return self.take()

    def expect(self, count, keep=lambda frame: not frame.is_pause):
        """Exactly this many frames arrive."""
        got = []

        def enough():
            got.extend(filter(keep, self.take()))
            return len(got) >= count

        until(enough, f"{count} frames")
        got.extend(filter(keep, self.watch(0.05)))
        equal(len(got), count, "frames")
        return got

    def pauses(self, seconds=0.05):
        """The pause frames since the last call, each as its map of priorities to times."""
        return [frame.quanta for frame in self.watch(seconds) if frame.is_pause]


class SynchronousWire(Wire):
    """The far end has handled a frame when send() returns.

    The kernel may leave a received frame to ksoftirqd. Frames from other wires queue behind it,
    but one that is sent on the port's own device would overtake it.
    """

    def send(self, *data):
        super().send(*data)
        until(_backlogs_are_empty, "the frames to be received", step=0.0001)
