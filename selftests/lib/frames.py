# SPDX-License-Identifier: GPL-2.0
"""Quick builders and readers of frames. dissect.py checks them with Scapy and tshark."""

import socket
import struct
import zlib

ROCE_PORT, SFC_PORT = 4791, 47910
LINK_ETHERTYPE, MAGIC = 0x88b5, b"RoCE"
PFC_ADDRESS = bytes.fromhex("0180c2000001")
CREDIT_ADDRESS = bytes.fromhex("0180c200000e")
BROADCAST = b"\xff" * 6
NOT_ECT, ECT1, ECT0, CE = range(4)
TCP, UDP = 6, 17
WRITE_MIDDLE, WRITE_ONLY, READ, READ_FIRST, READ_MIDDLE, ACK = 0x07, 0x0a, 0x0c, 0x0d, 0x0e, 0x11
UC_SEND, UD_SEND, CNP = 0x24, 0x64, 0x81
ASKS, NO_CNP, TELEMETRY, MAY_WAIT = 0x80, 0x40, 0x20, 0x10
MARKED, TRIMMED = 1, 2
DOT1Q, DOT1AD = 0x8100, 0x88a8


def mac(number):
    return bytes([2, 0, 0, 0, number >> 8, number & 0xff])


def checksum(data):
    total = sum(struct.unpack(f"!{len(data) // 2}H", data))
    while total >> 16:
        total = (total & 0xffff) + (total >> 16)
    return struct.pack("!H", total ^ 0xffff)


def ipv4(payload, src, dst, tos, protocol, extra=b"", fragment=0x4000):
    head = struct.pack("!BBHHHBB", 0x45 + len(extra) // 4, tos, 20 + len(extra) + len(payload),
                       0, fragment, 64, protocol)
    tail = socket.inet_aton(src) + socket.inet_aton(dst) + extra
    return head + checksum(head + tail) + tail + payload


def ipv6(payload, src, dst, tos, protocol, extensions=(), hop_limit=64):
    """Each extension header is given by its protocol number, and is 8 bytes of padding."""
    for extension in reversed(extensions):
        payload, protocol = bytes([protocol, 0, 1, 4, 0, 0, 0, 0]) + payload, extension
    return (struct.pack("!IHBB", 6 << 28 | tos << 20, len(payload), protocol, hop_limit)
            + socket.inet_pton(socket.AF_INET6, src) + socket.inet_pton(socket.AF_INET6, dst)
            + payload)


def icrc(packet):
    """Of a packet with a plain IP header and without its last four bytes."""
    masked = bytearray(packet)
    if packet[0] >> 4 == 4:
        ones = (1, 8, 10, 11, 26, 27, 32)
    else:
        masked[0] |= 0x0f
        ones = (1, 2, 3, 7, 46, 47, 52)
    for offset in ones:
        masked[offset] = 0xff
    return struct.pack("<I", zlib.crc32(b"\xff" * 8 + masked))


def ethernet(dst, src, ethertype, payload, tags=()):
    """A tag is (TPID, PCP, VLAN)."""
    tagging = b"".join(struct.pack("!HH", tpid, pcp << 13 | vlan) for tpid, pcp, vlan in tags)
    return dst + src + tagging + struct.pack("!H", ethertype) + payload


def roce(dst_mac, src_mac, src, dst, size=1000, dscp=26, ecn=ECT0, psn=0, qpn=17,
         opcode=WRITE_ONLY, sport=49152, dport=ROCE_PORT, protocol=UDP, body=b"", tags=(), **ip):
    """A RoCE frame of this size, not counting tags and IP options."""
    build, ethertype, ip_len = (ipv6, 0x86dd, 40) if ":" in src else (ipv4, 0x0800, 20)
    body = body.ljust(size - 14 - ip_len - 24, b"\0")
    segment = (struct.pack("!HHHH", sport, dport, 24 + len(body), 0)
               + struct.pack("!BBHII", opcode, 0, 0xffff, qpn, psn & 0xffffff) + body)
    packet = build(segment + bytes(4), src, dst, dscp << 2 | ecn, protocol, **ip)[:-4]
    return ethernet(dst_mac, src_mac, ethertype, packet + icrc(packet), tags)


def vxlan(inner, vni):
    """A UDP datagram with this frame in it, always from the same port."""
    return struct.pack("!HHHHB3xI", 5000, 4789, 16 + len(inner), 0, 0x08, vni << 8) + inner


def pause(quanta, src=mac(0xfff), dst=PFC_ADDRESS, opcode=0x0101):
    """Quanta maps priorities to times."""
    body = struct.pack("!10H", opcode, sum(1 << prio for prio in quanta),
                       *(quanta.get(prio, 0) for prio in range(8)))
    return ethernet(dst, src, 0x8808, body.ljust(46, b"\0"))


