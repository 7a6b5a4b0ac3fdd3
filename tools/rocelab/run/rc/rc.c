// SPDX-License-Identifier: GPL-2.0
/*
 * The packet engine: reliable connections in user space, on the hosts' ports. It only makes
 * and answers packets. Stamping, pacing, CNPs and pauses are the host port's doing, as they
 * are under Soft-RoCE.
 *
 * A connection has a short TX queue of its own, so it keeps a few packets in its port and is
 * woken when half of them have left. One that has only those few to send needs none.
 */

#include <stdlib.h>
#include <sys/param.h>

#include "model/dilate.h"
#include "model/transport.h"
#include "run/rc/rc.h"

int rc_receive(struct rc_engine *engine, const uint8_t *frame, struct error *err)
{
	uint32_t number = get_be24(frame + BTH_AT + 5) - FIRST_QPN;
	struct connection *c =
		number / 2 < engine->run->lab->flow_count ? engine->by_flow[number / 2] : NULL;

	if (!c)
		return 0;
	if (number % 2 == 0)
		return requester_receive(c, frame, err);
	responder_receive(c, frame);
	return 0;
}

/* Deadlines only move later, so the timer is left as it is until it has passed. */
static int on_timeout(struct timer *timer, struct error *err)
{
	struct rc_engine *engine = owner_of(timer, struct rc_engine, timeout);
	uint64_t now = run_now_ns(engine->run);
	struct connection *c;

	if (engine->nic->poll(engine->nics, err))
		return -1;
	while ((c = TAILQ_FIRST(&engine->timed)) && c->deadline_ns <= now)
		if (requester_time_out(c, err))
			return -1;
	run_set_timer(engine->run, timer, c ? c->deadline_ns : NEVER);
	return 0;
}

static struct route_header header_of(const struct run *run, uint32_t src, uint32_t dst)
{
	uint32_t port = lab_host_port(run->lab, src);

	return (struct route_header){ .dst_mac = port_mac(port ^ 1),
				      .src_mac = port_mac(port),
				      .src = run->first_address + run->lab->nodes[src].number,
				      .dst = run->first_address + run->lab->nodes[dst].number,
				      .skips_icrc = run->skips_icrc };
}

static struct connection *connect_flow(struct rc_engine *engine, uint32_t index)
{
	struct connection *c = checked(calloc(1, sizeof(*c)));
	const struct lab *lab = engine->run->lab;
	const struct flow *flow = &lab->flows[index];
	struct route_header back = header_of(engine->run, flow->dst, flow->src);
	uint64_t random = lab_random(lab, STREAM_FLOW, index);

	*c = (struct connection){ engine,
				  index,
				  random & PSN_MASK,
				  { lab->options.payload },
				  .bytes_left = schedule_totals(engine->run->schedule, index).bytes,
				  .deadline_ns = NEVER };
	engine->by_flow[index] = c;

	c->src_port = lab_host_port(lab, flow->src);
	c->dst_port = lab_host_port(lab, flow->dst);
	c->frame_ns = (uint64_t)bytes_ns((double)(lab_wire_bytes(lab, lab->options.payload) *
						  engine->run->outcome->dilation),
					 lab_link_of(lab, c->src_port)->bps);
	c->header = header_of(engine->run, flow->src, flow->dst);
	c->header.sport = back.sport = 0xc000 | random >> 32;
	if (lab->options.entropy != ENTROPY_FLOW)
		c->header.sport = back.sport &= ~(BIT(ENTROPY_BITS) - 1);
	c->header.dscp = flow->dscp;
	back.dscp = lab->options.ack_dscp ?: flow->dscp;
	back.qpn = FIRST_QPN + 2 * index;
	c->header.qpn = back.qpn + 1;

