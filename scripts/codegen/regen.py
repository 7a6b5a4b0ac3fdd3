#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Write what follows from uapi/attributes.yaml between the GENERATED marks of other files."""

import argparse
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from attributes import (Attribute, AttributeSet, Counter, FlowField, Other, Parameter, Setting,
                        c_name, read_sets)

ROOT = Path(__file__).resolve().parents[2]
SOURCE = "uapi/attributes.yaml"
ALGORITHMS = "kmod/cc"
COLUMNS = 100

Lines = Iterator[str]


def width(line: str) -> int:
    return len(line.expandtabs())


def wrap(start: str, parts: Iterable[str], indent: str) -> Lines:
    """Lines that break only between the parts."""
    line, gap = start, ""
    for part in parts:
        if width(line + gap + part) > COLUMNS:
            yield line.rstrip()
            line, gap = indent, ""
        line += gap + part
        gap = " "
    yield line


def c_comment(text: str) -> Lines:
    if len(text) <= COLUMNS - len("/*  */"):
        yield f"/* {text} */"
    else:
        yield from ("/*", *(f" * {line}" for line in textwrap.wrap(text, 84)), " */")


def c_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def c_row(start: str, **fields: object) -> Lines:
    """An initialiser with the fields that are not empty."""
    parts = [f".{name} = {value}," for name, value in fields.items() if value]
    parts[-1] = parts[-1].rstrip(",") + " },"
    return wrap(f"\t{start}{{ ", parts, "\t\t" if start else "\t  ")


def header_remark(row: Attribute) -> str:
    if isinstance(row, (Counter, FlowField)):
        # A flow's fields are only ever dumped.
        prefix = "dump: " * isinstance(row, Counter)
        return ", ".join(filter(None, ["u64", row.type.meaning])) + f"; {prefix}{row.help}"
    if isinstance(row, Other):
        kind = f"nest of {row.nests.prefix}_*" if row.nests else row.type
        return "" if row.type == "pad" else f"{kind}; {row.help}"
    assert isinstance(row, Setting)
    if row.map:
        return f"u8[{row.map}], queue numbers"
    meaning = f"enum {row.enum}" if row.enum else row.type.meaning
    if row.members:
        meaning = f"bit N is N of {meaning}"
    special = {"off": "0 is off", "auto": '"auto" is its default', "": ""}[row.special]
    return "; ".join(filter(None, [", ".join(filter(None, [row.netlink_type, meaning])),
                                   special, row.note]))


