// SPDX-License-Identifier: GPL-2.0
/*
 * DCQCN's rate control at the reaction point (Zhu et al., SIGCOMM 2015).
 *
 * A CNP multiplies the rate by 1 - alpha / 2 and raises alpha; quiet periods lower alpha
 * again. A timer and a byte counter then each count increase stages, and each stage
 * takes the rate halfway back to the target, the rate before the decrease. That is fast
 * recovery. Once either has passed dcqcn-steps stages the target itself rises, by the
 * additive increase; once both have, by the hyper increase.
 *
 * NICs and simulators have a sampled form of this, in which a CNP is only noted: alpha
 * moves when its period ends, and the rate decreases when its interval does. Without a
 * byte counter, the timer has one stage of additive increase and then hyper increase.
 *
 * No timer really runs. A flow remembers when its periods began, and catches
 * up, in bounded time, whenever it is looked at.
 *
 * But for the window, its parameters are the port's own attributes.
 */

/*
 * DECLARATIONS
 * kind: 1
 * parameters:
 *   window: {id: 4, type: size, or: off, help: at the line rate}
 */

#include "cc/cc.h"

/* alpha and g are fractions of this. */
#define ONE_SHIFT	31
#define ONE		((u32)BIT(ONE_SHIFT))

/* Halving the distance to the target this often leaves nothing of it. */
#define CONVERGE_STAGES	48

struct params {
	u64 line_bps, min_bps, ai_bps, hai_bps;
	u64 alpha_period_ns, decrease_interval_ns, timer_ns;
	u32 g, alpha_init;
	u32 bytes, recovery_stages;
	bool clamp, sampled;
};

struct state {
	u64 target_bps;
	u64 alpha_ns;		/* when the current alpha period began */
	u64 timer_ns;		/* when the current timer period began */
	u64 decrease_ns;	/* of the last decrease, or of the one that is due */
	u32 alpha;
	u32 bytes;		/* sent since the byte counter's last stage */
	u8 timer_stage;		/* since the last decrease, up to recovery_stages + 2 */
	u8 byte_stage;		/* likewise */
	bool notified;		/* ever */
	bool alpha_due, decrease_due;
};

static const struct params *params_of(const struct roce_cc *cc)
{
	return roce_cc_priv(cc, const struct params);
}

static struct state *state_of(struct roce_cc_flow *flow)
{
	return roce_cc_priv(flow, struct state);
}

static u32 from_share(u64 share)
{
	return div_u64(share << ONE_SHIFT, ROCE_SHARE_ONE);
}

static void dcqcn_configure(struct roce_cc *cc, const u64 *settings, const u64 *params)
{
	cc->window_bytes = params[ROCE_DCQCN_WINDOW];
	*roce_cc_priv(cc, struct params) = (struct params){
		.line_bps = settings[ROCE_A_PORT_RATE],
		.min_bps = settings[ROCE_A_PORT_DCQCN_MIN_RATE],
		.ai_bps = settings[ROCE_A_PORT_DCQCN_AI],
		.hai_bps = settings[ROCE_A_PORT_DCQCN_HAI],
		.alpha_period_ns = settings[ROCE_A_PORT_DCQCN_ALPHA_PERIOD],
		.decrease_interval_ns = settings[ROCE_A_PORT_DCQCN_CUT_INTERVAL],
		.timer_ns = settings[ROCE_A_PORT_DCQCN_TIMER],
		.g = from_share(settings[ROCE_A_PORT_DCQCN_G]),
		.alpha_init = from_share(settings[ROCE_A_PORT_DCQCN_ALPHA_INIT]),
		.bytes = settings[ROCE_A_PORT_DCQCN_BYTES],
		.recovery_stages = settings[ROCE_A_PORT_DCQCN_STEPS],
		.clamp = settings[ROCE_A_PORT_DCQCN_CLAMP],
		.sampled = settings[ROCE_A_PORT_DCQCN_SAMPLED],
	};
}

static u32 times(u32 a, u32 b)
{
	return (u64)a * b >> ONE_SHIFT;
}

/* alpha *= (1 - g) once for each period that has passed, by repeated squaring. */
static void decay_alpha(const struct params *p, struct state *s, u64 now)
{
	u64 periods = div64_u64(now - s->alpha_ns, p->alpha_period_ns);
	u32 factor = ONE - p->g;

	s->alpha_ns += periods * p->alpha_period_ns;
	if (periods && s->alpha_due) {
		s->alpha = times(s->alpha, factor) + p->g;
		s->alpha_due = false;
		periods--;
	}
	for (; periods && s->alpha; periods >>= 1, factor = times(factor, factor))
		if (periods & 1)
			s->alpha = times(s->alpha, factor);
}

static u64 increase_bps(const struct params *p, const struct state *s)
{
	if (p->bytes ? s->timer_stage > p->recovery_stages && s->byte_stage > p->recovery_stages :
		       s->timer_stage > p->recovery_stages + 1)
		return p->hai_bps;
	if (s->timer_stage > p->recovery_stages || s->byte_stage > p->recovery_stages)
		return p->ai_bps;
	return 0;
}

/* One increase stage of the timer or of the byte counter, whose count is @stage. */
static void increase_rate(const struct params *p, struct roce_cc_flow *flow, u8 *stage)
{
	struct state *s = state_of(flow);

	if (*stage <= p->recovery_stages + 1)
		++*stage;
	s->target_bps = clamp(s->target_bps + increase_bps(p, s), p->min_bps, p->line_bps);
	flow->bps = (flow->bps + s->target_bps + 1) / 2;
	if (flow->bps >= p->line_bps && !s->decrease_due)
		flow->bps = 0;
}

