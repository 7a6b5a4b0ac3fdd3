// SPDX-License-Identifier: GPL-2.0
/* Building a lab: namespaces, links, ports and routes, in that order. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "kernel/attach.h"
#include "kernel/isolated_hosts.h"
#include "kernel/rxe_hosts.h"
#include "lib/kernel/netns.h"
#include "lib/kernel/proc.h"
#include "lib/kernel/sysctl.h"
#include "model/device_settings.h"
#include "sys/lab_netns.h"

#define MANY_FILES 65536
#define LOOPBACK_INDEX 1
#define CARRIER_WAIT_NS (120 * SECOND_NS)

bool fabric_is_possible(struct error *why_not)
{
	struct generic genl = {};
	struct netlink nl = {};
	bool possible = false;

	if (geteuid())
		error_set(why_not, "only root can build a lab here");
	else if (generic_open(&genl, why_not))
		error_set(why_not, "sch_roce cannot be loaded here");
	else if (netlink_open(&nl, NETLINK_ROUTE, why_not) || !wire_is_available(&nl))
		error_set(why_not, "rocewire cannot be loaded here");
	else
		possible = true;
	netlink_close(&genl.nl);
	netlink_close(&nl);
	return possible;
}

struct netns_handle *fabric_netns(struct fabric *fabric, uint32_t node)
{
	return fabric_has_own_netns(fabric, node) ? &fabric->namespaces[node] : &fabric->hosts;
}

struct netns_handle **fabric_list_netns(struct fabric *fabric, size_t *count)
{
	struct netns_handle **list = NULL;

	*count = 0;
	if (fabric->hosts_kind != HOSTS_ISOLATED)
		APPEND(list, *count, &fabric->hosts);
	for (uint32_t node = 0; node < fabric->lab->node_count; node++)
		if (fabric_has_own_netns(fabric, node) && lab_is_here(fabric->lab, node))
			APPEND(list, *count, &fabric->namespaces[node]);
	return list;
}

uint32_t fabric_find_port(struct fabric *fabric, const struct netns_handle *netns,
			  unsigned int ifindex)
{
	uint32_t count = lab_port_count(fabric->lab);

	/* The first guess is right, unless the namespace is not the lab's own. */
	for (uint32_t i = 0; i < count; i++) {
		uint32_t port = (ifindex - FIRST_INDEX + (uint64_t)i) % count;

		if (fabric->ifindexes[port] == ifindex && fabric_port_netns(fabric, port) == netns)
			return port;
	}
	return NONE;
}

uint32_t fabric_first_address(const struct fabric *fabric)
{
	if (fabric->lab->first_address)
		return fabric->lab->first_address;
	return FIRST_ADDRESS + MAX(fabric->dir->slot, 0) * SLOT_HOSTS;
}

uint32_t fabric_address(const struct fabric *fabric, uint32_t host)
{
	return fabric_first_address(fabric) + fabric->lab->nodes[host].number;
}

static int stop_if_asked(struct error *err)
{
	return interrupted ? fail(err, "interrupted") : 0;
}

int netns_handle_open(struct netns_handle *netns, struct error *err)
{
	netns->sock = netns->fd < 0 ? NULL : rtnl_open(err);
	if (!netns->sock)
		return -1;
	return netlink_open(&netns->route, NETLINK_ROUTE, err) ?:
								 generic_open(&netns->generic, err);
}

static int make_netns(struct fabric *fabric, struct netns_handle *netns, const char *name,
		      struct error *err)
{
	netns->fd = lab_netns_create(fabric->dir->name, name, err);
	if (netns_handle_open(netns, err) || sysctl_set(1, err, "ipv6/conf/default/disable_ipv6"))
		return -1;
	/* Until a namespace has a local address, the kernel takes every gateway for a broadcast. */
	return rtnl_set_up(netns->sock, LOOPBACK_INDEX, true, err);
}

static int make_router(struct fabric *fabric, uint32_t node, struct error *err)
{
	return -(
		make_netns(fabric, &fabric->namespaces[node], fabric->lab->nodes[node].name, err) ||
		sysctl_set(1, err, "ipv4/ip_forward") ||
		sysctl_set(0, err, "ipv4/ip_early_demux") ||
		sysctl_set(1, err, "ipv4/fib_multipath_hash_policy") ||
		sysctl_set(0, err, "ipv4/conf/all/rp_filter") ||
		sysctl_set(0, err, "ipv4/conf/default/rp_filter"));
}

static int make_switch(struct fabric *fabric, uint32_t node, struct error *err)
{
	const struct lab *lab = fabric->lab;
	struct values settings = settings_for_switch(&fabric->routing, node, fabric->dilation);
	bool failed;

	if (*lab->nodes[node].netns)
		failed = attach_netns(fabric, node, err) ||
			 attach_switch(fabric, node, &settings, err);
	else
		failed = make_router(fabric, node, err);
	if (failed || switch_set(&fabric->namespaces[node].generic,
				 &(struct switch_request){ &settings }, err))
		return fail_in(err, "%s", lab->nodes[node].name);
	return 0;
}

