/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_SETTINGS_H
#define ROCE_SETTINGS_H

#include "cc/cc.h"
#include "lib/rate.h"

enum roce_unit {
	ROCE_UNIT_NUMBER,
	ROCE_UNIT_SIZE,
	ROCE_UNIT_RATE,
	ROCE_UNIT_TIME,
	ROCE_UNIT_SHARE,
};

/* What a congestion control's default is a share of. */
enum roce_scale {
	ROCE_OF_NOTHING,
	ROCE_OF_RATE,
	ROCE_OF_RTT,
	ROCE_OF_BDP,
	ROCE_OF_BYTES,		/* not a share: the time for so many */
};

#define ROCE_MAX_TIME		(7ULL * 24 * 3600 * NSEC_PER_SEC)
#define ROCE_MAX_FACTOR		(128ULL * ROCE_SHARE_ONE)

#define ROCE_ON_SWITCH		BIT(ROCE_ROLE_SWITCH)
#define ROCE_ON_HOST		BIT(ROCE_ROLE_HOST)
#define ROCE_ON_BOTH		(ROCE_ON_SWITCH | ROCE_ON_HOST)

/* A setting that is one number. Attributes that are not have no name. */
struct roce_setting {
	const char *name;
	u8 roles;
	u8 cc, attr;		/* of a congestion control's: its nest, and its place there */
	enum roce_unit unit;
	enum roce_scale scale;
	u64 min, max;
	u64 preset;		/* the default, unless defaults.c derives one */
};

extern const struct roce_setting roce_port_settings[ROCE_A_PORT_MAX + 1];
extern const struct roce_setting roce_queue_settings[ROCE_A_QUEUE_MAX + 1];
extern const struct roce_setting roce_switch_settings[ROCE_A_SWITCH_MAX + 1];
extern const struct roce_setting roce_cc_settings[ROCE_CC_PARAMS];

struct roce_quantity {
	char text[32];
};

struct roce_quantity roce_quantity(enum roce_unit unit, u64 value);

#endif /* ROCE_SETTINGS_H */
