// SPDX-License-Identifier: GPL-2.0
/* The metrics that sum a run up. One table serves the terminal, the report, compare and sweeps. */

#include <math.h>

#include "lib/text/escape.h"
#include "lib/text/table.h"
#include "report/results.h"

#define COMMAND_METRICS 3

const struct metric all_metrics[] = {
	{ "duration_ns", "time of the command", METRIC_TIME, SHOWN_FOR_COMMAND },
	{ "rdma_ns", "time of its RDMA", METRIC_TIME, SHOWN_FOR_COMMAND },
	{ "rdma_bytes", "RDMA payload", METRIC_SIZE, SHOWN_FOR_COMMAND },
	{ "step_ns", "step time, first job", METRIC_TIME, SHOWN_IF_ANY,
	  .column = COLUMN_AFTER_REASON },
	{ "network_share", "of that, waiting for the network", METRIC_SHARE, SHOWN_IF_ANY,
	  .column = COLUMN_AFTER_REASON },
	{ "mean_fct_ns", "mean completion time", METRIC_TIME, SHOWN_FOR_OWN_FLOWS },
	{ "p99_fct_ns", "p99 completion time", METRIC_TIME, SHOWN_FOR_OWN_FLOWS },
	{ "max_fct_ns", "longest completion time", METRIC_TIME, SHOWN_FOR_OWN_FLOWS },
	{ "mean_slowdown", "mean slowdown", METRIC_RATIO, SHOWN_FOR_OWN_FLOWS },
	{ "unfinished", "unfinished flows", METRIC_COUNT, SHOWN_FOR_FLOWS },
	{ "goodput", "goodput", METRIC_RATE },
	{ "utilisation", "bottleneck utilisation", METRIC_SHARE, .place = "bottleneck" },
	{ "mean_queue_bytes", "mean queue", METRIC_SIZE, .place = "bottleneck" },
	{ "p99_queue_bytes", "p99 queue", METRIC_SIZE, .place = "bottleneck" },
	{ "peak_queue_bytes", "longest queue", METRIC_SIZE, .place = "deepest" },
	{ "drops", "drops", METRIC_COUNT },
	{ "trim_packets", "of those, trimmed", METRIC_COUNT, SHOWN_IF_ANY, .column = COLUMN_NONE },
	{ "wire_losses", "lost on wires", METRIC_COUNT },
	{ "retransmits", "retransmissions", METRIC_COUNT },
	{ "xoff_events", "pauses", METRIC_COUNT },
	{ "pause_ns", "pause time, all ports", METRIC_TIME },
	{ "watchdog_storms", "watchdog storms", METRIC_COUNT },
	{ "ce_marked", "ECN marks", METRIC_COUNT },
	{ "cnp_sent", "CNPs", METRIC_COUNT },
	{ "sfc_sent", "SFC messages", METRIC_COUNT, SHOWN_IF_ANY },
	{ "credit_stall_ns", "credit stalls, all ports", METRIC_TIME, SHOWN_IF_ANY },
	{ "wire_corrections", "flits corrected", METRIC_COUNT, SHOWN_IF_ANY },
	{ "wire_replays", "flits replayed", METRIC_COUNT, SHOWN_IF_ANY },
	{ "uplink_imbalance", "", METRIC_SHARE, SHOWN_NEVER },
	{ "busy_uplink_imbalance", "uplink imbalance", METRIC_SHARE, SHOWN_IF_ANY, "least_balanced",
	  .column = COLUMN_NONE },
	{ "path_changes", "path changes", METRIC_COUNT, SHOWN_IF_ANY },
	{ "reordered", "placed out of order", METRIC_COUNT, SHOWN_IF_ANY },
	{ "route_changes", "route changes", METRIC_COUNT, SHOWN_IF_ANY },
	{},
};

const struct metric *const metrics = all_metrics + COMMAND_METRICS;

bool metric_value(struct json_object *result, const struct metric *metric, double *value)
{
	struct json_object *json = json_object_object_get(result, metric->key);

	*value = json_object_get_double(json);
	return json && *value >= 0 && *value < 1e19;
}

bool metric_matters(struct json_object *result, const struct metric *metric)
{
	double value;

	if (metric->shown == SHOWN_NEVER)
		return false;
	if (metric->shown == SHOWN_FOR_OWN_FLOWS)
		return !json_object_object_get(result, "command") &&
		       !json_object_object_get(result, "step_ns");
	if (metric->shown == SHOWN_IF_ANY)
		return metric_value(result, metric, &value) && value > 0;
	return metric->shown !=
	       (json_object_object_get(result, "command") ? SHOWN_FOR_FLOWS : SHOWN_FOR_COMMAND);
}

struct quantity metric_format(enum metric_unit unit, double value)
{
	static const enum unit units[] = { [METRIC_COUNT] = UNIT_NUMBER,
					   [METRIC_TIME] = UNIT_TIME,
					   [METRIC_SIZE] = UNIT_SIZE,
					   [METRIC_RATE] = UNIT_RATE };
	struct quantity text;

	if (unit == METRIC_SHARE)
		snprintf(text.text, sizeof(text.text), "%.3g%%", 100 * value);
	else if (unit == METRIC_RATIO)
		snprintf(text.text, sizeof(text.text), value < 1000 ? "%.3g" : "%.0f", value);
	else
		text = unit_rounded(units[unit], (uint64_t)round(value));
	return text;
}

struct quantity metric_text(struct json_object *result, const struct metric *metric)
{
	double value;

	return metric_value(result, metric, &value) ? metric_format(metric->unit, value) :
						      (struct quantity){ "-" };
}

/* A column for each result. With @names NULL there is no heading. */
void metrics_print(FILE *out, struct json_object *const *results, const char *const *names,
		   size_t count)
{
	struct table table;

	table_init(&table);
	scols_table_enable_noheadings(table.table, !names);
	table_column(&table, "", 0);
	for (size_t i = 0; i < count; i++)
		table_column(&table, names ? printable(names[i]) : "", SCOLS_FL_RIGHT);

	for (const struct metric *metric = all_metrics; metric->key; metric++) {
		bool matters = false;

		for (size_t i = 0; i < count; i++)
			matters |= metric_matters(results[i], metric);
		if (!matters)
			continue;
		table_cell(&table, metric->heading);
		for (size_t i = 0; i < count; i++)
			table_cell(&table, metric_text(results[i], metric).text);
	}
	if (names)
		table_cell(&table, "fidelity");
	for (size_t i = 0; names && i < count; i++)
		table_cell(&table, result_is_trusted(results[i]) ? "ok" : "DO NOT TRUST");
	table_finish(&table, out, "  ");
}
