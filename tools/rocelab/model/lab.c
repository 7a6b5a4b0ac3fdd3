// SPDX-License-Identifier: GPL-2.0
/* The model of a lab, and its limits. */

#include <ctype.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/ethernet.h"
#include "model/server.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* The first two profiles are those of a port that nothing has been said of. */
void lab_init(struct lab *lab, bool simulated)
{
	*lab = (struct lab){
		.options = { .seed = 1,
			     .rate = 100000000000,
			     .delay_ns = 1000,
			     .payload = 1024,
			     .ack_every = 1,
			     .timeout_ns = 33 * MILLISECOND_NS,
			     .health_interval_ns = 10000,
			     .reroute_ns = 10000 },
		.aggregation = { .slots = 512, .segment_bytes = 32768 },
		.machine = NONE,
		.meta = checked(calloc(1, sizeof(*lab->meta))),
	};
	lab->meta->max_nodes = simulated ? MAX_NODES : MAX_KERNEL_NODES;
	lab->meta->max_switch_ports = simulated ? MAX_SWITCH_PORTS : MAX_KERNEL_SWITCH_PORTS;
	for (int role = ROCE_ROLE_SWITCH; role <= ROCE_ROLE_HOST; role++) {
		struct settings settings;

		settings_init(&settings);
		values_put(&settings.port, ROCE_A_PORT_ROLE, role);
		APPEND(lab->profiles, lab->profile_count, settings);
		APPEND(lab->meta->origins, lab->meta->origin_count, formatted("the defaults"));
	}
}

void lab_free(struct lab *lab)
{
	struct lab_meta *meta = lab->meta;

	if (meta) {
		free_strings(meta->origins, meta->origin_count);
		free_strings(meta->notes, meta->note_count);
		free_strings(meta->unhonoured, meta->unhonoured_count);
		free_strings(meta->partition_names, meta->partition_count);
		free(meta->aggregation_trees);
		free(meta->name);
		free(meta->description);
		free(meta->path);
		tdestroy(meta->globs, free);
		free(meta->drafts);
	}
	free(meta);
	free(lab->nodes);
	free(lab->links);
	free(lab->profiles);
	free(lab->flows);
	free(lab->faults);
	free(lab->routes);
	free(lab->operations);
	free(lab->waits);
	free(lab->machines);
	free(lab->inner_paths);
	free(lab->jobs);
	free(lab->ranks);
	free(lab->tasks);
	free(lab->communicators);
	free(lab->calls);
	*lab = (struct lab){};
}

void lab_drop_traffic(struct lab *lab)
{
	lab->flow_count = lab->operation_count = lab->job_count = lab->rank_count = 0;
	lab->options.stop_ns = 0;
	/* A queue is most likely to build up just before a host. */
	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		lab_port(lab, port)->load_bytes = 1 + lab_node_of(lab, port ^ 1)->is_host;
}

/* The slot that has this name, or the free one that it would get. The hash is FNV-1a. */
static uint16_t *slot_of(const struct lab *lab, const char *name)
{
	uint16_t *slots = lab->meta->names;
	uint32_t hash = 2166136261;

	for (const char *c = name; *c; c++)
		hash = (hash ^ (unsigned char)*c) * 16777619;
	for (hash ^= hash >> 16;; hash++) {
		uint16_t *slot = &slots[hash % ARRAY_SIZE(lab->meta->names)];

		if (!*slot || !strcmp(lab->nodes[*slot - 1].name, name))
			return slot;
	}
}

void lab_index_names(struct lab *lab)
{
	lab->meta = checked(calloc(1, sizeof(*lab->meta)));
	lab->meta->max_nodes = MAX_KERNEL_NODES;
	for (size_t node = 0; node < lab->node_count; node++)
		*slot_of(lab, lab->nodes[node].name) = node + 1;
}

uint32_t lab_find(const struct lab *lab, const char *name)
{
	uint16_t slot = *slot_of(lab, name);

	return slot ? slot - 1U : NONE;
}

/* As in "there are more nodes". */
int lab_refuse_size(const struct lab *lab, const char *what, uint32_t limit, struct error *err)
{
	return fail(err, "%s than the limit of %u%s", what, limit,
		    lab->meta->max_nodes < MAX_NODES ? "; \"run --sim\" takes larger labs" : "");
}

