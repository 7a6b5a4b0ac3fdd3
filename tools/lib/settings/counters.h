/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_COUNTERS_H
#define ROCE_COUNTERS_H

#include <linux/sch_roce.h>

#include "lib/text/units.h"

#define COUNTER_ALWAYS 1 /* text shows the others only when they are not zero */
#define COUNTER_LEVEL 2 /* it is no count: it can go down, or it is a peak */
#define COUNTER_PEAK 4

/* One row drives netlink, text, JSON, metrics and help. A table ends with a NULL name. */
struct counter_spec {
	const char *name;
	unsigned int attr;
	enum unit unit;
	unsigned int flags;
	const char *help;
};

extern const struct counter_spec port_counters[];
extern const struct counter_spec queue_counters[];
extern const struct counter_spec switch_counters[];
extern const struct counter_spec wire_counters[];

const char *counter_name(const struct counter_spec *table, unsigned int attr);

/* Indexed by attribute. */
struct counters {
	uint64_t value[64];
};

void counters_add(struct counters *sum, const struct counters *more,
		  const struct counter_spec *table);

#define ALL_QUEUES (BIT(ROCE_QUEUES) - 1)

#define for_each_queue(queue, mask) \
	for (unsigned int(queue) = 0; (queue) < ROCE_QUEUES; (queue)++) \
		if ((mask)&BIT(queue))

#endif /* ROCE_COUNTERS_H */
