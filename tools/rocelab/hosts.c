// SPDX-License-Identifier: GPL-2.0
/*
 * Many Soft-RoCE hosts in one namespace. Each has a routing table that is chosen by its
 * source address. That must come before the table of local addresses, or a packet for
 * another host would never leave the machine; so that rule is moved while a lab is up.
 */

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fabric.h"
#include "hosts.h"
#include "process.h"
#include "rxe.h"
#include "sysctl.h"

#include <linux/rtnetlink.h>

#define FIRST_TABLE 47910000
#define HOST_PRIORITY 21

static const struct rtnl_rule_spec usual_local = { 0, RT_TABLE_LOCAL };
static const struct rtnl_rule_spec arriving = { 11, RT_TABLE_LOCAL, .not_from_loopback = true };
static const struct rtnl_rule_spec later_local = { 101, RT_TABLE_LOCAL };

struct port_name hosts_device_name(const struct site *site, uint32_t number)
{
	struct port_name name;

	snprintf(name.text, sizeof(name.text), "rl%uh%u", site->slot % (unsigned int)SLOTS,
		 number % SLOT_HOSTS);
	return name;
}

struct rdma_name hosts_rdma_name(const struct site *site, const char *host)
{
	struct rdma_name name;

	snprintf(name.text, sizeof(name.text), "%s.%.*s", site->name, MAX_NAME, host);
	return name;
}

/* A note is left before each step, so that a restoration can follow a kill at any point. */
static bool take_note(const char *name)
{
	char *path = sites_path(name);
	bool taken = !mknod(path, S_IFREG | 0600, 0);

	free(path);
	return taken;
}

static bool drop_note(const char *name)
{
	char *path = sites_path(name);
	bool dropped = !unlink(path);

	free(path);
	return dropped;
}

int hosts_prepare_machine(struct error *err)
{
	struct nl_sock *sock;
	struct error ignored;
	int ret = 0;

	/* This setting exists nowhere else. */
	if (access("/proc/sys/net/core/netdev_max_backlog", F_OK))
		return fail(err, "Soft-RoCE works only in the initial network namespace; use --vm");
	if (access("/sys/module/rdma_rxe", F_OK) || access("/dev/infiniband/rdma_cm", F_OK))
		process_run((const char *[]){ "modprobe", "-qa", "rdma_rxe", "ib_uverbs",
					      "rdma_ucm", NULL });
	if (!take_note(".rules"))
		return 0;

	sock = rtnl_open(err);
	if (!sock || rtnl_set_rule(sock, &arriving, true, err) ||
	    rtnl_set_rule(sock, &later_local, true, err))
		ret = -1;
	else if (take_note(".moved") && rtnl_set_rule(sock, &usual_local, false, &ignored))
		drop_note(".moved");
	nl_socket_free(sock);
	return ret;
}

void hosts_restore_machine(void)
{
	struct error ignored;
	struct nl_sock *sock = rtnl_open(&ignored);

	if (!sock)
		return;
	if (drop_note(".moved")) {
		rtnl_set_rule(sock, &usual_local, false, &ignored);
		rtnl_set_rule(sock, &usual_local, true, &ignored);
	}
	rtnl_set_rule(sock, &arriving, false, &ignored);
	rtnl_set_rule(sock, &later_local, false, &ignored);
	drop_note(".rules");
	nl_socket_free(sock);
}

/* Before it is up. Its packets come from addresses that are the machine's own. */
int hosts_tune_device(const char *name, struct error *err)
{
	return -(sysctl_set(1, err, "ipv6/conf/%s/disable_ipv6", name) ||
		 sysctl_set(1, err, "ipv4/conf/%s/accept_local", name));
}

static uint32_t table_of(const struct site *site, uint32_t number)
{
	return FIRST_TABLE + site->slot * SLOT_HOSTS + number;
}

