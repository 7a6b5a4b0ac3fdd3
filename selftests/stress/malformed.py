#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Netlink requests that are damaged, or that run out of memory half-way, change nothing."""

import collections
import ctypes
import errno
import os
import struct
import threading

from lib.debug import check_no_leak, fail_nth, failslab
from lib.ktap import DEBUG_KERNEL, LONG, case, check, contains, defer, equal, main, note, scope
from lib.netlink import (CREATE, TCA_KIND, TCA_OPTIONS, UAPI, Netlink, RootQdisc, WireLink, attr,
                         attrs, nest, u32, u64)
from lib.netns import Netns
from lib.nic import Connection, Nic
from lib.noise import noise, seeded
from lib.seeds import new_seed
from lib.switch import Links, Switch

NETLINK_GENERIC, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, DUMP = 16, 16, 3, 0x300
SYS_SETUID, NOBODY = 105, 65534
EDGES = [0, 1, 2, 3, 7, 8, 63, 64, 1000, 1 << 16, 1 << 29, 1 << 30, (1 << 32) - 1]


def some_attr(rng, last):
    kind = rng.randrange(last + 2)
    return rng.choice([
        u32(kind, rng.choice(EDGES)), u32(kind, rng.randrange(2)),
        u64(kind, rng.choice(EDGES) << rng.choice([0, 10, 32])),
        attr(kind, bytes(rng.choices([0, 3, 8, 255], k=rng.choice([0, 1, 8, 64, 65]))))])


def damaged(rng, data):
    """Leave it, cut it short or flip a bit."""
    at = rng.randrange(len(data) or 1)
    return rng.choice([data, data, data, data[:at],
                       data[:at] + bytes(b ^ 1 << rng.randrange(8) for b in data[at:at + 1])
                       + data[at + 1:]])


def some_request(rng):
    queue = nest("PORT_QUEUE", u32("QUEUE_INDEX", rng.randrange(9)),
                 some_attr(rng, UAPI["__ROCE_A_QUEUE_MAX"]))
    parameters = nest("PORT_CC_PARAMS", nest(rng.randrange(UAPI["__ROCE_A_CC_MAX"] + 1),
                                             some_attr(rng, 12)))
    members = rng.sample([queue, parameters, some_attr(rng, UAPI["__ROCE_A_PORT_MAX"]),
                          u32("PORT_ROLE", rng.randrange(2))], rng.randrange(1, 3))
    return nest(TCA_OPTIONS, damaged(rng, b"".join(members)))


@case()
def settings_under_traffic():
    rng, switch, results = seeded(), Switch(), collections.Counter()
    switch.netns.rocectl(f"switch set balance flowlet balance-seed {new_seed()} sfc on")
    qdisc = RootQdisc(switch.netns, "p1")
    with noise(switch.outside, ["e0", "e1"], rng):
        for _ in range(20_000 if LONG else 200 if DEBUG_KERNEL else 1000):
            before, request = qdisc.attrs()[TCA_OPTIONS], some_request(rng)
            error = qdisc.request(request)
            results[errno.errorcode.get(error, "accepted")] += 1
            check(not error or qdisc.attrs()[TCA_OPTIONS] == before, f"half of {request.hex()}")
    note(dict(results))
    equal(set(results), {"accepted", "EINVAL", "ERANGE"})

    switch.netns.run("tc qdisc replace dev p1 root roce")
    switch.netns.drain()
    equal(switch.total("ingress_backlog_bytes"), 0)


@case()
def wire_settings_under_traffic():
    rng, netns, results = seeded(), Netns(), collections.Counter()
    netns.ip(f"link add wa up type rocewire peer wb ber 1e-4 fec light retry on seed {new_seed()}",
             "link set wb up")
    wire = WireLink(netns, "wa")
    kinds = [UAPI[f"ROCEWIRE_A_{name}"] for name in
             "SPEED DELAY LOSS SEED DSCP DSCP_LOSS BER FEC FEC_DELAY RETRY".split()]

    def settings():
        return list(map(wire.attrs().get, kinds))

    with noise(netns, ["wa", "wb"], rng):
        for _ in range(20_000 if LONG else 200 if DEBUG_KERNEL else 1000):
            before = settings()
            request = damaged(rng, b"".join(some_attr(rng, UAPI["__ROCEWIRE_A_MAX"])
                                            for _ in range(rng.randrange(1, 3))))
            error = wire.request(request)
            results[errno.errorcode.get(error, "accepted")] += 1
            check(not error or settings() == before, f"half of {request.hex()}")
    note(dict(results))
    equal(set(results) - {"ENOTSUP"}, {"accepted", "EINVAL", "ERANGE"})


def header(command):
    return bytes([command, 1, 0, 0])


