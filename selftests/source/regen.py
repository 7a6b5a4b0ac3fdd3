#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""A new row in uapi/attributes.yaml is all that a setting or a counter needs to be declared."""

import re
import shutil

from lib.ktap import case, check, contains, equal, scratch
from lib.outside import main
from lib.system import ROOT, attempt, run

LAST_OPTION = "    dcqcn-min-rate:"
SHIM = [f"-I{ROOT}/tools/shim/include", f"-iquote{ROOT}/tools/shim", "-include", "linux/kconfig.h"]


def copy_with(row, before=LAST_OPTION):
    root = scratch()
    for folder in "uapi", "kmod", "tools/lib", "Documentation/netlink":
        shutil.copytree(ROOT / folder, root / folder)
    source = root / "uapi/attributes.yaml"
    source.write_text(source.read_text().replace(before, f"{row}\n{before}", 1))
    return root


def regen(root, *flags):
    return attempt([ROOT / "scripts/codegen/regen.py", "--root", root, *flags])


def evaluate(root, table, header, fields):
    """Compile a table, and print some of its fields."""
    run(["cc", "-D_GNU_SOURCE", f"-I{root}/uapi", f"-iquote{root}/{table.split('/')[0]}",
         *(SHIM if table.startswith("kmod") else []), "-include", "stdio.h", "-include", header,
         root / table, "-x", "c", "-", "-o", root / "program"],
        f"int main(void) {{ {fields} }}")
    return run([root / "program"])


def next_id(prefix):
    text = (ROOT / "uapi/linux/sch_roce.h").read_text()
    return sum(line.startswith(f"\t{prefix}_") for line in text.splitlines())


@case()
def a_new_option_reaches_every_table():
    number = next_id("ROCE_A_PORT")
    root = copy_with(f"    warm-up: {{id: {number}, role: host, type: time, min: 2us, "
                     "default: 5s, help: before it sends}")
    stale = regen(root, "--check")
    equal(stale.returncode, 1)
    contains(stale.stdout, "sch_roce.h", "config/tables.c", "policy.c", "settings/tables.c",
             "roce.yaml")
    equal([regen(root).returncode, regen(root, "--check").returncode], [0, 0])

    equal(evaluate(root, "kmod/config/tables.c", "config/settings.h", """
        const struct roce_setting *s = &roce_port_settings[ROCE_A_PORT_WARM_UP];
        printf("%d %s %llu %llu %d", ROCE_A_PORT_MAX, s->name, s->min, s->preset,
               s->roles == ROCE_ON_HOST);"""), f"{number} warm-up 2000 5000000000 1")
    equal(evaluate(root, "tools/lib/settings/tables.c", "lib/settings/options.h", """
        const struct option_spec *o = port_options;
        while (o->attr != ROCE_A_PORT_WARM_UP) o++;
        printf("%s %s: %s", o->name, o->argument, o->help);"""), "warm-up TIME: before it sends")
    contains((root / "kmod/control/policy.c").read_text(),
             "[ROCE_A_PORT_WARM_UP] = { .type = NLA_U64 },")


@case()
def a_new_counter_reaches_every_table():
    root = copy_with(f"    deepest: {{id: {next_id('ROCE_A_SSTAT')}, type: size, kind: peak, "
                     "help: the most}", before="    path_changes:")
    equal(regen(root).returncode, 0)
    equal(evaluate(root, "tools/lib/settings/tables.c", "lib/settings/counters.h", """
        const struct counter_spec *c = switch_counters;
        while (c->attr != ROCE_A_SSTAT_DEEPEST) c++;
        printf("%s %d", c->name, c->flags == (COUNTER_LEVEL | COUNTER_PEAK));"""), "deepest 1")
    contains((root / "kmod/control/stats.c").read_text(), "BIT_ULL(ROCE_A_SSTAT_DEEPEST)")


@case()
def a_new_congestion_control_is_one_file():
    root, kind = copy_with(""), len(list((ROOT / "kmod/cc").glob("*.c")))
    page = (ROOT / "Documentation/internals/congestion-control.md").read_text()
    example = page.split("```c\n")[1].split("```")[0]
    (root / "kmod/cc/aimd.c").write_text(re.sub(r"kind: \d+", f"kind: {kind}", example))
    equal(regen(root).returncode, 0)
    equal(evaluate(root, "kmod/cc/aimd.c", "cc/cc.h", """
        struct roce_cc cc = { .line_bps = 800 };
        struct roce_cc_flow flow = {};
        roce_aimd_ops.configure(&cc, NULL, (u64[ROCE_CC_PARAMS]){ [ROCE_AIMD_STEP] = 5 });
        roce_aimd_ops.acked(&cc, &flow, &(struct roce_cc_ack){ .now = 1, .marked = true });
        printf("%d %llu", ROCE_CC_AIMD, flow.bps);"""), f"{kind} 400")
    contains((root / "tools/lib/settings/tables.c").read_text(), "|aimd", '"aimd-step"')
    contains((root / "kmod/cc/algorithms.c").read_text(), "roce_aimd_ops")


@case()
def a_wrong_row_is_named_and_changes_nothing():
    number = next_id("ROCE_A_PORT")
    for row, cause in [
        ("    new: {id: 11, type: time, help: x}", "has the id 11"),
        (f"    new: {{id: {number}, type: time, mni: 1s, help: x}}", "unknown keys: mni"),
        (f"    new: {{id: {number}, type: tim, help: x}}", '"type" must be one of'),
        (f"    new: {{id: {number}, type: time}}", 'new: it needs "help"'),
        ("\n".join(f"    new{i}: {{id: {i}, type: time, help: x}}" for i in range(number, 65)),
         "new64 is past the 64 bits"),
    ]:
        root = copy_with(row)
        result = regen(root)
        equal(result.returncode, 1)
        contains(result.stderr, cause)
        header = "uapi/linux/sch_roce.h"
        check((root / header).read_text() == (ROOT / header).read_text(), "the header changed")


main()
