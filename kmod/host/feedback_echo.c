// SPDX-License-Identifier: GPL-2.0
/*
 * Answering a packet's trailer: the port echoes it, with the packet's size and whether it was
 * marked or trimmed. It does so whatever its own congestion control is, and needs no entry for
 * the flow. With one, it lets the answers wait for each other if the sender allows that.
 */

#include "config/config.h"
#include "host/host.h"
#include "port/buffer.h"

/* They wait for up to so much, and for this part of the base round trip. */
#define COALESCED_BYTES		SZ_16K
#define WAIT_DIVISOR		4

void roce_echo_set(struct roce_host *host, const struct roce_config *cfg)
{
	u8 dscp;

	host->echo.dscp = cfg->port.value[ROCE_A_PORT_FEEDBACK_DSCP];
	for (dscp = 0; dscp < ROCE_DSCPS; dscp++)
		host->echo.pcp[dscp] = roce_config_pcp(cfg, dscp);
}

/* @dgram comes with the DSCP of the packet that is answered. */
static void send_feedback(struct roce_host *host, struct roce_datagram *dgram,
			  const struct roce_feedback_message *message)
{
	unsigned int len = ROCE_FEEDBACK_HEAD_LEN + roce_trailer_len(message->trailer.flags), prio;
	struct roce_port *port = host->port;
	struct sk_buff *skb;

	dgram->dscp = host->echo.dscp ?: dgram->dscp;
	dgram->pcp = host->echo.pcp[dgram->dscp];
	prio = port->classifier.dscp_map[dgram->dscp];

	skb = roce_frame_alloc(roce_dev(port), roce_datagram_len(dgram, len), GFP_ATOMIC);
	if (skb) {
		memcpy(roce_datagram_build(dgram, ROCE_SFC_PORT, len, skb->data), message, len);
		skb->protocol = skb_eth_hdr(skb)->h_proto;
	}
	if (!roce_buffer_push_own(port, skb, prio))
		return;

	roce_rp_bypass(host, skb, ROCE_OP_FEEDBACK, prio);
	port->count[ROCE_A_PSTAT_FEEDBACK_SENT]++;
}

/* No more packets have come. The time that the last one has waited is no part of a round trip. */
void roce_echo_flush(struct roce_host *host, struct roce_flow *flow, u64 now)
{
	struct roce_datagram dgram = {
		.link = &flow->rx.link,
		.src = &flow->key.local,
		.dst = &flow->key.remote,
		.sport = flow->pairing.sport,
		.dscp = flow->rx.waiting.dscp,
		.ipv6 = flow->key.version == 6,
	};
	struct roce_feedback_message message;

	roce_feedback_write(&message, flow->key.service, flow->key.qpn, flow->rx.waiting.bytes, 0);
	message.trailer.magic = ROCE_TRAILER_MAGIC;
	message.trailer.flags = ROCE_TRAILER_ASKS;
	roce_trailer_set_time(&message.trailer, now + flow->rx.waiting.clock_offset_ns);
	flow->rx.waiting.bytes = 0;
	send_feedback(host, &dgram, &message);
}

static void let_wait(struct roce_host *host, struct roce_flow *flow, const struct sk_buff *skb,
		     const struct roce_packet *pkt, const struct roce_trailer *trailer)
{
	u64 now = ktime_get_ns();

	flow->rx.waiting.bytes += pkt->udp_len;
	flow->rx.waiting.clock_offset_ns = roce_trailer_time(trailer) - now;
	if (roce_flow_is_timed(flow))
		return;

	flow->rx.waiting.dscp = pkt->tos >> 2;
	roce_reply_header_set(&flow->rx.link, skb_mac_header(skb), pkt);
	roce_host_set_timer(host, flow, now + host->cc.base_rtt_ns / WAIT_DIVISOR);
	roce_wake(&host->port->wakeup);
}

static void answer(struct roce_host *host, struct roce_flow *flow, const struct sk_buff *skb,
		   const struct roce_packet *pkt, struct roce_feedback_message *message)
{
	u8 flags = ((pkt->tos & ROCE_ECN_MASK) == ROCE_ECN_CE ? ROCE_FEEDBACK_MARKED : 0) |
		   (roce_is_trimmed(pkt) ? ROCE_FEEDBACK_TRIMMED : 0);
	u32 waiting = flow && !roce_is_trimmed(pkt) ? flow->rx.waiting.bytes : 0;
	struct roce_reply_header link;
	struct roce_datagram dgram = {
		.link = &link,
		.src = &pkt->dst,
		.dst = &pkt->src,
		.sport = pkt->sport,
		.dscp = pkt->tos >> 2,
		.ipv6 = pkt->version == 6,
	};

	if (flow && !flags && message->trailer.flags & ROCE_TRAILER_MAY_WAIT &&
	    waiting + pkt->udp_len < COALESCED_BYTES) {
		let_wait(host, flow, skb, pkt, &message->trailer);
		return;
	}
	if (waiting) {
		timerqueue_del(&host->timers, &flow->timer);
		flow->rx.waiting.bytes = 0;
	}

	roce_feedback_write(message, roce_service_of(pkt->op), pkt->qpn,
			    min_t(u32, waiting + pkt->udp_len, U16_MAX), flags);
	roce_reply_header_set(&link, skb_mac_header(skb), pkt);
	send_feedback(host, &dgram, message);
	roce_wake(&host->port->wakeup);
}

/*
 * For a packet that is longer or shorter than its datagram. A trimmed one cannot say whether it
 * asked, so it is answered if this port asks too. Return whether a mark should still cause a CNP.
 */
bool roce_echo(struct roce_host *host, struct roce_flow *flow, const struct sk_buff *skb,
	       const struct roce_packet *pkt)
{
	struct roce_feedback_message message;
	u8 flags = host->feedback.flags;

	if (!roce_is_data(pkt) || !roce_is_for_host(flow, skb))
		return true;
	if (roce_is_trimmed(pkt))
		memset(&message.trailer, 0, ROCE_SHORT_TRAILER_LEN);
	else if (roce_read_trailer(skb, 0, pkt, &message.trailer))
		flags = message.trailer.flags;
	else
		return true;

	if (flags & ROCE_TRAILER_ASKS)
		answer(host, flow, skb, pkt, &message);
	return !(flags & ROCE_TRAILER_NO_CNP);
}
