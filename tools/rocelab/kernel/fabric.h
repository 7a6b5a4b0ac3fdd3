/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_FABRIC_H
#define ROCELAB_FABRIC_H

#include "lib/kernel/genl.h"
#include "lib/kernel/qdisc.h"
#include "model/routing.h"
#include "sys/rocewire.h"
#include "sys/state_dir.h"

/* A namespace, with netlink sockets that were opened in it. */
struct netns_handle {
	int fd;
	struct netlink route;
	struct generic generic;
	struct nl_sock *sock;
};

/* The caller is in it, and has set ->fd. */
int netns_handle_open(struct netns_handle *netns, struct error *err);
void netns_handle_close(struct netns_handle *netns);

enum hosts_kind {
	HOSTS_BARE, /* only ports, in one namespace of the lab's */
	HOSTS_SHARED, /* with Soft-RoCE, in the machine's namespace */
	HOSTS_ISOLATED, /* with Soft-RoCE, in a namespace each */
};

/* A lab as it is built in the kernel. Each switch is a namespace. */
struct fabric {
	const struct lab *lab;
	struct state_dir *dir;
	uint64_t dilation;
	enum hosts_kind hosts_kind;
	int home;
	struct netns_handle machine, hosts;
	struct netns_handle *namespaces; /* by node, for those that have their own */
	unsigned int *ifindexes; /* by port */
	struct mac *macs; /* by port */
	struct routing routing; /* as it is installed */
	bool routes_are_stale; /* the kernel may lack some of those */
	uint32_t refused_profile;
	uint32_t kept_ports; /* that were there already, with their own options and counters */
};

bool fabric_is_possible(struct error *why_not);

/* It initialises the fabric, which the caller closes even if this or the build fails. */
int fabric_check(struct fabric *fabric, const struct lab *lab, struct error *err);
int fabric_build(struct fabric *fabric, struct state_dir *dir, uint64_t dilation,
		 struct error *err);
/* Route round the links that are down. @down has a count for each, or is NULL. */
int fabric_reroute(struct fabric *fabric, const unsigned int *down, struct error *err);
/* A device that has been set down has lost its neighbour and its routes. */
int fabric_restore_port(struct fabric *fabric, uint32_t port, struct error *err);
void fabric_close(struct fabric *fabric);

/* The steps of the build, in links.c and ports.c. */
int fabric_make_wire(struct fabric *fabric, uint32_t index, struct error *err);
int fabric_join(struct fabric *fabric, uint32_t port, struct error *err);
int fabric_make_port(struct fabric *fabric, uint32_t port, struct error *err);
/* source_routes.c */
int fabric_route_by_source(struct fabric *fabric, struct error *err);

struct port_name fabric_device_name(const struct fabric *fabric, uint32_t port);
uint32_t fabric_first_address(const struct fabric *fabric);
struct netns_handle *fabric_netns(struct fabric *fabric, uint32_t node);
uint32_t fabric_address(const struct fabric *fabric, uint32_t host);
/* Each that has ports on this machine, once. The caller frees the list. */
struct netns_handle **fabric_list_netns(struct fabric *fabric, size_t *count);
/* The port with this device, or NONE. */
uint32_t fabric_find_port(struct fabric *fabric, const struct netns_handle *netns,
			  unsigned int ifindex);

/* It receives nothing unless it is bound. The second is in the namespace that hosts share. */
int fabric_packet_socket_in(struct fabric *fabric, struct netns_handle *netns, struct error *err);
int fabric_packet_socket(struct fabric *fabric, struct error *err);

static inline bool fabric_has_own_netns(const struct fabric *fabric, uint32_t node)
{
	return !fabric->lab->nodes[node].is_host || fabric->hosts_kind == HOSTS_ISOLATED;
}

static inline struct netns_handle *fabric_port_netns(struct fabric *fabric, uint32_t port)
{
	return fabric_netns(fabric, lab_port(fabric->lab, port)->node);
}

#endif /* ROCELAB_FABRIC_H */
