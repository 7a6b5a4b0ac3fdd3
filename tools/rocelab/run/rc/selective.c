// SPDX-License-Identifier: GPL-2.0
/*
 * The requester's part of selective recovery, after IRN (Mittal et al., SIGCOMM 2018): only what
 * was lost is sent again. A packet is lost when it comes back trimmed; when one that was sent after
 * it has arrived, which under spraying must be much later; or when nothing arrives for a timeout.
 */

#include "run/rc/rc.h"

unsigned int selective_choose(struct connection *c, uint64_t limit, struct transmission *chosen,
			      unsigned int most)
{
	const struct scoreboard *board = &c->selective->board;
	bool sprays = c->engine->run->lab->options.entropy != ENTROPY_FLOW;
	uint64_t lost = scoreboard_next(board, LOST, NO_PACKET), next = c->next;
	unsigned int count;

	for (count = 0; count < most && (lost != NO_PACKET || next < limit); count++) {
		if (lost != NO_PACKET) {
			chosen[count] =
				(struct transmission){ lost,
						       scoreboard_find(board, lost)->attempt + 1 };
			lost = scoreboard_next(board, LOST, lost);
		} else {
			chosen[count] = (struct transmission){ next++ };
		}
		chosen[count].entropy = sprays ? entropy_next(&c->selective->entropy) : 0;
	}
	return count;
}

void selective_sent(struct connection *c, const struct transmission *sent, unsigned int count)
{
	uint64_t now = run_now_ns(c->engine->run);

	for (const struct transmission *one = sent; one < sent + count; one++) {
		c->engine->run->outcome->retransmits += one->index < c->next;
		scoreboard_sent(&c->selective->board, one->index, one->entropy, now);
		c->highest = c->next = c->selective->board.end;
		c->selective->was_drained = false;
	}
}

/* A marked packet is acknowledged at once, so one that only a later ACK covers was not marked. */
static bool acknowledge(struct connection *c, uint64_t index, bool marked)
{
	const struct sent_packet *packet = scoreboard_find(&c->selective->board, index);

	if (!packet)
		return false;
	if (!marked && c->engine->run->lab->options.entropy == ENTROPY_REPS)
		entropy_was_good(&c->selective->entropy, packet->entropy,
				 run_model_now_ns(c->engine->run));
	scoreboard_acknowledge(&c->selective->board, index);
	return true;
}

bool selective_receive(struct connection *c, const uint8_t *frame)
{
	struct scoreboard *board = &c->selective->board;
	uint64_t arrived = c->acked + psn_distance(c, get_be24(frame + BTH_AT + 9), c->acked) + 1;
	uint64_t own = c->acked + psn_distance(c, get_be24(frame + AETH_AT + 1), c->acked);
	uint32_t map = (uint32_t)frame[MAP_AT] << 24 | get_be24(frame + MAP_AT + 1);
	const struct sent_packet *packet = scoreboard_find(board, own);
	bool is_latest = packet && packet->state == IN_FLIGHT &&
			 !((packet->attempt ^ frame[FLAGS_AT]) & FLAG_ATTEMPT);
	bool gains = false;

	for (uint64_t index = board->first; index < arrived && arrived <= board->end; index++)
		gains |= index != own && acknowledge(c, index, false);
	for (uint32_t rest = map & ~1U; rest; rest &= rest - 1) {
		if (own - __builtin_ctz(rest) < board->first)
			break;
		gains |= acknowledge(c, own - __builtin_ctz(rest), false);
	}

	if (is_latest && !(map & 1))
		scoreboard_lose(board, own);
	else if (is_latest)
		scoreboard_lose_before(board, own, c->engine->sprays ? c->engine->timeout_ns : 0);
	if (map & 1)
		gains |= acknowledge(c, own, frame[FLAGS_AT] & FLAG_MARKED);
	if (gains || is_latest)
		c->selective->next_retry = 0;
	return gains || is_latest;
}

/* Packets that wait in their own port are not lost. Each further timeout takes twice as long. */
bool selective_tick(struct connection *c)
{
	struct selective *selective = c->selective;
	uint64_t oldest = scoreboard_next(&selective->board, IN_FLIGHT, NO_PACKET);
	bool drained = !c->tx || c->engine->nic->queue_is_empty(c->engine->nics, c->tx);
	bool has_waited = !c->tx || selective->was_drained;

	selective->was_drained = drained;
	if (!drained || !has_waited || c->retries < selective->next_retry || oldest == NO_PACKET)
		return false;

	selective->next_retry = 2 * c->retries + 1;
	scoreboard_lose(&selective->board, oldest);
	entropy_timed_out(&selective->entropy, run_model_now_ns(c->engine->run));
	return true;
}
