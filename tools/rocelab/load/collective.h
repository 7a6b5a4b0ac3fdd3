/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_COLLECTIVE_H
#define ROCELAB_COLLECTIVE_H

#include "load/load.h"
#include "model/routing.h"

/* What a lab's traffic comes to at least. */
struct tally {
	uint64_t flows, messages;
};

/* @common has what all of its flows share. */
int collective_read(struct document *doc, struct lab *lab, item *entry,
		    const struct selection *hosts, const struct flow *common,
		    const struct routing *routing);
/* Add it to the tally, and give the lab the aggregators that it asks for. That takes no routes. */
int collective_count(struct document *doc, struct lab *lab, item *entry,
		     const struct selection *hosts, struct tally *tally);

/* One of @names, or AUTO for "auto". */
int collective_parse_choice(const char *key, const char *const *names, const char *word,
			    uint64_t *value, struct error *err);

#endif /* ROCELAB_COLLECTIVE_H */
