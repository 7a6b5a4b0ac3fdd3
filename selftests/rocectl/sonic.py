#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""rocectl config load, of SONiC's config_db.json."""

import json
import re
from pathlib import Path

from lib import imports
from lib.imports import all_load_alike, attempt_load, column, devices, mapped
from lib.ktap import (case, check, contains, defer, equal, has, main, need_guest, note, scratch,
                      shared_file)
from lib.switch import Links

# In the older style: references in brackets, and keys that are lists and ranges.
OLD = {
    "PORT": {"Ethernet0": {"speed": "100000", "alias": "etp1", "pfc_asym": "on", "mtu": "9100"},
             "Ethernet4": {"speed": "25000"}, "Ethernet8": {"speed": "25000"}},
    "PORT_QOS_MAP": {"Ethernet0,Ethernet4": {"tc_to_queue_map": "[TC_TO_QUEUE_MAP|Q]",
                                             "pfc_enable": "3"},
                     "global": {"dscp_to_tc_map": "[DSCP_TO_TC_MAP|D]"}},
    "DSCP_TO_TC_MAP": {"D": {"26": "3", "48": "6", "10": "1"}},
    "TC_TO_QUEUE_MAP": {"Q": {"1": "2", "6": "7"}},
    "SCHEDULER": {"s": {"type": "STRICT"}, "w": {"type": "DWRR", "weight": "80", "pbs": "5"}},
    "WRED_PROFILE": {"W": {"ecn": "ecn_all", "green_min_threshold": "40000",
                           "green_max_threshold": "90000", "green_drop_probability": "20"}},
    "QUEUE": {"Ethernet0-8|0-3": {"scheduler": "[SCHEDULER|w]"},
              "Ethernet0,Ethernet4|3": {"wred_profile": "[WRED_PROFILE|W]"},
              "Ethernet0,Ethernet4|7": {"scheduler": "[SCHEDULER|s]"}},
    "BUFFER_POOL": {"ingress_lossless_pool": {"size": "9000000"}},
    "BUFFER_PROFILE": {"pg": {"size": "60000", "xoff": "41000", "xon_offset": "2500",
                              "dynamic_th": "-3"},
                       "lossy": {"size": "1000", "static_th": "50000"}},
    "BUFFER_PG": {"Ethernet0,Ethernet4|3-4": {"profile": "[BUFFER_PROFILE|pg]"}},
    "BUFFER_QUEUE": {"Ethernet0|0-1": {"profile": "[BUFFER_PROFILE|lossy]"}},
    "PFC_WD": {"Ethernet0": {"action": "forward", "detection_time": "400",
                             "restoration_time": "600"}},
    "VLAN": {"Vlan10": {"description": "the \u201cblue\u201d one"}},
}
TEXT = json.dumps(OLD, indent=1, ensure_ascii=False)
MAP = "--map etp1=p0,Ethernet4=p1"


def load(netns, text, flags=MAP):
    path = scratch() / "db.json"
    path.write_text(text)
    return netns.attempt(f"rocectl config load --sonic {flags} {path}")


@case()
def a_production_switch():
    path = shared_file("sonic/config_db.json")
    db, netns = json.loads(path.read_text()), Links(5).netns
    result = netns.attempt(f"rocectl config load --sonic {path} --map Ethernet*=p*")
    equal(result.returncode, 0, result.stderr)
    contains(result.stderr, "ignored tables:", "CABLE_LENGTH", "and 24 more", "mtu",
             "red_max_threshold")

    ports = netns.json("port show")
    equal([port["dev"] for port in ports], ["p0", "p4"])
    for port in ports:
        has(port, rate=40 * 10 ** 9, match="all",
            dscp_map=[int(db["DSCP_TO_TC_MAP"]["AZURE"][str(dscp)]) for dscp in range(64)])
        equal([(queue["pfc"], queue["weight"]) for queue in port["queues"][:7]],
              [(i in (3, 4), 15 if i in (3, 4) else 14) for i in range(7)])
        has(port["queues"][4], wred="ecn", wred_min=1 << 20, wred_max=2 << 20, wred_prob=5)
        has(port["queues"][0], alpha=8, reserved=1518)
    has(netns.json("switch show"), buffer=12766208)


