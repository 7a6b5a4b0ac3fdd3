# SPDX-License-Identifier: GPL-2.0
"""Endless transfers, measured once all of them have started and settled."""

import time
from dataclasses import dataclass
from pathlib import Path

from .ktap import LONG, check, measured_interval, until
from .rdma import HOME, Meter, transfers

# ib_write_bw can only spin, and on the instruction clock every turn costs real time.
PROGRAM = "ib_write_bw" if LONG else "ib_send_bw -e"
PACKET_BITS = (1082 + 24) * 8


@dataclass
class Steady:
    busy: float
    mean_queue: float
    shares: list
    pauses: int
    paused: float  # the share of the time, for the average sender
    cpu: float  # the share of the time that the guest was not idle

    @property
    def fairness(self):
        """Jain's index."""
        return sum(self.shares) ** 2 / len(self.shares) / sum(share ** 2 for share in self.shares)

    def __str__(self):
        return (f"busy {self.busy:.3f}, mean queue {self.mean_queue / 1000:.0f} kB, "
                f"fairness {self.fairness:.3f}, {self.pauses} pauses for {self.paused:.3f}, "
                f"CPU {self.cpu:.2f}, shares " + " ".join(f"{share:.3f}" for share in self.shares))


def _idle_ns():
    return float(Path("/proc/uptime").read_text().split()[1]) * 1e9


def steady(fabric, pairs, rate, settle=3000, window=16000, program=PROGRAM):
    """The bottleneck is the first pair's receiver. Times are in packets at the link's rate."""
    senders = [Meter(HOME, sender.dev) for sender, _ in pairs]
    bottleneck = Meter(pairs[0][1].switch, pairs[0][1].port)
    # A READ's data goes from the server to the client.
    tests = transfers([pair[::-1] if "read" in program else pair for pair in pairs], program,
                      "-s 65536 -n 100000")
    until(lambda: all(sender.sample() > 10000 for sender in senders), "every sender", seconds=600)

    measured_interval(settle * PACKET_BITS / rate)
    pauses, paused_ns = fabric.total("xoff_events"), fabric.total("pause_sent_ns")
    began_ns, idle_ns = time.monotonic_ns(), _idle_ns()
    for sender in senders:
        sender.samples.clear()
        sender.sample()
    bottleneck.follow(window * PACKET_BITS / rate)
    for sender in senders:
        sender.sample()

    cpu = 1 - (_idle_ns() - idle_ns) / (time.monotonic_ns() - began_ns)
    paused = (fabric.total("pause_sent_ns") - paused_ns) / (time.monotonic_ns() - began_ns)
    check(all(test.running for test in tests), "a transfer ended early")
    return Steady(bottleneck.rate() / rate, bottleneck.mean_backlog(),
                  [sender.rate() / rate for sender in senders],
                  fabric.total("xoff_events") - pauses, paused / len(senders), cpu)
