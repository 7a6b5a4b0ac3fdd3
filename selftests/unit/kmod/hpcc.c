// SPDX-License-Identifier: GPL-2.0
/* The load that HPCC reads from a switch's records. */

#include "cc/cc.h"
#include "unit.h"

#define BPS 8000000000 /* a byte a nanosecond */
#define BDP 32768
#define PACKET 1024

/* Of a link that is half busy, and always has @queued bytes waiting. */
static double load_with(u64 queued)
{
	const u64 params[ROCE_CC_PARAMS] = { [ROCE_HPCC_TARGET] = ROCE_SHARE_ONE };
	struct roce_cc cc = { .ops = &roce_hpcc_ops, .line_bps = BPS, .base_rtt_ns = BDP };
	struct roce_cc_flow flow = { .packet_bytes = PACKET };
	struct roce_telemetry telemetry = { .hops = 1 };
	struct roce_cc_ack ack = { .telemetry = &telemetry };
	struct roce_cc_report report;

	cc.ops->configure(&cc, NULL, params);
	cc.ops->start(&cc, &flow, 0);
	for (int i = 0; i < 1000; i++) {
		ack.sent_ns = ack.now += 2 * PACKET;
		telemetry.records[0] =
			roce_hop_record(roce_hop_clock(BPS), ack.now, ack.now / 2, queued, BPS);
		cc.ops->acked(&cc, &flow, &ack);
	}
	cc.ops->report(&cc, &flow, ack.now, &report);
	return (double)report.fields[ROCE_A_HPCC_FLOW_LOAD] / ROCE_SHARE_ONE;
}

TEST(one_waiting_packet_is_no_load)
{
	assert_near(load_with(0), 0.5, 0.001);
	assert_near(load_with(PACKET + 64), 0.5, 0.001);
}

TEST(a_longer_queue_counts_in_full)
{
	for (u64 queued = 2 * PACKET; queued <= 4 * BDP; queued *= 2)
		assert_near(load_with(queued), 0.5 + (double)queued / BDP,
			    0.001 + 0.01 * queued / BDP);
}

RUN_TESTS(T(one_waiting_packet_is_no_load), T(a_longer_queue_counts_in_full))