@case(("48", "5", 48, 5), ("from-tc", "dynamic", 10, 2), ("0", "dynamic", 0, 0))
def packet_trimming(dscp_value, queue_index, dscp, queue):
    db, netns = json.loads(TEXT), Links(2).netns
    db["BUFFER_PROFILE"]["lossy"]["packet_discard_action"] = "trim"
    db["PORT_QOS_MAP"]["global"]["tc_to_dscp_map"] = "T"
    db["TC_TO_DSCP_MAP"] = {"T": {"8": "10"}}
    db["SWITCH_TRIMMING"] = {"GLOBAL": {"size": "256", "dscp_value": dscp_value, "tc_value": "8",
                                        "queue_index": queue_index}}
    report = imports.load(netns, json.dumps(db), MAP)
    first, second = netns.json("port show")
    equal(column(first, "trim")[:3] + column(second, "trim")[:1], [256 * bool(queue), 256, 0, 0])
    has(first["queues"][1], trim_dscp=dscp, trim_queue=queue)
    equal("queue 0 carries the trimmed packets" in report, not queue)


@case()
def older_references_lists_and_ranges():
    netns = Links(2).netns
    result = load(netns, TEXT)
    contains(result.stderr, "ignored tables: VLAN", "no device here: Ethernet8", "pbs",
             "headroom auto")
    first, second = netns.json("port show")
    has(first, rate=10 ** 11, pfc_asymmetric=True, watchdog="forward", watchdog_detect=4 * 10 ** 8,
        watchdog_restore=6 * 10 ** 8)
    has(second, rate=25 * 10 ** 9, watchdog="drop")
    has(first["queues"][1], limit=51000, reserved=1000)
    for port in first, second:
        equal({i: queue for i, queue in enumerate(port["dscp_map"]) if queue},
              {10: 2, 26: 3, 48: 7})
        has(port["queues"][2], weight=80, pfc=False)
        has(port["queues"][3], pfc=True, wred_min=40000, wred_max=90000, wred_prob=20, alpha=0.125,
            headroom=41000, reserved=19000, xon_offset=2500)
        has(port["queues"][4], pfc=False, wred="off")
        has(port["queues"][7], strict=True)

    for text in "\ufeff" + TEXT.replace("\n", "\r\n"), TEXT.replace('"40000"', "40000"):
        converted = load(netns, text, f"{MAP} --dry-run").stdout
        netns.rocectl("port del dev *")
        netns.run("rocectl config load -", converted)
        equal(netns.json("port show"), [first, second])
    load(netns, TEXT, f"{MAP} --rate 1gbit")
    has(netns.settings("p1"), rate=10 ** 9)


PORT = {"PORT": {"Ethernet0": {"speed": "10000"}},
        "PORT_QOS_MAP": {"Ethernet0": {"pfc_enable": "3"}}}
MARK = {"ecn": "ecn_all", "green_min_threshold": "50000", "green_max_threshold": "90000",
        "green_drop_probability": "20"}


def one_port(flags="", **tables):
    """Return its settings, the switch's and the report."""
    netns = devices("Ethernet0")
    db = {name: table for name, table in {**PORT, **tables}.items() if table}
    report = imports.load(netns, json.dumps(db), flags)
    return netns.settings("Ethernet0"), netns.json("switch show"), report


@case()
def without_a_port_table_the_ports_are_those_of_the_qos_map():
    port, _, _ = one_port("--rate 1gbit", PORT=None, DSCP_TO_TC_MAP={"D": {"26": "3"}},
                          PORT_QOS_MAP={"Ethernet0": {"dscp_to_tc_map": "D", "pfc_enable": "3"}})
    equal((port["rate"], mapped(port), port["queues"][3]["pfc"]), (10**9, {26: 3}, True))


@case()
def an_excerpt_without_its_maps_gets_the_profiles():
    port, _, report = one_port(
        PORT_QOS_MAP={"Ethernet0": {"dscp_to_tc_map": "AZURE", "pfc_enable": "3"}},
        QUEUE={"Ethernet0|3": {"wred_profile": "AZURE"}})
    equal((mapped(port), port["queues"][3]["wred"]), ({3: 3, 4: 4, 48: 6}, "ecn"))
    contains(report, "entries of DSCP_TO_TC_MAP but lacks it", "WRED_PROFILE but lacks it")


