// SPDX-License-Identifier: GPL-2.0
/* The timeline of each job: a row for each of some ranks, and below it a strip for their collectives. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/charts.h"
#include "report/json_numbers.h"

#define WIDTH 1060
#define ROW_HEIGHT 24
#define MARGIN 90

static const struct {
	size_t colour;
	const char *legend;
	double top, height; /* in a row */
} looks[ACTIVITIES] = {
	[ACTIVITY_COMPUTE] = { .colour = 0, .legend = "computes", .top = 2, .height = 14 },
	[ACTIVITY_NETWORK] = { .colour = 1,
			       .legend = "waits for the network",
			       .top = 2,
			       .height = 14 },
	[ACTIVITY_PEERS] = { .colour = 4,
			     .legend = "waits for other ranks",
			     .top = 2,
			     .height = 14 },
	[ACTIVITY_TRANSFER] = { .colour = 6,
				.legend = "a collective runs",
				.top = 17,
				.height = 3 },
};

static bool begins_row(struct json_object *job, size_t at)
{
	return !at || strcmp(member_text(member_at(job, "timeline", at), "host"),
			     member_text(member_at(job, "timeline", at - 1), "host"));
}

static void draw_span(const struct chart *chart, struct json_object *span, double y,
		      double origin_ns)
{
	double start_ns = member_number(span, "start_ns") - origin_ns,
	       end_ns = member_number(span, "end_ns") - origin_ns;
	char *series = formatted("%s %s", member_text(span, "host"), member_text(span, "activity"));

	for (int i = 0; i < ACTIVITIES; i++)
		if (!strcmp(member_text(span, "activity"), activity_names[i]))
			fprintf(chart->out,
				"<rect x=\"%.2f\" y=\"%.0f\" width=\"%.2f\" height=\"%.0f\" fill=\"%s\"/>",
				chart_x(chart, start_ns), y + looks[i].top,
				chart_x(chart, end_ns) - chart_x(chart, start_ns), looks[i].height,
				series_colour(looks[i].colour));
	chart_datum(chart, series, start_ns, end_ns);
	free(series);
}

static void draw_job(struct page *page, struct json_object *job, size_t number, double origin_ns)
{
	struct chart chart = { .page = page,
			       .width = WIDTH,
			       .height = 50,
			       .x = { .unit = METRIC_TIME, .name = "time", .column = "start_ns" },
			       .y = { .column = "end_ns", .own_ticks = true },
			       .margin = MARGIN };
	char *name = formatted("timeline-%zu", number + 1);
	char *title = formatted("%s: what some of its ranks did%s", member_text(job, "name"),
				member_is_true(job, "timeline_is_cut") ? ", at first" : "");
	double row = 0, y = 0;

	for (size_t i = 0; i < member_count(job, "timeline"); i++) {
		chart.y.high += begins_row(job, i);
		chart.x.high =
			fmax(chart.x.high,
			     member_number(member_at(job, "timeline", i), "end_ns") - origin_ns);
	}
	chart.height += (int)chart.y.high * ROW_HEIGHT;
	chart_begin(&chart, name, title);
	for (size_t i = 0; i < member_count(job, "timeline"); i++) {
		struct json_object *span = member_at(job, "timeline", i);

		if (begins_row(job, i)) {
			y = chart_y(&chart, chart.y.high - row++);
			chart_label(&chart, MARGIN - 6, y + 13, "end", member_text(span, "host"));
		}
		draw_span(&chart, span, y, origin_ns);
	}
	for (int i = 0; i < ACTIVITIES; i++)
		chart_legend(&chart, looks[i].colour, looks[i].legend);
	chart_end(&chart);
	free(title);
	free(name);
}

void timelines_draw(struct page *page, struct json_object *result, uint64_t origin_ns)
{
	for (size_t i = 0; i < member_count(result, "jobs"); i++)
		if (member_count(member_at(result, "jobs", i), "timeline"))
			draw_job(page, member_at(result, "jobs", i), i, (double)origin_ns);
}
