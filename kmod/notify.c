// SPDX-License-Identifier: GPL-2.0
/*
 * The notification point. A marked packet causes a CNP at once, unless its flow
 * had one less than cnp-interval ago; then one CNP follows when the interval
 * is over, however many packets were marked in it.
 */

#include <linux/etherdevice.h>

#include "buffer.h"
#include "config.h"
#include "frame.h"
#include "host.h"
#include "trace.h"

void roce_notify_set(struct roce_host *host, const struct roce_config *cfg)
{
	u8 dscp = cfg->port.value[ROCE_A_PORT_CNP_DSCP];
	u8 prio = cfg->dscp_map[dscp];
	unsigned int pcp;

	host->notify.interval_ns = cfg->port.value[ROCE_A_PORT_CNP_INTERVAL];
	host->notify.dscp = dscp;
	host->notify.prio = prio;

	/* A switch that trusts PCP should choose the same queue. */
	host->notify.pcp = prio;
	for (pcp = 0; pcp < ROCE_PCPS && cfg->pcp_map[prio] != prio; pcp++)
		if (cfg->pcp_map[pcp] == prio)
			host->notify.pcp = pcp;
}

static struct sk_buff *build(const struct roce_host *host, const struct roce_flow *flow, u32 qpn)
{
	const struct roce_cnp cnp = {
		.link = &flow->rx.link,
		.src = &flow->key.local,
		.dst = &flow->key.remote,
		.qpn = qpn,
		.sport = flow->pairing.sport,
		.dscp = host->notify.dscp,
		.pcp = host->notify.pcp,
		.ipv6 = flow->key.version == 6,
	};
	struct sk_buff *skb;

	skb = roce_frame_alloc(roce_dev(host->port), roce_cnp_len(&cnp), GFP_ATOMIC);
	if (skb) {
		roce_cnp_build(&cnp, skb->data);
		skb->protocol = skb_eth_hdr(skb)->h_proto;
	}
	return skb;
}

/* A CNP that cannot be sent is not tried again: the next mark causes another. */
void roce_notify_send(struct roce_host *host, struct roce_flow *flow, u64 now)
{
	const struct roce_flow *source = roce_flow_source(flow);
	unsigned int prio = host->notify.prio, reason;
	struct roce_port *port = host->port;
	struct sk_buff *skb;

	if (!source)
		return;

	skb = build(host, flow, source->key.qpn);
	reason = skb ? roce_buffer_admit(port, skb, NULL, ROCE_CLASS_ROCE | prio) :
		       ROCE_A_QSTAT_DROPS_MEMORY;
	if (reason) {
		roce_count_drop(port, prio, reason, NULL);
		kfree_skb(skb);
		return;
	}

	roce_port_push(port, prio, skb);
	host->pacer.last_roce[prio] = skb;
	port->count[ROCE_A_PSTAT_CNP_SENT]++;
	flow->cnps++;
	trace_roce_cnp(roce_dev(port), true, &flow->key.remote, flow->key.version, source->key.qpn);
	flow->rx.quiet_ns = now + host->notify.interval_ns;
}

void roce_notify_marked(struct roce_host *host, struct roce_flow *flow, const struct sk_buff *skb,
			const struct roce_packet *pkt)
{
	struct roce_cnp_link *link = &flow->rx.link;
	u64 now;

	if (!roce_flow_source(flow)) {
		host->port->count[ROCE_A_PSTAT_CE_UNPAIRED]++;
		return;
	}
	if (roce_flow_is_timed(flow))
		return;

	memcpy(link->dst, eth_hdr(skb)->h_source, ETH_ALEN);
	memcpy(link->src, eth_hdr(skb)->h_dest, ETH_ALEN);
	memcpy(link->tags, pkt->tags, sizeof(link->tags));
	link->tag_count = pkt->tag_count;

	now = ktime_get_ns();
	if (now >= flow->rx.quiet_ns)
		roce_notify_send(host, flow, now);
	else
		roce_host_set_timer(host, flow, flow->rx.quiet_ns);
	roce_wake(&host->port->waker);
}
