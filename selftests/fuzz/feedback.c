// SPDX-License-Identifier: GPL-2.0
/*
 * Any feedback, read as a port reads it, into every algorithm at the ends of its parameters'
 * ranges. The shim's division asserts what the kernel's would trap on.
 */

#include "cc/cc.h"
#include "config/config.h"
#include "config/defaults.h"
#include "fuzz.h"

#define HEAD_BYTES 12

/* Two bits for each: mostly its default, or else one end of its range. */
static void configure(struct roce_cc *cc, unsigned int kind, u8 link, u64 choices)
{
	static const u64 rates[] = { 1000, 200000000, 100000000000, 16000000000000 };
	static const u64 times[] = { 1, 10000, NSEC_PER_SEC, ROCE_MAX_TIME };
	struct roce_config cfg = {};

	cfg.port.explicit = BIT_ULL(ROCE_A_PORT_ROLE) | BIT_ULL(ROCE_A_PORT_BASE_RTT);
	cfg.port.value[ROCE_A_PORT_ROLE] = ROCE_ROLE_HOST;
	cfg.port.value[ROCE_A_PORT_BASE_RTT] = times[link >> 2 & 3];
	roce_derive_defaults(&cfg, rates[link & 3]);
	for (unsigned int i = 0; i < ROCE_CC_PARAMS; i++) {
		const struct roce_setting *set = &roce_cc_settings[i];

		if (set->cc == kind && choices >> 2 * set->attr & 2)
			cfg.cc.value[i] = choices >> 2 * set->attr & 1 ? set->max : set->min;
	}
	*cc = (struct roce_cc){ roce_cc_algorithms[kind].ops, rates[link & 3],
				times[link >> 2 & 3] };
	cc->knows_base_rtt = link & 16;
	cc->ops->configure(cc, cfg.port.value, cfg.cc.value);
}

static void feed(const struct roce_cc *cc, struct roce_cc_flow *flow,
		 const struct roce_feedback *feedback, u64 now)
{
	const struct roce_cc_loss loss = { now, flow->window_bytes, feedback->bytes, now & 1 };
	const struct roce_cc_ack ack = { now,
					 feedback->sent_ns,
					 max(now - feedback->sent_ns, 1ULL),
					 flow->window_bytes,
					 feedback->bytes,
					 feedback->marked,
					 &feedback->telemetry };
	struct roce_cc_report report;

	if (feedback->trimmed && cc->ops->lost)
		cc->ops->lost(cc, flow, &loss);
	if (!feedback->trimmed && cc->ops->acked)
		cc->ops->acked(cc, flow, &ack);
	if (cc->ops->report)
		cc->ops->report(cc, flow, now, &report);
	assert(flow->bps < cc->line_bps && roce_cc_window(cc, flow) <= ROCE_CC_MAX_BDP);
}

/* After the head, each message has a byte for the time that passes, and one for its length. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct roce_cc_flow flow = {};
	struct roce_cc cc;
	u64 now = 1;

	if (size < HEAD_BYTES)
		return 0;
	configure(&cc, 1 + data[0] % ROCE_A_CC_MAX, data[1], get_unaligned_be64(data + 4));
	flow.packet_bytes = get_unaligned_be16(data + 2);
	if (cc.ops->start)
		cc.ops->start(&cc, &flow, now);

	for (size_t at = HEAD_BYTES, len; at + 2 <= size; at += 2 + len) {
		struct roce_feedback_message message;
		struct roce_feedback feedback = {};

		now += BIT_ULL(data[at] % 50);
		len = min_t(size_t, data[at + 1] % (sizeof(message) + 1), size - at - 2);
		memcpy(&message, data + at + 2, len);
		if (!roce_feedback_read(&feedback, &message, len, now))
			continue;
		assert(feedback.sent_ns <= now && feedback.telemetry.hops <= ROCE_TRAILER_HOPS);
		for (unsigned int i = 0; i <= data[at] / 50 * 20; i++)
			feed(&cc, &flow, &feedback, now += i);
	}
	return 0;
}
