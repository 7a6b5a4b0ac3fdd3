// SPDX-License-Identifier: GPL-2.0
/*
 * The time that a plan should take, in which latency and transfer overlap as they do in a run.
 *
 * A flow's stage is how many flows its data has been through. Those of one stage share their links
 * alike. A link takes the stages in their order, each from when its first message is there. That
 * gives one estimate. A ring and an aggregator's slots also make messages wait for earlier ones,
 * so the other estimate follows message after message. The longer is taken.
 */

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/ethernet.h"
#include "model/collective/plan.h"
#include "model/paths.h"

/* Later messages only repeat what the second half of these did. Many flows get fewer. */
#define MOST_MESSAGES 2048
#define LEAST_MESSAGES 64
#define MOST_ARRIVALS (1 << 18)

#define ACK_WIRE_BYTES (HEADER_BYTES + 4 + FRAME_OVERHEAD)

struct timing {
	double crossing_ns; /* of one message */
	double pace_ns; /* from one message to the next */
	double ready_ns,
		last_ready_ns; /* when it has the data of its first message, and of its last */
	double last_ns; /* when that arrives */
};

/* By port. */
struct links {
	double *stage_ns; /* for one message of each flow of the present stage, and their ACKs */
	double *ready_ns; /* the earliest of those flows */
	double *free_ns; /* when all stages so far have left */
	double *busy_ns;
};

static void find_readiness(const struct plan *plan, struct timing *timings, size_t index)
{
	const struct wait *wait = &plan->waits[plan->flows[index].first_wait];
	struct timing *own = &timings[index];

	for (uint32_t left = plan->flows[index].wait_count; left; left--, wait++) {
		const struct timing *input = &timings[wait->flow];

		if (wait->lag)
			continue;
		own->ready_ns = fmax(own->ready_ns, input->ready_ns + input->crossing_ns);
		own->last_ready_ns = fmax(own->last_ready_ns, input->last_ns);
	}
}

/* Only the first of equal paths is looked at later. */
static void load_links(const struct plan *plan, struct timing *timings, uint32_t stage,
		       struct links *links)
{
	const struct lab *lab = plan->routing->lab;
	struct load *loads = NULL;
	size_t count = 0;

	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		links->ready_ns[port] = INFINITY;
	for (size_t i = 0; i < plan->count; i++) {
		const struct flow *flow = &plan->flows[i];
		uint64_t acks =
			howmany(flow->burst_bytes, lab->options.payload * lab->options.ack_every);
		uint32_t ports[MAX_HOPS];

		if (plan->stages[i] != stage)
			continue;
		find_readiness(plan, timings, i);
		APPEND(loads, count,
		       (struct load){ flow->src, flow->dst,
				      (double)lab_wire_bytes(lab, flow->burst_bytes) });
		APPEND(loads, count,
		       (struct load){ flow->dst, flow->src, (double)acks * ACK_WIRE_BYTES });
		for (uint32_t hop = path_ports(plan->routing, flow->src, flow->dst, ports); hop--;)
			links->ready_ns[ports[hop]] = fmin(links->ready_ns[ports[hop]],
							   timings[i].ready_ns + flow->delay_ns);
	}
	free(links->stage_ns);
	links->stage_ns = paths_spread(plan->routing, loads, count);
	free(loads);

	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		double all_ns;

		links->stage_ns[port] =
			bytes_ns(links->stage_ns[port], lab_link_of(lab, port)->bps);
		all_ns = links->stage_ns[port] * (double)plan_messages(plan);
		links->busy_ns[port] += all_ns;
		if (!isinf(links->ready_ns[port]))
			links->free_ns[port] = fmax(links->free_ns[port], links->ready_ns[port]);
		links->free_ns[port] += all_ns;
	}
}

/* A switch forwards a packet when it has all of it. */
static void time_flow(const struct plan *plan, const struct flow *flow, const struct links *links,
		      struct timing *timing)
{
	const struct lab *lab = plan->routing->lab;
	double packet_bytes =
		(double)lab_wire_bytes(lab, MIN(flow->burst_bytes, lab->options.payload));
	double message_bytes = (double)lab_wire_bytes(lab, flow->burst_bytes);
	double latency_ns = 0, rest_ns = 0, sent_ns = 0;
	uint32_t ports[MAX_HOPS], hops = path_ports(plan->routing, flow->src, flow->dst, ports);

