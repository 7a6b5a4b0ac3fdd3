// SPDX-License-Identifier: GPL-2.0
/* What the hosts' congestion control and transport need of the whole lab. */

#include <sys/param.h>

#include "model/paths.h"
#include "model/transport.h"

/* On the wire, besides the payload: a packet's headers and trailer, and its feedback. */
#define ROUND_TRIP_BYTES 180

static bool uses(const struct lab *lab, enum roce_cc_kind cc)
{
	for (const struct settings *at = lab->profiles; at < lab->profiles + lab->profile_count;
	     at++)
		if (values_have(&at->port, ROCE_A_PORT_CC) && at->port.value[ROCE_A_PORT_CC] == cc)
			return true;
	return false;
}

static bool takes_feedback(const struct lab *lab)
{
	for (size_t i = 0; i < lab->profile_count; i++)
		if (settings_take_feedback(&lab->profiles[i]))
			return true;
	return false;
}

static uint64_t round_trip_ns(const struct routing *routing, uint32_t src, uint32_t dst)
{
	struct path path = path_between(routing, src, dst);

	return (uint64_t)(path.round_trip_ns + bytes_ns(path.hops * ROUND_TRIP_BYTES, path.bps));
}

/* Programs may use any path. In a regular fabric, one host has the longest among its own. */
static uint64_t longest_round_trip_ns(const struct lab *lab)
{
	uint32_t first = NONE;
	struct routing routing;
	uint64_t time_ns = 1;

	routing_init(&routing, lab, NULL);
	for_each_host(lab, node) {
		first = MIN(first, node);
		time_ns = MAX(time_ns, round_trip_ns(&routing, first, node));
	}
	for (const struct flow *flow = lab->flows; flow < lab->flows + lab->flow_count; flow++)
		time_ns = MAX(time_ns, round_trip_ns(&routing, flow->src, flow->dst));
	routing_free(&routing);
	return time_ns;
}

int transport_prepare(struct lab *lab, struct error *err)
{
	struct lab_options *options = &lab->options;

	if (options->entropy != ENTROPY_FLOW && options->recovery != RECOVERY_SELECTIVE)
		return fail(
			err,
			"a sender that sprays reorders its packets; add \"recovery: selective\"");
	if (uses(lab, ROCE_CC_HPCC) && transport_reorders(lab))
		return fail(
			err,
			"hpcc compares one packet's path with the next one's, so it cannot be sprayed");

	if (options->recovery == RECOVERY_SELECTIVE && !options->timeout_is_given)
		options->timeout_ns = SELECTIVE_TIMEOUT_NS;
	if (takes_feedback(lab)) {
		lab->base_rtt_ns = longest_round_trip_ns(lab);
		lab->trailer_bytes = transport_trailer_bytes(uses(lab, ROCE_CC_HPCC));
	}
	return 0;
}

bool transport_reorders(const struct lab *lab)
{
	return lab->options.entropy != ENTROPY_FLOW || lab_sprays(lab, ROCE_SPRAY_ALL) ||
	       lab_sprays(lab, ROCE_SPRAY_WRITE_ONLY);
}

void transport_add_defaults(const struct lab *lab, bool is_host, struct values *port)
{
	if (!is_host && lab->trailer_bytes == transport_trailer_bytes(true))
		values_put_default(port, ROCE_A_PORT_TELEMETRY, true);
	if (is_host && lab->base_rtt_ns)
		values_put_default(port, ROCE_A_PORT_BASE_RTT, lab->base_rtt_ns);
	if (is_host && lab->options.recovery == RECOVERY_SELECTIVE)
		values_put_default(port, ROCE_A_PORT_TRIM_NACK, false);
	if (is_host && lab->options.entropy != ENTROPY_FLOW)
		values_put_default(port, ROCE_A_PORT_ENTROPY_BITS, ENTROPY_BITS);
}
