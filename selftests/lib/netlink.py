# SPDX-License-Identifier: GPL-2.0
"""Raw rtnetlink, for what rocectl would never send and for sampling faster than it starts."""

import re
import socket
import struct

from .system import ROOT

RTM_NEWLINK, RTM_GETLINK, RTM_NEWQDISC, RTM_GETQDISC = 16, 18, 36, 38
IFLA_LINKINFO, IFLA_INFO_KIND, IFLA_INFO_DATA = 18, 1, 2
NLMSG_ERROR = 2
REQUEST, ACK, ECHO, CREATE = 1, 4, 8, 0x400
NESTED = 0x8000
TCA_KIND, TCA_OPTIONS, TCA_STATS = 1, 2, 3
TC_H_ROOT = 0xffffffff


def _read_uapi():
    text = "".join(path.read_text() for path in (ROOT / "uapi/linux").glob("*.h"))
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    values = {}
    for body in re.findall(r"enum\s*\w*\s*{(.*?)}", text, re.S):
        number = -1
        for name, given in re.findall(r"(\w+)(?: = (\d+))?,", body):
            values[name] = number = int(given or number + 1)
    return values


UAPI = _read_uapi()


def attr(kind, payload=b""):
    kind = UAPI.get(f"ROCE_A_{kind}", kind)
    return struct.pack("HH", 4 + len(payload), kind) + payload + bytes(-len(payload) % 4)


def nest(kind, *members):
    return attr(UAPI.get(f"ROCE_A_{kind}", kind) | NESTED, b"".join(members))


def u32(kind, value):
    return attr(kind, struct.pack("I", value))


def u64(kind, value):
    return attr(kind, struct.pack("Q", value))


def attrs(data):
    found = {}
    while len(data) >= 4:
        length, kind = struct.unpack_from("HH", data)
        found[kind & ~NESTED] = data[4:length]
        data = data[(length + 3) & ~3:]
    return found


class Netlink:
    def __init__(self, netns, protocol=socket.NETLINK_ROUTE):
        self.sock = netns.socket(socket.AF_NETLINK, socket.SOCK_RAW, protocol)

    def talk(self, kind, flags, payload):
        """Return the errno, and the payloads of the replies before it."""
        self.sock.send(struct.pack("IHHII", 16 + len(payload), kind, REQUEST | ACK | flags, 1, 0)
                       + payload)
        replies = []
        while True:
            data = self.sock.recv(1 << 16)
            while data:
                length, kind = struct.unpack_from("IH", data)
                if kind in (NLMSG_ERROR, NLMSG_ERROR + 1):
                    return -struct.unpack_from("i", data, 16)[0], replies
                replies.append(data[16:length])
                data = data[(length + 3) & ~3:]


class RootQdisc(Netlink):
    def __init__(self, netns, dev):
        super().__init__(netns)
        self.ifindex = netns.ifindex(dev)

    def _header(self, handle=0):
        return struct.pack("IiIII", 0, self.ifindex, handle, TC_H_ROOT, 0)

    def request(self, options, flags=0, handle=0):
        """Send this TCA_OPTIONS attribute, and return the errno."""
        return self.talk(RTM_NEWQDISC, flags,
                         self._header(handle) + attr(TCA_KIND, b"roce\0") + options)[0]

    def attempt(self, options, flags):
        """The same, when even the socket may be out of memory."""
        self.sock.setblocking(False)
        try:
            return self.request(options, flags)
        except OSError as error:
            return error.errno
        finally:
            self.sock.setblocking(True)

    def attrs(self):
        return attrs(self.talk(RTM_GETQDISC, ECHO, self._header())[1][0][20:])

    def load(self):
        """Bytes sent, packets sent, and bytes waiting."""
        return struct.unpack_from("QI20xI", self.attrs()[TCA_STATS])


class WireLink(Netlink):
    def __init__(self, netns, dev):
        super().__init__(netns)
        self.header = struct.pack("4xi8x", netns.ifindex(dev))

    def request(self, data):
        """Send this as the payload of IFLA_INFO_DATA, and return the errno."""
        info = nest(IFLA_LINKINFO, attr(IFLA_INFO_KIND, b"rocewire\0"), nest(IFLA_INFO_DATA, data))
        return self.talk(RTM_NEWLINK, 0, self.header + info)[0]

    def attrs(self):
        link = attrs(self.talk(RTM_GETLINK, 0, self.header)[1][0][16:])
        return attrs(attrs(link[IFLA_LINKINFO])[IFLA_INFO_DATA])
