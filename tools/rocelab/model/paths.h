/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_PATHS_H
#define ROCELAB_PATHS_H

#include <math.h>

#include "model/routing.h"

/* IP's time to live is 64. */
#define MAX_HOPS 60

struct path {
	double round_trip_ns; /* as ns-3 has it: of one packet, with an ACK that takes no time */
	double latency_ns; /* one way, of a packet with no payload */
	uint64_t bps; /* of the slowest link */
	uint32_t hops; /* links; 0 if there is no path */
};

/* It fills in each port's load, each flow's ideal time and, where they lack one, tiers. */
int paths_follow(struct lab *lab, struct error *err);

struct load {
	uint32_t src, dst;
	double bytes;
};

/* The bytes that each port sends, if equal paths share alike. The caller frees them. */
double *paths_spread(const struct routing *routing, const struct load *loads, size_t count);
double *paths_loads(const struct routing *routing, const struct flow *flows, size_t count);

/* The least that a run can take. */
double paths_least_run_ns(const struct lab *lab);
/* Between any two hosts: the longest round trip, and the most bytes that one holds. */
struct bdp {
	uint64_t round_trip_ns, bytes;
};

struct bdp path_bdp(const struct path *path);
struct bdp paths_largest_bdp(const struct lab *lab);

/* The first of the equal ones. If there is none, paths_follow() has said so. */
struct path path_between(const struct routing *routing, uint32_t src, uint32_t dst);
/* The ports that send on that path, with room for MAX_HOPS. Return how many there are. */
uint32_t path_ports(const struct routing *routing, uint32_t src, uint32_t dst, uint32_t *ports);

/*
 * Messages that are due together at a host take turns on its link, a packet each. So the
 * engine is late with one only when its turn has passed.
 */
struct turns {
	uint64_t due_ns; /* of the last message */
	double free_ns; /* when its first packet will have left */
	double drained_ns; /* and all of it, if nothing holds the link back */
};

struct turn {
	uint64_t at_ns;
	float backlog_ns; /* the link's time for the message and those before it; 0 for one packet */
};

/* For a message of @flow that is due at @due_ns. @turns is by node. */
struct turn path_take_turn(const struct routing *routing, struct turns *turns,
			   const struct flow *flow, uint64_t due_ns);

/*
 * A message that starts @late_ns after it was due may still meet its turn. But the later packets
 * of the messages before it have gone ahead meanwhile, so those end early. Return the share by
 * which that cuts their wait for each other: a half, if each is over before the next starts.
 */
static inline double reordered_share(double late_ns, double backlog_ns)
{
	return backlog_ns > 0 ? fmin(late_ns / backlog_ns, 1) / 2 : 0;
}

#endif /* ROCELAB_PATHS_H */
