#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The plots for a paper, their files, and the ports that the tiles name."""

from statistics import median
from xml.etree import ElementTree

from lib.ktap import case, check, contains, equal, near, scratch
from lib.lab import lab_file, read_table, refused, sim
from lib.sanitized import main
from lib.system import run

MIX = """topology: {kind: clos, leaves: 2, hosts-per-leaf: 2, spines: 2}
traffic: {pattern: poisson, load: %s, for: 300us, sizes: {1kb: 0%%, 10kb: 70%%, 100kb: 100%%}}
"""


def plots(directory):
    """Each is well-formed, and has its numbers beside it."""
    found = {path.stem[len("plot-"):]: read_table(path.with_suffix(".csv"))
             for path in directory.glob("plot-*.svg")
             if ElementTree.parse(path).getroot().tag == "{http://www.w3.org/2000/svg}svg"}
    equal(len(found), (directory / "report.html").read_text().count("plot-") // 2, "plots")
    check(all(found.values()), "a plot has no numbers")
    return found


@case()
def slowdown_by_size_is_that_of_the_flows():
    result = sim(lab_file(MIX % "50%"))
    classes, found = result["slowdown_by_size"], plots(result.directory)
    equal(sum(each["flows"] for each in classes), len(result["flows"]), "flows")
    for each in classes:
        own = [flow["fct_ns"] / flow["ideal_ns"] for flow in result["flows"]
               if each["min_bytes"] <= flow["bytes"] <= each["max_bytes"]]
        equal(len(own), each["flows"])
        near(each["median"], median(own), 0.1, "the median")
        check(each["median"] <= each["p95"] <= each["p99"] <= max(own) + 1e-3, str(each))
    rows = [row for row in found["slowdown-by-size"] if row["series"] == "p95"]
    equal([int(row["max_bytes"]) for row in rows], [each["max_bytes"] for each in classes])
    for row, each in zip(rows, classes):
        near(float(row["slowdown"]), each["p95"], 1e-4, "the plot's p95")
    equal(result["queue_percentiles"]["bottleneck"][99], result["p99_queue_bytes"])
    check(found["queue-depth"], "no depths")


@case()
def compared_runs_share_a_plot():
    runs = [sim(lab_file(MIX % "50%"), f"cc={cc}").directory for cc in ("dcqcn", "hpcc")]
    top = scratch()
    run(["rocelab", "compare", *runs, "-o", top])
    for name in "slowdown-median", "slowdown-p95", "slowdown-p99", "queue-depth-bottleneck":
        equal({row["series"] for row in plots(top)[name]}, set(map(str, runs)), name)
    refused(["compare", *runs, "-o", runs[0]], 1, "another directory")


@case()
def and_so_do_those_of_a_sweep():
    top = scratch()
    run(f"rocelab run --sim {lab_file(MIX % '50%')} --sweep cc=dctcp,swift -o {top}")
    equal({row["series"] for row in plots(top)["slowdown-p99"]}, {"dctcp", "swift"})
    run(f"rocelab run --sim incast --set size=10kb -o {top}")
    check("slowdown-p99" not in plots(top), "the sweep's plots stayed beside a later run")


@case()
def a_tile_names_its_port_and_idle_uplinks_have_none():
    idle, busy = sim(lab_file(MIX % "2%")), sim("polarization", "size=500kb")
    equal((idle["busy_uplink_imbalance"], idle["least_balanced"]), (0, None))
    check(idle["uplink_imbalance"], "they were balanced anyway")
    check("uplink imbalance" not in idle.output and "uplink imbalance" in busy.output, "headline")
    page = (busy.directory / "report.html").read_text().split("<h2>")[0]
    contains(page, busy["least_balanced"]["node"], "{node} to {port}".format(**busy["deepest"]),
             "{node} to {port}".format(**busy["bottleneck"]))


main()
