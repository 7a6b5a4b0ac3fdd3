// SPDX-License-Identifier: GPL-2.0
/* Listening in each namespace for links that go down or come back, so that the routes follow. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

#include "kernel/backend.h"
#include "lib/kernel/netns.h"
#include "run/faults.h"

#include <linux/if.h>
#include <linux/rtnetlink.h>

#define WORKS (IFF_UP | IFF_LOWER_UP)

struct listener {
	struct waiter readable;
	struct link_events *events;
	struct netns_handle *netns;
	struct netlink nl;
};

struct link_events {
	struct run *run;
	struct listener *listeners;
	size_t count;
	unsigned int *lacks; /* by port: what it lacks of WORKS */
	uint32_t *reopened; /* ports that were set down and up again, and are yet to be restored */
	size_t reopened_count;
};

static void take_flags(struct link_events *events, uint32_t port, unsigned int flags, bool unsure)
{
	unsigned int before = events->lacks[port];

	events->lacks[port] = ~flags & WORKS;
	if (flags & IFF_UP && (before & IFF_UP || unsure))
		APPEND(events->reopened, events->reopened_count, port);
	if (events->lacks[port] != before || unsure)
		faults_note_carrier(events->run->faults, port / 2,
				    !events->lacks[port] && !events->lacks[port ^ 1]);
}

static void take_link(struct listener *listener, const struct nlmsghdr *nlh, bool unsure)
{
	const struct ifinfomsg *ifi = mnl_nlmsg_get_payload(nlh);
	uint32_t port = fabric_find_port(&kernel_of(listener->events->run)->fabric, listener->netns,
					 ifi->ifi_index);

	if (port != NONE && ifi->ifi_family == AF_UNSPEC)
		take_flags(listener->events, port,
			   nlh->nlmsg_type == RTM_NEWLINK ? ifi->ifi_flags : 0, unsure);
}

static int read_event(const struct nlmsghdr *nlh, void *listener)
{
	take_link(listener, nlh, false);
	return MNL_CB_OK;
}

/* After lost events, any port may have been down meanwhile. */
static void read_dumped(const struct nlmsghdr *nlh, void *listener)
{
	take_link(listener, nlh, true);
}

/* A port that cannot be restored is down again, and will have another event. */
static int on_events(struct waiter *waiter, struct error *err)
{
	struct listener *listener = owner_of(waiter, struct listener, readable);
	struct link_events *events = listener->events;
	struct error ignored;

	if (netlink_read_notices(&listener->nl, read_event, listener) &&
	    netlink_dump(&listener->netns->route, RTM_GETLINK, read_dumped, listener, err))
		return -1;
	while (events->reopened_count)
		fabric_restore_port(&kernel_of(events->run)->fabric,
				    events->reopened[--events->reopened_count], &ignored);
	return 0;
}

static int listen_in(struct link_events *events, struct netns_handle *netns, struct error *err)
{
	struct listener *listener = &events->listeners[events->count++];
	struct kernel_run *kernel = kernel_of(events->run);
	int group = RTNLGRP_LINK;
	bool failed;

	*listener =
		(struct listener){ .readable.ready = on_events, .events = events, .netns = netns };
	failed = netns_enter(netns->fd, err) || netlink_open(&listener->nl, NETLINK_ROUTE, err);
	if (netns_enter(kernel->fabric.home, err) || failed)
		return -1;
	if (mnl_socket_setsockopt(listener->nl.socket, NETLINK_ADD_MEMBERSHIP, &group,
				  sizeof(group)))
		return fail(err, "cannot listen for links: %s", strerror(errno));
	return loop_watch(&kernel->loop, mnl_socket_get_fd(listener->nl.socket), EPOLLIN,
			  &listener->readable, err);
}

static void close_events(void *part)
{
	struct link_events *events = part;

	for (size_t i = 0; i < events->count; i++)
		netlink_close(&events->listeners[i].nl);
	free(events->reopened);
	free(events->lacks);
	free(events->listeners);
	free(events);
}

/* Machines that share a lab would each know other links to be down, and could make a loop. */
static void *open_events(struct run *run, struct error *err)
{
	struct link_events *events = checked(calloc(1, sizeof(*events)));
	size_t count;
	struct netns_handle **namespaces = fabric_list_netns(&kernel_of(run)->fabric, &count);
	int ret = 0;

	events->run = run;
	events->listeners = checked(calloc(count, sizeof(*events->listeners)));
	events->lacks = checked(calloc(lab_port_count(run->lab), sizeof(*events->lacks)));
	for (size_t i = 0; !ret && run->lab->machine == NONE && i < count; i++)
		ret = listen_in(events, namespaces[i], err);
	free(namespaces);
	if (!ret)
		return events;
	close_events(events);
	return NULL;
}

const struct part_ops link_events_part = {
	.open = open_events,
	.close = close_events,
};
