// SPDX-License-Identifier: GPL-2.0
/* The ranks of training jobs: each computes, calls collectives and waits for them. */

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/training.h"
#include "run/critical_path.h"
#include "run/schedule.h"
#include "run/training.h"

#define MAX_TIMELINE_SPANS 20000 /* of a job */

struct rank_state {
	uint32_t step, task;
	uint64_t calls[CALLED_GROUPS], computes;
	struct reason reason;

	uint32_t awaited; /* a communicator, or NONE */
	uint64_t awaited_calls, since_ns, busy_before_ns;
};

struct communicator_state {
	uint64_t ended; /* calls */
	uint32_t callers; /* of the next */
	uint32_t run; /* that is under way, or NONE */
	uint64_t began_ns, busy_ns;
};

struct job_state {
	uint32_t *ranks_through; /* by step */
	size_t spans;
};

struct training {
	struct run *run;
	const struct lab *lab;
	struct rank_state *ranks;
	struct communicator_state *communicators;
	struct job_state *jobs;
	struct operation_run *runs;
	size_t run_count;
};

static void spend(struct training *t, uint32_t index, enum activity activity, uint64_t start_ns,
		  uint64_t end_ns)
{
	const struct rank *rank = &t->lab->ranks[index];
	struct outcome *outcome = t->run->outcome;
	struct job_result *result = &outcome->jobs[rank->job];

	result->activity_ns[activity] += end_ns - start_ns;
	if (!rank->is_traced || end_ns == start_ns)
		return;
	result->timeline_is_cut = ++t->jobs[rank->job].spans > MAX_TIMELINE_SPANS;
	if (!result->timeline_is_cut)
		APPEND(outcome->timeline, outcome->span_count,
		       (struct timeline_span){ start_ns, end_ns, index, activity });
}

/* For how long it has had a collective under way. */
static uint64_t busy_ns(const struct communicator_state *state, uint64_t now_ns)
{
	return state->busy_ns + (state->run == NONE ? 0 : now_ns - MIN(now_ns, state->began_ns));
}

static void begin_if_called(struct training *t, uint32_t index, struct reason reason,
			    uint64_t now_ns)
{
	const struct communicator *communicator = &t->lab->communicators[index];
	struct communicator_state *state = &t->communicators[index];
	uint32_t operation;

	if (state->run != NONE || state->callers < communicator->ranks)
		return;
	operation =
		communicator->first_operation +
		t->lab->calls[communicator->first_call + state->ended % communicator->call_count];
	state->run = t->run_count;
	state->began_ns = now_ns;
	APPEND(t->runs, t->run_count,
	       (struct operation_run){ .reason = reason, .operation = operation });
	schedule_begin_operation(t->run->schedule, operation, now_ns);
}

static void call(struct training *t, uint32_t rank, enum group_kind group, uint64_t now_ns)
{
	uint32_t index = t->lab->ranks[rank].communicators[group];

	t->communicators[index].callers +=
		t->ranks[rank].calls[group]++ == t->communicators[index].ended;
	begin_if_called(t, index, t->ranks[rank].reason, now_ns);
}

static void compute(struct training *t, uint32_t index, uint64_t time_ns, uint64_t now_ns)
{
	const struct rank *rank = &t->lab->ranks[index];
	struct rank_state *state = &t->ranks[index];
	double draw =
		(double)lab_random(t->lab, STREAM_COMPUTE + index, state->computes++) / 0x1p63 - 1;
	uint64_t taken_ns = llround((double)time_ns * rank->slowness *
				    (1 + draw * t->lab->jobs[rank->job].jitter));

	state->reason.delay_ns += (int64_t)(taken_ns - time_ns);
	spend(t, index, ACTIVITY_COMPUTE, now_ns, now_ns + taken_ns);
	schedule_wake(t->run->schedule, index, now_ns + taken_ns);
}

/* Return whether it has to wait. */
static bool await(struct training *t, uint32_t rank, const struct task *task, uint64_t now_ns)
{
	uint32_t index = t->lab->ranks[rank].communicators[task->group];
	struct rank_state *state = &t->ranks[rank];

	state->awaited_calls =
		(uint64_t)state->step * t->lab->communicators[index].call_count + task->amount;
	if (t->communicators[index].ended >= state->awaited_calls)
		return false;
	state->awaited = index;
	state->since_ns = now_ns;
	state->busy_before_ns = busy_ns(&t->communicators[index], now_ns);
	return true;
}

static void end_step(struct training *t, uint32_t rank, uint64_t now_ns)
{
	uint32_t index = t->lab->ranks[rank].job;
	const struct training_job *job = &t->lab->jobs[index];
	struct outcome *outcome = t->run->outcome;
	struct rank_state *state = &t->ranks[rank];

	state->task = 0;
	if (++t->jobs[index].ranks_through[state->step++] < job->ranks)
		return;
	APPEND(outcome->steps, outcome->step_count, (struct step_end){ now_ns, index });
	if (state->step == job->steps)
		critical_path_sum_up(t->lab, t->runs, state->reason, &outcome->jobs[index]);
}

