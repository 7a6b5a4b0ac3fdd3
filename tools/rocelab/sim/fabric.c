// SPDX-License-Identifier: GPL-2.0
/* Building a lab in the shim, by the requests that build it in a kernel. */

#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/loop.h"
#include "lib/kernel/qdisc.h"
#include "model/device_settings.h"
#include "model/dilate.h"
#include "model/server.h"
#include "sim/fabric.h"
#include "sys/profiles.h"
#include "sys/rocewire.h"

/* The modules count in nanoseconds, and at 400gbit a frame takes 22. This makes them picoseconds. */
#define DILATION 1000

static struct shim_next_hops look_up(const struct shim_router *shim, uint32_t daddr, uint32_t saddr,
				     unsigned int ifindex)
{
	const struct sim_netns *netns = owner_of(shim, struct sim_netns, shim);
	uint32_t host = daddr - netns->first_address;
	const struct group *group =
		&netns->routes
			 ->groups[host < netns->host_count ? netns->routes->group_of[host] : 0];

	return (struct shim_next_hops){ group->ports, group->count, FIRST_INDEX };
}

static struct shim_next_hops look_up_in_server(const struct shim_router *shim, uint32_t daddr,
					       uint32_t saddr, unsigned int ifindex)
{
	static const uint32_t first;
	const struct sim_netns *netns = owner_of(shim, struct sim_netns, shim);
	uint32_t dst = daddr - netns->first_address, src = saddr - netns->first_address,
		 port = NONE;
	const struct routing *routing = netns->routing;

	if (dst < netns->host_count && src < netns->host_count)
		port = server_next_port(routing->lab, ifindex - FIRST_INDEX, routing->hosts[src],
					routing->hosts[dst]);
	return (struct shim_next_hops){ &first, port != NONE, FIRST_INDEX + port };
}

void sim_fabric_reroute(struct sim_fabric *fabric, const unsigned int *down)
{
	routing_free(&fabric->routing);
	routing_init(&fabric->routing, fabric->lab, down);
	for (uint32_t node = 0; node < fabric->lab->node_count; node++)
		fabric->switches[node].routes = &fabric->routing.routers[node];
}

static struct generic add_netns(const struct shim_router *router)
{
	return (struct generic){ .nl = { .answer = shim_netlink, .netns = shim_add_netns(router) },
				 .family = SHIM_GENL_FAMILY };
}

static int make_switch(struct sim_fabric *fabric, uint32_t node, struct error *err)
{
	struct values settings = settings_for_switch(&fabric->routing, node, fabric->dilation);
	struct sim_netns *netns = &fabric->switches[node];

	netns->shim.lookup = fabric->lab->nodes[node].in_server ? look_up_in_server : look_up;
	netns->routing = &fabric->routing;
	netns->first_address = fabric->first_address;
	netns->host_count = fabric->lab->host_count;
	netns->generic = add_netns(&netns->shim);
	if (switch_set(&netns->generic, &(struct switch_request){ &settings }, err))
		return fail_in(err, "%s", fabric->lab->nodes[node].name);
	return 0;
}

static int make_wire(struct sim_fabric *fabric, uint32_t link, struct error *err)
{
	struct values settings = settings_for_wire(fabric->lab, link, fabric->dilation);
	struct port_name names[2];
	struct wire_end ends[2];

	for (uint32_t side = 0, port = 2 * link; side < 2; side++, port++) {
		names[side] = lab_port_name(fabric->lab, port);
		ends[side] =
			(struct wire_end){ names[side].text, sim_port_netlink(fabric, port)->netns,
					   FIRST_INDEX + port, port_mac(port) };
	}
	if (wire_add(sim_port_netlink(fabric, 2 * link), ends, lab_mtu(fabric->lab), &settings,
		     err))
		return fail_in(err, "cannot make the link %s", names[0].text);
	return 0;
}

static int make_port(struct sim_fabric *fabric, uint32_t port, struct error *err)
{
	struct settings settings = settings_for_port(fabric->lab, port, fabric->dilation);
	const struct node *node = lab_node_of(fabric->lab, port);

	if (qdisc_add(sim_port_netlink(fabric, port), &(struct port){ FIRST_INDEX + port },
		      &(struct request){ &settings }, err))
		return fail_in(err, "%s, its port to %s", node->name,
			       lab_port_name(fabric->lab, port).text);
	shim_link_up(FIRST_INDEX + port, port_mac(port ^ 1).bytes);
	if (node->captured)
		shim_tap(FIRST_INDEX + port);
	return 0;
}

int sim_fabric_build(struct sim_fabric *fabric, const struct lab *lab,
		     const struct shim_callbacks *callbacks, struct error *err)
{
	*fabric = (struct sim_fabric){
		.lab = lab,
		.dilation = lab->options.dilation ?: MIN(DILATION, dilation_limit(lab)),
		.first_address = lab->first_address ?: FIRST_ADDRESS,
		.switches = checked(calloc(lab->node_count, sizeof(*fabric->switches))),
	};
	shim_boot(callbacks, lab->options.seed);
	fabric->hosts.generic = add_netns(NULL);
	if (profiles_validate(lab, &fabric->hosts.generic, &fabric->refused_profile, err) ||
	    dilation_check(lab, fabric->dilation, err))
		return -1;

	sim_fabric_reroute(fabric, NULL);
	for (uint32_t node = 0; node < lab->node_count; node++)
		if (!lab->nodes[node].is_host && make_switch(fabric, node, err))
			return -1;
	for (uint32_t link = 0; link < lab->link_count; link++)
		if (make_wire(fabric, link, err) || make_port(fabric, 2 * link, err) ||
		    make_port(fabric, 2 * link + 1, err))
			return -1;
	return 0;
}

void sim_fabric_close(struct sim_fabric *fabric)
{
	routing_free(&fabric->routing);
	free(fabric->switches);
}
