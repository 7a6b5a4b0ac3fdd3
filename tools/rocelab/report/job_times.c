// SPDX-License-Identifier: GPL-2.0
/* How long the jobs' steps took, where that time went, and what held them up. */

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/text/escape.h"
#include "lib/text/table.h"
#include "model/collective/algorithms.h"
#include "model/paths.h"
#include "model/training.h"
#include "report/json_numbers.h"
#include "report/results.h"

/* A rank or a network that costs a job less than this is not blamed. */
#define LEAST_SHARE 0.01

const char *const activity_names[] = { [ACTIVITY_COMPUTE] = "compute",
				       [ACTIVITY_NETWORK] = "network",
				       [ACTIVITY_PEERS] = "peers",
				       [ACTIVITY_TRANSFER] = "transfer" };

static const char *const group_names[] = {
	[GROUP_TENSOR] = "tensor",	[GROUP_DATA] = "data",
	[GROUP_EXPERT] = "expert",	[GROUP_EXPERT_DATA] = "expert-data",
	[GROUP_TO_NEXT] = "next-stage", [GROUP_TO_PREVIOUS] = "previous-stage"
};

/* Return the time of all of them, or not a number unless the job has ended. */
static double add_steps(struct json_object *json, const struct results *results, uint32_t index)
{
	const struct training_job *job = &results->lab->jobs[index];
	struct json_object *array = json_add_array(json, "step_times_ns");
	const struct outcome *outcome = results->outcome;
	uint64_t last_ns = job->start_ns;
	double *times = NULL;
	size_t count = 0;

	for (const struct step_end *end = outcome->steps;
	     end < outcome->steps + outcome->step_count; end++) {
		if (end->job != index)
			continue;
		json_object_array_add(array,
				      checked(json_object_new_uint64(end->time_ns - last_ns)));
		APPEND(times, count, (double)(end->time_ns - last_ns));
		last_ns = end->time_ns;
	}
	add_whole(json, "step_ns", mean_of_numbers(times, count));
	add_whole(json, "jitter_ns", deviation_of_numbers(times, count));
	free(times);
	return count == job->steps ? (double)(last_ns - job->start_ns) : NAN;
}

/* Of the links that the operation's flows may take. A GPU's own link only mirrors its NIC's. */
static uint32_t busiest_port(const struct results *results, const struct routing *routing,
			     uint32_t operation)
{
	const struct lab *lab = results->lab;
	const struct operation *op = &lab->operations[operation];
	double *loads = paths_loads(routing, &lab->flows[op->first_flow], op->flow_count);
	uint32_t best = NONE;

	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		const struct node *node = lab_node_of(lab, port),
				  *peer = lab_node_of(lab, port ^ 1);
		bool mirrors =
			((node->is_host && peer->is_inner) || (peer->is_host && node->is_inner)) &&
			!node->is_aggregator && !peer->is_aggregator;

		if (loads[port] > 0 && !mirrors &&
		    (best == NONE || results_use(results, port) > results_use(results, best)))
			best = port;
	}
	free(loads);
	return best;
}

/* A rank is to blame if it cost more than the network did by being slower than predicted. */
static void add_culprits(struct json_object *json, const struct results *results,
			 const struct routing *routing, uint32_t index, double time_ns)
{
	const struct job_result *result = &results->outcome->jobs[index];
	const struct lab *lab = results->lab;
	const struct training_job *job = &lab->jobs[index];
	uint32_t port = result->longest_operation == NONE ?
				NONE :
				busiest_port(results, routing, result->longest_operation);
	bool blames_rank = result->rank_delay_ns > result->network_delay_ns &&
			   (double)result->rank_delay_ns > LEAST_SHARE * time_ns;
	bool blames_link = port != NONE && (double)result->network_ns > LEAST_SHARE * time_ns;
	const char *culprit = blames_rank ? "rank" : blames_link ? "link" : "compute";
	struct json_object *rank = NULL, *link = NULL;

	if (result->slowest_rank != NONE) {
		rank = checked(json_object_new_object());
		add_count(rank, "rank", result->slowest_rank - job->first_rank);
		json_add_string(rank, "host",
				lab->nodes[lab->ranks[result->slowest_rank].host].name);
		add_count(rank, "delay_ns", result->rank_delay_ns / job->steps);
	}
	if (port != NONE) {
		link = checked(json_object_new_object());
		json_add_string(link, "node", lab_node_of(lab, port)->name);
		json_add_string(link, "port", lab_port_name(lab, port).text);
		add_count(link, "network_ns", result->network_ns / job->steps);
		add_count(link, "delay_ns", result->network_delay_ns / job->steps);
	}
	json_add(json, "held_up_by", isnan(time_ns) ? NULL : json_new_string(culprit));
	json_add(json, "slowest_rank", rank);
	json_add(json, "busiest_link", link);
}

