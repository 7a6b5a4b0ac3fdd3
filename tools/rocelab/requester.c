// SPDX-License-Identifier: GPL-2.0
/* The sending side of a reliable connection: go back N on a NAK or a timeout. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>

#include "packet.h"

#define BATCH 8
#define RETRIES 7

/* The kernel counts a packet as the next power of two, and its own structure. */
#define SKB_BYTES 256
#define SKB_TAIL_BYTES 384

static uint64_t send_limit(const struct connection *c)
{
	return c->engine->window ? MIN(c->queue.units, c->acked + c->engine->window) :
				   c->queue.units;
}

/* With write-only, each packet is an RDMA WRITE by itself. */
static void build(struct connection *c, uint64_t index, struct frame *frame)
{
	const struct lab *lab = c->engine->run->lab;
	const struct send_entry *entry = send_queue_find(&c->queue, index);
	bool wants_ack = index + 1 == entry->end || (index + 1) % lab->is.ack_every == 0;
	bool alone = c->engine->write_only, first = alone || index == entry->first,
	     last = alone || index + 1 == entry->end;
	uint8_t reth[RETH_BYTES] = {};
	struct template own;
	uint32_t bytes;

	if (!first && !last) {
		frame_build(frame, &c->middle, WRITE_MIDDLE, c->first_psn + index, wants_ack, NULL);
		return;
	}
	bytes = send_queue_bytes(&c->queue, entry, index);
	put_be(reth, 8, send_queue_offset(&c->queue, entry, index));
	put_be(reth + 12, 4, alone ? bytes : entry->message.bytes);
	if (alone && bytes == lab->is.payload)
		own = c->middle;
	else
		template_init(&own, &c->header, first ? RETH_BYTES : 0, bytes);
	frame_build(frame, &own,
		    !first ? WRITE_LAST :
		    last   ? WRITE_ONLY :
			     WRITE_FIRST,
		    c->first_psn + index, wants_ack, reth);
}

static void restart_timer(struct connection *c)
{
	struct packet_engine *engine = c->engine;

	c->deadline_ns = c->acked == c->highest ? NEVER : now_ns() + engine->timeout_ns;
	engine->timeout.due_ns = MIN(engine->timeout.due_ns, c->deadline_ns);
}

/* Wait for room only while there is something that may be sent. */
static int watch(struct connection *c, struct error *err)
{
	struct outlet *outlet = c->outlet;
	struct loop *loop = &c->engine->run->loop;
	bool wanted = c->next < send_limit(c);

	if (wanted == outlet->watched)
		return 0;
	outlet->watched = wanted;
	if (wanted)
		return loop_watch(loop, outlet->fd, EPOLLOUT, &outlet->writable, err);
	loop_unwatch(loop, outlet->fd);
	return 0;
}

static int send_some(struct connection *c, struct error *err)
{
	unsigned int count = MIN(send_limit(c) - MIN(c->next, send_limit(c)), BATCH);
	struct mmsghdr messages[BATCH];
	struct frame frames[BATCH];
	int sent;

	for (unsigned int i = 0; i < count; i++) {
		build(c, c->next + i, &frames[i]);
		messages[i].msg_hdr = (struct msghdr){ &c->out, sizeof(c->out), frames[i].parts,
						       ARRAY_SIZE(frames[i].parts) };
	}
	sent = count ? sendmmsg(c->outlet->fd, messages, count, 0) : 0;
	/* A link that is down refuses packets, where a NIC would lose them. */
	if (sent < 0 && errno != EAGAIN && errno != ENOBUFS)
		return fail(err, "cannot send: %s", strerror(errno));
	if (sent < 0)
		sent = errno == ENOBUFS ? (int)count : 0;

	c->engine->run->outcome->retransmits += MIN(c->highest - c->next, (uint64_t)sent);
	c->next += sent;
	c->highest = MAX(c->highest, c->next);
	if (c->deadline_ns == NEVER)
		restart_timer(c);
	return watch(c, err);
}

static int on_room(struct waiter *waiter, struct error *err)
{
	struct outlet *outlet = owner_of(waiter, struct outlet, writable);

	return outlet->user ? send_some(outlet->user, err) : 0;
}

/* The kernel doubles the size, and says that there is room when half of that is free. */
static struct outlet *open_outlet(struct connection *c, struct error *err)
{
	struct run *run = c->engine->run;
	uint32_t bytes = run->lab->is.payload + HEADER_BYTES + SKB_TAIL_BYTES;
	int size = BATCH * ((int)BIT(32 - __builtin_clz(bytes)) + SKB_BYTES);
	int fd = run_packet_socket(run, run->lab->flows[c->flow].src, err);
	struct outlet *outlet;

	if (fd < 0)
		return NULL;
	setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &size, sizeof(size));
	outlet = checked(calloc(1, sizeof(*outlet)));
	*outlet = (struct outlet){ { on_room }, fd };
	return outlet;
}

int requester_start(struct connection *c, struct error *err)
{
	struct packet_engine *engine = c->engine;

	c->outlet = engine->spare ?: open_outlet(c, err);
	if (!c->outlet)
		return fail_in(err, "with %zu flows at once", engine->active_count);
	engine->spare = c->outlet->next_spare;
	c->outlet->user = c;
	return send_some(c, err);
}

/* There is more to send, or more may be sent. */
int requester_resume(struct connection *c, struct error *err)
{
	return c->outlet->watched ? 0 : send_some(c, err);
}

void requester_stop(struct connection *c)
{
	struct outlet *outlet = c->outlet;

	if (!outlet)
		return;
	if (outlet->watched)
		loop_unwatch(&c->engine->run->loop, outlet->fd);
	*outlet = (struct outlet){ outlet->writable, outlet->fd, .next_spare = c->engine->spare };
	c->engine->spare = outlet;
}

/* An ACK names the last packet that came, and a NAK the first that did not. */
int requester_receive(struct connection *c, const uint8_t *frame, struct error *err)
{
	bool nak = frame[AETH_AT] == SYNDROME_NAK;
	int32_t gain = psn_distance(c, get_be24(frame + BTH_AT + 9), c->acked) + !nak;

	if (gain < 0 || c->acked + gain > c->highest)
		return 0;

	c->acked += gain;
	while (c->completed < c->queue.count && c->queue.entries[c->completed].end <= c->acked) {
		const struct message *message = &c->queue.entries[c->completed++].message;

		c->bytes_left -= message->bytes;
		schedule_acknowledged(c->engine->run->schedule, message->flow, message->bytes);
	}
	if (!c->bytes_left) {
		connection_end(c);
		return 0;
	}
	c->next = nak ? c->acked : MAX(c->next, c->acked);
	if (gain) {
		c->retries = 0;
		restart_timer(c);
	}
	return requester_resume(c, err);
}

int requester_time_out(struct connection *c, struct error *err)
{
	c->engine->run->outcome->timeouts++;
	if (c->retries++ == RETRIES) {
		connection_end(c);
		return 0;
	}
	c->next = c->acked;
	restart_timer(c);
	return watch(c, err);
}
