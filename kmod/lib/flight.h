/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_FLIGHT_H
#define ROCE_FLIGHT_H

/*
 * The bytes of one flow that await feedback. Packets may overtake each other, and either they or
 * their feedback may be lost, but nothing is kept for a single packet. Instead time is cut into
 * epochs. When one ends, what is left of the one before it is given up.
 */

#include "lib/base.h"

struct roce_flight {
	u64 earlier_ns, current_ns;	/* when the last two epochs began */
	u64 earlier_bytes, current_bytes;
	u64 rtt_ns;			/* the last that was measured */
};

static inline u64 roce_flight_bytes(const struct roce_flight *flight)
{
	return flight->earlier_bytes + flight->current_bytes;
}

static inline u64 roce_flight_deadline(const struct roce_flight *flight, u64 timeout_ns)
{
	return flight->current_ns + max(timeout_ns, 2 * flight->rtt_ns);
}

/* Return the bytes that are given up. */
static inline u64 roce_flight_next_epoch(struct roce_flight *flight, u64 now)
{
	u64 lost = flight->earlier_bytes;

	flight->earlier_ns = flight->current_ns;
	flight->earlier_bytes = flight->current_bytes;
	flight->current_ns = now;
	flight->current_bytes = 0;
	return lost;
}

static inline void roce_flight_take(u64 *first, u64 *second, u64 bytes)
{
	u64 part = min(*first, bytes);

	*first -= part;
	*second -= min(*second, bytes - part);
}

/* A trimmed packet has lost its time, and is taken for the oldest. That may be set right later. */
static inline void roce_flight_trimmed(struct roce_flight *flight, u32 bytes)
{
	roce_flight_take(&flight->earlier_bytes, &flight->current_bytes, bytes);
}

static inline void roce_flight_answered(struct roce_flight *flight, u32 bytes, u64 sent_ns)
{
	if (sent_ns >= flight->current_ns)
		roce_flight_take(&flight->current_bytes, &flight->earlier_bytes, bytes);
	else if (sent_ns >= flight->earlier_ns)
		roce_flight_take(&flight->earlier_bytes, &flight->current_bytes, bytes);
}

#endif /* ROCE_FLIGHT_H */
