// SPDX-License-Identifier: GPL-2.0
/* The traffic of a lab file: flows as listed, incasts, permutations and Poisson arrivals. */

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collective.h"
#include "lines.h"
#include "load.h"
#include "textfile.h"

struct size_point {
	double bytes, share;
};

struct pattern {
	struct document *doc;
	struct lab *lab;
	item *node;
	struct flow flow; /* what all of its flows have in common */
	struct selection from, to;
	struct size_point *sizes; /* cumulative */
	size_t size_count;
	uint32_t stream;
	uint64_t draws;
};

/* From 0 to just below 1. */
static double draw(struct pattern *p)
{
	return (double)(lab_random(p->lab, p->stream, p->draws++) >> 11) / (double)BIT(53);
}

static size_t draw_index(struct pattern *p, size_t count)
{
	return (size_t)(draw(p) * (double)count);
}

static int add(struct pattern *p, uint32_t src, uint32_t dst)
{
	p->flow.src = src;
	p->flow.dst = dst;
	return lab_add_flow(p->lab, &p->flow, p->doc->err) ? item_blame(p->doc, p->node) : 0;
}

static int read_size(struct pattern *p)
{
	if (!item_need(p->doc, p->node, "size"))
		return -1;
	if (item_get(p->doc, p->node, "gap") && !item_need(p->doc, p->node, "burst"))
		return -1;
	return -(item_number(p->doc, p->node, "size", UNIT_SIZE, 1, MAX_FLOW_BYTES,
			     &p->flow.bytes) ||
		 item_number(p->doc, p->node, "burst", UNIT_SIZE, 1, MAX_FLOW_BYTES,
			     &p->flow.burst_bytes) ||
		 item_number(p->doc, p->node, "gap", UNIT_TIME, 0, MAX_LAB_TIME_NS,
			     &p->flow.gap_ns));
}

static int select_or_all(struct pattern *p, const char *key, struct selection *selection)
{
	item *names = item_get(p->doc, p->node, key);

	return names ? select_nodes(p->doc, p->lab, names, selection) :
		       select_text(p->lab, "all", selection, p->doc->err);
}

/* From each to each, @count times, @every so often. */
static int connect_all(struct pattern *p)
{
	size_t pairs = p->from.count * p->to.count;
	uint64_t count = 1, every_ns = 0;

	if (read_size(p) ||
	    item_number(p->doc, p->node, "count", UNIT_NUMBER, 1, MAX_FLOWS, &count) ||
	    item_number(p->doc, p->node, "every", UNIT_TIME, 0, MAX_LAB_TIME_NS, &every_ns))
		return -1;

	for (; count--; p->flow.start_ns += every_ns) {
		for (size_t i = 0; i < pairs; i++) {
			uint32_t src = p->from.nodes[i / p->to.count],
				 dst = p->to.nodes[i % p->to.count];

			if ((src != dst || pairs == 1) && add(p, src, dst))
				return -1;
		}
	}
	return 0;
}

static int listed(struct pattern *p)
{
	return -(select_key(p->doc, p->lab, p->node, "from", &p->from) ||
		 select_key(p->doc, p->lab, p->node, "to", &p->to) || connect_all(p));
}

static int incast(struct pattern *p)
{
	return -(select_or_all(p, "from", &p->from) ||
		 select_key(p->doc, p->lab, p->node, "to", &p->to) || connect_all(p));
}

static int select_hosts(struct pattern *p)
{
	if (select_or_all(p, "hosts", &p->from))
		return -1;
	return p->from.count < 2 ? item_fail(p->doc, p->node, "this needs two hosts or more") : 0;
}

/* Sattolo's shuffle makes one cycle, so no host sends to itself. */
static int permutation(struct pattern *p)
{
	if (select_hosts(p) || read_size(p) || select_or_all(p, "hosts", &p->to))
		return -1;

	for (size_t i = p->to.count - 1; i; i--) {
		size_t k = draw_index(p, i);
		uint32_t other = p->to.nodes[k];

		p->to.nodes[k] = p->to.nodes[i];
		p->to.nodes[i] = other;
	}
	for (size_t i = 0; i < p->from.count; i++)
		if (add(p, p->from.nodes[i], p->to.nodes[i]))
			return -1;
	return 0;
}

