// SPDX-License-Identifier: GPL-2.0
/* The command of "rocelab run LAB -- COMMAND". The run lasts as long as it does. */

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/backend.h"
#include "sys/fs.h"
#include "sys/process.h"

struct command {
	struct run *run;
	struct timer start;
	struct waiter end;
	pid_t pid;
	int pidfd;
};

/* A script's "rocelab" is this one, and means this lab. What lies beside it hides nothing. */
static int set_environment(const struct run *run, struct error *err)
{
	const struct state_dir *dir = kernel_of(run)->fabric.dir;
	char *self = own_path(), *bin = state_dir_path(dir, "bin"), *path;
	int ret = 0;

	if (mkdirat(dir->lock, "bin", 0755) || symlinkat(self, dir->lock, "bin/rocelab"))
		ret = fail(err, "cannot make %s: %s", bin, strerror(errno));
	path = formatted("%s:%s:%s", bin, getenv("PATH") ?: "/usr/bin:/bin", dirname(self));
	setenv("PATH", path, true);
	setenv("ROCELAB_LAB", dir->name, true);
	setenv("ROCELAB_DILATION", unit_exact(UNIT_NUMBER, run->outcome->dilation).text, true);
	free(path);
	free(bin);
	free(self);
	return ret;
}

/* It is left for close_command() to reap, so that its number stays its own until then. */
static int on_end(struct waiter *waiter, struct error *err)
{
	struct command *command = owner_of(waiter, struct command, end);
	siginfo_t info = {};

	if (waitid(P_PID, command->pid, &info, WEXITED | WNOWAIT))
		return fail(err, "cannot wait for the command: %s", strerror(errno));
	command->run->outcome->programs.status =
		info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
	command->run->backend->stop(command->run);
	return 0;
}

static int on_start(struct timer *timer, struct error *err)
{
	struct command *command = owner_of(timer, struct command, start);
	struct kernel_run *kernel = kernel_of(command->run);

	if (set_environment(command->run, err))
		return -1;
	command->pid =
		process_start((const char *const *)kernel->programs->command, -1, CHILD_OF_USER);
	if (command->pid > 0)
		command->pidfd = (int)syscall(SYS_pidfd_open, command->pid, 0);
	if (command->pidfd < 0)
		return fail(err, "cannot start the command: %s", strerror(errno));
	return loop_watch(&kernel->loop, command->pidfd, EPOLLIN, &command->end, err);
}

static void *open_command(struct run *run, struct error *err)
{
	struct command *command = checked(malloc(sizeof(*command)));

	*command = (struct command){
		.run = run, .start.expire = on_start, .end.ready = on_end, .pidfd = -1
	};
	return command;
}

static void begin(void *part)
{
	struct command *command = part;

	run_add_timer(command->run, &command->start, command->run->start_ns);
}

/* What it has left in the background ends too. */
static void close_command(void *part)
{
	struct command *command = part;

	if (command->pid > 0)
		process_stop_gently(command->pid);
	if (command->pidfd >= 0)
		close(command->pidfd);
	free(command);
}

const struct part_ops command_part = {
	.open = open_command,
	.begin = begin,
	.close = close_command,
};
