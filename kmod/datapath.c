// SPDX-License-Identifier: GPL-2.0
/*
 * The way of a packet through a port.
 *
 * One root qdisc is one port: an ingress hook on the way in, and eight queues
 * on the way out. The switch ports of a network namespace form one switch, and
 * the kernel bridges or routes between them as usual.
 *
 *   in:  obey a pause frame, or classify and stamp the packet with this port
 *   out: admit it, charging the port of its stamp; queue it; pick a queue that
 *        is not paused; mark; uncharge; shape to the line rate
 *
 * An ingress port whose charges reach xoff pauses its neighbour until they have
 * drained to xon; or it gives credit for what they leave free. A host port stands
 * alone: it charges nobody, and it paces each queue pair by the congestion
 * notifications or the feedback that come back.
 */

#include <net/sock.h>

#include "datapath.h"
#include "host/host.h"
#include "host/unpin.h"
#include "lib/queue_rate.h"
#include "pfc_storm.h"
#include "port/credit_update.h"
#include "port/delay.h"
#include "port/ecn.h"
#include "port/pause_io.h"
#include "port/trim.h"

/* Return whether the frame was for the port itself. */
static noinline bool receive_control(struct roce_port *port, struct sk_buff *skb)
{
	/* A tagged one is for a port on the VLAN's own device. */
	if (skb_vlan_tag_present(skb))
		return false;
	if (skb->protocol == htons(ROCE_LINK_ETHERTYPE))
		return roce_credit_update_receive(port, skb) || roce_probe_receive(port, skb);
	if (skb->protocol != htons(ETH_P_PAUSE))
		return false;

	roce_pause_receive(port, skb);
	return true;
}

static noinline void receive_features(struct roce_port *port, struct sk_buff *skb)
{
	roce_credit_count_arrival(port, skb, skb->tc_index & ROCE_CLASS_PRIO);
	roce_balance(port, skb);
}

unsigned int roce_ingress_hook(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct roce_port *port = priv;

	if (unlikely(skb->protocol != htons(ETH_P_IP)) && receive_control(port, skb)) {
		consume_skb(skb);
		return NF_STOLEN;
	}
	if (READ_ONCE(port->host))
		return roce_host_receive(port, skb);

	if (likely(!port->stacked) || !roce_ingress_of(port, skb))
		skb->tc_index = READ_ONCE(port->stamp) | roce_classify_in(&port->classifier, skb);

	if (unlikely(READ_ONCE(port->has_features)))
		receive_features(port, skb);

	/* No wire carries a socket's send buffer; through a bridge, veth would. */
	if (skb->destructor && !skb_sk_is_prefetched(skb))
		skb_orphan(skb);
	return NF_ACCEPT;
}

static noinline int drop(struct roce_port *port, struct sk_buff *skb, unsigned int class,
			 unsigned int reason, struct sk_buff **to_free)
{
	unsigned int prio = class & ROCE_CLASS_PRIO;

	roce_count_drop(port, prio, reason, roce_ingress_of(port, skb));
	if (port->queues[prio].trim.bytes &&
	    (reason == ROCE_A_QSTAT_DROPS_LIMIT || reason == ROCE_A_QSTAT_DROPS_BUFFER))
		roce_trim(port, skb, prio);
	__qdisc_drop(skb, to_free);

	/* Soft-RoCE recovers from a loss, but an error kills its queue pair. */
	return class & ROCE_CLASS_ROCE ? NET_XMIT_SUCCESS | __NET_XMIT_STOLEN : NET_XMIT_DROP;
}

static noinline int enqueue_control(struct roce_port *port, struct sk_buff *skb,
				    struct sk_buff **to_free)
{
	unsigned int reason = roce_control_enqueue(port, skb);

	return reason ? drop(port, skb, port->control.prio, reason, to_free) : NET_XMIT_SUCCESS;
}

/* This is the first port that the packet meets. */
static noinline int enqueue_unstamped(struct roce_port *port, struct sk_buff *skb,
				      struct sk_buff **to_free)
{
	unsigned int class, reason;
	struct roce_packet pkt;
	enum roce_op op;

	roce_inspect_out(skb, &pkt);
	/* The stamp forgets it for a packet in a tunnel. */
	op = pkt.op;
	if (op == ROCE_OP_NONE && roce_is_control(port, skb, &pkt))
		return enqueue_control(port, skb, to_free);
	if (port->host)
		roce_host_stamp(port->host, skb, &pkt);
	class = roce_classify(&port->classifier, &pkt);

	reason = roce_buffer_admit(port, skb, NULL, class);
	if (reason)
		return drop(port, skb, class, reason, to_free);

	roce_unpin_if_due(port, skb, op, class & ROCE_CLASS_PRIO);
	if (!port->host || !roce_host_enqueue(port->host, skb, &pkt, class & ROCE_CLASS_PRIO))
		roce_port_push(port, class & ROCE_CLASS_PRIO, skb);
	return NET_XMIT_SUCCESS;
}