	template_init(&c->middle, &c->header, engine->write_only ? RETH_BYTES : 0,
		      lab->options.payload);
	if (lab->options.recovery == RECOVERY_SELECTIVE) {
		c->selective = checked(calloc(1, sizeof(*c->selective)));
		entropy_init(&c->selective->entropy, lab, index);
	}
	template_init(&c->ack, &back, AETH_BYTES + (c->selective ? MAP_PACKETS / 8 : 0), 0);
	if (engine->write_only || c->selective)
		c->placed = checked(calloc(PLACEMENT_PACKETS / 64, sizeof(*c->placed)));
	return c;
}

/* A connection of a large collective carries millions of messages. */
static void forget_completed(struct connection *c)
{
	if (c->completed <= c->queue.count / 2)
		return;
	send_queue_drop(&c->queue, c->completed);
	c->forgotten += c->completed;
	c->arrived -= c->completed;
	c->completed = 0;
}

static int post(void *part, const struct message *message, struct error *err)
{
	struct rc_engine *engine = part;
	const struct lab *lab = engine->run->lab;
	uint32_t index = message->connection;
	struct connection *c = engine->by_flow[index] ?: connect_flow(engine, index);
	uint64_t most = MESSAGE_PACKETS * lab->options.payload;

	forget_completed(c);
	for (uint64_t at = 0; at < message->bytes; at += most)
		send_queue_add(&c->queue,
			       &(struct message){ message->flow, message->offset + at,
						  MIN(message->bytes - at, most), index });
	return requester_resume(c, err);
}

static void release(struct connection *c)
{
	struct rc_engine *engine = c->engine;

	requester_stop(c);
	engine->by_flow[c->flow] = NULL;
	free(c->queue.entries);
	if (c->selective)
		free(c->selective->board.ring);
	free(c->selective);
	free(c->placed);
	free(c);
}

/* The messages that it has not completed have failed. */
void connection_end(struct connection *c)
{
	for (size_t i = c->completed; i < c->queue.count; i++)
		schedule_failed(c->engine->run->schedule, &c->queue.entries[i].message);
	release(c);
}

static void close_engine(void *part)
{
	struct rc_engine *engine = part;

	for (size_t i = 0; i < engine->run->lab->flow_count; i++)
		if (engine->by_flow[i])
			release(engine->by_flow[i]);
	if (engine->nics)
		engine->nic->close(engine->nics);
	free(engine->tx_queues_in_use);
	free(engine->by_flow);
	free(engine);
}

static void *open_engine(struct run *run, struct error *err)
{
	struct rc_engine *engine = checked(calloc(1, sizeof(*engine)));
	const struct lab *lab = run->lab;

	*engine = (struct rc_engine){
		.run = run,
		.nic = run->backend->nic,
		.by_flow = checked(calloc(lab->flow_count, sizeof(struct connection *))),
		.timed = TAILQ_HEAD_INITIALIZER(engine->timed),
		.timeout.expire = on_timeout,
		.tx_queues_in_use = checked(calloc(lab->node_count, sizeof(uint32_t))),
		.window = howmany(lab->options.window_bytes, lab->options.payload),
		.timeout_ns = dilate_time(lab->options.timeout_ns, run->outcome->dilation),
		.write_only = lab->options.write_only == WRITE_ONLY_ON,
		.sprays = transport_reorders(lab),
	};
	if (lab->options.recovery == RECOVERY_SELECTIVE)
		engine->window = MIN(engine->window ?: PLACEMENT_PACKETS, PLACEMENT_PACKETS);
	/* With a window, any ACK may let a connection send more. */
	engine->nics = engine->nic->open(run, engine, engine->window > 0, err);
	if (!engine->nics) {
		close_engine(engine);
		return NULL;
	}
	run_add_timer(run, &engine->timeout, NEVER);
	return engine;
}

static int finish(void *part, struct error *err)
{
	struct rc_engine *engine = part;

	engine->run->outcome->unmodelled_drops += engine->nic->rx_drops(engine->nics);
	return 0;
}

const struct engine_ops packet_engine = {
	.part = { .open = open_engine, .finish = finish, .close = close_engine },
	.post = post,
};
