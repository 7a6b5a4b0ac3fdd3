// SPDX-License-Identifier: GPL-2.0
/*
 * A server's nodes and links. A GPU is a switch with two hosts. The one that has the GPU's name
 * sends at its NIC's rate, so that congestion control works as in a NIC, and the other sends inside
 * the server as fast as the links there allow.
 */

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "load/server/server.h"

enum tier {
	TIER_HOST,
	TIER_GPU,
	TIER_SWITCH,
	TIER_ROOT,
	TIER_NIC
};

/* After a failure the rest does nothing. */
struct site {
	struct lab *lab;
	const struct server_spec *spec;
	uint32_t server, count;
	struct server_wiring wiring;
	struct error *err;
	bool failed;
};

/* It takes @name over. */
static uint32_t add_node(struct site *s, enum tier tier, char *name)
{
	uint32_t index = s->failed ? NONE : lab_add_node(s->lab, name, tier == TIER_HOST, s->err);

	free(name);
	s->failed = index == NONE;
	if (s->failed)
		return 0;
	s->lab->nodes[index].tier = tier;
	s->lab->nodes[index].server = s->server;
	s->lab->nodes[index].in_server = true;
	s->lab->nodes[index].is_inner = tier != TIER_HOST;
	return index;
}

static uint32_t add_part(struct site *s, enum tier tier, char letter, uint32_t number)
{
	return add_node(s, tier, formatted("s%u%c%u", s->server, letter, number));
}

/* Return the port of @from. */
static uint16_t add_link(struct site *s, uint32_t from, uint32_t to,
			 const struct lab_options *options)
{
	uint32_t link = s->failed ? NONE : lab_add_link(s->lab, from, to, s->err);

	s->failed = link == NONE;
	if (s->failed)
		return 0;
	link_set_options(&s->lab->links[link], options);
	return 2 * link - server_first_port(s->lab, s->server);
}

/* The lab's losses and errors are for cables. */
static uint16_t join(struct site *s, uint32_t from, uint32_t to, double bps, uint64_t delay_ns)
{
	return add_link(s, from, to,
			&(struct lab_options){ .rate = (uint64_t)MAX(MIN(bps, MAX_BPS), 1000),
					       .delay_ns = delay_ns });
}

/* A packet has RoCE's headers here too, which these rates already allow for in their own way. */
static double on_wire(const struct site *s, double payload_bps)
{
	uint64_t payload = s->lab->options.payload;

	return payload_bps * (double)lab_wire_bytes(s->lab, payload) / (double)payload;
}

static double nvswitch_bps(const struct site *s, uint32_t gpu)
{
	const struct server_spec *spec = s->spec;

	return spec->nvswitch_bps ?
		       (double)spec->nvswitch_bps :
		       on_wire(s,
			       (double)(gpu_at(s->spec, gpu)->nvswitch_links * spec->nvlink_bps));
}

static double bridge_bps(const struct site *s, uint32_t a, uint32_t b)
{
	const struct server *inside = s->spec->inside;

	return on_wire(s, (double)(inside->nvlinks[inside->gpus[a]][inside->gpus[b]] *
				   s->spec->nvlink_bps));
}

/* The hosts of a rail have neighbouring addresses, which keeps routing tables short. */
static void add_hosts(struct site *s)
{
	const struct server_layout *servers = &s->lab->servers;

	for (uint32_t place = 0; place < servers->hosts; place++) {
		enum server_host kind = place / servers->gpus;
		uint32_t host = add_node(
			s, TIER_HOST,
			formatted("s%u%c%u%s", s->server, kind == SERVER_AGGREGATOR ? 'r' : 'g',
				  place % servers->gpus, kind == SERVER_LOCAL ? "-1" : ""));

		if (s->failed)
			return;
		s->lab->nodes[host].place = place;
		s->lab->nodes[host].number = place * s->count + s->server;
		s->lab->nodes[host].is_auxiliary = kind != SERVER_GPU;
		s->lab->nodes[host].is_aggregator = kind == SERVER_AGGREGATOR;
	}
}

