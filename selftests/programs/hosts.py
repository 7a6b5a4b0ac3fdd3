#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Under "rocelab exec" a program is on its host, whether or not the hosts share a namespace."""

import json
import signal

from lib.ktap import (case, check, contains, equal, main, need_command, quiet_interval, until,
                      within)
from lib.lab import lab_file, machine_state, refused, start
from lib.programs import (KINDS, NO_ISOLATION, SWITCH, await_server, job, on, pair, sent, up)
from lib.system import run

BYTES = 20000

# It prints where a TCP connection and three kinds of datagrams came from, and answers each.
SERVER = """
import socket
tcp = socket.create_server(("", 7000), family=socket.AF_INET6, dualstack_ipv6=True)
udp = socket.socket(type=socket.SOCK_DGRAM)
udp.bind(("", 7000))
link, peer = tcp.accept()
print(peer[0].removeprefix("::ffff:"), len(link.makefile("rb").read()))
for _ in range(3):
    peer = udp.recvfrom(9)[1]
    print(peer[0])
    udp.sendto(b"y", peer)
"""
CLIENT = f"""
import socket
with socket.create_connection(("h0", 7000)) as link:
    link.sendall(bytes({BYTES}))
to = (socket.gethostbyname("h0"), 7000)
for how in "sendto", "sendmsg", "connect":
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("", 0))
    if how == "connect":
        udp.connect(to)
        udp.send(b"x")
    elif how == "sendto":
        udp.sendto(b"x", to)
    else:
        udp.sendmsg([b"x"], [(socket.IPPROTO_IP, socket.IP_TOS, bytes(4))], 0, to)
    print(udp.recvfrom(9)[1][0])
"""


@case(*KINDS)
def it_has_its_name_and_only_its_address(kind):
    up(kind)
    equal(on("h2", "hostname"), "h2\n")
    equal(on("h2", "hostname", "-I").split(), ["198.19.0.2"])
    equal(on("h2", "getent", "ahostsv4", "h3").split()[0], "198.19.0.3")
    equal(on("h2", "rocelab", "exec", "h1", "hostname", "-I").split(), ["198.19.0.1"])
    equal(run(["rocelab", "rsh", "h3", "echo", "$(hostname)", "|", "tr h H"]), "H3\n")
    check(run("hostname") != "h2\n", "the machine has been renamed")


@case(*KINDS)
def tcp_and_udp_leave_from_its_address(kind):
    up(kind)
    server = start("exec", "h0", "python3", "-c", SERVER)
    await_server("h0", 7000)
    equal(on("h1", "python3", "-c", CLIENT).split(), ["198.19.0.0"] * 3, "who answered")
    equal(server.communicate()[0].split(), ["198.19.0.1", str(BYTES)] + ["198.19.0.1"] * 3)
    check(sent("h1") > BYTES and sent("h0") and not sent("h2"), "the hosts' ports disagree")
    contains(run("rocelab show"), "Fidelity: ok")


@case(*((kind, flags) for kind in KINDS for flags in ("", "-g 0", "-g 1")))
def ibv_rc_pingpong(kind, flags):
    need_command("ibv_rc_pingpong")
    up(kind)
    run(["bash", "-ec", pair(f"ibv_rc_pingpong -c -n 10 {flags}")])
    for host in "h0", "h1":
        within(sent(host, "roce_bytes"), 10 * 4096, 12 * 4096, f"RoCE at {host}")


@case(*KINDS)
def ibv_ud_pingpong(kind):
    need_command("ibv_ud_pingpong")
    up(kind)
    run(["bash", "-ec", pair("ibv_ud_pingpong -c -n 10 -s 1000")])
    check(min(sent("h0", "roce_bytes"), sent("h1", "roce_bytes")) > 10000, "it missed the ports")


@case()
def a_server_is_still_reached_by_localhost():
    up()
    run(["bash", "-ec", pair("ib_write_bw -F -n 5").replace("-n 5 h0", "-n 5 localhost")])
    check(sent("h1", "roce_bytes") > 5 * 65536, "it missed the port")


