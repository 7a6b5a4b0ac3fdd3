// SPDX-License-Identifier: GPL-2.0
/*
 * When each flow sends: at its time; a burst, a gap after the last was acknowledged; and a
 * slice of a collective, when the data that it passes on has arrived. The run is over when
 * nothing is being sent and nothing is due, so a failure ends all that waits for it.
 *
 * It also adds up, for each flow, the time for which that has waited for the machine.
 */

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/paths.h"
#include "run/agenda.h"
#include "run/dependencies.h"
#include "run/schedule.h"
#include "run/training.h"

/* An engine that is behind starts so many messages, and then looks at what has arrived. */
#define START_BATCH 64

struct progress {
	uint64_t posted_bytes, acknowledged_bytes;
	uint64_t
		arrived_bytes; /* in whole messages, or of a flow that is no collective's, all or none */
	uint64_t
		idle_ns; /* between the runs of a job's collective; meanwhile, less the last one's end */
	uint64_t late_ns; /* on the backend's clock; while under way, less common_late_ns */
	struct totals totals; /* these two are of a connection's first flow */
	float reordered_share; /* of its wait for other flows; the mean over its bytes */
	bool broken;
	bool over;
	bool in_flight; /* one of its ends has yet to see something that it has posted */
	uint8_t hops;
};

struct schedule {
	struct run *run;
	void **engine;
	struct timer timer;
	struct progress *flows;
	uint32_t *arrived; /* flows, by operation, in its present run */
	struct dependencies dependencies;
	struct training *training;
	struct agenda agenda;
	struct turns *turns; /* by node */
	size_t in_flight; /* flows */
	size_t sending; /* flows that wait for an ACK */
	uint64_t common_late_ns;
};

static uint64_t next_due_ns(const struct schedule *s)
{
	return s->agenda.count ? run_clock_ns(s->run, s->agenda.items->time_ns) : NEVER;
}

static void add_due(struct schedule *s, struct due due)
{
	agenda_push(&s->agenda, due);
	run_set_timer(s->run, &s->timer, next_due_ns(s));
}

/* Its next message. */
static void push(struct schedule *s, uint32_t flow, uint64_t model_ns)
{
	const struct run *run = s->run;
	const struct turn turn =
		path_take_turn(run->routing, s->turns, &run->lab->flows[flow], model_ns);

	add_due(s, (struct due){ .time_ns = model_ns,
				 .turn_ns = turn.at_ns,
				 .backlog_ns = turn.backlog_ns,
				 .index = flow });
}

static void release(struct dependencies *dependencies, uint32_t flow, uint64_t model_ns)
{
	push(owner_of(dependencies, struct schedule, dependencies), flow,
	     model_ns + dependencies->lab->flows[flow].delay_ns);
}

void schedule_wake(struct schedule *s, uint32_t rank, uint64_t due_ns)
{
	add_due(s, (struct due){
			   .time_ns = due_ns, .turn_ns = due_ns, .index = rank, .is_rank = true });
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
	if (!s->in_flight && !s->agenda.count)
		s->run->backend->stop(s->run);
}

/* This comes after all that follows from a change has become due. */
static void update_flight(struct schedule *s, uint32_t flow)
{
	struct progress *progress = &s->flows[flow];
	bool in_flight = !progress->over &&
			 progress->posted_bytes > MIN(progress->acknowledged_bytes,
						      s->run->outcome->flows[flow].delivered_bytes);

	s->in_flight += in_flight - progress->in_flight;
	progress->in_flight = in_flight;
	stop_if_idle(s);
}

static void end_flow(struct schedule *s, uint32_t flow)
{
	s->flows[flow].late_ns += s->common_late_ns;
	s->flows[flow].over = true;
	s->run->flows_over++;
}

static uint64_t bytes_of_run(const struct lab *lab, const struct flow *flow)
{
	return flow->bytes / lab->operations[flow->operation].runs;
}

