// SPDX-License-Identifier: GPL-2.0
/*
 * When each flow sends: at its time; a burst, a gap after the last was acknowledged; and a
 * step of a collective, when the data that it passes on has arrived. The run is over when
 * nothing is being sent and nothing is due, so a failure ends all that waits for it.
 *
 * It also adds up, for each flow, the time for which that has waited for the machine.
 */

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/paths.h"
#include "run/schedule.h"

/* An engine that is behind starts so many messages, and then looks at what has arrived. */
#define START_BATCH 64

struct progress {
	uint64_t posted_bytes, acknowledged_bytes;
	uint64_t late_ns; /* on the backend's clock; while under way, less common_late_ns */
	struct totals totals; /* these two are of a connection's first flow */
	float reordered_share; /* of its wait for other flows; the mean over its bytes */
	uint32_t at; /* the flow whose connection its next message takes */
	bool broken;
	bool over;
	uint8_t hops;
	uint8_t awaited; /* flows that have yet to arrive */
	uint32_t first_waiter; /* a list of those that wait for it, as MAX_AFTER * flow + place */
	uint32_t next_waiter[MAX_AFTER];
};

struct due {
	uint64_t time_ns, turn_ns;
	float backlog_ns;
	uint32_t flow;
};

struct schedule {
	struct run *run;
	void **engine;
	struct timer timer;
	struct progress *flows;
	uint32_t *arrived; /* flows, by operation */
	struct due *heap;
	struct turns *turns; /* by node */
	size_t heap_count, active;
	size_t sending; /* flows that wait for an ACK */
	uint64_t common_late_ns;
};

static bool is_before(const struct due *a, const struct due *b)
{
	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns;
	return a->turn_ns != b->turn_ns ? a->turn_ns < b->turn_ns : a->flow < b->flow;
}

static uint64_t next_due_ns(const struct schedule *s)
{
	return s->heap_count ? run_clock_ns(s->run, s->heap->time_ns) : NEVER;
}

/* A flow is in the heap at most once. */
static void push(struct schedule *s, uint32_t flow, uint64_t model_ns)
{
	const struct run *run = s->run;
	const struct turn turn = path_take_turn(run->routing, s->turns,
						&run->lab->flows[s->flows[flow].at], model_ns);
	const struct due due = { .time_ns = model_ns,
				 .turn_ns = turn.at_ns,
				 .backlog_ns = turn.backlog_ns,
				 .flow = flow };
	size_t at = s->heap_count++;

	for (; at && is_before(&due, &s->heap[(at - 1) / 2]); at = (at - 1) / 2)
		s->heap[at] = s->heap[(at - 1) / 2];
	s->heap[at] = due;
	run_set_timer(s->run, &s->timer, next_due_ns(s));
}

static struct due pop(struct schedule *s)
{
	const struct due first = *s->heap, last = s->heap[--s->heap_count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < s->heap_count; at = child) {
		child += child + 1 < s->heap_count &&
			 is_before(&s->heap[child + 1], &s->heap[child]);
		if (!is_before(&s->heap[child], &last))
			break;
		s->heap[at] = s->heap[child];
	}
	s->heap[at] = last;
	return first;
}

void schedule_late(struct schedule *s, uint32_t flow, uint64_t late_ns)
{
	s->flows[flow].late_ns += late_ns;
}

void schedule_late_for_all(struct schedule *s, uint64_t late_ns)
{
	s->common_late_ns += late_ns;
}

/* A wire counts only the frames that are a whole frame late, so the rest is reckoned. */
void schedule_round_trip(struct schedule *s, uint32_t flow)
{
	schedule_late(s, flow, (uint64_t)(s->flows[flow].hops * s->run->link_cost_ns));
}

static void stop_sending(struct schedule *s)
{
	if (!--s->sending)
		s->run->backend->set_busy(s->run, false);
}

static void stop_if_idle(struct schedule *s)
{
	if (!s->active && !s->heap_count)
		s->run->backend->stop(s->run);
}

static void end_flow(struct schedule *s, uint32_t flow)
{
	s->flows[flow].late_ns += s->common_late_ns;
	s->flows[flow].over = true;
	s->run->flows_over++;
	s->active--;
	stop_if_idle(s);
}

/* The time that the engine takes to set its data up is no part of it. */
static void begin_operation(struct schedule *s, uint32_t index)
{
	const struct operation *op = &s->run->lab->operations[index];
	uint64_t *start_ns = &s->run->outcome->operations[index].start_ns;

	if (s->run->engine->prepare)
		s->run->engine->prepare(*s->engine, index);
	*start_ns = op->wait_ns + (op->follows ? run_model_now_ns(s->run) : 0);
	for (uint32_t flow = op->first_flow; flow < op->first_flow + op->flow_count; flow++)
		if (!s->flows[flow].awaited)
			push(s, flow, *start_ns + op->step_ns);
}

