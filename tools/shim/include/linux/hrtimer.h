/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_HRTIMER_H
#define SHIM_LINUX_HRTIMER_H

/* The virtual clock and its timers. No time passes while code runs. */

#include <linux/kernel.h>

#define HZ 250

extern u64 shim_clock_ns;

#define ktime_get_ns() (shim_clock_ns + 0)
#define nsecs_to_jiffies(ns) ((unsigned long)((ns) / (NSEC_PER_SEC / HZ)))
#define jiffies nsecs_to_jiffies(shim_clock_ns)
#define time_after(a, b) ((long)((b) - (a)) < 0)
#define time_after_eq(a, b) (!time_after(b, a))
#define time_in_range(a, low, high) (time_after_eq(a, low) && time_after_eq(high, a))

enum hrtimer_restart {
	HRTIMER_NORESTART
};

struct hrtimer {
	struct hrtimer *next, *prev; /* a ring; next is NULL while it is not queued */
	u64 fires_ns;
	u64 expires_ns; /* the end of its range */
	enum hrtimer_restart (*function)(struct hrtimer *timer);
	void (*prefetch)(const struct hrtimer *timer); /* optional */
	u32 slot;
};

/* Whether ->prefetch is called for timers that will soon fire. */
extern bool shim_timers_prefetch;

/* Times are absolute. A timer with a range fires at the start of it, or now if that has passed. */
void shim_timer_start(struct hrtimer *timer, u64 when_ns, u64 range_ns);
void hrtimer_cancel(struct hrtimer *timer);

#define hrtimer_setup(timer, callback, clock, mode) \
	(*(timer) = (struct hrtimer){ .function = (callback) })
#define hrtimer_start(timer, when, mode) shim_timer_start(timer, when, 0)
#define hrtimer_start_range_ns(timer, when, range, mode) shim_timer_start(timer, when, range)
#define hrtimer_is_queued(timer) ((timer)->next != NULL)
#define hrtimer_get_expires(timer) ((timer)->expires_ns)

#endif /* SHIM_LINUX_HRTIMER_H */
