// SPDX-License-Identifier: GPL-2.0
/* Rates as the time that a byte takes. */

#include "rate.h"

void roce_rate_set(struct roce_rate *rate, u64 bps)
{
	u64 rest;

	rate->bps = bps;
	rate->byte_ns = div64_u64_rem(8ULL * NSEC_PER_SEC, bps, &rest);
	rate->byte_frac = mul_u64_u64_div_u64(rest, 1ULL << 32, bps);
}