static void end_operation(struct schedule *s, uint32_t index)
{
	struct operation_result *result = &s->run->outcome->operations[index];
	const struct lab *lab = s->run->lab;

	result->time_ns = MAX(run_model_now_ns(s->run) - result->start_ns, 1);
	if (s->run->engine->verify)
		result->wrong_words = s->run->engine->verify(*s->engine, index);
	if (index + 1 < lab->operation_count && lab->operations[index + 1].follows)
		begin_operation(s, index + 1);
}

/* Those that wait for a flow's arrival, or for its ACK. */
static void release_waiters(struct schedule *s, uint32_t flow, bool acknowledged, uint64_t delay_ns)
{
	for (uint32_t id = s->flows[flow].first_waiter; id != NONE;
	     id = s->flows[id / MAX_AFTER].next_waiter[id % MAX_AFTER]) {
		uint32_t waiter = id / MAX_AFTER;
		bool needs_ack = s->run->lab->flows[waiter].after_ack & BIT(id % MAX_AFTER);

		if (needs_ack == acknowledged && !--s->flows[waiter].awaited)
			push(s, waiter, run_model_now_ns(s->run) + delay_ns);
	}
}

static void pass_on(struct schedule *s, uint32_t flow, uint32_t operation)
{
	const struct operation *op = &s->run->lab->operations[operation];

	release_waiters(s, flow, false, op->step_ns);
	if (++s->arrived[operation] == op->flow_count)
		end_operation(s, operation);
}

/* A flow is over when both of its ends have seen all of it. */
static void end_if_whole(struct schedule *s, uint32_t flow)
{
	struct flow_result *result = &s->run->outcome->flows[flow];
	uint64_t bytes = s->run->lab->flows[flow].bytes;

	if (s->flows[flow].over || s->flows[flow].acknowledged_bytes < bytes ||
	    result->delivered_bytes < bytes)
		return;
	result->fct_ns = MAX(run_model_now_ns(s->run) - result->start_ns, 1);
	release_waiters(s, flow, true, 0);
	end_flow(s, flow);
}

void schedule_delivered(struct schedule *s, uint32_t index, uint64_t bytes)
{
	const struct flow *flow = &s->run->lab->flows[index];
	uint64_t delivered = s->run->outcome->flows[index].delivered_bytes += bytes;

	s->run->delivered_bytes += bytes;
	if (delivered < flow->bytes) {
		if (flow->steps > 1 && delivered == s->flows[index].posted_bytes &&
		    !s->flows[index].over)
			push(s, index,
			     run_model_now_ns(s->run) +
				     s->run->lab->operations[flow->operation].step_ns);
		return;
	}
	if (flow->operation != NONE)
		pass_on(s, index, flow->operation);
	else
		release_waiters(s, index, false, 0);
	end_if_whole(s, index);
}

void schedule_acknowledged(struct schedule *s, uint32_t index, uint64_t bytes)
{
	const struct flow *flow = &s->run->lab->flows[index];
	struct progress *progress = &s->flows[index];

	progress->acknowledged_bytes += bytes;
	if (progress->acknowledged_bytes < progress->posted_bytes)
		return;
	if (progress->acknowledged_bytes == flow->bytes)
		end_if_whole(s, index);
	else if (flow->steps == 1)
		push(s, index, run_model_now_ns(s->run) + flow->gap_ns);
	schedule_round_trip(s, index);
	stop_sending(s);
}

/* So has its connection. */
void schedule_failed(struct schedule *s, const struct message *message)
{
	uint32_t flow = message->flow;

	s->flows[message->connection].broken = true;
	if (s->flows[flow].over)
		return;
	if (s->flows[flow].acknowledged_bytes < s->flows[flow].posted_bytes)
		stop_sending(s);
	end_flow(s, flow);
}

static int send_next(struct schedule *s, uint32_t index, struct error *err)
{
	const struct flow *flow = &s->run->lab->flows[index];
	struct progress *progress = &s->flows[index];
	const struct flow *at = &s->run->lab->flows[progress->at];
	const struct message message = {
		index, progress->posted_bytes,
		MIN(flow->bytes - progress->posted_bytes, flow_message_bytes(flow)), at->connection
	};

	/* An earlier step has failed. */
	if (progress->over)
		return 0;
	if (flow->steps > 1)
		progress->at = at->onward;
	if (!message.offset) {
		s->active++;
		progress->late_ns -= s->common_late_ns;
		if (flow->operation != NONE || flow->after[0] != NONE)
			s->run->outcome->flows[index].start_ns = run_model_now_ns(s->run);
	}
	if (progress->acknowledged_bytes == progress->posted_bytes && !s->sending++)
		s->run->backend->set_busy(s->run, true);
	progress->posted_bytes += message.bytes;
	if (!s->flows[message.connection].broken)
		return s->run->engine->post(*s->engine, &message, err);
	schedule_failed(s, &message);
	return 0;
}

