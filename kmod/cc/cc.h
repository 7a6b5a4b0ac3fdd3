/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_CC_H
#define ROCE_CC_H

/*
 * The boundary between a host port and its congestion control. Sends, feedback, losses and
 * CNPs go in; a rate and a window come out. An algorithm is one file in this folder. It has
 * no timer, takes no lock and sees no skb.
 *
 * Sizes are those of UDP datagrams. Documentation/internals/congestion-control.md is the guide.
 */

#include "lib/feedback.h"

/* BEGIN GENERATED from the files of this folder by "make regen" */
enum roce_cc_param {
	ROCE_DCQCN_WINDOW,
	ROCE_DCTCP_G,
	ROCE_DCTCP_AI,
	ROCE_DCTCP_MIN_RATE,
	ROCE_DCTCP_WINDOW,
	ROCE_TIMELY_LOW,
	ROCE_TIMELY_HIGH,
	ROCE_TIMELY_MIN_RTT,
	ROCE_TIMELY_ALPHA,
	ROCE_TIMELY_BETA,
	ROCE_TIMELY_AI,
	ROCE_TIMELY_HAI,
	ROCE_TIMELY_MIN_RATE,
	ROCE_TIMELY_WINDOW,
	ROCE_HPCC_TARGET,
	ROCE_HPCC_AI,
	ROCE_HPCC_STAGES,
	ROCE_HPCC_FAST_REACT,
	ROCE_HPCC_MIN_RATE,
	ROCE_HPCC_WINDOW,
	ROCE_NSCC_TARGET,
	ROCE_NSCC_MAX_WINDOW,
	ROCE_NSCC_GAMMA,
	ROCE_NSCC_REFERENCE_RTT,
	ROCE_NSCC_IDLE_DELAY,
	ROCE_NSCC_QUICK_ADAPT,
	ROCE_SWIFT_TARGET,
	ROCE_SWIFT_RANGE,
	ROCE_SWIFT_AI,
	ROCE_SWIFT_BETA,
	ROCE_SWIFT_MAX_DECREASE,
	ROCE_SWIFT_MAX_WINDOW,
	ROCE_CC_PARAMS,
};

#define ROCE_CC_MAX_FIELD	3

extern const struct roce_cc_ops roce_dcqcn_ops;
extern const struct roce_cc_ops roce_dctcp_ops;
extern const struct roce_cc_ops roce_timely_ops;
extern const struct roce_cc_ops roce_hpcc_ops;
extern const struct roce_cc_ops roce_nscc_ops;
extern const struct roce_cc_ops roce_swift_ops;
/* END GENERATED */

#define ROCE_CC_MAX_BDP	SZ_1G

/* One queue pair. All zeros is a flow that has never been slowed. */
struct roce_cc_flow {
	u64 bps;		/* 0 while it may send at the line rate */
	u32 window_bytes;	/* it waits while so much is in flight; see roce_cc_window() */
	u32 packet_bytes;	/* the port's own: its largest so far, if it takes feedback */
	u64 priv[10];
};

/* One port's parameters. */
struct roce_cc {
	const struct roce_cc_ops *ops;	/* NULL for "cc none" */
	u64 line_bps;
	u64 base_rtt_ns;
	bool knows_base_rtt;		/* else it is the default, which only allows for a fabric */
	u32 window_bytes;		/* for ->configure(): at the line rate, or 0 */
	u64 priv[10];
};

/* The feedback for one packet, or for the last of a few. */
struct roce_cc_ack {
	u64 now;
	u64 sent_ns;
	u64 rtt_ns;
	u64 in_flight;	/* without this packet */
	u32 bytes;
	bool marked;
	const struct roce_telemetry *telemetry;
};

struct roce_cc_loss {
	u64 now;
	u64 in_flight;	/* without these bytes */
	u32 bytes;
	bool trimmed;	/* else feedback-timeout has passed */
};

struct roce_cc_report {
	u64 bps;
	u64 target_bps;
	u32 alpha;				/* a share */
	u64 fields[ROCE_CC_MAX_FIELD + 1];	/* the algorithm's own, by attribute */
};

