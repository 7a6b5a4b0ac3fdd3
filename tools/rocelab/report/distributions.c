// SPDX-License-Identifier: GPL-2.0
/* The distributions that papers plot: slowdown by flow size, and the depth of queues. */

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "report/charts.h"
#include "report/json_numbers.h"

/* Flows are cut into classes of equally many, but those of one size stay together. */
#define MAX_CLASSES 20
#define LEAST_CLASS_FLOWS 20

#define WIDTH 520
#define HEIGHT 220
#define MAX_LINES 64
#define MAX_NAMED 16

static const struct statistic {
	const char *key, *name;
	double share;
} statistics[] = { { "median", "Median", 0.5 }, { "p95", "p95", 0.95 }, { "p99", "p99", 0.99 } };

static const struct {
	const char *key, *title;
} depths[] = { { "bottleneck", "Depth of the bottleneck's queue" },
	       { "watched", "Depth of the busiest queues" } };

static void add_percentiles(struct json_object *json, const char *name,
			    const struct outcome *outcome, uint32_t port)
{
	struct json_object *array = json_add_array(json, name);
	size_t count;
	double *sorted = results_depths(outcome, port, &count);

	for (int i = 0; count && i <= 100; i++)
		json_object_array_add(array, checked(json_object_new_int64((int64_t)percentile(
						     sorted, count, i / 100.0))));
	free(sorted);
}

void depths_add_json(struct json_object *json, const struct results *results, uint32_t bottleneck)
{
	struct json_object *object = json_add_object(json, "queue_percentiles");

	add_percentiles(object, "bottleneck", results->outcome, bottleneck);
	add_percentiles(object, "watched", results->outcome, NONE);
}

static int by_x(const void *left, const void *right)
{
	const struct point *a = left, *b = right;

	return (a->x > b->x) - (a->x < b->x);
}

static void add_class(struct json_object *class, const struct point *flows, size_t count)
{
	double *slowdowns = checked(calloc(count, sizeof(*slowdowns)));

	for (size_t i = 0; i < count; i++)
		slowdowns[i] = flows[i].y;
	sort_numbers(slowdowns, count);

	add_whole(class, "min_bytes", flows[0].x);
	add_whole(class, "max_bytes", flows[count - 1].x);
	add_count(class, "flows", count);
	add_real(class, "mean", mean_of_numbers(slowdowns, count));
	for (size_t i = 0; i < ARRAY_SIZE(statistics); i++)
		add_real(class, statistics[i].key,
			 percentile(slowdowns, count, statistics[i].share));
	free(slowdowns);
}

void slowdowns_add_json(struct json_object *json)
{
	struct json_object *classes = json_add_array(json, "slowdown_by_size");
	struct point *flows = NULL;
	size_t count = 0, least;

	for (size_t i = 0; i < member_count(json, "flows"); i++) {
		struct json_object *flow = member_at(json, "flows", i);
		double slowdown =
			member_number(flow, "fct_ns") / fmax(member_number(flow, "ideal_ns"), 1);

		if (!isnan(slowdown))
			APPEND(flows, count,
			       (struct point){ member_number(flow, "bytes"), slowdown });
	}
	if (flows)
		qsort(flows, count, sizeof(*flows), by_x);

	least = count < 2 * LEAST_CLASS_FLOWS ? 1 :
						MAX(howmany(count, MAX_CLASSES), LEAST_CLASS_FLOWS);
	for (size_t first = 0, end; first < count; first = end) {
		end = count - first < least + least / 2 ? count : first + least;
		while (end < count && flows[end].x == flows[end - 1].x)
			end++;
		add_class(json_append_object(classes), flows + first, end - first);
	}
	free(flows);
}

struct line {
	const char *name;
	struct point *points;
	size_t count;
};

/* A result may have been edited, so what cannot be drawn is left out. */
static void add_point(struct line *line, double x, double y)
{
	if (x >= 0 && x < 1e18 && y >= 0 && y < 1e18)
		APPEND(line->points, line->count, (struct point){ x, y });
}

static struct line slowdown_line(struct json_object *result, const char *key, const char *name)
{
	struct line line = { name };

	for (size_t i = 0; i < member_count(result, "slowdown_by_size"); i++) {
		struct json_object *class = member_at(result, "slowdown_by_size", i);

		add_point(&line, member_number(class, "max_bytes"), member_number(class, key));
	}
	return line;
}

static struct line depth_line(struct json_object *result, const char *key, const char *name)
{
	struct json_object *all = member(result, "queue_percentiles");
	struct line line = { name };

