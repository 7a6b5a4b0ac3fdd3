// SPDX-License-Identifier: GPL-2.0
/* A job's groups on its GPUs: their communicators, and an operation for each distinct call. */

#include <stdlib.h>
#include <sys/param.h>

#include "load/jobs/jobs.h"

struct placer {
	struct lab *lab;
	struct training_job *job;
	struct collective_terms *terms;
	struct program program;
	uint32_t first_rank, ranks; /* of the stage */
	bool has_algorithm,
		lacks_algorithm; /* some collective may take the job's, and some may not */
	struct error lack;
	struct error *err;
};

/* Groups of one shape get the choices of the first, which is planned once. */
struct model_group {
	uint32_t first_operation; /* NONE until there is one */
	uint32_t servers, gpus, heads;
};

static int form_team(const struct placer *p, const struct communicator *communicator,
		     struct team *team)
{
	uint32_t *hosts = NULL;
	size_t count = 0;
	int ret;

	for (uint32_t i = 0; i < communicator->ranks; i++)
		APPEND(hosts, count,
		       p->lab->ranks[communicator->first_rank + i * communicator->stride].host);
	if (communicator->listener == NONE) {
		ret = team_form(team, p->lab, hosts, count, p->err);
		free(hosts);
		return ret;
	}
	APPEND(hosts, count, p->lab->ranks[communicator->listener].host);
	*team = (struct team){ .hosts = hosts, .servers = 2, .gpus = 1 };
	return 0;
}

/* As with NCCL_ALGO, a collective that cannot take the job's algorithm takes another. */
static int choose(struct placer *p, struct planner *planner, struct operation *op)
{
	uint64_t algorithm = p->terms->algorithm;

	if (algorithm != AUTO && algorithm_check(algorithm, op->kind, &planner->team, &p->lack)) {
		p->lacks_algorithm |= op->kind != SEND && op->kind != ALL_TO_ALL;
		algorithm = AUTO;
	}
	p->has_algorithm |= algorithm != AUTO;
	if (planner_permit(planner, op->kind, algorithm, p->err))
		return -1;
	routing_update(&p->terms->routing, p->lab);
	planner_predict(planner, op);
	return planner_choose(op, algorithm, p->terms->protocol, p->err);
}

static int add_operations(struct placer *p, struct planner *planner,
			  const struct group_calls *calls, struct model_group *model)
{
	const struct team *team = &planner->team;
	bool is_like = model->first_operation != NONE && !team->is_uneven &&
		       team->servers == model->servers && team->gpus == model->gpus &&
		       team->head_count == model->heads;

	if (!is_like)
		*model = (struct model_group){ p->lab->operation_count,
					       team->is_uneven ? 0 : team->servers, team->gpus,
					       team->head_count };
	for (uint32_t i = 0; i < calls->distinct_count; i++) {
		const struct distinct_call *call = &calls->distinct[i];
		struct operation op =
			is_like ? p->lab->operations[model->first_operation + i] :
				  planner_operation(planner, call->collective, call->bytes);

		op.communicator = p->lab->communicator_count - 1;
		op.runs = call->count * p->job->steps;
		if ((!is_like && choose(p, planner, &op)) || planner_add(planner, &op, p->err))
			return -1;
	}
	return 0;
}

static int add_communicator(struct placer *p, struct communicator communicator,
			    struct model_group *model)
{
	struct planner planner = { .lab = p->lab,
				   .routing = &p->terms->routing,
				   .common = p->terms->common,
				   .step_ns = p->terms->step_ns };
	struct rank *ranks = p->lab->ranks;
	int ret;

	for (uint32_t i = 0; i < communicator.ranks; i++)
		ranks[communicator.first_rank + i * communicator.stride]
			.communicators[communicator.kind] = p->lab->communicator_count;
	if (communicator.listener != NONE)
		ranks[communicator.listener]
			.communicators[communicator.kind == GROUP_TO_NEXT ? GROUP_FROM_PREVIOUS :
									    GROUP_FROM_NEXT] =
			p->lab->communicator_count;
	communicator.first_operation = p->lab->operation_count;
	APPEND(p->lab->communicators, p->lab->communicator_count, communicator);

