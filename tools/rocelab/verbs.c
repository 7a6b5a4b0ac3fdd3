// SPDX-License-Identifier: GPL-2.0
/*
 * The verbs engine: each flow is a stream of SENDs over a real Soft-RoCE connection.
 * Every word of the payload says which flow and place it belongs to, and is checked.
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>

#include "dilation.h"
#include "frame.h"
#include "rxe.h"
#include "verbs.h"

/* Together a little more than Soft-RoCE's window of 128 packets. */
#define MESSAGE_PACKETS 32
#define SEND_SLOTS 6
#define RECEIVE_SLOTS (2 * SEND_SLOTS)

#define CNP_BYTES 74

/* One end of a flow, with a ring of messages. */
struct side {
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	uint8_t *buffer;
	uint64_t slots, posted, completed;
};

struct stream {
	struct side sides[2];
	uint64_t messages;
	bool over;
};

enum {
	SENDER,
	RECEIVER
};

struct verbs_engine {
	struct run *run;
	struct nic *nics; /* by node */
	struct stream *streams;
	uint64_t message_bytes;
};

static uint64_t word_of(uint32_t flow, uint64_t offset)
{
	return (offset / 8 + ((uint64_t)flow << 40)) * 0x9e3779b97f4a7c15;
}

static uint32_t length_of(const struct verbs_engine *engine, uint32_t flow, uint64_t message)
{
	return MIN(engine->run->lab->flows[flow].bytes - message * engine->message_bytes,
		   engine->message_bytes);
}

static uint64_t *slot_of(const struct verbs_engine *engine, const struct side *side,
			 uint64_t message)
{
	return (void *)(side->buffer + message % side->slots * engine->message_bytes);
}

static int post(struct verbs_engine *engine, uint32_t flow, int which)
{
	struct side *side = &engine->streams[flow].sides[which];
	uint64_t message = side->posted++, *words = slot_of(engine, side, message);
	struct ibv_sge sge = { (uintptr_t)words, length_of(engine, flow, message), side->mr->lkey };
	struct ibv_send_wr send = { 2ULL * flow + which, NULL, &sge, 1, IBV_WR_SEND }, *bad_send;
	struct ibv_recv_wr receive = { 2ULL * flow + which, NULL, &sge, 1 }, *bad_receive;

	if (which == RECEIVER)
		return ibv_post_recv(side->qp, &receive, &bad_receive);
	for (uint64_t i = 0; i < howmany(sge.length, 8); i++)
		words[i] = word_of(flow, message * engine->message_bytes + 8 * i);
	return ibv_post_send(side->qp, &send, &bad_send);
}

static int refill(struct verbs_engine *engine, uint32_t flow, int which, struct error *err)
{
	struct stream *stream = &engine->streams[flow];
	struct side *side = &stream->sides[which];
	int code = 0;

	while (!code && side->posted < MIN(stream->messages, side->completed + side->slots))
		code = post(engine, flow, which);
	return code ? fail(err, "cannot post a work request: %s", strerror(code)) : 0;
}

static bool is_intact(const struct verbs_engine *engine, uint32_t flow, uint64_t message,
		      uint32_t bytes)
{
	const uint64_t *words = slot_of(engine, &engine->streams[flow].sides[RECEIVER], message);
	uint64_t offset = message * engine->message_bytes,
		 last = word_of(flow, offset + bytes / 8 * 8);

	for (uint64_t i = 0; i < bytes / 8; i++)
		if (words[i] != word_of(flow, offset + 8 * i))
			return false;
	return bytes == length_of(engine, flow, message) &&
	       !memcmp(&words[bytes / 8], &last, bytes % 8);
}

/* A flow is over when both its ends have seen its last message, or at its first error. */
static int complete(struct verbs_engine *engine, const struct ibv_wc *wc, struct error *err)
{
	uint32_t flow = wc->wr_id / 2;
	struct stream *stream = &engine->streams[flow];
	int which = (int)(wc->wr_id % 2);

	if (stream->over)
		return 0;
	if (wc->status == IBV_WC_SUCCESS && which == RECEIVER) {
		engine->run->outcome->corrupt_messages +=
			!is_intact(engine, flow, stream->sides[RECEIVER].completed, wc->byte_len);
		run_deliver(engine->run, flow, wc->byte_len);
	}
	stream->sides[which].completed++;

	stream->over = wc->status != IBV_WC_SUCCESS ||
		       (stream->sides[SENDER].completed == stream->messages &&
			stream->sides[RECEIVER].completed == stream->messages);
	if (!stream->over)
		return refill(engine, flow, which, err);
	run_flow_is_over(engine->run, flow, wc->status == IBV_WC_SUCCESS);
	return 0;
}