static int make_namespaces(struct fabric *fabric, struct error *err)
{
	const struct lab *lab = fabric->lab;
	int ret = 0;

	fabric->machine.fd = netns_open_own();
	if (netns_handle_open(&fabric->machine, err))
		return -1;
	if (fabric->hosts_kind == HOSTS_SHARED) {
		fabric->hosts.fd = netns_open_own();
		ret = netns_handle_open(&fabric->hosts, err);
	} else if (fabric->hosts_kind == HOSTS_BARE) {
		ret = make_netns(fabric, &fabric->hosts, "hosts", err);
	}
	for (uint32_t node = 0; !ret && node < lab->node_count; node++) {
		if (!fabric_has_own_netns(fabric, node) || !lab_is_here(lab, node))
			continue;
		if (lab->nodes[node].is_host)
			ret = make_netns(fabric, &fabric->namespaces[node], lab->nodes[node].name,
					 err);
		else
			ret = make_switch(fabric, node, err);
		ret = ret ?: stop_if_asked(err);
	}
	return netns_enter(fabric->home, ret ? &(struct error){} : err) ?: ret;
}

static int make_links(struct fabric *fabric, struct error *err)
{
	const struct lab *lab = fabric->lab;

	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		fabric->macs[port] = port_mac(port);
	for (uint32_t link = 0; link < lab->link_count; link++)
		if (lab_port_is_here(lab, 2 * link) && link_is_wire(&lab->links[link]) &&
		    (fabric_make_wire(fabric, link, err) || stop_if_asked(err)))
			return -1;
	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		if (lab_port_is_here(lab, port) && !link_is_wire(lab_link_of(lab, port)) &&
		    fabric_join(fabric, port, err))
			return -1;
	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		if (lab_port_is_here(lab, port) &&
		    (fabric_make_port(fabric, port, err) || stop_if_asked(err)))
			return -1;
	return 0;
}

static int make_hosts(struct fabric *fabric, struct error *err)
{
	const struct lab *lab = fabric->lab;
	bool shared = fabric->hosts_kind == HOSTS_SHARED;
	uint32_t last = NONE;

	if (fabric->hosts_kind == HOSTS_BARE)
		return 0;
	if (shared && hosts_check_addresses(fabric, err))
		return -1;
	for (uint32_t node = 0; node < lab->node_count; node++) {
		if (!lab->nodes[node].is_host || !lab_is_here(lab, node))
			continue;
		if ((shared ? hosts_add : isolated_add)(fabric, node, err) || stop_if_asked(err))
			return -1;
		last = node;
	}
	return shared && lab->machine != NONE && last != NONE ?
		       hosts_reach_others(fabric, last, err) :
		       0;
}

/* A port starts only when the kernel has noticed its carrier. */
static int await_carrier(struct fabric *fabric, uint32_t port, uint64_t deadline_ns,
			 struct error *err)
{
	struct wire_state state;

	while (!wire_get(&fabric_port_netns(fabric, port)->route, fabric->ifindexes[port], &state,
			 err) &&
	       !stop_if_asked(err)) {
		if (state.running)
			return 0;
		if (now_ns() > deadline_ns)
			return fail(err, "a link of %s does not come up",
				    lab_node_of(fabric->lab, port)->name);
		sleep_ns(10 * MILLISECOND_NS);
	}
	return -1;
}

/* Each switch and each long flow takes descriptors. Root may pass the hard limit. */
static void allow_many_files(void)
{
	struct rlimit files;

	if (!getrlimit(RLIMIT_NOFILE, &files) && files.rlim_max < MANY_FILES)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MANY_FILES, MANY_FILES });
	raise_file_limit();
}

/* After fabric_check(). */
int fabric_build(struct fabric *fabric, struct state_dir *dir, uint64_t dilation, struct error *err)
{
	const struct lab *lab = fabric->lab;
	uint64_t deadline_ns;

	allow_many_files();
	fabric->dir = dir;
	fabric->dilation = dilation;
	fabric->home = netns_open_own();
	fabric->namespaces = checked(calloc(lab->node_count, sizeof(*fabric->namespaces)));
	fabric->ifindexes = checked(calloc(lab_port_count(lab), sizeof(*fabric->ifindexes)));
	fabric->macs = checked(calloc(lab_port_count(lab), sizeof(*fabric->macs)));
	routing_init(&fabric->routing, lab, NULL);

	if (make_namespaces(fabric, err) || make_links(fabric, err) ||
	    fabric_reroute(fabric, NULL, err) || fabric_route_by_source(fabric, err) ||
	    make_hosts(fabric, err))
		return -1;

	/* Another machine may not have built its part yet. */
	deadline_ns = now_ns() + CARRIER_WAIT_NS;
	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		if (lab_port_is_here(lab, port) && lab_port_is_here(lab, port ^ 1) &&
		    await_carrier(fabric, port, deadline_ns, err))
			return -1;
	return 0;
}

int fabric_packet_socket_in(struct fabric *fabric, struct netns_handle *netns, struct error *err)
{
	int fd;

	if (netns_enter(netns->fd, err))
		return -1;
	fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		error_set(err, "cannot open a packet socket: %s", strerror(errno));
	return netns_enter(fabric->home, err) ?: fd;
}

int fabric_packet_socket(struct fabric *fabric, struct error *err)
{
	return fabric_packet_socket_in(fabric, &fabric->hosts, err);
}

void netns_handle_close(struct netns_handle *netns)
{
	if (netns->fd > 0)
		close(netns->fd);
	netlink_close(&netns->route);
	netlink_close(&netns->generic.nl);
	nl_socket_free(netns->sock);
}

/* The lab stays up. */
void fabric_close(struct fabric *fabric)
{
	for (size_t node = 0; fabric->namespaces && node < fabric->lab->node_count; node++)
		netns_handle_close(&fabric->namespaces[node]);
	netns_handle_close(&fabric->hosts);
	netns_handle_close(&fabric->machine);
	if (fabric->home >= 0)
		close(fabric->home);
	routing_free(&fabric->routing);
	free(fabric->namespaces);
	free(fabric->ifindexes);
	free(fabric->macs);
}
