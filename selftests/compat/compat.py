#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
# clock: real
"""What users' programs and files rely on stays as it is.

Each line in pins/ is a fact about the product that must still hold. New facts pass.
With ROCE_PIN=DIR they are added to the pins in DIR, as scripts/pin does. Nothing removes one.
"""

import json
import os
import re
import shutil
import socket
from pathlib import Path

from lib import frames
from lib.etcd import Etcd
from lib.events import Monitor
from lib.ktap import (case, check, defer, equal, has, main, need_command, need_guest, note, scratch,
                      until)
from lib.lab import lab, read_table, sim
from lib.mesh import Mesh
from lib.netns import InitialNetns, Netns
from lib.nic import Connection, Nic
from lib.programs import doubts, job, pair
from lib.servers import nccl, pci
from lib.switch import SLOW, Switch
from lib.system import ROOT, attempt, run
from lib.wire import Wire

DATA = ROOT / "selftests/compat"
KINDS = {bool: "boolean", int: "number", float: "number", str: "string"}


def pinned(name, facts):
    path, facts = DATA / "pins" / name, set(facts)
    adding = os.environ.get("ROCE_PIN")
    pins = set(path.read_text().splitlines() if path.exists() or not adding else [])
    broken = pins - facts - {fact.rpartition(" ")[0] for fact in facts}
    check(not broken, f"{name} no longer has:\n" + "\n".join(sorted(broken)))
    if adding:
        Path(adding, name).write_text("".join(f"{fact}\n" for fact in sorted(pins | facts)))
    elif facts - pins:
        note(f"{name} has {len(facts - pins)} new facts, which scripts/pin would add")


def leaves(value, path=""):
    if isinstance(value, dict):
        for key, member in value.items():
            yield from leaves(member, f"{path}.{key}")
    elif isinstance(value, list):
        for member in value:
            yield from leaves(member, f"{path}[]")
    else:
        yield path, value


def fields(label, value):
    """Each field's name, with its type unless it is null."""
    facts = {f"{label} {path} {KINDS.get(type(leaf), '')}".strip() for path, leaf in leaves(value)}
    check(facts, f"{label} printed nothing")
    return facts


def values(label, members, but=()):
    return {f"{label} {key} {json.dumps(value, sort_keys=True)}"
            for key, value in members.items() if key not in but}


def columns(path):
    return path.read_text().split("\n")[0].split(",")


def configured():
    netns = Netns()
    netns.ip(*(f"link add p{i} up type dummy" for i in range(4)))
    netns.run(f"rocectl config load {DATA}/ports.conf")
    return netns


@case()
def the_headers():
    """Every constant and every member's place, as the compiler sees them."""
    need_command("cc")
    headers = sorted((ROOT / "uapi/linux").glob("*.h"))
    text = re.sub(r"/\*.*?\*/", "", "".join(map(Path.read_text, headers)), flags=re.S)
    growing = re.findall(r"\b__(ROCE\w+_MAX)\b", text)
    strings = re.findall(r'#define (ROCE\w+)\s+(".*")', text)
    numbers = set(re.findall(r"\b(ROCE\w+)\b(?!\()", text)) - {*growing, *dict(strings)}
    for name, body in re.findall(r"^struct (\w+) {(.*?)^}", text, re.M | re.S):
        numbers.add(f"sizeof(struct {name})")
        for member in set(re.findall(r"(\w+)(?:\[\w+\])?;", body)) - {"reserved"}:
            numbers |= {f"offsetof(struct {name}, {member})",
                        f"sizeof(((struct {name} *)0)->{member})"}

    program = scratch() / "numbers"
    run(["cc", "-x", "c", "-", "-o", program, "-include", "stddef.h", "-include", "stdio.h",
         *(f"-include{header}" for header in headers)],
        "int main(void) {" + "".join(f'printf("{number} %lld\\n", (long long){number});'
                                     for number in numbers) + "}")
    pinned("uapi", [*run([program]).splitlines(), *map(" ".join, strings)])


