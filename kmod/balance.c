// SPDX-License-Identifier: GPL-2.0
/*
 * Choosing among equal paths. With fib_multipath_hash_policy=1, the kernel routes a
 * forwarded packet by the hash that it comes with, so the ingress hook only has to
 * give it one. The packet itself is not touched.
 */

#include <linux/jhash.h>

#include "balance.h"

void roce_balance(const struct roce_port *port, struct sk_buff *skb)
{
	struct roce_packet pkt;
	u32 hash;

	roce_inspect_in(skb, &pkt);
	if (pkt.op == ROCE_OP_NONE)
		return;

	hash = jhash2(pkt.src.words, ARRAY_SIZE(pkt.src.words), READ_ONCE(port->balance_seed));
	hash = jhash2(pkt.dst.words, ARRAY_SIZE(pkt.dst.words), hash);
	skb_set_hash(skb, jhash_1word(pkt.sport, hash), PKT_HASH_TYPE_L4);
}
