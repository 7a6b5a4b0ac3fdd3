// SPDX-License-Identifier: GPL-2.0
/*
 * The dilation that a lab's flow starts and short messages need. The machine is taken as one
 * server, which starts the flows in the order of the schedule. A flow is late by the work
 * that is left before it when its turn comes, and by what its own round trip costs. Flows that
 * wait for each other must also start close enough together to keep their order.
 */

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "kernel/forecast.h"
#include "model/paths.h"
#include "model/training.h"

/* Of a flow's time. The verdict allows more, because these costs are estimates. */
#define LATE_SHARE 0.02

/* So much payload costs as much as a datagram of struct speed does. */
#define PAYLOAD_BYTES 4096.0

/* Of a collective's flow. The later ones have their turn long after they are due. */
#define MOST_SLICES 32

/* In those datagrams. */
struct engine_costs {
	double start; /* a message, from the schedule to its completion */
	double packet; /* handing one to the port, besides its payload */
	uint64_t first_packets; /* so many are handed over at the start */
};

static const struct engine_costs engine_costs[] = {
	[ENGINE_PACKET] = { .start = 6, .packet = 0.5, .first_packets = 8 },
	[ENGINE_VERBS] = { .start = 16, .packet = 2, .first_packets = 64 },
};

/*
 * A message that a flow begins with, or one that stands for its later ones. The times are
 * modelled, but for the last two.
 */
struct start {
	const struct flow *flow;
	bool is_dependent; /* it is due when other messages have arrived */
	uint64_t bytes; /* that are sent before it waits for an ACK */
	uint64_t due_ns, turn_ns;
	double span_ns; /* the least that it takes from its turn on */
	double backlog_ns; /* of its turn */
	double wait_ns; /* for other flows */
	double work_ns, own_ns; /* how long it keeps the machine busy, and how late that makes it */
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* When a collective begins is not known, so each has a time line of its own. */
static int by_due(const struct start *a, const struct start *b)
{
	return ORDER(a->flow->operation, b->flow->operation) ?: ORDER(a->due_ns, b->due_ns);
}

static int by_likeness(const struct start *a, const struct start *b)
{
	return by_due(a, b) ?: ORDER(a->bytes, b->bytes);
}

static int compare_likeness(const void *left, const void *right)
{
	const struct start *a = left, *b = right;

	return by_likeness(a, b) ?: ORDER(a->flow, b->flow);
}

static int compare_turns(const void *left, const void *right)
{
	const struct start *a = left, *b = right;

	return by_due(a, b) ?: ORDER(a->turn_ns, b->turn_ns);
}

static bool waits_at_first(const struct lab *lab, const struct flow *flow)
{
	for (uint32_t i = 0; i < flow->wait_count; i++)
		if (!lab->waits[flow->first_wait + i].lag)
			return true;
	return false;
}

static const struct training_job *job_of(const struct lab *lab, const struct operation *op)
{
	return &lab->jobs[lab->ranks[lab->communicators[op->communicator].first_rank].job];
}

static struct start start_of(const struct routing *routing, const struct speed *speed,
			     const struct flow *flow, bool is_dependent)
{
	const struct lab *lab = routing->lab;
	const struct engine_costs *costs = &engine_costs[lab->options.engine];
	const struct operation *op =
		flow->operation == NONE ? NULL : &lab->operations[flow->operation];
	struct path path = path_between(routing, flow->src, flow->dst);
	uint64_t bytes = MIN(MIN(flow->bytes, flow->burst_bytes ?: UINT64_MAX),
			     lab->options.window_bytes ?: UINT64_MAX);
	uint64_t packets = MIN(howmany(bytes, lab->options.payload), costs->first_packets);
	double packet_cost =
		costs->packet + (double)MIN(bytes, lab->options.payload) / PAYLOAD_BYTES;
	struct start start = { .flow = flow,
			       .is_dependent = is_dependent,
			       .bytes = bytes,
			       .due_ns = op ? 0 : flow->start_ns };

	start.span_ns = 2 * path.latency_ns + flow->delay_ns +
			bytes_ns((double)lab_wire_bytes(lab, bytes), path.bps);
	start.work_ns = speed->packet_ns * (costs->start + packet_cost * (double)packets) +
			path.hops * speed_link_ns(speed);
	start.own_ns = start.work_ns + 3 * speed->slow_wake_ns + SAMPLE_COST * speed->packet_ns;

	/* All ranks take a step at about the same time, and so do all the groups of a job. */
	if (op && op->communicator != NONE)
		start.own_ns += job_of(lab, op)->ranks * start.work_ns;
	else if (op && is_dependent)
		start.own_ns += op->ranks * start.work_ns;
	return start;
}

static double link_ns(const struct routing *routing, uint32_t host, uint64_t bytes)
{
	return bytes_ns((double)bytes,
			lab_link_of(routing->lab, *routing->routers[host].ports)->bps);
}

/* These are alike. Those that share a host's link all end in the last round of packets. */
static void share_links(const struct routing *routing, struct start *first, struct start *end,
			uint32_t *sent, uint32_t *received)
{
	uint64_t early_bytes = first->bytes - MIN(first->bytes, routing->lab->options.payload);

	for (const struct start *start = first; start < end; start++) {
		sent[start->flow->src] += !start->is_dependent;
		received[start->flow->dst] += !start->is_dependent;
	}
	for (struct start *start = first; start < end; start++) {
		uint32_t src = start->flow->src, dst = start->flow->dst;

		if (start->is_dependent)
			continue;
		start->wait_ns = fmax(link_ns(routing, src, (sent[src] - 1) * early_bytes),
				      link_ns(routing, dst, (received[dst] - 1) * early_bytes));
		start->span_ns += start->wait_ns;
	}
	for (const struct start *start = first; start < end; start++)
		sent[start->flow->src] = received[start->flow->dst] = 0;
}

static void take_turn(const struct routing *routing, struct turns *turns, struct start *start)
{
	struct turn turn = path_take_turn(routing, turns, start->flow, start->due_ns);

	start->turn_ns = turn.at_ns;
	start->backlog_ns = turn.backlog_ns;
	if (turn.at_ns > start->due_ns)
		start->wait_ns = fmax(start->wait_ns, turn.backlog_ns);
}

static void take_turns(const struct routing *routing, struct start *starts, size_t count)
{
	size_t nodes = routing->lab->node_count;
	struct turns *turns = checked(calloc(nodes, sizeof(*turns)));
	uint32_t *tally = checked(calloc(2 * nodes, sizeof(*tally)));

	qsort(starts, count, sizeof(*starts), compare_likeness);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !by_likeness(&starts[first], &starts[end]))
			end++;
		share_links(routing, starts + first, starts + end, tally, tally + nodes);
	}
	for (size_t i = 0, line = 0; i < count; i++) {
		for (; starts[line].flow->operation != starts[i].flow->operation; line++)
			turns[starts[line].flow->src] = (struct turns){};
		if (!starts[i].is_dependent)
			take_turn(routing, turns, &starts[i]);
	}
	qsort(starts, count, sizeof(*starts), compare_turns);
	free(tally);
	free(turns);
}

