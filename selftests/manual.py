#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
# kernels: newest
"""The commands in the manual work. A comment such as "# > 0" is what a line must print."""

import re

from lib.ktap import case, check, defer, main, need_command, need_guest, scratch
from lib.system import ROOT, attempt


def blocks(page):
    text = (ROOT / "Documentation" / page).read_text()
    return [re.sub(r"^(\S.*?) +# ([<>=]+ \d+)$", r'got=$(\1); ((got \2))', block, flags=re.M)
            for block in re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)]


def follow(*steps):
    need_guest("the manual changes the machine's routing rules")
    need_command("jq", "ib_write_bw", "lldpad")
    set_up, _, take_down = blocks("soft-roce.md")
    defer(attempt, ["bash", "-c", take_down])
    script, log = "".join([set_up, *steps]), scratch() / "log"
    result = attempt(["bash", "-c", f"exec >{log} 2>&1; trap 'kill $(jobs -p) || true' EXIT\n"
                      f"set -ex\n{script}"])
    check(not result.returncode, log.read_text()[-1500:])
    check("((got " in script, "the page proves nothing")


@case()
def soft_roce():
    follow(blocks("soft-roce.md")[1])


@case()
def six_steps():
    follow(*blocks("six-steps.md"))


main()