	ret = form_team(p, &communicator, &planner.team) ?:
		      add_operations(p, &planner, &p->program.groups[communicator.kind], model);
	planner_free(&planner);
	return ret;
}

static int add_groups(struct placer *p, enum group_kind kind)
{
	const struct group_calls *calls = &p->program.groups[kind];
	const struct group_shape shape = group_shape_of(p->job, kind);
	struct model_group model = { .first_operation = NONE };
	struct communicator communicator = { .kind = kind,
					     .stride = shape.stride,
					     .ranks = shape.ranks,
					     .listener = NONE,
					     .first_call = p->lab->call_count,
					     .call_count = calls->count };

	p->terms->calls += (uint64_t)calls->count * (p->ranks / shape.ranks) * p->job->steps;
	if (p->terms->calls > MAX_CALLS)
		return fail(p->err, "the jobs run more collectives than the limit of %d",
			    MAX_CALLS);
	for (size_t i = 0; i < calls->count; i++)
		APPEND(p->lab->calls, p->lab->call_count, calls->calls[i]);

	for (uint32_t at = 0; calls->count && at < p->ranks; at++) {
		if (at / shape.stride % shape.ranks)
			continue;
		communicator.stands_for_stage = !at;
		communicator.first_rank = p->first_rank + at;
		if (kind == GROUP_TO_NEXT || kind == GROUP_TO_PREVIOUS)
			communicator.listener = kind == GROUP_TO_NEXT ?
							communicator.first_rank + p->ranks :
							communicator.first_rank - p->ranks;
		if (add_communicator(p, communicator, &model))
			return -1;
	}
	return 0;
}

static int place_stage(struct placer *p, const struct workload *workload, uint32_t stage)
{
	int ret = program_make(&p->program, p->lab, p->job, workload, stage, p->err);
	double slowness = 1, compute_ns;

	p->first_rank = p->job->first_rank + stage * p->ranks;
	for (uint32_t i = p->first_rank; i < p->first_rank + p->ranks; i++) {
		p->lab->ranks[i].first_task = p->program.first_task;
		p->lab->ranks[i].task_count = p->program.task_count;
		slowness = MAX(slowness, p->lab->ranks[i].slowness);
	}
	compute_ns = (double)p->program.compute_ns * p->job->steps * slowness;
	if (!ret && compute_ns > (double)MAX_LAB_TIME_NS)
		ret = fail(p->err, "the job computes for longer than the limit of an hour");
	else if (!ret)
		p->job->compute_ns = MAX(p->job->compute_ns, (uint64_t)compute_ns);

	for (int kind = 0; !ret && kind < CALLED_GROUPS; kind++)
		ret = add_groups(p, kind);
	program_free(&p->program);
	return ret;
}

int job_place(struct lab *lab, const struct workload *workload, struct collective_terms *terms,
	      struct error *err)
{
	struct placer p = {
		.lab = lab, .job = &lab->jobs[lab->job_count - 1], .terms = terms, .err = err
	};
	size_t flows = lab->flow_count;

	p.ranks = p.job->ranks / p.job->pipeline;
	for (uint32_t stage = 0; stage < p.job->pipeline; stage++)
		if (place_stage(&p, workload, stage))
			return -1;

	if (lab->flow_count == flows)
		return fail(
			err,
			"the job sends nothing: it has no collective of a group with two ranks or more");
	if (terms->algorithm != AUTO && !p.has_algorithm)
		return fail(err, "no collective of the job can take its algorithm: %.300s",
			    p.lack.text);
	if (p.lacks_algorithm)
		lab_note(
			lab,
			"%s: some collectives cannot take %s, and have the algorithm that auto chooses",
			p.job->name, algorithm_names[terms->algorithm]);
	return 0;
}
