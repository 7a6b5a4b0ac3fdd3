/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_COMPAT_H
#define ROCE_COMPAT_H

/* Every difference between kernels. Kbuild probes for the HAVE_ features. */

#if !IS_ENABLED(CONFIG_NET_SCHED) || !IS_ENABLED(CONFIG_NETFILTER_INGRESS)
#error "sch_roce needs a kernel with CONFIG_NET_SCHED and CONFIG_NETFILTER_INGRESS"
#endif

#include <linux/ethtool.h>
#include <net/sch_generic.h>

#ifdef HAVE_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifdef HAVE_NET_GSO_H
#include <net/gso.h>
#endif

/* Without it a module cannot follow IPv6 routes, and IPv6 flowlets move at random. */
#if defined(HAVE_IPV6_STUB) && IS_ENABLED(CONFIG_IPV6)
#include <net/ipv6_stubs.h>
#define ROCE_IPV6_ROUTES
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

#endif /* ROCE_COMPAT_H */
