// SPDX-License-Identifier: GPL-2.0
/*
 * The counters of the Soft-RoCE device on a host port, over RDMA netlink.
 * They cannot be reset, so "stats clear" leaves their values in the port's note.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rdma/rdma_netlink.h>

#include "rxe.h"

const struct counter_spec rxe_counters[] = {
	{ "retransmits", RXE_RETRANSMITS, UNIT_NUMBER, true,
	  "times that a QP went back to resend" },
	{ "timeouts", RXE_TIMEOUTS, UNIT_NUMBER, true, "of those, not explained by a NAK" },
	{ "sequence_naks", RXE_SEQUENCE_NAKS, UNIT_NUMBER, false, "NAKs received for a gap" },
	{ "duplicates", RXE_DUPLICATES, UNIT_NUMBER, false, "requests that arrived again" },
	{ "out_of_sequence", RXE_OUT_OF_SEQUENCE, UNIT_NUMBER, false,
	  "requests that arrived after a gap" },
	{},
};

/* rxe has no counter of timeouts. */
static const char *const kernel_names[RXE_COUNTERS] = {
	[RXE_RETRANSMITS] = "completer_retry_err",
	[RXE_SEQUENCE_NAKS] = "rcvd_seq_err",
	[RXE_DUPLICATES] = "duplicate_request",
	[RXE_OUT_OF_SEQUENCE] = "out_of_seq_request",
};

struct search {
	struct rxe *rxe;
	const struct port *port;
	uint32_t *devices;
	size_t count;
	bool found;
};

static int ask(struct context *ctx, unsigned int op, const uint32_t *index, netlink_reader reader,
	       struct search *search)
{
	_Alignas(struct nlmsghdr) char buffer[MESSAGE_MAX];
	struct nlmsghdr *nlh =
		netlink_start(buffer, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, op), index ? 0 : NLM_F_DUMP);
	struct error ignored;

	if (index) {
		mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_DEV_INDEX, *index);
		mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_PORT_INDEX, 1);
	}
	search->found = false;
	return netlink_open(&ctx->rdma, NETLINK_RDMA, &ignored) ?:
		       netlink_talk(&ctx->rdma, nlh, reader, search, &ignored);
}

static void read_device(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *tb[RDMA_NLDEV_ATTR_MAX];
	struct search *search = data;

	netlink_index(nlh, 0, tb, RDMA_NLDEV_ATTR_MAX - 1);
	search->devices = grow(search->devices, search->count, sizeof(*search->devices));
	search->devices[search->count++] = message_get_uint(tb[RDMA_NLDEV_ATTR_DEV_INDEX]);
}

static void read_port(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *tb[RDMA_NLDEV_ATTR_MAX];
	struct search *search = data;

	netlink_index(nlh, 0, tb, RDMA_NLDEV_ATTR_MAX - 1);
	if (message_get_uint(tb[RDMA_NLDEV_ATTR_NDEV_INDEX]) != search->port->ifindex ||
	    !tb[RDMA_NLDEV_ATTR_DEV_NAME])
		return;

	search->found = true;
	search->rxe->index = message_get_uint(tb[RDMA_NLDEV_ATTR_DEV_INDEX]);
	snprintf(search->rxe->name, sizeof(search->rxe->name), "%s",
		 mnl_attr_get_str(tb[RDMA_NLDEV_ATTR_DEV_NAME]));
}

static void read_counter(const struct nlattr *entry, struct search *search)
{
	const struct nlattr *tb[RDMA_NLDEV_ATTR_MAX], *name;

	message_index_nest(entry, tb, RDMA_NLDEV_ATTR_MAX - 1);
	name = tb[RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME];

	for (unsigned int i = 0; name && i < RXE_COUNTERS; i++) {
		if (!kernel_names[i] || strcmp(kernel_names[i], mnl_attr_get_str(name)))
			continue;
		search->rxe->counters.value[i] =
			message_get_uint(tb[RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE]);
		/* A hardware NIC has some of the others too. */
		search->found |= i == RXE_RETRANSMITS;
	}
}

static void read_counters(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *tb[RDMA_NLDEV_ATTR_MAX], *entry;

	netlink_index(nlh, 0, tb, RDMA_NLDEV_ATTR_MAX - 1);
	if (tb[RDMA_NLDEV_ATTR_STAT_HWCOUNTERS])
		mnl_attr_for_each_nested(entry, tb[RDMA_NLDEV_ATTR_STAT_HWCOUNTERS])
			read_counter(entry, data);
}

/* Return whether the port has such a device. */
bool rxe_read(struct context *ctx, const struct port *port, struct rxe *rxe)
{
	struct search search = { .rxe = rxe, .port = port };

	memset(rxe, 0, sizeof(*rxe));
	/* Opening the socket would load the RDMA core. */
	if (!port_is_host(port) || access("/sys/class/infiniband", F_OK))
		return false;

	ask(ctx, RDMA_NLDEV_CMD_GET, NULL, read_device, &search);
	for (size_t i = 0; i < search.count && !search.found; i++)
		ask(ctx, RDMA_NLDEV_CMD_PORT_GET, &search.devices[i], read_port, &search);
	free(search.devices);

	if (search.found)
		ask(ctx, RDMA_NLDEV_CMD_STAT_GET, &rxe->index, read_counters, &search);
	return search.found;
}

/* Any program may have left the note, so it starts with a tag, which is also its version. */
struct note {
	char tag[4];
	uint32_t index;
	uint64_t value[RXE_COUNTERS];
};

_Static_assert(sizeof(struct note) <= ROCE_NOTE_LEN, "the note must fit");

static const struct note blank_note = { .tag = { 'r', 'x', 'e', '1' } };

void rxe_write_note(const struct rxe *rxe, uint8_t *bytes)
{
	struct note note = blank_note;

	note.index = rxe->index;
	memcpy(note.value, rxe->counters.value, sizeof(note.value));
	memcpy(bytes, &note, sizeof(note));
}

void rxe_subtract_note(struct rxe *rxe, const uint8_t *bytes)
{
	uint64_t *value = rxe->counters.value;
	struct note note;

	memcpy(&note, bytes, sizeof(note));
	if (!memcmp(note.tag, blank_note.tag, sizeof(note.tag)) && note.index == rxe->index)
		for (unsigned int i = 0; i < RXE_COUNTERS; i++)
			value[i] -= note.value[i];

	if (value[RXE_RETRANSMITS] > value[RXE_SEQUENCE_NAKS])
		value[RXE_TIMEOUTS] = value[RXE_RETRANSMITS] - value[RXE_SEQUENCE_NAKS];
}
