// SPDX-License-Identifier: GPL-2.0
/* The settings that the user did not give. They follow the role, the profile and the rate. */

#include "config/dcqcn_preset.h"
#include "config/defaults.h"
#include "config/profile.h"
#include "lib/pfc.h"

/* Soft-RoCE answers a READ all at once, and all of it waits in the host's queue. */
#define HOST_LOSSLESS_LIMIT	SZ_256M

/* In software a pause is late by a scheduling stall, not by a cable's length. */
#define STALL_MS		100
#define MIN_AUTO_HEADROOM	SZ_4M
#define MAX_AUTO_HEADROOM	SZ_32M

/* Below this rate the default flow-timeout grows, as all other times do. */
#define SLOW_LINK_BPS		1000000

/*
 * Switches wait 200 ms. On a slow link, neither a few pauses nor a sender's turn
 * in a large incast must look like a storm.
 */
#define MIN_WATCHDOG_NS		200000000ULL
#define WATCHDOG_PAUSES		4
#define WATCHDOG_SENDERS	32

/* A flow gets at most one SFC message while its port sends this much. */
#define SFC_INTERVAL_BYTES	(16 * SZ_1K)

/* A first window of this size stays below each profile's xoff. */
#define BASE_RTT_BYTES		SZ_32K
#define FEEDBACK_TIMEOUT_RTTS	16

#define LONGEST_PAUSE_BYTES	(ROCE_PFC_MAX_QUANTA * ROCE_PFC_QUANTUM_BYTES)

#define WRED_THRESHOLDS \
	(ROCE_QUEUE_BIT(WRED_MIN) | ROCE_QUEUE_BIT(WRED_MAX) | ROCE_QUEUE_BIT(WRED_PROB))
#define PFC_THRESHOLDS \
	(ROCE_QUEUE_BIT(XON) | ROCE_QUEUE_BIT(XOFF) | ROCE_QUEUE_BIT(XON_OFFSET) | \
	 ROCE_QUEUE_BIT(HEADROOM))

/* Fill in a table's defaults, and forget what an earlier role left behind. */
static void derive_presets(const struct roce_config *cfg, struct roce_values *values,
			   const struct roce_setting *set, unsigned int count)
{
	unsigned int attr;

	for (attr = 0; attr < count; attr++, set++) {
		if (!set->name)
			continue;
		if (!roce_config_has(cfg, set))
			values->explicit &= ~BIT_ULL(attr);
		roce_derive(values, attr, set->preset);
	}
}

static u64 time_of(u64 bytes, u64 bps)
{
	return div64_u64(bytes * 8 * NSEC_PER_SEC, bps);
}

static void derive_port(struct roce_config *cfg, u64 link_bps)
{
	const struct roce_setting *set = roce_port_settings;
	struct roce_values *port = &cfg->port;
	unsigned int attr;
	u64 bps, value;

	derive_presets(cfg, port, set, ARRAY_SIZE(roce_port_settings));
	roce_derive(port, ROCE_A_PORT_STAMP_DSCP, roce_profile_of(cfg)->stamp_dscp);
	roce_derive(port, ROCE_A_PORT_RATE, clamp(link_bps, ROCE_MIN_RATE, ROCE_MAX_RATE));
	bps = port->value[ROCE_A_PORT_RATE];

	roce_derive(port, ROCE_A_PORT_SFC_INTERVAL, time_of(SFC_INTERVAL_BYTES, bps));
	roce_derive(port, ROCE_A_PORT_SFC_MAX_PAUSE, time_of(LONGEST_PAUSE_BYTES, bps));
	roce_derive(port, ROCE_A_PORT_BASE_RTT, time_of(BASE_RTT_BYTES, bps));
	roce_derive(port, ROCE_A_PORT_FEEDBACK_DSCP, port->value[ROCE_A_PORT_CNP_DSCP]);
	roce_derive(port, ROCE_A_PORT_FEEDBACK_TIMEOUT,
		    min(FEEDBACK_TIMEOUT_RTTS * port->value[ROCE_A_PORT_BASE_RTT], ROCE_MAX_TIME));
	if (bps < SLOW_LINK_BPS)
		roce_derive(port, ROCE_A_PORT_FLOW_TIMEOUT,
			    div64_u64(set[ROCE_A_PORT_FLOW_TIMEOUT].preset * SLOW_LINK_BPS, bps));

	for (attr = 0; attr <= ROCE_A_PORT_MAX; attr++)
		if (roce_dcqcn_preset(port->value, attr, &value))
			roce_derive(port, attr, clamp(value, set[attr].min, set[attr].max));
}

