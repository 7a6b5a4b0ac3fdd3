// SPDX-License-Identifier: GPL-2.0
/* One request and its replies, with the kernel's own explanation of a refusal. */

#include <errno.h>
#include <string.h>

#include "message.h"
#include "netlink.h"

int netlink_open(struct netlink *nl, int protocol, struct error *err)
{
	int on = 1;

	if (nl->socket)
		return 0;

	nl->socket = mnl_socket_open2(protocol, SOCK_CLOEXEC);
	if (!nl->socket || mnl_socket_bind(nl->socket, 0, MNL_SOCKET_AUTOPID)) {
		error_set(err, "cannot open a netlink socket: %s", strerror(errno));
		netlink_close(nl);
		return -1;
	}
	mnl_socket_setsockopt(nl->socket, NETLINK_EXT_ACK, &on, sizeof(on));
	mnl_socket_setsockopt(nl->socket, NETLINK_CAP_ACK, &on, sizeof(on));
	return 0;
}

void netlink_close(struct netlink *nl)
{
	if (nl->socket)
		mnl_socket_close(nl->socket);
	nl->socket = NULL;
}

struct nlmsghdr *netlink_start(void *buffer, uint16_t type, uint16_t flags)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buffer);

	nlh->nlmsg_type = type;
	nlh->nlmsg_flags = NLM_F_REQUEST | flags;
	/* A dump ends with NLMSG_DONE instead. */
	if ((flags & NLM_F_DUMP) != NLM_F_DUMP)
		nlh->nlmsg_flags |= NLM_F_ACK;
	return nlh;
}

void netlink_index(const struct nlmsghdr *nlh, size_t header_len, const struct nlattr **tb,
		   unsigned int max)
{
	size_t len = mnl_nlmsg_get_payload_len(nlh), skip = MNL_ALIGN(header_len);

	message_index(mnl_nlmsg_get_payload_offset(nlh, header_len), len > skip ? len - skip : 0,
		      tb, max);
}

/* Both NLMSG_ERROR and NLMSG_DONE start with the result. */
static int finish(const struct nlmsghdr *nlh, struct error *err)
{
	const struct nlattr *tb[NLMSGERR_ATTR_MSG + 1] = {};
	int code = -*(const int *)mnl_nlmsg_get_payload(nlh);

	if (code <= 0)
		return 0;

	if (nlh->nlmsg_flags & NLM_F_ACK_TLVS)
		netlink_index(nlh,
			      nlh->nlmsg_type == NLMSG_DONE ? sizeof(int) : sizeof(struct nlmsgerr),
			      tb, NLMSGERR_ATTR_MSG);
	if (tb[NLMSGERR_ATTR_MSG])
		error_set(err, "%s", mnl_attr_get_str(tb[NLMSGERR_ATTR_MSG]));
	else if (code == EPERM)
		error_set(err, "permission denied: this needs root (CAP_NET_ADMIN); try sudo");
	else
		error_set(err, "%s", strerror(code));
	errno = code;
	return -1;
}

/* After a failure, errno is the kernel's code. */
int netlink_talk(struct netlink *nl, struct nlmsghdr *request, netlink_reader reader, void *data,
		 struct error *err)
{
	_Alignas(struct nlmsghdr) char buffer[RECEIVE_BUFFER];

	request->nlmsg_seq = ++nl->seq;
	if (mnl_socket_sendto(nl->socket, request, request->nlmsg_len) < 0)
		return fail(err, "cannot send to the kernel: %s", strerror(errno));

	for (;;) {
		int len = (int)mnl_socket_recvfrom(nl->socket, buffer, sizeof(buffer));

		if (len < 0 && errno != EINTR)
			return fail(err, "cannot read the kernel's answer: %s", strerror(errno));

		for (const struct nlmsghdr *nlh = (void *)buffer; mnl_nlmsg_ok(nlh, len);
		     nlh = mnl_nlmsg_next(nlh, &len)) {
			if (nlh->nlmsg_seq != nl->seq)
				continue;
			if (nlh->nlmsg_type == NLMSG_ERROR || nlh->nlmsg_type == NLMSG_DONE)
				return finish(nlh, err);
			if (reader)
				reader(nlh, data);
		}
	}
}