/**
 * struct roce_cc_ops - an algorithm; any but @configure may be NULL
 * @telemetry: its packets have room for the switches' records
 * @coalesces: one feedback may stand for several packets, up to a marked one or a full window
 * @configure: take the port's settings, by attribute, and its parameters, by enum roce_cc_param;
 *	flows live through this
 * @start: a flow, which is all zeros, is about to ask for feedback
 * @acked: feedback has come; with this or a window, each packet asks for some
 * @lost: a packet was trimmed, or some were never answered
 * @notified: a CNP has arrived
 * @advance: bring a slowed flow up to @now; return when its rate next changes
 * @sent: a slowed flow has sent a frame of @bytes
 * @report: describe a flow as of @now; both rates are filled in with its own
 */
struct roce_cc_ops {
	bool telemetry, coalesces;
	void (*configure)(struct roce_cc *cc, const u64 *settings, const u64 *params);
	void (*start)(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 now);
	void (*acked)(const struct roce_cc *cc, struct roce_cc_flow *flow,
		      const struct roce_cc_ack *ack);
	void (*lost)(const struct roce_cc *cc, struct roce_cc_flow *flow,
		     const struct roce_cc_loss *loss);
	void (*notified)(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 now);
	u64 (*advance)(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 now);
	void (*sent)(const struct roce_cc *cc, struct roce_cc_flow *flow, u32 bytes);
	void (*report)(const struct roce_cc *cc, const struct roce_cc_flow *flow, u64 now,
		       struct roce_cc_report *report);
};

struct roce_cc_algorithm {
	const struct roce_cc_ops *ops;
	unsigned int max_field;
};

/* By enum roce_cc_kind. */
extern const struct roce_cc_algorithm roce_cc_algorithms[ROCE_A_CC_MAX + 1];

/* The ->priv of a port or of a flow, as an algorithm's own struct. */
#define roce_cc_priv(owner, type) ({					\
	BUILD_BUG_ON(sizeof(type) > sizeof((owner)->priv));		\
	(type *)(owner)->priv;						\
})

/* @share is in parts of ROCE_SHARE_ONE. */
static inline u64 roce_cc_times(u64 value, u64 share)
{
	return mul_u64_u64_div_u64(value, share, ROCE_SHARE_ONE);
}

/* The bytes that a link sends in a time; from 1 to ROCE_CC_MAX_BDP. */
static inline u32 roce_cc_bdp(u64 bps, u64 time_ns)
{
	u64 bytes = mul_u64_u64_div_u64(bps, min(time_ns, BIT_ULL(52)), 8ULL * NSEC_PER_SEC);

	return clamp_t(u64, bytes, 1, ROCE_CC_MAX_BDP);
}

static inline u64 roce_cc_rate(const struct roce_cc *cc, const struct roce_cc_flow *flow)
{
	return min(flow->bps ?: cc->line_bps, cc->line_bps);
}

static inline void roce_cc_set_rate(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 bps,
				    u64 min_bps)
{
	bps = max(bps, min_bps);
	flow->bps = bps < cc->line_bps ? bps : 0;
}

/* The flow's own if it has one, or else the port's, in proportion to its rate. 0 is none. */
static inline u32 roce_cc_window(const struct roce_cc *cc, const struct roce_cc_flow *flow)
{
	if (flow->window_bytes || !cc->window_bytes || !flow->bps)
		return flow->window_bytes ?: cc->window_bytes;
	return mul_u64_u64_div_u64(cc->window_bytes, roce_cc_rate(cc, flow), cc->line_bps) ?: 1;
}

/* A round ends with the feedback for a packet that was sent after it began. */
static inline bool roce_cc_ends_round(u64 *began_ns, const struct roce_cc_ack *ack)
{
	if (ack->sent_ns < *began_ns)
		return false;
	*began_ns = ack->now;
	return true;
}

#endif /* ROCE_CC_H */
