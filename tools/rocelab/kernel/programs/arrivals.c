// SPDX-License-Identifier: GPL-2.0
/*
 * Watching what reaches the hosts while programs run: their queue pairs, what a host sends to
 * itself, and meanwhile how the machine copes. The rings are read in ticks, so that a packet
 * wakes nobody. While no packets come, there are no ticks.
 */

#include <math.h>
#include <netinet/ip.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/param.h>

#include <linux/filter.h>
#include <linux/if_ether.h>

#include "kernel/backend.h"
#include "kernel/host_files.h"
#include "lib/base/ethernet.h"
#include "run/queue_pairs.h"
#include "run/rc/frame.h"
#include "sys/packet_ring.h"
#include "sys/task_meter.h"

#define TICK_NS (20 * MILLISECOND_NS)
/* A shorter silence may be the machine's doing, and counts as part of the traffic. */
#define QUIET_TICKS 5

/* Of a round trip. Programs that share a CPU and yield it wait all the time, but never for long. */
#define HARMLESS_WAIT 0.1

#define ALL_SLOTS 65536
#define LEAST_SLOTS 4096

#define IN_IP(member) (ETH_HLEN + offsetof(struct iphdr, member))
#define UDP_PORT_AT (ETH_HLEN + sizeof(struct iphdr) + 2)

struct host_ring {
	struct ring ring;
	struct waiter readable;
	struct arrivals *arrivals;
};

struct load {
	double elapsed_ns, worker_ns, wait_ns, waits;
};

struct arrivals {
	struct run *run;
	struct host_ring *rings;
	size_t count;
	uint32_t *hosts; /* nodes, by their numbers */
	struct queue_pair_index queue_pairs;

	struct timer tick;
	struct task_meter meter;
	char *hosts_path;
	uint64_t read_ns;
	unsigned int quiet_ticks;
	struct load pending; /* since the last packet */
	struct load weighted; /* each stretch of time, times the packets in it */
};

static uint32_t host_at(const struct arrivals *arrivals, const uint8_t *address)
{
	uint32_t number =
		((uint32_t)*address << 24 | get_be24(address + 1)) - arrivals->run->first_address;

	return number < arrivals->run->lab->host_count ? arrivals->hosts[number] : NONE;
}

static void take_frame(struct arrivals *arrivals, const struct ring *ring, const uint8_t *frame)
{
	struct run *run = arrivals->run;
	uint32_t src = host_at(arrivals, frame + IN_IP(saddr)),
		 dst = host_at(arrivals, frame + IN_IP(daddr));
	uint32_t bytes = frame[IN_IP(tot_len)] << 8 | frame[IN_IP(tot_len) + 1];

	if (dst == NONE)
		return;
	if (ring_is_looped(ring))
		run->outcome->ports[lab_host_port(run->lab, dst)].looped_ip +=
			howmany(bytes, lab_mtu(run->lab));
	else if (src == dst)
		run->outcome->ports[lab_host_port(run->lab, dst)].hairpinned++;
	else if (!run->is_endless && src != NONE && frame[IN_IP(protocol)] == IPPROTO_UDP &&
		 (frame[UDP_PORT_AT] << 8 | frame[UDP_PORT_AT + 1]) == ROCE_UDP_PORT)
		queue_pairs_count(&arrivals->queue_pairs, run, frame, src, dst,
				  run_model_ns(run, now_ns() - ring_age_ns(ring)));
}

/* Return how many packets have come. A ring that fills as fast as it is read must not hold us. */
static uint64_t drain(struct arrivals *arrivals)
{
	uint64_t packets = 0;

	for (size_t i = 0; i < arrivals->count; i++) {
		struct ring *ring = &arrivals->rings[i].ring;
		const uint8_t *frame;
		uint32_t taken = 0;

		for (; taken < ring->slots && (frame = ring_peek(ring));
		     taken++, ring_release(ring))
			take_frame(arrivals, ring, frame);
		packets += taken;
	}
	return packets;
}

static void add_load(struct load *sum, const struct load *load, double weight)
{
	sum->elapsed_ns += weight * load->elapsed_ns;
	sum->worker_ns += weight * load->worker_ns;
	sum->wait_ns += weight * load->wait_ns;
	sum->waits += weight * load->waits;
}

/* Across one switch, on the real clock. */
static double round_trip_ns(const struct run *run)
{
	const struct lab *lab = run->lab;

	return 4 * (double)run->outcome->dilation *
	       ((double)lab->options.delay_ns +
		bytes_ns(lab_largest_packet(lab), lab->options.rate));
}

static struct load read_load(struct arrivals *arrivals)
{
	uint64_t before_ns = arrivals->read_ns;
	struct task_load load;

	arrivals->read_ns = now_ns();
	load = task_meter_read(&arrivals->meter);
	if ((double)load.wait_ns <
	    HARMLESS_WAIT * round_trip_ns(arrivals->run) * (double)load.waits)
		load.wait_ns = load.waits = 0;
	return (struct load){ .elapsed_ns = (double)(arrivals->read_ns - before_ns),
			      .worker_ns = (double)load.worker_ns,
			      .wait_ns = (double)load.wait_ns,
			      .waits = (double)load.waits };
}

static void look(struct arrivals *arrivals)
{
	uint64_t packets = drain(arrivals);
	struct load load = read_load(arrivals);

	add_load(&arrivals->pending, &load, 1);
	arrivals->quiet_ticks = packets ? 0 : arrivals->quiet_ticks + 1;
	if (!packets)
		return;
	add_load(&arrivals->weighted, &arrivals->pending, (double)packets);
	arrivals->pending = (struct load){};
}

