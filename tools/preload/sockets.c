// SPDX-License-Identifier: GPL-2.0
/*
 * TCP and UDP of hosts that share a namespace. Another host's address is the machine's own there,
 * so the kernel would take it as the source too, and loop the packet back.
 *
 * A server's wildcard is left as it is, so that it can still be reached by localhost.
 */

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host.h"

/* The most of a program's own control messages that can be kept beside ours. */
#define MAX_CONTROL 512

static bool has_no_source(int fd)
{
	static const uint8_t mapped_any[16] = { [10] = 0xff, 0xff };
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} local = {};

	if (getsockname(fd, &local.any, &(socklen_t){ sizeof(local) }))
		return false;
	if (local.any.sa_family == AF_INET6)
		return IN6_IS_ADDR_UNSPECIFIED(&local.v6.sin6_addr) ||
		       !memcmp(&local.v6.sin6_addr, mapped_any, sizeof(mapped_any));
	return local.any.sa_family == AF_INET && local.v4.sin_addr.s_addr == INADDR_ANY;
}

static bool would_loop(int fd, const struct sockaddr *to, socklen_t len)
{
	return len >= sizeof(struct sockaddr_in) && is_other_host(to) && hosts_share_netns() &&
	       has_no_source(fd);
}

/* The socket may have a port already, and then cannot be bound again. A device gives it a source too. */
EXPORT int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
	if (would_loop(fd, addr.__sockaddr__, len)) {
		const char *device = setting("ROCELAB_DEVICE");

		if (setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, device, strlen(device)))
			return -1;
	}
	return LIBC(connect)(fd, addr, len);
}

/* The program's own IP_PKTINFO comes later, and so wins. */
static ssize_t send_from_host(int fd, const struct msghdr *message, int flags)
{
	const struct in_pktinfo source = { .ipi_spec_dst.s_addr = htonl(own_address()) };
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(source)) + MAX_CONTROL] = {};
	struct cmsghdr *first = (struct cmsghdr *)control;
	struct msghdr copy = *message;

	*first = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(source)),
				   .cmsg_level = IPPROTO_IP,
				   .cmsg_type = IP_PKTINFO };
	memcpy(CMSG_DATA(first), &source, sizeof(source));
	if (message->msg_controllen)
		memcpy(control + CMSG_SPACE(sizeof(source)), message->msg_control,
		       message->msg_controllen);
	copy.msg_control = control;
	copy.msg_controllen += CMSG_SPACE(sizeof(source));
	return LIBC(sendmsg)(fd, &copy, flags);
}

static bool needs_source(int fd, const struct msghdr *message)
{
	return message && message->msg_controllen <= MAX_CONTROL &&
	       would_loop(fd, message->msg_name, message->msg_namelen);
}

EXPORT ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
	if (needs_source(fd, message))
		return send_from_host(fd, message, flags);
	return LIBC(sendmsg)(fd, message, flags);
}

EXPORT ssize_t sendto(int fd, const void *buf, size_t n, int flags, __CONST_SOCKADDR_ARG addr,
		      socklen_t addr_len)
{
	struct iovec data = { .iov_base = (void *)buf, .iov_len = n };
	const struct msghdr message = { .msg_name = (void *)addr.__sockaddr__,
					.msg_namelen = addr_len,
					.msg_iov = &data,
					.msg_iovlen = 1 };

	if (needs_source(fd, &message))
		return send_from_host(fd, &message, flags);
	return LIBC(sendto)(fd, buf, n, flags, addr, addr_len);
}

EXPORT int sendmmsg(int fd, struct mmsghdr *vmessages, unsigned int vlen, int flags)
{
	unsigned int sent = 0;
	bool any = false;

	for (unsigned int i = 0; !any && i < vlen; i++)
		any = needs_source(fd, &vmessages[i].msg_hdr);
	if (!any)
		return LIBC(sendmmsg)(fd, vmessages, vlen, flags);

	for (ssize_t len; sent < vlen && (len = sendmsg(fd, &vmessages[sent].msg_hdr, flags)) >= 0;
	     sent++)
		vmessages[sent].msg_len = len;
	return sent ? (int)sent : -1;
}
