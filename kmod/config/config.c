// SPDX-License-Identifier: GPL-2.0
/*
 * From a request to a complete, valid configuration: merge what the user said,
 * derive the rest (defaults.c), then check the rules. All of it works on a copy,
 * so a request is applied whole or not at all.
 */

#include "config/defaults.h"
#include "config/profile.h"

#define MAPS			(BIT_ULL(ROCE_A_PORT_DSCP_MAP) | BIT_ULL(ROCE_A_PORT_PCP_MAP))

/* In place of a queue's number, for what concerns the port or the switch. */
#define PORT			(-1)
#define SWITCH			(-2)
#define CC			(-3)

/* The shortest frame. It holds the headers up to the BTH. */
#define MIN_TRIM_BYTES		ETH_ZLEN

static __printf(3, 4) int refuse(struct roce_reason *why, int queue, const char *format, ...)
{
	int len = 0;
	va_list args;

	if (queue >= 0)
		len = snprintf(why->text, sizeof(why->text), "queue %d: ", queue);
	va_start(args, format);
	vsnprintf(why->text + len, sizeof(why->text) - len, format, args);
	va_end(args);
	return -EINVAL;
}

void roce_request_init(struct roce_request *req)
{
	memset(req, 0, sizeof(*req));
	memset(req->given.dscp_map, ROCE_MAP_KEEP, ROCE_DSCPS);
	memset(req->given.pcp_map, ROCE_MAP_KEEP, ROCE_PCPS);
}

static const struct roce_setting *table_of(int queue, unsigned int *count)
{
	if (queue == CC) {
		*count = ARRAY_SIZE(roce_cc_settings);
		return roce_cc_settings;
	}
	if (queue == SWITCH) {
		*count = ARRAY_SIZE(roce_switch_settings);
		return roce_switch_settings;
	}
	*count = queue == PORT ? ARRAY_SIZE(roce_port_settings) : ARRAY_SIZE(roce_queue_settings);
	return queue == PORT ? roce_port_settings : roce_queue_settings;
}

static int check_given(const struct roce_values *given, u64 defaults, int queue, bool host,
		       struct roce_reason *why)
{
	unsigned int attr, count;
	const struct roce_setting *set = table_of(queue, &count);
	u64 known = queue == PORT ? MAPS : 0;

	for (attr = 0; attr < count; attr++, set++) {
		u64 value = given->value[attr];

		if (!set->name)
			continue;
		known |= BIT_ULL(attr);
		if (!(given->explicit & BIT_ULL(attr)))
			continue;

		if (!(set->roles & (host ? ROCE_ON_HOST : ROCE_ON_SWITCH)))
			return refuse(why, queue,
				      "a %s port has no %s; leave it out or say \"role %s\"",
				      host ? "host" : "switch", set->name,
				      host ? "switch" : "host");
		if (value < set->min || value > set->max)
			return refuse(why, queue, "%s (%s) must be from %s to %s", set->name,
				      roce_quantity(set->unit, value).text,
				      roce_quantity(set->unit, set->min).text,
				      roce_quantity(set->unit, set->max).text);
	}
	if (defaults & ~known)
		return refuse(why, queue, "cannot reset unknown settings (%#llx)",
			      defaults & ~known);
	return 0;
}

static int merge_map(u8 *map, const u8 *given, unsigned int size, const char *name,
		     struct roce_reason *why)
{
	unsigned int i;

	for (i = 0; i < size; i++) {
		if (given[i] == ROCE_MAP_KEEP)
			continue;
		if (given[i] >= ROCE_QUEUES)
			return refuse(why, PORT, "%s %u:%u names no queue; queues are 0 to 7", name,
				      i, given[i]);
		map[i] = given[i];
	}
	return 0;
}

static bool names_profile(const struct roce_request *req)
{
	return (req->given.port.explicit | req->port_defaults) & BIT_ULL(ROCE_A_PORT_PROFILE);
}

static int merge_maps(struct roce_config *cfg, const struct roce_request *req,
		      struct roce_reason *why)
{
	u64 defaults = req->replace ? MAPS : req->port_defaults;
	unsigned int i;

