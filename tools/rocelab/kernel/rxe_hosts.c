// SPDX-License-Identifier: GPL-2.0
/*
 * Many Soft-RoCE hosts in one namespace. Each has a routing table that is chosen by its
 * source address; sys/fib_rules.c explains how.
 */

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernel/fabric.h"
#include "kernel/isolated_hosts.h"
#include "kernel/rxe_hosts.h"
#include "lib/kernel/rxe.h"
#include "lib/kernel/sysctl.h"
#include "sys/fib_rules.h"
#include "sys/lab_route.h"
#include "sys/process.h"

#include <linux/rtnetlink.h>

#define FIRST_TABLE 47910000

struct port_name hosts_device_name(const struct state_dir *dir, uint32_t number)
{
	struct port_name name;

	snprintf(name.text, sizeof(name.text), "rl%uh%u", dir->slot % (unsigned int)SLOTS,
		 number % SLOT_HOSTS);
	return name;
}

struct rdma_name hosts_rdma_name(const struct state_dir *dir, const char *host)
{
	struct rdma_name name;

	snprintf(name.text, sizeof(name.text), "%s.%.*s", dir->name, MAX_NAME, host);
	return name;
}

int hosts_prepare(struct fabric *fabric, struct state_dir *dir, enum isolate isolate,
		  struct error *err)
{
	if (access("/sys/module/rdma_rxe", F_OK) || access("/dev/infiniband/rdma_cm", F_OK))
		process_run((const char *[]){ "modprobe", "-qa", "rdma_rxe", "ib_uverbs",
					      "rdma_ucm", NULL });

	if (isolate != ISOLATE_OFF && !isolated_try(dir, err)) {
		fabric->hosts_kind = HOSTS_ISOLATED;
		return isolated_mark(dir, err);
	}
	if (isolate == ISOLATE_ON)
		return fail_in(err, "isolate");

	/* This setting exists nowhere else. */
	if (access("/proc/sys/net/core/netdev_max_backlog", F_OK))
		return fail(err, "Soft-RoCE works only in the initial network namespace; use --vm");
	fabric->hosts_kind = HOSTS_SHARED;
	return state_dir_claim_slot(dir, err);
}

/* Before it is up. Its packets come from addresses that are the machine's own. */
int hosts_tune_device(const char *name, struct error *err)
{
	return -(sysctl_set(1, err, "ipv6/conf/%s/disable_ipv6", name) ||
		 sysctl_set(1, err, "ipv4/conf/%s/accept_local", name));
}

static uint32_t table_of(const struct state_dir *dir, uint32_t number)
{
	return FIRST_TABLE + dir->slot * SLOT_HOSTS + number;
}

/* An address of the machine that a host needs. */
struct clash {
	const struct fabric *fabric;
	struct in_addr address;
	char label[IF_NAMESIZE];
};

static void read_address(const struct nlmsghdr *nlh, void *data)
{
	const struct ifaddrmsg *ifa = mnl_nlmsg_get_payload(nlh);
	const struct nlattr *tb[IFA_LABEL + 1];
	struct clash *clash = data;

	netlink_index(nlh, sizeof(*ifa), tb, IFA_LABEL);
	if (ifa->ifa_family != AF_INET || !tb[IFA_LOCAL] || !tb[IFA_LABEL] || *clash->label ||
	    ntohl(mnl_attr_get_u32(tb[IFA_LOCAL])) - fabric_first_address(clash->fabric) >=
		    clash->fabric->lab->host_count)
		return;
	clash->address.s_addr = mnl_attr_get_u32(tb[IFA_LOCAL]);
	snprintf(clash->label, sizeof(clash->label), "%s", mnl_attr_get_str(tb[IFA_LABEL]));
}

int hosts_check_addresses(struct fabric *fabric, struct error *err)
{
	struct clash clash = { fabric };

	if (netlink_dump(&fabric->hosts.route, RTM_GETADDR, read_address, &clash, err))
		return fail_in(err, "cannot list the machine's addresses");
	if (*clash.label)
		return fail(
			err,
			"%s has the address %s, which a host needs; choose others with \"addresses\"",
			clash.label, inet_ntoa(clash.address));
	return 0;
}

static int install_rules(struct state_dir *dir, struct netlink *nl, uint32_t first_address,
			 struct error *err)
{
	int root;

	if (dir->has_rules)
		return 0;
	root = state_root_lock();
	dir->has_rules = !rules_install(nl, first_address, err);
	close(root);
	return -!dir->has_rules;
}

