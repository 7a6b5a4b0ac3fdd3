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

#include "health.h"
#include "places.h"
#include "process.h"
#include "tensors.h"
#include "vm.h"

/* A port's share of a namespace, a wire and a qdisc; a Soft-RoCE device; a flow's buffers. */
#define BASE_MB 384
#define PORT_KB 400
#define RDMA_HOST_KB 2048
#define VERBS_FLOW_PACKETS 1200

/* As QEMU takes it. A switch's buffer may all be in use, at several times its length. */
char *vm_memory(const struct lab *lab, bool with_rdma)
{
	uint64_t kb = BASE_MB * 1024ULL + lab_end_count(lab) * PORT_KB + lab->flow_count / 2,
		 queued = 0;

	for (size_t i = 0; i < lab->node_count; i++)
		queued += lab->nodes[i].settings.value[ROCE_A_SWITCH_BUFFER] / 1024;
	kb += MIN(3 * queued, 1024 * 1024);
	if (with_rdma)
		kb += lab->host_count * (uint64_t)RDMA_HOST_KB + tensors_largest_bytes(lab) / 1024 +
		      lab_connection_count(lab) * VERBS_FLOW_PACKETS * lab->is.payload / 1024;
	return formatted("%" PRIu64 "M", roundup(kb / 1024, 256));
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

/* The guest's half. */
int guest_run(const char *job, const char *directory)
{
	char *lab_path = formatted("%s/lab", job), *outcome_path = formatted("%s/outcome", job);
	struct outcome outcome = {};
	struct error err;
	struct lab lab;
	int ret = lab_restore(&lab, lab_path, &err);

	if (!ret) {
		run_here(&lab, "lab", directory, print_progress, &outcome);
		outcome.in_vm = true;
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

/* Return whether the guest's kernel reported a fault. */
static bool show_console(const struct site *site, bool anyway)
{
	FILE *console = site_fopen(site, "console", "re");
	bool fault = false;
	char line[512];

	while (console && fgets(line, sizeof(line), console)) {
		fault |= strstr(line, "WARNING:") || strstr(line, "BUG:") || strstr(line, "Oops") ||
			 strstr(line, "Out of memory");
		if (fault || anyway)
			fputs(line, stderr);
	}
	if (console)
		fclose(console);
	return fault;
}

static int boot(const struct site *site, const struct lab *lab, const char *directory,
		progress_reporter progress, struct error *err)
{
	char *script = data_path("scripts/lab-vm"), *self = own_path();
	char *memory = vm_memory(lab, lab->is.engine == ENGINE_VERBS);
	const char *engine = lab->is.engine == ENGINE_VERBS ? "verbs" : "packet";
	char *healthd = lab->is.health ? health_program() : NULL;
	int pipe_ends[2], status = -1;

	if (!pipe2(pipe_ends, O_CLOEXEC)) {
		pid_t pid =
			process_start((const char *[]){ script, self, site->directory, directory,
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
	if (status)
		return fail(err, "cannot start the VM");
	if (show_console(site, !site_has(site, "outcome")))
		return fail(err, "the VM's kernel reported a fault");
	return site_has(site, "outcome") ? 0 : fail(err, "the VM did not finish the run");
}

void run_in_vm(const struct lab *lab, const char *name, const char *directory,
	       progress_reporter progress, struct outcome *outcome)
{
	char *lab_path, *outcome_path;
	struct error err;
	struct site site;

	*outcome = (struct outcome){ .refused_profile = NONE };
	if (site_claim(&site, name, CLAIM_ANY, &outcome->error))
		return;

	lab_path = site_path(&site, "lab");
	outcome_path = site_path(&site, "outcome");
	if (lab_save(lab, lab_path, &err) || boot(&site, lab, directory, progress, &err) ||
	    outcome_restore(outcome, outcome_path, &err))
		outcome->error = err;
	free(outcome_path);
	free(lab_path);
	site_remove(&site);
}
