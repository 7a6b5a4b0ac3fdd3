/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_SCHEDULE_H
#define ROCELAB_SCHEDULE_H

#include "run.h"

/* All that one connection will carry. */
struct totals {
	uint64_t bytes, messages;
};

/* *@state becomes the engine's when that is opened. */
struct schedule *schedule_open(struct run *run, const struct engine_ops *engine, void **state);
void schedule_begin(struct schedule *schedule);
void schedule_close(struct schedule *schedule);

struct totals schedule_totals(const struct schedule *schedule, uint32_t connection);
bool schedule_has_started(const struct schedule *schedule, uint32_t flow);

/* What an engine reports: bytes that the receiver has in order, and that the sender knows of. */
void schedule_delivered(struct schedule *schedule, uint32_t flow, uint64_t bytes);
void schedule_acknowledged(struct schedule *schedule, uint32_t flow, uint64_t bytes);
void schedule_failed(struct schedule *schedule, uint32_t flow);

#endif /* ROCELAB_SCHEDULE_H */
