// SPDX-License-Identifier: GPL-2.0
/* Settings to and from netlink. */

#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "control/cc_params.h"
#include "control/netlink.h"
#include "control/policy.h"

/* Ports, queues and switches are handled alike. */
struct level {
	const struct roce_setting *settings;
	const struct nla_policy *policy;
	unsigned int max;
	int pad, explicit;
	u64 rare;	/* a reply has little room, so it has these only if one was set */
};

static const struct level port_level = {
	.settings = roce_port_settings,
	.policy = roce_port_policy,
	.max = ROCE_A_PORT_MAX,
	.pad = ROCE_A_PORT_PAD,
	.explicit = ROCE_A_PORT_EXPLICIT,
};

static const struct level queue_level = {
	.settings = roce_queue_settings,
	.policy = roce_queue_policy,
	.max = ROCE_A_QUEUE_MAX,
	.pad = ROCE_A_QUEUE_PAD,
	.explicit = ROCE_A_QUEUE_EXPLICIT,
	.rare = ROCE_QUEUE_BIT(TRIM) | ROCE_QUEUE_BIT(TRIM_DSCP) | ROCE_QUEUE_BIT(TRIM_QUEUE),
};

static const struct level switch_level = {
	.settings = roce_switch_settings,
	.policy = roce_switch_policy,
	.max = ROCE_A_SWITCH_MAX,
	.pad = ROCE_A_SWITCH_PAD,
	.explicit = ROCE_A_SWITCH_EXPLICIT,
};

static void get_values(const struct level *level, struct nlattr **tb, struct roce_values *values)
{
	unsigned int attr;

	for (attr = 0; attr <= level->max; attr++) {
		if (!tb[attr] || !level->settings[attr].name)
			continue;
		values->value[attr] = level->policy[attr].type == NLA_U64 ? nla_get_u64(tb[attr]) :
									    nla_get_u32(tb[attr]);
		values->explicit |= BIT_ULL(attr);
	}
}

void roce_get_switch(struct nlattr **tb, struct roce_values *given)
{
	get_values(&switch_level, tb, given);
}

static int parse_queue(struct roce_request *req, const struct nlattr *nest,
		       struct netlink_ext_ack *extack)
{
	struct nlattr *tb[ROCE_A_QUEUE_MAX + 1];
	unsigned int queue;
	int err;

	err = nla_parse_nested(tb, ROCE_A_QUEUE_MAX, nest, roce_queue_policy, extack);
	if (err)
		return err;
	if (!tb[ROCE_A_QUEUE_INDEX]) {
		NL_SET_ERR_MSG_ATTR(extack, nest, "queue settings lack the queue's number");
		return -EINVAL;
	}

	queue = nla_get_u32(tb[ROCE_A_QUEUE_INDEX]);
	if (tb[ROCE_A_QUEUE_DEFAULT])
		req->queue_defaults[queue] |= nla_get_u64(tb[ROCE_A_QUEUE_DEFAULT]);
	get_values(&queue_level, tb, &req->given.queues[queue]);
	return 0;
}

/* @opt is NULL when tc has no plug-in for us. */
int roce_message_parse(struct roce_message *msg, const struct nlattr *opt,
		       struct netlink_ext_ack *extack)
{
	struct nlattr *tb[ROCE_A_PORT_MAX + 1], *attr;
	struct roce_request *req = &msg->request;
	int err, rest;

	memset(msg, 0, sizeof(*msg));
	roce_request_init(req);
	if (!opt)
		return 0;

	err = nla_parse_nested(tb, ROCE_A_PORT_MAX, opt, roce_port_policy, extack);
	if (err)
		return err;

	if (tb[ROCE_A_PORT_HANDLE]) {
		msg->handle = nla_get_u32(tb[ROCE_A_PORT_HANDLE]);
		if (TC_H_MIN(msg->handle) || msg->handle == TC_H_MAJ(TC_H_INGRESS)) {
			NL_SET_ERR_MSG(extack, "a handle must be from 1: to fffe:");
			return -EINVAL;
		}
	}
	msg->clear_stats = tb[ROCE_A_PORT_CLEAR_STATS];
	req->replace = nla_get_flag(tb[ROCE_A_PORT_REPLACE]);

