// SPDX-License-Identifier: GPL-2.0
/*
 * The packet parser. It runs before IP has validated anything, so it trusts no
 * length. RoCE is UDP port 4791 with room for a BTH, both in the bytes at hand
 * and by the IP and UDP lengths, because Ethernet's padding is no BTH. No
 * fragment is RoCE, so all the pieces of a datagram share a queue. The messages
 * of source flow control and feedback count as RoCE, so that they get the queue of their DSCP.
 *
 * RoCE inside one VXLAN or Geneve tunnel is RoCE too. The outer packet is parsed
 * first, and says where an inner one begins; so nothing here recurses.
 */

#include "lib/parse.h"

#define MAX_EXTENSIONS		8

#define PROTO_HOPOPTS		0
#define PROTO_ROUTING		43
#define PROTO_ICMPV6		58
#define PROTO_DSTOPTS		60

/* From router solicitation to redirect. What has crossed a router has a lower hop limit. */
#define ND_HOP_LIMIT		255
#define FIRST_ND_TYPE		133
#define LAST_ND_TYPE		137

/* VXLAN's header, and Geneve's without its options. */
#define TUNNEL_LEN		8
#define VXLAN_HAS_VNI		0x08

/* A UDP datagram that may be a tunnel's. */
struct payload {
	const u8 *udp;		/* NULL if there is none */
	u32 len;		/* by its own headers */
};

/* The top three bits of an opcode. */
enum { SERVICE_RC = 0, SERVICE_UC = 1, SERVICE_UD = 3, SERVICE_XRC = 5 };

/* Queue pairs 0 and 1 carry management traffic. */
#define FIRST_USER_QPN		2

static enum roce_op reliable_op(u8 operation)
{
	switch (operation) {
	case 0x0c:
		return ROCE_OP_READ;
	case 0x0d:	/* READ response, first */
	case 0x10:	/* READ response, only */
	case 0x12:	/* atomic acknowledge */
		return ROCE_OP_REPLY;
	case 0x0e:	/* READ response, middle */
	case 0x0f:	/* READ response, last */
		return ROCE_OP_REPLY_REST;
	case 0x11:
		return ROCE_OP_ACK;
	default:
		return ROCE_OP_REQUEST;
	}
}

/* @len is at least ROCE_BTH_LEN. */
static enum roce_op parse_bth(struct roce_packet *pkt, const u8 *bth, u32 len)
{
	pkt->opcode = bth[0];
	pkt->qpn = get_unaligned_be24(bth + 5);
	pkt->psn = get_unaligned_be24(bth + 9);

	switch (bth[0] >> 5) {
	case SERVICE_RC:
	case SERVICE_XRC:
		return reliable_op(bth[0] & 0x1f);
	case SERVICE_UC:
		return ROCE_OP_UC;
	case SERVICE_UD:
		if (len < ROCE_BTH_LEN + ROCE_DETH_LEN || pkt->qpn < FIRST_USER_QPN)
			return ROCE_OP_OTHER;
		pkt->qpn = get_unaligned_be24(bth + ROCE_BTH_LEN + 5);
		return ROCE_OP_UD;
	default:
		return bth[0] == ROCE_OPCODE_CNP ? ROCE_OP_CNP : ROCE_OP_OTHER;
	}
}

#define SFC_AT(member)	offsetof(struct roce_sfc_message, member)

/* One of the project's own, of @room bytes. Return false if too few of them are at hand. */
static noinline bool parse_message(struct roce_packet *pkt, const u8 *message, u32 room, u32 len)
{
	u8 type = message[SFC_AT(header.type)];

	if (get_unaligned_be32(message) != ROCE_LINK_MAGIC)
		return true;
	if (type == ROCE_LINK_FEEDBACK)
		pkt->op = ROCE_OP_FEEDBACK;
	if (type != ROCE_LINK_SFC || room < sizeof(struct roce_sfc_message))
		return true;
	if (len < sizeof(struct roce_sfc_message))
		return false;

	pkt->op = ROCE_OP_SFC;
	pkt->sfc.pause_ns = get_unaligned_be64(message + SFC_AT(pause_ns));
	pkt->sfc.prio = message[SFC_AT(priority)] % ROCE_QUEUES;
	pkt->sfc.op = parse_bth(pkt, message + SFC_AT(transport), ROCE_BTH_LEN + ROCE_DETH_LEN);
	return true;
}

