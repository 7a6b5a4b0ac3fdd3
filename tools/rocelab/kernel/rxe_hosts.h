/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_RXE_HOSTS_H
#define ROCELAB_RXE_HOSTS_H

#include "sys/state_dir.h"

struct fabric;

/* Hosts with real Soft-RoCE, which on most kernels works only in the initial namespace. */

struct rdma_name {
	char text[64];
};

struct port_name hosts_device_name(const struct state_dir *dir, uint32_t number);
struct rdma_name hosts_rdma_name(const struct state_dir *dir, const char *host);

/* Load Soft-RoCE, and choose the kind of hosts. @isolate is a value of the lab's option. */
int hosts_prepare(struct fabric *fabric, struct state_dir *dir, enum isolate isolate,
		  struct error *err);
/* Its default route. This one is for an isolated host too. */
int hosts_add_route(struct fabric *fabric, uint32_t node, struct error *err);
int hosts_tune_device(const char *name, struct error *err);
int hosts_check_addresses(struct fabric *fabric, struct error *err);
int hosts_add(struct fabric *fabric, uint32_t node, struct error *err);
int hosts_reach_others(struct fabric *fabric, uint32_t via, struct error *err);
int hosts_remove(const struct state_dir *dir, struct error *err);

#endif /* ROCELAB_RXE_HOSTS_H */
