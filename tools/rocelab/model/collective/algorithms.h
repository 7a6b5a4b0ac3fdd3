/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_ALGORITHMS_H
#define ROCELAB_ALGORITHMS_H

#include "model/collective/team.h"

/* How the GPUs of a server add their data up, and get the result. */
enum inside {
	INSIDE_NOTHING, /* the algorithm has no such part */
	INSIDE_CHAIN,
	INSIDE_DIRECT,
	INSIDE_NVSWITCH
};

/* How the servers do. */
enum across {
	ACROSS_NOTHING,
	ACROSS_TREES,
	ACROSS_NETWORK
};

struct algorithm_spec {
	unsigned int collectives; /* a mask */
	enum inside inside;
	enum across across;
	bool is_simple; /* it has neither LL nor LL128 */
	/* NCCL's delays, by protocol: before the first step, and of a step between servers. */
	uint32_t launch_ns[PROTOCOLS], network_step_ns[PROTOCOLS];
};

struct protocol_spec {
	uint64_t data_bytes; /* in 128 */
	uint32_t step_ns;
};

extern const struct algorithm_spec algorithm_specs[];
extern const struct protocol_spec protocol_specs[];
extern const char *const collective_names[], *const algorithm_names[], *const protocol_names[];

/* Fail, with the reason, where NCCL would not take this algorithm. */
int algorithm_check(enum algorithm algorithm, enum collective kind, const struct team *team,
		    struct error *err);

static inline bool algorithm_reduces_in_network(enum algorithm algorithm, const struct team *team)
{
	return algorithm_specs[algorithm].across == ACROSS_NETWORK && team->servers > 1;
}

static inline bool algorithm_has_protocol(enum algorithm algorithm, enum protocol protocol)
{
	return protocol == SIMPLE || !algorithm_specs[algorithm].is_simple;
}

/* The ratio of nccl-tests' bus bandwidth to size / time. */
double collective_bus_factor(const struct operation *op);

#endif /* ROCELAB_ALGORITHMS_H */
