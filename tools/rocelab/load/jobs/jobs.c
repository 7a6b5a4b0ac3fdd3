// SPDX-License-Identifier: GPL-2.0
/* The jobs of a lab file: their GPUs, their models and their degrees of parallelism. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "load/collective.h"
#include "load/jobs/jobs.h"
#include "model/address.h"

#define MAX_STEPS 10000
#define MAX_MICRO_BATCHES 10000
#define MAX_SLOWNESS 100
#define MAX_TRACED_RANKS 8

struct reader {
	struct document *doc;
	struct lab *lab;
	struct collective_terms terms;
	uint32_t *rank_of; /* by node, plus one */

	/* Of the job that is being read. */
	item *node;
	struct training_job job;
	struct workload workload;
	struct selection hosts;
	unsigned int noted_groups; /* a bit for each */
};

static item *get(const struct reader *r, const char *key)
{
	return item_get(r->doc, r->node, key);
}

static int number(const struct reader *r, const char *key, enum unit unit, uint64_t low,
		  uint64_t high, uint64_t *value)
{
	return item_number(r->doc, r->node, key, unit, low, high, value);
}

static int read_name(struct reader *r)
{
	const char *name = get(r, "name") ? item_written(r->doc, get(r, "name"), "name") : "";

	if (!name)
		return -1;
	if (strlen(name) >= sizeof(r->job.name))
		return item_fail(r->doc, r->node, "a job's name has up to %zu bytes",
				 sizeof(r->job.name) - 1);
	if (*name)
		memcpy(r->job.name, name, strlen(name));
	else
		snprintf(r->job.name, sizeof(r->job.name), "job%zu", r->lab->job_count);
	for (size_t i = 0; i < r->lab->job_count; i++)
		if (!strcmp(r->lab->jobs[i].name, r->job.name))
			return item_fail(r->doc, r->node, "there are two jobs named %s",
					 r->job.name);
	return 0;
}

static int read_choice(struct reader *r, const char *key, const char *const *names, uint64_t *value)
{
	const char *word = get(r, key) ? item_text(r->doc, get(r, key), key) : "auto";

	if (!word)
		return -1;
	return collective_parse_choice(key, names, word, value, r->doc->err) ?
		       item_blame(r->doc, get(r, key)) :
		       0;
}

static int read_settings(struct reader *r)
{
	const char *overlap =
		get(r, "overlap") ? item_text(r->doc, get(r, "overlap"), "overlap") : "on";
	uint64_t steps = 3, jitter = 0, dscp = 0;

	r->job.scale_down = r->workload.micro_batches = 1;
	r->terms.step_ns = PROTOCOL_STEP;
	if (!overlap || number(r, "steps", UNIT_NUMBER, 1, MAX_STEPS, &steps) ||
	    number(r, "start", UNIT_TIME, 0, MAX_LAB_TIME_NS, &r->job.start_ns) ||
	    number(r, "scale-down", UNIT_NUMBER, 1, UINT32_MAX, &r->job.scale_down) ||
	    number(r, "jitter", UNIT_PERCENT, 0, ROCE_SHARE_ONE, &jitter) ||
	    number(r, "micro-batches", UNIT_NUMBER, 1, MAX_MICRO_BATCHES,
		   &r->workload.micro_batches) ||
	    number(r, "optimizer", UNIT_TIME, 0, MAX_LAB_TIME_NS, &r->workload.optimizer_ns) ||
	    number(r, "step-delay", UNIT_TIME, 0, SECOND_NS, &r->terms.step_ns) ||
	    number(r, "dscp", UNIT_DSCP, 0, ROCE_DSCPS - 1, &dscp) ||
	    read_choice(r, "algorithm", algorithm_names, &r->terms.algorithm) ||
	    read_choice(r, "protocol", protocol_names, &r->terms.protocol))
		return -1;
	if (strcasecmp(overlap, "on") && strcasecmp(overlap, "off"))
		return item_fail(r->doc, get(r, "overlap"), "overlap is on or off");

	r->workload.overlaps = !strcasecmp(overlap, "on");
	r->job.steps = steps;
	r->job.jitter = (double)jitter / ROCE_SHARE_ONE;
	r->terms.common = (struct flow){ .start_ns = r->job.start_ns,
					 .dport = ROCE_UDP_PORT,
					 .dscp = dscp,
					 .line = item_line(r->node) };
	return 0;
}

