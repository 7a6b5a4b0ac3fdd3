// SPDX-License-Identifier: GPL-2.0
/* Credit updates in and out of a port. lib/credit.c has their meaning and their timing. */

#include <linux/etherdevice.h>

#include "port/credit_update.h"
#include "port/loopback.h"

/* The nearest bridge: no bridge forwards it, and no NIC takes it for a pause. */
const u8 roce_credit_address[ETH_ALEN] = { 0x01, 0x80, 0xc2, 0x00, 0x00, 0x0e };

/* With the root lock held. */
void roce_credit_configure(struct roce_port *port, u64 now)
{
	unsigned int prio;

	roce_credit_set_rate(&port->credit, &port->shaper.rate);
	for (prio = 0; prio < ROCE_QUEUES; prio++)
		roce_credit_set(&port->credit, prio,
				port->config->queues[prio].value[ROCE_A_QUEUE_CREDIT],
				get_random_u64(), now);
}

static u32 queued_bytes(const struct roce_port *port, unsigned int prio)
{
	return roce_account_occupied(&port->ingress->account, prio,
				     port->credit.channels[prio].size_bytes);
}

/* Return whether the frame is an update. */
bool roce_credit_update_receive(struct roce_port *port, struct sk_buff *skb)
{
	struct roce_credit_update update;

	if (skb_copy_bits(skb, 0, &update, sizeof(update)) ||
	    update.header.magic != htonl(ROCE_LINK_MAGIC) || update.header.type != ROCE_LINK_CREDIT)
		return false;
	/* With another address it may have crossed a bridge, and be about another link. */
	if (!ether_addr_equal_unaligned(eth_hdr(skb)->h_dest, roce_credit_address) ||
	    update.queue >= ROCE_QUEUES)
		return true;

	spin_lock(qdisc_lock(roce_qdisc(port)));
	roce_credit_receive(&port->credit, update.queue, &(struct roce_update){
		.sent = be64_to_cpu(update.sent),
		.limit = be64_to_cpu(update.limit),
		.size_bytes = ntohl(update.size),
		.query = update.query,
	});
	if (port->credit.on)
		roce_wake(&port->wakeup);
	spin_unlock(qdisc_lock(roce_qdisc(port)));
	return true;
}

/* In the ingress hook. A packet that is never queued here returns its credit by this alone. */
void roce_credit_count_arrival(struct roce_port *port, const struct sk_buff *skb, unsigned int prio)
{
	if (!(READ_ONCE(port->credit.on) & BIT(prio)) || roce_is_looped_back(port, skb))
		return;

	spin_lock(qdisc_lock(roce_qdisc(port)));
	roce_credit_arrived(&port->credit, prio, roce_frame_bytes(skb) + ETH_HLEN);
	if (roce_credit_has_grown(&port->credit, prio, queued_bytes(port, prio)))
		roce_wake(&port->wakeup);
	spin_unlock(qdisc_lock(roce_qdisc(port)));
}

/* Poll each channel. Return one for which an update is pending, or -1. */
int roce_credit_update_pending(struct roce_port *port, u64 now)
{
	roce_for_each_bit(prio, port->credit.on) {
		roce_credit_poll(&port->credit, prio, roce_largest_frame(roce_dev(port)),
				 port->queues[prio].packets, now);
		if (roce_credit_pending(&port->credit, prio, queued_bytes(port, prio), now))
			return prio;
	}
	return -1;
}

/* Like a pause frame, it waits for nothing. After NULL, dequeue will run again. */
struct sk_buff *roce_credit_update_dequeue(struct roce_port *port, unsigned int prio, u64 now)
{
	struct roce_credit_update frame = { .queue = prio };
	struct roce_update update;
	struct sk_buff *skb;

	if (!roce_veth_claim(&port->veth))
		return NULL;

	/* One that cannot be allocated is one that was lost. */
	update = roce_credit_send(&port->credit, prio, queued_bytes(port, prio), now);
	frame.sent = cpu_to_be64(update.sent);
	frame.limit = cpu_to_be64(update.limit);
	frame.size = htonl(update.size_bytes);
	frame.query = update.query;

	skb = roce_link_frame(roce_dev(port), roce_credit_address, ROCE_LINK_CREDIT, &frame,
			      sizeof(frame));
	if (skb)
		roce_shaper_send(&port->shaper, ETH_ZLEN, now);
	else
		roce_wake(&port->wakeup);
	return skb;
}