int lab_check_kernel_limits(const struct lab *lab, struct error *err)
{
	if (lab->node_count > MAX_KERNEL_NODES || lab->switch_port_count > MAX_KERNEL_SWITCH_PORTS)
		return fail(err, "a kernel has a limit of %d nodes and %d switch ports",
			    MAX_KERNEL_NODES, MAX_KERNEL_SWITCH_PORTS);
	return 0;
}

int lab_check_flow_limit(const struct lab *lab, uint64_t more_flows, struct error *err)
{
	if (more_flows > MAX_FLOWS - lab->flow_count)
		return fail(err, "there are more flows than the limit of %d", MAX_FLOWS);
	return 0;
}

/* A few bytes can name thousands of nodes, so the size of a file does not bound its work. */
int lab_count_selected(const struct lab *lab, uint64_t count, struct error *err)
{
	lab->meta->selected += count;
	if (lab->meta->selected > MAX_SELECTED)
		return fail(err, "the selections come to more nodes and ports than the limit of %d",
			    MAX_SELECTED);
	return 0;
}

/* A name becomes that of a device and part of a namespace's. */
static int check_name(const struct lab *lab, const char *name, struct error *err)
{
	static const char *const reserved[] = { "all", "default", "hosts", "lo" };

	if (!isalpha((unsigned char)*name) || name[strspn(name, NAME_CHARACTERS)] ||
	    strlen(name) > MAX_NAME)
		return fail(
			err,
			"\"%.64s\" is no name: a letter and up to %d more letters, digits, - or _",
			name, MAX_NAME - 1);
	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		if (!strcmp(name, reserved[i]))
			return fail(err, "the name \"%s\" is reserved", name);
	if (lab_find(lab, name) != NONE)
		return fail(err, "there are two nodes named %s", name);
	if (lab->node_count == lab->meta->max_nodes)
		return lab_refuse_size(lab, "there are more nodes", lab->meta->max_nodes, err);
	return 0;
}

uint32_t lab_add_node(struct lab *lab, const char *name, bool is_host, struct error *err)
{
	struct node node = { .is_host = is_host,
			     .number = lab->host_count,
			     .last_port = NONE,
			     .server = NONE,
			     .machine = NONE };

	if (check_name(lab, name, err))
		return NONE;
	memcpy(node.name, name, strlen(name));
	lab->host_count += is_host;
	APPEND(lab->nodes, lab->node_count, node);
	*slot_of(lab, name) = lab->node_count;
	return lab->node_count - 1;
}

static int check_link(const struct lab *lab, const struct lab_link *link, struct error *err)
{
	const struct node *a = &lab->nodes[link->ports[0].node],
			  *b = &lab->nodes[link->ports[1].node];

	if (a == b)
		return fail(err, "a link joins %s to itself", a->name);
	if ((a->is_host && a->port_count == MAX_HOST_LINKS) ||
	    (b->is_host && b->port_count == MAX_HOST_LINKS))
		return fail(err, "a host has more links than the limit of %d", MAX_HOST_LINKS);
	if (link->parallel == MAX_PARALLEL)
		return fail(err, "%s and %s have more links than the limit of %d", a->name, b->name,
			    MAX_PARALLEL);
	if (lab->switch_port_count + !a->is_host + !b->is_host > lab->meta->max_switch_ports)
		return lab_refuse_size(lab, "there are more switch ports",
				       lab->meta->max_switch_ports, err);
	return 0;
}

void link_set_options(struct lab_link *link, const struct lab_options *options)
{
	link->bps = options->rate;
	link->delay_ns = options->delay_ns;
	link->loss = options->loss;
	link->ber = options->ber;
	link->fec = options->fec;
	link->retry = options->retry;
}

/* It has the lab's rate, delay and errors. */
uint32_t lab_add_link(struct lab *lab, uint32_t a, uint32_t b, struct error *err)
{
	struct lab_link link = { { { a }, { b } } };

	link_set_options(&link, &lab->options);
	for_each_port_of(lab, a, port)
		link.parallel += lab_port(lab, port ^ 1)->node == b;
	if (check_link(lab, &link, err))
		return NONE;

	for (int side = 0; side < 2; side++) {
		struct node *node = &lab->nodes[link.ports[side].node];

		link.ports[side].number = ++node->port_count;
		link.ports[side].previous = node->last_port;
		node->last_port = lab_port_count(lab) + side;
		link.ports[side].profile = node->is_host ? ROCE_ROLE_HOST : ROCE_ROLE_SWITCH;
		lab->switch_port_count += !node->is_host;
	}
	APPEND(lab->links, lab->link_count, link);
	return lab->link_count - 1;
}

