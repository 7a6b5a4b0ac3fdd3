// SPDX-License-Identifier: GPL-2.0
/* The verdict on whether a run can be trusted. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/text/member.h"
#include "model/transport.h"
#include "report/json_numbers.h"
#include "report/results.h"
#include "sys/memory.h"

#define MAX_LATE_SHARE 0.01
#define MAX_CPU_SHARE 0.8

/* A program's rendezvous with its own host is no fault: a few packets, or a share of all. */
#define HARMLESS_LOOPED 32
#define MAX_LOOPED_SHARE 0.01
#define MAX_WAIT_SHARE 0.1

static void add_doubt(struct json_object *doubts, bool applies, char *text)
{
	if (applies)
		json_object_array_add(doubts, json_new_string(text));
	free(text);
}

static bool model_loses(const struct results *results, const struct port_result *all)
{
	return results_total(results, ROCE_A_QSTAT_DROPS) || all->wire.lost;
}

/* A gap is a loss, or a packet that took another path than the one before it. */
static bool model_explains_gaps(const struct results *results, const struct port_result *all)
{
	const struct lab *lab = results->lab;

	for (size_t i = 0; i < lab->fault_count; i++)
		if (lab->faults[i].kind == FAULT_DOWN)
			return true;
	return model_loses(results, all) || results->outcome->route_changes ||
	       results->outcome->path_changes || transport_reorders(lab);
}

static uint64_t wrong_words(const struct outcome *outcome)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < outcome->operation_count; i++)
		sum += outcome->operations[i].wrong_words;
	return sum;
}

/* What hosts lost to a full queue, where the lab has not asked for that. A NIC would wait. */
static uint64_t host_drops(const struct results *results)
{
	uint64_t drops = 0;

	for (uint32_t port = 0; port < results->outcome->port_count; port++) {
		const struct settings *asked =
			&results->lab->profiles[lab_port(results->lab, port)->profile];
		bool limited = false;

		for (int i = 0; i < ROCE_QUEUES; i++)
			limited |= values_have(&asked->queues[i], ROCE_A_QUEUE_LIMIT);
		if (lab_node_of(results->lab, port)->is_host && !limited)
			drops += results->outcome->ports[port]
					 .queues.value[ROCE_A_QSTAT_DROPS_LIMIT];
	}
	return drops;
}

/* Likewise, the packets of flows that congestion control should have slowed, but did not know. */
static uint64_t untracked_packets(const struct results *results)
{
	uint64_t packets = 0;

	for (uint32_t port = 0; port < results->outcome->port_count; port++)
		if (!values_have(
			    &results->lab->profiles[lab_port(results->lab, port)->profile].port,
			    ROCE_A_PORT_FLOW_LIMIT))
			packets += results->outcome->ports[port]
					   .port.value[ROCE_A_PSTAT_FLOW_OVERFLOWS];
	return results_total(results, ROCE_A_QSTAT_CE_MARKED) ? packets : 0;
}

static void doubt_timing(struct json_object *doubts, const struct outcome *outcome, double late,
			 uint64_t late_max_ns)
{
	const char *fix = outcome->backend == BACKEND_VM ? "raise the dilation" :
							   "raise the dilation, or use --vm";

	add_doubt(doubts, late > MAX_LATE_SHARE,
		  formatted("%.1f%% of the frames came more than a frame late, by up to %s; %s",
			    100 * late, unit_rounded(UNIT_TIME, late_max_ns).text, fix));
	add_doubt(doubts, outcome->engine_late_share > MAX_ENGINE_LATE_SHARE,
		  formatted("the engine was late by %.1f%% of a flow's time, and by up to %s; %s",
			    100 * outcome->engine_late_share,
			    unit_rounded(UNIT_TIME, outcome->engine_late_max_ns).text, fix));
	add_doubt(doubts, outcome->busiest_cpu > MAX_CPU_SHARE,
		  formatted(outcome->programs.present ?
				    "Soft-RoCE ran or waited for a CPU for %.0f%% of the time; %s" :
				    "a CPU was %.0f%% busy; %s",
			    100 * outcome->busiest_cpu, fix));
}

/* From one host to another. On a machine with a part of the lab, either may be elsewhere. */
static uint64_t crossed_packets(const struct results *results)
{
	const struct port_result *ports = results->outcome->ports;
	const struct lab *lab = results->lab;
	uint64_t left = 0, hairpinned = 0;

	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		if (!lab_node_of(lab, port)->is_host &&
		    (lab_node_of(lab, port ^ 1)->is_host || !lab_port_is_here(lab, port ^ 1)))
			left += ports[port].queues.value[ROCE_A_QSTAT_TX_PACKETS];
		hairpinned += ports[port].hairpinned;
	}
	return left - MIN(left, hairpinned);
}

