// SPDX-License-Identifier: GPL-2.0
/*
 * A host port does for Soft-RoCE what an RDMA NIC does for itself. It stamps
 * what leaves with a DSCP and ECT. As a notification point it answers marked packets
 * with CNPs, and any that asks with feedback. As a reaction point it paces each queue
 * pair by those, and by the messages of source flow control.
 */

#include "config/config.h"
#include "host/host.h"
#include "os/trace.h"
#include "port/buffer.h"
#include "port/credit_update.h"
#include "port/ecn.h"
#include "port/loopback.h"

/* Flow timers that one dequeue serves; the rest wait for the next. */
#define TIMER_BATCH	64

struct roce_host *roce_host_create(struct roce_port *port)
{
	struct roce_host *host = kzalloc(sizeof(*host), GFP_KERNEL);

	if (!host)
		return NULL;
	if (roce_flow_table_init(&host->table)) {
		kfree(host);
		return NULL;
	}
	host->port = port;
	host->pair.seed = get_random_u32();
	roce_host_flush(host);
	return host;
}

/* Forget every flow. Their packets move, in order, to the port's own queues. */
void roce_host_flush(struct roce_host *host)
{
	roce_rp_unpace(host, U8_MAX);
	roce_flow_table_flush(&host->table);
	timerqueue_init_head(&host->timers);
}

/* After roce_host_flush(), and with the root lock released. */
void roce_host_destroy(struct roce_host *host)
{
	if (!host)
		return;
	roce_flow_table_destroy(&host->table);
	kfree(host);
}

void roce_host_set(struct roce_host *host, const struct roce_config *cfg)
{
	const u64 *value = cfg->port.value;
	const struct roce_cc_ops *ops = roce_cc_algorithms[value[ROCE_A_PORT_CC]].ops;
	bool obeys_sfc = value[ROCE_A_PORT_SFC_OBEY];

	/* This also ends the pauses that are in force. */
	if (ops != host->cc.ops || obeys_sfc != host->obeys_sfc) {
		roce_host_flush(host);
		roce_rp_start(host);
	}
	host->paces = ops || obeys_sfc;
	host->obeys_sfc = obeys_sfc;
	host->cc = (struct roce_cc){
		.ops = ops,
		.line_bps = value[ROCE_A_PORT_RATE],
		.base_rtt_ns = value[ROCE_A_PORT_BASE_RTT],
		.knows_base_rtt = cfg->port.explicit & BIT_ULL(ROCE_A_PORT_BASE_RTT),
	};
	if (ops)
		ops->configure(&host->cc, value, cfg->cc.value);
	roce_feedback_set(host, cfg);
	roce_echo_set(host, cfg);
	host->trim.nacks = value[ROCE_A_PORT_TRIM_NACK];
	host->pair.sport_mask = U16_MAX << value[ROCE_A_PORT_ENTROPY_BITS];

	host->stamp_dscp = value[ROCE_A_PORT_STAMP_DSCP];
	host->stamp_ect = value[ROCE_A_PORT_STAMP_ECT];
	roce_flow_table_set(&host->table, value[ROCE_A_PORT_FLOW_LIMIT],
			    value[ROCE_A_PORT_FLOW_TIMEOUT]);
	roce_np_set(host, cfg);
}

static bool is_reliable(const struct roce_packet *pkt)
{
	return pkt->op >= ROCE_OP_REQUEST && pkt->op <= ROCE_OP_REPLY_REST;
}

/*
 * A mark is answered if there is a sender that a CNP could slow: not for ACKs,
 * which are not paced, nor for UC, which never reveals its queue pair. RC shows
 * by pairing that a packet was meant for this host; UD must be addressed to it.
 */
static void receive_data(struct roce_host *host, const struct sk_buff *skb,
			 const struct roce_packet *pkt)
{
	bool marked = (pkt->tos & ROCE_ECN_MASK) == ROCE_ECN_CE, wants_cnp = true;
	u64 *count = host->port->count;
	struct roce_flow *flow = NULL;

	if (host->cc.ops && (is_reliable(pkt) ||
			     (marked && pkt->op == ROCE_OP_UD && skb->pkt_type == PACKET_HOST)))
		flow = roce_flow_get(host, pkt, ROCE_RX);
	if (unlikely(pkt->ip_payload_len != pkt->udp_len))
		wants_cnp = roce_echo(host, flow, skb, pkt);
	if (unlikely(host->trim.seen) && (pkt->op == ROCE_OP_REQUEST || pkt->op == ROCE_OP_READ))
		roce_trim_observe(host, flow, skb, pkt);
	if (!marked)
		return;

	count[ROCE_A_PSTAT_CE_RECEIVED]++;
	if (!wants_cnp)
		return;
	if (flow && pkt->op != ROCE_OP_ACK)
		roce_np_marked(host, flow, skb, pkt);
	else
		count[ROCE_A_PSTAT_CE_IGNORED]++;
}

static void receive_cnp(struct roce_host *host, const struct roce_packet *pkt)
{
	host->port->count[ROCE_A_PSTAT_CNP_RECEIVED]++;
	trace_roce_cnp(roce_dev(host->port), false, &pkt->src, pkt->version, pkt->qpn);
	if (!host->cc.ops || !host->cc.ops->notified || !roce_rp_notified(host, pkt))
		host->port->count[ROCE_A_PSTAT_CNP_IGNORED]++;
}

static void receive_sfc(struct roce_host *host, const struct roce_packet *pkt)
{
	host->port->count[ROCE_A_PSTAT_SFC_RECEIVED]++;
	if (!host->obeys_sfc || !roce_rp_pause(host, pkt))
		host->port->count[ROCE_A_PSTAT_SFC_IGNORED]++;
}

