/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCECTL_COMMAND_H
#define ROCECTL_COMMAND_H

#include <stdlib.h>

#include "lib/kernel/genl.h"
#include "lib/kernel/qdisc.h"
#include "lib/kernel/rxe.h"
#include "lib/settings/json.h"
#include "lib/settings/parse.h"
#include "lib/text/escape.h"

#define EXIT_USAGE 2

struct undo_step;

/* What lasts from one command of a batch to the next. */
struct context {
	bool json, pretty;
	const char *netns; /* as given with -n, or NULL */
	int home; /* with -n, the namespace that was left; else -1 */
	struct netlink route;
	struct generic generic;
	struct rdma rdma;
	struct undo_step *undo;
	size_t undo_count;
};

struct command;

/* What may follow a verb. */
enum takes {
	TAKES_DEVICES = 1 << 0,
	NEEDS_DEVICES = 1 << 1 | TAKES_DEVICES,
	TAKES_PORT_OPTIONS = 1 << 2,
	TAKES_SWITCH_OPTIONS = 1 << 3,
	TAKES_FILE = 1 << 4,
	NEEDS_FILE = 1 << 5 | TAKES_FILE,
	TEXT_ONLY = 1 << 6,
	TAKES_QUEUES = 1 << 7,
	TAKES_ONE_FLAG = 1 << 8, /* its flags exclude each other */
};

/* The flags that belong to some commands only. */
enum flag {
	FLAG_ALL,
	FLAG_COUNT,
	FLAG_DRY_RUN,
	FLAG_EXIT_CODE,
	FLAG_HWLOC,
	FLAG_INTERVAL,
	FLAG_MAP,
	FLAG_NCCL,
	FLAG_OUTPUT,
	FLAG_PRUNE,
	FLAG_RATE,
	FLAG_SMI,
	FLAG_SONIC,
	FLAGS,
};

struct verb {
	const char *name; /* empty if the object is the whole command */
	unsigned int takes;
	unsigned int flags; /* a mask */
	int (*run)(struct context *ctx, const struct command *cmd, struct error *err);
};

/* The first verb is what the object alone means. The list ends with a NULL name. */
struct object {
	const char *name;
	const struct verb *verbs;
	void (*help)(void);
};

#define MAX_MAPS 512

/* A command that has been understood. It points into the words that it came from. */
struct command {
	void (*help)(void); /* if set, this is all that was asked for */
	const struct verb *verb;
	struct words devices; /* names, lists and globs */
	uint64_t queues; /* a mask; 0 if none was named */
	const char *file;
	struct settings change;
	struct values switch_change;
	struct {
		const char *text; /* NULL if it was not given */
		uint64_t value;
	} flags[FLAGS];
	const char *maps[MAX_MAPS]; /* each --map */
	size_t map_count;
};

#endif /* ROCECTL_COMMAND_H */
