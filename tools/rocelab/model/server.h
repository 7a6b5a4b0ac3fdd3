/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_SERVER_H
#define ROCELAB_SERVER_H

#include "model/lab.h"

/*
 * Paths inside the servers of "server:". NCCL chooses them by both ends, and some pass a switch
 * twice, so they are listed and not searched for.
 *
 * A server's first nodes are its hosts: the GPUs; for each a second host that sends inside the
 * server, at the rate of those links; and with NVLS, an aggregator for each.
 */

enum server_host {
	SERVER_GPU,
	SERVER_LOCAL,
	SERVER_AGGREGATOR
};

#define MAX_INNER_HOPS 24
#define NO_HELPER UINT8_MAX

struct inner_path {
	uint8_t hops; /* 0 if there is none */
	uint8_t helper; /* another GPU, whose links or NIC it uses */
	uint16_t ports[MAX_INNER_HOPS]; /* that send, counted from the server's first */
};

/*
 * An end of a path is the place of one of the server's hosts, or else lies outside: there are
 * the GPUs of other servers, by their places, and last anything else.
 */
static inline uint32_t server_end_count(const struct server_layout *servers)
{
	return servers->hosts + servers->gpus + 1;
}

/* Each pair has a second path with no helper, for when that is in another partition. */
static inline size_t server_path_index(const struct server_layout *servers, uint32_t from,
				       uint32_t to, bool alone)
{
	return 2 * ((size_t)from * server_end_count(servers) + to) + alone;
}

static inline uint32_t server_host_of(const struct lab *lab, uint32_t gpu, enum server_host kind)
{
	return gpu + kind * lab->servers.gpus;
}

/* The GPU that a host sends for; any other host stands for itself. */
uint32_t server_gpu_of(const struct lab *lab, uint32_t host);
/* The node by which the network reaches a GPU. */
uint32_t server_nic(const struct lab *lab, uint32_t gpu);
/* Move a flow that stays in a server to the hosts for that. */
void server_choose_ends(const struct lab *lab, struct flow *flow);

/* The part of the way that lies in @server. @src may be NONE for anything outside. */
const struct inner_path *server_path(const struct lab *lab, uint32_t server, uint32_t src,
				     uint32_t dst);
/* The port by which a switch of a server sends on what comes in at @in, or NONE. */
uint32_t server_next_port(const struct lab *lab, uint32_t in, uint32_t src, uint32_t dst);

static inline uint32_t server_first_port(const struct lab *lab, uint32_t server)
{
	return lab->servers.first_port + server * lab->servers.ports;
}

#endif /* ROCELAB_SERVER_H */
