// SPDX-License-Identifier: GPL-2.0
/* What held a job up. */

#include <stdlib.h>
#include <sys/param.h>

#include "run/critical_path.h"

/* The first of the largest, if that is above 0; else NONE. */
static uint32_t largest(const int64_t *values, size_t count)
{
	uint32_t best = NONE;

	for (uint32_t i = 0; i < count; i++)
		if (values[i] > (best == NONE ? 0 : values[best]))
			best = i;
	return best;
}

void critical_path_sum_up(const struct lab *lab, const struct operation_run *runs,
			  struct reason last, struct job_result *result)
{
	int64_t *by_rank = checked(calloc(lab->rank_count, sizeof(*by_rank)));
	int64_t *by_operation = checked(calloc(lab->operation_count + 1, sizeof(*by_operation)));

	for (struct reason at = last;; at = runs[at.run].reason) {
		const struct prediction *predicted;
		const struct operation_run *run;
		const struct operation *op;

		if (at.rank != NONE)
			by_rank[at.rank] += at.delay_ns;
		if (at.run == NONE)
			break;
		run = &runs[at.run];
		op = &lab->operations[run->operation];
		predicted = &op->predictions[op->algorithm][op->protocol];
		by_operation[run->operation] += (int64_t)run->time_ns;
		result->network_ns += run->time_ns;
		result->network_delay_ns +=
			run->time_ns - MIN(run->time_ns, (uint64_t)(predicted->latency_ns +
								    predicted->transfer_ns));
	}
	result->slowest_rank = largest(by_rank, lab->rank_count);
	result->rank_delay_ns = result->slowest_rank == NONE ? 0 : by_rank[result->slowest_rank];
	result->longest_operation = largest(by_operation, lab->operation_count);
	free(by_operation);
	free(by_rank);
}
