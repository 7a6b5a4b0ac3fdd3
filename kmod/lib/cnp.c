// SPDX-License-Identifier: GPL-2.0
/*
 * Building a CNP, the congestion notification packet: a BTH, 16 reserved bytes and the ICRC.
 * An RDMA WRITE of no bytes has the same shape.
 */

#include "lib/cnp.h"
#include "lib/icrc.h"

#define RESERVED_LEN	16
#define COVERED_LEN	(ROCE_BTH_LEN + RESERVED_LEN)
#define PAYLOAD_LEN	(COVERED_LEN + ROCE_ICRC_LEN)

#define DEFAULT_PKEY	0xffff
#define BTH_BECN	0x40

unsigned int roce_cnp_len(const struct roce_datagram *cnp)
{
	return roce_datagram_len(cnp, PAYLOAD_LEN);
}

static u32 icrc(const struct roce_datagram *cnp, const u8 *bth)
{
	const u8 *ip = bth - ROCE_UDP_LEN - roce_datagram_ip_len(cnp);
	u8 headers[ROCE_ICRC_MAX_HEADERS];
	u32 crc = crc32_le(~0U, headers, roce_icrc_headers(headers, ip));

	return ~crc32_le(crc, bth + ROCE_BTH_LEN, RESERVED_LEN);
}

static void build(const struct roce_datagram *dgram, u8 opcode, u32 flags_qpn, u32 psn, u8 *frame)
{
	u8 *bth = roce_datagram_build(dgram, ROCE_UDP_PORT, PAYLOAD_LEN, frame);

	memset(bth, 0, COVERED_LEN);
	put_unaligned_be32((u32)opcode << 24 | DEFAULT_PKEY, bth);
	put_unaligned_be32(flags_qpn, bth + 4);
	put_unaligned_be32(psn, bth + 8);
	put_unaligned_le32(icrc(dgram, bth), bth + COVERED_LEN);
}

/* @qpn is that of the queue pair that is to slow down. */
void roce_cnp_build(const struct roce_datagram *cnp, u32 qpn, u8 *frame)
{
	build(cnp, ROCE_OPCODE_CNP, BTH_BECN << 24 | qpn, 0, frame);
}

/* It takes roce_cnp_len(). */
void roce_empty_write_build(const struct roce_datagram *dgram, u32 qpn, u32 psn, u8 *frame)
{
	build(dgram, ROCE_OPCODE_WRITE_ONLY, qpn, psn, frame);
}
