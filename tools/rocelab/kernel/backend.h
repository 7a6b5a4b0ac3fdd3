/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_KERNEL_BACKEND_H
#define ROCELAB_KERNEL_BACKEND_H

#include "kernel/fabric.h"
#include "run/run.h"
#include "sys/control_socket.h"
#include "sys/cpu_meter.h"
#include "sys/machine_speed.h"

/* What a lab does in place of its own traffic. */
struct programs {
	char *const *command; /* NULL for a lab that stays up */
	int listener; /* the control socket */
	control_answer answer; /* its data is the run */
};

/* A run on the real modules, in real time. */
struct kernel_run {
	struct run run;
	struct backend_ops ops;
	const struct programs *programs; /* or NULL */
	struct fabric fabric;
	struct loop loop;
	struct waiter alarm;
	int *inject_fds; /* by node; hosts that share a namespace all use the first. 0 is none. */

	struct speed speed;
	struct cpu_meter cpu;
	uint64_t drops_before, pressure_before; /* the machine's counts at the start */
};

extern const struct nic_ops packet_io_ops;
extern const struct engine_ops verbs_engine, programs_engine;
extern const struct part_ops pause_events_part, taps_part, health_part;
extern const struct part_ops arrivals_part, link_events_part, command_part;

/* The steps of a run. The caller closes the fabric, whatever fails. */
void kernel_run_init(struct kernel_run *kernel, const struct lab *lab,
		     const struct programs *programs, struct outcome *outcome);
int kernel_build(struct kernel_run *kernel, struct state_dir *dir, enum isolate isolate,
		 struct error *err);
int kernel_execute(struct kernel_run *kernel, struct error *err);

/* Build the lab, run it and take it down. A failure is in the outcome. */
void run_in_kernel(const struct lab *lab, const char *name, const char *directory,
		   progress_reporter progress, struct outcome *outcome);

static inline struct kernel_run *kernel_of(const struct run *run)
{
	return owner_of(run, struct kernel_run, run);
}

/* The kernel stamps packets and events by the calendar. */
static inline uint64_t model_ns_of_wall(const struct run *run, uint64_t wall_ns)
{
	return run_model_ns(run, wall_ns - (wall_now_ns() - now_ns()));
}

#endif /* ROCELAB_KERNEL_BACKEND_H */
