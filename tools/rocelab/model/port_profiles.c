// SPDX-License-Identifier: GPL-2.0
/*
 * Applying options to a lab's ports. While a lab is loaded, each port has settings of its own.
 * At the end, those that have the same share a profile.
 */

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "model/port_options.h"
#include "model/transport.h"

/* As in the default profile. */
#define DATA_QUEUE 3
#define CNP_QUEUE 7

/* Beyond two round trips. With fewer, most frames would cause a credit update. */
#define CREDIT_FRAMES 32
#define MAX_CREDIT_BYTES (512 << 20)

struct port_draft {
	struct settings settings;
	const char *origin; /* of the last change */
	unsigned int line;
};

/* Return whether that changes anything. An option that the role does not have is passed over. */
static bool merge_values(struct values *to, const struct values *from,
			 const struct option_spec *option, bool host)
{
	const uint64_t scheduling = BIT(ROCE_A_QUEUE_STRICT) | BIT(ROCE_A_QUEUE_WEIGHT);
	uint64_t before, left = from->present;
	bool changed = false;

	if (!from->present && !from->defaults)
		return false;
	before = to->present;
	if (option == queue_options && from->present & scheduling)
		to->present &= ~scheduling;
	to->present &= ~from->defaults;

	for (; left && option->name; option++) {
		if (!values_have(from, option->attr))
			continue;
		left &= ~BIT(option->attr);
		if (option->roles == (host ? ON_SWITCH : ON_HOST))
			continue;
		changed |= to->value[option->attr] != from->value[option->attr];
		values_put(to, option->attr, from->value[option->attr]);
	}
	return changed || to->present != before;
}

static bool merge_map(uint8_t *to, const uint8_t *from, size_t size, const struct values *port,
		      unsigned int attr)
{
	bool reset = port->defaults & BIT(attr), changed = false;

	for (size_t i = 0; (reset || values_have(port, attr)) && i < size; i++) {
		if (reset || from[i] != ROCE_MAP_KEEP) {
			changed |= to[i] != from[i];
			to[i] = from[i];
		}
	}
	return changed;
}

static struct port_draft *draft_of(struct lab *lab, uint32_t port)
{
	struct lab_meta *meta = lab->meta;

	if (!meta->drafts) {
		meta->drafts = checked(calloc(lab_port_count(lab), sizeof(*meta->drafts)));
		for (uint32_t i = 0; i < lab_port_count(lab); i++)
			meta->drafts[i].settings = lab->profiles[lab_port(lab, i)->profile];
	}
	return &meta->drafts[port];
}

void options_apply_to_port(struct lab *lab, const struct settings *change, uint32_t port,
			   const char *origin, unsigned int line)
{
	struct port_draft *draft = draft_of(lab, port);
	struct settings *to = &draft->settings;
	bool host = lab_node_of(lab, port)->is_host;
	bool changed = merge_values(&to->port, &change->port, port_options, host);

	changed |= merge_values(&to->cc, &change->cc, cc_options, host);
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		changed |= merge_values(&to->queues[i], &change->queues[i], queue_options, host);
	changed |= merge_map(to->dscp_map, change->dscp_map, ROCE_DSCPS, &change->port,
			     ROCE_A_PORT_DSCP_MAP);
	changed |= merge_map(to->pcp_map, change->pcp_map, ROCE_PCPS, &change->port,
			     ROCE_A_PORT_PCP_MAP);
	if (changed) {
		draft->origin = origin;
		draft->line = line;
	}
}

void options_apply_to_switch(struct lab *lab, const struct values *settings, uint32_t node)
{
	merge_values(&lab->nodes[node].settings, settings, switch_options, false);
}

/* In a server, these are for a GPU's congestion control and for a NIC's port to the network. */
void options_apply(struct lab *lab, const struct fabric_options *options, const char *origin,
		   unsigned int line)
{
	struct settings of_gpu, of_nic = options->port;

	settings_init(&of_gpu);
	of_gpu.port = options->port.port;
	of_gpu.cc = options->port.cc;
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		of_nic.queues[i].present &= ~BIT(ROCE_A_QUEUE_WRED);

	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		const struct node *node = lab_node_of(lab, port);

		if (!node->in_server)
			options_apply_to_port(lab, &options->port, port, origin, line);
		else if (!lab_node_of(lab, port ^ 1)->in_server)
			options_apply_to_port(lab, &of_nic, port, origin, line);
		else if (node->is_host && !node->is_auxiliary)
			options_apply_to_port(lab, &of_gpu, port, origin, line);
	}
	for (uint32_t node = 0; node < lab->node_count; node++)
		if (!lab->nodes[node].in_server)
			options_apply_to_switch(lab, &options->sw, node);
}

