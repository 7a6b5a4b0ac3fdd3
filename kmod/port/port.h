/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_PORT_H
#define ROCE_PORT_H

#include <linux/module.h>
#include <linux/netfilter.h>
#include <linux/prandom.h>
#include <net/pkt_sched.h>

#include "config/config.h"
#include "lib/credit.h"
#include "lib/pfc.h"
#include "lib/sched.h"
#include "lib/shaper.h"
#include "lib/watchdog.h"
#include "os/veth_order.h"
#include "os/wakeup.h"
#include "port/classify.h"
#include "port/control_traffic.h"
#include "port/ecmp.h"
#include "port/probe.h"
#include "port/queue.h"
#include "port/sfc.h"
#include "port/telemetry.h"

/*
 * Locks, outermost first:
 *
 * RTNL		Configuration: port->config, the switch's settings and ports,
 *		the table of slots, and the lifetime of everything but flows.
 * root lock	All that one port's data path touches: queues, scheduler, shaper,
 *		pause state, counters, and a host's flows. Two are never held at
 *		once: a port wakes another only by scheduling it.
 * account lock	The start and end of one ingress port's pauses, and its headroom.
 *		Any egress port may take it.
 * flowlet lock	One entry of a switch's table of flowlets. It is held over a
 *		route lookup, and never with another of these.
 * event lock	A switch's ring of events. The account lock is never held with it.
 *
 * RCU covers the ingress hook, a slot's lookup, the table of flowlets, and the
 * waking of another port or a look at its load.
 */

struct roce_dcb;
struct roce_delays;
struct roce_host;
struct roce_queue_rates;
struct roce_snapshot;
struct roce_switch;

struct roce_port {
	/* Read for each packet. */
	struct roce_ingress *ingress;
	struct roce_host *host;		/* NULL on a switch port */
	struct roce_switch *sw;		/* its namespace's, whatever its role */
	u32 stamp;			/* the slot in its place in tc_index; 0 for none */
	bool stacked;			/* packets reach it through another device */
	bool pooled;			/* it is in a shared buffer */
	bool slow_path;			/* dequeue may have more to do than send */
	bool has_features;		/* it balances, or has credits, queue rates or the like */
	struct roce_classifier classifier;

	/* Written for each packet. */
	struct roce_sched sched;
	struct roce_shaper shaper;
	struct roce_veth_order veth;
	struct roce_pfc pfc;
	struct roce_queue queues[ROCE_QUEUES];

	struct roce_balancer balancer;
	struct roce_control control;
	struct roce_queue_rates *rates;	/* NULL until a queue has had one */
	struct roce_delays *delays;	/* NULL until it has had a histogram */
	struct roce_credit credit;
	struct roce_telemetry_port telemetry;
	struct roce_sfc sfc;
	struct roce_watchdog watchdog;
	struct roce_responder probe;
	struct roce_wakeup wakeup;
	struct rnd_state random;
	u32 seed;			/* that was last given for it */
	bool closing;			/* the link is going down: pause nobody */
	u64 count[ROCE_A_PSTAT_MAX + 1];

	/* Under RTNL. */
	struct roce_config *config;
	struct roce_snapshot *cleared;	/* the counters at the last "stats clear" */
	u64 link_bps;			/* the last speed that the link reported */
	struct list_head member;	/* of the switch */
	struct roce_demand demand;	/* as the switch has counted it */
	struct roce_dcb *dcb;		/* NULL if the driver has DCB of its own */
	struct nf_hook_ops hook;
	struct {
		struct delayed_work work;
		bool is_timed, in_break, is_slow;	/* under the root lock */
	} unpin;			/* see host/unpin.c */
	bool hooked;
};

struct roce_port *roce_port_of(const struct net_device *dev);
struct roce_port *roce_port_by_index(struct net *net, int ifindex);

/* The module has only one kind of qdisc. */
static inline bool roce_is_port(const struct Qdisc *sch)
{
	return sch->ops->owner == THIS_MODULE;
}

static inline struct Qdisc *roce_qdisc(struct roce_port *port)
{
	return (void *)port - offsetof(struct Qdisc, privdata);
}

static inline struct net_device *roce_dev(const struct roce_port *port)
{
	return qdisc_dev(roce_qdisc((struct roce_port *)port));
}

/* Left to itself, the compiler multiplies again for each field that is used. */
static __always_inline struct roce_queue *roce_queue(struct roce_port *port, unsigned int prio)
{
	struct roce_queue *queue = &port->queues[prio];

	OPTIMIZER_HIDE_VAR(queue);
	return queue;
}

static inline void roce_port_push(struct roce_port *port, unsigned int prio, struct sk_buff *skb)
{
	roce_fifo_push(&roce_queue(port, prio)->fifo, skb);
	port->sched.backlogged |= BIT(prio);
}

static inline struct sk_buff *roce_port_pop(struct roce_port *port, struct roce_queue *queue,
					    unsigned int prio)
{
	struct sk_buff *skb = roce_fifo_pop(&queue->fifo);

	if (!queue->fifo.head)
		port->sched.backlogged &= ~BIT(prio);
	return skb;
}

#endif /* ROCE_PORT_H */
