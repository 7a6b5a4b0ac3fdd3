// SPDX-License-Identifier: GPL-2.0
/* The switches' routing tables, in the kernel. */

#include <stdlib.h>
#include <string.h>

#include "kernel/fabric.h"
#include "kernel/undo_log.h"
#include "sys/lab_route.h"

#include <linux/rtnetlink.h>

static int set_route(struct fabric *fabric, uint32_t node, const struct route *route, bool add,
		     struct error *err)
{
	unsigned int *ifindexes = checked(calloc(route->group->count + 1, sizeof(*ifindexes)));
	const struct lab_route spec = { RT_TABLE_MAIN, fabric_first_address(fabric) + route->first,
					32 - route->bits, ifindexes, route->group->count };
	const struct node *at = &fabric->lab->nodes[node];
	bool failed;

	for (size_t i = 0; i < route->group->count; i++)
		ifindexes[i] = fabric->ifindexes[route->group->ports[i]];
	failed = (*at->netns && undo_log_add(fabric->dir, UNDO_ROUTE, at->name, "a route",
					     (uint64_t)spec.prefix << 8 | spec.length, err)) ||
		 (add ? lab_route_add : lab_route_delete)(&fabric->namespaces[node].route, &spec,
							  err);
	free(ifindexes);
	return failed ? fail_in(err, "%s", at->name) : 0;
}

static const struct route *same_prefix(const struct router *router, const struct route *route)
{
	for (size_t i = 0; i < router->route_count; i++)
		if (router->routes[i].first == route->first &&
		    router->routes[i].bits == route->bits)
			return &router->routes[i];
	return NULL;
}

static bool same_next_hops(const struct route *a, const struct route *b)
{
	return a && a->group->count == b->group->count &&
	       !memcmp(a->group->ports, b->group->ports,
		       a->group->count * sizeof(*a->group->ports));
}

/*
 * Change only what differs. The longer prefixes, which come last, go in first. A route by a device
 * that has just been set down fails, which must not keep the others out.
 */
static int install(struct fabric *fabric, uint32_t node, const struct router *old,
		   const struct router *new, struct error *err)
{
	int ret = 0;

	for (size_t i = new->route_count; i--;)
		if (fabric->routes_are_stale ||
		    !same_next_hops(same_prefix(old, &new->routes[i]), &new->routes[i]))
			ret |= set_route(fabric, node, &new->routes[i], true, err);
	for (size_t i = 0; i < old->route_count; i++)
		if (!same_prefix(new, &old->routes[i]))
			ret |= set_route(fabric, node, &old->routes[i], false, err);
	return ret;
}

int fabric_reroute(struct fabric *fabric, const unsigned int *down, struct error *err)
{
	struct routing new;
	int ret = 0;

	routing_init(&new, fabric->lab, down);
	routing_summarise(&new);
	for (uint32_t node = 0; node < fabric->lab->node_count; node++)
		if (lab_is_here(fabric->lab, node))
			ret |= install(fabric, node, &fabric->routing.routers[node],
				       &new.routers[node], err);
	if (fabric->routes_are_stale)
		ret |= fabric_route_by_source(fabric, err);
	routing_free(&fabric->routing);
	fabric->routing = new;
	fabric->routes_are_stale = ret;
	return ret;
}
