// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping a virtual link ordered and lossless.
 *
 * veth and its kin deliver through the receive backlog of whichever CPU
 * transmits, and a qdisc is run by whichever CPU enqueues or takes its timer.
 * Two backlogs race, and RoCE answers one swapped pair by going back N. So a
 * port moves to another CPU only when the backlog that took its last frame has
 * gone idle. Until then it has that CPU do the sending.
 *
 * A full backlog drops, unseen by the qdisc, so a port also waits for room.
 * With RPS on the peer, the order is RPS's business and the room is not seen.
 * A rocewire uses no backlog, and keeps order by itself.
 */

#include "os/veth_order.h"

/* The idle task may run this, and with PREEMPT_RT that must not raise a softirq. */
static void run_here(void *wakeup)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		roce_wake_at(wakeup, 0, 0);
	else
		roce_wake(wakeup);
}

void roce_veth_order_init(struct roce_veth_order *order, struct roce_wakeup *wakeup)
{
	const struct net_device *dev = qdisc_dev(wakeup->sch);

	order->cpu = raw_smp_processor_id();
	order->is_virtual = !dev->dev.parent && !roce_is_wire(dev);
	INIT_CSD(&order->call, run_here, wakeup);
}

/* Once dequeue can no longer run, this and a grace period see the last call out. */
void roce_veth_order_stop(struct roce_veth_order *order)
{
	if (order->is_virtual)
		kick_all_cpus_sync();
}

bool __roce_veth_claim(struct roce_veth_order *order)
{
	const struct napi_struct *napi = &per_cpu(softnet_data, order->cpu).backlog;

	/* -EBUSY means that an earlier call is still on its way, which is as good. */
	if (order->is_virtual && test_bit(NAPI_STATE_SCHED, &napi->state) &&
	    smp_call_function_single_async(order->cpu, &order->call) != -ENXIO)
		return false;

	order->cpu = smp_processor_id();
	return true;
}
