/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_FAULTS_H
#define ROCELAB_FAULTS_H

#include <stdio.h>

#include "run/run.h"

/* Faults that are not in the lab's file. They take effect at once. */

/* It takes the place of one of its kind that is in force there. */
int faults_start(struct faults *faults, const struct fault *fault, struct error *err);
/* End those in force that are like @fault, or with NULL all. Return how many, or -1. */
int faults_end(struct faults *faults, const struct fault *fault, struct error *err);
/* A line for each that is in force. */
void faults_list(const struct faults *faults, FILE *out);

/* A link has lost its carrier or has it again, by whatever means. The routes follow. */
void faults_note_carrier(struct faults *faults, uint32_t link, bool on);

#endif /* ROCELAB_FAULTS_H */
