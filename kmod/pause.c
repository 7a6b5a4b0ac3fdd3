// SPDX-License-Identifier: GPL-2.0
/* Pause frames in and out of a port. pfc.c has their format and their timing. */

#include <linux/etherdevice.h>

#include "pause.h"

#define RETRY_NS	(100 * NSEC_PER_USEC)

/* A frame that the port itself sends. The caller fills it and sets its protocol. */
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

void roce_pause_receive(struct roce_port *port, struct sk_buff *skb)
{
	u8 data[ROCE_PFC_LEN];
	u32 len = min_t(u32, skb->len, sizeof(data));

	if (!roce_is_live(roce_qdisc(port)) || skb_copy_bits(skb, 0, data, len))
		return;

	spin_lock(qdisc_lock(roce_qdisc(port)));
	if (!roce_pfc_receive(&port->pfc, eth_hdr(skb)->h_dest, data, len, ktime_get_ns()))
		port->count[ROCE_A_PSTAT_PAUSE_IGNORED]++;
	else if (port->sched.backlogged)
		roce_wake(&port->waker);
	spin_unlock(qdisc_lock(roce_qdisc(port)));
}

static struct sk_buff *build(struct roce_port *port, unsigned int prio, bool xoff, u64 now,
			     gfp_t gfp)
{
	struct net_device *dev = qdisc_dev(roce_qdisc(port));
	struct sk_buff *skb = roce_frame_alloc(dev, ETH_ZLEN, gfp);

	if (skb) {
		skb->protocol = htons(ETH_P_PAUSE);
		roce_pfc_send(&port->pfc, prio, xoff, dev->dev_addr, skb->data, now);
	}
	return skb;
}

static u8 wanted(const struct roce_port *port)
{
	return port->closing ? 0 : READ_ONCE(port->ingress->ledger.pausing);
}

/* The priority for which the neighbour is owed a pause or a resume, or -1. */
int roce_pause_owed(struct roce_port *port, u64 now)
{
	return roce_pfc_owed(&port->pfc, wanted(port), now);
}

/* The frame takes time on the wire but waits for nothing. After NULL, dequeue will run again. */
struct sk_buff *roce_pause_dequeue(struct roce_port *port, unsigned int prio, u64 now)
{
	struct sk_buff *skb;

	if (!roce_backlog_claim(&port->backlog))
		return NULL;

	skb = build(port, prio, wanted(port) & BIT(prio), now, GFP_ATOMIC);
	if (skb)
		roce_shaper_send(&port->shaper, ETH_ZLEN, now);
	else
		roce_wake_at(&port->waker, now + RETRY_NS);
	return skb;
}

/* A port that is being removed has no dequeue left, so its last resumes go directly. */
void roce_pause_farewell(struct roce_port *port)
{
	const struct net_device *dev = qdisc_dev(roce_qdisc(port));
	u64 now = ktime_get_ns();

	if (!netif_running(dev) || !netif_carrier_ok(dev))
		return;

	roce_for_each_bit(prio, port->pfc.told)
		dev_direct_xmit(build(port, prio, false, now, GFP_KERNEL | __GFP_NOFAIL), 0);
}
