/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_PROCESS_H
#define ROCELAB_PROCESS_H

#include <sys/types.h>

#include "lib/base/util.h"

/* Programs are given their arguments one by one. Nothing here makes a line for a shell. */

enum child {
	CHILD_FOLLOWS, /* it ends when we do */
	CHILD_OF_USER, /* the same, but it gets the signals that we were given */
	CHILD_STAYS, /* in a session of its own */
};

/* @output, unless it is -1, becomes its standard output; for one that stays, its errors too. */
pid_t process_start(const char *const *argv, int output, enum child kind);

/* Return its exit status, or -1. If we are interrupted, it ends with all that it started. */
int process_wait(pid_t pid);
void process_stop(pid_t pid);
/* The same for a user's script, which gets one signal, and time to clean up after it. */
void process_stop_gently(pid_t pid);
int process_run(const char *const *argv);

/* The numbers in a directory such as /proc. The caller frees them. */
size_t process_list(const char *path, pid_t **pids);
/* Whether it has this in its environment. */
bool process_has(pid_t pid, const char *variable, const char *value);
/* Whoever waits for the end of a pipe that we were given must not wait for a daemon. */
void process_close_inherited(void);

/* Kill the others that have this in their environment. */
void process_kill_with(const char *variable, const char *value);

#endif /* ROCELAB_PROCESS_H */
