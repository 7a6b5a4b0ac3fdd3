// SPDX-License-Identifier: GPL-2.0
/*
 * Counters, gathered from the parts that keep them. They never go back:
 * clearing takes a snapshot, and a dump gives both the totals and what has
 * happened since.
 */

#include "control/stats.h"
#include "host/host.h"
#include "port/buffer.h"
#include "port/delay.h"
#include "port/switch.h"

/* The masks below have a bit for each attribute. */
static_assert(ROCE_A_PSTAT_MAX < 64 && ROCE_A_QSTAT_MAX < 64 && ROCE_A_SSTAT_MAX < 64);

/* BEGIN GENERATED from uapi/attributes.yaml by "make regen" */
#define PORT_LEVELS \
	(BIT_ULL(ROCE_A_PSTAT_FLOW_ENTRIES))
#define PORT_PEAKS 0

#define QUEUE_LEVELS \
	(BIT_ULL(ROCE_A_QSTAT_BACKLOG_PACKETS) | \
	 BIT_ULL(ROCE_A_QSTAT_BACKLOG_BYTES) | \
	 BIT_ULL(ROCE_A_QSTAT_INGRESS_BACKLOG_BYTES) | \
	 BIT_ULL(ROCE_A_QSTAT_PAUSED) | \
	 BIT_ULL(ROCE_A_QSTAT_PAUSING) | \
	 BIT_ULL(ROCE_A_QSTAT_STORM) | \
	 BIT_ULL(ROCE_A_QSTAT_CREDIT_BYTES) | \
	 BIT_ULL(ROCE_A_QSTAT_CREDIT_PEER_BYTES) | \
	 BIT_ULL(ROCE_A_QSTAT_CREDIT_STALLED))
#define QUEUE_PEAKS \
	(BIT_ULL(ROCE_A_QSTAT_PEAK_BYTES) | \
	 BIT_ULL(ROCE_A_QSTAT_PEAK_DELAY_NS) | \
	 BIT_ULL(ROCE_A_QSTAT_INGRESS_PEAK_BYTES) | \
	 BIT_ULL(ROCE_A_QSTAT_HEADROOM_PEAK_BYTES))

#define SWITCH_LEVELS \
	(BIT_ULL(ROCE_A_SSTAT_PORTS) | \
	 BIT_ULL(ROCE_A_SSTAT_RESERVED_BYTES) | \
	 BIT_ULL(ROCE_A_SSTAT_SHARED_BYTES) | \
	 BIT_ULL(ROCE_A_SSTAT_SHARED_USED_BYTES))
#define SWITCH_PEAKS \
	(BIT_ULL(ROCE_A_SSTAT_SHARED_PEAK_BYTES))

/* END GENERATED */

/* What the core puts after a qdisc's own counters, with an estimator and 2^32 packets. */
#define CORE_STATS_BYTES	132

/* Which counters of a port, a queue or a switch are not plain counts. */
struct kinds {
	unsigned int max;
	unsigned int max_promised;	/* early readers count on these being there, even as 0 */
	int pad, recent_nest, total_nest;
	u64 levels;		/* what is there now; clearing leaves it */
	u64 peaks;		/* these restart, and the snapshot keeps the highest before */
};

/* Which counters a message has room for while they are 0. */
enum zeros {
	NO_ZEROS,
	PROMISED_ZEROS,
	ALL_ZEROS,
};

static const struct kinds port_kinds = {
	.max = ROCE_A_PSTAT_MAX,
	.max_promised = ROCE_A_PSTAT_SFC_PROXIED,
	.pad = ROCE_A_PSTAT_PAD,
	.recent_nest = ROCE_A_STATS_PORT,
	.total_nest = ROCE_A_STATS_PORT_TOTAL,
	.levels = PORT_LEVELS,
	.peaks = PORT_PEAKS,
};

static const struct kinds queue_kinds = {
	.max = ROCE_A_QSTAT_MAX,
	.max_promised = ROCE_A_QSTAT_CREDIT_RECEIVED,
	.pad = ROCE_A_QSTAT_PAD,
	.recent_nest = ROCE_A_STATS_QUEUE,
	.total_nest = ROCE_A_STATS_QUEUE_TOTAL,
	.levels = QUEUE_LEVELS,
	.peaks = QUEUE_PEAKS,
};

