/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_COLLECTIVE_BUILDER_H
#define ROCELAB_COLLECTIVE_BUILDER_H

#include "model/collective/plan.h"

/*
 * What the patterns make a plan with. They take one span of the data at a time, and say who sends
 * it to whom. A flow then waits for all that has brought its sender that span.
 *
 * An end of a flow is a rank, or from the number of ranks on an aggregator.
 */

/* Some words of each rank's data. */
struct span {
	uint64_t first, count;
};

/* The channels that the data is shared among, and the slices of each span. */
struct cut {
	uint32_t channels, slices;
	uint64_t slice_words;
};

struct builder {
	struct plan *plan;
	struct cut cut;

	/* Of the present span. */
	struct span span;
	uint32_t channel, first_flow;

	uint32_t *
		last_input; /* by end, plus one: the last flow to it, which may be an older span's */
	uint32_t *
		earlier_input; /* by flow, plus one: the one before it that the receiver adds it to */
	uint32_t *ends; /* by node, plus one: of aggregators */
};

enum arrival {
	COPY,
	ADD
};

void builder_begin(struct builder *b, uint32_t channel, struct span span);
/* Return the new flow, which is good until the next. */
struct flow *builder_send(struct builder *b, uint32_t from, uint32_t to, enum arrival arrival);
/* Of the flow that was made last. */
void builder_wait(struct builder *b, uint32_t flow, uint32_t lag);
void builder_end(struct builder *b);
uint32_t builder_aggregator(struct builder *b, uint32_t host);

static inline struct span part_of(struct span whole, uint64_t index, uint64_t parts)
{
	uint64_t from = whole.count * index / parts;

	return (struct span){ whole.first + from, whole.count * (index + 1) / parts - from };
}

/* flat.c: the patterns in which all ranks are alike. */
void pattern_ring(struct builder *b);
void pattern_pat(struct builder *b);
void pattern_direct(struct builder *b);

/* hierarchy.c: those that work inside the servers, and then across them. */
int pattern_hierarchy(struct builder *b, struct error *err);

#endif /* ROCELAB_COLLECTIVE_BUILDER_H */
