// SPDX-License-Identifier: GPL-2.0
/* Devices: making them, their carriers, and what rtnetlink says of them. */

#include <linux/etherdevice.h>
#include <net/sch_generic.h>

#include "net/prefetch.h"
#include "shim.h"

#define MAX_LINK_ATTR 63

struct net_device **shim_devices;
unsigned int shim_device_slots;

static struct notifier_block *notifier;
static struct rtnl_link_ops *link_ops;

int register_netdevice_notifier(struct notifier_block *block)
{
	notifier = block;
	return 0;
}

int rtnl_link_register(struct rtnl_link_ops *ops)
{
	link_ops = ops;
	return 0;
}

void netdev_state_change(struct net_device *dev)
{
	dev->txq.qdisc =
		netif_running(dev) && dev->carrier && dev->qdisc ? dev->qdisc : &noop_qdisc;
	if (netif_running(dev))
		notifier->notifier_call(notifier, NETDEV_CHANGE, dev);
}

static void on_linkwatch(struct softirq *softirq)
{
	netdev_state_change(container_of(softirq, struct net_device, linkwatch));
}

static void set_carrier(struct net_device *dev, bool on)
{
	if (dev->carrier != on)
		raise_softirq(&dev->linkwatch);
	dev->carrier = on;
}

void netif_carrier_on(struct net_device *dev)
{
	set_carrier(dev, true);
}

void netif_carrier_off(struct net_device *dev)
{
	set_carrier(dev, false);
}

struct net_device *shim_alloc_netdev(size_t priv_bytes, const char *name,
				     void (*setup)(struct net_device *dev))
{
	struct net_device *dev = shim_zalloc(sizeof(*dev) + priv_bytes);

	strscpy(dev->name, name, sizeof(dev->name));
	dev->txq = (struct netdev_queue){ .qdisc = &noop_qdisc, .dev = dev };
	dev->real_num_tx_queues = 1;
	dev->linkwatch.run = on_linkwatch;
	setup(dev);
	return dev;
}

/* The request has chosen its index. */
int register_netdevice(struct net_device *dev)
{
	const size_t size = sizeof(struct net_device *);
	unsigned int index = dev->ifindex;

	if (index >= shim_device_slots) {
		shim_devices =
			shim_realloc(shim_devices, shim_device_slots * size, 2 * size * index);
		shim_device_slots = 2 * index;
	}
	BUG_ON(shim_devices[index]);
	shim_devices[index] = dev;
	return dev->netdev_ops->ndo_init(dev);
}

void shim_link_up(unsigned int ifindex, const uint8_t *neighbour)
{
	struct net_device *dev = shim_devices[ifindex];

	memcpy(dev->neighbour, neighbour, ETH_ALEN);
	dev->flags |= IFF_UP;
	BUG_ON(dev->netdev_ops->ndo_open(dev));
	prefetch_arrivals(dev);
	notifier->notifier_call(notifier, NETDEV_UP, dev);
}

void shim_set_carrier(unsigned int ifindex, bool on)
{
	struct net_device *dev = shim_devices[ifindex];

	BUG_ON(dev->netdev_ops->ndo_change_carrier(dev, on));
}

void shim_tap(unsigned int ifindex)
{
	shim_devices[ifindex]->tapped = true;
}

static int create(struct netlink_request *request, struct nlattr **tb, struct nlattr **data)
{
	const struct ifinfomsg *ifi = NLMSG_DATA(request->nlh);
	struct net_device *dev;
	int err;

	if (!ifi->ifi_index || !tb[IFLA_IFNAME] || !tb[IFLA_ADDRESS] || !tb[IFLA_MTU])
		return -EINVAL;

	dev = shim_alloc_netdev(link_ops->priv_size, nla_data(tb[IFLA_IFNAME]), link_ops->setup);
	dev->net = request->net;
	dev->rtnl_link_ops = link_ops;
	dev->ifindex = ifi->ifi_index;
	dev->mtu = nla_get_u32(tb[IFLA_MTU]);
	eth_hw_addr_set(dev, nla_data(tb[IFLA_ADDRESS]));
	err = link_ops->newlink(request->net, dev, tb, data, &request->extack);
	if (err)
		free(dev);
	return err;
}

static struct net_device *device_of(const struct netlink_request *request)
{
	const struct ifinfomsg *ifi = NLMSG_DATA(request->nlh);

	return __dev_get_by_index(request->net, ifi->ifi_index);
}

int rtnl_newlink(struct netlink_request *request)
{
	struct nlattr *tb[IFLA_MAX + 1], *info[IFLA_INFO_MAX + 1], *data[MAX_LINK_ATTR + 1];
	struct net_device *dev = device_of(request);

	if (nlmsg_parse(request->nlh, sizeof(struct ifinfomsg), tb, IFLA_MAX) ||
	    !tb[IFLA_LINKINFO] ||
	    nla_parse_nested(info, IFLA_INFO_MAX, tb[IFLA_LINKINFO], NULL, NULL) ||
	    !info[IFLA_INFO_DATA] ||
	    nla_parse_nested(data, MAX_LINK_ATTR, info[IFLA_INFO_DATA], NULL, NULL))
		return -EINVAL;

	if (request->nlh->nlmsg_flags & NLM_F_CREATE)
		return dev ? -EEXIST : create(request, tb, data);
	return dev ? link_ops->changelink(dev, tb, data, &request->extack) : -ENODEV;
}

void dev_get_tstats64(struct net_device *dev, struct rtnl_link_stats64 *stats)
{
	*stats = (struct rtnl_link_stats64){ .rx_packets = dev->tstats->rx_packets,
					     .rx_bytes = dev->tstats->rx_bytes,
					     .tx_packets = dev->tstats->tx_packets,
					     .tx_bytes = dev->tstats->tx_bytes,
					     .tx_dropped = dev->stats.tx_dropped,
					     .rx_missed_errors = dev->stats.rx_missed_errors };
}

int rtnl_getlink(struct netlink_request *request)
{
	struct net_device *dev = device_of(request);
	struct rtnl_link_stats64 stats;
	struct nlattr *info, *data;
	struct ifinfomsg *ifi;
	struct sk_buff *skb;

	if (!dev)
		return -ENODEV;

	skb = nlmsg_new(SZ_1K, GFP_KERNEL);
	ifi = nlmsg_put(skb, RTM_NEWLINK, sizeof(*ifi));
	ifi->ifi_index = dev->ifindex;
	ifi->ifi_flags = dev->flags | (dev->carrier ? IFF_RUNNING : 0);
	dev->netdev_ops->ndo_get_stats64(dev, &stats);
	nla_put(skb, IFLA_STATS64, sizeof(stats), &stats);

	info = nla_nest_start(skb, IFLA_LINKINFO);
	nla_put_string(skb, IFLA_INFO_KIND, link_ops->kind);
	data = nla_nest_start(skb, IFLA_INFO_DATA);
	BUG_ON(link_ops->fill_info(skb, dev));
	nla_nest_end(skb, data);
	nla_nest_end(skb, info);
	nlmsg_end(skb, ifi);
	return netlink_reply(request, skb);
}