static void judge_paths(struct json_object *fidelity, struct json_object *doubts,
			const struct results *results)
{
	uint64_t crossed = crossed_packets(results), looped = 0, most = 0;
	uint32_t worst = 0;

	for (uint32_t port = 0; port < results->outcome->port_count; port++) {
		uint64_t own = programs_looped_packets(&results->outcome->ports[port]);

		looped += own;
		worst = own > most ? port : worst;
		most = MAX(most, own);
	}
	add_doubt(
		doubts, !crossed,
		formatted(
			"nothing crossed a switch; start programs with \"rocelab exec\" or \"rocelab mpirun\""));
	add_doubt(
		doubts, most > HARMLESS_LOOPED && (double)most > MAX_LOOPED_SHARE * (double)crossed,
		formatted(
			"%s talked to itself, in %" PRIu64
			" packets; check that each program has its own host's address and RDMA device",
			lab_node_of(results->lab, worst)->name, most));
	add_count(fidelity, "crossed_packets", crossed);
	add_count(fidelity, "looped_packets", looped);
}

static void judge_programs(struct json_object *fidelity, struct json_object *doubts,
			   const struct results *results, bool is_lossy)
{
	const struct programs_result *programs = &results->outcome->programs;

	judge_paths(fidelity, doubts, results);
	add_doubt(
		doubts, programs->wait_share > MAX_WAIT_SHARE,
		formatted(
			"a program waited for a CPU for %.0f%% of the time, %s at a time; free some CPUs, or raise the dilation",
			100 * programs->wait_share,
			unit_rounded(UNIT_TIME, programs->wait_ns).text));
	add_doubt(
		doubts,
		programs->timeout_is_cut && results->outcome->timeouts && programs->duplicates &&
			!is_lossy,
		formatted(
			"packets that were only delayed were sent again, after a timeout that was cut to %s; set timeout",
			unit_rounded(UNIT_TIME, results->lab->options.timeout_ns).text));
	add_doubt(
		doubts, *programs->reroute_error.text,
		formatted("the routes do not follow the links: %s", programs->reroute_error.text));

	add_real(fidelity, "program_wait_share", programs->wait_share);
	add_count(fidelity, "program_wait_ns", programs->wait_ns);
}

static const char *const memory_fixes[] = {
	[BACKEND_KERNEL] = "raise " MEMORY_PARAMETERS "limit",
	[BACKEND_VM] = "give the VM more, as with ROCE_QEMU=\"-m 16G\"",
	[BACKEND_SIM] = "use larger packets or shorter queues",
};

static void doubt_capacity(struct json_object *doubts, const struct results *results)
{
	const struct outcome *outcome = results->outcome;
	uint64_t dropped = host_drops(results), untracked = untracked_packets(results);
	uint64_t unstored = results_total(results, ROCE_A_QSTAT_DROPS_MEMORY);

	add_doubt(
		doubts, outcome->memory_pressure,
		formatted(
			"queued packets took over half of the memory that ports may use, so ports paused early or dropped; %s",
			memory_fixes[outcome->backend]));
	add_doubt(
		doubts, unstored && !outcome->memory_pressure,
		formatted(
			"ports dropped %" PRIu64
			" packets for the memory that they take here, which a switch would not; use larger packets or shorter queues",
			unstored));
	add_doubt(
		doubts, dropped,
		formatted(
			"hosts dropped %" PRIu64
			" of their own packets, with too many flows at once; raise the hosts' queue.N.limit",
			dropped));
	add_doubt(
		doubts, untracked,
		formatted(
			"%" PRIu64
			" packets escaped congestion control, with too many flows at one host; raise flow-limit",
			untracked));
}

