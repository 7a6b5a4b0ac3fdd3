// SPDX-License-Identifier: GPL-2.0
/* The files of a run: ns-3's two, the time series as CSV, and the others. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "report/charts.h"
#include "report/json_file.h"

#define FIRST_SPORT 10000

/* A wire may be a frame late and not say so. That is 3 % of this many. */
#define LEAST_TIMED_FRAMES 32

/* What the writers of a run's files are given. */
struct sources {
	struct results results; /* it is first, and most need no more */
	struct json_object *json;
};

/* A spreadsheet would take some beginnings for a formula. */
void csv_text(FILE *out, const char *text)
{
	bool formula = *text && strchr("=+-@\t\r", *text),
	     quoted = formula || strpbrk(text, ",\"\n\r");

	if (!quoted) {
		fputs(text, out);
		return;
	}
	fputs(formula ? "\"'" : "\"", out);
	for (; *text; text++)
		fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
	fputc('"', out);
}

/* An ns-3 node keeps its own number, and any other has its place in the lab. */
static unsigned int node_id(const struct lab *lab, uint32_t node)
{
	return lab->meta->from_ns3 ? strtoul(lab->nodes[node].name + 1, NULL, 10) : node;
}

static unsigned int ns3_address(const struct lab *lab, uint32_t node)
{
	return 0x0b000001 | node_id(lab, node) << 8;
}

static int by_completion(const void *left, const void *right, void *data)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct results *results = data;
	uint64_t end_a = results->outcome->flows[a].start_ns + results->outcome->flows[a].fct_ns;
	uint64_t end_b = results->outcome->flows[b].start_ns + results->outcome->flows[b].fct_ns;

	return (end_a > end_b) - (end_a < end_b) ?: (int)a - (int)b;
}

/* In the order of completion. ns-3 counts source ports up for each pair of hosts. */
static void write_fct(FILE *out, const void *data)
{
	const struct results *results = data;
	const struct lab *lab = results->lab;
	uint16_t *pairs =
		checked(calloc((size_t)lab->host_count * lab->host_count, sizeof(*pairs)));
	uint16_t *sports = checked(calloc(lab->flow_count + 1, sizeof(*sports)));
	uint32_t *order = NULL;
	size_t count = 0;

	for (uint32_t i = 0; i < lab->flow_count; i++) {
		sports[i] =
			FIRST_SPORT + pairs[lab->nodes[lab->flows[i].src].number * lab->host_count +
					    lab->nodes[lab->flows[i].dst].number]++;
		if (results->outcome->flows[i].fct_ns)
			APPEND(order, count, i);
	}
	if (count)
		qsort_r(order, count, sizeof(*order), by_completion, (void *)results);

	for (size_t i = 0; i < count; i++) {
		const struct flow *flow = &lab->flows[order[i]];

		fprintf(out, "%08x %08x %u %u %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
			ns3_address(lab, flow->src), ns3_address(lab, flow->dst), sports[order[i]],
			flow->dport, flow->bytes, results->outcome->flows[order[i]].start_ns,
			results->outcome->flows[order[i]].fct_ns, flow->ideal_ns);
	}
	free(order);
	free(sports);
	free(pairs);
}

static void write_pfc(FILE *out, const void *data)
{
	const struct results *results = data;
	const struct lab *lab = results->lab;

	for (size_t i = 0; i < results->outcome->pause_count; i++) {
		const struct pause_event *event = &results->outcome->pauses[i];
		const struct lab_port *port = lab_port(lab, event->port);

		fprintf(out, "%" PRIu64 " %u %d %u %d\n", event->time_ns, node_id(lab, port->node),
			!lab->nodes[port->node].is_host, port->number, event->begins);
	}
}

static void write_pauses(FILE *out, const void *data)
{
	const struct results *results = data;

	fputs("time_ns,node,port,queue,paused\n", out);
	for (size_t i = 0; i < results->outcome->pause_count; i++) {
		const struct pause_event *event = &results->outcome->pauses[i];

		fprintf(out, "%" PRIu64 ",%s,%s,%u,%d\n", event->time_ns,
			lab_node_of(results->lab, event->port)->name,
			lab_port_name(results->lab, event->port).text, event->queue, event->begins);
	}
}

static void write_queues(FILE *out, const void *data)
{
	const struct results *results = data;
	const struct outcome *outcome = results->outcome;
	struct port_sample *last = checked(calloc(outcome->port_count, sizeof(*last)));

	fputs("time_ns,node,port,backlog_bytes,rate,ce_marked\n", out);
	for (size_t i = 0; i < outcome->port_sample_count; i++) {
		const struct port_sample *sample = &outcome->port_samples[i],
					 *before = &last[sample->port];
		uint64_t time_ns = sample->time_ns - (before->time_ns ?: outcome->origin_ns);

		fprintf(out, "%" PRIu64 ",%s,%s,%" PRIu64 ",%lld,%" PRIu64 "\n", sample->time_ns,
			lab_node_of(results->lab, sample->port)->name,
			lab_port_name(results->lab, sample->port).text, sample->backlog_bytes,
			llrint((double)(sample->wire_bytes - before->wire_bytes) * 8e9 /
			       (double)(time_ns ?: 1)),
			sample->marks - before->marks);
		last[sample->port] = *sample;
	}
	free(last);
}

