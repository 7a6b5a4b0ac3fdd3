/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_RUN_TRAINING_H
#define ROCELAB_RUN_TRAINING_H

#include "run/run.h"

/* The ranks of the lab's jobs, for the schedule. Times are modelled. */
struct training *training_open(struct run *run);
void training_load(struct training *training);
void training_wake(struct training *training, uint32_t rank, uint64_t now_ns);
void training_operation_ended(struct training *training, uint32_t operation, uint64_t now_ns);
void training_close(struct training *training);

#endif /* ROCELAB_RUN_TRAINING_H */
