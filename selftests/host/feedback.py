#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Trailers and feedback on the wire: a host port as their sender, and as their receiver."""

from lib import dissect, frames
from lib.frames import (ACK, ASKS, CE, CNP, DOT1Q, MARKED, MAY_WAIT, NO_CNP, READ_MIDDLE, TELEMETRY,
                        TRIMMED, Frame)
from lib.ktap import (case, check, contains, equal, has, main, measured_interval, need_exact_clock,
                      until, within)
from lib.nic import Connection, Nic

# A frame of 1000 bytes has a datagram of 966, so four of them fill this window.
PATIENT = "rate 10mbit feedback-timeout 1000s"
WINDOW = f"{PATIENT} cc dctcp dctcp-window 3000"


def answer(nic, got, flags=0):
    nic.peer.send(*(frames.feedback(frame.data, flags) for frame in got))


@case(("dctcp", NO_CNP), ("timely", NO_CNP), ("hpcc", NO_CNP | TELEMETRY), ("nscc", NO_CNP),
      ("swift", NO_CNP), ("dcqcn", 0))
def data_gets_a_trailer_and_stays_valid(cc, flags):
    nic = Nic(f"{PATIENT} cc {cc} dcqcn-window 30kb")
    for connection in Connection(nic), Connection(nic, ipv6=True):
        for opcode in frames.WRITE_ONLY, READ_MIDDLE:
            connection.send(opcode=opcode)
            got, = nic.peer.expect(1)
            equal(got.data, frames.with_trailer(connection.outgoing(opcode=opcode), ASKS | flags,
                                                got.trailer[2:8]))
        connection.send(opcode=ACK, size=100)
        equal(nic.peer.expect(1)[0].trailer, b"", "of an ACK")


@case()
def tshark_still_sees_roce_and_plain_dcqcn_adds_nothing():
    nic = Nic(f"{PATIENT} cc hpcc")
    Connection(nic, tags=[(DOT1Q, 3, 10)]).send(psn=7)
    equal(dissect.tshark(nic.peer.expect(1), "ip.len", "udp.length", "infiniband.bth.psn"),
          [("1034", "966", "7")])
    nic.set("cc dcqcn")
    Connection(nic).send()
    equal(nic.peer.expect(1)[0].data, Connection(nic).outgoing())


@case()
def a_packet_with_no_room_for_one_goes_without():
    nic = Nic(WINDOW)
    nic.netns.ip("link set p0 mtu 1000")
    Connection(nic).send(size=1010)
    equal(nic.peer.expect(1)[0].trailer, b"")
    has(nic.stats(), feedback_unfit=1)


@case()
def the_window_waits_for_feedback():
    nic = Nic(WINDOW)
    connection = Connection(nic)
    connection.send(10)
    first = nic.peer.expect(4)
    has(connection.flow(), window=3000, in_flight=4 * 966, backlog_bytes=6 * 1008)

    Connection(nic, 18, 35, 50001).send()
    equal(nic.peer.expect(1)[0].qpn, 35, "another flow")
    answer(nic, first[:2])
    equal([frame.psn for frame in nic.peer.expect(2)], [4, 5])
    check(connection.flow()["rtt"], "no round trip was measured")

    nic.set("dctcp-window off")
    nic.peer.expect(4)
    has(nic.stats(), feedback_received=2, feedback_ignored=0, feedback_timeouts=0)


@case()
def a_mark_in_the_feedback_slows_dctcp():
    nic = Nic(WINDOW)
    connection = Connection(nic)
    connection.send(4)
    answer(nic, nic.peer.expect(4), MARKED)
    has(connection.flow(), rate=5_000_000, window=1500, in_flight=0)


@case()
def a_round_trip_is_measured_from_the_departure():
    need_exact_clock()
    nic = Nic(f"{PATIENT} cc swift")
    connection = Connection(nic)
    connection.send()
    got, = nic.peer.expect(1)
    measured_interval(1)
    answer(nic, [got])
    flow = connection.flow()
    within(flow["rtt"] / 1e9, 1, 1.2, "the round trip")
    equal(flow["swift_average_rtt"], flow["rtt"])
    contains(nic.netns.rocectl("flow show"), "window", "swift-target-rtt")


