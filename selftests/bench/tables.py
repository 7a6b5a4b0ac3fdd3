# SPDX-License-Identifier: GPL-2.0
"""A function for each table of performance.md. Its marker there has the function's name."""

from lib.measured import Measurements

from page import Rows

SENDERS = 2, 3, 8
RAIL_GPUS = 32, 64, 128, 256, 512
FAT_TREE_RADIXES = 4, 8, 16, 32
NS3_PFC = {"incast4_pfc": "4:1 incast, PFC alone", "parking_pfc": "Parking lot, PFC alone"}
NS3_DCQCN = {"incast2_repo": "2:1 incast, HPCC's DCQCN",
             "incast4_repo": "4:1 incast, the same",
             "parking_repo": "Parking lot, the same",
             "incast4_paper": "4:1 incast, the paper's DCQCN"}


def count(value: float) -> str:
    return f"{value:,.0f}"


def percent(share: float) -> str:
    return f"{100 * share:.1f} %"


def change(ratio: float, digits: int) -> str:
    # Adding zero turns a negative zero into a positive one.
    return f"{round(100 * (ratio - 1), digits) + 0.0:+.{digits}f} %"


def kilobytes(size: float) -> str:
    return f"{size / 1000:,.0f} kB"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def seconds(ns: float) -> str:
    return f"{float(f'{ns / 1e9:.3g}'):g} s"


def duration(ns: float) -> str:
    """To three digits."""
    rounded = float(f"{ns:.3g}")
    scale, unit = (1, "ns") if rounded < 1e3 else (1e3, "us") if rounded < 1e6 else (1e6, "ms")
    return f"{rounded / scale:g} {unit}"


def hop(measured: Measurements) -> Rows:
    def row(path: str, label: str = "{}", cell: str = "{}") -> list[str]:
        cost = measured[f"hop {path}"]["cost"]
        share = cost / measured["hop tbf + ets + red + u32"]["cost"]
        return [label.format(path), cell.format(count(cost)), cell.format(f"{share:.2f}")]

    return [["Path", "Instructions added", "Share of the u32 chain"],
            row("tbf alone"),
            row("sch_roce", "**{}**", "**{}**"),
            row("tbf + ets + red + u32", "{} (no PFC)"),
            row("tbf + ets + red + flower", "{} (no PFC)")]


def growth(measured: Measurements) -> Rows:
    rows = [["Instructions a packet", "Small", "Large", "Growth"]]
    for name, label in {
        "added by a switch hop": "Added by a switch hop, 2 and 64 ports",
        "whole path, congested":
            "The whole path through a port that marks and pauses, 2 and 64 ports",
        "added by a host port, with the ACK":
            "Added by a host port, with the ACK, 10 and 10,000 queue pairs",
        "whole path, all slowed": "The whole path with every queue pair slowed, 10 and 10,000",
    }.items():
        small, large = measured[name]["small"], measured[name]["large"]
        rows.append([label, count(small), count(large), change(large / small, 0)])
    return rows


def memory(measured: Measurements) -> Rows:
    return [["An idle port", "Memory"]] + [
        [f"As a {role} port", kilobytes(measured[f"idle {role}"]["size"])]
        for role in ("switch", "host")]


def pfc_incast(measured: Measurements) -> Rows:
    run = measured["pfc incast"]
    return [["Senders", "Link", "Mean queue"],
            [count(run["senders"]), f"{run['mbit']:.0f}mbit", kilobytes(run["mean_queue"])]]


def dcqcn_incast(measured: Measurements) -> Rows:
    rows = [["Senders", "Link", "Busy", "Mean queue", "Fairness"]]
    for senders in SENDERS:
        for mbit in 20, 200:
            run = measured[f"lab {senders} {mbit}"]
            rows.append([str(senders), f"{mbit}mbit", percent(run["busy"]),
                         kilobytes(run["mean_queue"]), f"{run['fairness']:.3f}"])
    return rows


def presets(measured: Measurements) -> Rows:
    rows = [["Senders", "`lab`: busy, fairness", "`connectx`", "`paper`"]]
    for senders in SENDERS:
        runs = [measured[f"{preset} {senders} 200"] for preset in ("lab", "connectx", "paper")]
        rows.append([str(senders),
                     *(f"{percent(run['busy'])}, {run['fairness']:.2f}" for run in runs)])
    return rows


def algorithms(measured: Measurements) -> Rows:
    rows = [["`cc`", "Busy", "Mean queue", "Paused", "Fairness"]]
    for cc in "none", "dcqcn", "dctcp", "timely", "hpcc", "nscc", "swift":
        runs = [measured[f"incast {cc} {verb}"] for verb in ("write", "read")]
        cells = [(percent(run["busy"]), kilobytes(run["mean_queue"]), percent(run["paused"]),
                  f"{run['fairness']:.2f}") for run in runs]
        rows.append([f"`{cc}`", *map(", ".join, zip(*cells))])
    return rows