@case()
def a_saved_configuration():
    def meaning():
        facts = values("switch", netns.json("switch show"))
        for port in netns.json("port show"):
            facts |= values(port["dev"], port, but=("dev", "queues"))
            for i in (0, 3, 4, 5, 7) if port["dev"] == "p0" else (0, 3, 7):
                facts |= values(f"{port['dev']} queue {i}", port["queues"][i])
        return facts

    netns = configured()
    pinned("ports.conf", facts := meaning())
    saved = netns.run("rocectl config save")
    netns.rocectl("port del dev p*")
    netns.run("rocectl config load -", saved)
    equal(meaning() ^ facts, set(), "what saving and loading changed")


@case()
def a_saved_configuration_gains_tunnels_and_the_control_queue():
    """The file was written before either, and p2 has only a rate."""
    netns = configured()
    inner = frames.roce(frames.mac(1), frames.mac(0), "198.18.0.2", "198.18.1.2")
    vxlan = frames.vxlan(inner, 100)
    outer = frames.ipv4(vxlan, "198.19.0.1", "198.19.0.2", 26 << 2, socket.IPPROTO_UDP)
    Wire(netns, "p2", listen=False).send(*(
        frames.ethernet(frames.mac(1), frames.mac(0), *frame)
        for frame in ((0x0800, outer), (0x0806, bytes(46)))))
    netns.drain()
    has(netns.queue("p2"), roce_packets=1)
    has(netns.queue("p2", 7), other_packets=1)


@case()
def json_of_a_diff_a_bond_and_delays():
    netns = configured()
    netns.ip("link add b0 type bond", "link set p2 down", "link set p2 master b0")
    netns.rocectl("port set dev p2 delay-histogram on accept no-ecn", "switch set accept mtu")
    facts = fields("rocectl stats show", netns.json("stats show dev b0"))
    facts |= fields("rocectl port show", [{"accept": netns.settings("p2")["accept"]}])
    diff = json.loads(netns.run("rocectl -j config diff -",
                                "version 1\nswitch buffer 12mb\nport p2 rate 2gbit"))
    pinned("fabric.json", {fact for fact in facts if "queues[]" not in fact or "delay" in fact} |
           fields("rocectl config diff", diff))


@case()
def json_of_settings_and_counters():
    netns = configured()
    netns.ip("link add w0 type rocewire peer w1 loss 1% dscp-loss 1% ber 1e-9 fec light retry on")
    facts = fields("ip", json.loads(netns.run("ip -j -d link show w0"))[0]["linkinfo"])
    for command in "port show", "switch show", "stats show":
        facts |= fields(f"rocectl {command}", netns.json(command))
    # The other fields are tc's own, and so is whether it has JSON for classes.
    facts |= fields("tc qdisc", [{key: qdisc[key] for key in qdisc.keys() & {"options", "xstats"}}
                                 for qdisc in json.loads(netns.run("tc -j -s qdisc show"))])
    pinned("settings.json", facts)


@case()
def each_congestion_control():
    nic, facts = Nic(), set()
    for cc in "dctcp", "timely", "hpcc", "nscc", "swift":
        nic.set(f"cc {cc}")
        Connection(nic).send()
        facts |= values(cc, {key: value for key, value in nic.netns.settings("p0").items()
                             if key.startswith(cc)})
        facts |= fields("rocectl flow show", nic.flows())
    pinned("congestion.json", facts)


@case()
def the_plots_and_settings_of_a_lossy_fabric():
    result, top = sim("ultra-ethernet", "size=20kb"), scratch()
    run(["rocelab", "compare", result.directory, "-o", top])
    plots = [*result.directory.glob("plot-slowdown-by*.csv"),
             *result.directory.glob("plot-queue-depth.csv"), *top.glob("plot-*.csv")]
    pinned("plots.csv", {f"{path.name} {','.join(columns(path))}" for path in plots} | values(
        "settings", {key: result["settings"][key] for key in ("recovery", "entropy")}))