@case()
def isolated_hosts_leave_the_machine_alone():
    run("modprobe -a rdma_rxe ib_uverbs")
    before = machine_state()
    up("isolated")
    equal(machine_state()[1:4], before[1:4], "the machine's devices, rules and routes")
    equal(on("h1", "ls", "--ignore=bonding_masters", "/sys/class/net").split(), ["eth0", "lo"])

    servers = [start("exec", host, "ib_write_bw") for host in ("h0", "h1")]
    for host in "h0", "h1":
        await_server(host, 18515)
    run("rocelab down")
    equal([server.wait() for server in servers], [-signal.SIGKILL] * 2)
    until(lambda: machine_state() == before, "the machine to be as it was")


@case()
def a_run_has_isolated_hosts_wherever_they_work_and_up_has_not():
    result = job("rocelab exec h0 readlink /proc/self/ns/net")
    shares = run("readlink /proc/self/ns/net") in result.output
    equal(result["settings"]["isolate"], "off" if shares else "on")
    if shares:
        refused(["up", lab_file(SWITCH), "--set", "isolate=on"], 1, NO_ISOLATION)
    up()
    equal(on("h0", "readlink", "/proc/self/ns/net"), run("readlink /proc/self/ns/net"))


@case()
def a_timeout_is_stretched_within_patience_unless_the_lab_sets_it():
    for settings, seconds in ("dilation=10", 0.33), ("dilation=2000", 0.5), (
            "dilation=2000 timeout=33ms", 66):
        up(settings=settings)
        equal(int(on("h0", "printenv", "ROCELAB_TIMEOUT_NS")) / 1e9, seconds, settings)
        run("rocelab down")
    up(settings="dilation=100000")
    window_seconds = 4 * 128 * 1024 * 8 / 1e6
    check(int(on("h0", "printenv", "ROCELAB_TIMEOUT_NS")) / 1e9 > window_seconds, "it is too short")


def rdma_counter(host, name):
    shown = on(host, "sh", "-c", 'rdma -j statistic show link "$ROCELAB_RDMA_DEVICE/1"')
    return json.loads(shown)[0][name]


@case(*((kind, is_stretched) for kind in KINDS for is_stretched in (True, False)))
def a_queue_pair_sits_out_a_storm_by_its_stretched_timeout(kind, is_stretched):
    """Its own is 4 ms, after which Soft-RoCE sends all again."""
    up(kind, settings="dilation=2000 timeout=33ms")
    program = "ib_write_bw -F -n 5 -u 10".split()
    start("exec", "h0", *program)
    await_server("h0", 18515)
    run("rocelab fault pause-storm h0")
    plain = [] if is_stretched else ["env", "ROCELAB_TIMEOUT_NS=0"]
    client = start("exec", "h1", *plain, *program, "h0")
    until(lambda: rdma_counter("h1", "sent_pkts"), "the first packets")
    quiet_interval(0.1)
    equal(rdma_counter("h1", "completer_retry_err") == 0, is_stretched, "whether it only waited")
    if is_stretched:
        equal(client.poll(), None, "its status during the storm")
        run("rocelab fault clear")
        output, _ = client.communicate()
        equal(client.returncode, 0, output)


@case("real", "model")
def a_program_prints_the_rate_of_its_clock(clock):
    need_command("iperf3")
    up(settings="dilation=2000")
    equal(on("h1", "printenv", "ROCELAB_DILATION"), "2000\n")
    start("exec", "h0", "iperf3", "-s")
    await_server("h0", 5201)
    client = "iperf3 -J -c h0 -n 8M -l 16K -w 128K"
    result = json.loads(run(f"rocelab exec --clock {clock} h1 {client}"))
    within(result["end"]["sum_sent"]["bits_per_second"] / (100e9 if clock == "model" else 50e6),
           0.8, 1.05, "its rate, as a share of the link's")


main()
