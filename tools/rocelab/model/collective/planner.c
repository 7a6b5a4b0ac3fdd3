// SPDX-License-Identifier: GPL-2.0
/*
 * Choosing an algorithm and a protocol, and adding the plan to the lab. As in NCCL, each pair of
 * them has a predicted time, and the least is taken.
 */

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "model/collective/aggregation.h"
#include "model/collective/planner.h"
#include "model/collective/tensors.h"

struct connection {
	uint32_t src, dst, lane, first_flow;
};

struct operation planner_operation(const struct planner *planner, enum collective kind,
				   uint64_t bytes)
{
	struct operation op = {
		.kind = kind, .ranks = team_ranks(&planner->team), .communicator = NONE, .runs = 1
	};

	op.bytes = bytes - bytes % (WORD_BYTES *
				    (uint64_t)(kind == ALL_REDUCE || kind == SEND ? 1 : op.ranks));
	return op;
}

int planner_permit(struct planner *planner, enum collective kind, uint32_t algorithm,
		   struct error *err)
{
	if (algorithm == AUTO)
		return 0;
	if (algorithm_check(algorithm, kind, &planner->team, err))
		return -1;
	return algorithm_reduces_in_network(algorithm, &planner->team) ?
		       aggregation_build(planner->lab, err) :
		       0;
}

static bool is_open(const struct planner *planner, enum collective kind, enum algorithm algorithm)
{
	struct error ignored;

	return !algorithm_check(algorithm, kind, &planner->team, &ignored) &&
	       (planner->lab->aggregation.in_network ||
		!algorithm_reduces_in_network(algorithm, &planner->team));
}

static struct plan plan_for(const struct planner *planner, const struct routing *routing,
			    const struct operation *op, enum algorithm algorithm)
{
	struct plan plan = {
		.routing = routing, .team = &planner->team, .op = *op, .step_ns = planner->step_ns
	};

	plan.op.algorithm = algorithm;
	return plan;
}

struct plan_size planner_estimate(const struct planner *planner, const struct operation *op,
				  uint32_t algorithm)
{
	const struct routing no_routes = { .lab = planner->lab };
	struct plan_size least = { UINT64_MAX, UINT64_MAX };

	for (uint32_t i = 0; i < ALGORITHMS; i++) {
		const struct plan plan = plan_for(planner, &no_routes, op, i);

		if (algorithm == AUTO ? !is_open(planner, op->kind, i) : algorithm != i)
			continue;
		least.flows = MIN(least.flows, plan_estimate(&plan).flows);
		least.messages = MIN(least.messages, plan_estimate(&plan).messages);
	}
	return least;
}

/* An algorithm with more flows or messages than a lab can have gets no prediction. */
void planner_predict(const struct planner *planner, struct operation *op)
{
	for (int algorithm = 0; algorithm < ALGORITHMS; algorithm++) {
		struct plan plan = plan_for(planner, planner->routing, op, algorithm);
		struct error ignored;
		bool is_made = is_open(planner, op->kind, algorithm) &&
			       plan_estimate(&plan).flows <= MAX_FLOWS &&
			       plan_estimate(&plan).messages <= MAX_MESSAGES &&
			       !plan_make(&plan, &ignored);

		for (int protocol = 0; is_made && protocol < PROTOCOLS; protocol++) {
			if (!algorithm_has_protocol(algorithm, protocol))
				continue;
			plan_set_protocol(&plan, protocol);
			op->predictions[algorithm][protocol] = plan_predict(&plan);
		}
		plan_free(&plan);
	}
}

/* One that was asked for by name is taken even with no prediction, and then says why it has none. */
int planner_choose(struct operation *op, uint32_t algorithm, uint32_t protocol, struct error *err)
{
	double least_ns = INFINITY;

	op->algorithm = algorithm;
	op->protocol = protocol == AUTO ? SIMPLE : protocol;
	if (algorithm != AUTO && !algorithm_has_protocol(algorithm, op->protocol))
		return fail(err, "%s has no protocol but Simple", algorithm_names[algorithm]);

	for (uint32_t i = 0; i < ALGORITHMS * PROTOCOLS; i++) {
		const struct prediction *cell = &op->predictions[i / PROTOCOLS][i % PROTOCOLS];
		double time_ns = cell->latency_ns + cell->transfer_ns;

		if (time_ns > 0 && time_ns < least_ns &&
		    (algorithm == AUTO || algorithm == i / PROTOCOLS) &&
		    (protocol == AUTO || protocol == i % PROTOCOLS)) {
			least_ns = time_ns;
			op->algorithm = i / PROTOCOLS;
			op->protocol = i % PROTOCOLS;
		}
	}
	if (algorithm == AUTO && isinf(least_ns))
		return fail(
			err,
			"each algorithm has more flows than the limit of %d, or more messages than that of %d",
			MAX_FLOWS, MAX_MESSAGES);
	return 0;
}

