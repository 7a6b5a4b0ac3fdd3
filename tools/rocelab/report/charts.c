// SPDX-License-Identifier: GPL-2.0
/* HTML and charts. Each chart is drawn once, for the page and for files of its own. All text goes through html_text(). */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text/escape.h"
#include "report/charts.h"

#define LEFT 62
#define RIGHT 18
#define TOP 10
#define BOTTOM 40
#define TITLE_HEIGHT 20
#define LEGEND_ROW_HEIGHT 15
#define CHARACTER_WIDTH 6

#define SVG_STYLE \
	"svg text{font-size:11px;fill:#566070}.grid{stroke:#e3e7ed}" \
	".limit{stroke:#8a94a3;stroke-dasharray:4 3}polyline{fill:none;stroke-width:1.4}"

static const char style[] =
	"body{font:15px/1.45 system-ui,sans-serif;color:#1d2430;background:#fff;max-width:1080px;margin:24px auto;padding:0 16px}"
	"h1{margin:0;font-size:26px}h2{font-size:18px;margin:26px 0 6px}p{margin:6px 0}"
	".dim,figcaption{color:#566070;font-size:13px}"
	".verdict{padding:8px 12px;border-left:4px solid #2e8b57;background:#eef7f1;margin:10px 0}"
	".verdict.bad{border-color:#c62828;background:#fdecec;font-weight:600}"
	".metrics{display:grid;grid-template-columns:repeat(auto-fill,minmax(168px,1fr));gap:8px;margin:12px 0}"
	".metrics div{background:#f4f6f9;padding:6px 10px;border-radius:4px}.metrics b{display:block;font-size:18px}.metrics i{display:block;font-style:normal;font-size:12px}"
	".row{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(440px,100%),1fr));gap:4px 20px}"
	"figure{margin:0}svg{width:100%;height:auto;display:block}figcaption a{margin-left:8px}" SVG_STYLE
	"table{border-collapse:collapse}td,th{padding:2px 10px;text-align:right;border-bottom:1px solid #e3e7ed}"
	".bar{width:100%;padding:2px 0}.bar div{height:12px;background:#0072b2}"
	".scroll{overflow-x:auto;font-size:13px}";

void html_text(FILE *out, const char *text)
{
	while (*text) {
		size_t len = utf8_len(text);

		if (!len || ((unsigned char)*text < ' ' && *text != '\n'))
			fputs("&#xfffd;", out);
		else if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else
			fwrite(text, 1, len, out);
		text += len ?: 1;
	}
}

/* @tag may have attributes. */
void html_element(FILE *out, const char *tag, const char *text)
{
	fprintf(out, "<%s>", tag);
	html_text(out, text);
	fprintf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void page_begin(FILE *out, const char *title)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
	      "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">",
	      out);
	html_element(out, "title", title);
	fprintf(out, "\n<style>%s</style></head><body>\n", style);
	html_element(out, "h1", title);
}

void page_end(FILE *out)
{
	fputs("\n</body></html>\n", out);
}

static void write_text(FILE *out, const void *text)
{
	fputs(text, out);
}

static int write_figure(const struct output *output, const char *name, const char *ending,
			const char *text, struct names *written, struct error *err)
{
	char *file = formatted("%s.%s", name, ending);
	int ret = draft_write(output, file, write_text, text, err);

	APPEND(written->items, written->count, file);
	return ret;
}

int page_write(const struct output *output, const char *name,
	       void (*write)(struct page *page, const void *data), const void *data,
	       struct names *written, struct error *err)
{
	char *html;
	size_t len;
	struct page page = { checked(open_memstream(&html, &len)) };
	int ret;

	write(&page, data);
	fclose(page.out);
	ret = draft_write(output, name, write_text, checked(html), err);
	for (struct figure *at = page.figures; at < page.figures + page.figure_count; at++) {
		ret = ret								   ?:
			      write_figure(output, at->name, "svg", at->svg, written, err) ?:
			      write_figure(output, at->name, "csv", at->csv, written, err);
		free(at->name);
		free(at->svg);
		free(at->csv);
	}
	free(page.figures);
	free(html);
	return ret;
}

static int left_of(const struct chart *chart)
{
	return chart->margin ?: LEFT;
}

