/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_SKBUFF_H
#define SHIM_LINUX_SKBUFF_H

/*
 * A packet has only its headers and its last few bytes, which are stored after them. Between those
 * are zeros that are stored nowhere. The modules take them and the last bytes for paged data.
 * No packet is shared or segmented, and no tag is offloaded.
 */

#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/list.h>
#include <linux/slab.h>

struct net_device;
struct sock;

struct sk_buff {
	struct sk_buff *next;
	struct net_device *dev;
	u8 *data;
	struct sock *sk;
	void (*destructor)(struct sk_buff *skb);
	char cb[32] __aligned(8);
	u32 len, data_len, truesize, priority, hash;
	u32 tc_index; /* wider than the kernel's, so that a stamp can name more ports */
	int skb_iif;
	__be16 protocol, vlan_proto;
	u16 mac_header, mac_len;
	u8 pkt_type, ip_summed;
	u8 end_len; /* with paged data: the last bytes of it, which are stored */
	bool l4_hash;
	u8 head[] __aligned(8);
};

/* Every frame has this size, and those that were freed are used again. */
#define SKB_FRAME_BYTES 256

#define CHECKSUM_NONE 0
#define CHECKSUM_COMPLETE 2
#define CHECKSUM_PARTIAL 3

struct sk_buff *alloc_skb(unsigned int bytes, gfp_t gfp) __attribute__((returns_nonnull));
void consume_skb(struct sk_buff *skb);
/* This one is a drop, which some counter must explain. */
void kfree_skb(struct sk_buff *skb);
int skb_copy_bits(const struct sk_buff *skb, unsigned int offset, void *to, unsigned int len);
/* These two reach only what is stored, and have the room that a trailer needs. */
int skb_store_bits(struct sk_buff *skb, unsigned int offset, const void *from, unsigned int len);
int __skb_put_padto(struct sk_buff *skb, unsigned int len, bool free_on_error);

#define rtnl_kfree_skbs(first, last) kfree_skb(first)

#define skb_shared(skb) false
#define skb_linearize_cow(skb) 0
#define __vlan_hwaccel_copy_tag(to, from) ((void)0)
#define skb_is_gso(skb) false
#define skb_gso_segment(skb, features) NULL
#define skb_sk_is_prefetched(skb) false
#define skb_vlan_tag_present(skb) false
#define skb_vlan_tag_get(skb) 0
#define skb_get_queue_mapping(skb) 0U
#define skb_set_queue_mapping(skb, queue) ((void)0)
#define skb_tx_timestamp(skb) ((void)0)
#define skb_set_delivery_time(skb, time, type) ((void)0)
#define skb_set_network_header(skb, offset) ((void)0)

#define skb_headlen(skb) ((skb)->len - (skb)->data_len)
#define skb_tail_pointer(skb) ((skb)->data + skb_headlen(skb))
#define skb_tailroom(skb) ((int)((u8 *)(skb) + (skb)->truesize - skb_tail_pointer(skb)))
#define skb_reserve(skb, bytes) ((skb)->data += (bytes))
#define pskb_may_pull(skb, bytes) ((bytes) <= skb_headlen(skb))
#define skb_ensure_writable(skb, bytes) (pskb_may_pull(skb, bytes) ? 0 : -ENOMEM)
#define skb_header_pointer(skb, offset, bytes, copy) \
	(skb_copy_bits(skb, offset, copy, bytes) ? NULL : (copy))

#define skb_reset_mac_header(skb) ((skb)->mac_header = (skb)->data - (skb)->head)
#define skb_mac_header(skb) ((u8 *)(skb)->head + (skb)->mac_header)
#define eth_hdr(skb) ((struct ethhdr *)skb_mac_header(skb))
#define skb_eth_hdr(skb) ((struct ethhdr *)(skb)->data)

#define skb_set_hash(skb, value, type) ((skb)->hash = (value), (skb)->l4_hash = true)
#define skb_clear_hash(skb) ((skb)->l4_hash = false)

static inline void *skb_put(struct sk_buff *skb, unsigned int bytes)
{
	skb->len += bytes;
	return skb_tail_pointer(skb) - bytes;
}

static inline void skb_orphan(struct sk_buff *skb)
{
	if (!skb->destructor)
		return;
	skb->destructor(skb);
	skb->destructor = NULL;
}

/* Only the first can be taken out. */
struct sk_buff_head {
	struct sk_buff *first, *last;
	u32 qlen;
	spinlock_t lock;
};

#define skb_mark_not_on_list(skb) ((skb)->next = NULL)
#define skb_list_walk_safe(first, skb, later) \
	for ((skb) = (first); (skb) && ((later) = (skb)->next, true); (skb) = (later))
#define skb_queue_head_init(queue) (*(queue) = (struct sk_buff_head){})
#define __skb_queue_head_init skb_queue_head_init
#define skb_queue_len(queue) ((queue)->qlen)
#define skb_peek(queue) ((queue)->first)
#define skb_queue_walk(queue, skb) for ((skb) = (queue)->first; (skb); (skb) = (skb)->next)

static inline void __skb_queue_tail(struct sk_buff_head *queue, struct sk_buff *skb)
{
	skb->next = NULL;
	if (queue->qlen++)
		queue->last->next = skb;
	else
		queue->first = skb;
	queue->last = skb;
}

static inline void __skb_unlink(struct sk_buff *skb, struct sk_buff_head *queue)
{
	BUG_ON(skb != queue->first);
	queue->first = skb->next;
	queue->qlen--;
}

static inline struct sk_buff *__skb_dequeue(struct sk_buff_head *queue)
{
	struct sk_buff *skb = skb_peek(queue);

	if (skb)
		__skb_unlink(skb, queue);
	return skb;
}

static inline void skb_queue_splice_init(struct sk_buff_head *from, struct sk_buff_head *to)
{
	BUG_ON(to->qlen);
	*to = *from;
	skb_queue_head_init(from);
}

static inline void __skb_queue_purge(struct sk_buff_head *queue)
{
	while (queue->qlen)
		kfree_skb(__skb_dequeue(queue));
}

#endif /* SHIM_LINUX_SKBUFF_H */