static void prepare(struct schedule *s, uint32_t operation)
{
	if (s->run->engine->prepare)
		s->run->engine->prepare(*s->engine, operation);
}

static void launch(struct schedule *s, uint32_t index, uint64_t start_ns)
{
	const struct lab *lab = s->run->lab;
	const struct operation *op = &lab->operations[index];

	s->run->outcome->operations[index].start_ns = start_ns;
	for (uint32_t i = op->first_flow; i < op->first_flow + op->flow_count; i++)
		dependencies_allow(&s->dependencies, i,
				   bytes_of_run(lab, &lab->flows[i]) / lab->flows[i].burst_bytes,
				   start_ns + op->launch_ns);
}

void schedule_begin_operation(struct schedule *s, uint32_t operation, uint64_t start_ns)
{
	prepare(s, operation);
	launch(s, operation, start_ns);
}

static void end_operation(struct schedule *s, uint32_t index, uint64_t now)
{
	struct operation_result *result = &s->run->outcome->operations[index];
	const struct lab *lab = s->run->lab;

	s->arrived[index] = 0;
	now = MAX(now, result->start_ns + 1);
	result->time_ns += now - result->start_ns;
	if (s->run->engine->verify)
		result->wrong_words += s->run->engine->verify(*s->engine, index);

	if (lab->operations[index].communicator != NONE) {
		training_operation_ended(s->training, index, now);
	} else if (index + 1 < lab->operation_count && lab->operations[index + 1].follows) {
		/* The time that the engine takes to set its data up is no part of either. */
		prepare(s, index + 1);
		launch(s, index + 1, run_model_now_ns(s->run) + lab->operations[index + 1].wait_ns);
	}
}

static void note_arrival(struct schedule *s, uint32_t index)
{
	const struct lab *lab = s->run->lab;
	const struct flow *flow = &lab->flows[index];
	struct progress *progress = &s->flows[index];
	uint64_t now = run_model_now_ns(s->run);

	dependencies_arrived(&s->dependencies, index, now);
	if (flow->operation == NONE || progress->arrived_bytes % bytes_of_run(lab, flow))
		return;
	if (progress->arrived_bytes < flow->bytes)
		progress->idle_ns -= now;
	if (++s->arrived[flow->operation] == lab->operations[flow->operation].flow_count)
		end_operation(s, flow->operation, now);
}

/* A flow is over when both of its ends have seen all of it. */
static void end_if_whole(struct schedule *s, uint32_t flow)
{
	struct flow_result *result = &s->run->outcome->flows[flow];
	uint64_t bytes = s->run->lab->flows[flow].bytes, now;

	if (s->flows[flow].over || s->flows[flow].acknowledged_bytes < bytes ||
	    result->delivered_bytes < bytes)
		return;
	now = run_model_now_ns(s->run);
	result->fct_ns = MAX(now - result->start_ns - s->flows[flow].idle_ns, 1);
	dependencies_acknowledged(&s->dependencies, flow, now);
	end_flow(s, flow);
}

void schedule_delivered(struct schedule *s, uint32_t index, uint64_t bytes)
{
	const struct flow *flow = &s->run->lab->flows[index];
	uint64_t delivered = s->run->outcome->flows[index].delivered_bytes += bytes;
	struct progress *progress = &s->flows[index];

	s->run->delivered_bytes += bytes;
	if (delivered - progress->arrived_bytes ==
	    (flow->operation == NONE ? flow->bytes : flow->burst_bytes)) {
		progress->arrived_bytes = delivered;
		note_arrival(s, index);
		end_if_whole(s, index);
	}
	if (delivered == progress->posted_bytes)
		update_flight(s, index);
}