	if (tb[ROCE_A_PORT_DEFAULT])
		req->port_defaults = nla_get_u64(tb[ROCE_A_PORT_DEFAULT]);
	if (tb[ROCE_A_PORT_DSCP_MAP])
		nla_memcpy(req->given.dscp_map, tb[ROCE_A_PORT_DSCP_MAP], ROCE_DSCPS);
	if (tb[ROCE_A_PORT_PCP_MAP])
		nla_memcpy(req->given.pcp_map, tb[ROCE_A_PORT_PCP_MAP], ROCE_PCPS);
	get_values(&port_level, tb, &req->given.port);

	err = tb[ROCE_A_PORT_CC_PARAMS] ? roce_parse_cc(req, tb[ROCE_A_PORT_CC_PARAMS], extack) : 0;
	if (err)
		return err;

	nla_for_each_nested(attr, opt, rest) {
		if (nla_type(attr) != ROCE_A_PORT_QUEUE)
			continue;
		err = parse_queue(req, attr, extack);
		if (err)
			return err;
	}
	return 0;
}

/* @cfg says which role's settings are wanted; it is NULL for a switch's. */
static int put_values(struct sk_buff *skb, const struct level *level, const struct roce_config *cfg,
		      const struct roce_values *values)
{
	u64 left_out = level->rare & values->explicit ? 0 : level->rare;
	unsigned int attr;
	int err;

	err = nla_put_u64_64bit(skb, level->explicit, values->explicit, level->pad);
	for (attr = 0; !err && attr <= level->max; attr++) {
		if (!level->settings[attr].name || left_out & BIT_ULL(attr) ||
		    (cfg && !roce_config_has(cfg, &level->settings[attr])))
			continue;
		if (level->policy[attr].type == NLA_U64)
			err = nla_put_u64_64bit(skb, attr, values->value[attr], level->pad);
		else
			err = nla_put_u32(skb, attr, values->value[attr]);
	}
	return err;
}

/* After a failure, the core trims the whole message. */
int roce_dump_queue(struct sk_buff *skb, int type, const struct roce_config *cfg,
		    unsigned int queue)
{
	struct nlattr *nest = nla_nest_start_noflag(skb, type);
	struct roce_values values;

	roce_config_queue(cfg, queue, &values);
	if (!nest || nla_put_u32(skb, ROCE_A_QUEUE_INDEX, queue) ||
	    put_values(skb, &queue_level, cfg, &values))
		return -EMSGSIZE;

	nla_nest_end(skb, nest);
	return 0;
}

int roce_dump_port(struct sk_buff *skb, const struct roce_config *cfg, bool driver_dcb)
{
	/* tc does not expect NLA_F_NESTED on TCA_OPTIONS. */
	struct nlattr *nest = nla_nest_start_noflag(skb, TCA_OPTIONS);
	unsigned int queue;

	if (!nest || put_values(skb, &port_level, cfg, &cfg->port) ||
	    nla_put(skb, ROCE_A_PORT_DSCP_MAP, ROCE_DSCPS, cfg->dscp_map) ||
	    nla_put(skb, ROCE_A_PORT_PCP_MAP, ROCE_PCPS, cfg->pcp_map) ||
	    (roce_config_is_host(cfg) && roce_dump_cc(skb, cfg)) ||
	    (driver_dcb && nla_put_flag(skb, ROCE_A_PORT_DRIVER_DCB)))
		return -EMSGSIZE;

	for (queue = 0; queue < ROCE_QUEUES; queue++)
		if (roce_dump_queue(skb, ROCE_A_PORT_QUEUE | NLA_F_NESTED, cfg, queue))
			return -EMSGSIZE;

	nla_nest_end(skb, nest);
	return 0;
}

int roce_dump_switch(struct sk_buff *skb, const struct roce_values *settings)
{
	return put_values(skb, &switch_level, NULL, settings);
}
