/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_DEPENDENCIES_H
#define ROCELAB_DEPENDENCIES_H

#include "model/lab.h"

/* Which messages may go, by the lab's waits. */
struct dependencies {
	const struct lab *lab;
	/* It hears of each message once, and of a flow's in their order. */
	void (*release)(struct dependencies *dependencies, uint32_t flow, uint64_t model_ns);
	struct readiness *flows;
	struct waiter_of_flow *waiters;
};

/* The caller has set the first two fields. */
void dependencies_init(struct dependencies *dependencies);
void dependencies_free(struct dependencies *dependencies);

/* A flow may send so many more messages, as soon as they wait for nothing. */
void dependencies_allow(struct dependencies *dependencies, uint32_t flow, uint32_t messages,
			uint64_t model_ns);
/* A flow's next message has arrived; all of a flow has been acknowledged. */
void dependencies_arrived(struct dependencies *dependencies, uint32_t flow, uint64_t model_ns);
void dependencies_acknowledged(struct dependencies *dependencies, uint32_t flow, uint64_t model_ns);

#endif /* ROCELAB_DEPENDENCIES_H */
