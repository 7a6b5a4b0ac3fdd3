/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_CMD_LINE_H
#define ROCELAB_CMD_LINE_H

#include "cmd_run.h"

enum flag {
	OUTPUT = 1,
	LAB,
	VM,
	SIM,
	JOBS,
	PART,
	SET,
	SWEEP,
	SEEDS,
	NS3,
	MATRIX,
	PCAP,
	FOR,
	CLOCK,
	HOSTS,
	TRANSPORT,
	PRINT,
	FLAGS
};

/* In both, 0 says that the flag was not given. */
enum transport {
	TRANSPORT_UCX = 1,
	TRANSPORT_LIBFABRIC
};

enum print {
	PRINT_HOSTFILE = 1,
	PRINT_AGENT,
	PRINT_ENVIRONMENT
};

struct invocation {
	char **arguments; /* as they were given, without the program's name; NULL ends them */
	struct job job;
	char **words; /* what is not a flag; rocelab's own command is first */
	size_t count;
	char **command; /* another program and its arguments, or NULL */
	const char *duration, *hosts;
	enum transport transport;
	enum print print;
	bool ns3, help, version, model_clock;
	const char *given[FLAGS]; /* each flag as it was written, or NULL */
};

/* The caller frees it, also after a failure. */
int invocation_parse(struct invocation *call, int argc, char **argv, struct error *err);
void invocation_free(struct invocation *call);

#endif /* ROCELAB_CMD_LINE_H */
