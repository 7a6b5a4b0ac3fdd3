// SPDX-License-Identifier: GPL-2.0
/* Other programs. */

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/process.h"
#include "sys/signals.h"

/* In the environment of a child that follows us, and so of all that it starts. */
#define FAMILY "ROCELAB_FAMILY"

#define POLL_NS (10 * MILLISECOND_NS)
#define PATIENCE_NS (2 * SECOND_NS)
#define CLEAN_UP_NS (10 * SECOND_NS)

static size_t signal_those_with(const char *variable, const char *value, int number);

/* Process numbers come again, so a time goes with them. */
static uint64_t first_start_ns;

static char *family_of(pid_t child)
{
	return formatted("%" PRIu64 ".%d", first_start_ns, child);
}

static int stop_signal(void)
{
	return signal_was_ignored(SIGTERM) ? SIGKILL : SIGTERM;
}

pid_t process_start(const char *const *argv, int output, enum child kind)
{
	pid_t pid;

	fflush(NULL);
	first_start_ns = first_start_ns ?: now_ns();
	pid = fork();
	if (pid)
		return pid;

	if (kind == CHILD_FOLLOWS)
		signals_shield();
	else
		signals_restore();
	if (kind != CHILD_STAYS) {
		setenv(FAMILY, family_of(getpid()), true);
		prctl(PR_SET_PDEATHSIG, stop_signal());
	}
	if (output >= 0)
		dup2(output, STDOUT_FILENO);
	if (kind == CHILD_STAYS) {
		setsid();
		signal(SIGTERM, SIG_DFL);
		dup2(output, STDERR_FILENO);
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	}
	execvp(*argv, (char *const *)argv);
	fprintf(stderr, "rocelab: cannot run %s: %s\n", *argv, strerror(errno));
	_exit(127);
}

/* Signal a child and all that it has started. Those that are left get @again at each look. */
static void stop_family(pid_t pid, uint64_t patience_ns, int again)
{
	uint64_t deadline_ns = now_ns() + patience_ns;
	char *family = family_of(pid);
	bool reaped = waitpid(pid, NULL, WNOHANG);

	if (!reaped && !process_has(pid, FAMILY, family))
		kill(pid, stop_signal());
	signal_those_with(FAMILY, family, stop_signal());
	while (now_ns() < deadline_ns) {
		reaped = reaped || waitpid(pid, NULL, WNOHANG);
		if (reaped && !signal_those_with(FAMILY, family, again))
			break;
		sleep_ns(POLL_NS);
	}
	signal_those_with(FAMILY, family, SIGKILL);
	if (!reaped && !kill(pid, SIGKILL))
		waitpid(pid, NULL, 0);
	free(family);
}

/* A script that is ended leaves its compilers running. They get time to remove half-made files. */
void process_stop(pid_t pid)
{
	stop_family(pid, PATIENCE_NS, stop_signal());
}

static bool has_ended(pid_t pid)
{
	siginfo_t info = {};

	return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

void process_stop_gently(pid_t pid)
{
	uint64_t deadline_ns = now_ns() + CLEAN_UP_NS;

	/* The terminal has sent Ctrl-C to it too, and it may be cleaning up already. */
	while (interrupted == SIGINT && !has_ended(pid) && now_ns() < deadline_ns)
		sleep_ns(POLL_NS);
	stop_family(pid, CLEAN_UP_NS, 0);
}

int process_wait(pid_t pid)
{
	int status;

	if (pid < 0)
		return -1;
	while (!interrupted) {
		if (waitpid(pid, &status, 0) == pid)
			return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
		if (errno != EINTR)
			return -1;
	}
	process_stop(pid);
	return -1;
}

int process_run(const char *const *argv)
{
	return process_wait(process_start(argv, -1, CHILD_FOLLOWS));
}

static bool has_entry(const char *path, const char *wanted)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *entry = NULL;
	size_t size;

	while (file && !found && getdelim(&entry, &size, '\0', file) > 0)
		found = !strcmp(entry, wanted);
	free(entry);
	if (file)
		fclose(file);
	return found;
}

bool process_has(pid_t pid, const char *variable, const char *value)
{
	char *path = formatted("/proc/%d/environ", pid),
	     *entry = formatted("%s=%s", variable, value);
	bool found = has_entry(path, entry);

	free(entry);
	free(path);
	return found;
}

size_t process_list(const char *path, pid_t **pids)
{
	DIR *directory = opendir(path);
	size_t count = 0;

	*pids = NULL;
	for (const struct dirent *entry; directory && (entry = readdir(directory));)
		if (isdigit((unsigned char)*entry->d_name))
			APPEND(*pids, count, (pid_t)strtol(entry->d_name, NULL, 10));
	if (directory)
		closedir(directory);
	return count;
}

/* Return how many there are. */
static size_t signal_those_with(const char *variable, const char *value, int number)
{
	pid_t *pids;
	size_t all = process_list("/proc", &pids), count = 0;

	for (size_t i = 0; i < all; i++)
		if (pids[i] != getpid() && process_has(pids[i], variable, value))
			count += !kill(pids[i], number);
	free(pids);
	return count;
}

void process_close_inherited(void)
{
	pid_t *fds;
	size_t count = process_list("/proc/self/fd", &fds);

	for (size_t i = 0; i < count; i++)
		if (fds[i] > STDERR_FILENO && !(fcntl(fds[i], F_GETFD) & FD_CLOEXEC))
			close(fds[i]);
	free(fds);
}

void process_kill_with(const char *variable, const char *value)
{
	signal_those_with(variable, value, SIGKILL);
}
