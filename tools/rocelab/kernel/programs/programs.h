/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_PROGRAMS_H
#define ROCELAB_PROGRAMS_H

#include "kernel/backend.h"

/* The same as run_in_kernel(), with a command in place of the traffic. It sets the lab's isolate. */
void run_command_in_kernel(struct lab *lab, const char *name, const char *directory,
			   char *const *command, control_answer answer, struct outcome *outcome);

/* Build the lab, and leave a daemon with it. The caller closes @dir, or after a failure tears it down. */
int lab_bring_up(struct lab *lab, const char *name, control_answer answer, struct state_dir *dir,
		 struct error *err);

/* As control_ask(), and with the daemon's last words if it has ended. */
int lab_ask(const struct state_dir *dir, const char *const *words, FILE *out, struct error *err);

#endif /* ROCELAB_PROGRAMS_H */
