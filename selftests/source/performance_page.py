#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""scripts/bench rewrites the tables that it has measured, and otherwise leaves the page alone."""

import contextlib
import io
import re
import sys

from lib.ktap import case, check, contains, equal, scratch
from lib.measured import record
from lib.outside import main
from lib.system import ROOT, attempt

sys.path.insert(0, str(ROOT / "selftests/bench"))

import tables  # noqa: E402
from page import MARKED  # noqa: E402
from publish import PAGE, choose, publish  # noqa: E402
from sections import Section, sections  # noqa: E402

OLD = "| An idle port | Memory |\n|---|---|\n| Old | 1 kB |\n"
NEW = OLD.replace("| Old | 1 kB |", "| As a switch port | 9 kB |\n| As a host port | 20 kB |")
TEXT = (f"Before.\n\n<!-- bench: memory -->\n\n{OLD}\n<!-- /bench -->\n\nBetween.\n\n"
        "<!-- bench: hop -->\n\n| Another |\n|---|\n\n<!-- /bench -->\n\nAfter.\n")


def printing(*sizes, status=0):
    """A section that records these sizes, with its lines labelled as scripts/test does."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        for role, size in sizes:
            print("[6.12 3s]   ", end="")
            record(f"idle {role}", size=size)
    return Section(["sh", "-c", f'printf %s "$0"; exit {status}', output.getvalue()],
                   [tables.memory])


WHOLE = ("switch", 9200), ("host", 19900)
FAILURES = {
    "a_failed_command": (printing(*WHOLE, status=1), "failed"),
    "a_skipped_case": (printing(WHOLE[0]), "'idle host' was not measured"),
    "a_repeated_name": (printing(*WHOLE, WHOLE[0]), "twice"),
    "no_value": (printing(WHOLE[0], ("host", None)), "not a number"),
    "nan": (printing(WHOLE[0], ("host", float("nan"))), "not a number"),
}
DAMAGE = {
    "no_start": ("<!-- bench: memory -->", ""),
    "no_end": ("<!-- /bench -->\n\nBetween.", ""),
    "prose_inside": (OLD, OLD + "\nA caveat.\n"),
    "two_starts": ("bench: hop", "bench: memory"),
}


def published(text, *chosen):
    """Return the page afterwards, and the complaint."""
    page, complaint = scratch() / "page.md", ""
    page.write_text(text)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            publish(page, list(chosen))
    except ValueError as error:
        complaint = str(error)
    equal(list(page.parent.iterdir()), [page], "files")
    return page.read_text(), complaint


@case()
def only_the_measured_table_changes():
    wanted = TEXT.replace(OLD, NEW)
    equal(published(TEXT, printing(*WHOLE)), (wanted, ""))
    equal(published(wanted, printing(*WHOLE)), (wanted, ""), "a second time")


@case(*FAILURES)
def a_good_section_is_not_written_beside(failure):
    section, cause = FAILURES[failure]
    text, complaint = published(TEXT, printing(*WHOLE), section)
    equal(text, TEXT)
    contains(complaint, cause)


@case(*DAMAGE)
def markers_are_checked_before_measuring(damage):
    damaged = TEXT.replace(*DAMAGE[damage])
    text, complaint = published(damaged, printing(status=1))
    equal(text, damaged)
    contains(complaint, "<!-- bench: memory -->")


@case()
def every_table_of_the_page_has_a_section():
    text, known = PAGE.read_text(), sections("6.12")
    equal(sorted(MARKED.findall(text)),
          sorted(table.__name__ for section in known.values() for table in section.tables))
    equal(re.findall(r"^\|.*", MARKED.sub("", text), re.M), [], "rows outside the markers")
    contains(text, *(f"`scripts/bench {name}`" for name in known))


@case()
def an_unknown_section_is_refused():
    result = attempt([ROOT / "selftests/bench/publish.py", "6.12", "hop", "hpo"])
    check(result.returncode and not result.stdout, "something was measured")
    contains(result.stderr, '"hpo"', "growth")


@case()
def a_section_without_its_peers_is_left_out_unless_it_is_named():
    known = {"plain": Section(["true"], []), "peers": Section(["true"], [], ("ROCE_UNSET",))}
    with contextlib.redirect_stderr(io.StringIO()) as said:
        equal(choose(known, []), [known["plain"]])
    contains(said.getvalue(), "peers is left as it is")
    try:
        choose(known, ["peers"])
    except ValueError as error:
        contains(str(error), "needs ROCE_UNSET")
    else:
        check(False, "it was chosen")


@case()
def a_duration_has_three_digits():
    equal([tables.duration(ns) for ns in (682, 999.7, 27_640, 616_400, 1_424_000)],
          ["682 ns", "1 us", "27.6 us", "616 us", "1.42 ms"])


main()
