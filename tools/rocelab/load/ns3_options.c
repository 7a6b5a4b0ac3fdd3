// SPDX-License-Identifier: GPL-2.0
/*
 * The simulator's configuration, as the options that model the same. Its switch has
 * one shared buffer with a dynamic pause threshold, and its queue 0 is for control.
 */

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/ethernet.h"
#include "load/ns3.h"
#include "model/paths.h"
#include "model/transport.h"

/* Constants of the simulator's switch. */
#define RESERVED_BYTES 4096
#define RESUME_OFFSET 3072
#define ALPHA_SHIFT 3
#define HEADROOM_DELAYS 3

/* And of its TIMELY. */
#define TIMELY_LOW_NS 50000
#define TIMELY_HIGH_NS 500000
#define TIMELY_MIN_RTT_NS 20000

#define MAX_THRESHOLD BIT(30)

/* The simulator has no timeout, and its pauses can be long. Only IRN without PFC has one. */
#define LONG_TIMEOUT_NS (SECOND_NS / 4)

/* Where a port's feedback does the work of the simulator's ACKs, few others are needed. */
#define RARE_ACKS 64

/* What a packet has besides its payload: in its UDP datagram, and on the simulator's wire. */
#define DATAGRAM_BYTES 24
#define SIMULATED_HEADER_BYTES 48
#define SIMULATED_HPCC_BYTES 42
#define SIMULATED_TIMELY_BYTES 8

struct options {
	const struct ns3_case *ns3;
	struct lab *lab;
	const double *value;
	unsigned int priorities; /* a mask of those that flows use */
	uint64_t host_bps; /* of the first host's link */
	double speedup; /* of all rates */
	struct bdp largest;
	struct bdp *by_host; /* with GLOBAL_T 0 */
};

static uint64_t microseconds(const struct options *c, enum ns3_key key)
{
	return llround(c->value[key] * 1000);
}

static struct settings common_settings(const struct options *c)
{
	struct settings settings;

	settings_init(&settings);
	values_put(&settings.port, ROCE_A_PORT_ORDER, ROCE_ORDER_ANY);
	values_put(&settings.port, ROCE_A_PORT_WATCHDOG, ROCE_WATCHDOG_OFF);
	values_put(&settings.port, ROCE_A_PORT_DSCP_MAP, 0);
	settings.dscp_map[CNP_DSCP] = 0;

	values_put(&settings.queues[0], ROCE_A_QUEUE_STRICT, true);
	values_put(&settings.queues[0], ROCE_A_QUEUE_LIMIT, MAX_THRESHOLD);
	for (unsigned int i = 1; i < ROCE_QUEUES; i++) {
		settings.dscp_map[NS3_DSCP(i)] = i;
		values_put(&settings.queues[i], ROCE_A_QUEUE_WEIGHT, 50);
		values_put(&settings.queues[i], ROCE_A_QUEUE_PFC,
			   c->value[PFC] && c->priorities & BIT(i));
	}
	return settings;
}

static uint64_t share(const struct options *c, enum ns3_key key)
{
	return llround(c->value[key] * ROCE_SHARE_ONE);
}

static uint64_t timeout_ns(const struct options *c)
{
	return c->value[IRN] && !c->value[PFC] ? SELECTIVE_TIMEOUT_NS : LONG_TIMEOUT_NS;
}

/* A window that shrinks with the rate is the port's. A fixed one is the transport's. */
static bool has_port_window(const struct options *c)
{
	return c->value[CC] && c->value[WINDOW] && c->value[VARIABLE_WINDOW];
}

static bool takes_feedback(const struct options *c)
{
	return has_port_window(c) || c->value[CC] > MODE_DCQCN;
}

/*
 * Real packets are longer than the simulator's, and more so with a trailer. These algorithms keep
 * links nearly full, where a few percent more load make much longer queues. So each rate is raised
 * until a packet takes the time that it takes there.
 */
static double speedup_of(const struct options *c)
{
	uint64_t payload = c->lab->options.payload, simulated = payload + SIMULATED_HEADER_BYTES;
	bool hpcc = c->value[CC] == MODE_HPCC;

	if (!takes_feedback(c))
		return 1;
	simulated += hpcc			 ? SIMULATED_HPCC_BYTES :
		     c->value[CC] == MODE_TIMELY ? SIMULATED_TIMELY_BYTES :
						   0;
	return (double)(lab_wire_bytes(c->lab, payload) + transport_trailer_bytes(hpcc)) /
	       (double)simulated;
}

