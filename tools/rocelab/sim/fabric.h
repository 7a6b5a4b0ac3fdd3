/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_SIM_FABRIC_H
#define ROCELAB_SIM_FABRIC_H

#include "lib/kernel/genl.h"
#include "model/address.h"
#include "model/outcome.h"
#include "model/routing.h"
#include "shim/shim.h"

/* The namespace of a switch, or that of all hosts. */
struct sim_netns {
	struct shim_router shim;
	const struct routing *routing;
	const struct router *routes;
	uint32_t first_address, host_count;
	struct generic generic; /* its ->nl takes rtnetlink too */
};

/* A lab as it is built in the shim. A process can build one. */
struct sim_fabric {
	const struct lab *lab;
	uint64_t dilation;
	uint32_t first_address, refused_profile;
	struct routing routing;
	struct sim_netns hosts, *switches; /* by node */
};

/* The caller closes it even if this fails. Every link becomes a wire. */
int sim_fabric_build(struct sim_fabric *fabric, const struct lab *lab,
		     const struct shim_callbacks *callbacks, struct error *err);
/* Route round the links that are down. @down has a count for each, or is NULL. */
void sim_fabric_reroute(struct sim_fabric *fabric, const unsigned int *down);
/* The shim must not run again. */
void sim_fabric_close(struct sim_fabric *fabric);

static inline struct generic *sim_netlink_of(struct sim_fabric *fabric, uint32_t node)
{
	return fabric->lab->nodes[node].is_host ? &fabric->hosts.generic :
						  &fabric->switches[node].generic;
}

static inline struct netlink *sim_port_netlink(struct sim_fabric *fabric, uint32_t port)
{
	return &sim_netlink_of(fabric, lab_port(fabric->lab, port)->node)->nl;
}

#endif /* ROCELAB_SIM_FABRIC_H */
