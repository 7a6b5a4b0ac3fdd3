// SPDX-License-Identifier: GPL-2.0
/* Timed faults. A host's pauses are made here, because a host port only obeys them. */

#include <math.h>
#include <net/ethernet.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/ethernet.h"
#include "model/address.h"
#include "model/fault.h"
#include "run/faults.h"
#include "run/schedule.h"

#include <linux/rocewire.h>

/* A slow receiver's own buffer. It is looked at each time that the link can bring a quarter of it. */
#define RECEIVER_XOFF 65536.0
#define RECEIVER_XON (RECEIVER_XOFF / 2)

enum stage {
	WAITING,
	IN_FORCE,
	OVER
};

struct state {
	struct fault fault;
	enum stage stage;
	uint64_t next_ns; /* like the others here, a modelled time */
	bool pausing;
	uint64_t refresh_ns, looked_ns, rx_bytes;
	double level;
};

struct faults {
	struct run *run;
	struct timer timer;
	struct state *states;
	size_t count;
	unsigned int *down; /* by link: how many faults hold it down */
	bool *has_no_carrier; /* by link */
	uint64_t reroute_ns;
};

static const struct settings *settings_at(const struct run *run, uint32_t port)
{
	return &run->outcome->resolved[lab_port(run->lab, port)->profile];
}

/* It is for each priority that the switch would obey. Return whether it could be sent. */
static bool send_pause(const struct faults *faults, uint32_t port, bool xoff)
{
	uint8_t frame[ETH_ZLEN], priorities = 0;

	for (int i = 0; i < ROCE_QUEUES; i++)
		if (settings_at(faults->run, port ^ 1)->queues[i].value[ROCE_A_QUEUE_PFC])
			priorities |= BIT(i);
	roce_pfc_write(frame, port_mac(port).bytes, priorities, xoff ? ROCE_PFC_MAX_QUANTA : 0);
	return faults->run->backend->inject(faults->run, port, frame, sizeof(frame));
}

/* Keep the switch paused or not. Return when to come again. */
static uint64_t keep_paused(const struct faults *faults, struct state *state, uint32_t port,
			    bool wanted, uint64_t now)
{
	uint64_t bps = faults->run->lab->links[port / 2].bps;

	if (wanted != state->pausing || (wanted && now >= state->refresh_ns)) {
		/* The wire is busy. */
		if (!send_pause(faults, port, wanted))
			return now + (uint64_t)bytes_ns(ETH_FRAME_LEN, bps) + 1;
		state->pausing = wanted;
		state->refresh_ns = now + (uint64_t)bytes_ns((double)LONGEST_PAUSE_BITS / 16, bps);
	}
	return wanted ? state->refresh_ns : NEVER;
}

static int drain_slowly(struct faults *faults, const struct fault *fault, struct state *state,
			uint64_t now, struct error *err)
{
	struct run *run = faults->run;
	uint32_t port = lab_host_port(run->lab, fault->node);
	struct wire_counters wire;
	uint64_t bytes;

	if (run->backend->read_wire(run, port, &wire, err))
		return -1;
	bytes = wire.rx_bytes + wire.rx_packets * FRAME_OVERHEAD;
	if (state->stage == IN_FORCE)
		state->level =
			fmax(state->level + (double)(bytes - state->rx_bytes) -
				     (double)(now - state->looked_ns) * (double)fault->amount / 8e9,
			     0);
	state->rx_bytes = bytes;
	state->looked_ns = now;

	state->next_ns =
		keep_paused(faults, state, port,
			    state->level > (state->pausing ? RECEIVER_XON : RECEIVER_XOFF), now);
	state->next_ns =
		MIN(state->next_ns,
		    now + 1 +
			    (uint64_t)bytes_ns(RECEIVER_XOFF / 4,
					       state->pausing ? fault->amount :
								run->lab->links[port / 2].bps));
	return 0;
}

static int set_links_down(struct faults *faults, const struct fault *fault, bool down, uint64_t now,
			  struct error *err)
{
	struct run *run = faults->run;
	const struct router *router = &run->routing->routers[fault->node];

