// SPDX-License-Identifier: GPL-2.0
/* What follows from the routes before anything runs: who can reach whom, and where the load will be. */

#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/ethernet.h"
#include "model/paths.h"

/* IP's time to live is 64. */
#define MAX_HOPS 60

/* The ports by which @node sends towards @host. */
static struct group next_hops(const struct routing *routing, uint32_t node, uint32_t host)
{
	const struct router *router = &routing->routers[node];

	if (!router->group_of)
		return (struct group){ router->ports, router->port_count };
	return router->groups[router->group_of[routing->lab->nodes[host].number]];
}

static int walk(const struct routing *routing, uint32_t src, uint32_t dst, struct path *path,
		struct error *err)
{
	const struct lab *lab = routing->lab;
	uint32_t node = src;

	*path = (struct path){ .bps = UINT64_MAX };
	for (int hops = 0; node != dst; hops++) {
		struct group next = next_hops(routing, node, dst);
		const struct lab_link *link;

		if (!next.count || hops == MAX_HOPS || (hops && lab->nodes[node].is_host))
			return fail(err, "%s is unreachable from %s: %s %s", lab->nodes[dst].name,
				    lab->nodes[src].name,
				    hops == MAX_HOPS ? "the path is too long, or a loop, at" :
						       "no path leads on from",
				    lab->nodes[node].name);
		link = &lab->links[*next.ports / 2];
		path->round_trip_ns += 2 * (double)link->delay_ns +
				       bytes_ns((double)lab->options.payload, link->bps);
		path->latency_ns +=
			(double)link->delay_ns + bytes_ns(HEADER_BYTES + FRAME_OVERHEAD, link->bps);
		path->bps = MIN(path->bps, link->bps);
		path->hops++;
		node = lab_port(lab, *next.ports ^ 1)->node;
	}
	return 0;
}

/* Load on its way to one host. */
struct spread {
	const struct routing *routing;
	double *bytes; /* by node: what it has yet to pass on */
	uint32_t *nodes, *later; /* that have some: for this round, and for the next */
	size_t later_count;
	double *loads; /* by port */
};

static void give(struct spread *s, uint32_t node, double bytes)
{
	if (!(s->bytes[node] > 0))
		s->later[s->later_count++] = node;
	s->bytes[node] += bytes;
}

static void spread_load(struct spread *s, uint32_t host)
{
	for (int round = 0; s->later_count; round++) {
		uint32_t *nodes = s->later;
		size_t count = s->later_count;

		s->later = s->nodes;
		s->nodes = nodes;
		s->later_count = 0;
		for (const uint32_t *node = nodes; node < nodes + count; node++) {
			double bytes = s->bytes[*node];
			struct group next = {};

			s->bytes[*node] = 0;
			if (*node != host && round < MAX_HOPS)
				next = next_hops(s->routing, *node, host);
			for (size_t i = 0; i < next.count; i++) {
				s->loads[next.ports[i]] += bytes / (double)next.count;
				give(s, lab_port(s->routing->lab, next.ports[i] ^ 1)->node,
				     bytes / (double)next.count);
			}
		}
	}
}

static int by_destination(const void *a, const void *b, void *flows)
{
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	const struct flow *all = flows;

	return (int)all[left].dst - (int)all[right].dst ?: (int)left - (int)right;
}

/* The bytes that each port sends, if equal paths share alike. The caller frees them. */
static double *loads_of(const struct routing *routing, const struct flow *flows, size_t count)
{
	const struct lab *lab = routing->lab;
	struct spread s = { routing, .bytes = checked(calloc(lab->node_count, sizeof(double))),
			    .nodes = checked(calloc(lab->node_count, sizeof(uint32_t))),
			    .later = checked(calloc(lab->node_count, sizeof(uint32_t))),
			    .loads = checked(calloc(lab_port_count(lab), sizeof(double))) };
	double *carried = checked(calloc(count + 1, sizeof(*carried))); /* between a flow's hosts */
	uint32_t *order = checked(calloc(count + 1, sizeof(*order)));

	for (uint32_t i = 0; i < count; i++) {
		double bytes = (double)lab_wire_bytes(lab, flow_step_bytes(&flows[i]));

		for_each_step(flows, i, at)
			carried[at] += bytes;
		order[i] = i;
	}
	qsort_r(order, count, sizeof(*order), by_destination, (void *)flows);

	for (size_t i = 0; i < count; i++) {
		const struct flow *flow = &flows[order[i]];

		give(&s, flow->src, carried[order[i]]);
		if (i + 1 == count || flows[order[i + 1]].dst != flow->dst)
			spread_load(&s, flow->dst);
	}
	free(order);
	free(carried);
	free(s.later);
	free(s.nodes);
	free(s.bytes);
	return s.loads;
}

static void add_loads(const struct routing *routing)
{
	const struct lab *lab = routing->lab;
	double *loads = loads_of(routing, lab->flows, lab->flow_count);

	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		lab_port(lab, port)->load_bytes = loads[port];
	free(loads);
}

/* The time that these flows take on the link where that is longest. */
double paths_busiest_ns(const struct routing *routing, const struct flow *flows, size_t count)
{
	double *loads = loads_of(routing, flows, count), time_ns = 0;

	for (uint32_t port = 0; port < lab_port_count(routing->lab); port++)
		time_ns = MAX(time_ns, bytes_ns(loads[port], lab_link_of(routing->lab, port)->bps));
	free(loads);
	return time_ns;
}

struct path path_between(const struct routing *routing, uint32_t src, uint32_t dst)
{
	struct error ignored;
	struct path path;

	if (walk(routing, src, dst, &path, &ignored))
		path = (struct path){ .bps = path.bps };
	return path;
}

double paths_latency_ns(const struct routing *routing, uint32_t src, uint32_t dst)
{
	return path_between(routing, src, dst).latency_ns;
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

/* A step waits for the one before it to arrive, and only the last for its ACK too. */
static uint64_t ideal_ns_of(const struct lab *lab, const struct path *paths, uint32_t index)
{
	const struct flow *flow = &lab->flows[index];
	double bytes = (double)lab_wire_bytes(lab, flow_step_bytes(flow)), time_ns = 0;

	for_each_step(lab->flows, index, at)
		time_ns += paths[at].round_trip_ns / (steps_left > 1 ? 2 : 1) +
			   bytes_ns(bytes, paths[at].bps);
	if (flow->steps > 1)
		time_ns += (double)((flow->steps - 1) * lab->operations[flow->operation].step_ns);
	return (uint64_t)time_ns;
}

int paths_follow(struct lab *lab, struct error *err)
{
	struct path *paths = checked(calloc(lab->flow_count + 1, sizeof(*paths))), back;
	struct routing routing;
	int ret = 0;

	find_tiers(lab);
	routing_init(&routing, lab, NULL);
	for (uint32_t i = 0; !ret && i < lab->flow_count; i++) {
		const struct flow *flow = &lab->flows[i];

		if (walk(&routing, flow->src, flow->dst, &paths[i], err) ||
		    walk(&routing, flow->dst, flow->src, &back, err))
			ret = fail_in(err, "%.200s:%u", lab->meta->path, flow->line);
	}
	for (uint32_t i = 0; !ret && i < lab->flow_count; i++)
		lab->flows[i].ideal_ns = ideal_ns_of(lab, paths, i);
	if (!ret)
		add_loads(&routing);
	routing_free(&routing);
	free(paths);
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
