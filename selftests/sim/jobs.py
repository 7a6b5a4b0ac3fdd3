#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Training jobs, against times and bytes that are worked out here by hand.

Links have 100 Gbit/s and next to no delay. A ring of two ranks sends the whole size each way.
"""

import csv
import re

from lib.ktap import case, check, contains, equal, has, near, scratch, within
from lib.lab import lab_file, lossless, read_table, refused, sim
from lib.sanitized import main
from lib.system import run

US, MB = 1000, 2**20
FABRIC = "payload: 4096\ndelay: 100ns\noptions: {cc: none}\n"
PLAIN = "algorithm: ring, protocol: Simple, step-delay: 0"
LAYERS = "layers: {count: 2, forward: 100us, backward: 200us, activations: 1mb, gradients: 2mb}"


def both_ways_ns(size):
    """Each packet has 82 bytes of headers, and an ACK of 86 shares its link."""
    return size * (4096 + 82 + 86) / 4096 * 0.08


def jobs_file(*jobs, topology="{kind: switch, hosts: 4}"):
    return lab_file(f"{FABRIC}topology: {topology}\njobs:\n"
                    + "".join(f"- {{{job}}}\n" for job in jobs))


def train(job, **where):
    result = lossless(sim(jobs_file(f"{job}, {PLAIN}", **where)))
    return result, result["jobs"][0]


# Two layers forward and backward, with a tensor all-reduce after each pass, and their gradients.
COMPUTE_NS = 2 * (100 + 200) * US
NETWORK_NS = 4 * both_ways_ns(MB) + 2 * both_ways_ns(2 * MB)


@case()
def tensor_and_data_parallel():
    result, job = train(f"tensor-parallel: 2, overlap: off, {LAYERS}")
    near(job["step_ns"], COMPUTE_NS + NETWORK_NS, 0.01, "the step")
    near(job["network_share"], NETWORK_NS / (COMPUTE_NS + NETWORK_NS), 0.01, "the network's share")
    within(job["jitter_ns"], 0, US, "the jitter")
    has(job, gpus=4, data_parallel=2, held_up_by="link", slowest_rank=None, wrong=None)
    for host in "h0", "h1", "h2", "h3":
        near(result.payload(host), 3 * (4 * MB + 2 * 2 * MB), 0.005, f"from {host}")
        near(result.payload("s0", host), 3 * (4 * MB + 2 * 2 * MB), 0.005, f"to {host}")
    equal({(flow["dst"], flow["bytes"]) for flow in result["flows"] if flow["src"] == "h0"},
          {("h1", 3 * 4 * MB), ("h2", 3 * 2 * 2 * MB)}, "the groups of h0")
    equal([(row["group"], row["calls"]) for row in job["collectives"]],
          [("tensor", 4), ("data", 2)])
    equal(result["step_ns"], job["step_ns"])


@case()
def a_straggler_adds_its_delay():
    job = train(f"tensor-parallel: 2, overlap: off, stragglers: {{h3: 1.5}}, {LAYERS}")[1]
    near(job["step_ns"] - COMPUTE_NS - NETWORK_NS, COMPUTE_NS / 2, 0.05, "what it adds")
    has(job, held_up_by="rank", slowest_rank={"rank": 3, "host": "h3", "delay_ns": COMPUTE_NS // 2})
    near(job["peer_share"], 3 / 4 * COMPUTE_NS / 2 / job["step_ns"], 0.02, "the others' wait")


@case()
def a_job_that_hardly_waits_blames_no_link():
    result, job = train("layers: {forward: 10ms, gradients: 4kb, tokens: 1mb, activations: 1mb}")
    has(job, held_up_by="compute")
    contains(" ".join(result["notes"]), "its tokens are not sent", "its activations are not sent")


@case()
def a_shared_spine_doubles_the_gradients_time():
    clos = "{kind: clos, hosts-per-leaf: 2, spines: 1, oversubscription: 2}"
    first, second = (f"hosts: '{hosts}', overlap: off, {LAYERS}, {PLAIN}"
                     for hosts in ("h0,h2", "h1,h3"))
    alone, = lossless(sim(jobs_file(first, topology=clos)))["jobs"]
    result = lossless(sim(jobs_file(first, second, topology=clos)))
    gradients_ns = 2 * both_ways_ns(2 * MB)
    near(alone["step_ns"], COMPUTE_NS + gradients_ns, 0.01, "alone")
    for job in result["jobs"]:
        near(job["step_ns"] - alone["step_ns"], gradients_ns, 0.05, "what the other adds")
        near(job["busiest_link"]["delay_ns"], gradients_ns, 0.05, "what it says of that")
        contains(job["busiest_link"].values(), "spine0")
    near(result.payload("leaf0", "spine0"), 2 * 3 * 2 * 2 * MB, 0.005, "the uplink")


@case()
def overlap_hides_all_gradients_but_the_last():
    job = train(LAYERS, topology="{kind: switch, hosts: 2}")[1]
    near(job["step_ns"], COMPUTE_NS + both_ways_ns(2 * MB), 0.01, "the step")


@case()
def a_pipeline_has_its_bubble():
    """Four micro-batches take five turns. A word between the stages takes no time to speak of."""
    def pipeline(size):
        return lossless(sim(jobs_file(
            "pipeline-parallel: 2, micro-batches: 4, steps: 1, optimizer: 50us, protocol: Simple, "
            f"step-delay: 0, layers: {{count: 2, forward: 100us, activations: {size}}}",
            topology="{kind: switch, hosts: 2}")))

    job, = pipeline(4)["jobs"]
    near(job["step_ns"], 5 * 300 * US + 50 * US, 0.005, "the step")
    near(job["peer_share"], 300 / 1550, 0.01, "the bubble")
    result = pipeline("1mb")
    for host in "h0", "h1":
        near(result.payload(host), 4 * MB, 0.005, f"from {host}")


@case()
def experts_exchange_tokens_four_times():
    result, job = train("expert-parallel: 2, steps: 1, "
                        "layers: {forward: 10us, tokens: 1mb, gradients: 1mb}")
    equal({(flow["dst"], flow["bytes"]) for flow in result["flows"] if flow["src"] == "h0"},
          {("h1", 4 * MB // 2), ("h2", MB)})
    near(job["step_ns"], 30 * US + 4 * both_ways_ns(MB / 2) + both_ways_ns(MB), 0.03, "the step")


@case()
def jitter_follows_the_seed():
    path = jobs_file("jitter: 20%, steps: 20, layers: {forward: 100us, gradients: 4kb}")
    first, again, other = (sim(path, f"seed={seed}")["jobs"][0] for seed in (1, 1, 2))
    equal(first, again)
    check(first["step_times_ns"] != other["step_times_ns"], "the seed changed nothing")
    within(first["jitter_ns"], 5 * US, 40 * US, "the jitter")


@case()
def the_timeline_and_the_report():
    result, job = train(f"name: '<b>=x', steps: 1, hosts: 'h0,h1', overlap: off, {LAYERS}")
    own = [span for span in job["timeline"]
           if span["host"] == "h0" and span["activity"] != "transfer"]
    equal([span["activity"] for span in own], ["compute", "network"] * 2)
    equal([span["start_ns"] for span in own], [0] + [span["end_ns"] for span in own[:-1]])
    equal(own[-1]["end_ns"], job["step_ns"])
    with open(result.directory / "plot-timeline-1.csv") as file:
        contains(list(csv.reader(file)), ["h0 compute", "0", "400000"])
    page = (result.directory / "report.html").read_text()
    contains(page, "&#60;b&#62;=x", "waits for the network", "held up by")
    check("<b>=x" not in page, "the name is not text")


@case()
def a_sweep_has_the_step_time():
    top = scratch()
    run(f"rocelab run shared-spine --sim --set gradients=64kb --sweep rate=10G,100G -o {top}")
    slow, fast = read_table(top / "sweep.csv")
    check(int(slow["step_ns"]) > int(fast["step_ns"]) > 600 * US, f"{slow} and {fast}")


@case()
def a_job_that_cannot_end():
    path = jobs_file(LAYERS)
    path.write_text(path.read_text() + "timeout: 100us\nfaults: {link-down: h1, at: 1ms}\n")
    result = sim(path)
    job, = result["jobs"]
    has(job, network_share=None, held_up_by=None)
    equal([len(job["step_times_ns"]), result["stall"]["cause"]], [1, "retries"])
    contains(result.output, "it did not end")


WORKLOAD = """HYBRID_TRANSFORMER_FWD_IN_BCKWD\tmodel_parallel_NPU_group: 2 checkpoints: 0 checkpoint_initiates: 0
2
first \t-1\t100000\tALLREDUCE\t1048576\t150000\tALLREDUCE\t1048576\t50000\tALLREDUCE\t2097152\t0
second\t-1\t100000\tALLREDUCE\t1048576\t150000\tALLREDUCE\t1048576\t50000\tALLREDUCE\t2097152\t0
"""  # noqa: E501


def workload_file(text, more=""):
    path = jobs_file(f"workload: w.txt, steps: 1, {PLAIN}, {more}")
    path.with_name("w.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def sent_by_h0(result):
    return sorted((flow["dst"], flow["bytes"]) for flow in result["flows"] if flow["src"] == "h0")


@case()
def a_workload_file_is_the_same_job():
    for text in (WORKLOAD, WORKLOAD.replace("\n", "\r\n").encode("utf-16"),
                 f"```\n{WORKLOAD.expandtabs()}\n```\n".replace("  ", " \u00a0"), WORKLOAD.strip()):
        job, = sim(workload_file(text, "overlap: off"))["jobs"]
        near(job["step_ns"], COMPUTE_NS + NETWORK_NS, 0.01, "the step")
    job, = sim(workload_file(WORKLOAD, "overlap: off, scale-down: 4"))["jobs"]
    near(job["step_ns"], (COMPUTE_NS + NETWORK_NS) / 4, 0.03, "a quarter of it")


@case()
def the_groups_and_checkpoints_of_a_file():
    def file(keys, *collectives):
        return workload_file(f"{keys}\n{len(collectives)}\n" + "".join(
            f"row -1 1000 {forward} 4096 1 NONE 0 1 {weight} 8192 100\n"
            for forward, weight in collectives))

    hybrid = "HYBRID_TRANSFORMER_FWD_IN_BCKWD model_parallel_NPU_group: "
    equal(sent_by_h0(sim(file(f"{hybrid}1 ep: 2 pp: 1 vpp: 1 ga: 4 all_gpus: 4 pp_comm 0.0",
                              ("ALLTOALL_EP", "REDUCESCATTER_DP_EP")))),
          [("h1", 2048), ("h2", 4096)])
    equal(sent_by_h0(sim(file("MICRO", ("ALLREDUCE", "ALLGATHER")))), [("h1", 6144)])
    equal(sent_by_h0(sim(file(f"{hybrid}2 checkpoints: 1 0 checkpoint_initiates: 1 2",
                              *[("ALLREDUCE", "NONE")] * 3))), [("h1", 5 * 4096)])

    result = sim(file(f"{hybrid}2 all_gpus: 2", ("BROADCAST", "NONE"), ("ALLGATHER", "NONE")))
    contains(" ".join(result["notes"]), "BROADCAST is passed over", "the first 2 hosts")
    result = sim(file(f"{hybrid}2 pp: 2", ("ALLGATHER", "NONE")), trusted=False)
    contains(" ".join(result["fidelity"]["doubts"]), "run apart")


@case(("^2$", "839", "w.txt:2: it declares 839 rows, but has 2"),
      ("^2$", "1", "declares 1 rows"), ("^2$", "1000000", "from 1 to 100000"),
      (".0$", "", "w.txt:3: a row has 12 fields, and this has 11"),
      ("ALLREDUCE", "ALLREDUCE_PP", "is not NONE"), ("100000", "100,000", "a compute time"),
      ("2097152", "99999999999999", "a size"), ("HYBRID_TRANSFORMER_", "DLRM_", "the policy is"),
      ("checkpoints: 0", "checkpoints: 1 2", "w.txt:1"), ("group: 2", "group: 3", "must be tensor"),
      ("checkpoints:", "chekpoints:", "has no key"))
def a_wrong_workload(old, new, cause):
    text = re.sub(old, new, WORKLOAD, flags=re.M)
    refused(["check", workload_file(text)], 1, "lab.yaml:6", cause)


@case(("steps: 1", "either layers or"), (f"{LAYERS}, tensor-parallel: 3", "must be tensor"),
      (f"{LAYERS}, data-parallel: 2", "must be tensor"),
      (f"{LAYERS}, expert-parallel: 3", "divide"),
      (f"{LAYERS}, pipeline-parallel: 4", "needs a layer"), (f"{LAYERS}, hosts: s0", "no GPU"),
      (f"{LAYERS}, hosts: [h0, h0]", "has a rank already"),
      ("layers: {forward: 1ms}", "sends nothing"),
      (f"{LAYERS}, hosts: h0..1, stragglers: {{h2: 2}}", "not among"),
      (f"{LAYERS}, stragglers: {{h2: 0.5}}", "0.5"), (f"{LAYERS}, algorithm: nvls", "NVSwitch"),
      (f"{LAYERS}, partition: a", "no partition"), (f"{LAYERS}, overlap: 1", "on or off"),
      ("layers: {forward: 3000s, gradients: 4}", "an hour"), ("layers: []", "is empty"),
      ("layers: {forward: 30s, gradients: 4}, stragglers: {h1: 100}", "an hour"),
      ("layers: {count: 100000, gradients: 4}, micro-batches: 10000", "limit of 4000000"),
      ("layers: {count: 10000, gradients: 4}, steps: 10000", "limit of 10000000"))
def a_bad_job(job, cause):
    refused(["check", jobs_file(job)], 1, "lab.yaml:6", cause)


main()