static void receive_feedback(struct roce_host *host, const struct sk_buff *skb,
			     const struct roce_packet *pkt)
{
	host->port->count[ROCE_A_PSTAT_FEEDBACK_RECEIVED]++;
	if (!host->feedback.flags || !roce_feedback_receive(host, skb, pkt))
		host->port->count[ROCE_A_PSTAT_FEEDBACK_IGNORED]++;
}

/* Return whether it is for the transport, which must then know what a trimmed packet is. */
static noinline bool receive_trimmed(struct roce_host *host, const struct sk_buff *skb,
				     const struct roce_packet *pkt)
{
	host->port->count[ROCE_A_PSTAT_TRIM_RECEIVED]++;
	roce_trim_begin(host, pkt);
	receive_data(host, skb, pkt);
	return !host->trim.nacks;
}

enum verdict {
	PASS,
	CONSUME,	/* Soft-RoCE has no use for it, and some versions misread a CNP's opcode */
	DROP,
};

static enum verdict receive(struct roce_host *host, const struct sk_buff *skb,
			    const struct roce_packet *pkt)
{
	struct roce_port *port = host->port;

	if (unlikely(port->watchdog.storming)) {
		unsigned int prio = roce_classify(&port->classifier, pkt) & ROCE_CLASS_PRIO;

		if (roce_watchdog_drops(&port->watchdog, prio)) {
			port->queues[prio].count[ROCE_A_QSTAT_INGRESS_WATCHDOG_DROPS]++;
			roce_count_drop(port, prio, ROCE_A_QSTAT_DROPS_WATCHDOG, port->ingress);
			return DROP;
		}
	}
	if (pkt->op == ROCE_OP_CNP)
		receive_cnp(host, pkt);
	else if (pkt->op == ROCE_OP_SFC)
		receive_sfc(host, pkt);
	else if (pkt->op == ROCE_OP_FEEDBACK)
		receive_feedback(host, skb, pkt);
	else if (unlikely(roce_is_trimmed(pkt)) && roce_is_data(pkt))
		return receive_trimmed(host, skb, pkt) ? PASS : CONSUME;
	else if (likely(!host->trim.seen) || !roce_is_looped_back(port, skb))
		receive_data(host, skb, pkt);
	return roce_is_notification(pkt) ? CONSUME : PASS;
}

/* The flows in a tunnel are for a port on the tunnel's own device, which can answer them. */
static void leave_tunnel_alone(struct roce_packet *pkt)
{
	if (unlikely(roce_is_tunnelled(pkt)))
		pkt->op = ROCE_OP_OTHER;
}

unsigned int roce_host_receive(struct roce_port *port, struct sk_buff *skb)
{
	enum verdict verdict = PASS;
	struct roce_packet pkt;

	roce_inspect_in(skb, &pkt);
	leave_tunnel_alone(&pkt);
	if (unlikely(READ_ONCE(port->has_features)))
		roce_credit_count_arrival(port, skb,
					  roce_classify(&port->classifier, &pkt) & ROCE_CLASS_PRIO);
	if (pkt.op != ROCE_OP_NONE) {
		spin_lock(qdisc_lock(roce_qdisc(port)));
		/* The role may have changed since the hook looked. */
		if (port->host)
			verdict = receive(port->host, skb, &pkt);
		spin_unlock(qdisc_lock(roce_qdisc(port)));
	}
	if (verdict == PASS)
		return NF_ACCEPT;

	if (verdict == CONSUME)
		consume_skb(skb);
	else
		kfree_skb(skb);
	return NF_STOLEN;
}

void roce_host_stamp(struct roce_host *host, struct sk_buff *skb, struct roce_packet *pkt)
{
	u8 tos = pkt->tos;

	if (pkt->op == ROCE_OP_NONE)
		return;

	leave_tunnel_alone(pkt);
	if (!(tos >> 2))
		tos |= host->stamp_dscp << 2;
	/* The end of a tunnel drops a marked packet whose inner header is not ECN-capable. */
	if (!(tos & ROCE_ECN_MASK) && host->stamp_ect && !roce_is_tunnelled(pkt))
		tos |= ROCE_ECN_ECT0;
	if (tos != pkt->tos)
		roce_set_tos(skb, pkt, tos);
	if (unlikely(host->feedback.flags) && roce_is_data(pkt))
		roce_feedback_add_trailer(host, skb, pkt);
}

/* Queue an admitted packet with its flow. If this returns false, it is not paced. */
bool roce_host_enqueue(struct roce_host *host, struct sk_buff *skb, const struct roce_packet *pkt,
		       unsigned int prio)
{
	struct roce_flow *flow = NULL;

	if (host->paces && pkt->op >= ROCE_OP_REQUEST)
		flow = roce_flow_get(host, pkt, ROCE_TX);
	roce_skb_cb(skb)->trailer_len = pkt->own_trailer_len;
	if (flow && roce_rp_enqueue(host, flow, skb, pkt->op, prio))
		return true;

	roce_rp_bypass(host, skb, pkt->op, prio);
	return false;
}

/* Serve the flows whose time has come. */
void roce_host_run(struct roce_host *host, u64 now)
{
	unsigned int budget = TIMER_BATCH;

	while (roce_host_deadline(host) <= now && budget--) {
		struct timerqueue_node *timer = timerqueue_getnext(&host->timers);
		struct roce_flow *flow = container_of(timer, struct roce_flow, timer);

		timerqueue_del(&host->timers, timer);
		if (flow->key.direction == ROCE_TX)
			roce_rp_schedule(host, flow, now);
		else if (flow->rx.waiting.bytes)
			roce_echo_flush(host, flow, now);
		else
			roce_np_send(host, flow, now);
	}
}
