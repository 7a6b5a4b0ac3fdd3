// SPDX-License-Identifier: GPL-2.0
/* The settings that a backend gives the module for each port, switch and wire of a lab. */

#include <sys/param.h>

#include <linux/rocewire.h>

#include "lib/base/ethernet.h"
#include "model/device_settings.h"
#include "model/dilate.h"
#include "model/transport.h"

#define WATCHDOG_NS (200 * MILLISECOND_NS)

/* As in the module, a flow's timeout grows on a link that is slower than this. */
#define FLOW_TIMEOUT_NS (30 * SECOND_NS)
#define SLOW_LINK_BPS 1000000

/* In the modelled time. The module's own defaults for these times would not be dilated. */
static struct settings settings_of(const struct lab *lab, uint32_t port)
{
	struct settings settings = lab->profiles[lab_port(lab, port)->profile];
	uint64_t bps = lab->links[port / 2].bps;
	uint64_t watchdog_ns = MAX(WATCHDOG_NS, 4 * LONGEST_PAUSE_BITS * SECOND_NS / bps);

	values_put(&settings.port, ROCE_A_PORT_RATE, bps);
	transport_add_defaults(lab, lab_node_of(lab, port)->is_host, &settings.port);
	values_put_default(&settings.port, ROCE_A_PORT_WATCHDOG_DETECT, watchdog_ns);
	values_put_default(&settings.port, ROCE_A_PORT_WATCHDOG_RESTORE, watchdog_ns);
	if (lab_node_of(lab, port)->is_host)
		values_put_default(&settings.port, ROCE_A_PORT_FLOW_TIMEOUT,
				   FLOW_TIMEOUT_NS * SLOW_LINK_BPS / MIN(bps, SLOW_LINK_BPS));
	else
		values_put_default(&settings.port, ROCE_A_PORT_WRED_SEED,
				   (uint32_t)lab_random(lab, STREAM_WRED, port) | 1);
	return settings;
}

static void raise_to(struct values *values, unsigned int attr, uint64_t least)
{
	values->value[attr] = MAX(values->value[attr], least);
}

/* The kernel's least times are meant for the real clock, so they are no limit to a modelled one. */
struct settings settings_for_port(const struct lab *lab, uint32_t port, uint64_t dilation)
{
	struct settings settings = settings_of(lab, port);

	dilate_values(&settings.port, port_options, dilation);
	dilate_values(&settings.cc, cc_options, dilation);
	if (lab_node_of(lab, port)->is_host) {
		uint64_t own = MAX(settings.port.value[ROCE_A_PORT_DCQCN_DILATION], 1);

		values_put(&settings.port, ROCE_A_PORT_DCQCN_DILATION,
			   MIN(own * dilation, UINT32_MAX));
	}
	raise_to(&settings.port, ROCE_A_PORT_WATCHDOG_DETECT, MILLISECOND_NS);
	raise_to(&settings.port, ROCE_A_PORT_WATCHDOG_RESTORE, MILLISECOND_NS);
	raise_to(&settings.port, ROCE_A_PORT_FLOW_TIMEOUT, SECOND_NS);
	return settings;
}

static bool has_several_paths(const struct router *router)
{
	for (size_t i = 0; i < router->group_count; i++)
		if (router->groups[i].count > 1)
			return true;
	return false;
}

/* The kernel's own hash has a new key at each boot, so a switch with a choice gets a seeded one. */
struct values settings_for_switch(const struct routing *routing, uint32_t node, uint64_t dilation)
{
	const struct lab *lab = routing->lab;
	struct values settings = lab->nodes[node].settings;

	if (has_several_paths(&routing->routers[node]) ||
	    (lab->fault_count && !lab->nodes[node].in_server))
		values_put_default(&settings, ROCE_A_SWITCH_BALANCE_SEED,
				   (uint32_t)lab_random(lab, STREAM_ECMP, node));
	dilate_values(&settings, switch_options, dilation);
	return settings;
}

struct values settings_for_wire(const struct lab *lab, uint32_t index, uint64_t dilation)
{
	const struct lab_link *link = &lab->links[index];
	struct values settings = {};

	values_put(&settings, ROCEWIRE_A_SPEED, link->bps);
	values_put(&settings, ROCEWIRE_A_DELAY, link->delay_ns);
	values_put(&settings, ROCEWIRE_A_LOSS, link->loss);
	values_put(&settings, ROCEWIRE_A_SEED, (uint32_t)lab_random(lab, STREAM_LOSS, index));
	values_put(&settings, ROCEWIRE_A_BER, link->ber);
	values_put(&settings, ROCEWIRE_A_FEC, link->fec);
	values_put(&settings, ROCEWIRE_A_FEC_DELAY, ROCEWIRE_FEC_DELAY(link->fec));
	values_put(&settings, ROCEWIRE_A_RETRY, link->retry);
	dilate_values(&settings, wire_options, dilation);
	return settings;
}
