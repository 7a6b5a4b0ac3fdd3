/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_COMPAT_H
#define ROCE_COMPAT_H

/*
 * Every difference between kernels, but for those of wire/compat.h. Distributions
 * backport, so Kbuild probes for each HAVE_ feature that a header shows.
 * Each has a way round it: nothing that the module does depends on one.
 */

#if !IS_ENABLED(CONFIG_NET_SCHED) || !IS_ENABLED(CONFIG_NETFILTER_INGRESS)
#error "sch_roce needs a kernel with CONFIG_NET_SCHED and CONFIG_NETFILTER_INGRESS"
#endif

#include <linux/ethtool.h>
#include <linux/smp.h>
#include <net/genetlink.h>
#include <net/pkt_sched.h>
#include <net/sock.h>

#ifdef HAVE_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifdef HAVE_NET_GSO_H
#include <net/gso.h>
#endif

#ifdef HAVE_NET_IPV6_STUBS_H
#include <net/ipv6_stubs.h>
#define roce_fib6_lookup	ipv6_stub->fib6_lookup
#else
#define roce_fib6_lookup	fib6_lookup
#endif

#ifdef HAVE_NET_NETDEV_LOCK_H
#include <net/netdev_lock.h>
#else
static inline void netdev_lock_ops(struct net_device *dev) {}
static inline void netdev_unlock_ops(struct net_device *dev) {}
#endif

#ifdef HAVE_NET_HOTDATA_H
#include <net/hotdata.h>
#define roce_max_backlog()	READ_ONCE(net_hotdata.max_backlog)
#else
#define roce_max_backlog()	READ_ONCE(netdev_max_backlog)
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_NETIF_GET_LINK_KSETTINGS
#define netif_get_link_ksettings __ethtool_get_link_ksettings
#endif

#ifndef INIT_CSD
#define INIT_CSD(csd, function, data) \
	(*(csd) = (call_single_data_t){ .func = (function), .info = (data) })
#endif

#ifndef GENL_REQ_ATTR_CHECK
static inline bool roce_attr_missing(struct genl_info *info, int attr)
{
	if (!info->attrs[attr])
		GENL_SET_ERR_MSG(info, "a required attribute is missing");
	return !info->attrs[attr];
}

#define GENL_REQ_ATTR_CHECK	roce_attr_missing
#endif

#ifndef HAVE_TC_QDISC_STATS_DUMP
static inline void tc_qdisc_stats_dump(struct Qdisc *sch, unsigned long cl,
				       struct qdisc_walker *walker)
{
	if (walker->count >= walker->skip && walker->fn(sch, cl, walker) < 0)
		walker->stop = 1;
	else
		walker->count++;
}
#endif

static inline int roce_copy_basic_stats(struct gnet_dump *d, u64 bytes, u64 packets)
{
#ifdef HAVE_GNET_STATS_BASIC_SYNC
	struct gnet_stats_basic_sync basic;

	gnet_stats_basic_sync_init(&basic);
	u64_stats_set(&basic.bytes, bytes);
	u64_stats_set(&basic.packets, packets);
	return gnet_stats_copy_basic(d, NULL, &basic, true);
#else
	struct gnet_stats_basic_packed basic = { .bytes = bytes, .packets = packets };

	return gnet_stats_copy_basic(NULL, d, NULL, &basic);
#endif
}

#ifdef HAVE_DCBNL_SETREWR
#define ROCE_DCB_REWR_OPS	.dcbnl_setrewr = roce_dcb_setrewr,
#else
#define ROCE_DCB_REWR_OPS
#endif

/* Do for a frame that the port made what the core does before enqueue. */
static inline void roce_init_pkt_len(struct sk_buff *skb)
{
	qdisc_skb_cb(skb)->pkt_len = skb->len;
#ifdef HAVE_QDISC_PKT_SEGS
	qdisc_skb_cb(skb)->pkt_segs = 1;
#endif
}

/* Before 6.0, Soft-RoCE frees a queue pair at once, even if its packets are still queued. */
static inline bool roce_rxe_waits_for_packets(void)
{
#ifdef HAVE_RXE_DRAIN
	return true;
#else
	return false;
#endif
}

#endif /* ROCE_COMPAT_H */
