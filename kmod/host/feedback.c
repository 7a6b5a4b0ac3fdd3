// SPDX-License-Identifier: GPL-2.0
/*
 * The feedback that congestion control needs and RoCE's own ACKs do not give: those are rare
 * under Soft-RoCE, and a READ's data gets none.
 *
 * The sending port adds a trailer to each packet, and writes the time into it at departure.
 * The receiving port echoes that; see feedback_echo.c.
 *
 * A flow whose feedback stays away is taken to have a peer without such a port. It then sends as
 * under "cc none", but goes on asking.
 */

#include "config/config.h"
#include "host/host.h"
#include "lib/icrc.h"
#include "port/frame.h"

/* A peer that has answered before is more likely behind a pause, where a window is needed most. */
#define SILENT_TIMEOUTS		3
#define SILENT_AGAIN_TIMEOUTS	U8_MAX

/* A round trip counts as at most so many timeouts, or else one forged time could stop a flow. */
#define MAX_RTT_TIMEOUTS	16

/* The flows that wait look again, since what they wait for may have changed. */
static void wake_flows(struct roce_host *host)
{
	struct roce_flow *flow;
	unsigned long index;

	xa_for_each(&host->table.sides[ROCE_TX].flows, index, flow) {
		if (!roce_flow_is_timed(flow))
			continue;
		timerqueue_del(&host->timers, &flow->timer);
		roce_host_set_timer(host, flow, 0);
	}
}

void roce_feedback_set(struct roce_host *host, const struct roce_config *cfg)
{
	const struct roce_cc_ops *ops = host->cc.ops;
	u8 flags = 0;

	if (ops && (ops->acked || host->cc.window_bytes))
		flags = ROCE_TRAILER_ASKS | (ops->notified ? 0 : ROCE_TRAILER_NO_CNP) |
			(ops->telemetry ? ROCE_TRAILER_TELEMETRY : 0);
	/* No feedback would end the wait for a window that has gone. */
	if (flags != host->feedback.flags) {
		roce_host_flush(host);
		roce_rp_start(host);
	} else if (flags) {
		wake_flows(host);
	}
	host->feedback.flags = flags;
	host->feedback.icrc_key = 0;
	host->feedback.timeout_ns = cfg->port.value[ROCE_A_PORT_FEEDBACK_TIMEOUT];
}

/* A UDP checksum would cover the ICRC, which has to change. */
static bool may_grow(const struct sk_buff *skb, const struct roce_packet *pkt, unsigned int len)
{
	unsigned int udp_at = ETH_HLEN + roce_udp_offset(pkt);
	__be16 checksum;

	return roce_has_plain_ip(pkt) && pkt->ip_payload_len == pkt->udp_len &&
	       pkt->udp_len >= ROCE_UDP_LEN + ROCE_BTH_LEN + ROCE_ICRC_LEN &&
	       udp_at + pkt->udp_len == skb->len &&
	       skb->len + len <=
		       min_t(u32, READ_ONCE(skb->dev->mtu), U16_MAX) + ETH_HLEN + pkt->ip_offset &&
	       !skb_shared(skb) && skb->ip_summed == CHECKSUM_NONE &&
	       !skb_copy_bits(skb, udp_at + 6, &checksum, sizeof(checksum)) && !checksum;
}

static u32 icrc_change(struct roce_host *host, const struct roce_packet *pkt, unsigned int len)
{
	u32 key = pkt->version << 16 | pkt->udp_len;

	if (host->feedback.icrc_key != key) {
		host->feedback.icrc_key = key;
		host->feedback.icrc_change = roce_trailer_icrc_change(pkt, len);
	}
	return host->feedback.icrc_change;
}

/* Before admission, which counts the trailer too. It asks for nothing until its flow sends it. */
void roce_feedback_add_trailer(struct roce_host *host, struct sk_buff *skb, struct roce_packet *pkt)
{
	unsigned int len = roce_trailer_len(host->feedback.flags), at = skb->len - ROCE_ICRC_LEN;
	u8 end[ROCE_ICRC_LEN + 2] = { [ROCE_ICRC_LEN] = ROCE_TRAILER_MAGIC,
				      host->feedback.flags & ROCE_TRAILER_TELEMETRY };

	if (!may_grow(skb, pkt, len) || skb_linearize_cow(skb) ||
	    __skb_put_padto(skb, skb->len + len, false)) {
		host->port->count[ROCE_A_PSTAT_FEEDBACK_UNFIT]++;
		return;
	}

	skb_copy_bits(skb, at, end, ROCE_ICRC_LEN);
	put_unaligned_le32(get_unaligned_le32(end) ^ icrc_change(host, pkt, len), end);
	skb_store_bits(skb, at, end, sizeof(end));
	roce_resize_ip(skb, pkt, pkt->udp_len + len);
	roce_init_pkt_len(skb);
	pkt->own_trailer_len = len;
}

static bool is_silent(const struct roce_flow *flow)
{
	const struct roce_flow_feedback *feedback = &flow->tx.feedback;

	return feedback->timeouts >=
	       (feedback->flight.rtt_ns ? SILENT_AGAIN_TIMEOUTS : SILENT_TIMEOUTS);
}

static bool has_room(const struct roce_host *host, const struct roce_flow *flow)
{
	u32 window = roce_cc_window(&host->cc, &flow->tx.cc);

	return !window || is_silent(flow) || roce_flight_bytes(&flow->tx.feedback.flight) < window;
}

/* A new flow, a new connection, or a peer that has begun to answer. */
static void start_if_new(struct roce_host *host, struct roce_flow *flow, u64 now)
{
	struct roce_flow_tx *tx = &flow->tx;

	if (tx->feedback.started)
		return;
	tx->feedback.started = true;
	if (host->cc.ops->start)
		host->cc.ops->start(&host->cc, &tx->cc, now);
}

