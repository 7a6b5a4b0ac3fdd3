// SPDX-License-Identifier: GPL-2.0
/* Equal-cost shortest paths to each host, and short routing tables for them. */

#include <stdlib.h>
#include <string.h>

#include "model/routing.h"
#include "model/server.h"

struct search {
	struct routing *routing;
	const unsigned int *down;
	uint32_t *distance, *queue, *hops;
	bool *came_down;
	uint32_t *switches;
	size_t switch_count;
	uint32_t *last_host; /* by switch: one that it has, and that has been routed to */
	const struct node *destination;
};

static uint32_t neighbour(const struct lab *lab, uint32_t port)
{
	return lab_port(lab, port ^ 1)->node;
}

static bool is_up(const struct search *s, uint32_t port)
{
	return !s->down || !s->down[port / 2];
}

/* An aggregator that partitions share is reached through the switches of each. */
static bool carries(const struct node *node, const struct node *destination)
{
	return !node->is_host && !node->in_server &&
	       (!node->partition || node->partition == destination->partition ||
		(destination->is_aggregator && !destination->partition));
}

/* Whether packets for the destination may come to @node from @other. The search runs against them. */
static bool may_spread(const struct search *s, uint32_t node, uint32_t other)
{
	const struct lab *lab = s->routing->lab;

	return carries(&lab->nodes[other], s->destination) &&
	       (!lab->up_then_down || !s->came_down[node] ||
		lab->nodes[other].tier < lab->nodes[node].tier);
}

/* @host may also be a server's NIC. */
static void measure(struct search *s, uint32_t host)
{
	const struct lab *lab = s->routing->lab;
	size_t count = 0;

	memset(s->distance, 0xff, lab->node_count * sizeof(*s->distance));
	s->distance[host] = 0;
	s->came_down[host] = false;
	s->queue[count++] = host;

	for (size_t at = 0; at < count; at++) {
		uint32_t node = s->queue[at];
		const struct router *router = &s->routing->routers[node];

		for (size_t i = 0; i < router->port_count; i++) {
			uint32_t other = neighbour(lab, router->ports[i]);

			if (s->distance[other] != NONE || !is_up(s, router->ports[i]) ||
			    !may_spread(s, node, other))
				continue;
			s->distance[other] = s->distance[node] + 1;
			s->came_down[other] = lab->nodes[other].tier < lab->nodes[node].tier;
			s->queue[count++] = other;
		}
	}
}

static uint16_t add_group(struct router *router, const uint32_t *ports, size_t count)
{
	size_t bytes = count * sizeof(*ports);

	APPEND(router->groups, router->group_count,
	       (struct group){ memcpy(checked(malloc(bytes + 1)), ports, bytes), count });
	return router->group_count - 1;
}

static uint16_t intern(struct router *router, const uint32_t *ports, size_t count)
{
	for (size_t i = router->group_count; i--;)
		if (router->groups[i].count == count &&
		    !memcmp(router->groups[i].ports, ports, count * sizeof(*ports)))
			return i;
	return add_group(router, ports, count);
}

/* The group of the links to @via, or with NONE of those that come nearer. */
static uint16_t choose(struct search *s, uint32_t node, uint32_t via)
{
	const struct lab *lab = s->routing->lab;
	struct router *router = &s->routing->routers[node];
	size_t count = 0;

	for (size_t i = 0; i < router->port_count; i++) {
		uint32_t other = neighbour(lab, router->ports[i]);
		bool nearer =
			s->distance[other] != NONE && s->distance[other] + 1 == s->distance[node];

		if (is_up(s, router->ports[i]) &&
		    (via == NONE ? nearer && may_spread(s, other, node) : other == via))
			s->hops[count++] = router->ports[i];
	}
	return count ? intern(router, s->hops, count) : 0;
}

/* One whose links are down gives way. */
static void add_static_routes(struct search *s)
{
	const struct lab *lab = s->routing->lab;
	uint16_t group = 0;

	for (size_t i = 0; i < lab->route_count; i++) {
		const struct static_route *route = &lab->routes[i];

		if (!i || route->node != route[-1].node || route->via != route[-1].via)
			group = choose(s, route->node, route->via);
		if (group)
			s->routing->routers[route->node].group_of[lab->nodes[route->host].number] =
				group;
	}
}

/* The way to a host is that to any other at the same switch, but for the last link. */
static void add_routes_to(struct search *s, uint32_t host)
{
	const struct lab *lab = s->routing->lab;
	struct router *routers = s->routing->routers;
	uint32_t port = lab_host_port(lab, host), number = lab->nodes[host].number;
	uint32_t edge = port != NONE && is_up(s, port) ? neighbour(lab, port) : host, sibling;

	s->destination = &lab->nodes[host];
	if (s->destination->in_server)
		edge = server_nic(lab, host);
	sibling = s->last_host[edge];
	s->last_host[edge] = host;
	if (sibling == NONE || lab->nodes[sibling].partition != s->destination->partition ||
	    s->destination->is_aggregator) {
		sibling = NONE;
		measure(s, s->destination->in_server ? edge : host);
	}
	for (size_t i = 0; i < s->switch_count; i++) {
		uint32_t node = s->switches[i];
		uint16_t *group_of = routers[node].group_of;

		if (node == edge)
			group_of[number] = add_group(&routers[node], &(uint32_t){ port ^ 1 }, 1);
		else
			group_of[number] = sibling == NONE ? choose(s, node, NONE) :
							     group_of[lab->nodes[sibling].number];
	}
}

