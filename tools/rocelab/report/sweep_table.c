// SPDX-License-Identifier: GPL-2.0
/* The runs of a sweep, as a table and as a page. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text/escape.h"
#include "lib/text/member.h"
#include "report/charts.h"
#include "report/json_numbers.h"
#include "report/sweep_table.h"

#define MAX_LABELLED 10

int sweep_table_init(struct sweep_table *table, struct error *err)
{
	size_t seeds = table->seeds ?: 1;

	table->points = 1;
	for (size_t i = 0; i < table->sweep_count && table->points <= MAX_RUNS; i++)
		table->points *= table->sweeps[i].count;
	if (!table->points || seeds > MAX_RUNS / table->points)
		return fail(err, "that is more runs than the limit of %d", MAX_RUNS);

	table->count = table->points * seeds;
	table->runs = checked(calloc(table->count, sizeof(*table->runs)));
	for (size_t i = 0; i < table->count; i++)
		table->runs[i].point = i / seeds;
	return 0;
}

void sweep_table_free(struct sweep_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		json_object_put(table->runs[i].result);
		free(table->runs[i].refusal);
	}
	free(table->runs);
}

char *sweep_run_directory(size_t index)
{
	return formatted("run-%03zu", index + 1);
}

struct json_object *sweep_run_json(const struct sweep_run *run)
{
	struct json_object *json = checked(json_object_new_object()), *result;

	add_count(json, "seed", run->seed);
	if (!run->result) {
		json_add_string(json, "refusal", run->refusal);
		return json;
	}
	result = json_add_object(json, "result");
	for (const struct metric *metric = metrics; metric->key; metric++)
		json_add(result, metric->key, json_object_get(member(run->result, metric->key)));
	for (const char *const *key = (const char *[]){ "fidelity", DISTRIBUTION_KEYS, NULL }; *key;
	     key++)
		json_add(result, *key, json_object_get(member(run->result, *key)));
	return json;
}

void sweep_run_read(struct sweep_run *run, struct json_object *json)
{
	run->done = true;
	run->seed = member_int(json, "seed");
	run->result = json_object_get(member(json, "result"));
	run->refusal = formatted("%s", member_text(json, "refusal"));
}

const char *sweep_value(const struct sweep_table *table, size_t point, size_t sweep)
{
	for (size_t later = table->sweep_count - 1; later > sweep; later--)
		point /= table->sweeps[later].count;
	return table->sweeps[sweep].values[point % table->sweeps[sweep].count];
}

char *sweep_label(const struct sweep_table *table, size_t point)
{
	char *label;
	size_t len;
	FILE *out = checked(open_memstream(&label, &len));

	for (size_t i = 0; i < table->sweep_count; i++)
		fprintf(out, "%s%s", i ? ", " : "", sweep_value(table, point, i));
	fclose(out);
	return checked(label);
}

static const char *status_of(const struct sweep_run *run)
{
	return !run->result ? "refused" : result_is_trusted(run->result) ? "ok" : "untrusted";
}

/* Why it was refused, or is not to be trusted. */
static void write_reason(FILE *csv, const struct sweep_run *run)
{
	struct json_object *fidelity = member(run->result, "fidelity");
	char *reason;
	size_t len;
	FILE *out = checked(open_memstream(&reason, &len));

	fputs(run->result ? "" : run->refusal, out);
	for (size_t i = 0; i < member_count(fidelity, "doubts"); i++)
		fprintf(out, "%s%s", i ? ". " : "",
			json_object_get_string(member_at(fidelity, "doubts", i)) ?: "");
	fclose(out);
	csv_text(csv, checked(reason));
	free(reason);
}