static noinline int drop_unsegmented(struct roce_port *port, struct sk_buff *skb,
				     struct sk_buff **to_free)
{
	unsigned int class = skb->tc_index;
	struct roce_packet pkt;

	if (port->host || !roce_ingress_of(port, skb)) {
		roce_inspect_out(skb, &pkt);
		class = roce_classify(&port->classifier, &pkt);
	}
	return drop(port, skb, class, ROCE_A_QSTAT_DROPS_GSO, to_free);
}

/* Nothing that a switch forwards as IPv4 is control traffic. */
static noinline bool forwards_control(const struct roce_port *port, const struct sk_buff *skb)
{
	struct roce_packet pkt;

	if (skb->protocol == htons(ETH_P_IP))
		return false;
	roce_inspect_out(skb, &pkt);
	return roce_is_control(port, skb, &pkt);
}

static __always_inline int enqueue_frame(struct roce_port *port, struct sk_buff *skb,
					 struct sk_buff **to_free)
{
	struct roce_ingress *ingress = roce_ingress_of(port, skb);
	unsigned int class = skb->tc_index, reason;

	if (unlikely(!ingress || port->host))
		return enqueue_unstamped(port, skb, to_free);
	if (unlikely(!(class & ROCE_CLASS_ROCE)) && forwards_control(port, skb))
		return enqueue_control(port, skb, to_free);

	reason = roce_buffer_admit(port, skb, ingress, class);
	if (unlikely(reason))
		return drop(port, skb, class, reason, to_free);

	roce_port_push(port, class & ROCE_CLASS_PRIO, skb);
	return NET_XMIT_SUCCESS;
}

/* A GSO packet is many frames, and a pause or a higher queue may come between them. */
static noinline int enqueue_segments(struct roce_port *port, struct sk_buff *skb,
				     struct sk_buff **to_free)
{
	struct sk_buff *segs, *seg, *next;
	int ret = NET_XMIT_DROP;

	segs = skb_gso_segment(skb, netif_skb_features(skb) & ~NETIF_F_GSO_MASK);
	if (IS_ERR_OR_NULL(segs))
		return drop_unsegmented(port, skb, to_free);

	skb_list_walk_safe(segs, seg, next) {
		skb_mark_not_on_list(seg);
		roce_init_pkt_len(seg);
		if (enqueue_frame(port, seg, to_free) != NET_XMIT_DROP)
			ret = NET_XMIT_SUCCESS;
	}
	consume_skb(skb);
	return ret;
}

int roce_enqueue(struct sk_buff *skb, struct Qdisc *sch, struct sk_buff **to_free)
{
	if (unlikely(skb_is_gso(skb)))
		return enqueue_segments(qdisc_priv(sch), skb, to_free);
	return enqueue_frame(qdisc_priv(sch), skb, to_free);
}

/* Nothing can be sent now. One timer serves every deadline. */
static noinline void sleep_until(struct roce_port *port, u64 free_ns)
{
	u64 deadline = min(free_ns, roce_pfc_deadline(&port->pfc, port->sched.backlogged));

	deadline = min(deadline, roce_watchdog_deadline(&port->watchdog));
	deadline = min(deadline, roce_control_deadline(port));
	if (port->rates)
		deadline = min(deadline, roce_rates_deadline(port->rates));
	if (port->credit.on)
		deadline = min(deadline, roce_credit_deadline(&port->credit));
	if (port->host)
		deadline = min(deadline, roce_host_deadline(port->host));
	if (deadline != ROCE_NEVER)
		roce_wake_at(&port->wakeup, deadline,
			     deadline == free_ns ? port->shaper.lead_ns : 0);
}

/* Whether a frame can go now. If not, dequeue will run again when it can. */
static __always_inline bool link_is_free(struct roce_port *port, u64 now)
{
	if (unlikely(now < port->shaper.free_ns) &&
	    port->shaper.free_ns - now > port->shaper.lead_ns) {
		roce_shaper_busy(&port->shaper);
		sleep_until(port, port->shaper.free_ns);
		return false;
	}
	if (!roce_veth_claim(&port->veth))
		return false;
	if (!roce_veth_has_room(&port->veth)) {
		sleep_until(port, roce_veth_next_try(&port->veth, port->shaper.free_ns, now));
		return false;
	}
	return true;
}

