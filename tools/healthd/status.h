/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HEALTHD_STATUS_H
#define HEALTHD_STATUS_H

#include "daemon.h"

/* The answer to {"command": "show"} or {"command": "explain", "node": ..., "peer": ...}. */
struct json_object *status_answer(const struct daemon *daemon, struct json_object *question);

/* The same as text. */
void print_status(struct json_object *status);
void print_explanation(struct json_object *explanation);

#endif /* HEALTHD_STATUS_H */
