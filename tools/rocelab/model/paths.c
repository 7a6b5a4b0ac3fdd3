// SPDX-License-Identifier: GPL-2.0
/* What follows from the routes before anything runs: who can reach whom, and where the load will be. */

#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/ethernet.h"
#include "model/paths.h"
#include "model/training.h"

static int trace(const struct routing *routing, uint32_t src, uint32_t dst, uint32_t *ports,
		 struct error *err)
{
	const struct lab *lab = routing->lab;
	struct group next = { routing->routers[src].ports, routing->routers[src].port_count };
	uint32_t node = src, only;
	int hops = 0;

	while (node != dst) {
		if (hops)
			next = routing_next(routing, ports[hops - 1] ^ 1, src, dst, &only);
		if (!next.count || hops == MAX_HOPS)
			return fail(err, "%s is unreachable from %s: %s %s", lab->nodes[dst].name,
				    lab->nodes[src].name,
				    hops == MAX_HOPS ? "the path is too long, or a loop, at" :
						       "no path leads on from",
				    lab->nodes[node].name);
		ports[hops++] = *next.ports;
		node = lab_port(lab, *next.ports ^ 1)->node;
	}
	return hops;
}

uint32_t path_ports(const struct routing *routing, uint32_t src, uint32_t dst, uint32_t *ports)
{
	struct error ignored;
	int hops = trace(routing, src, dst, ports, &ignored);

	return MAX(hops, 0);
}

static int walk(const struct routing *routing, uint32_t src, uint32_t dst, struct path *path,
		struct error *err)
{
	const struct lab *lab = routing->lab;
	uint32_t ports[MAX_HOPS];
	int hops = trace(routing, src, dst, ports, err);

	*path = (struct path){ .bps = UINT64_MAX, .hops = MAX(hops, 0) };
	for (int i = 0; i < hops; i++) {
		const struct lab_link *link = lab_link_of(lab, ports[i]);

		path->round_trip_ns += 2 * (double)link->delay_ns +
				       bytes_ns((double)lab->options.payload, link->bps);
		path->latency_ns +=
			(double)link->delay_ns + bytes_ns(HEADER_BYTES + FRAME_OVERHEAD, link->bps);
		path->bps = MIN(path->bps, link->bps);
	}
	return MIN(hops, 0);
}

/* Load on its way to one host. */
struct spread {
	const struct routing *routing;
	uint32_t dst;
	double *bytes; /* by node: what it has yet to pass on */
	uint32_t *nodes, *later; /* that have some: for this round, and for the next */
	size_t later_count;
	double *loads; /* by port */
};

/* Inside a server the way depends on the source, so it is followed at once. */
static void send_load(struct spread *s, uint32_t port, uint32_t src, double bytes)
{
	const struct lab *lab = s->routing->lab;
	uint32_t node = lab_port(lab, port ^ 1)->node;

	s->loads[port] += bytes;
	while (!s->routing->routers[node].group_of) {
		if (!routing_next(s->routing, port ^ 1, src, s->dst, &port).count)
			return;
		s->loads[port] += bytes;
		node = lab_port(lab, port ^ 1)->node;
	}
	if (!(s->bytes[node] > 0))
		s->later[s->later_count++] = node;
	s->bytes[node] += bytes;
}

static void spread_load(struct spread *s)
{
	for (int round = 0; s->later_count; round++) {
		uint32_t *nodes = s->later;
		size_t count = s->later_count;

		s->later = s->nodes;
		s->nodes = nodes;
		s->later_count = 0;
		for (const uint32_t *node = nodes; node < nodes + count; node++) {
			const struct router *router = &s->routing->routers[*node];
			struct group next =
				router->groups
					[router->group_of[s->routing->lab->nodes[s->dst].number]];
			double bytes = s->bytes[*node];

			s->bytes[*node] = 0;
			for (size_t i = 0; round < MAX_HOPS && i < next.count; i++)
				send_load(s, next.ports[i], NONE, bytes / (double)next.count);
		}
	}
}

static int by_destination(const void *a, const void *b, void *transfers)
{
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	const struct load *all = transfers;

	return (int)all[left].dst - (int)all[right].dst ?: (int)left - (int)right;
}

double *paths_spread(const struct routing *routing, const struct load *loads, size_t count)
{
	const struct lab *lab = routing->lab;
	struct spread s = { routing, .bytes = checked(calloc(lab->node_count, sizeof(double))),
			    .nodes = checked(calloc(lab->node_count, sizeof(uint32_t))),
			    .later = checked(calloc(lab->node_count, sizeof(uint32_t))),
			    .loads = checked(calloc(lab_port_count(lab), sizeof(double))) };
	uint32_t *order = checked(calloc(count + 1, sizeof(*order)));

	for (uint32_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), by_destination, (void *)loads);

	for (size_t i = 0; i < count; i++) {
		const struct load *load = &loads[order[i]];
		const struct router *host = &routing->routers[load->src];

		s.dst = load->dst;
		for (size_t k = 0; k < host->port_count; k++)
			send_load(&s, host->ports[k], load->src,
				  load->bytes / (double)host->port_count);
		if (i + 1 == count || loads[order[i + 1]].dst != load->dst)
			spread_load(&s);
	}
	free(order);
	free(s.later);
	free(s.nodes);
	free(s.bytes);
	return s.loads;
}