	for (const uint32_t *port = ports; port < ports + hops; port++) {
		const struct lab_link *link = lab_link_of(lab, *port);
		double packet_ns = bytes_ns(packet_bytes, link->bps);
		double pace_ns = fmax(links->stage_ns[*port], bytes_ns(message_bytes, link->bps));

		latency_ns += (double)link->delay_ns + packet_ns;
		rest_ns = fmax(rest_ns, pace_ns - packet_ns);
		sent_ns = fmax(sent_ns, links->free_ns[*port] - packet_ns);
		timing->pace_ns = fmax(timing->pace_ns, pace_ns);
	}
	timing->crossing_ns = flow->delay_ns + latency_ns + rest_ns;
	timing->last_ns = fmax(timing->last_ready_ns + timing->crossing_ns, sent_ns + latency_ns);
}

/* Return the busiest link's time. */
static double time_flows(const struct plan *plan, struct timing *timings)
{
	size_t ports = lab_port_count(plan->routing->lab);
	struct links links = { .ready_ns = checked(calloc(ports, sizeof(double))),
			       .free_ns = checked(calloc(ports, sizeof(double))),
			       .busy_ns = checked(calloc(ports, sizeof(double))) };
	double busiest_ns = 0;

	for (uint32_t stage = 0; stage < plan->op.stages; stage++) {
		load_links(plan, timings, stage, &links);
		for (size_t i = 0; i < plan->count; i++)
			if (plan->stages[i] == stage)
				time_flow(plan, &plan->flows[i], &links, &timings[i]);
	}
	for (size_t port = 0; port < ports; port++)
		busiest_ns = fmax(busiest_ns, links.busy_ns[port]);
	free(links.busy_ns);
	free(links.free_ns);
	free(links.ready_ns);
	free(links.stage_ns);
	return busiest_ns;
}

/* The arrivals of each flow's last messages, in a ring of rows. */
struct history {
	double *arrivals_ns;
	size_t rows, width;
};

static double *row_of(const struct history *history, uint64_t message)
{
	return history->arrivals_ns + message % history->rows * history->width;
}

/* Return when the last flow's @message arrives. */
static double pass_message(const struct plan *plan, const struct timing *timings,
			   const struct history *history, uint64_t message)
{
	double *row = row_of(history, message), last_ns = 0;

	for (size_t i = 0; i < plan->count; i++) {
		const struct wait *wait = &plan->waits[plan->flows[i].first_wait];
		double ready_ns = 0;

		for (uint32_t left = plan->flows[i].wait_count; left; left--, wait++)
			if (wait->lag <= message)
				ready_ns = fmax(ready_ns,
						row_of(history, message - wait->lag)[wait->flow]);
		row[i] = fmax(ready_ns + timings[i].crossing_ns,
			      message ? row_of(history, message - 1)[i] + timings[i].pace_ns : 0);
		last_ns = fmax(last_ns, row[i]);
	}
	return last_ns;
}

/* Enough of them for the longest wait to come round several times. */
static uint64_t messages_to_pass(const struct plan *plan)
{
	uint64_t enough = MAX(MOST_ARRIVALS / plan->count, LEAST_MESSAGES);

	for (size_t i = 0; i < plan->wait_count; i++)
		enough = MAX(enough, 8 * (uint64_t)plan->waits[i].lag);
	return MIN(plan_messages(plan), MIN(enough, MOST_MESSAGES));
}

static double pass_messages(const struct plan *plan, const struct timing *timings)
{
	uint64_t messages = plan_messages(plan), passed = messages_to_pass(plan), half = passed / 2;
	struct history history = { .rows = 2, .width = plan->count };
	double half_ns = 0, last_ns = 0;

	for (size_t i = 0; i < plan->wait_count; i++)
		if (plan->waits[i].lag < passed)
			history.rows = MAX(history.rows, plan->waits[i].lag + 1);
	history.arrivals_ns = checked(calloc(history.rows * history.width, sizeof(double)));
	for (uint64_t message = 0; message < passed; message++) {
		half_ns = message == half ? last_ns : half_ns;
		last_ns = pass_message(plan, timings, &history, message);
	}
	free(history.arrivals_ns);
	return last_ns +
	       (last_ns - half_ns) * (double)(messages - passed) / (double)(passed - half);
}

struct prediction plan_predict(const struct plan *plan)
{
	struct timing *timings = checked(calloc(plan->count, sizeof(*timings)));
	double transfer_ns = time_flows(plan, timings),
	       time_ns = fmax(pass_messages(plan, timings), transfer_ns);

	for (size_t i = 0; i < plan->count; i++)
		time_ns = fmax(time_ns, timings[i].last_ns);
	free(timings);
	return (struct prediction){ .latency_ns =
					    (double)plan->op.launch_ns + time_ns - transfer_ns,
				    .transfer_ns = transfer_ns };
}
