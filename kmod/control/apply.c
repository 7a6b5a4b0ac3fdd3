// SPDX-License-Identifier: GPL-2.0
/* Handing a port's configuration to its parts. It cannot fail, and loses no queued packet. */

#include "control/apply.h"
#include "host/host.h"
#include "lib/queue_rate.h"
#include "pfc_storm.h"
#include "port/credit_update.h"
#include "port/delay.h"
#include "port/switch.h"

/* Reserved space is the priority group's if the queue is lossless, and else the queue's own. */
static void set_queue(struct roce_port *port, unsigned int prio, const u64 *value)
{
	u32 alpha = roce_alpha(value[ROCE_A_QUEUE_ALPHA]), buffer = roce_switch_buffer(port->sw);
	struct roce_queue *queue = &port->queues[prio];
	u32 credit = value[ROCE_A_QUEUE_CREDIT];

	queue->lossless = roce_is_lossless(value);
	queue->limit_bytes = value[ROCE_A_QUEUE_LIMIT];
	queue->limit_memory = roce_memory_for(port->pooled ? min(queue->limit_bytes, buffer) :
							     queue->limit_bytes);
	queue->trim.bytes = value[ROCE_A_QUEUE_TRIM];
	queue->trim.dscp = value[ROCE_A_QUEUE_TRIM_DSCP];
	queue->trim.prio = value[ROCE_A_QUEUE_TRIM_QUEUE];
	queue->share.alpha = alpha;
	queue->share.reserved_bytes = queue->lossless ? 0 : value[ROCE_A_QUEUE_RESERVED];
	roce_pool_hold(&port->sw->pool, &queue->share, queue->pooled_bytes);

	roce_wred_set(&queue->wred, value[ROCE_A_QUEUE_WRED], value[ROCE_A_QUEUE_WRED_MIN],
		      value[ROCE_A_QUEUE_WRED_MAX], value[ROCE_A_QUEUE_WRED_PROB]);
	roce_account_set(&port->ingress->account, prio, &(struct roce_thresholds){
		.lossless = queue->lossless && !port->host,
		.pooled = port->pooled,
		.credited = credit,
		.xon_bytes = value[ROCE_A_QUEUE_XON],
		.xoff_bytes = credit ?: alpha ? buffer : value[ROCE_A_QUEUE_XOFF],
		.headroom_bytes = value[ROCE_A_QUEUE_HEADROOM],
		.reserved_bytes = value[ROCE_A_QUEUE_RESERVED],
		.alpha = credit ? 0 : alpha,
		.xon_offset_bytes = value[ROCE_A_QUEUE_XON_OFFSET],
	});
}

/* Return whether any queue has one. */
static bool set_rates(struct roce_port *port, u64 now)
{
	unsigned int prio;

	if (!port->rates)
		return false;

	for (prio = 0; prio < ROCE_QUEUES; prio++) {
		const u64 *value = port->config->queues[prio].value;

		roce_rates_set(port->rates, prio, value[ROCE_A_QUEUE_MIN_RATE],
			       value[ROCE_A_QUEUE_MAX_RATE], &port->shaper, now);
	}
	return port->rates->capped | port->rates->guaranteed;
}

/* With the root lock held. */
void roce_apply_locked(struct roce_port *port)
{
	const struct net_device *dev = qdisc_dev(roce_qdisc(port));
	const struct roce_config *cfg = port->config;
	const u64 *setting = cfg->port.value;
	u8 rx_enabled = setting[ROCE_A_PORT_PFC_ASYMMETRIC] ? U8_MAX : 0;
	u8 group_of[ROCE_QUEUES], actions[ROCE_QUEUES], ended;
	u64 bps = setting[ROCE_A_PORT_RATE], now = ktime_get_ns();
	u32 weights[ROCE_QUEUES];
	bool has_rates;
	unsigned int i;

	port->pooled = !port->host && roce_switch_buffer(port->sw);
	for (i = 0; i < ROCE_QUEUES; i++) {
		const u64 *value = cfg->queues[i].value;

		set_queue(port, i, value);
		rx_enabled |= value[ROCE_A_QUEUE_PFC] << i;
		group_of[i] = value[ROCE_A_QUEUE_GROUP];
		actions[i] = value[ROCE_A_QUEUE_PFC_WATCHDOG];
		weights[i] = value[ROCE_A_QUEUE_STRICT] ? 0 : value[ROCE_A_QUEUE_WEIGHT];
	}
	if (setting[ROCE_A_PORT_WRED_SEED] != port->seed) {
		port->seed = setting[ROCE_A_PORT_WRED_SEED];
		roce_seed(&port->random, port->seed ?: get_random_u64());
	}
	roce_classifier_set(&port->classifier, cfg);
	roce_sched_set(&port->sched, group_of, weights);
	roce_shaper_set(&port->shaper, bps, now);
	roce_shaper_set_lead(&port->shaper, roce_is_wire(dev) ? dev->mtu / 2 : 0);
	has_rates = set_rates(port, now);
	roce_control_set(port, now);
	roce_pfc_set(&port->pfc, rx_enabled, bps, now);
	if (port->host)
		roce_host_set(port->host, cfg);

	roce_balancer_set(port);
	roce_sfc_set(port);
	roce_telemetry_set(port);
	roce_credit_configure(port, now);
	if (port->delays)
		port->delays->on = setting[ROCE_A_PORT_DELAY_HISTOGRAM];
	WRITE_ONCE(port->has_features, port->balancer.mode || port->sfc.proxy || port->credit.on ||
		   has_rates || port->telemetry.clock || setting[ROCE_A_PORT_DELAY_HISTOGRAM]);

	ended = roce_watchdog_set(&port->watchdog, actions, setting[ROCE_A_PORT_WATCHDOG_DETECT],
				  setting[ROCE_A_PORT_WATCHDOG_RESTORE],
				  rx_enabled | port->credit.on);
	roce_storm_act(port, ended, now);

	port->slow_path = true;
	roce_wake(&port->wakeup);
}

/* The port's settings are the same, but its switch's or its MTU are not. */
void roce_apply(struct roce_port *port)
{
	spin_lock_bh(qdisc_lock(roce_qdisc(port)));
	roce_apply_locked(port);
	spin_unlock_bh(qdisc_lock(roce_qdisc(port)));
}
