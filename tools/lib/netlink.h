/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_NETLINK_H
#define ROCE_NETLINK_H

#include <libmnl/libmnl.h>

#include "util.h"

#define RECEIVE_BUFFER 32768

struct netlink {
	struct mnl_socket *socket;
	uint32_t seq;
};

/* It gets each reply. */
typedef void (*netlink_reader)(const struct nlmsghdr *nlh, void *data);

int netlink_open(struct netlink *nl, int protocol, struct error *err);
void netlink_close(struct netlink *nl);
struct nlmsghdr *netlink_start(void *buffer, uint16_t type, uint16_t flags);
int netlink_talk(struct netlink *nl, struct nlmsghdr *request, netlink_reader reader, void *data,
		 struct error *err);
void netlink_index(const struct nlmsghdr *nlh, size_t header_len, const struct nlattr **tb,
		   unsigned int max);

#endif /* ROCE_NETLINK_H */
