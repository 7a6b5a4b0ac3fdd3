/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_CONTROL_SOCKET_H
#define ROCELAB_CONTROL_SOCKET_H

#include <stdio.h>

#include "sys/state_dir.h"

/*
 * How rocelab talks to the process that keeps a lab. A request is one message of words, each
 * ending with a NUL. The reply is one message too: an exit status as a digit, and then text.
 */

/* A socket that accepts without waiting, or -1. */
int control_listen(const struct state_dir *dir, struct error *err);

/* It prints to @out and returns 0, or returns an exit status and leaves the cause in @err. */
typedef int (*control_answer)(void *data, char **words, size_t count, FILE *out, struct error *err);

/* Serve one client. */
void control_serve(int listener, control_answer answer, void *data);

/* @words end with NULL. Return the exit status, or -1 if nobody answers. */
int control_ask(const struct state_dir *dir, const char *const *words, FILE *out,
		struct error *err);

#endif /* ROCELAB_CONTROL_SOCKET_H */
