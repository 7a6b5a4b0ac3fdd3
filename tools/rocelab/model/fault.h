/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_FAULT_H
#define ROCELAB_FAULT_H

#include "model/lab.h"

/* How a lab file and the command line name a kind of fault, and its amount if it has one. */
struct fault_spec {
	const char *name, *amount;
	enum unit unit;
	uint64_t low, high;
};

extern const struct fault_spec fault_kinds[FAULT_KINDS];

/* Whether they are of one kind, and at the same host or link. */
bool fault_same_place(const struct fault *a, const struct fault *b);
/* As "rocelab fault" takes it, without the time. The caller frees it. */
char *fault_text(const struct lab *lab, const struct fault *fault);

#endif /* ROCELAB_FAULT_H */
