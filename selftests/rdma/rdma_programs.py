#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Stock RDMA programs finish behind host ports, on a link where they must be slowed.

Each host has a fast link and the switch slow ports, so one sender is enough to congest it.
"""

import time

from lib.ktap import (LONG, case, check, contains, equal, exact_clock, has, main, need_command,
                      need_guest, note, until, within)
from lib.rdma import HELD, HOME, Fabric, Perftest, finish, start


def two_hosts(host="", **options):
    fabric = Fabric(2, **options)
    fabric.add_ports(switch="rate 100mbit", host=f"rate 200mbit {host}")
    return fabric, *fabric.hosts


def check_clean(fabric):
    equal((fabric.total("drops"), HOME.total("drops"), fabric.retransmissions()), (0, 0, 0),
          "drops in the switch and the hosts, and retransmissions")


@case(("ib_write_bw", "ipv4"), ("ib_write_bw", "ipv6"), ("ib_send_bw", "ipv4"),
      ("ib_read_bw", "ipv4"))
def finishes(program, version):
    fabric, client, server = two_hosts(ipv6=version == "ipv6")
    Perftest(program, client, server, "-s 65536 -n 40").go().finish()
    check_clean(fabric)

    sender, receiver = (server, client) if program == "ib_read_bw" else (client, server)
    flow, = HOME.json(f"flow show dev {sender.dev}")
    back, = HOME.json(f"flow show dev {receiver.dev}")
    check(flow["cnp_received"] and flow["bytes"] > 40 * 65536, flow)
    equal((flow["src_qpn"], flow["dst_qpn"]), (back["dst_qpn"], back["src_qpn"]))
    equal(sender.stats()["cnp_received"], receiver.stats()["cnp_sent"])
    has(sender.stats(), rdma_dev=sender.rxe, retransmits=0, timeouts=0)
    contains(HOME.run(f"rocectl flow show dev {sender.dev}"), receiver.address, "alpha")


@case((HELD, "dcqcn", "RC", 20), ("1mbit", "none", "RC", 20), ("100kbit", "dcqcn", "UC", 20),
      ("2500kbit", "none", "UC", 250))
def a_program_ends_while_its_packets_are_held(rate, cc, service, messages):
    """After 50 s, Soft-RoCE would warn, free the queue pair, and then use it."""
    need_guest("a failure would crash the kernel")
    fabric = Fabric(2)
    fabric.add_ports(switch="rate 100mbit", host=f"rate {rate} cc {cc} watchdog off")
    client, server = fabric.hosts
    options = f"-c {service} -n {messages} -t {messages} -u 14"
    program = Perftest("ib_write_bw", client, server, options).go().processes[0]
    until(lambda: HOME.total("backlog_packets") >= 30, "its packets")

    began = time.monotonic()
    program.kill()
    program.wait()
    if exact_clock():
        within(time.monotonic() - began, 0, 20, "seconds until it has ended")
    check(HOME.total("backlog_packets"), "its packets have gone")
    HOME.rocectl(f"port set dev {client.dev} rate 200mbit")
    until(lambda: not HOME.total("backlog_packets"), "them to leave")


@case()
def sixty_four_queue_pairs():
    fabric, client, server = two_hosts()
    Perftest("ib_write_bw", client, server, f"-q 64 -s 16384 -n {100 if LONG else 8}").go().finish()
    check_clean(fabric)
    flows = HOME.json(f"flow show dev {client.dev}")
    equal(len({flow["src_qpn"] for flow in flows} - {None}), 64, "paired queue pairs")
    check(sum(bool(flow["cnp_received"]) for flow in flows) >= 32, "few of them were notified")


@case()
def rping_over_rdma_cm():
    need_command("rping")
    fabric, client, server = two_hosts()
    common = f"-a {server.address} -C 10 -S 30000 -V"
    listener = start(f"rping -s {common}")
    until(lambda: "LISTEN" in HOME.run("rdma resource show cm_id"), "rping's server")
    finish(start(f"rping -c -I {client.address} {common}"))
    finish(listener)
    check(fabric.total("roce_bytes") > 600_000, "the data did not cross the switch")
    check_clean(fabric)


@case()
def a_read_that_is_answered_all_at_once():
    """All of it waits in the responder's port. perftest makes five reads at least."""
    size = (64 if LONG else 4) << 20
    fabric, client, server = two_hosts(mtu=4200)
    Perftest("ib_read_bw", client, server, f"-e -s {size} -n 5").go().finish()
    check_clean(fabric)
    peak = server.stats()["queues"][3]["peak_bytes"]
    note(f"the responder held {peak} bytes")
    check(peak > size / 2, "the responder did not hold the read")


@case()
def a_full_host_queue_kills_no_queue_pair():
    """A message fits the queue, so each burst gets one ACK, however fast Soft-RoCE sends it."""
    fabric, client, server = two_hosts("queue 3 limit 20kb")
    HOME.rocectl(f"port set dev {client.dev} rate 20mbit")
    Perftest("ib_send_bw", client, server, "-e -s 8192 -n 20 -u 12").go().finish()
    stats = client.stats()
    check(stats["queues"][3]["drops_limit"] and stats["retransmits"], stats)
    equal(stats["retransmits"], client.counter("completer_retry_err"))

    HOME.rocectl("stats clear")
    has(client.stats(), retransmits=0, timeouts=0)


@case()
def a_timeout_is_reported():
    fabric, client, server = two_hosts()
    server.switch.ip(f"route add blackhole {server.address}")
    test = Perftest("ib_send_bw", client, server, "-e -s 1024 -n 5 -u 16").go()
    until(lambda: client.stats()["timeouts"], "a timeout")
    server.switch.ip(f"route del blackhole {server.address}")
    test.finish()


main()
