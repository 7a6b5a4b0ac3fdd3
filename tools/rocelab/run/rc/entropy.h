/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_ENTROPY_H
#define ROCELAB_ENTROPY_H

#include "model/lab.h"

#define REPS_SLOTS 8

/* How a sender chooses each packet's path: by a value that becomes part of its UDP port. */
struct entropy_source {
	const struct lab *lab;
	uint64_t draws; /* its place in the lab's random numbers */
	uint8_t turn, mask;

	uint8_t good[REPS_SLOTS]; /* a ring; the last ->fresh of them have not been used again */
	uint8_t head, stored, fresh;
	uint8_t exploring; /* so many more are random */
	uint64_t thaw_ns; /* 0 unless it is frozen */
};

void entropy_init(struct entropy_source *source, const struct lab *lab, uint32_t flow);
uint8_t entropy_next(struct entropy_source *source);

/* Times are modelled. */
void entropy_was_good(struct entropy_source *source, uint8_t value, uint64_t now);
void entropy_timed_out(struct entropy_source *source, uint64_t now);

#endif /* ROCELAB_ENTROPY_H */
