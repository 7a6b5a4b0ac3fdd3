// SPDX-License-Identifier: GPL-2.0
/* The heap of what is due. */

#include <stdlib.h>

#include "run/agenda.h"

static bool is_before(const struct due *a, const struct due *b)
{
	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns;
	return a->turn_ns != b->turn_ns ? a->turn_ns < b->turn_ns : a->index < b->index;
}

void agenda_push(struct agenda *agenda, struct due due)
{
	size_t at = agenda->count++;

	if (at == agenda->room) {
		agenda->room = 2 * agenda->room + 1;
		agenda->items = checked(reallocarray(agenda->items, agenda->room, sizeof(due)));
	}
	for (; at && is_before(&due, &agenda->items[(at - 1) / 2]); at = (at - 1) / 2)
		agenda->items[at] = agenda->items[(at - 1) / 2];
	agenda->items[at] = due;
}

struct due agenda_pop(struct agenda *agenda)
{
	struct due *heap = agenda->items;
	const struct due first = *heap, last = heap[--agenda->count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < agenda->count; at = child) {
		child += child + 1 < agenda->count && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return first;
}
