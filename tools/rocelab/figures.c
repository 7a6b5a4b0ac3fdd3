// SPDX-License-Identifier: GPL-2.0
/* The figures that sum a run up. One table serves the terminal, the report, compare and sweeps. */

#include <math.h>

#include "escape.h"
#include "results.h"
#include "table.h"

const struct figure figures[] = {
	{ "mean_fct_ns", "mean completion time", FIGURE_TIME },
	{ "p99_fct_ns", "p99 completion time", FIGURE_TIME },
	{ "max_fct_ns", "longest completion time", FIGURE_TIME },
	{ "mean_slowdown", "mean slowdown", FIGURE_RATIO },
	{ "unfinished", "unfinished flows", FIGURE_COUNT },
	{ "goodput", "goodput", FIGURE_RATE },
	{ "utilisation", "bottleneck utilisation", FIGURE_SHARE },
	{ "mean_queue_bytes", "mean queue", FIGURE_SIZE },
	{ "p99_queue_bytes", "p99 queue", FIGURE_SIZE },
	{ "drops", "drops", FIGURE_COUNT },
	{ "wire_losses", "lost on wires", FIGURE_COUNT },
	{ "retransmits", "packets sent again", FIGURE_COUNT },
	{ "xoff_events", "pauses", FIGURE_COUNT },
	{ "pause_ns", "pause time, all ports", FIGURE_TIME },
	{ "watchdog_storms", "watchdog storms", FIGURE_COUNT },
	{ "ce_marked", "ECN marks", FIGURE_COUNT },
	{ "cnp_sent", "CNPs", FIGURE_COUNT },
	{},
};

bool figure_value(struct json_object *result, const struct figure *figure, double *value)
{
	struct json_object *json = json_object_object_get(result, figure->key);

	*value = json_object_get_double(json);
	return json && *value >= 0 && *value < 1e19;
}

struct quantity figure_format(enum figure_unit unit, double value)
{
	static const enum unit units[] = { [FIGURE_COUNT] = UNIT_NUMBER,
					   [FIGURE_TIME] = UNIT_TIME,
					   [FIGURE_SIZE] = UNIT_SIZE,
					   [FIGURE_RATE] = UNIT_RATE };
	struct quantity text;

	if (unit == FIGURE_SHARE)
		snprintf(text.text, sizeof(text.text), "%.3g%%", 100 * value);
	else if (unit == FIGURE_RATIO)
		snprintf(text.text, sizeof(text.text), value < 1000 ? "%.3g" : "%.0f", value);
	else
		text = unit_rounded(units[unit], (uint64_t)round(value));
	return text;
}

struct quantity figure_text(struct json_object *result, const struct figure *figure)
{
	double value;

	return figure_value(result, figure, &value) ? figure_format(figure->unit, value) :
						      (struct quantity){ "-" };
}

bool result_is_trusted(struct json_object *result)
{
	return json_object_get_boolean(
		json_object_object_get(json_object_object_get(result, "fidelity"), "ok"));
}

/* A column for each result. With @names NULL there is no heading. */
void figures_print(FILE *out, struct json_object *const *results, const char *const *names,
		   size_t count)
{
	struct table table;

	table_init(&table);
	scols_table_enable_noheadings(table.table, !names);
	table_column(&table, "", 0);
	for (size_t i = 0; i < count; i++)
		table_column(&table, names ? printable(names[i]) : "", SCOLS_FL_RIGHT);

	for (const struct figure *figure = figures; figure->key; figure++) {
		table_cell(&table, figure->heading);
		for (size_t i = 0; i < count; i++)
			table_cell(&table, figure_text(results[i], figure).text);
	}
	if (names)
		table_cell(&table, "fidelity");
	for (size_t i = 0; names && i < count; i++)
		table_cell(&table, result_is_trusted(results[i]) ? "ok" : "DO NOT TRUST");
	table_finish(&table, out, "  ");
}

void fidelity_print(FILE *out, struct json_object *result)
{
	struct json_object *fidelity = json_object_object_get(result, "fidelity");
	struct json_object *doubts = json_object_object_get(fidelity, "doubts");

	if (result_is_trusted(result)) {
		fprintf(out,
			"Fidelity: ok (%.1f%% of frames late, CPU %.0f%% busy, nothing lost outside the model)\n",
			100 * json_object_get_double(
				      json_object_object_get(fidelity, "late_share")),
			100 * json_object_get_double(
				      json_object_object_get(fidelity, "cpu_share")));
		return;
	}
	fputs("*** FIDELITY: DO NOT TRUST THIS RUN ***\n", out);
	for (size_t i = 0; i < json_object_array_length(doubts); i++)
		fprintf(out, "*** %s\n",
			json_object_get_string(json_object_array_get_idx(doubts, i)));
}
