// SPDX-License-Identifier: GPL-2.0
/* A port as a qdisc: its creation, its link's events and its removal. */

#include <linux/module.h>

#include "control/apply.h"
#include "control/change.h"
#include "control/dcbnl.h"
#include "control/stats.h"
#include "control/switch_config.h"
#include "control/tc_class.h"
#include "datapath.h"
#include "host/host.h"
#include "host/unpin.h"
#include "pfc_storm.h"
#include "port/credit_update.h"
#include "port/pause_io.h"
#include "qdisc.h"

/* Ahead of the usual netfilter chains, but with room for one in front. */
#define HOOK_PRIORITY	(-400)

/* More than the core writes between a qdisc's options and its statistics. */
#define CORE_DUMP_BYTES	256

static int check_place(const struct Qdisc *sch, struct netlink_ext_ack *extack)
{
	/* With no handle, this is net.core.default_qdisc rather than somebody's request. */
	if (sch->parent != TC_H_ROOT || !sch->handle) {
		NL_SET_ERR_MSG(extack, "roce is a whole port, so it must be the root qdisc");
		return -EOPNOTSUPP;
	}
	/* The core would empty the old port and drop what came meanwhile. */
	if (roce_port_of(qdisc_dev(sch))) {
		NL_SET_ERR_MSG(extack,
			       "this is a roce port already, and swapping it would lose packets; change it, or use q_roce.so to give it a new handle");
		return -EBUSY;
	}
	return roce_check_device(qdisc_dev(sch), extack);
}

/* A NIC, virtio's too, filters out the groups that nobody has joined. */
static int join_groups(struct net_device *dev)
{
	int err = dev_mc_add(dev, roce_pfc_address);

	if (err)
		return err;
	err = dev_mc_add(dev, roce_credit_address);
	if (err)
		dev_mc_del(dev, roce_pfc_address);
	return err;
}

static void leave_groups(struct net_device *dev)
{
	dev_mc_del(dev, roce_credit_address);
	dev_mc_del(dev, roce_pfc_address);
}

/* The core calls roce_destroy() also when this fails. */
static int roce_init(struct Qdisc *sch, struct nlattr *opt, struct netlink_ext_ack *extack)
{
	struct roce_port *port = qdisc_priv(sch);
	struct net_device *dev = qdisc_dev(sch);
	int err;

	port->stacked = is_vlan_dev(dev) || netif_is_lag_master(dev) ||
			netif_is_bridge_master(dev) || netif_is_macvlan(dev);
	roce_wakeup_init(&port->wakeup, sch);
	roce_veth_order_init(&port->veth, &port->wakeup);
	roce_unpin_init(port);
	roce_seed(&port->random, get_random_u64());

	err = roce_check_permission(extack) ?: check_place(sch, extack);
	if (err)
		return err;

	port->config = kzalloc(sizeof(*port->config), GFP_KERNEL);
	port->cleared = kzalloc(sizeof(*port->cleared), GFP_KERNEL);
	if (!port->config || !port->cleared)
		return -ENOMEM;

	err = roce_switch_join(port) ?: roce_ingress_create(port) ?:
	      roce_configure(port, opt, true, extack) ?: roce_dcb_attach(port) ?: join_groups(dev);
	if (err)
		return err;

	port->hook = (struct nf_hook_ops){
		.hook		= roce_ingress_hook,
		.priv		= port,
		.dev		= dev,
		.pf		= NFPROTO_NETDEV,
		.hooknum	= NF_NETDEV_INGRESS,
		.priority	= HOOK_PRIORITY,
	};
	err = nf_register_net_hook(dev_net(dev), &port->hook);
	if (err)
		leave_groups(dev);
	port->hooked = !err;
	return err;
}

static int roce_change(struct Qdisc *sch, struct nlattr *opt, struct netlink_ext_ack *extack)
{
	return roce_check_permission(extack) ?: roce_configure(qdisc_priv(sch), opt, false, extack);
}

/*
 * The core also resets a qdisc whose link stays up: for clsact, a new txqueuelen or fewer
 * transmit queues. A lossless port keeps its packets then, and only goes on afterwards.
 */
static void roce_reset(struct Qdisc *sch)
{
	struct roce_port *port = qdisc_priv(sch);

	roce_wakeup_reset(&port->wakeup);
}

/* The link is down, or the port is going. */
static void flush(struct roce_port *port)
{
	unsigned int prio;
	u64 now;

	spin_lock_bh(qdisc_lock(roce_qdisc(port)));
	now = ktime_get_ns();
	if (port->host)
		roce_host_flush(port->host);
	roce_control_flush(port);
	for (prio = 0; prio < ROCE_QUEUES; prio++)
		roce_buffer_flush(port, prio, ROCE_A_QSTAT_DROPS_FLUSH, U32_MAX);
	if (port->watchdog.active)
		roce_storm_act(port, roce_watchdog_forget(&port->watchdog, U8_MAX), now);
	roce_pfc_link_down(&port->pfc, now);
	roce_credit_link_down(&port->credit, now);
	roce_shaper_idle(&port->shaper);
	spin_unlock_bh(qdisc_lock(roce_qdisc(port)));
}

