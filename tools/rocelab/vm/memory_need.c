// SPDX-License-Identifier: GPL-2.0
/* An estimate of the memory that a lab needs in the kernel, by which its VM is sized. */

#include <math.h>
#include <stdlib.h>

#include "kernel/tx_socket.h"
#include "kernel/verbs.h"
#include "model/collective/tensors.h"
#include "run/rc/rc.h"
#include "vm/memory_need.h"

#define KB 1024.0
#define MB (1024 * KB)

#define PORT_BYTES (400 * KB) /* with its share of a namespace and a wire */
#define FLOW_BYTES (1.5 * KB)
#define TX_SOCKET_BYTES (4 * KB)
#define RDMA_HOST_BYTES (2 * MB)
#define RDMA_CONNECTION_BYTES (128 * KB)
#define TAP_BYTES (8 * MB)

/* A queue's default limit, and the largest xoff of any profile. */
#define DEFAULT_QUEUE_BYTES (4 * MB)
/* The shared buffer that a switch gets when a queue asks for one. */
#define DEFAULT_BUFFER_BYTES (16 * MB)
#define WIRE_BYTES (256 * MB)

/* Soft-RoCE's window. */
#define VERBS_PACKETS 128

/* Of all the lab's flows. */
struct demand {
	double fixed_bytes;
	double host_bytes; /* the memory of the packets that can wait at hosts */
	double all_bytes, all_wire_bytes; /* all packets, in memory and on a wire */
};

static void add_connection(struct demand *demand, const struct lab *lab, uint64_t bytes,
			   size_t *tx_sockets)
{
	uint64_t packets = howmany(bytes, lab->options.payload),
		 payload = MIN(bytes, lab->options.payload);
	uint64_t waiting = MIN(packets, 2 * SEND_BATCH);

	if (lab->options.engine == ENGINE_VERBS) {
		waiting = MIN(packets, VERBS_PACKETS);
		demand->fixed_bytes +=
			RDMA_CONNECTION_BYTES +
			(SEND_SLOTS + RECEIVE_SLOTS) * (double)MIN(bytes, SEND_PACKETS * payload);
	} else if (packets > 1 && (packets > SEND_BATCH || bytes > SHORT_BYTES)) {
		if (++*tx_sockets > MAX_TX_SOCKETS)
			waiting = 0;
		else
			demand->fixed_bytes += TX_SOCKET_BYTES;
	}
	demand->host_bytes += (double)waiting * packet_memory(payload);
}

static struct demand demand_of(const struct lab *lab)
{
	uint64_t *bytes = checked(calloc(lab->flow_count + 1, sizeof(*bytes)));
	struct demand demand = { .fixed_bytes = (double)lab->flow_count * FLOW_BYTES };
	size_t tx_sockets = 0;

	for (const struct flow *flow = lab->flows; flow < lab->flows + lab->flow_count; flow++) {
		uint64_t payload = MIN(MIN(flow->bytes, flow->burst_bytes ?: UINT64_MAX),
				       lab->options.payload);

		bytes[flow->connection] += flow->bytes;
		demand.all_bytes += (double)howmany(flow->bytes, payload) * packet_memory(payload);
		demand.all_wire_bytes += (double)lab_wire_bytes(lab, flow->bytes);
	}
	for (size_t i = 0; i < lab->flow_count; i++)
		if (bytes[i])
			add_connection(&demand, lab, bytes[i], &tx_sockets);
	free(bytes);
	return demand;
}

/* The longest that the lab lets a queue of this switch port grow. */
static double queue_bytes(const struct lab *lab, uint32_t port)
{
	static const unsigned int bounds[] = { ROCE_A_QUEUE_LIMIT, ROCE_A_QUEUE_XOFF,
					       ROCE_A_QUEUE_CREDIT, ROCE_A_QUEUE_HEADROOM };
	const struct settings *settings = &lab->profiles[lab_port(lab, port)->profile];
	double bytes = DEFAULT_QUEUE_BYTES;

	for (const struct values *queue = settings->queues; queue < settings->queues + ROCE_QUEUES;
	     queue++) {
		for (size_t i = 0; i < ARRAY_SIZE(bounds); i++)
			if (values_have(queue, bounds[i]))
				bytes = fmax(bytes, (double)queue->value[bounds[i]]);
		if (values_have(queue, ROCE_A_QUEUE_ALPHA))
			bytes = fmax(bytes, DEFAULT_BUFFER_BYTES);
	}
	return fmax(bytes, (double)lab_node_of(lab, port)->settings.value[ROCE_A_SWITCH_BUFFER]);
}

/*
 * What a busy link brings can wait in the switch that it leads to, with a round trip's worth
 * that comes after a pause. As much again as one way holds is on the wire, and so are its ACKs.
 */
static double fabric_bytes(const struct lab *lab, double memory_per_byte)
{
	double bytes = 0;

	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		const struct lab_link *link = lab_link_of(lab, port);
		double load = lab_port(lab, port)->load_bytes;
		double flight = fmin((double)link->delay_ns * (double)link->bps / 8e9, load);

		bytes += 2 * fmin(flight * memory_per_byte, WIRE_BYTES);
		if (!lab_node_of(lab, port ^ 1)->is_host)
			bytes += fmin(queue_bytes(lab, port ^ 1) + 2 * flight, load) *
				 memory_per_byte;
	}
	return bytes;
}

/* A guest keeps them in memory, and a port sees the data and the ACKs of both directions. */
static double capture_bytes(const struct lab *lab)
{
	double bytes = 0;

	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		if (lab_node_of(lab, port)->captured)
			bytes += TAP_BYTES + 2 * (lab_port(lab, port)->load_bytes +
						  lab_port(lab, port ^ 1)->load_bytes);
	return bytes;
}

struct memory_need memory_need_of(const struct lab *lab, bool with_rdma)
{
	struct demand demand = demand_of(lab);
	double fixed =
		GUEST_KERNEL_BYTES + (double)lab_port_count(lab) * PORT_BYTES + demand.fixed_bytes;
	double packets = demand.host_bytes +
			 fabric_bytes(lab, demand.all_bytes / fmax(demand.all_wire_bytes, 1));

	if (with_rdma)
		fixed += lab->host_count * RDMA_HOST_BYTES + (double)tensors_largest_bytes(lab);
	return (struct memory_need){ .fixed = (uint64_t)fixed,
				     .packets = (uint64_t)(fmin(packets, demand.all_bytes) +
							   capture_bytes(lab)) };
}
