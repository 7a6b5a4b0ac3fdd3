// SPDX-License-Identifier: GPL-2.0
/*
 * Packet trimming. RoCE data for which a lossy queue has no room is dropped as usual, but a copy
 * of its headers goes on through another queue, so that the receiver learns of the loss at once.
 * IP's length, checksum and DSCP change. UDP's length does not, which is how a receiver can tell.
 */

#include "port/trim.h"
#include "port/buffer.h"
#include "port/ecn.h"

/* A datagram that fits goes whole, with any trailer: to cut only that would spoil its ICRC. */
static struct sk_buff *copy_headers(struct roce_port *port, const struct sk_buff *skb,
				    const struct roce_packet *pkt, unsigned int size)
{
	unsigned int udp_at = ETH_HLEN + roce_udp_offset(pkt);
	unsigned int len = max(size, udp_at + ROCE_UDP_LEN + ROCE_BTH_LEN +
					     (pkt->op == ROCE_OP_UD ? ROCE_DETH_LEN : 0));
	struct sk_buff *copy;

	if (len >= udp_at + min(pkt->udp_len, pkt->ip_payload_len))
		len = udp_at + pkt->ip_payload_len;
	copy = len <= skb->len ? roce_frame_alloc(roce_dev(port), len, GFP_ATOMIC) : NULL;
	if (!copy)
		return NULL;

	skb_copy_bits(skb, 0, copy->data, len);
	roce_resize_ip(copy, pkt, len - udp_at);
	copy->protocol = skb_eth_hdr(copy)->h_proto;
	__vlan_hwaccel_copy_tag(copy, skb);
	return copy;
}

void roce_trim(struct roce_port *port, const struct sk_buff *skb, unsigned int prio)
{
	struct roce_queue *queue = &port->queues[prio];
	struct roce_packet pkt;
	struct sk_buff *copy;

	roce_inspect_out(skb, &pkt);
	if (!roce_is_data(&pkt) || !roce_has_plain_ip(&pkt) || roce_is_trimmed(&pkt) ||
	    skb->ip_summed == CHECKSUM_PARTIAL)
		return;

	queue->count[ROCE_A_QSTAT_TRIM_PACKETS]++;
	copy = copy_headers(port, skb, &pkt, queue->trim.bytes);
	if (copy)
		roce_set_tos(copy, &pkt, queue->trim.dscp << 2 | (pkt.tos & ROCE_ECN_MASK));
	if (roce_buffer_push_own(port, copy, queue->trim.prio))
		queue->count[ROCE_A_QSTAT_TRIM_SENT]++;
	else
		queue->count[ROCE_A_QSTAT_TRIM_DROPS]++;
}
