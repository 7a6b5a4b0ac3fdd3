// SPDX-License-Identifier: GPL-2.0
/* rocelab run LAB -- COMMAND: a command in place of the lab's own traffic. */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd_up.h"
#include "kernel/programs/programs.h"
#include "lib/text/escape.h"
#include "lib/text/member.h"
#include "sys/signals.h"
#include "vm/vm.h"

static void leave_traffic_out(struct lab *lab)
{
	if (lab->flow_count)
		lab_note(lab, "the command runs in place of the lab's own traffic%s",
			 lab->options.stop_ns ? ", and is not ended at its stop" : "");
	lab_drop_traffic(lab);
}

/* The caller frees the path. It is absolute, because the command may change its directory. */
static char *make_folder(const char *directory, struct error *err)
{
	char *path = formatted("%s/files", directory), *whole = NULL;

	if (!make_directories(path, err) && !(whole = realpath(path, NULL)))
		error_set(err, "cannot find %.200s: %s", path, strerror(errno));
	free(path);
	return whole;
}

static void note_unstarted_faults(struct lab *lab, const struct outcome *outcome)
{
	uint32_t count = outcome->programs.unstarted_faults;

	if (!count)
		return;
	lab_note(lab, "the command ended before %" PRIu32 " of the lab's faults began", count);
	fprintf(stderr, "rocelab: %s\n", lab->meta->notes[lab->meta->note_count - 1]);
}

static struct json_object *run_here(const struct job *job, struct lab *lab,
				    enum backend_kind backend, const struct output *output,
				    struct error *err)
{
	char *folder = make_folder(output->directory, err);
	struct json_object *json = NULL;
	struct outcome outcome;

	if (!folder)
		return NULL;
	setenv("ROCELAB_FILES", folder, true);
	signals_defer();
	run_command_in_kernel(lab, job->lab_name ?: lab->meta->name, output->draft, job->command,
			      lab_answer, &outcome);
	/* Unless the command has left something there. */
	rmdir(folder);
	free(folder);
	signals_resume();

	outcome.backend = backend;
	*err = outcome.error;
	lab_blame_profile(lab, outcome.refused_profile, err);
	if (!*err->text) {
		note_unstarted_faults(lab, &outcome);
		json = job_write_files(job, lab, &outcome, output, err);
	}
	outcome_free(&outcome);
	return json;
}

static int run_and_report(const struct job *job, struct lab *lab, enum backend_kind backend,
			  const char *directory, struct error *err)
{
	char *size = lab_describe(lab);
	struct json_object *json = NULL;
	struct output output;
	int status;

	printf("%s: %s\n", printable(lab->meta->name), size);
	free(size);
	fflush(stdout);
	job_print_notes(lab);

	if (!output_open(&output, directory, err))
		json = run_here(job, lab, backend, &output, err);
	json = job_publish(&output, json, err);
	if (!json)
		return EXIT_FAILURE;

	job_print_result(json, directory);
	status = (int)member_int(member(json, "command"), "status");
	json_object_put(json);
	*err->text = '\0';
	return status;
}

static int run_lab(struct invocation *call, struct lab *lab, bool is_guest, struct error *err)
{
	struct job *job = &call->job;
	char *directory;
	int status;

	if (lab_check_soft_roce(lab, err) || job_choose_backend(job, lab, err))
		return EXIT_FAILURE;
	if (lab->machine != NONE) {
		error_set(
			err,
			"a run needs the whole lab on one machine; use \"rocelab up\", or leave out \"machine\"");
		return EXIT_FAILURE;
	}
	if (is_guest && job->backend != BACKEND_KERNEL) {
		error_set(err, "in the VM, %.200s", job->no_kernel.text);
		return EXIT_FAILURE;
	}

	leave_traffic_out(lab);
	job_explain_backend(job);
	directory = job_directory(job, lab);
	if (job->backend == BACKEND_VM)
		status = vm_run_again(lab, directory, call->arguments, err);
	else
		status = run_and_report(job, lab, is_guest ? BACKEND_VM : BACKEND_KERNEL, directory,
					err);
	free(directory);
	return status < 0 ? EXIT_FAILURE : status;
}

int cmd_job(struct invocation *call, struct error *err)
{
	bool is_guest = getenv(GUEST_VARIABLE);
	struct job *job = &call->job;
	struct lab lab;
	int status;

	if (job->wants_sim || job->sweep_count || job->seeds || job->part.count || job->jobs) {
		error_set(
			err,
			job->wants_sim ?
				"a command needs a real kernel, so it cannot run with --sim" :
				"a sweep runs no command; run it once for each value, and use \"rocelab compare\"");
		return EXIT_USAGE;
	}
	unsetenv(GUEST_VARIABLE);
	job->wants_vm &= !is_guest;
	job->command = call->command;
	job->is_for_programs = true;
	job_look_at_machine(job, false);
	status = job_load(job, &lab, err) ?: run_lab(call, &lab, is_guest, err);
	lab_free(&lab);
	return status;
}
