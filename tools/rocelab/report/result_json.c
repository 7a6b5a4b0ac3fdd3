// SPDX-License-Identifier: GPL-2.0
/* result.json. */

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/ethernet.h"
#include "model/lab_options.h"
#include "model/server.h"
#include "report/json_numbers.h"
#include "report/results.h"

uint64_t results_total(const struct results *results, unsigned int attr)
{
	uint64_t sum = 0;

	for (size_t port = 0; port < results->outcome->port_count; port++)
		sum += results->outcome->ports[port].queues.value[attr];
	return sum;
}

static uint64_t duration_ns(const struct results *results)
{
	return MAX(results->outcome->end_ns - results->outcome->origin_ns, 1);
}

/* Over the whole run. */
double results_use(const struct results *results, uint32_t port)
{
	const uint64_t *value = results->outcome->ports[port].queues.value;
	uint64_t bytes =
		value[ROCE_A_QSTAT_TX_BYTES] + value[ROCE_A_QSTAT_TX_PACKETS] * FRAME_OVERHEAD;

	return fmin(bytes_ns((double)bytes, results->lab->links[port / 2].bps) /
			    (double)duration_ns(results),
		    1);
}

double results_paused(const struct results *results, uint32_t port)
{
	uint64_t real_ns =
		results->outcome->ports[port].queues.value[ROCE_A_QSTAT_PAUSE_RECEIVED_NS];

	return fmin((double)real_ns / (double)results->outcome->dilation /
			    (double)duration_ns(results),
		    1);
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

void sort_numbers(double *values, size_t count)
{
	if (count)
		qsort(values, count, sizeof(*values), by_value);
}

double *results_times(const struct results *results, bool slowdowns, size_t *count)
{
	double *times = checked(calloc(results->lab->flow_count + 1, sizeof(*times)));

	*count = 0;
	for (size_t i = 0; i < results->lab->flow_count; i++)
		if (results->outcome->flows[i].fct_ns)
			times[(*count)++] =
				(double)results->outcome->flows[i].fct_ns /
				(double)(slowdowns ? MAX(results->lab->flows[i].ideal_ns, 1) : 1);
	sort_numbers(times, *count);
	return times;
}

/* By nearest rank. Of nothing, it is not a number. */
double percentile(const double *sorted, size_t count, double share)
{
	return count ? sorted[(size_t)fmax(ceil(share * (double)count), 1) - 1] : NAN;
}

double mean_of_numbers(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return count ? sum / (double)count : NAN;
}

double deviation_of_numbers(const double *values, size_t count)
{
	double mean = mean_of_numbers(values, count), squares = 0;

	for (size_t i = 0; i < count; i++)
		squares += pow(values[i] - mean, 2);
	return count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
}

const char *results_host_name(const struct results *results, uint32_t host)
{
	return results->lab->nodes[server_gpu_of(results->lab, host)].name;
}

static void add_flows(struct json_object *json, const struct results *results)
{
	struct json_object *array = json_add_array(json, "flows");
	const struct lab *lab = results->lab;

	for (size_t i = 0; i < lab->flow_count; i++) {
		const struct flow_result *result = &results->outcome->flows[i];
		struct json_object *flow = json_append_object(array);

		json_add_string(flow, "src", results_host_name(results, lab->flows[i].src));
		json_add_string(flow, "dst", results_host_name(results, lab->flows[i].dst));
		add_count(flow, "bytes", lab->flows[i].bytes);
		add_count(flow, "start_ns", result->start_ns ?: lab->flows[i].start_ns);
		add_whole(flow, "fct_ns", result->fct_ns ? (double)result->fct_ns : NAN);
		add_count(flow, "ideal_ns", lab->flows[i].ideal_ns);
		add_count(flow, "delivered_bytes", result->delivered_bytes);
	}
}

static void add_port_name(struct json_object *json, const struct lab *lab, uint32_t port)
{
	json_add_string(json, "node", lab_node_of(lab, port)->name);
	json_add_string(json, "port", lab_port_name(lab, port).text);
}

/* Counters that are 0 are left out. */
static void add_counters(struct json_object *json, const struct counter_spec *spec,
			 const struct counters *counters, uint64_t dilation)
{
	for (; spec->name; spec++)
		if (counters->value[spec->attr])
			add_count(json, spec->name,
				  counters->value[spec->attr] /
					  (spec->unit == UNIT_TIME ? dilation : 1));
}

static void add_ports(struct json_object *json, const struct results *results)
{
	struct json_object *array = json_add_array(json, "ports");
	const struct outcome *outcome = results->outcome;

	for (uint32_t port = 0; port < outcome->port_count; port++) {
		struct json_object *entry = json_append_object(array), *counters;

		add_port_name(entry, results->lab, port);
		add_count(entry, "rate", results->lab->links[port / 2].bps);
		add_real(entry, "utilisation", results_use(results, port));
		counters = json_add_object(entry, "counters");
		add_counters(counters, queue_counters, &outcome->ports[port].queues,
			     outcome->dilation);
		add_counters(counters, port_counters, &outcome->ports[port].port,
			     outcome->dilation);
	}
}

/* Each different set of options once, with the first port that has it. */
static void add_settings(struct json_object *json, const struct results *results)
{
	struct json_object *settings = json_add_object(json, "settings"), *ports, *switches;
	const struct lab *lab = results->lab;
	bool *shown = checked(calloc(lab->profile_count, sizeof(*shown)));

	lab_options_add_json(settings, lab);
	add_count(settings, "dilation", results->outcome->dilation);
	ports = json_add_array(settings, "ports");
	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		uint32_t profile = lab_port(lab, port)->profile;
		struct json_object *entry = shown[profile] ? NULL : json_append_object(ports);

		shown[profile] = true;
		if (entry) {
			add_port_name(entry, lab, port);
			json_add_settings(entry, &results->outcome->resolved[profile]);
		}
	}
	free(shown);

	switches = json_add_array(settings, "switches");
	for (const struct node *node = lab->nodes; node < lab->nodes + lab->node_count; node++) {
		struct values given = node->settings;
		struct json_object *object =
			node->is_host || !given.present ? NULL : json_append_object(switches);

		given.explicit = given.present;
		if (object) {
			json_add_string(object, "node", node->name);
			json_add_values(object, switch_options, &given);
		}
	}
}

