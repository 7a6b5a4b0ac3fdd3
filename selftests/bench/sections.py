# SPDX-License-Identifier: GPL-2.0
"""What scripts/bench can measure: for each section a command, and the tables that it fills."""

from collections.abc import Callable
from dataclasses import dataclass

from lib.measured import Measurements

import server_tables
import tables
from page import Rows


@dataclass
class Section:
    command: list[str]
    tables: list[Callable[[Measurements], Rows]]
    variables: tuple[str, ...] = ()  # of the environment, without which it cannot be measured


def sections(kernel: str) -> dict[str, Section]:
    """The commands run at the top of the checkout."""
    def in_guest(clock: str, part: str) -> list[str]:
        return ["scripts/vm", "--kernel", kernel, "--clock", clock,
                "selftests/bench/bench.py", part]

    def with_labs(program: str) -> list[str]:
        return ["env", f"ROCE_KERNEL={kernel}", f"selftests/bench/{program}"]

    def cases(test: str, *words: str) -> list[str]:
        return ["scripts/test", "--kernel", kernel, "--long",
                *([f"{test}:{word}" for word in words] or [test])]

    return {
        "hop": Section(in_guest("instructions", "hop"), [tables.hop]),
        # Real time depends on the host, so it is only printed.
        "real-time": Section(in_guest("real", "hop"), []),
        "growth": Section(in_guest("instructions", "scale"), [tables.growth]),
        "memory": Section(in_guest("instructions", "memory"), [tables.memory]),
        "pfc": Section(cases("rdma/incast", "pfc_loses_nothing"), [tables.pfc_incast]),
        "dcqcn": Section(cases("rdma/dcqcn_incast", "senders_and_mbit", "the_queue_stays_short"),
                         [tables.dcqcn_incast, tables.presets]),
        "algorithms": Section(cases("rdma/algorithms"), [tables.algorithms]),
        "paper": Section(cases("sim/dcqcn_paper"), [tables.dcqcn_paper]),
        "ns3-mix": Section(cases("sim/ns3", "the_mix"), [tables.ns3_mix]),
        "ultra-ethernet": Section(with_labs("ultra_ethernet.py"), [tables.ultra_ethernet],
                                  ("HTSIM_UEC",)),
        "shares": Section(cases("rdma/dcqcn_fabric"), [tables.shares]),
        "fluid": Section(cases("rdma/dcqcn_incast", "fluid_model"), [tables.fluid_model]),
        "engine": Section(with_labs("lab_cost.py"), [tables.engine]),
        "setup": Section(with_labs("lab_setup.py"), [tables.setup]),
        "peers": Section(with_labs("peers.py"), [tables.mix, tables.peers], ("NS3", "HTSIM")),
        "fat-tree": Section(with_labs("sim_growth.py"), [tables.fat_tree]),
        "busbw": Section(cases("sim/nccl_tests", "eight_gpus"), [server_tables.bus_bandwidth]),
        "across": Section(with_labs("gpu_servers.py") + ["across"],
                          [server_tables.across_servers, server_tables.by_size]),
        "job": Section(with_labs("gpu_servers.py") + ["job"], [server_tables.large_job],
                       ("AICB_WORKLOAD",)),
        "ring": Section(cases("sim/large", "a_ring"), [tables.large_ring]),
        "agreement": Section(cases("rocelab/agreement", "mean_completion"), [tables.agreement]),
        "ns3": Section(cases("sim/ns3", "pfc_alone", "dcqcn"), [tables.ns3, tables.ns3_flows]),
        "polarization": Section(cases("sim/load_balancing", "polarization", "lucky_hash"),
                                [tables.polarization]),
        "allreduce": Section(cases("sim/collectives", "allreduce"), [tables.allreduce]),
        "scenarios": Section(cases("sim/scenarios", "victim", "scale_up", "noisy_link", "affinity",
                                   "shared_spine") +
                             ["rocelab/kernel_only:rail_health"], [tables.scenarios]),
    }