/* At departure. The port itself made this packet writable, and has held it since. */
void roce_feedback_sent(struct roce_host *host, struct roce_flow *flow, struct sk_buff *skb,
			u64 now)
{
	unsigned int len = roce_skb_cb(skb)->trailer_len;
	struct roce_flow_tx *tx = &flow->tx;
	struct roce_trailer trailer;
	struct roce_packet pkt;

	roce_inspect_out(skb, &pkt);
	tx->cc.packet_bytes = max_t(u32, tx->cc.packet_bytes, pkt.udp_len);
	tx->feedback.flight.current_bytes += pkt.udp_len;

	trailer.magic = ROCE_TRAILER_MAGIC;
	trailer.flags = host->feedback.flags;
	if (host->cc.ops->coalesces && tx->fifo.head && tx->feedback.flight.rtt_ns &&
	    has_room(host, flow))
		trailer.flags |= ROCE_TRAILER_MAY_WAIT;
	roce_trailer_set_time(&trailer, now);
	skb_store_bits(skb, skb->len - len, &trailer, ROCE_SHORT_TRAILER_LEN);
}

static void report_loss(struct roce_host *host, struct roce_flow *flow, u64 bytes, bool trimmed,
			u64 now)
{
	const struct roce_cc_loss loss = {
		.now = now,
		.in_flight = roce_flight_bytes(&flow->tx.feedback.flight),
		.bytes = min_t(u64, bytes, U32_MAX),
		.trimmed = trimmed,
	};

	if (host->cc.ops->lost)
		host->cc.ops->lost(&host->cc, &flow->tx.cc, &loss);
}

static void end_epoch(struct roce_host *host, struct roce_flow *flow, u64 now)
{
	struct roce_flow_tx *tx = &flow->tx;
	u64 lost = roce_flight_next_epoch(&tx->feedback.flight, now);

	if (!lost || is_silent(flow))
		return;

	host->port->count[ROCE_A_PSTAT_FEEDBACK_TIMEOUTS]++;
	tx->feedback.timeouts++;
	if (!is_silent(flow)) {
		report_loss(host, flow, lost, false, now);
		return;
	}
	host->port->count[ROCE_A_PSTAT_FEEDBACK_SILENT]++;
	tx->feedback.started = false;
	tx->cc = (struct roce_cc_flow){ .packet_bytes = tx->cc.packet_bytes };
}

/* Return 0 if the flow's window has room, or else when to look again if no feedback comes. */
u64 roce_feedback_wait(struct roce_host *host, struct roce_flow *flow, u64 now)
{
	const struct roce_flight *flight = &flow->tx.feedback.flight;

	if (!is_silent(flow))
		start_if_new(host, flow, now);
	if (now >= roce_flight_deadline(flight, host->feedback.timeout_ns))
		end_epoch(host, flow, now);

	return has_room(host, flow) ? 0 : roce_flight_deadline(flight, host->feedback.timeout_ns);
}

static void report_ack(struct roce_host *host, struct roce_flow *flow,
		       const struct roce_feedback *feedback, u64 now)
{
	const struct roce_flight *flight = &flow->tx.feedback.flight;
	const struct roce_cc_ack ack = {
		.now = now,
		.sent_ns = feedback->sent_ns,
		.rtt_ns = flight->rtt_ns,
		.in_flight = roce_flight_bytes(flight),
		.bytes = feedback->bytes,
		.marked = feedback->marked,
		.telemetry = &feedback->telemetry,
	};

	if (host->cc.ops->telemetry && !feedback->telemetry.hops)
		host->port->count[ROCE_A_PSTAT_TELEMETRY_MISSING]++;
	if (host->cc.ops->acked)
		host->cc.ops->acked(&host->cc, &flow->tx.cc, &ack);
}

/* Return false if it is malformed, or for no flow that we know. */
bool roce_feedback_receive(struct roce_host *host, const struct sk_buff *skb,
			   const struct roce_packet *pkt)
{
	unsigned int len = pkt->udp_len - ROCE_UDP_LEN;
	struct roce_feedback_message message;
	struct roce_feedback feedback;
	u64 bps, now = ktime_get_ns();
	struct roce_flow_key key;
	struct roce_flow *flow;

	if (len > sizeof(message) ||
	    skb_copy_bits(skb, pkt->ip_offset + pkt->bth_offset, &message, len) ||
	    !roce_feedback_read(&feedback, &message, len, now))
		return false;

	roce_flow_key(&key, pkt, ROCE_RX);
	key.direction = ROCE_TX;
	key.service = feedback.service;
	key.qpn = feedback.qpn;
	flow = roce_flow_find(&host->table, &key);
	if (!flow)
		return false;

	bps = flow->tx.cc.bps;
	flow->tx.feedback.timeouts = 0;
	start_if_new(host, flow, now);
	if (feedback.trimmed) {
		roce_flight_trimmed(&flow->tx.feedback.flight, feedback.bytes);
		report_loss(host, flow, feedback.bytes, true, now);
	} else {
		u64 most_ns = MAX_RTT_TIMEOUTS * host->feedback.timeout_ns;

		flow->tx.feedback.flight.rtt_ns = clamp(now - feedback.sent_ns, 1ULL, most_ns);
		roce_flight_answered(&flow->tx.feedback.flight, feedback.bytes, feedback.sent_ns);
		report_ack(host, flow, &feedback, now);
	}
	roce_rp_reconsider(host, flow, bps, now);
	return true;
}
