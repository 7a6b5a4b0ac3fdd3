// SPDX-License-Identifier: GPL-2.0
/* A lab's links: wires, tunnels to other machines, and devices that are there already. */

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "kernel/attach.h"
#include "kernel/isolated_hosts.h"
#include "kernel/rxe_hosts.h"
#include "model/device_settings.h"

/* The inner Ethernet header, and the outer IPv4, UDP and VXLAN headers. */
#define TUNNEL_BYTES 50

struct port_name fabric_device_name(const struct fabric *fabric, uint32_t port)
{
	const struct node *node = lab_node_of(fabric->lab, port);
	const char *device = lab_port(fabric->lab, port)->device;
	struct port_name name;

	if (!node->is_host && !*device)
		return lab_port_name(fabric->lab, port);
	if (node->is_host && fabric->hosts_kind == HOSTS_SHARED)
		return hosts_device_name(fabric->dir, node->number);
	if (node->is_host && fabric->hosts_kind == HOSTS_ISOLATED)
		return (struct port_name){ ISOLATED_DEVICE };
	snprintf(name.text, sizeof(name.text), "%s", *device ? device : node->name);
	return name;
}

static int find_device(struct fabric *fabric, uint32_t port, struct error *err)
{
	struct port_name name = fabric_device_name(fabric, port);
	struct netdev netdev;

	if (!rtnl_find_netdev(fabric_port_netns(fabric, port)->sock, name.text, &netdev))
		return fail(err, "the new device %s has gone", name.text);
	fabric->ifindexes[port] = netdev.ifindex;
	return 0;
}

int fabric_make_wire(struct fabric *fabric, uint32_t index, struct error *err)
{
	struct values settings = settings_for_wire(fabric->lab, index, fabric->dilation);
	const struct lab *lab = fabric->lab;
	struct port_name names[2];
	struct wire_end ends[2];

	for (uint32_t side = 0, port = 2 * index; side < 2; side++, port++) {
		const struct node *node = lab_node_of(lab, port);
		bool in_own_netns =
			!*node->netns && !(node->is_host && fabric->hosts_kind == HOSTS_SHARED);

		names[side] = fabric_device_name(fabric, port);
		fabric->ifindexes[port] = in_own_netns ? FIRST_INDEX + port : 0;
		ends[side] =
			(struct wire_end){ names[side].text, fabric_port_netns(fabric, port)->fd,
					   fabric->ifindexes[port], fabric->macs[port] };
		if (*node->netns && attach_claim_name(fabric, port, names[side].text, err))
			return -1;
	}
	if (wire_add(&fabric_port_netns(fabric, 2 * index)->route, ends, lab_mtu(lab), &settings,
		     err))
		return fail_in(err, "cannot make the link %s", names[0].text);

	for (uint32_t port = 2 * index; port < 2 * index + 2; port++)
		if (!fabric->ifindexes[port] && find_device(fabric, port, err))
			return -1;
	return 0;
}

/* Nothing is sent. A tunnel that cannot work would otherwise just be silent. */
static int check_underlay(const struct tunnel *tunnel, unsigned int packet_bytes, struct error *err)
{
	struct sockaddr_in local = { AF_INET, 0, { htonl(tunnel->local) } };
	struct sockaddr_in remote = { AF_INET, htons(VXLAN_PORT), { htonl(tunnel->remote) } };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), ret = 0;
	socklen_t len = sizeof(int);
	unsigned int mtu = 0;

	if (bind(fd, (struct sockaddr *)&local, sizeof(local)))
		ret = fail(err, "this machine does not have the address %s",
			   inet_ntoa(local.sin_addr));
	else if (connect(fd, (struct sockaddr *)&remote, sizeof(remote)) ||
		 getsockopt(fd, IPPROTO_IP, IP_MTU, &mtu, &len))
		ret = fail(err, "cannot reach %s: %s", inet_ntoa(remote.sin_addr), strerror(errno));
	else if (mtu < packet_bytes + TUNNEL_BYTES)
		ret = fail(err, "the MTU towards %s is %u, and the tunnel needs %u",
			   inet_ntoa(remote.sin_addr), mtu, packet_bytes + TUNNEL_BYTES);
	close(fd);
	return ret;
}

static int make_tunnel(struct fabric *fabric, uint32_t port, struct error *err)
{
	struct port_name name = fabric_device_name(fabric, port);
	const struct lab *lab = fabric->lab;
	const struct tunnel tunnel = {
		.name = name.text,
		.netns = fabric_port_netns(fabric, port)->fd,
		.vni = lab_link_of(lab, port)->vni,
		.local = lab->machines[lab->machine].address,
		.remote = lab->machines[lab_node_of(lab, port ^ 1)->machine].address,
		.mtu = lab_mtu(lab),
		.mac = fabric->macs[port],
	};

	return -(check_underlay(&tunnel, lab_largest_packet(lab), err) ||
		 attach_claim_name(fabric, port, name.text, err) ||
		 rtnl_add_tunnel(fabric->machine.sock, &tunnel, err) ||
		 find_device(fabric, port, err));
}

/* For a port whose link is not a wire. The wires come first, because their indexes are fixed. */
int fabric_join(struct fabric *fabric, uint32_t port, struct error *err)
{
	const struct lab *lab = fabric->lab;

	if (lab_link_of(lab, port)->vni ? make_tunnel(fabric, port, err) :
					  attach_device(fabric, port, err))
		return fail_in(err, "%s, its link to %s", lab_node_of(lab, port)->name,
			       lab_node_of(lab, port ^ 1)->name);
	return 0;
}
