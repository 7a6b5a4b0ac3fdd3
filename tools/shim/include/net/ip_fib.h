/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_NET_IP_FIB_H
#define SHIM_NET_IP_FIB_H

/* Only IPv4 is routed. */

#include <linux/netdevice.h>

#include "shim.h"

struct fib_result {
	struct shim_next_hops hops;
};

struct flowi6 {
};

/* The addresses are in the machine's byte order. */
static inline struct shim_next_hops fib_lookup(const struct net_device *in, u32 daddr, u32 saddr)
{
	const struct shim_router *router = dev_net(in)->router;

	return router->lookup(router, daddr, saddr, in->ifindex);
}

/* As in the kernel, equal next hops share the range of a hash's top 31 bits, in their order. */
static inline struct net_device *fib_select(struct shim_next_hops hops, u32 hash)
{
	return shim_devices[hops.base + hops.offsets[(u64)(hash >> 1) * hops.count >> 31]];
}

#endif /* SHIM_NET_IP_FIB_H */
