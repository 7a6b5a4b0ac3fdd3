// SPDX-License-Identifier: GPL-2.0
/*
 * A collective as flows that wait for one another.
 *
 * The data is shared among channels, one for each rail, so that every NIC of a server
 * is used and flows between servers keep to a rail. A channel's share is cut into
 * slices, which follow each other through the flows and so hide their latency.
 */

#include <stdlib.h>
#include <sys/param.h>

#include "model/collective/builder.h"
#include "model/collective/tensors.h"

/* A ring's steps overlap by themselves, so it needs few slices. */
#define RING_SLICE_BYTES 16384
#define RING_SLICES 8
#define SLICE_BYTES 8192
#define SLICES 256

static const struct lab *lab_of(const struct plan *plan)
{
	return plan->routing->lab;
}

/* Into how many parts of @least bytes or more so many words go, from 1 to @most. */
static uint32_t parts_for(uint64_t words, uint64_t least, uint32_t most)
{
	return MAX(MIN(words * WORD_BYTES / least, most), 1);
}

static struct cut cut_into(uint32_t channels, uint64_t span_words, uint32_t slices)
{
	return (struct cut){ channels, slices, howmany(span_words, slices) };
}

/* One ring fills the links to a switch. */
static struct cut ring_cut(const struct plan *plan, uint64_t chunk_words)
{
	const struct team *team = plan->team;
	uint32_t most = team->servers > 1 ? team->head_count : 1;
	uint32_t channels = parts_for(chunk_words, lab_of(plan)->options.payload,
				      team->has_bridges ? MAX(most, 2) : most);
	uint64_t words = howmany(chunk_words, channels);

	return cut_into(channels, words, parts_for(words, RING_SLICE_BYTES, RING_SLICES));
}

/* No slice is more than an aggregator's slot holds. */
static struct cut hierarchy_cut(const struct plan *plan, uint64_t chunk_words)
{
	const struct algorithm_spec *spec = &algorithm_specs[plan->op.algorithm];
	uint32_t trees = spec->across == ACROSS_TREES ? 2 : 1, channels = plan->team->gpus, slices;
	uint64_t words = chunk_words;

	if (plan->op.kind == ALL_REDUCE) {
		words = tensor_words(&plan->op);
		channels = trees * parts_for(words / trees,
					     spec->inside == INSIDE_CHAIN ?
						     lab_of(plan)->options.payload :
						     WORD_BYTES,
					     plan->team->head_count);
		words = howmany(words, channels);
	}
	slices = parts_for(words, SLICE_BYTES, SLICES);
	if (plan->op.algorithm != TREE)
		slices = MAX(slices,
			     howmany(words, lab_of(plan)->aggregation.segment_bytes / WORD_BYTES));
	return cut_into(channels, words, slices);
}

static struct cut cut_of(const struct plan *plan)
{
	const struct operation *op = &plan->op;
	uint64_t chunk_words = howmany(tensor_words(op), op->kind == SEND ? 1 : op->ranks);

	if (op->algorithm == RING)
		return ring_cut(plan, chunk_words);
	if (op->algorithm == PAT)
		return cut_into(1, chunk_words,
				parts_for(chunk_words, SLICE_BYTES, 4 * RING_SLICES));
	if (op->algorithm == DIRECT)
		return cut_into(1, chunk_words, 1);
	return hierarchy_cut(plan, chunk_words);
}

/* It leaves out the few flows between the network's aggregators. */
struct plan_size plan_estimate(const struct plan *plan)
{
	const struct operation *op = &plan->op;
	const struct cut cut = cut_of(plan);
	uint64_t n = op->ranks, servers = plan->team->servers, flows = n * (n - 1), steps = 1;
	uint64_t half =
		n - 1 + algorithm_reduces_in_network(op->algorithm, plan->team) +
		(algorithm_specs[op->algorithm].inside == INSIDE_NVSWITCH ? 2 * servers : 0);

