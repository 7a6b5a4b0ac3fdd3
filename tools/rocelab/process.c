// SPDX-License-Identifier: GPL-2.0
/* Other programs. */

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process.h"
#include "site.h"

pid_t process_start(const char *const *argv, int output, enum child kind)
{
	pid_t pid;

	fflush(NULL);
	pid = fork();
	if (pid)
		return pid;

	signal(SIGPIPE, SIG_DFL);
	if (kind == CHILD_FOLLOWS)
		prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (output >= 0)
		dup2(output, STDOUT_FILENO);
	if (kind == CHILD_STAYS) {
		setsid();
		dup2(output, STDERR_FILENO);
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	}
	execvp(*argv, (char *const *)argv);
	fprintf(stderr, "rocelab: cannot run %s: %s\n", *argv, strerror(errno));
	_exit(127);
}

int process_wait(pid_t pid)
{
	int status;

	if (pid < 0)
		return -1;
	do {
		if (interrupted)
			kill(pid, SIGTERM);
		if (waitpid(pid, &status, 0) == pid)
			return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
	} while (errno == EINTR);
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

void process_kill_with(const char *variable, const char *value)
{
	char *entry = formatted("%s=%s", variable, value);
	glob_t found = {};

	glob("/proc/[0-9]*/environ", GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		pid_t pid = (pid_t)strtol(found.gl_pathv[i] + strlen("/proc/"), NULL, 10);

		if (pid != getpid() && has_entry(found.gl_pathv[i], entry))
			kill(pid, SIGKILL);
	}
	globfree(&found);
	free(entry);
}
