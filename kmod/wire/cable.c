// SPDX-License-Identifier: GPL-2.0
/*
 * The way of a frame over a wire. It leaves when the one before it has, takes its
 * time at the wire's speed, and arrives after the delay. Each direction is one
 * FIFO that one NAPI empties, so no number of CPUs can reorder it.
 *
 * A wire has no queue to manage. When a frame has to wait for longer than one
 * largest frame takes, the wire stops its transmit queue.
 *
 * With retry, the receiver discards all from a damaged flit on, and the sender goes back
 * to that flit when it hears of it. So the wire does nothing useful for a round trip.
 */

#include <linux/if_vlan.h>
#include <net/dsfield.h>
#include <net/ip.h>

#include "wire/compat.h"
#include "wire/wire.h"

/* What a long, fast wire may hold. Past this it stops its queue too. */
#define MAX_MEMORY	SZ_256M

/* What it may hold in any case: enough that pauses and credit updates leave room for data. */
#define MIN_MEMORY	SZ_16K

/* A timer for less than this would cost more than it waits. */
#define SHORT_NS	(2 * NSEC_PER_USEC)

/* A flit that is damaged more often than this in a row takes its frame with it. */
#define MAX_REPLAYS	16

static u64 *due_ns(struct sk_buff *skb)
{
	return (u64 *)skb->cb;
}

static bool happens(struct rocewire *wire, u32 share)
{
	return share && mul_u32_u32(prandom_u32_state(&wire->sender.random), ROCE_SHARE_ONE) >> 32 <
			share;
}

/* The frame still has its Ethernet header, and any tags. */
static bool has_dscp(struct sk_buff *skb, u32 dscp)
{
	__be16 type = skb_eth_hdr(skb)->h_proto, start;
	int offset = ETH_HLEN;
	const void *header;

	skb->mac_len = ETH_HLEN;
	type = __vlan_get_protocol(skb, type, &offset);
	header = skb_header_pointer(skb, offset, sizeof(start), &start);
	if (!header)
		return false;
	if (type == htons(ETH_P_IP))
		return ipv4_get_dsfield(header) >> 2 == dscp;
	return type == htons(ETH_P_IPV6) && ipv6_get_dsfield(header) >> 2 == dscp;
}

static bool is_lost(struct rocewire *wire, struct sk_buff *skb)
{
	const struct rocewire_settings *settings = &wire->settings;

	return happens(wire, settings->loss) ||
	       (settings->dscp_loss && has_dscp(skb, settings->dscp) &&
		happens(wire, settings->dscp_loss));
}

static enum rocewire_fate next_fate(struct rocewire_sender *sender)
{
	u64 random = prandom_u32_state(&sender->random);

	return rocewire_flit_fate(&sender->odds, random << 32 | prandom_u32_state(&sender->random));
}

/* Send a frame's flits. Return false if one stays damaged, and add to *@replays. */
static bool survives(struct rocewire *wire, struct rocewire *far, u32 len, u32 *replays)
{
	u32 flits = DIV_ROUND_UP(len + ETH_FCS_LEN, ROCEWIRE_FLIT_BYTES), tries = 0;

	while (flits) {
		enum rocewire_fate fate = next_fate(&wire->sender);

		if (fate != ROCEWIRE_DAMAGED) {
			WRITE_ONCE(far->corrected, far->corrected + (fate == ROCEWIRE_CORRECTED));
			flits--;
			tries = 0;
		} else if (wire->settings.retry && tries++ < MAX_REPLAYS) {
			WRITE_ONCE(far->replayed, far->replayed + 1);
			++*replays;
		} else {
			return false;
		}
	}
	return true;
}

static u64 latency_ns(const struct rocewire *wire)
{
	return wire->settings.delay_ns + wire->settings.fec_delay_ns;
}

/* Return when the frame will have left. */
static u64 serialise(struct net_device *dev, u32 len, u32 replays, u64 now)
{
	struct rocewire *wire = netdev_priv(dev);
	struct rocewire_sender *sender = &wire->sender;
	u64 start = max(now, sender->free_ns);

	sender->free_ns = start + roce_rate_step(&sender->rate, roce_wire_bytes(len),
						 &sender->carry);
	if (unlikely(replays))
		sender->free_ns += replays * (2 * latency_ns(wire) +
					      roce_rate_time(&sender->rate, ROCEWIRE_FLIT_BYTES));
	if (unlikely(start - now > wire->flight.frame_ns)) {
		netif_stop_queue(dev);
		hrtimer_start(&sender->timer, start, HRTIMER_MODE_ABS);
	}
	return sender->free_ns;
}

/* Half of a largest frame would be a long time for a wire that carries only small ones. */
static noinline void widen_slack(struct rocewire *wire, struct rocewire *far, u32 len)
{
	u64 slack_ns = roce_rate_time(&wire->sender.rate, roce_wire_bytes(len)) / 2;

	wire->sender.longest = len;
	if (slack_ns > READ_ONCE(wire->flight.slack_ns)) {
		WRITE_ONCE(wire->flight.slack_ns, slack_ns);
		WRITE_ONCE(far->flight.slack_ns, slack_ns);
	}
}

