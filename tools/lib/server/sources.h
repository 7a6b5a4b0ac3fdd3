/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_SERVER_SOURCES_H
#define ROCE_SERVER_SOURCES_H

#include "lib/server/server.h"

/* What read.c chooses among. The texts are plain, and an error begins with @path. */
int smi_read(struct server *server, char *text, const char *path, struct error *err);
int nccl_read(struct server *server, char *text, const char *path, struct error *err);
/* With @text NULL, it is this machine. */
int hwloc_read(struct server *server, char *text, const char *path, struct error *err);

/* pci.c: the links and the ACS of this machine's devices, which hwloc does not have. */
void pci_complete(struct server *server);

/* xml.c */
#define XML_MAX_DEPTH 64

struct xml_element {
	const char *name, **attributes;
	unsigned int depth; /* 0 for the root */
};

typedef int (*xml_visitor)(void *data, const struct xml_element *element, struct error *err);

/*
 * Visit each element as it opens, and blank the comments in @text. A shell's prompt before or
 * after the document is passed over.
 */
int xml_walk(char *text, const char *path, xml_visitor visit, void *data, struct error *err);
/* Empty if it is missing. */
const char *xml_attribute(const struct xml_element *element, const char *name);

#endif /* ROCE_SERVER_SOURCES_H */