double *results_depths(const struct outcome *outcome, uint32_t port, size_t *count)
{
	double *depths = NULL;

	*count = 0;
	for (size_t i = 0; i < outcome->port_sample_count; i++)
		if (outcome->port_samples[i].port == port || port == NONE)
			APPEND(depths, *count, (double)outcome->port_samples[i].backlog_bytes);
	sort_numbers(depths, *count);
	return depths;
}

/* Of any switch port, with its eight queues' peaks added up. */
static void add_deepest(struct json_object *json, const struct results *results)
{
	uint32_t deepest = NONE;
	uint64_t peak = 0;

	for (uint32_t port = 0; port < results->outcome->port_count; port++) {
		uint64_t bytes =
			results->outcome->ports[port].queues.value[ROCE_A_QSTAT_PEAK_BYTES];

		if (!lab_node_of(results->lab, port)->is_host && bytes > peak) {
			deepest = port;
			peak = bytes;
		}
	}
	add_count(json, "peak_queue_bytes", peak);
	if (deepest == NONE)
		json_add(json, "deepest", NULL);
	else
		add_port_name(json_add_object(json, "deepest"), results->lab, deepest);
}

/* It is the busiest of the ports that were watched, and of equals the one with the longest queue. */
static void add_bottleneck(struct json_object *json, const struct results *results)
{
	const struct outcome *outcome = results->outcome;
	double best_score = -1, *depths;
	uint32_t best = NONE;
	size_t count;

	for (uint32_t port = 0; port < outcome->port_count; port++) {
		double score = round(results_use(results, port) * 50) * 1e12 +
			       (double)outcome->ports[port].queues.value[ROCE_A_QSTAT_PEAK_BYTES];

		if (outcome->ports[port].watched && score > best_score) {
			best = port;
			best_score = score;
		}
	}
	if (best == NONE)
		json_add(json, "bottleneck", NULL);
	else
		add_port_name(json_add_object(json, "bottleneck"), results->lab, best);

	depths = results_depths(outcome, best, &count);
	add_real(json, "utilisation", best == NONE ? NAN : results_use(results, best));
	add_whole(json, "mean_queue_bytes", mean_of_numbers(depths, count));
	add_whole(json, "p99_queue_bytes", percentile(depths, count, 0.99));
	add_deepest(json, results);
	depths_add_json(json, results, best);
	free(depths);
}

static void add_completion(struct json_object *json, const struct results *results)
{
	size_t count;
	double *times = results_times(results, false, &count),
	       *slowdowns = results_times(results, true, &count);
	double bytes = 0;

	for (size_t i = 0; i < results->lab->flow_count; i++)
		bytes += (double)results->outcome->flows[i].delivered_bytes;
	add_count(json, "duration_ns", duration_ns(results));
	add_count(json, "unfinished", results->lab->flow_count - count);
	if (!results->outcome->programs.present)
		add_whole(json, "goodput", bytes * 8e9 / (double)duration_ns(results));
	add_whole(json, "mean_fct_ns", mean_of_numbers(times, count));
	add_whole(json, "p99_fct_ns", percentile(times, count, 0.99));
	add_whole(json, "max_fct_ns", percentile(times, count, 1));
	add_real(json, "mean_slowdown", mean_of_numbers(slowdowns, count));
	free(slowdowns);
	free(times);
}