static const char *partition_name(const struct lab *lab, const struct node *node)
{
	return node->partition ? lab->meta->partition_names[node->partition - 1] : "none";
}

int lab_check_partitions(const struct lab *lab, uint32_t a, uint32_t b, struct error *err)
{
	const struct node *first = &lab->nodes[a], *second = &lab->nodes[b];

	if (first->partition == second->partition)
		return 0;
	return fail(err, "%s (partition %.64s) and %s (partition %.64s) cannot reach each other",
		    first->name, partition_name(lab, first), second->name,
		    partition_name(lab, second));
}

/* It has a connection of its own, and waits for nothing. */
int lab_add_flow(struct lab *lab, const struct flow *flow, struct error *err)
{
	const struct node *src = &lab->nodes[flow->src], *dst = &lab->nodes[flow->dst];
	struct flow added = *flow;

	if (!src->is_host || !dst->is_host)
		return fail(err, "%s is a switch, and a flow is between hosts",
			    (src->is_host ? dst : src)->name);
	if (src == dst)
		return fail(err, "a flow goes from %s to itself", src->name);
	if (!src->is_aggregator && !dst->is_aggregator &&
	    lab_check_partitions(lab, flow->src, flow->dst, err))
		return -1;
	if (!flow->bytes || flow->bytes > MAX_FLOW_BYTES)
		return fail(err, "a flow's size must be from 1b to 64gb");
	if (flow->start_ns > MAX_LAB_TIME_NS)
		return fail(err, "a flow must start within an hour");
	if (lab_check_flow_limit(lab, 1, err))
		return -1;
	if (flow->burst_bytes && howmany(flow->bytes, flow->burst_bytes) > MAX_BURSTS)
		return fail(err, "a flow has more bursts than the limit of %d", MAX_BURSTS);

	added.connection = lab->flow_count;
	added.operation = NONE;
	added.wait_count = 0;
	server_choose_ends(lab, &added);
	APPEND(lab->flows, lab->flow_count, added);
	return 0;
}

/* For what the user should know although the lab runs. */
void lab_note(struct lab *lab, const char *format, ...)
{
	struct error note, plain;
	va_list args;

	va_start(args, format);
	vsnprintf(note.text, sizeof(note.text), format, args);
	va_end(args);
	error_set(&plain, "%s", note.text);
	APPEND(lab->meta->notes, lab->meta->note_count, formatted("%s", plain.text));
}

void lab_doubt_note(struct lab *lab)
{
	struct lab_meta *meta = lab->meta;

	APPEND(meta->unhonoured, meta->unhonoured_count,
	       formatted("%s", meta->notes[meta->note_count - 1]));
}

/* Of @node, towards @peer or, with NONE, towards anything. NONE if there is none. */
uint32_t lab_first_port(const struct lab *lab, uint32_t node, uint32_t peer)
{
	bool from_peer = peer != NONE && lab->nodes[peer].port_count < lab->nodes[node].port_count;
	uint32_t first = NONE;

	for_each_port_of(lab, from_peer ? peer : node, port)
		if (peer == NONE || lab_port(lab, port ^ 1)->node == (from_peer ? node : peer))
			first = port ^ from_peer;
	return first;
}

/* A port is named after the node that it leads to. */
struct port_name lab_port_name(const struct lab *lab, uint32_t port)
{
	unsigned int parallel = lab->links[port / 2].parallel % MAX_PARALLEL;
	struct port_name name;

	snprintf(name.text, sizeof(name.text), parallel ? "%s.%u" : "%s",
		 lab_node_of(lab, port ^ 1)->name, parallel);
	return name;
}

unsigned int lab_mtu(const struct lab *lab)
{
	return lab->trailer_bytes + (lab->options.payload <= 1400 ? 1500 :
				     lab->options.payload <= 4096 ? 4200 :
								    9216);
}

/* With its IP header. Soft-RoCE takes the largest payload that its device's MTU allows. */
unsigned int lab_largest_packet(const struct lab *lab)
{
	const unsigned int headers = 64;

	return headers + lab->trailer_bytes +
	       MAX(lab->options.payload, lab_mtu(lab) < 4096 ? 1024 : 4096);
}

bool lab_reaches_outside(const struct lab *lab)
{
	bool found = lab->machine != NONE;

	for (size_t i = 0; i < lab->node_count; i++)
		found |= *lab->nodes[i].netns != '\0';
	for (size_t i = 0; i < lab->link_count; i++)
		found |= !link_is_wire(&lab->links[i]);
	return found;
}

