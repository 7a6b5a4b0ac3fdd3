/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_TRAINING_H
#define ROCELAB_TRAINING_H

#include "model/lab.h"

/*
 * A training job is ranks that each work through the tasks of a step, again and again. A collective
 * begins when all ranks of its communicator have called it, and the one before it has ended.
 */

#define MAX_JOBS 256

/* The communicators that a rank has. A pipeline's have one rank, and the next stage's listens. */
enum group_kind {
	GROUP_TENSOR,
	GROUP_DATA,
	GROUP_EXPERT,
	GROUP_EXPERT_DATA,
	GROUP_TO_NEXT,
	GROUP_TO_PREVIOUS,
	CALLED_GROUPS,
	GROUP_FROM_PREVIOUS = CALLED_GROUPS,
	GROUP_FROM_NEXT,
	GROUP_KINDS
};

enum task_kind {
	TASK_COMPUTE, /* for ->amount ns */
	TASK_CALL, /* the group's next collective, without waiting for it */
	TASK_WAIT /* until ->amount of the group's collectives of this step have ended */
};

struct task {
	enum task_kind kind;
	enum group_kind group;
	uint64_t amount;
};

struct communicator {
	enum group_kind kind;
	bool stands_for_stage; /* it is the first of its kind there */
	uint32_t first_rank, stride, ranks;
	uint32_t listener; /* a rank that only waits for it, or NONE */
	/* Those of one step. Each of the lab's ->calls is an operation, counted from this one's first. */
	uint32_t first_call, call_count;
	uint32_t first_operation;
};

struct rank {
	uint32_t job, host;
	uint32_t first_task, task_count;
	uint32_t communicators[GROUP_KINDS]; /* NONE for one that it does not use */
	double slowness; /* a factor of its compute times */
	bool is_traced; /* for the timeline */
};

struct training_job {
	char name[64];
	uint32_t first_rank, ranks, steps;
	uint32_t tensor, data, expert, pipeline; /* its degrees of parallelism */
	uint64_t start_ns;
	uint64_t compute_ns; /* of its busiest stage, in all steps */
	uint64_t scale_down; /* its sizes and times have been divided by this */
	double jitter; /* the most by which a compute time differs, as a share */
};

#endif /* ROCELAB_TRAINING_H */