static uint32_t host_at(const struct site *s, uint32_t gpu, enum server_host kind)
{
	const struct server_layout *servers = &s->lab->servers;

	return server_host_of(s->lab, servers->first_node + s->server * servers->nodes + gpu, kind);
}

static void add_gpu(struct site *s, uint32_t gpu)
{
	uint32_t inner = s->wiring.nodes[s->spec->inside->gpus[gpu]] =
		add_part(s, TIER_GPU, 'x', gpu);
	double all_bps = nvswitch_bps(s, gpu) + on_wire(s, (double)gpu_at(s->spec, gpu)->link.bps);

	for (uint32_t other = 0; other < s->spec->gpu_count; other++)
		all_bps += bridge_bps(s, gpu, other);
	s->wiring.of_host[gpu] =
		join(s, host_at(s, gpu, SERVER_GPU), inner, (double)s->lab->options.rate, 0);
	s->wiring.of_host[server_host_of(s->lab, gpu, SERVER_LOCAL)] =
		join(s, host_at(s, gpu, SERVER_LOCAL), inner, all_bps, 0);
}

static void add_nvlinks(struct site *s)
{
	const struct server_spec *spec = s->spec;
	const uint32_t *nodes = s->wiring.nodes, *gpus = spec->inside->gpus;
	uint32_t nvswitch = s->lab->servers.has_nvswitch ?
				    add_node(s, TIER_ROOT, formatted("dom%u", s->server)) :
				    NONE;

	for (uint32_t gpu = 0; gpu < spec->gpu_count; gpu++) {
		if (gpu_at(s->spec, gpu)->nvswitch_links)
			s->wiring.to_nvswitch[gpu] = join(s, nodes[gpus[gpu]], nvswitch,
							  nvswitch_bps(s, gpu), spec->delay_ns);
		if (s->lab->servers.has_nvls)
			s->wiring.of_host[server_host_of(s->lab, gpu, SERVER_AGGREGATOR)] =
				join(s, host_at(s, gpu, SERVER_AGGREGATOR), nvswitch,
				     nvswitch_bps(s, gpu) * spec->nvls_share, 0);
		for (uint32_t other = 0; other < gpu; other++) {
			if (!spec->inside->nvlinks[gpus[gpu]][gpus[other]])
				continue;
			s->wiring.to_gpu[gpu][other] =
				join(s, nodes[gpus[gpu]], nodes[gpus[other]],
				     bridge_bps(s, gpu, other), spec->delay_ns);
			s->wiring.to_gpu[other][gpu] = s->wiring.to_gpu[gpu][other] ^ 1;
		}
	}
}

static void add_cpu(struct site *s, uint32_t device)
{
	struct server_wiring *wiring = &s->wiring;
	uint32_t own = wiring->cpu_count++;

	wiring->cpus[own] = device;
	wiring->nodes[device] = add_part(s, TIER_ROOT, 'c', own);
	for (uint32_t other = 0; other < own; other++) {
		wiring->to_cpu[own][other] =
			join(s, wiring->nodes[device], wiring->nodes[wiring->cpus[other]],
			     on_wire(s, (double)s->spec->socket_bps), s->spec->delay_ns);
		wiring->to_cpu[other][own] = wiring->to_cpu[own][other] ^ 1;
	}
}