/* What so much payload takes on a wire. */
uint64_t lab_wire_bytes(const struct lab *lab, uint64_t payload_bytes)
{
	return payload_bytes +
	       howmany(payload_bytes, lab->options.payload) * (HEADER_BYTES + FRAME_OVERHEAD);
}

size_t lab_connection_count(const struct lab *lab)
{
	size_t count = 0;

	for (size_t i = 0; i < lab->flow_count; i++)
		count += lab->flows[i].connection == i;
	return count;
}

bool lab_sprays(const struct lab *lab, enum roce_spray what)
{
	for (const struct node *node = lab->nodes; node < lab->nodes + lab->node_count; node++) {
		const struct values *settings = &node->settings;

		if (values_have(settings, ROCE_A_SWITCH_BALANCE) &&
		    settings->value[ROCE_A_SWITCH_BALANCE] == ROCE_BALANCE_SPRAY &&
		    what == (values_have(settings, ROCE_A_SWITCH_SPRAY) ?
				     settings->value[ROCE_A_SWITCH_SPRAY] :
				     ROCE_SPRAY_WRITE_ONLY))
			return true;
	}
	return false;
}

/* When the first thing happens. */
uint64_t lab_origin_ns(const struct lab *lab)
{
	uint64_t origin = UINT64_MAX;

	for (size_t i = 0; i < lab->flow_count; i++)
		origin = MIN(origin, lab->flows[i].start_ns);
	return lab->flow_count ? origin : 0;
}

/* SplitMix64's finaliser. */
static uint64_t mix(uint64_t z)
{
	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

uint64_t lab_random(const struct lab *lab, uint32_t stream, uint64_t index)
{
	return mix(mix(lab->options.seed << 32 | stream) + (index + 1) * 0x9e3779b97f4a7c15);
}

/* The switches and links inside a GPU, a NIC, a switch or a built server are not counted. */
static bool is_inside(const struct lab *lab, const struct lab_link *link)
{
	const struct node *a = &lab->nodes[link->ports[0].node],
			  *b = &lab->nodes[link->ports[1].node];

	if (a->is_aggregator || b->is_aggregator || (a->in_server && b->in_server))
		return true;
	return (a->is_inner || b->is_inner) && (a->is_host || a->is_inner) &&
	       (b->is_host || b->is_inner);
}

/* The worst switch's bandwidth down to that up; 0 if there is only one tier. */
static double oversubscription(const struct lab *lab)
{
	double(*bps)[2] = checked(calloc(lab->node_count, sizeof(*bps))), worst = 0;

	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		int climb = lab_node_of(lab, port ^ 1)->tier - lab_node_of(lab, port)->tier;

		if (climb && !lab_node_of(lab, port ^ 1)->is_aggregator)
			bps[lab_port(lab, port)->node][climb > 0] +=
				(double)lab_link_of(lab, port)->bps;
	}
	for (size_t i = 0; i < lab->node_count; i++)
		if (!lab->nodes[i].is_inner && bps[i][true] > 0 &&
		    bps[i][false] / bps[i][true] > worst)
			worst = bps[i][false] / bps[i][true];
	free(bps);
	return worst;
}

char *lab_describe(const struct lab *lab)
{
	size_t hosts = 0, switches = 0, ports = 0, links = 0;
	double ratio = oversubscription(lab);
	char tail[48] = "";

	for (const struct node *node = lab->nodes; node < lab->nodes + lab->node_count; node++) {
		hosts += node->is_host && !node->is_auxiliary;
		switches += !node->is_host && !node->is_inner;
		ports += !node->is_host && !node->is_inner ? node->port_count : 0;
		ports -= node->is_aggregator && !node->in_server;
	}
	for (size_t i = 0; i < lab->link_count; i++)
		links += !is_inside(lab, &lab->links[i]);
	if (ratio > 0)
		snprintf(tail, sizeof(tail), ", oversubscription %.3g:1", ratio);
	return formatted("%zu hosts, %zu switch%s with %zu ports, %zu cable%s%s", hosts, switches,
			 switches == 1 ? "" : "es", ports, links, plural(links), tail);
}

void lab_blame_profile(const struct lab *lab, uint32_t profile, struct error *err)
{
	if (lab->meta && profile < lab->meta->origin_count)
		error_prefix(err, "%.200s", lab->meta->origins[profile]);
}