static uint64_t raised(const struct options *c, double bps)
{
	return MIN((uint64_t)llround(bps * c->speedup), MAX_BPS);
}

/* The simulator echoes every mark. Several CNPs in one period do no more than one. */
static void set_dcqcn(const struct options *c, struct values *port, uint64_t min_bps)
{
	values_put(port, ROCE_A_PORT_CNP_INTERVAL,
		   MIN(microseconds(c, ALPHA_PERIOD), microseconds(c, CUT_INTERVAL)) / 8);
	values_put(port, ROCE_A_PORT_DCQCN_SAMPLED, true);
	values_put(port, ROCE_A_PORT_DCQCN_BYTES, 0);
	values_put(port, ROCE_A_PORT_DCQCN_G, share(c, GAIN));
	values_put(port, ROCE_A_PORT_DCQCN_ALPHA_PERIOD, microseconds(c, ALPHA_PERIOD));
	values_put(port, ROCE_A_PORT_DCQCN_CUT_INTERVAL, microseconds(c, CUT_INTERVAL));
	values_put(port, ROCE_A_PORT_DCQCN_TIMER, microseconds(c, TIMER));
	values_put(port, ROCE_A_PORT_DCQCN_CLAMP, c->value[CLAMP] > 0);
	values_put(port, ROCE_A_PORT_DCQCN_STEPS, (uint64_t)c->value[STEPS]);
	values_put(port, ROCE_A_PORT_DCQCN_AI, raised(c, c->value[AI]));
	values_put(port, ROCE_A_PORT_DCQCN_HAI, raised(c, c->value[HAI]));
	values_put(port, ROCE_A_PORT_DCQCN_MIN_RATE, min_bps);
}

/* Return the name of the algorithm's window. */
static const char *set_cc(const struct options *c, struct settings *settings, uint64_t min_bps)
{
	struct values *port = &settings->port;

	switch ((int)c->value[CC]) {
	case MODE_HPCC:
		values_put(port, ROCE_A_PORT_CC, ROCE_CC_HPCC);
		cc_put(settings, "hpcc-target", share(c, TARGET));
		cc_put(settings, "hpcc-ai", raised(c, c->value[AI]));
		cc_put(settings, "hpcc-stages", (uint64_t)c->value[STAGES]);
		cc_put(settings, "hpcc-fast-react", c->value[FAST_REACT] > 0);
		cc_put(settings, "hpcc-min-rate", min_bps);
		return "hpcc-window";
	case MODE_TIMELY:
		values_put(port, ROCE_A_PORT_CC, ROCE_CC_TIMELY);
		cc_put(settings, "timely-low", TIMELY_LOW_NS);
		cc_put(settings, "timely-high", TIMELY_HIGH_NS);
		cc_put(settings, "timely-min-rtt", TIMELY_MIN_RTT_NS);
		cc_put(settings, "timely-ai", raised(c, c->value[AI]));
		cc_put(settings, "timely-hai", raised(c, c->value[HAI]));
		cc_put(settings, "timely-min-rate", min_bps);
		return "timely-window";
	case MODE_DCTCP:
		values_put(port, ROCE_A_PORT_CC, ROCE_CC_DCTCP);
		cc_put(settings, "dctcp-g", share(c, GAIN));
		cc_put(settings, "dctcp-ai", raised(c, c->value[DCTCP_AI]));
		cc_put(settings, "dctcp-min-rate", min_bps);
		return "dctcp-window";
	default:
		values_put(port, ROCE_A_PORT_CC, c->value[CC] ? ROCE_CC_DCQCN : ROCE_CC_NONE);
		set_dcqcn(c, port, min_bps);
		return "dcqcn-window";
	}
}

static struct settings host_settings(const struct options *c, uint32_t port)
{
	const struct bdp *own = &c->by_host[lab_port(c->lab, port)->node];
	const struct bdp *bdp = own->bytes ? own : &c->largest;
	uint64_t payload = c->lab->options.payload;
	uint64_t window = MIN(bdp->bytes * (payload + DATAGRAM_BYTES) / payload, MAX_THRESHOLD);
	uint64_t min_bps = raised(c, fmin(c->value[FLOOR], (double)lab_link_of(c->lab, port)->bps));
	struct settings settings = common_settings(c);