void schedule_acknowledged(struct schedule *s, uint32_t index, uint64_t bytes)
{
	const struct flow *flow = &s->run->lab->flows[index];
	struct progress *progress = &s->flows[index];

	progress->acknowledged_bytes += bytes;
	if (flow->operation != NONE && progress->acknowledged_bytes % flow->burst_bytes == 0 &&
	    progress->acknowledged_bytes < progress->posted_bytes)
		schedule_round_trip(s, index);
	if (progress->acknowledged_bytes < progress->posted_bytes)
		return;
	if (progress->acknowledged_bytes == flow->bytes)
		end_if_whole(s, index);
	else if (flow->operation == NONE)
		push(s, index, run_model_now_ns(s->run) + flow->gap_ns);
	schedule_round_trip(s, index);
	stop_sending(s);
	update_flight(s, index);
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
	update_flight(s, flow);
}

static void note_first_message(struct schedule *s, uint32_t index)
{
	const struct flow *flow = &s->run->lab->flows[index];

	s->flows[index].late_ns -= s->common_late_ns;
	if (flow->operation != NONE || flow->wait_count)
		s->run->outcome->flows[index].start_ns = run_model_now_ns(s->run);
}

static int send_next(struct schedule *s, uint32_t index, struct error *err)
{
	const struct flow *flow = &s->run->lab->flows[index];
	struct progress *progress = &s->flows[index];
	const struct message message = { index, progress->posted_bytes,
					 MIN(flow->bytes - progress->posted_bytes,
					     flow_message_bytes(flow)),
					 flow->connection };

	/* An earlier message has failed. */
	if (progress->over)
		return 0;
	if (!message.offset)
		note_first_message(s, index);
	else if (flow->operation != NONE && message.offset % bytes_of_run(s->run->lab, flow) == 0)
		progress->idle_ns += run_model_now_ns(s->run);
	if (progress->acknowledged_bytes == progress->posted_bytes && !s->sending++)
		s->run->backend->set_busy(s->run, true);
	progress->posted_bytes += message.bytes;
	update_flight(s, index);
	if (!s->flows[message.connection].broken)
		return s->run->engine->post(*s->engine, &message, err);
	schedule_failed(s, &message);
	return 0;
}

/* What follows a slice of a collective waits for only half of its round trip. */
static void note_start(struct schedule *s, const struct due *due, uint64_t now)
{
	uint64_t late_ns = now - MIN(now, run_clock_ns(s->run, due->turn_ns));

	if (!due->is_rank)
		schedule_late(s, due->index,
			      s->run->lab->flows[due->index].operation == NONE ? late_ns :
										 2 * late_ns);
}

static void note_reordering(struct schedule *s, const struct due *due, uint64_t now)
{
	const struct flow *flow = &s->run->lab->flows[due->index];
	uint64_t bytes = flow_message_bytes(flow);
	double late_ns = (double)(now - MIN(now, run_clock_ns(s->run, due->time_ns))) /
			 (double)s->run->outcome->dilation;

	s->flows[due->index].reordered_share += (float)(reordered_share(late_ns, due->backlog_ns) *
							(double)bytes / (double)flow->bytes);
}

