/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_NET_SCH_GENERIC_H
#define SHIM_NET_SCH_GENERIC_H

#include <linux/gen_stats.h>
#include <linux/pkt_sched.h>

#include <linux/module.h>
#include <net/rtnetlink.h>

#define __NET_XMIT_STOLEN 0x10000

struct gnet_stats_basic_packed {
	u64 bytes, packets;
};

struct gnet_dump {
	struct sk_buff *skb;
};

/* The tools read only a port's own counters, so the core's are neither kept nor dumped. */
#define gnet_stats_copy_basic(running, dump, per_cpu, stats) ((void)(stats), 0)
#define gnet_stats_copy_queue(dump, per_cpu, stats, qlen) ((void)(stats), 0)
#define _bstats_update(stats, bytes, packets) ((void)0)
#define qdisc_qstats_drop(sch) ((void)0)

struct Qdisc {
	struct softirq softirq;
	const struct Qdisc_ops *ops;
	struct netdev_queue *dev_queue;
	u32 handle, parent;
	struct sk_buff_head q, gso_skb, skb_bad_txq;
	struct gnet_stats_queue qstats;
	u8 privdata[] __aligned(8);
};

struct qdisc_walker {
	int stop, skip, count;
	int (*fn)(struct Qdisc *sch, unsigned long class, struct qdisc_walker *walker);
};

struct Qdisc_class_ops {
	unsigned long (*find)(struct Qdisc *sch, u32 classid);
	struct Qdisc *(*leaf)(struct Qdisc *sch, unsigned long class);
	int (*graft)(struct Qdisc *sch, unsigned long class, struct Qdisc *new, struct Qdisc **old,
		     struct netlink_ext_ack *extack);
	void (*walk)(struct Qdisc *sch, struct qdisc_walker *walker);
	int (*dump)(struct Qdisc *sch, unsigned long class, struct sk_buff *skb, struct tcmsg *tcm);
	int (*dump_stats)(struct Qdisc *sch, unsigned long class, struct gnet_dump *dump);
};

/* There is one kind, besides noop_qdisc's. */
struct Qdisc_ops {
	const char *id;
	const struct Qdisc_class_ops *cl_ops;
	size_t priv_size;
	int (*enqueue)(struct sk_buff *skb, struct Qdisc *sch, struct sk_buff **to_free);
	struct sk_buff *(*dequeue)(struct Qdisc *sch);
	void *peek;
	int (*init)(struct Qdisc *sch, struct nlattr *options, struct netlink_ext_ack *extack);
	int (*change)(struct Qdisc *sch, struct nlattr *options, struct netlink_ext_ack *extack);
	void (*reset)(struct Qdisc *sch);
	void (*destroy)(struct Qdisc *sch);
	int (*dump)(struct Qdisc *sch, struct sk_buff *skb);
	int (*dump_stats)(struct Qdisc *sch, struct gnet_dump *dump);
	struct module *owner;
};

struct qdisc_skb_cb {
	u32 pkt_len;
	u8 data[20];
};

#define qdisc_skb_cb(skb) ((struct qdisc_skb_cb *)(skb)->cb)
#define qdisc_cb_private_validate(skb, bytes) \
	BUILD_BUG_ON((bytes) > sizeof_field(struct qdisc_skb_cb, data))
#define qdisc_pkt_len(skb) (qdisc_skb_cb(skb)->pkt_len)
#define qdisc_priv(sch) ((void *)(sch)->privdata)
#define qdisc_is_running(sch) false
#define qdisc_dev(sch) ((sch)->dev_queue->dev)
#define qdisc_lock(sch) (&(sch)->q.lock)
#define qdisc_peek_dequeued NULL
#define __netif_schedule(sch) raise_softirq(&(sch)->softirq)
#define __qdisc_drop(skb, to_free) ((skb)->next = *(to_free), *(to_free) = (skb))
#define unregister_qdisc(ops) ((void)0)

/* It drops everything. */
extern struct Qdisc noop_qdisc;

int register_qdisc(struct Qdisc_ops *ops);
void qdisc_on_softirq(struct softirq *softirq);
int tc_new_qdisc(struct netlink_request *request);
int tc_get_qdisc(struct netlink_request *request);
int tc_dump_classes(struct netlink_request *request);

#endif /* SHIM_NET_SCH_GENERIC_H */
