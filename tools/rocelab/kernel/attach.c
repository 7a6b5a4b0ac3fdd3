// SPDX-License-Identifier: GPL-2.0
/* Attaching a lab to what another tool has made. Whatever could not be put back is refused. */

#include <stdlib.h>
#include <string.h>

#include "kernel/attach.h"
#include "kernel/undo_log.h"
#include "lib/kernel/netns.h"
#include "lib/kernel/sysctl.h"
#include "sys/lab_netns.h"
#include "sys/link_users.h"

/* Its routes and its gateway would be the same as ours. */
static int check_other_labs(const struct state_dir *dir, int netns, struct error *err)
{
	char **names;
	size_t count = state_root_list(&names);
	int ret = 0;

	for (size_t i = 0; !ret && i < count; i++)
		if (strcmp(names[i], dir->name) && lab_netns_includes(netns, names[i]))
			ret = fail(err, "the lab %s uses its namespace", names[i]);
	free_strings(names, count);
	return ret;
}

/* In the present namespace. It frees @path. */
static int change_sysctl(const struct fabric *fabric, const char *node, int value, char *path,
			 struct error *err)
{
	int old = sysctl_get("%s", path);
	bool failed = old >= 0 && old != value &&
		      (undo_log_add(fabric->dir, UNDO_SYSCTL, node, path, old, err) ||
		       sysctl_set(value, err, "%s", path));

	free(path);
	return -failed;
}

int attach_netns(struct fabric *fabric, uint32_t node, struct error *err)
{
	const struct node *nodes = fabric->lab->nodes;
	struct netns_handle *netns = &fabric->namespaces[node];
	struct netdev loopback;

	netns->fd = lab_netns_adopt(fabric->dir->name, nodes[node].name, nodes[node].netns, err);
	if (netns_handle_open(netns, err) || check_other_labs(fabric->dir, netns->fd, err))
		return -1;
	if (netns_same(netns->fd, fabric->home))
		return fail(err, "%s is this machine's own namespace, and a switch needs another",
			    nodes[node].netns);
	for (uint32_t other = 0; other < node; other++)
		if (*nodes[other].netns && lab_is_here(fabric->lab, other) &&
		    netns_same(netns->fd, fabric->namespaces[other].fd))
			return fail(err, "its namespace is that of %s too", nodes[other].name);
	if (!rtnl_find_netdev(netns->sock, "lo", &loopback) || !loopback.up)
		return fail(
			err,
			"the kernel takes no gateway while lo is down; run \"ip link set lo up\" in %s",
			nodes[node].netns);

	return -(change_sysctl(fabric, nodes[node].name, 1,
			       formatted("ipv4/fib_multipath_hash_policy"), err) ||
		 change_sysctl(fabric, nodes[node].name, 0, formatted("ipv4/conf/all/rp_filter"),
			       err));
}

int attach_switch(struct fabric *fabric, uint32_t node, const struct values *settings,
		  struct error *err)
{
	struct switch_state old;

	if (switch_get(&fabric->namespaces[node].generic, &old, err))
		return -1;
	for (const struct option_spec *option = switch_options; option->name; option++)
		if (values_have(settings, option->attr) &&
		    undo_log_add(fabric->dir,
				 old.settings.explicit & BIT(option->attr) ? UNDO_SWITCH :
									     UNDO_SWITCH_DEFAULT,
				 fabric->lab->nodes[node].name, option->name,
				 old.settings.value[option->attr], err))
			return -1;
	return 0;
}

static int find_usable(const struct lab *lab, struct netns_handle *netns, const char *device,
		       struct netdev *netdev, struct error *err)
{
	if (!rtnl_find_netdev(netns->sock, device, netdev))
		return fail(err, "there is no device %s", device);
	if (strcmp(netdev->name, device))
		return fail(err, "%s is another name of %s; give that", device, netdev->name);
	if (!netdev->is_ethernet)
		return fail(err, "%s is not an Ethernet device", device);
	if (netdev->has_master)
		return fail(err,
			    "%s is in a bridge or a bond, and a lab's switch routes; take it out",
			    device);
	if (netdev->mtu < lab_largest_packet(lab))
		return fail(err, "the MTU of %s is %u, and the lab's packets need %u", device,
			    netdev->mtu, lab_largest_packet(lab));
	return 0;
}

