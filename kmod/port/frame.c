// SPDX-License-Identifier: GPL-2.0
/* Frames that a port itself sends, and those whose length it changes. */

#include <linux/etherdevice.h>

#include "lib/encap.h"
#include "lib/feedback.h"
#include "port/frame.h"

/* The caller fills it and sets its protocol. */
struct sk_buff *roce_frame_alloc(struct net_device *dev, unsigned int len, gfp_t gfp)
{
	struct sk_buff *skb;

	skb = alloc_skb(LL_RESERVED_SPACE(dev) + len + dev->needed_tailroom, gfp | __GFP_NOWARN);
	if (!skb)
		return NULL;

	skb_reserve(skb, LL_RESERVED_SPACE(dev) - ETH_HLEN);
	skb_put(skb, len);
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	skb->dev = dev;
	skb->priority = TC_PRIO_CONTROL;
	roce_init_pkt_len(skb);
	return skb;
}

/* One of the project's own. @message starts with room for its struct roce_link_header. */
struct sk_buff *roce_link_frame(struct net_device *dev, const u8 *dst, enum roce_link_type type,
				const void *message, size_t len)
{
	const struct roce_link_header header = { .magic = htonl(ROCE_LINK_MAGIC), .type = type };
	struct sk_buff *skb = roce_frame_alloc(dev, max_t(size_t, ETH_HLEN + len, ETH_ZLEN),
					       GFP_ATOMIC);

	if (!skb)
		return NULL;

	memset(skb->data, 0, skb->len);
	skb->protocol = htons(ROCE_LINK_ETHERTYPE);
	memcpy(eth_hdr(skb)->h_dest, dst, ETH_ALEN);
	memcpy(eth_hdr(skb)->h_source, dev->dev_addr, ETH_ALEN);
	eth_hdr(skb)->h_proto = skb->protocol;
	memcpy(skb->data + ETH_HLEN, message, len);
	memcpy(skb->data + ETH_HLEN, &header, sizeof(header));
	return skb;
}

/* On the way out, for a packet with a plain IP header. The caller sees to the bytes themselves. */
bool roce_resize_ip(struct sk_buff *skb, const struct roce_packet *pkt, unsigned int payload_len)
{
	unsigned int header_len = pkt->bth_offset - ROCE_UDP_LEN;

	if (skb_ensure_writable(skb, ETH_HLEN + pkt->ip_offset + header_len))
		return false;
	roce_set_ip_len(skb->data + ETH_HLEN + pkt->ip_offset, header_len + payload_len);
	return true;
}

/* @offset is the end of the Ethernet header. Return where the trailer is, or 0 if there is none. */
unsigned int roce_read_trailer(const struct sk_buff *skb, unsigned int offset,
			       const struct roce_packet *pkt, struct roce_trailer *trailer)
{
	unsigned int len = pkt->ip_payload_len - pkt->udp_len;

	offset += roce_udp_offset(pkt) + pkt->udp_len;
	if (len < ROCE_SHORT_TRAILER_LEN || len > sizeof(*trailer) || roce_is_tunnelled(pkt) ||
	    skb_copy_bits(skb, offset, trailer, len) || !roce_trailer_is_valid(trailer, len))
		return 0;
	return offset;
}
