/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_TASK_METER_H
#define ROCELAB_TASK_METER_H

#include "lib/base/util.h"

/* How the threads that a lab's programs depend on fare with the CPUs. */

struct task;

struct task_meter {
	const char *variable, *value; /* in the environment of the lab's programs */
	struct task *tasks;
	size_t count;
	long last_pid;
	uint64_t next_scan_ns;
};

/* Since the last reading, of the worst thread of each kind. */
struct task_load {
	uint64_t worker_ns; /* a thread of the kernel that may run Soft-RoCE ran, or waited to */
	uint64_t wait_ns, waits; /* a program waited for a CPU */
};

struct task_load task_meter_read(struct task_meter *meter);
void task_meter_close(struct task_meter *meter);

#endif /* ROCELAB_TASK_METER_H */
