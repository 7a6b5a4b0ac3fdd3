// SPDX-License-Identifier: GPL-2.0
/*
 * "nvme connect" writes its options to a device, and the kernel then makes the connection. So
 * that is where it gets its host's address, and a keep-alive that is dilated as the fabric is.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"

#define DEVICE "/dev/nvme-fabrics"
#define MAX_OPTIONS 3072 /* the kernel takes a page */

/* In seconds: the kernel's default, and a day. */
#define KEEP_ALIVE 5ULL
#define MAX_KEEP_ALIVE 86400ULL

static bool is_request(int fd, const char *text, size_t len)
{
	struct stat own, device;

	return len > strlen("nqn=") && len < MAX_OPTIONS && !memcmp(text, "nqn=", strlen("nqn=")) &&
	       !fstat(fd, &own) && S_ISCHR(own.st_mode) && !stat(DEVICE, &device) &&
	       own.st_rdev == device.st_rdev;
}

static void add_default(char *options, size_t size, const char *key, const char *value)
{
	size_t len = strlen(options);

	if (!strstr(options, key))
		snprintf(options + len, size - len, "%s%s", key, value);
}

static ssize_t write_request(int fd, const char *text, size_t len)
{
	unsigned long long dilation = MAX(strtoull(setting("ROCELAB_DILATION"), NULL, 10), 1);
	char options[MAX_OPTIONS + 128], seconds[24];

	snprintf(options, sizeof(options), "%.*s", (int)len, text);
	options[strcspn(options, "\n")] = '\0';
	snprintf(seconds, sizeof(seconds), "%llu", MIN(KEEP_ALIVE * dilation, MAX_KEEP_ALIVE));
	if (strstr(options, ",transport=rdma") || strstr(options, ",transport=tcp")) {
		add_default(options, sizeof(options), ",host_traddr=", setting("ROCELAB_ADDRESS"));
		add_default(options, sizeof(options), ",keep_alive_tmo=", seconds);
	}
	return LIBC(write)(fd, options, strlen(options)) < 0 ? -1 : (ssize_t)len;
}

EXPORT ssize_t write(int fd, const void *buf, size_t n)
{
	return is_request(fd, buf, n) ? write_request(fd, buf, n) : LIBC(write)(fd, buf, n);
}
