// SPDX-License-Identifier: GPL-2.0
/* The life of packets, and the count of what became of them. */

#include <linux/skbuff.h>

#include "net/skbuff.h"

/* AddressSanitizer can see a use after free only if the memory is really freed. */
#ifdef __SANITIZE_ADDRESS__
#define REUSES_FRAMES false
#else
#define REUSES_FRAMES true
#endif

struct shim_counts shim_frame_counts;

static struct sk_buff *spare;

struct sk_buff *alloc_skb(unsigned int bytes, gfp_t gfp)
{
	u32 truesize = max_t(u32, sizeof(struct sk_buff) + bytes, SKB_FRAME_BYTES);
	struct sk_buff *skb = spare;

	if (likely(skb && truesize == SKB_FRAME_BYTES))
		spare = skb->next;
	else
		skb = shim_zalloc(truesize);

	skb->next = NULL;
	skb->data = skb->head;
	skb->len = skb->data_len = skb->tc_index = 0;
	skb->skb_iif = 0;
	skb->truesize = truesize;
	skb->l4_hash = false;
	shim_frame_counts.held++;
	return skb;
}

void consume_skb(struct sk_buff *skb)
{
	skb_orphan(skb);
	shim_frame_counts.held--;
	if (unlikely(!REUSES_FRAMES || skb->truesize != SKB_FRAME_BYTES)) {
		free(skb);
		return;
	}
	skb->next = spare;
	spare = skb;
}

void kfree_skb(struct sk_buff *skb)
{
	shim_frame_counts.dropped++;
	consume_skb(skb);
}

/* Where the byte at @offset is, and those after it; NULL if not all @len are stored. */
static u8 *stored(const struct sk_buff *skb, unsigned int offset, unsigned int len)
{
	if (offset + len <= skb_headlen(skb))
		return skb->data + offset;
	if (skb->data_len && offset >= skb->len - skb->end_len && offset + len <= skb->len)
		return skb->data + offset - (skb->data_len - skb->end_len);
	return NULL;
}

int skb_copy_bits(const struct sk_buff *skb, unsigned int offset, void *to, unsigned int len)
{
	const u8 *from = stored(skb, offset, len);
	u32 head = skb_headlen(skb) - min(offset, skb_headlen(skb)), end;

	if (likely(from)) {
		memcpy(to, from, len);
		return 0;
	}
	if (offset + len > skb->len)
		return -EFAULT;

	end = offset + len - min(offset + len, skb->len - skb->end_len);
	memset(to, 0, len);
	/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): ->data is never NULL */
	memcpy(to, skb->data + min(offset, skb_headlen(skb)), head);
	memcpy(to + len - end, skb_tail_pointer(skb), end);
	return 0;
}

int skb_store_bits(struct sk_buff *skb, unsigned int offset, const void *from, unsigned int len)
{
	u8 *to = stored(skb, offset, len);

	BUG_ON(!to);
	memcpy(to, from, len);
	return 0;
}

int __skb_put_padto(struct sk_buff *skb, unsigned int len, bool free_on_error)
{
	u32 more = len - skb->len, end_len = skb->data_len ? skb->end_len : 0;

	BUG_ON(end_len + more > skb_tailroom(skb));
	memset(skb_tail_pointer(skb) + end_len, 0, more);
	skb->len = len;
	if (skb->data_len) {
		skb->data_len += more;
		skb->end_len += more;
	}
	return 0;
}

struct shim_counts shim_counts(void)
{
	return shim_frame_counts;
}
