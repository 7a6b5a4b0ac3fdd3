// SPDX-License-Identifier: GPL-2.0
/*
 * The verbs engine: a message is a series of SENDs over a real Soft-RoCE connection.
 * Every word of the payload says which flow and place it belongs to, and is checked.
 * A collective's flows carry its data instead, and the result is checked.
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>

#include "kernel/backend.h"
#include "kernel/verbs.h"
#include "lib/kernel/rxe.h"
#include "model/collective/tensors.h"
#include "model/dilate.h"
#include "run/rc/frame.h"
#include "run/schedule.h"
#include "run/send_queue.h"

/* Soft-RoCE's largest queue. That is more than the SENDs that all connections have under way. */
#define MAX_COMPLETIONS 32767

#define CNP_BYTES 74

/* One end of a connection, with a ring of SENDs. */
struct side {
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	uint8_t *buffer;
	uint64_t slots, posted, completed;
};

struct stream {
	struct side sides[2];
	struct send_queue queue; /* in SENDs */
	uint64_t slot_bytes;
	bool failed;
};

enum {
	SENDER,
	RECEIVER
};

struct verbs_engine {
	struct run *run;
	struct verbs_nic *nics; /* by node */
	struct stream *streams; /* by a connection's first flow */
	uint32_t **tensors; /* by operation, while it runs */
	uint64_t send_bytes;
	uint64_t woken_ns, rested_ns; /* real: when it last began to work, and when it stopped */
};

static uint64_t word_of(uint32_t flow, uint64_t offset)
{
	return (offset / 8 + ((uint64_t)flow << 40)) * 0x9e3779b97f4a7c15;
}

/* The part of its flow that a SEND carries. */
static struct message piece_of(struct stream *stream, uint64_t send)
{
	const struct send_entry *entry = send_queue_find(&stream->queue, send);

	return (struct message){ entry->message.flow,
				 send_queue_offset(&stream->queue, entry, send),
				 send_queue_bytes(&stream->queue, entry, send) };
}

static uint64_t *slot_of(const struct stream *stream, int which, uint64_t send)
{
	const struct side *side = &stream->sides[which];

	return (void *)(side->buffer + send % side->slots * stream->slot_bytes);
}

static void fill(const struct verbs_engine *engine, const struct message *piece, uint64_t *words)
{
	const struct flow *flow = &engine->run->lab->flows[piece->flow];

	if (flow->operation != NONE)
		tensors_read(engine->tensors[flow->operation], engine->run->lab, piece, words);
	else
		for (uint64_t i = 0; i < howmany(piece->bytes, 8); i++)
			words[i] = word_of(piece->flow, piece->offset + 8 * i);
}

static bool is_intact(const struct message *piece, const uint64_t *words)
{
	uint64_t whole = piece->bytes / 8, last = word_of(piece->flow, piece->offset + 8 * whole);

	for (uint64_t i = 0; i < whole; i++)
		if (words[i] != word_of(piece->flow, piece->offset + 8 * i))
			return false;
	return !memcmp(&words[whole], &last, piece->bytes % 8);
}

static void take(struct verbs_engine *engine, const struct message *piece, const uint64_t *words,
		 uint32_t bytes)
{
	const struct flow *flow = &engine->run->lab->flows[piece->flow];

	if (flow->operation != NONE)
		tensors_write(engine->tensors[flow->operation], engine->run->lab, piece, words);
	engine->run->outcome->corrupt_messages +=
		bytes != piece->bytes || (flow->operation == NONE && !is_intact(piece, words));
	schedule_delivered(engine->run->schedule, piece->flow, piece->bytes);
}

static int post_one(struct verbs_engine *engine, struct stream *stream, int which)
{
	struct side *side = &stream->sides[which];
	uint64_t id = 2 * (stream - engine->streams) + which,
		 *words = slot_of(stream, which, side->posted);
	struct ibv_sge sge = { (uintptr_t)words, stream->slot_bytes, side->mr->lkey };
	struct ibv_send_wr send = { id, NULL, &sge, 1, IBV_WR_SEND }, *bad_send;
	struct ibv_recv_wr receive = { id, NULL, &sge, 1 }, *bad_receive;
	struct message piece;

	side->posted++;
	if (which == RECEIVER)
		return ibv_post_recv(side->qp, &receive, &bad_receive);

	piece = piece_of(stream, side->posted - 1);
	fill(engine, &piece, words);
	sge.length = piece.bytes;
	return ibv_post_send(side->qp, &send, &bad_send);
}