/* All but CNPs share one queue, so that no DSCP of the network's is lossy here. */
void options_make_credit_link(struct lab *lab, uint32_t index)
{
	const struct lab_link *link = &lab->links[index];
	uint64_t round_trip_bytes =
		(uint64_t)(2.0 * (double)link->delay_ns * (double)link->bps / 8e9);

	for (uint32_t port = 2 * index; port < 2 * index + 2; port++) {
		struct settings settings;

		settings_init(&settings);
		values_put(&settings.port, ROCE_A_PORT_DSCP_MAP, true);
		memset(settings.dscp_map, DATA_QUEUE, sizeof(settings.dscp_map));
		settings.dscp_map[CNP_DSCP] = CNP_QUEUE;
		values_put(&settings.port, ROCE_A_PORT_TELEMETRY, false);
		if (lab_node_of(lab, port)->is_auxiliary)
			values_put(&settings.port, ROCE_A_PORT_CC, ROCE_CC_NONE);
		values_put(&settings.queues[DATA_QUEUE], ROCE_A_QUEUE_WRED, ROCE_WRED_OFF);
		values_put(
			&settings.queues[DATA_QUEUE], ROCE_A_QUEUE_CREDIT,
			MIN(2 * round_trip_bytes + CREDIT_FRAMES * lab_mtu(lab), MAX_CREDIT_BYTES));
		options_apply_to_port(lab, &settings, port, "a link with credits", 0);
	}
}

void options_make_nic_port(struct lab *lab, uint32_t port)
{
	struct settings settings;

	settings_init(&settings);
	values_put(&settings.port, ROCE_A_PORT_TELEMETRY, false);
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		values_put(&settings.queues[i], ROCE_A_QUEUE_WRED, ROCE_WRED_OFF);
	options_apply_to_port(lab, &settings, port, "a server's NIC", 0);
}

static int compare_values(const struct values *a, const struct values *b)
{
	if (a->present != b->present)
		return a->present < b->present ? -1 : 1;
	for (uint64_t left = a->present; left; left &= left - 1) {
		int attr = __builtin_ctzll(left);

		if (a->value[attr] != b->value[attr])
			return a->value[attr] < b->value[attr] ? -1 : 1;
	}
	return 0;
}

static int compare_settings(const struct settings *a, const struct settings *b)
{
	int order = compare_values(&a->port, &b->port) ?: compare_values(&a->cc, &b->cc);

	for (unsigned int i = 0; !order && i < ROCE_QUEUES; i++)
		order = compare_values(&a->queues[i], &b->queues[i]);
	return order						    ?:
		       memcmp(a->dscp_map, b->dscp_map, ROCE_DSCPS) ?:
		       memcmp(a->pcp_map, b->pcp_map, ROCE_PCPS);
}

static int by_settings(const void *left, const void *right, void *data)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct port_draft *drafts = data;

	return compare_settings(&drafts[a].settings, &drafts[b].settings) ?: (int)a - (int)b;
}

static uint32_t add_profile(struct lab *lab, const struct port_draft *draft)
{
	APPEND(lab->profiles, lab->profile_count, draft->settings);
	APPEND(lab->meta->origins, lab->meta->origin_count,
	       draft->line ? formatted("%s:%u", draft->origin, draft->line) :
			     formatted("%s", draft->origin));
	return lab->profile_count - 1;
}

void options_make_profiles(struct lab *lab)
{
	uint32_t *order = checked(calloc(lab_port_count(lab), sizeof(*order))), profile = 0;
	struct port_draft *drafts = draft_of(lab, 0);

	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		order[port] = port;
	qsort_r(order, lab_port_count(lab), sizeof(*order), by_settings, drafts);

	for (size_t i = 0; i < lab_port_count(lab); i++) {
		const struct port_draft *own = &drafts[order[i]];
		struct lab_port *port = lab_port(lab, order[i]);

		if (!compare_settings(&own->settings, &lab->profiles[port->profile]))
			continue;
		if (compare_settings(&own->settings, &lab->profiles[profile]))
			profile = add_profile(lab, own);
		port->profile = profile;
	}
	free(order);
	free(drafts);
	lab->meta->drafts = NULL;
}
