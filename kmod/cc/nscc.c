// SPDX-License-Identifier: GPL-2.0
/*
 * NSCC, the sender's congestion control of Ultra Ethernet, as the consortium's simulator has it.
 *
 * It sets a window from two signals, since a mark is early but says little and a delay is late:
 *
 *		  delay below the target		above it
 *   unmarked	  increase, by how far below		increase by a fixed step, for fairness
 *   marked	  nothing				decrease, by how far above
 *
 * Two shortcuts serve sudden changes. After a whole window with no delay, it grows fast. And when
 * packets are trimmed or very late and few get through, quick adapt sets the window to those few.
 */

/*
 * DECLARATIONS
 * kind: 5
 * parameters:
 *   target: {id: 4, type: time, min: 1ns, default: 0.75 rtt, help: queueing delay that it aims at}
 *   max-window: {id: 5, type: factor, default: 1.5, help: times its shortest round trip}
 *   gamma: {id: 6, type: fraction, default: 0.8, help: how hard it decreases}
 *   reference-rtt: {id: 7, type: time, min: 1ns, default: 150000 bytes, help: scales its increase}
 *   idle-delay: {id: 8, type: time, default: 12500 bytes, help: less than this is no queue}
 *   quick-adapt: {id: 9, type: boolean, default: on, help: fall at once to what gets through}
 * fields:
 *   delay: {id: 2, type: time, help: its average queueing delay}
 *   base-rtt: {id: 3, type: time, help: its shortest round trip}
 */

#include "cc/cc.h"

/* The increases are for a fabric of this bandwidth-delay product, and grow with the true one. */
#define REFERENCE_BDP		150000
#define PROPORTIONAL_GAIN	4
#define FAIR_GAIN		5
#define ETA_PERCENT		15
#define FAST_DIVISOR		4

#define DELAY_SAMPLES		80
#define ADJUST_PACKETS		8
#define QUICK_ADAPT_TARGETS	4
#define QUICK_ADAPT_DIVISOR	8

/* On a link with no delay, the largest window would otherwise leave the link idle. */
#define LEAST_MAX_PACKETS	4
#define LEAST_PACKET_BYTES	SZ_1K

struct params {
	u64 target_ns, reference_ns, idle_ns, max_window;
	u32 bdp, gamma;
	bool quick_adapt;
};

struct state {
	u64 base_rtt_ns, delay_ns;
	u64 increase;		/* in bytes squared: it is divided by the window */
	u64 period_end_ns;	/* of quick adapt; 0 before the first */
	u64 decrease_ns, adjust_ns;
	u32 window, max_window;
	u32 received;		/* since the last adjustment */
	u32 achieved;		/* in this period */
	u32 to_ignore;		/* was in flight at the last quick adapt */
	u32 undelayed;		/* bytes in a row */
	bool trimmed, fast;
};

static void nscc_configure(struct roce_cc *cc, const u64 *settings, const u64 *params)
{
	*roce_cc_priv(cc, struct params) = (struct params){
		.target_ns = params[ROCE_NSCC_TARGET],
		.reference_ns = params[ROCE_NSCC_REFERENCE_RTT],
		.idle_ns = params[ROCE_NSCC_IDLE_DELAY],
		.max_window = params[ROCE_NSCC_MAX_WINDOW],
		.bdp = roce_cc_bdp(cc->line_bps, cc->base_rtt_ns),
		.gamma = params[ROCE_NSCC_GAMMA],
		.quick_adapt = params[ROCE_NSCC_QUICK_ADAPT],
	};
}

static u32 packet_bytes(const struct roce_cc_flow *flow)
{
	return max_t(u32, flow->packet_bytes, LEAST_PACKET_BYTES);
}

/* The port waits once a window is full, but here a packet must fit into it whole. */
static void set_window(struct roce_cc_flow *flow, u64 window)
{
	struct state *s = roce_cc_priv(flow, struct state);
	u32 packet = packet_bytes(flow);

	s->window = clamp_t(u64, window, packet, max(s->max_window, LEAST_MAX_PACKETS * packet));
	flow->window_bytes = s->window - packet + 1;
}

static void set_base_rtt(const struct roce_cc *cc, struct state *s, u64 rtt_ns)
{
	const struct params *p = roce_cc_priv(cc, const struct params);

	s->base_rtt_ns = rtt_ns;
	s->max_window = roce_cc_bdp(cc->line_bps, roce_cc_times(rtt_ns, p->max_window));
}

static void nscc_start(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 now)
{
	set_base_rtt(cc, roce_cc_priv(flow, struct state), cc->base_rtt_ns);
	set_window(flow, U32_MAX);
}

static void average_delay(struct state *s, u64 delay_ns)
{
	s->delay_ns = div_u64(s->delay_ns * (DELAY_SAMPLES - 1) + delay_ns, DELAY_SAMPLES);
}

/* Return whether it has dealt with this feedback. What was sent before it acted is old news. */
static bool quick_adapt(const struct params *p, struct roce_cc_flow *flow, bool is_bad,
			bool is_urgent, u64 in_flight, u64 now)
{
	struct state *s = roce_cc_priv(flow, struct state);
	bool acts = s->to_ignore && is_bad;

	if (!acts && now > s->period_end_ns) {
		acts = p->quick_adapt && s->period_end_ns && (s->trimmed || is_urgent) &&
		       s->achieved < s->max_window / QUICK_ADAPT_DIVISOR;
		if (acts) {
			set_window(flow, s->achieved);
			s->to_ignore = min_t(u64, in_flight, U32_MAX);
			s->trimmed = false;
		}
		s->achieved = 0;
		s->period_end_ns = now + s->base_rtt_ns + p->target_ns;
	}
	if (acts) {
		s->increase = 0;
		s->received = 0;
	}
	return acts;
}