@case()
def json_of_soft_roce():
    need_guest("this adds an RDMA device")
    home = InitialNetns()
    run("modprobe rdma_rxe")
    home.ip("link add roce-compat up type dummy")
    defer(attempt, "ip link del roce-compat")
    run("rdma link add roce-compat type rxe netdev roce-compat")
    defer(attempt, "rdma link del roce-compat")
    home.rocectl("port add dev roce-compat role host rate 1gbit")
    stats = {**home.stats("roce-compat"), "queues": []}
    pinned("soft-roce.json", fields("rocectl stats show", [stats]))


@case()
def json_of_diagnosis():
    mesh = Mesh(2, 2, options=f"{SLOW} watchdog off")
    facts = fields("rocectl probe", mesh.outside.json("probe dev h0 --interval 10s"))
    mesh.set("rate 100kbit")
    mesh.wires[2].pause()
    mesh.switches[1].rocectl("port set dev west queue 3 xon 1kb wred-min 2kb wred-max 3kb xoff 4kb")
    mesh.send(0, 2, 20)
    mesh.send(1, 3, 200)
    causes = until(lambda: [cause for cause in mesh.outside.json("why --all") if cause["victims"]],
                   "a victim")
    facts |= fields("rocectl why", causes)
    facts |= fields("rocectl flow show", mesh.outside.json("flow show"))
    facts |= fields("rocectl check",
                    json.loads(mesh.outside.attempt("rocectl -j check --all").stdout))
    pinned("diagnosis.json", facts)


@case()
def json_of_a_wait_for_credit():
    switch = Switch(options=f"{SLOW} watchdog off")
    switch.set("p1", "queue 3 credit 32kb")
    switch.send(0, 1, 5)
    causes = until(lambda: switch.netns.json("why"), "a cause")
    pinned("credit.json", fields("rocectl why", causes))


@case()
def json_of_events():
    switch = Switch(options=f"{SLOW} watchdog off queue 3 headroom 10000")
    monitor = Monitor(switch.netns)
    switch.wires[1].pause()
    switch.send(0, 1, 150)
    monitor.wait("drop")
    switch.set("p1", "watchdog drop watchdog-detect 50ms watchdog-restore 50ms")
    for kind in "xoff", "storm", "xon", "restore":
        monitor.wait(kind)
    pinned("events.json", set().union(*(fields(f"rocectl monitor {event['event']}", event)
                                        for event in monitor.events())))


@case("listed", "clos", "rail")
def a_lab_file(name):
    result = lab(DATA / f"{name}.yaml", trusted=False)
    facts = {f"port {port['node']} {port['port']} {port['rate']}" for port in result["ports"]}
    facts |= {f"flow {i} " + " ".join(str(flow[key]) for key in (
        "src", "dst", "bytes", "start_ns", "ideal_ns")) for i, flow in enumerate(result["flows"])}
    facts |= {f"{len(result[part])} {part}" for part in ("ports", "flows")}
    has(result, version=1, unfinished=0)
    if name != "listed":
        pinned(f"{name}.yaml", facts)
        return

    settings = result["settings"]
    facts |= values("setting", settings, but=("ports", "switches"))
    facts |= {f"buffer {switch['node']} {switch['buffer']}" for switch in settings["switches"]}
    facts |= {f"options {port['node']} {port['port']} {port['watchdog']} "
              f"{port['queues'][3]['wred_min']} {port['queues'][3]['wred_prob']}"
              for port in settings["ports"] if port["role"] == "switch"}
    pinned(f"{name}.yaml", facts)
    check(result.counter("xoff_received", "s1", "h2"), "the storm")
    check(result.counter("roce_packets", "s2", "s1"), "the route")

    # Only counters that are not 0 are there, under the names of "rocectl stats".
    ports = [{**port, "counters": {"tx_packets": 0}} for port in result["ports"]
             if "tx_packets" in port["counters"]]
    facts = fields("result.json", {**result, "ports": ports,
                                   "fidelity": {**result["fidelity"], "doubts": None}})
    for table in "queues.csv", "flows.csv", "pauses.csv":
        facts |= {f"{table} {i} {column}"
                  for i, column in enumerate(columns(result.directory / table))}
    pinned("result.json", facts)


