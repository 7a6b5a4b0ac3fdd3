/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_NETLINK_H
#define ROCE_NETLINK_H

#include <net/netlink.h>

#include "config.h"

/* A parsed TCA_OPTIONS. */
struct roce_message {
	struct roce_request request;
	u32 handle;		/* 0 to keep it */
	const struct nlattr *clear_stats;
};

int roce_message_parse(struct roce_message *msg, const struct nlattr *opt,
		       struct netlink_ext_ack *extack);
void roce_explain(struct netlink_ext_ack *extack, const struct roce_reason *why);
int roce_dump_port(struct sk_buff *skb, const struct roce_config *cfg);
int roce_dump_queue(struct sk_buff *skb, int type, const struct roce_config *cfg,
		    unsigned int queue);

int roce_genl_register(void);
void roce_genl_unregister(void);

#endif /* ROCE_NETLINK_H */