/* Return when the next period ends. */
static u64 run_timer(const struct params *p, struct roce_cc_flow *flow, u64 now)
{
	struct state *s = state_of(flow);
	u64 periods;

	if (now - s->timer_ns < p->timer_ns)
		return s->timer_ns + p->timer_ns;

	periods = div64_u64(now - s->timer_ns, p->timer_ns);
	s->timer_ns += periods * p->timer_ns;
	for (; periods && flow->bps; periods--) {
		/* From here on all stages are alike, and only the last few shape the rate. */
		if (periods > CONVERGE_STAGES && s->timer_stage > p->recovery_stages + 1) {
			u64 bps = increase_bps(p, s);

			s->target_bps += bps * min(periods - CONVERGE_STAGES,
						   div64_u64(p->line_bps, bps) + 1);
			periods = CONVERGE_STAGES;
		}
		increase_rate(p, flow, &s->timer_stage);
	}
	return s->timer_ns + p->timer_ns;
}

static void decrease_rate(const struct params *p, struct roce_cc_flow *flow, u64 now)
{
	struct state *s = state_of(flow);
	u64 bps = min(flow->bps ?: p->line_bps, p->line_bps);

	/* Unclamped, a run of decreases keeps the target from before the first of them. */
	if (p->clamp || s->timer_stage || !flow->bps)
		s->target_bps = bps;
	flow->bps = max(bps - mul_u64_u32_shr(bps, s->alpha, ONE_SHIFT + 1), p->min_bps);

	s->decrease_ns = now;
	s->timer_ns = now;
	s->bytes = 0;
	s->timer_stage = 0;
	s->byte_stage = 0;
}

static u64 dcqcn_advance(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 now)
{
	const struct params *p = params_of(cc);
	struct state *s = state_of(flow);

	if (s->decrease_due && now < s->decrease_ns)
		return min(run_timer(p, flow, now), s->decrease_ns);

	if (s->decrease_due) {
		run_timer(p, flow, s->decrease_ns);
		decay_alpha(p, s, s->decrease_ns);
		s->decrease_due = false;
		decrease_rate(p, flow, s->decrease_ns);
	}
	return run_timer(p, flow, now);
}

static void dcqcn_sent(const struct roce_cc *cc, struct roce_cc_flow *flow, u32 bytes)
{
	const struct params *p = params_of(cc);
	struct state *s = state_of(flow);

	if (!p->bytes)
		return;

	/* The min() matters only just after dcqcn-bytes has been lowered. */
	s->bytes = min(s->bytes, p->bytes) + bytes;
	for (; s->bytes >= p->bytes && flow->bps; s->bytes -= p->bytes)
		increase_rate(p, flow, &s->byte_stage);
}

/* Bring both the rate and alpha up to date. Alpha waits for the first CNP. */
static void catch_up(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 now)
{
	struct state *s = state_of(flow);

	if (flow->bps)
		dcqcn_advance(cc, flow, now);

	if (s->notified)
		decay_alpha(params_of(cc), s, now);
	else
		s->alpha = params_of(cc)->alpha_init;
}

/* Periods and intervals are counted from the flow's first CNP. */
static void sample_cnp(const struct params *p, struct roce_cc_flow *flow, u64 now)
{
	struct state *s = state_of(flow);
	u64 interval = p->decrease_interval_ns ?: 1;

	s->alpha_due = s->notified;
	if (!s->notified) {
		s->alpha_ns = now;
		s->decrease_ns = now;
	}
	if (!s->decrease_due)
		s->decrease_ns += (div64_u64(now - s->decrease_ns, interval) + 1) * interval;
	s->decrease_due = true;

	/* Only a slowed flow is looked at. */
	if (!flow->bps) {
		flow->bps = p->line_bps;
		s->target_bps = p->line_bps;
		s->timer_ns = now;
	}
}

static void dcqcn_notified(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 now)
{
	const struct params *p = params_of(cc);
	struct state *s = state_of(flow);

	catch_up(cc, flow, now);
	if (p->sampled || s->decrease_due) {
		sample_cnp(p, flow, now);
	} else {
		if (!s->notified || now - s->decrease_ns >= p->decrease_interval_ns)
			decrease_rate(p, flow, now);
		s->alpha = times(s->alpha, ONE - p->g) + p->g;
		s->alpha_ns = now;
	}
	s->notified = true;
}

static void dcqcn_report(const struct roce_cc *cc, const struct roce_cc_flow *flow, u64 now,
			 struct roce_cc_report *report)
{
	const struct params *p = params_of(cc);
	struct roce_cc_flow copy = *flow;
	struct state *s = state_of(&copy);

	catch_up(cc, &copy, now);
	report->bps = copy.bps ?: p->line_bps;
	report->target_bps = copy.bps ? s->target_bps : p->line_bps;
	report->alpha = ((u64)s->alpha * ROCE_SHARE_ONE + ONE / 2) >> ONE_SHIFT;
}

const struct roce_cc_ops roce_dcqcn_ops = {
	.configure	= dcqcn_configure,
	.notified	= dcqcn_notified,
	.advance	= dcqcn_advance,
	.sent		= dcqcn_sent,
	.report		= dcqcn_report,
};