@case()
def the_columns_of_a_sweep():
    need_guest("a lab makes namespaces")
    top = scratch()
    run(f"rocelab run incast --set size=4kb --sweep senders=2 -o {top}")
    pinned("sweep.csv", columns(top / "sweep.csv"))


@case()
def the_result_of_a_simulated_run():
    result = sim("deadlock", "watchdog=off")
    parts = {part: result[part] for part in ("machine", "stall", "unrouted_drops")}
    pinned("simulated.json", fields("result.json", {**parts, "fidelity": result["fidelity"]}) |
           values("machine", {"backend": result["machine"]["backend"]}) |
           values("stall", {"cause": result["stall"]["cause"]}))


@case()
def a_lab_file_with_servers_and_jobs():
    result = sim(DATA / "servers.yaml")
    facts = fields("result.json",
                   {key: result[key] for key in ("jobs", "step_ns", "network_share")})
    facts |= {f"node {port['node']}" for port in result["ports"]}
    facts |= {f"algorithm {row['algorithm']}" for row in result["collectives"]}
    facts |= {f"group {row['group']}" for job in result["jobs"] for row in job["collectives"]}
    facts |= {f"activity {span['activity']}" for span in result["jobs"][0]["timeline"]}
    facts |= {f"plot-timeline-1.csv {column}"
              for column in columns(result.directory / "plot-timeline-1.csv")}
    pinned("servers.yaml", facts)


@case()
def json_of_topo():
    nic = pci("nic", 3, '<nic><net name="a" speed="1"/></nic>')
    slow = nccl(pci("switch", 1, pci("gpu", 2, width=8), nic) + pci("gpu", 4), pci("gpu", 5))
    shown, found = (json.loads(attempt(f"rocectl -j topo {verb} --nccl -", slow).stdout)
                    for verb in ("show", "check"))
    pinned("topo.json", fields("topo show", shown) | fields("topo check", found)
           | {f"kind {finding['severity']} {finding['kind']}" for finding in found})


@case()
def a_run_of_a_command():
    """A host also talks to itself, so that there is a doubt however fast the machine is."""
    write = "ib_write_bw -F -n 5"
    result = job(f'{pair(write)}; {pair(write, "h2", "h2")}; '
                 'rocelab exec h0 env >"$ROCELAB_FILES/env"')
    check("h2 talked to itself" in doubts(result), "it was not doubted")
    parts = {part: result[part] for part in (
        "command", "hosts", "queue_pairs", "rdma_ns", "rdma_bytes", "goodput", "fidelity")}
    names = re.findall(r"^ROCELAB_\w+", (result.directory / "files/env").read_text(), re.M)
    private = {"ROCELAB_FAMILY", "ROCELAB_HOSTS", "ROCELAB_TIMEOUT_NS"}
    pinned("command.json", fields("result.json", parts) |
           {f"variable {name}" for name in set(names) - private})


@case()
def the_parts_of_a_sweep():
    top = scratch()
    run(f"rocelab run incast --sim --sweep cc=what,none --jobs 2 --part 1/1 -o {top}/new")
    pinned("part.json", fields("part.json", json.loads((top / "new/part.json").read_text())))

    shutil.copytree(top / "new/run-002", top / "stored/run-002")
    shutil.copy(DATA / "part.json", top / "stored")
    run(f"rocelab report {top}/stored -o {top}/joined")
    stored = json.loads((DATA / "part.json").read_text())["runs"]
    refused, done = read_table(top / "joined/sweep.csv")
    has(refused, cc="what", status="refused", reason="'" + stored[0]["refusal"])
    has(done, cc="none", status="ok", mean_fct_ns=str(stored[1]["result"]["mean_fct_ns"]))


