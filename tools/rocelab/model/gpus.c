// SPDX-License-Identifier: GPL-2.0
/* The GPUs of a rail topology, each with its ports to its rail and to its domain. */

#include <stdlib.h>

#include "model/gpus.h"

static bool is_gpu(const struct lab *lab, uint32_t node)
{
	return lab->nodes[node].server != NONE && !lab->nodes[node].in_server;
}

struct gpu *gpus_of(const struct lab *lab, size_t *count)
{
	struct gpu *by_node = checked(calloc(lab->node_count, sizeof(*by_node))), *gpus = NULL;

	for (uint32_t node = 0; node < lab->node_count; node++)
		by_node[node] = (struct gpu){ .rail_port = NONE, .domain_port = NONE };
	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		const struct node *peer = lab_node_of(lab, port ^ 1);
		struct gpu *own = &by_node[lab_port(lab, port)->node];

		if (lab_node_of(lab, port)->is_host)
			own->inside = lab_port(lab, port ^ 1)->node;
		else if (!peer->is_host && !peer->is_inner)
			*(peer->is_domain ? &own->domain_port : &own->rail_port) = port;
	}

	*count = 0;
	for (uint32_t node = 0; node < lab->node_count; node++) {
		struct gpu gpu = by_node[by_node[node].inside];

		gpu.host = node;
		gpu.inside = by_node[node].inside;
		if (is_gpu(lab, node))
			APPEND(gpus, *count, gpu);
	}
	free(by_node);
	return gpus;
}