	cc_put(&settings, set_cc(c, &settings, min_bps), has_port_window(c) ? window : 0);
	values_put(&settings.port, ROCE_A_PORT_FLOW_LIMIT, 65536);
	if (settings_take_feedback(&settings)) {
		values_put(&settings.port, ROCE_A_PORT_BASE_RTT, MAX(bdp->round_trip_ns, 1));
		values_put(&settings.port, ROCE_A_PORT_FEEDBACK_DSCP, c->lab->options.ack_dscp);
		values_put(&settings.port, ROCE_A_PORT_FEEDBACK_TIMEOUT, timeout_ns(c));
	}
	return settings;
}

/* Without the map, the paper's values stand. */
static int marking(const struct options *c, unsigned int map, uint64_t bps, uint64_t *value,
		   struct error *err)
{
	static const double presets[MAPS] = { 5, 200, 0.01 },
			    scales[MAPS] = { 1000, 1000, ROCE_SHARE_ONE };
	double found = c->ns3->maps[map].line ? -1 : presets[map];

	for (size_t i = 0; i < c->ns3->maps[map].count; i++)
		found = c->ns3->maps[map].bps[i] == bps ? c->ns3->maps[map].value[i] : found;
	if (found < 0)
		return fail(err, "%.200s:%u: %s has no entry for the links of %s", c->ns3->path,
			    c->ns3->maps[map].line, ns3_map_names[map],
			    unit_exact(UNIT_RATE, bps).text);
	/* No buffer is larger. */
	*value = MIN((uint64_t)llround(found * scales[map]), MAX_THRESHOLD);
	return 0;
}

static uint64_t simulated_headroom(const struct lab_link *link)
{
	return HEADROOM_DELAYS * (uint64_t)((double)link->bps * (double)link->delay_ns / 8e9);
}

/* A port that is faster than the hosts has a larger alpha. */
static uint64_t alpha_of(const struct options *c, const struct lab_link *link)
{
	unsigned int shift = ALPHA_SHIFT;

	for (uint64_t bps = link->bps; bps > c->host_bps && shift; bps /= 2)
		shift--;
	return ROCE_SHARE_ONE >> shift;
}

/* SimAI's NVSwitches mark nothing. */
static int switch_settings(const struct options *c, uint32_t port, struct settings *settings,
			   struct error *err)
{
	const struct lab_link *link = lab_link_of(c->lab, port);
	bool marks = c->value[QCN] && !c->ns3->is_nvswitch[lab_port(c->lab, port)->node];
	/* Real frames are longer than the simulator's, so a short link needs a little more. */
	uint64_t headroom =
		MAX(simulated_headroom(link),
		    headroom_for(raised(c, (double)link->bps), link->delay_ns, lab_mtu(c->lab)));
	static const unsigned int attrs[MAPS] = { ROCE_A_QUEUE_WRED_MIN, ROCE_A_QUEUE_WRED_MAX,
						  ROCE_A_QUEUE_WRED_PROB };

	*settings = common_settings(c);
	for (unsigned int i = 1; i < ROCE_QUEUES; i++) {
		struct values *queue = &settings->queues[i];

		if (!(c->priorities & BIT(i)))
			continue;
		values_put(queue, ROCE_A_QUEUE_ALPHA, alpha_of(c, link));
		values_put(queue, ROCE_A_QUEUE_RESERVED, RESERVED_BYTES);
		values_put(queue, ROCE_A_QUEUE_XON_OFFSET, RESUME_OFFSET);
		values_put(queue, ROCE_A_QUEUE_HEADROOM, MIN(headroom, MAX_THRESHOLD / 2));
		values_put(queue, ROCE_A_QUEUE_WRED, marks ? ROCE_WRED_ECN : ROCE_WRED_OFF);
		for (unsigned int map = 0; marks && map < MAPS; map++) {
			values_put(queue, attrs[map], 0);
			if (marking(c, map, link->bps, &queue->value[attrs[map]], err))
				return -1;
		}
	}
	return 0;
}

