// SPDX-License-Identifier: GPL-2.0
/*
 * TIMELY (Mittal et al., SIGCOMM 2015), which needs nothing of the switches.
 *
 * It looks at one round trip in each round. Below timely-low the rate rises, and above
 * timely-high it falls. Between them it follows the gradient: the smoothed change of the round
 * trip, as a share of timely-min-rtt. From the sixth increase in a row, the step is the larger one.
 */

/*
 * DECLARATIONS
 * kind: 3
 * parameters:
 *   low: {id: 4, type: time, default: 1.25 rtt, help: a shorter round trip is good}
 *   high: {id: 5, type: time, min: 1ns, default: 2.25 rtt, help: a longer one is bad}
 *   min-rtt: {id: 6, type: time, min: 1ns, default: 4 rtt, help: what a gradient is a share of}
 *   alpha: {id: 7, type: fraction, default: 0.875, help: weight of the newest change}
 *   beta: {id: 8, type: fraction, default: 0.8, help: how hard it decreases}
 *   ai: {id: 9, type: rate, min: 1bit, default: 0.005 rate, help: additive increase}
 *   hai: {id: 10, type: rate, min: 1bit, default: 0.01 rate, help: hyper increase}
 *   min-rate: {id: 11, type: rate, min: 1bit, default: 0.01 rate, help: its lowest rate}
 *   window: {id: 12, type: size, or: off, help: at the line rate}
 * fields:
 *   increases: {id: 2, help: rounds in a row in which the rate rose}
 */

#include "cc/cc.h"

#define ADDITIVE_ROUNDS	5

struct params {
	u64 low_ns, high_ns, min_rtt_ns;
	u64 ai_bps, hai_bps, min_bps;
	u32 alpha, beta;
};

struct state {
	u64 round_ns;
	u64 rtt_ns;	/* of the last round; 0 before the first */
	s64 change_ns;
	u64 increases;
};

static void timely_configure(struct roce_cc *cc, const u64 *settings, const u64 *params)
{
	cc->window_bytes = params[ROCE_TIMELY_WINDOW];
	*roce_cc_priv(cc, struct params) = (struct params){
		.low_ns = params[ROCE_TIMELY_LOW],
		.high_ns = params[ROCE_TIMELY_HIGH],
		.min_rtt_ns = params[ROCE_TIMELY_MIN_RTT],
		.ai_bps = params[ROCE_TIMELY_AI],
		.hai_bps = params[ROCE_TIMELY_HAI],
		.min_bps = params[ROCE_TIMELY_MIN_RATE],
		.alpha = params[ROCE_TIMELY_ALPHA],
		.beta = params[ROCE_TIMELY_BETA],
	};
}

static s64 signed_times(s64 value, u32 share)
{
	return value < 0 ? -(s64)roce_cc_times(-value, share) : (s64)roce_cc_times(value, share);
}

/* The share of the rate that is to go, or 0 for an increase. */
static u64 decrease_of(const struct params *p, const struct state *s)
{
	if (s->rtt_ns < p->low_ns)
		return 0;
	if (s->rtt_ns > p->high_ns)
		return mul_u64_u64_div_u64(p->beta, s->rtt_ns - p->high_ns, s->rtt_ns) ?: 1;
	if (s->change_ns <= 0)
		return 0;
	if (roce_cc_times(s->change_ns, p->beta) >= p->min_rtt_ns)
		return ROCE_SHARE_ONE;
	return mul_u64_u64_div_u64(p->beta, s->change_ns, p->min_rtt_ns) ?: 1;
}

static void timely_acked(const struct roce_cc *cc, struct roce_cc_flow *flow,
			 const struct roce_cc_ack *ack)
{
	const struct params *p = roce_cc_priv(cc, const struct params);
	struct state *s = roce_cc_priv(flow, struct state);
	u64 bps = roce_cc_rate(cc, flow), before_ns = s->rtt_ns, share;

	if (!roce_cc_ends_round(&s->round_ns, ack))
		return;
	s->rtt_ns = ack->rtt_ns;
	if (!before_ns)
		return;

	s->change_ns += signed_times((s64)(s->rtt_ns - before_ns) - s->change_ns, p->alpha);
	share = decrease_of(p, s);
	if (share) {
		bps -= min(roce_cc_times(bps, share), bps);
		s->increases = 0;
	} else {
		bps += s->increases++ < ADDITIVE_ROUNDS ? p->ai_bps : p->hai_bps;
	}
	roce_cc_set_rate(cc, flow, bps, p->min_bps);
}

static void timely_report(const struct roce_cc *cc, const struct roce_cc_flow *flow, u64 now,
			  struct roce_cc_report *report)
{
	const struct state *s = roce_cc_priv(flow, const struct state);

	report->fields[ROCE_A_TIMELY_FLOW_INCREASES] = s->increases;
}

const struct roce_cc_ops roce_timely_ops = {
	.configure	= timely_configure,
	.acked		= timely_acked,
	.report		= timely_report,
};