def header(sets: Iterable[AttributeSet]) -> Lines:
    enums = {""}
    for each in sets:
        for row in each.settings:
            if row.enum not in enums:
                enums.add(row.enum)
                yield from (f"enum {row.enum} {{", *(f"\t{name}," for name in row.constants), "};")
                yield ""
        yield from c_comment(each.doc)
        yield from ("enum {", f"\t{each.prefix}_UNSPEC,")
        for attribute in each.by_id():
            line = f"\t{attribute.constant},"
            remark = header_remark(attribute)
            if remark and (each.settings or each.parameters or each.fields):
                line += "\t" * max(1, (47 - width(line)) // 8) + f"/* {remark} */"
            yield line
        yield from (f"\t__{each.prefix}_MAX,", "};", "")
        yield from (f"#define {each.prefix}_MAX (__{each.prefix}_MAX - 1)", "")


def kernel_tables(sets: Iterable[AttributeSet]) -> Lines:
    for each in sets:
        yield f"const struct roce_setting roce_{each.name}_settings[{each.prefix}_MAX + 1] = {{"
        for row in each.settings:
            if not row.map:
                yield from c_row(f"[{row.constant}] = ", name=c_string(row.name),
                                 roles=f"ROCE_ON_{(row.role or 'both').upper()}",
                                 unit=f"ROCE_UNIT_{row.type.kernel_unit}",
                                 min=row.min, max=row.max, preset=row.default)
        yield from ("};", "")


def parameters(sets: Iterable[AttributeSet]) -> Iterator[tuple[str, Parameter]]:
    """Those of all algorithms are kept together, in this order."""
    return ((each.name, row) for each in sets for row in each.parameters)


def index_of(algorithm: str, row: Parameter) -> str:
    return c_name(f"roce-{algorithm}-{row.name}")


def cc_header(sets: list[AttributeSet], algorithms: list[str]) -> Lines:
    yield "enum roce_cc_param {"
    yield from (f"\t{index_of(name, row)}," for name, row in parameters(sets))
    yield from ("\tROCE_CC_PARAMS,", "};", "")
    most = max(row.id for each in sets for row in each.fields)
    yield from (f"#define ROCE_CC_MAX_FIELD\t{most}", "")
    yield from (f"extern const struct roce_cc_ops roce_{name}_ops;" for name in algorithms)


def cc_table(sets: list[AttributeSet]) -> Lines:
    yield "const struct roce_setting roce_cc_settings[ROCE_CC_PARAMS] = {"
    for name, row in parameters(sets):
        yield from c_row(f"[{index_of(name, row)}] = ", name=c_string(f"{name}-{row.name}"),
                         roles="ROCE_ON_HOST", unit=f"ROCE_UNIT_{row.type.kernel_unit}",
                         cc=f"ROCE_CC_{c_name(name)}", attr=row.constant, min=row.min, max=row.max,
                         preset=row.default, scale=row.scale and f"ROCE_OF_{row.scale.upper()}")
    yield from ("};", "")


def cc_registry(sets: dict[str, AttributeSet], algorithms: list[str]) -> Lines:
    for name in algorithms:
        yield (f"\t[ROCE_CC_{c_name(name)}] = {{ &roce_{name}_ops, "
               f"{sets[f'{name}-flow'].prefix}_MAX }},")


def policy_rows(each: AttributeSet, bounded: bool = False) -> Lines:
    """With bounded, the policy itself refuses a word or a DSCP that does not exist."""
    for row in each.by_id():
        if isinstance(row, Setting):
            policy = f"NLA_{row.netlink_type.upper()}"
            if row.map:
                policy = f"NLA_POLICY_EXACT_LEN({row.map})"
            elif bounded and row.type.name in ("choice", "boolean", "dscp"):
                policy = f"NLA_POLICY_MAX({policy}, {row.max})"
        else:
            policy = row.policy if isinstance(row, Other) else ""
        if policy:
            yield f"\t[{row.constant}] = " + (
                f"{policy}," if policy.startswith("NLA_POLICY") else f"{{ .type = {policy} }},")


def policies(sets: Iterable[AttributeSet]) -> Lines:
    for each in sets:
        yield f"const struct nla_policy roce_{each.name}_policy[{each.prefix}_MAX + 1] = {{"
        yield from (*policy_rows(each), "};", "")


def counter_masks(sets: Iterable[AttributeSet]) -> Lines:
    for each in sets:
        for kind in "level", "peak":
            bits = [f"BIT_ULL({row.constant})" for row in each.counters if row.kind == kind]
            yield f"#define {each.table.upper()}_{kind.upper()}S" + (
                " \\\n\t(" + " | \\\n\t ".join(bits) + ")" if bits else " 0")
        yield ""


def tool_tables(sets: list[AttributeSet]) -> Lines:
    for row in {row.enum: row for each in sets for row in each.settings if row.members}.values():
        yield f"const char *const {row.enum}_words[] = {{"
        yield from wrap("\t", [*(f"{c_string(word)}," for word in row.members), "NULL,"], "\t")
        yield from ("};", "")
    for each in sets:
        if each.settings:
            yield f"const struct option_spec {each.table}_options[] = {{"
            for row in each.settings:
                yield from c_row("", name=c_string(row.name), attr=row.constant,
                                 form=f"FORM_{row.form}", unit=f"UNIT_{row.type.tool_unit}",
                                 argument=c_string(row.argument), help=c_string(row.help),
                                 members=row.members and f"{row.enum}_words",
                                 roles=row.role and f"ON_{row.role.upper()}")
            yield from ("\t{},", "};", "")
        if each.counters:
            yield f"const struct counter_spec {each.table}_counters[] = {{"
            for counter in each.counters:
                flags = ["COUNTER_ALWAYS"] * counter.always
                flags += ["COUNTER_LEVEL"] * (counter.kind != "count")
                flags += ["COUNTER_PEAK"] * (counter.kind == "peak")
                yield from c_row("", name=c_string(counter.name), attr=counter.constant,
                                 unit=f"UNIT_{counter.type.tool_unit}", flags=" | ".join(flags),
                                 help=c_string(counter.help))
            yield from ("\t{},", "};", "")


def cc_tool_tables(sets: list[AttributeSet]) -> Lines:
    yield "const struct option_spec cc_options[] = {"
    for index, (name, row) in enumerate(parameters(sets)):
        yield from c_row("", name=c_string(f"{name}-{row.name}"), attr=str(index),
                         form=f"FORM_{row.form}", unit=f"UNIT_{row.type.tool_unit}",
                         argument=c_string(row.argument), help=c_string(row.help), roles="ON_HOST",
                         cc=f"ROCE_CC_{c_name(name)}", cc_attr=row.constant)
    yield from ("\t{},", "};", "", "const struct option_spec cc_flow_fields[] = {")
    for each in sets:
        for field in each.fields:
            yield from c_row("", name=c_string(f"{each.table}-{field.name}"),
                             unit=f"UNIT_{field.type.tool_unit}", argument='""',
                             help=c_string(field.help), cc=f"ROCE_CC_{c_name(each.table)}",
                             cc_attr=field.constant)
    yield from ("\t{},", "};", "")


def spec_attribute(row: Attribute) -> Lines:
    fields = {"name": row.name.replace("_", "-"), "type": row.netlink_type}
    if isinstance(row, Setting) and row.enum:
        fields["enum"] = row.name
    if isinstance(row, Other) and row.nests:
        fields["nested-attributes"] = row.nests.name
    if isinstance(row, Other) and row.repeats:
        fields["multi-attr"] = "true"
    if row.help:
        fields["doc"] = c_string(row.help)
    yield "      -"
    yield from (f"        {key}: {value}" for key, value in fields.items())


def spec(sets: list[AttributeSet]) -> Lines:
    """The last of the definitions, and the first of the attribute sets."""
    for row in {row.name: row for each in sets for row in each.settings if row.enum}.values():
        words = [c_string(word) for word in row.words]
        yield from ("  -", f"    type: {'flags' if row.members else 'enum'}")
        yield f"    name: {row.name}"
        yield from wrap("    entries: [", [f"{word}," for word in words[:-1]] + [f"{words[-1]}]"],
                        " " * 14)
    yield from ("", "attribute-sets:")
    for each in sets:
        yield from ("  -", f"    name: {each.name}")
        yield f"    name-prefix: {each.prefix.lower().replace('_', '-')}-"
        yield "    attributes:"
        for attribute in each.by_id():
            yield from spec_attribute(attribute)


def spec_message(each: AttributeSet, other: Iterable[Other]) -> Lines:
    names = [row.name for row in (*other, *each.settings) if row.name != "pad"]
    return wrap(" " * 10 + "attributes: [", [f"{name}," for name in names[:-1]] + [f"{names[-1]}]"],
                " " * 23)


def regions(sets: dict[str, AttributeSet]) -> dict[str, list[Lines]]:
    wire, switch = sets["wire"], sets["switch"]
    roce = [each for each in sets.values() if each is not wire]
    algorithms = [row.name for row in sets["cc"].other]
    return {
        "uapi/linux/sch_roce.h": [header(roce)],
        "uapi/linux/rocewire.h": [header([wire])],
        "kmod/cc/cc.h": [cc_header(roce, algorithms)],
        "kmod/cc/algorithms.c": [cc_registry(sets, algorithms)],
        "kmod/config/tables.c": [chain(kernel_tables(each for each in roce if each.settings),
                                       cc_table(roce))],
        "kmod/control/policy.c": [policies(sets[name] for name in ("queue", "port", "switch"))],
        "kmod/control/stats.c": [counter_masks(each for each in roce if each.counters)],
        "kmod/wire/link.c": [policy_rows(wire, bounded=True)],
        "tools/lib/settings/tables.c": [chain(tool_tables(list(sets.values())),
                                              cc_tool_tables(roce))],
        "Documentation/netlink/specs/roce.yaml": [
            spec(roce),
            spec_message(switch, (row for row in switch.other if not row.policy)),
            spec_message(switch, (row for row in switch.other if row.policy))],
    }


def fill(name: str, text: str, contents: list[Lines]) -> str:
    region = re.compile(r"(?<=\n)(.*BEGIN GENERATED.*\n)(?:.*\n)*?(?=.*END GENERATED)")
    if len(region.findall(text)) != len(contents):
        raise ValueError(f"{name} must have {len(contents)} pairs of GENERATED marks")
    rest = iter(contents)
    return region.sub(lambda marks: marks[1] + "\n".join(next(rest)) + "\n", text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only say which files would change")
    parser.add_argument("--root", type=Path, default=ROOT, help="another tree than this one")
    arguments = parser.parse_args()
    stale = {}
    try:
        sets = read_sets(arguments.root / SOURCE, arguments.root / ALGORITHMS)
        for name, contents in regions(sets).items():
            old = (arguments.root / name).read_text()
            if (new := fill(name, old, contents)) != old:
                stale[name] = new
    except ValueError as error:
        sys.exit(f"{SOURCE}: {error}")

    for name, new in stale.items():
        if arguments.check:
            print(f'{name}: it does not follow {SOURCE}; run "make regen"')
        else:
            (arguments.root / name).write_text(new)
    return int(arguments.check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