static int refill(struct verbs_engine *engine, struct stream *stream, int which, struct error *err)
{
	struct side *side = &stream->sides[which];
	int code = 0;

	while (!code && side->posted < side->completed + side->slots &&
	       (which == RECEIVER || side->posted < stream->queue.units))
		code = post_one(engine, stream, which);
	return code ? fail(err, "cannot post a work request: %s", strerror(code)) : 0;
}

/*
 * A completion does not say when it was made. It may have been waiting since the engine
 * last woke, and the engine has not slept if it has hardly rested.
 */
static void begin_work(struct verbs_engine *engine)
{
	uint64_t now = now_ns();

	if ((double)(now - engine->rested_ns) >
	    VERBS_COST * kernel_of(engine->run)->speed.packet_ns)
		engine->woken_ns = now;
}

static void end_work(struct verbs_engine *engine)
{
	engine->rested_ns = now_ns();
}

/* At each end of a message, the flow waits for Soft-RoCE and then for the engine. */
static void note_wait(struct verbs_engine *engine, uint32_t flow)
{
	const struct speed *speed = &kernel_of(engine->run)->speed;

	schedule_late(engine->run->schedule, flow,
		      now_ns() - engine->woken_ns +
			      (uint64_t)(VERBS_COST * speed->packet_ns + speed->wake_ns));
}

static int complete(struct verbs_engine *engine, const struct ibv_wc *wc, struct error *err)
{
	struct stream *stream = &engine->streams[wc->wr_id / 2];
	int which = (int)(wc->wr_id % 2);
	struct message piece;
	uint64_t send;

	if (stream->failed)
		return 0;
	if (wc->status != IBV_WC_SUCCESS) {
		stream->failed = true;
		for (size_t i = 0; i < stream->queue.count; i++)
			schedule_failed(engine->run->schedule, &stream->queue.entries[i].message);
		return 0;
	}

	send = stream->sides[which].completed++;
	piece = piece_of(stream, send);
	if (send_queue_find(&stream->queue, send)->end == send + 1)
		note_wait(engine, piece.flow);
	if (which == RECEIVER)
		take(engine, &piece, slot_of(stream, RECEIVER, send), wc->byte_len);
	else
		schedule_acknowledged(engine->run->schedule, piece.flow, piece.bytes);
	return refill(engine, stream, which, err);
}

static int on_completion(struct waiter *waiter, struct error *err)
{
	struct verbs_nic *nic = owner_of(waiter, struct verbs_nic, completion);
	struct ibv_cq *cq;
	struct ibv_wc wc;
	void *unused;

	begin_work(nic->user);
	if (ibv_get_cq_event(nic->channel, &cq, &unused))
		return errno == EINTR ? 0 :
					fail(err, "cannot read a completion: %s", strerror(errno));
	ibv_ack_cq_events(cq, 1);
	ibv_req_notify_cq(cq, 0);
	while (ibv_poll_cq(cq, 1, &wc) > 0)
		if (complete(nic->user, &wc, err))
			return -1;
	end_work(nic->user);
	return 0;
}

static int post(void *part, const struct message *message, struct error *err)
{
	struct verbs_engine *engine = part;
	struct stream *stream = &engine->streams[engine->run->lab->flows[message->flow].connection];
	int ret;

	begin_work(engine);
	send_queue_add(&stream->queue, message);
	ret = refill(engine, stream, SENDER, err);
	end_work(engine);
	return ret;
}

static void prepare(void *part, uint32_t index)
{
	struct verbs_engine *engine = part;

	engine->tensors[index] = tensors_create(&engine->run->lab->operations[index]);
}

static uint64_t verify(void *part, uint32_t index)
{
	struct verbs_engine *engine = part;
	uint64_t wrong =
		tensors_count_wrong(engine->tensors[index], &engine->run->lab->operations[index]);

	free(engine->tensors[index]);
	engine->tensors[index] = NULL;
	return wrong;
}

/* At least as many as a connection has SENDs, up to @most. */
static uint64_t slots_for(const struct verbs_engine *engine, uint32_t connection, uint64_t most)
{
	struct totals totals = schedule_totals(engine->run->schedule, connection);

	return MIN(totals.messages + totals.bytes / engine->send_bytes, most);
}