static bool keeps_up(const struct start *starts, size_t count, double factor)
{
	double free_ns = 0; /* when the machine has started those before */
	double changed_ns = 0, all_ns = 0;

	for (const struct start *start = starts; start < starts + count; start++) {
		double due_ns = (double)start->due_ns, turn_ns = (double)start->turn_ns;
		double late_ns = start->own_ns / factor;

		if (start > starts && start->flow->operation != start[-1].flow->operation)
			free_ns = 0;
		if (!start->is_dependent) {
			late_ns += fmax(free_ns - turn_ns, 0);
			free_ns = fmax(free_ns, due_ns) + start->work_ns / factor;
			changed_ns += reordered_share(free_ns - due_ns, start->backlog_ns) *
				      start->wait_ns;
			all_ns += fmax(start->span_ns, start->wait_ns);
		}
		if (late_ns > LATE_SHARE * (turn_ns - due_ns + start->span_ns))
			return false;
	}
	return changed_ns <= LATE_SHARE * all_ns;
}

double forecast_dilation(const struct lab *lab, const struct speed *speed)
{
	struct start *starts = checked(malloc(sizeof(*starts)));
	double low = 1, high = 1e10;
	struct routing routing;
	size_t count = 0;

	routing_init(&routing, lab, NULL);
	for (const struct flow *flow = lab->flows; flow < lab->flows + lab->flow_count; flow++) {
		const struct operation *op =
			flow->operation == NONE ? NULL : &lab->operations[flow->operation];
		uint32_t at_once = waits_at_first(lab, flow) ? 0 :
				   op			     ? MIN(op->slices, MOST_SLICES) :
							       1;

		if (op && op->repeat)
			continue;
		for (uint32_t i = 0; i < at_once; i++)
			APPEND(starts, count, start_of(&routing, speed, flow, false));
		if (!at_once || (op && flow->data.steps > 1))
			APPEND(starts, count, start_of(&routing, speed, flow, true));
	}
	take_turns(&routing, starts, count);

	while (high > 1.05 * low) {
		double middle = sqrt(low * high);

		*(keeps_up(starts, count, middle) ? &high : &low) = middle;
	}
	routing_free(&routing);
	free(starts);
	return low;
}
