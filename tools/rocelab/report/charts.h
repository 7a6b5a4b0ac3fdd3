/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_CHARTS_H
#define ROCELAB_CHARTS_H

#include "report/output_dir.h"
#include "report/results.h"

/* A page that needs no other file and no script, and the charts on it, as SVG. */

void html_text(FILE *out, const char *text);
void html_element(FILE *out, const char *tag, const char *text);
void page_begin(FILE *out, const char *title);
void page_end(FILE *out);

/* A chart as files of its own, for a paper. */
struct figure {
	char *name; /* of both, without the ending */
	char *svg, *csv;
};

struct page {
	FILE *out;
	struct figure *figures;
	size_t figure_count;
};

/* By these an earlier run's figures are known. */
#define FIGURE_PREFIX "plot-"
#define FIGURE_MARK "<!-- rocelab -->"

/* Write a page and its figures into the draft, and add the figures' files to @written. */
int page_write(const struct output *output, const char *name,
	       void (*write)(struct page *page, const void *data), const void *data,
	       struct names *written, struct error *err);

struct axis {
	double low, high;
	enum metric_unit unit;
	const char *name; /* for people */
	const char *column; /* in the CSV */
	bool own_ticks; /* the caller draws them */
	bool is_logarithmic;
};

struct chart {
	struct page *page;
	int width, height;
	struct axis x, y;
	int margin; /* on the left; 0 for the usual */

	/* From chart_begin() on. */
	FILE *out, *csv;
	struct figure figure;
	char *title, *drawing;
	size_t drawing_len, csv_len;
	int thresholds;
	int legend_x, legend_rows;
};

/* It rounds the axes outwards. @name is for its files. */
void chart_begin(struct chart *chart, const char *name, const char *title);
void chart_end(struct chart *chart);
double chart_x(const struct chart *chart, double x);
double chart_y(const struct chart *chart, double y);

const char *series_colour(size_t index);
void chart_line(const struct chart *chart, const struct point *points, size_t count, size_t colour,
		const char *name);
void chart_dot(const struct chart *chart, struct point point, size_t colour, const char *text);
void chart_tick(const struct chart *chart, double x, const char *text);
void chart_threshold(struct chart *chart, double y, const char *name);
void chart_label(const struct chart *chart, double x, double y, const char *anchor,
		 const char *text);
void chart_legend(struct chart *chart, size_t colour, const char *name);
/* A row of the CSV, for what the caller draws itself. */
void chart_datum(const struct chart *chart, const char *series, double x, double y);

/*
 * distributions.c. Each of the results is a line, and those with one name have one colour.
 * With @names NULL there is one, which has a line for each statistic.
 */
void distributions_draw(struct page *page, struct json_object *const *results,
			const char *const *names, size_t count);

/* timeline.c */
void timelines_draw(struct page *page, struct json_object *result, uint64_t origin_ns);

/* html_report.c */
void report_write(struct page *page, const struct results *results, struct json_object *json);

/* topology_map.c. Each link is coloured by the higher of its two ports' shares. */
void map_draw(FILE *out, const struct results *results, const char *title, int hue,
	      double (*share)(const struct results *results, uint32_t port));

#endif /* ROCELAB_CHARTS_H */
