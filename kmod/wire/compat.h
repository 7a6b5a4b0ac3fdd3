/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_WIRE_COMPAT_H
#define ROCE_WIRE_COMPAT_H

/* newlink() has two forms, and both lead to rocewire_create() in link.c. */

#include <net/rtnetlink.h>

static int rocewire_create(struct net *src_net, struct net_device *dev, struct nlattr **data,
			   struct netlink_ext_ack *extack);

#ifdef HAVE_RTNL_NEWLINK_PARAMS
static inline int rocewire_newlink(struct net_device *dev, struct rtnl_newlink_params *params,
				   struct netlink_ext_ack *extack)
{
	return rocewire_create(params->src_net, dev, params->data, extack);
}
#else
static inline int rocewire_newlink(struct net *src_net, struct net_device *dev, struct nlattr *tb[],
				   struct nlattr *data[], struct netlink_ext_ack *extack)
{
	return rocewire_create(src_net, dev, data, extack);
}
#endif

#endif /* ROCE_WIRE_COMPAT_H */
