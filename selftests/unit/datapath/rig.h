/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_RIG_H
#define ROCE_RIG_H

/*
 * The modules on the shim: hosts round one switch, with a record of the frames on their links.
 * Host N has the address N. Each rig is made of new devices, and leaves the earlier ones idle.
 */

#include <linux/rocewire.h>
#include <stdlib.h>

#include "unit.h"

#include "lib/base/ethernet.h"
#include "lib/kernel/genl.h"
#include "lib/kernel/qdisc.h"
#include "lib/settings/parse.h"
#include "lib/text/lines.h"
#include "run/rc/frame.h"
#include "shim/shim.h"
#include "sys/rocewire.h"

#define MAX_HOSTS 8
#define MTU 1500
#define LOSSLESS_DSCP 26
#define CNP 0x81
#define TOS_AT 15

/* A frame at a host's end of its link. */
struct seen {
	uint64_t time_ns;
	unsigned int host, bytes;
	bool outgoing;
	uint8_t head[SHIM_HEAD_BYTES];
};

static struct {
	struct shim_router router;
	struct generic hosts, sw;
	unsigned int first_index, count;
	struct seen *seen;
	size_t seen_count;
} rig = { .first_index = 1 };

static inline unsigned int host_index(unsigned int host)
{
	return rig.first_index + host;
}

static inline unsigned int switch_index(unsigned int host)
{
	return rig.first_index + MAX_HOSTS + host;
}

static struct shim_next_hops rig_route(const struct shim_router *router, uint32_t address,
				       uint32_t saddr, unsigned int ifindex)
{
	static const uint32_t first;

	return (struct shim_next_hops){ &first, address < rig.count, switch_index(address) };
}

static void rig_tap(unsigned int ifindex, const uint8_t *frame, uint32_t bytes)
{
	struct seen seen = { shim_now_ns(), ifindex - rig.first_index, bytes,
			     !memcmp(frame + MAC_LEN, port_mac(ifindex).bytes, MAC_LEN) };

	memcpy(seen.head, frame, bytes < sizeof(seen.head) ? bytes : sizeof(seen.head));
	if (seen.host < rig.count)
		APPEND(rig.seen, rig.seen_count, seen);
}

static void rig_receive(unsigned int ifindex, const uint8_t *frame)
{
}

static void rig_event(unsigned int ifindex, unsigned int queue, int type, int action)
{
}

static inline void run_for(uint64_t ns)
{
	shim_set_alarm(shim_now_ns() + ns);
	shim_run(UINT64_MAX);
}

static inline void add_port(struct generic *netns, unsigned int ifindex, const char *options)
{
	char *text = formatted("%s", options);
	struct error err = { "" };
	struct settings settings;
	struct lines lines;
	struct words words;

	lines_split(&lines, text);
	words = lines_words(&lines, 0);
	if (parse_options(&words, &settings, &err) ||
	    qdisc_add(&netns->nl, &(struct port){ ifindex }, &(struct request){ &settings }, &err))
		fail_msg("%s: %s", options, err.text);
	lines_free(&lines);
	free(text);
}

static inline struct generic add_netns(const struct shim_router *router)
{
	return (struct generic){ { .answer = shim_netlink, .netns = shim_add_netns(router) },
				 SHIM_GENL_FAMILY };
}

static inline void add_link(unsigned int host, uint64_t bps, uint64_t delay_ns)
{
	const struct wire_end ends[] = {
		{ "host", rig.hosts.nl.netns, host_index(host), port_mac(host_index(host)) },
		{ "port", rig.sw.nl.netns, switch_index(host), port_mac(switch_index(host)) }
	};
	struct values settings = {};

	values_put(&settings, ROCEWIRE_A_SPEED, bps);
	values_put(&settings, ROCEWIRE_A_DELAY, delay_ns);
	assert_false(wire_add(&rig.hosts.nl, ends, MTU, &settings, &(struct error){}));
	shim_link_up(ends[0].ifindex, ends[1].mac.bytes);
	shim_link_up(ends[1].ifindex, ends[0].mac.bytes);
	shim_tap(host_index(host));
}

static inline void rig_init(unsigned int hosts, uint64_t bps, uint64_t delay_ns,
			    const char *host_text, const char *port_text)
{
	static const struct shim_callbacks callbacks = {
		.alarm = shim_stop, .receive = rig_receive, .tap = rig_tap, .event = rig_event
	};

	if (!rig.count)
		shim_boot(&callbacks, 1);
	for (unsigned int host = 0; host < rig.count; host++)
		shim_set_carrier(host_index(host), false);
	run_for(SECOND_NS);

	rig.first_index += 2 * MAX_HOSTS;
	rig.count = hosts;
	rig.seen_count = 0;
	rig.router.lookup = rig_route;
	rig.hosts = add_netns(NULL);
	rig.sw = add_netns(&rig.router);
	for (unsigned int host = 0; host < hosts; host++) {
		add_link(host, bps, delay_ns);
		add_port(&rig.hosts, host_index(host), host_text);
		add_port(&rig.sw, switch_index(host), port_text);
	}
	run_for(1);
}

/* A packet of an RC connection, or a CNP for one. */
struct packet {
	unsigned int from, to;
	enum opcode opcode;
	uint32_t qpn, psn, payload;
	uint16_t sport;
	uint8_t dscp, ecn;
};

static inline void send_packet(struct packet packet)
{
	const struct route_header header = { port_mac(switch_index(packet.from)),
					     port_mac(host_index(packet.from)),
					     packet.from,
					     packet.to,
					     packet.qpn,
					     packet.sport,
					     packet.dscp ?: LOSSLESS_DSCP };
	struct template template;
	struct frame frame;

	template_init(&template, &header, 0, packet.payload);
	frame_build(&frame, &template, packet.opcode ?: WRITE_MIDDLE, packet.psn, false, NULL);
	frame.head[TOS_AT] |= packet.ecn;
	shim_send(host_index(packet.from),
		  &(struct shim_frame){ frame.head, sizeof(template.head),
					HEADER_BYTES + template.payload_bytes, frame.icrc },
		  NULL);
}

/* Of the switch's port to this host, for its eight queues together. */
static inline uint64_t switch_count(unsigned int host, unsigned int attr)
{
	struct counters of_port, of_queues;

	assert_false(qdisc_get_totals(&rig.sw.nl, switch_index(host), &of_port, &of_queues,
				      &(struct error){}));
	return of_queues.value[attr];
}

static inline bool is_pause(const struct seen *seen)
{
	return seen->head[12] == 0x88 && seen->head[13] == 0x08;
}

static inline bool has_opcode(const struct seen *seen, uint8_t opcode)
{
	return !is_pause(seen) && seen->head[BTH_AT] == opcode;
}

static inline uint32_t qpn_of(const struct seen *seen)
{
	return get_be24(seen->head + BTH_AT + 5);
}

static inline uint32_t psn_of(const struct seen *seen)
{
	return get_be24(seen->head + BTH_AT + 9);
}

static inline double frame_ns(uint32_t bytes, uint64_t bps)
{
	return bytes_ns(bytes + FRAME_OVERHEAD, bps);
}

#define for_each_seen(at, which, out) \
	for (const struct seen *at = rig.seen; at < rig.seen + rig.seen_count; at++) \
		if (at->host == (which) && at->outgoing == (out))

#endif /* ROCE_RIG_H */
