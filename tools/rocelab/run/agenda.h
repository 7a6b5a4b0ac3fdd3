/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_AGENDA_H
#define ROCELAB_AGENDA_H

#include "lib/base/util.h"

/* What is due next: a flow's message, or the end of a rank's computing. The times are modelled. */
struct due {
	uint64_t time_ns, turn_ns;
	float backlog_ns;
	uint32_t index : 31;
	bool is_rank : 1;
};

/* A heap, with the earliest first. */
struct agenda {
	struct due *items;
	size_t count, room;
};

void agenda_push(struct agenda *agenda, struct due due);
struct due agenda_pop(struct agenda *agenda);

#endif /* ROCELAB_AGENDA_H */
