/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_FRAME_H
#define ROCELAB_FRAME_H

#include <sys/uio.h>

#include "model/address.h"

/* RoCEv2 RC frames whose payload is zeros. */

#define IP_AT 14
#define UDP_AT 34
#define BTH_AT 42
#define AETH_AT 54
#define ACK_BYTES 62
#define AETH_BYTES 4
#define RETH_BYTES 16
#define PSN_MASK 0xffffff
#define ACK_REQUEST 0x80

enum opcode {
	WRITE_FIRST = 0x06,
	WRITE_MIDDLE = 0x07,
	WRITE_LAST = 0x08,
	WRITE_ONLY = 0x0a,
	ACKNOWLEDGE = 0x11,
};

/*
 * The AETH's syndromes: no credit count; the largest count, by which a filter knows an
 * ACK that completes a message; and a gap in the PSNs.
 */
#define SYNDROME_ACK 0x1f
#define SYNDROME_COMPLETE 0x1e
#define SYNDROME_NAK 0x60

/*
 * With selective recovery, an ACK has the PSN of the packet that caused it in place of the MSN.
 * A map follows, whose bit N says that the packet N before that one has come. A trimmed packet
 * gets a NAK with a code that InfiniBand has not assigned.
 */
#define SYNDROME_TRIMMED 0x7f
#define MAP_AT (AETH_AT + AETH_BYTES)
#define MAP_PACKETS 32
#define MAX_ACK_BYTES (MAP_AT + MAP_PACKETS / 8 + 4)

/* In the BTH's byte that the ICRC leaves out. An ACK echoes both from its packet. */
#define FLAGS_AT (BTH_AT + 4)
#define FLAG_MARKED 0x40 /* BECN */
#define FLAG_ATTEMPT 0x03 /* how often it had been sent before */

/* One direction of a connection. */
struct route_header {
	struct mac dst_mac, src_mac;
	uint32_t src, dst, qpn;
	uint16_t sport;
	uint8_t dscp;
	bool skips_icrc; /* it is left as zeros */
};

/* The headers up to the BTH for packets of one length, and their share of the ICRC. */
struct template
{
	uint8_t head[BTH_AT + 12];
	bool skips_icrc;
	uint32_t crc;
	uint32_t extension_bytes, payload_bytes;
	uint32_t zeros_factor; /* what the payload multiplies the CRC by */
};

struct frame {
	uint8_t head[BTH_AT + 12 + RETH_BYTES];
	uint8_t icrc[4];
	struct iovec parts[3];
};

void template_init(struct template *template, const struct route_header *header,
		   uint32_t extension_bytes, uint32_t payload_bytes);

void template_set_sport(struct template *template, uint16_t sport);

/* @extension has the template's number of bytes. */
void frame_build(struct frame *frame, const struct template *template, enum opcode opcode,
		 uint32_t psn, bool wants_ack, const void *extension);

static inline uint16_t frame_sport(const uint8_t *frame)
{
	return frame[UDP_AT] << 8 | frame[UDP_AT + 1];
}

static inline bool frame_is_marked(const uint8_t *frame)
{
	return (frame[IP_AT + 1] & 3) == 3;
}

/* A switch has left UDP's length as it was. */
static inline bool frame_is_trimmed(const uint8_t *frame)
{
	return (frame[IP_AT + 2] << 8 | frame[IP_AT + 3]) <
	       UDP_AT - IP_AT + (frame[UDP_AT + 4] << 8 | frame[UDP_AT + 5]);
}

static inline uint32_t get_be24(const uint8_t *p)
{
	return p[0] << 16 | p[1] << 8 | p[2];
}

static inline void put_be(uint8_t *p, int len, uint64_t value)
{
	for (; len--; value >>= 8)
		p[len] = value;
}

#endif /* ROCELAB_FRAME_H */