/* UDP starts at @off. The datagram ends at @end, and the bytes at hand at @len. */
static bool parse_udp(struct roce_packet *pkt, const u8 *ip, u32 off, u32 end, u32 len,
		      struct payload *other)
{
	const u32 least = ROCE_UDP_LEN + ROCE_BTH_LEN;
	const u8 *udp = ip + off;
	u32 room;

	if (off + least > end)
		return true;
	if (off + least > len)
		return false;

	pkt->sport = get_unaligned_be16(udp);
	pkt->udp_len = get_unaligned_be16(udp + 4);
	pkt->ip_payload_len = end - off;
	pkt->bth_offset = off + ROCE_UDP_LEN;
	room = min(pkt->ip_payload_len, pkt->udp_len);
	if (unlikely(get_unaligned_be16(udp + 2) != ROCE_UDP_PORT || room < least)) {
		if (get_unaligned_be16(udp + 2) == ROCE_SFC_PORT && room >= least)
			return parse_message(pkt, udp + ROCE_UDP_LEN, room - ROCE_UDP_LEN,
					     len - pkt->bth_offset);
		*other = (struct payload){ udp, room };
		return true;
	}

	pkt->op = parse_bth(pkt, udp + ROCE_UDP_LEN, min(room, len - off) - ROCE_UDP_LEN);
	return len - off >= min(room, least + ROCE_DETH_LEN);
}

static bool parse_ipv4(struct roce_packet *pkt, const u8 *ip, u32 len, struct payload *other)
{
	u32 header_len;

	if (len < ROCE_IPV4_LEN)
		return false;

	header_len = (ip[0] & 0xf) * 4;
	if (ip[0] >> 4 != 4 || header_len < ROCE_IPV4_LEN)
		return true;

	pkt->version = 4;
	pkt->tos = ip[1];
	if (ip[9] != ROCE_PROTO_UDP || get_unaligned_be16(ip + 6) & ROCE_IPV4_FRAGMENT)
		return true;

	memcpy(&pkt->src, ip + 12, 4);
	memcpy(&pkt->dst, ip + 16, 4);
	return parse_udp(pkt, ip, header_len, get_unaligned_be16(ip + 2), len, other);
}

static bool parse_ipv6(struct roce_packet *pkt, const u8 *ip, u32 len, struct payload *other)
{
	u32 off = ROCE_IPV6_LEN;
	unsigned int i;
	u8 next;

	if (len < ROCE_IPV6_LEN)
		return false;
	if (ip[0] >> 4 != 6)
		return true;

	pkt->version = 6;
	pkt->tos = get_unaligned_be16(ip) >> 4;

	next = ip[6];
	if (next == PROTO_ICMPV6 && ip[7] == ND_HOP_LIMIT) {
		if (len > off && ip[off] >= FIRST_ND_TYPE && ip[off] <= LAST_ND_TYPE)
			pkt->protocol = ROCE_PROTOCOL_NEIGHBOUR;
		return len > off;
	}
	for (i = 0; next != ROCE_PROTO_UDP; i++) {
		if (i == MAX_EXTENSIONS ||
		    (next != PROTO_HOPOPTS && next != PROTO_ROUTING && next != PROTO_DSTOPTS))
			return true;
		if (off + 2 > len)
			return false;
		next = ip[off];
		off += (ip[off + 1] + 1) * 8;
	}

	memcpy(&pkt->src, ip + 8, 16);
	memcpy(&pkt->dst, ip + 24, 16);
	return parse_udp(pkt, ip, off, ROCE_IPV6_LEN + get_unaligned_be16(ip + 4), len, other);
}

static bool parse_frame(struct roce_packet *pkt, u32 tag, u16 ethertype, const u8 *data, u32 len,
			struct payload *other)
{
	u32 off = 0;