def dcqcn_paper(measured: Measurements) -> Rows:
    incast, p95, unfair, victim, pfc, dcqcn = (measured[f"paper {name}"] for name in (
        "incast", "p95", "unfairness", "victim", "mixed pfc", "mixed dcqcn"))
    return [["Case; rates in Gbit/s", "The paper's hardware", "Simulated"],
            ["1 to 19 senders on one switch: the least total", "over 39",
             f"{incast['least_gbit']:.1f}"],
            ["The same: the deepest queue", "100 kB", kilobytes(incast["deepest"])],
            ["20 senders: the queue's p95 with DCQCN", "76.6 kB", kilobytes(p95["dcqcn"])],
            ["The same with DCTCP, marking at 160 kB", "162.9 kB", kilobytes(p95["dctcp"])],
            ["PFC alone: the most that a near sender gets", "20", f"{unfair['near_most']:.1f}"],
            ["Its least, and the most of three far ones", "the first is higher",
             f"{unfair['near_least']:.2f}, {unfair['far_most']:.2f}"],
            ["The four with DCQCN", "equal",
             f"{unfair['dcqcn_least']:.1f} to {unfair['dcqcn_most']:.1f}"],
            ["PFC alone: a victim beside four senders, median", "10", f"{victim['four']:.1f}"],
            ["With two more from another ToR", "4.5", f"{victim['six']:.1f}"],
            ["10 senders among 20 pairs: their p10 with PFC alone", "under 1.12",
             f"{pfc['p10']:.2f}"],
            ["The same with DCQCN", "3.43", f"{dcqcn['p10']:.2f}"],
            ["Pauses a second at the spines, without and with DCQCN", "over 50,000; 25",
             f"{count(pfc['pause_rate'])}; {count(dcqcn['pause_rate'])}"]]


def ns3_mix(measured: Measurements) -> Rows:
    rows = [["Mean slowdown (p95)", "Under 10 kB", "To 300 kB", "Larger"]]
    for cc in "hpcc", "dctcp", "timely", "dcqcn":
        for label, prefix in (f"`{cc}`", ""), ("ns-3", "ns3_"):
            runs = [measured[f"mix {cc} {i}"] for i in range(3)]
            rows.append([label, *(f"{run[prefix + 'mean']:.2f} ({run[prefix + 'p95']:.1f})"
                                  for run in runs)])
    return rows


def ultra_ethernet(measured: Measurements) -> Rows:
    rows = [["Matrix", "Last flow's end", "In htsim", "CPU time", "In htsim"]]
    for name in "incast_128", "perm_128n_128c_2MB":
        runs = [measured[f"{name} {program}"] for program in ("sim", "htsim")]
        rows.append([f"`{name}.cm`", *(duration(run["last_ns"]) for run in runs),
                     *(seconds(run["cpu_ns"]) for run in runs)])
    return rows


def shares(measured: Measurements) -> Rows:
    pfc, dcqcn = measured["parking lot none"], measured["parking lot dcqcn"]
    return [["Share of the link", "PFC alone", "DCQCN"],
            ["The near sender of a parking lot with three far ones", f"{pfc['near']:.2f}",
             f"{dcqcn['near']:.2f}; the others have {dcqcn['least_far']:.2f} to "
             f"{dcqcn['most_far']:.2f}"],
            ["A victim flow beside an incast",
             *(f"{measured[f'victim {cc}']['share']:.2f}" for cc in ("none", "dcqcn"))]]


def fluid_model(measured: Measurements) -> Rows:
    return [["Flows", "Measured", "Fluid model"]] + [
        [str(flows), *(kilobytes(measured[f"fluid {flows}"][key])
                       for key in ("mean_queue", "model"))] for flows in (2, 4, 8)]


def engine(measured: Measurements) -> Rows:
    return [["A data packet and its ACK", "Instructions for each link"],
            ["In the simulator", count(measured["engine"]["sim"])],
            ["In the kernel", count(measured["engine"]["kernel"])]]


def mix(measured: Measurements) -> Rows:
    def row(label: str, name: str) -> list[str]:
        run, ns3 = measured[f"mix {name}"], measured["mix ns3"]
        return [label, seconds(run["wall_ns"]), seconds(run["cpu_ns"]),
                f"{run['cpu_ns'] / ns3['cpu_ns']:.2f}", megabytes(run["memory_bytes"]),
                f"{run['memory_bytes'] / ns3['memory_bytes']:.2f}"]

    return [["1,391 flows with DCQCN", "Wall time", "CPU time", "Of ns-3's", "Memory", "Of ns-3's"],
            row("**`rocelab run --sim`**", "sim"), row("ns-3", "ns3"),
            row("`rocelab run --vm`", "vm"),
            ["In the kernel, by that guest's clock", seconds(measured["mix kernel"]["wall_ns"]),
             *[""] * 4]]


def peers(measured: Measurements) -> Rows:
    link = measured["link"]
    return [["A data packet and its ACK", "Instructions for each link", "Of htsim's"]] + [
        [label, count(link[name]), f"{link[name] / link['htsim']:.2f}"]
        for name, label in {"sim": "`rocelab run --sim`", "htsim": "htsim's RoCE"}.items()]


