/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_HOST_H
#define ROCE_HOST_H

#include "host/flow.h"
#include "port/port.h"

#define ROCE_PAIR_BUCKETS	256

/* What makes a port a NIC. All of it is under the root lock. */
struct roce_host {
	struct roce_port *port;
	struct roce_cc cc;
	u8 stamp_dscp;
	bool stamp_ect;
	bool obeys_sfc;
	bool paces;				/* for congestion control, or for that */
	struct timerqueue_head timers;		/* flows that wait to send, or to answer */
	struct roce_flow_table table;

	struct {
		struct list_head ready[ROCE_QUEUES];	/* flows whose next packet is due */
		/* These two point into each queue's own FIFO. */
		struct sk_buff *last_data[ROCE_QUEUES];	/* RoCE that is not paced or urgent */
		struct sk_buff *barrier[ROCE_QUEUES];	/* flows wait until this has left */
		u8 fifo_turn;				/* mask of queues */
	} rp;

	struct {
		u64 interval_ns;
		u8 dscp, pcp, prio;
	} np;

	struct {
		u8 flags;			/* of its trailers; 0 if it asks for no feedback */
		u64 timeout_ns;
		u32 icrc_key, icrc_change;	/* of the last packet's IP version and length */
	} feedback;

	struct {
		u8 dscp;			/* 0 for the data's own */
		u8 pcp[ROCE_DSCPS];
	} echo;

	struct {
		bool nacks;
		bool seen;			/* so incoming flows are worth following */
	} trim;

	struct {
		u16 sport_mask;
		u32 seed;
		struct hlist_head waiting[ROCE_PAIR_BUCKETS];
	} pair;
};

/* host.c */
struct roce_host *roce_host_create(struct roce_port *port);
void roce_host_set(struct roce_host *host, const struct roce_config *cfg);
void roce_host_flush(struct roce_host *host);
void roce_host_destroy(struct roce_host *host);
unsigned int roce_host_receive(struct roce_port *port, struct sk_buff *skb);
void roce_host_stamp(struct roce_host *host, struct sk_buff *skb, struct roce_packet *pkt);
bool roce_host_enqueue(struct roce_host *host, struct sk_buff *skb, const struct roce_packet *pkt,
		       unsigned int prio);
void roce_host_run(struct roce_host *host, u64 now);

/* qp_pair.c */
void roce_pair_observe(struct roce_host *host, struct roce_flow *flow,
		       const struct roce_packet *pkt);
void roce_pair_forget(struct roce_flow *flow);

/* feedback.c */
void roce_feedback_set(struct roce_host *host, const struct roce_config *cfg);
void roce_feedback_add_trailer(struct roce_host *host, struct sk_buff *skb,
			       struct roce_packet *pkt);
void roce_feedback_sent(struct roce_host *host, struct roce_flow *flow, struct sk_buff *skb,
			u64 now);
u64 roce_feedback_wait(struct roce_host *host, struct roce_flow *flow, u64 now);
bool roce_feedback_receive(struct roce_host *host, const struct sk_buff *skb,
			   const struct roce_packet *pkt);

/* feedback_echo.c */
void roce_echo_set(struct roce_host *host, const struct roce_config *cfg);
bool roce_echo(struct roce_host *host, struct roce_flow *flow, const struct sk_buff *skb,
	       const struct roce_packet *pkt);
void roce_echo_flush(struct roce_host *host, struct roce_flow *flow, u64 now);

/* trim_nack.c */
void roce_trim_begin(struct roce_host *host, const struct roce_packet *pkt);
void roce_trim_observe(struct roce_host *host, struct roce_flow *flow, const struct sk_buff *skb,
		       const struct roce_packet *pkt);

/* notification_point.c */
void roce_np_set(struct roce_host *host, const struct roce_config *cfg);
void roce_np_marked(struct roce_host *host, struct roce_flow *flow, const struct sk_buff *skb,
		    const struct roce_packet *pkt);
void roce_np_send(struct roce_host *host, struct roce_flow *flow, u64 now);

/* reaction_point.c */
bool roce_rp_enqueue(struct roce_host *host, struct roce_flow *flow, struct sk_buff *skb,
		     enum roce_op op, unsigned int prio);
void roce_rp_bypass(struct roce_host *host, struct sk_buff *skb, enum roce_op op,
		    unsigned int prio);
struct sk_buff *roce_rp_dequeue(struct roce_host *host, unsigned int prio, u64 now);
void roce_rp_schedule(struct roce_host *host, struct roce_flow *flow, u64 now);
void roce_rp_reconsider(struct roce_host *host, struct roce_flow *flow, u64 old_bps, u64 now);
bool roce_rp_notified(struct roce_host *host, const struct roce_packet *cnp);
bool roce_rp_pause(struct roce_host *host, const struct roce_packet *message);
void roce_rp_unpace(struct roce_host *host, u8 queues);
void roce_rp_start(struct roce_host *host);

static inline void roce_host_set_timer(struct roce_host *host, struct roce_flow *flow, u64 when)
{
	flow->timer.expires = when;
	timerqueue_add(&host->timers, &flow->timer);
}

/* Under a bridge or a macvlan our address is another, but then this host answers the flow. */
static inline bool roce_is_for_host(const struct roce_flow *flow, const struct sk_buff *skb)
{
	return skb->pkt_type == PACKET_HOST ||
	       (skb->pkt_type == PACKET_OTHERHOST && flow && flow->pairing.peer);
}

static inline u64 roce_host_deadline(struct roce_host *host)
{
	const struct timerqueue_node *first = timerqueue_getnext(&host->timers);

	return first ? first->expires : ROCE_NEVER;
}

#endif /* ROCE_HOST_H */