	*pkt = (struct roce_packet){ .tags = { tag }, .tag_count = !!tag };

	while (ethertype == ETH_P_8021Q || ethertype == ETH_P_8021AD) {
		if (pkt->tag_count == ROCE_MAX_TAGS)
			return true;
		if (off + ROCE_TAG_LEN > len)
			return false;
		pkt->tags[pkt->tag_count++] = (u32)ethertype << 16 | get_unaligned_be16(data + off);
		ethertype = get_unaligned_be16(data + off + 2);
		off += ROCE_TAG_LEN;
	}

	pkt->ip_offset = off;
	if (ethertype == ETH_P_IP)
		return parse_ipv4(pkt, data + off, len - off, other);
	if (ethertype == ETH_P_IPV6)
		return parse_ipv6(pkt, data + off, len - off, other);

	if (ethertype == ETH_P_ARP)
		pkt->protocol = ROCE_PROTOCOL_NEIGHBOUR;
	else if (ethertype == ETH_P_SLOW || ethertype == ETH_P_LLDP ||
		 (ethertype && ethertype < ETH_P_802_3_MIN))
		pkt->protocol = ROCE_PROTOCOL_LINK;
	return true;
}

/* Return the length of the tunnel's header, or 0 if there is none that we know. */
static u32 tunnel_header(const u8 *udp, u16 *ethertype)
{
	const u8 *header = udp + ROCE_UDP_LEN;

	switch (get_unaligned_be16(udp + 2)) {
	case ROCE_VXLAN_PORT:
	case ROCE_VXLAN_LINUX_PORT:
		*ethertype = ETH_P_TEB;
		return header[0] & VXLAN_HAS_VNI ? TUNNEL_LEN : 0;
	case ROCE_GENEVE_PORT:
		/* Version 0, and the options' length in words. */
		*ethertype = get_unaligned_be16(header + 2);
		return header[0] >> 6 ? 0 : TUNNEL_LEN + 4 * header[0];
	default:
		return 0;
	}
}

/* parse_udp() has seen that a tunnel's header would be at hand, among the @len bytes of @outer. */
static noinline bool parse_tunnel(struct roce_packet *pkt, const struct payload *outer, u32 len)
{
	const u8 *udp = outer->udp;
	struct roce_packet inner;
	u32 off, header_len;
	u16 ethertype;
	bool whole;

	header_len = tunnel_header(udp, &ethertype);
	if (!header_len)
		return true;

	off = ROCE_UDP_LEN + header_len + (ethertype == ETH_P_TEB ? ETH_HLEN : 0);
	len = min(len, outer->len);
	if (off > len)
		return off > outer->len;
	if (ethertype == ETH_P_TEB)
		ethertype = get_unaligned_be16(udp + off - 2);

	whole = parse_frame(&inner, 0, ethertype, udp + off, len - off, &(struct payload){});
	if (inner.op != ROCE_OP_NONE) {
		inner.tunnel.inner_version = inner.version;
		inner.tunnel.vni = get_unaligned_be24(udp + ROCE_UDP_LEN + 4);
		inner.tunnel.outer = (struct roce_tuple){ pkt->src, pkt->dst, pkt->sport,
							  get_unaligned_be16(udp + 2) };
		memcpy(&inner, pkt, offsetof(struct roce_packet, op));
		*pkt = inner;
	}
	return whole || len == outer->len;
}

/**
 * roce_parse - read the headers of a frame
 * @pkt: the result, which is valid whatever is returned
 * @tag: an outer VLAN tag that was taken out of the frame, or 0
 * @ethertype: the type of @data
 * @data: what follows the Ethernet header
 * @len: the bytes at hand
 *
 * Return: false if more bytes could have changed the result.
 */
bool roce_parse(struct roce_packet *pkt, u32 tag, u16 ethertype, const u8 *data, u32 len)
{
	struct payload other = {};

	if (!parse_frame(pkt, tag, ethertype, data, len, &other))
		return false;
	return !other.udp || parse_tunnel(pkt, &other, data + len - other.udp);
}
