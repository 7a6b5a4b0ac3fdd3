# SPDX-License-Identifier: GPL-2.0
"""Seeded traffic of every kind, sent from a thread for as long as a test needs it."""

import contextlib
import random
import socket
import struct
import threading
import time

from . import frames
from .seeds import new_seed
from .wire import PACKET_VNET_HDR, SOL_PACKET

PLAIN = bytes(10)
TCP_GSO = struct.pack("=BBHHHH", 1, 1, 54, 1000, 34, 16)

# Some of the traffic is for a router with this address, and for these networks behind it.
ROUTER, BEHIND = frames.mac(0x800), ("198.18.9.0/24", "2001:db8:9::/64")


def seeded():
    return random.Random(new_seed())


def _assortment(rng):
    """Connections among few addresses, so that pairs form and CNPs find their flows."""
    def one(to=None):
        src, dst = rng.sample(["198.18.0.2", "198.18.1.2"], 2)
        # A bridge floods both, but a broadcast causes no SFC message.
        to = to or rng.choice([frames.BROADCAST, frames.mac(0x701)])
        return frames.roce(
            to, frames.mac(0x700), src, dst, size=rng.choice([64, 300, 1400]),
            dscp=rng.choice([0, 26, 26, 26, 48]), ecn=rng.randrange(4), psn=rng.randrange(4),
            qpn=rng.randrange(2, 8), sport=rng.randrange(2), body=bytes(7) + b"\3",
            opcode=rng.choice([frames.WRITE_ONLY] * 4 + [frames.ACK, frames.READ_FIRST, frames.CNP,
                                                         frames.UD_SEND, rng.randrange(256)]))

    def to_a_host():
        """A host port answers only what is sent to its own address."""
        frame = one(frames.mac(rng.randrange(4)))
        trailed = frames.with_trailer(frame, rng.randrange(256), rng.randbytes(6), rng.randbytes(8))
        return rng.choice([frame, frames.resized(frame, 60), trailed,
                           frame[:6] + frames.feedback(trailed, rng.randrange(4))[6:]])

    def routed():
        address = rng.choice(["198.18.{}.2", "2001:db8:{}::2"])
        return frames.roce(ROUTER, frames.mac(0x700), address.format(0), address.format(9),
                           size=1400, sport=rng.randrange(8), qpn=rng.randrange(2, 4))

    def update():
        return frames.credit(rng.getrandbits(64), rng.getrandbits(64), rng.getrandbits(32),
                             rng.choice([3, 3, 8, 255]), rng.randrange(2))

    segment = bytes(12) + b"\x50\x10" + bytes(4006)
    tcp = frames.ethernet(frames.BROADCAST, frames.mac(0x700), 0x0800,
                          frames.ipv4(segment, "198.18.0.2", "198.18.1.2", 26 << 2, frames.TCP))
    return ([PLAIN + one() for _ in range(200)] + [TCP_GSO + tcp] * 4
            + [PLAIN + frames.BROADCAST + frames.mac(0x700)
               + frames.sfc(one(), rng.randrange(10**8))[12:] for _ in range(20)]
            + [PLAIN + to_a_host() for _ in range(80)]
            + [PLAIN + routed() for _ in range(80)] + [PLAIN + update() for _ in range(4)]
            + [PLAIN + frames.pause({3: quanta}) for quanta in (0, 50, 200, 1000)])


@contextlib.contextmanager
def noise(netns, devs, rng):
    """The devices may come and go meanwhile."""
    rng = random.Random(rng.random())
    assortment, done = _assortment(rng), threading.Event()
    sock = netns.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
    sock.setsockopt(SOL_PACKET, PACKET_VNET_HDR, 1)
    sock.setblocking(False)

    def send():
        while not done.is_set():
            start = time.monotonic()
            for frame in rng.sample(assortment, 10):
                with contextlib.suppress(OSError):
                    sock.sendto(frame, (rng.choice(devs), 0))
            # On a slow kernel, leave the test most of the time.
            done.wait(max(0.01, 2 * (time.monotonic() - start)))

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        sock.close()
