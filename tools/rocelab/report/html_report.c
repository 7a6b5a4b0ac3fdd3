// SPDX-License-Identifier: GPL-2.0
/* report.html. Its times count from the first flow. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/text/member.h"
#include "report/charts.h"

#define HALF_WIDTH 520
#define FULL_WIDTH 1060
#define HEIGHT 214

#define MAX_QUEUES 4
#define MAX_LINES 64
#define MAX_NAMED_LINES 8
#define MAX_PAUSE_ROWS 24
#define PAUSE_ROW_HEIGHT 15
#define PAUSE_BINS 460

struct label {
	char text[48];
};

static struct label label_of(const struct lab *lab, uint32_t port)
{
	struct label label;

	snprintf(label.text, sizeof(label.text), "%s to %s", lab_node_of(lab, port)->name,
		 lab_port_name(lab, port).text);
	return label;
}

static struct axis time_axis(const struct results *results)
{
	return (struct axis){ 0, (double)(results->outcome->end_ns - results->outcome->origin_ns),
			      METRIC_TIME, "time", "time_ns" };
}

static void write_tile(FILE *out, struct json_object *json, const struct metric *metric)
{
	struct json_object *place = metric->place ? member(json, metric->place) : NULL;

	fprintf(out, "<div><b>%s</b><span class=\"dim\">%s", metric_text(json, metric).text,
		metric->heading);
	if (place)
		fprintf(out, "<i>%s%s%s</i>", member_text(place, "node"),
			member(place, "port") ? " to " : "", member_text(place, "port"));
	fputs("</span></div>", out);
}

static void write_heading(FILE *out, const struct results *results, struct json_object *json)
{
	const struct lab *lab = results->lab;
	char *size = lab_describe(lab), *verdict;
	size_t len;
	FILE *text = checked(open_memstream(&verdict, &len));

	fprintf(out, "<p class=\"dim\">%s; ", size);
	if (!results->command)
		fprintf(out, "%zu flow%s, %s engine, ", lab->flow_count, plural(lab->flow_count),
			lab->options.engine == ENGINE_VERBS ? "verbs" : "packet");
	fprintf(out, "seed %" PRIu64 ", dilation %" PRIu64 "%s ", lab->options.seed,
		results->outcome->dilation, *results->label ? ";" : "");
	html_element(out, "code", results->label);
	fputs("</p>", out);
	html_element(out, "p", lab->meta->description ?: "");
	for (size_t i = 0; i < lab->meta->note_count; i++)
		html_element(out, "p class=\"dim\"", lab->meta->notes[i]);

	fidelity_print(text, json);
	fclose(text);
	html_element(out,
		     result_is_trusted(json) ? "p class=\"verdict\"" : "p class=\"verdict bad\"",
		     verdict);
	free(verdict);
	free(size);

	fputs("<div class=\"metrics\">", out);
	for (const struct metric *metric = all_metrics; metric->key; metric++)
		if (metric_matters(json, metric))
			write_tile(out, json, metric);
	fputs("</div>", out);
}

struct ranking {
	const struct results *results;
	unsigned int attr;
};

static int by_counter(const void *left, const void *right, void *data)
{
	const struct ranking *ranking = data;
	const struct port_result *ports = ranking->results->outcome->ports;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	uint64_t of_a = ports[a].queues.value[ranking->attr],
		 of_b = ports[b].queues.value[ranking->attr];

	return (of_a < of_b) - (of_a > of_b) ?: (int)a - (int)b;
}

/* The ports that have some of a counter, with the most first. The caller frees them. */
static uint32_t *rank(const struct results *results, unsigned int attr, bool only_watched,
		      size_t *count)
{
	uint32_t *ports = NULL;

	*count = 0;
	for (uint32_t port = 0; port < results->outcome->port_count; port++)
		if (results->outcome->ports[port].queues.value[attr] &&
		    (!only_watched || results->outcome->ports[port].watched))
			APPEND(ports, *count, port);
	if (ports)
		qsort_r(ports, *count, sizeof(*ports), by_counter,
			&(struct ranking){ results, attr });
	return ports;
}