static void sweep_write_csv(FILE *out, const void *data)
{
	const struct sweep_table *table = data;

	fputs("run,", out);
	for (size_t i = 0; i < table->sweep_count; i++) {
		csv_text(out, table->sweeps[i].key);
		fputc(',', out);
	}
	fputs("seed,status", out);
	for (const struct metric *metric = metrics; metric->key; metric++)
		if (metric->column == COLUMN_BEFORE_REASON)
			fprintf(out, ",%s", metric->key);
	fputs(",reason", out);
	for (const struct metric *metric = metrics; metric->key; metric++)
		if (metric->column == COLUMN_AFTER_REASON)
			fprintf(out, ",%s", metric->key);
	fputc('\n', out);

	for (const struct sweep_run *run = table->runs; run < table->runs + table->count; run++) {
		if (!run->done)
			continue;
		fprintf(out, "%td,", run - table->runs + 1);
		for (size_t i = 0; i < table->sweep_count; i++) {
			csv_text(out, sweep_value(table, run->point, i));
			fputc(',', out);
		}
		fprintf(out, "%" PRIu64 ",%s,", run->seed, status_of(run));
		for (const struct metric *metric = metrics; metric->key; metric++)
			if (metric->column == COLUMN_BEFORE_REASON)
				fprintf(out, "%s,", member_text(run->result, metric->key));
		write_reason(out, run);
		for (const struct metric *metric = metrics; metric->key; metric++)
			if (metric->column == COLUMN_AFTER_REASON)
				fprintf(out, ",%s", member_text(run->result, metric->key));
		fputc('\n', out);
	}
}

/* A dot for each seed, and a cross on the axis for a refusal. Return the mean, or not a number. */
static double draw_point(const struct chart *chart, const struct sweep_table *table,
			 const struct metric *metric, size_t point, const char *label)
{
	double x = chart_x(chart, (double)point), sum = 0, count = 0, value;
	size_t seeds = table->seeds ?: 1;

	for (size_t i = point * seeds; i < (point + 1) * seeds; i++) {
		const struct sweep_run *run = &table->runs[i];

		if (run->done && !run->result)
			fprintf(chart->out,
				"<path stroke=\"#c62828\" stroke-width=\"2\" d=\"M%.1f %.1fl10 -10m0 10l-10 -10\"><title>refused</title></path>",
				x - 5, chart_y(chart, 0) - 2);
		if (!metric_value(run->result, metric, &value))
			continue;
		chart_dot(chart, (struct point){ (double)point, value },
			  !result_is_trusted(run->result), metric_format(metric->unit, value).text);
		chart_datum(chart, label, (double)point, value);
		sum += value;
		count++;
	}
	return count > 0 ? sum / count : NAN;
}

/* A line joins the means of the points that differ only in the last sweep. */
static void draw_metric(struct page *page, const struct sweep_table *table,
			const struct metric *metric)
{
	struct chart chart = { page,
			       520,
			       214,
			       { -0.5, (double)table->points - 0.5,
				 .name = table->sweep_count == 1 ? table->sweeps->key : "",
				 .column = "point", .own_ticks = true },
			       { .unit = metric->unit, .column = metric->key } };
	size_t stretch = table->sweep_count ? table->sweeps[table->sweep_count - 1].count : 1;
	struct point ends[2] = { { 0, NAN } };
	double value;

	for (size_t i = 0; i < table->count; i++)
		if (metric_value(table->runs[i].result, metric, &value))
			chart.y.high = fmax(chart.y.high, value);
	chart_begin(&chart, metric->key, metric->heading);

	for (size_t point = 0; point < table->points; point++, ends[0] = ends[1]) {
		char *label = sweep_label(table, point);

		ends[1] = (struct point){ (double)point,
					  draw_point(&chart, table, metric, point, label) };
		if (point % stretch && !isnan(ends[0].y + ends[1].y))
			fprintf(chart.out,
				"<polyline stroke=\"%s\" points=\"%.1f,%.1f %.1f,%.1f\"/>",
				series_colour(0), chart_x(&chart, ends[0].x),
				chart_y(&chart, ends[0].y), chart_x(&chart, ends[1].x),
				chart_y(&chart, ends[1].y));
		if (point % (table->points / MAX_LABELLED + 1) == 0)
			chart_tick(&chart, (double)point, label);
		free(label);
	}
	chart_end(&chart);
}

static bool is_plotted(const struct metric *metric)
{
	static const char *const keys[] = { "utilisation", "mean_queue_bytes", "p99_queue_bytes",
					    "pause_ns",	   "mean_fct_ns",      "max_fct_ns" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcmp(metric->key, keys[i]))
			return true;
	return false;
}

