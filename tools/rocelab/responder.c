// SPDX-License-Identifier: GPL-2.0
/* The receiving side of a reliable connection. It takes packets only in order. */

#include <string.h>

#include "packet.h"

/* One that cannot be sent is lost, and the protocol deals with that. */
static void answer(struct connection *c, uint8_t syndrome, uint64_t index)
{
	uint64_t messages = c->expected / MESSAGE_PACKETS + (c->expected == c->packets);
	uint8_t aeth[4] = { syndrome }, bytes[ACK_BYTES];
	struct frame frame;

	put_be(aeth + 1, 3, messages);
	frame_build(&frame, &c->ack, ACKNOWLEDGE, c->first_psn + index, false, aeth);
	memcpy(mempcpy(bytes, frame.head, ACK_BYTES - sizeof(frame.icrc)), frame.icrc,
	       sizeof(frame.icrc));
	sendto(c->engine->ack_fd, bytes, sizeof(bytes), 0, (struct sockaddr *)&c->back,
	       sizeof(c->back));
}

void responder_receive(struct connection *c, const uint8_t *frame)
{
	int32_t ahead = psn_distance(c, get_be24(frame + BTH_AT + 9), c->expected);
	struct run *run = c->engine->run;

	if (ahead > 0) {
		if (!c->nak_sent) {
			run->outcome->gaps++;
			answer(c, SYNDROME_NAK, c->expected);
		}
		c->nak_sent = true;
		return;
	}
	if (!ahead) {
		run_deliver(run, c->flow, connection_payload(c, c->expected++));
		c->nak_sent = false;
	}
	if (frame[BTH_AT + 8] & ACK_REQUEST)
		answer(c, SYNDROME_ACK, c->expected - 1);
}