@case()
def a_deep_buffer_is_cut_with_a_note():
    _, switch, report = one_port(BUFFER_POOL={"ingress_lossless_pool": {"size": "4000000000"}})
    has(switch, buffer=1 << 30)
    contains(report, "ingress_lossless_pool size", "limit of 1gb")


@case()
def a_ninth_queue_matters_only_if_a_packet_can_reach_it():
    tables = {"TC_TO_QUEUE_MAP": {"Q": {"8": "8", "9": "9"}}, "DSCP_TO_TC_MAP": {"D": {"26": "3"}},
              "PORT_QOS_MAP": {"Ethernet0": {"dscp_to_tc_map": "D", "tc_to_queue_map": "Q"}}}
    contains(one_port(**tables)[2], "ignored class 8", "ignored class 9")
    tables["DSCP_TO_TC_MAP"]["D"]["5"] = "9"
    contains(attempt_load(devices("Ethernet0"), json.dumps(tables)).stderr,
             "DSCP_TO_TC_MAP|D 5: class 9 goes to queue 9")


@case(("card1", 77), ("card2", 33), (None, 77))
def a_chassis_has_the_queues_of_the_card(name, weight):
    port, _, report = one_port(
        DEVICE_METADATA=name and {"localhost": {"hostname": name, "asic_name": "Asic0"}},
        SCHEDULER={"1": {"type": "DWRR", "weight": "77"}, "2": {"type": "DWRR", "weight": "33"}},
        WRED_PROFILE={"mark": MARK},
        QUEUE={f"card{i}|asic0|Ethernet0|3": {"scheduler": i, "wred_profile": "mark"}
               for i in "12"})
    has(port["queues"][3], weight=weight, wred="ecn", wred_min=50000, wred_max=90000, wred_prob=20)
    contains(report, f"all line cards but {name or 'card1'}")


@case()
def the_pool_is_the_one_that_the_lossless_profile_names():
    _, switch, _ = one_port(
        BUFFER_POOL={"egress_pool": {"size": "2000000"}, "ingress_pool": {"size": "7000000"}},
        BUFFER_PROFILE={"pg": {"pool": "ingress_pool", "dynamic_th": "0"}},
        BUFFER_PG={"Ethernet0|3": {"profile": "pg"}})
    has(switch, buffer=7_000_000)


@case(("", 10**9, 10**8), ("--rate 50mbit", 5 * 10**7, 5 * 10**7))
def shapers_with(flags, rate, guarantee):
    port, _, report = one_port(
        flags, PORT_QOS_MAP={"Ethernet0": {"pfc_enable": "3", "scheduler": "cap"}},
        SCHEDULER={"cap": {"meter_type": "bytes", "pir": "125000000"},
                   "slow": {"type": "DWRR", "weight": "20", "cir": "12500000", "pir": "62500000"},
                   "pps": {"meter_type": "packets", "pir": "600"}},
        QUEUE={"Ethernet0|3": {"scheduler": "slow"}, "Ethernet0|0": {"scheduler": "pps"}})
    equal((port["rate"], column(port, "max_rate")), (rate, [0, 0, 0, 5 * 10**8, 0, 0, 0, 0]))
    has(port["queues"][3], min_rate=guarantee)
    contains(report, "fields of SCHEDULER: pir")


@case()
def the_watchdog_has_only_its_own_queues():
    port, _, _ = one_port(
        PORT_QOS_MAP={"Ethernet0": {"pfc_enable": "2,3,4,6", "pfcwd_sw_enable": "3,4"}},
        PFC_WD={"Ethernet0": {"action": "forward"}})
    equal([column(port, "pfc_watchdog")[i] for i in (2, 3, 4, 6)],
          ["off", "forward", "forward", "off"])


@case()
def absent_ports_bury_no_ignored_field():
    ports = [f"Ethernet{4 * i}" for i in range(512)]
    _, _, report = one_port(
        PORT={name: {"speed": "10000"} for name in ports},
        PORT_QOS_MAP={name: {"pfc_enable": "3", "tc_to_dscp_map": "M"} for name in ports},
        QUEUE={f"{name}|{i}": {} for name in ports for i in range(8)})
    contains(report, "and 505 more", "fields of PORT_QOS_MAP: tc_to_dscp_map")
    check(len(report) < 500, report)


