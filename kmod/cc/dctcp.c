// SPDX-License-Identifier: GPL-2.0
/*
 * DCTCP (Alizadeh et al., SIGCOMM 2010), acting on a rate as RDMA simulators have it.
 *
 * Alpha is a moving average of the share of a round's packets that were marked. A mark or a
 * loss lowers the rate, once for all that was in flight. Any other round raises it by a step.
 */

/*
 * DECLARATIONS
 * kind: 2
 * parameters:
 *   g: {id: 4, type: fraction, default: 1/16, help: how fast alpha moves}
 *   ai: {id: 5, type: rate, min: 1bit, default: 0.006 rate, help: increase in a round trip}
 *   min-rate: {id: 6, type: rate, min: 1bit, default: 0.001 rate, help: its lowest rate}
 *   window: {id: 7, type: size, or: off, default: 1 bdp, help: at the line rate}
 */

#include "cc/cc.h"

struct params {
	u64 ai_bps, min_bps;
	u32 g;
};

struct state {
	u64 round_ns;
	u64 decrease_ns;	/* what was sent before this causes no other */
	u32 alpha;		/* a share */
	u32 packets, marked;	/* in this round */
	bool has_round;
};

static void dctcp_configure(struct roce_cc *cc, const u64 *settings, const u64 *params)
{
	cc->window_bytes = params[ROCE_DCTCP_WINDOW];
	*roce_cc_priv(cc, struct params) = (struct params){
		.ai_bps = params[ROCE_DCTCP_AI],
		.min_bps = params[ROCE_DCTCP_MIN_RATE],
		.g = params[ROCE_DCTCP_G],
	};
}

static void dctcp_start(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 now)
{
	roce_cc_priv(flow, struct state)->alpha = ROCE_SHARE_ONE;
}

static void decrease(const struct roce_cc *cc, struct roce_cc_flow *flow, u32 share, u64 now)
{
	u64 bps = roce_cc_rate(cc, flow);

	roce_cc_set_rate(cc, flow, bps - roce_cc_times(bps, share),
			 roce_cc_priv(cc, const struct params)->min_bps);
	roce_cc_priv(flow, struct state)->decrease_ns = now;
}

/* The first round is a single packet, which says little. */
static void update_alpha(const struct params *p, struct state *s)
{
	if (s->has_round)
		s->alpha = roce_cc_times(s->alpha, ROCE_SHARE_ONE - p->g) +
			   div_u64((u64)p->g * s->marked, s->packets ?: 1);
	s->has_round = true;
	s->packets = 0;
	s->marked = 0;
}

static void dctcp_acked(const struct roce_cc *cc, struct roce_cc_flow *flow,
			const struct roce_cc_ack *ack)
{
	const struct params *p = roce_cc_priv(cc, const struct params);
	struct state *s = roce_cc_priv(flow, struct state);
	bool ends_round = roce_cc_ends_round(&s->round_ns, ack);

	s->packets++;
	s->marked += ack->marked;
	if (ends_round)
		update_alpha(p, s);

	if (ack->sent_ns < s->decrease_ns)
		return;
	if (ack->marked)
		decrease(cc, flow, s->alpha / 2, ack->now);
	else if (ends_round)
		roce_cc_set_rate(cc, flow, roce_cc_rate(cc, flow) + p->ai_bps, p->min_bps);
}

static void dctcp_lost(const struct roce_cc *cc, struct roce_cc_flow *flow,
		       const struct roce_cc_loss *loss)
{
	if (loss->now - roce_cc_priv(flow, struct state)->decrease_ns >= cc->base_rtt_ns)
		decrease(cc, flow, ROCE_SHARE_ONE / 2, loss->now);
}

static void dctcp_report(const struct roce_cc *cc, const struct roce_cc_flow *flow, u64 now,
			 struct roce_cc_report *report)
{
	report->alpha = roce_cc_priv(flow, const struct state)->alpha;
}

const struct roce_cc_ops roce_dctcp_ops = {
	.configure	= dctcp_configure,
	.start		= dctcp_start,
	.acked		= dctcp_acked,
	.lost		= dctcp_lost,
	.report		= dctcp_report,
};
