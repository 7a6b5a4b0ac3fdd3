// SPDX-License-Identifier: GPL-2.0
/*
 * The switch's buffer: who is charged for a packet, and whether it fits.
 *
 * A packet that its ingress port can pause is protected: only that port's
 * headroom can drop it. Any other packet is subject to the egress queue's limit,
 * to WRED and to the room in the shared buffer, if the switch has one. All are
 * subject to the machine's memory limit.
 *
 * A queued packet's stamp names the slot of the ingress that it is charged to, and
 * the charge itself keeps the ingress there. One whose port has gone stays in its
 * slot until a later port's creation or removal finds it empty.
 */

#include <linux/rtnetlink.h>

#include "os/trace.h"
#include "port/buffer.h"
#include "port/ecn.h"
#include "port/switch.h"

struct roce_ingress __rcu *roce_slots[ROCE_SLOTS] __read_mostly;

/* Slots are used in turn, so that a stamp in flight rarely meets a new owner. */
static unsigned int free_slot(void)
{
	static unsigned int slot;
	unsigned int i;

	for (i = 1; i < ROCE_SLOTS; i++) {
		slot = slot % (ROCE_SLOTS - 1) + 1;
		if (!rcu_access_pointer(roce_slots[slot]))
			return slot;
	}
	return 0;
}

int roce_ingress_create(struct roce_port *port)
{
	struct roce_ingress *ingress = kzalloc(sizeof(*ingress), GFP_KERNEL);

	if (!ingress)
		return -ENOMEM;

	roce_account_init(&ingress->account, &port->sw->pool, roce_memlimit);
	ingress->sw = port->sw;
	ingress->ifindex = roce_dev(port)->ifindex;
	ingress->wakeup = &port->wakeup;
	port->ingress = ingress;
	return 0;
}

/* Give the port a slot, unless it has one. A host is never charged, and needs none. */
bool roce_ingress_publish(struct roce_port *port)
{
	unsigned int slot;

	if (port->stamp)
		return true;

	slot = free_slot();
	if (!slot) {
		roce_ingress_reap();
		slot = free_slot();
	}
	if (slot) {
		rcu_assign_pointer(roce_slots[slot], port->ingress);
		WRITE_ONCE(port->stamp, slot << ROCE_SLOT_SHIFT);
	}
	return slot;
}

/* Take no new charges. A grace period must pass before RTNL is released. */
void roce_ingress_detach(struct roce_ingress *ingress)
{
	WRITE_ONCE(ingress->sw, NULL);
	WRITE_ONCE(ingress->wakeup, NULL);
}

void roce_ingress_reap(void)
{
	unsigned int slot;

	for (slot = 1; slot < ROCE_SLOTS; slot++) {
		struct roce_ingress *ingress = rtnl_dereference(roce_slots[slot]);

		if (!ingress || ingress->sw || !roce_account_is_empty(&ingress->account))
			continue;
		RCU_INIT_POINTER(roce_slots[slot], NULL);
		/* Whoever took off the last charge may not have returned yet. */
		kfree_rcu(ingress, rcu);
	}
}

/* The ingress port's own dequeue sends the pause, the resume or the credit. */
static void wake(const struct roce_ingress *ingress)
{
	struct roce_wakeup *wakeup = READ_ONCE(ingress->wakeup);

	if (wakeup)
		roce_wake(wakeup);
}

void roce_ingress_update(struct roce_ingress *ingress, unsigned int prio)
{
	if (roce_account_update(&ingress->account, prio))
		wake(ingress);
}

unsigned int roce_buffer_decide(struct roce_ingress *ingress, unsigned int prio, u64 charge)
{
	static const u8 reasons[] = {
		[ROCE_NO_HEADROOM] = ROCE_A_QSTAT_DROPS_HEADROOM,
		[ROCE_NO_MEMORY] = ROCE_A_QSTAT_DROPS_MEMORY,
		[ROCE_DISCARDED] = ROCE_A_QSTAT_DROPS_WATCHDOG,
	};
	enum roce_admission verdict;
	bool changed;

	verdict = roce_account_decide(&ingress->account, prio, charge, &changed);
	if (changed)
		wake(ingress);
	return reasons[verdict];
}

/* CNPs and the like are meant to travel in a queue that is never paused. */
static bool is_notification(const struct sk_buff *skb)
{
	struct roce_packet pkt;

	roce_inspect_out(skb, &pkt);
	return roce_is_notification(&pkt) || roce_is_trimmed(&pkt);
}

static bool fits_pool(const struct roce_port *port, const struct roce_queue *queue, u32 bytes)
{
	return queue->pooled_bytes + bytes <=
	       queue->share.reserved_bytes + roce_pool_allowance(&port->sw->pool, &queue->share);
}

static unsigned int check_egress(struct roce_port *port, struct roce_queue *queue,
				 const struct sk_buff *skb)
{
	u64 charge = roce_skb_cb(skb)->charge;

	if (queue->lossless && !port->host)
		queue->count[ROCE_A_QSTAT_UNPROTECTED_PACKETS]++;

	if (queue->bytes + roce_charge_bytes(charge) > queue->limit_bytes)
		return ROCE_A_QSTAT_DROPS_LIMIT;
	if (port->pooled && !fits_pool(port, queue, roce_charge_bytes(charge)))
		return ROCE_A_QSTAT_DROPS_BUFFER;
	if (queue->memory + roce_charge_memory(charge) > queue->limit_memory)
		return ROCE_A_QSTAT_DROPS_MEMORY;
	if (!queue->lossless && roce_wred_applies(&queue->wred, queue->bytes) &&
	    roce_ecn_drops(port, queue, skb))
		return ROCE_A_QSTAT_DROPS_WRED;
	return 0;
}

