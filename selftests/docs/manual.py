#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The commands in the manual work, and the man pages and the completion know every word."""

import json
import re
from pathlib import Path

from lib.ktap import Skip, case, check, defer, equal, main, need_command, need_guest, scratch
from lib.manual import blocks
from lib.netns import Netns
from lib.system import ROOT, attempt, run

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")


def follow(steps, take_down):
    need_guest("the manual changes the machine's routing rules")
    need_command("jq", "ib_write_bw")
    defer(attempt, ["bash", "-c", take_down])
    script, directory = "".join(steps), scratch()
    result = attempt(["bash", "-c", "exec >log 2>&1; trap 'kill $(jobs -p) || true' EXIT\n"
                      f"set -ex\n{script}"], cwd=directory)
    check(not result.returncode, (directory / "log").read_text()[-1500:])
    check("((got " in script, "the page proves nothing")


@case()
def soft_roce():
    *steps, take_down = blocks("ports/soft-roce.md")
    follow(steps, take_down)


@case()
def six_steps():
    need_command("lldpad")
    set_up, _, take_down = blocks("ports/soft-roce.md")
    follow([set_up, *blocks("ports/six-steps.md")], take_down)


@case()
def tutorial():
    need_command("mpicc")
    steps = blocks("start/tutorial.md")
    follow(steps, "rocelab down\n" + next(step for step in steps if "netns del" in step))


def names(text):
    """The first words of a help's rows, and its flags."""
    return set(re.findall(r"^  ([a-z][\w-]*)", text, re.M) +
               re.findall(r"(?:^|[ \[])(--?[a-zA-Z][\w-]*)", text, re.M))


def check_page(page, wanted):
    """A word counts only where it is in bold, and so is defined."""
    path = ROOT / "build/man" / page
    if not path.exists():
        raise Skip('the pages are not built; run "make man"')
    source = path.read_text().replace("\\-", "-")
    bold = re.findall(r"\\fB(.*?)\\f", source) + re.findall(r"^\.B[IR]? (.*)", source, re.M)
    check(len(wanted) > 5, f"the help has only {wanted}")
    equal(sorted(wanted - set(re.findall(r"[\w-]+", " ".join(bold)))), [], f"missing from {page}")


def help_of(command):
    result = attempt(command)
    return result.stdout + result.stderr


@case()
def man_pages_have_every_option_and_counter():
    port, rest = run("rocectl stats help").split("Soft-RoCE device:")
    soft_roce, queue = rest.split("Of each queue:")
    check_page("tc-roce.8", names(run("rocectl port help") + port + queue))
    check_page("ip-rocewire.8", names(help_of("ip link help rocewire")))
    check_page("rocelab.1", names(run("rocelab --help")))
    check_page("roce-healthd.8", names(run("roce-healthd --help")))

    top = run("rocectl help")
    wanted = names(top + soft_roce + run("rocectl switch help"))
    for word in re.findall(r"^  ([a-z]+)", top, re.M):
        text = run(f"rocectl {word} help")
        wanted |= {name for name in names(text) if name.startswith("-")}
        wanted |= set(re.findall(rf"^(?:Usage:)? +rocectl {word} ([a-z]+)", text, re.M))
    check_page("rocectl.8", wanted)


@case()
def the_help_has_every_option_and_counter():
    """So the case above misses none."""
    netns = Netns()
    netns.ip("link add p0 type rocewire peer p1")
    netns.rocectl("port add dev p0", "port add dev p1 role host")
    for command in "port", "stats", "switch":
        shown = json.dumps(netns.json(f"{command} show"))
        known = {name.replace("-", "_") for name in names(run(f"rocectl {command} help"))}
        unknown = set(re.findall(r'"([a-z]\w*?)(?:_auto)?":', shown)) - known
        equal(unknown - {"dev", "ifindex", "handle", "queue", "queues"}, set(), command)


@case()
def completion():
    """Each line has words that must be offered, and after "not" some that must not."""
    if not BASH_COMPLETION.exists():
        raise Skip("bash-completion is not installed")
    netns = Netns()
    netns.ip("link add p0 type rocewire peer p1")
    table = {
        "rocectl ": "port why help not add",
        "rocectl --": "--json --netns not port",
        "rocectl -n ": f"{netns.name} not port",
        "rocectl -j port ": "add set show del not dev",
        "rocectl port add ": "dev not rate",
        f"rocectl -n {netns.name} port add dev p0,": "p0,p1 not p1",
        "rocectl port set dev p0 ": "rate dcqcn-g queue not xoff dev",
        "rocectl port set dev p0 watchdog ": "off alert default not rate",
        "rocectl port set dev p0 queue 3 ": "xoff strict rate",
        "rocectl port set dev p0 queue 3 headroom ": "auto not SIZE",
        "rocectl switch set ": "buffer balance not ports",
        "rocectl config load --": "--prune --sonic not --all",
        "rocectl config load READ": "README.md",
        "rocectl why ": "dev",
        "rocelab ": "run check up exec rsh mpirun fault show down list compare report",
        "rocelab run ": "incast rail-256 not run",
        "rocelab fault ": "link-down pause-storm slow-receiver lost-cnps clear",
        "rocelab check ": "incast rail-256 not run",
        "rocelab run incast --s": "--set --sweep --seeds --sim",
        "rocelab run incast --set ": "senders= cc= buffer= not servers=",
        "rocelab run incast --set queue.3.x": "queue.3.xoff= not queue.3.pfc=",
        "roce-healthd -c file ": "run explain not --json",
    }
    offers = run(["bash", "-c", f'''. {BASH_COMPLETION}; . tools/completion.bash
        for COMP_LINE; do
            read -ra COMP_WORDS <<<"$COMP_LINE"
            [[ $COMP_LINE != *" " ]] || COMP_WORDS+=("")
            COMP_POINT=${{#COMP_LINE}} COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)) COMPREPLY=()
            $(complete -p $COMP_WORDS | cut -d" " -f3) $COMP_WORDS
            echo "${{COMPREPLY[*]}}"
        done''', "bash", *table], cwd=ROOT).splitlines()
    for (line, expected), offer in zip(table.items(), offers, strict=True):
        wanted, _, unwanted = (set(part.split()) for part in expected.partition(" not "))
        equal((wanted | unwanted) & set(offer.split()), wanted, line)


main()
