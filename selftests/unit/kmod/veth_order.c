// SPDX-License-Identifier: GPL-2.0
/* How long a port waits for room in a veth's receive backlog. */

#include "os/veth_order.h"
#include "unit.h"

/* Try again whenever the port would, and return the next wait. */
static u64 wait_after(struct roce_veth_order *order, u64 progress, u64 *now, int tries)
{
	while (tries--)
		*now = roce_veth_next_try(order, progress, *now);
	return roce_veth_next_try(order, progress, *now) - *now;
}

TEST(waits_double_up_to_a_limit)
{
	static const u64 want_us[] = { 50, 50, 100, 200, 400, 800, 1600, 3200, 4000, 4000 };

	for (size_t tries = 0; tries < ARRAY_SIZE(want_us); tries++) {
		struct roce_veth_order order = {};
		u64 now = random_in(1, YEAR_NS);

		assert_int_equal(wait_after(&order, 1, &now, tries),
				 want_us[tries] * NSEC_PER_USEC);
	}
}

TEST(a_frame_that_is_sent_starts_them_afresh)
{
	struct roce_veth_order order = {};
	u64 now = random_in(1, YEAR_NS);

	assert_int_equal(wait_after(&order, 1, &now, 20), ROCE_VETH_MAX_WAIT_NS);
	assert_int_equal(wait_after(&order, 2, &now, 0), ROCE_VETH_MIN_WAIT_NS);
}

RUN_TESTS(T(waits_double_up_to_a_limit), T(a_frame_that_is_sent_starts_them_afresh))
