/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_ROUTING_H
#define ROCELAB_ROUTING_H

#include "model/lab.h"

/* The ports that a switch spreads packets over. An empty group means no route. */
struct group {
	uint32_t *ports;
	size_t count;
};

/* For the 2^bits host numbers from @first on. */
struct route {
	uint32_t first, bits;
	const struct group *group;
};

struct router {
	uint32_t *ports; /* all of its own */
	size_t port_count;
	struct group *groups; /* the first is the empty one */
	size_t group_count;
	uint16_t *group_of; /* by host number */
	struct route *routes; /* that say the same, briefly; filled by routing_summarise() */
	size_t route_count;
};

/* Shortest paths between hosts. The router of a host, or of a switch in a server, has only its ports. */
struct routing {
	const struct lab *lab;
	struct router *routers; /* by node */
	size_t node_count;
	uint32_t *hosts; /* nodes, by their numbers */
};

/* @down has a count for each link, or is NULL. */
void routing_init(struct routing *routing, const struct lab *lab, const unsigned int *down);
/* While a lab is loaded: find them, unless that has been done since its last node came. */
void routing_update(struct routing *routing, const struct lab *lab);
/* The ports by which a switch sends on what comes in at its port @in. @only is room for one. */
struct group routing_next(const struct routing *routing, uint32_t in, uint32_t src, uint32_t dst,
			  uint32_t *only);
void routing_summarise(struct routing *routing);
void routing_free(struct routing *routing);

#endif /* ROCELAB_ROUTING_H */
