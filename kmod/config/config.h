/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_CONFIG_H
#define ROCE_CONFIG_H

#include "config/settings.h"

#define ROCE_MAX_VALUES		BITS_PER_TYPE(u64)

/* The settings of a port, a queue or a switch, indexed by netlink attribute. */
struct roce_values {
	u64 explicit;		/* bit N: the user gave value[N] */
	u64 value[ROCE_MAX_VALUES];
};

/*
 * A port's whole configuration. Strictness and weight belong to groups, which
 * are numbered like queues: those of group G are kept in queues[G].
 */
struct roce_config {
	struct roce_values port;
	struct roce_values cc;		/* by enum roce_cc_param */
	struct roce_values queues[ROCE_QUEUES];
	u8 dscp_map[ROCE_DSCPS];
	u8 pcp_map[ROCE_PCPS];
};

/* What one netlink message asks for. Here each queue has what was said of it. */
struct roce_request {
	bool replace;
	u64 port_defaults, cc_defaults;
	u64 queue_defaults[ROCE_QUEUES];
	struct roce_config given;
};

/* Why a request was refused. */
struct roce_reason {
	char text[160];
};

/* What ports ask of their switch. */
struct roce_demand {
	u32 ports;		/* of the role "switch" */
	u32 sharing;		/* queues with an alpha or with reserved space */
	u64 reserved_bytes;
};

#define ROCE_QUEUE_BIT(name)	BIT_ULL(ROCE_A_QUEUE_##name)
#define ROCE_GROUP_SETTINGS	(ROCE_QUEUE_BIT(STRICT) | ROCE_QUEUE_BIT(WEIGHT))

void roce_request_init(struct roce_request *req);
int roce_config_update(struct roce_config *cfg, const struct roce_request *req, u64 link_bps,
		       struct roce_reason *why);
void roce_config_queue(const struct roce_config *cfg, unsigned int queue, struct roce_values *out);
int roce_config_check_mtu(const struct roce_config *given, u32 frame_bytes,
			  struct roce_reason *why);
u8 roce_config_pcp(const struct roce_config *cfg, u8 dscp);
struct roce_demand roce_config_demand(const struct roce_config *cfg);

int roce_config_update_switch(struct roce_values *sw, const struct roce_values *given, u64 defaults,
			      struct roce_reason *why);
bool roce_config_has_rates(const struct roce_config *cfg);
bool roce_config_balances(const struct roce_values *sw);
int roce_config_check_switch(const struct roce_values *sw, u64 reserved_bytes,
			     struct roce_reason *why);
void roce_config_derive_switch(struct roce_values *sw, const struct roce_demand *demand);

/* @value has a queue's settings. */
static inline bool roce_is_lossless(const u64 *value)
{
	return value[ROCE_A_QUEUE_PFC] || value[ROCE_A_QUEUE_CREDIT];
}

static inline bool roce_config_is_host(const struct roce_config *cfg)
{
	return cfg->port.value[ROCE_A_PORT_ROLE] == ROCE_ROLE_HOST;
}

static inline bool roce_config_has(const struct roce_config *cfg, const struct roce_setting *set)
{
	return set->roles & BIT(cfg->port.value[ROCE_A_PORT_ROLE]);
}

/* A dump has the parameters of the port's own algorithm, and those of others that were set. */
static inline bool roce_config_shows_param(const struct roce_config *cfg, enum roce_cc_param param)
{
	return roce_config_is_host(cfg) &&
	       (roce_cc_settings[param].cc == cfg->port.value[ROCE_A_PORT_CC] ||
		cfg->cc.explicit & BIT_ULL(param));
}

#endif /* ROCE_CONFIG_H */
