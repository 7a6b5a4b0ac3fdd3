// SPDX-License-Identifier: GPL-2.0
/* The hosts' names, and which addresses the program takes for its own. */

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "host.h"

struct line {
	char text[256];
};

/* A line of the file starts with a host's name and its address. Return that, or NULL. */
static const char *address_of(const char *name, struct line *line)
{
	FILE *hosts = name ? fopen(setting("ROCELAB_HOSTS"), "re") : NULL;
	const char *address = NULL;
	char *rest;

	while (hosts && !address && fgets(line->text, sizeof(line->text), hosts))
		if (!strcmp(strtok_r(line->text, " ", &rest) ?: "", name))
			address = strtok_r(NULL, " \n", &rest);
	if (hosts)
		fclose(hosts);
	return address;
}

EXPORT int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
		       struct addrinfo **pai)
{
	struct addrinfo hints = req ? *req : (struct addrinfo){};
	struct line line;
	const char *address = address_of(name, &line);

	hints.ai_flags &= ~AI_ADDRCONFIG;
	return LIBC(getaddrinfo)(address ?: name, service, address ? &hints : req, pai);
}

EXPORT struct hostent *gethostbyname(const char *name)
{
	struct line line;

	return LIBC(gethostbyname)(address_of(name, &line) ?: name);
}

EXPORT int gethostbyname_r(const char *name, struct hostent *result_buf, char *buf, size_t buflen,
			   struct hostent **result, int *h_errnop)
{
	struct line line;

	return LIBC(gethostbyname_r)(address_of(name, &line) ?: name, result_buf, buf, buflen,
				     result, h_errnop);
}

/* The list is one allocation, so its first item must stay. That is never an address. */
EXPORT int getifaddrs(struct ifaddrs **ifap)
{
	int ret = LIBC(getifaddrs)(ifap);

	for (struct ifaddrs *at = ret ? NULL : *ifap; at; at = at->ifa_next)
		while (at->ifa_next && is_other_host(at->ifa_next->ifa_addr))
			at->ifa_next = at->ifa_next->ifa_next;
	return ret;
}

static void hide_other_hosts(struct ifconf *list)
{
	size_t count = list->ifc_req ? list->ifc_len / sizeof(*list->ifc_req) : 0, kept = 0;

	for (size_t i = 0; i < count; i++)
		if (!is_other_host(&list->ifc_req[i].ifr_addr))
			list->ifc_req[kept++] = list->ifc_req[i];
	list->ifc_len -= (int)((count - kept) * sizeof(*list->ifc_req));
}

/* Callers take a list that fills their buffer for one that was cut short, so it is read whole. */
static int list_own_addresses(int fd, struct ifconf *list)
{
	struct ifconf whole = {};
	int ret = LIBC(ioctl)(fd, SIOCGIFCONF, &whole);

	whole.ifc_buf = ret ? NULL : malloc(whole.ifc_len + 1);
	if (!whole.ifc_buf || LIBC(ioctl)(fd, SIOCGIFCONF, &whole)) {
		free(whole.ifc_buf);
		return -1;
	}
	hide_other_hosts(&whole);
	if (list->ifc_buf && whole.ifc_len > list->ifc_len)
		whole.ifc_len = list->ifc_len - list->ifc_len % (int)sizeof(*list->ifc_req);
	if (list->ifc_buf)
		memcpy(list->ifc_buf, whole.ifc_buf, whole.ifc_len);
	list->ifc_len = whole.ifc_len;
	free(whole.ifc_buf);
	return 0;
}

EXPORT int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;
	void *argument;

	va_start(arguments, request);
	argument = va_arg(arguments, void *);
	va_end(arguments);
	if (request == SIOCGIFCONF && argument && hosts_share_netns())
		return list_own_addresses(fd, argument);
	return LIBC(ioctl)(fd, request, argument);
}