@case()
def wrong_feedback_is_counted_and_frees_nothing():
    nic = Nic(WINDOW)
    Connection(nic).send(10)
    got = nic.peer.expect(4)[0]
    future = got.trailer[:2] + (int.from_bytes(got.trailer[2:], "big") + 10**13).to_bytes(6, "big")
    trailers = [future, b"", got.trailer[:7], got.trailer + bytes(60), bytes(8),
                b"\x52\x81" + got.trailer[2:]]
    nic.peer.send(*(frames.feedback(got.data, trailer=trailer) for trailer in trailers),
                  frames.feedback(Connection(nic, theirs=99).outgoing(), trailer=got.trailer))
    equal(nic.peer.watch(), [])
    has(nic.stats(), feedback_received=7, feedback_ignored=7)


@case("dctcp", "hpcc", "nscc", "swift")
def a_silent_peer_gets_the_line_rate_until_it_answers(cc):
    nic = Nic(f"rate 10mbit base-rtt 3ms feedback-timeout 50ms cc {cc}")
    connection = Connection(nic)
    connection.send(200)
    got = nic.peer.expect(200)
    has(nic.stats(), feedback_timeouts=3, feedback_silent=1)
    has(connection.flow(), rate=10_000_000)

    nic.set("feedback-timeout 1000s")
    answer(nic, got[-1:])
    connection.send(50, psn=200)
    within(len(nic.peer.watch()), 0, 10, "packets once its peer has answered")


@case()
def a_peer_that_has_answered_is_waited_for_and_an_old_time_stops_nothing():
    nic = Nic("rate 10mbit feedback-timeout 10ms cc dctcp dctcp-window 3000")
    connection = Connection(nic)
    connection.send()
    got, = nic.peer.expect(1)
    nic.peer.send(frames.feedback(got.data, trailer=got.trailer[:2] + bytes(6)))
    has(connection.flow(), rtt=160_000_000)
    connection.send(15, psn=1)
    nic.peer.expect(15)
    check(nic.stats()["feedback_timeouts"] > 3 and not nic.stats()["feedback_silent"], nic.stats())


@case()
def hpcc_recovers_when_the_records_stop():
    nic = Nic(f"{PATIENT} cc hpcc hpcc-ai 1mbit")
    connection = Connection(nic)

    def round_trip(*record):
        connection.send()
        got, = nic.peer.expect(1)
        trailer = bytes([0x52, got.trailer[1] | len(record)]) + got.trailer[2:8] + b"".join(
            each.to_bytes(8, "big") for each in record).ljust(40, b"\0")
        nic.peer.send(frames.feedback(got.data, trailer=trailer))
        return connection.flow()["rate"]

    # A full link of 10mbit, with 256 kB waiting.
    rates = [round_trip(count << 44 | count << 24 | (13 << 6 | 32) << 12 | 18 << 6 | 38)
             for count in (0, 2000)]
    within(rates[1], 1e6, 3e6, "the slowed rate")
    equal([round_trip() - rates[1] for _ in range(2)], [1e6, 2e6])


@case()
def it_answers_for_an_upper_device_once_paired():
    nic = Nic()
    connection = Connection(nic)
    asking = frames.mac(9) + frames.with_trailer(connection.incoming(psn=1))[6:]
    nic.peer.send(asking)
    equal(nic.peer.watch(), [])
    connection.pair_as_receiver(psn=2)
    nic.peer.send(asking)
    nic.peer.expect(1)


@case()
def a_trimmed_request_causes_a_nak_once_all_before_it_has_come():
    def naks(*packets):
        for psn, opcode, length in packets:
            nic.peer.send(frames.resized(connection.incoming(psn=psn, opcode=opcode), length))
        return nic.stats()["trim_nacks"]

    nic = Nic()
    connection, write = Connection(nic), frames.WRITE_ONLY
    equal(naks((0, write, 1000), (1, write, 64)), 1)
    equal(naks((3, write, 64), (1, write, 1000)), 1)
    equal(naks((2, write, 1000)), 2)
    equal(naks((3, frames.READ, 1000), (9, write, 64)), 3, "after a READ")
    connection = Connection(nic, 18, 35, 50001)
    equal(naks((5, write, 64), (6, write, 64)), 3, "while a flow's first may be on their way")
    equal(naks((4, write, 1000)), 4)


