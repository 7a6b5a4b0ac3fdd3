// SPDX-License-Identifier: GPL-2.0
/* Network namespaces. A socket stays in the one where it was made, so each is entered only once. */

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "space.h"

#define OWN "/proc/thread-self/ns/net"

static int visit(struct netlink *nl, int there, const char *path, struct error *err)
{
	int home = open(OWN, O_RDONLY | O_CLOEXEC), ret;

	if (home < 0)
		return fail(err, "cannot open %s: %s", OWN, strerror(errno));
	if (setns(there, CLONE_NEWNET)) {
		ret = fail(err, "cannot enter the network namespace %.200s: %s", path,
			   errno == EPERM ? "this needs root (CAP_SYS_ADMIN); try sudo" :
					    strerror(errno));
	} else {
		ret = netlink_open(nl, NETLINK_ROUTE, err);
		if (setns(home, CLONE_NEWNET))
			ret = fail(err, "cannot return from %.200s: %s", path, strerror(errno));
	}
	close(home);
	return ret;
}

int space_open(struct netlink *nl, const char *path, struct error *err)
{
	int there, ret;

	if (!path)
		return netlink_open(nl, NETLINK_ROUTE, err);

	there = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (there < 0 && errno == ENOENT)
		return fail(err, "there is no network namespace %.200s; \"ip netns\" lists them",
			    path);
	if (there < 0)
		return fail(err, "cannot open %.200s: %s", path, strerror(errno));
	ret = visit(nl, there, path, err);
	close(there);
	return ret;
}

static bool ask(struct netlink *nl, unsigned long question, const char *name, struct ifreq *request)
{
	snprintf(request->ifr_name, sizeof(request->ifr_name), "%s", name);
	return !ioctl(mnl_socket_get_fd(nl->socket), question, request);
}

static int flags_of(struct netlink *nl, const char *name)
{
	struct ifreq request = {};

	return ask(nl, SIOCGIFFLAGS, name, &request) ? request.ifr_flags : 0;
}

bool device_is_running(struct netlink *nl, const char *name)
{
	return flags_of(nl, name) & IFF_RUNNING;
}

struct device device_find(struct netlink *nl, const char *name)
{
	struct ifreq request = {};
	int flags = flags_of(nl, name);

	if (!ask(nl, SIOCGIFINDEX, name, &request))
		return (struct device){};
	return (struct device){ request.ifr_ifindex, flags & IFF_UP, flags & IFF_RUNNING };
}
