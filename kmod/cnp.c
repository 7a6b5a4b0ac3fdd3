// SPDX-License-Identifier: GPL-2.0
/* The congestion notification packet: a BTH, 16 reserved bytes and the ICRC. */

#include "cnp.h"

#define RESERVED_LEN	16
#define ICRC_LEN	4
#define UDP_LEN		(ROCE_UDP_LEN + ROCE_BTH_LEN + RESERVED_LEN + ICRC_LEN)

#define HOP_LIMIT	64
#define IPV4_DF		0x4000
#define DEFAULT_PKEY	0xffff
#define BTH_BECN	0x40
#define TAG_PCP_SHIFT	13

static unsigned int ip_len(const struct roce_cnp *cnp)
{
	return cnp->ipv6 ? ROCE_IPV6_LEN : ROCE_IPV4_LEN;
}

unsigned int roce_cnp_len(const struct roce_cnp *cnp)
{
	return ETH_HLEN + cnp->link->tag_count * ROCE_TAG_LEN + ip_len(cnp) + UDP_LEN;
}

static u8 *put_ethernet(const struct roce_cnp *cnp, u8 *p)
{
	unsigned int i;

	memcpy(p, cnp->link->dst, ETH_ALEN);
	memcpy(p + ETH_ALEN, cnp->link->src, ETH_ALEN);
	p += 2 * ETH_ALEN;

	for (i = 0; i < cnp->link->tag_count; i++, p += ROCE_TAG_LEN)
		put_unaligned_be32((cnp->link->tags[i] & ~(7U << TAG_PCP_SHIFT)) |
				   cnp->pcp << TAG_PCP_SHIFT, p);

	put_unaligned_be16(cnp->ipv6 ? ETH_P_IPV6 : ETH_P_IP, p);
	return p + 2;
}

/* Write the fields that never change on the way. The others stay all ones. */
static void put_invariant(const struct roce_cnp *cnp, u8 *ip)
{
	u8 *udp = ip + ip_len(cnp), *bth = udp + ROCE_UDP_LEN;

	memset(ip, 0xff, ip_len(cnp) + ROCE_UDP_LEN + ROCE_BTH_LEN);
	if (cnp->ipv6) {
		ip[0] = 0x6f;
		put_unaligned_be16(UDP_LEN, ip + 4);
		ip[6] = ROCE_PROTO_UDP;
		memcpy(ip + 8, cnp->src, 16);
		memcpy(ip + 24, cnp->dst, 16);
	} else {
		ip[0] = 0x45;
		put_unaligned_be16(ROCE_IPV4_LEN + UDP_LEN, ip + 2);
		put_unaligned_be32(IPV4_DF, ip + 4);
		ip[9] = ROCE_PROTO_UDP;
		memcpy(ip + 12, cnp->src, 4);
		memcpy(ip + 16, cnp->dst, 4);
	}

	put_unaligned_be16(cnp->sport, udp);
	put_unaligned_be16(ROCE_UDP_PORT, udp + 2);
	put_unaligned_be16(UDP_LEN, udp + 4);

	put_unaligned_be32((u32)ROCE_OPCODE_CNP << 24 | DEFAULT_PKEY, bth);
	put_unaligned_be24(cnp->qpn, bth + 5);
	memset(bth + 8, 0, 4 + RESERVED_LEN);
}

static u16 ipv4_checksum(const u8 *ip)
{
	unsigned int i;
	u32 sum = 0;

	for (i = 0; i < ROCE_IPV4_LEN; i += 2)
		sum += get_unaligned_be16(ip + i);
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

static void put_variant(const struct roce_cnp *cnp, u8 *ip)
{
	u8 tos = cnp->dscp << 2 | ROCE_ECN_ECT0;
	u8 *udp = ip + ip_len(cnp);

	if (cnp->ipv6) {
		put_unaligned_be32(6 << 28 | tos << 20, ip);
		ip[7] = HOP_LIMIT;
	} else {
		ip[1] = tos;
		ip[8] = HOP_LIMIT;
		put_unaligned_be16(0, ip + 10);
		put_unaligned_be16(ipv4_checksum(ip), ip + 10);
	}
	put_unaligned_be16(0, udp + 6);
	udp[ROCE_UDP_LEN + 4] = BTH_BECN;
}

/* The ICRC is taken with the variant fields as ones, after eight more bytes of ones. */
void roce_cnp_build(const struct roce_cnp *cnp, u8 *frame)
{
	static const u8 ones[8] = { 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff };
	unsigned int covered = ip_len(cnp) + UDP_LEN - ICRC_LEN;
	u8 *ip = put_ethernet(cnp, frame);

	put_invariant(cnp, ip);
	put_unaligned_le32(~crc32_le(crc32_le(~0U, ones, sizeof(ones)), ip, covered), ip + covered);
	put_variant(cnp, ip);
}
