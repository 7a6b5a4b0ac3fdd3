// SPDX-License-Identifier: GPL-2.0
/*
 * The receiving side of a reliable connection. It takes packets in order, unless each is a
 * WRITE Only or recovery is selective.
 */

#include "run/rc/rc.h"

/* One that cannot be sent is lost, and the protocol deals with that. */
static void answer(struct connection *c, uint8_t syndrome, uint64_t index)
{
	const struct rc_engine *engine = c->engine;
	uint8_t aeth[4] = { syndrome };
	struct frame frame;

	put_be(aeth + 1, 3, c->placed ? c->expected : c->forgotten + c->arrived);
	frame_build(&frame, &c->ack, ACKNOWLEDGE, c->first_psn + index, false, aeth);
	engine->nic->send_ack(engine->nics, c->dst_port, &frame);
	if (syndrome != SYNDROME_ACK || engine->window)
		c->answer_late_ns = engine->nic->rx_delay_ns(engine->nics);
}

/* Take the next packet in order. Return whether it completes a message. */
static bool advance(struct connection *c)
{
	const struct send_entry *entry = &c->queue.entries[c->arrived];
	bool completes = c->expected + 1 == entry->end;

	schedule_delivered(c->engine->run->schedule, entry->message.flow,
			   send_queue_bytes(&c->queue, entry, c->expected++));
	c->arrived += completes;
	return completes;
}

/* Return whether the packet had been placed. */
static bool exchange_placed(struct connection *c, uint64_t index, bool placed)
{
	uint64_t *word = &c->placed[index % PLACEMENT_PACKETS / 64], bit = BIT(index % 64);
	bool was = *word & bit;

	*word = placed ? *word | bit : *word & ~bit;
	return was;
}

static void receive_early(struct connection *c, int32_t ahead)
{
	struct outcome *outcome = c->engine->run->outcome;

	if (c->placed && ahead < PLACEMENT_PACKETS) {
		outcome->reordered += !exchange_placed(c, c->expected + ahead, true);
	} else if (!c->nak_sent) {
		outcome->gaps++;
		answer(c, SYNDROME_NAK, c->expected);
		c->nak_sent = true;
	}
}

static bool has_come(const struct connection *c, uint64_t index)
{
	return index < c->expected || (index < c->expected + PLACEMENT_PACKETS &&
				       c->placed[index % PLACEMENT_PACKETS / 64] & BIT(index % 64));
}

/* It goes back by the packet's own UDP port, and so is sprayed as that was. */
static void answer_selectively(struct connection *c, const uint8_t *cause, uint64_t index,
			       uint8_t syndrome)
{
	uint8_t extension[AETH_BYTES + MAP_PACKETS / 8] = { syndrome };
	const struct rc_engine *engine = c->engine;
	struct frame frame;
	uint32_t map = 0;

	for (unsigned int i = 0; i < MAP_PACKETS; i++) {
		if (index - i < c->expected) {
			map |= UINT32_MAX << i;
			break;
		}
		map |= (uint32_t)has_come(c, index - i) << i;
	}
	put_be(extension + 1, 3, c->first_psn + index);
	put_be(extension + AETH_BYTES, MAP_PACKETS / 8, map);
	if (frame_sport(cause) != frame_sport(c->ack.head))
		template_set_sport(&c->ack, frame_sport(cause));
	frame_build(&frame, &c->ack, ACKNOWLEDGE, c->first_psn + c->expected - 1, false, extension);
	frame.head[FLAGS_AT] =
		(cause[FLAGS_AT] & FLAG_ATTEMPT) | (frame_is_marked(cause) ? FLAG_MARKED : 0);
	engine->nic->send_ack(engine->nics, c->dst_port, &frame);
	c->answer_late_ns = engine->nic->rx_delay_ns(engine->nics);
}

/* On one path, a packet out of order shows a loss, which the requester must hear of at once. */
static void receive_selectively(struct connection *c, const uint8_t *frame, int32_t ahead)
{
	bool wants_ack = frame[BTH_AT + 8] & ACK_REQUEST || frame_is_marked(frame),
	     completes = false;
	struct outcome *outcome = c->engine->run->outcome;
	uint64_t index = c->expected + ahead;

	if (ahead >= PLACEMENT_PACKETS)
		return;
	if (frame_is_trimmed(frame) || has_come(c, index)) {
		answer_selectively(c, frame, index,
				   has_come(c, index) ? SYNDROME_COMPLETE : SYNDROME_TRIMMED);
		return;
	}

	exchange_placed(c, index, true);
	outcome->reordered += ahead > 0;
	outcome->gaps += ahead && !c->nak_sent;
	c->nak_sent = ahead;
	while (exchange_placed(c, c->expected, false))
		completes |= advance(c);

	/* The requester's window waits for the first missing packet. */
	wants_ack |= c->engine->sprays ? c->engine->run->lab->options.window_bytes && !ahead :
					 c->expected != index + 1;
	if (wants_ack || completes)
		answer_selectively(c, frame, index, completes ? SYNDROME_COMPLETE : SYNDROME_ACK);
}

/* A duplicate may be the sender's last retry, so its ACK must be noticed. */
void responder_receive(struct connection *c, const uint8_t *frame)
{
	int32_t ahead = psn_distance(c, get_be24(frame + BTH_AT + 9), c->expected);
	bool wants_ack = frame[BTH_AT + 8] & ACK_REQUEST, urgent = true;

	if (c->selective) {
		receive_selectively(c, frame, ahead);
		return;
	}
	/* With trim-nack off, it is no more than a loss. */
	if (frame_is_trimmed(frame))
		return;
	if (ahead > 0) {
		receive_early(c, ahead);
		return;
	}
	if (!ahead) {
		urgent = advance(c);
		c->nak_sent = false;
	}
	while (c->placed && exchange_placed(c, c->expected, false)) {
		urgent |= advance(c);
		wants_ack = true;
	}
	if (wants_ack)
		answer(c, urgent ? SYNDROME_COMPLETE : SYNDROME_ACK, c->expected - 1);
}