	if (op->kind == SEND) {
		flows = 1;
	} else if (op->algorithm == RING) {
		flows = n * cut.channels;
		steps = (op->kind == ALL_REDUCE ? 2 : 1) * (n - 1);
	} else if (op->algorithm == DIRECT && !lab_of(plan)->servers.count) {
		flows += n * (servers - 1) * (plan->team->gpus - 1);
	} else if (algorithm_specs[op->algorithm].inside) {
		flows = op->kind == ALL_REDUCE ? 2 * half * MIN(cut.channels, tensor_words(op)) :
						 (half + (servers > 1)) * n;
	}
	return (struct plan_size){ flows, flows * steps * cut.slices };
}

/* The operation's are the most flows that a slice goes through, one after the other. */
static void find_stages(struct plan *plan)
{
	uint32_t *stages = plan->stages = checked(calloc(plan->count, sizeof(*stages)));

	plan->op.stages = 0;
	for (size_t i = 0; i < plan->count; i++) {
		const struct wait *waits = &plan->waits[plan->flows[i].first_wait];

		for (uint32_t k = 0; k < plan->flows[i].wait_count; k++)
			if (!waits[k].lag)
				stages[i] = MAX(stages[i], stages[waits[k].flow] + 1);
		plan->op.stages = MAX(plan->op.stages, stages[i] + 1);
	}
}

/* As if the lab had no other collective; see aggregation_share_slots(). */
static void give_slots(const struct builder *b)
{
	const struct plan *plan = b->plan;

	for (struct wait *wait = plan->waits; wait < plan->waits + plan->wait_count; wait++) {
		uint32_t index = wait->aggregator == NONE ?
					 NONE :
					 b->ends[wait->aggregator] - 1 - plan->op.ranks;

		if (index != NONE)
			wait->lag = MAX(lab_of(plan)->aggregation.slots /
						plan->aggregators[index].trees,
					1);
	}
}

int plan_make(struct plan *plan, struct error *err)
{
	size_t nodes = lab_of(plan)->node_count;
	struct builder b = { .plan = plan,
			     .cut = cut_of(plan),
			     .last_input = checked(calloc(nodes, sizeof(*b.last_input))),
			     .ends = checked(calloc(nodes, sizeof(*b.ends))) };
	int ret = 0;

	plan->op.aggregators = 0;
	plan->op.slices = b.cut.slices;
	if (plan->op.algorithm == RING)
		pattern_ring(&b);
	else if (plan->op.algorithm == PAT)
		pattern_pat(&b);
	else if (plan->op.algorithm == DIRECT)
		pattern_direct(&b);
	else
		ret = pattern_hierarchy(&b, err);
	if (!ret) {
		give_slots(&b);
		find_stages(plan);
	}
	free(b.ends);
	free(b.earlier_input);
	free(b.last_input);
	return ret;
}

void plan_free(struct plan *plan)
{
	free(plan->flows);
	free(plan->stages);
	free(plan->waits);
	free(plan->aggregators);
}

/* An aggregator works at its link's pace, and the launch of NVLS covers all of its steps. */
static uint64_t delay_of(const struct plan *plan, const struct flow *flow)
{
	const struct node *src = &lab_of(plan)->nodes[flow->src],
			  *dst = &lab_of(plan)->nodes[flow->dst];

	if (src->is_aggregator || (dst->is_aggregator && dst->in_server))
		return 0;
	if (plan->step_ns != PROTOCOL_STEP)
		return plan->step_ns;
	if (src->in_server && src->server != dst->server)
		return algorithm_specs[plan->op.algorithm].network_step_ns[plan->op.protocol];
	return protocol_specs[plan->op.protocol].step_ns;
}

void plan_set_protocol(struct plan *plan, enum protocol protocol)
{
	struct operation *op = &plan->op;

	op->protocol = protocol;
	op->launch_ns = lab_of(plan)->servers.count && plan->step_ns == PROTOCOL_STEP ?
				algorithm_specs[op->algorithm].launch_ns[protocol] :
				0;
	for (struct flow *flow = plan->flows; flow < plan->flows + plan->count; flow++) {
		flow->burst_bytes = WORD_BYTES * howmany(flow->data.slice * 128,
							 protocol_specs[protocol].data_bytes);
		flow->bytes = flow->burst_bytes * plan_messages(plan);
		flow->delay_ns = delay_of(plan, flow);
	}
}
