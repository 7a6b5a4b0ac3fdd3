/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_JOBS_H
#define ROCELAB_JOBS_H

#include "load/load.h"
#include "model/collective/planner.h"
#include "model/training.h"

#define MAX_ROWS 100000
#define MAX_TASKS 4000000 /* of one step of all jobs, for one rank of each stage */
#define MAX_CALLS 10000000 /* of all communicators in all steps */

/* Computing, and then a collective unless ->bytes is 0. */
struct pass {
	uint64_t compute_ns, bytes;
	enum collective collective;
	enum group_kind group;
};

/* The rows of a model are passed downwards, and then upwards for the gradients of inputs and weights. */
struct row {
	struct pass forward, input, weight;
	uint64_t output_bytes; /* for the next stage, if it is its own stage's last */
	uint32_t stage; /* NONE if every stage has it */
	bool is_checkpoint;
	bool recomputes; /* on the way up, the rows from the last checkpoint to it go forward again */
};

struct workload {
	struct row *rows;
	size_t count;
	uint64_t optimizer_ns; /* at the end of a step */
	uint64_t micro_batches;
	bool overlaps; /* the weights' collectives run beside the computing */

	/* What a file says, or 0. */
	uint64_t tensor, expert, pipeline, gpus;
};

/* simai.c */
int simai_read(struct workload *workload, struct lab *lab, const char *path, struct error *err);

/* What the ranks of one stage do in a step. */
struct program {
	uint32_t first_task, task_count;
	uint64_t compute_ns;
	struct group_calls {
		struct distinct_call {
			enum collective collective;
			uint64_t bytes;
			uint32_t count;
		} * distinct;
		uint32_t *calls; /* each is one of those */
		size_t distinct_count, count;
	} groups[CALLED_GROUPS];
};

/* program.c. The tasks go into the lab. The caller frees the program even if this fails. */
int program_make(struct program *program, struct lab *lab, const struct training_job *job,
		 const struct workload *workload, uint32_t stage, struct error *err);
void program_free(struct program *program);

/* Ranks are numbered by tensor group first, and by stage last. */
struct group_shape {
	uint32_t stride, ranks;
};

struct group_shape group_shape_of(const struct training_job *job, enum group_kind kind);

/* What a job's collectives have in common. */
struct collective_terms {
	struct flow common;
	uint64_t algorithm, protocol, step_ns;
	uint64_t calls; /* of all jobs so far */
	struct routing routing; /* for all jobs */
};

/* placement.c: give the lab's last job, which has its ranks, their tasks and their communicators. */
int job_place(struct lab *lab, const struct workload *workload, struct collective_terms *terms,
	      struct error *err);

#endif /* ROCELAB_JOBS_H */
