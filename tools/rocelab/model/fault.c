// SPDX-License-Identifier: GPL-2.0
/* The kinds of faults, and their names. */

#include "model/fault.h"

const struct fault_spec fault_kinds[] = {
	[FAULT_DOWN] = { "link-down" },
	[FAULT_STORM] = { "pause-storm" },
	[FAULT_SLOW_RECEIVER] = { "slow-receiver", "rate", UNIT_RATE, 1000, MAX_BPS },
	[FAULT_LOST_CNPS] = { "lost-cnps", "share", UNIT_PERCENT, 0, ROCE_SHARE_ONE },
};

bool fault_same_place(const struct fault *a, const struct fault *b)
{
	return a->kind == b->kind && ((a->node == b->node && a->other == b->other) ||
				      (a->node == b->other && a->other == b->node));
}

char *fault_text(const struct lab *lab, const struct fault *fault)
{
	const struct fault_spec *spec = &fault_kinds[fault->kind];
	struct quantity amount = unit_exact(spec->unit, fault->amount);
	const char *last = fault->other != NONE ? lab->nodes[fault->other].name :
			   spec->amount		? amount.text :
						  "";

	return formatted("%s %s%s%s", spec->name, lab->nodes[fault->node].name, *last ? " " : "",
			 last);
}