static void roce_destroy(struct Qdisc *sch)
{
	struct roce_port *port = qdisc_priv(sch);

	roce_dcb_detach(port);
	if (port->ingress) {
		if (port->hooked) {
			nf_unregister_net_hook(dev_net(qdisc_dev(sch)), &port->hook);
			leave_groups(qdisc_dev(sch));
		}
		roce_ingress_detach(port->ingress);
		roce_veth_order_stop(&port->veth);
		synchronize_net();

		flush(port);
		roce_pause_final_xon(port);
		if (port->stamp)
			roce_ingress_reap();
		else
			kfree(port->ingress);
	}
	if (port->sw)
		roce_switch_leave(port);
	roce_wakeup_stop(&port->wakeup);
	roce_unpin_stop(port);
	roce_host_destroy(port->host);
	kfree(port->delays);
	kfree(port->rates);
	kfree(port->cleared);
	kfree(port->config);
}

/* A reset zeroes the core's counts, so the port keeps its own and copies them here, as mq does. */
static void update_qlen(struct Qdisc *sch)
{
	const struct roce_port *port = qdisc_priv(sch);
	u64 packets = 0, bytes = 0;
	struct sk_buff *skb;
	unsigned int prio;

	spin_lock_bh(qdisc_lock(sch));
	for (prio = 0; prio < ROCE_QUEUES; prio++) {
		packets += port->queues[prio].packets;
		bytes += port->queues[prio].bytes;
	}
	/* The core holds what the driver could not take, and will count it off. */
	skb_queue_walk(&sch->gso_skb, skb)
		bytes += qdisc_pkt_len(skb);
	skb_queue_walk(&sch->skb_bad_txq, skb)
		bytes += qdisc_pkt_len(skb);
	WRITE_ONCE(sch->q.qlen, packets + sch->gso_skb.qlen + sch->skb_bad_txq.qlen);
	WRITE_ONCE(sch->qstats.backlog, min_t(u64, bytes, U32_MAX));
	spin_unlock_bh(qdisc_lock(sch));
}

static int roce_dump(struct Qdisc *sch, struct sk_buff *skb)
{
	const struct roce_port *port = qdisc_priv(sch);

	/* qlen must not stay true, so the core must not run out of room before the statistics. */
	if (roce_dump_port(skb, port->config, roce_dcb_is_drivers(port)) ||
	    skb_tailroom(skb) < CORE_DUMP_BYTES)
		return -EMSGSIZE;

	update_qlen(sch);
	return 0;
}

/* The core has read qlen by now. */
static int roce_dump_stats(struct Qdisc *sch, struct gnet_dump *d)
{
	struct roce_port *port = qdisc_priv(sch);

	roce_wakeup_look_busy(&port->wakeup);
	return roce_stats_dump_port(sch, d);
}

struct Qdisc_ops roce_qdisc_ops __read_mostly = {
	.id		= ROCE_KIND,
	.cl_ops		= &roce_class_ops,
	.priv_size	= sizeof(struct roce_port),
	.enqueue	= roce_enqueue,
	.dequeue	= roce_dequeue,
	/* Only a parent peeks, and there is none, but the core insists on it. */
	.peek		= qdisc_peek_dequeued,
	.init		= roce_init,
	.change		= roce_change,
	.reset		= roce_reset,
	.destroy	= roce_destroy,
	.dump		= roce_dump,
	.dump_stats	= roce_dump_stats,
	.owner		= THIS_MODULE,
};

/* Resume the neighbour while we still can; pause it again when the link is back. */
static void set_closing(struct roce_port *port, bool closing)
{
	spin_lock_bh(qdisc_lock(roce_qdisc(port)));
	port->closing = closing;
	spin_unlock_bh(qdisc_lock(roce_qdisc(port)));
}

static int link_event(struct notifier_block *nb, unsigned long event, void *info)
{
	struct net_device *dev = netdev_notifier_info_to_dev(info);
	struct roce_port *port = roce_port_of(dev);

	if (!port)
		return NOTIFY_DONE;

	switch (event) {
	case NETDEV_UP:
		roce_follow_link(port);
		set_closing(port, false);
		break;
	case NETDEV_CHANGE:
		if (!netif_carrier_ok(dev))
			flush(port);
		roce_follow_link(port);
		break;
	case NETDEV_CHANGEMTU:
		roce_apply(port);
		break;
	case NETDEV_GOING_DOWN:
		set_closing(port, true);
		break;
	case NETDEV_DOWN:
		flush(port);
		break;
	default:
		return NOTIFY_DONE;
	}
	roce_wake(&port->wakeup);
	return NOTIFY_OK;
}

struct notifier_block roce_link_notifier = {
	.notifier_call = link_event,
};