/* Charge the packet to its ingress port, if it has one and the machine has room. */
static unsigned int check_ingress(const struct roce_queue *queue, const struct roce_skb_cb *cb,
				  struct roce_ingress *ingress, unsigned int prio)
{
	/* Deciding on no charge starts the pause that may be due. */
	if (!roce_memlimit_fits(roce_memlimit, roce_charge_truesize(cb->charge), !queue->packets))
		return (ingress ? roce_buffer_decide(ingress, prio, 0) : 0) ?:
		       ROCE_A_QSTAT_DROPS_MEMORY;

	if (!ingress || (roce_pg_charge(&ingress->account.pgs[prio], cb->charge) &&
			 !roce_memlimit_pressure(roce_memlimit)))
		return 0;
	return roce_buffer_decide(ingress, prio, cb->charge);
}

/*
 * Admission of a packet that is not protected at both of its ports, or that meets SFC,
 * a storm or memory pressure.
 */
unsigned int __roce_buffer_admit(struct roce_port *port, const struct sk_buff *skb,
				 struct roce_ingress *ingress, unsigned int prio)
{
	bool protected = ingress && READ_ONCE(ingress->account.pgs[prio].lossless);
	bool roce = skb->tc_index & ROCE_CLASS_ROCE;
	struct roce_queue *queue = &port->queues[prio];
	struct roce_skb_cb *cb = roce_skb_cb(skb);
	unsigned int reason;

	if (roce_watchdog_drops(&port->watchdog, prio))
		return ROCE_A_QSTAT_DROPS_WATCHDOG;
	if (!queue->lossless && roce && !queue->trim.bytes && !is_notification(skb))
		queue->count[ROCE_A_QSTAT_ROCE_LOSSY_PACKETS]++;
	if (queue->sfc_bytes && queue->bytes > queue->sfc_bytes && roce && ingress)
		roce_sfc_congested(port, skb, prio);

	reason = (protected ? 0 : check_egress(port, queue, skb)) ?:
		 check_ingress(queue, cb, ingress, prio);
	if (!reason && !protected && port->pooled) {
		cb->pooled = true;
		queue->pooled_bytes += roce_charge_bytes(cb->charge);
		roce_pool_hold(&port->sw->pool, &queue->share, queue->pooled_bytes);
	}
	return reason;
}

/* Control traffic has bounds of its own, so that a full queue or buffer does not keep it out. */
unsigned int roce_buffer_admit_control(struct roce_port *port, struct sk_buff *skb,
				       unsigned int prio)
{
	u64 charge = roce_charge(roce_frame_bytes(skb), skb->truesize);
	struct roce_queue *queue = &port->queues[prio];

	if (roce_watchdog_drops(&port->watchdog, prio))
		return ROCE_A_QSTAT_DROPS_WATCHDOG;
	if (!roce_memlimit_fits(roce_memlimit, roce_charge_truesize(charge), !queue->packets))
		return ROCE_A_QSTAT_DROPS_MEMORY;

	skb->tc_index = prio;
	*roce_skb_cb(skb) = (struct roce_skb_cb){
		.charge = charge,
		.queued_ns = ktime_get_ns(),
		.urgent = true,
		.control = true,
	};
	roce_buffer_hold(queue, charge);
	return 0;
}

/* Queue RoCE that the port has made, or drop it. It is NULL if there was no memory for it. */
bool roce_buffer_push_own(struct roce_port *port, struct sk_buff *skb, unsigned int prio)
{
	unsigned int reason = skb ? roce_buffer_admit(port, skb, NULL, ROCE_CLASS_ROCE | prio) :
				    ROCE_A_QSTAT_DROPS_MEMORY;

	if (reason) {
		roce_count_drop(port, prio, reason, NULL);
		kfree_skb(skb);
		return false;
	}
	roce_port_push(port, prio, skb);
	return true;
}

void roce_buffer_unpool(struct roce_port *port, struct roce_queue *queue, u32 bytes)
{
	queue->pooled_bytes -= bytes;
	roce_pool_hold(&port->sw->pool, &queue->share, queue->pooled_bytes);
}

void roce_count_drop(struct roce_port *port, unsigned int prio, unsigned int reason,
		     const struct roce_ingress *ingress)
{
	int from = ingress ? ingress->ifindex : 0;

	port->queues[prio].count[reason]++;
	qdisc_qstats_drop(roce_qdisc(port));

	trace_roce_drop(roce_dev(port), prio, reason, from);
	if (port->queues[prio].lossless || reason == ROCE_A_QSTAT_DROPS_HEADROOM)
		roce_event_drop(&port->sw->events, roce_dev(port), prio, reason, from);
}

/* Drop up to @count packets from a queue's FIFO, which releases the ports that sent them. */
void roce_buffer_flush(struct roce_port *port, unsigned int prio, unsigned int reason, u32 count)
{
	struct roce_queue *queue = &port->queues[prio];

	while (queue->fifo.head && count--) {
		struct sk_buff *skb = roce_port_pop(port, queue, prio);

		roce_count_drop(port, prio, reason, roce_stamped_ingress(skb));
		roce_buffer_release(port, queue, skb, prio);
		/* Such a flush holds RTNL, and the core frees its list when that is released. */
		if (reason == ROCE_A_QSTAT_DROPS_FLUSH)
			rtnl_kfree_skbs(skb, skb);
		else
			kfree_skb(skb);
	}
}