/* From 0 to 1. */
static double place_on(const struct axis *axis, double value)
{
	if (axis->is_logarithmic)
		return log(fmax(value, axis->low) / axis->low) / log(axis->high / axis->low);
	return (value - axis->low) / (axis->high - axis->low);
}

double chart_x(const struct chart *chart, double x)
{
	return left_of(chart) + place_on(&chart->x, x) * (chart->width - left_of(chart) - RIGHT);
}

double chart_y(const struct chart *chart, double y)
{
	return chart->height - BOTTOM - place_on(&chart->y, y) * (chart->height - TOP - BOTTOM);
}

/* A round step for about five ticks. Sizes are round in kb and mb. */
static double tick_step(const struct axis *axis)
{
	double step = (axis->high - axis->low) / 5, unit = 1, decade;

	while (axis->unit == METRIC_SIZE && step >= 1024 * unit)
		unit *= 1024;
	decade = unit * pow(10, floor(log10(step / unit)));
	step = decade * (step <= decade ? 1 : step <= 2 * decade ? 2 : step <= 5 * decade ? 5 : 10);
	return axis->unit == METRIC_SHARE || axis->unit == METRIC_RATIO ? step : fmax(step, 1);
}

/* In the picture's own coordinates. */
void chart_label(const struct chart *chart, double x, double y, const char *anchor,
		 const char *text)
{
	fprintf(chart->out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
	html_text(chart->out, text);
	fputs("</text>", chart->out);
}

static void rule(const struct chart *chart, double y, const char *class)
{
	fprintf(chart->out, "<path class=\"%s\" d=\"M%d %.1fH%d\"/>", class, left_of(chart),
		chart_y(chart, y), chart->width - RIGHT);
}

/* On a logarithmic axis, the factor between about six ticks. */
static double tick_factor(const struct axis *axis)
{
	double range = axis->high / axis->low;

	if (axis->unit == METRIC_SIZE)
		return exp2(ceil(log2(range) / 7));
	return range > 64 ? 10 : 2;
}

/* Return the step between its ticks. */
static double fit(struct axis *axis, bool rounds_up)
{
	double step;

	if (axis->is_logarithmic) {
		axis->low = fmax(axis->low, 1);
		axis->high = fmax(axis->high, 2 * axis->low);
		step = tick_factor(axis);
		axis->low = pow(step, floor(log(axis->low) / log(step) + 1e-9));
		axis->high = pow(step, ceil(log(axis->high) / log(step) - 1e-9));
		return step;
	}
	if (!(axis->high > axis->low))
		axis->high = axis->low + 1;
	step = tick_step(axis);
	if (rounds_up && !axis->own_ticks)
		axis->high = ceil(axis->high / step) * step;
	return step;
}

/* Not a number, past the last. */
static double tick(const struct axis *axis, double step, int index)
{
	double value = axis->is_logarithmic ? axis->low * pow(step, index) : index * step;

	return axis->own_ticks || value > axis->high * 1.0001 ? NAN : value;
}

void chart_tick(const struct chart *chart, double x, const char *text)
{
	chart_label(chart, chart_x(chart, x), chart->height - BOTTOM + 16, "middle", text);
}

void chart_begin(struct chart *chart, const char *name, const char *title)
{
	double x_step = fit(&chart->x, false), y_step = fit(&chart->y, true), value;

	chart->figure.name = formatted(FIGURE_PREFIX "%s", name);
	chart->title = formatted("%s", title);
	chart->out = checked(open_memstream(&chart->drawing, &chart->drawing_len));
	chart->csv = checked(open_memstream(&chart->figure.csv, &chart->csv_len));
	fprintf(chart->csv, "series,%s,%s\n", chart->x.column, chart->y.column);

	for (int i = 0; !isnan(value = tick(&chart->y, y_step, i)); i++) {
		rule(chart, value, "grid");
		chart_label(chart, left_of(chart) - 6, chart_y(chart, value) + 4, "end",
			    metric_format(chart->y.unit, value).text);
	}
	for (int i = 0; !isnan(value = tick(&chart->x, x_step, i)); i++)
		chart_tick(chart, value, metric_format(chart->x.unit, value).text);
	chart_label(chart, (left_of(chart) + chart->width - RIGHT) / 2.0, chart->height - 8,
		    "middle", chart->x.name);
}

static char *own_svg(const struct chart *chart, int height)
{
	char *svg;
	size_t len;
	FILE *out = checked(open_memstream(&svg, &len));

	fprintf(out,
		FIGURE_MARK
		"\n<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 -%d %d %d\" font-family=\"sans-serif\"><style>%s</style>",
		chart->width, TITLE_HEIGHT + height, TITLE_HEIGHT, chart->width,
		TITLE_HEIGHT + height, SVG_STYLE);
	html_element(out, "text x=\"4\" y=\"-6\"", chart->title);
	fprintf(out, "%s</svg>\n", chart->drawing);
	fclose(out);
	return checked(svg);
}

void chart_end(struct chart *chart)
{
	int height = chart->height + chart->legend_rows * LEGEND_ROW_HEIGHT;
	struct page *page = chart->page;

	fclose(chart->out);
	fclose(chart->csv);
	fputs("\n<figure><figcaption>", page->out);
	html_text(page->out, chart->title);
	fprintf(page->out,
		"<a href=\"%s.svg\">SVG</a><a href=\"%s.csv\">CSV</a></figcaption><svg role=\"img\" viewBox=\"0 0 %d %d\">%s</svg></figure>",
		chart->figure.name, chart->figure.name, chart->width, height,
		(char *)checked(chart->drawing));

	chart->figure.svg = own_svg(chart, height);
	APPEND(page->figures, page->figure_count, chart->figure);
	free(chart->drawing);
	free(chart->title);
}

/* Printing a double is slow, and most of these are whole. */
static void print_number(FILE *out, double value, char after)
{
	if (fabs(value) >= 1e4 || value == round(value))
		fprintf(out, "%lld%c", llround(value), after);
	else
		fprintf(out, "%.6g%c", value, after);
}

void chart_datum(const struct chart *chart, const char *series, double x, double y)
{
	csv_text(chart->csv, series);
	fputc(',', chart->csv);
	print_number(chart->csv, x, ',');
	print_number(chart->csv, y, '\n');
}

/* Okabe and Ito's, which the colour-blind can tell apart. */
const char *series_colour(size_t index)
{
	static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7",
					       "#e69f00", "#56b4e9", "#444444", "#b8a900" };

	return colours[index % ARRAY_SIZE(colours)];
}

