/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_CNP_H
#define ROCE_CNP_H

#include "packet.h"

/* The Ethernet header of a CNP: that of the marked packet, turned round. */
struct roce_cnp_link {
	u8 dst[ETH_ALEN];
	u8 src[ETH_ALEN];
	u32 tags[ROCE_MAX_TAGS];
	u8 tag_count;
};

struct roce_cnp {
	const struct roce_cnp_link *link;
	const struct roce_addr *src, *dst;
	u32 qpn;		/* of the queue pair that is to slow down */
	u16 sport;
	u8 dscp;
	u8 pcp;
	bool ipv6;
};

unsigned int roce_cnp_len(const struct roce_cnp *cnp);
void roce_cnp_build(const struct roce_cnp *cnp, u8 *frame);

#endif /* ROCE_CNP_H */
