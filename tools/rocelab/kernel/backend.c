// SPDX-License-Identifier: GPL-2.0
/* The kernel backend: a fabric of namespaces and wires, read by netlink, on an epoll loop. */

#include <net/ethernet.h>
#include <netpacket/packet.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "kernel/backend.h"
#include "kernel/dilation_choice.h"
#include "kernel/rxe_hosts.h"
#include "kernel/teardown.h"
#include "sys/memory.h"

/* Between the end of the set-up and the first flow, for the kernel to finish with it. */
#define START_DELAY_NS (100 * MILLISECOND_NS)

static uint64_t read_clock(const struct run *run)
{
	return now_ns();
}

static uint64_t start(struct run *run)
{
	struct kernel_run *kernel = kernel_of(run);

	kernel->drops_before = backlog_drops();
	kernel->pressure_before = memory_pressure() - memory_is_under_pressure();
	return now_ns() + (run->is_endless ? 0 : START_DELAY_NS);
}

static void *open_machine(struct run *run, struct error *err)
{
	return kernel_of(run);
}

static int measure_machine(void *part, struct error *err)
{
	struct kernel_run *kernel = part;
	struct outcome *outcome = kernel->run.outcome;

	outcome->memory_pressure = memory_pressure() - kernel->pressure_before;
	outcome->unmodelled_drops = backlog_drops() - kernel->drops_before;
	return 0;
}

static const struct part_ops machine_part = {
	.open = open_machine,
	.measure = measure_machine,
};

static int on_alarm(struct waiter *waiter, struct error *err)
{
	return run_on_alarm(&owner_of(waiter, struct kernel_run, alarm)->run, err);
}

static void set_alarm(struct run *run, uint64_t due_ns)
{
	kernel_of(run)->alarm.due_ns = due_ns;
}

static int loop(struct run *run, uint64_t *stopped_ns, struct error *err)
{
	struct kernel_run *kernel = kernel_of(run);
	struct outcome *outcome = run->outcome;
	int ret;

	loop_add_timer(&kernel->loop, &kernel->alarm);
	cpu_meter_init(&kernel->cpu, &kernel->loop);
	ret = loop_run(&kernel->loop, err);
	*stopped_ns = now_ns();
	cpu_meter_close(&kernel->cpu);
	if (ret)
		return -1;

	outcome->real_run_ns = *stopped_ns - MIN(*stopped_ns, run->start_ns);
	outcome->busiest_cpu = cpu_meter_share(&kernel->cpu);
	return 0;
}

static void stop(struct run *run)
{
	kernel_of(run)->loop.done = true;
}

static void set_busy(struct run *run, bool busy)
{
	(busy ? cpu_meter_start : cpu_meter_stop)(&kernel_of(run)->cpu);
}

static struct netns_handle *netns_of(struct run *run, uint32_t port)
{
	return fabric_port_netns(&kernel_of(run)->fabric, port);
}

static unsigned int ifindex_of(const struct run *run, uint32_t port)
{
	return kernel_of(run)->fabric.ifindexes[port];
}

static int read_settings(struct run *run, uint32_t port, struct settings *settings,
			 struct error *err)
{
	return qdisc_get_settings(&netns_of(run, port)->route, ifindex_of(run, port), settings,
				  err);
}

static int read_port(struct run *run, uint32_t port, struct counters *of_port,
		     struct counters *of_queues, struct error *err)
{
	return qdisc_get_totals(&netns_of(run, port)->route, ifindex_of(run, port), of_port,
				of_queues, err);
}

static int read_wire(struct run *run, uint32_t port, struct wire_counters *counters,
		     struct error *err)
{
	return wire_get_counters(&netns_of(run, port)->route, ifindex_of(run, port), counters, err);
}

static int read_switch(struct run *run, uint32_t node, struct counters *counters, struct error *err)
{
	return switch_get_totals(&kernel_of(run)->fabric.namespaces[node].generic, counters, err);
}

static int set_carrier(struct run *run, uint32_t port, bool on, struct error *err)
{
	return rtnl_set_carrier(netns_of(run, port)->sock, ifindex_of(run, port), on, err);
}

static int change_wire(struct run *run, uint32_t port, const struct values *settings,
		       struct error *err)
{
	return wire_change(&netns_of(run, port)->route, ifindex_of(run, port), settings, err);
}

/* Programs may set a device down at any moment. Its event then brings another try. */
static int reroute(struct run *run, const unsigned int *down, struct error *err)
{
	struct kernel_run *kernel = kernel_of(run);
	int ret = fabric_reroute(&kernel->fabric, down, err);

	if (!kernel->programs)
		return ret;
	run->outcome->programs.reroute_error = ret ? *err : (struct error){};
	return 0;
}

/* Closing a packet socket is slow, so a namespace gets one only when it needs it. */
static int inject_fd_of(struct kernel_run *kernel, uint32_t host)
{
	int *fd = &kernel->inject_fds[fabric_has_own_netns(&kernel->fabric, host) ? host : 0];
	struct error ignored;
	const int on = 1;

	if (*fd <= 0) {
		*fd = fabric_packet_socket_in(&kernel->fabric, fabric_netns(&kernel->fabric, host),
					      &ignored);
		setsockopt(*fd, SOL_PACKET, PACKET_QDISC_BYPASS, &on, sizeof(on));
	}
	return *fd;
}

