// SPDX-License-Identifier: GPL-2.0
/*
 * Soft-RoCE's packets pin their queue pair while they wait in a port, which is what holds the
 * sender back. But whoever destroys a queue pair waits for only 50 s for an instant without a
 * pin. It is then freed anyway, and used again when its packets leave. Meanwhile it retransmits,
 * so a port that is paused or merely slow would crash the kernel.
 *
 * Nothing tells such a queue pair from a live one. So all get a regular break, in which no packet
 * pins. An RC sender can then queue only its window, once more for each timeout. UC and UD have
 * none, and a tunnel that is not parsed may hide them. These get the break only in a port that is
 * too slow to send their work in time, and up to a depth.
 */

#include "host/host.h"
#include "host/unpin.h"

#define PERIOD		(15 * HZ)
#define BREAK		HZ

/* A sender refills when it has 15 packets left. If they take so long, the depth takes 44 s. */
#define SLOW_NS		(NSEC_PER_SEC / 25)
#define MAX_DEPTH	16384

static void unpin_packet(struct sk_buff *skb)
{
	if (roce_may_pin_qp(skb))
		skb_orphan(skb);
}

static void unpin_fifo(struct roce_port *port, const struct roce_fifo *fifo, u64 now)
{
	struct sk_buff *skb;

	for (skb = fifo->head; skb; skb = skb->next)
		unpin_packet(skb);
	if (fifo->head && roce_skb_cb(fifo->head)->queued_ns < now - min_t(u64, now, SLOW_NS))
		port->unpin.is_slow = true;
}

/* It is what the driver could not take. Unless the qdisc is active, the core frees it unlocked. */
static void unpin_requeued(struct Qdisc *sch)
{
	struct sk_buff *skb;

	rcu_read_lock();
	if (rcu_access_pointer(sch->dev_queue->qdisc) == sch) {
		skb_queue_walk(&sch->gso_skb, skb)
			unpin_packet(skb);
		skb_queue_walk(&sch->skb_bad_txq, skb)
			unpin_packet(skb);
	}
	rcu_read_unlock();
}

static void begin_break(struct roce_port *port)
{
	u64 now = ktime_get_ns();
	struct roce_flow *flow;
	unsigned long index;
	unsigned int prio;

	port->unpin.is_slow = false;
	for (prio = 0; prio < ROCE_QUEUES; prio++)
		unpin_fifo(port, &port->queues[prio].fifo, now);
	if (port->host)
		xa_for_each(&port->host->table.sides[ROCE_TX].flows, index, flow)
			unpin_fifo(port, &flow->tx.fifo, now);
	unpin_requeued(roce_qdisc(port));
}

/* A running qdisc has packets in hand, which the driver may give back. */
static bool holds_packets(struct roce_port *port)
{
	struct Qdisc *sch = roce_qdisc(port);
	unsigned int prio;

	for (prio = 0; prio < ROCE_QUEUES; prio++)
		if (port->queues[prio].packets)
			return true;
	return qdisc_is_running(sch) || sch->gso_skb.qlen || sch->skb_bad_txq.qlen;
}

static void begin_or_end_break(struct work_struct *work)
{
	struct roce_port *port = container_of(to_delayed_work(work), struct roce_port, unpin.work);

	spin_lock_bh(qdisc_lock(roce_qdisc(port)));
	port->unpin.in_break = !port->unpin.in_break;
	if (port->unpin.in_break)
		begin_break(port);
	if (port->unpin.in_break || holds_packets(port))
		schedule_delayed_work(&port->unpin.work, port->unpin.in_break ? BREAK : PERIOD);
	else
		port->unpin.is_timed = false;
	spin_unlock_bh(qdisc_lock(roce_qdisc(port)));
}

static bool has_break(const struct roce_port *port, enum roce_op op, unsigned int prio)
{
	if (!port->unpin.in_break)
		return false;
	if (op != ROCE_OP_UC && op != ROCE_OP_UD && op != ROCE_OP_NONE)
		return true;
	return port->unpin.is_slow && port->queues[prio].packets < MAX_DEPTH;
}

void __roce_unpin_if_due(struct roce_port *port, struct sk_buff *skb, enum roce_op op,
			 unsigned int prio)
{
	if (!roce_rxe_waits_for_packets() || has_break(port, op, prio)) {
		skb_orphan(skb);
	} else if (!port->unpin.is_timed) {
		port->unpin.is_timed = true;
		schedule_delayed_work(&port->unpin.work, PERIOD);
	}
}

void roce_unpin_init(struct roce_port *port)
{
	INIT_DELAYED_WORK(&port->unpin.work, begin_or_end_break);
}

void roce_unpin_stop(struct roce_port *port)
{
	cancel_delayed_work_sync(&port->unpin.work);
}
