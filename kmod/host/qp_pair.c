// SPDX-License-Identifier: GPL-2.0
/*
 * Learning from the wire which two flows are one RC connection.
 *
 * A packet names only the queue pair that it goes to, but a CNP must name the
 * one that it came from. The two directions of a connection have the same
 * addresses and UDP source port, and a response echoes a request's PSN. The
 * port has only 14 bits of entropy, so the PSN always has to agree as well; if
 * two flows fit, neither is paired until their PSNs have drifted apart.
 *
 * Older Soft-RoCE, such as that of Linux 5.10, gives each direction a port of its own: a hash
 * of the queue pair that sends. Each direction names the other's sender, so that fits as well.
 *
 * A PSN that does not follow the last one is a go-back-N, a gap or a new connection.
 * Only the next response can tell which, so the flow keeps its rate unless that
 * comes from another queue pair.
 */

#include <linux/hash.h>
#include <linux/jhash.h>

#include "host/host.h"

#define PSN_MASK	GENMASK(23, 0)

/* The most PSNs that can be outstanding: half of all. */
#define MAX_SPAN	BIT(23)

/* Of those that have been answered, this many may still be sent or answered again. */
#define ANSWERED_SPAN	BIT(16)

/* How far a request may be ahead of the last and still follow it. A READ uses up many PSNs. */
#define MAX_STEP	BIT(12)
#define MAX_READ_STEP	BIT(22)

/* The work that one response may cause. Active flows are at the front. */
#define MAX_PROBES	64

static u16 old_rxe_sport(const struct roce_host *host, const struct roce_flow *reverse)
{
	return (0xc000 + (reverse->key.qpn * GOLDEN_RATIO_32 >> 18)) & host->pair.sport_mask;
}

static struct hlist_head *bucket(struct roce_host *host, const struct roce_flow *flow, u16 sport,
				 enum roce_direction direction)
{
	u32 hash = jhash2(flow->key.remote.words, ARRAY_SIZE(flow->key.remote.words),
			  host->pair.seed + (sport << 1 | direction));

	return &host->pair.waiting[hash % ROCE_PAIR_BUCKETS];
}

static bool has_requested(const struct roce_flow *flow, u32 psn)
{
	return ((flow->pairing.psn - psn) & PSN_MASK) < flow->pairing.span;
}

void roce_pair_forget(struct roce_flow *flow)
{
	if (flow->pairing.peer)
		flow->pairing.peer->pairing.peer = NULL;
	flow->pairing.peer = NULL;
	hlist_del_init(&flow->pairing.waiting);
}

/* The queue pair's number now belongs to another connection. */
static void restart(struct roce_flow *flow)
{
	roce_pair_forget(flow);
	if (flow->key.direction == ROCE_TX && flow->key.service == ROCE_SERVICE_RC) {
		flow->tx.cc = (struct roce_cc_flow){};
		flow->tx.feedback.started = false;
	}
}

static void observe_request(struct roce_host *host, struct roce_flow *flow,
			    const struct roce_packet *pkt)
{
	struct roce_flow_pairing *pairing = &flow->pairing;
	u32 step = (pkt->psn - pairing->psn) & PSN_MASK;
	bool follows = pairing->span && step <= (pairing->reads ? MAX_READ_STEP : MAX_STEP);

	if (follows) {
		pairing->span = min_t(u32, pairing->span + step, MAX_SPAN);
		pairing->psn = pkt->psn;
	} else if (!has_requested(flow, pkt->psn)) {
		/* Better no CNP for a round trip than one to the wrong queue pair. */
		if (flow->key.direction == ROCE_RX)
			roce_pair_forget(flow);
		pairing->span = 1;
		pairing->psn = pkt->psn;
		pairing->reads = false;
	}
	pairing->reads |= pkt->op == ROCE_OP_READ;

	if (!pairing->peer || !follows) {
		hlist_del_init(&pairing->waiting);
		hlist_add_head(&pairing->waiting,
			       bucket(host, flow, pairing->sport, flow->key.direction));
	}
}

static bool sports_agree(const struct roce_host *host, const struct roce_flow *a,
			 const struct roce_flow *b)
{
	return a->pairing.sport == b->pairing.sport ||
	       (a->pairing.sport == old_rxe_sport(host, b) &&
		b->pairing.sport == old_rxe_sport(host, a));
}

static bool is_reverse(const struct roce_host *host, const struct roce_flow *a,
		       const struct roce_flow *b)
{
	return sports_agree(host, a, b) && a->key.direction != b->key.direction &&
	       a->key.version == b->key.version &&
	       !memcmp(&a->key.local, &b->key.local, sizeof(a->key.local)) &&
	       !memcmp(&a->key.remote, &b->key.remote, sizeof(a->key.remote));
}

/* The shorter a flow's span, the less often another connection's answers fit it. */
static void confirm(struct roce_flow *requester, u32 psn)
{
	struct roce_flow_pairing *pairing = &requester->pairing;

	pairing->span = min_t(u32, pairing->span,
			      ((pairing->psn - psn) & PSN_MASK) + ANSWERED_SPAN);
	hlist_del_init(&pairing->waiting);
}

/* The flows that a response may answer, and those of them that have requested its PSN. */
struct search {
	unsigned int candidates, matches;
	struct roce_flow *match;
};

static void search_sport(struct roce_host *host, const struct roce_flow *flow, u16 sport, u32 psn,
			 struct search *found)
{
	struct hlist_head *waiting = bucket(host, flow, sport, !flow->key.direction);
	unsigned int probes = 0;
	struct roce_flow *other;

	hlist_for_each_entry(other, waiting, pairing.waiting) {
		if (++probes > MAX_PROBES)
			break;
		if (other->pairing.sport != sport || !is_reverse(host, flow, other))
			continue;
		found->candidates++;
		if (has_requested(other, psn)) {
			found->matches++;
			found->match = other;
		}
	}
}

static void observe_response(struct roce_host *host, struct roce_flow *flow, u32 psn)
{
	struct search found = {};
	struct roce_flow *match;

	if (flow->pairing.peer && has_requested(flow->pairing.peer, psn)) {
		confirm(flow->pairing.peer, psn);
		return;
	}

	search_sport(host, flow, flow->pairing.sport, psn, &found);
	if (old_rxe_sport(host, flow) != flow->pairing.sport)
		search_sport(host, flow, old_rxe_sport(host, flow), psn, &found);

	if (found.matches > 1)
		host->port->count[ROCE_A_PSTAT_PAIR_AMBIGUOUS]++;
	if (found.matches != 1)
		return;
	if (found.candidates > 1)
		host->port->count[ROCE_A_PSTAT_PAIR_COLLISIONS]++;

	match = found.match;
	if (match->pairing.peer)
		restart(match);
	roce_pair_forget(flow);
	roce_pair_forget(match);
	flow->pairing.peer = match;
	match->pairing.peer = flow;
	confirm(match, psn);
}

void roce_pair_observe(struct roce_host *host, struct roce_flow *flow,
		       const struct roce_packet *pkt)
{
	u16 sport = pkt->sport & host->pair.sport_mask;

	if (flow->pairing.sport != sport) {
		restart(flow);
		flow->pairing = (struct roce_flow_pairing){ .sport = sport };
	}

	if (pkt->op == ROCE_OP_REQUEST || pkt->op == ROCE_OP_READ)
		observe_request(host, flow, pkt);
	else if (pkt->op == ROCE_OP_ACK || pkt->op == ROCE_OP_REPLY)
		observe_response(host, flow, pkt->psn);
}
