// SPDX-License-Identifier: GPL-2.0
/* One run on any backend: open its parts, start the clock, wait for the last flow, and measure. */

#include <stdlib.h>

#include "model/dilate.h"
#include "run/capture.h"
#include "run/pauses.h"
#include "run/schedule.h"

struct session {
	struct run *run;
	struct timer stopper;
};

/* Ports of one profile have the same, so the first of them is asked. */
static int read_settings(struct run *run, struct error *err)
{
	for (uint32_t port = 0; port < lab_port_count(run->lab); port++) {
		struct settings *resolved =
			&run->outcome->resolved[lab_port(run->lab, port)->profile];

		if (resolved->port.present || !lab_port_is_here(run->lab, port))
			continue;
		if (run->backend->read_settings(run, port, resolved, err))
			return -1;
		undilate_settings(resolved, run->outcome->dilation);
		resolved->port.value[ROCE_A_PORT_RATE] = lab_link_of(run->lab, port)->bps;
	}
	return 0;
}

static void add_part(struct run *run, const struct part_ops *ops)
{
	APPEND(run->parts, run->part_count, (struct run_part){ .ops = ops });
}

static int open_parts(struct run *run, struct error *err)
{
	add_part(run, &run->engine->part);
	add_part(run, &faults_part);
	if (!run->is_endless)
		add_part(run, &sampler_part);
	for (const struct part_ops *const *ops = run->backend->parts; *ops; ops++)
		add_part(run, *ops);

	run->schedule = schedule_open(run, &run->parts->state);
	for (size_t i = 0; i < run->part_count; i++) {
		run->parts[i].state = run->parts[i].ops->open(run, err);
		if (!run->parts[i].state)
			return -1;
	}
	return 0;
}

static int on_stop_time(struct timer *timer, struct error *err)
{
	struct run *run = owner_of(timer, struct session, stopper)->run;

	run->backend->stop(run);
	return 0;
}

static void begin(struct session *session)
{
	struct run *run = session->run;
	uint64_t stop_ns = run->lab->options.stop_ns;

	schedule_load(run->schedule);
	run->start_ns = run->backend->start(run);
	for (size_t i = 0; i < run->part_count; i++)
		if (run->parts[i].ops->begin)
			run->parts[i].ops->begin(run->parts[i].state);

	/* These come last, so that a fault at the same time is already in force. */
	schedule_begin(run->schedule);
	run_add_timer(run, &session->stopper, stop_ns ? run_clock_ns(run, stop_ns) : NEVER);
	run_set_alarm(run);
}

static int read_counters(struct run *run, struct error *err)
{
	const struct backend_ops *backend = run->backend;
	struct outcome *outcome = run->outcome;
	const struct lab *lab = run->lab;

	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		struct port_result *result = &outcome->ports[port];

		if (!lab_port_is_here(lab, port))
			continue;
		if (backend->read_port(run, port, &result->port, &result->queues, err) ||
		    (link_is_wire(lab_link_of(lab, port)) &&
		     backend->read_wire(run, port, &result->wire, err)))
			return -1;
		result->wire.late_max_ns /= outcome->dilation;
	}
	outcome->path_changes = 0;
	for (uint32_t node = 0; node < lab->node_count; node++) {
		struct counters counters;

		if (lab->nodes[node].is_host || !lab_is_here(lab, node))
			continue;
		if (backend->read_switch(run, node, &counters, err))
			return -1;
		outcome->path_changes += counters.value[ROCE_A_SSTAT_PATH_CHANGES];
	}
	return 0;
}

int run_measure(struct run *run, struct error *err)
{
	if (read_counters(run, err))
		return -1;
	for (size_t i = 0; i < run->part_count; i++)
		if (run->parts[i].ops->measure &&
		    run->parts[i].ops->measure(run->parts[i].state, err))
			return -1;
	return 0;
}

static int run_to_end(struct session *session, struct error *err)
{
	struct run *run = session->run;
	uint64_t stopped_ns;

	begin(session);
	if (run->backend->loop(run, &stopped_ns, err))
		return -1;
	run->over = true;
	run->outcome->end_ns = run_model_ns(run, stopped_ns);
	schedule_end(run->schedule);

	if (run_measure(run, err))
		return -1;
	for (size_t i = 0; i < run->part_count; i++)
		if (run->parts[i].ops->finish &&
		    run->parts[i].ops->finish(run->parts[i].state, err))
			return -1;
	pauses_finish(run->outcome);
	return capture_flush(run->capture, err);
}

int run_execute(struct run *run, struct error *err)
{
	struct session session = { .run = run, .stopper.expire = on_stop_time };
	bool failed = read_settings(run, err) || capture_open(run, err) || open_parts(run, err) ||
		      run_to_end(&session, err);

	for (size_t i = run->part_count; i--;)
		if (run->parts[i].state && run->parts[i].ops->close)
			run->parts[i].ops->close(run->parts[i].state);
	capture_close(run->capture);
	schedule_close(run->schedule);
	free(run->timers);
	free(run->parts);
	return -failed;
}
