// SPDX-License-Identifier: GPL-2.0
/*
 * Spraying by the sender. Switches do plain ECMP, so a packet's UDP port decides its path.
 *
 * Oblivious spraying goes through all values, in another order each time. REPS (Bonato et al.,
 * 2024) uses a value again if its packet came back unmarked, and otherwise tries a random one.
 * After a timeout it suspects a failure, and for a while keeps to the values that have worked.
 */

#include <sys/param.h>

#include "run/rc/entropy.h"

#define VALUES (1 << ENTROPY_BITS)
#define FREEZE_NS (10 * MILLISECOND_NS)
#define EXPLORED_PACKETS 16

void entropy_init(struct entropy_source *source, const struct lab *lab, uint32_t flow)
{
	*source = (struct entropy_source){ lab, (uint64_t)flow << 40 };
}

static uint8_t draw(struct entropy_source *source)
{
	return lab_random(source->lab, STREAM_ENTROPY, source->draws++) % VALUES;
}

static uint8_t good_before(const struct entropy_source *source, unsigned int count)
{
	return source->good[(source->head + REPS_SLOTS - count) % REPS_SLOTS];
}

uint8_t entropy_next(struct entropy_source *source)
{
	if (source->lab->options.entropy == ENTROPY_OBLIVIOUS) {
		if (source->turn % VALUES == 0)
			source->mask = draw(source);
		return (source->turn++ ^ source->mask) % VALUES;
	}
	if (source->exploring) {
		source->exploring--;
		return draw(source);
	}
	if (source->fresh)
		return good_before(source, source->fresh--);
	if (source->thaw_ns && source->stored)
		return good_before(source, source->turn++ % source->stored + 1);
	return draw(source);
}

void entropy_was_good(struct entropy_source *source, uint8_t value, uint64_t now)
{
	if (source->thaw_ns && now > source->thaw_ns) {
		source->thaw_ns = source->stored = source->fresh = 0;
		source->exploring = EXPLORED_PACKETS;
	}
	source->good[source->head] = value;
	source->head = (source->head + 1) % REPS_SLOTS;
	source->stored = MIN(source->stored + 1, REPS_SLOTS);
	source->fresh = MIN(source->fresh + 1, REPS_SLOTS);
}

void entropy_timed_out(struct entropy_source *source, uint64_t now)
{
	if (!source->thaw_ns && !source->exploring)
		source->thaw_ns = now + FREEZE_NS;
}
