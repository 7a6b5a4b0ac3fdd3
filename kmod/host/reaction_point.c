// SPDX-License-Identifier: GPL-2.0
/*
 * The reaction point: a queue for each queue pair, paced at the rate that
 * congestion control gives it, and stopped while its window is full or when source
 * flow control asks.
 *
 * A flow with packets is in one of two places. If its next packet is due, it is
 * on its priority's ready list, which is served round robin. If not, it is among
 * the host's timers, where it delays nobody. What belongs to no flow waits in
 * the priority's own FIFO, which takes turns with the flows.
 *
 * The packets still belong to their socket, so a slowed queue pair stops
 * Soft-RoCE from making more, as a NIC would.
 */

#include "host/host.h"
#include "lib/pause_decision.h"
#include "os/trace.h"

/* The rate may rise during a long gap, so it is looked at again, but this often at most. */
#define GAP_CHECKS	8

static u64 gap_ns(struct roce_flow_tx *tx)
{
	if (!tx->cc.bps)
		return 0;
	if (tx->rate.bps != tx->cc.bps)
		roce_rate_set(&tx->rate, tx->cc.bps);
	return roce_rate_time(&tx->rate, tx->last_bytes);
}

static void trace_rate(const struct roce_host *host, const struct roce_flow *flow, u64 old_bps)
{
	const struct roce_port *port = host->port;
	u64 line_bps = port->shaper.rate.bps;

	if (trace_roce_rate_enabled() && flow->tx.cc.bps != old_bps)
		trace_roce_rate(roce_dev(port), &flow->key.remote, flow->key.version, flow->key.qpn,
				old_bps ?: line_bps, flow->tx.cc.bps ?: line_bps);
}

/* Put a flow that has packets where it belongs. */
void roce_rp_schedule(struct roce_host *host, struct roce_flow *flow, u64 now)
{
	struct roce_flow_tx *tx = &flow->tx;
	u64 bps = tx->cc.bps, wait_ns;

	if (unlikely(tx->resume_ns)) {
		if (tx->resume_ns > now) {
			roce_host_set_timer(host, flow, tx->resume_ns);
			return;
		}
		tx->resume_ns = 0;
	}
	wait_ns = unlikely(host->feedback.flags) ? roce_feedback_wait(host, flow, now) : 0;
	if (wait_ns) {
		roce_host_set_timer(host, flow, wait_ns);
		return;
	}
	if (tx->cc.bps) {
		const struct roce_cc_ops *ops = host->cc.ops;
		u64 change_ns = ops->advance ? ops->advance(&host->cc, &tx->cc, now) : ROCE_NEVER;
		u64 gap = gap_ns(tx), due_ns = tx->start_ns + gap;

		trace_rate(host, flow, bps);
		if (gap && due_ns > now) {
			roce_host_set_timer(host, flow,
					    min(due_ns, max(change_ns, now + gap / GAP_CHECKS)));
			return;
		}
	}
	list_add_tail(&tx->ready, &host->rp.ready[tx->prio]);
	host->port->sched.backlogged |= BIT(tx->prio);
}

/* Feedback has changed a flow's rate or what it has in flight. */
void roce_rp_reconsider(struct roce_host *host, struct roce_flow *flow, u64 old_bps, u64 now)
{
	trace_rate(host, flow, old_bps);
	if (!roce_flow_is_timed(flow))
		return;

	timerqueue_del(&host->timers, &flow->timer);
	roce_rp_schedule(host, flow, now);
	roce_wake(&host->port->wakeup);
}

/* Return false to leave the packet to the priority's own FIFO. */
bool roce_rp_enqueue(struct roce_host *host, struct roce_flow *flow, struct sk_buff *skb,
		     enum roce_op op, unsigned int prio)
{
	struct roce_flow_tx *tx = &flow->tx;
	bool idle = !tx->fifo.head;

