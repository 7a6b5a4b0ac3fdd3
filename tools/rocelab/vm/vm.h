/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_VM_H
#define ROCELAB_VM_H

#include "run/run.h"
#include "sys/state_dir.h"

/* vm.c: the same as run_in_kernel(), in a VM on the instruction clock. */
void run_in_vm(const struct lab *lab, const char *name, const char *directory,
	       progress_reporter progress, struct outcome *outcome);
int guest_run(const char *job, const char *directory);
/* As QEMU takes it. The caller frees it. */
char *vm_memory_for_programs(const struct lab *lab);

/* vm_command.c: run this program again in a VM, which can write to @directory. Return its status, or -1. */
int vm_run_again(const struct lab *lab, const char *directory, char *const *arguments,
		 struct error *err);
/* It is set for that second run. */
#define GUEST_VARIABLE "ROCELAB_IS_GUEST"

/* vm_exec.c: a VM that stays up, and runs commands. */
int vm_start(const struct state_dir *dir, const struct lab *lab, struct error *err);
bool lab_is_in_vm(const struct state_dir *dir);

/* Run this program there, with these arguments. Return its exit status, or -1. */
int vm_rocelab(const struct state_dir *dir, const char *const *arguments, struct error *err);

/* Where the guest finds the "share" of its lab's state directory. */
#define GUEST_SHARE "/run/share"

#endif /* ROCELAB_VM_H */
