// SPDX-License-Identifier: GPL-2.0
/* The rules for one port by itself: its settings, and then what its counters have seen. */

#include <inttypes.h>
#include <string.h>

#include "check/check.h"
#include "lib/base/ethernet.h"

#define DATA_DSCP 26
#define DATA_QUEUE 3

#define size_text(bytes) (unit_rounded(UNIT_SIZE, bytes).text)

/* Whether it is a lossless queue to which something is mapped. */
static bool carries_data(const struct link *link, unsigned int queue)
{
	return is_lossless(link, queue) && is_mapped(link, queue);
}

/* The first queue of which @holds is true, or -1. */
static int first_queue(const struct link *link, bool (*holds)(const struct link *, unsigned int))
{
	for (int i = 0; i < ROCE_QUEUES; i++)
		if (holds(link, i))
			return i;
	return -1;
}

static unsigned int data_dscp(const struct link *link)
{
	const uint8_t *map = link->port->settings.dscp_map;
	unsigned int dscp = DATA_DSCP;

	for (unsigned int i = 1; i < ROCE_DSCPS && !is_lossless(link, map[dscp]); i++)
		dscp = i;
	return dscp;
}

static void check_classification(struct checker *checker, const struct link *link)
{
	unsigned int stamp = port_setting(link->port, ROCE_A_PORT_STAMP_DSCP);
	unsigned int stamp_queue = link->port->settings.dscp_map[stamp % ROCE_DSCPS];
	int lossless = first_queue(link, is_lossless);

	if (lossless < 0)
		report(checker, FAULT, KIND(NO_PFC), link,
		       fix_port(link, "queue %d %spfc on", DATA_QUEUE,
				port_is_host(link->port) ? "" : "wred ecn "),
		       "no queue has PFC, so RoCE is dropped when it congests");
	else if (first_queue(link, carries_data) < 0)
		report(checker, FAULT, KIND(UNMAPPED), link,
		       trusts_dscp(link) ? fix_port(link, "dscp-map %d:%d", DATA_DSCP, lossless) :
					   fix_port(link, "pcp-map %d:%d", lossless, lossless),
		       "nothing is mapped to the lossless queue %d", lossless);
	else if (stamp && trusts_dscp(link) && !is_lossless(link, stamp_queue))
		report(checker, FAULT, KIND(UNMAPPED), link,
		       fix_port(link, "stamp-dscp %u", data_dscp(link)),
		       "it stamps RoCE with DSCP %u, which it maps to the lossy queue %u", stamp,
		       stamp_queue);
}

static void check_dynamic_order(struct checker *checker, const struct link *link, unsigned int i)
{
	uint64_t max = queue_setting(link->port, i, ROCE_A_QUEUE_WRED_MAX);
	const uint64_t *counters = link->netns->state.counters.value;

	if (link_xoff(link, i) > max)
		return;

	/* With alpha 1 it pauses at half of the shared buffer. */
	report_queues(
		checker, FAULT, KIND(ORDER), link, BIT(i),
		counters[ROCE_A_SSTAT_SHARED_BYTES] / 2 > max &&
				queue_setting(link->port, i, ROCE_A_QUEUE_ALPHA) < ROCE_SHARE_ONE ?
			fix_port(link, "queue %u alpha 1", i) :
			fix_rocectl(link, "switch set buffer %" PRIu64 "mb",
				    ((counters[ROCE_A_SSTAT_RESERVED_BYTES] + 3 * max) >> 20) + 1),
		"queue %u pauses at %s or sooner, by its alpha, which is before ECN marks all at %s",
		i, size_text(link_xoff(link, i)), size_text(max));
}

static void check_ecn(struct checker *checker, const struct link *link, unsigned int i)
{
	const uint64_t *value = link->port->settings.queues[i].value;
	uint64_t min = value[ROCE_A_QUEUE_WRED_MIN], max = value[ROCE_A_QUEUE_WRED_MAX];

	if (value[ROCE_A_QUEUE_WRED] != ROCE_WRED_ECN)
		report_queues(checker, FAULT, KIND(NO_ECN), link, BIT(i),
			      fix_port(link, "%squeue %u wred ecn",
				       max >= link_xoff(link, i) || value[ROCE_A_QUEUE_XON] >= min ?
					       "order any " :
					       "",
				       i),
			      "queue %u marks nothing, so only pauses slow its senders", i);
	else if (value[ROCE_A_QUEUE_ALPHA])
		check_dynamic_order(checker, link, i);
	else if (max >= value[ROCE_A_QUEUE_XOFF])
		report_queues(checker, FAULT, KIND(ORDER), link, BIT(i),
			      fix_port(link, "queue %u xoff %s", i,
				       unit_exact(UNIT_SIZE, max + max / 5 + 1).text),
			      "queue %u pauses at %s, before ECN marks all at %s", i,
			      size_text(value[ROCE_A_QUEUE_XOFF]), size_text(max));
	else if (min && value[ROCE_A_QUEUE_XON] >= min)
		report_queues(checker, WARNING, KIND(ORDER), link, BIT(i),
			      fix_port(link, "queue %u xon %s", i,
				       unit_exact(UNIT_SIZE, min * 2 / 3).text),
			      "queue %u resumes at %s, where ECN, from %s on, still marks", i,
			      size_text(value[ROCE_A_QUEUE_XON]), size_text(min));
}