static void note_unsent(struct reader *r, const struct pass *pass, const char *key)
{
	if (!pass->bytes || group_shape_of(&r->job, pass->group).ranks > 1 ||
	    r->noted_groups & 1u << pass->group)
		return;
	r->noted_groups |= 1u << pass->group;
	lab_note(r->lab, "%s: its %s are not sent, because their group has one rank", r->job.name,
		 key);
}

/* Tokens go to their experts before the layer computes, and come back after it. */
static int read_layer(struct reader *r, item *node, uint32_t *layers)
{
	struct pass exchange = { .collective = ALL_TO_ALL, .group = GROUP_EXPERT };
	struct row row = { .forward = { .collective = ALL_REDUCE, .group = GROUP_TENSOR },
			   .weight = { .collective = ALL_REDUCE, .group = GROUP_DATA } };
	struct workload *workload = &r->workload;
	struct document *doc = r->doc;
	uint64_t count = 1, backward_ns;

	if (item_check_keys(
		    doc, node, "a layer",
		    KEYS("count", "forward", "backward", "activations", "tokens", "gradients"),
		    false) ||
	    item_number(doc, node, "count", UNIT_NUMBER, 1, MAX_ROWS, &count) ||
	    item_number(doc, node, "forward", UNIT_TIME, 0, MAX_LAB_TIME_NS,
			&row.forward.compute_ns))
		return -1;
	backward_ns = 2 * row.forward.compute_ns;
	if (item_number(doc, node, "backward", UNIT_TIME, 0, MAX_LAB_TIME_NS, &backward_ns) ||
	    item_number(doc, node, "activations", UNIT_SIZE, 0, MAX_FLOW_BYTES,
			&row.output_bytes) ||
	    item_number(doc, node, "tokens", UNIT_SIZE, 0, MAX_FLOW_BYTES, &exchange.bytes) ||
	    item_number(doc, node, "gradients", UNIT_SIZE, 0, MAX_FLOW_BYTES, &row.weight.bytes))
		return -1;
	if (workload->count + count * (exchange.bytes ? 3 : 1) > MAX_ROWS)
		return item_fail(
			doc, node,
			"there are more layers than the limit of %d, where one with tokens counts thrice",
			MAX_ROWS);

	row.forward.bytes = row.output_bytes;
	row.input = row.forward;
	row.input.compute_ns = backward_ns;
	row.weight.group = exchange.bytes ? GROUP_EXPERT_DATA : GROUP_DATA;
	if (r->job.pipeline == 1)
		note_unsent(r, &row.forward, "activations");
	note_unsent(r, &exchange, "tokens");
	note_unsent(r, &row.weight, "gradients");
	while (count--) {
		const struct row around = { .forward = exchange,
					    .input = exchange,
					    .output_bytes = row.output_bytes,
					    .stage = *layers };

		row.stage = (*layers)++;
		for (int i = 0; i < 3; i++)
			if (i == 1 || exchange.bytes)
				APPEND(workload->rows, workload->count, i == 1 ? row : around);
	}
	return 0;
}

/* The stages get equal numbers of them, as far as that goes. */
static int read_layers(struct reader *r, uint64_t stages)
{
	item *list = get(r, "layers");
	uint32_t layers = 0;

	for (size_t i = 0; i < item_count(list); i++)
		if (read_layer(r, item_at(r->doc, list, i), &layers))
			return -1;
	if (!layers)
		return item_fail(r->doc, list, "layers is empty");
	if (layers < stages)
		return item_fail(r->doc, list,
				 "each of the %" PRIu64
				 " pipeline stages needs a layer, and there are %u",
				 stages, layers);
	for (struct row *row = r->workload.rows; row < r->workload.rows + r->workload.count; row++)
		row->stage = row->stage * stages / layers;
	return 0;
}

static int read_file(struct reader *r)
{
	char *path = document_path_of(r->doc, get(r, "workload"), "workload");
	int ret = path ? 0 : -1;

	if (path && simai_read(&r->workload, r->lab, path, r->doc->err))
		ret = item_blame(r->doc, get(r, "workload"));
	free(path);
	return ret;
}

