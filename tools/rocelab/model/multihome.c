// SPDX-License-Identifier: GPL-2.0
/*
 * Hosts with several links. Each link is a NIC with an address of its own, as in a server, so that
 * what a port sends is answered to that port. The first keeps the host's name, and the others
 * become hosts named NAME-1, NAME-2 and so on. A connection takes one pair of NICs for good, by
 * chance among those with the fewest links between them.
 */

#include <stdlib.h>

#include "model/multihome.h"
#include "model/paths.h"

/* The NICs of a host after its own follow one another among the nodes. */
struct extras {
	uint32_t first, count;
};

static uint32_t nic_of(const struct extras *extras, uint32_t host, uint32_t index)
{
	return index ? extras[host].first + index - 1 : host;
}

static int add_nics(struct lab *lab, uint32_t host, struct extras *extras, struct error *err)
{
	*extras = (struct extras){ lab->node_count, lab->nodes[host].port_count - 1 };

	for (uint32_t i = 1; i <= extras->count; i++) {
		char *name = formatted("%s-%u", lab->nodes[host].name, i);
		uint32_t nic = lab_add_node(lab, name, true, err);

		free(name);
		if (nic == NONE)
			return fail_in(err, "a further link of %s", lab->nodes[host].name);
		lab->nodes[nic].is_auxiliary = true;
		lab->nodes[nic].captured = lab->nodes[host].captured;
		lab->nodes[nic].partition = lab->nodes[host].partition;
		lab->nodes[nic].machine = lab->nodes[host].machine;
	}
	for (uint32_t port = lab->nodes[host].last_port, previous; port != NONE; port = previous) {
		struct lab_port *moved = lab_port(lab, port);

		previous = moved->previous;
		moved->previous = NONE;
		moved->node = moved->number > 1 ? extras->first + moved->number - 2 : host;
		lab->nodes[moved->node].last_port = port;
		lab->nodes[moved->node].port_count = 1;
		lab->links[port / 2].parallel = 0;
	}
	return 0;
}

/* What was said of a host holds for each of its NICs that has such a link. */
static void spread_faults(struct lab *lab, const struct extras *extras)
{
	struct fault *faults = lab->faults;
	size_t count = lab->fault_count;

	lab->faults = NULL;
	lab->fault_count = 0;
	for (const struct fault *old = faults; old < faults + count; old++) {
		bool is_link = old->kind == FAULT_DOWN && old->other != NONE;

		for (uint32_t a = 0; a <= extras[old->node].count; a++) {
			for (uint32_t b = 0; b <= (is_link ? extras[old->other].count : 0); b++) {
				struct fault fault = *old;

				fault.node = nic_of(extras, old->node, a);
				fault.other = is_link ? nic_of(extras, old->other, b) : old->other;
				if (!is_link ||
				    lab_first_port(lab, fault.node, fault.other) != NONE)
					APPEND(lab->faults, lab->fault_count, fault);
			}
		}
	}
	free(faults);
}

static void spread_routes(struct lab *lab, const struct extras *extras)
{
	for (size_t i = 0, count = lab->route_count; i < count; i++) {
		const struct static_route route = lab->routes[i];

		for (uint32_t nic = 1; route.via != route.host && nic <= extras[route.host].count;
		     nic++)
			APPEND(lab->routes, lab->route_count,
			       (struct static_route){ route.node, nic_of(extras, route.host, nic),
						      route.via });
	}
}

/* With no path between any two, it stays as it is, to be refused later. */
static void choose_nics(const struct routing *routing, const struct extras *extras,
			struct flow *flow)
{
	uint32_t best[MAX_HOST_LINKS * MAX_HOST_LINKS][2], count = 0, fewest = UINT32_MAX;

	for (uint32_t a = 0; a <= extras[flow->src].count; a++) {
		for (uint32_t b = 0; b <= extras[flow->dst].count; b++) {
			uint32_t src = nic_of(extras, flow->src, a),
				 dst = nic_of(extras, flow->dst, b);
			uint32_t hops = path_between(routing, src, dst).hops;

			if (!hops || hops > fewest)
				continue;
			count = hops < fewest ? 0 : count;
			fewest = hops;
			best[count][0] = src;
			best[count++][1] = dst;
		}
	}
	if (count) {
		const uint32_t *pair =
			best[lab_random(routing->lab, STREAM_NIC, flow->connection) % count];

		flow->src = pair[0];
		flow->dst = pair[1];
	}
}

int multihome_split(struct lab *lab, struct error *err)
{
	size_t count = lab->node_count;
	struct extras *extras = checked(calloc(count, sizeof(*extras)));
	struct routing routing;
	int ret = 0;

	for (uint32_t node = 0; !ret && node < count; node++)
		if (lab->nodes[node].is_host && lab->nodes[node].port_count > 1)
			ret = add_nics(lab, node, &extras[node], err);
	if (!ret && lab->node_count > count) {
		spread_faults(lab, extras);
		spread_routes(lab, extras);
		routing_init(&routing, lab, NULL);
		for (size_t i = 0; i < lab->flow_count; i++)
			choose_nics(&routing, extras, &lab->flows[i]);
		routing_free(&routing);
	}
	free(extras);
	return ret;
}
