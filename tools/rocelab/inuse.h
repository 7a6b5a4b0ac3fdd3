/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_INUSE_H
#define ROCELAB_INUSE_H

#include "rtnl.h"

/* What a device would lose by leaving its namespace, such as "an address"; or NULL. */
const char *device_use(struct nl_sock *sock, unsigned int ifindex);

#endif
