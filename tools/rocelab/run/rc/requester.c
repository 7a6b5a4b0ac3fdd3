// SPDX-License-Identifier: GPL-2.0
/* The sending side of a reliable connection: go back N on a NAK or a timeout, or see selective.c. */

#include <sys/param.h>

#include "run/rc/rc.h"

#define RETRIES 7

/* A selective connection's timeout is short, but it gives up no sooner than another by default. */
#define LEAST_PATIENCE_NS (264 * MILLISECOND_NS)

/* Among so many others at its host, a connection's turn comes seldom enough for a smaller batch. */
#define CROWD 64
#define CROWDED_BATCH 2

static uint64_t send_limit(const struct connection *c)
{
	return c->engine->window ? MIN(c->queue.units, c->acked + c->engine->window) :
				   c->queue.units;
}

static bool may_send(const struct connection *c)
{
	return c->next < send_limit(c) || (c->selective && c->selective->board.lists[LOST].count);
}

/* With write-only, each packet is an RDMA WRITE by itself. */
static void build(struct connection *c, uint64_t index, bool wants_ack, struct frame *frame)
{
	const struct lab *lab = c->engine->run->lab;
	const struct send_entry *entry = send_queue_find(&c->queue, index);
	bool alone = c->engine->write_only, first = alone || index == entry->first,
	     last = alone || index + 1 == entry->end;
	uint8_t reth[RETH_BYTES] = {};
	struct template own;
	uint32_t bytes;

	/* The ports can send no CNP until an ACK has shown them the queue pairs. */
	wants_ack |= !index || index + 1 == entry->end || (index + 1) % lab->options.ack_every == 0;
	if (!first && !last) {
		frame_build(frame, &c->middle, WRITE_MIDDLE, c->first_psn + index, wants_ack, NULL);
		return;
	}
	bytes = send_queue_bytes(&c->queue, entry, index);
	put_be(reth, 8, send_queue_offset(&c->queue, entry, index));
	put_be(reth + 12, 4, alone ? bytes : entry->message.bytes);
	if (alone && bytes == lab->options.payload)
		own = c->middle;
	else
		template_init(&own, &c->header, first ? RETH_BYTES : 0, bytes);
	frame_build(frame, &own,
		    !first ? WRITE_LAST :
		    last   ? WRITE_ONLY :
			     WRITE_FIRST,
		    c->first_psn + index, wants_ack, reth);
}

static void stop_timer(struct connection *c)
{
	if (c->deadline_ns != NEVER)
		TAILQ_REMOVE(&c->engine->timed, c, by_deadline);
	c->deadline_ns = NEVER;
}

static void restart_timer(struct connection *c)
{
	struct rc_engine *engine = c->engine;

	stop_timer(c);
	if (c->acked == c->highest)
		return;
	c->deadline_ns = run_now_ns(engine->run) + engine->timeout_ns;
	TAILQ_INSERT_TAIL(&engine->timed, c, by_deadline);
	if (c->deadline_ns < engine->timeout.due_ns)
		run_set_timer(engine->run, &engine->timeout, c->deadline_ns);
}

/* Of the connection's host. */
static uint32_t *tx_queues_in_use(const struct connection *c)
{
	return &c->engine->tx_queues_in_use[c->engine->run->lab->flows[c->flow].src];
}

static int take_tx_queue(struct connection *c, struct error *err)
{
	c->tx = c->engine->nic->queue_get(c->engine->nics, err);
	if (!c->tx)
		return -1;
	c->tx->user = c;
	++*tx_queues_in_use(c);
	return 0;
}

static void size_tx_queue(struct connection *c)
{
	unsigned int batch = *tx_queues_in_use(c) > CROWD ? CROWDED_BATCH : SEND_BATCH;

	if (batch == c->tx->batch)
		return;
	c->tx->batch = batch;
	c->engine->nic->queue_resize(c->engine->nics, c->tx);
}

/* Only the start of watching can fail. */
static int watch_tx_queue(struct connection *c, bool wanted, struct error *err)
{
	if (wanted == c->tx->watched)
		return 0;
	c->tx->watched = wanted;
	return c->engine->nic->queue_watch(c->engine->nics, c->tx, err);
}

static int send_selected(struct connection *c, unsigned int most, struct error *err)
{
	struct transmission chosen[SEND_BATCH];
	unsigned int count = selective_choose(c, send_limit(c), chosen, most);
	struct rc_engine *engine = c->engine;
	struct frame frames[SEND_BATCH];
	int sent;

	for (unsigned int i = 0; i < count; i++) {
		if (engine->run->lab->options.entropy != ENTROPY_FLOW) {
			c->header.sport =
				(c->header.sport & ~(BIT(ENTROPY_BITS) - 1)) | chosen[i].entropy;
			template_set_sport(&c->middle, c->header.sport);
		}
		build(c, chosen[i].index, chosen[i].index < c->next, &frames[i]);
		frames[i].head[FLAGS_AT] = chosen[i].attempt & FLAG_ATTEMPT;
	}
	sent = count ? engine->nic->send(engine->nics, c->src_port, c->tx, frames, count, err) : 0;
	if (sent > 0)
		selective_sent(c, chosen, sent);
	return sent;
}