size_t transfer_count(const struct results *results)
{
	return results->lab->flow_count + results->outcome->queue_pair_count;
}

struct transfer transfer_at(const struct results *results, size_t index)
{
	const struct flow_result *result;

	if (results->outcome->programs.present) {
		const struct queue_pair *pair = &results->outcome->queue_pairs[index];

		return (struct transfer){ .src = pair->src,
					  .dst = pair->dst,
					  .start_ns = pair->first_ns,
					  .end_ns = pair->last_ns,
					  .bytes = pair->bytes,
					  .start_bytes = pair->first_bytes };
	}
	result = &results->outcome->flows[index];
	return (struct transfer){ .src = results->lab->flows[index].src,
				  .dst = results->lab->flows[index].dst,
				  .start_ns = result->start_ns,
				  .end_ns = result->start_ns + result->fct_ns,
				  .bytes = result->delivered_bytes };
}

/* A queue pair's samples are timed by its packets, so a short stretch shows only their jitter. */
static bool cuts_too_short(const struct results *results, const struct transfer *whole,
			   uint64_t last_ns, uint64_t time_ns)
{
	const struct lab *lab = results->lab;
	double least_ns = bytes_ns(LEAST_TIMED_FRAMES * lab_largest_packet(lab),
				   lab_link_of(lab, lab_host_port(lab, whole->dst))->bps);

	return results->outcome->programs.present && time_ns < whole->end_ns &&
	       (double)MIN(time_ns - last_ns, whole->end_ns - time_ns) < least_ns;
}

/* The rate at which a flow was delivered, at the end of each stretch of time. */
struct point *series_of_flow(const struct results *results, uint32_t flow, size_t *count)
{
	const struct outcome *outcome = results->outcome;
	const struct transfer whole = transfer_at(results, flow);
	struct flow_sample last = { whole.start_ns, whole.start_bytes };
	struct point *points = NULL;

	*count = 0;
	for (size_t i = 0; i <= outcome->flow_sample_count; i++) {
		struct flow_sample sample = { whole.end_ns, whole.bytes, flow };

		while (i < outcome->flow_sample_count && outcome->flow_samples[i].flow != flow)
			i++;
		if (i < outcome->flow_sample_count)
			sample = outcome->flow_samples[i];
		if (sample.time_ns <= last.time_ns ||
		    cuts_too_short(results, &whole, last.time_ns, sample.time_ns))
			continue;
		APPEND(points, *count,
		       (struct point){ (double)sample.time_ns,
				       (double)(sample.delivered_bytes - last.delivered_bytes) *
					       8e9 / (double)(sample.time_ns - last.time_ns) });
		last = sample;
	}
	return points;
}

static void write_flows(FILE *out, const void *data)
{
	const struct results *results = data;

	fputs("time_ns,flow,src,dst,rate\n", out);
	for (uint32_t flow = 0; flow < transfer_count(results) && flow < MAX_SAMPLED_FLOWS;
	     flow++) {
		size_t count;
		struct point *points = series_of_flow(results, flow, &count);

		for (size_t i = 0; i < count; i++)
			fprintf(out, "%lld,%u,%s,%s,%lld\n", llrint(points[i].x), flow,
				results_host_name(results, transfer_at(results, flow).src),
				results_host_name(results, transfer_at(results, flow).dst),
				llrint(points[i].y));
		free(points);
	}
}

static void write_report(struct page *page, const void *data)
{
	report_write(page, data, ((const struct sources *)data)->json);
}

static void write_json(FILE *out, const void *data)
{
	json_write(out, ((const struct sources *)data)->json);
}

const struct result_file result_files[] = {
	{ "fct.txt", write_fct },	{ "pfc.txt", write_pfc },
	{ "pauses.csv", write_pauses }, { "queues.csv", write_queues },
	{ "flows.csv", write_flows },	{ REPORT_FILE },
	{ RESULT_FILE, write_json },	{},
};

int results_write(const struct results *results, struct json_object *json,
		  const struct output *output, struct error *err)
{
	struct json_object *files = json_add_array(json, "files");
	struct names others = directory_names(output->draft);
	const struct sources sources = { *results, json };
	int ret = page_write(output, REPORT_FILE, write_report, &sources, &others, err);

	for (size_t i = 0; i < others.count; i++)
		json_object_array_add(files, json_new_string(others.items[i]));
	free_strings(others.items, others.count);

	for (const struct result_file *file = result_files; !ret && file->name; file++) {
		json_object_array_add(files, json_new_string(file->name));
		ret = file->write ? draft_write(output, file->name, file->write, &sources, err) : 0;
	}
	return ret;
}
