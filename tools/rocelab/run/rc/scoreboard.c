// SPDX-License-Identifier: GPL-2.0
/* The requester's record for selective recovery. Each step takes constant time. */

#include <stdlib.h>

#include "run/rc/scoreboard.h"

#define LEAST_SIZE 16

static struct sent_packet *at(const struct scoreboard *board, uint64_t index)
{
	return &board->ring[index & (board->size - 1)];
}

struct sent_packet *scoreboard_find(const struct scoreboard *board, uint64_t index)
{
	if (index < board->first || index >= board->end || at(board, index)->state == ACKNOWLEDGED)
		return NULL;
	return at(board, index);
}

uint64_t scoreboard_next(const struct scoreboard *board, enum packet_state state, uint64_t index)
{
	if (index != NO_PACKET)
		return at(board, index)->next;
	return board->lists[state].count ? board->lists[state].head : NO_PACKET;
}

static void leave_list(struct scoreboard *board, uint64_t index)
{
	const struct sent_packet *packet = at(board, index);
	__typeof__(*board->lists) *list = &board->lists[packet->state];

	*(packet->previous == NO_PACKET ? &list->head : &at(board, packet->previous)->next) =
		packet->next;
	*(packet->next == NO_PACKET ? &list->tail : &at(board, packet->next)->previous) =
		packet->previous;
	list->count--;
}

static void join_list(struct scoreboard *board, uint64_t index, enum packet_state state)
{
	__typeof__(*board->lists) *list = &board->lists[state];
	struct sent_packet *packet = at(board, index);

	packet->state = state;
	packet->previous = list->count ? list->tail : NO_PACKET;
	packet->next = NO_PACKET;
	*(list->count++ ? &at(board, list->tail)->next : &list->head) = index;
	list->tail = index;
}

static void double_ring(struct scoreboard *board)
{
	const struct scoreboard old = *board;

	board->size = old.size ? 2 * old.size : LEAST_SIZE;
	board->ring = checked(calloc(board->size, sizeof(*board->ring)));
	for (uint64_t index = old.first; index < old.end; index++)
		*at(board, index) = *at(&old, index);
	free(old.ring);
}

void scoreboard_sent(struct scoreboard *board, uint64_t index, uint8_t entropy, uint64_t now)
{
	uint8_t attempt = 0;

	if (index < board->end) {
		leave_list(board, index);
		attempt = at(board, index)->attempt + 1;
	} else {
		if (board->end - board->first == board->size)
			double_ring(board);
		board->end++;
	}
	*at(board, index) =
		(struct sent_packet){ .sent_ns = now, .attempt = attempt, .entropy = entropy };
	join_list(board, index, IN_FLIGHT);
}

void scoreboard_lose(struct scoreboard *board, uint64_t index)
{
	leave_list(board, index);
	join_list(board, index, LOST);
}

void scoreboard_lose_before(struct scoreboard *board, uint64_t index, uint64_t margin_ns)
{
	uint64_t oldest;

	while ((oldest = board->lists[IN_FLIGHT].head) != index &&
	       at(board, oldest)->sent_ns + margin_ns <= at(board, index)->sent_ns)
		scoreboard_lose(board, oldest);
}

void scoreboard_acknowledge(struct scoreboard *board, uint64_t index)
{
	leave_list(board, index);
	at(board, index)->state = ACKNOWLEDGED;
	while (board->first < board->end && at(board, board->first)->state == ACKNOWLEDGED)
		board->first++;
}
