/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_FLOW_H
#define ROCE_FLOW_H

#include <linux/rhashtable-types.h>
#include <linux/timerqueue.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "cc/cc.h"
#include "lib/encap.h"
#include "lib/flight.h"
#include "lib/rate.h"
#include "port/queue.h"

enum roce_direction {
	ROCE_TX,
	ROCE_RX,
};

/* It has no padding, because it is hashed whole. */
struct roce_flow_key {
	struct roce_addr local, remote;
	u32 qpn;		/* as in struct roce_packet */
	u8 direction;
	u8 service;		/* enum roce_service */
	u16 version;		/* of IP */
};

/* What qp_pair.c knows. */
struct roce_flow_pairing {
	struct roce_flow *peer;		/* the same connection's other direction */
	struct hlist_node waiting;	/* while its peer is unknown, or in doubt */
	u32 psn;			/* of the newest request */
	u32 span;			/* how many PSNs, up to that one, may be answered */
	u16 sport;
	bool reads;
};

/* What feedback.c knows. */
struct roce_flow_feedback {
	struct roce_flight flight;
	bool started;			/* its congestion control has */
	u8 timeouts;			/* in a row, with no feedback between them */
};

/* What reaction_point.c knows. */
struct roce_flow_tx {
	struct roce_fifo fifo;
	struct list_head ready;
	struct sk_buff *last_reply;	/* in the FIFO; an ACK must not overtake it */
	struct roce_rate rate;		/* cc.bps, prepared */
	u64 start_ns;			/* of the last packet's share of time */
	u64 resume_ns;			/* of a pause by source flow control, or 0 */
	u32 last_bytes;			/* the last packet's size on the wire */
	u8 prio;
	bool in_order;			/* none of its data can be in a queue's own FIFO */
	u64 backlog_bytes;
	u64 packets, bytes;
	struct roce_cc_flow cc;
	struct roce_flow_feedback feedback;
};

/* What notification_point.c knows, then feedback_echo.c, and then trim_nack.c. */
struct roce_flow_rx {
	struct roce_reply_header link;
	u64 quiet_ns;			/* no CNP before this */
	struct {
		u64 clock_offset_ns;	/* the last packet's time, less that of its arrival */
		u32 bytes;		/* while there are any, the flow is timed */
		u8 dscp;
	} waiting;
	u32 last_psn;			/* of the last request that came whole */
	u32 trimmed_psn;
	bool has_last, last_reads, has_trimmed;
};

/* One direction of one queue pair's traffic. */
struct roce_flow {
	struct rhash_head node;
	struct roce_flow_key key;
	unsigned long used;		/* jiffies */
	struct timerqueue_node timer;	/* in the host's timers, or idle */
	u64 cnps;			/* received for ROCE_TX, sent for ROCE_RX */
	struct roce_flow_pairing pairing;
	union {
		struct roce_flow_tx tx;
		struct roce_flow_rx rx;
	};
};

/* The directions have a limit each, so that what arrives cannot crowd out what is sent. */
struct roce_flow_table {
	struct rhashtable by_key;
	struct {
		struct xarray flows;
		unsigned long hand;	/* where the search for room goes on */
		u32 count;
	} sides[2];
	u32 limit;
	unsigned long timeout;		/* jiffies */
	struct delayed_work aging;
};

struct roce_host;

int roce_flow_cache_create(void);
void roce_flow_cache_destroy(void);

int roce_flow_table_init(struct roce_flow_table *table);
void roce_flow_table_set(struct roce_flow_table *table, u32 limit, u64 timeout_ns);
void roce_flow_table_flush(struct roce_flow_table *table);
void roce_flow_table_destroy(struct roce_flow_table *table);

struct roce_flow *roce_flow_find(struct roce_flow_table *table, const struct roce_flow_key *key);
struct roce_flow *roce_flow_get(struct roce_host *host, const struct roce_packet *pkt,
				enum roce_direction direction);
void roce_flow_key(struct roce_flow_key *key, const struct roce_packet *pkt,
		   enum roce_direction direction);

static inline bool roce_flow_is_timed(const struct roce_flow *flow)
{
	return !RB_EMPTY_NODE(&flow->timer.node);
}

/* The flow that holds the number of the queue pair that @flow's packets come from. */
static inline const struct roce_flow *roce_flow_source(const struct roce_flow *flow)
{
	return flow->key.service == ROCE_SERVICE_UD ? flow : flow->pairing.peer;
}

#endif /* ROCE_FLOW_H */
