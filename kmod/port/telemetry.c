// SPDX-License-Identifier: GPL-2.0
/* In-band telemetry: a switch port adds its record to each packet that has room for one. */

#include "lib/feedback.h"
#include "port/frame.h"
#include "port/port.h"

void roce_telemetry_set(struct roce_port *port)
{
	bool on = port->config->port.value[ROCE_A_PORT_TELEMETRY];

	port->telemetry.clock = on ? roce_hop_clock(port->shaper.rate.bps) : 0;
}

/* The shaper's time for the end of the packet is exact, however late this runs. */
static u64 record_of(const struct roce_port *port)
{
	unsigned int prio;
	u64 queued = 0;

	for (prio = 0; prio < ROCE_QUEUES; prio++)
		queued += port->queues[prio].bytes;
	return roce_hop_record(port->telemetry.clock, port->shaper.free_ns,
			       port->telemetry.sent_bytes, queued, port->shaper.rate.bps);
}

/* For each frame that has departed. */
void roce_telemetry_write(struct roce_port *port, struct sk_buff *skb)
{
	struct roce_trailer trailer;
	struct roce_packet pkt;
	unsigned int at, hop;

	port->telemetry.sent_bytes += roce_wire_bytes(roce_frame_bytes(skb));
	roce_inspect_out(skb, &pkt);
	at = roce_is_data(&pkt) ? roce_read_trailer(skb, ETH_HLEN, &pkt, &trailer) : 0;
	if (!at || !(trailer.flags & ROCE_TRAILER_TELEMETRY))
		return;

	hop = trailer.flags++ & ROCE_TRAILER_HOP_COUNT;
	if (hop == ROCE_TRAILER_HOPS || skb_shared(skb) || skb_linearize_cow(skb)) {
		port->count[ROCE_A_PSTAT_TELEMETRY_FULL]++;
		return;
	}
	trailer.hops[hop] = cpu_to_be64(record_of(port));
	skb_store_bits(skb, at, &trailer, sizeof(trailer));
	if (skb->ip_summed == CHECKSUM_COMPLETE)
		skb->ip_summed = CHECKSUM_NONE;
}
