/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_CMD_UP_H
#define ROCELAB_CMD_UP_H

#include "cmd_line.h"
#include "sys/state_dir.h"

/* The commands for a lab that has programs in it. A @name that is NULL means the only lab. */

/* cmd_up.c */
int lab_check_soft_roce(const struct lab *lab, struct error *err);
int lab_up(struct lab *lab, const char *name, bool in_vm, struct error *err);
int guest_up(const char *name, struct error *err);
int lab_show(const char *name, struct error *err);
int lab_down(const char *name, struct error *err);

/* cmd_control.c: a control_answer. */
int lab_answer(void *run, char **words, size_t count, FILE *out, struct error *err);

/* cmd_exec.c. It returns only if it fails, and then an exit status. */
int lab_exec(const struct state_dir *dir, const char *node, char *const *command, bool model_clock,
	     struct error *err);
/* The library that gives a program the modelled clock, or NULL. The caller frees it. */
char *faketime_library(struct error *err);
/* What that needs in FAKETIME, for the ROCELAB_DILATION of this process. */
struct quantity faketime_setting(void);
/* Put the lab's variables into the environment. */
void lab_export(const struct state_dir *dir);

/* cmd_mpirun.c. Give Open MPI what it needs in a lab, but for what the user has set. */
void mpi_export_defaults(const struct state_dir *dir);

/* These return an exit status. The lab is on this machine, and not in a VM. */
int cmd_exec(const struct state_dir *dir, const struct invocation *call, struct error *err);
int cmd_rsh(const struct state_dir *dir, const struct invocation *call, struct error *err);
int cmd_mpirun(const struct state_dir *dir, const struct invocation *call, struct error *err);
int cmd_fault(const struct state_dir *dir, const struct invocation *call, struct error *err);

/* cmd_job.c: "run LAB -- COMMAND". */
int cmd_job(struct invocation *call, struct error *err);

#endif /* ROCELAB_CMD_UP_H */