/* What follows a step of a collective waits for only half of its round trip. */
static void note_start(struct schedule *s, const struct due *due, uint64_t now)
{
	uint64_t late_ns = now - MIN(now, run_clock_ns(s->run, due->turn_ns));

	schedule_late(s, due->flow,
		      s->run->lab->flows[due->flow].operation == NONE ? late_ns : 2 * late_ns);
}

static void note_reordering(struct schedule *s, const struct due *due, uint64_t now)
{
	const struct flow *flow = &s->run->lab->flows[due->flow];
	uint64_t bytes = flow_message_bytes(flow);
	double late_ns = (double)(now - MIN(now, run_clock_ns(s->run, due->time_ns))) /
			 (double)s->run->outcome->dilation;

	s->flows[due->flow].reordered_share += (float)(reordered_share(late_ns, due->backlog_ns) *
						       (double)bytes / (double)flow->bytes);
}

/* Arrivals go before a message that is due, if its turn is yet to come. */
static int on_timer(struct timer *timer, struct error *err)
{
	struct schedule *s = owner_of(timer, struct schedule, timer);

	for (int i = 0; i < START_BATCH; i++) {
		const struct due due = pop(s);
		uint64_t now;

		if (send_next(s, due.flow, err))
			return -1;
		now = run_now_ns(s->run);
		if (!s->run->virtual_time) {
			note_start(s, &due, now);
			note_reordering(s, &due, now);
		}
		if (!s->heap_count || run_clock_ns(s->run, s->heap->turn_ns) > now)
			break;
	}
	run_set_timer(s->run, &s->timer, next_due_ns(s));
	stop_if_idle(s);
	return 0;
}

struct totals schedule_totals(const struct schedule *s, uint32_t connection)
{
	return s->flows[connection].totals;
}

bool schedule_has_more(const struct schedule *s)
{
	return s->heap_count;
}

bool schedule_has_started(const struct schedule *s, uint32_t flow)
{
	return s->flows[flow].posted_bytes;
}

static void add_flow(struct schedule *s, uint32_t index)
{
	const struct flow *flow = &s->run->lab->flows[index];
	uint64_t messages = howmany(flow_step_bytes(flow), flow_message_bytes(flow));
	struct progress *progress = &s->flows[index];

	s->run->all_bytes += flow->bytes;
	s->run->outcome->flows[index].start_ns = flow->start_ns;
	for_each_step(s->run->lab->flows, index, at) {
		struct totals *totals = &s->flows[s->run->lab->flows[at].connection].totals;

		totals->bytes += flow_step_bytes(flow);
		totals->messages += messages;
	}

	progress->at = index;
	progress->hops = path_between(s->run->routing, flow->src, flow->dst).hops;
	for (uint32_t i = 0; i < MAX_AFTER; i++) {
		if (flow->after[i] == NONE)
			continue;
		progress->awaited++;
		progress->next_waiter[i] = s->flows[flow->after[i]].first_waiter;
		s->flows[flow->after[i]].first_waiter = MAX_AFTER * index + i;
	}
}

struct schedule *schedule_open(struct run *run, void **engine)
{
	struct schedule *s = checked(calloc(1, sizeof(*s)));
	const struct lab *lab = run->lab;

	*s = (struct schedule){ .run = run, .engine = engine, .timer = { on_timer, NEVER } };
	s->flows = checked(calloc(lab->flow_count + 1, sizeof(*s->flows)));
	s->heap = checked(calloc(lab->flow_count + 1, sizeof(*s->heap)));
	s->turns = checked(calloc(lab->node_count, sizeof(*s->turns)));
	s->arrived = checked(calloc(lab->operation_count + 1, sizeof(*s->arrived)));
	for (uint32_t i = 0; i < lab->flow_count; i++)
		s->flows[i].first_waiter = NONE;
	for (uint32_t i = 0; i < lab->flow_count; i++)
		add_flow(s, i);
	return s;
}

static int by_start(const void *left, const void *right, void *flows)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	uint64_t a_ns = ((const struct flow *)flows)[a].start_ns,
		 b_ns = ((const struct flow *)flows)[b].start_ns;

	return (a_ns > b_ns) - (a_ns < b_ns) ?: (int)a - (int)b;
}

