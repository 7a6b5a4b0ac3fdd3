/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_VETH_ORDER_H
#define ROCE_VETH_ORDER_H

#include <linux/netdevice.h>
#include <linux/rocewire.h>
#include <linux/smp.h>

#include "os/wakeup.h"

#define ROCE_VETH_MIN_WAIT_NS	(50 * NSEC_PER_USEC)
#define ROCE_VETH_MAX_WAIT_NS	(4 * NSEC_PER_MSEC)

struct roce_veth_order {
	int cpu;			/* whose backlog took our last frame */
	bool is_virtual;
	u64 full_ns, full_at;		/* when, and at what progress, it began to wait for room */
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

/*
 * When to look for room again. @progress is any number that changes with each frame sent.
 * With PREEMPT_RT, ports that poll can starve the task that empties the backlog. So waits double.
 */
static inline u64 roce_veth_next_try(struct roce_veth_order *order, u64 progress, u64 now)
{
	if (order->full_at != progress) {
		order->full_at = progress;
		order->full_ns = now;
	}
	return now + clamp_t(u64, now - order->full_ns, ROCE_VETH_MIN_WAIT_NS,
			     ROCE_VETH_MAX_WAIT_NS);
}

#endif /* ROCE_VETH_ORDER_H */
