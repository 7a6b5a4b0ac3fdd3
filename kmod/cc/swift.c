// SPDX-License-Identifier: GPL-2.0
/*
 * Swift (Kumar et al., SIGCOMM 2020), with one window for the fabric and none for the receiver.
 *
 * While the round trip is below a target, the window grows by a step in each. Above it, the
 * window shrinks once in a round trip, by how far above. A flow with a small window has a higher
 * target, which lets it catch up, and lets the queue grow as the square root of the flows.
 * Below one packet, the window says how far apart single packets are sent.
 */

/*
 * DECLARATIONS
 * kind: 6
 * parameters:
 *   target: {id: 4, type: time, min: 1ns, default: 1.25 rtt, help: round trip that it aims at}
 *   range: {id: 5, type: time, default: 3 rtt, help: the most that a small window adds}
 *   ai: {id: 6, type: factor, default: 1, help: packets more in a round trip}
 *   beta: {id: 7, type: fraction, default: 0.8, help: how hard it decreases}
 *   max-decrease: {id: 8, type: fraction, default: 0.5, help: the most that goes at once}
 *   max-window: {id: 9, type: size, min: 64b, default: 1.5 bdp, help: also its first}
 * fields:
 *   target-rtt: {id: 2, type: time, help: the target for its window}
 *   average-rtt: {id: 3, type: time, help: its smoothed round trip}
 */

#include "cc/cc.h"

/* Windows are kept in fractions of a byte, or a large one would never grow. */
#define FRACTION_BITS		8
#define LEAST_WINDOW		((u64)10 << FRACTION_BITS)
#define LEAST_PACKET_BYTES	SZ_1K
#define RTT_SAMPLES		8

/* 1000 / sqrt(packets), for the windows that get all of the range and none of it: 0.1 and 100. */
#define ALL_OF_RANGE		3162
#define NONE_OF_RANGE		100

struct params {
	u64 target_ns, range_ns, ai, max_window;
	u32 beta, max_decrease;
};

struct state {
	u64 window;
	u64 rtt_ns;	/* smoothed; 0 before the first */
	u64 decrease_ns;
};

static void swift_configure(struct roce_cc *cc, const u64 *settings, const u64 *params)
{
	*roce_cc_priv(cc, struct params) = (struct params){
		.target_ns = params[ROCE_SWIFT_TARGET],
		.range_ns = params[ROCE_SWIFT_RANGE],
		.ai = params[ROCE_SWIFT_AI],
		.max_window = params[ROCE_SWIFT_MAX_WINDOW] << FRACTION_BITS,
		.beta = params[ROCE_SWIFT_BETA],
		.max_decrease = params[ROCE_SWIFT_MAX_DECREASE],
	};
}

static u64 one_packet(const struct roce_cc_flow *flow)
{
	return (u64)max_t(u32, flow->packet_bytes, LEAST_PACKET_BYTES) << FRACTION_BITS;
}

static void set_window(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 window)
{
	struct state *s = roce_cc_priv(flow, struct state);
	u64 bps = cc->line_bps;

	s->window = clamp(window, LEAST_WINDOW, roce_cc_priv(cc, const struct params)->max_window);
	flow->window_bytes = s->window >> FRACTION_BITS;
	if (s->window < one_packet(flow) && s->rtt_ns)
		bps = mul_u64_u64_div_u64(flow->window_bytes, 8ULL * NSEC_PER_SEC, s->rtt_ns);
	roce_cc_set_rate(cc, flow, bps, 1);
}

static void swift_start(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 now)
{
	set_window(cc, flow, U64_MAX);
}

static u64 target_of(const struct params *p, const struct roce_cc_flow *flow)
{
	u64 window = max(roce_cc_priv(flow, const struct state)->window, LEAST_WINDOW);
	u64 square = min_t(u64, div64_u64(one_packet(flow) * 1000000, window), U32_MAX);
	u32 root = clamp_t(u32, int_sqrt(square), NONE_OF_RANGE, ALL_OF_RANGE);

	return p->target_ns +
	       mul_u64_u64_div_u64(p->range_ns, root - NONE_OF_RANGE, ALL_OF_RANGE - NONE_OF_RANGE);
}

static void decrease(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 share, u64 now)
{
	struct state *s = roce_cc_priv(flow, struct state);

	if (now - s->decrease_ns < (s->rtt_ns ?: cc->base_rtt_ns))
		return;
	s->decrease_ns = now;
	share = min_t(u64, share, roce_cc_priv(cc, const struct params)->max_decrease);
	set_window(cc, flow, s->window - roce_cc_times(s->window, share));
}

static void swift_acked(const struct roce_cc *cc, struct roce_cc_flow *flow,
			const struct roce_cc_ack *ack)
{
	const struct params *p = roce_cc_priv(cc, const struct params);
	struct state *s = roce_cc_priv(flow, struct state);
	u64 target_ns = target_of(p, flow), packet = one_packet(flow), step;

	s->rtt_ns = div_u64((s->rtt_ns ?: ack->rtt_ns) * (RTT_SAMPLES - 1) + ack->rtt_ns,
			    RTT_SAMPLES);
	if (ack->rtt_ns >= target_ns) {
		u64 share = mul_u64_u64_div_u64(p->beta, ack->rtt_ns - target_ns, ack->rtt_ns);

		decrease(cc, flow, share, ack->now);
		return;
	}
	step = roce_cc_times((u64)ack->bytes << FRACTION_BITS, p->ai);
	set_window(cc, flow, s->window + mul_u64_u64_div_u64(step, packet, max(s->window, packet)));
}

static void swift_lost(const struct roce_cc *cc, struct roce_cc_flow *flow,
		       const struct roce_cc_loss *loss)
{
	decrease(cc, flow, ROCE_SHARE_ONE, loss->now);
}

static void swift_report(const struct roce_cc *cc, const struct roce_cc_flow *flow, u64 now,
			 struct roce_cc_report *report)
{
	report->fields[ROCE_A_SWIFT_FLOW_TARGET_RTT] =
		target_of(roce_cc_priv(cc, const struct params), flow);
	report->fields[ROCE_A_SWIFT_FLOW_AVERAGE_RTT] =
		roce_cc_priv(flow, const struct state)->rtt_ns;
}

const struct roce_cc_ops roce_swift_ops = {
	.configure	= swift_configure,
	.start		= swift_start,
	.acked		= swift_acked,
	.lost		= swift_lost,
	.report		= swift_report,
};