double *paths_loads(const struct routing *routing, const struct flow *flows, size_t count)
{
	struct load *loads = checked(calloc(count + 1, sizeof(*loads)));
	double *by_port;

	for (size_t i = 0; i < count; i++)
		loads[i] = (struct load){ .src = flows[i].src,
					  .dst = flows[i].dst,
					  .bytes = (double)lab_wire_bytes(routing->lab,
									  flows[i].bytes) };
	by_port = paths_spread(routing, loads, count);
	free(loads);
	return by_port;
}

static void add_loads(const struct routing *routing)
{
	const struct lab *lab = routing->lab;
	double *loads = paths_loads(routing, lab->flows, lab->flow_count);

	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		lab_port(lab, port)->load_bytes = loads[port];
	free(loads);
}

struct path path_between(const struct routing *routing, uint32_t src, uint32_t dst)
{
	struct error ignored;
	struct path path;

	walk(routing, src, dst, &path, &ignored);
	return path;
}

/* One that is due before the last waits for none, so no lateness of the engine is hidden. */
struct turn path_take_turn(const struct routing *routing, struct turns *turns,
			   const struct flow *flow, uint64_t due_ns)
{
	const struct lab *lab = routing->lab;
	struct turns *host = &turns[flow->src];
	uint64_t bps = lab_link_of(lab, *routing->routers[flow->src].ports)->bps;
	uint64_t bytes = flow_message_bytes(flow);
	uint64_t first_bytes = MIN(bytes, lab->options.payload);
	double turn_ns;

	if (due_ns < host->due_ns)
		*host = (struct turns){};
	turn_ns = MAX((double)due_ns, host->free_ns);
	host->due_ns = due_ns;
	host->free_ns = turn_ns + bytes_ns((double)lab_wire_bytes(lab, first_bytes), bps);
	host->drained_ns = MAX((double)due_ns, host->drained_ns) +
			   bytes_ns((double)lab_wire_bytes(lab, bytes), bps);
	return (struct turn){
		.at_ns = (uint64_t)turn_ns,
		.backlog_ns = bytes > first_bytes ? (float)(host->drained_ns - (double)due_ns) : 0,
	};
}

/* A switch that no generator has placed is one tier above its lowest neighbour. */
static void find_tiers(struct lab *lab)
{
	for (uint8_t tier = 0; tier < MAX_HOPS; tier++) {
		for (uint32_t port = 0; port < lab_port_count(lab); port++) {
			struct node *node = lab_node_of(lab, port),
				    *other = lab_node_of(lab, port ^ 1);

			if (!node->is_host && !node->tier && other->tier == tier &&
			    (tier || other->is_host))
				node->tier = tier + 1;
		}
	}
}

int paths_follow(struct lab *lab, struct error *err)
{
	struct routing routing;
	struct path path, back;
	int ret = 0;

	find_tiers(lab);
	routing_init(&routing, lab, NULL);
	for (struct flow *flow = lab->flows; !ret && flow < lab->flows + lab->flow_count; flow++) {
		if (walk(&routing, flow->src, flow->dst, &path, err) ||
		    walk(&routing, flow->dst, flow->src, &back, err))
			ret = fail_in(err, "%.200s:%u", lab->meta->path, flow->line);
		flow->ideal_ns =
			(uint64_t)(path.round_trip_ns +
				   bytes_ns((double)lab_wire_bytes(lab, flow->bytes), path.bps));
	}
	if (!ret)
		add_loads(&routing);
	routing_free(&routing);
	return ret;
}

double paths_least_run_ns(const struct lab *lab)
{
	uint64_t origin_ns = lab_origin_ns(lab);
	double time_ns = 0;

	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		time_ns = MAX(time_ns, bytes_ns(lab_port(lab, port)->load_bytes,
						lab_link_of(lab, port)->bps));
	for (const struct flow *flow = lab->flows; flow < lab->flows + lab->flow_count; flow++)
		time_ns = MAX(time_ns, (double)(flow->start_ns - origin_ns + flow->ideal_ns));
	for (const struct training_job *job = lab->jobs; job < lab->jobs + lab->job_count; job++)
		time_ns = MAX(time_ns, (double)(job->start_ns - origin_ns + job->compute_ns));
	return time_ns;
}

struct bdp path_bdp(const struct path *path)
{
	return (struct bdp){ (uint64_t)path->round_trip_ns,
			     (uint64_t)(path->round_trip_ns * (double)path->bps / 8e9) };
}

struct bdp paths_largest_bdp(const struct lab *lab)
{
	struct routing routing;
	struct bdp most = {};

	routing_init(&routing, lab, NULL);
	for_each_host(lab, src) {
		for (uint32_t dst = 0; dst < src; dst++) {
			struct path path = lab->nodes[dst].is_host ?
						   path_between(&routing, src, dst) :
						   (struct path){};

			most.round_trip_ns = MAX(most.round_trip_ns, path_bdp(&path).round_trip_ns);
			most.bytes = MAX(most.bytes, path_bdp(&path).bytes);
		}
	}
	routing_free(&routing);
	return most;
}