void chart_line(const struct chart *chart, const struct point *points, size_t count, size_t colour,
		const char *name)
{
	fprintf(chart->out, "<polyline stroke=\"%s\" points=\"", series_colour(colour));
	for (size_t i = 0; i < count; i++) {
		long x = lround(10 * fmax(chart_x(chart, points[i].x), 0)),
		     y = lround(10 * chart_y(chart, fmin(points[i].y, chart->y.high)));

		fprintf(chart->out, "%ld.%ld,%ld.%ld ", x / 10, x % 10, y / 10, y % 10);
		chart_datum(chart, name, points[i].x, points[i].y);
	}
	fputs("\">", chart->out);
	html_element(chart->out, "title", name);
	fputs("</polyline>", chart->out);
}

void chart_dot(const struct chart *chart, struct point point, size_t colour, const char *text)
{
	fprintf(chart->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\" fill=\"%s\">",
		chart_x(chart, point.x), chart_y(chart, point.y), series_colour(colour));
	html_element(chart->out, "title", text);
	fputs("</circle>", chart->out);
}

/* One that is off the chart is not drawn. They may be close, so each name stands further left. */
void chart_threshold(struct chart *chart, double y, const char *name)
{
	if (y > chart->y.high)
		return;
	rule(chart, y, "limit");
	chart_label(chart, chart->width - RIGHT - 62 * chart->thresholds++, chart_y(chart, y) - 2,
		    "end", name);
}

void chart_legend(struct chart *chart, size_t colour, const char *name)
{
	int width = 30 + CHARACTER_WIDTH * (int)strlen(name), y;

	if (!chart->legend_rows || chart->legend_x + width > chart->width) {
		chart->legend_rows++;
		chart->legend_x = left_of(chart);
	}
	y = chart->height + (chart->legend_rows - 1) * LEGEND_ROW_HEIGHT + 5;
	fprintf(chart->out, "<path stroke-width=\"3\" stroke=\"%s\" d=\"M%d %dh14\"/>",
		series_colour(colour), chart->legend_x, y);
	chart_label(chart, chart->legend_x + 18, y + 4, "start", name);
	chart->legend_x += width;
}
