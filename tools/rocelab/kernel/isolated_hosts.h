/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_ISOLATED_HOSTS_H
#define ROCELAB_ISOLATED_HOSTS_H

#include "kernel/fabric.h"

/* Hosts that have a network namespace each, where Soft-RoCE works in one. */

#define ISOLATED_DEVICE "eth0"

/* Fail, and say why, unless this kernel can do it. */
int isolated_try(const struct state_dir *dir, struct error *err);

/* The mark tells "rocelab down" what to remove. */
int isolated_mark(const struct state_dir *dir, struct error *err);
bool lab_is_isolated(const struct state_dir *dir);

int isolated_add(struct fabric *fabric, uint32_t node, struct error *err);
void isolated_remove(const struct state_dir *dir);

#endif /* ROCELAB_ISOLATED_HOSTS_H */
