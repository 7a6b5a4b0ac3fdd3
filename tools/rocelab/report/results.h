/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_RESULTS_H
#define ROCELAB_RESULTS_H

#include <stdio.h>

#include "lib/settings/json.h"
#include "model/outcome.h"
#include "sys/fs.h"

struct results {
	const struct lab *lab;
	const struct outcome *outcome;
	const char *label; /* what was --set */
	char *const *command; /* or NULL */
};

/* result_json.c: result.json, from which all else that sums a run up is made. */
struct json_object *results_json(const struct results *results);
uint64_t results_total(const struct results *results, unsigned int attr);
struct port_result results_all_ports(const struct results *results);
double results_use(const struct results *results, uint32_t port);
double results_paused(const struct results *results, uint32_t port);

/* Of the flows that finished, in order. The caller frees them. */
double *results_times(const struct results *results, bool slowdowns, size_t *count);
void sort_numbers(double *values, size_t count);
double mean_of_numbers(const double *values, size_t count);
double deviation_of_numbers(const double *values, size_t count);
/* The name by which people know the end of a flow. */
const char *results_host_name(const struct results *results, uint32_t host);
/* The samples of a port, or with NONE of all that were watched; in order. The caller frees them. */
double *results_depths(const struct outcome *outcome, uint32_t port, size_t *count);
double percentile(const double *sorted, size_t count, double share);

/* fidelity.c */
void fidelity_add_json(struct json_object *json, const struct results *results);
void fidelity_print(FILE *out, struct json_object *result);
void stall_print(FILE *out, struct json_object *result);
bool result_is_trusted(struct json_object *result);

/* programs.c: what a run of a command has in place of flows. These print nothing for others. */
void programs_add_json(struct json_object *json, const struct results *results);
void programs_print(FILE *out, struct json_object *result);
uint64_t programs_looped_packets(const struct port_result *port);

/* distributions.c. The second is made of a result's flows, so it can be added to an older one. */
#define DISTRIBUTION_KEYS "queue_percentiles", "slowdown_by_size"
void depths_add_json(struct json_object *json, const struct results *results, uint32_t bottleneck);
void slowdowns_add_json(struct json_object *json);

/* uplinks.c */
void uplinks_add_json(struct json_object *json, const struct results *results);
void uplinks_draw(FILE *out, struct json_object *result);

/* collective_times.c. These print nothing for a run that has none. */
void collectives_add_json(struct json_object *json, const struct results *results);
void collectives_print(FILE *out, struct json_object *result);
void predictions_print(FILE *out, struct json_object *result);
void operation_add_json(struct json_object *json, const struct operation *op);

/* job_times.c. The second prints nothing for a run that has no job. */
extern const char *const activity_names[];
void jobs_add_json(struct json_object *json, const struct results *results);
void jobs_print(FILE *out, struct json_object *result);

/* metrics.c: the metrics of a result.json, as people read them. */
enum metric_unit {
	METRIC_COUNT,
	METRIC_TIME,
	METRIC_SIZE,
	METRIC_RATE,
	METRIC_SHARE,
	METRIC_RATIO
};

/* When people are shown it. */
enum metric_shown {
	SHOWN_ALWAYS,
	SHOWN_IF_ANY, /* if it is above 0 */
	SHOWN_FOR_FLOWS,
	SHOWN_FOR_OWN_FLOWS, /* but not for those of jobs, which take as long as the job lets them */
	SHOWN_FOR_COMMAND,
	SHOWN_NEVER /* it is only in files */
};

/* Its place in sweep.csv, whose released columns keep theirs. */
enum metric_column {
	COLUMN_BEFORE_REASON,
	COLUMN_AFTER_REASON,
	COLUMN_NONE
};

struct metric {
	const char *key, *heading;
	enum metric_unit unit;
	enum metric_shown shown;
	const char *place; /* the member that names the port or the switch that it is about */
	enum metric_column column;
};

/* A sweep runs no command, and so has only the second. */
extern const struct metric all_metrics[], *const metrics;

bool metric_matters(struct json_object *result, const struct metric *metric);
bool metric_value(struct json_object *result, const struct metric *metric, double *value);
struct quantity metric_format(enum metric_unit unit, double value);
struct quantity metric_text(struct json_object *result, const struct metric *metric);
void metrics_print(FILE *out, struct json_object *const *results, const char *const *names,
		   size_t count);

/* result_files.c */
struct point {
	double x, y;
};

/* A flow of the lab, or in a run of a command a queue pair. */
struct transfer {
	uint32_t src, dst;
	uint64_t start_ns, end_ns, bytes;
	uint64_t start_bytes; /* what had arrived at @start_ns */
};

size_t transfer_count(const struct results *results);
struct transfer transfer_at(const struct results *results, size_t index);

/* The caller frees them. */
struct point *series_of_flow(const struct results *results, uint32_t flow, size_t *count);

#define RESULT_FILE "result.json"
#define REPORT_FILE "report.html"
#define SWEEP_FILE "sweep.csv"
#define PART_FILE "part.json"

/* Those that every run has. The last has no name. */
struct result_file {
	const char *name;
	file_writer write; /* NULL for the page, which brings its figures */
};

extern const struct result_file result_files[];

struct output;

/* Write the run's files into the draft, and list all of them in @json. */
int results_write(const struct results *results, struct json_object *json,
		  const struct output *output, struct error *err);
void csv_text(FILE *out, const char *text);

/* compare.c. With a @directory, it writes a page and its figures there too. */
#define COMPARISON_TITLE "rocelab compare"
int compare_runs(char **directories, size_t count, const char *directory, struct error *err);

#endif /* ROCELAB_RESULTS_H */
