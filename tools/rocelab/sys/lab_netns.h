/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_LAB_NETNS_H
#define ROCELAB_LAB_NETNS_H

#include "lib/kernel/netns.h"

/* A lab's namespaces are named LAB.NODE, as "ip netns" has them. These return a descriptor. */
int lab_netns_create(const char *lab, const char *node, struct error *err);
int lab_netns_adopt(const char *lab, const char *node, const char *existing, struct error *err);
int lab_netns_open(const char *lab, const char *node);

bool lab_netns_includes(int fd, const char *lab);
bool lab_netns_exists(const char *lab);
/* Call @visit inside each of them. */
void lab_netns_visit_all(const char *lab, void (*visit)(void));
void lab_netns_remove_all(const char *lab);

#endif /* ROCELAB_LAB_NETNS_H */
