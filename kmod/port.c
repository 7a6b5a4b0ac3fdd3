// SPDX-License-Identifier: GPL-2.0
/* A port's life: creation, live changes, link events and removal. */

#include <linux/if_arp.h>
#include <linux/module.h>

#include "host.h"
#include "netlink.h"
#include "pause.h"
#include "stats.h"

/* Ahead of the usual netfilter chains, but with room for one in front. */
#define HOOK_PRIORITY	(-400)

static bool allow_userns;
module_param(allow_userns, bool, 0644);
MODULE_PARM_DESC(allow_userns, "Let the administrator of any user namespace configure ports");

/* Too large for the stack. */
struct roce_change {
	struct roce_message msg;
	struct roce_config config;
	struct roce_reason why;
};

struct roce_port *roce_port_of(const struct net_device *dev)
{
	struct Qdisc *sch = rtnl_dereference(dev->qdisc);

	return sch && sch->ops == &roce_qdisc_ops ? qdisc_priv(sch) : NULL;
}

/* A link that is down may not know its speed, so the last one is remembered. */
static u64 link_bps(struct roce_port *port)
{
	struct ethtool_link_ksettings link;

	if (!netif_get_link_ksettings(qdisc_dev(roce_qdisc(port)), &link) && link.base.speed &&
	    link.base.speed != (u32)SPEED_UNKNOWN)
		port->link_bps = link.base.speed * 1000000ULL;
	return port->link_bps;
}

static void set_queue(struct roce_port *port, unsigned int prio, const u64 *value)
{
	struct roce_queue *queue = &port->queues[prio];

	queue->lossless = value[ROCE_A_QUEUE_PFC];
	queue->limit_bytes = value[ROCE_A_QUEUE_LIMIT];
	queue->limit_memory = roce_memory_for(queue->limit_bytes);
	roce_wred_set(&queue->wred, value[ROCE_A_QUEUE_WRED], value[ROCE_A_QUEUE_WRED_MIN],
		      value[ROCE_A_QUEUE_WRED_MAX], value[ROCE_A_QUEUE_WRED_PROB]);
	roce_ledger_set(&port->ingress->ledger, prio, queue->lossless && !port->host,
			value[ROCE_A_QUEUE_XON], value[ROCE_A_QUEUE_XOFF],
			value[ROCE_A_QUEUE_HEADROOM]);
}

/* Hand port->config to each part. It cannot fail, and no queued packet is lost. */
static void distribute(struct roce_port *port)
{
	const struct roce_config *cfg = port->config;
	u64 bps = cfg->port.value[ROCE_A_PORT_RATE], now = ktime_get_ns();
	u8 group_of[ROCE_QUEUES], lossless = 0;
	u32 weights[ROCE_QUEUES];
	unsigned int i;

	for (i = 0; i < ROCE_QUEUES; i++) {
		const u64 *value = cfg->queues[i].value;

		set_queue(port, i, value);
		lossless |= port->queues[i].lossless << i;
		group_of[i] = value[ROCE_A_QUEUE_GROUP];
		weights[i] = value[ROCE_A_QUEUE_STRICT] ? 0 : value[ROCE_A_QUEUE_WEIGHT];
	}
	roce_classifier_set(&port->classifier, cfg);
	roce_sched_set(&port->sched, group_of, weights);
	roce_shaper_set(&port->shaper, bps, now);
	roce_pfc_set(&port->pfc, lossless, bps, now);
	if (port->host)
		roce_host_set(port->host, cfg);
}

static int commit(struct roce_port *port, const struct roce_change *change)
{
	struct roce_host *old = port->host, *host = NULL;

	if (roce_config_is_host(&change->config)) {
		host = old ?: roce_host_create(port);
		if (!host)
			return -ENOMEM;
	}

	*port->config = change->config;
	/* A root qdisc is not hashed by its handle, and ours has no children. */
	if (change->msg.handle)
		roce_qdisc(port)->handle = change->msg.handle;

	spin_lock_bh(qdisc_lock(roce_qdisc(port)));
	if (old && !host)
		roce_host_flush(old);
	WRITE_ONCE(port->host, host);
	distribute(port);
	if (change->msg.clear_stats)
		roce_stats_clear(port, change->msg.clear_stats);
	roce_wake(&port->waker);
	spin_unlock_bh(qdisc_lock(roce_qdisc(port)));

	if (!host)
		roce_host_destroy(old);
	return 0;
}

static int configure(struct roce_port *port, const struct nlattr *opt, bool is_new,
		     struct netlink_ext_ack *extack)
{
	struct roce_change *change = kmalloc(sizeof(*change), GFP_KERNEL);
	int err;

	if (!change)
		return -ENOMEM;

	err = roce_message_parse(&change->msg, opt, extack);
	if (err)
		goto out;

	change->msg.request.replace |= is_new;
	change->config = *port->config;
	err = roce_config_update(&change->config, &change->msg.request, link_bps(port),
				 &change->why);
	if (err)
		roce_explain(extack, &change->why);
	else
		err = commit(port, change);
out:
	kfree(change);
	return err;
}

