/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_UTIL_H
#define ROCE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define BIT(n) (1ULL << (n))
#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

/* Functions that can fail return -1 and leave a sentence for the user here. */
struct error {
	char text[512];
};

PRINTF_LIKE(2) void error_set(struct error *err, const char *format, ...);
PRINTF_LIKE(2) void error_prefix(struct error *err, const char *format, ...);

#define fail(err, ...) (error_set(err, __VA_ARGS__), -1)
/* Say where an earlier failure happened. */
#define fail_in(err, ...) (error_prefix(err, __VA_ARGS__), -1)

/* Exit if an allocation has failed. */
void *checked(void *allocation);

/* Make room for one more item in a growing array, and return the array. */
void *grow(void *items, size_t count, size_t size);

#endif /* ROCE_UTIL_H */
