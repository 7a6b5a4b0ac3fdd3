// SPDX-License-Identifier: GPL-2.0
/* Soft-RoCE hosts in namespaces of their own, which change nothing in the machine's. */

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/isolated_hosts.h"
#include "kernel/rxe_hosts.h"
#include "lib/kernel/ifindex.h"
#include "lib/kernel/netns.h"
#include "lib/kernel/rxe.h"
#include "sys/lab_netns.h"

#define MARK "isolated"

/* In the present namespace. Going down frees the packets that pin a queue pair. */
static void remove_rxe(const char *netdev)
{
	unsigned int ifindex = ifindex_of_name(netdev);
	struct rdma rdma = {};
	const struct rdma_device *device = ifindex ? rdma_find(&rdma, ifindex) : NULL;
	struct error ignored;
	struct nl_sock *sock = device ? rtnl_open(&ignored) : NULL;

	if (sock && !rtnl_set_up(sock, ifindex, false, &ignored))
		rxe_delete(&rdma, device);
	nl_socket_free(sock);
	rdma_close(&rdma);
}

static bool roce_port_is_taken(void)
{
	const struct sockaddr_in any = { .sin_family = AF_INET, .sin_port = htons(ROCE_UDP_PORT) };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	bool taken = bind(fd, (const struct sockaddr *)&any, sizeof(any)) && errno == EADDRINUSE;

	close(fd);
	return taken;
}

/* Older kernels make the device too, but listen only in the initial namespace. */
int isolated_try(const struct state_dir *dir, struct error *err)
{
	int home = netns_open_own(), ret = netns_enter_new(err);

	if (!ret) {
		/* No node can have this name. */
		ret = rxe_add(hosts_rdma_name(dir, "lo").text, "lo", err);
		if (!ret && !roce_port_is_taken())
			ret = fail(
				err,
				"this kernel's Soft-RoCE works only in the initial network namespace; Linux 7.2 and later can isolate hosts");
		remove_rxe("lo");
		ret |= netns_enter(home, err);
	}
	close(home);
	return ret;
}

int isolated_mark(const struct state_dir *dir, struct error *err)
{
	if (mknodat(dir->lock, MARK, S_IFREG | 0600, 0))
		return fail(err, "cannot write to %s: %s", dir->path, strerror(errno));
	return 0;
}

bool lab_is_isolated(const struct state_dir *dir)
{
	return state_dir_has(dir, MARK);
}

int isolated_add(struct fabric *fabric, uint32_t node, struct error *err)
{
	const char *name = fabric->lab->nodes[node].name;
	struct netns_handle *netns = fabric_netns(fabric, node);
	bool failed =
		rtnl_add_address(netns->sock, fabric->ifindexes[lab_host_port(fabric->lab, node)],
				 fabric_address(fabric, node), err) ||
		hosts_add_route(fabric, node, err) || netns_enter(netns->fd, err) ||
		rxe_add(hosts_rdma_name(fabric->dir, name).text, ISOLATED_DEVICE, err);

	return netns_enter(fabric->home, err) || failed ? fail_in(err, "%s", name) : 0;
}

/* A switch that was there already may have such a device too, but not on a wire. */
static void remove_host(void)
{
	struct wire_state state;
	struct netlink nl = {};
	struct error ignored;

	if (!netlink_open(&nl, NETLINK_ROUTE, &ignored) &&
	    !wire_get(&nl, ifindex_of_name(ISOLATED_DEVICE), &state, &ignored) && state.is_wire)
		remove_rxe(ISOLATED_DEVICE);
	netlink_close(&nl);
}

/* Their names are the whole machine's, and a namespace goes only some time after its own name. */
void isolated_remove(const struct state_dir *dir)
{
	lab_netns_visit_all(dir->name, remove_host);
}
