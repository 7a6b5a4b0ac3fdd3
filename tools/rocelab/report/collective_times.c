// SPDX-License-Identifier: GPL-2.0
/* How long the collectives took, in the terms of nccl-tests, beside what was predicted. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text/table.h"
#include "model/collective/algorithms.h"
#include "report/json_numbers.h"
#include "report/results.h"

static void add_predictions(struct json_object *row, const struct operation *op)
{
	struct json_object *array = json_add_array(row, "predictions");

	for (int i = 0; i < ALGORITHMS * PROTOCOLS; i++) {
		const struct prediction *cell = &op->predictions[i / PROTOCOLS][i % PROTOCOLS];
		struct json_object *object;

		if (!(cell->transfer_ns > 0))
			continue;
		object = json_append_object(array);
		json_add_string(object, "algorithm", algorithm_names[i / PROTOCOLS]);
		json_add_string(object, "protocol", protocol_names[i % PROTOCOLS]);
		add_whole(object, "latency_ns", cell->latency_ns);
		add_whole(object, "transfer_ns", cell->transfer_ns);
	}
}

void operation_add_json(struct json_object *json, const struct operation *op)
{
	json_add_string(json, "collective", collective_names[op->kind]);
	json_add_string(json, "algorithm", algorithm_names[op->algorithm]);
	json_add_string(json, "protocol", protocol_names[op->protocol]);
	add_count(json, "ranks", op->ranks);
	add_count(json, "bytes", op->bytes);
}

/* @results are those of the @count repeats of @op. */
static void add_row(struct json_object *row, const struct operation *op,
		    const struct operation_result *results, size_t count, bool checked_values)
{
	const struct prediction *chosen = &op->predictions[op->algorithm][op->protocol];
	double *times_ns = NULL, wrong = 0, bps;
	struct json_object *times;
	size_t done = 0;

	operation_add_json(row, op);
	times = json_add_array(row, "times_ns");
	for (size_t i = 0; i < count && results[i].time_ns; i++) {
		json_object_array_add(times, checked(json_object_new_uint64(results[i].time_ns)));
		APPEND(times_ns, done, (double)results[i].time_ns);
		wrong += (double)results[i].wrong_words;
	}
	bps = (double)op->bytes * 8e9 / mean_of_numbers(times_ns, done);

	add_whole(row, "time_ns", mean_of_numbers(times_ns, done));
	add_whole(row, "jitter_ns", deviation_of_numbers(times_ns, done));
	free(times_ns);
	add_whole(row, "algbw", bps);
	add_whole(row, "busbw", bps * collective_bus_factor(op));
	add_whole(row, "wrong", checked_values && done > 0 ? wrong : NAN);
	add_whole(row, "predicted_ns", chosen->latency_ns + chosen->transfer_ns);
	add_predictions(row, op);
}

/* The jobs' come after these. */
void collectives_add_json(struct json_object *json, const struct results *results)
{
	struct json_object *array = json_add_array(json, "collectives");
	const struct lab *lab = results->lab;

	for (size_t first = 0, next;
	     first < lab->operation_count && lab->operations[first].communicator == NONE;
	     first = next) {
		next = first + 1;
		while (next < lab->operation_count && lab->operations[next].repeat)
			next++;
		add_row(json_append_object(array), &lab->operations[first],
			&results->outcome->operations[first], next - first,
			lab->options.engine == ENGINE_VERBS);
	}
}

static void number_cell(struct table *table, double value, int decimals)
{
	struct quantity text = { "N/A" };

	if (!isnan(value))
		snprintf(text.text, sizeof(text.text), "%.*f", decimals, value);
	table_cell(table, text.text);
}

void collectives_print(FILE *out, struct json_object *result)
{
	static const struct {
		const char *heading, *key;
		double divisor; /* 0 for text */
		int decimals;
	} columns[] = {
		{ "collective", "collective" },
		{ "size (B)", "bytes", 1 },
		{ "algo", "algorithm" },
		{ "proto", "protocol" },
		{ "time (us)", "time_ns", 1e3, 1 },
		{ "algbw (GB/s)", "algbw", 8e9, 2 },
		{ "busbw (GB/s)", "busbw", 8e9, 2 },
		{ "#wrong", "wrong", 1 },
		{ "jitter (us)", "jitter_ns", 1e3, 2 },
		{ "predicted (us)", "predicted_ns", 1e3, 1 },
	};
	struct json_object *rows = json_object_object_get(result, "collectives");
	struct table table;

	if (!json_object_array_length(rows))
		return;
	table_init(&table);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		table_column(&table, columns[i].heading,
			     columns[i].divisor > 0 ? SCOLS_FL_RIGHT : 0);

	for (size_t at = 0; at < json_object_array_length(rows); at++) {
		struct json_object *row = json_object_array_get_idx(rows, at);

		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			if (columns[i].divisor > 0)
				number_cell(&table,
					    member_number(row, columns[i].key) / columns[i].divisor,
					    columns[i].decimals);
			else
				table_cell(&table, member_text(row, columns[i].key));
	}
	table_finish(&table, out, "  ");
	fputc('\n', out);
}

static void add_prediction_rows(struct table *table, struct json_object *row)
{
	struct json_object *cells = json_object_object_get(row, "predictions");

	for (size_t i = 0; i < json_object_array_length(cells); i++) {
		struct json_object *cell = json_object_array_get_idx(cells, i);
		double latency_ns = member_number(cell, "latency_ns");
		double transfer_ns = member_number(cell, "transfer_ns");

		if (!i ||
		    strcmp(member_text(cell, "algorithm"),
			   member_text(json_object_array_get_idx(cells, i - 1), "algorithm"))) {
			table_cell(table, member_text(row, "collective"));
			number_cell(table, member_number(row, "bytes"), 0);
			table_cell(table, member_text(cell, "algorithm"));
			for (int k = 0; strcmp(member_text(cell, "protocol"), protocol_names[k]);
			     k++)
				table_cell(table, "-");
		}
		number_cell(table, (latency_ns + transfer_ns) / 1e3, 1);
	}
}

/* The table from which "auto" chooses, once for each size. */
void predictions_print(FILE *out, struct json_object *result)
{
	struct json_object *rows = json_object_object_get(result, "collectives"), *last = NULL;
	struct table table;

	if (!json_object_array_length(rows))
		return;
	table_init(&table);
	table_column(&table, "predicted (us)", 0);
	table_column(&table, "size (B)", SCOLS_FL_RIGHT);
	table_column(&table, "algo", 0);
	for (int i = 0; i < PROTOCOLS; i++)
		table_column(&table, protocol_names[i], SCOLS_FL_RIGHT);

	for (size_t at = 0; at < json_object_array_length(rows); at++) {
		struct json_object *row = json_object_array_get_idx(rows, at);

		if (member_number(row, "bytes") != member_number(last, "bytes") ||
		    strcmp(member_text(row, "collective"), member_text(last, "collective")) ||
		    !json_object_equal(member(row, "predictions"), member(last, "predictions")))
			add_prediction_rows(&table, row);
		last = row;
	}
	table_finish(&table, out, "  ");
}