def resized(frame, length):
    """A frame without tags, cut or grown to this length. Only IP's header says so."""
    data = bytearray(frame[:length].ljust(length, b"\0"))
    if Frame(frame).ethertype == 0x86dd:
        data[18:20] = struct.pack("!H", length - 54)
    else:
        data[16:18], data[24:26] = struct.pack("!H", length - 14), bytes(2)
        data[24:26] = checksum(data[14:34])
    return bytes(data)


def with_trailer(frame, flags=ASKS, stamp=bytes(6), hops=b""):
    trailer = bytes([0x52, flags]) + stamp + hops.ljust(40 if flags & TELEMETRY else 0, b"\0")
    head = resized(frame, len(frame) + len(trailer))[:len(frame) - 4]
    return head + icrc(head[14:]) + trailer


def _message(cause, message):
    """One of the project's own, back to the sender of a frame without tags or IP options."""
    ipv6_cause = Frame(cause).ethertype == 0x86dd
    family, at, size = (socket.AF_INET6, 22, 16) if ipv6_cause else (socket.AF_INET, 26, 4)
    src, dst = (socket.inet_ntop(family, cause[i:i + size]) for i in (at, at + size))
    udp = Frame(cause).udp[:2] + struct.pack("!HHH4s", SFC_PORT, 12 + len(message), 0, MAGIC)
    packet = (ipv6 if ipv6_cause else ipv4)(udp + message, dst, src, 48 << 2 | ECT0, UDP)
    return ethernet(cause[6:12], cause[:6], Frame(cause).ethertype, packet)


def sfc(cause, pause_ns, priority=3):
    return _message(cause, struct.pack("!B3xQB3x", 4, pause_ns, priority) + Frame(cause).udp[8:28])


def feedback(cause, flags=0, trailer=None):
    asked = Frame(cause)
    return _message(cause, struct.pack("!B3xIHBx", 5, asked.qpn, asked.udp_len, flags)
                    + (asked.trailer if trailer is None else trailer))


def credit(sent, limit, size, queue=3, query=False, dst=CREDIT_ADDRESS):
    body = struct.pack("!4sB3xQQIB?2x", MAGIC, 3, sent % 2**64, limit % 2**64, size, queue, query)
    return ethernet(dst, mac(0xfff), LINK_ETHERTYPE, body.ljust(46, b"\0"))


class Frame:
    """A frame that was received, with its time in seconds."""

    def __init__(self, data, time=0.0):
        self.data, self.time = data, time
        self.ip = 14
        while data[self.ip - 2:self.ip] in (b"\x81\x00", b"\x88\xa8"):
            self.ip += 4
        self.ethertype = self._number(self.ip - 2, 2)

    def _number(self, offset, length):
        return int.from_bytes(self.data[offset:offset + length], "big")

    @property
    def is_pause(self):
        return self.ethertype == 0x8808

    @property
    def quanta(self):
        return {prio: self._number(self.ip + 4 + 2 * prio, 2) for prio in range(8)
                if self.data[self.ip + 3] >> prio & 1}

    @property
    def tos(self):
        return self._number(self.ip, 2) >> (4 if self.ethertype == 0x86dd else 0) & 0xff

    @property
    def dscp(self):
        return self.tos >> 2

    @property
    def ecn(self):
        return self.tos & 3

    @property
    def _bth(self):
        return self.ip + (48 if self.ethertype == 0x86dd else 28)

    @property
    def udp(self):
        return self.data[self._bth - 8:]

    @property
    def udp_len(self):
        return self._number(self._bth - 4, 2)

    @property
    def trailer(self):
        return self.udp[self.udp_len:]

    @property
    def hops(self):
        """The switches' records, each as its clock, what was sent, what waits, and its rate."""
        return [((record >> 44) * 32, (record >> 24 & 0xfffff) * 32,
                 *((record >> at & 63) << (record >> at + 6 & 63) for at in (12, 0)))
                for record in struct.unpack_from(f"!{self.trailer[1] & 7}Q", self.trailer, 8)]

    @property
    def is_roce(self):
        return self.ethertype in (0x0800, 0x86dd) and self._number(self._bth - 6, 2) == ROCE_PORT

    @property
    def is_sfc(self):
        return self.ethertype in (0x0800, 0x86dd) and self._number(self._bth - 6, 2) == SFC_PORT

    @property
    def pause_ns(self):
        return self._number(self._bth + 8, 8)

    @property
    def is_credit(self):
        return self.ethertype == LINK_ETHERTYPE and self.data[18] == 3

    @property
    def credit(self):
        return dict(zip(("sent", "limit", "size", "queue", "query"),
                        struct.unpack_from("!QQIB?", self.data, 22)))

    @property
    def opcode(self):
        return self.data[self._bth]

    @property
    def qpn(self):
        return self._number(self._bth + 5, 3)

    @property
    def psn(self):
        return self._number(self._bth + 9, 3)

    @property
    def wire_bits(self):
        return (max(len(self.data), 60) + 24) * 8


def line_rate(frames):
    """The rate in bit/s at which these frames followed one another."""
    return sum(frame.wire_bits for frame in frames[:-1]) / (frames[-1].time - frames[0].time)
