/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_PACKET_H
#define ROCELAB_PACKET_H

#include <netpacket/packet.h>

#include "frame.h"
#include "ring.h"
#include "schedule.h"
#include "sendqueue.h"

/* An RDMA WRITE has at most this many packets. */
#define MESSAGE_PACKETS BIT(17)

/* How far ahead of a gap a WRITE Only is placed. Past that, the gap is taken for a loss. */
#define PLACEMENT_PACKETS 8192

/* A connection's queue pairs are 2 + 2 * its first flow, at the sender, and the next number. */
#define FIRST_QPN 2

struct packet_engine;

/* A socket that sends for one connection after another. An event may come when it has none. */
struct outlet {
	struct waiter writable;
	int fd;
	bool watched;
	struct connection *user;
	struct outlet *next_spare;
};

/* From its first message until all of its flows are over. Packets are counted from 0. */
struct connection {
	struct packet_engine *engine;
	uint32_t flow, first_psn;
	struct send_queue queue; /* in packets */
	size_t place; /* among the active ones */

	/* The requester */
	struct outlet *outlet;
	struct sockaddr_ll out;
	struct route_header header;
	struct template middle;
	uint64_t next, highest, acked;
	size_t completed; /* messages */
	uint64_t bytes_left;
	uint64_t deadline_ns; /* on the real clock; NEVER with nothing unacknowledged */
	unsigned int retries;

	/* The responder */
	struct sockaddr_ll back;
	struct template ack;
	uint64_t expected;
	size_t arrived; /* messages */
	uint64_t *placed; /* with write-only, a ring of bits for what is ahead of ->expected */
	bool nak_sent;
};

struct packet_engine {
	struct run *run;
	struct connection **by_flow, **active;
	size_t active_count;
	struct outlet *spare;
	uint64_t window, timeout_ns;
	bool write_only;

	int ack_fd;
	struct ring urgent, routine;
	struct waiter arrival, timeout;
};

/* requester.c */
int requester_start(struct connection *c, struct error *err);
int requester_resume(struct connection *c, struct error *err);
void requester_stop(struct connection *c);
int requester_receive(struct connection *c, const uint8_t *frame, struct error *err);
int requester_time_out(struct connection *c, struct error *err);

/* responder.c */
void responder_receive(struct connection *c, const uint8_t *frame);

/* packet.c */
void connection_end(struct connection *c);

/* How far @psn is ahead of packet @index; it can be behind. */
static inline int32_t psn_distance(const struct connection *c, uint32_t psn, uint64_t index)
{
	return (int32_t)((psn - c->first_psn - (uint32_t)index) << 8) >> 8;
}

#endif /* ROCELAB_PACKET_H */
