/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_PLANNER_H
#define ROCELAB_PLANNER_H

#include "model/collective/plan.h"

/* For an algorithm or a protocol. */
#define AUTO UINT32_MAX

/* It adds the operations of one team to a lab. They run one at a time, and share connections. */
struct planner {
	struct lab *lab;
	const struct routing *routing;
	struct flow common; /* what all of its flows share */
	uint64_t step_ns;
	struct team team;

	void *connections; /* a tree */
	struct plan_aggregator *aggregators; /* with the most trees that one operation has there */
	size_t aggregator_count;
};

/* As in nccl-tests, a size is rounded down to what the ranks can share alike. That may be 0. */
struct operation planner_operation(const struct planner *planner, enum collective kind,
				   uint64_t bytes);
/* Fail unless @algorithm may be used. If it reduces in the network, that gets its aggregators. */
int planner_permit(struct planner *planner, enum collective kind, uint32_t algorithm,
		   struct error *err);
/* The least that the operation can come to. It takes no routes. */
struct plan_size planner_estimate(const struct planner *planner, const struct operation *op,
				  uint32_t algorithm);

/* Fill in the table of predictions; and from that, the algorithm and the protocol. */
void planner_predict(const struct planner *planner, struct operation *op);
int planner_choose(struct operation *op, uint32_t algorithm, uint32_t protocol, struct error *err);
int planner_add(struct planner *planner, const struct operation *op, struct error *err);
void planner_free(struct planner *planner);

#endif /* ROCELAB_PLANNER_H */