void training_wake(struct training *t, uint32_t index, uint64_t now_ns)
{
	const struct rank *rank = &t->lab->ranks[index];
	struct rank_state *state = &t->ranks[index];

	while (state->step < t->lab->jobs[rank->job].steps) {
		const struct task *task;

		if (state->task == rank->task_count) {
			end_step(t, index, now_ns);
			continue;
		}
		task = &t->lab->tasks[rank->first_task + state->task++];
		if (task->kind == TASK_CALL)
			call(t, index, task->group, now_ns);
		if (task->kind == TASK_COMPUTE)
			compute(t, index, task->amount, now_ns);
		if (task->kind == TASK_COMPUTE ||
		    (task->kind == TASK_WAIT && await(t, index, task, now_ns)))
			return;
	}
}

/* The part of its wait in which data was under way is the network's. */
static void wake_if_met(struct training *t, uint32_t rank, uint32_t index, uint32_t run,
			uint64_t now_ns)
{
	const struct communicator_state *communicator = &t->communicators[index];
	struct rank_state *state = &t->ranks[rank];
	uint64_t network_ns;

	if (state->awaited != index || communicator->ended < state->awaited_calls)
		return;
	now_ns = MAX(now_ns, state->since_ns);
	network_ns = MIN(communicator->busy_ns - state->busy_before_ns, now_ns - state->since_ns);
	spend(t, rank, ACTIVITY_PEERS, state->since_ns, now_ns - network_ns);
	spend(t, rank, ACTIVITY_NETWORK, now_ns - network_ns, now_ns);
	state->awaited = NONE;
	state->reason = (struct reason){ .run = run, .rank = rank };
	training_wake(t, rank, now_ns);
}

void training_operation_ended(struct training *t, uint32_t operation, uint64_t now_ns)
{
	uint32_t index = t->lab->operations[operation].communicator;
	const struct communicator *communicator = &t->lab->communicators[index];
	struct communicator_state *state = &t->communicators[index];
	uint32_t run = state->run;

	t->runs[run].time_ns = now_ns - state->began_ns;
	*state = (struct communicator_state){ .ended = state->ended + 1,
					      .run = NONE,
					      .began_ns = state->began_ns,
					      .busy_ns = busy_ns(state, now_ns) };
	for (uint32_t i = 0, rank = communicator->first_rank; i < communicator->ranks;
	     i++, rank += communicator->stride) {
		state->callers += t->ranks[rank].calls[communicator->kind] > state->ended;
		spend(t, rank, ACTIVITY_TRANSFER, state->began_ns, now_ns);
	}
	begin_if_called(t, index, (struct reason){ .run = run, .rank = NONE }, now_ns);

	for (uint32_t i = 0; i < communicator->ranks; i++)
		wake_if_met(t, communicator->first_rank + i * communicator->stride, index, run,
			    now_ns);
	if (communicator->listener != NONE)
		wake_if_met(t, communicator->listener, index, run, now_ns);
}

struct training *training_open(struct run *run)
{
	struct training *t = checked(calloc(1, sizeof(*t)));
	const struct lab *lab = run->lab;

	*t = (struct training){ .run = run,
				.lab = lab,
				.ranks = checked(calloc(lab->rank_count + 1, sizeof(*t->ranks))),
				.communicators = checked(calloc(lab->communicator_count + 1,
								sizeof(*t->communicators))),
				.jobs = checked(calloc(lab->job_count + 1, sizeof(*t->jobs))) };
	for (uint32_t i = 0; i < lab->rank_count; i++)
		t->ranks[i] = (struct rank_state){ .reason = { .run = NONE, .rank = i },
						   .awaited = NONE };
	for (size_t i = 0; i < lab->communicator_count; i++)
		t->communicators[i].run = NONE;
	for (size_t i = 0; i < lab->job_count; i++) {
		t->jobs[i].ranks_through = checked(calloc(lab->jobs[i].steps, sizeof(uint32_t)));
		run->outcome->jobs[i].slowest_rank = run->outcome->jobs[i].longest_operation = NONE;
	}
	return t;
}

void training_load(struct training *t)
{
	for (uint32_t i = 0; i < t->lab->rank_count; i++)
		schedule_wake(t->run->schedule, i, t->lab->jobs[t->lab->ranks[i].job].start_ns);
}

void training_close(struct training *t)
{
	for (size_t i = 0; i < t->lab->job_count; i++)
		free(t->jobs[i].ranks_through);
	free(t->runs);
	free(t->jobs);
	free(t->communicators);
	free(t->ranks);
	free(t);
}
