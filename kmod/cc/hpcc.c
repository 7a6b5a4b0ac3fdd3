// SPDX-License-Identifier: GPL-2.0
/*
 * HPCC (Li et al., SIGCOMM 2019). Each switch on the path tells how loaded its link is.
 *
 * Two records of one link give its load: the share of the time in which it sent, plus its queue
 * as a share of what it sends in a base round trip. The flow averages the highest load of its path
 * over that time, and scales a reference rate so that the load would be hpcc-target.
 * Each feedback does that afresh. Only once in a round does the result become the new reference,
 * so that one cause has one effect.
 */

/*
 * DECLARATIONS
 * kind: 4
 * parameters:
 *   target: {id: 4, type: fraction, min: 1000000, default: 0.95, help: the load that it aims at}
 *   ai: {id: 5, type: rate, min: 1bit, default: 0.002 rate, help: additive increase}
 *   stages: {id: 6, type: number, max: 64, help: rounds of only that}
 *   fast-react: {id: 7, type: boolean, default: on, help: act within a round too}
 *   min-rate: {id: 8, type: rate, min: 1bit, default: 0.001 rate, help: its lowest rate}
 *   window: {id: 9, type: size, or: off, default: 1 bdp, help: at the line rate}
 * fields:
 *   load: {id: 2, type: factor, help: of its busiest hop}
 */

#include "cc/cc.h"

/* Loads are shares. These bounds keep the products within 64 bits. */
#define MIN_LOAD	(ROCE_SHARE_ONE / 1000)
#define MAX_QUEUE_BDPS	1000

/* In a base round trip. The load lags by that time, so more on a short path would oscillate. */
#define MAX_ROUNDS	3

struct params {
	u64 ai_bps, min_bps;
	u32 target, stages;
	bool fast_react;
};

struct state {
	u64 records[ROCE_TRAILER_HOPS];
	u64 recorded_ns;	/* when their packet was sent */
	u64 round_ns;
	u64 reference_bps;
	u64 load;
	u8 hops, stage;
};

/* The load of a link, and the part of a base round trip in which it was measured. */
struct sample {
	u64 load;
	u32 weight;
};

static void hpcc_configure(struct roce_cc *cc, const u64 *settings, const u64 *params)
{
	cc->window_bytes = params[ROCE_HPCC_WINDOW];
	*roce_cc_priv(cc, struct params) = (struct params){
		.ai_bps = params[ROCE_HPCC_AI],
		.min_bps = params[ROCE_HPCC_MIN_RATE],
		.target = params[ROCE_HPCC_TARGET],
		.stages = params[ROCE_HPCC_STAGES],
		.fast_react = params[ROCE_HPCC_FAST_REACT],
	};
}

static void hpcc_start(const struct roce_cc *cc, struct roce_cc_flow *flow, u64 now)
{
	struct state *s = roce_cc_priv(flow, struct state);

	s->reference_bps = cc->line_bps;
	s->load = ROCE_SHARE_ONE;
}

/*
 * It has no weight if the records cannot be compared.
 *
 * One waiting packet is no load: paced flows meet by chance. As it is always another flow's, the
 * fastest would see it least often, and keep more than its share for good.
 */
static struct sample measure(const struct roce_cc *cc, u64 before, u64 record, u64 apart_ns,
			     u32 packet_bytes)
{
	struct roce_hop_change change = roce_hop_change(before, record);
	u32 bdp = roce_cc_bdp(change.bps, cc->base_rtt_ns);
	u64 queued = min(change.queued_bytes, (u64)MAX_QUEUE_BDPS * bdp);

	if (!change.clock_bytes || roce_cc_bdp(change.bps, apart_ns) > ROCE_HOP_SPAN_BYTES)
		return (struct sample){};
	if (queued < 2 * packet_bytes)
		queued = 0;
	return (struct sample){
		.load = div_u64((u64)change.sent_bytes * ROCE_SHARE_ONE, change.clock_bytes) +
			mul_u64_u64_div_u64(queued, ROCE_SHARE_ONE, bdp),
		.weight = div_u64((u64)min(change.clock_bytes, bdp) * ROCE_SHARE_ONE, bdp),
	};
}

/* Return whether there was anything to learn. */
static bool update_load(const struct roce_cc *cc, struct roce_cc_flow *flow,
			const struct roce_cc_ack *ack)
{
	struct state *s = roce_cc_priv(flow, struct state);
	const struct roce_telemetry *telemetry = ack->telemetry;
	struct sample worst = {};
	unsigned int i;

	for (i = 0; i < telemetry->hops; i++) {
		struct sample sample = measure(cc, s->records[i], telemetry->records[i],
					       ack->sent_ns - s->recorded_ns, flow->packet_bytes);

		if (s->hops == telemetry->hops && sample.load > worst.load)
			worst = sample;
		s->records[i] = telemetry->records[i];
	}
	s->hops = telemetry->hops;
	s->recorded_ns = ack->sent_ns;
	s->load = roce_cc_times(s->load, ROCE_SHARE_ONE - worst.weight) +
		  roce_cc_times(worst.load, worst.weight);
	return worst.weight;
}

static void hpcc_acked(const struct roce_cc *cc, struct roce_cc_flow *flow,
		       const struct roce_cc_ack *ack)
{
	const struct params *p = roce_cc_priv(cc, const struct params);
	struct state *s = roce_cc_priv(flow, struct state);
	bool ends_round = ack->now - s->round_ns >= div_u64(cc->base_rtt_ns, MAX_ROUNDS) &&
			  roce_cc_ends_round(&s->round_ns, ack);
	bool has_load, scales;
	u64 bps = s->reference_bps;

	if (ack->sent_ns < s->recorded_ns || !(ends_round || p->fast_react))
		return;
	/* With nothing to learn it still increases, or a slowed flow would stay so. */
	has_load = update_load(cc, flow, ack);
	if (!has_load && !ends_round)
		return;

	scales = has_load && (s->load >= p->target || s->stage >= p->stages);
	if (scales)
		bps = mul_u64_u64_div_u64(bps, p->target, max_t(u64, s->load, MIN_LOAD));
	roce_cc_set_rate(cc, flow, bps + p->ai_bps, p->min_bps);
	if (ends_round) {
		s->reference_bps = roce_cc_rate(cc, flow);
		s->stage = scales ? 0 : s->stage + has_load;
	}
}

static void hpcc_report(const struct roce_cc *cc, const struct roce_cc_flow *flow, u64 now,
			struct roce_cc_report *report)
{
	const struct state *s = roce_cc_priv(flow, const struct state);

	report->target_bps = s->reference_bps ?: cc->line_bps;
	report->fields[ROCE_A_HPCC_FLOW_LOAD] = s->load;
}

const struct roce_cc_ops roce_hpcc_ops = {
	.telemetry	= true,
	.configure	= hpcc_configure,
	.start		= hpcc_start,
	.acked		= hpcc_acked,
	.report		= hpcc_report,
};