	if (defaults & BIT_ULL(ROCE_A_PORT_DSCP_MAP) || names_profile(req))
		roce_profile_map(roce_profile_of(cfg), cfg->dscp_map);
	if (defaults & BIT_ULL(ROCE_A_PORT_PCP_MAP))
		for (i = 0; i < ROCE_PCPS; i++)
			cfg->pcp_map[i] = i;

	return merge_map(cfg->dscp_map, req->given.dscp_map, ROCE_DSCPS, "dscp-map", why) ?:
	       merge_map(cfg->pcp_map, req->given.pcp_map, ROCE_PCPS, "pcp-map", why);
}

static void merge_values(struct roce_values *to, const struct roce_values *given, u64 mask)
{
	unsigned int attr;

	for (attr = 0; attr < ROCE_MAX_VALUES; attr++)
		if (given->explicit & mask & BIT_ULL(attr))
			to->value[attr] = given->value[attr];
	to->explicit |= given->explicit & mask;
}

/* A weight ends strictness, unless the same request says otherwise. */
static u64 asked_strict(const struct roce_values *given)
{
	return given->explicit & ROCE_QUEUE_BIT(STRICT) && given->value[ROCE_A_QUEUE_STRICT];
}

static bool disagree(const struct roce_values *a, const struct roce_values *b)
{
	return asked_strict(a) != asked_strict(b) ||
	       (a->explicit & b->explicit & ROCE_QUEUE_BIT(WEIGHT) &&
		a->value[ROCE_A_QUEUE_WEIGHT] != b->value[ROCE_A_QUEUE_WEIGHT]);
}

/* Each queue's strictness and weight go to the group that it is in from now on. */
static int merge_groups(struct roce_config *cfg, const struct roce_request *req,
			struct roce_reason *why)
{
	const struct roce_values *given = req->given.queues;
	u8 speakers[ROCE_QUEUES] = {};
	unsigned int i;

	for (i = 0; i < ROCE_QUEUES; i++)
		cfg->queues[cfg->queues[i].value[ROCE_A_QUEUE_GROUP]].explicit &=
			~(req->queue_defaults[i] & ROCE_GROUP_SETTINGS);

	for (i = 0; i < ROCE_QUEUES; i++) {
		unsigned int group = cfg->queues[i].value[ROCE_A_QUEUE_GROUP];
		struct roce_values *values = &cfg->queues[group];

		if (!(given[i].explicit & ROCE_GROUP_SETTINGS))
			continue;
		roce_for_each_bit(other, speakers[group])
			if (disagree(&given[other], &given[i]))
				return refuse(why, PORT,
					      "queues %u and %u are both in group %u, which has one weight; give it once",
					      other, i, group);
		speakers[group] |= BIT(i);

		if (asked_strict(&given[i]))
			values->explicit &= ~ROCE_QUEUE_BIT(WEIGHT);
		merge_values(values, &given[i], ROCE_GROUP_SETTINGS);
		values->value[ROCE_A_QUEUE_STRICT] = asked_strict(&given[i]);
		values->explicit |= ROCE_QUEUE_BIT(STRICT);
	}
	return 0;
}

static int merge(struct roce_config *cfg, const struct roce_request *req, struct roce_reason *why)
{
	unsigned int i;
	bool host;
	int err;

	if (req->replace)
		memset(cfg, 0, sizeof(*cfg));
	/* What a profile covers starts afresh with it. */
	if (names_profile(req)) {
		memset(cfg->queues, 0, sizeof(cfg->queues));
		cfg->port.explicit &= ~BIT_ULL(ROCE_A_PORT_STAMP_DSCP);
	}

	cfg->port.explicit &= ~req->port_defaults;
	merge_values(&cfg->port, &req->given.port, U64_MAX);
	roce_derive(&cfg->port, ROCE_A_PORT_ROLE, ROCE_ROLE_SWITCH);
	roce_derive(&cfg->port, ROCE_A_PORT_PROFILE, ROCE_PROFILE_LAB);
	host = roce_config_is_host(cfg);

	cfg->cc.explicit &= ~req->cc_defaults;
	merge_values(&cfg->cc, &req->given.cc, U64_MAX);

	err = check_given(&req->given.port, req->port_defaults, PORT, host, why) ?:
	      check_given(&req->given.cc, req->cc_defaults, CC, host, why);
	for (i = 0; !err && i < ROCE_QUEUES; i++) {
		err = check_given(&req->given.queues[i], req->queue_defaults[i], i, host, why);
		cfg->queues[i].explicit &= ~(req->queue_defaults[i] & ~ROCE_GROUP_SETTINGS);
		merge_values(&cfg->queues[i], &req->given.queues[i], ~ROCE_GROUP_SETTINGS);
		roce_derive(&cfg->queues[i], ROCE_A_QUEUE_GROUP, i);
	}
	return err ?: merge_groups(cfg, req, why) ?: merge_maps(cfg, req, why);
}

