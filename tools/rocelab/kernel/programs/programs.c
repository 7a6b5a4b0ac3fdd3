// SPDX-License-Identifier: GPL-2.0
/*
 * A lab for other people's programs. It is a run without flows, whose loop keeps up the faults,
 * follows the links, watches the hosts and answers rocelab's other commands. The run ends with
 * its command. For a lab that stays up it is a daemon, which "rocelab down" ends.
 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "kernel/dilation_choice.h"
#include "kernel/healthd.h"
#include "kernel/host_files.h"
#include "kernel/programs/programs.h"
#include "kernel/teardown.h"
#include "lib/kernel/proc.h"
#include "sys/process.h"
#include "sys/signals.h"

#define DAEMON_LOG "daemon.log"

/* A program that has lost its first packet, to a peer that was not ready, waits for so long. */
#define PATIENCE_NS (500 * MILLISECOND_NS)
/* What a queue pair of Soft-RoCE sends before it waits for an ACK. */
#define WINDOW_PACKETS 128
#define ROUND_TRIP_LINKS 16

/* A command is likely to keep a program busy on each host, and those must share the CPUs. */
static int choose_dilation(const struct lab *lab, bool for_command, uint64_t *factor,
			   struct error *err)
{
	double crowding = (double)lab->host_count / get_nprocs();

	if (dilation_choose(lab, true, factor, err))
		return -1;
	if (for_command && crowding > 1 && !lab->options.dilation && !lab_reaches_outside(lab))
		*factor = dilation_at_least(lab, (double)*factor * crowding);
	return 0;
}

/* It must still outlast a full window from each host, at the slowest link. */
static void cut_default_timeout(struct lab *lab, struct outcome *outcome)
{
	double bytes = (double)WINDOW_PACKETS * lab->host_count * lab_largest_packet(lab);
	uint64_t timeout_ns = PATIENCE_NS / outcome->dilation;

	for (const struct lab_link *link = lab->links; link < lab->links + lab->link_count; link++)
		timeout_ns = MAX(timeout_ns, (uint64_t)bytes_ns(bytes, link->bps) +
						     ROUND_TRIP_LINKS * link->delay_ns);
	if (lab->options.timeout_is_given || timeout_ns >= lab->options.timeout_ns)
		return;
	lab->options.timeout_ns = timeout_ns;
	outcome->programs.timeout_is_cut = true;
}

static int build(struct kernel_run *kernel, struct lab *lab, struct programs *programs,
		 const char *name, struct state_dir *dir, struct error *err)
{
	enum isolate isolate = lab->options.isolate;

	/* Scripts that were written for "up" count on the machine's namespace. */
	if (!programs->command && isolate == ISOLATE_AUTO)
		isolate = ISOLATE_OFF;
	if (fabric_check(&kernel->fabric, lab, err) ||
	    choose_dilation(lab, programs->command, &kernel->run.outcome->dilation, err) ||
	    (programs->command && speed_measure(&kernel->speed, err)) ||
	    state_dir_claim(dir, name, programs->command ? CLAIM_ANY : CLAIM_EXACT, err) ||
	    kernel_build(kernel, dir, isolate, err))
		return -1;
	cut_default_timeout(lab, kernel->run.outcome);
	programs->listener = control_listen(dir, err);
	return programs->listener < 0 ? -1 : 0;
}

static void finish(struct kernel_run *kernel, struct programs *programs)
{
	if (programs->listener >= 0)
		close(programs->listener);
	fabric_close(&kernel->fabric);
}

void run_command_in_kernel(struct lab *lab, const char *name, const char *directory,
			   char *const *command, control_answer answer, struct outcome *outcome)
{
	struct programs programs = { .command = command, .listener = -1, .answer = answer };
	struct state_dir dir = { .lock = -1 };
	struct kernel_run kernel;
	struct error err;

	kernel_run_init(&kernel, lab, &programs, outcome);
	kernel.run.directory = directory;
	if (build(&kernel, lab, &programs, name, &dir, &err) ||
	    host_files_write(&kernel.fabric, COMMAND_SUMMARY, &err) ||
	    kernel_execute(&kernel, &err))
		outcome->error = err;

	lab->options.isolate =
		kernel.fabric.hosts_kind == HOSTS_ISOLATED ? ISOLATE_ON : ISOLATE_OFF;
	outcome->refused_profile = kernel.fabric.refused_profile;
	finish(&kernel, &programs);
	if (dir.lock >= 0)
		lab_tear_down(&dir);
}

/* It lets go of the directory's lock, which says that the lab is still being built. */
static _Noreturn void be_daemon(struct kernel_run *kernel, struct state_dir *dir, int log)
{
	int unlocked = openat(dir->lock, ".", O_DIRECTORY | O_CLOEXEC);
	struct error err;

	setsid();
	signals_restore();
	signal(SIGTERM, SIG_DFL);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	dup2(unlocked, dir->lock);
	(void)!chdir("/");

	if (kernel_execute(kernel, &err))
		fprintf(stderr, "%s\n", err.text);
	_exit(EXIT_FAILURE);
}

static int start_daemon(struct kernel_run *kernel, struct state_dir *dir, struct error *err)
{
	int log = openat(dir->lock, DAEMON_LOG, O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
	int held = openat(dir->lock, DAEMON_FILE, O_CREAT | O_WRONLY | O_CLOEXEC, 0600), ret = 0;
	pid_t pid = -1;

	fflush(NULL);
	if (log >= 0 && held >= 0 && !flock(held, LOCK_EX))
		pid = fork();
	/* Without its number, nobody could end it. */
	if (!pid && dprintf(held, "%d\n", getpid()) < 0)
		_exit(EXIT_FAILURE);
	if (!pid)
		be_daemon(kernel, dir, log);
	if (pid < 0)
		ret = fail(err, "cannot start the lab's daemon: %s", strerror(errno));
	close(held);
	close(log);
	return ret;
}

static void take_reason(char *line, void *err)
{
	error_set(err, "the lab's daemon has ended: %.*s", (int)strcspn(line, "\n"), line);
}

int lab_ask(const struct state_dir *dir, const char *const *words, FILE *out, struct error *err)
{
	int status = control_ask(dir, words, out, err);
	char *log = state_dir_path(dir, DAEMON_LOG);

	if (status < 0)
		each_line(log, take_reason, err);
	free(log);
	return status;
}

static int start_health(struct fabric *fabric, struct error *err)
{
	char *log = state_dir_path(fabric->dir, "routes.txt");
	bool failed = fabric->lab->options.health && health_start(fabric, log, true, err) < 0;

	free(log);
	return -failed;
}

int lab_bring_up(struct lab *lab, const char *name, control_answer answer, struct state_dir *dir,
		 struct error *err)
{
	struct programs programs = { .listener = -1, .answer = answer };
	struct kernel_run kernel;
	struct outcome outcome;
	bool failed;

	process_close_inherited();
	lab_drop_traffic(lab);
	kernel_run_init(&kernel, lab, &programs, &outcome);
	failed =
		build(&kernel, lab, &programs, name, dir, err) || start_health(&kernel.fabric, err);

	lab->fault_count = 0;
	failed = failed || start_daemon(&kernel, dir, err);
	if (programs.listener >= 0)
		close(programs.listener);
	programs.listener = -1;
	failed = failed || lab_ask(dir, (const char *[]){ "ready", NULL }, stdout, err) ||
		 host_files_write(&kernel.fabric, PERSISTENT_SUMMARY, err);

	lab_blame_profile(lab, kernel.fabric.refused_profile, err);
	finish(&kernel, &programs);
	outcome_free(&outcome);
	return -failed;
}
