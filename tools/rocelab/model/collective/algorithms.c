// SPDX-License-Identifier: GPL-2.0
/* NCCL's algorithms and protocols, and where each may be used. The delays are its tuning model's. */

#include "model/collective/algorithms.h"

#define MAX_COLLNET_GPUS 8

#define GATHERS (BIT(ALL_GATHER) | BIT(REDUCE_SCATTER))

const char *const collective_names[] = { "all-reduce", "all-gather", "reduce-scatter",
					 "all-to-all", "send",	     NULL };
const char *const algorithm_names[] = { "ring",		  "tree",      "direct",
					"nvls",		  "nvls-tree", "collnet-chain",
					"collnet-direct", "pat",       NULL };
const char *const protocol_names[] = { "LL", "LL128", "Simple", NULL };

/* The delays are for a step of a ring over NVLink. */
const struct protocol_spec protocol_specs[] = {
	[LL] = { .data_bytes = 64, .step_ns = 600 },
	[LL128] = { .data_bytes = 120, .step_ns = 1900 },
	[SIMPLE] = { .data_bytes = 128, .step_ns = 3400 },
};

#define RING_DELAYS .launch_ns = { 6600, 14000, 8400 }, .network_step_ns = { 2700, 4000, 14000 }
#define SIMPLE_ONLY(launch, network_step) \
	.is_simple = true, .launch_ns[SIMPLE] = (launch), .network_step_ns[SIMPLE] = (network_step)

const struct algorithm_spec algorithm_specs[] = {
	[RING] = { .collectives = BIT(ALL_REDUCE) | GATHERS, RING_DELAYS },
	[TREE] = { .collectives = BIT(ALL_REDUCE),
		   .inside = INSIDE_CHAIN,
		   .across = ACROSS_TREES,
		   .launch_ns = { 6800, 14000, 8400 },
		   .network_step_ns = { 5000, 8500, 14000 } },
	[DIRECT] = { .collectives = BIT(ALL_TO_ALL) | BIT(SEND), RING_DELAYS },
	[NVLS] = { .collectives = BIT(ALL_REDUCE) | GATHERS,
		   .inside = INSIDE_NVSWITCH,
		   .across = ACROSS_NETWORK,
		   SIMPLE_ONLY(25000, 18000) },
	[NVLS_TREE] = { .collectives = BIT(ALL_REDUCE),
			.inside = INSIDE_NVSWITCH,
			.across = ACROSS_TREES,
			SIMPLE_ONLY(25000, 14000) },
	[COLLNET_CHAIN] = { .collectives = BIT(ALL_REDUCE),
			    .inside = INSIDE_CHAIN,
			    .across = ACROSS_NETWORK,
			    SIMPLE_ONLY(8400, 30000) },
	[COLLNET_DIRECT] = { .collectives = BIT(ALL_REDUCE) | GATHERS,
			     .inside = INSIDE_DIRECT,
			     .across = ACROSS_NETWORK,
			     SIMPLE_ONLY(8400, 31000) },
	[PAT] = { .collectives = GATHERS, SIMPLE_ONLY(8400, 14000) },
};

/* NULL if it lacks nothing. */
static const char *lack_of(enum algorithm algorithm, enum collective kind, const struct team *team)
{
	enum inside inside = algorithm_specs[algorithm].inside;

	if (algorithm == RING || algorithm == TREE || algorithm == DIRECT)
		return NULL;
	if (team->is_uneven)
		return "as many ranks in each server";
	if (algorithm == PAT)
		return team->gpus > 1 ? "one rank in each server" : NULL;
	if (inside == INSIDE_NVSWITCH && !team->has_nvls)
		return "servers whose NVSwitch reduces, such as \"server: hgx-h100\"";
	if (inside == INSIDE_NVSWITCH && team->gpus < 2)
		return "two ranks or more in each server";
	if (inside == INSIDE_DIRECT && !team->has_nvswitch)
		return "servers with an NVSwitch";
	if (algorithm != NVLS && team->servers < 2)
		return "two servers or more";
	if (!algorithm_reduces_in_network(algorithm, team))
		return NULL;
	if (team->gpus > MAX_COLLNET_GPUS)
		return "at most 8 ranks in each server, to reduce in the network";
	return kind != ALL_REDUCE && team->shares_nics ? "a NIC for each rank, but for all-reduce" :
							 NULL;
}

int algorithm_check(enum algorithm algorithm, enum collective kind, const struct team *team,
		    struct error *err)
{
	const char *lack = lack_of(algorithm, kind, team);

	if (!(algorithm_specs[algorithm].collectives & BIT(kind)))
		return fail(err, "%s has no algorithm \"%s\"", collective_names[kind],
			    algorithm_names[algorithm]);
	return lack ? fail(err, "%s needs %s", algorithm_names[algorithm], lack) : 0;
}

double collective_bus_factor(const struct operation *op)
{
	return (op->kind == ALL_REDUCE ? 2.0 : 1.0) * (op->ranks - 1) / op->ranks;
}