def generic(netns):
    genl = Netlink(netns, NETLINK_GENERIC)
    reply, = genl.talk(GENL_ID_CTRL, 0, header(CTRL_CMD_GETFAMILY) + attr(2, b"roce\0"))[1]
    return genl, struct.unpack("H", attrs(reply[4:])[1])[0]


@case()
def other_commands_under_traffic():
    rng, switch, outcomes = seeded(), Switch(), collections.Counter()
    genl, family = generic(switch.netns)
    ifindex, before = switch.netns.ifindex("p1"), switch.netns.json("port show")

    with noise(switch.outside, ["e0", "e1"], rng):
        for _ in range(60 if DEBUG_KERNEL else 300):
            for name, body in {
                "SWITCH_GET": rng.choice([b"", some_attr(rng, 12)]),
                "SWITCH_SET": some_attr(rng, UAPI["__ROCE_A_SWITCH_MAX"]),
                "PORT_CHECK": u32("CHECK_IFINDEX", ifindex) + some_request(rng),
                "HELD_GET": u32("HELD_IFINDEX", ifindex) + u32("HELD_QUEUE", rng.randrange(9)),
            }.items():
                error, _ = genl.talk(family, 0,
                                     header(UAPI[f"ROCE_CMD_{name}"]) + damaged(rng, body))
                outcomes[name, bool(error)] += 1
    equal(len(outcomes), 8, f"commands both accepted and refused, of {outcomes}")
    equal(switch.netns.json("port show"), before)
    switch.netns.drain()
    equal(switch.netns.json("switch show")["shared_used_bytes"], 0)


@case()
def refused_users_leave_root_its_explanation():
    users, links = 40, Links(1)
    port = header(UAPI["ROCE_CMD_PORT_CHECK"]) + u32("CHECK_IFINDEX", links.netns.ifindex("p0"))
    requests = [port + nest("CHECK_OPTIONS", nest("PORT_QUEUE", u32("QUEUE_INDEX", 1),
                                                  u32("QUEUE_WEIGHT", weight)))
                for weight in (300, 3000)]
    refused, finished, errors = threading.Barrier(users + 1), threading.Event(), []
    defer(finished.set)

    def user(genl, family):
        # The C library's setuid() would change every thread.
        ctypes.CDLL(None).syscall(SYS_SETUID, NOBODY)
        errors.append((os.geteuid(), *(genl.talk(family, 0, data)[0] for data in requests)))
        refused.wait()
        finished.wait()

    for _ in range(users):
        threading.Thread(target=user, args=generic(links.netns)).start()
    refused.wait()
    equal(errors, [(NOBODY, 0, errno.EINVAL)] * users)
    contains(links.netns.attempt("rocectl port add dev p0 queue 1 weight 2000").stderr,
             "weight (2000) must be from 1 to 1000")


@case()
def flow_dumps():
    rng, nic = seeded(), Nic()
    Connection(nic).pair_as_sender()
    genl, family = generic(nic.netns)
    good = header(UAPI["ROCE_CMD_FLOW_GET"]) + u32("FLOW_IFINDEX", nic.netns.ifindex("p0"))

    equal(genl.talk(family, DUMP, good[:4]), (errno.EINVAL, []))
    equal(genl.talk(family, DUMP, good[:4] + u32("FLOW_IFINDEX", 1)), (errno.ENODEV, []))
    outcomes = collections.Counter()
    for _ in range(100 if DEBUG_KERNEL else 500):
        error, flows = genl.talk(family, rng.choice([DUMP, DUMP, 0]),
                                 damaged(rng, good + rng.choice([b"", some_attr(rng, 20)])))
        outcomes[bool(error), len(flows)] += 1
    equal(set(outcomes), {(False, 1), (True, 0)})


@case("switch", "host", "change")
def each_allocation_fails_in(what):
    failslab()
    with scope():
        links = Links(1)
        if what == "change":
            links.netns.rocectl("port add dev p0")
        qdisc = RootQdisc(links.netns, "p0")
        request = nest(TCA_OPTIONS, u32("PORT_ROLE", what != "switch"), u32("PORT_MATCH", 1))

        def state():
            return [qdisc.attrs().get(kind) for kind in (TCA_KIND, TCA_OPTIONS)]

        before, refusals, reached, n = state(), 0, True, 0
        while reached:
            n += 1
            error, reached = fail_nth(n, lambda: qdisc.attempt(request, CREATE))
            if state() == before:
                check(error, f"allocation {n} failed silently")
                refusals += 1
                continue
            # Past the point of no return, only the kernel's notification can fail.
            equal(links.netns.settings("p0")["match"], "all")
            links.netns.rocectl("port del dev p0", *["port add dev p0"] * (what == "change"))
        note(f"{refusals} of {n} attempts were refused")
        check(refusals >= 3, "too few allocations were reached")
    check_no_leak()


main()