int hosts_add_route(struct fabric *fabric, uint32_t node, struct error *err)
{
	unsigned int ifindex = fabric->ifindexes[lab_host_port(fabric->lab, node)];
	struct lab_route route = { .table = RT_TABLE_MAIN, .ifindexes = &ifindex, .count = 1 };

	if (fabric->hosts_kind == HOSTS_SHARED)
		route.table = table_of(fabric->dir, fabric->lab->nodes[node].number);
	return lab_route_add(&fabric_netns(fabric, node)->route, &route, err);
}

int hosts_add(struct fabric *fabric, uint32_t node, struct error *err)
{
	const struct node *host = &fabric->lab->nodes[node];
	unsigned int ifindex = fabric->ifindexes[lab_host_port(fabric->lab, node)];
	uint32_t table = table_of(fabric->dir, host->number),
		 address = fabric_address(fabric, node);
	struct nl_sock *sock = fabric->hosts.sock;
	struct netlink *nl = &fabric->hosts.route;

	if (install_rules(fabric->dir, nl, fabric_first_address(fabric), err))
		return -1;
	if (rtnl_add_address(sock, ifindex, address, err) || hosts_add_route(fabric, node, err) ||
	    rules_add_host(nl, address, table, err) ||
	    rules_check_host(nl, address, ifindex, err) ||
	    rxe_add(hosts_rdma_name(fabric->dir, host->name).text,
		    hosts_device_name(fabric->dir, host->number).text, err))
		return fail_in(err, "%s", host->name);
	return 0;
}

/* Programs meet by TCP, from no address in particular. This takes them to other machines' hosts. */
int hosts_reach_others(struct fabric *fabric, uint32_t via, struct error *err)
{
	unsigned int ifindex = fabric->ifindexes[lab_host_port(fabric->lab, via)];
	const struct lab_route route = { RT_TABLE_MAIN, fabric_first_address(fabric),
					 32 - __builtin_ctz(SLOT_HOSTS), &ifindex, 1 };

	return lab_route_add(&fabric->hosts.route, &route, err);
}

/* The ifindex of each host's device, or 0. */
struct devices {
	const struct state_dir *dir;
	unsigned int ifindexes[SLOT_HOSTS];
};

/* if_nametoindex() would have the kernel run modprobe for each name that is not there. */
static void read_device(const struct nlmsghdr *nlh, void *data)
{
	const struct ifinfomsg *ifi = mnl_nlmsg_get_payload(nlh);
	const struct nlattr *tb[IFLA_IFNAME + 1];
	struct devices *devices = data;
	const char *name, *digits;
	uint32_t number;

	netlink_index(nlh, sizeof(*ifi), tb, IFLA_IFNAME);
	name = tb[IFLA_IFNAME] ? mnl_attr_get_str(tb[IFLA_IFNAME]) : "";
	digits = strchr(name, 'h');
	number = digits ? strtoul(digits + 1, NULL, 10) % SLOT_HOSTS : 0;
	if (!strcmp(name, hosts_device_name(devices->dir, number).text))
		devices->ifindexes[number] = ifi->ifi_index;
}

/* A device takes its address, its route and its wire with it. Another kind is not the lab's. */
static void remove_device(struct nl_sock *sock, struct netlink *nl, struct rdma *rdma,
			  unsigned int ifindex)
{
	const struct rdma_device *device;
	struct wire_state state;
	struct error ignored;

	if (wire_get(nl, ifindex, &state, &ignored) || !state.is_wire)
		return;

	/* Going down frees the packets that pin a queue pair. */
	device = rdma_find(rdma, ifindex);
	if (device && !rtnl_set_up(sock, ifindex, false, &ignored))
		rxe_delete(rdma, device);
	wire_delete(nl, ifindex, &ignored);
}

int hosts_remove(const struct state_dir *dir, struct error *err)
{
	struct nl_sock *sock = rtnl_open(err);
	struct devices devices = { dir };
	struct netlink nl = {};
	struct rdma rdma = {};
	bool failed = !sock || netlink_open(&nl, NETLINK_ROUTE, err) ||
		      netlink_dump(&nl, RTM_GETLINK, read_device, &devices, err);

	for (uint32_t number = 0; !failed && number < SLOT_HOSTS; number++) {
		rules_delete_host(&nl, table_of(dir, number));
		if (devices.ifindexes[number])
			remove_device(sock, &nl, &rdma, devices.ifindexes[number]);
	}
	rdma_close(&rdma);
	netlink_close(&nl);
	nl_socket_free(sock);
	return -failed;
}
