// SPDX-License-Identifier: GPL-2.0
/* The headers of what a port sends back to a packet's source, such as a CNP. */

#include "lib/encap.h"

#define HOP_LIMIT	64
#define IPV4_DF		0x4000
#define TAG_PCP_SHIFT	13

/* @ethernet is the header of the frame that is answered. */
void roce_reply_header_set(struct roce_reply_header *link, const u8 *ethernet,
			   const struct roce_packet *pkt)
{
	memcpy(link->dst, ethernet + ETH_ALEN, ETH_ALEN);
	memcpy(link->src, ethernet, ETH_ALEN);
	memcpy(link->tags, pkt->tags, sizeof(link->tags));
	link->tag_count = pkt->tag_count;
}

unsigned int roce_datagram_len(const struct roce_datagram *dgram, unsigned int payload_len)
{
	return ETH_HLEN + dgram->link->tag_count * ROCE_TAG_LEN + roce_datagram_ip_len(dgram) +
	       ROCE_UDP_LEN + payload_len;
}

static u8 *put_ethernet(const struct roce_datagram *dgram, u8 *p)
{
	unsigned int i;

	memcpy(p, dgram->link->dst, ETH_ALEN);
	memcpy(p + ETH_ALEN, dgram->link->src, ETH_ALEN);
	p += 2 * ETH_ALEN;

	for (i = 0; i < dgram->link->tag_count; i++, p += ROCE_TAG_LEN)
		put_unaligned_be32((dgram->link->tags[i] & ~(7U << TAG_PCP_SHIFT)) |
				   dgram->pcp << TAG_PCP_SHIFT, p);

	put_unaligned_be16(dgram->ipv6 ? ETH_P_IPV6 : ETH_P_IP, p);
	return p + 2;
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

/* @len includes the header, which for IPv4 has no options. */
void roce_set_ip_len(u8 *ip, unsigned int len)
{
	if (ip[0] >> 4 == 6) {
		put_unaligned_be16(len - ROCE_IPV6_LEN, ip + 4);
		return;
	}
	put_unaligned_be16(len, ip + 2);
	put_unaligned_be16(0, ip + 10);
	put_unaligned_be16(ipv4_checksum(ip), ip + 10);
}

static void put_ip(const struct roce_datagram *dgram, u8 *ip, unsigned int udp_len)
{
	u8 tos = dgram->dscp << 2 | ROCE_ECN_ECT0;

	if (dgram->ipv6) {
		put_unaligned_be32(6 << 28 | tos << 20, ip);
		put_unaligned_be32(udp_len << 16 | ROCE_PROTO_UDP << 8 | HOP_LIMIT, ip + 4);
		memcpy(ip + 8, dgram->src, 16);
		memcpy(ip + 24, dgram->dst, 16);
		return;
	}
	put_unaligned_be32(0x45 << 24 | tos << 16 | (ROCE_IPV4_LEN + udp_len), ip);
	put_unaligned_be32(IPV4_DF, ip + 4);
	put_unaligned_be32(HOP_LIMIT << 24 | ROCE_PROTO_UDP << 16, ip + 8);
	memcpy(ip + 12, dgram->src, 4);
	memcpy(ip + 16, dgram->dst, 4);
	put_unaligned_be16(ipv4_checksum(ip), ip + 10);
}

/* As in RoCE, there is no UDP checksum. Return where the payload goes. */
u8 *roce_datagram_build(const struct roce_datagram *dgram, u16 dport, unsigned int payload_len,
			u8 *frame)
{
	u8 *ip = put_ethernet(dgram, frame), *udp = ip + roce_datagram_ip_len(dgram);

	put_ip(dgram, ip, ROCE_UDP_LEN + payload_len);
	put_unaligned_be32((u32)dgram->sport << 16 | dport, udp);
	put_unaligned_be32((ROCE_UDP_LEN + payload_len) << 16, udp + 4);
	return udp + ROCE_UDP_LEN;
}
