// SPDX-License-Identifier: GPL-2.0
/* What depends on a device, by the kernel's lists. */

#include <netinet/in.h>
#include <string.h>

#include <netlink/route/addr.h>
#include <netlink/route/link.h>
#include <netlink/route/qdisc.h>
#include <netlink/route/route.h>

#include <linux/pkt_sched.h>

#include "inuse.h"

/* A link-local IPv6 address comes back by itself. */
static bool is_address(struct nl_object *object, int ifindex)
{
	struct rtnl_addr *addr = (void *)object;

	return rtnl_addr_get_ifindex(addr) == ifindex &&
	       (rtnl_addr_get_family(addr) != AF_INET6 ||
		rtnl_addr_get_scope(addr) != RT_SCOPE_LINK);
}

static bool is_route(struct nl_object *object, int ifindex)
{
	struct rtnl_route *route = (void *)object;

	for (int i = 0; i < rtnl_route_get_nnexthops(route); i++)
		if (rtnl_route_nh_get_ifindex(rtnl_route_nexthop_n(route, i)) == ifindex)
			return rtnl_route_get_protocol(route) != RTPROT_KERNEL;
	return false;
}

static bool is_ingress_qdisc(struct nl_object *object, int ifindex)
{
	return rtnl_tc_get_ifindex(TC_CAST(object)) == ifindex &&
	       rtnl_tc_get_parent(TC_CAST(object)) == TC_H_INGRESS;
}

/* The link of a cable's end is its peer, and one in another namespace has that one's number. */
static bool is_upper(struct nl_object *object, int ifindex)
{
	struct rtnl_link *link = (void *)object;
	const char *kind = rtnl_link_get_type(link) ?: "";
	int32_t nsid;

	return rtnl_link_get_link(link) == ifindex && rtnl_link_get_ifindex(link) != ifindex &&
	       rtnl_link_get_link_netnsid(link, &nsid) && strcmp(kind, "veth") &&
	       strcmp(kind, "rocewire");
}

/* It frees @list. */
static bool any(struct nl_cache *list, bool (*uses)(struct nl_object *object, int ifindex),
		unsigned int ifindex)
{
	struct nl_object *object = list ? nl_cache_get_first(list) : NULL;

	while (object && !uses(object, (int)ifindex))
		object = nl_cache_get_next(object);
	nl_cache_free(list);
	return object;
}

const char *device_use(struct nl_sock *sock, unsigned int ifindex)
{
	struct nl_cache *list;

	if (!rtnl_addr_alloc_cache(sock, &list) && any(list, is_address, ifindex))
		return "an address";
	if (!rtnl_route_alloc_cache(sock, AF_UNSPEC, 0, &list) && any(list, is_route, ifindex))
		return "a route";
	if (!rtnl_qdisc_alloc_cache(sock, &list) && any(list, is_ingress_qdisc, ifindex))
		return "an ingress qdisc";
	if (!rtnl_link_alloc_cache(sock, AF_UNSPEC, &list) && any(list, is_upper, ifindex))
		return "a device on top of it";
	return NULL;
}