static int select_partition(struct reader *r)
{
	const char *name = item_written(r->doc, get(r, "partition"), "partition");
	const struct lab *lab = r->lab;

	for_each_host(lab, host) {
		const struct node *node = &lab->nodes[host];

		if (name && node->partition && !node->is_auxiliary &&
		    !strcmp(name, lab->meta->partition_names[node->partition - 1]))
			APPEND(r->hosts.nodes, r->hosts.count, host);
	}
	if (name && !r->hosts.count)
		return item_fail(r->doc, get(r, "partition"), "there is no partition \"%.64s\"",
				 name);
	return name ? 0 : -1;
}

/* A file's number of GPUs counts only where the job does not say which it has. */
static int select_hosts(struct reader *r)
{
	uint64_t written = r->workload.gpus;

	if (get(r, "hosts") && get(r, "partition"))
		return item_fail(r->doc, r->node, "a job has either hosts or a partition");
	if (get(r, "partition") ? select_partition(r) :
	    get(r, "hosts")	? select_nodes(r->doc, r->lab, get(r, "hosts"), &r->hosts) :
				  select_text(r->lab, "all", &r->hosts, r->doc->err))
		return -1;

	if (written && written < r->hosts.count && !get(r, "hosts") && !get(r, "partition")) {
		r->hosts.count = written;
		lab_note(r->lab,
			 "%s takes the first %" PRIu64 " hosts, for which its workload was written",
			 r->job.name, written);
	} else if (written && written != r->hosts.count) {
		lab_note(r->lab, "%s has %zu GPUs, though its workload was written for %" PRIu64,
			 r->job.name, r->hosts.count, written);
	}
	return 0;
}

static int read_degrees(struct reader *r)
{
	const struct workload *workload = &r->workload;
	uint64_t tensor = workload->tensor ?: 1, expert = workload->expert ?: 1,
		 pipeline = workload->pipeline ?: 1;
	uint64_t ranks = r->hosts.count, data = 0;

	if (number(r, "tensor-parallel", UNIT_NUMBER, 1, MAX_NODES, &tensor) ||
	    number(r, "expert-parallel", UNIT_NUMBER, 1, MAX_NODES, &expert) ||
	    number(r, "pipeline-parallel", UNIT_NUMBER, 1, MAX_NODES, &pipeline) ||
	    number(r, "data-parallel", UNIT_NUMBER, 1, MAX_NODES, &data))
		return -1;
	if (ranks % (tensor * pipeline) || (data && data * tensor * pipeline != ranks))
		return item_fail(r->doc, r->node,
				 "the job's %" PRIu64 " GPUs must be tensor-parallel (%" PRIu64
				 ") times pipeline-parallel (%" PRIu64 ") times data-parallel",
				 ranks, tensor, pipeline);
	data = ranks / (tensor * pipeline);
	if (data % expert)
		return item_fail(r->doc, r->node,
				 "expert-parallel (%" PRIu64 ") must divide data-parallel (%" PRIu64
				 ")",
				 expert, data);

	r->job.ranks = ranks;
	r->job.tensor = tensor;
	r->job.expert = expert;
	r->job.pipeline = pipeline;
	r->job.data = data;
	if (pipeline > 1 && get(r, "workload")) {
		lab_note(
			r->lab,
			"%s: a workload file does not say when its stages send to each other, so they run apart; \"pipeline-parallel: 1\" runs it as SimAI's packet simulator does",
			r->job.name);
		lab_doubt_note(r->lab);
	}
	return 0;
}

static int add_ranks(struct reader *r)
{
	struct lab *lab = r->lab;

	r->job.first_rank = lab->rank_count;
	for (const uint32_t *host = r->hosts.nodes; host < r->hosts.nodes + r->hosts.count;
	     host++) {
		struct rank rank = { .job = lab->job_count, .host = *host, .slowness = 1 };
		const struct node *node = &lab->nodes[*host];

		if (!node->is_host || node->is_auxiliary)
			return item_fail(r->doc, r->node, "%s is no GPU and no host", node->name);
		if (r->rank_of[*host])
			return item_fail(r->doc, r->node, "%s has a rank already", node->name);
		if (lab_check_partitions(lab, *r->hosts.nodes, *host, r->doc->err))
			return item_blame(r->doc, r->node);
		memset(rank.communicators, 0xff, sizeof(rank.communicators));
		APPEND(lab->ranks, lab->rank_count, rank);
		r->rank_of[*host] = lab->rank_count;
	}
	return 0;
}

