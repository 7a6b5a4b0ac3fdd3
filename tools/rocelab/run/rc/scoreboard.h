/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_SCOREBOARD_H
#define ROCELAB_SCOREBOARD_H

#include "lib/base/util.h"

#define NO_PACKET UINT64_MAX

enum packet_state {
	IN_FLIGHT,
	LOST, /* and not yet sent again */
	ACKNOWLEDGED
};

struct sent_packet {
	uint64_t previous, next; /* in its state's list */
	uint64_t sent_ns;
	uint8_t state, attempt, entropy;
};

/* What has become of each packet from the first that is not acknowledged. Zeros are none. */
struct scoreboard {
	struct sent_packet *ring;
	uint64_t size, first, end;
	/* Those in flight, in the order of sending; and those that are lost. */
	struct {
		uint64_t head, tail, count;
	} lists[ACKNOWLEDGED];
};

/* NULL unless it has been sent and is not acknowledged. */
struct sent_packet *scoreboard_find(const struct scoreboard *board, uint64_t index);
/* The first of a list, with NO_PACKET for @index; or the next after @index. */
uint64_t scoreboard_next(const struct scoreboard *board, enum packet_state state, uint64_t index);

/* It is a new packet, which is ->end, or a lost one. */
void scoreboard_sent(struct scoreboard *board, uint64_t index, uint8_t entropy, uint64_t now);
void scoreboard_lose(struct scoreboard *board, uint64_t index);
/* The packets in flight that were sent before this one, and at least @margin_ns before. */
void scoreboard_lose_before(struct scoreboard *board, uint64_t index, uint64_t margin_ns);
void scoreboard_acknowledge(struct scoreboard *board, uint64_t index);

#endif /* ROCELAB_SCOREBOARD_H */
