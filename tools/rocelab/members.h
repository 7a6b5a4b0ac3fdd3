/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_MEMBERS_H
#define ROCELAB_MEMBERS_H

#include "json.h"

/* The members of result.json. A value that is not a number becomes null. */
void add_count(struct json_object *json, const char *name, uint64_t value);
void add_whole(struct json_object *json, const char *name, double value);
void add_real(struct json_object *json, const char *name, double value);
struct json_object *add_object(struct json_object *json, const char *name);

/* Not a number, if it is missing or null. */
double member_number(struct json_object *json, const char *name);
const char *member_text(struct json_object *json, const char *name);

#endif