int hosts_check_addresses(const struct fabric *fabric, struct error *err)
{
	struct ifaddrs *all = NULL;
	int ret = 0;

	getifaddrs(&all);
	for (const struct ifaddrs *at = all; at && !ret; at = at->ifa_next) {
		const struct sockaddr_in *own = (const void *)at->ifa_addr;

		if (own && own->sin_family == AF_INET &&
		    ntohl(own->sin_addr.s_addr) - fabric_first_address(fabric) <
			    fabric->lab->host_count)
			ret = fail(
				err,
				"%s has the address %s, which a host needs; choose others with \"addresses\"",
				at->ifa_name, inet_ntoa(own->sin_addr));
	}
	if (all)
		freeifaddrs(all);
	return ret;
}

int hosts_add(struct fabric *fabric, uint32_t node, struct error *err)
{
	const struct node *host = &fabric->lab->nodes[node];
	unsigned int ifindex = fabric->ifindexes[fabric_end_of(fabric, node)];
	uint32_t table = table_of(fabric->site, host->number),
		 address = fabric_address(fabric, node);
	struct nl_sock *sock = fabric->hosts.sock;

	if (rtnl_add_address(sock, ifindex, address, err) ||
	    rtnl_set_route(sock, &(struct rtnl_route_spec){ table, 0, 0, &ifindex, 1 }, true,
			   err) ||
	    rtnl_set_rule(sock, &(struct rtnl_rule_spec){ HOST_PRIORITY, table, address }, true,
			  err) ||
	    rxe_add(hosts_rdma_name(fabric->site, host->name).text,
		    hosts_device_name(fabric->site, host->number).text, err))
		return fail_in(err, "%s", host->name);
	return 0;
}

/* Programs meet by TCP, from no address in particular. This is their way to other machines' hosts. */
int hosts_reach_others(struct fabric *fabric, uint32_t via, struct error *err)
{
	unsigned int ifindex = fabric->ifindexes[fabric_end_of(fabric, via)];
	const struct rtnl_route_spec route = { RT_TABLE_MAIN, fabric_first_address(fabric),
					       32 - __builtin_ctz(SLOT_HOSTS), &ifindex, 1 };

	return rtnl_set_route(fabric->hosts.sock, &route, true, err);
}

/* if_nametoindex() would have the kernel run modprobe for each name that is not there. */
static unsigned int index_in(const struct if_nameindex *devices, const char *name)
{
	for (; devices && devices->if_index; devices++)
		if (!strcmp(devices->if_name, name))
			return devices->if_index;
	return 0;
}

/* A device takes its address, its route and its wire with it. Another kind is not the lab's. */
static void remove_device(struct nl_sock *sock, struct netlink *nl, struct rdma *rdma,
			  unsigned int ifindex)
{
	const struct rdma_device *device;
	struct wire_state state;
	struct error ignored;

	if (netlink_open(nl, NETLINK_ROUTE, &ignored) || wire_get(nl, ifindex, &state, &ignored) ||
	    !state.is_wire)
		return;

	/* Going down frees the packets that pin a queue pair. */
	device = rdma_find(rdma, ifindex);
	if (device && !rtnl_set_up(sock, ifindex, false, &ignored))
		rxe_delete(rdma, device);
	wire_delete(nl, ifindex, &ignored);
}

void hosts_remove(const struct site *site)
{
	struct if_nameindex *devices = if_nameindex();
	char *hosts = site_path(site, "hosts");
	struct error ignored;
	struct nl_sock *sock = rtnl_open(&ignored);
	struct netlink nl = {};
	struct rdma rdma = {};

	/* Soft-RoCE cannot be removed under a program that has it open. */
	process_kill_with("ROCELAB_HOSTS", hosts);

	for (uint32_t number = 0; sock && number < SLOT_HOSTS; number++) {
		unsigned int ifindex = index_in(devices, hosts_device_name(site, number).text);

		rtnl_set_rule(sock,
			      &(struct rtnl_rule_spec){ HOST_PRIORITY, table_of(site, number) },
			      false, &ignored);
		if (ifindex)
			remove_device(sock, &nl, &rdma, ifindex);
	}
	if (devices)
		if_freenameindex(devices);
	free(hosts);
	rdma_close(&rdma);
	netlink_close(&nl);
	nl_socket_free(sock);
}