/* Those of the first group of each kind in each stage. */
static void add_collectives(struct json_object *json, const struct results *results, uint32_t index,
			    bool has_ended)
{
	struct json_object *array = json_add_array(json, "collectives");
	const struct lab *lab = results->lab;
	const struct training_job *job = &lab->jobs[index];
	uint64_t wrong = 0;

	for (const struct operation *op = lab->operations;
	     op < lab->operations + lab->operation_count; op++) {
		const struct communicator *group =
			op->communicator == NONE ? NULL : &lab->communicators[op->communicator];
		const struct operation_result *result =
			&results->outcome->operations[op - lab->operations];
		const struct prediction *predicted = &op->predictions[op->algorithm][op->protocol];
		struct json_object *row;

		if (!group || lab->ranks[group->first_rank].job != index)
			continue;
		wrong += result->wrong_words;
		if (!group->stands_for_stage)
			continue;
		row = json_append_object(array);
		add_count(row, "stage",
			  (group->first_rank - job->first_rank) / (job->ranks / job->pipeline));
		json_add_string(row, "group", group_names[group->kind]);
		operation_add_json(row, op);
		add_count(row, "calls", op->runs / job->steps);
		add_whole(row, "time_ns", has_ended ? (double)result->time_ns / op->runs : NAN);
		add_whole(row, "predicted_ns", predicted->latency_ns + predicted->transfer_ns);
	}
	add_whole(json, "wrong", lab->options.engine == ENGINE_VERBS ? (double)wrong : NAN);
}

static void add_timeline(struct json_object *json, const struct results *results, uint32_t index)
{
	struct json_object *array = json_add_array(json, "timeline");
	const struct outcome *outcome = results->outcome;
	const struct lab *lab = results->lab;
	const struct training_job *job = &lab->jobs[index];

	for (uint32_t rank = job->first_rank; rank < job->first_rank + job->ranks; rank++) {
		for (size_t i = 0; lab->ranks[rank].is_traced && i < outcome->span_count; i++) {
			const struct timeline_span *span = &outcome->timeline[i];
			struct json_object *entry =
				span->rank == rank ? json_append_object(array) : NULL;

			if (!entry)
				continue;
			json_add_string(entry, "host", lab->nodes[lab->ranks[rank].host].name);
			json_add_string(entry, "activity", activity_names[span->activity]);
			add_count(entry, "start_ns", span->start_ns);
			add_count(entry, "end_ns", span->end_ns);
		}
	}
	json_add(json, "timeline_is_cut",
		 checked(json_object_new_boolean(outcome->jobs[index].timeline_is_cut)));
}