	for (size_t i = 0; i < router->port_count; i++) {
		uint32_t port = router->ports[i];

		if (fault->other != NONE && lab_port(run->lab, port ^ 1)->node != fault->other)
			continue;
		faults->down[port / 2] += down ? 1 : -1;
		if (run->backend->set_carrier(run, port, !faults->down[port / 2], err))
			return -1;
	}
	faults->reroute_ns = MIN(faults->reroute_ns, now + run->lab->options.reroute_ns);
	return 0;
}

static int lose_cnps(struct faults *faults, const struct fault *fault, bool on, struct error *err)
{
	struct run *run = faults->run;
	uint32_t port = lab_host_port(run->lab, fault->node);
	struct values settings = {};

	values_put(&settings, ROCEWIRE_A_DSCP,
		   settings_at(faults->run, port)->port.value[ROCE_A_PORT_CNP_DSCP]);
	values_put(&settings, ROCEWIRE_A_DSCP_LOSS, on ? fault->amount : 0);
	return run->backend->change_wire(run, port, &settings, err);
}

/* Begin it, keep it up or end it. */
static int act(struct faults *faults, const struct fault *fault, struct state *state, bool on,
	       uint64_t now, struct error *err)
{
	state->next_ns = NEVER;
	if (fault->kind == FAULT_DOWN)
		return set_links_down(faults, fault, on, now, err);
	if (fault->kind == FAULT_LOST_CNPS)
		return lose_cnps(faults, fault, on, err);
	if (fault->kind == FAULT_SLOW_RECEIVER && on)
		return drain_slowly(faults, fault, state, now, err);

	state->next_ns =
		keep_paused(faults, state, lab_host_port(faults->run->lab, fault->node), on, now);
	return 0;
}

static int step(struct faults *faults, struct state *state, uint64_t now, struct error *err)
{
	const struct fault *fault = &state->fault;
	uint64_t end_ns = fault->for_ns ? fault->at_ns + fault->for_ns : NEVER;
	bool on = now < end_ns && state->stage != OVER;

	/* One that ended before the first flow never begins. */
	if (state->stage == WAITING && !on)
		state->next_ns = NEVER;
	else if (act(faults, fault, state, on, now, err))
		return -1;

	state->stage = on ? IN_FORCE : OVER;
	if (on)
		state->next_ns = MIN(state->next_ns, end_ns);
	return 0;
}

static int reroute(struct faults *faults, struct error *err)
{
	struct run *run = faults->run;
	unsigned int *down = checked(calloc(run->lab->link_count, sizeof(*down)));
	int ret;

	for (size_t link = 0; link < run->lab->link_count; link++)
		down[link] = faults->down[link] + faults->has_no_carrier[link];
	faults->reroute_ns = NEVER;
	ret = run->backend->reroute(run, down, err);
	free(down);
	return ret;
}

static int on_timer(struct timer *timer, struct error *err)
{
	struct faults *faults = owner_of(timer, struct faults, timer);
	struct run *run = faults->run;
	uint64_t now = run_model_now_ns(run), next_ns = NEVER;
	uint64_t change_ns = NEVER; /* when the first of the changes was due */

	for (size_t i = 0; i < faults->count; i++) {
		const struct state before = faults->states[i];

		if (before.next_ns <= now && step(faults, &faults->states[i], now, err))
			return -1;
		if (faults->states[i].stage != before.stage)
			change_ns = MIN(change_ns, before.next_ns);
		next_ns = MIN(next_ns, faults->states[i].next_ns);
	}
	if (faults->reroute_ns <= now) {
		change_ns = MIN(change_ns, faults->reroute_ns);
		if (reroute(faults, err))
			return -1;
	}
	if (change_ns != NEVER)
		schedule_late_for_all(run->schedule,
				      run_now_ns(run) - run_clock_ns(run, change_ns));
	run_set_timer(run, timer, run_clock_ns(run, MIN(next_ns, faults->reroute_ns)));
	return 0;
}

