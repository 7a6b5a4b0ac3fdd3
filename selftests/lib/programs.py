# SPDX-License-Identifier: GPL-2.0
"""Labs with other people's programs in them."""

import json
import shlex

from .ktap import Skip, check, defer, equal, need_guest, scratch, until
from .lab import Result, lab_file, sets
from .system import ROOT, attempt, run

KINDS = ("shared", "isolated")
SWITCH = "topology: {kind: switch, hosts: 4}\n"
CLOS = "topology: {kind: clos, leaves: 2, spines: 2, hosts-per-leaf: 2}\n"
HOSTS = [f"h{i}" for i in range(4)]
NO_ISOLATION = "works only in the initial network namespace"


def built(name):
    path = ROOT / "build/programs" / name
    if not path.exists():
        raise Skip(f'{name} is not built; run "make programs"')
    return path


def up(kind="shared", text=SWITCH, settings=""):
    need_guest("a lab makes namespaces and routing rules")
    isolate = ["isolate=on"] * (kind == "isolated")
    result = attempt(["rocelab", "up", lab_file(text), *sets(" ".join([settings, *isolate]))])
    if NO_ISOLATION in result.stderr:
        raise Skip("this kernel's Soft-RoCE has no namespaces")
    equal(result.returncode, 0, result.stderr)
    defer(run, "rocelab down")


def job(script, text=SWITCH, settings="", more="", status=0):
    """Run a line of bash as the lab's command."""
    need_guest("a lab makes namespaces and routing rules")
    directory = scratch()
    result = attempt(["rocelab", "run", lab_file(text), "-o", directory, *sets(settings),
                      *shlex.split(more), "--", "bash", "-ec", script])
    equal(result.returncode, status, (result.stdout + result.stderr)[-3000:])
    return Result(directory, result.stdout + result.stderr)


def on(node, *words):
    return run(["rocelab", "exec", node, *words])


def listens(host, port):
    """A line of bash that waits for a TCP server."""
    return f"until rocelab exec {host} ss -ltn | grep -q :{port}; do sleep 0.01; done"


def await_server(host, port):
    until(lambda: f":{port} " in on(host, "ss", "-ltn"), f"the server on {host}")


def pair(program, server="h0", client="h1"):
    """A line of bash that runs a program of perftest's kind at both ends."""
    return (f"rocelab exec {server} {program} & {listens(server, 18515)}; "
            f"rocelab exec {client} {program} {server}; wait $!")


def own_port(host):
    """The counters of a host's own port, in a lab that is up."""
    return json.loads(on(host, "sh", "-c", "rocectl -j stats show dev $ROCELAB_DEVICE"))[0]


def sent(host, name="tx_bytes"):
    return sum(queue[name] for queue in own_port(host)["queues"])


def each_sent(result, least, hosts=HOSTS):
    """RoCE, at each host's own port; and as much has come back to it."""
    for host in result["hosts"]:
        if host["host"] in hosts:
            check(min(host["roce_bytes"], host["rx_bytes"]) >= least, f"{host} is below {least}")


def doubts(result):
    return " ".join(result["fidelity"]["doubts"])
