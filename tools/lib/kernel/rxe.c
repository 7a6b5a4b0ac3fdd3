// SPDX-License-Identifier: GPL-2.0
/*
 * The Soft-RoCE device on a host port, over RDMA netlink. Its counters
 * cannot be reset, so "stats clear" leaves their values in the port's note.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rdma/rdma_netlink.h>

#include "lib/kernel/rxe.h"

const struct counter_spec rxe_counters[] = {
	{ "retransmits", RXE_RETRANSMITS, UNIT_NUMBER, COUNTER_ALWAYS,
	  "times that a QP went back to resend" },
	{ "timeouts", RXE_TIMEOUTS, UNIT_NUMBER, COUNTER_ALWAYS | COUNTER_LEVEL,
	  "retransmits that no NAK explains" },
	{ "sequence_naks", RXE_SEQUENCE_NAKS, UNIT_NUMBER, 0, "NAKs received for a gap" },
	{ "duplicates", RXE_DUPLICATES, UNIT_NUMBER, 0, "requests that arrived again" },
	{ "out_of_sequence", RXE_OUT_OF_SEQUENCE, UNIT_NUMBER, 0,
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

static int ask(struct rdma *rdma, unsigned int op, const struct rdma_device *device,
	       netlink_reader reader, void *data)
{
	_Alignas(struct nlmsghdr) char buffer[MESSAGE_MAX];
	struct nlmsghdr *nlh =
		netlink_start(buffer, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, op), device ? 0 : NLM_F_DUMP);
	struct error ignored;

	if (device) {
		mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_DEV_INDEX, device->index);
		mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_PORT_INDEX, device->port);
	}
	return netlink_talk(&rdma->nl, nlh, reader, data, &ignored);
}

/* A dump's PORT_INDEX is the number of ports. */
static void read_device(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *tb[RDMA_NLDEV_ATTR_MAX];
	struct rdma_device device = {};
	struct rdma *rdma = data;

	netlink_index(nlh, 0, tb, RDMA_NLDEV_ATTR_MAX - 1);
	if (!tb[RDMA_NLDEV_ATTR_DEV_NAME])
		return;

	device.index = message_get_uint(tb[RDMA_NLDEV_ATTR_DEV_INDEX]);
	snprintf(device.name, sizeof(device.name), "%s",
		 mnl_attr_get_str(tb[RDMA_NLDEV_ATTR_DEV_NAME]));
	while (device.port++ < message_get_uint(tb[RDMA_NLDEV_ATTR_PORT_INDEX]))
		APPEND(rdma->devices, rdma->count, device);
}

static void read_port(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *tb[RDMA_NLDEV_ATTR_MAX];
	struct rdma_device *device = data;

	netlink_index(nlh, 0, tb, RDMA_NLDEV_ATTR_MAX - 1);
	device->ifindex = message_get_uint(tb[RDMA_NLDEV_ATTR_NDEV_INDEX]);
}

static int by_ifindex(const void *a, const void *b)
{
	return (int)((const struct rdma_device *)a)->ifindex -
	       (int)((const struct rdma_device *)b)->ifindex;
}

static int by_ifindex_and_age(const void *a, const void *b)
{
	return by_ifindex(a, b) ?:
				  (int)((const struct rdma_device *)a)->index -
			       (int)((const struct rdma_device *)b)->index;
}

/* The first call lists the devices, for the namespace that the caller is in. */
const struct rdma_device *rdma_find(struct rdma *rdma, unsigned int ifindex)
{
	const struct rdma_device *found;
	struct error ignored;

	/* Opening the socket would load the RDMA core. */
	if (!rdma->listed && !access("/sys/class/infiniband", F_OK) &&
	    !netlink_open(&rdma->nl, NETLINK_RDMA, &ignored)) {
		ask(rdma, RDMA_NLDEV_CMD_GET, NULL, read_device, rdma);
		for (size_t i = 0; i < rdma->count; i++)
			ask(rdma, RDMA_NLDEV_CMD_PORT_GET, &rdma->devices[i], read_port,
			    &rdma->devices[i]);
		if (rdma->count)
			qsort(rdma->devices, rdma->count, sizeof(*found), by_ifindex_and_age);
	}
	rdma->listed = true;

	if (!rdma->count)
		return NULL;
	found = bsearch(&(struct rdma_device){ .ifindex = ifindex }, rdma->devices, rdma->count,
			sizeof(*found), by_ifindex);
	while (found && found > rdma->devices && found[-1].ifindex == ifindex)
		found--;
	return found;
}

void rdma_close(struct rdma *rdma)
{
	netlink_close(&rdma->nl);
	free(rdma->devices);
}

int rxe_add(const char *name, const char *netdev, struct error *err)
{
	_Alignas(struct nlmsghdr) char buffer[MESSAGE_MAX];
	struct nlmsghdr *nlh =
		netlink_start(buffer, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_NEWLINK), 0);
	struct netlink nl = {};
	int ret;

	mnl_attr_put_strz(nlh, RDMA_NLDEV_ATTR_DEV_NAME, name);
	mnl_attr_put_strz(nlh, RDMA_NLDEV_ATTR_LINK_TYPE, "rxe");
	mnl_attr_put_strz(nlh, RDMA_NLDEV_ATTR_NDEV_NAME, netdev);
	ret = netlink_open(&nl, NETLINK_RDMA, err) ?: netlink_talk(&nl, nlh, NULL, NULL, err);
	netlink_close(&nl);
	return ret ? fail_in(err,
			     "cannot add a Soft-RoCE device, which needs the module rdma_rxe") :
		     0;
}

void rxe_delete(struct rdma *rdma, const struct rdma_device *device)
{
	ask(rdma, RDMA_NLDEV_CMD_DELLINK, device, NULL, NULL);
}

struct search {
	struct rxe *rxe;
	bool found;
};

static void read_counter(const struct nlattr *entry, struct search *search)
{
	const struct nlattr *tb[RDMA_NLDEV_ATTR_MAX], *name;

	message_index_nest(entry, tb, RDMA_NLDEV_ATTR_MAX - 1);
	name = tb[RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME];

	if (name && !strcmp(mnl_attr_get_str(name), "sent_pkts"))
		search->rxe->sent_packets =
			message_get_uint(tb[RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE]);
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

/* Return whether @device, which may be NULL, is Soft-RoCE. */
bool rxe_read_device(struct rdma *rdma, const struct rdma_device *device, struct rxe *rxe)
{
	struct search search = { .rxe = rxe };

	memset(rxe, 0, sizeof(*rxe));
	if (!device)
		return false;

	rxe->name = device->name;
	rxe->index = device->index;
	ask(rdma, RDMA_NLDEV_CMD_STAT_GET, device, read_counters, &search);
	return search.found;
}

/* Return whether the port has such a device. */
bool rxe_read(struct rdma *rdma, const struct port *port, struct rxe *rxe)
{
	return rxe_read_device(rdma, port_is_host(port) ? rdma_find(rdma, port->ifindex) : NULL,
			       rxe);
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
