/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_TRIM_H
#define ROCE_TRIM_H

#include <linux/skbuff.h>

struct roce_port;

void roce_trim(struct roce_port *port, const struct sk_buff *skb, unsigned int prio);

#endif /* ROCE_TRIM_H */
