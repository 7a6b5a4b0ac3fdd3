/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PRELOAD_HOST_H
#define PRELOAD_HOST_H

#include <netinet/in.h>
#include <stdbool.h>

/*
 * librocelab.so, which "rocelab exec" preloads. It makes a program see one of a lab's hosts, even
 * if they all share the machine's network namespace. The environment says which.
 */

#define EXPORT __attribute__((visibility("default")))

/* The C library's own function. It is looked up once, as some are called for each packet. */
#define LIBC(name) \
	({ \
		static void *found; \
\
		found = found ?: libc_function(#name); \
		(__typeof__(&(name)))found; \
	})

void *libc_function(const char *name);

/* Empty if it is not set. */
const char *setting(const char *name);
bool hosts_share_netns(void);

/* These are in host order, and 0 if the environment does not say. */
uint32_t own_address(void);
uint32_t first_address(void);

/* Whether it is the address of another host of this lab. It may be NULL, or mapped into IPv6. */
bool is_other_host(const struct sockaddr *address);

#endif /* PRELOAD_HOST_H */
