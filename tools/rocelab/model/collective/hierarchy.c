// SPDX-License-Identifier: GPL-2.0
/*
 * The trees, CollNet and NVLS. Each channel has a head in every server. The server's data is added
 * up there, the heads add up theirs, and each gives the result to its server. A gather or a scatter
 * takes half of that way, once for each rank's chunk.
 */

#include <stdlib.h>

#include "model/collective/aggregation.h"
#include "model/collective/builder.h"
#include "model/collective/tensors.h"
#include "model/server.h"

/* The vertices are as those of an aggregation tree, but ->host is an end, and members may be parents. */
struct channel {
	struct builder *b;
	enum inside inside;
	uint32_t head; /* among a server's GPUs */
	struct aggregation_tree tree;
	uint32_t *order; /* the vertices, each after its children */
};

/* The rank that is @behind the head of a server. */
static uint32_t rank_of(const struct channel *c, uint32_t server, uint32_t behind)
{
	uint32_t gpus = c->b->plan->team->gpus;

	return server * gpus + (c->head + behind) % gpus;
}

static uint32_t nvswitch_of(const struct channel *c, uint32_t server)
{
	const struct plan *plan = c->b->plan;

	return builder_aggregator(c->b, server_host_of(plan->routing->lab,
						       plan->team->hosts[rank_of(c, server, 0)],
						       SERVER_AGGREGATOR));
}

static void reduce_inside(const struct channel *c, uint32_t server)
{
	uint32_t gpus = c->b->plan->team->gpus, head = rank_of(c, server, 0);

	if (c->inside == INSIDE_NVSWITCH) {
		for (uint32_t i = 0; i < gpus; i++)
			builder_send(c->b, rank_of(c, server, i), nvswitch_of(c, server), ADD);
		builder_send(c->b, nvswitch_of(c, server), head, COPY);
		return;
	}
	for (uint32_t i = gpus - 1; i; i--)
		builder_send(c->b, rank_of(c, server, i),
			     c->inside == INSIDE_CHAIN ? rank_of(c, server, i - 1) : head, ADD);
}

static void broadcast_inside(const struct channel *c, uint32_t server)
{
	uint32_t gpus = c->b->plan->team->gpus, head = rank_of(c, server, 0);

	if (c->inside == INSIDE_NVSWITCH) {
		builder_send(c->b, head, nvswitch_of(c, server), COPY);
		for (uint32_t i = 0; i < gpus; i++)
			builder_send(c->b, nvswitch_of(c, server), rank_of(c, server, i), COPY);
		return;
	}
	for (uint32_t i = 1; i < gpus; i++)
		builder_send(c->b, c->inside == INSIDE_CHAIN ? rank_of(c, server, i - 1) : head,
			     rank_of(c, server, i), COPY);
}

/* With @owner NONE, every vertex is. */
static bool is_above(const struct channel *c, uint32_t vertex, uint32_t owner)
{
	uint32_t at = owner;

	while (at != NONE && at != vertex)
		at = c->tree.vertices[at].parent;
	return owner == NONE || at == vertex;
}

/* Only the server @source has the span, and only @target needs it; NONE stands for all. */
static void pass_span(const struct channel *c, uint32_t number, struct span span, uint32_t source,
		      uint32_t target)
{
	const struct tree_vertex *vertices = c->tree.vertices;
	uint32_t servers = c->b->plan->team->servers;

	builder_begin(c->b, number, span);
	for (uint32_t server = 0; source == NONE && server < servers; server++)
		reduce_inside(c, server);
	for (const uint32_t *at = c->order; at + 1 < c->order + c->tree.count; at++)
		if (is_above(c, *at, source))
			builder_send(c->b, vertices[*at].host, vertices[vertices[*at].parent].host,
				     source == NONE ? ADD : COPY);
	for (const uint32_t *at = c->order + c->tree.count - 1; at-- > c->order;)
		if (is_above(c, *at, target))
			builder_send(c->b, vertices[vertices[*at].parent].host, vertices[*at].host,
				     COPY);
	for (uint32_t server = 0; target == NONE && server < servers; server++)
		broadcast_inside(c, server);
	builder_end(c->b);
}