def fat_tree(measured: Measurements) -> Rows:
    runs = [measured[f"fat tree {radix}"] for radix in FAT_TREE_RADIXES]
    return [["Hosts", *(count(run["hosts"]) for run in runs)],
            ["Ports", *(count(run["ports"]) for run in runs)],
            ["Set-up, for each port", *(duration(run["setup_ns"] / run["ports"]) for run in runs)],
            ["A packet and its ACK on a link, instructions", *(count(run["cost"]) for run in runs)],
            ["The same, time", *(duration(run["packet_ns"]) for run in runs)],
            ["The whole command", *(seconds(run["wall_ns"]) for run in runs)],
            ["Memory", *(megabytes(run["memory_bytes"]) for run in runs)]]


def large_ring(measured: Measurements) -> Rows:
    run = measured["large ring"]
    return [["A ring all-reduce", "Modelled time", "Wall time", "Memory"],
            ["1 GB among 256 GPUs", duration(run["time_ns"]), seconds(run["run_ns"]),
             megabytes(run["memory_bytes"])]]


def agreement(measured: Measurements) -> Rows:
    return [["Mean completion time", "Kernel", "Simulator", "Difference"]] + [
        [f"`{name.split()[1]}`", duration(run["kernel"]), duration(run["sim"]),
         change(run["sim"] / run["kernel"], 1)]
        for name, run in measured.items() if name.startswith("agreement ")]


def setup(measured: Measurements) -> Rows:
    runs = [measured[f"rail {gpus}"] for gpus in RAIL_GPUS]
    return [["GPUs", *map(str, RAIL_GPUS)],
            ["Set-up, s", *(f"{run['setup_ns'] / 1e9:.2f}" for run in runs)],
            ["Memory, MB", *(count(run["memory_bytes"] / 1e6) for run in runs)]]


def ns3(measured: Measurements) -> Rows:
    rows = [["Case", "Mean completion time, against ns-3", "Pauses", "In ns-3"]]
    for name, label in (NS3_PFC | NS3_DCQCN).items():
        run = measured[name]
        rows.append([label, change(run["mean_ratio"], 1), count(run["pauses"]),
                     count(run["ns3_pauses"])])
    return rows


def ns3_flows(measured: Measurements) -> Rows:
    largest = max(measured[name]["largest_difference"] for name in NS3_DCQCN)
    return [["Single flows", "Largest difference from ns-3"],
            ["Under DCQCN", f"{100 * largest:.0f} %"]]


def polarization(measured: Measurements) -> Rows:
    modes = "ecmp", "flowlet", "spray"
    runs = [measured[f"balance {mode}"] for mode in modes]
    return [["`polarization`, `balance=`", *(f"`{mode}`" for mode in modes)],
            ["The slowest flow", *(duration(run["slowest_ns"]) for run in runs)],
            ["The same, as the mean of 20 seeds",
             *(duration(measured["slowest of 20 seeds"][mode]) for mode in modes)],
            ["Uplink imbalance", *(percent(run["imbalance"]) for run in runs)]]


def allreduce(measured: Measurements) -> Rows:
    runs = [measured[f"allreduce {algorithm}"] for algorithm in ("ring", "tree")]
    return [["`allreduce`, 8 GPUs", "Ring", "Tree"],
            ["4 kB", *(duration(run["small_ns"]) for run in runs)],
            ["8 MB", *(duration(run["large_ns"]) for run in runs)],
            ["Its bus bandwidth, of the links' 25 GB/s",
             *(percent(run["bus_share"]) for run in runs)]]


def scenarios(measured: Measurements) -> Rows:
    def both(name: str) -> tuple[float, float]:
        return measured[name]["on"], measured[name]["off"]

    def rates(name: str) -> list[str]:
        return [f"{measured['affinity'][key]:.1f}" for key in (name, "own")]

    aware, blind = both("rail-health time")
    spine = measured["shared spine"]
    return [["Scenario", "Metric", "With", "Without"],
            ["`victim`, `cc=none`", "The victim's time, with and without `sfc`",
             *map(duration, both("victim time"))],
            ["`scale-up`", "The longest queue, with credits and with PFC",
             *map(kilobytes, both("scale-up queue"))],
            ["", "A small message's round trip", *map(duration, both("scale-up round trip"))],
            ["`noisy-link`", "Retransmissions, with and without `retry`",
             *map(count, both("noisy-link retransmissions"))],
            ["", "A round trip, with light FEC and retry, and with strong FEC",
             *map(duration, both("noisy-link round trip"))],
            ["`affinity`", "A GPU's GB/s with ACS, against a NIC of its own", *rates("acs")],
            ["", "With a shared NIC", *rates("shared")],
            ["", "While it forwards for a neighbour", *rates("forwards")],
            ["", "On the wrong socket", *rates("socket")],
            ["`shared-spine`", "A job's step, with and without a spine for each partition",
             duration(spine["partitions"]), duration(spine["shared"])],
            ["", "With and without spraying", duration(spine["spray"]), duration(spine["shared"])],
            ["`rail-health`", "The first flow's time, against `health=off`",
             f"{aware / blind:.2f}", "1"]]
