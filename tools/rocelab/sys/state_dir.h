/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_STATE_DIR_H
#define ROCELAB_STATE_DIR_H

#include <signal.h>
#include <stdio.h>

#include "lib/base/loop.h"
#include "model/address.h"
#include "model/lab.h"

#define MAX_LAB_NAME 32

/* Hosts in the initial namespace have addresses, tables and devices by their lab's slot. */
#define SLOTS 64
#define SLOT_HOSTS ADDRESS_BLOCK

/*
 * A lab's claim on this machine: a directory that is made before anything else, and
 * removed after all else. The name and the slot are enough to find what the lab made.
 */
struct state_dir {
	char name[MAX_LAB_NAME + 1];
	char *path;
	int lock; /* held while a process is building or running the lab */
	int slot; /* -1 if it has nothing in the initial namespace */
	bool has_rules; /* this process has set the machine's rules for its hosts */
};

enum claim {
	CLAIM_EXACT, /* fail if the name is taken */
	CLAIM_ANY, /* add a number to it */
};

/* The directory that holds all state directories. The caller frees the path and the names. */
char *state_root_path(const char *file);
size_t state_root_list(char ***names);

/* For what several labs share. The lock lasts until the descriptor is closed. */
int state_root_lock(void);
/* A mask. The caller holds that lock. */
uint64_t slots_in_use(void);

int state_dir_claim(struct state_dir *dir, const char *name, enum claim claim, struct error *err);
int state_dir_claim_slot(struct state_dir *dir, struct error *err);
int state_dir_open(struct state_dir *dir, const char *name, struct error *err);
/* With @name NULL, the only one. */
int state_dir_choose(struct state_dir *dir, const char *name, struct error *err);
bool state_dir_try_lock(struct state_dir *dir);
void state_dir_close(struct state_dir *dir);

/* The caller frees the path. */
char *state_dir_path(const struct state_dir *dir, const char *file);
bool state_dir_has(const struct state_dir *dir, const char *file);
FILE *state_dir_fopen(const struct state_dir *dir, const char *file, const char *mode);

#define VM_FILE "vm"
#define DAEMON_FILE "daemon"

/* The process group that one of those two names, or 0 if it is not running. */
pid_t state_dir_holder(const struct state_dir *dir, const char *file);

#endif /* ROCELAB_STATE_DIR_H */
