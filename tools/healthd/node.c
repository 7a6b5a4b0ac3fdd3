// SPDX-License-Identifier: GPL-2.0
/*
 * A GPU's routes.
 *
 * Each GPU chooses only for its own packets. Two GPUs of a domain may each prefer
 * the other's rail, so what comes from the domain is not subject to a choice: the
 * transit table sends it out on the rail, or refuses it while the rail is down.
 */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

#include <linux/rtnetlink.h>

#include "fib.h"
#include "log.h"
#include "node.h"

void node_ways(const struct node *node, const struct route *route, struct ways *ways)
{
	ways_find(ways, node->cluster, node->board, node->config->gpu, route->peer);
	for (struct path *path = ways->paths; path < ways->paths + ways->contest.count; path++)
		path->link_down =
			!(path_leaves_by_rail(path->kind) ? node->rail : node->domain).running;
}

struct verdict node_judge(const struct node *node, const struct route *route,
			  const struct ways *ways, uint64_t now)
{
	return path_choose(&ways->contest, route->path,
			   route->changed_ns ? now - route->changed_ns : NEVER,
			   &node->cluster->policy);
}

static void announce(const struct node *node, const struct route *route, const struct ways *ways,
		     struct verdict verdict)
{
	const struct element *elements = node->cluster->elements;

	printf("route %s %s: %s over %s (%.3f), was %s over %s (%.3f)%s\n", node->config->gpu->name,
	       route->peer->name, path_name(ways->paths[verdict.path].kind),
	       elements[ways->exits[verdict.path]->rail].name,
	       path_score(&ways->contest, verdict.path), path_name(ways->paths[route->path].kind),
	       elements[ways->exits[route->path]->rail].name,
	       path_score(&ways->contest, route->path),
	       verdict.reason == MOVES_BLOCKED ? ", blocked" : "");
}

static void choose(struct node *node, struct route *route, const struct ways *ways, uint64_t now)
{
	struct verdict verdict = node_judge(node, route, ways, now);

	if (!node->settled)
		verdict.path = path_best(&ways->contest);
	node->unfinished |= verdict.reason == STAYS_HOLD;
	if (verdict.path == route->path)
		return;

	if (node->settled) {
		announce(node, route, ways, verdict);
		route->changed_ns = now;
		route->changes++;
		node->changes++;
	}
	route->path = verdict.path;
	route->installed = false;
}

/* A device that is set down takes no route; it gets them when it comes up. */
static int install(struct node *node, uint32_t table, const struct gpu *peer,
		   const struct gpu *exit, bool *installed, struct error *err)
{
	bool by_rail = exit == node->config->gpu;
	const struct device *device = by_rail ? &node->rail : &node->domain;
	struct hop hop = { by_rail ? &node->config->rail_gateway : &exit->domain_address,
			   device->ifindex };

	if (*installed || !device->up)
		return 0;
	*installed =
		!fib_route(&node->nl, &node->cluster->routing, table, &peer->address, &hop, err);
	return -!*installed;
}

static int update(struct node *node, struct error *err)
{
	const struct routing *routing = &node->cluster->routing;
	uint64_t now = now_ns();
	struct ways ways;
	int ret = 0;

	node->unfinished = false;
	for (size_t i = 0; i < node->route_count; i++) {
		struct route *route = &node->routes[i];

		ret |= install(node, routing->transit_table, route->peer, node->config->gpu,
			       &route->transit_installed, err);
		node_ways(node, route, &ways);
		if (!ways.contest.count)
			continue;
		choose(node, route, &ways, now);
		ret |= install(node, routing->table, route->peer, ways.exits[route->path],
			       &route->installed, err);
	}
	node->unfinished |= ret != 0;
	return ret;
}

void node_update(struct node *node)
{
	struct error err;

	warn_once(&node->failing, update(node, &err), node->config->gpu->name, &err);
}

static void find_devices(struct node *node)
{
	node->rail = device_find(&node->nl, node->config->rail_dev);
	node->domain = device_find(&node->nl, node->config->domain_dev);
}

