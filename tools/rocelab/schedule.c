// SPDX-License-Identifier: GPL-2.0
/*
 * When each flow sends: at its time; a burst, a gap after the last was acknowledged; and a
 * step of a collective, when the data that it passes on has arrived. The run is over when
 * nothing is being sent and nothing is due, so a failure ends all that waits for it.
 */

#include <stdlib.h>
#include <sys/param.h>

#include "schedule.h"

struct progress {
	uint64_t posted_bytes, acknowledged_bytes;
	struct totals totals; /* these two are of a connection's first flow */
	bool broken;
	bool over;
	uint8_t awaited; /* flows that have yet to arrive */
	uint32_t first_waiter; /* a list of those that wait for it, as MAX_AFTER * flow + place */
	uint32_t next_waiter[MAX_AFTER];
};

struct due {
	uint64_t real_ns;
	uint32_t flow;
};

struct schedule {
	struct run *run;
	const struct engine_ops *engine;
	void **state;
	struct waiter timer;
	struct progress *flows;
	uint32_t *arrived; /* flows, by operation */
	struct due *heap;
	size_t heap_count, active;
};

static bool is_before(const struct due *a, const struct due *b)
{
	return a->real_ns != b->real_ns ? a->real_ns < b->real_ns : a->flow < b->flow;
}

/* A flow is in the heap at most once. */
static void push(struct schedule *s, uint32_t flow, uint64_t model_ns)
{
	const struct due due = { run_real_ns(s->run, model_ns), flow };
	size_t at = s->heap_count++;

	for (; at && is_before(&due, &s->heap[(at - 1) / 2]); at = (at - 1) / 2)
		s->heap[at] = s->heap[(at - 1) / 2];
	s->heap[at] = due;
	s->timer.due_ns = s->heap->real_ns;
}

static uint32_t pop(struct schedule *s)
{
	const struct due last = s->heap[--s->heap_count];
	uint32_t flow = s->heap->flow;
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < s->heap_count; at = child) {
		child += child + 1 < s->heap_count &&
			 is_before(&s->heap[child + 1], &s->heap[child]);
		if (!is_before(&s->heap[child], &last))
			break;
		s->heap[at] = s->heap[child];
	}
	s->heap[at] = last;
	return flow;
}

static uint64_t model_now_ns(const struct schedule *s)
{
	return run_model_ns(s->run, now_ns());
}

static void end_flow(struct schedule *s, uint32_t flow)
{
	s->flows[flow].over = true;
	s->run->flows_over++;
	s->run->loop.done |= !--s->active && !s->heap_count;
}

/* The time that the engine takes to set its data up is no part of it. */
static void begin_operation(struct schedule *s, uint32_t index)
{
	const struct operation *op = &s->run->lab->operations[index];
	uint64_t *start_ns = &s->run->outcome->operations[index].start_ns;

	if (s->engine->prepare)
		s->engine->prepare(*s->state, index);
	*start_ns = op->wait_ns + (op->follows ? model_now_ns(s) : 0);
	for (uint32_t flow = op->first_flow; flow < op->first_flow + op->flow_count; flow++)
		if (!s->flows[flow].awaited)
			push(s, flow, *start_ns + op->step_ns);
}

static void end_operation(struct schedule *s, uint32_t index)
{
	struct operation_result *result = &s->run->outcome->operations[index];
	const struct lab *lab = s->run->lab;

	result->time_ns = MAX(model_now_ns(s) - result->start_ns, 1);
	if (s->engine->verify)
		result->wrong_words = s->engine->verify(*s->state, index);
	if (index + 1 < lab->operation_count && lab->operations[index + 1].follows)
		begin_operation(s, index + 1);
}

static void pass_on(struct schedule *s, uint32_t flow, uint32_t operation)
{
	const struct operation *op = &s->run->lab->operations[operation];
	uint64_t due_ns = model_now_ns(s) + op->step_ns;

	for (uint32_t link = s->flows[flow].first_waiter; link != NONE;
	     link = s->flows[link / MAX_AFTER].next_waiter[link % MAX_AFTER])
		if (!--s->flows[link / MAX_AFTER].awaited)
			push(s, link / MAX_AFTER, due_ns);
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
	result->fct_ns = MAX(model_now_ns(s) - result->start_ns, 1);
	end_flow(s, flow);
}

void schedule_delivered(struct schedule *s, uint32_t index, uint64_t bytes)
{
	const struct flow *flow = &s->run->lab->flows[index];

	s->run->delivered_bytes += bytes;
	if ((s->run->outcome->flows[index].delivered_bytes += bytes) < flow->bytes)
		return;
	if (flow->operation != NONE)
		pass_on(s, index, flow->operation);
	end_if_whole(s, index);
}

