/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_QUEUE_H
#define ROCE_QUEUE_H

#include <linux/skbuff.h>
#include <net/sch_generic.h>

#include "lib/shared_pool.h"
#include "lib/wred.h"

/* Valid from admission to departure. So is the stamp, which names the port that is charged. */
struct roce_skb_cb {
	u64 charge;
	u64 queued_ns;			/* ROCE_NEVER until it has had to wait; see port/delay.c */
	bool urgent;			/* on a host: it needs no turn with the flows */
	bool pooled;			/* the egress queue pays the shared buffer for it */
	bool control;			/* it is control traffic, and then: */
	union {
		u8 mapped_prio;		/* the queue that the maps give it */
		u8 trailer_len;		/* else, on a host: of the one that it was given */
	};
} __packed;

static inline struct roce_skb_cb *roce_skb_cb(const struct sk_buff *skb)
{
	qdisc_cb_private_validate(skb, sizeof(struct roce_skb_cb));
	return (struct roce_skb_cb *)qdisc_skb_cb(skb)->data;
}

struct roce_fifo {
	struct sk_buff *head;
	struct sk_buff *tail;
};

static inline void roce_fifo_push(struct roce_fifo *fifo, struct sk_buff *skb)
{
	if (fifo->head)
		fifo->tail->next = skb;
	else
		fifo->head = skb;
	fifo->tail = skb;
	skb->next = NULL;
}

static inline void roce_fifo_push_front(struct roce_fifo *fifo, struct sk_buff *skb)
{
	if (!fifo->head)
		fifo->tail = skb;
	skb->next = fifo->head;
	fifo->head = skb;
}

/* Move all of @from, which must not be empty, to the end of @fifo. */
static inline void roce_fifo_splice(struct roce_fifo *fifo, struct roce_fifo *from)
{
	if (fifo->head)
		fifo->tail->next = from->head;
	else
		fifo->head = from->head;
	fifo->tail = from->tail;
	from->head = NULL;
}

/* The FIFO must not be empty. */
static inline struct sk_buff *roce_fifo_pop(struct roce_fifo *fifo)
{
	struct sk_buff *skb = fifo->head;

	fifo->head = skb->next;
	skb_mark_not_on_list(skb);
	return skb;
}

struct roce_tx_count {
	u64 packets;
	u64 bytes;
};

/* One of a port's eight queues. On a host, the depth includes its flows' packets. */
struct roce_queue {
	struct roce_fifo fifo;
	u64 bytes;
	u64 memory;			/* as in a charge */
	u64 peak_bytes;
	u32 packets;
	bool lossless;
	bool fast_admit;		/* lossless, with no SFC and in no storm that drops */
	struct roce_tx_count sent[2];	/* indexed by "is RoCE" */
	struct roce_wred wred;
	u32 limit_bytes;
	u32 limit_memory;
	u32 sfc_bytes;			/* the threshold; 0 if it is off */
	u32 sfc_target_bytes;
	u32 pooled_bytes;
	struct roce_share share;
	struct {
		u16 bytes;		/* 0 if it is off */
		u8 dscp, prio;
	} trim;

	/* The rarer events, by ROCE_A_QSTAT_*; control/stats.c adds the other counters. */
	u64 count[ROCE_A_QSTAT_MAX + 1];
};

#endif /* ROCE_QUEUE_H */