static int by_hosts(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct connection, first_flow));
}

/* Connections last from one operation to the next, with their paths and rates. */
static uint32_t connection_of(struct planner *planner, const struct flow *flow, uint32_t index)
{
	struct connection *new = checked(malloc(sizeof(*new))), *found;

	*new = (struct connection){ flow->src, flow->dst, flow->connection, index };
	found = *(struct connection **)checked(tsearch(new, &planner->connections, by_hosts));
	if (found != new)
		free(new);
	return found->first_flow;
}

static void count_trees(struct planner *planner, const struct plan_aggregator *used)
{
	struct lab_meta *meta = planner->lab->meta;
	size_t at = 0;

	if (!meta->aggregation_trees)
		meta->aggregation_trees =
			checked(calloc(MAX_NODES, sizeof(*meta->aggregation_trees)));
	while (at < planner->aggregator_count && planner->aggregators[at].host != used->host)
		at++;
	if (at == planner->aggregator_count)
		APPEND(planner->aggregators, planner->aggregator_count,
		       (struct plan_aggregator){ .host = used->host });
	if (used->trees > planner->aggregators[at].trees) {
		meta->aggregation_trees[used->host] += used->trees - planner->aggregators[at].trees;
		planner->aggregators[at].trees = used->trees;
	}
}

static int add_flow(struct planner *planner, const struct plan *plan, const struct flow *planned,
		    struct error *err)
{
	struct flow flow = planner->common, *added;
	struct lab *lab = planner->lab;

	flow.src = planned->src;
	flow.dst = planned->dst;
	flow.bytes = flow.burst_bytes = MIN(planned->burst_bytes, MAX_FLOW_BYTES);
	flow.delay_ns = planned->delay_ns;
	flow.data = planned->data;
	if (lab_add_flow(lab, &flow, err))
		return -1;

	added = &lab->flows[lab->flow_count - 1];
	added->burst_bytes = planned->burst_bytes;
	added->bytes = planned->bytes * plan->op.runs;
	added->operation = lab->operation_count;
	added->connection = connection_of(planner, planned, lab->flow_count - 1);
	added->first_wait = lab->wait_count;
	added->wait_count = planned->wait_count;
	for (uint32_t i = 0; i < planned->wait_count; i++) {
		APPEND(lab->waits, lab->wait_count, plan->waits[planned->first_wait + i]);
		lab->waits[lab->wait_count - 1].flow += plan->op.first_flow;
	}
	return 0;
}

static int add_plan(struct planner *planner, struct plan *plan, struct error *err)
{
	struct lab *lab = planner->lab;

	if (lab_check_flow_limit(lab, plan_estimate(plan).flows, err) || plan_make(plan, err))
		return -1;
	if (lab->options.engine == ENGINE_VERBS && tensors_bytes(&plan->op) > MAX_TENSOR_BYTES)
		return fail(
			err,
			"with the verbs engine, the ranks and aggregators of a collective have a limit of 1gb together");
	lab->meta->messages += plan->count * plan_messages(plan) * plan->op.runs;
	if (lab->meta->messages > MAX_MESSAGES)
		return fail(err, "the collectives have more messages than the limit of %d",
			    MAX_MESSAGES);

	plan_set_protocol(plan, plan->op.protocol);
	plan->op.first_flow = lab->flow_count;
	plan->op.flow_count = plan->count;
	for (size_t i = 0; i < plan->count; i++)
		if (add_flow(planner, plan, &plan->flows[i], err))
			return -1;
	for (uint32_t i = 0; i < plan->op.aggregators; i++)
		count_trees(planner, &plan->aggregators[i]);
	APPEND(lab->operations, lab->operation_count, plan->op);
	return 0;
}

int planner_add(struct planner *planner, const struct operation *op, struct error *err)
{
	struct plan plan = plan_for(planner, planner->routing, op, op->algorithm);
	int ret = add_plan(planner, &plan, err);

	plan_free(&plan);
	return ret;
}

void planner_free(struct planner *planner)
{
	tdestroy(planner->connections, free);
	free(planner->aggregators);
	team_free(&planner->team);
}
