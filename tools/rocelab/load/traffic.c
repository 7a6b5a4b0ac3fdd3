// SPDX-License-Identifier: GPL-2.0
/* The traffic of a lab file: flows as listed, incasts, permutations and Poisson arrivals. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "load/collective.h"
#include "load/flow_sizes.h"
#include "model/address.h"

/* The list is read twice. The first time only counts, so too many flows cost no time or memory. */
struct traffic {
	bool counting;
	struct tally tally;
	void *sizes;
	struct routing routing; /* once a collective has needed it */
};

struct pattern {
	struct document *doc;
	struct lab *lab;
	struct traffic *traffic;
	item *node;
	struct flow flow; /* what all of its flows have in common */
	struct selection from, to;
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

static int count_flows(struct pattern *p, uint64_t more)
{
	p->traffic->tally.flows += more;
	return lab_check_flow_limit(p->lab, p->traffic->tally.flows, p->doc->err) ?
		       item_blame(p->doc, p->node) :
		       0;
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

/* No host sends to itself, unless that is all that is asked for, which is an error. */
static uint64_t count_pairs(const struct pattern *p)
{
	uint64_t pairs = p->from.count * p->to.count;
	uint16_t named[MAX_NODES];

	if (pairs == 1)
		return 1;
	memset(named, 0, p->lab->node_count * sizeof(*named));
	for (size_t i = 0; i < p->to.count; i++)
		named[p->to.nodes[i]]++;
	for (size_t i = 0; i < p->from.count; i++)
		pairs -= named[p->from.nodes[i]];
	return pairs;
}

/* From each to each, @count times, @every so often. */
static int connect_all(struct pattern *p)
{
	size_t all = p->from.count * p->to.count, pairs = count_pairs(p),
	       first = p->lab->flow_count;
	uint64_t count = 1, every_ns = 0;

	if (read_size(p) ||
	    item_number(p->doc, p->node, "count", UNIT_NUMBER, 1, MAX_FLOWS, &count) ||
	    item_number(p->doc, p->node, "every", UNIT_TIME, 0, MAX_LAB_TIME_NS, &every_ns))
		return -1;

	if (lab_count_selected(p->lab, all - pairs, p->doc->err))
		return item_blame(p->doc, p->node);
	if (p->traffic->counting)
		return count_flows(p, pairs * count);

	for (size_t i = 0; i < all; i++) {
		uint32_t src = p->from.nodes[i / p->to.count], dst = p->to.nodes[i % p->to.count];

		if ((src != dst || all == 1) && add(p, src, dst))
			return -1;
	}
	for (size_t i = 0; i < pairs * (count - 1); i++) {
		p->flow.start_ns += i % pairs ? 0 : every_ns;
		if (add(p, p->lab->flows[first + i].src, p->lab->flows[first + i].dst))
			return -1;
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
	for (size_t i = 1; i < p->from.count; i++)
		if (lab_check_partitions(p->lab, *p->from.nodes, p->from.nodes[i], p->doc->err))
			return item_blame(p->doc, p->node);
	return p->from.count < 2 ? item_fail(p->doc, p->node, "this needs two hosts or more") : 0;
}

/* Sattolo's shuffle makes one cycle, so no host sends to itself. */
static int permutation(struct pattern *p)
{
	if (select_hosts(p) || read_size(p))
		return -1;
	if (p->traffic->counting)
		return count_flows(p, p->from.count);

	for (size_t i = 0; i < p->from.count; i++)
		APPEND(p->to.nodes, p->to.count, p->from.nodes[i]);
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

/* The load is payload, as a share of the lab's rate, for each host. */
static int poisson(struct pattern *p)
{
	uint64_t load = 0, duration_ns = 0, start_ns = p->flow.start_ns;
	item *node = select_hosts(p) ? NULL : item_need(p->doc, p->node, "sizes");
	const struct sizes *sizes = node ? sizes_read(p->doc, node, &p->traffic->sizes) : NULL;
	double gap_ns, time_ns = 0;

	if (!sizes || !item_need(p->doc, p->node, "load") || !item_need(p->doc, p->node, "for") ||
	    item_number(p->doc, p->node, "load", UNIT_PERCENT, 1, ROCE_SHARE_ONE, &load) ||
	    item_number(p->doc, p->node, "for", UNIT_TIME, 1, MAX_LAB_TIME_NS, &duration_ns))
		return -1;

	gap_ns = bytes_ns(sizes->mean, p->lab->options.rate) * ROCE_SHARE_ONE / (double)load /
		 (double)p->from.count;
	while ((time_ns -= gap_ns * log(1 - draw(p))) < (double)duration_ns) {
		size_t src = draw_index(p, p->from.count);
		size_t dst = (src + 1 + draw_index(p, p->from.count - 1)) % p->from.count;

		p->flow.bytes = sizes_at(sizes, draw(p));
		p->flow.start_ns = start_ns + (uint64_t)time_ns;
		if (p->traffic->counting ? count_flows(p, 1) :
					   add(p, p->from.nodes[src], p->from.nodes[dst]))
			return -1;
	}
	return 0;
}

static int collective(struct pattern *p)
{
	struct traffic *traffic = p->traffic;

	if (select_hosts(p))
		return -1;
	if (traffic->counting)
		return collective_count(p->doc, p->lab, p->node, &p->from, &traffic->tally);
	routing_update(&traffic->routing, p->lab);
	return collective_read(p->doc, p->lab, p->node, &p->from, &p->flow, &traffic->routing);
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

static int read_list(struct document *doc, struct lab *lab, item *list, struct traffic *traffic)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < item_count(list); i++) {
		struct pattern p = { doc, lab, traffic, item_at(doc, list, i),
				     .stream = STREAM_TRAFFIC + i };

		p.flow = (struct flow){ .dport = ROCE_UDP_PORT, .line = item_line(p.node) };
		ret = read_pattern(&p);
		free(p.from.nodes);
		free(p.to.nodes);
	}
	return ret;
}

int traffic_read(struct document *doc, struct lab *lab, item *list)
{
	size_t text_bytes = dialect_of(doc)->text_bytes;
	uint64_t selected = lab->meta->selected;
	struct traffic traffic = { .counting = true };
	int ret = read_list(doc, lab, list, &traffic);

	traffic.counting = false;
	dialect_of(doc)->text_bytes = text_bytes;
	lab->meta->selected = selected;
	ret = ret ?: read_list(doc, lab, list, &traffic);
	routing_free(&traffic.routing);
	sizes_free(traffic.sizes);
	return ret;
}
