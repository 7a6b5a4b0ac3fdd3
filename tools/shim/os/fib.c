// SPDX-License-Identifier: GPL-2.0
/* In place of kmod/os/fib.c: the same routes that net/dev.c forwards by. */

#include "os/fib.h"

unsigned int roce_route_find(struct roce_route *route, const struct sk_buff *skb,
			     const struct roce_packet *pkt)
{
	*route = (struct roce_route){ .in = skb->dev };
	const struct roce_tuple tuple = roce_outer_tuple(pkt);

	if (pkt->version == 4)
		route->v4.hops = fib_lookup(skb->dev, get_unaligned_be32(&tuple.dst),
					    get_unaligned_be32(&tuple.src));
	route->paths = route->v4.hops.count;
	return route->paths;
}

struct net_device *roce_route_dev(const struct roce_route *route, u32 skb_hash)
{
	return fib_select(route->v4.hops, skb_hash);
}
