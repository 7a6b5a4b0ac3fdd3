// SPDX-License-Identifier: GPL-2.0
/* DCQCN, against the paper's equations. */

#include "cc/cc.h"
#include "config/dcqcn_preset.h"
#include "config/settings.h"
#include "unit.h"

#define SETTING(name) settings[ROCE_A_PORT_##name]
#define GBIT 1000000000ULL
#define US 1000ULL

static u64 settings[ROCE_A_PORT_MAX + 1];
static const u64 params[ROCE_CC_PARAMS];
static struct roce_cc cc = { &roce_dcqcn_ops };
static struct roce_cc_flow flow;

static void start(enum roce_dcqcn_preset preset, u64 bps)
{
	SETTING(DCQCN_PRESET) = preset;
	SETTING(DCQCN_DILATION) = 1;
	SETTING(RATE) = bps;
	for (unsigned int attr = 0; attr <= ROCE_A_PORT_MAX; attr++)
		if (roce_dcqcn_preset(settings, attr, &settings[attr]))
			settings[attr] +=
				!settings[attr] && roce_port_settings[attr].unit == ROCE_UNIT_RATE;
	cc.ops->configure(&cc, settings, params);
	flow = (struct roce_cc_flow){};
}

static struct roce_cc_report at(u64 now)
{
	struct roce_cc_report report;

	cc.ops->report(&cc, &flow, now, &report);
	return report;
}

static void notify(int count, u64 now)
{
	while (count--)
		cc.ops->notified(&cc, &flow, now);
}

TEST(a_cut_is_half_of_alpha)
{
	double alpha = pow(1 - 1.0 / 256, 100);
	u64 before;

	start(ROCE_DCQCN_PAPER, 40 * GBIT);
	assert_int_equal(at(YEAR_NS).alpha, ROCE_SHARE_ONE);
	notify(3, 0);
	assert_int_equal(at(0).bps, 5 * GBIT);
	assert_int_equal(at(0).target_bps, 10 * GBIT);

	assert_near(at(5500 * US).alpha, alpha * 1e9, 100);
	before = at(5500 * US).bps;
	notify(1, 5500 * US);
	assert_near(at(5500 * US).bps, before * (1 - alpha / 2), before * 1e-7);
	assert_near(at(5500 * US).alpha, (alpha * 255 / 256 + 1.0 / 256) * 1e9, 100);
}

TEST(recovery_then_additive_then_hyper)
{
	start(ROCE_DCQCN_PAPER, 40 * GBIT);
	notify(3, 0);
	assert_int_equal(at(55 * US - 1).bps, 5 * GBIT);
	assert_int_equal(at(55 * US).bps, 7500000000);
	assert_int_equal(at(275 * US).target_bps, 10 * GBIT);
	assert_int_equal(at(330 * US).target_bps, 10040000000);

	cc.ops->advance(&cc, &flow, 330 * US);
	for (int i = 0; i < 5000; i++)
		cc.ops->sent(&cc, &flow, 10000);
	assert_int_equal(at(330 * US).target_bps, 10240000000);
	cc.ops->sent(&cc, &flow, 10000000);
	assert_int_equal(at(330 * US).target_bps, 10440000000);
	assert_int_equal(at(385 * US).target_bps, 10640000000);
}

TEST(connectx_cuts_when_its_interval_ends_at_any_speed)
{
	/* Alpha is 1 after the CNP's period, and decays in the three that follow. */
	double decay = 1 - 5 / 1024.0, kept = 1 - decay * decay * decay / 2;

	for (u64 bps = 40 * GBIT; bps <= 400 * GBIT; bps += 360 * GBIT) {
		start(ROCE_DCQCN_CONNECTX, bps);
		notify(5, 0);
		assert_int_equal(at(4 * US - 1).bps, bps);
		assert_near(at(4 * US).bps, bps * kept, bps * 0.0001);
		assert_int_equal(at(304 * US - 1).bps, at(4 * US).bps);
		assert_near(at(304 * US).bps, bps * (1 + kept) / 2, bps * 0.0001);
	}
}

TEST(unclamped_cuts_keep_the_target)
{
	start(ROCE_DCQCN_CONNECTX, 40 * GBIT);
	SETTING(DCQCN_SAMPLED) = false;
	cc.ops->configure(&cc, settings, params);
	notify(5, 0);
	assert_int_equal(at(0).bps, 20 * GBIT);
	notify(1, 4 * US);
	assert_near(at(4 * US).bps, 10.2e9, 0.01e9);
	assert_int_equal(at(4 * US).target_bps, 40 * GBIT);

	notify(1, 304 * US);
	assert_near(at(304 * US).target_bps, 25.1e9, 0.01e9);
}

TEST(the_floor_holds)
{
	start(ROCE_DCQCN_PAPER, 40 * GBIT);
	notify(1000, 0);
	assert_int_equal(at(0).bps, 100000000);
}

TEST(catching_up_at_once_equals_step_by_step)
{
	for (int i = 0; i < 600; i++) {
		u64 periods = random_scale(1, 20000), now = 0;
		struct roce_cc_report at_once;

		start(i % 3, random_rate());
		for (int cuts = 0; cuts < 8; cuts++)
			notify(1, now += SETTING(DCQCN_TIMER));
		at_once = at(now + periods * SETTING(DCQCN_TIMER));

		while (periods-- && flow.bps)
			cc.ops->advance(&cc, &flow, now += SETTING(DCQCN_TIMER));
		assert_near(at_once.bps, flow.bps ?: SETTING(RATE), 2);
	}
}

TEST(any_history_stays_in_bounds_and_heals)
{
	for (int i = 0; i < 600; i++) {
		u64 now = 0;

		start(i % 3, random_rate());
		for (int step = 0; step < 2000; step++) {
			now += random_scale(1, 20.0 * (double)SETTING(DCQCN_TIMER)) - 1;
			notify((int)random_in(0, 2), now);
			if (flow.bps)
				cc.ops->sent(&cc, &flow, random_in(60, 65553));
			assert_in_range(at(now).bps, SETTING(DCQCN_MIN_RATE), SETTING(RATE));
			assert_in_range(at(now).target_bps, at(now).bps, SETTING(RATE));
			assert_in_range(at(now).alpha, 0, ROCE_SHARE_ONE);
		}
		assert_int_equal(at(now + 100 * YEAR_NS).bps, SETTING(RATE));
		assert_int_equal(at(now + 100 * YEAR_NS).alpha, 0);
	}
}

RUN_TESTS(T(a_cut_is_half_of_alpha), T(recovery_then_additive_then_hyper),
	  T(connectx_cuts_when_its_interval_ends_at_any_speed), T(unclamped_cuts_keep_the_target),
	  T(the_floor_holds), T(catching_up_at_once_equals_step_by_step),
	  T(any_history_stays_in_bounds_and_heals))
