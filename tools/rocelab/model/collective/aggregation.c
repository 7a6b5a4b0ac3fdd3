// SPDX-License-Identifier: GPL-2.0
/* The aggregators of the network's switches, the trees that join them, and their slots. */

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/address.h"
#include "model/collective/aggregation.h"
#include "model/paths.h"
#include "model/port_options.h"

/* It keeps up with all of the switch's ports together. */
static int add_aggregator(struct lab *lab, uint32_t at, uint32_t number, struct error *err)
{
	char *name = formatted("reduce%u", number);
	uint32_t host = lab_add_node(lab, name, true, err), link;
	uint64_t bps = 0;

	free(name);
	for_each_port_of(lab, at, port)
		bps = MIN(bps + lab_link_of(lab, port)->bps, MAX_BPS);
	link = host == NONE ? NONE : lab_add_link(lab, host, at, err);
	if (link == NONE)
		return fail_in(err, "the aggregator of %s", lab->nodes[at].name);

	lab->nodes[host].is_auxiliary = lab->nodes[host].is_aggregator = true;
	lab->nodes[host].partition = lab->nodes[at].partition;
	link_set_options(&lab->links[link], &(struct lab_options){ .rate = bps });
	return 0;
}

int aggregation_build(struct lab *lab, struct error *err)
{
	size_t nodes = lab->node_count, first_link = lab->link_count;
	uint32_t count = 0;

	if (lab->aggregation.in_network)
		return 0;
	if (lab->aggregation.is_off)
		return fail(err,
			    "this reduces in the network, but the lab has \"aggregation: off\"");
	if (lab_reaches_outside(lab) || lab->machine_count || lab->options.health)
		return fail(
			err,
			"reduction in the network is for a lab that is all its own, on one machine and without health");

	for (uint32_t at = 0; at < nodes; at++) {
		const struct node *node = &lab->nodes[at];

		if (!node->is_host && !node->is_inner && !node->is_domain && node->port_count &&
		    add_aggregator(lab, at, count++, err))
			return -1;
	}
	if (lab->first_address && lab->host_count > ADDRESS_BLOCK)
		return fail(err, "addresses has room for %d hosts, and aggregators count",
			    ADDRESS_BLOCK);
	for (size_t link = first_link; link < lab->link_count; link++)
		options_make_credit_link(lab, link);
	options_make_profiles(lab);
	lab->aggregation.in_network = true;
	return 0;
}

int aggregation_share_slots(struct lab *lab, struct error *err)
{
	for (struct wait *wait = lab->waits; wait < lab->waits + lab->wait_count; wait++) {
		uint32_t trees = wait->aggregator == NONE ?
					 0 :
					 lab->meta->aggregation_trees[wait->aggregator];

		if (trees > lab->aggregation.slots)
			return fail(err,
				    "%.200s:%u: %u trees share the %" PRIu64
				    " slots of %s; raise \"slots\" under \"aggregation\"",
				    lab->meta->path, lab->flows[wait->flow].line, trees,
				    lab->aggregation.slots, lab->nodes[wait->aggregator].name);
		if (trees)
			wait->lag = lab->aggregation.slots / trees;
	}
	return 0;
}

/* The links to it from the farthest member, or more than @most. */
static uint32_t reach_of(const struct routing *routing, const uint32_t *members, uint32_t count,
			 uint32_t root, uint32_t most)
{
	uint32_t ports[MAX_HOPS], reach = 0;

	/* In a regular fabric, the first and the last are the farthest apart. */
	for (uint32_t i = 0; i < count && reach <= most; i++) {
		uint32_t hops = path_ports(routing, members[(count - i) % count], root, ports);

		reach = MAX(reach, hops ?: UINT32_MAX);
	}
	return reach;
}

static uint32_t find_root(const struct routing *routing, const uint32_t *members, uint32_t count,
			  uint32_t turn)
{
	const struct lab *lab = routing->lab;
	uint32_t *roots = NULL, root_count = 0, least = MAX_HOPS, root;

	for_each_host(lab, host) {
		const struct node *node = &lab->nodes[host];
		uint32_t reach;

		if (!node->is_aggregator || node->in_server ||
		    (node->partition && node->partition != lab->nodes[*members].partition))
			continue;
		reach = reach_of(routing, members, count, host, least);
		if (reach > least)
			continue;
		root_count = reach < least ? 0 : root_count;
		least = reach;
		APPEND(roots, root_count, host);
	}
	root = root_count ? roots[turn % root_count] : NONE;
	free(roots);
	return root;
}

/* What is known of an aggregator on the members' ways to the root. */
struct junction {
	uint32_t parent, children, vertex;
	uint32_t depth; /* 1 for the root; 0 if it is on no way */
};

/* Return the first aggregator on the way from @member, and link each to the next. */
static uint32_t join_way(const struct routing *routing, struct junction *junctions, uint32_t member,
			 uint32_t root)
{
	const struct lab *lab = routing->lab;
	uint32_t ports[MAX_HOPS], hops = path_ports(routing, member, root, ports), above = NONE;

	for (uint32_t i = hops; i-- > 1;) {
		uint32_t host = lab_port(lab, lab_node_of(lab, ports[i])->last_port ^ 1)->node;

		if (!lab->nodes[host].is_aggregator || lab->nodes[host].in_server)
			continue;
		if (!junctions[host].depth) {
			junctions[host] = (struct junction){ .parent = above, .depth = hops - i };
			if (above != NONE)
				junctions[above].children++;
		}
		above = host;
	}
	junctions[above].children++;
	return above;
}

/* An aggregator with one child has nothing to add, and is passed. */
static uint32_t next_that_adds(const struct junction *junctions, uint32_t host)
{
	while (host != NONE && junctions[host].children < 2)
		host = junctions[host].parent;
	return host;
}

int aggregation_find_tree(const struct routing *routing, const uint32_t *members, uint32_t count,
			  uint32_t turn, struct aggregation_tree *tree, struct error *err)
{
	const struct lab *lab = routing->lab;
	uint32_t root = find_root(routing, members, count, turn), deepest = 0;
	struct junction *junctions;

	*tree = (struct aggregation_tree){};
	if (root == NONE)
		return fail(err, "no switch can reduce for all of these ranks");

	junctions = checked(calloc(lab->node_count, sizeof(*junctions)));
	for (uint32_t i = 0; i < count; i++) {
		uint32_t first = join_way(routing, junctions, members[i], root);

		APPEND(tree->vertices, tree->count, (struct tree_vertex){ members[i], first });
		deepest = MAX(deepest, junctions[first].depth);
	}
	for (uint32_t depth = deepest; depth; depth--) {
		for_each_host(lab, host) {
			if (junctions[host].depth != depth || junctions[host].children < 2)
				continue;
			junctions[host].vertex = tree->count;
			APPEND(tree->vertices, tree->count,
			       (struct tree_vertex){ host, junctions[host].parent });
		}
	}
	for (struct tree_vertex *at = tree->vertices; at < tree->vertices + tree->count; at++) {
		uint32_t parent = next_that_adds(junctions, at->parent);

		at->parent = parent == NONE ? NONE : junctions[parent].vertex;
	}
	free(junctions);
	return 0;
}
