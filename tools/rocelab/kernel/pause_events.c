// SPDX-License-Identifier: GPL-2.0
/* Listening in each namespace for the pause events that "rocectl monitor" shows. */

#include <stdlib.h>
#include <sys/epoll.h>

#include "kernel/backend.h"
#include "lib/kernel/netns.h"
#include "run/pauses.h"

#include <linux/genetlink.h>

/* The kernel sends events in batches, a hundred times a second. */
#define LAST_BATCH_NS (30 * MILLISECOND_NS)

struct listener {
	struct waiter readable;
	struct run *run;
	struct netns_handle *netns;
	struct netlink nl;
	uint64_t seq;
};

struct pauses {
	struct listener *listeners;
	size_t count;
};

static int read_event(const struct nlmsghdr *nlh, void *data)
{
	struct listener *listener = data;
	struct run *run = listener->run;
	const struct nlattr *tb[ROCE_A_EVENT_MAX + 1];
	uint64_t type, seq;
	uint32_t port;

	netlink_index(nlh, GENL_HDRLEN, tb, ROCE_A_EVENT_MAX);
	type = message_get_uint(tb[ROCE_A_EVENT_TYPE]);
	seq = message_get_uint(tb[ROCE_A_EVENT_SEQ]);
	run->outcome->lost_events += seq - listener->seq - (type != ROCE_EVENT_LOST);
	listener->seq = seq;

	if (!pauses_affected_by(type, message_get_uint(tb[ROCE_A_EVENT_ACTION])))
		return MNL_CB_OK;
	port = fabric_find_port(&kernel_of(run)->fabric, listener->netns,
				message_get_uint(tb[ROCE_A_EVENT_IFINDEX]));
	if (port != NONE)
		pauses_record(run->outcome,
			      model_ns_of_wall(run, message_get_uint(tb[ROCE_A_EVENT_TIME])), port,
			      message_get_uint(tb[ROCE_A_EVENT_QUEUE]), type);
	return MNL_CB_OK;
}

/* An overflow shows as a gap in the events' numbers. */
static int on_events(struct waiter *waiter, struct error *err)
{
	struct listener *listener = owner_of(waiter, struct listener, readable);

	netlink_read_notices(&listener->nl, read_event, listener);
	return 0;
}

static int listen_in(struct pauses *pauses, struct run *run, struct netns_handle *netns,
		     struct error *err)
{
	struct listener *listener = &pauses->listeners[pauses->count++];
	bool failed;

	*listener = (struct listener){ { on_events }, run, netns };
	failed = netns_enter(netns->fd, err) ||
		 generic_listen(&netns->generic, &listener->nl, &listener->seq, err);
	if (netns_enter(kernel_of(run)->fabric.home, err) || failed)
		return -1;
	return loop_watch(&kernel_of(run)->loop, mnl_socket_get_fd(listener->nl.socket), EPOLLIN,
			  &listener->readable, err);
}

static void close_pauses(void *part)
{
	struct pauses *pauses = part;

	for (size_t i = 0; i < pauses->count; i++)
		netlink_close(&pauses->listeners[i].nl);
	free(pauses->listeners);
	free(pauses);
}

static void *open_pauses(struct run *run, struct error *err)
{
	struct pauses *pauses = checked(calloc(1, sizeof(*pauses)));
	size_t count;
	struct netns_handle **namespaces = fabric_list_netns(&kernel_of(run)->fabric, &count);
	int ret = 0;

	pauses->listeners = checked(calloc(count, sizeof(*pauses->listeners)));
	for (size_t i = 0; !ret && i < count; i++)
		ret = listen_in(pauses, run, namespaces[i], err);
	free(namespaces);
	if (!ret)
		return pauses;
	close_pauses(pauses);
	return NULL;
}

static int finish(void *part, struct error *err)
{
	struct pauses *pauses = part;

	sleep_ns(LAST_BATCH_NS);
	for (size_t i = 0; i < pauses->count; i++)
		on_events(&pauses->listeners[i].readable, err);
	return 0;
}

const struct part_ops pause_events_part = {
	.open = open_pauses,
	.finish = finish,
	.close = close_pauses,
};