/* Refuse unless the setting @low is below @high, or with @or_equal, not above it. */
static int check_below(const u64 *value, int queue, unsigned int low, unsigned int high,
		       bool or_equal, const char *fix, struct roce_reason *why)
{
	if (value[low] < value[high] + or_equal)
		return 0;

	return refuse(why, queue, "%s (%s) must %s %s (%s); %s", roce_queue_settings[low].name,
		      roce_quantity(roce_queue_settings[low].unit, value[low]).text,
		      or_equal ? "not be above" : "be below", roce_queue_settings[high].name,
		      roce_quantity(roce_queue_settings[high].unit, value[high]).text, fix);
}

static int check_credit(const u64 *value, int i, struct roce_reason *why)
{
	if (value[ROCE_A_QUEUE_PFC])
		return refuse(why, i,
			      "credit is the alternative to PFC; add \"pfc off\" or \"credit off\"");
	if (value[ROCE_A_QUEUE_WRED] == ROCE_WRED_DROP)
		return refuse(why, i,
			      "\"wred drop\" would make credits lossy; use \"wred ecn\" or add \"credit off\"");
	return 0;
}

static int check_trim(const u64 *value, int i, struct roce_reason *why)
{
	if (value[ROCE_A_QUEUE_TRIM] < MIN_TRIM_BYTES)
		return refuse(why, i, "trim (%s) must be from %db to 1kb, or off",
			      roce_quantity(ROCE_UNIT_SIZE, value[ROCE_A_QUEUE_TRIM]).text,
			      MIN_TRIM_BYTES);
	if (roce_is_lossless(value))
		return refuse(why, i, "trim is for a lossy queue; add \"%s off\" or \"trim off\"",
			      value[ROCE_A_QUEUE_PFC] ? "pfc" : "credit");
	if (value[ROCE_A_QUEUE_TRIM_QUEUE] == i)
		return refuse(why, i,
			      "what it trims needs another queue, since this one is full; change trim-dscp or trim-queue");
	return 0;
}

static int check_order(const u64 *value, int i, struct roce_reason *why)
{
	bool wred = value[ROCE_A_QUEUE_WRED] != ROCE_WRED_OFF;

	if (wred && (check_below(value, i, ROCE_A_QUEUE_WRED_MAX, ROCE_A_QUEUE_XOFF, false,
				 "raise xoff or add \"order any\"", why) ||
		     check_below(value, i, ROCE_A_QUEUE_XON, ROCE_A_QUEUE_WRED_MIN, false,
				 "lower xon or add \"order any\"", why)))
		return -EINVAL;
	if (!value[ROCE_A_QUEUE_SFC_THRESHOLD])
		return 0;
	if (wred && check_below(value, i, ROCE_A_QUEUE_WRED_MAX, ROCE_A_QUEUE_SFC_THRESHOLD, true,
				"raise sfc-threshold or add \"order any\"", why))
		return -EINVAL;
	return check_below(value, i, ROCE_A_QUEUE_SFC_THRESHOLD, ROCE_A_QUEUE_XOFF, true,
			   "raise xoff or add \"order any\"", why);
}

