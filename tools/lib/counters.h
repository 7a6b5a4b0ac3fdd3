/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_COUNTERS_H
#define ROCE_COUNTERS_H

#include <linux/sch_roce.h>

#include "units.h"

/* One row drives netlink, text, JSON and help. A table ends with a NULL name. */
struct counter_spec {
	const char *name;
	unsigned int attr;
	enum unit unit;
	bool always; /* text shows the others only when they are not zero */
	const char *help;
};

extern const struct counter_spec port_counters[];
extern const struct counter_spec queue_counters[];

/* Indexed by attribute. */
struct counters {
	uint64_t value[64];
};

#endif /* ROCE_COUNTERS_H */
