/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_PREFETCH_H
#define SHIM_PREFETCH_H

#include <linux/netdevice.h>

void prefetch_arrivals(struct net_device *dev);

#endif /* SHIM_PREFETCH_H */