/* Any user can own a network namespace, and a port can pin a great deal of memory. */
static int check_permission(struct netlink_ext_ack *extack)
{
	if (READ_ONCE(allow_userns) || capable(CAP_NET_ADMIN))
		return 0;

	NL_SET_ERR_MSG(extack,
		       "roce ports need CAP_NET_ADMIN in the initial user namespace, or the module parameter allow_userns=1");
	return -EPERM;
}

static int check_place(const struct Qdisc *sch, struct netlink_ext_ack *extack)
{
	/* With no handle, this is net.core.default_qdisc rather than somebody's request. */
	if (sch->parent != TC_H_ROOT || !sch->handle) {
		NL_SET_ERR_MSG(extack, "roce is a whole port, so it must be the root qdisc");
		return -EOPNOTSUPP;
	}
	if (qdisc_dev(sch)->type != ARPHRD_ETHER) {
		NL_SET_ERR_MSG(extack, "a roce port needs an Ethernet device");
		return -EOPNOTSUPP;
	}
	/* The core would empty the old port and drop what came meanwhile. */
	if (roce_port_of(qdisc_dev(sch))) {
		NL_SET_ERR_MSG(extack,
			       "this is a roce port already, and swapping it would lose packets; change it, or use q_roce.so to give it a new handle");
		return -EBUSY;
	}
	return 0;
}

/* The core calls roce_destroy() also when this fails. */
static int roce_init(struct Qdisc *sch, struct nlattr *opt, struct netlink_ext_ack *extack)
{
	struct roce_port *port = qdisc_priv(sch);
	struct net_device *dev = qdisc_dev(sch);
	int err;

	port->net = dev_net(dev);
	port->stacked = is_vlan_dev(dev) || netif_is_lag_master(dev) ||
			netif_is_bridge_master(dev) || netif_is_macvlan(dev);
	roce_waker_init(&port->waker, sch);
	roce_backlog_init(&port->backlog, &port->waker);
	prandom_seed_state(&port->random, get_random_u64());

	err = check_permission(extack) ?: check_place(sch, extack);
	if (err)
		return err;

	port->config = kzalloc(sizeof(*port->config), GFP_KERNEL);
	port->cleared = kzalloc(sizeof(*port->cleared), GFP_KERNEL);
	if (!port->config || !port->cleared)
		return -ENOMEM;

	err = roce_ingress_create(port);
	if (err == -ENOSPC)
		NL_SET_ERR_MSG(extack, "this machine has 4095 roce ports, which is the limit");
	err = err ?: configure(port, opt, true, extack);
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
	port->hooked = !err;
	return err;
}

static int roce_change(struct Qdisc *sch, struct nlattr *opt, struct netlink_ext_ack *extack)
{
	return check_permission(extack) ?: configure(qdisc_priv(sch), opt, false, extack);
}

/* The link is down or the port is going. The root lock is held only in the first case. */
static void roce_reset(struct Qdisc *sch)
{
	struct roce_port *port = qdisc_priv(sch);

	rcu_read_lock_bh();
	if (port->host)
		roce_host_flush(port->host);
	roce_buffer_purge(port);
	roce_pfc_link_down(&port->pfc, ktime_get_ns());
	roce_shaper_idle(&port->shaper);
	rcu_read_unlock_bh();
}

static void roce_destroy(struct Qdisc *sch)
{
	struct roce_port *port = qdisc_priv(sch);

	if (port->ingress) {
		if (port->hooked)
			nf_unregister_net_hook(dev_net(qdisc_dev(sch)), &port->hook);
		roce_ingress_detach(port->ingress);
		roce_backlog_stop(&port->backlog);
		synchronize_net();

		roce_pause_farewell(port);
		roce_ingress_reap();
	}
	roce_waker_stop(&port->waker);
	roce_host_destroy(port->host);
	kfree(port->cleared);
	kfree(port->config);
}

static int roce_dump(struct Qdisc *sch, struct sk_buff *skb)
{
	const struct roce_port *port = qdisc_priv(sch);

	return roce_dump_port(skb, port->config);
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
	.dump_stats	= roce_stats_dump_port,
	.owner		= THIS_MODULE,
};

static int link_event(struct notifier_block *nb, unsigned long event, void *info)
{
	struct roce_port *port;
	u64 old_bps;

	if (event != NETDEV_UP && event != NETDEV_CHANGE && event != NETDEV_GOING_DOWN)
		return NOTIFY_DONE;

	port = roce_port_of(netdev_notifier_info_to_dev(info));
	if (!port)
		return NOTIFY_DONE;

	/* Follow the link's speed. If the settings do not allow it, the old rate stays. */
	old_bps = port->link_bps;
	if (event != NETDEV_GOING_DOWN && link_bps(port) != old_bps)
		configure(port, NULL, false, NULL);

	/* Resume the neighbour while we still can; pause it again when the link is back. */
	spin_lock_bh(qdisc_lock(roce_qdisc(port)));
	if (event != NETDEV_CHANGE)
		port->closing = event == NETDEV_GOING_DOWN;
	roce_wake(&port->waker);
	spin_unlock_bh(qdisc_lock(roce_qdisc(port)));
	return NOTIFY_OK;
}

struct notifier_block roce_link_notifier = {
	.notifier_call = link_event,
};
