/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_ENCAP_H
#define ROCE_ENCAP_H

#include "lib/parse.h"

/* The Ethernet header of an answer. */
struct roce_reply_header {
	u8 dst[ETH_ALEN];
	u8 src[ETH_ALEN];
	u32 tags[ROCE_MAX_TAGS];
	u8 tag_count;
};

/* A UDP packet that a port itself sends. */
struct roce_datagram {
	const struct roce_reply_header *link;
	const struct roce_addr *src, *dst;
	u16 sport;
	u8 dscp;
	u8 pcp;
	bool ipv6;
};

void roce_reply_header_set(struct roce_reply_header *link, const u8 *ethernet,
			   const struct roce_packet *pkt);
unsigned int roce_datagram_len(const struct roce_datagram *dgram, unsigned int payload_len);
u8 *roce_datagram_build(const struct roce_datagram *dgram, u16 dport, unsigned int payload_len,
			u8 *frame);

void roce_set_ip_len(u8 *ip, unsigned int len);

static inline unsigned int roce_datagram_ip_len(const struct roce_datagram *dgram)
{
	return dgram->ipv6 ? ROCE_IPV6_LEN : ROCE_IPV4_LEN;
}

#endif /* ROCE_ENCAP_H */