static bool inject(struct run *run, uint32_t port, const void *frame, size_t bytes)
{
	const struct sockaddr_ll to = { .sll_family = AF_PACKET,
					.sll_protocol =
						((const struct ether_header *)frame)->ether_type,
					.sll_ifindex = (int)ifindex_of(run, port) };

	return sendto(inject_fd_of(kernel_of(run), lab_port(run->lab, port)->node), frame, bytes, 0,
		      (const struct sockaddr *)&to, sizeof(to)) > 0;
}

static const struct part_ops *const traffic_parts[] = { &machine_part, &pause_events_part,
							&taps_part, &health_part, NULL };
static const struct part_ops *const command_parts[] = { &machine_part,	&pause_events_part,
							&taps_part,	&health_part,
							&arrivals_part, &link_events_part,
							&command_part,	NULL };
static const struct part_ops *const endless_parts[] = { &machine_part, &arrivals_part,
							&link_events_part, NULL };

static const struct backend_ops kernel_ops = {
	.nic = &packet_io_ops,
	.parts = traffic_parts,
	.now_ns = read_clock,
	.start = start,
	.set_alarm = set_alarm,
	.loop = loop,
	.stop = stop,
	.set_busy = set_busy,
	.read_settings = read_settings,
	.read_port = read_port,
	.read_wire = read_wire,
	.read_switch = read_switch,
	.set_carrier = set_carrier,
	.change_wire = change_wire,
	.reroute = reroute,
	.inject = inject,
};

void kernel_run_init(struct kernel_run *kernel, const struct lab *lab,
		     const struct programs *programs, struct outcome *outcome)
{
	*kernel = (struct kernel_run){
		.run = { .lab = lab, .backend = &kernel->ops, .outcome = outcome },
		.ops = kernel_ops,
		.programs = programs,
		.alarm.ready = on_alarm,
	};
	kernel->run.engine = lab->options.engine == ENGINE_VERBS ? &verbs_engine : &packet_engine;
	outcome_init(outcome, lab);
	if (!programs)
		return;

	kernel->run.engine = &programs_engine;
	kernel->run.is_endless = !programs->command;
	kernel->ops.parts = programs->command ? command_parts : endless_parts;
	outcome->programs.present = true;
}

static uint64_t free_memory(void)
{
	struct sysinfo info = {};

	sysinfo(&info);
	return (uint64_t)info.freeram * info.mem_unit;
}

/* After fabric_check(), and with the dilation in the outcome. */
int kernel_build(struct kernel_run *kernel, struct state_dir *dir, enum isolate isolate,
		 struct error *err)
{
	struct outcome *outcome = kernel->run.outcome;
	uint64_t start_ns = now_ns(), memory = free_memory();

	if ((kernel->run.engine != &packet_engine &&
	     hosts_prepare(&kernel->fabric, dir, isolate, err)) ||
	    fabric_build(&kernel->fabric, dir, outcome->dilation, err))
		return -1;
	if (kernel->fabric.kept_ports && !kernel->run.is_endless)
		return fail(
			err,
			"a run reports on ports of its own; delete that port, or use \"rocelab up\"");
	outcome->real_setup_ns = now_ns() - start_ns;
	outcome->memory_bytes = memory - MIN(memory, free_memory());
	return 0;
}

int kernel_execute(struct kernel_run *kernel, struct error *err)
{
	struct run *run = &kernel->run;
	bool failed;

	run->routing = &kernel->fabric.routing;
	run->first_address = fabric_first_address(&kernel->fabric);
	run->link_cost_ns = speed_link_ns(&kernel->speed);
	run->sample_cost_ns = SAMPLE_COST * kernel->speed.packet_ns;
	kernel->inject_fds = checked(calloc(run->lab->node_count, sizeof(*kernel->inject_fds)));

	/* Making it when the fault is due would make that late. */
	for (size_t i = 0; i < run->lab->fault_count; i++)
		if (run->lab->nodes[run->lab->faults[i].node].is_host)
			inject_fd_of(kernel, run->lab->faults[i].node);

	failed = loop_open(&kernel->loop, err) || run_execute(run, err);
	loop_close(&kernel->loop);
	for (size_t node = 0; node < run->lab->node_count; node++)
		if (kernel->inject_fds[node] > 0)
			close(kernel->inject_fds[node]);
	free(kernel->inject_fds);
	return -failed;
}

void run_in_kernel(const struct lab *lab, const char *name, const char *directory,
		   progress_reporter progress, struct outcome *outcome)
{
	struct state_dir dir = { .lock = -1 };
	struct kernel_run kernel;
	struct error err;

	kernel_run_init(&kernel, lab, NULL, outcome);
	kernel.run.directory = directory;
	kernel.run.progress = progress;
	prctl(PR_SET_TIMERSLACK, 1);
	if (fabric_check(&kernel.fabric, lab, &err) ||
	    dilation_choose(lab, false, &outcome->dilation, &err) ||
	    speed_measure(&kernel.speed, &err) || state_dir_claim(&dir, name, CLAIM_ANY, &err) ||
	    kernel_build(&kernel, &dir, ISOLATE_OFF, &err) || kernel_execute(&kernel, &err))
		outcome->error = err;

	outcome->refused_profile = kernel.fabric.refused_profile;
	fabric_close(&kernel.fabric);
	if (dir.lock >= 0)
		lab_tear_down(&dir);
}
