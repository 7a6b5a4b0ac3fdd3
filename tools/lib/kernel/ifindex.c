// SPDX-License-Identifier: GPL-2.0
/*
 * Finding a device by its name. With if_nametoindex(), the kernel would run modprobe twice for
 * each name that is not there, and would read "eth0:1" as "eth0".
 */

#include <net/if.h>
#include <string.h>

#include <linux/rtnetlink.h>

#include "lib/kernel/ifindex.h"
#include "lib/kernel/netlink.h"

static void read_index(const struct nlmsghdr *nlh, void *ifindex)
{
	const struct ifinfomsg *ifi = mnl_nlmsg_get_payload(nlh);

	*(unsigned int *)ifindex = ifi->ifi_index;
}

unsigned int ifindex_of_name(const char *name)
{
	_Alignas(struct nlmsghdr) char buffer[256];
	struct nlmsghdr *nlh = netlink_start(buffer, RTM_GETLINK, 0);
	unsigned int ifindex = 0;
	struct netlink nl = {};
	struct error ignored;

	if (strlen(name) >= IF_NAMESIZE)
		return 0;
	mnl_nlmsg_put_extra_header(nlh, sizeof(struct ifinfomsg));
	mnl_attr_put_strz(nlh, IFLA_IFNAME, name);
	if (!netlink_open(&nl, NETLINK_ROUTE, &ignored))
		netlink_talk(&nl, nlh, read_index, &ifindex, &ignored);
	netlink_close(&nl);
	return ifindex;
}
