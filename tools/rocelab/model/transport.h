/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_TRANSPORT_H
#define ROCELAB_TRANSPORT_H

#include <stddef.h>

#include "model/lab.h"

/* As in the default profile. */
#define CNP_DSCP 48

/* IRN's, for a connection with many packets in flight. */
#define SELECTIVE_TIMEOUT_NS 320000

static inline unsigned int transport_trailer_bytes(bool has_telemetry)
{
	return has_telemetry ? sizeof(struct roce_trailer) : offsetof(struct roce_trailer, hops);
}

/* For a lab that has its ports' options and its flows. */
int transport_prepare(struct lab *lab, struct error *err);
/* Whether a sender or a switch gives each packet a path of its own. */
bool transport_reorders(const struct lab *lab);
/* What follows from that for one port, unless the lab has said otherwise. */
void transport_add_defaults(const struct lab *lab, bool is_host, struct values *port);

#endif /* ROCELAB_TRANSPORT_H */
