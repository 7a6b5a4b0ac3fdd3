// SPDX-License-Identifier: GPL-2.0
/*
 * Turning a trimmed request into a NAK, for a transport that knows nothing of trimming.
 *
 * The port cannot send that NAK itself. A NAK acknowledges all before it, and only the responder
 * knows what it has accepted. So the responder is given a valid request from far ahead, which it
 * will not carry out. It answers as it does any gap, with the PSN that it expects.
 *
 * Trimmed packets overtake the data before them. The port waits for that data, or else the
 * requester would go back further than it needs to, and Soft-RoCE would ignore the next NAK.
 */

#include "host/host.h"
#include "lib/cnp.h"
#include "port/loopback.h"

/* A quarter of all PSNs. A responder takes up to half to be ahead. */
#define FAR_AHEAD	BIT(22)

/* How far @psn is ahead of @from; it can be behind. */
static int psn_distance(u32 psn, u32 from)
{
	return (s32)((psn - from) << 8) >> 8;
}

/* @cause is a request of the same flow. */
static void provoke_nak(struct roce_port *port, const struct sk_buff *cause,
			const struct roce_packet *pkt)
{
	struct roce_reply_header link;
	const struct roce_datagram dgram = {
		.link = &link,
		.src = &pkt->src,
		.dst = &pkt->dst,
		.sport = pkt->sport,
		.dscp = pkt->tos >> 2,
		.ipv6 = pkt->version == 6,
	};
	struct sk_buff *skb;

	roce_reply_header_set(&link, skb_mac_header(cause), pkt);
	memcpy(link.dst, eth_hdr(cause)->h_dest, ETH_ALEN);
	u64_to_ether_addr(roce_own_address(port), link.src);

	skb = roce_frame_alloc(roce_dev(port), roce_cnp_len(&dgram), GFP_ATOMIC);
	if (!skb)
		return;
	roce_empty_write_build(&dgram, pkt->qpn, (pkt->psn + FAR_AHEAD) & GENMASK(23, 0),
			       skb->data);
	port->count[ROCE_A_PSTAT_TRIM_NACKS]++;
	roce_loop_back(skb);
}

/* Requests are followed only once some packet was trimmed. Until then, pairing knows the last. */
void roce_trim_begin(struct roce_host *host, const struct roce_packet *pkt)
{
	struct roce_flow_key key;
	struct roce_flow *flow;

	host->trim.seen = host->trim.nacks;
	roce_flow_key(&key, pkt, ROCE_RX);
	flow = roce_flow_find(&host->table, &key);
	if (!flow || flow->rx.has_last || flow->rx.has_trimmed || !flow->pairing.span)
		return;
	flow->rx.last_psn = flow->pairing.psn;
	flow->rx.has_last = true;
}

/* For each request, whole or trimmed. @flow is its entry, if the caller has looked that up. */
void roce_trim_observe(struct roce_host *host, struct roce_flow *flow, const struct sk_buff *skb,
		       const struct roce_packet *pkt)
{
	struct roce_flow_rx *rx;
	int missing;

	flow = flow ?: roce_flow_get(host, pkt, ROCE_RX);
	if (!flow || !roce_is_for_host(flow, skb))
		return;

	rx = &flow->rx;
	if (!roce_is_trimmed(pkt)) {
		rx->last_psn = pkt->psn;
		rx->has_last = true;
		rx->last_reads = pkt->op == ROCE_OP_READ;
	} else if (!rx->has_trimmed || psn_distance(pkt->psn, rx->trimmed_psn) < 0) {
		rx->trimmed_psn = pkt->psn;
		rx->has_trimmed = true;
	}

	/* A READ takes as many PSNs as its answer has packets. */
	missing = psn_distance(rx->trimmed_psn, rx->last_psn) - 1;
	if (!rx->has_trimmed || !rx->has_last || (missing > 0 && !rx->last_reads))
		return;
	rx->has_trimmed = false;
	/* A later request that has come whole shows the gap by itself. */
	if (missing >= 0 || roce_is_trimmed(pkt))
		provoke_nak(host->port, skb, pkt);
}
