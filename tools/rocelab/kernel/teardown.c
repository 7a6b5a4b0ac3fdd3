// SPDX-License-Identifier: GPL-2.0
/* Taking a lab down. It needs only the state directory, so it can follow a kill at any point. */

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernel/healthd.h"
#include "kernel/host_files.h"
#include "kernel/isolated_hosts.h"
#include "kernel/rxe_hosts.h"
#include "kernel/teardown.h"
#include "kernel/undo_log.h"
#include "sys/fib_rules.h"
#include "sys/fs.h"
#include "sys/lab_netns.h"
#include "sys/process.h"

#define POLL_NS (10 * MILLISECOND_NS)

static void stop_holder(const struct state_dir *dir, const char *file)
{
	const int tries = 1000;
	pid_t pid;

	for (int i = 0; i < tries && (pid = state_dir_holder(dir, file)) > 1; i++) {
		kill(-pid, i < tries / 2 ? SIGTERM : SIGKILL);
		sleep_ns(POLL_NS);
	}
}

/* Soft-RoCE cannot be removed under a program that has it open. */
static void kill_programs(const struct state_dir *dir)
{
	char *hosts = state_dir_path(dir, HOSTS_FILE);

	if (state_dir_has(dir, HOSTS_FILE))
		process_kill_with(HOSTS_VARIABLE, hosts);
	free(hosts);
}

/* A lab's rules and moved devices belong to the namespace from which it was built. */
static bool is_at_home(const struct state_dir *dir)
{
	char text[32] = "";

	if (dir->slot < 0 && !state_dir_has(dir, UNDO_LOG_FILE))
		return true;
	return readlinkat(dir->lock, "home", text, sizeof(text) - 1) < 0 ||
	       strtoull(text, NULL, 10) == netns_identity(NULL);
}

static int keep(struct state_dir *dir, const struct error *err)
{
	fprintf(stderr, "rocelab: %s is not down: %s\n", dir->name, err->text);
	state_dir_close(dir);
	return -1;
}

static int keep_half_down(struct state_dir *dir, const struct error *err)
{
	unlinkat(dir->lock, PERSISTENT_SUMMARY, 0);
	keep(dir, err);
	fputs("rocelab: fix that, and run \"rocelab down\" again\n", stderr);
	return -1;
}

int lab_tear_down(struct state_dir *dir)
{
	struct error err = {
		"it was built from another network namespace; take it down from there"
	};
	int root;

	if (!is_at_home(dir))
		return keep(dir, &err);
	stop_holder(dir, VM_FILE);
	stop_holder(dir, DAEMON_FILE);
	health_stop(dir);
	kill_programs(dir);
	if (lab_is_isolated(dir))
		isolated_remove(dir);
	if ((dir->slot >= 0 && hosts_remove(dir, &err)) || undo_log_roll_back(dir, &err))
		return keep_half_down(dir, &err);
	lab_netns_remove_all(dir->name);

	root = state_root_lock();
	if (dir->slot >= 0 && slots_in_use() == BIT(dir->slot) && rules_restore(&err)) {
		close(root);
		return keep_half_down(dir, &err);
	}
	remove_tree(dir->path);
	close(root);
	state_dir_close(dir);
	return 0;
}