static int on_completion(struct waiter *waiter, struct error *err)
{
	struct nic *nic = owner_of(waiter, struct nic, completion);
	struct ibv_cq *cq;
	struct ibv_wc wc;
	void *unused;

	if (ibv_get_cq_event(nic->channel, &cq, &unused))
		return errno == EINTR ? 0 :
					fail(err, "cannot read a completion: %s", strerror(errno));
	ibv_ack_cq_events(cq, 1);
	ibv_req_notify_cq(cq, 0);
	while (ibv_poll_cq(cq, 1, &wc) > 0)
		if (complete(nic->user, &wc, err))
			return -1;
	return 0;
}

static int start(void *engine, uint32_t flow, struct error *err)
{
	return refill(engine, flow, SENDER, err);
}

static int open_host(struct verbs_engine *engine, uint32_t host, struct error *err)
{
	const struct lab *lab = engine->run->lab;
	struct nic *nic = &engine->nics[host];
	uint64_t completions = 0;

	for (size_t i = 0; i < lab->flow_count; i++)
		if (lab->flows[i].src == host || lab->flows[i].dst == host)
			completions += MIN(howmany(lab->flows[i].bytes, engine->message_bytes),
					   RECEIVE_SLOTS);
	if (!completions)
		return 0;

	*nic = (struct nic){ { on_completion }, engine };
	return nic_open(nic, &engine->run->fabric, host, (int)completions, err) ?:
		       loop_watch(&engine->run->loop, nic->channel->fd, EPOLLIN, &nic->completion,
				  err);
}

static bool open_side(struct verbs_engine *engine, struct side *side, struct nic *nic,
		      uint64_t slots, uint64_t flow_bytes)
{
	size_t bytes = MIN(slots * engine->message_bytes, roundup(flow_bytes + 1, 8));

	side->slots = slots;
	side->buffer = checked(calloc(1, bytes + 8));
	side->mr = ibv_reg_mr(nic->pd, side->buffer, bytes, IBV_ACCESS_LOCAL_WRITE);
	side->qp = side->mr ? nic_create_qp(nic, slots) : NULL;
	return side->qp;
}

/* The flow label gives the UDP source port, and so the path. */
static int open_stream(struct verbs_engine *engine, uint32_t index, struct error *err)
{
	const struct lab *lab = engine->run->lab;
	const struct flow *flow = &lab->flows[index];
	struct nic *from = &engine->nics[flow->src], *to = &engine->nics[flow->dst];
	struct stream *stream = &engine->streams[index];
	struct side *sender = &stream->sides[SENDER], *receiver = &stream->sides[RECEIVER];
	uint64_t random = lab_random(lab, STREAM_FLOW, index);
	const struct qp_terms terms = {
		lab->is.payload, random & PSN_MASK, (random >> 32 & 0x3fff) ?: 1, flow->dscp,
		dilate_time(lab->is.timeout_ns, engine->run->fabric.dilation)
	};

	stream->messages = howmany(flow->bytes, engine->message_bytes);
	if (!open_side(engine, sender, from, SEND_SLOTS, flow->bytes) ||
	    !open_side(engine, receiver, to, RECEIVE_SLOTS, flow->bytes) ||
	    nic_connect(from, sender->qp, to, receiver->qp, &terms) ||
	    nic_connect(to, receiver->qp, from, sender->qp, &terms))
		return fail(err, "cannot connect %s to %s: %s", lab->nodes[flow->src].name,
			    lab->nodes[flow->dst].name, strerror(errno));
	return interrupted ? fail(err, "interrupted") : refill(engine, index, RECEIVER, err);
}