void schedule_acknowledged(struct schedule *s, uint32_t index, uint64_t bytes)
{
	const struct flow *flow = &s->run->lab->flows[index];
	struct progress *progress = &s->flows[index];

	progress->acknowledged_bytes += bytes;
	if (progress->acknowledged_bytes == flow->bytes)
		end_if_whole(s, index);
	else if (progress->acknowledged_bytes == progress->posted_bytes)
		push(s, index, model_now_ns(s) + flow->gap_ns);
}

/* So has its connection. */
void schedule_failed(struct schedule *s, uint32_t flow)
{
	s->flows[s->run->lab->flows[flow].connection].broken = true;
	if (!s->flows[flow].over)
		end_flow(s, flow);
}

static int send_next(struct schedule *s, uint32_t index, struct error *err)
{
	const struct flow *flow = &s->run->lab->flows[index];
	struct progress *progress = &s->flows[index];
	const struct message message = { index, progress->posted_bytes,
					 MIN(flow->bytes - progress->posted_bytes,
					     flow->burst_bytes ?: flow->bytes) };

	if (!message.offset) {
		s->active++;
		if (flow->operation != NONE)
			s->run->outcome->flows[index].start_ns = model_now_ns(s);
	}
	progress->posted_bytes += message.bytes;
	if (!s->flows[flow->connection].broken)
		return s->engine->post(*s->state, &message, err);
	schedule_failed(s, index);
	return 0;
}

static int on_timer(struct waiter *waiter, struct error *err)
{
	struct schedule *s = owner_of(waiter, struct schedule, timer);
	uint64_t now = now_ns();

	while (s->heap_count && s->heap->real_ns <= now)
		if (send_next(s, pop(s), err))
			return -1;
	waiter->due_ns = s->heap_count ? s->heap->real_ns : NEVER;
	s->run->loop.done |= !s->active && !s->heap_count;
	return 0;
}

struct totals schedule_totals(const struct schedule *s, uint32_t connection)
{
	return s->flows[connection].totals;
}

bool schedule_has_started(const struct schedule *s, uint32_t flow)
{
	return s->flows[flow].posted_bytes;
}

/* A flow waits only for earlier ones. */
static void add_flow(struct schedule *s, uint32_t index)
{
	const struct flow *flow = &s->run->lab->flows[index];
	struct totals *totals = &s->flows[flow->connection].totals;
	struct progress *progress = &s->flows[index];

	s->run->all_bytes += flow->bytes;
	s->run->outcome->flows[index].start_ns = flow->start_ns;
	totals->bytes += flow->bytes;
	totals->messages += howmany(flow->bytes, flow->burst_bytes ?: flow->bytes);

	progress->first_waiter = NONE;
	for (uint32_t i = 0; i < MAX_AFTER; i++) {
		if (flow->after[i] == NONE)
			continue;
		progress->awaited++;
		progress->next_waiter[i] = s->flows[flow->after[i]].first_waiter;
		s->flows[flow->after[i]].first_waiter = MAX_AFTER * index + i;
	}
}

struct schedule *schedule_open(struct run *run, const struct engine_ops *engine, void **state)
{
	struct schedule *s = checked(calloc(1, sizeof(*s)));
	const struct lab *lab = run->lab;

	*s = (struct schedule){ run, engine, state, { on_timer, NEVER } };
	s->flows = checked(calloc(lab->flow_count + 1, sizeof(*s->flows)));
	s->heap = checked(calloc(lab->flow_count + 1, sizeof(*s->heap)));
	s->arrived = checked(calloc(lab->operation_count + 1, sizeof(*s->arrived)));
	for (uint32_t i = 0; i < lab->flow_count; i++)
		add_flow(s, i);
	return s;
}

void schedule_begin(struct schedule *s)
{
	const struct lab *lab = s->run->lab;

	for (uint32_t i = 0; i < lab->flow_count; i++)
		if (lab->flows[i].operation == NONE)
			push(s, i, lab->flows[i].start_ns);
	for (uint32_t i = 0; i < lab->operation_count; i++)
		if (!lab->operations[i].follows)
			begin_operation(s, i);
	loop_add_timer(&s->run->loop, &s->timer);
}

void schedule_close(struct schedule *s)
{
	if (!s)
		return;
	free(s->arrived);
	free(s->heap);
	free(s->flows);
	free(s);
}