/* In the first binary tree, the odd servers are the leaves, and 0 is above the rest. */
static uint32_t parent_of(uint32_t place, uint32_t servers)
{
	uint32_t bit = place & -place, up = (place ^ bit) | bit << 1;

	return up < servers ? up : place ^ bit;
}

/* The second is its mirror image, or shifted by one, so that a leaf of the one is inside the other. */
static uint32_t server_at(uint32_t place, uint32_t servers, bool is_second)
{
	if (!is_second)
		return place;
	return servers % 2 ? (place + 1) % servers : servers - 1 - place;
}

static void make_binary_tree(struct channel *c, bool is_second)
{
	uint32_t servers = c->b->plan->team->servers, *next;

	c->order = next = checked(calloc(servers, sizeof(*c->order)));
	for (uint32_t server = 0; server < servers; server++)
		APPEND(c->tree.vertices, c->tree.count,
		       (struct tree_vertex){ rank_of(c, server, 0), NONE });
	for (uint32_t bit = 1; bit < servers; bit *= 2) {
		for (uint32_t place = bit; place < servers; place += 2 * bit) {
			*next = server_at(place, servers, is_second);
			c->tree.vertices[*next++].parent =
				server_at(parent_of(place, servers), servers, is_second);
		}
	}
	*next = server_at(0, servers, is_second);
}

static int make_network_tree(struct channel *c, struct error *err)
{
	const struct plan *plan = c->b->plan;
	uint32_t servers = plan->team->servers,
		 *members = checked(calloc(servers, sizeof(*members)));
	int ret;

	for (uint32_t server = 0; server < servers; server++)
		members[server] = plan->team->hosts[rank_of(c, server, 0)];
	ret = aggregation_find_tree(plan->routing, members, servers,
				    plan->routing->lab->nodes[*members].number + c->head, &c->tree,
				    err);
	free(members);

	c->order = checked(calloc(c->tree.count + 1, sizeof(*c->order)));
	for (uint32_t i = 0; i < c->tree.count; i++) {
		uint32_t *end = &c->tree.vertices[i].host;

		*end = i < servers ? rank_of(c, i, 0) : builder_aggregator(c->b, *end);
		c->order[i] = i;
	}
	return ret;
}

static void pass_channel(const struct channel *c, uint32_t number)
{
	const struct operation *op = &c->b->plan->op;
	const struct span all = { 0, tensor_words(op) },
			  share = part_of(all, number, c->b->cut.channels);

	if (op->kind == ALL_REDUCE && share.count)
		pass_span(c, number, share, NONE, NONE);
	for (uint32_t server = 0; op->kind != ALL_REDUCE && server < c->b->plan->team->servers;
	     server++)
		pass_span(c, number, part_of(all, rank_of(c, server, 0), op->ranks),
			  op->kind == ALL_GATHER ? server : NONE,
			  op->kind == ALL_GATHER ? NONE : server);
}

int pattern_hierarchy(struct builder *b, struct error *err)
{
	const struct team *team = b->plan->team;
	enum algorithm algorithm = b->plan->op.algorithm;
	uint32_t trees = algorithm_specs[algorithm].across == ACROSS_TREES ? 2 : 1;
	int ret = 0;

	for (uint32_t number = 0; !ret && number < b->cut.channels; number++) {
		struct channel c = { .b = b,
				     .inside = algorithm_specs[algorithm].inside,
				     .head = team->heads[number / trees] };

		if (algorithm_reduces_in_network(algorithm, team))
			ret = make_network_tree(&c, err);
		else
			make_binary_tree(&c, number % trees);
		if (!ret)
			pass_channel(&c, number);
		free(c.tree.vertices);
		free(c.order);
	}
	return ret;
}
