/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_UNPIN_H
#define ROCE_UNPIN_H

#include "compat.h"
#include "port/port.h"

void roce_unpin_init(struct roce_port *port);
/* Without the root lock, when nothing is enqueued any more. */
void roce_unpin_stop(struct roce_port *port);
void __roce_unpin_if_due(struct roce_port *port, struct sk_buff *skb, enum roce_op op,
			 unsigned int prio);

/* A tunnel hides that a packet is RoCE, but keeps its socket. */
static inline bool roce_may_pin_qp(const struct sk_buff *skb)
{
	const struct sock *sk = skb->sk;

	return sk && sk_fullsock(sk) && sk->sk_kern_sock && sk->sk_type == SOCK_DGRAM;
}

/* For each packet of this machine's own, under the root lock. */
static inline void roce_unpin_if_due(struct roce_port *port, struct sk_buff *skb, enum roce_op op,
				     unsigned int prio)
{
	if (roce_may_pin_qp(skb))
		__roce_unpin_if_due(port, skb, op, prio);
}

#endif /* ROCE_UNPIN_H */
