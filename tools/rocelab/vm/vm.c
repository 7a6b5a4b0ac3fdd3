// SPDX-License-Identifier: GPL-2.0
/*
 * A run in a VM. The guest has this program, the modules and the lab in its initramfs
 * and reads nothing else, so that a run repeats instruction for instruction.
 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "kernel/backend.h"
#include "kernel/dilation_choice.h"
#include "kernel/healthd.h"
#include "kernel/teardown.h"
#include "model/serialize.h"
#include "sys/fs.h"
#include "sys/memory.h"
#include "sys/process.h"
#include "vm/memory_need.h"
#include "vm/vm.h"

#define MB BIT(20)

/* Ports get three quarters of a guest's spare memory, and pause early from half of that. */
#define PACKET_MEMORY_FACTOR 3

/* What programs may queue in a lab that is only brought up is not known. */
#define LEAST_PACKET_BYTES (32 * MB)

/* Nor is their own size. The second is about that of an MPI rank and its daemon. */
#define PROGRAMS_BYTES (1024 * MB)
#define HOST_PROGRAM_BYTES (192 * MB)

#define MAX_RERUNS 2

/* The queues seldom fill, and QEMU takes only what its guest touches. */
static uint64_t guest_bytes(struct memory_need need)
{
	uint64_t wanted = need.fixed + PACKET_MEMORY_FACTOR * MAX(need.packets, LEAST_PACKET_BYTES);

	return roundup(MAX(MIN(wanted, memory_available() / 4 * 3), need.fixed), 256 * MB);
}

static char *memory_text(struct memory_need need)
{
	return formatted("%" PRIu64 "M", (uint64_t)(guest_bytes(need) / MB));
}

char *vm_memory_for_programs(const struct lab *lab)
{
	struct memory_need need = memory_need_of(lab, true);

	need.packets +=
		(PROGRAMS_BYTES + lab->host_count * HOST_PROGRAM_BYTES) / PACKET_MEMORY_FACTOR;
	return memory_text(need);
}

static int check_memory(const struct lab *lab, struct error *err)
{
	uint64_t needed = memory_need_of(lab, lab->options.engine == ENGINE_VERBS).fixed;

	if (needed > memory_available())
		return fail(err,
			    "the lab's VM needs %s of memory, and this machine has %s to spare",
			    unit_rounded(UNIT_SIZE, needed).text,
			    unit_rounded(UNIT_SIZE, memory_available()).text);
	return 0;
}

static void print_progress(double share, size_t done, size_t flows)
{
	static int last = -1;

	if ((int)(share * 100) == last)
		return;
	last = (int)(share * 100);
	printf("%d %zu\n", last, done);
	fflush(stdout);
}

/* Nothing else runs here, so the ports may have most of what the lab itself leaves. */
static void bound_memory(const struct lab *lab)
{
	struct memory_need need = memory_need_of(lab, lab->options.engine == ENGINE_VERBS);
	uint64_t spare = memory_available();

	memory_set_limit(MAX(spare - MIN(spare, need.fixed - GUEST_KERNEL_BYTES), spare / 4) / 4 *
			 3);
}

/* Here a larger dilation is sure to help and takes no longer, so an automatic one is corrected. */
static void run_on_time(struct lab *lab, const char *directory, struct outcome *outcome)
{
	int reruns = lab->options.dilation ? 0 : MAX_RERUNS;

	run_in_kernel(lab, "lab", directory, print_progress, outcome);
	while (reruns-- && outcome->engine_late_share > MAX_ENGINE_LATE_SHARE) {
		lab->options.dilation = dilation_at_least(lab, 2 * (double)outcome->dilation *
								       outcome->engine_late_share /
								       MAX_ENGINE_LATE_SHARE);
		if (lab->options.dilation == outcome->dilation)
			return;
		outcome_free(outcome);
		run_in_kernel(lab, "lab", directory, print_progress, outcome);
	}
}

/* The guest's half. */
int guest_run(const char *job, const char *directory)
{
	char *lab_path = formatted("%s/lab", job), *outcome_path = formatted("%s/outcome", job);
	struct outcome outcome = {};
	struct error err;
	struct lab lab;
	int ret = lab_restore(&lab, lab_path, &err);

	if (!ret) {
		bound_memory(&lab);
		run_on_time(&lab, directory, &outcome);
		outcome.backend = BACKEND_VM;
		ret = outcome_save(&outcome, outcome_path, &err);
	}
	if (ret)
		fprintf(stderr, "rocelab: %s\n", err.text);
	outcome_free(&outcome);
	lab_free(&lab);
	free(outcome_path);
	free(lab_path);
	return ret;
}

