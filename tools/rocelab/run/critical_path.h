/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_CRITICAL_PATH_H
#define ROCELAB_CRITICAL_PATH_H

#include "model/outcome.h"

/* Why something happened no sooner: a rank had to compute after an earlier run of a collective. */
struct reason {
	uint32_t run; /* or NONE */
	uint32_t rank; /* or NONE */
	int64_t delay_ns; /* by which it took longer than the job says */
};

/* One run of a job's operation. */
struct operation_run {
	struct reason reason;
	uint32_t operation;
	uint64_t time_ns;
};

/* Follow the reasons back from a job's end, and say what took the time. */
void critical_path_sum_up(const struct lab *lab, const struct operation_run *runs,
			  struct reason last, struct job_result *result);

#endif /* ROCELAB_CRITICAL_PATH_H */
