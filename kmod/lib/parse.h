/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_PARSE_H
#define ROCE_PARSE_H

#include "lib/base.h"

#define ROCE_UDP_PORT		4791
#define ROCE_MAX_TAGS		2

/* The tunnels that a port sees into. */
#define ROCE_VXLAN_PORT		4789
#define ROCE_VXLAN_LINUX_PORT	8472
#define ROCE_GENEVE_PORT	6081

#define ROCE_TAG_LEN		4
#define ROCE_IPV4_LEN		20
#define ROCE_IPV6_LEN		40
#define ROCE_UDP_LEN		8
#define ROCE_BTH_LEN		12
#define ROCE_DETH_LEN		8

#define ROCE_PROTO_UDP		17
#define ROCE_IPV4_FRAGMENT	0x3fff	/* "more fragments" and the offset */

#define ROCE_ECN_MASK		3
#define ROCE_ECN_ECT0		2
#define ROCE_ECN_CE		3

#define ROCE_OPCODE_WRITE_ONLY	0x0a	/* of RC; the next one has immediate data */
#define ROCE_OPCODE_CNP		0x81

/* What an opcode means for congestion control. From ROCE_OP_REQUEST on, it has a flow. */
enum roce_op {
	ROCE_OP_NONE,		/* not RoCE */
	ROCE_OP_OTHER,		/* RoCE that belongs to no flow, such as management */
	ROCE_OP_CNP,
	ROCE_OP_SFC,		/* a message of source flow control */
	ROCE_OP_FEEDBACK,	/* a host port's answer to a trailer */
	ROCE_OP_REQUEST,	/* RC: SEND, WRITE or atomic */
	ROCE_OP_READ,		/* RC: a READ request */
	ROCE_OP_ACK,		/* RC: ACK or NAK */
	ROCE_OP_REPLY,		/* RC: READ or atomic data that echoes its request's PSN */
	ROCE_OP_REPLY_REST,	/* RC: the later packets of a READ's data */
	ROCE_OP_UC,
	ROCE_OP_UD,
};

/* As much as it takes to tell control traffic. */
enum roce_protocol {
	ROCE_PROTOCOL_OTHER,
	ROCE_PROTOCOL_NEIGHBOUR,	/* ARP or ND */
	ROCE_PROTOCOL_LINK,		/* LACP, LLDP, or LLC such as spanning tree and IS-IS */
};

/* An IPv6 address, or an IPv4 address followed by zeros. */
struct roce_addr {
	u32 words[4];
};

/* What a packet is routed by. */
struct roce_tuple {
	struct roce_addr src, dst;
	u16 sport, dport;
};

/* In a tunnel, the first part is of the outer headers, which a switch acts on. */
struct roce_packet {
	u32 tags[ROCE_MAX_TAGS];	/* TPID << 16 | TCI, outermost first */
	u8 tag_count;
	u8 version;			/* of IP; 0 for anything else */
	u8 tos;
	u8 ip_offset;
	u8 protocol;			/* enum roce_protocol */
	enum roce_op op;

	/* The rest is valid only for RoCE. */
	struct roce_addr src, dst;
	u32 qpn;			/* the destination's; for UD, the source's */
	u32 psn;
	u16 sport;
	u16 bth_offset;			/* from its own IP header */
	u16 udp_len;
	u16 ip_payload_len;		/* from the UDP header on, by IP's own length */
	u8 opcode;
	u8 own_trailer_len;		/* not from the parser: what a host port has added */

	struct {
		u8 inner_version;	/* of the addresses above; 0 if there is no tunnel */
		u32 vni;
		struct roce_tuple outer;
	} tunnel;

	/* Of ROCE_OP_SFC. The queue pair and the PSN are then the quoted packet's. */
	struct {
		u8 prio;
		enum roce_op op;
		u64 pause_ns;
	} sfc;
};

bool roce_parse(struct roce_packet *pkt, u32 tag, u16 ethertype, const u8 *data, u32 len);

static inline bool roce_is_tunnelled(const struct roce_packet *pkt)
{
	return pkt->tunnel.inner_version;
}

static inline struct roce_tuple roce_outer_tuple(const struct roce_packet *pkt)
{
	if (roce_is_tunnelled(pkt))
		return pkt->tunnel.outer;
	return (struct roce_tuple){ pkt->src, pkt->dst, pkt->sport, ROCE_UDP_PORT };
}

static inline bool roce_is_notification(const struct roce_packet *pkt)
{
	return pkt->op >= ROCE_OP_CNP && pkt->op <= ROCE_OP_FEEDBACK;
}

static inline enum roce_service roce_service_of(enum roce_op op)
{
	return op == ROCE_OP_UD ? ROCE_SERVICE_UD :
	       op == ROCE_OP_UC ? ROCE_SERVICE_UC : ROCE_SERVICE_RC;
}

/* What congestion control slows. */
static inline bool roce_is_data(const struct roce_packet *pkt)
{
	return pkt->op >= ROCE_OP_REQUEST && pkt->op != ROCE_OP_ACK;
}

/* A switch leaves UDP's length as it was. */
static inline bool roce_is_trimmed(const struct roce_packet *pkt)
{
	return pkt->ip_payload_len < pkt->udp_len;
}

/* UDP follows a fixed IP header, and the ICRC is then as rxe computes it. */
static inline bool roce_has_plain_ip(const struct roce_packet *pkt)
{
	unsigned int ip_len = pkt->version == 4 ? ROCE_IPV4_LEN : ROCE_IPV6_LEN;

	return !roce_is_tunnelled(pkt) && pkt->bth_offset == ip_len + ROCE_UDP_LEN;
}

/* From the end of the Ethernet header. */
static inline unsigned int roce_udp_offset(const struct roce_packet *pkt)
{
	return pkt->ip_offset + pkt->bth_offset - ROCE_UDP_LEN;
}

/* Whether this is RoCE in its commonest form. When it says no, roce_parse() decides. */
static inline bool roce_is_simple_ipv4(const u8 *ip, u32 len)
{
	const u32 udp_len = ROCE_UDP_LEN + ROCE_BTH_LEN;
	const u8 *udp = ip + ROCE_IPV4_LEN;

	return len >= ROCE_IPV4_LEN + udp_len && ip[0] == 0x45 && ip[9] == ROCE_PROTO_UDP &&
	       get_unaligned_be16(udp + 2) == ROCE_UDP_PORT &&
	       !(get_unaligned_be16(ip + 6) & ROCE_IPV4_FRAGMENT) &&
	       get_unaligned_be16(ip + 2) >= ROCE_IPV4_LEN + udp_len &&
	       get_unaligned_be16(udp + 4) >= udp_len;
}

#endif /* ROCE_PARSE_H */
