/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_PARAMS_H
#define ROCELAB_PARAMS_H

#include "lib/text/yamlfile.h"
#include "model/port_options.h"

struct parameter {
	const char *name, *value, *written;
	bool overridden;
};

/* A lab file has parameters, which stand for $NAME in its values. */
struct lab_dialect {
	struct dialect dialect;
	struct parameter *parameters;
	size_t parameter_count;
	char **texts; /* values after substitution */
	size_t text_count, text_bytes;
	unsigned int overridden_line; /* on which a parameter from --set was last used */
	struct overrides *overrides;
};

static inline struct lab_dialect *dialect_of(const struct document *doc)
{
	return (struct lab_dialect *)doc->dialect;
}

int document_open(struct document *doc, const char *path, struct overrides *overrides,
		  struct error *err);
void document_close(struct document *doc);
/* Of a file that a value names, which is found from the lab's. The caller frees it; NULL is a failure. */
char *document_path_of(struct document *doc, item *node, const char *what);
int document_read_parameters(struct document *doc, item *mapping);

#endif /* ROCELAB_PARAMS_H */
