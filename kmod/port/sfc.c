// SPDX-License-Identifier: GPL-2.0
/*
 * Source flow control in a switch; a host's part is roce_rp_pause().
 *
 * A packet that finds its queue past the threshold is queued as usual, and a trimmed
 * copy goes back to its source with the time that the queue needs to drain to its
 * target. The copy is handed to the kernel as if it had arrived at the congested port.
 * So it is bridged or routed like the flow's ACKs, and no second root lock is taken.
 */

#include <linux/etherdevice.h>

#include "lib/encap.h"
#include "os/trace.h"
#include "port/loopback.h"
#include "port/switch.h"

void roce_sfc_set(struct roce_port *port)
{
	const u64 *of_switch = port->sw->settings.value, *value = port->config->port.value;
	bool on = of_switch[ROCE_A_SWITCH_SFC] && !port->host;
	struct roce_sfc *sfc = &port->sfc;
	unsigned int prio;

	if (sfc->interval_ns != value[ROCE_A_PORT_SFC_INTERVAL])
		memset(sfc->quiet_ns, 0, sizeof(sfc->quiet_ns));
	sfc->interval_ns = value[ROCE_A_PORT_SFC_INTERVAL];
	sfc->max_pause_ns = value[ROCE_A_PORT_SFC_MAX_PAUSE];
	sfc->proxy = value[ROCE_A_PORT_SFC_PROXY];
	sfc->dscp = of_switch[ROCE_A_SWITCH_SFC_DSCP];
	sfc->pcp = roce_config_pcp(port->config, sfc->dscp);

	for (prio = 0; prio < ROCE_QUEUES; prio++) {
		value = port->config->queues[prio].value;
		port->queues[prio].sfc_bytes = on ? value[ROCE_A_QUEUE_SFC_THRESHOLD] : 0;
		port->queues[prio].sfc_target_bytes = value[ROCE_A_QUEUE_SFC_TARGET];
	}
}

static struct sk_buff *build(const struct roce_port *port, const struct sk_buff *cause,
			     const struct roce_packet *pkt, struct roce_sfc_message *message)
{
	unsigned int bth = ETH_HLEN + pkt->ip_offset + pkt->bth_offset;
	struct roce_reply_header link;
	const struct roce_datagram dgram = {
		.link = &link,
		.src = &pkt->dst,
		.dst = &pkt->src,
		.sport = pkt->sport,
		.dscp = port->sfc.dscp,
		.pcp = port->sfc.pcp,
		.ipv6 = pkt->version == 6,
	};
	struct sk_buff *skb;

	if (skb_copy_bits(cause, bth, message->transport,
			  min_t(u32, cause->len - bth, sizeof(message->transport))))
		return NULL;

	/* If the packet was flooded, its destination is not for a bridge to learn here. */
	roce_reply_header_set(&link, cause->data, pkt);
	u64_to_ether_addr(roce_own_address(port), link.src);

	skb = roce_frame_alloc(roce_dev(port), roce_datagram_len(&dgram, sizeof(*message)),
			       GFP_ATOMIC);
	if (skb)
		memcpy(roce_datagram_build(&dgram, ROCE_SFC_PORT, sizeof(*message), skb->data),
		       message, sizeof(*message));
	return skb;
}

/* At enqueue. A message that cannot be made is not tried again: the next packet causes another. */
void roce_sfc_congested(struct roce_port *port, const struct sk_buff *skb, unsigned int prio)
{
	const struct roce_queue *queue = &port->queues[prio];
	u32 excess = min_t(u64, queue->bytes - queue->sfc_target_bytes, SZ_1G);
	u64 pause_ns = min(roce_rate_time(&port->shaper.rate, excess), port->sfc.max_pause_ns);
	u64 *quiet_ns, now = ktime_get_ns();
	struct roce_packet pkt;
	struct sk_buff *back;

	roce_inspect_out(skb, &pkt);
	/* A switch on the way of a tunnel has no route to the hosts inside it. */
	if (pkt.op < ROCE_OP_REQUEST || pkt.op == ROCE_OP_ACK || roce_is_tunnelled(&pkt) ||
	    is_multicast_ether_addr(skb_eth_hdr(skb)->h_dest))
		return;

	quiet_ns = &port->sfc.quiet_ns[roce_flow_hash(&pkt, pkt.qpn) % ROCE_SFC_BUCKETS];
	if (now < *quiet_ns)
		return;
	*quiet_ns = now + port->sfc.interval_ns;

	back = build(port, skb, &pkt, &(struct roce_sfc_message){
		.header = { .magic = htonl(ROCE_LINK_MAGIC), .type = ROCE_LINK_SFC },
		.pause_ns = cpu_to_be64(pause_ns),
		.priority = prio,
	});
	if (!back)
		return;

	port->count[ROCE_A_PSTAT_SFC_SENT]++;
	roce_loop_back(back);
}

/* At dequeue. Return @skb, or the pause frame that takes the place of an SFC message. */
struct sk_buff *roce_sfc_proxy(struct roce_port *port, struct sk_buff *skb, u64 now)
{
	struct net_device *dev = roce_dev(port);
	struct roce_packet pkt;
	struct sk_buff *pause;

	roce_inspect_out(skb, &pkt);
	if (pkt.op != ROCE_OP_SFC || roce_is_tunnelled(&pkt) ||
	    !(port->pfc.rx_enabled & BIT(pkt.sfc.prio)))
		return skb;

	pause = roce_frame_alloc(dev, ETH_ZLEN, GFP_ATOMIC);
	if (!pause)
		return skb;

	pause->protocol = htons(ETH_P_PAUSE);
	roce_pfc_send_once(&port->pfc, pkt.sfc.prio, min(pkt.sfc.pause_ns, port->sfc.max_pause_ns),
			   dev->dev_addr, pause->data, now);
	trace_roce_pause(dev, pkt.sfc.prio, true,
			 roce_pfc_quanta(pause->data + ETH_HLEN, pkt.sfc.prio));
	port->count[ROCE_A_PSTAT_SFC_PROXIED]++;
	consume_skb(skb);
	return pause;
}
