/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_SFC_H
#define ROCE_SFC_H

#include <linux/skbuff.h>

#define ROCE_SFC_BUCKETS	128

struct roce_port;

/* Under the root lock. The thresholds are with the queues. */
struct roce_sfc {
	bool proxy;
	u8 dscp, pcp;
	u64 interval_ns, max_pause_ns;
	u64 quiet_ns[ROCE_SFC_BUCKETS];	/* by a flow's hash: no message before this */
};

void roce_sfc_set(struct roce_port *port);
void roce_sfc_congested(struct roce_port *port, const struct sk_buff *skb, unsigned int prio);
struct sk_buff *roce_sfc_proxy(struct roce_port *port, struct sk_buff *skb, u64 now);

#endif /* ROCE_SFC_H */