static uint64_t headroom_needed(const struct link *link)
{
	return headroom_for(port_setting(link->port, ROCE_A_PORT_RATE), link->delay_ns, link->mtu);
}

static void check_headroom(struct checker *checker, const struct link *link, unsigned int i)
{
	uint64_t headroom = queue_setting(link->port, i, ROCE_A_QUEUE_HEADROOM);
	uint64_t drops = link_count(link, i, ROCE_A_QSTAT_INGRESS_HEADROOM_DROPS);

	if (drops && link->port->settings.queues[i].explicit & BIT(ROCE_A_QUEUE_HEADROOM))
		report_queues(checker, FAULT, KIND(HEADROOM), link, BIT(i),
			      fix_then_clear(link, fix_port(link, "queue %u headroom auto", i)),
			      "queue %u ran out of its %s of headroom, and %" PRIu64
			      " packets were dropped",
			      i, size_text(headroom), drops);
	else if (drops)
		report_queues(
			checker, FAULT, KIND(NOT_OBEYED), link, BIT(i),
			fix_then_clear(link, fix_rocectl(link, "probe dev %s", dev_word(link))),
			"the neighbour does not obey the pauses of queue %u: it overran %s of headroom, and %" PRIu64
			" packets were dropped",
			i, size_text(headroom), drops);
	else if (headroom < headroom_needed(link))
		report_queues(
			checker, FAULT, KIND(HEADROOM), link, BIT(i),
			fix_port(link, "queue %u headroom auto", i),
			"queue %u has %s of headroom, but at MTU %u and %s, %s can arrive after a pause",
			i, size_text(headroom), link->mtu,
			unit_exact(UNIT_RATE, port_setting(link->port, ROCE_A_PORT_RATE)).text,
			size_text(headroom_needed(link)));
}

static void check_cnp_queue(struct checker *checker, const struct link *link, unsigned int dscp)
{
	unsigned int queue = link->port->settings.dscp_map[dscp % ROCE_DSCPS];
	unsigned int spare = ROCE_QUEUES - 1;

	while (spare > 1 && is_lossless(link, spare))
		spare--;

	if (!trusts_dscp(link))
		return;
	if (!queue || is_lossless(link, queue))
		report_queues(checker, FAULT, KIND(CNP_PRIORITY), link, BIT(queue),
			      fix_port(link, "dscp-map %u:%u queue %u strict", dscp, spare, spare),
			      "CNPs (DSCP %u) go to queue %u, where they wait behind %s", dscp,
			      queue,
			      queue ? "the data that they should slow" : "all other traffic");
	else if (!queue_setting(link->port, queue, ROCE_A_QUEUE_STRICT))
		report_queues(checker, WARNING, KIND(CNP_PRIORITY), link, BIT(queue),
			      fix_port(link, "queue %u strict", queue),
			      "CNPs (DSCP %u) go to queue %u, which is not strict", dscp, queue);
}

/* A switch has to serve its fabric's CNPs, and its own SFC. */
static void check_cnps(struct checker *checker, const struct link *link)
{
	const uint64_t *of_switch = link->netns->state.settings.value;
	uint64_t dscps =
		is_switch_port(link) ? fabric_cnp_dscps(checker, link) : cnp_dscp_mask(link);

	if (is_switch_port(link) && of_switch[ROCE_A_SWITCH_SFC])
		dscps |= BIT(of_switch[ROCE_A_SWITCH_SFC_DSCP] % ROCE_DSCPS);
	for (; dscps; dscps &= dscps - 1)
		check_cnp_queue(checker, link, __builtin_ctzll(dscps));
}