static u64 default_of(const struct roce_setting *set, u64 bps, u64 rtt_ns)
{
	switch (set->scale) {
	case ROCE_OF_RATE:
		return roce_cc_times(bps, set->preset);
	case ROCE_OF_RTT:
		return roce_cc_times(rtt_ns, set->preset);
	case ROCE_OF_BDP:
		return roce_cc_times(roce_cc_bdp(bps, rtt_ns), set->preset);
	case ROCE_OF_BYTES:
		return time_of(set->preset, bps);
	default:
		return set->preset;
	}
}

static void derive_cc(struct roce_config *cfg)
{
	const struct roce_setting *set = roce_cc_settings;
	const u64 *port = cfg->port.value;
	unsigned int param;

	if (!roce_config_is_host(cfg))
		cfg->cc.explicit = 0;
	for (param = 0; param < ROCE_CC_PARAMS; param++, set++) {
		u64 value = default_of(set, port[ROCE_A_PORT_RATE], port[ROCE_A_PORT_BASE_RTT]);

		roce_derive(&cfg->cc, param, clamp(value, set->min, set->max));
	}
}

static void derive_from_profile(const struct roce_profile *profile, struct roce_values *queue,
				unsigned int i)
{
	roce_derive(queue, ROCE_A_QUEUE_STRICT, !!(profile->strict & BIT(i)));
	roce_derive(queue, ROCE_A_QUEUE_WEIGHT,
		    profile->lossless & BIT(i) ? profile->lossless_weight : profile->other_weight);
	roce_derive(queue, ROCE_A_QUEUE_WRED_MIN, profile->wred_min_bytes);
	roce_derive(queue, ROCE_A_QUEUE_WRED_MAX, profile->wred_max_bytes);
	roce_derive(queue, ROCE_A_QUEUE_WRED_PROB, profile->wred_prob);
	roce_derive(queue, ROCE_A_QUEUE_XON, profile->xon_bytes);
	roce_derive(queue, ROCE_A_QUEUE_XOFF, profile->xoff_bytes);
}

/* It acts after ECN has had its chance, and before PFC. */
static void derive_sfc(struct roce_values *queue)
{
	const u64 *value = queue->value;
	u32 xoff = value[ROCE_A_QUEUE_XOFF], below = value[ROCE_A_QUEUE_WRED_MAX];

	if (value[ROCE_A_QUEUE_WRED] == ROCE_WRED_OFF || below >= xoff)
		below = xoff - xoff / 6;
	if (value[ROCE_A_QUEUE_PFC])
		roce_derive(queue, ROCE_A_QUEUE_SFC_THRESHOLD, (below + xoff) / 2);
	roce_derive(queue, ROCE_A_QUEUE_SFC_TARGET, value[ROCE_A_QUEUE_SFC_THRESHOLD] / 2);
}

/* The answers to a burst of trimmed packets are longer than it was. */
static bool carries_feedback(const struct roce_config *cfg, unsigned int i)
{
	return cfg->port.value[ROCE_A_PORT_CC] > ROCE_CC_DCQCN &&
	       cfg->dscp_map[cfg->port.value[ROCE_A_PORT_FEEDBACK_DSCP]] == i;
}

