/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCECTL_IMPORT_CONFIGDB_H
#define ROCECTL_IMPORT_CONFIGDB_H

#include <json-c/json.h>

#include "import/common/import.h"

/*
 * SONiC's config_db.json: tables of entries of fields. It remembers what has been
 * read, so that the rest can be listed.
 */
struct configdb {
	struct import *im;
	const char *text;
	struct json_object *root;
};

/* How far a search of the text has come. All zeros is its start. */
struct place {
	const char *at;
	unsigned int line;
};

/* ->fields is NULL if there is no such entry, which is then like an empty one. */
struct entry {
	const char *table, *key;
	struct json_object *fields;
	bool is_cut_off; /* it is named, but the file is an excerpt that lacks its whole table */
};

void configdb_open(struct configdb *db, struct import *im, char *text);
void configdb_close(struct configdb *db);

struct lh_entry *configdb_first(const struct configdb *db, const char *table);

#define configdb_for_each(db, table, at) \
	for (struct lh_entry * (at) = configdb_first(db, table); (at) && !(db)->im->failed; \
	     (at) = (at)->next)

/* The second does not count as reading it. */
struct entry configdb_entry(struct configdb *db, const char *table, const char *key);
struct entry configdb_peek(const struct configdb *db, const char *table, const char *key);

const char *configdb_text(struct configdb *db, const struct entry *entry, const char *field);
bool configdb_number(struct configdb *db, const struct entry *entry, const char *field, int64_t low,
		     int64_t high, int64_t *value);
int configdb_choice(struct configdb *db, const struct entry *entry, const char *field,
		    const char *const *words);
bool configdb_parse_indices(const char *text, uint64_t *mask);
uint64_t configdb_indices(struct configdb *db, const struct entry *entry, const char *field);
struct entry configdb_follow(struct configdb *db, const struct entry *entry, const char *field,
			     const char *table);
struct entry configdb_find(struct configdb *db, const struct entry *entry, const char *field,
			   const char *table);

unsigned int configdb_next_line(const struct configdb *db, const struct entry *entry,
				struct place *place);
unsigned int configdb_line(const struct configdb *db, const struct entry *entry, const char *field);
PRINTF_LIKE(4)
void configdb_fail(struct configdb *db, const struct entry *entry, const char *field,
		   const char *format, ...);
void configdb_hide(struct configdb *db, const char *table, const char *key);
void configdb_list_unread(const struct configdb *db);

#endif /* ROCECTL_IMPORT_CONFIGDB_H */
