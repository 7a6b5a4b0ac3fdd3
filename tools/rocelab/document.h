/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_DOCUMENT_H
#define ROCELAB_DOCUMENT_H

#include <yaml.h>

#include "knobs.h"

struct parameter {
	const char *name, *value;
	bool overridden;
};

/* A YAML file, with parameters that stand for $NAME in its values. Each error names its line. */
struct document {
	const char *path;
	yaml_document_t yaml;
	bool loaded;
	struct parameter *parameters;
	size_t parameter_count;
	char **texts; /* values after substitution */
	size_t text_count;
	unsigned int overridden_line; /* on which a parameter from --set was last used */
	struct overrides *overrides;
	struct error *err;
};

#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef const yaml_node_t item;

int document_open(struct document *doc, const char *path, struct overrides *overrides,
		  struct error *err);
void document_close(struct document *doc);
item *document_root(struct document *doc);
int document_read_parameters(struct document *doc, item *mapping);

unsigned int item_line(item *node);

/* Put the place before the message that is already in doc->err. */
int item_blame(struct document *doc, item *node);
#define item_fail(doc, node, ...) (error_set((doc)->err, __VA_ARGS__), item_blame(doc, node), -1)

/* A missing value is an empty list, and any other that is no list is a list of one. */
size_t item_count(item *list);
item *item_at(struct document *doc, item *list, size_t index);

/* Of a mapping that item_check_keys() has passed. */
size_t item_pairs(item *mapping);
item *item_key(struct document *doc, item *mapping, size_t index);
item *item_value(struct document *doc, item *mapping, size_t index);
item *item_get(struct document *doc, item *mapping, const char *key);

/* @keys ends with NULL, or is NULL for any. With @scalars, the lab's own settings are keys too. */
int item_check_keys(struct document *doc, item *mapping, const char *what, const char *const *keys,
		    bool scalars);

/* NULL after a failure. The text lasts as long as the document. */
const char *item_text(struct document *doc, item *node, const char *what);
item *item_need(struct document *doc, item *mapping, const char *key);

/* *@value stays as it is if the key is missing. */
int item_number(struct document *doc, item *mapping, const char *key, enum unit unit, uint64_t low,
		uint64_t high, uint64_t *value);

#endif /* ROCELAB_DOCUMENT_H */