static int check_queue(const struct roce_config *cfg, int i, struct roce_reason *why)
{
	const u64 *value = cfg->queues[i].value;
	bool wred = value[ROCE_A_QUEUE_WRED] != ROCE_WRED_OFF;
	bool pfc = value[ROCE_A_QUEUE_PFC];

	if (value[ROCE_A_QUEUE_MAX_RATE] &&
	    check_below(value, i, ROCE_A_QUEUE_MIN_RATE, ROCE_A_QUEUE_MAX_RATE, true, "set both",
			why))
		return -EINVAL;
	if (wred && check_below(value, i, ROCE_A_QUEUE_WRED_MIN, ROCE_A_QUEUE_WRED_MAX, true,
				"set both", why))
		return -EINVAL;
	if (pfc && check_below(value, i, ROCE_A_QUEUE_XON, ROCE_A_QUEUE_XOFF, false,
			       "set both", why))
		return -EINVAL;
	if (pfc && value[ROCE_A_QUEUE_WRED] == ROCE_WRED_DROP)
		return refuse(why, i,
			      "\"wred drop\" would make PFC lossy; use \"wred ecn\" or add \"pfc off\"");
	if (value[ROCE_A_QUEUE_SFC_THRESHOLD] &&
	    check_below(value, i, ROCE_A_QUEUE_SFC_TARGET, ROCE_A_QUEUE_SFC_THRESHOLD, false,
			"set both", why))
		return -EINVAL;
	if (value[ROCE_A_QUEUE_TRIM])
		return check_trim(value, i, why);
	if (value[ROCE_A_QUEUE_CREDIT])
		return check_credit(value, i, why);

	/* A dynamic threshold has no fixed place in the order; see "rocectl check". */
	if (!pfc || value[ROCE_A_QUEUE_ALPHA] ||
	    cfg->port.value[ROCE_A_PORT_ORDER] == ROCE_ORDER_ANY)
		return 0;
	return check_order(value, i, why);
}

static int check_port(const struct roce_values *port, u64 link_bps, struct roce_reason *why)
{
	const u64 *value = port->value;

	if (!link_bps && !(port->explicit & BIT_ULL(ROCE_A_PORT_RATE)))
		return refuse(why, PORT,
			      "the link's speed is unknown; give one, such as \"rate 10gbit\"");
	if (value[ROCE_A_PORT_DCQCN_BYTES] && value[ROCE_A_PORT_DCQCN_BYTES] < SZ_1K)
		return refuse(why, PORT, "dcqcn-bytes (%s) must be from 1kb to 1gb, or off",
			      roce_quantity(ROCE_UNIT_SIZE, value[ROCE_A_PORT_DCQCN_BYTES]).text);
	if (value[ROCE_A_PORT_DCQCN_MIN_RATE] > value[ROCE_A_PORT_RATE])
		return refuse(why, PORT,
			      "dcqcn-min-rate (%s) must not be above rate (%s); lower it",
			      roce_quantity(ROCE_UNIT_RATE, value[ROCE_A_PORT_DCQCN_MIN_RATE]).text,
			      roce_quantity(ROCE_UNIT_RATE, value[ROCE_A_PORT_RATE]).text);
	return 0;
}

static u64 sum_of(const struct roce_config *cfg, unsigned int attr)
{
	unsigned int i;
	u64 sum = 0;

	for (i = 0; i < ROCE_QUEUES; i++)
		sum += cfg->queues[i].value[attr];
	return sum;
}

static int check_min_rates(const struct roce_config *cfg, struct roce_reason *why)
{
	u64 bps = cfg->port.value[ROCE_A_PORT_RATE], sum = sum_of(cfg, ROCE_A_QUEUE_MIN_RATE);

	if (sum <= bps)
		return 0;
	return refuse(why, PORT,
		      "the queues' min-rate (%s in all) must not be above rate (%s); lower it",
		      roce_quantity(ROCE_UNIT_RATE, sum).text,
		      roce_quantity(ROCE_UNIT_RATE, bps).text);
}

bool roce_config_has_rates(const struct roce_config *cfg)
{
	return sum_of(cfg, ROCE_A_QUEUE_MIN_RATE) || sum_of(cfg, ROCE_A_QUEUE_MAX_RATE);
}

/**
 * roce_config_update - apply a request to a copy of a configuration
 * @cfg: the copy; it is of no use after a failure
 * @req: the request; the first one for a port must say ->replace
 * @link_bps: the link's speed, or 0 if that is unknown
 * @why: the explanation of a failure
 *
 * Return: 0 or -EINVAL.
 */
int roce_config_update(struct roce_config *cfg, const struct roce_request *req, u64 link_bps,
		       struct roce_reason *why)
{
	unsigned int i;
	int err;

	BUILD_BUG_ON(ROCE_A_PORT_MAX >= ROCE_MAX_VALUES || ROCE_A_QUEUE_MAX >= ROCE_MAX_VALUES ||
		     ROCE_A_SWITCH_MAX >= ROCE_MAX_VALUES || ROCE_CC_PARAMS > ROCE_MAX_VALUES);