static void add_job(struct json_object *json, const struct results *results,
		    const struct routing *routing, uint32_t index)
{
	const uint64_t *activity_ns = results->outcome->jobs[index].activity_ns;
	const struct training_job *job = &results->lab->jobs[index];
	double time_ns;

	json_add_string(json, "name", job->name);
	add_count(json, "gpus", job->ranks);
	add_count(json, "tensor_parallel", job->tensor);
	add_count(json, "data_parallel", job->data);
	add_count(json, "expert_parallel", job->expert);
	add_count(json, "pipeline_parallel", job->pipeline);
	add_count(json, "scale_down", job->scale_down);
	add_count(json, "start_ns", job->start_ns);
	add_count(json, "steps", job->steps);

	time_ns = add_steps(json, results, index);
	add_real(json, "compute_share",
		 (double)activity_ns[ACTIVITY_COMPUTE] / job->ranks / time_ns);
	add_real(json, "network_share",
		 (double)activity_ns[ACTIVITY_NETWORK] / job->ranks / time_ns);
	add_real(json, "peer_share",
		 (job->ranks * time_ns -
		  (double)(activity_ns[ACTIVITY_COMPUTE] + activity_ns[ACTIVITY_NETWORK])) /
			 job->ranks / time_ns);
	add_culprits(json, results, routing, index, time_ns);
	add_collectives(json, results, index, !isnan(time_ns));
	add_timeline(json, results, index);
}

/* A run is summed up by its first job, so that a sweep shows what the others do to that. */
void jobs_add_json(struct json_object *json, const struct results *results)
{
	struct json_object *array = json_add_array(json, "jobs"), *first;
	struct routing routing = {};

	for (uint32_t i = 0; i < results->lab->job_count; i++) {
		routing_update(&routing, results->lab);
		add_job(json_append_object(array), results, &routing, i);
	}
	routing_free(&routing);
	first = json_object_array_get_idx(array, 0);
	json_add(json, "step_ns", json_object_get(member(first, "step_ns")));
	json_add(json, "network_share", json_object_get(member(first, "network_share")));
}

static void metric_cell(struct table *table, struct json_object *job, const char *key,
			enum metric_unit unit)
{
	table_cell(table, metric_text(job, &(struct metric){ .key = key, .unit = unit }).text);
}

static char *culprit_of(struct json_object *job)
{
	struct json_object *rank = member(job, "slowest_rank"), *link = member(job, "busiest_link");

	if (!strcmp(member_text(job, "held_up_by"), "rank"))
		return formatted("rank %s (%s), by %s", member_text(rank, "rank"),
				 member_text(rank, "host"),
				 metric_format(METRIC_TIME, member_number(rank, "delay_ns")).text);
	if (!strcmp(member_text(job, "held_up_by"), "link"))
		return formatted("the link from %s to %s", member_text(link, "node"),
				 member_text(link, "port"));
	return formatted("%s", member(job, "held_up_by") ? "its own computing" : "it did not end");
}

void jobs_print(FILE *out, struct json_object *result)
{
	static const char *const headings[] = { "GPUs",	     "steps",	"step time",  "jitter",
						"computing", "network", "other ranks" };
	struct table table;

	if (!member_count(result, "jobs"))
		return;
	table_init(&table);
	table_column(&table, "job", 0);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_column(&table, headings[i], SCOLS_FL_RIGHT);
	table_column(&table, "held up by", 0);

	for (size_t i = 0; i < member_count(result, "jobs"); i++) {
		struct json_object *job = member_at(result, "jobs", i);
		char *culprit = culprit_of(job);

		table_cell(&table, printable(member_text(job, "name")));
		table_cell(&table, member_text(job, "gpus"));
		table_cell(&table,
			   unit_exact(UNIT_NUMBER, member_count(job, "step_times_ns")).text);
		metric_cell(&table, job, "step_ns", METRIC_TIME);
		metric_cell(&table, job, "jitter_ns", METRIC_TIME);
		metric_cell(&table, job, "compute_share", METRIC_SHARE);
		metric_cell(&table, job, "network_share", METRIC_SHARE);
		metric_cell(&table, job, "peer_share", METRIC_SHARE);
		table_cell(&table, culprit);
		free(culprit);
	}
	table_finish(&table, out, "  ");
	for (size_t i = 0; i < member_count(result, "jobs"); i++) {
		struct json_object *job = member_at(result, "jobs", i);

		if (member_int(job, "scale_down") > 1)
			fprintf(out,
				"  The sizes and compute times of %s are divided by %s, and so these times are too.\n",
				printable(member_text(job, "name")),
				member_text(job, "scale_down"));
	}
	fputc('\n', out);
}
