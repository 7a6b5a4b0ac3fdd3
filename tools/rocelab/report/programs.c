// SPDX-License-Identifier: GPL-2.0
/* The command of a run, what each host sent and received, and the queue pairs that were seen. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/text/escape.h"
#include "lib/text/table.h"
#include "report/json_numbers.h"
#include "report/results.h"

/* People are shown so many of each. */
#define MAX_ROWS 16

uint64_t programs_looped_packets(const struct port_result *port)
{
	return port->looped_rdma + port->looped_ip + port->hairpinned;
}

static void add_command(struct json_object *json, const struct results *results)
{
	struct json_object *command = json_add_object(json, "command");
	struct json_object *words = json_add_array(command, "words");

	for (char *const *word = results->command; *word; word++)
		json_object_array_add(words, json_new_string(*word));
	add_count(command, "status", results->outcome->programs.status);
}

static void add_hosts(struct json_object *json, const struct results *results)
{
	struct json_object *array = json_add_array(json, "hosts");
	const struct port_result *ports = results->outcome->ports;

	for_each_host(results->lab, node) {
		struct json_object *host = json_append_object(array);
		uint32_t port = lab_host_port(results->lab, node);

		json_add_string(host, "host", results->lab->nodes[node].name);
		add_count(host, "tx_bytes", ports[port].queues.value[ROCE_A_QSTAT_TX_BYTES]);
		add_count(host, "rx_bytes", ports[port ^ 1].queues.value[ROCE_A_QSTAT_TX_BYTES]);
		add_count(host, "roce_bytes", ports[port].queues.value[ROCE_A_QSTAT_ROCE_BYTES]);
		add_count(host, "looped_packets", programs_looped_packets(&ports[port]));
	}
}

static void add_queue_pairs(struct json_object *json, const struct results *results)
{
	static const char *const services[] = {
		[ROCE_SERVICE_RC] = "rc", [ROCE_SERVICE_UC] = "uc", [ROCE_SERVICE_UD] = "ud"
	};
	struct json_object *array = json_add_array(json, "queue_pairs");
	const struct outcome *outcome = results->outcome;

	for (size_t i = 0; i < outcome->queue_pair_count; i++) {
		const struct queue_pair *pair = &outcome->queue_pairs[i];
		struct json_object *entry = json_append_object(array);

		json_add_string(entry, "src", results->lab->nodes[pair->src].name);
		json_add_string(entry, "dst", results->lab->nodes[pair->dst].name);
		add_count(entry, "dst_qpn", pair->qpn);
		json_add_string(entry, "service", services[pair->service]);
		add_count(entry, "packets", pair->packets);
		add_count(entry, "bytes", pair->bytes);
		add_count(entry, "first_ns", pair->first_ns);
		add_count(entry, "last_ns", pair->last_ns);
	}
}

static void add_totals(struct json_object *json, const struct outcome *outcome)
{
	uint64_t first_ns = UINT64_MAX, last_ns = 0, bytes = 0, first_bytes = 0;
	double time_ns;

	for (size_t i = 0; i < outcome->queue_pair_count; i++) {
		const struct queue_pair *pair = &outcome->queue_pairs[i];

		if (pair->first_ns < first_ns) {
			first_ns = pair->first_ns;
			first_bytes = pair->first_bytes;
		}
		last_ns = MAX(last_ns, pair->last_ns);
		bytes += pair->bytes;
	}
	time_ns = last_ns > first_ns ? (double)(last_ns - first_ns) : NAN;
	add_whole(json, "rdma_ns", time_ns);
	add_count(json, "rdma_bytes", bytes);
	add_whole(json, "goodput", (double)(bytes - first_bytes) * 8e9 / time_ns);
}

void programs_add_json(struct json_object *json, const struct results *results)
{
	if (!results->command)
		return;
	add_command(json, results);
	add_totals(json, results->outcome);
	add_hosts(json, results);
	add_queue_pairs(json, results);
}

struct column {
	const char *key, *heading;
	bool is_text;
	enum metric_unit unit;
};

static int by_member(const void *left, const void *right, void *key)
{
	int64_t a = member_int(*(struct json_object *const *)left, key),
		b = member_int(*(struct json_object *const *)right, key);

	return (a < b) - (a > b);
}

/* If they are too many, those that have the most of @weight. */
static void print_rows(FILE *out, struct json_object *result, const char *name,
		       const struct column *columns, const char *weight)
{
	size_t count = member_count(result, name);
	struct json_object **rows = checked(calloc(count + 1, sizeof(struct json_object *)));
	struct table table;

	for (size_t i = 0; i < count; i++)
		rows[i] = member_at(result, name, i);
	if (count > MAX_ROWS)
		qsort_r(rows, count, sizeof(struct json_object *), by_member, (void *)weight);

	table_init(&table);
	for (const struct column *column = columns; column->key; column++)
		table_column(&table, column->heading, column->is_text ? 0 : SCOLS_FL_RIGHT);
	for (size_t i = 0; i < MIN(count, MAX_ROWS); i++) {
		for (const struct column *column = columns; column->key; column++) {
			struct quantity number = metric_format(
				column->unit, (double)member_int(rows[i], column->key));

			table_cell(&table, column->is_text ? member_text(rows[i], column->key) :
							     number.text);
		}
	}
	table_finish(&table, out, "  ");
	if (count > MAX_ROWS)
		fprintf(out, "  and %zu with less\n", count - MAX_ROWS);
	fputs(count ? "\n" : "", out);
	free(rows);
}

void programs_print(FILE *out, struct json_object *result)
{
	static const struct column of_hosts[] = {
		{ "host", "host", true },
		{ "tx_bytes", "sent", .unit = METRIC_SIZE },
		{ "roce_bytes", "of it RoCE", .unit = METRIC_SIZE },
		{ "rx_bytes", "received", .unit = METRIC_SIZE },
		{ "looped_packets", "packets to itself" },
		{},
	};
	static const struct column of_pairs[] = {
		{ "src", "from", true },
		{ "dst", "to", true },
		{ "dst_qpn", "queue pair", true },
		{ "service", "type", true },
		{ "bytes", "payload", .unit = METRIC_SIZE },
		{ "first_ns", "first packet", .unit = METRIC_TIME },
		{ "last_ns", "last packet", .unit = METRIC_TIME },
		{},
	};
	struct json_object *command = member(result, "command");

	if (!command)
		return;
	print_rows(out, result, "hosts", of_hosts, "tx_bytes");
	print_rows(out, result, "queue_pairs", of_pairs, "bytes");
	fputs("Command:", out);
	for (size_t i = 0; i < member_count(command, "words"); i++)
		fprintf(out, " %s",
			shell_word(json_object_get_string(member_at(command, "words", i))).text);
	fprintf(out, "\nExit status: %" PRId64 "\n", member_int(command, "status"));
}
