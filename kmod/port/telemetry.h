/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_TELEMETRY_H
#define ROCE_TELEMETRY_H

#include <linux/skbuff.h>

struct roce_port;

/* Under the root lock. */
struct roce_telemetry_port {
	u64 clock;	/* from roce_hop_clock(); 0 if it is off */
	u64 sent_bytes;	/* on the wire */
};

void roce_telemetry_set(struct roce_port *port);
void roce_telemetry_write(struct roce_port *port, struct sk_buff *skb);

#endif /* ROCE_TELEMETRY_H */
