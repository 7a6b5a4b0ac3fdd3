// SPDX-License-Identifier: GPL-2.0
/* The way of a frame through the core: into a qdisc, onto a wire, off it, and on to the next. */

#include <linux/etherdevice.h>
#include <linux/jhash.h>
#include <linux/netfilter.h>
#include <net/ip.h>
#include <net/ip_fib.h>
#include <net/sch_generic.h>

#include "kernel/environment.h"
#include "net/skbuff.h"

static noinline void tap(const struct sk_buff *skb, const u8 *start)
{
	static u8 frame[ETH_MAX_MTU + ETH_HLEN + VLAN_HLEN];
	u32 pulled = skb->data - start, bytes = pulled + skb->len;

	memcpy(frame, start, pulled);
	skb_copy_bits(skb, 0, frame + pulled, skb->len);
	shim_callbacks.tap(skb->dev->ifindex, frame, bytes);
}

static __always_inline void transmit(struct sk_buff *skb, struct net_device *dev)
{
	if (unlikely(dev->tapped))
		tap(skb, skb->data);
	dev->netdev_ops->ndo_start_xmit(skb, dev);
}

static __always_inline void qdisc_run(struct Qdisc *sch, struct net_device *dev)
{
	struct sk_buff *skb;

	while (!dev->txq.stopped && (skb = sch->ops->dequeue(sch)))
		transmit(skb, dev);
}

void qdisc_on_softirq(struct softirq *softirq)
{
	struct Qdisc *sch = container_of(softirq, struct Qdisc, softirq);

	if (likely(sch->dev_queue->qdisc == sch))
		qdisc_run(sch, qdisc_dev(sch));
}

void netif_wake_queue(struct net_device *dev)
{
	if (dev->txq.stopped && dev->qdisc)
		__netif_schedule(dev->qdisc);
	dev->txq.stopped = false;
}

/* It counts as a frame that met a link that was down. */
static int noop_enqueue(struct sk_buff *skb, struct Qdisc *sch, struct sk_buff **to_free)
{
	dev_core_stats_tx_dropped_inc(skb->dev);
	__qdisc_drop(skb, to_free);
	return NET_XMIT_DROP;
}

static struct sk_buff *noop_dequeue(struct Qdisc *sch)
{
	return NULL;
}

static const struct Qdisc_ops noop_ops = { .enqueue = noop_enqueue, .dequeue = noop_dequeue };

struct Qdisc noop_qdisc = { .ops = &noop_ops };

/* No packet is segmented, so only this one can be dropped. */
int dev_queue_xmit(struct sk_buff *skb)
{
	struct net_device *dev = skb->dev;
	struct Qdisc *sch = dev->txq.qdisc;
	struct sk_buff *to_free = NULL;

	sch->ops->enqueue(skb, sch, &to_free);
	if (unlikely(to_free))
		kfree_skb(to_free);
	qdisc_run(sch, dev);
	return NET_XMIT_SUCCESS;
}

int dev_direct_xmit(struct sk_buff *skb, u16 queue)
{
	transmit(skb, skb->dev);
	return NET_XMIT_SUCCESS;
}

/* Where no port has given a packet a hash: by its addresses and ports, as the kernel would. */
static noinline u32 own_hash(const struct sk_buff *skb)
{
	u32 words[3];

	skb_copy_bits(skb, offsetof(struct iphdr, saddr), words, sizeof(words));
	return jhash2(words, ARRAY_SIZE(words), dev_net(skb->dev)->hash_seed);
}

static __always_inline void ip_forward(struct sk_buff *skb, const struct net *net)
{
	const unsigned int ttl_at = offsetof(struct iphdr, ttl);
	u8 *ip = skb->data;
	struct shim_next_hops hops =
		fib_lookup(skb->dev, get_unaligned_be32(ip + offsetof(struct iphdr, daddr)),
			   get_unaligned_be32(ip + offsetof(struct iphdr, saddr)));

	if (unlikely(!hops.count || ip[ttl_at] <= 1)) {
		shim_frame_counts.unrouted++;
		kfree_skb(skb);
		return;
	}
	ipv4_replace_word(ip, ttl_at, get_unaligned_be16(ip + ttl_at) - 0x100);

	skb->dev = fib_select(hops, hops.count == 1 ? 0 : skb->l4_hash ? skb->hash : own_hash(skb));
	skb->data -= ETH_HLEN;
	skb->len += ETH_HLEN;
	memcpy(skb->data, (u8 *)skb->dev + offsetof(struct net_device, neighbour), 2 * ETH_ALEN);
	dev_queue_xmit(skb);
}

int netif_receive_skb(struct sk_buff *skb)
{
	struct net_device *dev = skb->dev;
	const struct nf_hook_ops *ingress = dev->ingress;

	skb->skb_iif = dev->ifindex;
	if (unlikely(dev->tapped))
		tap(skb, skb_mac_header(skb));
	if (likely(ingress) && ingress->hook(ingress->priv, skb, NULL) != NF_ACCEPT)
		return 0;

	/* Nothing here speaks anything else, so no counter will explain it. */
	if (unlikely(skb->protocol != htons(ETH_P_IP))) {
		kfree_skb(skb);
	} else if (dev->net->router) {
		ip_forward(skb, dev->net);
	} else {
		shim_callbacks.receive(dev->ifindex, skb_mac_header(skb));
		consume_skb(skb);
	}
	return 0;
}

static struct sk_buff_head backlog;

static void on_backlog(struct softirq *softirq)
{
	while (backlog.qlen)
		netif_receive_skb(__skb_dequeue(&backlog));
}

int netif_rx(struct sk_buff *skb)
{
	static struct softirq softirq = { .run = on_backlog };

	__skb_queue_tail(&backlog, skb);
	raise_softirq(&softirq);
	return 0;
}

static void on_napi(struct softirq *softirq)
{
	struct napi_struct *napi = container_of(softirq, struct napi_struct, softirq);

	if (unlikely(napi->poll(napi, napi->weight) == napi->weight))
		napi_schedule(napi);
}

void netif_napi_add_weight(struct net_device *dev, struct napi_struct *napi,
			   int (*poll)(struct napi_struct *napi, int budget), int weight)
{
	*napi = (struct napi_struct){ { .run = on_napi }, dev, poll, weight };
}