@case()
def a_lab_file_of_a_cluster():
    result = lab(DATA / "cluster.yaml", trusted=False)
    parts = {part: result[part] for part in ("collectives", "uplinks", "uplink_imbalance")}
    pinned("cluster.yaml", fields("result.json", parts) | values(
        "setting", result["settings"], but=("ports", "switches", "dilation")) | {
        " ".join(str(row[key]) for key in ("collective", "algorithm", "protocol", "ranks", "bytes"))
        + f" {len(row['times_ns'])}" for row in result["collectives"]})


@case()
def a_healthd_file_and_a_value_in_etcd():
    def ask(command):
        return json.loads(run(f"roce-healthd -c {file} -j {command}"))

    def routes():
        return {"route " + " ".join(str(route.get(key)) for key in (
            "table", "dst", "gateway", "dev")) for route in json.loads(
                netns.run("ip -j route show table all protocol 90"))}

    netns, file = Netns(), shutil.copy(DATA / "healthd.yaml", scratch())
    netns.ip("link set lo up", "link add rail up type dummy", "link add dom up type dummy")
    netns.rocectl("port add dev dom rate 1gbit")
    etcd, value = Etcd(netns).start(), (DATA / "score.json").read_text().strip()
    etcd.put("/sch_roce/health/v1/leaf0", value)
    netns.start(f"roce-healthd -c {file} run")
    own = until(lambda: etcd.get("/sch_roce/health/v1/dom0"), "the agent's score")
    until(lambda: {f"route 100 198.19.1.{i} 169.254.1.2 dom" for i in (0, 1)} <= routes(),
          "leaf0 to be avoided")

    shown, explained = ask("show"), ask("explain s0g0 s1g1")
    score, = (score for score in shown["scores"] if score["name"] == "leaf0")
    rules = {f"rule {rule['priority']} {rule.get('iif')} {rule['table']}"
             for rule in json.loads(netns.run("ip -j rule")) if rule["table"].isdigit()}
    pinned("healthd.yaml", values("check", ask("check")) | routes() | rules |
           {f"margin {explained['margin']}"})
    pinned("score.json", values("read", {"score": score["score"], **score["parts"]}) |
           values("written", json.loads(own)))
    pinned("healthd.json", fields("show", shown) | fields("explain", explained) |
           fields("check", ask("check")))


@case()
def exit_codes():
    netns, here = configured(), scratch()
    netns.ip("link add lossy up type dummy")
    netns.rocectl("port add dev lossy rate 1gbit queue 3 pfc off")
    (here / "later").write_text("version 1000\n")
    (here / "empty").write_text("version 1\n")
    (here / "later.yaml").write_text("version: 1000\n")
    shutil.copy(DATA / "healthd.yaml", here)
    with netns.entered():
        pinned("exit-codes", (f"{command}: {attempt(command, cwd=here).returncode}" for command in (
            "rocectl help", "rocectl --version", "rocectl port show", "rocectl why --interval 1ms",
            "rocectl", "rocectl nonsense", "rocectl port set dev p0 rate fast",
            "rocectl port show dev absent", "rocectl port set dev p2 queue 3 xoff 1kb",
            "rocectl -n absent port show", "rocectl check dev lossy",
            "rocectl probe dev p2 --interval 1ms", "rocectl config load later",
            "rocectl config diff empty", "rocectl config diff --exit-code empty",
            "rocelab --help", "rocelab list", "rocelab nonsense", "rocelab run",
            "rocelab run later.yaml", "rocelab run incast --set nonsense=1",
            "rocelab compare absent absent", "rocelab check incast", "rocelab check later.yaml",
            "rocelab run incast --sim --vm", "rocelab run rail-health --sim",
            "rocelab run incast --part 1/2", "rocelab report absent",
            "roce-healthd --help", "roce-healthd -c healthd.yaml check", "roce-healthd nonsense",
            "roce-healthd -c later.yaml check", "roce-healthd -c healthd.yaml show")))


main()