static int await_packets(struct arrivals *arrivals, struct error *err)
{
	for (struct host_ring *at = arrivals->rings; at < arrivals->rings + arrivals->count; at++)
		if (loop_watch(&kernel_of(arrivals->run)->loop, at->ring.fd, EPOLLIN, &at->readable,
			       err))
			return -1;
	return 0;
}

static int on_tick(struct timer *timer, struct error *err)
{
	struct arrivals *arrivals = owner_of(timer, struct arrivals, tick);

	look(arrivals);
	if (arrivals->quiet_ticks >= QUIET_TICKS)
		return await_packets(arrivals, err);
	run_set_timer(arrivals->run, timer, now_ns() + TICK_NS);
	return 0;
}

static int on_first_packet(struct waiter *waiter, struct error *err)
{
	struct arrivals *arrivals = owner_of(waiter, struct host_ring, readable)->arrivals;

	if (arrivals->tick.due_ns != NEVER)
		return 0;
	for (size_t i = 0; i < arrivals->count; i++)
		loop_unwatch(&kernel_of(arrivals->run)->loop, arrivals->rings[i].ring.fd);
	read_load(arrivals);
	arrivals->pending = (struct load){};
	run_set_timer(arrivals->run, &arrivals->tick, now_ns() + TICK_NS);
	return 0;
}

/* It takes what is for the lab's addresses. */
static int open_ring(struct arrivals *arrivals, struct netns_handle *netns, uint32_t slots,
		     struct error *err)
{
	struct host_ring *added = &arrivals->rings[arrivals->count++];
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 SKF_NET_OFF + (int)offsetof(struct iphdr, daddr)),
		BPF_STMT(BPF_ALU | BPF_SUB, arrivals->run->first_address),
		BPF_JUMP(BPF_JMP | BPF_JGE, arrivals->run->lab->host_count, 1, 0),
		BPF_STMT(BPF_RET, RING_BYTES),
		BPF_STMT(BPF_RET, 0),
	};

	*added = (struct host_ring){ .readable.ready = on_first_packet, .arrivals = arrivals };
	return ring_open(&added->ring,
			 fabric_packet_socket_in(&kernel_of(arrivals->run)->fabric, netns, err),
			 slots, &(struct sock_fprog){ ARRAY_SIZE(code), code }, err);
}

static int open_rings(struct arrivals *arrivals, struct error *err)
{
	struct fabric *fabric = &kernel_of(arrivals->run)->fabric;
	uint32_t slots = ALL_SLOTS;

	if (fabric->hosts_kind != HOSTS_ISOLATED)
		return open_ring(arrivals, &fabric->hosts, slots, err);

	while (slots > LEAST_SLOTS && slots * fabric->lab->host_count > ALL_SLOTS)
		slots /= 2;
	for_each_host(fabric->lab, node)
		if (lab_is_here(fabric->lab, node) &&
		    open_ring(arrivals, fabric_netns(fabric, node), slots, err))
			return -1;
	return 0;
}

static void close_arrivals(void *part)
{
	struct arrivals *arrivals = part;

	for (size_t i = 0; i < arrivals->count; i++)
		ring_close(&arrivals->rings[i].ring);
	queue_pairs_close(&arrivals->queue_pairs);
	task_meter_close(&arrivals->meter);
	free(arrivals->hosts_path);
	free(arrivals->hosts);
	free(arrivals->rings);
	free(arrivals);
}

static void *open_arrivals(struct run *run, struct error *err)
{
	struct arrivals *arrivals = checked(malloc(sizeof(*arrivals)));
	const struct lab *lab = run->lab;

	*arrivals = (struct arrivals){
		.run = run,
		.rings = checked(calloc(lab->host_count, sizeof(*arrivals->rings))),
		.hosts = checked(calloc(lab->host_count, sizeof(*arrivals->hosts))),
		.tick.expire = on_tick,
		.hosts_path = state_dir_path(kernel_of(run)->fabric.dir, HOSTS_FILE),
	};
	arrivals->meter =
		(struct task_meter){ .variable = HOSTS_VARIABLE, .value = arrivals->hosts_path };
	for_each_host(lab, node)
		arrivals->hosts[lab->nodes[node].number] = node;
	if (!open_rings(arrivals, err) && !await_packets(arrivals, err))
		return arrivals;
	close_arrivals(arrivals);
	return NULL;
}

static void begin(void *part)
{
	struct arrivals *arrivals = part;

	run_add_timer(arrivals->run, &arrivals->tick, NEVER);
}

static int measure(void *part, struct error *err)
{
	struct arrivals *arrivals = part;
	struct outcome *outcome = arrivals->run->outcome;
	const struct load *load = &arrivals->weighted;

	if (arrivals->tick.due_ns != NEVER)
		look(arrivals);
	else
		drain(arrivals);
	outcome->busiest_cpu = fmin(load->worker_ns / fmax(load->elapsed_ns, 1), 1);
	outcome->programs.wait_share = fmin(load->wait_ns / fmax(load->elapsed_ns, 1), 1);
	outcome->programs.wait_ns =
		(uint64_t)(load->wait_ns / fmax(load->waits, 1)) / outcome->dilation;
	return 0;
}

static int finish(void *part, struct error *err)
{
	struct arrivals *arrivals = part;

	for (size_t i = 0; i < arrivals->count; i++)
		arrivals->run->outcome->lost_events += ring_drops(&arrivals->rings[i].ring);
	return 0;
}

const struct part_ops arrivals_part = {
	.open = open_arrivals,
	.begin = begin,
	.measure = measure,
	.finish = finish,
	.close = close_arrivals,
};
