/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_RXE_H
#define ROCE_RXE_H

#include "lib/kernel/qdisc.h"

/* One port of an RDMA device. */
struct rdma_device {
	char name[64];
	uint32_t index, port;
	unsigned int ifindex; /* 0 unless its interface is in our namespace */
};

/* All zeros to begin with. */
struct rdma {
	struct netlink nl;
	bool listed;
	struct rdma_device *devices;
	size_t count;
};

const struct rdma_device *rdma_find(struct rdma *rdma, unsigned int ifindex);
void rdma_close(struct rdma *rdma);

enum rxe_counter {
	RXE_RETRANSMITS,
	RXE_TIMEOUTS,
	RXE_SEQUENCE_NAKS,
	RXE_DUPLICATES,
	RXE_OUT_OF_SEQUENCE,
	RXE_COUNTERS,
};

extern const struct counter_spec rxe_counters[];

/* The Soft-RoCE device on a port. */
struct rxe {
	const char *name;
	uint32_t index;
	struct counters counters;
	uint64_t sent_packets; /* also those to itself */
};

int rxe_add(const char *name, const char *netdev, struct error *err);
void rxe_delete(struct rdma *rdma, const struct rdma_device *device);
bool rxe_read(struct rdma *rdma, const struct port *port, struct rxe *rxe);
bool rxe_read_device(struct rdma *rdma, const struct rdma_device *device, struct rxe *rxe);
void rxe_write_note(const struct rxe *rxe, uint8_t *bytes);
void rxe_subtract_note(struct rxe *rxe, const uint8_t *bytes);

#endif /* ROCE_RXE_H */
