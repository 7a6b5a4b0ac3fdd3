#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""From the HPCC simulator's own three files, rocelab gets the simulator's results."""

from statistics import mean

from lib.ktap import case, check, contains, equal, near, note, scratch, shared_file, within
from lib.lab import lossless, read_table, refused, sim
from lib.measured import record
from lib.sanitized import main
from lib.system import run

# In its other runs, the simulator sent none.
NS3_PAUSES = {"incast4_pfc": 3931, "parking_pfc": 3727}
# Over three of its runs: the least and the most of the mean slowdown, and of the p95, by class.
MIX = {"hpcc": [(1.10, 1.10, 1.42, 1.47), (1.48, 1.49, 2.78, 2.82), (4.19, 4.31, 24.6, 27.3)],
       "dctcp": [(1.42, 1.42, 3.26, 3.27), (1.66, 1.66, 3.35, 3.45), (3.45, 3.46, 19.0, 19.1)],
       "timely": [(4.47, 4.77, 19.9, 21.8), (3.79, 3.99, 16.3, 19.3), (3.03, 3.09, 10.5, 10.6)],
       "dcqcn": [(1.43, 1.43, 3.32, 3.46), (1.64, 1.68, 3.53, 3.86), (3.11, 3.14, 15.6, 16.4)]}
TOPOLOGY = "4 1 3\n3\n0 3 40Gbps 1000ns 0\n1 3 40Gbps 0.001ms 0\n2 3 40Gbps 1us 0\n"
FLOWS = "2\n0 2 3 100 50000 2\n1 2 3 100 50000 2.00001\n"


def rows(path):
    return [line.split() for line in path.read_text().splitlines()]


def times(directory):
    return {(row[0], row[1]): int(row[6]) for row in rows(directory / "fct.txt")}


def both(name):
    folder = shared_file(f"ns3/{name}")
    result = lossless(sim(f"--ns3 {folder}/topology.txt {folder}/flow.txt {folder}/config.txt"))
    ours, theirs = times(result.directory), times(folder)
    equal(set(ours), set(theirs), "flows")
    note("against ns-3: " + " ".join(f"{ours[flow] / theirs[flow]:.3f}" for flow in ours)
         + f"; the mean {mean(ours.values()) / mean(theirs.values()):.3f}")
    record(name, mean_ratio=mean(ours.values()) / mean(theirs.values()),
           largest_difference=max(abs(ours[flow] / theirs[flow] - 1) for flow in ours),
           pauses=sum(row[4] == "1" for row in rows(result.directory / "pfc.txt")),
           ns3_pauses=NS3_PAUSES.get(name, 0))
    return result, ours, theirs


@case(*NS3_PAUSES)
def pfc_alone(name):
    result, ours, theirs = both(name)
    for flow in ours:
        near(ours[flow], theirs[flow], 0.05, f"the time of {flow}")
    pauses = [row for row in rows(result.directory / "pfc.txt") if row[4] == "1"]
    within(len(pauses) / NS3_PAUSES[name], 0.5, 2, "pauses against ns-3's")


@case("incast2_repo", "incast4_repo", "parking_repo", "incast4_paper")
def dcqcn(name):
    result, ours, theirs = both(name)
    near(mean(ours.values()), mean(theirs.values()), 0.10, "the mean time")
    check(result["cnp_sent"] and not result["xoff_sent"], "CNPs and no pause")


def slowdowns(path):
    """The mean and the 95th percentile of each class of sizes."""
    classes = [], [], []
    for row in rows(path):
        classes[(int(row[4]) >= 10_000) + (int(row[4]) > 300_000)].append(int(row[6]) / int(row[7]))
    return [(mean(each), sorted(each)[int(0.95 * len(each))]) for each in classes]


@case(*MIX)
def the_mix_under(cc):
    folder = shared_file("ns3-mix")
    paths = [folder / name for name in ("topology.txt", "flow.txt", f"config-{cc}.txt")]
    result = lossless(sim("--ns3 {} {} {}".format(*paths)))
    equal((result["xoff_sent"], result["notes"]), (0, []), "pauses and notes")
    classes = zip(slowdowns(result.directory / "fct.txt"), slowdowns(folder / f"fct-{cc}.txt"))
    for i, ((ours, theirs), ranges) in enumerate(zip(classes, MIX[cc])):
        record(f"mix {cc} {i}", mean=ours[0], p95=ours[1], ns3_mean=theirs[0], ns3_p95=theirs[1])
        within(ours[0], 0.93 * ranges[0], 1.07 * ranges[1], f"the mean of class {i}")
        within(ours[1], 0.8 * ranges[2], 1.2 * ranges[3], f"the p95 of class {i}")


def files(*texts):
    folder = scratch()
    paths = [folder / name for name in ("topology.txt", "flow.txt", "config.txt")[:len(texts)]]
    for path, text in zip(paths, texts):
        path.write_bytes(text.encode())
    return " ".join(map(str, paths))


