#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""rocectl config load, of what mlnx_qos prints."""

from lib.imports import all_load_alike, attempt_load, column, devices, each_is_refused, load
from lib.ktap import case, contains, equal, has, main

OUTPUT = """DCBX mode: OS controlled
Priority trust state: dscp
dscp2prio mapping:
\tprio:0 dscp:07,06,05,04,03,02,01,00,
\tprio:3 dscp:31,30,29,28,27,26,25,24,
\tprio:6 dscp:48,
Cable len: 7
PFC configuration:
\tpriority    0   1   2   3   4   5   6   7
\tenabled     0   0   0   1   0   0   0   0
\tbuffer      0   0   0   1   0   0   0   0
tc: 0 ratelimit: unlimited, tsa: ets, bw: 30%
\t priority:  0
\t priority:  1
\t priority:  2
\t priority:  4
\t priority:  5
\t priority:  7
tc: 1 ratelimit: 2.5 Gbps, tsa: ets, bw: 70%
\t priority:  3
tc: 2 ratelimit: unlimited, tsa: strict
\t priority:  6
"""
PROMPT = "[root@gpu1 ~]# "


@case()
def it_becomes_a_host_port():
    netns = devices("eth2")
    contains(load(netns, OUTPUT, "--map eth2"), "ignored: Cable len", "ignored: DCBX mode")
    has(port := netns.settings("eth2"), role="host", trust="dscp",
        dscp_map=[3 if 24 <= dscp < 32 else 6 * (dscp == 48) for dscp in range(64)])
    equal(column(port, "pfc"), [i == 3 for i in range(8)])
    equal(column(port, "group"), [0, 0, 0, 1, 0, 0, 2, 0])
    has(port["queues"][3], weight=70, max_rate=25 * 10**8)
    has(port["queues"][4], weight=30, max_rate=0)
    has(port["queues"][6], strict=True)


@case()
def an_empty_output_is_named_as_that():
    contains(attempt_load(devices("eth2"), "", "--map eth2").stderr, "the file is empty")


@case()
def the_command_names_the_device_and_its_last_output_counts():
    netns, lossy = devices("eth2", "eth3"), OUTPUT.replace("0   1   0", "0   0   0")
    load(netns, f"{PROMPT}mlnx_qos -i eth2\n{lossy}{PROMPT}mlnx_qos -i eth3\n{lossy}"
                f"{PROMPT}mlnx_qos -i eth2 --pfc 0,0,0,1,0,0,0,0\n{OUTPUT}{PROMPT}")
    equal([netns.settings(dev)["queues"][3]["pfc"] for dev in ("eth2", "eth3")], [True, False])
    contains(attempt_load(netns, OUTPUT + lossy).stderr, "file:23: ", "of an unknown device")


@case()
def every_form_loads_alike():
    all_load_alike(devices("eth2"), OUTPUT, "--map eth2", OUTPUT.expandtabs(),
                   OUTPUT.replace("\t", ""), f"$ sudo mlnx_qos -i $DEV\n{OUTPUT}$ ")


@case()
def a_wrong_file_names_line_and_cause_and_changes_nothing():
    each_is_refused(devices("eth2"), OUTPUT, "--map eth2", ("dscp:48", "dscp:84", "from 0 to 63"),
                    ("0   0   0   1   0   0   0   0", "0   0   1", "each of 8"),
                    ("tsa: strict", "tsa: cbs", "strict, ets or vendor"),
                    ("2.5 Gbps", "fast", "ratelimit"))


main()