/* The wires' and the ports' own counters, added up. */
struct port_result results_all_ports(const struct results *results)
{
	const struct outcome *outcome = results->outcome;
	struct port_result all = {};

	for (const struct port_result *port = outcome->ports;
	     port < outcome->ports + outcome->port_count; port++) {
		for (const struct counter_spec *spec = port_counters; spec->name; spec++)
			all.port.value[spec->attr] += port->port.value[spec->attr];
		all.wire.corrected += port->wire.corrected;
		all.wire.replayed += port->wire.replayed;
		all.wire.lost += port->wire.lost;
		all.wire.late += port->wire.late;
		all.wire.throttled += port->wire.throttled;
		all.wire.rx_packets += port->wire.rx_packets;
		all.wire.late_max_ns = MAX(all.wire.late_max_ns, port->wire.late_max_ns);
	}
	return all;
}

static void add_totals(struct json_object *json, const struct results *results)
{
	static const unsigned int attrs[] = {
		ROCE_A_QSTAT_DROPS,	ROCE_A_QSTAT_XOFF_SENT,	      ROCE_A_QSTAT_XOFF_EVENTS,
		ROCE_A_QSTAT_CE_MARKED, ROCE_A_QSTAT_WATCHDOG_STORMS, ROCE_A_QSTAT_TRIM_PACKETS
	};
	const struct outcome *outcome = results->outcome;
	struct port_result all = results_all_ports(results);

	for (size_t i = 0; i < ARRAY_SIZE(attrs); i++)
		add_count(json, counter_name(queue_counters, attrs[i]),
			  results_total(results, attrs[i]));
	add_count(json, "pause_ns",
		  results_total(results, ROCE_A_QSTAT_PAUSE_RECEIVED_NS) / outcome->dilation);
	add_count(json, "cnp_sent", all.port.value[ROCE_A_PSTAT_CNP_SENT]);
	add_count(json, "wire_losses", all.wire.lost);
	add_whole(json, "unrouted_drops",
		  outcome->backend == BACKEND_SIM ? (double)outcome->unrouted_drops : NAN);
	add_count(json, "wire_corrections", all.wire.corrected);
	add_count(json, "wire_replays", all.wire.replayed);
	add_count(json, "credit_stall_ns",
		  results_total(results, ROCE_A_QSTAT_CREDIT_STALL_NS) / outcome->dilation);
	add_count(json, "sfc_sent", all.port.value[ROCE_A_PSTAT_SFC_SENT]);
	add_count(json, "path_changes", outcome->path_changes);
	add_count(json, "route_changes", outcome->route_changes);
	add_count(json, "reordered", outcome->reordered);
	add_count(json, "retransmits", outcome->retransmits);
	add_count(json, "timeouts", outcome->timeouts);
}

static void add_stall(struct json_object *json, const struct outcome *outcome)
{
	struct json_object *stall = outcome->stall.cause ? checked(json_object_new_object()) : NULL;

	json_add(json, "stall", stall);
	if (!stall)
		return;
	json_add_string(stall, "cause", outcome->stall.cause);
	json_add_string(stall, "diagnosis", outcome->stall.diagnosis);
}

/* In the simulator, this is all that differs from one machine to another. */
static void add_machine(struct json_object *json, const struct outcome *outcome)
{
	struct json_object *machine = json_add_object(json, "machine");

	json_add_string(machine, "backend", backend_names[outcome->backend]);
	json_add(machine, "vm", checked(json_object_new_boolean(outcome->backend == BACKEND_VM)));
	add_count(machine, "setup_ns", outcome->real_setup_ns);
	add_count(machine, "run_ns", outcome->real_run_ns);
	add_count(machine, "memory_bytes", outcome->memory_bytes);
}

struct json_object *results_json(const struct results *results)
{
	struct json_object *json = checked(json_object_new_object()), *notes;
	const struct lab_meta *meta = results->lab->meta;

	add_count(json, "version", RESULT_VERSION);
	json_add_string(json, "lab", meta->name);
	json_add_string(json, "set", results->label);
	add_count(json, "seed", results->lab->options.seed);
	notes = json_add_array(json, "notes");
	for (size_t i = 0; i < meta->note_count; i++)
		json_object_array_add(notes, json_new_string(meta->notes[i]));

	add_completion(json, results);
	programs_add_json(json, results);
	add_bottleneck(json, results);
	add_totals(json, results);
	uplinks_add_json(json, results);
	collectives_add_json(json, results);
	jobs_add_json(json, results);
	fidelity_add_json(json, results);
	add_stall(json, results->outcome);
	add_machine(json, results->outcome);
	add_settings(json, results);
	add_flows(json, results);
	slowdowns_add_json(json);
	add_ports(json, results);
	return json;
}
