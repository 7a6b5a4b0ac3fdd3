// SPDX-License-Identifier: GPL-2.0
/* rocelab run: one lab from its recipe to its files. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "cmd_run.h"
#include "kernel/backend.h"
#include "lib/text/escape.h"
#include "lib/text/textfile.h"
#include "report/progress.h"
#include "sim/backend.h"
#include "sys/signals.h"
#include "vm/vm.h"

#define MAX_SOURCE_BYTES (1 << 30)

static struct progress progress;

static void show_progress(double share, size_t done, size_t flows)
{
	progress_show(&progress, share, done, flows);
}

void job_look_at_machine(struct job *job, bool can_simulate)
{
	if (job->wants_vm || job->wants_sim)
		error_set(&job->no_kernel, "--%s was given", job->wants_vm ? "vm" : "sim");
	else if (fabric_is_possible(&job->no_kernel))
		*job->no_kernel.text = '\0';
	job->recipe.simulated = can_simulate && *job->no_kernel.text && !job->wants_vm;
}

int job_choose_backend(struct job *job, const struct lab *lab, struct error *err)
{
	const char *obstacle = sim_obstacle(lab);

	job->backend = !*job->no_kernel.text		  ? BACKEND_KERNEL :
		       job->recipe.simulated && !obstacle ? BACKEND_SIM :
							    BACKEND_VM;
	if (job->backend != BACKEND_VM)
		return 0;
	if (job->wants_sim)
		return fail(err, "%.200s: %s needs a real kernel, so it cannot run with --sim",
			    lab->meta->path, obstacle);
	if (lab_reaches_outside(lab))
		return fail(
			err,
			"%.200s: a lab with existing namespaces, devices or other machines cannot be in a VM, but %.200s",
			lab->meta->path, job->no_kernel.text);
	return lab_check_kernel_limits(lab, err) ?
		       fail_in(err, "%.200s: %s", lab->meta->path, obstacle) :
		       0;
}

/* Only where the user has not chosen. */
void job_explain_backend(const struct job *job)
{
	if (job->backend != BACKEND_KERNEL && !job->wants_vm && !job->wants_sim)
		fprintf(stderr, "rocelab: %s, so this runs in %s\n", job->no_kernel.text,
			job->backend == BACKEND_SIM ? "the simulator" : "a VM");
}

void job_print_notes(const struct lab *lab)
{
	for (size_t i = 0; i < lab->meta->note_count; i++)
		fprintf(stderr, "rocelab: %s\n", lab->meta->notes[i]);
}

void job_announce(const struct lab *lab)
{
	char *size = lab_describe(lab);

	printf("%s: %s; %zu flow%s\n", printable(lab->meta->name), size, lab->flow_count,
	       plural(lab->flow_count));
	fflush(stdout);
	job_print_notes(lab);
	free(size);
}

int job_load(struct job *job, struct lab *lab, struct error *err)
{
	if (lab_load(lab, &job->recipe, &job->overrides, err))
		return job->overrides.to_blame ? EXIT_USAGE : EXIT_FAILURE;
	if (lab->options.isolate == ISOLATE_ON && !job->is_for_programs)
		lab_note(lab,
			 "isolate is for programs, and has no effect on the lab's own traffic");
	return EXIT_SUCCESS;
}

char *job_directory(const struct job *job, const struct lab *lab)
{
	if (job->directory)
		return formatted("%s", job->directory);
	if (job->part.count)
		return formatted("results/%s-part-%" PRIu64, lab->meta->name, job->part.number);
	return formatted("results/%s", lab->meta->name);
}

static char *label_of(const struct overrides *overrides)
{
	char *label;
	size_t len;
	FILE *out = checked(open_memstream(&label, &len));

	for (size_t i = 0; i < overrides->count; i++)
		fprintf(out, "%s%s=%s", i ? " " : "", overrides->items[i].key,
			overrides->items[i].value);
	fclose(out);
	return checked(label);
}