/* Of the first queue that is lossless or has WRED, which is the one for data. */
static const uint64_t *thresholds_of(const struct results *results, uint32_t port)
{
	const struct values *queues =
		results->outcome->resolved[lab_port(results->lab, port)->profile].queues;

	for (int i = 0; i < ROCE_QUEUES; i++)
		if (queue_is_lossless(&queues[i]) || queues[i].value[ROCE_A_QUEUE_WRED])
			return queues[i].value;
	return queues[3].value;
}

static void draw_queue(struct page *page, const struct results *results, uint32_t port, size_t rank,
		       int width)
{
	const struct outcome *outcome = results->outcome;
	const uint64_t *value = thresholds_of(results, port);
	bool pauses = value[ROCE_A_QUEUE_PFC] && !value[ROCE_A_QUEUE_ALPHA];
	unsigned int bound = value[ROCE_A_QUEUE_CREDIT] ? ROCE_A_QUEUE_CREDIT :
			     value[ROCE_A_QUEUE_PFC]	? ROCE_A_QUEUE_XOFF :
							  ROCE_A_QUEUE_LIMIT;
	double last = (double)value[bound];
	struct chart chart = { page,
			       width,
			       HEIGHT,
			       time_axis(results),
			       { .unit = METRIC_SIZE, .column = "backlog_bytes" } };
	char *name = formatted("queue-%zu", rank + 1);
	struct point *points = NULL;
	size_t count = 0;

	for (const struct port_sample *at = outcome->port_samples;
	     at < outcome->port_samples + outcome->port_sample_count; at++) {
		if (at->port != port)
			continue;
		APPEND(points, count,
		       (struct point){ (double)(at->time_ns - outcome->origin_ns),
				       (double)at->backlog_bytes });
		chart.y.high = fmax(chart.y.high, (double)at->backlog_bytes);
	}
	if (last < 4 * chart.y.high)
		chart.y.high = fmax(chart.y.high, last * 1.1);

	chart_begin(&chart, name, label_of(results->lab, port).text);
	chart_line(&chart, points, count, 0, chart.title);
	if (value[ROCE_A_QUEUE_WRED] != ROCE_WRED_OFF) {
		chart_threshold(&chart, (double)value[ROCE_A_QUEUE_WRED_MIN], "wred-min");
		chart_threshold(&chart, (double)value[ROCE_A_QUEUE_WRED_MAX], "wred-max");
	}
	if (bound == ROCE_A_QUEUE_CREDIT)
		chart_threshold(&chart, last, "credit, for each ingress port");
	else if (pauses || !value[ROCE_A_QUEUE_PFC])
		chart_threshold(&chart, last, pauses ? "xoff, for each ingress port" : "limit");
	chart_end(&chart);
	free(points);
	free(name);
}

static void write_queues(struct page *page, const struct results *results)
{
	FILE *out = page->out;
	size_t count;
	uint32_t *ports = rank(results, ROCE_A_QSTAT_PEAK_BYTES, true, &count);

	count = MIN(count, MAX_QUEUES);
	fputs(count ? "<h2>The deepest queues</h2><div class=\"row\">" : "<div>", out);
	for (size_t i = 0; i < count; i++)
		draw_queue(page, results, ports[i], i, count == 1 ? FULL_WIDTH : HALF_WIDTH);
	fputs("</div>", out);
	free(ports);
}

static struct label flow_label(const struct results *results, size_t flow)
{
	struct label label;

	snprintf(label.text, sizeof(label.text), "%s to %s",
		 results_host_name(results, transfer_at(results, flow).src),
		 results_host_name(results, transfer_at(results, flow).dst));
	return label;
}