void fidelity_add_json(struct json_object *json, const struct results *results)
{
	const struct outcome *outcome = results->outcome;
	struct port_result all = results_all_ports(results);
	struct json_object *fidelity = json_add_object(json, "fidelity"),
			   *doubts = checked(json_object_new_array());
	double late = (double)all.wire.late / (double)MAX(all.wire.rx_packets, 1);
	uint64_t gaps = model_explains_gaps(results, &all) ? 0 : outcome->gaps;

	for (size_t i = 0; i < results->lab->meta->unhonoured_count; i++)
		add_doubt(doubts, true, formatted("%s", results->lab->meta->unhonoured[i]));
	doubt_timing(doubts, outcome, late, all.wire.late_max_ns);
	if (outcome->programs.present)
		judge_programs(fidelity, doubts, results, model_loses(results, &all));
	doubt_capacity(doubts, results);
	add_doubt(doubts, outcome->unmodelled_drops,
		  formatted("the machine itself dropped %" PRIu64 " packets",
			    outcome->unmodelled_drops));
	add_doubt(doubts, outcome->unaccounted_packets,
		  formatted("%" PRIu64
			    " packets were neither delivered, queued nor counted as lost",
			    outcome->unaccounted_packets));
	add_doubt(doubts, all.wire.throttled,
		  formatted("a link was too long for its rate, and held its sender back"));
	add_doubt(doubts, gaps,
		  formatted("packets were lost or reordered %" PRIu64
			    " times, with no drop in the model",
			    gaps));
	add_doubt(doubts, outcome->corrupt_messages,
		  formatted("%" PRIu64 " messages arrived with the wrong payload",
			    outcome->corrupt_messages));
	add_doubt(doubts, wrong_words(outcome),
		  formatted("collectives left %" PRIu64 " wrong values", wrong_words(outcome)));
	add_doubt(doubts, outcome->lost_events,
		  formatted("%" PRIu64
			    " pause events or captured packets are missing from the files",
			    outcome->lost_events));

	json_add(fidelity, "ok",
		 checked(json_object_new_boolean(!json_object_array_length(doubts))));
	json_add(fidelity, "doubts", doubts);
	add_real(fidelity, "late_share", late);
	add_count(fidelity, "late_max_ns", all.wire.late_max_ns);
	add_real(fidelity, "engine_late_share", outcome->engine_late_share);
	add_count(fidelity, "engine_late_max_ns", outcome->engine_late_max_ns);
	add_count(fidelity, "memory_pressure", outcome->memory_pressure);
	add_real(fidelity, "cpu_share", outcome->busiest_cpu);
	add_count(fidelity, "unmodelled_drops", outcome->unmodelled_drops);
	add_count(fidelity, "unexplained_gaps", gaps);
	add_whole(fidelity, "unaccounted_packets",
		  outcome->backend == BACKEND_SIM ? (double)outcome->unaccounted_packets : NAN);
}

bool result_is_trusted(struct json_object *result)
{
	return json_object_get_boolean(
		json_object_object_get(json_object_object_get(result, "fidelity"), "ok"));
}

void fidelity_print(FILE *out, struct json_object *result)
{
	struct json_object *fidelity = json_object_object_get(result, "fidelity");
	struct json_object *doubts = json_object_object_get(fidelity, "doubts");

	if (result_is_trusted(result) && member(fidelity, "unaccounted_packets")) {
		fputs("Fidelity: ok (simulated; every packet is accounted for)\n", out);
		return;
	}
	if (result_is_trusted(result) && member(fidelity, "crossed_packets")) {
		fprintf(out,
			"Fidelity: ok (%" PRId64
			" packets crossed a switch, %.1f%% of frames late, Soft-RoCE %.0f%% busy)\n",
			member_int(fidelity, "crossed_packets"),
			100 * member_number(fidelity, "late_share"),
			100 * member_number(fidelity, "cpu_share"));
		return;
	}
	if (result_is_trusted(result)) {
		fprintf(out,
			"Fidelity: ok (%.1f%% of frames late, engine %.1f%% late, CPU %.0f%% busy, nothing lost outside the model)\n",
			100 * member_number(fidelity, "late_share"),
			100 * member_number(fidelity, "engine_late_share"),
			100 * member_number(fidelity, "cpu_share"));
		return;
	}
	fputs("*** FIDELITY: DO NOT TRUST THIS RUN ***\n", out);
	for (size_t i = 0; i < json_object_array_length(doubts); i++)
		fprintf(out, "*** %s\n",
			json_object_get_string(json_object_array_get_idx(doubts, i)));
}

/* Nothing, unless the run stalled. */
void stall_print(FILE *out, struct json_object *result)
{
	if (member(result, "stall"))
		fprintf(out, "The run stalled, with %" PRId64 " flow%s unfinished.\n%s\n",
			member_int(result, "unfinished"), plural(member_int(result, "unfinished")),
			member_text(member(result, "stall"), "diagnosis"));
}