static int add_size(struct pattern *p, const char *size, const char *percent, struct error *err)
{
	const struct size_point *last = p->size_count ? &p->sizes[p->size_count - 1] : NULL;
	uint64_t bytes;
	double share;
	char *end;

	if (parse_between(UNIT_SIZE, size, 0, MAX_FLOW_BYTES, &bytes, err))
		return -1;
	share = strtod(percent, &end) / 100;
	if (end == percent || end[*end == '%'] || !(share >= 0 && share <= 1))
		return fail(err, "\"%.64s\" is not a cumulative percentage", percent);
	if (last && ((double)bytes < last->bytes || share < last->share))
		return fail(err, "sizes and their cumulative percentages must not go down");
	APPEND(p->sizes, p->size_count, (struct size_point){ (double)bytes, share });
	return 0;
}

/* Lines of "bytes cumulative_percent", in a file that is found from the lab's. */
static int read_size_file(struct pattern *p, const char *name, struct error *err)
{
	char *copy = formatted("%s", p->doc->path);
	char *path = *name == '/' ? formatted("%s", name) : formatted("%s/%s", dirname(copy), name);
	char *text = textfile_read(path, TEXTFILE_MAX_BYTES, err);
	struct lines lines = {};
	int ret = text ? 0 : -1;

	if (text) {
		textfile_make_plain(text);
		lines_split(&lines, text);
	}
	for (size_t i = 0; !ret && i < lines.count; i++) {
		struct words words = lines_words(&lines, i);

		if (words.argc != 2 ? fail(err, "a line is a size and a cumulative percentage") :
				      add_size(p, words.argv[0], words.argv[1], err))
			ret = fail_in(err, "%.200s:%u", path, lines.lines[i].number);
	}
	lines_free(&lines);
	free(text);
	free(path);
	free(copy);
	return ret;
}

static int read_sizes(struct pattern *p)
{
	item *sizes = item_need(p->doc, p->node, "sizes");
	struct document *doc = p->doc;

	if (!sizes || (item_pairs(sizes) && item_check_keys(doc, sizes, "sizes", NULL, false)))
		return -1;
	if (!item_pairs(sizes)) {
		const char *name = item_text(doc, sizes, "sizes");

		if (!name || read_size_file(p, name, doc->err))
			return name ? item_blame(doc, sizes) : -1;
	}
	for (size_t i = 0; i < item_pairs(sizes); i++) {
		const char *size = item_text(doc, item_key(doc, sizes, i), "a size");
		const char *percent = size ? item_text(doc, item_value(doc, sizes, i), size) : NULL;

		if (!percent || add_size(p, size, percent, doc->err))
			return percent ? item_blame(doc, item_key(doc, sizes, i)) : -1;
	}
	if (!p->size_count || p->sizes[p->size_count - 1].share < 1)
		return item_fail(doc, sizes, "the sizes must end at 100%%");
	return 0;
}

/* Between two points, sizes are spread evenly. */
static double mean_size(const struct pattern *p)
{
	double mean = p->sizes->bytes * p->sizes->share;

	for (const struct size_point *at = p->sizes + 1; at < p->sizes + p->size_count; at++)
		mean += (at[-1].bytes + at->bytes) / 2 * (at->share - at[-1].share);
	return fmax(mean, 1);
}

static uint64_t draw_size(struct pattern *p)
{
	const struct size_point *at = p->sizes;
	double share = draw(p), bytes;

	while (at->share <= share)
		at++;
	bytes = at == p->sizes ?
			at->bytes :
			at[-1].bytes + (at->bytes - at[-1].bytes) * (share - at[-1].share) /
					       (at->share - at[-1].share);
	return (uint64_t)fmax(bytes, 1);
}