char *job_fingerprint(const struct job *job, const struct lab *lab, struct error *err)
{
	const char *const *paths =
		job->recipe.source ? (const char *[3]){ lab->meta->path, job->recipe.matrix } :
				     job->recipe.ns3;
	char *label, *fingerprint;
	unsigned long crc = 0;

	for (size_t i = 0; i < ARRAY_SIZE(job->recipe.ns3) && paths[i]; i++) {
		char *text = textfile_read(paths[i], MAX_SOURCE_BYTES, err);

		if (!text)
			return NULL;
		crc = crc32(crc, (const uint8_t *)text, strlen(text));
		free(text);
	}
	label = label_of(&job->overrides);
	fingerprint = formatted("rocelab " VERSION ", %s, files %08lx, %s",
				backend_names[job->backend], crc, label);
	free(label);
	return fingerprint;
}

struct json_object *job_write_files(const struct job *job, const struct lab *lab,
				    const struct outcome *outcome, const struct output *output,
				    struct error *err)
{
	char *label = label_of(&job->overrides);
	const struct results results = { lab, outcome, label, job->command };
	struct json_object *json = results_json(&results);

	if (results_write(&results, json, output, err)) {
		json_object_put(json);
		json = NULL;
	}
	free(label);
	return json;
}

struct json_object *job_run_once(const struct job *job, const struct lab *lab,
				 const struct output *output, bool *refused, struct error *err)
{
	static __typeof__(run_in_kernel) *const backends[] = { [BACKEND_KERNEL] = run_in_kernel,
							       [BACKEND_VM] = run_in_vm,
							       [BACKEND_SIM] = run_in_sim };
	struct json_object *json = NULL;
	struct outcome outcome;

	*refused = false;
	if (!lab->flow_count) {
		error_set(err,
			  "%.200s: there is no traffic to run; add some, or use \"rocelab up\"",
			  lab->meta->path);
		return NULL;
	}
	if (lab->machine != NONE) {
		error_set(
			err,
			"a run needs the whole lab on one machine; use \"rocelab up\", or leave out \"machine\"");
		return NULL;
	}

	/* The simulator leaves nothing to take down. */
	if (job->backend != BACKEND_SIM)
		signals_defer();
	progress_begin(&progress);
	backends[job->backend](lab, job->lab_name ?: lab->meta->name, output->draft,
			       job->hides_progress ? NULL : show_progress, &outcome);
	if (progress.percent >= 0)
		progress_clear();
	signals_resume();

	*err = outcome.error;
	*refused = outcome.refused_profile != NONE;
	lab_blame_profile(lab, outcome.refused_profile, err);
	if (!*err->text)
		json = job_write_files(job, lab, &outcome, output, err);
	outcome_free(&outcome);
	return json;
}

struct json_object *job_publish(struct output *output, struct json_object *json, struct error *err)
{
	if (json) {
		output_add_run(output, output, NULL);
		if (output_publish(output, err)) {
			json_object_put(json);
			json = NULL;
		}
	}
	output_close(output);
	return json;
}

static struct json_object *run_and_publish(const struct job *job, const struct lab *lab,
					   const char *directory, struct error *err)
{
	struct json_object *json = NULL;
	struct output output;
	bool refused;

	if (!output_open(&output, directory, err))
		json = job_run_once(job, lab, &output, &refused, err);
	return job_publish(&output, json, err);
}

void job_print_result(struct json_object *json, const char *directory)
{
	putchar('\n');
	metrics_print(stdout, &json, NULL, 1);
	putchar('\n');
	jobs_print(stdout, json);
	collectives_print(stdout, json);
	programs_print(stdout, json);
	stall_print(stdout, json);
	fidelity_print(stdout, json);
	printf("Report: %s/report.html\n", printable(directory));
}

int job_run(struct job *job, struct error *err)
{
	struct json_object *json = NULL;
	char *directory = NULL;
	struct lab lab;
	int status = job_load(job, &lab, err);

	if (!status) {
		directory = job_directory(job, &lab);
		job_announce(&lab);
		if (!job_choose_backend(job, &lab, err)) {
			job_explain_backend(job);
			json = run_and_publish(job, &lab, directory, err);
		}
	}
	if (json) {
		job_print_result(json, directory);
		if (job->backend == BACKEND_KERNEL && !sim_obstacle(&lab))
			fputs("rocelab: this ran in the kernel; with --sim it is simulated, which is faster and exact\n",
			      stderr);
	}
	json_object_put(json);
	free(directory);
	lab_free(&lab);
	return status ?: json ? EXIT_SUCCESS : EXIT_FAILURE;
}
