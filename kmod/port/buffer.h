/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_BUFFER_H
#define ROCE_BUFFER_H

#include "lib/pause_decision.h"
#include "os/memory_params.h"
#include "port/frame.h"
#include "port/port.h"

/* As many as tc_index has room for, which is 4096 in Linux. Slot 0 stands for "no port". */
#define ROCE_SLOTS \
	(sizeof_field(struct sk_buff, tc_index) > sizeof(u16) ? BIT(18) : BIT(16 - ROCE_SLOT_SHIFT))

/* The part of a port that others charge. It outlives the port while they do. */
struct roce_ingress {
	struct roce_account account;
	const struct roce_switch *sw;	/* NULL once the port is gone */
	struct roce_wakeup *wakeup;	/* likewise */
	int ifindex;
	struct rcu_head rcu;
};

extern struct roce_ingress __rcu *roce_slots[ROCE_SLOTS];

int roce_ingress_create(struct roce_port *port);
bool roce_ingress_publish(struct roce_port *port);
void roce_ingress_detach(struct roce_ingress *ingress);
void roce_ingress_reap(void);
void roce_ingress_update(struct roce_ingress *ingress, unsigned int prio);

unsigned int __roce_buffer_admit(struct roce_port *port, const struct sk_buff *skb,
				 struct roce_ingress *ingress, unsigned int prio);
unsigned int roce_buffer_admit_control(struct roce_port *port, struct sk_buff *skb,
				       unsigned int prio);
bool roce_buffer_push_own(struct roce_port *port, struct sk_buff *skb, unsigned int prio);
unsigned int roce_buffer_decide(struct roce_ingress *ingress, unsigned int prio, u64 charge);
void roce_buffer_unpool(struct roce_port *port, struct roce_queue *queue, u32 bytes);
void roce_buffer_flush(struct roce_port *port, unsigned int prio, unsigned int reason, u32 count);
void roce_count_drop(struct roce_port *port, unsigned int prio, unsigned int reason,
		     const struct roce_ingress *ingress);

/* The port that a packet's stamp names, or NULL. Once it is admitted, that port is charged. */
static inline struct roce_ingress *roce_stamped_ingress(const struct sk_buff *skb)
{
	return rcu_dereference_bh(roce_slots[skb->tc_index >> ROCE_SLOT_SHIFT]);
}

/* The port of this switch at which a packet came in, or NULL. */
static inline struct roce_ingress *roce_ingress_of(const struct roce_port *port,
						   const struct sk_buff *skb)
{
	struct roce_ingress *ingress = roce_stamped_ingress(skb);

	return ingress && READ_ONCE(ingress->sw) == port->sw ? ingress : NULL;
}

static __always_inline void roce_buffer_hold(struct roce_queue *queue, u64 charge)
{
	roce_memlimit_charge(roce_memlimit, roce_charge_truesize(charge));
	queue->packets++;
	queue->memory += roce_charge_memory(charge);
	queue->bytes += roce_charge_bytes(charge);
	if (unlikely(queue->bytes > queue->peak_bytes))
		queue->peak_bytes = queue->bytes;
}

/**
 * roce_buffer_admit - make room for a packet, which the caller then queues
 * @port: the egress port
 * @skb: the packet
 * @ingress: the port that its stamp names, to charge it; or NULL, to charge none
 * @class: the packet's priority and ROCE_CLASS_ROCE
 *
 * Return: 0, or the ROCE_A_QSTAT_DROPS_* that says why there is no room.
 */
static __always_inline unsigned int roce_buffer_admit(struct roce_port *port, struct sk_buff *skb,
						      struct roce_ingress *ingress,
						      unsigned int class)
{
	u64 charge = roce_charge(roce_frame_bytes(skb), skb->truesize);
	unsigned int prio = class & ROCE_CLASS_PRIO, reason = 0;
	struct roce_queue *queue = roce_queue(port, prio);
	struct roce_skb_cb *cb = roce_skb_cb(skb);

	if (!ingress)
		skb->tc_index = class;
	cb->charge = charge;
	cb->queued_ns = unlikely(!ingress || port->sched.backlogged) ? ktime_get_ns() : ROCE_NEVER;
	cb->urgent = false;
	cb->pooled = false;
	cb->control = false;
	cb->mapped_prio = 0;

	if (unlikely(!ingress || !READ_ONCE(ingress->account.pgs[prio].lossless) ||
		     !queue->fast_admit || roce_memlimit_pressure(roce_memlimit)))
		reason = __roce_buffer_admit(port, skb, ingress, prio);
	else if (unlikely(!roce_pg_charge(&ingress->account.pgs[prio], charge)))
		reason = roce_buffer_decide(ingress, prio, charge);
	if (unlikely(reason))
		return reason;

	roce_buffer_hold(queue, charge);
	return 0;
}

/* Undo roce_buffer_admit(), for a packet that has been taken off its queue. */
static __always_inline void roce_buffer_release(struct roce_port *port, struct roce_queue *queue,
						const struct sk_buff *skb, unsigned int prio)
{
	struct roce_ingress *ingress = roce_stamped_ingress(skb);
	u64 charge = roce_skb_cb(skb)->charge;

	roce_memlimit_uncharge(roce_memlimit, roce_charge_truesize(charge));
	queue->packets--;
	queue->memory -= roce_charge_memory(charge);
	queue->bytes -= roce_charge_bytes(charge);

	if (unlikely(roce_skb_cb(skb)->pooled))
		roce_buffer_unpool(port, queue, roce_charge_bytes(charge));
	if (ingress && roce_pg_uncharge(&ingress->account.pgs[prio], charge))
		roce_ingress_update(ingress, prio);
}

#endif /* ROCE_BUFFER_H */