/* The load is payload, as a share of the lab's rate, for each host. */
static int poisson(struct pattern *p)
{
	uint64_t load = 0, duration_ns = 0, start_ns = p->flow.start_ns;
	double gap_ns, time_ns = 0;

	if (select_hosts(p) || read_sizes(p) || !item_need(p->doc, p->node, "load") ||
	    !item_need(p->doc, p->node, "for") ||
	    item_number(p->doc, p->node, "load", UNIT_PERCENT, 1, ROCE_SHARE_ONE, &load) ||
	    item_number(p->doc, p->node, "for", UNIT_TIME, 1, MAX_LAB_TIME_NS, &duration_ns))
		return -1;

	gap_ns = bytes_ns(mean_size(p), p->lab->is.rate) * ROCE_SHARE_ONE / (double)load /
		 (double)p->from.count;
	while ((time_ns -= gap_ns * log(1 - draw(p))) < (double)duration_ns) {
		size_t src = draw_index(p, p->from.count);
		size_t dst = (src + 1 + draw_index(p, p->from.count - 1)) % p->from.count;

		p->flow.bytes = draw_size(p);
		p->flow.start_ns = start_ns + (uint64_t)time_ns;
		if (add(p, p->from.nodes[src], p->from.nodes[dst]))
			return -1;
	}
	return 0;
}

static int collective(struct pattern *p)
{
	return select_hosts(p) ?: collective_read(p->doc, p->lab, p->node, &p->from, &p->flow);
}

#define COMMON "pattern", "start", "dscp"
#define SIZE "size", "burst", "gap"
#define COLLECTIVE "hosts", "size", "algorithm", "protocol", "count", "gap", "step-delay", COMMON

static const struct {
	const char *name;
	int (*add_flows)(struct pattern *p);
	const char *keys[12];
} patterns[] = {
	{ "flows", listed, { "from", "to", SIZE, "count", "every", COMMON } },
	{ "incast", incast, { "from", "to", SIZE, "count", "every", COMMON } },
	{ "permutation", permutation, { "hosts", SIZE, COMMON } },
	{ "poisson", poisson, { "hosts", "load", "for", "sizes", COMMON } },
	{ "all-reduce", collective, { COLLECTIVE } },
	{ "all-gather", collective, { COLLECTIVE } },
	{ "reduce-scatter", collective, { COLLECTIVE } },
	{ "all-to-all", collective, { COLLECTIVE } },
};

static int read_pattern(struct pattern *p)
{
	item *name = item_get(p->doc, p->node, "pattern");
	struct suggestion suggestion = { .word = name ? item_text(p->doc, name, "pattern") :
							"flows" };
	uint64_t dscp = 0;

	for (size_t i = 0; suggestion.word && i < ARRAY_SIZE(patterns); i++) {
		suggestion_offer(&suggestion, patterns[i].name);
		if (strcasecmp(suggestion.word, patterns[i].name))
			continue;
		if (item_check_keys(p->doc, p->node, "this traffic", patterns[i].keys, false) ||
		    item_number(p->doc, p->node, "start", UNIT_TIME, 0, MAX_LAB_TIME_NS,
				&p->flow.start_ns) ||
		    item_number(p->doc, p->node, "dscp", UNIT_DSCP, 0, ROCE_DSCPS - 1, &dscp))
			return -1;
		p->flow.dscp = dscp;
		return patterns[i].add_flows(p);
	}
	if (!suggestion.word)
		return -1;
	suggestion_fail(
		&suggestion, "pattern",
		"there are flows, incast, permutation, poisson, all-reduce, all-gather, reduce-scatter and all-to-all",
		p->doc->err);
	return item_blame(p->doc, name);
}

int traffic_read(struct document *doc, struct lab *lab, item *traffic)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < item_count(traffic); i++) {
		struct pattern p = { doc, lab, item_at(doc, traffic, i),
				     .stream = STREAM_TRAFFIC + i };

		p.flow = (struct flow){ .dport = 4791, .line = item_line(p.node) };
		ret = read_pattern(&p);
		free(p.from.nodes);
		free(p.to.nodes);
		free(p.sizes);
	}
	return ret;
}
