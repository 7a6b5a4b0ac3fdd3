// SPDX-License-Identifier: GPL-2.0
/* Following the paths inside a server. load/server/ makes them. */

#include "model/server.h"

uint32_t server_gpu_of(const struct lab *lab, uint32_t host)
{
	const struct node *node = &lab->nodes[host];

	return node->in_server && node->is_auxiliary && !node->is_aggregator ?
		       host - lab->servers.gpus :
		       host;
}

uint32_t server_nic(const struct lab *lab, uint32_t gpu)
{
	const struct node *node = &lab->nodes[gpu];

	return lab->servers.gpu[node->place].nic + node->server * lab->servers.nodes;
}

void server_choose_ends(const struct lab *lab, struct flow *flow)
{
	const struct node *src = &lab->nodes[flow->src], *dst = &lab->nodes[flow->dst];

	if (!src->in_server || src->server != dst->server)
		return;
	if (!src->is_auxiliary)
		flow->src = server_host_of(lab, flow->src, SERVER_LOCAL);
	if (!dst->is_auxiliary)
		flow->dst = server_host_of(lab, flow->dst, SERVER_LOCAL);
}

static uint32_t end_of(const struct lab *lab, uint32_t server, uint32_t host)
{
	const struct node *node = host == NONE ? NULL : &lab->nodes[host];

	if (node && node->server == server)
		return node->place;
	return lab->servers.hosts +
	       (node && node->in_server && !node->is_auxiliary ? node->place : lab->servers.gpus);
}

const struct inner_path *server_path(const struct lab *lab, uint32_t server, uint32_t src,
				     uint32_t dst)
{
	const struct server_layout *servers = &lab->servers;
	const struct inner_path *path = &lab->inner_paths[server_path_index(
		servers, end_of(lab, server, src), end_of(lab, server, dst), false)];
	const struct node *gpus = &lab->nodes[servers->first_node + server * servers->nodes];

	return path + (path->helper != NO_HELPER &&
		       gpus[path->helper].partition != lab->nodes[src].partition);
}

uint32_t server_next_port(const struct lab *lab, uint32_t in, uint32_t src, uint32_t dst)
{
	uint32_t server = lab_node_of(lab, in)->server, first = server_first_port(lab, server);
	const struct inner_path *path = server_path(lab, server, src, dst);

	for (unsigned int i = 0; i + 1 < path->hops; i++)
		if (first + path->ports[i] == (in ^ 1))
			return first + path->ports[i + 1];
	return NONE;
}
