// SPDX-License-Identifier: GPL-2.0
/* Pause frames in and out of a port. pfc.c has their format and their timing. */

#include <linux/etherdevice.h>

#include "pause.h"

#define RETRY_NS	(100 * NSEC_PER_USEC)

/* A frame that the port itself sends. The caller fills it and sets its protocol. */
struct sk_buff *roce_frame_alloc(struct net_device *dev, unsigned int len)
{
	struct sk_buff *skb;

	skb = alloc_skb(LL_RESERVED_SPACE(dev) + len + dev->needed_tailroom,
			GFP_ATOMIC | __GFP_NOWARN);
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

	if (!roce_port_is_live(port) || skb_copy_bits(skb, 0, data, len))
		return;

	spin_lock(qdisc_lock(port->sch));
	if (!roce_pfc_receive(&port->pfc, eth_hdr(skb)->h_dest, data, len, ktime_get_ns()))
		port->count[ROCE_A_PSTAT_PAUSE_IGNORED]++;
	else if (port->sched.backlogged)
		roce_port_wake(port);
	spin_unlock(qdisc_lock(port->sch));
}

static struct sk_buff *build(struct roce_port *port, unsigned int prio, bool xoff, u64 now)
{
	struct net_device *dev = qdisc_dev(port->sch);
	struct sk_buff *skb = roce_frame_alloc(dev, ETH_ZLEN);

	if (skb) {
		skb->protocol = htons(ETH_P_PAUSE);
		roce_pfc_send(&port->pfc, prio, xoff, dev->dev_addr, skb->data, now);
	}
	return skb;
}

/**
 * roce_pause_dequeue - the pause or resume that the neighbour is owed
 * @port: the port
 * @now: the time
 * @skb: the frame; NULL if it cannot be sent yet, and dequeue will run again
 *
 * The frame takes time on the wire but waits for nothing.
 *
 * Return: whether one is owed.
 */
bool roce_pause_dequeue(struct roce_port *port, u64 now, struct sk_buff **skb)
{
	u8 wanted = port->closing ? 0 : READ_ONCE(port->ingress->ledger.pausing);
	int prio = roce_pfc_owed(&port->pfc, wanted, now);

	if (prio < 0)
		return false;

	*skb = NULL;
	if (!roce_backlog_claim(&port->backlog))
		return true;

	*skb = build(port, prio, wanted & BIT(prio), now);
	if (*skb)
		roce_shaper_send(&port->shaper, ETH_ZLEN, now);
	else
		qdisc_watchdog_schedule_ns(&port->timer, now + RETRY_NS);
	return true;
}

/* A port that is being removed has no dequeue left, so its last resumes go directly. */
void roce_pause_farewell(struct roce_port *port)
{
	const struct net_device *dev = qdisc_dev(port->sch);

	if (!netif_running(dev) || !netif_carrier_ok(dev))
		return;

	roce_for_each_bit(prio, port->pfc.told) {
		struct sk_buff *skb = build(port, prio, false, ktime_get_ns());

		if (skb)
			dev_direct_xmit(skb, 0);
	}
}
