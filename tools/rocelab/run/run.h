/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_RUN_H
#define ROCELAB_RUN_H

#include "lib/base/loop.h"
#include "model/routing.h"
#include "run/backend.h"

struct capture;
struct faults;
struct schedule;

/* Whatever takes part in a run. ->open() returns its state, or NULL. The others may be missing. */
struct part_ops {
	void *(*open)(struct run *run, struct error *err);
	/* The clock has started. */
	void (*begin)(void *part);
	/* The ports have been read. This comes before ->finish(), and whenever a verdict is due. */
	int (*measure)(void *part, struct error *err);
	/* The clock has stopped. */
	int (*finish)(void *part, struct error *err);
	void (*close)(void *part);
};

struct run_part {
	const struct part_ops *ops;
	void *state;
};

/*
 * A part that moves messages, in order on each connection, and tells schedule.h how they
 * fare. One that carries real data also sets an operation's up, and counts what is wrong.
 */
struct engine_ops {
	struct part_ops part;
	int (*post)(void *engine, const struct message *message, struct error *err);
	void (*prepare)(void *engine, uint32_t operation);
	uint64_t (*verify)(void *engine, uint32_t operation);
};

extern const struct engine_ops packet_engine;
extern const struct part_ops sampler_part, faults_part;

typedef void (*progress_reporter)(double share, size_t flows_done, size_t flows);

/* It is part of its owner. */
struct timer {
	int (*expire)(struct timer *timer, struct error *err);
	uint64_t due_ns; /* on the backend's clock; NEVER again when it expires */
	bool outlasts_traffic; /* it still expires when the run is over */
};

struct run {
	/* The backend sets these, and outcome->dilation. */
	const struct lab *lab;
	const struct backend_ops *backend;
	const struct engine_ops *engine;
	const struct routing *routing; /* as it is installed */
	uint32_t first_address; /* of the hosts */
	struct outcome *outcome;
	const char *directory; /* for captures */
	progress_reporter progress; /* or NULL */
	bool virtual_time; /* nothing is ever late */
	bool is_endless; /* it keeps nothing that grows with time */
	bool skips_icrc; /* nobody will see the frames */
	/* What the machine itself takes, which is 0 in virtual time. */
	double link_cost_ns; /* for a packet and its ACK on one link */
	double sample_cost_ns; /* to read a port */

	/* The rest is the run's own, and begins as zeros. */
	struct schedule *schedule;
	struct capture *capture;
	struct faults *faults;
	struct run_part *parts; /* the engine is first */
	size_t part_count;
	struct timer **timers;
	size_t timer_count;
	uint64_t alarm_ns; /* 0 while it will be set anyway, before the backend next waits */
	uint64_t start_ns; /* on the backend's clock: when the modelled one stood at its origin */
	bool over; /* the backend's loop has ended */
	size_t flows_over;
	uint64_t delivered_bytes, all_bytes;
};

/* Run the lab's traffic and faults on a fabric that has been built, and fill in the outcome. */
int run_execute(struct run *run, struct error *err);
/* Bring the outcome up to date, while it runs. */
int run_measure(struct run *run, struct error *err);

/* clock.c. Between the backend's clock and the modelled one. */
uint64_t run_model_ns(const struct run *run, uint64_t clock_ns);
uint64_t run_clock_ns(const struct run *run, uint64_t model_ns);

/* Timers that are due together expire in the order in which they were added. */
void run_add_timer(struct run *run, struct timer *timer, uint64_t due_ns);
void run_set_timer(struct run *run, struct timer *timer, uint64_t due_ns);
/* Set the backend's alarm for the earliest of them. */
void run_set_alarm(struct run *run);
int run_on_alarm(struct run *run, struct error *err);

static inline uint64_t run_now_ns(const struct run *run)
{
	return run->backend->now_ns(run);
}

static inline uint64_t run_model_now_ns(const struct run *run)
{
	return run_model_ns(run, run_now_ns(run));
}

#endif /* ROCELAB_RUN_H */
