// SPDX-License-Identifier: GPL-2.0
/* ROCE_CMD_FLOW_GET: the flows of a host port. */

#include <net/sock.h>

#include "control/genl.h"
#include "host/host.h"

static int put_u64(struct sk_buff *skb, int attr, u64 value)
{
	return nla_put_u64_64bit(skb, attr, value, ROCE_A_FLOW_PAD);
}

static int put_identity(struct sk_buff *skb, const struct roce_flow *flow)
{
	const struct roce_flow *source = roce_flow_source(flow);
	int addr_len = flow->key.version == 4 ? 4 : 16;

	return nla_put(skb, ROCE_A_FLOW_SRC, addr_len, &flow->key.local) ||
	       nla_put(skb, ROCE_A_FLOW_DST, addr_len, &flow->key.remote) ||
	       (source && nla_put_u32(skb, ROCE_A_FLOW_SRC_QPN, source->key.qpn)) ||
	       (source != flow && nla_put_u32(skb, ROCE_A_FLOW_DST_QPN, flow->key.qpn)) ||
	       nla_put_u32(skb, ROCE_A_FLOW_SERVICE, flow->key.service) ||
	       nla_put_u32(skb, ROCE_A_FLOW_QUEUE, flow->tx.prio);
}

static int put_feedback(struct sk_buff *skb, const struct roce_host *host,
			const struct roce_flow_tx *tx)
{
	return put_u64(skb, ROCE_A_FLOW_WINDOW, roce_cc_window(&host->cc, &tx->cc)) ||
	       put_u64(skb, ROCE_A_FLOW_IN_FLIGHT, roce_flight_bytes(&tx->feedback.flight)) ||
	       put_u64(skb, ROCE_A_FLOW_RTT, tx->feedback.flight.rtt_ns);
}

/* The sets of all algorithms begin alike, with their padding. */
static int put_fields(struct sk_buff *skb, enum roce_cc_kind cc, const u64 *fields)
{
	unsigned int attr = ROCE_A_DCQCN_FLOW_PAD + 1, last = roce_cc_algorithms[cc].max_field;
	struct nlattr *all, *own;

	if (last < attr)
		return 0;
	all = nla_nest_start(skb, ROCE_A_FLOW_CC);
	own = nla_nest_start(skb, cc);
	if (!all || !own)
		return -EMSGSIZE;
	for (; attr <= last; attr++)
		if (nla_put_u64_64bit(skb, attr, fields[attr], ROCE_A_DCQCN_FLOW_PAD))
			return -EMSGSIZE;
	nla_nest_end(skb, own);
	nla_nest_end(skb, all);
	return 0;
}

static int put_state(struct sk_buff *skb, const struct roce_host *host,
		     const struct roce_flow *flow, u64 now)
{
	u64 bps = roce_cc_rate(&host->cc, &flow->tx.cc);
	const struct roce_flow *peer = flow->pairing.peer;
	struct roce_cc_report report = { .bps = bps, .target_bps = bps };

	if (host->cc.ops && host->cc.ops->report)
		host->cc.ops->report(&host->cc, &flow->tx.cc, now, &report);
	return put_u64(skb, ROCE_A_FLOW_RATE, report.bps) ||
	       put_u64(skb, ROCE_A_FLOW_TARGET, report.target_bps) ||
	       nla_put_u32(skb, ROCE_A_FLOW_ALPHA, report.alpha) ||
	       put_u64(skb, ROCE_A_FLOW_TX_PACKETS, flow->tx.packets) ||
	       put_u64(skb, ROCE_A_FLOW_TX_BYTES, flow->tx.bytes) ||
	       put_u64(skb, ROCE_A_FLOW_BACKLOG_BYTES, flow->tx.backlog_bytes) ||
	       put_u64(skb, ROCE_A_FLOW_CNP_RECEIVED, flow->cnps) ||
	       put_u64(skb, ROCE_A_FLOW_CNP_SENT, peer ? peer->cnps : 0) ||
	       (host->feedback.flags && put_feedback(skb, host, &flow->tx)) ||
	       put_fields(skb, host->port->config->port.value[ROCE_A_PORT_CC], report.fields);
}

/* cb->args[0] is the port's ifindex and cb->args[1] the next flow's index. */
static void put_flows(struct sk_buff *skb, struct netlink_callback *cb, struct roce_host *host)
{
	u64 now = ktime_get_ns();
	struct roce_flow *flow;
	unsigned long index;

	xa_for_each_start(&host->table.sides[ROCE_TX].flows, index, flow, cb->args[1]) {
		void *header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
					   &roce_genl_family, NLM_F_MULTI, ROCE_CMD_FLOW_GET);

		if (!header || nla_put_u32(skb, ROCE_A_FLOW_IFINDEX, cb->args[0]) ||
		    put_identity(skb, flow) || put_state(skb, host, flow, now)) {
			genlmsg_cancel(skb, header);
			return;
		}
		genlmsg_end(skb, header);
		cb->args[1] = index + 1;
	}
}

int roce_flow_dump_start(struct netlink_callback *cb)
{
	/* Where a dump's parsed attributes are kept differs between kernels. */
	struct nlattr *ifindex = nlmsg_find_attr(cb->nlh, GENL_HDRLEN, ROCE_A_FLOW_IFINDEX);

	if (!ifindex) {
		NL_SET_ERR_MSG(cb->extack, "flows are listed for one port; give its ifindex");
		return -EINVAL;
	}
	cb->args[0] = nla_get_u32(ifindex);
	return 0;
}

int roce_flow_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct roce_port *port;

	rtnl_lock();
	port = roce_port_by_index(sock_net(cb->skb->sk), cb->args[0]);
	if (port && port->host) {
		spin_lock_bh(qdisc_lock(roce_qdisc(port)));
		put_flows(skb, cb, port->host);
		spin_unlock_bh(qdisc_lock(roce_qdisc(port)));
	}
	rtnl_unlock();

	return port ? skb->len : -ENODEV;
}