static const struct kinds switch_kinds = {
	.max = ROCE_A_SSTAT_MAX,
	.pad = ROCE_A_SSTAT_PAD,
	.recent_nest = ROCE_A_SWITCH_STATS,
	.total_nest = ROCE_A_SWITCH_STATS_TOTAL,
	.levels = SWITCH_LEVELS,
	.peaks = SWITCH_PEAKS,
};

static void gather_port(const struct roce_port *port, u64 *stat)
{
	memcpy(stat, port->count, sizeof(port->count));
	stat[ROCE_A_PSTAT_FLOWLETS] = atomic64_read(&port->balancer.uplink.flowlets);
	stat[ROCE_A_PSTAT_FLOWLETS_MOVED] = atomic64_read(&port->balancer.uplink.moved);
	stat[ROCE_A_PSTAT_SPRAYED_PACKETS] = atomic64_read(&port->balancer.sprayed);
	if (port->host)
		stat[ROCE_A_PSTAT_FLOW_ENTRIES] = port->host->table.sides[ROCE_TX].count +
						  port->host->table.sides[ROCE_RX].count;
}

static void gather_egress(const struct roce_queue *queue, u64 *stat)
{
	memcpy(stat, queue->count, sizeof(queue->count));
	stat[ROCE_A_QSTAT_ROCE_PACKETS] = queue->sent[true].packets;
	stat[ROCE_A_QSTAT_ROCE_BYTES] = queue->sent[true].bytes;
	stat[ROCE_A_QSTAT_OTHER_PACKETS] = queue->sent[false].packets;
	stat[ROCE_A_QSTAT_OTHER_BYTES] = queue->sent[false].bytes;
	stat[ROCE_A_QSTAT_TX_PACKETS] = queue->sent[true].packets + queue->sent[false].packets;
	stat[ROCE_A_QSTAT_TX_BYTES] = queue->sent[true].bytes + queue->sent[false].bytes;
	stat[ROCE_A_QSTAT_BACKLOG_PACKETS] = queue->packets;
	stat[ROCE_A_QSTAT_BACKLOG_BYTES] = queue->bytes;
	stat[ROCE_A_QSTAT_PEAK_BYTES] = queue->peak_bytes;
	stat[ROCE_A_QSTAT_DROPS] =
		stat[ROCE_A_QSTAT_DROPS_LIMIT] + stat[ROCE_A_QSTAT_DROPS_WRED] +
		stat[ROCE_A_QSTAT_DROPS_HEADROOM] + stat[ROCE_A_QSTAT_DROPS_MEMORY] +
		stat[ROCE_A_QSTAT_DROPS_GSO] + stat[ROCE_A_QSTAT_DROPS_FLUSH] +
		stat[ROCE_A_QSTAT_DROPS_WATCHDOG] + stat[ROCE_A_QSTAT_DROPS_BUFFER];
}

static void gather_credit(const struct roce_credit *credit, unsigned int prio, u64 now, u64 *stat)
{
	const struct roce_channel *channel = &credit->channels[prio];

	stat[ROCE_A_QSTAT_CREDIT_BYTES] = roce_channel_available(channel);
	stat[ROCE_A_QSTAT_CREDIT_PEER_BYTES] = channel->peer_bytes;
	stat[ROCE_A_QSTAT_CREDIT_STALLED] = !!(credit->stalled & BIT(prio));
	stat[ROCE_A_QSTAT_CREDIT_STALLS] = channel->stalls;
	stat[ROCE_A_QSTAT_CREDIT_STALL_NS] = roce_credit_stall_ns(credit, prio, now);
	stat[ROCE_A_QSTAT_CREDIT_SENT] = channel->updates_sent;
	stat[ROCE_A_QSTAT_CREDIT_RECEIVED] = channel->updates_received;
}