/* Under memory pressure a flight may keep its size, and at the limit it must shrink. */
static void set_ceiling(struct rocewire_flight *flight)
{
	/* A flight stays full until release() has restarted the queue. */
	if (unlikely(flight->memory > flight->ceiling))
		return;
	if (likely(!roce_memlimit_pressure(flight->memlimit)))
		flight->ceiling = MAX_MEMORY;
	else if (!flight->memory || !roce_memlimit_fits(flight->memlimit, 0, false))
		flight->ceiling = MIN_MEMORY;
	else if (flight->ceiling == MAX_MEMORY)
		flight->ceiling = clamp_t(u64, flight->memory, MIN_MEMORY, MAX_MEMORY);
}

/* Return false if the far end is closed. */
static bool launch(struct net_device *dev, struct rocewire_flight *flight, struct sk_buff *skb,
		   u64 due, u64 now)
{
	bool open;

	spin_lock(&flight->frames.lock);
	open = flight->open;
	if (likely(open)) {
		/* The delay may just have been shortened. */
		flight->last_ns = max(flight->last_ns, due);
		*due_ns(skb) = flight->last_ns;
		__skb_queue_tail(&flight->frames, skb);

		set_ceiling(flight);
		flight->memory += skb->truesize;
		roce_memlimit_charge(flight->memlimit, skb->truesize);
		if (unlikely(flight->memory > flight->ceiling)) {
			netif_stop_queue(dev);
			WRITE_ONCE(flight->throttled, flight->throttled + 1);
		}

		if (!flight->awake && due - now < SHORT_NS)
			napi_schedule(&flight->napi);
		else if (!flight->awake)
			hrtimer_start(&flight->timer, due, HRTIMER_MODE_ABS_PINNED);
		flight->awake = true;
	}
	spin_unlock(&flight->frames.lock);
	return open;
}

netdev_tx_t rocewire_xmit(struct sk_buff *skb, struct net_device *dev)
{
	struct rocewire *wire = netdev_priv(dev), *far;
	struct net_device *peer = rcu_dereference_bh(wire->peer);
	u64 now = ktime_get_ns(), due;
	u32 len = skb->len, replays = 0;
	bool lost;

	if (unlikely(!peer || !netif_carrier_ok(dev) || !pskb_may_pull(skb, ETH_HLEN)))
		goto drop;

	far = netdev_priv(peer);
	if (unlikely(len > wire->sender.longest))
		widen_slack(wire, far, len);
	lost = is_lost(wire, skb) ||
	       (unlikely(wire->settings.ber) && !survives(wire, far, len, &replays));
	due = serialise(dev, len, replays, now) + latency_ns(wire);

	/* Nothing but the frame crosses a cable. This frees one that is too long for the peer. */
	skb_tx_timestamp(skb);
	skb_orphan(skb);
	skb_clear_hash(skb);
	if (unlikely(__dev_forward_skb(peer, skb)))
		goto dropped;
	skb_set_delivery_time(skb, 0, 0);

	if (unlikely(lost)) {
		WRITE_ONCE(far->lost, far->lost + 1);
		kfree_skb(skb);
	} else if (unlikely(!launch(dev, &far->flight, skb, due, now))) {
		goto drop;
	}
	dev_sw_netstats_tx_add(dev, 1, len);
	return NETDEV_TX_OK;

drop:
	kfree_skb(skb);
dropped:
	dev_core_stats_tx_dropped_inc(dev);
	return NETDEV_TX_OK;
}

/* With the flight lock held. A queue that restarts too soon only sends one frame more. */
static void release(struct rocewire *wire, u64 memory)
{
	struct net_device *peer = rcu_dereference_bh(wire->peer);
	struct rocewire_flight *flight = &wire->flight;
	bool was_full = flight->memory > flight->ceiling;

	flight->memory -= memory;
	roce_memlimit_uncharge(flight->memlimit, memory);
	if (unlikely(was_full) && flight->memory <= flight->ceiling && peer)
		netif_wake_queue(peer);
}

static struct sk_buff *take_due(struct rocewire *wire, u64 now)
{
	struct sk_buff_head *frames = &wire->flight.frames;
	struct sk_buff *skb;

	spin_lock(&frames->lock);
	skb = skb_peek(frames);
	if (skb && *due_ns(skb) <= now) {
		__skb_unlink(skb, frames);
		release(wire, skb->truesize);
	} else {
		skb = NULL;
	}
	spin_unlock(&frames->lock);
	return skb;
}

/*
 * A wake-up costs more than a frame does. So a frame that has others behind it may
 * be up to half a frame late, to share one with other wires. The last of a train is
 * always on time.
 */
static void sleep_until_due(struct rocewire_flight *flight)
{
	struct sk_buff *skb;

	spin_lock(&flight->frames.lock);
	skb = skb_peek(&flight->frames);
	flight->awake = skb;
	if (skb)
		hrtimer_start_range_ns(&flight->timer, *due_ns(skb),
				       min(flight->last_ns - *due_ns(skb),
					   READ_ONCE(flight->slack_ns)),
				       HRTIMER_MODE_ABS_PINNED);
	spin_unlock(&flight->frames.lock);
}