static int open_host(struct verbs_engine *engine, struct ibv_device **devices, uint32_t host,
		     uint64_t completions, struct error *err)
{
	struct verbs_nic *nic = &engine->nics[host];

	*nic = (struct verbs_nic){ { on_completion }, engine };
	if (verbs_nic_open(nic, devices, &kernel_of(engine->run)->fabric, host,
			   (int)MIN(completions, MAX_COMPLETIONS), err))
		return -1;
	return loop_watch(&kernel_of(engine->run)->loop, nic->channel->fd, EPOLLIN,
			  &nic->completion, err);
}

static int open_hosts(struct verbs_engine *engine, struct error *err)
{
	const struct lab *lab = engine->run->lab;
	uint64_t *completions = checked(calloc(lab->node_count, sizeof(*completions)));
	struct ibv_device **devices = ibv_get_device_list(NULL);
	int ret = 0;

	for (uint32_t i = 0; i < lab->flow_count; i++) {
		completions[lab->flows[i].src] += slots_for(engine, i, SEND_SLOTS);
		completions[lab->flows[i].dst] += slots_for(engine, i, RECEIVE_SLOTS);
	}
	for (uint32_t node = 0; !ret && node < lab->node_count; node++)
		if (completions[node])
			ret = open_host(engine, devices, node, completions[node], err);
	if (devices)
		ibv_free_device_list(devices);
	free(completions);
	return ret;
}

static bool open_side(struct stream *stream, int which, struct verbs_nic *nic, uint64_t slots)
{
	struct side *side = &stream->sides[which];
	size_t bytes = slots * stream->slot_bytes;

	side->slots = slots;
	side->buffer = checked(calloc(1, bytes + 8));
	side->mr = ibv_reg_mr(nic->pd, side->buffer, bytes, IBV_ACCESS_LOCAL_WRITE);
	side->qp = side->mr ? verbs_nic_create_qp(nic, slots) : NULL;
	return side->qp;
}

/* The flow label gives the UDP source port, and so the path. */
static int open_stream(struct verbs_engine *engine, uint32_t index, struct error *err)
{
	const struct lab *lab = engine->run->lab;
	const struct flow *flow = &lab->flows[index];
	struct verbs_nic *from = &engine->nics[flow->src], *to = &engine->nics[flow->dst];
	struct stream *stream = &engine->streams[index];
	struct side *sender = &stream->sides[SENDER], *receiver = &stream->sides[RECEIVER];
	uint64_t random = lab_random(lab, STREAM_FLOW, index);
	const struct qp_terms terms = {
		lab->options.payload, random & PSN_MASK, (random >> 32 & 0x3fff) ?: 1, flow->dscp,
		dilate_time(lab->options.timeout_ns, engine->run->outcome->dilation)
	};

	stream->queue.unit_bytes = engine->send_bytes;
	stream->slot_bytes = MIN(roundup(schedule_totals(engine->run->schedule, index).bytes, 8),
				 engine->send_bytes);
	if (!open_side(stream, SENDER, from, slots_for(engine, index, SEND_SLOTS)) ||
	    !open_side(stream, RECEIVER, to, slots_for(engine, index, RECEIVE_SLOTS)) ||
	    verbs_nic_connect(from, sender->qp, to, receiver->qp, &terms) ||
	    verbs_nic_connect(to, receiver->qp, from, sender->qp, &terms))
		return fail(err, "cannot connect %s to %s: %s", lab->nodes[flow->src].name,
			    lab->nodes[flow->dst].name, strerror(errno));
	return interrupted ? fail(err, "interrupted") : refill(engine, stream, RECEIVER, err);
}

static void close_engine(void *part)
{
	struct verbs_engine *engine = part;
	struct fabric *fabric = &kernel_of(engine->run)->fabric;
	const struct lab *lab = engine->run->lab;
	struct error ignored;

	/* A queue pair cannot be destroyed while its packets wait in a port. */
	for (uint32_t node = 0; node < lab->node_count; node++)
		if (engine->nics[node].context)
			rtnl_set_up(fabric->hosts.sock,
				    fabric->ifindexes[lab_host_port(fabric->lab, node)], false,
				    &ignored);

	for (size_t i = 0; i < 2 * lab->flow_count; i++) {
		struct side *side = &engine->streams[i / 2].sides[i % 2];

		if (side->qp)
			ibv_destroy_qp(side->qp);
		if (side->mr)
			ibv_dereg_mr(side->mr);
		free(side->buffer);
	}
	for (size_t i = 0; i < lab->flow_count; i++)
		free(engine->streams[i].queue.entries);
	for (size_t i = 0; i < lab->operation_count; i++)
		free(engine->tensors[i]);
	free(engine->tensors);
	for (size_t node = 0; node < lab->node_count; node++)
		verbs_nic_close(&engine->nics[node]);
	free(engine->streams);
	free(engine->nics);
	free(engine);
}