/* With the root lock and the account's lock held. */
static void gather_queue(const struct roce_port *port, unsigned int prio, u64 *stat)
{
	const struct roce_pg *pg = &port->ingress->account.pgs[prio];
	const struct roce_pauses *rx = &port->pfc.rx[prio], *tx = &port->pfc.tx[prio];
	u64 level = atomic64_read(&pg->level), now = ktime_get_ns();

	gather_egress(&port->queues[prio], stat);
	gather_credit(&port->credit, prio, now, stat);

	stat[ROCE_A_QSTAT_INGRESS_BACKLOG_BYTES] = roce_charge_bytes(level);
	stat[ROCE_A_QSTAT_INGRESS_PEAK_BYTES] = pg->peak_bytes;
	stat[ROCE_A_QSTAT_INGRESS_WATCHDOG_DROPS] += pg->discards;
	stat[ROCE_A_QSTAT_INGRESS_HEADROOM_DROPS] = pg->headroom_drops;
	stat[ROCE_A_QSTAT_HEADROOM_PEAK_BYTES] = pg->headroom_peak_bytes;
	stat[ROCE_A_QSTAT_XOFF_EVENTS] = pg->xoff_events;

	stat[ROCE_A_QSTAT_XOFF_SENT] = tx->xoffs;
	stat[ROCE_A_QSTAT_XON_SENT] = tx->xons;
	stat[ROCE_A_QSTAT_PAUSE_SENT_NS] = roce_pauses_total_ns(tx, now);
	stat[ROCE_A_QSTAT_XOFF_RECEIVED] = rx->xoffs;
	stat[ROCE_A_QSTAT_XON_RECEIVED] = rx->xons;
	stat[ROCE_A_QSTAT_PAUSE_RECEIVED_NS] = roce_pauses_total_ns(rx, now);

	stat[ROCE_A_QSTAT_PAUSED] = rx->until_ns > now;
	stat[ROCE_A_QSTAT_PAUSING] = tx->until_ns > now;
	stat[ROCE_A_QSTAT_STORM] = !!(port->watchdog.storming & BIT(prio));
}

static u64 total(const struct kinds *kinds, unsigned int attr, const u64 *stat, const u64 *cleared)
{
	return kinds->peaks & BIT_ULL(attr) ? max(stat[attr], cleared[attr]) : stat[attr];
}

static u64 recent(const struct kinds *kinds, unsigned int attr, const u64 *stat, const u64 *cleared)
{
	return stat[attr] - ((kinds->levels | kinds->peaks) & BIT_ULL(attr) ? 0 : cleared[attr]);
}

/* With the root lock held. */
void roce_stats_clear(struct roce_port *port, const struct nlattr *note)
{
	struct roce_account *account = &port->ingress->account;
	u64 stat[ROCE_A_QSTAT_MAX + 1];
	unsigned int prio, attr;

	nla_memcpy(port->cleared->note, note, ROCE_NOTE_LEN);
	gather_port(port, port->cleared->port);

	spin_lock(&account->lock);
	for (prio = 0; prio < ROCE_QUEUES; prio++) {
		u64 *cleared = port->cleared->queues[prio];

		gather_queue(port, prio, stat);
		for (attr = 0; attr <= ROCE_A_QSTAT_MAX; attr++)
			cleared[attr] = total(&queue_kinds, attr, stat, cleared);

		port->queues[prio].peak_bytes = port->queues[prio].bytes;
		port->queues[prio].count[ROCE_A_QSTAT_PEAK_DELAY_NS] = 0;
		roce_pg_restart_peaks(&account->pgs[prio]);
	}
	spin_unlock(&account->lock);

	if (port->delays)
		memcpy(port->delays->cleared, port->delays->queues, sizeof(port->delays->cleared));
}

static int put_view(struct sk_buff *skb, int type, const struct kinds *kinds, const u64 *stat,
		    const u64 *cleared, enum zeros zeros)
{
	unsigned int attr, last = zeros == ALL_ZEROS ? kinds->max : zeros ? kinds->max_promised : 0;
	struct nlattr *nest = nla_nest_start(skb, type);

	if (!nest)
		return -1;

	for (attr = kinds->pad + 1; attr <= kinds->max; attr++) {
		u64 value = type == kinds->total_nest ? total(kinds, attr, stat, cleared) :
							recent(kinds, attr, stat, cleared);

		if ((value || attr <= last) && nla_put_u64_64bit(skb, attr, value, kinds->pad))
			return -1;
	}
	nla_nest_end(skb, nest);
	return 0;
}

