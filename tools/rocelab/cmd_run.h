/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_CMD_RUN_H
#define ROCELAB_CMD_RUN_H

#include "load/load.h"
#include "report/sweep_parts.h"

#define EXIT_USAGE 2

/* What the command line asks of "run" or "up". */
struct job {
	struct recipe recipe;
	struct overrides overrides;
	struct sweep *sweeps;
	size_t sweep_count;
	uint64_t seeds; /* 0 if it was not given */
	uint64_t jobs; /* likewise */
	struct part part;
	const char *directory, *lab_name;
	char *const *command; /* of "run LAB -- COMMAND", or NULL */
	bool wants_vm, wants_sim, hides_progress, is_for_programs;

	/* job_look_at_machine() and job_choose_backend() fill these in. */
	struct error no_kernel; /* why this machine's own is not used, or empty */
	enum backend_kind backend;
};

/* Before the lab is loaded. With @can_simulate, the simulator stands in for a missing kernel. */
void job_look_at_machine(struct job *job, bool can_simulate);
int job_choose_backend(struct job *job, const struct lab *lab, struct error *err);
void job_explain_backend(const struct job *job);

void job_print_notes(const struct lab *lab);
void job_announce(const struct lab *lab);
/* The caller frees these two. The second differs if anything does that a result depends on. */
char *job_directory(const struct job *job, const struct lab *lab);
char *job_fingerprint(const struct job *job, const struct lab *lab, struct error *err);

/* These return an exit status. */
int job_load(struct job *job, struct lab *lab, struct error *err);
int job_run(struct job *job, struct error *err);

/* Into the draft. NULL is a failure, and *@refused says whether it was the settings' fault. */
struct json_object *job_run_once(const struct job *job, const struct lab *lab,
				 const struct output *output, bool *refused, struct error *err);

/* The steps after that. The second closes @output, and the JSON is NULL after a failure. */
struct json_object *job_write_files(const struct job *job, const struct lab *lab,
				    const struct outcome *outcome, const struct output *output,
				    struct error *err);
struct json_object *job_publish(struct output *output, struct json_object *json, struct error *err);
void job_print_result(struct json_object *json, const char *directory);

/* sweep.c and cmd_check.c. They return an exit status. */
int cmd_check(struct job *job, struct error *err);
int cmd_sweep(struct job *job, struct error *err);

#endif /* ROCELAB_CMD_RUN_H */
