// SPDX-License-Identifier: GPL-2.0
/* From who sends what to whom, to flows and what they wait for. */

#include <stdlib.h>

#include "model/collective/builder.h"
#include "model/collective/tensors.h"
#include "model/server.h"

void builder_begin(struct builder *b, uint32_t channel, struct span span)
{
	b->span = span;
	b->channel = channel;
	b->first_flow = b->plan->count;
}

uint32_t builder_aggregator(struct builder *b, uint32_t host)
{
	struct plan *plan = b->plan;

	if (!b->ends[host]) {
		APPEND(plan->aggregators, plan->op.aggregators,
		       (struct plan_aggregator){ .host = host });
		b->ends[host] = plan->op.ranks + plan->op.aggregators;
	}
	return b->ends[host] - 1;
}

static uint32_t host_of(const struct plan *plan, uint32_t end)
{
	return end < plan->op.ranks ? plan->team->hosts[end] :
				      plan->aggregators[end - plan->op.ranks].host;
}

void builder_wait(struct builder *b, uint32_t flow, uint32_t lag)
{
	struct plan *plan = b->plan;

	APPEND(plan->waits, plan->wait_count,
	       (struct wait){ .flow = flow, .lag = lag, .aggregator = NONE });
	plan->flows[plan->count - 1].wait_count++;
}

/* Sums and results have connections of their own, or a result would queue behind all later sums. */
struct flow *builder_send(struct builder *b, uint32_t from, uint32_t to, enum arrival arrival)
{
	struct plan *plan = b->plan;
	struct flow flow = { .src = host_of(plan, from),
			     .dst = host_of(plan, to),
			     .connection = 2 * b->channel + (arrival == ADD),
			     .first_wait = plan->wait_count,
			     .data = { .from = tensor_at(&plan->op, from, REGION_DATA),
				       .to = tensor_at(&plan->op, to, REGION_DATA),
				       .first = b->span.first,
				       .count = b->span.count,
				       .slice = b->cut.slice_words,
				       .steps = 1,
				       .adding_steps = arrival == ADD } };

	server_choose_ends(plan->routing->lab, &flow);
	b->earlier_input = grow(b->earlier_input, plan->count, sizeof(*b->earlier_input));
	b->earlier_input[plan->count] = arrival == ADD ? b->last_input[to] : 0;
	APPEND(plan->flows, plan->count, flow);

	for (uint32_t input = b->last_input[from]; input > b->first_flow;
	     input = b->earlier_input[input - 1])
		builder_wait(b, input - 1, 0);
	b->last_input[to] = plan->count;

	/* For a slot. builder_end() finds the flow that frees it. */
	if (to >= plan->op.ranks) {
		builder_wait(b, NONE, 0);
		plan->waits[plan->wait_count - 1].aggregator = flow.dst;
	}
	return &plan->flows[plan->count - 1];
}

/* The last flow from an aggregator back to the sender of @flow; or if that gets no result, to anyone. */
static uint32_t answer_to(const struct plan *plan, const uint32_t *answers, size_t count,
			  const struct flow *flow)
{
	uint32_t last = NONE;

	while (count--) {
		const struct flow *answer = &plan->flows[answers[count]];

		if (answer->src == flow->dst && answer->dst == flow->src)
			return answers[count];
		if (answer->src == flow->dst && last == NONE)
			last = answers[count];
	}
	return last;
}

void builder_end(struct builder *b)
{
	struct plan *plan = b->plan;
	uint32_t *answers = NULL;
	size_t count = 0;

	for (uint32_t i = b->first_flow; i < plan->count; i++)
		if (b->ends[plan->flows[i].src])
			APPEND(answers, count, i);
	for (uint32_t i = b->first_flow; i < plan->count; i++) {
		const struct flow *flow = &plan->flows[i];
		uint32_t end = b->ends[flow->dst];

		if (!end)
			continue;
		plan->waits[flow->first_wait + flow->wait_count - 1].flow =
			answer_to(plan, answers, count, flow);
		plan->aggregators[end - 1 - plan->op.ranks].trees +=
			b->last_input[end - 1] == i + 1;
	}
	free(answers);
}
