/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_IFINDEX_H
#define ROCE_IFINDEX_H

/* Of the device with this name in the present namespace, or 0. */
unsigned int ifindex_of_name(const char *name);

#endif /* ROCE_IFINDEX_H */
