// SPDX-License-Identifier: GPL-2.0
/*
 * What a frame's arrival will touch. A fabric outgrows the caches, so the event would wait for one
 * line after another. Asked for a few events ahead, the lines come side by side.
 */

#include "net/prefetch.h"
#include "wire/wire.h"

#define CACHE_LINE_BYTES 64

/* So many fit the caches, and asking would only cost instructions. */
#define FEW_DEVICES 100

static __always_inline void prefetch_range(const void *start, size_t bytes)
{
#pragma GCC unroll 8
	for (size_t at = 0; at < bytes; at += CACHE_LINE_BYTES)
		__builtin_prefetch(start + at);
}

static void before_arrival(const struct hrtimer *timer)
{
	const struct rocewire_flight *flight = container_of(timer, struct rocewire_flight, timer);
	const struct sk_buff *skb = skb_peek(&flight->frames);

	if (skb)
		prefetch_range(skb, SKB_FRAME_BYTES);
	prefetch_range(flight, sizeof(*flight));
	prefetch_range(flight->napi.dev, offsetof(struct net_device, name));
}

void prefetch_arrivals(struct net_device *dev)
{
	struct rocewire *wire = netdev_priv(dev);
	static unsigned int devices;

	wire->flight.timer.prefetch = before_arrival;
	shim_timers_prefetch = ++devices > FEW_DEVICES;
}