static void check_host(struct checker *checker, const struct link *link)
{
	uint64_t overflows = link->port->counters.value[ROCE_A_PSTAT_FLOW_OVERFLOWS];

	if (port_setting(link->port, ROCE_A_PORT_CC) == ROCE_CC_NONE)
		report(checker, WARNING, KIND(NO_CC), link, fix_port(link, "cc dcqcn"),
		       "it neither sends nor obeys CNPs, so only pauses slow it");
	else if (!port_setting(link->port, ROCE_A_PORT_STAMP_ECT))
		report(checker, WARNING, KIND(NO_ECT), link, fix_port(link, "stamp-ect on"),
		       "Soft-RoCE sets no ECT by itself, and no switch marks a packet without it");
	if (overflows)
		report(checker, WARNING, KIND(FLOW_LIMIT), link,
		       fix_then_clear(link, fix_port(link, "flow-limit 65536")),
		       "%" PRIu64 " packets found the flow table full, and were not paced",
		       overflows);
}

static void check_feedback(struct checker *checker, const struct link *link)
{
	uint64_t silent = link->port->counters.value[ROCE_A_PSTAT_FEEDBACK_SILENT];
	uint64_t unfit = link->port->counters.value[ROCE_A_PSTAT_FEEDBACK_UNFIT];

	if (is_switch_port(link) && demands_on(checker, link)->has_hpcc &&
	    !port_setting(link->port, ROCE_A_PORT_TELEMETRY))
		report(checker, FAULT, KIND(NO_TELEMETRY), link, fix_port(link, "telemetry on"),
		       "a host of this fabric has \"cc hpcc\", which cannot see this port's load");
	if (silent)
		report(checker, WARNING, KIND(NO_FEEDBACK), link, fix_then_clear(link, NULL),
		       "%" PRIu64
		       " flow%s got no feedback, and so went at the line rate; first give the receivers host ports",
		       silent, plural(silent));
	else if (unfit)
		report(checker, WARNING, KIND(NO_FEEDBACK), link, fix_then_clear(link, NULL),
		       "%" PRIu64
		       " packet%s could not ask for feedback; first raise the MTU by 48, or end their UDP checksums",
		       unfit, plural(unfit));
}

static bool can_be_stopped(const struct link *link, unsigned int queue)
{
	return is_lossless(link, queue) || port_setting(link->port, ROCE_A_PORT_PFC_ASYMMETRIC);
}

/* Each queue has its own action, which is the port's unless it was set. */
static void check_watchdog(struct checker *checker, const struct link *link)
{
	uint64_t pause_ns =
		LONGEST_PAUSE_BITS * SECOND_NS / port_setting(link->port, ROCE_A_PORT_RATE);
	uint64_t detect_ns = port_setting(link->port, ROCE_A_PORT_WATCHDOG_DETECT);
	unsigned int watched = 0, off_with_port = 0;

	for (unsigned int i = 0; i < ROCE_QUEUES; i++) {
		if (!can_be_stopped(link, i))
			continue;
		if (queue_setting(link->port, i, ROCE_A_QUEUE_PFC_WATCHDOG) != ROCE_WATCHDOG_OFF)
			watched |= BIT(i);
		else if (!(link->port->settings.queues[i].explicit &
			   BIT(ROCE_A_QUEUE_PFC_WATCHDOG)))
			off_with_port |= BIT(i);
		else
			report_queues(
				checker, FAULT, KIND(NO_WATCHDOG), link, BIT(i),
				fix_port(link, "queue %u pfc-watchdog %s", i,
					 port_setting(link->port, ROCE_A_PORT_WATCHDOG) ==
							 ROCE_WATCHDOG_OFF ?
						 "drop" :
						 "default"),
				"the watchdog of queue %u is off, so a pause storm or a deadlock there would last for ever",
				i);
	}

	if (off_with_port)
		report_queues(
			checker, FAULT, KIND(NO_WATCHDOG), link, off_with_port,
			fix_port(link, "watchdog drop"),
			"the watchdog is off, so a pause storm or a deadlock would last for ever");
	if (watched && detect_ns < pause_ns)
		report(checker, WARNING, KIND(WATCHDOG_TIME), link,
		       fix_port(link, "watchdog-detect default watchdog-restore default"),
		       "one pause can last %s at this rate, and the watchdog takes %s for a storm",
		       unit_rounded(UNIT_TIME, pause_ns).text,
		       unit_rounded(UNIT_TIME, detect_ns).text);
}

