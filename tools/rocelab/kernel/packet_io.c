// SPDX-License-Identifier: GPL-2.0
/* The hosts' NICs as packet sockets: all frames arrive in two rings, and leave by sendmmsg(). */

#include <arpa/inet.h>
#include <errno.h>
#include <net/ethernet.h>
#include <netpacket/packet.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <linux/filter.h>
#include <linux/sockios.h>

#include "kernel/tx_socket.h"
#include "run/rc/rc.h"
#include "sys/packet_ring.h"

#define RING_SLOTS 32768

struct packet_io {
	struct kernel_run *kernel;
	struct rc_engine *engine;
	struct tx_pool pool;
	int shared_fd; /* for ACKs and short messages; its buffer is never full */

	/* A wake-up costs more than a packet, and most ACKs need none. They are read in passing. */
	struct ring urgent, routine;
	const struct ring *reading; /* the one whose frame is being handled */
	struct waiter arrival;
};

/* The ring takes the ACKs that complete no message, all other frames, both or neither. */
static int open_ring(struct packet_io *io, struct ring *ring, bool plain_acks, bool others,
		     struct error *err)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, BTH_AT),
		BPF_JUMP(BPF_JMP | BPF_JEQ, ACKNOWLEDGE, 0, 3),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, AETH_AT),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYNDROME_ACK, 0, 1),
		BPF_STMT(BPF_RET, plain_acks ? RING_BYTES : 0),
		BPF_STMT(BPF_RET, others ? RING_BYTES : 0),
	};

	return ring_open(ring, fabric_packet_socket(&io->kernel->fabric, err), RING_SLOTS,
			 &(struct sock_fprog){ ARRAY_SIZE(code), code }, err);
}

static int drain(struct packet_io *io, struct ring *ring, struct error *err)
{
	int ret = 0;

	io->reading = ring;
	for (const uint8_t *frame; !ret && (frame = ring_peek(ring)); ring_release(ring))
		ret = rc_receive(io->engine, frame, err);
	return ret;
}

static int poll_rings(void *nics, struct error *err)
{
	struct packet_io *io = nics;

	return drain(io, &io->routine, err) ?: drain(io, &io->urgent, err);
}

static int on_arrival(struct waiter *waiter, struct error *err)
{
	return poll_rings(owner_of(waiter, struct packet_io, arrival), err);
}

static uint64_t rx_delay_ns(void *nics)
{
	return ring_age_ns(((struct packet_io *)nics)->reading);
}

static uint64_t rx_drops(void *nics)
{
	struct packet_io *io = nics;

	return ring_drops(&io->urgent) + ring_drops(&io->routine);
}

static struct sockaddr_ll device_of(const struct packet_io *io, uint32_t port)
{
	return (struct sockaddr_ll){ .sll_family = AF_PACKET,
				     .sll_protocol = htons(ETHERTYPE_IP),
				     .sll_ifindex = (int)io->kernel->fabric.ifindexes[port] };
}

static int send_frames(void *nics, uint32_t port, struct tx_queue *queue, struct frame *frames,
		       unsigned int count, struct error *err)
{
	struct packet_io *io = nics;
	struct sockaddr_ll device = device_of(io, port);
	struct mmsghdr messages[SEND_BATCH];
	int sent;

	for (unsigned int i = 0; i < count; i++)
		messages[i].msg_hdr = (struct msghdr){ .msg_name = &device,
						       .msg_namelen = sizeof(device),
						       .msg_iov = frames[i].parts,
						       .msg_iovlen = ARRAY_SIZE(frames[i].parts) };
	sent = sendmmsg(queue ? tx_socket_of(queue)->fd : io->shared_fd, messages, count, 0);
	if (sent >= 0)
		return sent;
	/* A link that is down refuses packets, where a NIC would lose them. */
	if (errno == ENOBUFS)
		return (int)count;
	return errno == EAGAIN ? 0 : fail(err, "cannot send: %s", strerror(errno));
}

static void send_ack(void *nics, uint32_t port, const struct frame *frame)
{
	struct packet_io *io = nics;
	struct sockaddr_ll device = device_of(io, port);
	size_t len = frame->parts[0].iov_len;
	uint8_t bytes[MAX_ACK_BYTES];

	memcpy(mempcpy(bytes, frame->head, len), frame->icrc, sizeof(frame->icrc));
	sendto(io->shared_fd, bytes, len + sizeof(frame->icrc), 0, (struct sockaddr *)&device,
	       sizeof(device));
}

static struct tx_queue *queue_get(void *nics, struct error *err)
{
	struct packet_io *io = nics;
	struct tx_socket *tx = tx_pool_get(&io->pool, &io->kernel->fabric, err);

	return tx ? &tx->queue : NULL;
}

static void queue_put(void *nics, struct tx_queue *queue)
{
	tx_pool_put(&((struct packet_io *)nics)->pool, tx_socket_of(queue));
}

/* The kernel doubles the size, and says that a socket is writable when half of that is free. */
static void queue_resize(void *nics, struct tx_queue *queue)
{
	const struct lab *lab = ((struct packet_io *)nics)->kernel->run.lab;
	int size = (int)(queue->batch * packet_memory(lab->options.payload));

	setsockopt(tx_socket_of(queue)->fd, SOL_SOCKET, SO_SNDBUFFORCE, &size, sizeof(size));
}

static int queue_watch(void *nics, struct tx_queue *queue, struct error *err)
{
	struct loop *loop = &((struct packet_io *)nics)->kernel->loop;
	struct tx_socket *tx = tx_socket_of(queue);

	if (queue->watched)
		return loop_watch(loop, tx->fd, EPOLLOUT, &tx->writable, err);
	loop_unwatch(loop, tx->fd);
	return 0;
}

static bool queue_is_empty(void *nics, const struct tx_queue *queue)
{
	int queued;

	return !ioctl(tx_socket_of(queue)->fd, SIOCOUTQ, &queued) && !queued;
}

static void close_io(void *nics)
{
	struct packet_io *io = nics;

	tx_pool_close(&io->pool);
	if (io->shared_fd >= 0)
		close(io->shared_fd);
	ring_close(&io->urgent);
	ring_close(&io->routine);
	free(io);
}

static void *open_io(struct run *run, struct rc_engine *engine, bool prompt_acks, struct error *err)
{
	struct packet_io *io = checked(calloc(1, sizeof(*io)));
	struct kernel_run *kernel = kernel_of(run);
	const int unlimited = 1 << 30;

	*io = (struct packet_io){ .kernel = kernel,
				  .engine = engine,
				  .shared_fd = fabric_packet_socket(&kernel->fabric, err),
				  .arrival.ready = on_arrival };
	if (io->shared_fd < 0 || open_ring(io, &io->urgent, prompt_acks, true, err) ||
	    open_ring(io, &io->routine, !prompt_acks, false, err) ||
	    loop_watch(&kernel->loop, io->urgent.fd, EPOLLIN | EPOLLET, &io->arrival, err)) {
		close_io(io);
		return NULL;
	}
	setsockopt(io->shared_fd, SOL_SOCKET, SO_SNDBUFFORCE, &unlimited, sizeof(unlimited));
	return io;
}

const struct nic_ops packet_io_ops = {
	.open = open_io,
	.close = close_io,
	.send = send_frames,
	.send_ack = send_ack,
	.queue_get = queue_get,
	.queue_put = queue_put,
	.queue_resize = queue_resize,
	.queue_watch = queue_watch,
	.queue_is_empty = queue_is_empty,
	.poll = poll_rings,
	.rx_delay_ns = rx_delay_ns,
	.rx_drops = rx_drops,
};
