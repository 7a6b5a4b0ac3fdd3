// SPDX-License-Identifier: GPL-2.0
/*
 * From a model's rows to the tasks of a pipeline stage. After a warm-up, a stage takes one
 * micro-batch forward and one backward in turn (1F1B). The weights' gradients are added up over
 * the micro-batches, and reduced with the last.
 */

#include <stdlib.h>
#include <sys/param.h>

#include "load/jobs/jobs.h"
#include "model/collective/tensors.h"

#define MAX_DISTINCT_CALLS 1024 /* of a group */

struct writer {
	struct program *program;
	struct lab *lab;
	const struct training_job *job;
	const struct workload *workload;
	uint32_t stage;
	size_t first_row, end_row;
	uint64_t effort; /* rows that have been passed, which need not make a task */
	bool has_too_many_sizes;
};

struct group_shape group_shape_of(const struct training_job *job, enum group_kind kind)
{
	switch (kind) {
	case GROUP_TENSOR:
		return (struct group_shape){ .stride = 1, .ranks = job->tensor };
	case GROUP_DATA:
		return (struct group_shape){ .stride = job->tensor, .ranks = job->data };
	case GROUP_EXPERT:
		return (struct group_shape){ .stride = job->tensor, .ranks = job->expert };
	case GROUP_EXPERT_DATA:
		return (struct group_shape){ .stride = job->tensor * job->expert,
					     .ranks = job->data / job->expert };
	default:
		return (struct group_shape){ .stride = 1, .ranks = 1 };
	}
}

static bool is_too_long(const struct writer *w)
{
	return w->lab->task_count > MAX_TASKS || w->effort > MAX_TASKS || w->has_too_many_sizes;
}

static void add_task(struct writer *w, enum task_kind kind, enum group_kind group, uint64_t amount)
{
	if (is_too_long(w))
		return;
	APPEND(w->lab->tasks, w->lab->task_count,
	       (struct task){ .kind = kind, .group = group, .amount = amount });
	w->program->task_count++;
}

static void compute(struct writer *w, uint64_t time_ns)
{
	struct lab *lab = w->lab;

	time_ns = (time_ns + w->job->scale_down / 2) / w->job->scale_down;
	w->program->compute_ns += time_ns;
	if (w->program->task_count && lab->tasks[lab->task_count - 1].kind == TASK_COMPUTE)
		lab->tasks[lab->task_count - 1].amount += time_ns;
	else if (time_ns)
		add_task(w, TASK_COMPUTE, 0, time_ns);
}

/* Each rank has at least a word. */
static void call(struct writer *w, enum group_kind group, enum collective collective,
		 uint64_t bytes)
{
	struct group_calls *calls = &w->program->groups[group];
	uint64_t ranks = collective == ALL_REDUCE ? 1 : group_shape_of(w->job, group).ranks;
	uint32_t at = 0;

	bytes = MAX(bytes / w->job->scale_down / (ranks * WORD_BYTES), 1) * ranks * WORD_BYTES;
	while (at < calls->distinct_count &&
	       (calls->distinct[at].collective != collective || calls->distinct[at].bytes != bytes))
		at++;
	w->has_too_many_sizes |= at == MAX_DISTINCT_CALLS;
	if (at == calls->distinct_count)
		APPEND(calls->distinct, calls->distinct_count,
		       (struct distinct_call){ .collective = collective, .bytes = bytes });
	calls->distinct[at].count++;
	APPEND(calls->calls, calls->count, at);
	add_task(w, TASK_CALL, group, 0);
}

static void await_all(struct writer *w, enum group_kind group)
{
	if (w->program->groups[group].count)
		add_task(w, TASK_WAIT, group, w->program->groups[group].count);
}

/* A group of one has nothing to send. */
static void take_pass(struct writer *w, const struct pass *pass, bool sends, bool blocks)
{
	w->effort++;
	compute(w, pass->compute_ns);
	if (!sends || !pass->bytes || group_shape_of(w->job, pass->group).ranks == 1 ||
	    is_too_long(w))
		return;
	call(w, pass->group, pass->collective, pass->bytes);
	if (blocks)
		await_all(w, pass->group);
}

static void take_forward(struct writer *w, size_t first, size_t end)
{
	for (size_t i = first; i < end && !is_too_long(w); i++)
		take_pass(w, &w->workload->rows[i].forward, true, true);
}

/* A file's rows do not say what goes between stages. */
static bool has_neighbour(const struct writer *w, enum group_kind way)
{
	return w->workload->rows->stage != NONE &&
	       (way == GROUP_TO_NEXT ? w->stage + 1 < w->job->pipeline : w->stage > 0);
}

static void forward(struct writer *w, uint64_t batch)
{
	if (has_neighbour(w, GROUP_TO_PREVIOUS))
		add_task(w, TASK_WAIT, GROUP_FROM_PREVIOUS, batch + 1);
	take_forward(w, w->first_row, w->end_row);
	if (has_neighbour(w, GROUP_TO_NEXT))
		call(w, GROUP_TO_NEXT, SEND, w->workload->rows[w->end_row - 1].output_bytes);
}

static void backward(struct writer *w, uint64_t batch)
{
	const struct row *rows = w->workload->rows;

	if (has_neighbour(w, GROUP_TO_NEXT))
		add_task(w, TASK_WAIT, GROUP_FROM_NEXT, batch + 1);
	for (size_t i = w->end_row; i-- > w->first_row && !is_too_long(w);) {
		size_t checkpoint = i;

		while (rows[i].recomputes && checkpoint > w->first_row &&
		       !rows[checkpoint].is_checkpoint)
			checkpoint--;
		take_forward(w, checkpoint, i);
		take_pass(w, &rows[i].input, true, true);
		take_pass(w, &rows[i].weight, batch + 1 == w->workload->micro_batches,
			  !w->workload->overlaps);
	}
	if (has_neighbour(w, GROUP_TO_PREVIOUS))
		call(w, GROUP_TO_PREVIOUS, SEND, rows[w->first_row - 1].output_bytes);
}

static void find_rows(struct writer *w)
{
	const struct row *rows = w->workload->rows;

	while (rows[w->first_row].stage < w->stage)
		w->first_row++;
	w->end_row = w->first_row;
	while (w->end_row < w->workload->count &&
	       rows[w->end_row].stage == rows[w->first_row].stage)
		w->end_row++;
}

int program_make(struct program *program, struct lab *lab, const struct training_job *job,
		 const struct workload *workload, uint32_t stage, struct error *err)
{
	struct writer w = {
		.program = program, .lab = lab, .job = job, .workload = workload, .stage = stage
	};
	uint64_t batches = workload->micro_batches, ahead = MIN(job->pipeline - stage - 1, batches);

	*program = (struct program){ .first_task = lab->task_count };
	find_rows(&w);
	for (uint64_t i = 0; i < batches + ahead && !is_too_long(&w); i++) {
		if (i < batches)
			forward(&w, i);
		if (i >= ahead)
			backward(&w, i - ahead);
	}
	for (int group = 0; group < CALLED_GROUPS; group++)
		await_all(&w, group);
	compute(&w, workload->optimizer_ns);

	if (w.has_too_many_sizes)
		return fail(err, "a group has collectives of more sizes than the limit of %d",
			    MAX_DISTINCT_CALLS);
	return is_too_long(&w) ? fail(err, "a step has more passes and tasks than the limit of %d",
				      MAX_TASKS) :
				 0;
}

void program_free(struct program *program)
{
	for (int group = 0; group < CALLED_GROUPS; group++) {
		free(program->groups[group].distinct);
		free(program->groups[group].calls);
	}
}
