/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_COLLECTIVE_PLAN_H
#define ROCELAB_COLLECTIVE_PLAN_H

#include "model/collective/algorithms.h"
#include "model/routing.h"

#define PROTOCOL_STEP UINT64_MAX

/*
 * The flows of one operation by one algorithm. Their ->first_wait and the waits' ->flow are indexes
 * of the plan's own, and a ->connection tells apart those between the same two hosts. A flow comes
 * after all that it waits for with no lag.
 */
struct plan {
	const struct routing *routing;
	const struct team *team;
	struct operation op;
	uint64_t step_ns; /* as the lab gives it, or PROTOCOL_STEP */

	struct flow *flows;
	uint32_t *stages; /* by flow: how many others its data has been through */
	struct wait *waits;
	struct plan_aggregator {
		uint32_t host, trees;
	} * aggregators;
	size_t count, wait_count;
};

struct plan_size {
	uint64_t flows, messages;
};

/* These take the first four fields, and of the operation its kind, algorithm, ranks and bytes. */
struct plan_size plan_estimate(const struct plan *plan);
/* The caller frees the plan even if this fails. */
int plan_make(struct plan *plan, struct error *err);
void plan_free(struct plan *plan);

/* Give the flows their sizes and delays. */
void plan_set_protocol(struct plan *plan, enum protocol protocol);

/* prediction.c: for the protocol that was set last. */
struct prediction plan_predict(const struct plan *plan);

/* Of each flow, in one run. */
static inline uint64_t plan_messages(const struct plan *plan)
{
	return plan->flows->data.steps * (uint64_t)plan->op.slices;
}

#endif /* ROCELAB_COLLECTIVE_PLAN_H */