static int slow_down(struct reader *r, item *names, item *value)
{
	const char *text = item_text(r->doc, value, "a straggler's factor");
	struct selection nodes = {};
	uint64_t factor = 0;
	int ret = text ? select_nodes(r->doc, r->lab, names, &nodes) : -1;

	if (!ret && parse_between(UNIT_FACTOR, text, ROCE_SHARE_ONE,
				  (uint64_t)MAX_SLOWNESS * ROCE_SHARE_ONE, &factor, r->doc->err))
		ret = item_blame(r->doc, value);
	for (size_t i = 0; !ret && i < nodes.count; i++) {
		uint32_t rank = r->rank_of[nodes.nodes[i]];

		if (rank <= r->job.first_rank)
			ret = item_fail(r->doc, names, "%s is not among the job's hosts",
					r->lab->nodes[nodes.nodes[i]].name);
		else
			r->lab->ranks[rank - 1].slowness = (double)factor / ROCE_SHARE_ONE;
	}
	free(nodes.nodes);
	return ret;
}

static int read_stragglers(struct reader *r)
{
	item *mapping = get(r, "stragglers");
	int ret = mapping ? item_check_keys(r->doc, mapping, "stragglers", NULL, false) : 0;

	for (size_t i = 0; mapping && !ret && i < item_pairs(mapping); i++)
		ret = slow_down(r, item_key(r->doc, mapping, i), item_value(r->doc, mapping, i));
	return ret;
}

/* Some stragglers, and then ranks that are spread evenly, and so over the stages. */
static void choose_traced(struct reader *r)
{
	struct rank *ranks = &r->lab->ranks[r->job.first_rank];
	uint32_t left = MIN(r->job.ranks, MAX_TRACED_RANKS);

	for (uint32_t i = 0;
	     r->job.ranks > MAX_TRACED_RANKS && i < r->job.ranks && left > MAX_TRACED_RANKS / 2;
	     i++) {
		ranks[i].is_traced = ranks[i].slowness > 1;
		left -= ranks[i].is_traced;
	}
	for (uint32_t i = 0; i < left; i++)
		ranks[(uint64_t)i * r->job.ranks / left].is_traced = true;
}

static int read_job(struct reader *r)
{
	if (item_check_keys(r->doc, r->node, "a job",
			    KEYS("name", "hosts", "partition", "layers", "workload",
				 "tensor-parallel", "data-parallel", "expert-parallel",
				 "pipeline-parallel", "micro-batches", "optimizer", "overlap",
				 "steps", "start", "stragglers", "jitter", "scale-down",
				 "algorithm", "protocol", "step-delay", "dscp"),
			    false))
		return -1;
	if (r->lab->job_count == MAX_JOBS)
		return item_fail(r->doc, r->node, "there are more jobs than the limit of %d",
				 MAX_JOBS);
	if (!get(r, "layers") == !get(r, "workload"))
		return item_fail(r->doc, r->node, "a job has either layers or a workload file");
	if (read_name(r) || read_settings(r) || (get(r, "workload") && read_file(r)) ||
	    select_hosts(r) || read_degrees(r) ||
	    (get(r, "layers") && read_layers(r, r->job.pipeline)) || add_ranks(r) ||
	    read_stragglers(r))
		return -1;

	choose_traced(r);
	APPEND(r->lab->jobs, r->lab->job_count, r->job);
	return job_place(r->lab, &r->workload, &r->terms, r->doc->err) ?
		       item_blame(r->doc, r->node) :
		       0;
}

int jobs_read(struct document *doc, struct lab *lab, item *jobs)
{
	struct reader r = { .doc = doc,
			    .lab = lab,
			    .rank_of = checked(calloc(MAX_NODES, sizeof(*r.rank_of))) };
	int ret = 0;

	for (size_t i = 0; !ret && i < item_count(jobs); i++) {
		r.node = item_at(doc, jobs, i);
		r.job = (struct training_job){};
		r.workload = (struct workload){};
		r.hosts = (struct selection){};
		r.noted_groups = 0;
		ret = read_job(&r);
		free(r.workload.rows);
		free(r.hosts.nodes);
	}
	routing_free(&r.terms.routing);
	free(r.rank_of);
	return ret;
}
