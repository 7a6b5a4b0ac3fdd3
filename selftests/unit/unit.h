/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_UNIT_H
#define ROCE_UNIT_H

/* cmocka, and random numbers that are the same in every run. */

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* The tools have a fail() of their own. */
#undef fail
#undef fail_msg
#define fail_msg(format, ...) (print_error(format "\n", __VA_ARGS__), _fail(__FILE__, __LINE__))

#define TEST(name) static void name(void **state)

#define RUN_TESTS(...) \
	int main(void) \
	{ \
		const struct CMUnitTest tests[] = { __VA_ARGS__ }; \
\
		return cmocka_run_group_tests(tests, NULL, NULL) != 0; \
	}

#define T cmocka_unit_test

static inline void check_near(double got, double want, double slack, int line)
{
	if (fabs(got - want) > slack)
		fail_msg("line %d: got %.9g, wanted %.9g give or take %.3g", line, got, want,
			 slack);
}

#define assert_near(got, want, slack) \
	check_near((double)(got), (double)(want), (double)(slack), __LINE__)

static inline void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" is not in \"%s\"", part, text);
}

/* SplitMix64. */
static inline uint64_t random64(void)
{
	static _Thread_local uint64_t seed;
	uint64_t z = seed += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

static inline uint64_t random_in(uint64_t low, uint64_t high)
{
	return low + random64() % (high - low + 1);
}

/* Each order of magnitude is as likely as the next. */
static inline uint64_t random_scale(double low, double high)
{
	return (uint64_t)(low * pow(high / low, (double)random_in(0, 1000) / 1000));
}

/* From 1 kbit/s to 16 Tbit/s. */
static inline uint64_t random_rate(void)
{
	return random_scale(1e3, 16e12);
}

#define YEAR_NS (365ULL * 24 * 3600 * 1000000000)

#endif /* ROCE_UNIT_H */
