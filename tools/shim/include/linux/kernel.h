/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_KERNEL_H
#define SHIM_LINUX_KERNEL_H

/* Types, the compiler, bits and arithmetic. */

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <asm/byteorder.h>
#include <linux/types.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define U8_MAX UINT8_MAX
#define U16_MAX UINT16_MAX
#define U32_MAX UINT32_MAX
#define S32_MAX INT32_MAX
#define U64_MAX (~0ULL)

#define SZ_1K (1 << 10)
#define SZ_8K (1 << 13)
#define SZ_16K (1 << 14)
#define SZ_32K (1 << 15)
#define SZ_64K (1 << 16)
#define SZ_256K (1 << 18)
#define SZ_512K (1 << 19)
#define SZ_1M (1 << 20)
#define SZ_4M (1 << 22)
#define SZ_16M (1 << 24)
#define SZ_32M (1 << 25)
#define SZ_256M (1 << 28)
#define SZ_512M (1 << 29)
#define SZ_1G (1 << 30)

#define NSEC_PER_USEC 1000L
#define NSEC_PER_MSEC 1000000L
#define NSEC_PER_SEC 1000000000L

#define __init
#define __exit
#define __net_init
#define __net_exit
#define __percpu
#define __rcu
#define __read_mostly
#define __ro_after_init
#define __packed __attribute__((packed))
#define __aligned(bytes) __attribute__((aligned(bytes)))
#define __printf(a, b) __attribute__((format(printf, a, b)))
#define noinline __attribute__((__noinline__))
#define noinline_for_stack noinline
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define OPTIMIZER_HIDE_VAR(var) __asm__("" : "+r"(var))

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define sizeof_field(type, member) sizeof(((type *)0)->member)
#define container_of(ptr, type, member) ((type *)((char *)(ptr)-offsetof(type, member)))
#define BUILD_BUG_ON(condition) _Static_assert(!(condition), #condition)
#undef static_assert
#define static_assert(condition) BUILD_BUG_ON(!(condition))

/* A fault of the modules or of the shim. No result may come of such a run. */
#define BUG_ON(condition) \
	((condition) ? \
		 (fprintf(stderr, "%s:%d: bug: %s\n", __FILE__, __LINE__, #condition), abort()) : \
		 (void)0)
#define WARN_ON_ONCE BUG_ON

#define ERR_PTR(code) ((void *)(long)(code))
#define PTR_ERR(ptr) ((long)(ptr))
#define IS_ERR(ptr) ((unsigned long)(ptr) >= -4095UL)
#define IS_ERR_OR_NULL(ptr) (!(ptr) || IS_ERR(ptr))

#define BITS_PER_BYTE 8
#define BITS_PER_TYPE(type) (sizeof(type) * BITS_PER_BYTE)
#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define GENMASK(high, low) (BIT((high) + 1) - BIT(low))
#define __ffs(word) ((unsigned int)__builtin_ctzll(word))
#define __fls(word) (63U - __builtin_clzll(word))
#define fls64(word) (__fls(word) + 1) /* not for 0 */
#define ilog2 __fls
#define upper_32_bits(n) ((u32)((u64)(n) >> 32))
#define lower_32_bits(n) ((u32)(n))
#define set_bit(bit, word) (*(word) |= BIT(bit))

#define htons __cpu_to_be16
#define ntohs __be16_to_cpu
#define htonl __cpu_to_be32
#define ntohl __be32_to_cpu
#define cpu_to_be64 __cpu_to_be64
#define be64_to_cpu __be64_to_cpu

/* Each argument is evaluated once, and the names are new at each use, so that these nest. */
#define __choose(a, op, b, n) \
	({ \
		__auto_type left##n = (a); \
		__auto_type right##n = (b); \
\
		left##n op right##n ? left##n : right##n; \
	})
#define __choose_numbered(a, op, b, n) __choose(a, op, b, n)
#define min(a, b) __choose_numbered(a, <, b, __COUNTER__)
#define max(a, b) __choose_numbered(a, >, b, __COUNTER__)
#define clamp(value, low, high) min(max(value, low), high)
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp_t(type, value, low, high) clamp((type)(value), (type)(low), (type)(high))

#define DIV_ROUND_UP(a, b) (((a) + (b)-1) / (b))
#define div_u64(a, b) ((u64)(a) / (u32)(b))
#define div64_u64(a, b) ((u64)(a) / (u64)(b))
#define div_u64_rem(a, b, rest) (*(rest) = (a) % (b), (a) / (b))
#define div64_u64_rem div_u64_rem
#define mul_u32_u32(a, b) ((u64)(u32)(a) * (u32)(b))
#define mul_u64_u32_shr(a, b, shift) ((u64)((unsigned __int128)(a) * (u32)(b) >> (shift)))
#define mul_u64_u64_shr(a, b, shift) ((u64)((unsigned __int128)(a) * (b) >> (shift)))

/* Exact below 2^52. */
static inline unsigned long int_sqrt(unsigned long x)
{
	return (unsigned long)__builtin_sqrt((double)x);
}

/* On x86 a quotient that does not fit is a fault. */
static inline u64 mul_u64_u64_div_u64(u64 a, u64 b, u64 divisor)
{
	unsigned __int128 quotient = (unsigned __int128)a * b / divisor;

	BUG_ON(quotient > U64_MAX);
	return quotient;
}

#define strscpy(to, from, size) snprintf(to, size, "%s", from)

static inline const void *memchr_inv(const void *bytes, int value, size_t len)
{
	for (const u8 *p = bytes; len--; p++)
		if (*p != value)
			return p;
	return NULL;
}

#endif /* SHIM_LINUX_KERNEL_H */
