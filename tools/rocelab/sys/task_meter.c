// SPDX-License-Identifier: GPL-2.0
/*
 * The CPU's load says nothing of programs, which spin while they wait for completions. So this
 * reads the scheduler's own account of each thread: how long it has run, and waited to run.
 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/kernel/proc.h"
#include "sys/process.h"
#include "sys/task_meter.h"

/* Looking for new threads takes no more than this part of the time. */
#define SCAN_PART 50

struct task {
	pid_t id;
	int schedstat;
	bool is_worker;
	uint64_t run_ns, wait_ns, waits;
};

/* Return false if it has ended. */
static bool read_task(struct task *task)
{
	char text[96] = "", *at = text;

	if (pread(task->schedstat, text, sizeof(text) - 1, 0) <= 0)
		return false;
	task->run_ns = strtoull(at, &at, 10);
	task->wait_ns = strtoull(at, &at, 10);
	task->waits = strtoull(at, &at, 10);
	return true;
}

static bool is_known(const struct task_meter *meter, pid_t id)
{
	for (size_t i = 0; i < meter->count; i++)
		if (meter->tasks[i].id == id)
			return true;
	return false;
}

static void add_task(struct task_meter *meter, pid_t id, bool is_worker)
{
	char *path = formatted("/proc/%d/schedstat", id);
	struct task task = { .id = id,
			     .schedstat = open(path, O_RDONLY | O_CLOEXEC),
			     .is_worker = is_worker };

	free(path);
	if (read_task(&task))
		APPEND(meter->tasks, meter->count, task);
	else if (task.schedstat >= 0)
		close(task.schedstat);
}

static void add_threads(struct task_meter *meter, pid_t pid)
{
	char *path = formatted("/proc/%d/task", pid);
	pid_t *threads;
	size_t count = process_list(path, &threads);

	for (size_t i = 0; i < count; i++)
		if (!is_known(meter, threads[i]))
			add_task(meter, threads[i], false);
	free(threads);
	free(path);
}

/* Soft-RoCE runs in tasklets until Linux 6.4, and from then on in an unbound workqueue. */
static void take_name(char *name, void *is_worker)
{
	*(bool *)is_worker = !strncmp(name, "kworker/u", strlen("kworker/u")) ||
			     !strncmp(name, "ksoftirqd/", strlen("ksoftirqd/"));
}

static void consider(struct task_meter *meter, pid_t pid)
{
	char *path = formatted("/proc/%d/comm", pid);
	bool is_worker = false;

	each_line(path, take_name, &is_worker);
	if (is_worker && !is_known(meter, pid))
		add_task(meter, pid, true);
	else if (!is_worker && process_has(pid, meter->variable, meter->value))
		add_threads(meter, pid);
	free(path);
}

/* It is the last number of the line. */
static void take_last_pid(char *line, void *pid)
{
	*(long *)pid = strtol(strrchr(line, ' ') ?: line, NULL, 10);
}

static void scan_if_due(struct task_meter *meter)
{
	uint64_t start_ns = now_ns();
	long last_pid = -1;
	size_t count;
	pid_t *pids;

	if (start_ns < meter->next_scan_ns)
		return;
	each_line("/proc/loadavg", take_last_pid, &last_pid);
	if (last_pid == meter->last_pid && start_ns < meter->next_scan_ns + SECOND_NS)
		return;

	count = process_list("/proc", &pids);
	for (size_t i = 0; i < count; i++)
		consider(meter, pids[i]);
	free(pids);
	meter->last_pid = last_pid;
	meter->next_scan_ns = start_ns + MIN(SCAN_PART * (now_ns() - start_ns), SECOND_NS);
}

static void weigh(struct task_load *load, const struct task *before, const struct task *now)
{
	uint64_t wait_ns = now->wait_ns - before->wait_ns;

	if (now->is_worker) {
		load->worker_ns = MAX(load->worker_ns, now->run_ns - before->run_ns + wait_ns);
	} else if (wait_ns > load->wait_ns) {
		load->wait_ns = wait_ns;
		load->waits = now->waits - before->waits;
	}
}

struct task_load task_meter_read(struct task_meter *meter)
{
	struct task_load load = {};
	size_t kept = 0;

	for (size_t i = 0; i < meter->count; i++) {
		struct task now = meter->tasks[i];

		if (!read_task(&now)) {
			close(now.schedstat);
			continue;
		}
		weigh(&load, &meter->tasks[i], &now);
		meter->tasks[kept++] = now;
	}
	meter->count = kept;
	scan_if_due(meter);
	return load;
}

void task_meter_close(struct task_meter *meter)
{
	for (size_t i = 0; i < meter->count; i++)
		close(meter->tasks[i].schedstat);
	free(meter->tasks);
}
