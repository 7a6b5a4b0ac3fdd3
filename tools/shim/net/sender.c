// SPDX-License-Identifier: GPL-2.0
/* The program's frames, and what stands for its sockets. */

#include <linux/netdevice.h>

#include "kernel/environment.h"

struct shim_sender {
	struct sock sock;
	struct softirq softirq;
	void *owner; /* NULL once it is closed */
	unsigned int queued, mark;
};

static void on_softirq(struct softirq *softirq)
{
	struct shim_sender *sender = container_of(softirq, struct shim_sender, softirq);

	if (!sender->owner && !sender->queued) {
		free(sender);
	} else if (sender->queued < sender->mark) {
		shim_callbacks.writable(sender->owner);
		if (sender->queued < sender->mark)
			raise_softirq(softirq);
	}
}

static void reconsider(struct shim_sender *sender)
{
	if (sender->queued < sender->mark || (!sender->owner && !sender->queued))
		raise_softirq(&sender->softirq);
}

struct shim_sender *shim_sender_open(void *owner)
{
	struct shim_sender *sender = shim_zalloc(sizeof(*sender));

	*sender = (struct shim_sender){ .softirq.run = on_softirq, .owner = owner };
	return sender;
}

void shim_sender_close(struct shim_sender *sender)
{
	sender->owner = NULL;
	shim_sender_watch(sender, 0);
}

unsigned int shim_sender_queued(const struct shim_sender *sender)
{
	return sender->queued;
}

void shim_sender_watch(struct shim_sender *sender, unsigned int mark)
{
	sender->mark = mark;
	reconsider(sender);
}

static void on_departure(struct sk_buff *skb)
{
	struct shim_sender *sender = container_of(skb->sk, struct shim_sender, sock);

	sender->queued--;
	reconsider(sender);
}

static struct sk_buff *skb_of(unsigned int ifindex, const struct shim_frame *frame)
{
	struct sk_buff *skb = alloc_skb(SHIM_HEAD_BYTES + SHIM_TRAILER_BYTES, GFP_KERNEL);

	memset(skb->data, 0, SHIM_HEAD_BYTES);
	memcpy(skb->data, frame->head, frame->head_bytes);
	skb->dev = shim_devices[ifindex];
	skb->len = frame->bytes;
	skb->end_len = SHIM_TRAILER_BYTES;
	if (frame->bytes > SHIM_HEAD_BYTES + SHIM_TRAILER_BYTES)
		skb->data_len = frame->bytes - SHIM_HEAD_BYTES;
	memcpy(skb_tail_pointer(skb) - (skb->data_len ? 0 : SHIM_TRAILER_BYTES), frame->trailer,
	       SHIM_TRAILER_BYTES);
	skb->protocol = skb_eth_hdr(skb)->h_proto;
	return skb;
}

void shim_send(unsigned int ifindex, const struct shim_frame *frame, struct shim_sender *sender)
{
	struct sk_buff *skb = skb_of(ifindex, frame);

	if (sender) {
		sender->queued++;
		skb->sk = &sender->sock;
		skb->destructor = on_departure;
	}
	dev_queue_xmit(skb);
}

bool shim_inject(unsigned int ifindex, const struct shim_frame *frame)
{
	const struct net_device *dev = shim_devices[ifindex];

	if (dev->txq.stopped || !netif_carrier_ok(dev))
		return false;
	dev_direct_xmit(skb_of(ifindex, frame), 0);
	return true;
}
