/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_ROCECTL_H
#define ROCE_ROCECTL_H

#include "json.h"
#include "parse.h"
#include "qdisc.h"

#define EXIT_USAGE 2

struct undo_step;

/* What lasts from one command of a batch to the next. */
struct context {
	bool json, pretty;
	struct netlink route, generic, rdma;
	struct undo_step *undo;
	size_t undo_count;
};

struct command;

enum devices {
	DEVICES_OPTIONAL,
	DEVICES_REQUIRED,
};

struct verb {
	const char *name;
	enum devices devices;
	bool takes_options;
	int (*run)(struct context *ctx, const struct command *cmd, struct error *err);
};

/* The first verb is what the object alone means. The list ends with a NULL name. */
struct object {
	const char *name;
	const struct verb *verbs;
	void (*help)(void);
};

extern const struct object port_object, stats_object, flow_object;

/* A command that has been understood. It points into the words that it came from. */
struct command {
	void (*help)(void); /* if set, this is all that was asked for */
	const struct verb *verb;
	struct words devices; /* names, lists and globs */
	struct settings change;
};

/* command.c */
int command_parse(struct words words, struct command *cmd, struct error *err);
int command_run(struct context *ctx, const struct command *cmd, struct error *err);
void command_help(void);

/* It appends to the array @json, or prints text if that is NULL. */
typedef int (*port_printer)(struct context *ctx, const struct port *port, struct json_object *json,
			    struct error *err);

int command_show(struct context *ctx, const struct command *cmd, port_printer print,
		 struct error *err);

/* batch.c; it returns an exit status */
int batch_run(struct context *ctx, const char *path, struct error *err);

/* devices.c */
enum selection {
	SELECT_TO_READ, /* roce ports */
	SELECT_TO_CHANGE, /* the same, but quicker for a few names */
	SELECT_TO_ADD, /* any Ethernet devices */
};

int devices_select(struct context *ctx, const struct command *cmd, enum selection selection,
		   struct port_list *list, struct error *err);

/* undo.c */
enum change {
	PORT_ADDED,
	PORT_CHANGED,
	PORT_DELETED,
};

void undo_record(struct context *ctx, enum change change, const struct port *before);
void undo_all(struct context *ctx);

#endif /* ROCE_ROCECTL_H */
