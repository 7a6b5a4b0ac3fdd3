/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_CC_PARAMS_H
#define ROCE_CC_PARAMS_H

#include <net/netlink.h>

#include "config/config.h"

int roce_parse_cc(struct roce_request *req, const struct nlattr *params,
		  struct netlink_ext_ack *extack);
int roce_dump_cc(struct sk_buff *skb, const struct roce_config *cfg);

#endif /* ROCE_CC_PARAMS_H */