void routing_init(struct routing *routing, const struct lab *lab, const unsigned int *down)
{
	struct search s = {
		routing,
		down,
		.distance = checked(calloc(lab->node_count, sizeof(uint32_t))),
		.queue = checked(calloc(lab->node_count, sizeof(uint32_t))),
		.hops = checked(calloc(lab_port_count(lab), sizeof(uint32_t))),
		.came_down = checked(calloc(lab->node_count, sizeof(bool))),
		.last_host = checked(calloc(lab->node_count, sizeof(uint32_t))),
	};
	struct router *routers = checked(calloc(lab->node_count, sizeof(*routers)));

	*routing = (struct routing){ lab, routers, lab->node_count,
				     checked(calloc(lab->host_count, sizeof(uint32_t))) };
	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		APPEND(routers[lab_port(lab, port)->node].ports,
		       routers[lab_port(lab, port)->node].port_count, port);
	for (uint32_t node = 0; node < lab->node_count; node++) {
		s.last_host[node] = NONE;
		if (lab->nodes[node].is_host)
			routing->hosts[lab->nodes[node].number] = node;
		if (lab->nodes[node].is_host || lab->nodes[node].in_server)
			continue;
		APPEND(s.switches, s.switch_count, node);
		routers[node].group_of = checked(calloc(lab->host_count, sizeof(uint16_t)));
		intern(&routers[node], s.hops, 0);
	}

	/* What is auxiliary in a server is reached only from inside it. */
	for_each_host(lab, host)
		if (!lab->nodes[host].in_server || !lab->nodes[host].is_auxiliary)
			add_routes_to(&s, host);
	add_static_routes(&s);

	free(s.distance);
	free(s.queue);
	free(s.hops);
	free(s.came_down);
	free(s.switches);
	free(s.last_host);
}

void routing_update(struct routing *routing, const struct lab *lab)
{
	struct routing old = *routing;

	if (old.routers && old.node_count == lab->node_count)
		return;
	routing_init(routing, lab, NULL);
	routing_free(&old);
}

struct group routing_next(const struct routing *routing, uint32_t in, uint32_t src, uint32_t dst,
			  uint32_t *only)
{
	const struct router *router = &routing->routers[lab_port(routing->lab, in)->node];

	if (router->group_of)
		return router->groups[router->group_of[routing->lab->nodes[dst].number]];
	*only = lab_node_of(routing->lab, in)->is_host ?
			NONE :
			server_next_port(routing->lab, in, src, dst);
	return (struct group){ only, *only != NONE };
}

/*
 * Give each block of addresses, from the largest down, a route to the group that most
 * of it needs, unless it inherits one that is as good. @tally is zeros, and stays so.
 */
static void summarise_block(struct router *router, uint32_t first, uint32_t bits, uint32_t hosts,
			    uint16_t *inherited, uint32_t *tally)
{
	uint32_t end = first + BIT(bits) < hosts ? first + BIT(bits) : hosts;
	uint16_t best = inherited[first];

	for (uint32_t i = first; i < end; i++)
		tally[router->group_of[i]]++;
	for (uint32_t i = first; i < end; i++)
		if (tally[router->group_of[i]] > tally[best])
			best = router->group_of[i];

	if (best != inherited[first] && (!bits || tally[best] > tally[inherited[first]] + 1)) {
		APPEND(router->routes, router->route_count,
		       (struct route){ first, bits, &router->groups[best] });
		for (uint32_t i = first; i < end; i++)
			inherited[i] = best;
	}
	for (uint32_t i = first; i < end; i++)
		tally[router->group_of[i]] = 0;
}

void routing_summarise(struct routing *routing)
{
	uint32_t hosts = routing->lab->host_count, top = 32 - __builtin_clz(hosts - 1);
	uint16_t *inherited = checked(calloc(hosts, sizeof(*inherited)));
	uint32_t *tally = checked(calloc(hosts + routing->lab->route_count + 1, sizeof(*tally)));

	for (size_t node = 0; node < routing->lab->node_count; node++) {
		struct router *router = &routing->routers[node];

		memset(inherited, 0, hosts * sizeof(*inherited));
		for (uint32_t bits = top + 1; router->group_of && bits--;)
			for (uint32_t first = 0; first < hosts; first += BIT(bits))
				summarise_block(router, first, bits, hosts, inherited, tally);
	}
	free(tally);
	free(inherited);
}

void routing_free(struct routing *routing)
{
	for (size_t node = 0; routing->routers && node < routing->node_count; node++) {
		struct router *router = &routing->routers[node];

		for (size_t i = 0; i < router->group_count; i++)
			free(router->groups[i].ports);
		free(router->groups);
		free(router->group_of);
		free(router->routes);
		free(router->ports);
	}
	free(routing->routers);
	free(routing->hosts);
	routing->routers = NULL;
	routing->hosts = NULL;
}
