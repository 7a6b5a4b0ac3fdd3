// SPDX-License-Identifier: GPL-2.0
/* The memory of a run's outcome. */

#include <stdlib.h>

#include "model/outcome.h"

const char *const backend_names[] = {
	[BACKEND_KERNEL] = "kernel", [BACKEND_VM] = "vm", [BACKEND_SIM] = "sim"
};

void outcome_init(struct outcome *outcome, const struct lab *lab)
{
	*outcome = (struct outcome){ .refused_profile = NONE,
				     .origin_ns = lab_origin_ns(lab),
				     .flow_count = lab->flow_count,
				     .operation_count = lab->operation_count,
				     .job_count = lab->job_count,
				     .port_count = lab_port_count(lab),
				     .resolved_count = lab->profile_count };
	outcome->flows = checked(calloc(lab->flow_count + 1, sizeof(*outcome->flows)));
	outcome->operations =
		checked(calloc(lab->operation_count + 1, sizeof(*outcome->operations)));
	outcome->jobs = checked(calloc(lab->job_count + 1, sizeof(*outcome->jobs)));
	outcome->ports = checked(calloc(outcome->port_count, sizeof(*outcome->ports)));
	outcome->resolved = checked(calloc(lab->profile_count, sizeof(*outcome->resolved)));
}

void outcome_free(struct outcome *outcome)
{
	free(outcome->flows);
	free(outcome->operations);
	free(outcome->ports);
	free(outcome->resolved);
	free(outcome->port_samples);
	free(outcome->flow_samples);
	free(outcome->pauses);
	free(outcome->queue_pairs);
	free(outcome->jobs);
	free(outcome->steps);
	free(outcome->timeline);
	free(outcome->stall.diagnosis);
	*outcome = (struct outcome){};
}