/* Return -1 for a qdisc that somebody has chosen, unless it is a port and may stay. */
static int check_root(struct netns_handle *netns, const char *device, unsigned int ifindex,
		      bool *is_port, struct error *err)
{
	struct port port = { .ifindex = ifindex };

	if (qdisc_get(&netns->route, &port, err))
		return -1;
	if (is_port && port_is_roce(&port))
		*is_port = true;
	else if (port.handle)
		return fail(
			err,
			"%s has the root qdisc %s, which a lab does not replace; remove it with \"tc qdisc del dev %s root\"",
			device, port.kind, device);
	return 0;
}

/* A move takes a device down, and costs it its addresses and its qdisc. */
static int move_in(struct fabric *fabric, uint32_t port, struct error *err)
{
	const char *device = lab_port(fabric->lab, port)->device, *use;
	struct netdev netdev;

	if (find_usable(fabric->lab, &fabric->machine, device, &netdev, err) ||
	    check_root(&fabric->machine, device, netdev.ifindex, NULL, err) ||
	    device_use(&fabric->machine.route, netdev.ifindex, &use, err))
		return -1;
	if (use)
		return fail(
			err,
			"%s has %s, which it would lose on its way into the switch; remove that, or use a VXLAN tunnel",
			device, use);
	return -(undo_log_add(fabric->dir, UNDO_STATE, NULL, device, netdev.up, err) ||
		 undo_log_add(fabric->dir, UNDO_MOVED, lab_node_of(fabric->lab, port)->name, device,
			      0, err) ||
		 rtnl_move(fabric->machine.sock, netdev.ifindex,
			   fabric_port_netns(fabric, port)->fd, err));
}

int attach_device(struct fabric *fabric, uint32_t port, struct error *err)
{
	const struct lab *lab = fabric->lab;
	const char *device = lab_port(lab, port)->device, *node = lab_node_of(lab, port)->name;
	struct netns_handle *netns = fabric_port_netns(fabric, port);
	uint64_t old_mac = 0;
	struct netdev netdev;

	if ((!*lab_node_of(lab, port)->netns && move_in(fabric, port, err)) ||
	    find_usable(lab, netns, device, &netdev, err))
		return -1;
	fabric->ifindexes[port] = netdev.ifindex;

	/* Another machine cannot ask for the address, so it has to be the one that both can work out. */
	memcpy(&old_mac, netdev.mac.bytes, MAC_LEN);
	if (lab_is_here(lab, lab_port(lab, port ^ 1)->node))
		fabric->macs[port] = netdev.mac;
	else if (undo_log_add(fabric->dir, UNDO_MAC, node, device, old_mac, err) ||
		 rtnl_set_mac(netns->sock, netdev.ifindex, &fabric->macs[port], err))
		return -1;
	return undo_log_add(fabric->dir, UNDO_STATE, node, device, netdev.up, err);
}

int attach_claim_name(struct fabric *fabric, uint32_t port, const char *name, struct error *err)
{
	struct netdev netdev;

	if (rtnl_find_netdev(fabric_port_netns(fabric, port)->sock, name, &netdev))
		return fail(err, "%s has a device named %s already; give the node another name",
			    lab_node_of(fabric->lab, port)->name, name);
	return undo_log_add(fabric->dir, UNDO_MADE, lab_node_of(fabric->lab, port)->name, name, 0,
			    err);
}

/* The switch forwards only what comes from the lab's ports. */
int attach_port(struct fabric *fabric, uint32_t port, const char *name, bool *is_port,
		struct error *err)
{
	const char *node = lab_node_of(fabric->lab, port)->name;
	struct netns_handle *netns = fabric_port_netns(fabric, port);
	bool failed =
		netns_enter(netns->fd, err) ||
		change_sysctl(fabric, node, 1, formatted("ipv4/conf/%s/forwarding", name), err) ||
		change_sysctl(fabric, node, 0, formatted("ipv4/conf/%s/rp_filter", name), err);

	if (netns_enter(fabric->home, err) || failed ||
	    check_root(netns, name, fabric->ifindexes[port], is_port, err))
		return -1;
	fabric->kept_ports += *is_port;
	if (*is_port)
		fprintf(stderr, "rocelab: %s of %s is a port already, and keeps its own options\n",
			name, node);
	return -(undo_log_add(fabric->dir, UNDO_GATEWAY, node, name, 0, err) ||
		 (!*is_port && undo_log_add(fabric->dir, UNDO_QDISC, node, name, 0, err)));
}