static int put_views(struct sk_buff *skb, const struct kinds *kinds, const u64 *stat,
		     const u64 *cleared, enum zeros zeros)
{
	return put_view(skb, kinds->recent_nest, kinds, stat, cleared, zeros) ?:
	       put_view(skb, kinds->total_nest, kinds, stat, cleared, zeros);
}

/* The counters after the promised ones are all in the ->count of a port or of its queues. */
static unsigned int later_counters_at_zero(const struct roce_port *port)
{
	unsigned int attr, prio, count = 0;

	for (attr = port_kinds.max_promised + 1; attr <= port_kinds.max; attr++)
		count += !port->count[attr];
	for (attr = queue_kinds.max_promised + 1; attr <= queue_kinds.max; attr++) {
		u64 any = 0;

		for (prio = 0; prio < ROCE_QUEUES; prio++)
			any |= port->queues[prio].count[attr] | port->cleared->queues[prio][attr];
		count += !any;
	}
	return count;
}

/*
 * The core answers for a qdisc in NLMSG_GOODSIZE, which just holds a port with its promised
 * counters. A large CONFIG_MAX_SKB_FRAGS, as for BIG TCP, leaves as little as 3328 bytes of the
 * page. After another message, whose length is then known, a dump goes on in an empty buffer.
 */
static enum zeros zeros_that_fit(const struct sk_buff *skb, const struct roce_port *port)
{
	int each = 2 * nla_total_size_64bit(sizeof(u64));
	int counters = port_kinds.max - port_kinds.pad + queue_kinds.max - queue_kinds.pad;
	int room = skb_tailroom(skb) - 5 * NLA_HDRLEN - ROCE_NOTE_LEN - CORE_STATS_BYTES;

	if (nlmsg_hdr(skb)->nlmsg_len > NLMSG_SPACE(sizeof(struct tcmsg)) ||
	    room >= counters * each)
		return ALL_ZEROS;
	counters -= later_counters_at_zero(port);
	return room >= counters * each ? PROMISED_ZEROS : NO_ZEROS;
}

static void read_queue(struct roce_port *port, unsigned int prio, u64 *stat)
{
	spin_lock_bh(qdisc_lock(roce_qdisc(port)));
	spin_lock(&port->ingress->account.lock);
	gather_queue(port, prio, stat);
	spin_unlock(&port->ingress->account.lock);
	spin_unlock_bh(qdisc_lock(roce_qdisc(port)));
}

static void add_queue(u64 *sum, const u64 *stat)
{
	unsigned int attr;

	for (attr = 0; attr <= ROCE_A_QSTAT_MAX; attr++)
		sum[attr] = queue_kinds.peaks & BIT_ULL(attr) ? max(sum[attr], stat[attr]) :
								sum[attr] + stat[attr];
}

static noinline_for_stack void sum_queues(struct roce_port *port, u64 *sum)
{
	u64 stat[ROCE_A_QSTAT_MAX + 1];
	unsigned int prio;

	for (prio = 0; prio < ROCE_QUEUES; prio++) {
		read_queue(port, prio, stat);
		add_queue(sum, stat);
	}
}

static noinline_for_stack int put_sum(struct sk_buff *skb, const struct roce_port *port,
				      const u64 *sum, enum zeros zeros)
{
	u64 cleared[ROCE_A_QSTAT_MAX + 1] = {};
	unsigned int prio;

	for (prio = 0; prio < ROCE_QUEUES; prio++)
		add_queue(cleared, port->cleared->queues[prio]);
	return put_views(skb, &queue_kinds, sum, cleared, zeros);
}

/* Each queue's own counters are with its class: all eight would not fit in one message. */
int roce_stats_dump_port(struct Qdisc *sch, struct gnet_dump *d)
{
	struct nlattr *nest = nla_nest_start_noflag(d->skb, TCA_STATS_APP);
	struct roce_port *port = qdisc_priv(sch);
	u64 stat[ROCE_A_PSTAT_MAX + 1], sum[ROCE_A_QSTAT_MAX + 1] = {};
	enum zeros zeros;

	spin_lock_bh(qdisc_lock(sch));
	gather_port(port, stat);
	zeros = zeros_that_fit(d->skb, port);
	spin_unlock_bh(qdisc_lock(sch));
	sum_queues(port, sum);

	if (!nest || put_views(d->skb, &port_kinds, stat, port->cleared->port, zeros) ||
	    put_sum(d->skb, port, sum, zeros) ||
	    nla_put(d->skb, ROCE_A_STATS_NOTE, ROCE_NOTE_LEN, port->cleared->note))
		return -1;

	nla_nest_end(d->skb, nest);
	return 0;
}