static void write_flows(struct page *page, const struct results *results)
{
	const struct lab *lab = results->lab;
	struct chart chart = { page,
			       FULL_WIDTH,
			       HEIGHT,
			       time_axis(results),
			       { .unit = METRIC_RATE, .column = "rate" } };
	size_t lines = MIN(transfer_count(results), MAX_LINES), counts[MAX_LINES];
	struct point *series[MAX_LINES];

	for (uint32_t flow = 0; flow < lines; flow++) {
		uint32_t port = lab_first_port(lab, transfer_at(results, flow).dst, NONE);
		double bps = (double)lab_link_of(lab, port)->bps;

		series[flow] = series_of_flow(results, flow, &counts[flow]);
		for (size_t i = 0; i < counts[flow]; i++) {
			series[flow][i].x -= (double)results->outcome->origin_ns;
			chart.y.high = fmax(chart.y.high, fmin(series[flow][i].y, bps));
		}
	}
	fputs("<h2>Flows</h2>", page->out);
	chart_begin(&chart, "flows",
		    lines < transfer_count(results) ? "Payload delivered, for the first 64 flows" :
						      "Payload delivered");
	for (size_t flow = 0; flow < lines; flow++) {
		chart_line(&chart, series[flow], counts[flow], flow,
			   flow_label(results, flow).text);
		if (lines <= MAX_NAMED_LINES)
			chart_legend(&chart, flow, flow_label(results, flow).text);
		free(series[flow]);
	}
	chart_end(&chart);
}

/* Add a pause to the share of each stretch of time for which the port was paused. */
static void add_pause(double *bins, const struct outcome *outcome, uint64_t from_ns, uint64_t to_ns)
{
	double scale = PAUSE_BINS / (double)MAX(outcome->end_ns - outcome->origin_ns, 1);
	double from = (double)(from_ns - outcome->origin_ns) * scale,
	       to = (double)(to_ns - outcome->origin_ns) * scale;

	for (int bin = (int)from; bin < to && bin < PAUSE_BINS; bin++)
		bins[bin] += fmin(to, bin + 1) - fmax(from, bin);
}

static void draw_pause_row(const struct chart *chart, const struct results *results, uint32_t port,
			   size_t row)
{
	const struct outcome *outcome = results->outcome;
	double bins[PAUSE_BINS] = {}, y = chart_y(chart, chart->y.high - (double)row);
	double left = chart_x(chart, 0),
	       width = (chart_x(chart, chart->x.high) - left) / PAUSE_BINS;
	unsigned int paused = 0;
	uint64_t since_ns = 0;

	for (const struct pause_event *at = outcome->pauses;
	     at < outcome->pauses + outcome->pause_count; at++) {
		if (at->port != port)
			continue;
		if (paused)
			add_pause(bins, outcome, since_ns, at->time_ns);
		paused = (paused & ~BIT(at->queue)) | at->begins << at->queue;
		since_ns = at->time_ns;
	}
	if (paused)
		add_pause(bins, outcome, since_ns, outcome->end_ns);

	chart_label(chart, left - 6, y + 10, "end", label_of(results->lab, port).text);
	for (int bin = 0, next; bin < PAUSE_BINS; bin = next) {
		for (next = bin + 1; next < PAUSE_BINS &&
				     ceil(bins[next] * 8 - 1e-6) == ceil(bins[bin] * 8 - 1e-6);)
			next++;
		chart_datum(chart, label_of(results->lab, port).text,
			    round(chart->x.high * bin / PAUSE_BINS), fmin(bins[bin], 1));
		if (bins[bin] > 0)
			fprintf(chart->out,
				"<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"11\" fill=\"#d55e00\" opacity=\"%.2f\"/>",
				left + bin * width, y + 1, (next - bin) * width,
				fmin(0.15 + bins[bin], 1));
	}
}