static void derive_queue(struct roce_config *cfg, unsigned int i)
{
	u64 stall_bytes = div_u64(cfg->port.value[ROCE_A_PORT_RATE] * STALL_MS, 8 * 1000);
	bool data = roce_profile_of(cfg)->lossless & BIT(i), host = roce_config_is_host(cfg);
	struct roce_values *queue = &cfg->queues[i];

	derive_presets(cfg, queue, roce_queue_settings, ARRAY_SIZE(roce_queue_settings));
	derive_from_profile(roce_profile_of(cfg), queue, i);
	roce_derive(queue, ROCE_A_QUEUE_GROUP, i);
	roce_derive(queue, ROCE_A_QUEUE_PFC_WATCHDOG, cfg->port.value[ROCE_A_PORT_WATCHDOG]);
	roce_derive(queue, ROCE_A_QUEUE_TRIM_QUEUE,
		    cfg->dscp_map[queue->value[ROCE_A_QUEUE_TRIM_DSCP]]);
	roce_derive(queue, ROCE_A_QUEUE_HEADROOM,
		    clamp_t(u64, stall_bytes, MIN_AUTO_HEADROOM, MAX_AUTO_HEADROOM));

	/* Giving a threshold is enough to turn its feature on. */
	roce_derive(queue, ROCE_A_QUEUE_PFC,
		    !queue->value[ROCE_A_QUEUE_CREDIT] && !queue->value[ROCE_A_QUEUE_TRIM] &&
		    (data || queue->explicit & PFC_THRESHOLDS));
	if (!host && (data || queue->explicit & WRED_THRESHOLDS))
		roce_derive(queue, ROCE_A_QUEUE_WRED, ROCE_WRED_ECN);
	derive_sfc(queue);

	if (host && (data || roce_is_lossless(queue->value) || carries_feedback(cfg, i)))
		roce_derive(queue, ROCE_A_QUEUE_LIMIT, HOST_LOSSLESS_LIMIT);
	if (queue->value[ROCE_A_QUEUE_ALPHA])
		roce_derive(queue, ROCE_A_QUEUE_LIMIT, roce_queue_settings[ROCE_A_QUEUE_LIMIT].max);
}

static void derive_watchdog(struct roce_config *cfg)
{
	u64 bytes = WATCHDOG_PAUSES * LONGEST_PAUSE_BYTES, time_ns;
	unsigned int i;

	for (i = 0; i < ROCE_QUEUES; i++) {
		const u64 *value = cfg->queues[i].value;

		if (value[ROCE_A_QUEUE_PFC])
			bytes = max(bytes, WATCHDOG_SENDERS * value[ROCE_A_QUEUE_XOFF]);
		bytes = max(bytes, WATCHDOG_SENDERS * value[ROCE_A_QUEUE_CREDIT]);
	}

	/* In whole milliseconds, for the reader's sake. */
	time_ns = div64_u64(bytes * 8 * 1000, cfg->port.value[ROCE_A_PORT_RATE]) * 1000000;
	time_ns = clamp(time_ns, MIN_WATCHDOG_NS,
			roce_port_settings[ROCE_A_PORT_WATCHDOG_DETECT].max);
	roce_derive(&cfg->port, ROCE_A_PORT_WATCHDOG_DETECT, time_ns);
	roce_derive(&cfg->port, ROCE_A_PORT_WATCHDOG_RESTORE, time_ns);
}

/* The queue that is served first among those that no pause can stop. */
static void derive_control_queue(struct roce_config *cfg)
{
	unsigned int i, best = 0, best_rank = 0;

	for (i = 0; i < ROCE_QUEUES; i++) {
		unsigned int group = cfg->queues[i].value[ROCE_A_QUEUE_GROUP], rank = 0;

		if (!roce_is_lossless(cfg->queues[i].value))
			rank = cfg->queues[group].value[ROCE_A_QUEUE_STRICT] ? 2 + group : 1;
		if (rank >= best_rank) {
			best = i;
			best_rank = rank;
		}
	}
	roce_derive(&cfg->port, ROCE_A_PORT_CONTROL_QUEUE, best);
}

void roce_derive_defaults(struct roce_config *cfg, u64 link_bps)
{
	unsigned int i;

	derive_port(cfg, link_bps);
	derive_cc(cfg);
	for (i = 0; i < ROCE_QUEUES; i++)
		derive_queue(cfg, i);
	derive_watchdog(cfg);
	derive_control_queue(cfg);
}

void roce_config_derive_switch(struct roce_values *sw, const struct roce_demand *demand)
{
	unsigned int attr;

	for (attr = 0; attr <= ROCE_A_SWITCH_MAX; attr++)
		roce_derive(sw, attr, roce_switch_settings[attr].preset);
	roce_derive(sw, ROCE_A_SWITCH_BALANCE,
		    sw->explicit & BIT_ULL(ROCE_A_SWITCH_BALANCE_SEED) ? ROCE_BALANCE_ECMP :
									 ROCE_BALANCE_OFF);
	/* A shared buffer costs time for each packet, so there is none until a queue needs it. */
	roce_derive(sw, ROCE_A_SWITCH_BUFFER,
		    demand->sharing ? roce_switch_settings[ROCE_A_SWITCH_BUFFER].preset : 0);
}
