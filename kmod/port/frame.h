/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_FRAME_H
#define ROCE_FRAME_H

#include <linux/if_vlan.h>
#include <linux/netdevice.h>

#include "lib/parse.h"

struct sk_buff *roce_frame_alloc(struct net_device *dev, unsigned int len, gfp_t gfp);
struct sk_buff *roce_link_frame(struct net_device *dev, const u8 *dst, enum roce_link_type type,
				const void *message, size_t len);
bool roce_resize_ip(struct sk_buff *skb, const struct roce_packet *pkt, unsigned int payload_len);
unsigned int roce_read_trailer(const struct sk_buff *skb, unsigned int offset,
			       const struct roce_packet *pkt, struct roce_trailer *trailer);

static inline u32 roce_frame_bytes(const struct sk_buff *skb)
{
	return skb->len + (skb_vlan_tag_present(skb) ? VLAN_HLEN : 0);
}

static inline u32 roce_largest_frame(const struct net_device *dev)
{
	return READ_ONCE(dev->mtu) + ETH_HLEN + ROCE_MAX_TAGS * ROCE_TAG_LEN;
}

#endif /* ROCE_FRAME_H */