static void add(struct faults *faults, const struct fault *fault)
{
	APPEND(faults->states, faults->count,
	       (struct state){ .fault = *fault, .next_ns = fault->at_ns });
}

static bool is_in_force(const struct state *state, const struct fault *like)
{
	return state->stage == IN_FORCE && (!like || fault_same_place(&state->fault, like));
}

int faults_end(struct faults *faults, const struct fault *fault, struct error *err)
{
	int count = 0;

	for (struct state *state = faults->states; state < faults->states + faults->count;
	     state++) {
		if (!is_in_force(state, fault))
			continue;
		state->stage = OVER;
		state->next_ns = 0;
		count++;
	}
	return on_timer(&faults->timer, err) ?: count;
}

static void forget_ended(struct faults *faults)
{
	size_t kept = 0;

	for (size_t i = 0; i < faults->count; i++)
		if (faults->states[i].stage != OVER || faults->states[i].next_ns != NEVER)
			faults->states[kept++] = faults->states[i];
	faults->count = kept;
}

int faults_start(struct faults *faults, const struct fault *fault, struct error *err)
{
	struct fault timed = *fault;

	if (faults_end(faults, fault, err) < 0)
		return -1;
	forget_ended(faults);
	if (faults->count >= MAX_FAULTS)
		return fail(err, "there are more faults than the limit of %d", MAX_FAULTS);

	/* However short it is, it begins. */
	timed.at_ns = run_model_now_ns(faults->run);
	add(faults, &timed);
	if (step(faults, &faults->states[faults->count - 1], timed.at_ns, err))
		return -1;
	return on_timer(&faults->timer, err);
}

void faults_list(const struct faults *faults, FILE *out)
{
	const struct lab *lab = faults->run->lab;

	for (size_t i = 0; i < faults->count; i++) {
		char *text = fault_text(lab, &faults->states[i].fault);

		if (is_in_force(&faults->states[i], NULL))
			fprintf(out, "Fault: %s\n", text);
		free(text);
	}
	for (uint32_t link = 0; link < lab->link_count; link++)
		if (faults->has_no_carrier[link] && !faults->down[link])
			fprintf(out, "No carrier: %s to %s\n", lab_node_of(lab, 2 * link)->name,
				lab_port_name(lab, 2 * link).text);
}

void faults_note_carrier(struct faults *faults, uint32_t link, bool on)
{
	struct run *run = faults->run;

	faults->has_no_carrier[link] = !on;
	faults->reroute_ns =
		MIN(faults->reroute_ns, run_model_now_ns(run) + run->lab->options.reroute_ns);
	run_set_timer(run, &faults->timer,
		      MIN(faults->timer.due_ns, run_clock_ns(run, faults->reroute_ns)));
}

static void *open_faults(struct run *run, struct error *err)
{
	struct faults *faults = checked(calloc(1, sizeof(*faults)));

	*faults = (struct faults){
		.run = run,
		.timer = { .expire = on_timer, .outlasts_traffic = true },
		.has_no_carrier = checked(calloc(run->lab->link_count, sizeof(bool))),
		.down = checked(calloc(run->lab->link_count, sizeof(unsigned int))),
		.reroute_ns = NEVER,
	};
	for (size_t i = 0; i < run->lab->fault_count; i++)
		add(faults, &run->lab->faults[i]);
	run->faults = faults;
	return faults;
}

static void begin(void *part)
{
	struct faults *faults = part;

	run_add_timer(faults->run, &faults->timer, faults->run->start_ns);
}

static int finish(void *part, struct error *err)
{
	struct faults *faults = part;

	for (size_t i = 0; i < faults->count; i++)
		faults->run->outcome->programs.unstarted_faults +=
			faults->states[i].stage == WAITING;
	return 0;
}

static void close_faults(void *part)
{
	struct faults *faults = part;

	free(faults->has_no_carrier);
	free(faults->down);
	free(faults->states);
	free(faults);
}

const struct part_ops faults_part = {
	.open = open_faults,
	.begin = begin,
	.finish = finish,
	.close = close_faults,
};