@case()
def absent_ports_do_not_make_the_kernel_run_modprobe():
    need_guest("the path of modprobe is the whole machine's")
    netns, setting = devices("Ethernet0"), Path("/proc/sys/kernel/modprobe")
    log, helper = scratch() / "log", scratch() / "modprobe"
    helper.write_text(f'#!/bin/sh\necho "$@" >>{log}\n')
    helper.chmod(0o755)
    defer(setting.write_text, setting.read_text())
    setting.write_text(str(helper))

    netns.attempt("python3 -c 'import socket; socket.if_nametoindex(\"Ethernet8\")'")
    imports.load(netns, json.dumps({"PORT": {f"Ethernet{i}": {"speed": "10000"} for i in (0, 4)},
                                    "PORT_QOS_MAP": {"Ethernet0": {"pfc_enable": "3"}}}))
    equal(set(re.findall(r"Ethernet\d", log.read_text())), {"Ethernet8"}, "modules asked for")


@case()
def every_form_loads_alike():
    halves = [json.dumps(dict(list(OLD.items())[i::2]), indent=4) for i in (0, 1)]
    all_load_alike(Links(2).netns, json.dumps(OLD, indent=4), MAP, json.dumps(OLD),
                   "\n".join(halves),
                   f"admin@sonic:~$ show runningconfiguration all\n{TEXT}\nadmin@sonic:~$ ")


def buffers_for(qos, folder):
    """The samples' names differ in small ways, and a few have no partner."""
    model = qos.stem.removeprefix("qos-").replace("-c64", "-t1").replace("-d48c40", "")
    names = model, f"{model}-t0", model.replace("-remap", "-dynamic-remap"), f"{model}-dynamic"
    return [path for name in dict.fromkeys(names) for path in folder.glob(f"buffer*-{name}.json")]


@case()
def the_samples_of_sonic_buildimage():
    folder = shared_file("sonic-buildimage")
    pairs = [(qos, buffers) for qos in sorted(folder.glob("qos-*.json"))
             for buffers in buffers_for(qos, folder) or [None]]
    pairs += [(folder / "qos-arista7260.json", buffers) for buffers in
              sorted(set(folder.glob("buffer*.json")) - {buffers for _, buffers in pairs})]
    netns = devices(*(f"Ethernet{number}" for number in (0, 4, 8, 64, 128, 216)))
    for qos, buffers in pairs:
        text = qos.read_text() + (buffers.read_text() if buffers else "")
        result = attempt_load(netns, text, "--prune --rate 100gbit")
        equal(result.returncode, 0, f"{qos.name}, {buffers}: {result.stderr}")
        maps = json.loads(qos.read_text())["PORT_QOS_MAP"]
        for port in netns.json("port show"):
            equal(",".join(str(i) for i, pfc in enumerate(column(port, "pfc")) if pfc),
                  maps.get(port["dev"], {}).get("pfc_enable", ""), qos.name)
    note(f"{len(pairs)} loads")
    check(pairs, "no sample was found")


@case()
def a_wrong_file_names_line_and_cause_and_changes_nothing():
    netns = Links(2).netns
    for right, wrong, cause in (
            ('"90000"', '"90kb"', 'WRED_PROFILE|W green_max_threshold: "90kb" is not a whole'),
            ("[SCHEDULER|s]", "[SCHEDULER|t]", 'SCHEDULER has no entry "t"'),
            ('"pfc_enable": "3"', '"pfc_enable": "3,9"', "not a list of priorities"),
            ('"forward"', '"reboot"', 'unknown value "reboot"'),
            ('"weight": "80"', '"weight" "80"', "not JSON")):
        result = load(netns, TEXT.replace(right, wrong).replace("\n", "\r\n"))
        line = TEXT[:TEXT.index(right)].count("\n") + 1
        contains(result.stderr, f"db.json:{line}: ", cause)
    for text, flags, cause in (
            (TEXT, "", "--map Ethernet0="), (TEXT, "--map Eth0=p0", "no such port"),
            (TEXT, "--map Ethernet0=p9", "no such device"),
            (TEXT, "--map Ethernet0=p0,Ethernet4=p0", "twice"),
            (TEXT.replace('"90000"', '"9"'), MAP, "wred-max (9b)"),
            (TEXT[:-9], MAP, "not JSON"), ("[]", MAP, "object of tables")):
        result = load(netns, text, flags)
        check(result.returncode == 1 and cause in result.stderr, f"{cause}: {result.stderr}")
    equal(netns.json("port show"), [])


main()