static void close_engine(void *part)
{
	struct verbs_engine *engine = part;
	struct fabric *fabric = &engine->run->fabric;
	const struct lab *lab = engine->run->lab;
	struct error ignored;

	/* A queue pair cannot be destroyed while its packets wait in a port. */
	for (uint32_t node = 0; node < lab->node_count; node++)
		if (engine->nics[node].context)
			rtnl_set_up(fabric->hosts.sock,
				    fabric->ifindexes[fabric_end_of(fabric, node)], false,
				    &ignored);

	for (size_t i = 0; i < 2 * lab->flow_count; i++) {
		struct side *side = &engine->streams[i / 2].sides[i % 2];

		if (side->qp)
			ibv_destroy_qp(side->qp);
		if (side->mr)
			ibv_dereg_mr(side->mr);
		free(side->buffer);
	}
	for (size_t node = 0; node < lab->node_count; node++)
		nic_close(&engine->nics[node]);
	free(engine->streams);
	free(engine->nics);
	free(engine);
}

static void *open_engine(struct run *run, struct error *err)
{
	struct verbs_engine *engine = checked(calloc(1, sizeof(*engine)));
	const struct lab *lab = run->lab;
	int ret = 0;

	*engine = (struct verbs_engine){ run, checked(calloc(lab->node_count, sizeof(struct nic))),
					 checked(calloc(lab->flow_count, sizeof(struct stream))),
					 MESSAGE_PACKETS * lab->is.payload };
	for (uint32_t node = 0; !ret && node < lab->node_count; node++)
		ret = open_host(engine, node, err);
	for (uint32_t flow = 0; !ret && flow < lab->flow_count; flow++)
		ret = open_stream(engine, flow, err);
	if (!ret)
		return engine;
	close_engine(engine);
	return NULL;
}

/*
 * Soft-RoCE does not count the packets that it sends again. But a host sends only data,
 * ACKs and CNPs, so its port's packets and bytes tell how much of it was data.
 */
static uint64_t packets_sent_again(const struct run *run)
{
	const struct lab *lab = run->lab;
	double surplus = 0;

	for (uint32_t end = 0; end < lab_end_count(lab); end++) {
		const struct port_result *port = &run->outcome->ports[end];

		if (lab_node_of(lab, end)->is_host)
			surplus +=
				(double)port->queues.value[ROCE_A_QSTAT_ROCE_BYTES] -
				ACK_BYTES * (double)port->queues.value[ROCE_A_QSTAT_ROCE_PACKETS] -
				(CNP_BYTES - ACK_BYTES) *
					(double)port->port.value[ROCE_A_PSTAT_CNP_SENT];
	}
	for (size_t i = 0; i < lab->flow_count; i++) {
		uint64_t bytes = run->outcome->flows[i].delivered_bytes;
		uint64_t packets = howmany(bytes, lab->is.payload);

		surplus -= (double)roundup(bytes, 4) + (HEADER_BYTES - ACK_BYTES) * (double)packets;
	}
	return (uint64_t)fmax(round(surplus / (double)(lab->is.payload + HEADER_BYTES - ACK_BYTES)),
			      0);
}

static int end(void *part, struct error *err)
{
	struct run *run = ((struct verbs_engine *)part)->run;
	struct rdma rdma = {};
	bool went_back = false;

	for (uint32_t end = 0; end < lab_end_count(run->lab); end++) {
		struct port port = { .ifindex = run->fabric.ifindexes[end] };
		struct rxe rxe;

		port.settings.port.value[ROCE_A_PORT_ROLE] = lab_node_of(run->lab, end)->is_host;
		if (!rxe_read(&rdma, &port, &rxe))
			continue;
		rxe_subtract_note(&rxe, port.note);
		went_back |= rxe.counters.value[RXE_RETRANSMITS] != 0;
		run->outcome->timeouts += rxe.counters.value[RXE_TIMEOUTS];
		run->outcome->gaps += rxe.counters.value[RXE_SEQUENCE_NAKS];
	}
	rdma_close(&rdma);
	run->outcome->retransmits = went_back ? packets_sent_again(run) : 0;
	return 0;
}

const struct engine_ops verbs_engine = { { open_engine, NULL, end, close_engine }, start };