static void relay_progress(int fd, const struct lab *lab, progress_reporter progress)
{
	FILE *guest = checked(fdopen(fd, "r"));
	char line[256], *end;

	while (!interrupted && fgets(line, sizeof(line), guest)) {
		unsigned long percent = strtoul(line, &end, 10);

		if (end == line)
			fputs(line, stderr);
		else if (progress)
			progress((double)percent / 100, strtoul(end, NULL, 10), lab->flow_count);
	}
	fclose(guest);
}

/* @signs ends with NULL. */
static bool console_has(const struct state_dir *dir, const char *const *signs)
{
	FILE *console = state_dir_fopen(dir, "console", "re");
	bool found = false;
	char line[512];

	while (console && fgets(line, sizeof(line), console))
		for (const char *const *sign = signs; *sign; sign++)
			found |= strstr(line, *sign) != NULL;
	if (console)
		fclose(console);
	return found;
}

/* Return whether the guest's kernel reported a fault. */
static bool show_console(const struct state_dir *dir, bool anyway)
{
	FILE *console = state_dir_fopen(dir, "console", "re");
	bool fault = false;
	char line[512];

	while (console && fgets(line, sizeof(line), console)) {
		fault |= strstr(line, "WARNING:") || strstr(line, "BUG:") || strstr(line, "Oops");
		if (fault || anyway)
			fputs(line, stderr);
	}
	if (console)
		fclose(console);
	return fault;
}

static int boot(const struct state_dir *dir, const struct lab *lab, const char *directory,
		progress_reporter progress, struct error *err)
{
	static const char *const no_memory[] = { "invoked oom-killer", "page allocation failure",
						 "Initramfs unpacking failed", NULL };
	static const char *const unwritten[] = { "lab-init: cannot write", NULL };
	char *script = data_path("scripts/lab-vm"), *self = own_path();
	char *memory = memory_text(memory_need_of(lab, lab->options.engine == ENGINE_VERBS));
	const char *engine = lab->options.engine == ENGINE_VERBS ? "verbs" : "packet";
	char *healthd = lab->options.health ? health_program() : NULL;
	int pipe_ends[2], status = -1;

	if (!pipe2(pipe_ends, O_CLOEXEC)) {
		pid_t pid = process_start((const char *[]){ script, self, dir->path, directory,
							    memory, engine, healthd, NULL },
					  pipe_ends[1], CHILD_FOLLOWS);

		close(pipe_ends[1]);
		relay_progress(pipe_ends[0], lab, progress);
		status = process_wait(pid);
	}
	free(healthd);
	free(memory);
	free(self);
	free(script);

	if (interrupted)
		return fail(err, "interrupted");
	if (status < 0)
		return fail(err, "the VM was killed; has this machine run out of memory?");
	if (status)
		return fail(err, "cannot start the VM");
	if (console_has(dir, no_memory))
		return fail(err,
			    "the VM ran out of memory; give it more, as with ROCE_QEMU=\"-m 16G\"");
	if (console_has(dir, unwritten))
		return fail(err, "cannot write the VM's results; is the disk full?");
	if (show_console(dir, !state_dir_has(dir, "outcome")))
		return fail(err, "the VM's kernel reported a fault");
	return state_dir_has(dir, "outcome") ? 0 : fail(err, "the VM did not finish the run");
}

void run_in_vm(const struct lab *lab, const char *name, const char *directory,
	       progress_reporter progress, struct outcome *outcome)
{
	char *lab_path, *outcome_path;
	struct error err;
	struct state_dir dir;

	*outcome = (struct outcome){ .refused_profile = NONE };
	if (check_memory(lab, &outcome->error) ||
	    state_dir_claim(&dir, name, CLAIM_ANY, &outcome->error))
		return;

	lab_path = state_dir_path(&dir, "lab");
	outcome_path = state_dir_path(&dir, "outcome");
	if (lab_save(lab, lab_path, &err) || boot(&dir, lab, directory, progress, &err) ||
	    outcome_restore(outcome, outcome_path, &err))
		outcome->error = err;
	free(outcome_path);
	free(lab_path);
	lab_tear_down(&dir);
}
