// SPDX-License-Identifier: GPL-2.0
/*
 * The notification point. A marked packet causes a CNP at once, unless its flow
 * had one less than cnp-interval ago; then one CNP follows when the interval
 * is over, however many packets were marked in it.
 */

#include <linux/if_ether.h>

#include "config/config.h"
#include "host/host.h"
#include "lib/cnp.h"
#include "os/trace.h"
#include "port/buffer.h"
#include "port/frame.h"

void roce_np_set(struct roce_host *host, const struct roce_config *cfg)
{
	u8 dscp = cfg->port.value[ROCE_A_PORT_CNP_DSCP];

	host->np.interval_ns = cfg->port.value[ROCE_A_PORT_CNP_INTERVAL];
	host->np.dscp = dscp;
	host->np.prio = cfg->dscp_map[dscp];
	host->np.pcp = roce_config_pcp(cfg, dscp);
}

static struct sk_buff *build(const struct roce_host *host, const struct roce_flow *flow, u32 qpn)
{
	const struct roce_datagram cnp = {
		.link = &flow->rx.link,
		.src = &flow->key.local,
		.dst = &flow->key.remote,
		.sport = flow->pairing.sport,
		.dscp = host->np.dscp,
		.pcp = host->np.pcp,
		.ipv6 = flow->key.version == 6,
	};
	struct sk_buff *skb;

	skb = roce_frame_alloc(roce_dev(host->port), roce_cnp_len(&cnp), GFP_ATOMIC);
	if (skb) {
		roce_cnp_build(&cnp, qpn, skb->data);
		skb->protocol = skb_eth_hdr(skb)->h_proto;
	}
	return skb;
}

/* A CNP that cannot be sent is not tried again: the next mark causes another. */
void roce_np_send(struct roce_host *host, struct roce_flow *flow, u64 now)
{
	const struct roce_flow *source = roce_flow_source(flow);
	unsigned int prio = host->np.prio;
	struct roce_port *port = host->port;
	struct sk_buff *skb;

	if (!source)
		return;

	skb = build(host, flow, source->key.qpn);
	if (!roce_buffer_push_own(port, skb, prio))
		return;

	roce_rp_bypass(host, skb, ROCE_OP_CNP, prio);
	port->count[ROCE_A_PSTAT_CNP_SENT]++;
	flow->cnps++;
	trace_roce_cnp(roce_dev(port), true, &flow->key.remote, flow->key.version, source->key.qpn);
	flow->rx.quiet_ns = now + host->np.interval_ns;
}

void roce_np_marked(struct roce_host *host, struct roce_flow *flow, const struct sk_buff *skb,
		    const struct roce_packet *pkt)
{
	u64 now;

	if (!roce_flow_source(flow)) {
		host->port->count[ROCE_A_PSTAT_CE_UNPAIRED]++;
		return;
	}
	if (roce_flow_is_timed(flow))
		return;

	roce_reply_header_set(&flow->rx.link, skb_mac_header(skb), pkt);
	now = ktime_get_ns();
	if (now >= flow->rx.quiet_ns)
		roce_np_send(host, flow, now);
	else
		roce_host_set_timer(host, flow, flow->rx.quiet_ns);
	roce_wake(&host->port->wakeup);
}
