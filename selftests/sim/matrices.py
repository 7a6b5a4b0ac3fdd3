#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""htsim's connection matrices, as the traffic of a lab."""

from lib.ktap import case, contains, equal, within
from lib.lab import lab_file, refused, sim
from lib.sanitized import main

MATRIX = """Nodes 16
Connections 4
Triggers 2
0->9 id 1 start 0 size 40000 send_done_trigger 1
1->8 id 2 start 3000000 size 80000 recv_done_trigger 2
9->2 id 3 trigger 1 size 1000 send_done_trigger 2
2->0 id 4 trigger 2 size 1000
trigger id 1 oneshot
trigger id 2 barrier count 2
"""


def flows_of(text, **how):
    return sim("ultra-ethernet", more=f"--matrix {lab_file(text, 'traffic.cm')}", **how)


@case()
def flows_start_at_their_times_and_triggers():
    flows = flows_of(MATRIX)["flows"]
    equal([(flow["src"], flow["dst"], flow["bytes"]) for flow in flows],
          [("h0", "h9", 40000), ("h1", "h8", 80000), ("h9", "h2", 1000), ("h2", "h0", 1000)])
    starts, ends = zip(*((flow["start_ns"], flow["start_ns"] + flow["fct_ns"]) for flow in flows))
    equal(starts[:2], (0, 3000))
    within(starts[2] - ends[0], 0, 1, "the wait after a oneshot")
    within(starts[3] - ends[2], 0, 1, "the wait after a barrier")


@case()
def as_people_save_it():
    clean = flows_of(MATRIX).times
    for text in ("\ufeff" + MATRIX.replace("\n", " \r\n"), MATRIX.replace(" ", "\t").rstrip(),
                 "# Made by hand\n\n" + MATRIX):
        equal(flows_of(text).times, clean, repr(text[:20]))


@case()
def a_priority_is_not_honoured():
    result = flows_of(MATRIX.replace("id 4", "prio 7"), trusted=False)
    contains(" ".join(result["fidelity"]["doubts"]), "prio")


@case()
def a_mistake_is_named_with_its_line():
    for right, wrong, *causes in (("Nodes 16", "Nodes 128", ":1:", "--set hosts=128"),
                                  ("0->9", "0->16", ":4:", "Nodes"),
                                  ("0->9", "0-9", ":4:", "such as 3->7"),
                                  ("size 80000", "size 0", ":5:", "size"),
                                  ("size 80000", "", ":5:", "size"),
                                  ("oneshot", "multishot", ":8:", "multishot"),
                                  ("count 2", "count 3", ":7:", "2 fire it"),
                                  (MATRIX, "", "traffic.cm has no connections"),
                                  ("Connections 4", "Connections 5", "there are 4")):
        refused(["run", "--sim", "ultra-ethernet", "--matrix",
                 lab_file(MATRIX.replace(right, wrong), "traffic.cm")], 1, *causes)


main()