	if (idle)
		tx->prio = prio;
	/* An ACK that overtook READ data would tell the requester that the data was lost. */
	if (op == ROCE_OP_ACK && !tx->last_reply)
		return false;
	if (tx->prio != prio) {
		tx->in_order = false;
		return false;
	}
	/* It must not overtake what it sent before it had an entry, or in another queue. */
	if (unlikely(!tx->in_order) && idle) {
		host->rp.barrier[prio] = host->rp.last_data[prio];
		tx->in_order = true;
	}

	if (op == ROCE_OP_REPLY || op == ROCE_OP_REPLY_REST)
		tx->last_reply = skb;
	roce_fifo_push(&tx->fifo, skb);
	tx->backlog_bytes += roce_charge_bytes(roce_skb_cb(skb)->charge);

	/* The dequeue that follows reads the clock, and sorts a slowed flow out. */
	if (idle && (tx->cc.bps || tx->resume_ns))
		roce_host_set_timer(host, flow, 0);
	else if (idle)
		roce_rp_schedule(host, flow, roce_skb_cb(skb)->queued_ns);
	return true;
}

/* Note a packet that goes to the priority's own FIFO. */
void roce_rp_bypass(struct roce_host *host, struct sk_buff *skb, enum roce_op op,
		    unsigned int prio)
{
	if (op == ROCE_OP_ACK || op == ROCE_OP_CNP || op == ROCE_OP_FEEDBACK)
		roce_skb_cb(skb)->urgent = true;
	else if (op != ROCE_OP_NONE)
		host->rp.last_data[prio] = skb;
}

static struct sk_buff *take_from_flow(struct roce_host *host, struct roce_flow *flow, u64 now)
{
	struct roce_flow_tx *tx = &flow->tx;
	struct sk_buff *skb = roce_fifo_pop(&tx->fifo);
	u32 bytes = roce_charge_bytes(roce_skb_cb(skb)->charge);
	u64 gap = gap_ns(tx), bps = tx->cc.bps;

	if (skb == tx->last_reply)
		tx->last_reply = NULL;
	tx->backlog_bytes -= bytes;
	tx->bytes += bytes;
	tx->packets++;
	flow->used = jiffies;

	/* Time lost to other flows or to a late timer is made up, if it is less than one gap. */
	tx->start_ns = tx->start_ns + 2 * gap > now ? min(tx->start_ns + gap, now) : now;
	tx->last_bytes = roce_wire_bytes(bytes);
	if (bps && host->cc.ops->sent) {
		host->cc.ops->sent(&host->cc, &tx->cc, bytes);
		trace_rate(host, flow, bps);
	}
	if (unlikely(roce_skb_cb(skb)->trailer_len) && host->feedback.flags)
		roce_feedback_sent(host, flow, skb, now);

	list_del(&tx->ready);
	if (tx->fifo.head)
		roce_rp_schedule(host, flow, now);
	return skb;
}

/* An ACK, a CNP or a control frame at the head of the FIFO needs no turn. */
static bool is_fifo_next(struct roce_host *host, const struct roce_fifo *fifo, unsigned int prio)
{
	if (!fifo->head)
		return false;
	if (list_empty(&host->rp.ready[prio]) || host->rp.barrier[prio] ||
	    roce_skb_cb(fifo->head)->urgent)
		return true;

	host->rp.fifo_turn ^= BIT(prio);
	return host->rp.fifo_turn & BIT(prio);
}

static void note_if_empty(struct roce_host *host, unsigned int prio)
{
	if (!host->port->queues[prio].fifo.head && list_empty(&host->rp.ready[prio]))
		host->port->sched.backlogged &= ~BIT(prio);
}

struct sk_buff *roce_rp_dequeue(struct roce_host *host, unsigned int prio, u64 now)
{
	struct roce_fifo *fifo = &host->port->queues[prio].fifo;
	struct list_head *ready = &host->rp.ready[prio];
	struct sk_buff *skb;

	if (is_fifo_next(host, fifo, prio))
		skb = roce_fifo_pop(fifo);
	else
		skb = take_from_flow(host, list_first_entry(ready, struct roce_flow, tx.ready),
				     now);