static int send_in_order(struct connection *c, unsigned int most, struct error *err)
{
	struct rc_engine *engine = c->engine;
	unsigned int count = MIN(send_limit(c) - MIN(c->next, send_limit(c)), most);
	struct frame frames[SEND_BATCH];
	int sent;

	for (unsigned int i = 0; i < count; i++)
		build(c, c->next + i, false, &frames[i]);
	sent = count ? engine->nic->send(engine->nics, c->src_port, c->tx, frames, count, err) : 0;
	if (sent < 0)
		return -1;

	engine->run->outcome->retransmits += MIN(c->highest - c->next, (uint64_t)sent);
	c->next += sent;
	c->highest = MAX(c->highest, c->next);
	return sent;
}

/* Return how many were sent, or -1. */
static int send_some(struct connection *c, struct error *err)
{
	unsigned int most = c->tx ? c->tx->batch : SEND_BATCH;
	int sent = c->selective ? send_selected(c, most, err) : send_in_order(c, most, err);

	if (c->deadline_ns == NEVER)
		restart_timer(c);
	return sent;
}

/* The queue is watched only while there is something that may be sent. */
static int fill_tx_queue(struct connection *c, uint64_t now, struct error *err)
{
	int sent;

	size_tx_queue(c);
	sent = send_some(c, err);
	if (sent < 0)
		return -1;
	c->tx_empty_ns = MAX(c->tx_empty_ns, now) + sent * c->frame_ns;
	return watch_tx_queue(c, may_send(c), err);
}

/* If the port has run out of a connection's packets, that was the engine's fault. */
int rc_on_writable(struct tx_queue *tx, struct error *err)
{
	struct connection *c = tx->user;
	struct rc_engine *engine = c->engine;
	uint64_t now = run_now_ns(engine->run);

	if (now > c->tx_empty_ns && c->next < send_limit(c) &&
	    engine->nic->queue_is_empty(engine->nics, tx))
		schedule_late(engine->run->schedule,
			      send_queue_find(&c->queue, c->next)->message.flow,
			      now - c->tx_empty_ns);
	return fill_tx_queue(c, now, err);
}

static bool has_little_to_send(const struct connection *c)
{
	uint64_t packets = c->queue.units - c->acked;

	return packets <= 1 ||
	       (packets <= SEND_BATCH && packets * c->queue.unit_bytes <= SHORT_BYTES);
}

/* There is more to send, or more may be sent. */
int requester_resume(struct connection *c, struct error *err)
{
	if (!may_send(c) || (c->tx && c->tx->watched))
		return 0;
	if (!c->tx && has_little_to_send(c)) {
		if (send_some(c, err) < 0)
			return -1;
		if (!may_send(c))
			return 0;
	}
	if (!c->tx && take_tx_queue(c, err))
		return -1;
	return fill_tx_queue(c, run_now_ns(c->engine->run), err);
}

void requester_stop(struct connection *c)
{
	stop_timer(c);
	if (!c->tx)
		return;
	watch_tx_queue(c, false, NULL);
	c->tx->user = NULL;
	c->engine->nic->queue_put(c->engine->nics, c->tx);
	--*tx_queues_in_use(c);
}

/* A flow has waited for this ACK, and so for the engine at both ends. */
static void note_wait(struct connection *c, uint32_t flow)
{
	schedule_late(c->engine->run->schedule, flow,
		      c->answer_late_ns + c->engine->nic->rx_delay_ns(c->engine->nics));
}

/* After a NAK, and once for each window while that is what holds the connection back. */
static void note_round_trip(struct connection *c, bool nak, bool blocked)
{
	uint32_t flow;

	if (!nak && (!blocked || c->acked < c->round_end))
		return;
	flow = c->queue.entries[c->completed].message.flow;
	note_wait(c, flow);
	schedule_round_trip(c->engine->run->schedule, flow);
	c->round_end = c->highest + 1;
}

/* An ACK names the last packet that came, and a NAK the first that did not. */
int requester_receive(struct connection *c, const uint8_t *frame, struct error *err)
{
	bool nak = frame[AETH_AT] == SYNDROME_NAK;
	int32_t gain = psn_distance(c, get_be24(frame + BTH_AT + 9), c->acked) + !nak;
	bool blocked = c->next == send_limit(c) && c->next < c->queue.units, is_alive = gain;

	if (c->selective) {
		is_alive = selective_receive(c, frame);
		/* ACKs may overtake each other. */
		gain = MAX(gain, 0);
	}
	if (gain < 0 || c->acked + gain > c->highest)
		return 0;

	c->acked += gain;
	while (c->completed < c->queue.count && c->queue.entries[c->completed].end <= c->acked) {
		const struct message *message = &c->queue.entries[c->completed++].message;

		c->bytes_left -= message->bytes;
		note_wait(c, message->flow);
		schedule_acknowledged(c->engine->run->schedule, message->flow, message->bytes);
	}
	if (!c->bytes_left) {
		connection_end(c);
		return 0;
	}
	if (c->completed < c->queue.count)
		note_round_trip(c, nak, blocked);
	c->next = nak ? c->acked : MAX(c->next, c->acked);
	if (is_alive) {
		c->retries = 0;
		restart_timer(c);
	}
	return requester_resume(c, err);
}

int requester_time_out(struct connection *c, struct error *err)
{
	uint64_t timeout_ns = c->engine->run->lab->options.timeout_ns;

	c->engine->run->outcome->timeouts += !c->selective || selective_tick(c);
	if (c->retries++ >= RETRIES &&
	    (!c->selective || c->retries * timeout_ns >= LEAST_PATIENCE_NS)) {
		c->engine->run->outcome->broken_connections++;
		connection_end(c);
		return 0;
	}
	if (!c->selective)
		c->next = c->acked;
	restart_timer(c);
	return requester_resume(c, err);
}
