// SPDX-License-Identifier: GPL-2.0
/* The host that the program runs as. */

#include <arpa/inet.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"
#include "rocelab/model/address.h"

void *libc_function(const char *name)
{
	return dlsym(RTLD_NEXT, name);
}

const char *setting(const char *name)
{
	return getenv(name) ?: "";
}

bool hosts_share_netns(void)
{
	return !strcmp(setting("ROCELAB_ISOLATE"), "off");
}

uint32_t own_address(void)
{
	struct in_addr address;

	return inet_pton(AF_INET, setting("ROCELAB_ADDRESS"), &address) == 1 ?
		       ntohl(address.s_addr) :
		       0;
}

uint32_t first_address(void)
{
	return own_address() / ADDRESS_BLOCK * ADDRESS_BLOCK;
}

static uint32_t ipv4_of(const struct sockaddr *address)
{
	const struct sockaddr_in6 *v6 = (const void *)address;
	const struct sockaddr_in *v4 = (const void *)address;

	if (address && address->sa_family == AF_INET)
		return ntohl(v4->sin_addr.s_addr);
	if (address && address->sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&v6->sin6_addr))
		return ntohl(v6->sin6_addr.s6_addr32[3]);
	return 0;
}

bool is_other_host(const struct sockaddr *address)
{
	uint32_t ipv4 = ipv4_of(address), own = ipv4 ? own_address() : 0;

	return own && ipv4 != own && ipv4 / ADDRESS_BLOCK == own / ADDRESS_BLOCK;
}
