// SPDX-License-Identifier: GPL-2.0
/* A packet socket's receive ring, which takes no system call to read. */

#include <arpa/inet.h>
#include <errno.h>
#include <net/if_arp.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>

#include "sys/packet_ring.h"

#define SLOT_BYTES 128
#define BLOCK_BYTES 65536

/* @slots is a power of two, and a whole block or more. */
int ring_open(struct ring *ring, int fd, uint32_t slots, const struct sock_fprog *filter,
	      struct error *err)
{
	const struct tpacket_req request = { BLOCK_BYTES, slots * SLOT_BYTES / BLOCK_BYTES,
					     SLOT_BYTES, slots };
	const struct sockaddr_ll any = { AF_PACKET, htons(ETH_P_IP) };
	const int version = TPACKET_V2;

	*ring = (struct ring){ fd, MAP_FAILED, slots };
	if (fd < 0)
		return -1;
	if (!setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, filter, sizeof(*filter)) &&
	    !setsockopt(fd, SOL_PACKET, PACKET_VERSION, &version, sizeof(version)) &&
	    !setsockopt(fd, SOL_PACKET, PACKET_RX_RING, &request, sizeof(request)))
		ring->memory = mmap(NULL, (size_t)slots * SLOT_BYTES, PROT_READ | PROT_WRITE,
				    MAP_SHARED, fd, 0);
	if (ring->memory == MAP_FAILED || bind(fd, (const struct sockaddr *)&any, sizeof(any)))
		return fail(err, "cannot set up a receive ring: %s", strerror(errno));
	return 0;
}

void ring_close(struct ring *ring)
{
	if (ring->slots && ring->memory != MAP_FAILED)
		munmap(ring->memory, (size_t)ring->slots * SLOT_BYTES);
	if (ring->slots && ring->fd >= 0)
		close(ring->fd);
}

static struct tpacket2_hdr *next_slot(const struct ring *ring)
{
	return (void *)(ring->memory + (size_t)ring->next * SLOT_BYTES);
}

const uint8_t *ring_peek(const struct ring *ring)
{
	struct tpacket2_hdr *slot = next_slot(ring);

	if (!(__atomic_load_n(&slot->tp_status, __ATOMIC_ACQUIRE) & TP_STATUS_USER))
		return NULL;
	return (const uint8_t *)slot + slot->tp_mac;
}

/* The kernel stamps it by the calendar. */
uint64_t ring_age_ns(const struct ring *ring)
{
	const struct tpacket2_hdr *slot = next_slot(ring);
	uint64_t came_ns = slot->tp_sec * SECOND_NS + slot->tp_nsec, now = wall_now_ns();

	return now > came_ns ? now - came_ns : 0;
}

bool ring_is_looped(const struct ring *ring)
{
	const uint8_t *slot = (const uint8_t *)next_slot(ring);
	const struct sockaddr_ll *from =
		(const void *)(slot + TPACKET_ALIGN(sizeof(struct tpacket2_hdr)));

	return from->sll_hatype == ARPHRD_LOOPBACK;
}

void ring_release(struct ring *ring)
{
	__atomic_store_n(&next_slot(ring)->tp_status, TP_STATUS_KERNEL, __ATOMIC_RELEASE);
	ring->next = (ring->next + 1) & (ring->slots - 1);
}

uint64_t ring_drops(const struct ring *ring)
{
	struct tpacket_stats stats = {};

	getsockopt(ring->fd, SOL_PACKET, PACKET_STATISTICS, &stats, &(socklen_t){ sizeof(stats) });
	return stats.tp_drops;
}
