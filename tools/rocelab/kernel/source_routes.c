// SPDX-License-Identifier: GPL-2.0
/*
 * The routes that depend on where a packet comes from: the paths inside servers, and the walls
 * between partitions. A rule gives each such source a table of its own.
 */

#include <stdio.h>
#include <stdlib.h>

#include "kernel/fabric.h"
#include "model/server.h"
#include "sys/lab_route.h"

#define FIRST_TABLE 1000

/* A rule that names its source goes before one for any. */
#define SOURCE_PRIORITY 100
#define ANY_PRIORITY 200

static struct netlink *netlink_at(struct fabric *fabric, uint32_t port)
{
	return &fabric_port_netns(fabric, port)->route;
}

/* For what comes in at the port @in from the host @src, or with NONE from any other. */
static int add_rule(struct fabric *fabric, uint32_t in, uint32_t src, uint32_t table,
		    struct error *err)
{
	struct ip_rule rule = { .family = AF_INET,
				.action = FR_ACT_TO_TBL,
				.protocol = RTPROT_KERNEL,
				.priority = src == NONE ? ANY_PRIORITY : SOURCE_PRIORITY,
				.table = table };

	if (src != NONE)
		rule.from = prefix_of_ipv4(fabric_address(fabric, src), 32);
	snprintf(rule.iif, sizeof(rule.iif), "%s", fabric_device_name(fabric, in).text);
	return ip_rule_add(netlink_at(fabric, in), &rule, err);
}

/* With @out NONE, what is for @dst is dropped. */
static int add_route(struct fabric *fabric, uint32_t in, uint32_t table, uint32_t dst, uint32_t out,
		     struct error *err)
{
	const struct lab_route route = { .table = table,
					 .prefix = fabric_address(fabric, dst),
					 .length = 32,
					 .ifindexes = out == NONE ? NULL : &fabric->ifindexes[out],
					 .count = out != NONE };

	return lab_route_add(netlink_at(fabric, in), &route, err);
}

static bool are_apart(const struct lab *lab, uint32_t a, uint32_t b)
{
	return lab->nodes[a].partition != lab->nodes[b].partition && !lab->nodes[a].is_aggregator &&
	       !lab->nodes[b].is_aggregator;
}

/* @has_rule is by the server's ports. A route by a device that is down must not keep the others out. */
static int route_source(struct fabric *fabric, uint32_t server, uint32_t src, bool *has_rule,
			struct error *err)
{
	const struct lab *lab = fabric->lab;
	uint32_t first = server_first_port(lab, server);
	int ret = 0;

	for_each_host(lab, dst) {
		const struct inner_path *path = server_path(lab, server, src, dst);

		for (unsigned int i = 1;
		     i < path->hops && (src == NONE || !are_apart(lab, src, dst)); i++) {
			uint32_t local = path->ports[i - 1] ^ 1, in = first + local;
			uint32_t table = FIRST_TABLE + local * (lab->servers.hosts + 1) +
					 (src == NONE ? lab->servers.hosts : lab->nodes[src].place);

			if (!has_rule[local])
				ret |= add_rule(fabric, in, src, table, err);
			has_rule[local] = true;
			ret |= add_route(fabric, in, table, dst, first + path->ports[i], err);
		}
	}
	return ret;
}

static int route_server(struct fabric *fabric, uint32_t server, struct error *err)
{
	const struct server_layout *servers = &fabric->lab->servers;
	uint32_t first = servers->first_node + server * servers->nodes;
	int ret = 0;

	for (uint32_t place = 0; lab_is_here(fabric->lab, first) && place <= servers->hosts;
	     place++) {
		bool *has_rule = checked(calloc(servers->ports, sizeof(*has_rule)));

		ret |= route_source(fabric, server, place < servers->hosts ? first + place : NONE,
				    has_rule, err);
		free(has_rule);
	}
	return ret;
}

/* At the host's own switch. The lab's flows have been checked, but a program can try anything. */
static int wall_in(struct fabric *fabric, uint32_t host, struct error *err)
{
	const struct lab *lab = fabric->lab;
	uint32_t in = lab_host_port(lab, host) ^ 1,
		 table = FIRST_TABLE + lab->nodes[host].partition;
	bool has_table = false;

	if (lab_node_of(lab, in)->is_host || lab->nodes[host].in_server ||
	    lab->nodes[host].is_aggregator)
		return 0;
	for_each_port_of(lab, lab_port(lab, in)->node, port) {
		const struct node *peer = lab_node_of(lab, port ^ 1);

		has_table |= peer->is_host && !peer->is_aggregator && peer < &lab->nodes[host] &&
			     peer->partition == lab->nodes[host].partition;
	}
	for_each_host(lab, other)
		if (!has_table && are_apart(lab, host, other) &&
		    add_route(fabric, in, table, other, NONE, err))
			return -1;
	return add_rule(fabric, in, NONE, table, err);
}

int fabric_route_by_source(struct fabric *fabric, struct error *err)
{
	const struct lab *lab = fabric->lab;
	int ret = 0;

	for (uint32_t server = 0; server < lab->servers.count && !interrupted; server++)
		ret |= route_server(fabric, server, err);
	for_each_host(lab, host)
		if (lab->has_partitions && fabric->hosts_kind != HOSTS_BARE && !interrupted)
			ret |= wall_in(fabric, host, err);
	return interrupted ? fail(err, "interrupted") : ret;
}
