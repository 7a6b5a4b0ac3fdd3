/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_LOOPBACK_H
#define ROCE_LOOPBACK_H

/* Frames that a port makes and hands to the kernel, as if they had arrived at it. */

#include <linux/etherdevice.h>

#include "port/frame.h"
#include "port/port.h"

/* Their source: locally administered, and for a switch port unique in the machine. */
static inline u64 roce_own_address(const struct roce_port *port)
{
	return (0x02000000ULL | ROCE_LINK_MAGIC >> 8) << 16 ^ READ_ONCE(port->stamp);
}

/* In the ingress hook. Such a frame came over no link. */
static inline bool roce_is_looped_back(const struct roce_port *port, const struct sk_buff *skb)
{
	return ether_addr_to_u64(eth_hdr(skb)->h_source) == roce_own_address(port);
}

static inline void roce_loop_back(struct sk_buff *skb)
{
	skb->protocol = eth_type_trans(skb, skb->dev);
	netif_rx(skb);
}

#endif /* ROCE_LOOPBACK_H */