static int rocewire_poll(struct napi_struct *napi, int budget)
{
	struct rocewire *wire = netdev_priv(napi->dev);
	u64 now = ktime_get_ns();
	struct sk_buff *skb;
	int done = 0;

	while (done < budget && (skb = take_due(wire, now))) {
		u64 late_ns = now - *due_ns(skb);

		if (unlikely(late_ns > READ_ONCE(wire->flight.frame_ns))) {
			WRITE_ONCE(wire->late, wire->late + 1);
			WRITE_ONCE(wire->late_max_ns, max(wire->late_max_ns, late_ns));
		}
		dev_sw_netstats_rx_add(napi->dev, skb->len + ETH_HLEN);
		netif_receive_skb(skb);
		done++;
	}
	if (done < budget && napi_complete_done(napi, done))
		sleep_until_due(&wire->flight);
	return done;
}

static enum hrtimer_restart frame_is_due(struct hrtimer *timer)
{
	napi_schedule(&container_of(timer, struct rocewire_flight, timer)->napi);
	return HRTIMER_NORESTART;
}

/* The far end's flight is read without its lock. If it is full, release() restarts the queue. */
static enum hrtimer_restart wire_is_free(struct hrtimer *timer)
{
	struct rocewire *wire = container_of(timer, struct rocewire, sender.timer);
	struct net_device *peer;
	struct rocewire *far;

	rcu_read_lock();
	peer = rcu_dereference(wire->peer);
	far = peer ? netdev_priv(peer) : NULL;
	if (!far || READ_ONCE(far->flight.memory) <= READ_ONCE(far->flight.ceiling))
		netif_wake_queue(wire->flight.napi.dev);
	rcu_read_unlock();
	return HRTIMER_NORESTART;
}

void rocewire_cable_init(struct net_device *dev)
{
	struct rocewire *wire = netdev_priv(dev);

	skb_queue_head_init(&wire->flight.frames);
	hrtimer_setup(&wire->flight.timer, frame_is_due, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED);
	hrtimer_setup(&wire->sender.timer, wire_is_free, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	set_bit(NAPI_STATE_NO_BUSY_POLL, &wire->flight.napi.state);
	netif_napi_add_weight(dev, &wire->flight.napi, rocewire_poll, NAPI_POLL_WEIGHT);
}

/* If that were left to free_netdev(), each end would wait for a grace period of its own. */
void rocewire_cable_uninit(struct net_device *dev)
{
	struct rocewire *wire = netdev_priv(dev);

	__netif_napi_del(&wire->flight.napi);
}

/* Also after the MTU has changed. */
void rocewire_cable_set(struct net_device *dev, const struct rocewire_settings *settings,
			bool reseed)
{
	struct rocewire *wire = netdev_priv(dev);
	struct netdev_queue *txq = netdev_get_tx_queue(dev, 0);
	struct rocewire_sender *sender = &wire->sender;

	/* netif_tx_unlock() would run the qdisc, which an unregistered device lacks. */
	__netif_tx_lock_bh(txq);
	wire->settings = *settings;
	roce_rate_set(&sender->rate, settings->bps);
	rocewire_odds_set(&sender->odds, settings->ber, settings->fec);
	WRITE_ONCE(wire->flight.frame_ns,
		   roce_rate_time(&sender->rate, roce_wire_bytes(dev->mtu + ETH_HLEN)));
	sender->longest = 0;
	WRITE_ONCE(wire->flight.slack_ns, 0);
	if (reseed)
		roce_seed(&sender->random, (u64)settings->seed << 1 | wire->first);
	__netif_tx_unlock_bh(txq);
}

void rocewire_cable_open(struct net_device *dev)
{
	struct rocewire *wire = netdev_priv(dev);

	napi_enable(&wire->flight.napi);
	spin_lock_bh(&wire->flight.frames.lock);
	wire->flight.open = true;
	spin_unlock_bh(&wire->flight.frames.lock);
	netif_start_queue(dev);
}

/* What is still on its way to this end is dropped, and counted. */
void rocewire_cable_close(struct net_device *dev)
{
	struct rocewire *wire = netdev_priv(dev);
	struct rocewire_flight *flight = &wire->flight;
	struct sk_buff_head doomed;

	__skb_queue_head_init(&doomed);
	rcu_read_lock_bh();
	spin_lock(&flight->frames.lock);
	flight->open = false;
	skb_queue_splice_init(&flight->frames, &doomed);
	release(wire, flight->memory);
	spin_unlock(&flight->frames.lock);
	rcu_read_unlock_bh();

	napi_disable(&flight->napi);
	hrtimer_cancel(&flight->timer);
	flight->awake = false;
	flight->last_ns = 0;

	netif_tx_disable(dev);
	hrtimer_cancel(&wire->sender.timer);
	wire->sender.free_ns = 0;

	dev->stats.rx_missed_errors += skb_queue_len(&doomed);
	__skb_queue_purge(&doomed);
}
