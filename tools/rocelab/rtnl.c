// SPDX-License-Identifier: GPL-2.0
/* What a lab asks of rtnetlink, apart from its wires and ports. */

#include <arpa/inet.h>
#include <linux/if.h>

#include <netlink/route/addr.h>
#include <netlink/route/link.h>
#include <netlink/route/neighbour.h>
#include <netlink/route/route.h>
#include <netlink/route/rule.h>

#include "rtnl.h"

/* 169.254.0.1 */
#define GATEWAY 0xa9fe0001

static int result(int code, const char *what, struct error *err)
{
	return code < 0 ? fail(err, "cannot %s: %s", what, nl_geterror(code)) : 0;
}

struct nl_sock *rtnl_open(struct error *err)
{
	struct nl_sock *sock = checked(nl_socket_alloc());

	if (!result(nl_connect(sock, NETLINK_ROUTE), "open a netlink socket", err))
		return sock;
	nl_socket_free(sock);
	return NULL;
}

static struct nl_addr *ipv4(uint32_t address, uint32_t length)
{
	uint32_t bytes = htonl(address);
	struct nl_addr *addr = checked(nl_addr_build(AF_INET, &bytes, sizeof(bytes)));

	nl_addr_set_prefixlen(addr, (int)length);
	return addr;
}

/* It frees @change. */
static int change_link(struct nl_sock *sock, unsigned int ifindex, struct rtnl_link *change,
		       struct error *err)
{
	struct rtnl_link *link = checked(rtnl_link_alloc());
	int code;

	rtnl_link_set_ifindex(link, (int)ifindex);
	code = rtnl_link_change(sock, link, change, 0);
	rtnl_link_put(link);
	rtnl_link_put(change);
	return result(code, "change a link", err);
}

int rtnl_set_up(struct nl_sock *sock, unsigned int ifindex, bool up, struct error *err)
{
	struct rtnl_link *change = checked(rtnl_link_alloc());

	(up ? rtnl_link_set_flags : rtnl_link_unset_flags)(change, IFF_UP);
	return change_link(sock, ifindex, change, err);
}

int rtnl_set_carrier(struct nl_sock *sock, unsigned int ifindex, bool on, struct error *err)
{
	struct rtnl_link *change = checked(rtnl_link_alloc());

	rtnl_link_set_carrier(change, on);
	return change_link(sock, ifindex, change, err);
}

int rtnl_add_address(struct nl_sock *sock, unsigned int ifindex, uint32_t address,
		     struct error *err)
{
	struct rtnl_addr *addr = checked(rtnl_addr_alloc());
	struct nl_addr *local = ipv4(address, 32);
	int code;

	rtnl_addr_set_ifindex(addr, (int)ifindex);
	code = rtnl_addr_set_local(addr, local) ?: rtnl_addr_add(sock, addr, 0);
	nl_addr_put(local);
	rtnl_addr_put(addr);
	return result(code, "add an address", err);
}

int rtnl_add_gateway(struct nl_sock *sock, unsigned int ifindex, const struct mac *mac,
		     struct error *err)
{
	struct nl_addr *lladdr = checked(nl_addr_build(AF_LLC, mac->bytes, MAC_LEN));
	struct rtnl_neigh *neigh = checked(rtnl_neigh_alloc());
	struct nl_addr *dst = ipv4(GATEWAY, 32);
	int code;

	rtnl_neigh_set_ifindex(neigh, (int)ifindex);
	rtnl_neigh_set_lladdr(neigh, lladdr);
	rtnl_neigh_set_state(neigh, NUD_PERMANENT);
	code = rtnl_neigh_set_dst(neigh, dst) ?:
		       rtnl_neigh_add(sock, neigh, NLM_F_CREATE | NLM_F_REPLACE);
	nl_addr_put(dst);
	nl_addr_put(lladdr);
	rtnl_neigh_put(neigh);
	return result(code, "add a neighbour", err);
}

static void add_hops(struct rtnl_route *route, const struct rtnl_route_spec *spec)
{
	struct nl_addr *gateway = ipv4(GATEWAY, 32);

	/* The flag of a single hop is the route's own. */
	if (spec->count == 1)
		rtnl_route_set_flags(route, RTNH_F_ONLINK);
	for (size_t i = 0; i < spec->count; i++) {
		struct rtnl_nexthop *hop = checked(rtnl_route_nh_alloc());

		rtnl_route_nh_set_ifindex(hop, (int)spec->ifindexes[i]);
		rtnl_route_nh_set_gateway(hop, gateway);
		rtnl_route_nh_set_flags(hop, RTNH_F_ONLINK);
		rtnl_route_add_nexthop(route, hop);
	}
	nl_addr_put(gateway);
}

/* Adding replaces the route that the prefix has. */
int rtnl_set_route(struct nl_sock *sock, const struct rtnl_route_spec *spec, bool add,
		   struct error *err)
{
	struct rtnl_route *route = checked(rtnl_route_alloc());
	struct nl_addr *dst = ipv4(spec->prefix, spec->length);
	int code = rtnl_route_set_dst(route, dst);

	rtnl_route_set_table(route, spec->table);
	rtnl_route_set_scope(route, RT_SCOPE_UNIVERSE);
	rtnl_route_set_type(route, spec->count ? RTN_UNICAST : RTN_BLACKHOLE);
	if (add)
		add_hops(route, spec);
	code = code	   ?:
		       add ? rtnl_route_add(sock, route, NLM_F_REPLACE) :
			     rtnl_route_delete(sock, route, 0);
	nl_addr_put(dst);
	rtnl_route_put(route);
	return result(code, "set a route", err);
}

/* libnl cannot say "not", so that is added to its message. */
int rtnl_set_rule(struct nl_sock *sock, const struct rtnl_rule_spec *spec, bool add,
		  struct error *err)
{
	struct rtnl_rule *rule = checked(rtnl_rule_alloc());
	struct nl_addr *from = ipv4(spec->from, 32);
	struct nl_msg *msg;
	int code;

	rtnl_rule_set_family(rule, AF_INET);
	rtnl_rule_set_action(rule, FR_ACT_TO_TBL);
	rtnl_rule_set_prio(rule, spec->priority);
	rtnl_rule_set_table(rule, spec->table);
	if (spec->from)
		rtnl_rule_set_src(rule, from);
	if (spec->not_from_loopback)
		rtnl_rule_set_iif(rule, "lo");
	if (add && !spec->priority)
		rtnl_rule_set_protocol(rule, RTPROT_KERNEL);

	code = add ? rtnl_rule_build_add_request(rule, 0, &msg) :
		     rtnl_rule_build_delete_request(rule, 0, &msg);
	if (!code && spec->not_from_loopback)
		((struct fib_rule_hdr *)nlmsg_data(nlmsg_hdr(msg)))->flags |= FIB_RULE_INVERT;
	code = code ?: nl_send_sync(sock, msg);
	nl_addr_put(from);
	rtnl_rule_put(rule);
	return result(code, "set a routing rule", err);
}