static void write_pauses(struct page *page, const struct results *results)
{
	FILE *out = page->out;
	size_t count;
	uint32_t *ports = rank(results, ROCE_A_QSTAT_PAUSE_RECEIVED_NS, false, &count);
	int rows = (int)MIN(count, MAX_PAUSE_ROWS);
	struct chart chart = { page,
			       FULL_WIDTH,
			       50 + rows * PAUSE_ROW_HEIGHT,
			       time_axis(results),
			       { 0, rows, .column = "paused_share", .own_ticks = true },
			       130 };

	fputs("<h2>Pauses</h2>", out);
	if (!count) {
		fputs("<p class=\"dim\">No port was paused.</p>", out);
		return;
	}
	chart_begin(&chart, "pauses",
		    count > MAX_PAUSE_ROWS ? "When the most paused ports were paused" :
					     "When each port was paused");
	for (int row = 0; row < rows; row++)
		draw_pause_row(&chart, results, ports[row], row);
	chart_end(&chart);
	free(ports);
}

static void draw_percentiles(struct page *page, const struct results *results, bool slowdowns)
{
	enum metric_unit unit = slowdowns ? METRIC_RATIO : METRIC_TIME;
	size_t count;
	double *times = results_times(results, slowdowns, &count);
	struct chart chart = { page,
			       HALF_WIDTH,
			       HEIGHT,
			       { 0, 1, METRIC_SHARE, "percentile", "share_of_flows" },
			       { 0, percentile(times, count, 1), unit,
				 .column = slowdowns ? "slowdown" : "fct_ns" } };
	struct point points[201];
	char *title;

	if (count) {
		for (size_t i = 0; i < ARRAY_SIZE(points); i++)
			points[i] = (struct point){ (double)i / 200,
						    percentile(times, count, (double)i / 200) };
		title = formatted("%s by percentile: p50 %s, p99 %s",
				  slowdowns ? "Slowdown" : "Completion time",
				  metric_format(unit, points[100].y).text,
				  metric_format(unit, points[198].y).text);
		chart_begin(&chart, slowdowns ? "slowdown" : "completion-time", title);
		chart_line(&chart, points, ARRAY_SIZE(points), 0, "all flows");
		chart_end(&chart);
		free(title);
	} else if (!slowdowns) {
		fputs("<p class=\"dim\">No flow finished.</p>", page->out);
	}
	free(times);
}

static void print_collectives(FILE *out, struct json_object *json)
{
	collectives_print(out, json);
	predictions_print(out, json);
}

/* What the terminal would show, if that is anything. */
static void write_text(FILE *out, const char *heading, struct json_object *json,
		       void (*print)(FILE *out, struct json_object *json))
{
	char *lines;
	size_t len;
	FILE *text = checked(open_memstream(&lines, &len));

	print(text, json);
	fclose(text);
	if (len) {
		html_element(out, "h2", heading);
		html_element(out, "pre class=\"scroll\"", lines);
	}
	free(lines);
}

void report_write(struct page *page, const struct results *results, struct json_object *json)
{
	FILE *out = page->out;
	const int blue = 205, orange = 20;

	page_begin(out, results->lab->meta->name);
	write_heading(out, results, json);
	write_text(out, "Why it stalled", json, stall_print);
	write_text(out, "Jobs", json, jobs_print);
	timelines_draw(page, json, results->outcome->origin_ns);
	write_text(out, "Collectives", json, print_collectives);
	write_text(out, "The command", json, programs_print);

	distributions_draw(page, &json, NULL, 1);

	fputs("<h2>Topology</h2><div class=\"row\">", out);
	map_draw(out, results, "Load over the whole run, in the busier direction", blue,
		 results_use);
	map_draw(out, results, "Time paused", orange, results_paused);
	fputs("</div>", out);

	uplinks_draw(out, json);
	write_queues(page, results);
	write_flows(page, results);
	write_pauses(page, results);

	if (!results->command && !results->lab->job_count) {
		fputs("<h2>Completion times</h2><div class=\"row\">", out);
		draw_percentiles(page, results, false);
		draw_percentiles(page, results, true);
		fputs("</div>", out);
	}
	page_end(out);
}