static void write_row(FILE *out, const struct sweep_table *table, size_t index)
{
	const struct sweep_run *run = &table->runs[index];

	if (run->result)
		fprintf(out, "\n<tr><td><a href=\"run-%03zu/report.html\">%zu</a></td>", index + 1,
			index + 1);
	else
		fprintf(out, "\n<tr><td>%zu</td>", index + 1);
	for (size_t i = 0; i < table->sweep_count; i++)
		html_element(out, "td", sweep_value(table, run->point, i));
	fprintf(out, "<td>%" PRIu64 "</td><td>%s</td>", run->seed, status_of(run));

	if (!run->result)
		html_element(out, "td colspan=\"6\"", run->refusal);
	for (const struct metric *metric = metrics; run->result && metric->key; metric++)
		if (is_plotted(metric))
			html_element(out, "td", metric_text(run->result, metric).text);
	fputs("</tr>", out);
}

static void draw_distributions(struct page *page, const struct sweep_table *table)
{
	struct json_object **results = checked(calloc(table->count, sizeof(struct json_object *)));
	char **labels = NULL;
	size_t count = 0;

	for (const struct sweep_run *run = table->runs; run < table->runs + table->count; run++) {
		if (!run->result)
			continue;
		results[count] = run->result;
		APPEND(labels, count,
		       table->sweep_count ? sweep_label(table, run->point) :
					    formatted("seed %" PRIu64, run->seed));
	}
	if (count)
		distributions_draw(page, results, (const char *const *)labels, count);
	free_strings(labels, count);
	free(results);
}

static void sweep_write_page(struct page *page, const void *data)
{
	const struct sweep_table *table = data;
	FILE *out = page->out;

	page_begin(out, table->name);
	fputs("<p class=\"dim\">A dot is one seed, and an orange one is not to be trusted. A cross is a point that was refused.</p><div class=\"row\">",
	      out);
	for (const struct metric *metric = metrics; metric->key; metric++)
		if (is_plotted(metric))
			draw_metric(page, table, metric);
	fputs("</div>", out);
	draw_distributions(page, table);

	fputs("<h2>Runs</h2><div class=\"scroll\"><table><tr><th>run</th>", out);
	for (size_t i = 0; i < table->sweep_count; i++)
		html_element(out, "th", table->sweeps[i].key);
	fputs("<th>seed</th><th>status</th>", out);
	for (const struct metric *metric = metrics; metric->key; metric++)
		if (is_plotted(metric))
			html_element(out, "th", metric->heading);
	fputs("</tr>", out);
	for (size_t i = 0; i < table->count; i++)
		if (table->runs[i].done)
			write_row(out, table, i);
	fputs("</table></div>", out);
	page_end(out);
}

int sweep_table_add(struct output *output, const struct sweep_table *table, struct error *err)
{
	struct names figures = {};
	int ret = draft_write(output, SWEEP_FILE, sweep_write_csv, table, err) ?:
			  page_write(output, "sweep.html", sweep_write_page, table, &figures, err);

	for (size_t i = 0; i < figures.count; i++)
		output_add(output, figures.items[i], figures.items[i]);
	free_strings(figures.items, figures.count);
	output_add(output, "sweep.html", REPORT_FILE);
	output_add(output, SWEEP_FILE, SWEEP_FILE);
	return ret;
}

/* Of one point's runs. A run with a flow that did not finish has no such time. */
static struct quantity mean_of(const struct sweep_run *runs, size_t count, const char *key)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += member_number(runs[i].result, "unfinished") == 0 ?
			       member_number(runs[i].result, key) :
			       NAN;
	return isnan(sum) ? (struct quantity){ "-" } :
			    metric_format(METRIC_TIME, sum / (double)count);
}

void sweep_table_print(const struct sweep_table *table, const char *directory)
{
	bool has_means = table->seeds > 1;

	for (size_t i = 0; i < table->count; i++)
		has_means &= table->runs[i].done;
	for (size_t i = 0; has_means && i < table->count; i += table->seeds) {
		const struct sweep_run *first = &table->runs[i];
		char *label = sweep_label(table, first->point);

		printf("%s%smean of %" PRIu64 " seeds: mean completion time %s, longest %s\n",
		       printable(label), *label ? ", " : "", table->seeds,
		       mean_of(first, table->seeds, "mean_fct_ns").text,
		       mean_of(first, table->seeds, "max_fct_ns").text);
		free(label);
	}
	printf("Table: %s/" SWEEP_FILE "\n", printable(directory));
	printf("Report: %s/" REPORT_FILE "\n", printable(directory));
}