	err = merge(cfg, req, why);
	if (err)
		return err;

	roce_derive_defaults(cfg, link_bps);
	err = check_port(&cfg->port, link_bps, why) ?: check_min_rates(cfg, why);
	for (i = 0; !err && i < ROCE_QUEUES; i++)
		err = check_queue(cfg, i, why);
	return err;
}

/* A queue's settings as the user sees them, with those of its group. */
void roce_config_queue(const struct roce_config *cfg, unsigned int queue, struct roce_values *out)
{
	const struct roce_values *own = &cfg->queues[queue];
	const struct roce_values *group = &cfg->queues[own->value[ROCE_A_QUEUE_GROUP]];

	*out = *own;
	out->value[ROCE_A_QUEUE_STRICT] = group->value[ROCE_A_QUEUE_STRICT];
	out->value[ROCE_A_QUEUE_WEIGHT] = group->value[ROCE_A_QUEUE_WEIGHT];
	out->explicit = (own->explicit & ~ROCE_GROUP_SETTINGS) |
			(group->explicit & ROCE_GROUP_SETTINGS);
}

/* The PCP by which a switch that trusts it chooses the same queue as for @dscp. */
u8 roce_config_pcp(const struct roce_config *cfg, u8 dscp)
{
	u8 prio = cfg->dscp_map[dscp], pcp;

	for (pcp = 0; pcp < ROCE_PCPS && cfg->pcp_map[prio] != prio; pcp++)
		if (cfg->pcp_map[pcp] == prio)
			return pcp;
	return prio;
}

/* A sender waits for room for a largest frame, and one more is always being accounted for. */
int roce_config_check_mtu(const struct roce_config *given, u32 frame_bytes, struct roce_reason *why)
{
	u32 least = ROCE_CREDIT_MIN_FRAMES * frame_bytes;
	unsigned int i;

	for (i = 0; i < ROCE_QUEUES; i++) {
		u64 credit = given->queues[i].value[ROCE_A_QUEUE_CREDIT];

		if (credit && credit < least)
			return refuse(why, i,
				      "credit (%s) must hold %d largest frames (%s); raise it or lower the MTU",
				      roce_quantity(ROCE_UNIT_SIZE, credit).text,
				      ROCE_CREDIT_MIN_FRAMES,
				      roce_quantity(ROCE_UNIT_SIZE, least).text);
	}
	return 0;
}

struct roce_demand roce_config_demand(const struct roce_config *cfg)
{
	struct roce_demand demand = { .ports = !roce_config_is_host(cfg) };
	unsigned int i;

	for (i = 0; i < ROCE_QUEUES; i++) {
		const u64 *value = cfg->queues[i].value;

		demand.sharing += value[ROCE_A_QUEUE_ALPHA] || value[ROCE_A_QUEUE_RESERVED];
		demand.reserved_bytes += value[ROCE_A_QUEUE_RESERVED];
	}
	return demand;
}

/* Apply a request to a copy of a switch's settings. A request to replace them starts from zeros. */
int roce_config_update_switch(struct roce_values *sw, const struct roce_values *given, u64 defaults,
			      struct roce_reason *why)
{
	sw->explicit &= ~defaults;
	merge_values(sw, given, U64_MAX);
	return check_given(given, defaults, SWITCH, false, why);
}

bool roce_config_balances(const struct roce_values *sw)
{
	struct roce_values values = *sw;

	roce_config_derive_switch(&values, &(struct roce_demand){});
	return values.value[ROCE_A_SWITCH_BALANCE] != ROCE_BALANCE_OFF;
}

int roce_config_check_switch(const struct roce_values *sw, u64 reserved_bytes,
			     struct roce_reason *why)
{
	struct roce_values values = *sw;

	roce_config_derive_switch(&values, &(struct roce_demand){ .sharing = 1 });
	if (reserved_bytes <= values.value[ROCE_A_SWITCH_BUFFER])
		return 0;

	return refuse(why, SWITCH,
		      "the queues' reserved space (%s) must fit in the switch's buffer (%s); reserve less or raise it",
		      roce_quantity(ROCE_UNIT_SIZE, reserved_bytes).text,
		      roce_quantity(ROCE_UNIT_SIZE, values.value[ROCE_A_SWITCH_BUFFER]).text);
}
