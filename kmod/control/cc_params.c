// SPDX-License-Identifier: GPL-2.0
/*
 * ROCE_A_PORT_CC_PARAMS. Each algorithm has a nest of u64s with masks of its own. The nests
 * begin alike, so one table of all parameters serves in place of a policy for each.
 */

#include "control/cc_params.h"

#define NEST_PAD	ROCE_A_DCQCN_PAD
#define NEST_DEFAULT	ROCE_A_DCQCN_DEFAULT
#define NEST_EXPLICIT	ROCE_A_DCQCN_EXPLICIT

/* From a mask of an algorithm's attributes to one of parameters; 0 if any is unknown. */
static u64 params_of(unsigned int cc, u64 attrs)
{
	unsigned int param;
	u64 params = 0;

	for (param = 0; param < ROCE_CC_PARAMS; param++) {
		const struct roce_setting *set = &roce_cc_settings[param];

		if (set->cc == cc && attrs & BIT_ULL(set->attr)) {
			params |= BIT_ULL(param);
			attrs &= ~BIT_ULL(set->attr);
		}
	}
	return attrs ? 0 : params;
}

static bool take_attr(struct roce_request *req, unsigned int cc, const struct nlattr *attr)
{
	unsigned int type = nla_type(attr);
	u64 params, value;

	if (type == NEST_PAD)
		return true;
	if (nla_len(attr) != sizeof(value) || type >= BITS_PER_TYPE(params))
		return false;

	value = nla_get_u64(attr);
	if (type == NEST_DEFAULT) {
		params = params_of(cc, value);
		req->cc_defaults |= params;
		return params || !value;
	}

	params = params_of(cc, BIT_ULL(type));
	req->given.cc.explicit |= params;
	if (params)
		req->given.cc.value[fls64(params) - 1] = value;
	return params;
}

int roce_parse_cc(struct roce_request *req, const struct nlattr *params,
		  struct netlink_ext_ack *extack)
{
	struct nlattr *nest, *attr;
	int nests_left, attrs_left;

	nla_for_each_nested(nest, params, nests_left) {
		if (!nla_type(nest) || nla_type(nest) > ROCE_A_CC_MAX) {
			NL_SET_ERR_MSG_ATTR(extack, nest, "unknown congestion control");
			return -EINVAL;
		}
		nla_for_each_nested(attr, nest, attrs_left) {
			if (take_attr(req, nla_type(nest), attr))
				continue;
			NL_SET_ERR_MSG_ATTR(extack, attr,
					    "this congestion control has no such u64 parameter");
			return -EINVAL;
		}
	}
	return 0;
}

/* An algorithm with nothing to show gets no nest. */
static int dump_algorithm(struct sk_buff *skb, const struct roce_config *cfg, unsigned int cc)
{
	struct nlattr *nest = NULL;
	unsigned int param;
	u64 explicit = 0;

	for (param = 0; param < ROCE_CC_PARAMS; param++) {
		const struct roce_setting *set = &roce_cc_settings[param];

		if (set->cc != cc || !roce_config_shows_param(cfg, param))
			continue;
		nest = nest ?: nla_nest_start(skb, cc);
		if (!nest || nla_put_u64_64bit(skb, set->attr, cfg->cc.value[param], NEST_PAD))
			return -EMSGSIZE;
		if (cfg->cc.explicit & BIT_ULL(param))
			explicit |= BIT_ULL(set->attr);
	}
	if (!nest)
		return 0;
	if (nla_put_u64_64bit(skb, NEST_EXPLICIT, explicit, NEST_PAD))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

int roce_dump_cc(struct sk_buff *skb, const struct roce_config *cfg)
{
	struct nlattr *nest = nla_nest_start(skb, ROCE_A_PORT_CC_PARAMS);
	unsigned int cc;

	if (!nest)
		return -EMSGSIZE;
	for (cc = 1; cc <= ROCE_A_CC_MAX; cc++)
		if (dump_algorithm(skb, cfg, cc))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}