/* Shape, count, mark and uncharge a packet that was chosen among the queues in @ready. */
static __always_inline void depart(struct roce_port *port, struct roce_queue *queue,
				   struct sk_buff *skb, unsigned int prio, unsigned int ready,
				   u64 now)
{
	u32 bytes = roce_charge_bytes(roce_skb_cb(skb)->charge);
	struct roce_tx_count *sent = &queue->sent[!!(skb->tc_index & ROCE_CLASS_ROCE)];

	roce_sched_served(&port->sched, ready, prio, bytes);
	roce_shaper_send(&port->shaper, bytes, now);
	if (port->sched.backlogged)
		roce_shaper_busy(&port->shaper);
	else
		roce_shaper_idle(&port->shaper);

	sent->packets++;
	sent->bytes += bytes;
	_bstats_update(&roce_qdisc(port)->bstats, qdisc_pkt_len(skb), 1);
	roce_delay_end(port, prio, skb, now);
	/* The device may have given up transmit queues while the packet waited. */
	if (unlikely(skb_get_queue_mapping(skb) >= READ_ONCE(roce_dev(port)->real_num_tx_queues)))
		skb_set_queue_mapping(skb, 0);

	roce_ecn_mark(port, queue, skb);
	roce_buffer_release(port, queue, skb, prio);
	skb->tc_index = 0;
}

/* The neighbour counts a control frame by its maps, like any other. */
static void spend_credit(struct roce_port *port, const struct sk_buff *skb, unsigned int prio)
{
	const struct roce_skb_cb *cb = roce_skb_cb(skb);

	roce_credit_spend(&port->credit, cb->control ? cb->mapped_prio : prio,
			  roce_frame_bytes(skb));
}

/* The whole algorithm. */
static noinline struct sk_buff *dequeue_slow_path(struct roce_port *port)
{
	bool has_timers = roce_pause_active(port) || port->watchdog.active || port->credit.on ||
			  port->control.waiting;
	struct roce_host *host = port->host;
	unsigned int stopped = 0, ready;
	struct roce_queue *queue;
	struct sk_buff *skb;
	int prio;
	u64 now;

	port->slow_path = has_timers || host || port->pfc.paused || port->has_features;
	if (!has_timers && !port->sched.backlogged &&
	    (!host || roce_host_deadline(host) == ROCE_NEVER))
		return NULL;
	now = ktime_get_ns();
	roce_delay_begin(port, now);

	/* Flow control's own frames go first, and wait for nothing. */
	prio = has_timers ? roce_pause_pending(port, now) : -1;
	if (prio >= 0)
		return roce_pause_dequeue(port, prio, now);
	prio = port->credit.on ? roce_credit_update_pending(port, now) : -1;
	if (prio >= 0)
		return roce_credit_update_dequeue(port, prio, now);

	/* A queue is ready if it has a packet that is due, and the neighbour lets it send. */
	if (port->control.waiting)
		roce_control_run(port, now);
	if (port->pfc.paused | port->credit.starved | port->watchdog.active) {
		roce_pfc_expire(&port->pfc, now);
		stopped = roce_storm_watch(port, now);
	}
	if (host)
		roce_host_run(host, now);
	ready = port->sched.backlogged & ~stopped;
	if (port->rates)
		ready = roce_rates_choose(port->rates, ready, now);
	if (!ready) {
		roce_shaper_idle(&port->shaper);
		sleep_until(port, ROCE_NEVER);
		return NULL;
	}
	if (!link_is_free(port, now))
		return NULL;

	prio = roce_sched_pick(&port->sched, ready);
	queue = roce_queue(port, prio);
	skb = host ? roce_rp_dequeue(host, prio, now) : roce_port_pop(port, queue, prio);
	depart(port, queue, skb, prio, ready, now);
	if (port->rates)
		roce_rates_sent(port->rates, prio, roce_frame_bytes(skb),
				port->sched.backlogged & BIT(prio), now);

	/* The hash would cross a veth, and choose the next switch's path too. */
	if (port->balancer.mode)
		skb_clear_hash(skb);
	if (port->telemetry.clock)
		roce_telemetry_write(port, skb);
	if (port->sfc.proxy)
		skb = roce_sfc_proxy(port, skb, now);
	if (port->credit.on && skb->protocol != htons(ETH_P_PAUSE))
		spend_credit(port, skb, prio);
	return skb;
}

/* What is left of it for a switch port with packets, no pause either way and no features. */
static noinline struct sk_buff *dequeue_fast_path(struct roce_port *port)
{
	unsigned int ready = port->sched.backlogged, prio;
	u64 now = ktime_get_ns();
	struct roce_queue *queue;
	struct sk_buff *skb;

	if (!link_is_free(port, now)) {
		roce_delay_begin(port, now);
		return NULL;
	}

	prio = roce_sched_pick(&port->sched, ready);
	queue = roce_queue(port, prio);
	skb = roce_port_pop(port, queue, prio);
	depart(port, queue, skb, prio, ready, now);
	return skb;
}

/* The core asks until it gets NULL, so half of all calls find nothing to do. */
struct sk_buff *roce_dequeue(struct Qdisc *sch)
{
	struct roce_port *port = qdisc_priv(sch);

	if (unlikely(port->slow_path | READ_ONCE(port->ingress->account.pausing)))
		return dequeue_slow_path(port);
	return port->sched.backlogged ? dequeue_fast_path(port) : NULL;
}