/* Whether any event that has come is about one of the two devices, or may have been. */
static bool drain_events(struct node *node)
{
	_Alignas(struct nlmsghdr) char buffer[RECEIVE_BUFFER];
	bool ours = false;
	int len;

	while ((len = (int)recv(mnl_socket_get_fd(node->events.socket), buffer, sizeof(buffer),
				MSG_DONTWAIT)) > 0 ||
	       errno == ENOBUFS) {
		ours |= len < 0;
		for (const struct nlmsghdr *nlh = (void *)buffer; mnl_nlmsg_ok(nlh, len);
		     nlh = mnl_nlmsg_next(nlh, &len)) {
			/* Messages about links and about addresses have it in the same place. */
			unsigned int index =
				((struct ifaddrmsg *)mnl_nlmsg_get_payload(nlh))->ifa_index;

			ours |= index == node->rail.ifindex || index == node->domain.ifindex;
		}
	}
	return ours || !node->rail.ifindex || !node->domain.ifindex;
}

/* The kernel silently drops a device's routes when it is set down or loses its last address. */
static int on_event(struct waiter *waiter, struct error *err)
{
	struct node *node = owner_of(waiter, struct node, on_event);

	if (!drain_events(node))
		return 0;
	find_devices(node);
	for (size_t i = 0; i < node->route_count; i++)
		node->routes[i].installed = node->routes[i].transit_installed = false;
	node_update(node);
	return 0;
}

static int listen_to_links(struct node *node, struct loop *loop, struct error *err)
{
	int groups[] = { RTNLGRP_LINK, RTNLGRP_IPV4_IFADDR };

	if (space_open(&node->events, node->config->netns, err))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		if (mnl_socket_setsockopt(node->events.socket, NETLINK_ADD_MEMBERSHIP, &groups[i],
					  sizeof(groups[i])))
			return fail(err, "cannot listen to the links: %s", strerror(errno));
	return loop_watch(loop, mnl_socket_get_fd(node->events.socket), EPOLLIN, &node->on_event,
			  err);
}

int node_open(struct node *node, const struct config *cluster, const struct node_config *config,
	      const struct board *board, struct loop *loop, struct error *err)
{
	*node = (struct node){ cluster, config, board, .on_event = { on_event } };
	for (size_t i = 0; i < cluster->gpu_count; i++)
		if (cluster->gpus[i].domain != config->gpu->domain)
			APPEND(node->routes, node->route_count,
			       (struct route){ &cluster->gpus[i] });

	if (space_open(&node->nl, config->netns, err) || listen_to_links(node, loop, err))
		return fail_in(err, "node %s", config->gpu->name);
	find_devices(node);
	if (!node->rail.ifindex || !node->domain.ifindex)
		return fail(err, "node %s: there is no device \"%s\" in %.200s", config->gpu->name,
			    node->rail.ifindex ? config->domain_dev : config->rail_dev,
			    config->netns ?: "this namespace");
	return 0;
}

static int start_family(struct node *node, uint8_t family, struct error *err)
{
	const struct routing *routing = &node->cluster->routing;
	bool any = false;

	for (size_t i = 0; i < node->route_count; i++) {
		const struct prefix *address = &node->routes[i].peer->address;

		if (address->family != family)
			continue;
		any = true;
		if (fib_route(&node->nl, routing, routing->transit_table, address, NULL, err))
			return -1;
	}
	return any ? fib_add_rules(&node->nl, routing, family, node->config->domain_dev, err) : 0;
}

int node_start(struct node *node, struct error *err)
{
	node->claimed = true;
	if (fib_sweep(&node->nl, &node->cluster->routing, err) || update(node, err) ||
	    start_family(node, AF_INET, err) || start_family(node, AF_INET6, err))
		return fail_in(err, "node %s", node->config->gpu->name);
	return 0;
}

int node_close(struct node *node, struct error *err)
{
	int ret = node->claimed ? fib_sweep(&node->nl, &node->cluster->routing, err) : 0;

	netlink_close(&node->nl);
	netlink_close(&node->events);
	free(node->routes);
	return ret ? fail_in(err, "node %s", node->config->gpu->name) : 0;
}
