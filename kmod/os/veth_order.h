/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_VETH_ORDER_H
#define ROCE_VETH_ORDER_H

#include <linux/netdevice.h>
#include <linux/rocewire.h>
#include <linux/smp.h>

#include "os/wakeup.h"

/* How long a port sleeps for room. A thread may empty the backlog, and polling could starve it. */
#define ROCE_VETH_ROOM_NS	(50 * NSEC_PER_USEC)

struct roce_veth_order {
	int cpu;			/* whose backlog took our last frame */
	bool is_virtual;
	call_single_data_t call;
};

void roce_veth_order_init(struct roce_veth_order *order, struct roce_wakeup *wakeup);
void roce_veth_order_stop(struct roce_veth_order *order);
bool __roce_veth_claim(struct roce_veth_order *order);

static inline bool roce_is_wire(const struct net_device *dev)
{
	return dev->rtnl_link_ops && !strcmp(dev->rtnl_link_ops->kind, ROCEWIRE_KIND);
}

/* Whether this CPU may send. If not, the CPU that may has been asked to. */
static inline bool roce_veth_claim(struct roce_veth_order *order)
{
	return likely(order->cpu == smp_processor_id()) || __roce_veth_claim(order);
}

/* The other half is left for pause frames and for traffic that is not ours. */
static inline bool roce_veth_has_room(const struct roce_veth_order *order)
{
	return likely(raw_cpu_read(softnet_data.input_pkt_queue.qlen) <= roce_max_backlog() >> 1) ||
	       !order->is_virtual;
}

#endif /* ROCE_VETH_ORDER_H */
