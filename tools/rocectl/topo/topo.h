/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCECTL_TOPO_H
#define ROCECTL_TOPO_H

#include "core/command.h"
#include "lib/server/server.h"

extern const struct object topo_object;

/* show.c */
void topo_show(struct context *ctx, const struct server *server);

/* affinity.c. It fails if it finds a fault. */
int topo_check(struct context *ctx, const struct server *server, struct error *err);

#endif /* ROCECTL_TOPO_H */
