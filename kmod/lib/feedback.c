// SPDX-License-Identifier: GPL-2.0
/* Trailers, the switches' records in them, and the feedback that echoes both. */

#include "lib/feedback.h"
#include "lib/icrc.h"

/* A trailer has the low bits of the time. They wrap in 78 hours. */
#define TIME_MASK	(BIT_ULL(48) - 1)

#define COUNT_BITS	20
#define COUNT_MASK	(BIT(COUNT_BITS) - 1)
#define COUNT_UNIT	32
#define FLOAT_BITS	12
#define FLOAT_MASK	(BIT(FLOAT_BITS) - 1)
#define MANTISSA_BITS	6

#define CLOCK_AT	(COUNT_BITS + 2 * FLOAT_BITS)
#define SENT_AT		(2 * FLOAT_BITS)
#define QUEUE_AT	FLOAT_BITS

void roce_trailer_set_time(struct roce_trailer *trailer, u64 now)
{
	put_unaligned_be16(now >> 32, trailer->sent_ns);
	put_unaligned_be32(now, trailer->sent_ns + 2);
}

u64 roce_trailer_time(const struct roce_trailer *trailer)
{
	return get_unaligned_be64(trailer) & TIME_MASK;
}

/*
 * The ICRC covers IP's length, which a trailer raises. A CRC is linear, so the change
 * is the CRC of the changed bits, followed by zeros for the rest of the packet.
 */
u32 roce_trailer_icrc_change(const struct roce_packet *pkt, unsigned int trailer_len)
{
	static const u8 zeros[256];
	unsigned int len = pkt->udp_len + (pkt->version == 4 ? ROCE_IPV4_LEN : 0);
	unsigned int after = pkt->version == 4 ? ROCE_IPV4_LEN - 4 : ROCE_IPV6_LEN - 6;
	u8 bits[2];
	u32 crc;

	put_unaligned_be16(len ^ (len + trailer_len), bits);
	crc = crc32_le(0, bits, sizeof(bits));
	for (after += pkt->udp_len - ROCE_ICRC_LEN; after > sizeof(zeros); after -= sizeof(zeros))
		crc = crc32_le(crc, zeros, sizeof(zeros));
	return crc32_le(crc, zeros, after);
}

static u64 to_float(u64 value)
{
	unsigned int shift = value >> MANTISSA_BITS ? fls64(value) - MANTISSA_BITS : 0;
	u64 mantissa = (value + (BIT_ULL(shift) >> 1)) >> shift;

	return shift << MANTISSA_BITS | min(mantissa, BIT_ULL(MANTISSA_BITS) - 1);
}

/* No rate or queue is above 63 * 2^38, and what is forged must not overflow. */
static u64 from_float(u64 bits)
{
	return (bits & (BIT(MANTISSA_BITS) - 1))
	       << min((bits & FLOAT_MASK) >> MANTISSA_BITS, 38ULL);
}

/* Times nanoseconds, this has the link's clock in the top bits, where it wraps by itself. */
u64 roce_hop_clock(u64 bps)
{
	return mul_u64_u64_div_u64(bps, BIT_ULL(CLOCK_AT), 8ULL * NSEC_PER_SEC * COUNT_UNIT);
}

u64 roce_hop_record(u64 clock, u64 now, u64 sent_bytes, u64 queued_bytes, u64 bps)
{
	return (now * clock >> CLOCK_AT << CLOCK_AT) |
	       (sent_bytes / COUNT_UNIT & COUNT_MASK) << SENT_AT |
	       to_float(queued_bytes) << QUEUE_AT | to_float(bps);
}

static u32 count_between(u64 before, u64 record, unsigned int at)
{
	return (((record >> at) - (before >> at)) & COUNT_MASK) * COUNT_UNIT;
}

struct roce_hop_change roce_hop_change(u64 before, u64 record)
{
	struct roce_hop_change change = {
		.clock_bytes = count_between(before, record, CLOCK_AT),
		.sent_bytes = count_between(before, record, SENT_AT),
		.queued_bytes = min(from_float(before >> QUEUE_AT), from_float(record >> QUEUE_AT)),
		.bps = from_float(record),
	};

	/* Each count was rounded down, so a busy link may seem to have sent a little too much. */
	if ((before ^ record) & FLOAT_MASK || change.clock_bytes > ROCE_HOP_SPAN_BYTES ||
	    change.sent_bytes > change.clock_bytes + 2 * COUNT_UNIT)
		change.clock_bytes = 0;
	return change;
}

/* All but the trailer. */
void roce_feedback_write(struct roce_feedback_message *message, enum roce_service service, u32 qpn,
			 u16 bytes, u8 flags)
{
	message->header = (struct roce_link_header){ .magic = htonl(ROCE_LINK_MAGIC),
						     .type = ROCE_LINK_FEEDBACK };
	put_unaligned_be32(service << 24 | qpn, &message->service);
	message->bytes = htons(bytes);
	message->flags = flags;
	message->reserved = 0;
}

/* Return false if it is malformed, or is for a packet from the future. */
bool roce_feedback_read(struct roce_feedback *feedback, const struct roce_feedback_message *message,
			unsigned int len, u64 now)
{
	const struct roce_trailer *trailer = &message->trailer;
	unsigned int i;
	u64 age_ns;

	if (len < ROCE_FEEDBACK_HEAD_LEN + ROCE_SHORT_TRAILER_LEN ||
	    message->service > ROCE_SERVICE_UD)
		return false;

	feedback->service = message->service;
	feedback->qpn = get_unaligned_be24(message->qpn);
	feedback->bytes = ntohs(message->bytes);
	feedback->marked = message->flags & ROCE_FEEDBACK_MARKED;
	feedback->trimmed = message->flags & ROCE_FEEDBACK_TRIMMED;
	if (feedback->trimmed)
		return true;
	if (!roce_trailer_is_valid(trailer, len - ROCE_FEEDBACK_HEAD_LEN))
		return false;

	feedback->telemetry.hops = trailer->flags & ROCE_TRAILER_HOP_COUNT;
	for (i = 0; i < feedback->telemetry.hops; i++)
		feedback->telemetry.records[i] = be64_to_cpu(trailer->hops[i]);

	age_ns = (now - roce_trailer_time(trailer)) & TIME_MASK;
	feedback->sent_ns = now - age_ns;
	return age_ns <= min(now, TIME_MASK / 2);
}
