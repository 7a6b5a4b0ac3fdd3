/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_PACKET_RING_H
#define ROCELAB_PACKET_RING_H

#include "lib/base/util.h"

struct sock_fprog;

/* The heads of the IPv4 frames that come to any device of a namespace. */
struct ring {
	int fd;
	uint8_t *memory;
	uint32_t slots, next;
};

/* It takes over @fd, a packet socket. */
int ring_open(struct ring *ring, int fd, uint32_t slots, const struct sock_fprog *filter,
	      struct error *err);
void ring_close(struct ring *ring);

/* The next frame's first RING_BYTES, or NULL. They are good until ring_release(). */
const uint8_t *ring_peek(const struct ring *ring);
/* How long ago that frame came. */
uint64_t ring_age_ns(const struct ring *ring);
/* Whether it came over the loopback device. */
bool ring_is_looped(const struct ring *ring);
void ring_release(struct ring *ring);
uint64_t ring_drops(const struct ring *ring);

#define RING_BYTES 62

#endif /* ROCELAB_PACKET_RING_H */