@case("none", "dcqcn", "hpcc")
def any_host_port_answers(cc):
    nic = Nic(f"rate 10mbit cnp-interval 0 cc {cc}")
    for connection in Connection(nic), Connection(nic, ipv6=True):
        for flags, ecn, hops in (0, frames.ECT0, b""), (TELEMETRY | 2, CE, bytes(range(16))):
            asking = frames.with_trailer(connection.incoming(ecn=ecn), ASKS | NO_CNP | flags,
                                         b"abcdef", hops)
            nic.peer.send(asking)
            got, = nic.peer.expect(1)
            wanted = Frame(frames.feedback(asking, MARKED * (ecn == CE)))
            equal((got.data[:12], got.dscp, got.udp), (wanted.data[:12], 48, wanted.udp))
    has(nic.stats(), feedback_sent=4, ce_received=2, cnp_sent=0)


@case()
def it_answers_only_what_asks_and_notifies_who_wants_it():
    nic = Nic("rate 10mbit cnp-interval 0 feedback-dscp off")
    connection = Connection(nic).pair_as_receiver()
    nic.peer.send(frames.with_trailer(connection.incoming(psn=1), 0),
                  frames.resized(connection.incoming(psn=2), 1008))
    equal(nic.peer.watch(), [])
    nic.peer.send(frames.with_trailer(connection.incoming(psn=3, ecn=CE)))
    equal({(frame.is_roce and frame.opcode == CNP, frame.dscp) for frame in nic.peer.expect(2)},
          {(True, 48), (False, 26)})


@case()
def answers_wait_for_each_other_if_they_may():
    nic = Nic("rate 10mbit cc nscc base-rtt 20s")
    asking = frames.with_trailer(Connection(nic).incoming(), ASKS | MAY_WAIT)
    nic.peer.send(*[asking] * 20)
    equal([int.from_bytes(frame.udp[20:22], "big") for frame in nic.peer.expect(1)], [17 * 966])
    rest, = until(nic.peer.take, "the answer to the rest")
    equal(int.from_bytes(rest.udp[20:22], "big"), 3 * 966)


@case()
def a_trimmed_packet_is_reported_to_its_sender():
    nic = Nic(WINDOW)
    connection = Connection(nic)
    nic.peer.send(frames.resized(connection.incoming(opcode=READ_MIDDLE), 64))
    equal(nic.peer.expect(1)[0].udp[20:], bytes([3, 0xc6, TRIMMED]) + bytes(9))

    connection.send(4)
    got = nic.peer.expect(4)
    nic.peer.send(frames.feedback(got[0].data, TRIMMED, bytes(8)))
    has(connection.flow(), in_flight=3 * 966, rate=5_000_000)


@case()
def parameters_follow_the_link_until_they_are_set():
    def shown():
        return nic.netns.json("port show")[0]

    nic = Nic("rate 8mbit cc hpcc")
    has(shown(), base_rtt=32_768_000, hpcc_window=32768, hpcc_ai=16_000)
    check("swift_target" not in shown(), "another algorithm's defaults are shown")
    nic.netns.run("tc qdisc change dev p0 root roce base-rtt 1ms hpcc-ai 5kbit swift-beta 0.5")
    has(shown(), hpcc_window=1000, hpcc_ai=5000, swift_beta=0.5)
    contains(nic.netns.run("tc qdisc show dev p0"), "hpcc-ai 5kbit")

    saved = nic.netns.rocectl("config save")
    nic.set("hpcc-ai default rate 80mbit")
    has(shown(), hpcc_ai=160_000)
    contains(saved, "hpcc-ai 5kbit", "swift-beta 0.5")
    for options, cause in ("hpcc-stages 65", "hpcc-stages"), ("role switch hpcc-ai 1mbit", "host"):
        contains(nic.netns.attempt(f"rocectl port set dev p0 {options}").stderr, cause)


main()