/* Only the neighbour can change what it sends. */
static void check_global_pauses(struct checker *checker, const struct link *link)
{
	uint64_t frames = link->port->counters.value[ROCE_A_PSTAT_GLOBAL_PAUSES];

	if (frames)
		report(checker, FAULT, KIND(GLOBAL_PAUSE), link, fix_then_clear(link, NULL),
		       "the neighbour has sent %" PRIu64
		       " 802.3x pause frame%s, which a port ignores; first give the neighbour PFC instead (on Linux, \"ethtool -A DEV rx off tx off\" and \"dcb pfc set\")",
		       frames, plural(frames));
}

static bool has_only_switch_ports(const struct netns *netns)
{
	return netns->state.counters.value[ROCE_A_SSTAT_PORTS] == netns->ports.count;
}

/* A switch classifies and charges a packet where it comes in, so all its ports need the change. */
static char *fix_lossy(const struct checker *checker, const struct link *link, unsigned int queue)
{
	const struct link *tunnel = demands_on(checker, link)->lossy_tunnel;
	int lossless = first_queue(link, carries_data);

	if (tunnel && link->port->settings.dscp_map[tunnel->tunnel.dscp] == queue)
		return fix_inherit(tunnel);
	if ((queue || lossless < 0) && has_only_switch_ports(link->netns))
		return fix_rocectl(link, "port set dev '*' queue %u wred ecn pfc on", queue);
	if (queue || lossless < 0)
		return fix_port(link, "queue %u %spfc on", queue,
				is_switch_port(link) ? "wred ecn " : "");
	if (!trusts_dscp(link))
		return fix_rocectl(link, "port set dev '*' pcp-map 0:%d", lossless);
	if (port_is_host(link->port) && !port_setting(link->port, ROCE_A_PORT_STAMP_DSCP))
		return fix_port(link, "stamp-dscp default");
	return fix_rocectl(link, "port set dev '*' dscp-map 0:%d", lossless);
}

/* A higher limit for the queue is no help if the whole machine's was reached. */
static char *fix_drops(const struct link *link, unsigned int queue)
{
	if (link_count(link, queue, ROCE_A_QSTAT_DROPS_MEMORY) &&
	    module_memory_bytes("peak") > module_memory_bytes("limit") / 8 * 7)
		return fix_memory_limit();
	return fix_port(link, "queue %u limit 1gb", queue);
}

static void check_counters(struct checker *checker, const struct link *link, unsigned int i)
{
	uint64_t lossy = link_count(link, i, ROCE_A_QSTAT_ROCE_LOSSY_PACKETS);
	uint64_t storms = link_count(link, i, ROCE_A_QSTAT_WATCHDOG_STORMS);
	uint64_t drops = link_count(link, i, ROCE_A_QSTAT_DROPS_LIMIT) +
			 link_count(link, i, ROCE_A_QSTAT_DROPS_BUFFER) +
			 link_count(link, i, ROCE_A_QSTAT_DROPS_MEMORY);

	if (lossy && !is_lossless(link, i))
		report_queues(checker, FAULT, KIND(ROCE_LOSSY), link, BIT(i),
			      fix_then_clear(link, fix_lossy(checker, link, i)),
			      "%" PRIu64 " RoCE packets went through the lossy queue %u%s", lossy,
			      i, i ? "" : "; one direction of a connection may be using DSCP 0");
	if (drops && is_lossless(link, i))
		report_queues(checker, FAULT, KIND(LOSSLESS_DROPS), link, BIT(i),
			      fix_then_clear(link, fix_drops(link, i)),
			      "the lossless queue %u dropped %" PRIu64
			      " packets that no pause could hold back",
			      i, drops);

	if (link_count(link, i, ROCE_A_QSTAT_STORM))
		report_queues(checker, FAULT, KIND(STORM), link, BIT(i), fix_rocectl(link, "why"),
			      "queue %u is in a pause storm; its source has to be stopped", i);
	else if (storms)
		report_queues(checker, WARNING, KIND(STORM), link, BIT(i),
			      fix_rocectl(link, "stats clear dev %s", dev_word(link)),
			      "queue %u has been through %" PRIu64 " pause storm%s", i, storms,
			      plural(storms));
}

void check_port(struct checker *checker, const struct link *link)
{
	check_classification(checker, link);
	check_cnps(checker, link);
	check_watchdog(checker, link);
	check_global_pauses(checker, link);
	check_control_queue(checker, link);
	check_credits(checker, link);
	check_feedback(checker, link);
	if (port_is_host(link->port))
		check_host(checker, link);

	for (unsigned int i = 0; i < ROCE_QUEUES; i++) {
		if (is_switch_port(link) && has_pfc(link, i) && carries_data(link, i)) {
			check_ecn(checker, link, i);
			check_headroom(checker, link, i);
		}
		check_counters(checker, link, i);
	}
}
