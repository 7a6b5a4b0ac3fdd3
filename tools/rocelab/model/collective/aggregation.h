/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_AGGREGATION_H
#define ROCELAB_AGGREGATION_H

#include "model/routing.h"

/*
 * Reduction in the network. An aggregator is a host on a port of its switch. It adds up a segment
 * from each of its children, and has a slot for that until the result has come back to them.
 */

/* Give each switch of the network one, unless that has been done. Routes must be found anew. */
int aggregation_build(struct lab *lab, struct error *err);
/* When all collectives are there: the trees that use an aggregator get equal shares of its slots. */
int aggregation_share_slots(struct lab *lab, struct error *err);

/* The members come first, and each aggregator after its children. The root is last. */
struct aggregation_tree {
	struct tree_vertex {
		uint32_t host, parent;
	} * vertices;
	uint32_t count;
};

/* Of equally near roots, each @turn takes the next. The caller frees the vertices. */
int aggregation_find_tree(const struct routing *routing, const uint32_t *members, uint32_t count,
			  uint32_t turn, struct aggregation_tree *tree, struct error *err);

#endif /* ROCELAB_AGGREGATION_H */
