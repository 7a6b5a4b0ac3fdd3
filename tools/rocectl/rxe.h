/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_RXE_H
#define ROCE_RXE_H

#include "rocectl.h"

enum rxe_counter {
	RXE_RETRANSMITS,
	RXE_TIMEOUTS,
	RXE_SEQUENCE_NAKS,
	RXE_DUPLICATES,
	RXE_OUT_OF_SEQUENCE,
	RXE_COUNTERS,
};

extern const struct counter_spec rxe_counters[];

/* The Soft-RoCE device on a port. */
struct rxe {
	char name[64];
	uint32_t index;
	struct counters counters;
};

bool rxe_read(struct context *ctx, const struct port *port, struct rxe *rxe);
void rxe_write_note(const struct rxe *rxe, uint8_t *bytes);
void rxe_subtract_note(struct rxe *rxe, const uint8_t *bytes);

#endif /* ROCE_RXE_H */