/* Only what is above a GPU or a NIC that is there. */
static void add_pcie(struct site *s)
{
	const struct server *inside = s->spec->inside;
	bool is_needed[SERVER_MAX_DEVICES] = {};
	uint32_t *nodes = s->wiring.nodes, switches = 0;

	for (uint32_t i = inside->count; i--;)
		if ((nodes[i] || is_needed[i]) && inside->devices[i].kind != DEVICE_CPU)
			is_needed[i] = is_needed[built_parent(inside, i)] = true;

	for (uint32_t i = 0; i < inside->count; i++) {
		const struct server_device *device = &inside->devices[i];
		uint32_t parent;
		double share;

		if (is_needed[i] && device->kind == DEVICE_CPU)
			add_cpu(s, i);
		if (!is_needed[i] || device->kind == DEVICE_CPU)
			continue;
		if (device->kind == DEVICE_SWITCH)
			nodes[i] = add_part(s, TIER_SWITCH, 'p', switches++);
		parent = built_parent(inside, i);
		share = inside->devices[parent].kind == DEVICE_CPU ? s->spec->root_share : 1;
		s->wiring.up[i] =
			join(s, nodes[i], nodes[parent],
			     on_wire(s, (double)device->link.bps * share), s->spec->delay_ns);
	}
}

static void add_server(struct site *s, uint32_t first_leaf)
{
	const struct server_spec *spec = s->spec;

	s->wiring = (struct server_wiring){};
	add_hosts(s);
	for (uint32_t gpu = 0; gpu < spec->gpu_count; gpu++)
		add_gpu(s, gpu);
	add_nvlinks(s);
	for (uint32_t rail = 0; rail < spec->nic_count; rail++) {
		uint32_t nic = s->wiring.nodes[spec->nics[rail]] = add_part(s, TIER_NIC, 'n', rail);

		s->wiring.to_leaf[spec->nics[rail]] =
			add_link(s, nic, first_leaf + rail, &s->lab->options);
	}
	add_pcie(s);
}

static void lay_out(const struct site *s)
{
	struct server_layout *servers = &s->lab->servers;
	uint32_t at_nvswitch = 0;

	*servers = (struct server_layout){ .count = s->count,
					   .gpus = s->spec->gpu_count,
					   .first_node = s->lab->node_count,
					   .first_port = lab_port_count(s->lab) };
	for (uint32_t gpu = 0; gpu < servers->gpus; gpu++) {
		at_nvswitch += !!gpu_at(s->spec, gpu)->nvswitch_links;
		for (uint32_t other = 0; other < gpu; other++)
			servers->has_bridges |= bridge_bps(s, gpu, other) > 0;
	}
	servers->has_nvswitch = at_nvswitch;
	servers->has_nvls = at_nvswitch == servers->gpus && s->spec->nvls_share > 0;
	servers->hosts = servers->gpus * (servers->has_nvls ? 3 : 2);
}

/* The others are as the first. */
static int learn_from_first(const struct site *s)
{
	struct server_layout *servers = &s->lab->servers;
	const struct server *inside = s->spec->inside;

	servers->nodes = s->lab->node_count - servers->first_node;
	servers->ports = lab_port_count(s->lab) - servers->first_port;
	for (uint32_t gpu = 0; gpu < servers->gpus; gpu++) {
		servers->gpu[gpu].nic = s->wiring.nodes[gpu_at(s->spec, gpu)->nic];
		servers->gpu[gpu].distance =
			server_distance(inside, inside->gpus[gpu], gpu_at(s->spec, gpu)->nic);
	}
	return server_make_paths(s->lab, s->spec, &s->wiring, s->err);
}

int servers_build(struct lab *lab, const struct server_spec *spec, uint32_t count,
		  uint32_t per_stripe, uint32_t first_leaf, struct error *err)
{
	struct site s = { .lab = lab, .spec = spec, .count = count, .err = err };

	lay_out(&s);
	for (; s.server < count && !s.failed; s.server++) {
		add_server(&s, first_leaf + s.server / per_stripe * spec->nic_count);
		s.failed = s.failed || (!s.server && learn_from_first(&s));
	}
	return -s.failed;
}

void server_set_ports(struct lab *lab)
{
	uint32_t end = server_first_port(lab, lab->servers.count);

	for (uint32_t port = lab->servers.first_port; port < end; port += 2) {
		if (lab_node_of(lab, port ^ 1)->in_server)
			options_make_credit_link(lab, port / 2);
		else
			options_make_nic_port(lab, port);
	}
}
