// SPDX-License-Identifier: GPL-2.0
/* A lab's ports: their settings, and making them. */

#include "kernel/attach.h"
#include "kernel/rxe_hosts.h"
#include "model/device_settings.h"
#include "sys/profiles.h"

int fabric_check(struct fabric *fabric, const struct lab *lab, struct error *err)
{
	struct generic genl = {};
	int ret;

	*fabric = (struct fabric){ lab, .home = -1, .hosts.fd = -1 };
	ret = profiles_validate(lab, &genl, &fabric->refused_profile, err);
	netlink_close(&genl.nl);
	return ret;
}

/*
 * A host of the packet engine has no IP stack to speak of. Its frames come to another
 * address than its device's, so the kernel lets go of them at once, without routing.
 */
static struct mac mac_beyond(const struct fabric *fabric, uint32_t port)
{
	struct mac mac = fabric->macs[port ^ 1];

	if (lab_node_of(fabric->lab, port ^ 1)->is_host && fabric->hosts_kind == HOSTS_BARE)
		mac.bytes[3] = 1;
	return mac;
}

int fabric_make_port(struct fabric *fabric, uint32_t port, struct error *err)
{
	struct settings settings = settings_for_port(fabric->lab, port, fabric->dilation);
	const struct node *node = lab_node_of(fabric->lab, port);
	struct port qdisc = { .ifindex = fabric->ifindexes[port] };
	struct netns_handle *netns = fabric_port_netns(fabric, port);
	struct mac mac = mac_beyond(fabric, port);
	bool has_stack = !node->is_host || fabric->hosts_kind != HOSTS_BARE, is_port = false;
	struct port_name name = fabric_device_name(fabric, port);

	if ((*node->netns && attach_port(fabric, port, name.text, &is_port, err)) ||
	    (!is_port && qdisc_add(&netns->route, &qdisc, &(struct request){ &settings }, err)) ||
	    (node->is_host && fabric->hosts_kind == HOSTS_SHARED &&
	     hosts_tune_device(name.text, err)) ||
	    rtnl_set_up(netns->sock, qdisc.ifindex, true, err) ||
	    (has_stack && rtnl_set_neighbour(netns->sock, qdisc.ifindex, GATEWAY, &mac, err)))
		return fail_in(err, "%s, its port to %s", node->name,
			       lab_port_name(fabric->lab, port).text);
	return 0;
}

int fabric_restore_port(struct fabric *fabric, uint32_t port, struct error *err)
{
	uint32_t node = lab_port(fabric->lab, port)->node;
	struct mac mac = mac_beyond(fabric, port);

	fabric->routes_are_stale = true;
	if (rtnl_set_neighbour(fabric_netns(fabric, node)->sock, fabric->ifindexes[port], GATEWAY,
			       &mac, err))
		return -1;
	return fabric->lab->nodes[node].is_host ? hosts_add_route(fabric, node, err) : 0;
}