/* Turns are taken in the order of time. */
void schedule_load(struct schedule *s)
{
	const struct lab *lab = s->run->lab;
	uint32_t *order = checked(calloc(lab->flow_count + 1, sizeof(*order)));
	size_t count = 0;

	for (uint32_t i = 0; i < lab->flow_count; i++)
		if (lab->flows[i].operation == NONE && !s->flows[i].awaited)
			order[count++] = i;
	qsort_r(order, count, sizeof(*order), by_start, lab->flows);
	for (size_t i = 0; i < count; i++)
		push(s, order[i], lab->flows[order[i]].start_ns);
	free(order);

	for (uint32_t i = 0; i < lab->operation_count; i++)
		if (!lab->operations[i].follows)
			begin_operation(s, i);
}

void schedule_begin(struct schedule *s)
{
	run_add_timer(s->run, &s->timer, next_due_ns(s));
}

static int by_share(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/*
 * From its start, which for a step of a collective includes the delay before it. One that
 * is unfinished would have taken its ideal time at least.
 */
static double time_taken_ns(const struct schedule *s, uint32_t index)
{
	const struct flow_result *result = &s->run->outcome->flows[index];
	const struct flow *flow = &s->run->lab->flows[index];
	uint32_t operation = flow->operation;
	uint64_t end_ns = s->run->outcome->end_ns;

	return (double)((result->fct_ns ?:
				 MAX(end_ns - MIN(end_ns, result->start_ns), flow->ideal_ns)) +
			(operation == NONE ? 0 : s->run->lab->operations[operation].step_ns));
}

/* Its time with nothing else in the fabric. The ideal one is as if it had no bursts. */
static double time_alone_ns(const struct run *run, const struct flow *flow)
{
	uint64_t gaps = howmany(flow->bytes, flow->burst_bytes ?: flow->bytes) - 1;

	if (!gaps)
		return (double)flow->ideal_ns;
	return (double)(flow->ideal_ns + gaps * flow->gap_ns) +
	       (double)gaps * path_between(run->routing, flow->src, flow->dst).round_trip_ns;
}

/* By how much the order of late starts may have changed the mean of the flows' times. */
static double mean_reordered_share(const struct schedule *s)
{
	double changed_ns = 0, all_ns = 0;

	for (uint32_t i = 0; i < s->run->outcome->flow_count; i++) {
		double time_ns = time_taken_ns(s, i);

		all_ns += time_ns;
		changed_ns += s->flows[i].reordered_share *
			      fmax(time_ns - time_alone_ns(s->run, &s->run->lab->flows[i]), 0);
	}
	return changed_ns / fmax(all_ns, 1);
}

/*
 * The share of a flow's time that is the machine's lateness, by the flows that the metrics of
 * a run depend on: all but the worst hundredth, the one that took longest, and their mean.
 */
void schedule_end(struct schedule *s)
{
	struct outcome *outcome = s->run->outcome;
	uint64_t end_ns = run_clock_ns(s->run, outcome->end_ns);
	double *shares, longest_ns = 0;
	size_t count = 0;

	if (s->run->virtual_time)
		return;
	shares = checked(calloc(outcome->flow_count + 1, sizeof(*shares)));

	/* Some may have been due before the stop. */
	for (size_t i = 0; i < s->heap_count; i++)
		note_start(s, &s->heap[i], end_ns);

	for (uint32_t i = 0; i < outcome->flow_count; i++) {
		const struct progress *progress = &s->flows[i];
		bool under_way = progress->posted_bytes && !progress->over;
		double time_ns = time_taken_ns(s, i),
		       late_ns = (double)(progress->late_ns + (under_way ? s->common_late_ns : 0)) /
				 (double)outcome->dilation;

		if (!(late_ns > 0))
			continue;
		shares[count++] = fmin(late_ns / time_ns, 1);
		outcome->engine_late_max_ns = MAX(outcome->engine_late_max_ns, (uint64_t)late_ns);
		if (time_ns > longest_ns) {
			longest_ns = time_ns;
			outcome->engine_late_share = shares[count - 1];
		}
	}
	qsort(shares, count, sizeof(*shares), by_share);
	if (count)
		outcome->engine_late_share =
			fmax(outcome->engine_late_share, shares[count - 1 - count / 100]);
	outcome->engine_late_share = fmax(outcome->engine_late_share, mean_reordered_share(s));
	free(shares);
}

void schedule_close(struct schedule *s)
{
	if (!s)
		return;
	free(s->arrived);
	free(s->turns);
	free(s->heap);
	free(s->flows);
	free(s);
}
