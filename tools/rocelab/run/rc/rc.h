/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_RC_H
#define ROCELAB_RC_H

#include <sys/queue.h>

#include "run/rc/entropy.h"
#include "run/rc/frame.h"
#include "run/rc/scoreboard.h"
#include "run/schedule.h"
#include "run/send_queue.h"

/* An RDMA WRITE has at most this many packets. */
#define MESSAGE_PACKETS BIT(17)

/*
 * How far ahead of a gap a packet is placed. Past that, the gap is taken for a loss; and with
 * selective recovery, no packet is sent.
 */
#define PLACEMENT_PACKETS 8192

/* A connection's queue pairs are 2 + 2 * its first flow, at the sender, and the next number. */
#define FIRST_QPN 2

/* A connection hands its port so many packets at a time, and keeps up to twice that there. */
#define SEND_BATCH 8

/* One with no more than a batch and these bytes to send needs no TX queue of its own. */
#define SHORT_BYTES 8192

/* The requester's further state, with selective recovery. */
struct selective {
	struct scoreboard board;
	struct entropy_source entropy;
	bool was_drained; /* its port had none of its packets at the last tick of its timer */
	unsigned int next_retry; /* the tick at which it may send again */
};

/* One packet that is about to be sent. */
struct transmission {
	uint64_t index;
	uint8_t attempt, entropy;
};

/*
 * From its first message until all of its flows are over. Packets are counted from 0, and
 * times are on the backend's clock.
 */
struct connection {
	struct rc_engine *engine;
	uint32_t flow, first_psn;
	struct send_queue queue; /* in packets */
	size_t forgotten; /* messages that it no longer has */

	/* The requester */
	uint32_t src_port;
	struct tx_queue *tx; /* NULL while it has little to send */
	uint64_t tx_empty_ns; /* the soonest that the packets in it can all have left */
	struct route_header header;
	struct template middle;
	uint64_t frame_ns; /* of a full packet on its host's link */
	uint64_t next, highest, acked;
	size_t completed; /* messages */
	uint64_t bytes_left;
	uint64_t deadline_ns; /* NEVER with nothing unacknowledged */
	TAILQ_ENTRY(connection) by_deadline;
	unsigned int retries;
	struct selective *selective; /* or NULL */
	uint64_t round_end; /* it has waited a round trip when this many are acknowledged */

	/* The responder */
	uint32_t dst_port;
	struct template ack;
	uint64_t expected;
	size_t arrived; /* messages */
	uint64_t
		*placed; /* unless it needs order, a ring of bits for what is ahead of ->expected */
	bool nak_sent;
	uint64_t answer_late_ns; /* of the last ACK that the requester may be waiting for */
};

struct rc_engine {
	struct run *run;
	const struct nic_ops *nic;
	void *nics;
	struct connection **by_flow;
	TAILQ_HEAD(, connection) timed; /* those with a deadline, the earliest first */
	struct timer timeout;
	uint32_t *tx_queues_in_use; /* by node */
	uint64_t window, timeout_ns;
	bool write_only;
	bool sprays; /* packets may overtake each other without a loss */
};

/* For the backend. Of @frame, no more is read than the headers up to the end of an ACK's map. */
int rc_receive(struct rc_engine *engine, const uint8_t *frame, struct error *err);
int rc_on_writable(struct tx_queue *tx, struct error *err);

/* requester.c */
int requester_resume(struct connection *c, struct error *err);
void requester_stop(struct connection *c);
int requester_receive(struct connection *c, const uint8_t *frame, struct error *err);
int requester_time_out(struct connection *c, struct error *err);

/* selective.c */
unsigned int selective_choose(struct connection *c, uint64_t limit, struct transmission *chosen,
			      unsigned int most);
void selective_sent(struct connection *c, const struct transmission *sent, unsigned int count);
/* Return whether it acknowledges anything new. */
bool selective_receive(struct connection *c, const uint8_t *frame);
/* At each tick of the timer. Return whether that was a timeout. */
bool selective_tick(struct connection *c);

/* responder.c */
void responder_receive(struct connection *c, const uint8_t *frame);

/* rc.c */
void connection_end(struct connection *c);

/* How far @psn is ahead of packet @index; it can be behind. */
static inline int32_t psn_distance(const struct connection *c, uint32_t psn, uint64_t index)
{
	return (int32_t)((psn - c->first_psn - (uint32_t)index) << 8) >> 8;
}

#endif /* ROCELAB_RC_H */