/* Arrivals go before a message that is due, if its turn is yet to come. */
static int on_timer(struct timer *timer, struct error *err)
{
	struct schedule *s = owner_of(timer, struct schedule, timer);

	for (int i = 0; i < START_BATCH; i++) {
		const struct due due = agenda_pop(&s->agenda);
		uint64_t now;

		if (due.is_rank)
			training_wake(s->training, due.index, due.time_ns);
		else if (send_next(s, due.index, err))
			return -1;
		now = run_now_ns(s->run);
		if (!s->run->virtual_time && !due.is_rank) {
			note_start(s, &due, now);
			note_reordering(s, &due, now);
		}
		if (!s->agenda.count || run_clock_ns(s->run, s->agenda.items->turn_ns) > now)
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
	return s->agenda.count;
}

bool schedule_has_started(const struct schedule *s, uint32_t flow)
{
	return s->flows[flow].posted_bytes;
}

static void add_flow(struct schedule *s, uint32_t index)
{
	const struct flow *flow = &s->run->lab->flows[index];
	struct totals *totals = &s->flows[flow->connection].totals;

	s->run->all_bytes += flow->bytes;
	s->run->outcome->flows[index].start_ns = flow->start_ns;
	totals->bytes += flow->bytes;
	totals->messages += howmany(flow->bytes, flow_message_bytes(flow));
	s->flows[index].hops = path_between(s->run->routing, flow->src, flow->dst).hops;
}

struct schedule *schedule_open(struct run *run, void **engine)
{
	struct schedule *s = checked(calloc(1, sizeof(*s)));
	const struct lab *lab = run->lab;

	*s = (struct schedule){ .run = run, .engine = engine, .timer = { on_timer, NEVER } };
	s->flows = checked(calloc(lab->flow_count + 1, sizeof(*s->flows)));
	s->dependencies = (struct dependencies){ .lab = lab, .release = release };
	dependencies_init(&s->dependencies);
	s->training = training_open(run);
	s->turns = checked(calloc(lab->node_count, sizeof(*s->turns)));
	s->arrived = checked(calloc(lab->operation_count + 1, sizeof(*s->arrived)));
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
		if (lab->flows[i].operation == NONE)
			order[count++] = i;
	qsort_r(order, count, sizeof(*order), by_start, lab->flows);
	for (size_t i = 0; i < count; i++)
		dependencies_allow(&s->dependencies, order[i], 1, lab->flows[order[i]].start_ns);
	free(order);

	for (uint32_t i = 0; i < lab->operation_count; i++)
		if (!lab->operations[i].follows && lab->operations[i].communicator == NONE)
			schedule_begin_operation(s, i, lab->operations[i].wait_ns);
	training_load(s->training);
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
 * From its start, which for a flow of a collective includes the delay before it. One that
 * is unfinished would have taken its ideal time at least.
 */
static double time_taken_ns(const struct schedule *s, uint32_t index)
{
	const struct flow_result *result = &s->run->outcome->flows[index];
	const struct flow *flow = &s->run->lab->flows[index];
	uint64_t end_ns = s->run->outcome->end_ns;

	return (double)((result->fct_ns ?:
				 MAX(end_ns - MIN(end_ns, result->start_ns), flow->ideal_ns)) +
			flow->delay_ns);
}

/* Its time with nothing else in the fabric. The ideal one is as if it had no bursts. */
static double time_alone_ns(const struct run *run, const struct flow *flow)
{
	uint64_t gaps = howmany(flow->bytes, flow->burst_bytes ?: flow->bytes) - 1;

	if (!gaps || flow->operation != NONE)
		return (double)flow->ideal_ns;
	return (double)(flow->ideal_ns + gaps * flow->gap_ns) +
	       (double)gaps * path_between(run->routing, flow->src, flow->dst).round_trip_ns;
}

/* The slices of a collective wait for the machine at the same time. Each stage adds to that. */
static double weight_of_lateness(const struct lab *lab, const struct flow *flow)
{
	const struct operation *op =
		flow->operation == NONE ? NULL : &lab->operations[flow->operation];

	return op ? fmin((double)op->stages / op->slices, 1) : 1;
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
	for (size_t i = 0; i < s->agenda.count; i++)
		note_start(s, &s->agenda.items[i], end_ns);

	for (uint32_t i = 0; i < outcome->flow_count; i++) {
		const struct progress *progress = &s->flows[i];
		bool under_way = progress->posted_bytes && !progress->over;
		double time_ns = time_taken_ns(s, i),
		       late_ns = (double)(progress->late_ns + (under_way ? s->common_late_ns : 0)) *
				 weight_of_lateness(s->run->lab, &s->run->lab->flows[i]) /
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
	free(s->agenda.items);
	dependencies_free(&s->dependencies);
	training_close(s->training);
	free(s->flows);
	free(s);
}
