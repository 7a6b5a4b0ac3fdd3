/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_SCHEDULE_H
#define ROCELAB_SCHEDULE_H

#include "run/run.h"

/* All that one connection will carry. */
struct totals {
	uint64_t bytes, messages;
};

/* *@engine becomes the engine's state when that is opened. */
struct schedule *schedule_open(struct run *run, void **engine);
/* Before the clock starts, when it has, and when it has stopped. */
void schedule_load(struct schedule *schedule);
void schedule_begin(struct schedule *schedule);
void schedule_end(struct schedule *schedule);
void schedule_close(struct schedule *schedule);

struct totals schedule_totals(const struct schedule *schedule, uint32_t connection);
/* Whether a message or a rank is waiting for nothing but its time. */
bool schedule_has_more(const struct schedule *schedule);
bool schedule_has_started(const struct schedule *schedule, uint32_t flow);

/* For training.c, in the modelled time. */
void schedule_wake(struct schedule *schedule, uint32_t rank, uint64_t due_ns);
void schedule_begin_operation(struct schedule *schedule, uint32_t operation, uint64_t start_ns);

/* What an engine reports: bytes that the receiver has in order, and that the sender knows of. */
void schedule_delivered(struct schedule *schedule, uint32_t flow, uint64_t bytes);
void schedule_acknowledged(struct schedule *schedule, uint32_t flow, uint64_t bytes);
void schedule_failed(struct schedule *schedule, const struct message *message);

/*
 * For the verdict, on the backend's clock: the machine has kept a flow waiting for so long, or
 * all that are under way. The schedule knows of late starts, and of the round trip that
 * ends a message. An engine reports any other round trip that a flow has waited for.
 */
void schedule_late(struct schedule *schedule, uint32_t flow, uint64_t late_ns);
void schedule_late_for_all(struct schedule *schedule, uint64_t late_ns);
void schedule_round_trip(struct schedule *schedule, uint32_t flow);

#endif /* ROCELAB_SCHEDULE_H */
