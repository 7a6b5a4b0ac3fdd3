// SPDX-License-Identifier: GPL-2.0
/* Each flow counts the waits that hold its next message back, so an arrival costs the same for any number. */

#include <stdlib.h>

#include "run/dependencies.h"

/* In messages. */
struct readiness {
	uint32_t allowed, released, arrived, acknowledged;
	uint32_t unmet; /* waits; 0 if no message is held back by one */
	uint32_t first_waiter; /* a list of the lab's waits for this flow, each plus one */
};

/* By wait. */
struct waiter_of_flow {
	uint32_t flow, next;
};

void dependencies_init(struct dependencies *d)
{
	const struct lab *lab = d->lab;

	d->flows = checked(calloc(lab->flow_count + 1, sizeof(*d->flows)));
	d->waiters = checked(calloc(lab->wait_count + 1, sizeof(*d->waiters)));
	for (uint32_t flow = lab->flow_count; flow--;) {
		for (uint32_t i = 0; i < lab->flows[flow].wait_count; i++) {
			uint32_t wait = lab->flows[flow].first_wait + i;
			uint32_t *first = &d->flows[lab->waits[wait].flow].first_waiter;

			d->waiters[wait] = (struct waiter_of_flow){ .flow = flow, .next = *first };
			*first = wait + 1;
		}
	}
}

void dependencies_free(struct dependencies *d)
{
	free(d->flows);
	free(d->waiters);
}

/* The waiter's messages that a wait lets go. */
static uint64_t lets_go(const struct dependencies *d, const struct wait *wait)
{
	const struct readiness *other = &d->flows[wait->flow];

	return (uint64_t)(wait->for_ack ? other->acknowledged : other->arrived) + wait->lag;
}

static void advance(struct dependencies *d, uint32_t index, uint64_t model_ns)
{
	const struct flow *flow = &d->lab->flows[index];
	struct readiness *own = &d->flows[index];

	while (!own->unmet && own->released < own->allowed) {
		for (uint32_t i = 0; i < flow->wait_count; i++)
			own->unmet +=
				lets_go(d, &d->lab->waits[flow->first_wait + i]) <= own->released;
		if (!own->unmet) {
			own->released++;
			d->release(d, index, model_ns);
		}
	}
}

void dependencies_allow(struct dependencies *d, uint32_t flow, uint32_t messages, uint64_t model_ns)
{
	d->flows[flow].allowed += messages;
	advance(d, flow, model_ns);
}

/* All are counted before any goes on, since a flow can wait for another twice. */
static void tell_waiters(struct dependencies *d, uint32_t flow, bool of_ack, uint64_t model_ns)
{
	for (uint32_t at = d->flows[flow].first_waiter; at; at = d->waiters[at - 1].next) {
		struct readiness *waiter = &d->flows[d->waiters[at - 1].flow];
		const struct wait *wait = &d->lab->waits[at - 1];

		waiter->unmet -= waiter->unmet && wait->for_ack == of_ack &&
				 lets_go(d, wait) == waiter->released + 1ULL;
	}
	for (uint32_t at = d->flows[flow].first_waiter; at; at = d->waiters[at - 1].next)
		advance(d, d->waiters[at - 1].flow, model_ns);
}

void dependencies_arrived(struct dependencies *d, uint32_t flow, uint64_t model_ns)
{
	d->flows[flow].arrived++;
	tell_waiters(d, flow, false, model_ns);
}

void dependencies_acknowledged(struct dependencies *d, uint32_t flow, uint64_t model_ns)
{
	d->flows[flow].acknowledged = d->flows[flow].arrived;
	tell_waiters(d, flow, true, model_ns);
}
