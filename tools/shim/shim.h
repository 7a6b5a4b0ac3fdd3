/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_H
#define SHIM_H

/*
 * Just enough of a kernel to run both modules in user space, in virtual time. This is all that a
 * program sees of it. Wires, ports and switches are made and read by the same netlink messages
 * as in a real kernel.
 *
 * A process has one such kernel, and one thread in it. Nothing in it is ever taken down.
 */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/netlink.h>

#define SHIM_NEVER UINT64_MAX

/* The type of the messages of sch_roce's generic netlink family. */
#define SHIM_GENL_FAMILY 1000

/* So much of a frame is stored, at most. */
#define SHIM_HEAD_BYTES 80

#define SHIM_TRAILER_BYTES 4

/* A frame is its head, then zeros, and then its trailer. */
struct shim_frame {
	const void *head;
	uint32_t head_bytes, bytes;
	const void *trailer;
};

/* Next hop N is the device with the index @base + @offsets[N]. */
struct shim_next_hops {
	const uint32_t *offsets;
	uint32_t count, base;
};

/* The routes of a namespace, for an IPv4 packet that has come in at a device. */
struct shim_router {
	struct shim_next_hops (*lookup)(const struct shim_router *router, uint32_t daddr,
					uint32_t saddr, unsigned int ifindex);
};

/* It counts the frames that it has in a port, as a socket does. */
struct shim_sender;

/* What the kernel calls. All of it happens inside shim_run(), but for taps. */
struct shim_callbacks {
	void (*alarm)(void);
	/* An IPv4 frame has passed a port in a namespace that has no router. Its head is at @frame. */
	void (*receive)(unsigned int ifindex, const uint8_t *frame);
	/* A frame of a watched sender has left its port, which now has fewer than the mark. */
	void (*writable)(void *owner);
	void (*tap)(unsigned int ifindex, const uint8_t *frame, uint32_t bytes);
	/* @type is an enum roce_event_type, and @action a storm's enum roce_watchdog_action. */
	void (*event)(unsigned int ifindex, unsigned int queue, int type, int action);
};

/* Where all frames have gone. Only a port's and a wire's own counters are missing. */
struct shim_counts {
	uint64_t held; /* that exist now */
	uint64_t dropped; /* by anyone */
	uint64_t unrouted; /* of those, the ones with no route, or no time left to live */
};

/* The seed stands for all that a real kernel would leave to chance. */
void shim_boot(const struct shim_callbacks *callbacks, uint64_t seed);
struct shim_counts shim_counts(void);
/* How often ports and wires came to hold 8 GB, from which on ports pause early. */
uint64_t shim_memory_pressures(void);

uint64_t shim_now_ns(void);
/* There is one alarm, and this replaces it. */
void shim_set_alarm(uint64_t due_ns);
/* Handle up to @events timers. Return false after shim_stop(), or if there is none left. */
bool shim_run(uint64_t events);
void shim_stop(void);

/* Return its number, which serves as its descriptor in netlink. @router may be NULL. */
int shim_add_netns(const struct shim_router *router);

/* Answer a request. Return 0 or an errno; *@why is then the kernel's explanation, or NULL. */
int shim_netlink(int netns, const struct nlmsghdr *nlh,
		 void (*reader)(const struct nlmsghdr *nlh, void *data), void *data,
		 const char **why);

/* Bring a device up. What is routed through it goes to the address @neighbour. */
void shim_link_up(unsigned int ifindex, const uint8_t *neighbour);
void shim_set_carrier(unsigned int ifindex, bool on);
/* Show each frame that it sends or receives to ->tap(). */
void shim_tap(unsigned int ifindex);

/* Into a device's port. @sender may be NULL. */
void shim_send(unsigned int ifindex, const struct shim_frame *frame, struct shim_sender *sender);
/* Past the port. Return false if the wire is busy or down. */
bool shim_inject(unsigned int ifindex, const struct shim_frame *frame);

struct shim_sender *shim_sender_open(void *owner);
/* Its frames are still sent. */
void shim_sender_close(struct shim_sender *sender);
unsigned int shim_sender_queued(const struct shim_sender *sender);
/* Call ->writable() for as long as it has fewer than @mark frames in its port. 0 ends that. */
void shim_sender_watch(struct shim_sender *sender, unsigned int mark);

#endif /* SHIM_H */
