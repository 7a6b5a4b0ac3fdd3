/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_RTNL_H
#define ROCELAB_RTNL_H

#include <netlink/netlink.h>

#include "util.h"

/* Links, addresses, neighbours, routes and rules, by libnl. Addresses are in host order. */

#define MAC_LEN 6

struct mac {
	uint8_t bytes[MAC_LEN];
};

struct rtnl_route_spec {
	uint32_t table, prefix, length;
	const unsigned int *ifindexes; /* none makes it unreachable */
	size_t count;
};

/* In the present namespace. */
struct nl_sock *rtnl_open(struct error *err);

int rtnl_set_up(struct nl_sock *sock, unsigned int ifindex, bool up, struct error *err);
int rtnl_set_carrier(struct nl_sock *sock, unsigned int ifindex, bool on, struct error *err);
int rtnl_add_address(struct nl_sock *sock, unsigned int ifindex, uint32_t address,
		     struct error *err);

/* Each route goes by one gateway address, which each link knows as its other end. */
int rtnl_add_gateway(struct nl_sock *sock, unsigned int ifindex, const struct mac *mac,
		     struct error *err);
int rtnl_set_route(struct nl_sock *sock, const struct rtnl_route_spec *spec, bool add,
		   struct error *err);

struct rtnl_rule_spec {
	uint32_t priority, table;
	uint32_t from; /* 0 for any source */
	bool not_from_loopback;
};

int rtnl_set_rule(struct nl_sock *sock, const struct rtnl_rule_spec *spec, bool add,
		  struct error *err);

#endif /* ROCELAB_RTNL_H */
