// SPDX-License-Identifier: GPL-2.0
/* The wire's fixed-point chances, against the binomial distribution in floating point. */

#include "wire/flit.h"
#include "unit.h"

#define BITS (8 * ROCEWIRE_FLIT_BYTES)

static long double chance_of(int errors, long double ber)
{
	return expl(lgammal(BITS + 1) - lgammal(errors + 1) - lgammal(BITS - errors + 1) +
		    errors * logl(ber) + (BITS - errors) * log1pl(-ber));
}

TEST(damage_is_the_tail_of_the_distribution)
{
	static const int mended[] = { 0, 1, 6 };

	for (int i = 0; i < 3000; i++) {
		u64 ber = min(random_scale(1, ROCEWIRE_MAX_BER), ROCEWIRE_MAX_BER);
		struct rocewire_odds odds;
		long double tail = 0;

		rocewire_odds_set(&odds, ber, i % 3);
		for (int errors = mended[i % 3] + 1; errors < 40; errors++)
			tail += chance_of(errors, (long double)ber / ROCEWIRE_BER_ONE);
		assert_near(1 - (long double)odds.intact / BIT_ULL(63), tail,
			    tail * 1e-6 + 0x1p-50);
	}
}

TEST(no_errors_damage_nothing)
{
	struct rocewire_odds odds;

	rocewire_odds_set(&odds, 0, ROCEWIRE_FEC_OFF);
	assert_int_equal(rocewire_flit_fate(&odds, U64_MAX), ROCEWIRE_CLEAN);
}

RUN_TESTS(T(damage_is_the_tail_of_the_distribution), T(no_errors_damage_nothing))