/* A packet's size, scaled to the fabric. */
static u64 gain(const struct params *p, const struct roce_cc_flow *flow)
{
	return div_u64((u64)packet_bytes(flow) * p->bdp, REFERENCE_BDP);
}

static void increase(const struct params *p, struct roce_cc_flow *flow, u32 bytes, u64 delay_ns)
{
	struct state *s = roce_cc_priv(flow, struct state);
	u64 below_ns = min(p->target_ns - delay_ns, p->reference_ns << 10);
	bool is_idle = delay_ns < p->idle_ns;

	s->undelayed = is_idle ? min_t(u32, s->undelayed + bytes, S32_MAX) : 0;
	s->fast = is_idle && (s->fast || s->undelayed > s->window);
	if (s->fast)
		set_window(flow,
			   s->window + div_u64((u64)bytes * p->bdp, FAST_DIVISOR * REFERENCE_BDP));
	else
		s->increase += mul_u64_u64_div_u64(PROPORTIONAL_GAIN * gain(p, flow) * bytes,
						   below_ns, p->reference_ns);
}

static void decrease(const struct params *p, struct roce_cc_flow *flow, u64 now)
{
	struct state *s = roce_cc_priv(flow, struct state);
	u64 share;

	s->fast = false;
	s->undelayed = 0;
	if (s->delay_ns <= p->target_ns || now - s->decrease_ns <= s->base_rtt_ns)
		return;

	share = mul_u64_u64_div_u64(p->gamma, s->delay_ns - p->target_ns, s->delay_ns);
	set_window(flow, s->window - min_t(u64, roce_cc_times(s->window, share), s->window / 2));
	s->decrease_ns = now;
}

/* Increases are gathered, and applied every few packets or once in a round trip. */
static void adjust(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 now)
{
	struct state *s = roce_cc_priv(flow, struct state);
	bool is_due = now - s->adjust_ns > cc->base_rtt_ns;
	u64 step = div_u64(s->increase, s->window);

	if (!is_due && s->received <= ADJUST_PACKETS * packet_bytes(flow))
		return;
	if (is_due) {
		step += div_u64(gain(roce_cc_priv(cc, const struct params), flow) * ETA_PERCENT,
				100);
		s->adjust_ns = now;
	}
	set_window(flow, s->window + step);
	s->increase = 0;
	s->received = 0;
}

/* A late flow takes the others' queue for its path. Only a true base-rtt keeps that error small. */
static u64 base_rtt_of(const struct roce_cc *cc, const struct state *s,
		       const struct roce_cc_ack *ack)
{
	return cc->knows_base_rtt ? min(ack->rtt_ns, s->base_rtt_ns) : cc->base_rtt_ns;
}

static void nscc_acked(const struct roce_cc *cc, struct roce_cc_flow *flow,
		       const struct roce_cc_ack *ack)
{
	const struct params *p = roce_cc_priv(cc, const struct params);
	struct state *s = roce_cc_priv(flow, struct state);
	u64 base_ns = base_rtt_of(cc, s, ack), delay_ns;

	/* Once in a period too, since the port's settings may have changed. */
	if (base_ns < s->base_rtt_ns || ack->now > s->period_end_ns)
		set_base_rtt(cc, s, base_ns);
	delay_ns = ack->rtt_ns - min(ack->rtt_ns, s->base_rtt_ns);
	/* A long delay without a mark is of a queue that has gone. */
	average_delay(s, !ack->marked && delay_ns > p->target_ns ? s->base_rtt_ns / 4 : delay_ns);

	s->achieved += ack->bytes;
	s->received += ack->bytes;
	s->to_ignore -= min(s->to_ignore, ack->bytes);
	if (quick_adapt(p, flow, ack->marked, delay_ns > QUICK_ADAPT_TARGETS * p->target_ns,
			ack->in_flight, ack->now))
		return;

	if (!ack->marked && delay_ns < p->target_ns)
		increase(p, flow, ack->bytes, delay_ns);
	else if (!ack->marked)
		s->increase += FAIR_GAIN * gain(p, flow) * ack->bytes;
	else if (delay_ns >= p->target_ns)
		decrease(p, flow, ack->now);
	adjust(cc, flow, ack->now);
}

static void nscc_lost(const struct roce_cc *cc, struct roce_cc_flow *flow,
		      const struct roce_cc_loss *loss)
{
	struct state *s = roce_cc_priv(flow, struct state);

	s->to_ignore -= min(s->to_ignore, loss->bytes);
	if (loss->trimmed) {
		average_delay(s, cc->base_rtt_ns);
		s->trimmed = true;
		if (quick_adapt(roce_cc_priv(cc, const struct params), flow, true, true,
				loss->in_flight + loss->bytes, loss->now))
			return;
	}
	set_window(flow, s->window - min(s->window, loss->bytes));
}

static void nscc_report(const struct roce_cc *cc, const struct roce_cc_flow *flow, u64 now,
			struct roce_cc_report *report)
{
	const struct state *s = roce_cc_priv(flow, const struct state);

	report->fields[ROCE_A_NSCC_FLOW_DELAY] = s->delay_ns;
	report->fields[ROCE_A_NSCC_FLOW_BASE_RTT] = s->base_rtt_ns;
}

const struct roce_cc_ops roce_nscc_ops = {
	.coalesces	= true,
	.configure	= nscc_configure,
	.start		= nscc_start,
	.acked		= nscc_acked,
	.lost		= nscc_lost,
	.report		= nscc_report,
};