static noinline_for_stack int put_histogram(struct sk_buff *skb, struct roce_port *port,
					    unsigned int prio)
{
	const struct roce_delay_histogram *cleared = &port->delays->cleared[prio];
	struct roce_delay_histogram histogram;
	unsigned int i;

	spin_lock_bh(qdisc_lock(roce_qdisc(port)));
	histogram = port->delays->queues[prio];
	spin_unlock_bh(qdisc_lock(roce_qdisc(port)));
	if (nla_put(skb, ROCE_A_STATS_DELAY_TOTAL, sizeof(histogram), &histogram))
		return -1;

	histogram.sum_ns -= cleared->sum_ns;
	for (i = 0; i < ROCE_DELAY_BUCKETS; i++)
		histogram.packets[i] -= cleared->packets[i];
	return nla_put(skb, ROCE_A_STATS_DELAY, sizeof(histogram), &histogram);
}

int roce_stats_dump_queue(struct Qdisc *sch, unsigned int prio, struct gnet_dump *d)
{
	struct roce_port *port = qdisc_priv(sch);
	struct gnet_stats_queue qstats = {};
	u64 stat[ROCE_A_QSTAT_MAX + 1];
	struct nlattr *nest;

	read_queue(port, prio, stat);

	qstats.backlog = min_t(u64, stat[ROCE_A_QSTAT_BACKLOG_BYTES], U32_MAX);
	qstats.drops = stat[ROCE_A_QSTAT_DROPS];
	if (roce_copy_basic_stats(d, stat[ROCE_A_QSTAT_TX_BYTES],
				  stat[ROCE_A_QSTAT_TX_PACKETS]) < 0 ||
	    gnet_stats_copy_queue(d, NULL, &qstats, stat[ROCE_A_QSTAT_BACKLOG_PACKETS]) < 0)
		return -1;

	nest = nla_nest_start_noflag(d->skb, TCA_STATS_APP);
	if (!nest || put_views(d->skb, &queue_kinds, stat, port->cleared->queues[prio], ALL_ZEROS))
		return -1;
	if (port->config->port.value[ROCE_A_PORT_DELAY_HISTOGRAM] &&
	    put_histogram(d->skb, port, prio))
		return -1;

	nla_nest_end(d->skb, nest);
	return 0;
}

static void gather_switch(const struct roce_switch *sw, u64 *stat)
{
	stat[ROCE_A_SSTAT_PORTS] = sw->demand.ports;
	stat[ROCE_A_SSTAT_RESERVED_BYTES] = sw->demand.reserved_bytes;
	stat[ROCE_A_SSTAT_SHARED_BYTES] = roce_switch_buffer(sw) - sw->demand.reserved_bytes;
	stat[ROCE_A_SSTAT_SHARED_USED_BYTES] = atomic64_read(&sw->pool.used_bytes);
	stat[ROCE_A_SSTAT_SHARED_PEAK_BYTES] = READ_ONCE(sw->pool.peak_bytes);
	stat[ROCE_A_SSTAT_PATH_CHANGES] = atomic64_read(&sw->path_changes);
}

void roce_stats_clear_switch(struct roce_switch *sw)
{
	u64 stat[ROCE_A_SSTAT_MAX + 1] = {};
	unsigned int attr;

	gather_switch(sw, stat);
	for (attr = 0; attr <= ROCE_A_SSTAT_MAX; attr++)
		sw->cleared[attr] = total(&switch_kinds, attr, stat, sw->cleared);
	WRITE_ONCE(sw->pool.peak_bytes, stat[ROCE_A_SSTAT_SHARED_USED_BYTES]);
}

int roce_stats_dump_switch(struct sk_buff *skb, const struct roce_switch *sw)
{
	u64 stat[ROCE_A_SSTAT_MAX + 1] = {};

	gather_switch(sw, stat);
	return put_views(skb, &switch_kinds, stat, sw->cleared, ALL_ZEROS);
}