	for (size_t i = 0; i < member_count(all, key); i++)
		add_point(&line, json_object_get_double(member_at(all, key, i)), (double)i / 100);
	return line;
}

/* It frees their points. Lines of one name follow one another. */
static void draw(struct chart *chart, const char *name, const char *title, struct line *lines,
		 size_t count)
{
	size_t points = 0, colour = 0;

	for (const struct line *line = lines; line < lines + count; line++) {
		for (const struct point *at = line->points; at < line->points + line->count; at++) {
			chart->x.low = fmin(chart->x.low, at->x);
			chart->x.high = fmax(chart->x.high, at->x);
			chart->y.high = fmax(chart->y.high, at->y);
		}
		points += line->count;
	}
	if (!points)
		return;

	chart_begin(chart, name, title);
	for (const struct line *line = lines; line < lines + count; line++) {
		bool is_new = line == lines || strcmp(line->name, line[-1].name);

		colour += is_new && line > lines;
		chart_line(chart, line->points, line->count, colour, line->name);
		for (size_t i = 0; chart->y.is_logarithmic && i < line->count; i++)
			chart_dot(chart, line->points[i], colour,
				  metric_format(METRIC_RATIO, line->points[i].y).text);
		if (is_new && line->count && colour < MAX_NAMED)
			chart_legend(chart, colour, line->name);
		free(line->points);
	}
	chart_end(chart);
}

static void draw_slowdowns(struct page *page, const char *name, const char *title,
			   struct line *lines, size_t count)
{
	struct chart chart = { page,
			       WIDTH,
			       HEIGHT,
			       { INFINITY, 0, METRIC_SIZE, "the largest flow of a class",
				 "max_bytes", .is_logarithmic = true },
			       { 1, 0, METRIC_RATIO, .column = "slowdown",
				 .is_logarithmic = true } };

	draw(&chart, name, title, lines, count);
}

static void draw_depths(struct page *page, const char *name, const char *title, struct line *lines,
			size_t count)
{
	struct chart chart = { page,
			       WIDTH,
			       HEIGHT,
			       { 0, 0, METRIC_SIZE, "queue depth", "backlog_bytes" },
			       { 0, 1, METRIC_SHARE, .column = "share_of_time" } };
	char *whole = formatted("%s: share of the time at or below", title);

	draw(&chart, name, whole, lines, count);
	free(whole);
}

/* One run has its statistics in one plot. */
static void draw_one(struct page *page, struct json_object *result)
{
	struct line lines[ARRAY_SIZE(statistics)];

	for (size_t i = 0; i < ARRAY_SIZE(statistics); i++)
		lines[i] = slowdown_line(result, statistics[i].key, statistics[i].key);
	draw_slowdowns(page, "slowdown-by-size", "Slowdown by flow size", lines,
		       ARRAY_SIZE(statistics));

	lines[0] = depth_line(result, "bottleneck", "the bottleneck");
	lines[1] = depth_line(result, "watched", "the busiest switch ports");
	draw_depths(page, "queue-depth", "Queue depth", lines, 2);
}

static void draw_several(struct page *page, struct json_object *const *results,
			 const char *const *names, size_t count)
{
	struct line lines[MAX_LINES];

	for (const struct statistic *at = statistics; at < statistics + ARRAY_SIZE(statistics);
	     at++) {
		char *name = formatted("slowdown-%s", at->key),
		     *title = formatted("%s slowdown by flow size", at->name);

		for (size_t i = 0; i < count; i++)
			lines[i] = slowdown_line(results[i], at->key, names[i]);
		draw_slowdowns(page, name, title, lines, count);
		free(title);
		free(name);
	}
	for (size_t kind = 0; kind < ARRAY_SIZE(depths); kind++) {
		char *name = formatted("queue-depth-%s", depths[kind].key);

		for (size_t i = 0; i < count; i++)
			lines[i] = depth_line(results[i], depths[kind].key, names[i]);
		draw_depths(page, name, depths[kind].title, lines, count);
		free(name);
	}
}

void distributions_draw(struct page *page, struct json_object *const *results,
			const char *const *names, size_t count)
{
	fprintf(page->out, "<h2>Distributions%s</h2><div class=\"row\">",
		count > MAX_LINES ? ", of the first 64 runs" : "");
	if (names)
		draw_several(page, results, names, MIN(count, MAX_LINES));
	else
		draw_one(page, *results);
	fputs("</div>", page->out);
}
