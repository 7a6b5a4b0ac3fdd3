// SPDX-License-Identifier: GPL-2.0
/* The daemon's routes and rules in one namespace. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <linux/fib_rules.h>
#include <linux/rtnetlink.h>

#include "fib.h"
#include "message.h"

/* A replacement takes the route of the same metric, so ours is one that nobody has by default. */
#define METRIC 4791

/* Of routes and of rules, the last attribute that is read. */
#define MAX_ATTR FRA_PROTOCOL

static void put_gateway(struct nlmsghdr *nlh, uint8_t family, const struct prefix *gateway)
{
	struct {
		sa_family_t family;
		uint8_t bytes[sizeof(gateway->bytes)];
	} via = { gateway->family };

	memcpy(via.bytes, gateway->bytes, sizeof(via.bytes));
	if (gateway->family == family)
		mnl_attr_put(nlh, RTA_GATEWAY, prefix_size(gateway), gateway->bytes);
	else
		mnl_attr_put(nlh, RTA_VIA, sizeof(via), &via);
}

int fib_route(struct netlink *nl, const struct routing *routing, uint32_t table,
	      const struct prefix *to, const struct hop *hop, struct error *err)
{
	_Alignas(struct nlmsghdr) char buffer[256] = {};
	struct nlmsghdr *nlh = netlink_start(buffer, RTM_NEWROUTE, NLM_F_CREATE | NLM_F_REPLACE);
	struct rtmsg *rtm = mnl_nlmsg_put_extra_header(nlh, sizeof(*rtm));

	rtm->rtm_family = to->family;
	rtm->rtm_dst_len = to->len;
	rtm->rtm_protocol = routing->protocol;
	rtm->rtm_type = hop ? RTN_UNICAST : RTN_UNREACHABLE;
	mnl_attr_put_u32(nlh, RTA_TABLE, table);
	mnl_attr_put(nlh, RTA_DST, prefix_size(to), to->bytes);
	mnl_attr_put_u32(nlh, RTA_PRIORITY, hop ? METRIC : METRIC + 1);
	if (hop) {
		rtm->rtm_flags = RTNH_F_ONLINK;
		mnl_attr_put_u32(nlh, RTA_OIF, hop->ifindex);
		put_gateway(nlh, to->family, hop->gateway);
	}
	if (netlink_talk(nl, nlh, NULL, NULL, err))
		return fail_in(err, "cannot add the route to %s", prefix_text(to).text);
	return 0;
}

static int add_rule(struct netlink *nl, const struct routing *routing, uint8_t family,
		    const char *iif, struct error *err)
{
	_Alignas(struct nlmsghdr) char buffer[256] = {};
	struct nlmsghdr *nlh = netlink_start(buffer, RTM_NEWRULE, NLM_F_CREATE);
	struct fib_rule_hdr *rule = mnl_nlmsg_put_extra_header(nlh, sizeof(*rule));

	rule->family = family;
	rule->action = FR_ACT_TO_TBL;
	mnl_attr_put_u8(nlh, FRA_PROTOCOL, routing->protocol);
	mnl_attr_put_u32(nlh, FRA_TABLE, iif ? routing->transit_table : routing->table);
	mnl_attr_put_u32(nlh, FRA_PRIORITY, iif ? routing->transit_priority : routing->priority);
	if (iif)
		mnl_attr_put_strz(nlh, FRA_IIFNAME, iif);
	return netlink_talk(nl, nlh, NULL, NULL, err) ? fail_in(err, "cannot add a rule") : 0;
}

int fib_add_rules(struct netlink *nl, const struct routing *routing, uint8_t family,
		  const char *domain_dev, struct error *err)
{
	return -(add_rule(nl, routing, family, domain_dev, err) ||
		 add_rule(nl, routing, family, NULL, err));
}

/* What a dump has found of ours. Each message, sent back, removes what it describes. */
struct finds {
	const struct routing *routing;
	uint64_t table;
	struct nlmsghdr **messages;
	size_t count;
};

static uint64_t number(const struct nlattr *attr)
{
	if (attr && mnl_attr_get_payload_len(attr) == 1)
		return mnl_attr_get_u8(attr);
	return attr ? message_get_uint(attr) : 0;
}

/* A rule's header has the size of a route's, and its family in the same place. */
static void collect(const struct nlmsghdr *nlh, void *data)
{
	const struct rtmsg *rtm = mnl_nlmsg_get_payload(nlh);
	const struct nlattr *tb[MAX_ATTR + 1];
	bool is_rule = nlh->nlmsg_type == RTM_NEWRULE;
	struct finds *finds = data;
	struct nlmsghdr *copy;

	netlink_index(nlh, sizeof(*rtm), tb, MAX_ATTR);
	if ((rtm->rtm_family != AF_INET && rtm->rtm_family != AF_INET6) ||
	    number(tb[is_rule ? FRA_TABLE : RTA_TABLE]) != finds->table ||
	    (is_rule ? number(tb[FRA_PROTOCOL]) : rtm->rtm_protocol) != finds->routing->protocol)
		return;

	copy = memcpy(checked(malloc(nlh->nlmsg_len)), nlh, nlh->nlmsg_len);
	copy->nlmsg_type = is_rule ? RTM_DELRULE : RTM_DELROUTE;
	copy->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	/* The kernel reports flags, such as a link being down, that it does not take. */
	if (!is_rule)
		((struct rtmsg *)mnl_nlmsg_get_payload(copy))->rtm_flags &= RTNH_F_ONLINK;
	APPEND(finds->messages, finds->count, copy);
}

static int sweep(struct netlink *nl, const struct routing *routing, uint16_t dump, uint64_t table,
		 struct error *err)
{
	_Alignas(struct nlmsghdr) char buffer[256] = {};
	struct nlmsghdr *nlh = netlink_start(buffer, dump, NLM_F_DUMP);
	struct finds finds = { routing, table };
	int ret;

	mnl_nlmsg_put_extra_header(nlh, sizeof(struct rtmsg));
	ret = netlink_talk(nl, nlh, collect, &finds, err);
	for (size_t i = 0; i < finds.count; i++) {
		/* A route goes with its device, which may be going now. */
		if (netlink_talk(nl, finds.messages[i], NULL, NULL, err) && errno != ESRCH &&
		    errno != ENOENT && errno != ENODEV)
			ret = -1;
		free(finds.messages[i]);
	}
	free(finds.messages);
	return ret;
}

/* Transit goes last, because without it the chosen routes could loop. */
int fib_sweep(struct netlink *nl, const struct routing *routing, struct error *err)
{
	if (sweep(nl, routing, RTM_GETRULE, routing->table, err) ||
	    sweep(nl, routing, RTM_GETRULE, routing->transit_table, err) ||
	    sweep(nl, routing, RTM_GETROUTE, routing->table, err) ||
	    sweep(nl, routing, RTM_GETROUTE, routing->transit_table, err))
		return fail_in(err, "cannot remove the routes and rules");
	return 0;
}