/* The simulator's headroom is part of its buffer, and ours is not. */
static int size_buffers(const struct options *c, struct error *err)
{
	struct lab *lab = c->lab;

	for (uint32_t node = 0; node < lab->node_count; node++) {
		double bytes = c->value[BUFFER] * (double)BIT(20);

		for_each_port_of(lab, node, port)
			bytes -= (double)simulated_headroom(&lab->links[port / 2]);
		if (lab->nodes[node].is_host)
			continue;
		if (bytes < (double)lab->nodes[node].port_count * RESERVED_BYTES * ROCE_QUEUES)
			return fail(
				err,
				"%.200s: BUFFER_SIZE %g leaves the switch %s nothing beside its headroom",
				c->ns3->path ?: lab->meta->path, c->value[BUFFER],
				lab->nodes[node].name);
		values_put(&lab->nodes[node].settings, ROCE_A_SWITCH_BUFFER, (uint64_t)bytes);
	}
	return 0;
}

static void set_lab_options(const struct options *c)
{
	struct lab_options *options = &c->lab->options;
	bool has_window = c->value[IRN] || (c->value[WINDOW] && !has_port_window(c));

	options->ack_every =
		MIN(MAX(howmany((uint64_t)c->value[ACK_INTERVAL], options->payload), 1), 1024);
	if (!has_window && takes_feedback(c))
		options->ack_every = RARE_ACKS;
	options->ack_dscp = c->ns3->is_conweave ? CNP_DSCP : 0;
	options->recovery = c->value[IRN] ? RECOVERY_SELECTIVE : RECOVERY_GO_BACK_N;
	options->rate = raised(c, (double)c->lab->links->bps);
	options->delay_ns = c->lab->links->delay_ns;
	options->reroute_ns = 0;
	options->timeout_ns = timeout_ns(c);
	options->timeout_is_given = true;
	if (has_window)
		options->window_bytes =
			MAX(c->largest.bytes, options->payload * options->ack_every);
}

/* The simulator has one for each pair of hosts, and a port has one for all its flows. */
static void find_own_windows(struct options *c)
{
	bool differs = false;
	struct routing routing;

	routing_init(&routing, c->lab, NULL);
	for (const struct flow *flow = c->lab->flows; flow < c->lab->flows + c->lab->flow_count;
	     flow++) {
		struct path path = path_between(&routing, flow->src, flow->dst);
		struct bdp bdp = path_bdp(&path), *own = &c->by_host[flow->src];

		differs |= has_port_window(c) ? own->bytes && own->bytes != bdp.bytes :
						bdp.bytes != c->largest.bytes;
		if (bdp.bytes > own->bytes)
			*own = bdp;
	}
	routing_free(&routing);
	if (differs)
		ns3_not_honoured(c->ns3, GLOBAL_WINDOW, true,
				 has_port_window(c) ?
					 "a flow has the largest window of its host's flows" :
					 "every flow has the longest path's window");
}

static int set_ports(const struct options *c, struct error *err)
{
	for (uint32_t port = 0; port < lab_port_count(c->lab); port++) {
		struct lab_link *link = &c->lab->links[port / 2];
		struct settings settings;

		if (lab_node_of(c->lab, port)->is_host)
			settings = host_settings(c, port);
		else if (switch_settings(c, port, &settings, err))
			return -1;
		options_apply_to_port(c->lab, &settings, port, c->ns3->path ?: "the defaults", 0);
		link->loss = link->loss ?: share(c, LOSS);
	}
	return 0;
}

int ns3_set_options(const struct ns3_case *ns3, struct error *err)
{
	struct lab *lab = ns3->lab;
	struct options c = { ns3, lab, ns3->value,
			     .by_host = checked(calloc(lab->node_count, sizeof(*c.by_host))) };
	int ret;

	for (size_t i = 0; i < lab->flow_count; i++)
		c.priorities |= BIT(lab->flows[i].dscp / 8);
	for (uint32_t port = 0; !c.host_bps; port++)
		c.host_bps = lab_node_of(lab, port)->is_host ? lab_link_of(lab, port)->bps : 0;
	lab->options.payload = (uint64_t)c.value[PAYLOAD];
	c.speedup = speedup_of(&c);
	if (c.value[WINDOW] || c.value[IRN] || takes_feedback(&c))
		c.largest = paths_largest_bdp(lab);
	if (c.value[WINDOW] && !c.value[GLOBAL_WINDOW])
		find_own_windows(&c);
	set_lab_options(&c);

	ret = set_ports(&c, err) ?: size_buffers(&c, err);
	for (struct lab_link *link = lab->links; link < lab->links + lab->link_count; link++)
		link->bps = raised(&c, (double)link->bps);
	free(c.by_host);
	return ret;
}
