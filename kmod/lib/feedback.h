/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_FEEDBACK_H
#define ROCE_FEEDBACK_H

/* The formats of trailers, telemetry and feedback. linux/sch_roce.h has their layouts. */

#include "lib/parse.h"

#define ROCE_SHORT_TRAILER_LEN	offsetof(struct roce_trailer, hops)
#define ROCE_FEEDBACK_HEAD_LEN	offsetof(struct roce_feedback_message, trailer)

/* Two records of a link can be compared if it could send no more than this between them. */
#define ROCE_HOP_SPAN_BYTES	SZ_16M

struct roce_telemetry {
	u64 records[ROCE_TRAILER_HOPS];
	u8 hops;
};

/* A link, between two of its records. */
struct roce_hop_change {
	u32 clock_bytes; /* that it could have sent; 0 if they are not of one link, in order */
	u32 sent_bytes;
	u64 queued_bytes;	/* the less of the two */
	u64 bps;
};

struct roce_feedback {
	enum roce_service service;
	u32 qpn;
	u32 bytes;
	bool marked, trimmed;
	u64 sent_ns;	/* unless it was trimmed */
	struct roce_telemetry telemetry;
};

void roce_trailer_set_time(struct roce_trailer *trailer, u64 now);
u64 roce_trailer_time(const struct roce_trailer *trailer);
u32 roce_trailer_icrc_change(const struct roce_packet *pkt, unsigned int trailer_len);

u64 roce_hop_clock(u64 bps);
u64 roce_hop_record(u64 clock, u64 now, u64 sent_bytes, u64 queued_bytes, u64 bps);
struct roce_hop_change roce_hop_change(u64 before, u64 record);

void roce_feedback_write(struct roce_feedback_message *message, enum roce_service service, u32 qpn,
			 u16 bytes, u8 flags);
bool roce_feedback_read(struct roce_feedback *feedback, const struct roce_feedback_message *message,
			unsigned int len, u64 now);

static inline unsigned int roce_trailer_len(u8 flags)
{
	return flags & ROCE_TRAILER_TELEMETRY ? sizeof(struct roce_trailer) :
						ROCE_SHORT_TRAILER_LEN;
}

/* @len is what the packet has after its UDP datagram. At least 2 of those bytes are at @trailer. */
static inline bool roce_trailer_is_valid(const struct roce_trailer *trailer, unsigned int len)
{
	unsigned int room = trailer->flags & ROCE_TRAILER_TELEMETRY ? ROCE_TRAILER_HOPS : 0;

	return trailer->magic == ROCE_TRAILER_MAGIC && len == roce_trailer_len(trailer->flags) &&
	       (trailer->flags & ROCE_TRAILER_HOP_COUNT) <= room;
}

#endif /* ROCE_FEEDBACK_H */
