// SPDX-License-Identifier: GPL-2.0
/* The hosts of a collective, as servers of GPUs. */

#include <stdlib.h>
#include <string.h>

#include "model/collective/team.h"
#include "model/server.h"

static int by_index(const void *a, const void *b)
{
	return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

static int check_hosts(const struct lab *lab, const uint32_t *sorted, size_t count,
		       struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		const struct node *node = &lab->nodes[sorted[i]];

		if (!node->is_host || node->is_auxiliary)
			return fail(err, "%s is %s, and a collective is among hosts", node->name,
				    node->is_host ? "a part of another node" : "a switch");
		if (i && sorted[i] == sorted[i - 1])
			return fail(err, "%s is among the hosts twice", node->name);
		if (lab_check_partitions(lab, *sorted, sorted[i], err))
			return -1;
	}
	return 0;
}

/* Of the GPUs that share a NIC, the first of the nearest is its head. */
static bool is_head(const struct team *team, const struct lab *lab, uint32_t gpu)
{
	const struct server_layout *servers = &lab->servers;
	uint32_t place = lab->nodes[team->hosts[gpu]].place;

	for (uint32_t i = 0; i < team->gpus; i++) {
		uint32_t other = lab->nodes[team->hosts[i]].place;
		int order = servers->gpu[other].distance - servers->gpu[place].distance;

		if (servers->gpu[other].nic == servers->gpu[place].nic &&
		    (order ?: (int)i - (int)gpu) < 0)
			return false;
	}
	return true;
}

/* Without "server:", a GPU is behind a switch that has its links to a domain and to a shared NIC. */
static void look_at_plain_gpu(struct team *team, const struct lab *lab, uint32_t host)
{
	const struct node *next = lab_node_of(lab, lab_host_port(lab, host) ^ 1);

	for_each_port_of(lab, next - lab->nodes, port) {
		const struct node *peer = lab_node_of(lab, port ^ 1);

		team->has_nvswitch |= peer->is_domain;
		team->shares_nics |= team->gpus > 1 && next->is_inner && peer->is_inner;
	}
}

/* The first server stands for all. */
static void look_inside(struct team *team, const struct lab *lab)
{
	bool is_built = true;

	for (uint32_t i = 0; i < team_ranks(team); i++)
		is_built &= lab->nodes[team->hosts[i]].in_server;
	for (uint32_t gpu = 0; gpu < team->gpus; gpu++)
		if (!is_built || team->servers == 1 || is_head(team, lab, gpu))
			APPEND(team->heads, team->head_count, gpu);

	team->shares_nics = team->head_count < team->gpus;
	team->has_nvswitch = is_built && lab->servers.has_nvswitch;
	team->has_nvls = is_built && lab->servers.has_nvls;
	team->has_bridges = is_built && lab->servers.has_bridges;
	if (!lab->servers.count)
		look_at_plain_gpu(team, lab, *team->hosts);
}

/* The rail generators make their hosts server by server. Others keep the order that was given. */
int team_form(struct team *team, const struct lab *lab, const uint32_t *hosts, size_t count,
	      struct error *err)
{
	size_t size = count * sizeof(*hosts);
	uint32_t *sorted = memcpy(checked(malloc(size)), hosts, size), gpus = 1;
	bool regular = true, shares_servers = false;

	*team = (struct team){ .hosts = sorted, .servers = count, .gpus = 1 };
	qsort(sorted, count, sizeof(*sorted), by_index);
	if (check_hosts(lab, sorted, count, err))
		return -1;

	while (gpus < count && lab->nodes[sorted[gpus]].server == lab->nodes[*sorted].server)
		gpus++;
	for (size_t i = 0; i < count; i++) {
		uint32_t server = lab->nodes[sorted[i]].server;
		bool continues = i && server != NONE && server == lab->nodes[sorted[i - 1]].server;

		regular &= server != NONE && continues == !!(i % gpus);
		shares_servers |= continues;
	}
	if (regular && count % gpus == 0) {
		team->servers = count / gpus;
		team->gpus = gpus;
	} else {
		memcpy(sorted, hosts, size);
		team->is_uneven = shares_servers;
	}
	look_inside(team, lab);
	return 0;
}

void team_free(struct team *team)
{
	free(team->hosts);
	free(team->heads);
}
