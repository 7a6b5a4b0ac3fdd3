/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_LLDPAD_H
#define ROCE_LLDPAD_H

#include "lib/base/set.h"
#include "lib/kernel/qdisc.h"

/* The lldpad of one network namespace. */
struct lldpad {
	struct set ifindexes; /* on which something listens for LLDP */
	int fd; /* its control socket, or -1 if none runs */
	bool is_mute; /* it has refused a question or has not answered one */
};

/* What it does to a port's PFC, scheduling and DSCP map. */
enum dcbx_role {
	DCBX_NONE,
	DCBX_AT_LINK_UP, /* it is idle, but has another PFC, which it sets when the link comes up */
	DCBX_OWNER, /* it sets them with each LLDP frame */
	DCBX_NEGOTIATOR, /* likewise, and the neighbour gives it a map or takes its PFC */
};

/* In the caller's namespace. It fails in no way but by finding none. */
void lldpad_open(struct lldpad *agent);
enum dcbx_role lldpad_role(struct lldpad *agent, const struct port *port);
void lldpad_close(struct lldpad *agent);

/* The command that gives lldpad the port's PFC as its own. The caller frees it. */
char *lldpad_pfc_command(const struct port *port);

#endif /* ROCE_LLDPAD_H */