	if (skb == host->rp.last_data[prio])
		host->rp.last_data[prio] = NULL;
	if (skb == host->rp.barrier[prio])
		host->rp.barrier[prio] = NULL;
	note_if_empty(host, prio);
	return skb;
}

/* A CNP names our own queue pair. Its UDP port means nothing: a ConnectX sends 0. */
static struct roce_flow *flow_of_cnp(struct roce_host *host, const struct roce_packet *cnp)
{
	struct roce_flow_key key;
	struct roce_flow *flow;

	roce_flow_key(&key, cnp, ROCE_RX);
	flow = roce_flow_find(&host->table, &key);
	if (flow && flow->pairing.peer)
		return flow->pairing.peer;

	key.direction = ROCE_TX;
	key.service = ROCE_SERVICE_UD;
	return roce_flow_find(&host->table, &key);
}

/* Return false if the CNP is for no flow that we know. */
bool roce_rp_notified(struct roce_host *host, const struct roce_packet *cnp)
{
	struct roce_flow *flow = flow_of_cnp(host, cnp);
	u64 bps;

	if (!flow)
		return false;

	flow->cnps++;
	bps = flow->tx.cc.bps;
	host->cc.ops->notified(&host->cc, &flow->tx.cc, ktime_get_ns());
	trace_rate(host, flow, bps);
	return true;
}

/* Stop one flow, as source flow control asks. Return false if it is none that we know. */
bool roce_rp_pause(struct roce_host *host, const struct roce_packet *message)
{
	u64 pause_ns = min(message->sfc.pause_ns, host->port->sfc.max_pause_ns);
	struct roce_flow_key key;
	struct roce_flow *flow;

	roce_flow_key(&key, message, ROCE_RX);
	key.direction = ROCE_TX;
	key.service = roce_service_of(message->sfc.op);
	flow = roce_flow_find(&host->table, &key);
	if (!flow || message->sfc.op < ROCE_OP_REQUEST)
		return false;

	/* One that waits for a timer will see this when that comes. */
	flow->tx.resume_ns = max(flow->tx.resume_ns, ktime_get_ns() + pause_ns);
	if (flow->tx.fifo.head && !roce_flow_is_timed(flow)) {
		list_del(&flow->tx.ready);
		note_if_empty(host, flow->tx.prio);
		roce_host_set_timer(host, flow, flow->tx.resume_ns);
		roce_wake(&host->port->wakeup);
	}
	return true;
}

static void unpace_flow(struct roce_host *host, struct roce_flow *flow)
{
	struct roce_flow_tx *tx = &flow->tx;

	if (roce_flow_is_timed(flow))
		timerqueue_del(&host->timers, &flow->timer);
	if (tx->fifo.head) {
		roce_fifo_splice(&host->port->queues[tx->prio].fifo, &tx->fifo);
		host->port->sched.backlogged |= BIT(tx->prio);
	}
	tx->last_reply = NULL;
	tx->backlog_bytes = 0;
}

/* In each of @queues, hand the flows' packets to the queue's own FIFO. */
void roce_rp_unpace(struct roce_host *host, u8 queues)
{
	struct roce_flow *flow;
	unsigned long index;

	xa_for_each(&host->table.sides[ROCE_TX].flows, index, flow)
		if (queues & BIT(flow->tx.prio))
			unpace_flow(host, flow);

	roce_for_each_bit(prio, queues) {
		INIT_LIST_HEAD(&host->rp.ready[prio]);
		host->rp.last_data[prio] = NULL;
		host->rp.barrier[prio] = NULL;
	}
}

/* What is queued already must leave before any new flow's packets. */
void roce_rp_start(struct roce_host *host)
{
	unsigned int prio;

	for (prio = 0; prio < ROCE_QUEUES; prio++) {
		const struct roce_fifo *fifo = &host->port->queues[prio].fifo;

		host->rp.last_data[prio] = fifo->head ? fifo->tail : NULL;
	}
}
