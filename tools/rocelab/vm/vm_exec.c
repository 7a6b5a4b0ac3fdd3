// SPDX-License-Identifier: GPL-2.0
/*
 * A lab that stays up in a VM. Commands reach it through a shared directory, where
 * scripts/guest/agent.sh looks for them; so the VM needs no network and no server.
 *
 *	share/N/request		the directory and the arguments, each ending with a NUL
 *	share/N/out, err	what it prints
 *	share/N/status		its exit status, when it has one
 *	share/N/stop		asks for its end
 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/fs.h"
#include "sys/process.h"
#include "vm/vm.h"

#define POLL_NS (50 * MILLISECOND_NS)

bool lab_is_in_vm(const struct state_dir *dir)
{
	return state_dir_has(dir, VM_FILE);
}

/* Pass on what has been added to a file. */
static void relay(int fd, FILE *to)
{
	char buffer[4096];

	for (ssize_t len; (len = read(fd, buffer, sizeof(buffer))) > 0;)
		fwrite(buffer, 1, len, to);
	fflush(to);
}

static int await_agent(const struct state_dir *dir, int log, struct error *err)
{
	while (!state_dir_has(dir, "share/ready")) {
		relay(log, stderr);
		if (interrupted || !state_dir_holder(dir, VM_FILE))
			return fail(err, interrupted ? "interrupted" : "cannot start the VM");
		sleep_ns(POLL_NS);
	}
	return 0;
}

int vm_start(const struct state_dir *dir, const struct lab *lab, struct error *err)
{
	char *vm = data_path("scripts/vm"), *agent = data_path("scripts/guest/agent.sh");
	char *share = state_dir_path(dir, "share"), *memory = vm_memory_for_programs(lab);
	int log = openat(dir->lock, "log", O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
	int reader = openat(dir->lock, "log", O_RDONLY | O_CLOEXEC);
	int lock = openat(dir->lock, VM_FILE, O_CREAT | O_WRONLY, 0600), ret = 0;
	pid_t pid;

	if (log < 0 || lock < 0 || flock(lock, LOCK_EX) || mkdir(share, 0700)) {
		ret = fail(err, "cannot write to %s: %s", dir->path, strerror(errno));
	} else {
		setenv("TMPDIR", dir->path, true);
		pid = process_start((const char *[]){ vm, "--clock", "paced", "--memory", memory,
						      "--share", share, "--rdma", "bash", agent,
						      NULL },
				    log, CHILD_STAYS);
		/* Without its number, nobody could end it later. */
		if (pid > 0 && dprintf(lock, "%d\n", pid) < 0) {
			ret = fail(err, "cannot write to %s: %s", dir->path, strerror(errno));
			kill(pid, SIGKILL);
			kill(-pid, SIGKILL);
		}
	}
	close(lock);
	close(log);
	ret = ret ?: await_agent(dir, reader, err);
	close(reader);
	free(memory);
	free(share);
	free(agent);
	free(vm);
	return ret;
}

/* The agent may look at any moment, so the request appears whole. */
static int post_request(int job, const char *const *arguments)
{
	char *self = own_path(), *here = get_current_dir_name();
	int fd = openat(job, "draft", O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
	bool failed = dprintf(fd, "%s%c%s%c", here ?: "/", 0, self, 0) < 0;

	for (; *arguments; arguments++)
		failed |= dprintf(fd, "%s%c", *arguments, 0) < 0;
	close(fd);
	free(here);
	free(self);
	return failed ? -1 : renameat(job, "draft", job, "request");
}

static int follow(const struct state_dir *dir, int job, int out, int errors, struct error *err)
{
	char status[8] = "";
	int fd;

	while ((fd = openat(job, "status", O_RDONLY | O_CLOEXEC)) < 0 &&
	       state_dir_holder(dir, VM_FILE)) {
		if (interrupted)
			mknodat(job, "stop", S_IFREG | 0600, 0);
		relay(out, stdout);
		relay(errors, stderr);
		sleep_ns(POLL_NS);
	}
	relay(out, stdout);
	relay(errors, stderr);
	if (fd < 0 || read(fd, status, sizeof(status) - 1) <= 0)
		error_set(err, "the VM of the lab %s has ended; take the lab down", dir->name);
	close(fd);
	return *status ? (int)strtol(status, NULL, 10) : -1;
}

int vm_rocelab(const struct state_dir *dir, const char *const *arguments, struct error *err)
{
	char *path = state_dir_path(dir, "share/XXXXXX");
	int job = mkdtemp(path) ? open(path, O_DIRECTORY | O_CLOEXEC) : -1;
	int out = openat(job, "out", O_CREAT | O_RDONLY | O_CLOEXEC, 0600);
	int errors = openat(job, "err", O_CREAT | O_RDONLY | O_CLOEXEC, 0600), status;

	if (out < 0 || errors < 0 || post_request(job, arguments))
		status = fail(err, "cannot write to %s: %s", dir->path, strerror(errno));
	else
		status = follow(dir, job, out, errors, err);
	close(errors);
	close(out);
	close(job);
	remove_tree(path);
	free(path);
	return status;
}
