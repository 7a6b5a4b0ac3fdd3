# SPDX-License-Identifier: GPL-2.0
"""Reading and checking uapi/attributes.yaml, whose opening comment describes it."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Optional

import yaml

# The masks of DEFAULT and EXPLICIT, and those of the counters' kinds, have a bit for each.
MAX_ID = 63

SHARE_ONE = 10**9

UNITS = {"": 1, "b": 1, "kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30,
         "bit": 1, "kbit": 10**3, "mbit": 10**6, "gbit": 10**9,
         "ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}


@dataclass(frozen=True)
class Type:
    name: str
    netlink_type: str
    max: str
    meaning: str = ""
    kernel_unit: str = "NUMBER"
    tool_unit: str = "NUMBER"


TYPES = {each.name: each for each in [
    Type("number", "u32", "U32_MAX"),
    Type("choice", "u32", ""),
    Type("set", "u64", "U64_MAX"),
    Type("boolean", "u32", "1", "boolean"),
    Type("flag", "u32", "1", "boolean"),
    Type("queue", "u32", "ROCE_NO_QUEUE", "a queue's number, or ROCE_NO_QUEUE"),
    Type("dscp", "u32", "ROCE_DSCPS - 1", tool_unit="DSCP"),
    Type("size", "u32", "SZ_1G", "size", "SIZE", "SIZE"),
    Type("rate", "u64", "ROCE_MAX_RATE", "rate", "RATE", "RATE"),
    Type("time", "u64", "ROCE_MAX_TIME", "time", "TIME", "TIME"),
    Type("percent", "u32", "ROCE_SHARE_ONE", "share", "SHARE", "PERCENT"),
    Type("fraction", "u32", "ROCE_SHARE_ONE", "share", "SHARE", "FRACTION"),
    Type("factor", "u64", "ROCE_MAX_FACTOR", "a share that may be above one", "SHARE", "FACTOR"),
    Type("ber", "u64", "ROCEWIRE_MAX_BER", "parts of ROCEWIRE_BER_ONE", tool_unit="BER"),
]}


class Fields:
    """A mapping whose keys are each taken once, so that one that is left over is a mistake."""

    def __init__(self, where: str, values: dict[str, Any]) -> None:
        self.where, self.values = where, dict(values)

    def error(self, text: str) -> ValueError:
        return ValueError(f"{self.where}: {text}")

    def take(self, key: str, default: Any = None, among: Any = None) -> Any:
        value = self.values.pop(key, default)
        if value is None:
            raise self.error(f'it needs "{key}"')
        if among is not None and value != default and value not in among:
            raise self.error(f'"{key}" must be one of {", ".join(among)}, not "{value}"')
        return value

    def quantity(self, key: str, words: dict[str, str]) -> str:
        """As a C expression, or "" if it is not given."""
        text: str = self.take(key, "")
        if not text or text.isupper() or text in words:
            return words.get(text, text)
        number = re.fullmatch(r"(\d+)([a-z]*)", text)
        if not number or number[2] not in UNITS:
            raise self.error(f'"{key}" must be a quantity or a C constant, not "{text}"')
        value = int(number[1]) * UNITS[number[2]]
        return f"{value}ULL" if value >> 31 else str(value)

    def finish(self) -> None:
        if self.values:
            raise self.error(f"it has unknown keys: {', '.join(self.values)}")


def c_name(name: str) -> str:
    return name.upper().replace("-", "_")


class Attribute:
    netlink_type = "u64"

    def __init__(self, prefix: str, name: str, fields: Fields) -> None:
        self.name = name
        self.id = int(fields.take("id"))
        self.constant = f"{prefix}_{fields.take('constant', c_name(name))}"
        self.help: str = fields.take("help", "" if name == "pad" else None)


class Setting(Attribute):
    def __init__(self, prefix: str, name: str, fields: Fields) -> None:
        super().__init__(prefix, name, fields)
        self.choices: list[str] = fields.take("choices", [])
        self.members: list[str] = fields.take("members", [])
        if len(self.members) > MAX_ID + 1:
            raise fields.error(f"{self.members[MAX_ID + 1]} is past the {MAX_ID + 1} bits of a set")
        self.words = self.choices or self.members
        self.type = TYPES["choice" if self.choices else "set" if self.members else
                          fields.take("type", among=TYPES)]
        self.enum: str = fields.take("enum") if self.words else ""
        enum_prefix = fields.take("prefix", self.enum.upper())
        self.constants = [f"{enum_prefix}_{c_name(word)}" for word in self.words]
        self.map: str = fields.take("map", "")
        self.netlink_type = "binary" if self.map else self.type.netlink_type
        self.special: str = fields.take("or", "", among=("off", "auto"))
        self.role: str = fields.take("role", "", among=("switch", "host"))
        self.note: str = fields.take("note", "")

        words = dict(zip(self.choices, self.constants)) or {"on": "true"}
        self.min, self.default = fields.quantity("min", {}), self.read_default(fields, words)
        self.max = self.constants[-1] if self.choices else \
            fields.quantity("max", {}) or self.type.max

        usual = {"choice": "|".join(self.choices), "boolean": "off|on", "flag": "", "number": "N",
                 "queue": "N|off"}
        self.argument: str = fields.take("argument",
                                         usual.get(self.type.name, self.type.name.upper()))
        own_form = self.type.name in ("choice", "set", "boolean", "flag", "queue")
        self.form = c_name(self.type.name) if own_form else "MAP" if self.map else "VALUE"
        if self.special:
            self.argument += f"|{self.special}"
            self.form = f"OR_{self.special.upper()}"

    def read_default(self, fields: Fields, words: dict[str, str]) -> str:
        return fields.quantity("default", words)


class Parameter(Setting):
    """A setting of a congestion control."""

    # What a default may be a multiple of, by its type, and the unit of the factor.
    SCALES = {("time", "rtt"): SHARE_ONE, ("rate", "rate"): SHARE_ONE, ("size", "bdp"): SHARE_ONE,
              ("time", "bytes"): 1, ("fraction", ""): SHARE_ONE, ("factor", ""): SHARE_ONE}

    def __init__(self, prefix: str, name: str, fields: Fields) -> None:
        self.scale = ""
        super().__init__(prefix, name, fields)
        if self.words or self.map or self.role or self.special == "auto":
            raise fields.error("a parameter is one number, which may be off")
        self.netlink_type, self.role = "u64", "host"

    def read_default(self, fields: Fields, words: dict[str, str]) -> str:
        factor, _, scale = fields.values.get("default", "0").partition(" ")
        if (self.type.name, scale) not in self.SCALES:
            return super().read_default(fields, words)
        fields.take("default", "")
        self.scale = scale
        return f"{round(Fraction(factor) * self.SCALES[self.type.name, scale])}ULL"


class FlowField(Attribute):
    def __init__(self, prefix: str, name: str, fields: Fields) -> None:
        super().__init__(prefix, name, fields)
        self.type = TYPES[fields.take("type", "number", among=TYPES)]


class Counter(Attribute):
    def __init__(self, prefix: str, name: str, fields: Fields) -> None:
        super().__init__(prefix, name, fields)
        self.type = TYPES[fields.take("type", "number", among=("size", "time"))]
        self.kind: str = fields.take("kind", "count", among=("level", "peak"))
        self.always = bool(fields.take("show", "", among=("always",)))


class Other(Attribute):
    def __init__(self, prefix: str, name: str, fields: Fields) -> None:
        super().__init__(prefix, name, fields)
        self.type = self.netlink_type = fields.take("type")
        self.policy: str = fields.take("policy", "")
        self.repeats = bool(fields.take("repeats", "", among=("yes",)))
        self.nests_name: str = fields.take("nests", "")
        self.nests: Optional[AttributeSet] = None


@dataclass
class AttributeSet:
    name: str
    prefix: str
    table: str
    doc: str
    other: list[Other] = field(default_factory=list)
    settings: list[Setting] = field(default_factory=list)
    counters: list[Counter] = field(default_factory=list)
    parameters: list[Parameter] = field(default_factory=list)
    fields: list[FlowField] = field(default_factory=list)

    def by_id(self) -> list[Attribute]:
        rows: list[Attribute] = [*self.other, *self.settings, *self.counters, *self.parameters,
                                 *self.fields]
        return sorted(rows, key=lambda row: row.id)


def read_set(name: str, fields: Fields) -> AttributeSet:
    each = AttributeSet(name, fields.take("prefix"), fields.take("table", name), fields.take("doc"))
    for key, kind in (("other", Other), ("settings", Setting), ("counters", Counter),
                      ("parameters", Parameter), ("fields", FlowField)):
        for row_name, values in fields.take(key, {}).items():
            row_fields = Fields(f"{name} {row_name}", values)
            getattr(each, key).append(kind(each.prefix, row_name, row_fields))
            row_fields.finish()
    fields.finish()

    for number, row in enumerate(each.by_id(), 1):
        if row.id != number:
            raise fields.error(f"{row.name} has the id {row.id}, where the next one is {number}")
        if row.id > MAX_ID:
            raise fields.error(f"{row.name} is past the {MAX_ID + 1} bits of a mask; start a nest")
    return each


def load(text: str) -> Any:
    """This loader leaves every scalar as text, so "off" stays a word."""
    return yaml.load(text, yaml.BaseLoader)


def read_algorithms(folder: Path) -> dict[str, Fields]:
    """What each file declares in a comment, in the order of their kinds."""
    found = {}
    for path in sorted(folder.glob("*.c")):
        if block := re.search(r"^ \* DECLARATIONS.*\n((?: \*(?!/).*\n)*)", path.read_text(), re.M):
            found[path.stem] = Fields(path.name, load(re.sub(r"(?m)^ \* ?", "", block[1])))
    kinds = sorted((int(fields.take("kind")), name) for name, fields in found.items())
    for number, (kind, name) in enumerate(kinds, 1):
        if kind != number:
            raise found[name].error(f"it has the kind {kind}, where the next one is {number}")
    return {name: found[name] for _, name in kinds}


def add_algorithms(document: dict[str, Any], algorithms: dict[str, Fields]) -> None:
    """Each gets a set for its parameters and one for its flows, in a nest of all such sets."""
    document["port"]["settings"]["cc"]["choices"] += algorithms
    pad = {"pad": {"id": 1, "type": "pad"}}
    masks = {name: document["queue"]["other"][name] for name in ("default", "explicit")}
    for kind, (name, fields) in enumerate(algorithms.items(), 1):
        for suffix, rows, other in ("", "parameters", pad | masks), ("-flow", "fields", pad):
            document[f"cc{suffix}"].setdefault("other", {})[name] = {
                "id": kind, "type": "nest", "nests": name + suffix, "help": f"of {name}"}
            document[name + suffix] = {
                "prefix": f"ROCE_A_{c_name(name + suffix)}", "table": name, "other": other,
                "doc": f"Inside ROCE_A_CC{c_name(suffix)}_{c_name(name)}.",
                rows: fields.take(rows, {})}
        fields.finish()


def read_sets(path: Path, algorithms: Path) -> dict[str, AttributeSet]:
    document = load(path.read_text())
    add_algorithms(document, read_algorithms(algorithms))
    sets = {name: read_set(name, Fields(name, values)) for name, values in document.items()}
    for row in (row for each in sets.values() for row in each.other if row.nests_name):
        row.nests = sets[row.nests_name]
    if sum(len(each.parameters) for each in sets.values()) > MAX_ID + 1:
        raise ValueError(f"the congestion controls have over {MAX_ID + 1} parameters together")
    return sets
