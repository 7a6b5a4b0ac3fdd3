// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family, for what is not one qdisc's or is too large for its message. */

#include "control/change.h"
#include "control/extack.h"
#include "control/genl.h"
#include "control/policy.h"
#include "control/stats.h"
#include "control/switch_config.h"

typedef int (*roce_filler)(struct sk_buff *skb, struct genl_info *info);

/* Answer with one message, which is written under RTNL. */
static int reply(struct genl_info *info, size_t room, roce_filler fill)
{
	struct sk_buff *skb = genlmsg_new(room, GFP_KERNEL);
	void *header;
	int err;

	if (!skb)
		return -ENOMEM;

	header = genlmsg_put_reply(skb, info, &roce_genl_family, 0, info->genlhdr->cmd);
	rtnl_lock();
	err = header ? fill(skb, info) : -EMSGSIZE;
	rtnl_unlock();
	if (err) {
		nlmsg_free(skb);
		return err;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

static int fill_switch(struct sk_buff *skb, struct genl_info *info)
{
	const struct roce_switch *sw = roce_switch_of(genl_info_net(info));

	if (roce_dump_switch(skb, &sw->settings) || roce_stats_dump_switch(skb, sw) ||
	    nla_put_u64_64bit(skb, ROCE_A_SWITCH_EVENT_SEQ, READ_ONCE(sw->events.sent_seq),
			      ROCE_A_SWITCH_PAD))
		return -EMSGSIZE;
	return 0;
}

static int switch_get(struct sk_buff *skb, struct genl_info *info)
{
	return reply(info, GENLMSG_DEFAULT_SIZE, fill_switch);
}

/* It has a frame of its own, because two sets of values are too large for one. */
static noinline_for_stack int merge_request(struct roce_values *settings, struct nlattr **tb,
					    struct roce_reason *why)
{
	u64 defaults = tb[ROCE_A_SWITCH_DEFAULT] ? nla_get_u64(tb[ROCE_A_SWITCH_DEFAULT]) : 0;
	struct roce_values given = {};

	roce_get_switch(tb, &given);
	return roce_config_update_switch(settings, &given, defaults, why);
}

static int change_switch(struct roce_switch *sw, struct nlattr **tb, struct roce_reason *why)
{
	const struct nlattr *check = tb[ROCE_A_SWITCH_CHECK];
	struct roce_values settings = {};
	int err;

	if (!tb[ROCE_A_SWITCH_REPLACE])
		settings = sw->settings;

	err = merge_request(&settings, tb, why) ?:
	      roce_config_check_switch(&settings,
				       check ? nla_get_u64(check) : sw->demand.reserved_bytes, why);
	if (!err && !IS_ENABLED(CONFIG_IP_ROUTE_MULTIPATH) && roce_config_balances(&settings)) {
		strscpy(why->text, "balance needs a kernel with CONFIG_IP_ROUTE_MULTIPATH",
			sizeof(why->text));
		err = -EOPNOTSUPP;
	}
	if (err || check)
		return err;

	err = roce_switch_set(sw, &settings);
	if (!err && tb[ROCE_A_SWITCH_CLEAR_STATS])
		roce_stats_clear_switch(sw);
	return err;
}

static int switch_set(struct sk_buff *skb, struct genl_info *info)
{
	struct roce_reason why = {};
	int err;

	err = roce_check_permission(info->extack);
	if (err)
		return err;

	rtnl_lock();
	err = change_switch(roce_switch_of(genl_info_net(info)), info->attrs, &why);
	if (*why.text)
		roce_extack_set(info->extack, &why);
	rtnl_unlock();
	return err;
}

static int port_check(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *ifindex = info->attrs[ROCE_A_CHECK_IFINDEX];
	struct net_device *dev;
	int err = -ENODEV;

	rtnl_lock();
	dev = ifindex ? __dev_get_by_index(genl_info_net(info), nla_get_u32(ifindex)) : NULL;
	if (dev || !ifindex)
		err = roce_validate(dev, info->attrs[ROCE_A_CHECK_OPTIONS], info->extack);
	rtnl_unlock();
	return err;
}

static int fill_occupancy(struct sk_buff *skb, struct genl_info *info)
{
	struct roce_port *port = roce_port_by_index(genl_info_net(info),
						    nla_get_u32(info->attrs[ROCE_A_HELD_IFINDEX]));

	return port ? roce_occupancy_dump(skb, port, nla_get_u32(info->attrs[ROCE_A_HELD_QUEUE])) :
		      -ENODEV;
}

static int occupancy_get(struct sk_buff *skb, struct genl_info *info)
{
	if (GENL_REQ_ATTR_CHECK(info, ROCE_A_HELD_IFINDEX) ||
	    GENL_REQ_ATTR_CHECK(info, ROCE_A_HELD_QUEUE))
		return -EINVAL;
	return reply(info, ROCE_OCCUPANCY_SIZE, fill_occupancy);
}

static const struct nla_policy flow_policy[] = {
	[ROCE_A_FLOW_IFINDEX]	= { .type = NLA_U32 },
};

static const struct nla_policy check_policy[] = {
	[ROCE_A_CHECK_IFINDEX]	= { .type = NLA_U32 },
	[ROCE_A_CHECK_OPTIONS]	= { .type = NLA_NESTED },
};

static const struct nla_policy occupancy_policy[] = {
	[ROCE_A_HELD_IFINDEX]	= { .type = NLA_U32 },
	[ROCE_A_HELD_QUEUE]	= NLA_POLICY_MAX(NLA_U32, ROCE_QUEUES - 1),
};

/* With no policy, kernels before 6.1 would ignore attributes where later ones refuse them. */
static const struct nla_policy no_attributes[2];

static const struct genl_ops ops[] = {
	{
		.cmd		= ROCE_CMD_FLOW_GET,
		.start		= roce_flow_dump_start,
		.dumpit		= roce_flow_dump,
		.policy		= flow_policy,
		.maxattr	= ARRAY_SIZE(flow_policy) - 1,
	}, {
		.cmd		= ROCE_CMD_SWITCH_GET,
		.doit		= switch_get,
		.policy		= no_attributes,
		.maxattr	= ARRAY_SIZE(no_attributes) - 1,
	}, {
		.cmd		= ROCE_CMD_SWITCH_SET,
		.doit		= switch_set,
		.policy		= roce_switch_policy,
		.maxattr	= ROCE_A_SWITCH_MAX,
		.flags		= GENL_UNS_ADMIN_PERM,
	}, {
		.cmd		= ROCE_CMD_PORT_CHECK,
		.doit		= port_check,
		.policy		= check_policy,
		.maxattr	= ARRAY_SIZE(check_policy) - 1,
	}, {
		.cmd		= ROCE_CMD_HELD_GET,
		.doit		= occupancy_get,
		.policy		= occupancy_policy,
		.maxattr	= ARRAY_SIZE(occupancy_policy) - 1,
		.flags		= GENL_UNS_ADMIN_PERM,
	},
};

static const struct genl_multicast_group groups[] = {
	[ROCE_GROUP_EVENTS] = { .name = ROCE_GENL_EVENTS },
};

struct genl_family roce_genl_family __ro_after_init = {
	.name		= ROCE_GENL_NAME,
	.version	= ROCE_GENL_VERSION,
	.netnsok	= true,
	.parallel_ops	= true,
	.module		= THIS_MODULE,
	.ops		= ops,
	.n_ops		= ARRAY_SIZE(ops),
	.mcgrps		= groups,
	.n_mcgrps	= ARRAY_SIZE(groups),
};