@case()
def files_as_people_have_them():
    def untidy(text):
        return (text.replace("\n", " \n", 1) + "0 1 3 100 9 2\n\nsrc dst pg dport size start\n"
                ).replace("\n", "\r\n")

    clean = sim(f"--ns3 {files(TOPOLOGY, FLOWS)}")
    equal([flow["start_ns"] for flow in clean["flows"]], [2_000_000_000, 2_000_010_000], "starts")
    equal(sim(f"--ns3 {files(untidy(TOPOLOGY), untidy(FLOWS))}").times, clean.times, "times")


@case()
def the_forks_headers_and_columns():
    clean = sim(f"--ns3 {files(TOPOLOGY, FLOWS)}").times
    for topology, flows in ((TOPOLOGY.replace("4 1 3", "4 1 1 3"), FLOWS),
                            (TOPOLOGY.replace("4 1 3", "4 1 0 1 3 A100"), FLOWS),
                            (TOPOLOGY.replace("40Gbps", "40000000000.0"), FLOWS),
                            (TOPOLOGY, FLOWS.replace(" 100 ", " "))):
        equal(sim(f"--ns3 {files(topology, flows)}").times, clean, topology + flows)


@case()
def a_host_with_two_links_uses_both():
    topology = "4 2 4\n2 3\n" + "".join(f"{a} {b} 25Gbps 1us 0\n" for a in (0, 1) for b in (2, 3))
    result = lossless(sim(f"--ns3 {files(topology, '20' + chr(10) + '0 1 3 100 9000 0 ' * 20)}"))
    for switch in "n2", "n3":
        within(result.counter("roce_bytes", switch), 30_000, 180_000, f"the bytes of {switch}")


@case()
def simais_gpus_take_their_nvswitch():
    topology = "4 2 1 1 4 A100\n2 3\n" + "".join(
        f"{gpu} 2 2400Gbps 0.000025ms 0\n{gpu} 3 100Gbps 0.0005ms 0\n" for gpu in (0, 1))
    flows = "1\n0 1 3 100 1000000 0\n"
    within(lossless(sim(f"--ns3 {files(topology, flows)}")).times[0], 3000, 5000, "the time")


@case()
def conweaves_keys_are_honoured():
    flows = FLOWS.replace("50000", "2000000")
    config = "HAS_WIN 0\nENABLE_QCN 0\nBUFFER_SIZE 1\nRANDOM_SEED 7\nLOAD 50\nLB_MODE 0\n"
    with_pfc = lossless(sim(f"--ns3 {files(TOPOLOGY, flows, config)}"))
    lossy = sim(f"--ns3 {files(TOPOLOGY, flows, config + 'ENABLE_PFC 0')}")
    check(with_pfc["xoff_sent"] and lossy["drops"] and not lossy["xoff_sent"], "ENABLE_PFC")
    irn = sim(f"--ns3 {files(TOPOLOGY, flows, config + 'ENABLE_PFC 0 ENABLE_IRN 1')}")
    equal((irn["seed"], irn["settings"]["recovery"], irn["unfinished"]), (7, "selective", 0))


@case()
def an_endless_flow_and_a_stop_that_is_never_reached():
    endless = "1\n1 0 3 100 1000000000000 0.001\n"
    result = sim(f"--ns3 {files(TOPOLOGY, endless, 'SIMULATOR_STOP_TIME 0.002')}")
    equal(result["unfinished"], 1)
    near(result["flows"][0]["delivered_bytes"], 5e6 * 1000 / 1082, 0.02, "what it sent in 1 ms")
    lossless(sim(f"--ns3 {files(TOPOLOGY, FLOWS, 'SIMULATOR_STOP_TIME 1000000')}"))


@case("NEW_KNOB 3", "LB_MODE 9", "L2_BACK_TO_ZERO 1")
def what_is_not_honoured_spoils_the_verdict(line):
    key, case_files, top = line.split()[0], files(TOPOLOGY, FLOWS, line), scratch()
    result = sim(f"--ns3 {case_files}", trusted=False)
    equal(result["fidelity"]["ok"], False)
    contains(" ".join(result["notes"]), key)
    run(f"rocelab run --sim --ns3 {case_files} --seeds 2 -o {top}")
    equal([(row["status"], key in row["reason"]) for row in read_table(top / "sweep.csv")],
          [("untrusted", True)] * 2)


@case()
def what_cannot_be_run_is_refused():
    refused(["run", "--sim", "--ns3", *files(TOPOLOGY, FLOWS, "\nCC_MODE 10\n").split()], 1,
            "config.txt:2", "HPCC-PINT")
    refused(["run", "--sim", "--ns3", *files(TOPOLOGY, FLOWS.replace("1 2", "1 9")).split()], 1,
            "flow.txt:3")


main()