static void *open_engine(struct run *run, struct error *err)
{
	struct verbs_engine *engine = checked(calloc(1, sizeof(*engine)));
	const struct lab *lab = run->lab;
	int ret;

	*engine = (struct verbs_engine){
		run, checked(calloc(lab->node_count, sizeof(struct verbs_nic))),
		checked(calloc(lab->flow_count, sizeof(struct stream))),
		checked(calloc(lab->operation_count + 1, sizeof(uint32_t *))),
		SEND_PACKETS * lab->options.payload
	};
	ret = open_hosts(engine, err);
	for (uint32_t flow = 0; !ret && flow < lab->flow_count; flow++)
		ret = lab->flows[flow].connection == flow ? open_stream(engine, flow, err) : 0;
	if (!ret)
		return engine;
	close_engine(engine);
	return NULL;
}

/* The bytes by which a message is more than as many ACKs as it has packets. */
static double beyond_acks(const struct lab *lab, uint64_t bytes)
{
	uint64_t packets = howmany(bytes, lab->options.payload);

	return (double)roundup(bytes, 4) + (HEADER_BYTES - ACK_BYTES) * (double)packets;
}

/*
 * Soft-RoCE does not count the packets that it retransmits. But a host sends only data,
 * ACKs and CNPs, so its port's packets and bytes tell how much of it was data.
 */
static uint64_t estimate_retransmissions(const struct run *run)
{
	const struct lab *lab = run->lab;
	double surplus = 0;

	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		const struct port_result *result = &run->outcome->ports[port];

		if (lab_node_of(lab, port)->is_host)
			surplus += (double)result->queues.value[ROCE_A_QSTAT_ROCE_BYTES] -
				   ACK_BYTES *
					   (double)result->queues.value[ROCE_A_QSTAT_ROCE_PACKETS] -
				   (CNP_BYTES - ACK_BYTES) *
					   (double)result->port.value[ROCE_A_PSTAT_CNP_SENT];
	}
	for (size_t i = 0; i < lab->flow_count; i++) {
		uint64_t bytes = run->outcome->flows[i].delivered_bytes;
		uint64_t burst = lab->flows[i].burst_bytes ?: UINT64_MAX;
		uint64_t whole = bytes / burst;

		surplus -= (double)whole * beyond_acks(lab, whole ? burst : 0) +
			   beyond_acks(lab, bytes % burst);
	}
	return (uint64_t)fmax(
		round(surplus / (double)(lab->options.payload + HEADER_BYTES - ACK_BYTES)), 0);
}

static int finish(void *part, struct error *err)
{
	struct run *run = ((struct verbs_engine *)part)->run;
	struct rdma rdma = {};
	bool went_back = false;

	for (uint32_t port = 0; port < lab_port_count(run->lab); port++) {
		struct port qdisc = { .ifindex = kernel_of(run)->fabric.ifindexes[port] };
		struct rxe rxe;

		qdisc.settings.port.value[ROCE_A_PORT_ROLE] = lab_node_of(run->lab, port)->is_host;
		if (!rxe_read(&rdma, &qdisc, &rxe))
			continue;
		rxe_subtract_note(&rxe, qdisc.note);
		went_back |= rxe.counters.value[RXE_RETRANSMITS] != 0;
		run->outcome->timeouts += rxe.counters.value[RXE_TIMEOUTS];
		run->outcome->gaps += rxe.counters.value[RXE_SEQUENCE_NAKS];
	}
	rdma_close(&rdma);
	run->outcome->retransmits = went_back ? estimate_retransmissions(run) : 0;
	return 0;
}

const struct engine_ops verbs_engine = {
	.part = { .open = open_engine, .finish = finish, .close = close_engine },
	.post = post,
	.prepare = prepare,
	.verify = verify,
};
