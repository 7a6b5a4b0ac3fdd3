/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_QUEUE_PAIRS_H
#define ROCELAB_QUEUE_PAIRS_H

#include "run/run.h"

/* The queue pairs of other people's programs, as their packets show them. All zeros is none. */
struct queue_pair_index {
	void *tree;
};

/* Count a RoCEv2 frame that has reached a host, from its headers up to the end of the BTH. */
void queue_pairs_count(struct queue_pair_index *index, struct run *run, const uint8_t *frame,
		       uint32_t src, uint32_t dst, uint64_t model_ns);
void queue_pairs_close(struct queue_pair_index *index);

#endif /* ROCELAB_QUEUE_PAIRS_H */
