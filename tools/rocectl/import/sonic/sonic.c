// SPDX-License-Identifier: GPL-2.0
/*
 * What a SONiC switch's QoS tables mean for a port. SONiC has traffic classes,
 * priority groups and queues where a port has one number, which is the queue's.
 */

#include <linux/if_ether.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "import/common/transcript.h"
#include "import/sonic/port_keys.h"
#include "import/sonic/sonic.h"

#define MAX_CLASS 15
#define MAX_QUEUE 255
#define MBIT 1000000
#define DEFAULT_TRIM_BYTES 128
#define MAX_TRIM_BYTES 1024

struct sonic {
	struct import *im;
	struct configdb db;
	struct port_keys keys;
	struct entry pool; /* the first that a lossless queue's profile names */

	/* The port at hand. */
	size_t port;
	struct entry qos;
	struct settings *settings;
	uint8_t queue_of[MAX_CLASS + 1]; /* by traffic class */
};

/* Copy a number, if it is there, times @scale. */
static bool copy(struct sonic *so, const struct entry *entry, const char *field, int64_t low,
		 int64_t high, uint64_t scale, struct values *values, unsigned int attr)
{
	int64_t value;

	if (!configdb_number(&so->db, entry, field, low, high, &value))
		return false;
	values_put(values, attr, value * scale);
	return true;
}

/* A chassis has gigabytes. Return whether there is one. */
static bool read_size(struct sonic *so, const struct entry *entry, const char *field, uint64_t most,
		      uint64_t *bytes)
{
	int64_t value;

	if (!configdb_number(&so->db, entry, field, 0, INT64_MAX, &value))
		return false;
	if ((uint64_t)value > most)
		import_note(so->im, "%s|%.64s %s is %s, and is cut to the limit of %s",
			    entry->table, entry->key, field, unit_rounded(UNIT_SIZE, value).text,
			    unit_exact(UNIT_SIZE, most).text);
	*bytes = (uint64_t)value > most ? most : (uint64_t)value;
	return true;
}

static bool copy_size(struct sonic *so, const struct entry *entry, const char *field, uint64_t most,
		      struct values *values, unsigned int attr)
{
	uint64_t bytes;

	if (!read_size(so, entry, field, most, &bytes))
		return false;
	values_put(values, attr, bytes);
	return true;
}

/* One of a map's values, or @otherwise. */
static unsigned int look_up(struct sonic *so, const struct entry *map, unsigned int key,
			    unsigned int max, unsigned int otherwise)
{
	int64_t value = otherwise;

	configdb_number(&so->db, map, unit_exact(UNIT_NUMBER, key).text, 0, max, &value);
	return value;
}

/* A port's own map, or else the switch's. */
static struct entry map_of_port(struct sonic *so, const char *field, const char *table)
{
	struct entry map = configdb_follow(&so->db, &so->qos, field, table), global;

	if (map.fields || map.is_cut_off)
		return map;
	global = configdb_entry(&so->db, "PORT_QOS_MAP", "global");
	return configdb_follow(&so->db, &global, field, table);
}

/* Some chips have more than eight queues, which matters only if a packet can get there. */
static void import_map(struct sonic *so, const struct entry *classes, uint8_t *map,
		       unsigned int size)
{
	for (unsigned int i = 0; i < size; i++) {
		unsigned int tc = look_up(so, classes, i, MAX_CLASS, 0);

		map[i] = so->queue_of[tc];
		if (map[i] >= ROCE_QUEUES)
			configdb_fail(&so->db, classes, unit_exact(UNIT_NUMBER, i).text,
				      "class %u goes to queue %u, and a port has the queues 0 to 7",
				      tc, map[i]);
	}
}

static void import_maps(struct sonic *so)
{
	struct entry queues = map_of_port(so, "tc_to_queue_map", "TC_TO_QUEUE_MAP");
	struct entry dscps = map_of_port(so, "dscp_to_tc_map", "DSCP_TO_TC_MAP");
	struct entry pcps = map_of_port(so, "dot1p_to_tc_map", "DOT1P_TO_TC_MAP");
	struct settings *settings = so->settings;

	for (unsigned int i = 0; i <= MAX_CLASS; i++) {
		so->queue_of[i] = look_up(so, &queues, i, MAX_QUEUE, i < ROCE_QUEUES ? i : 0);
		if (so->queue_of[i] >= ROCE_QUEUES)
			import_note(
				so->im,
				"ignored class %u, whose queue %u no port has and no packet reaches",
				i, so->queue_of[i]);
	}
	if (!dscps.is_cut_off) {
		import_map(so, &dscps, settings->dscp_map, ROCE_DSCPS);
		settings->port.present |= BIT(ROCE_A_PORT_DSCP_MAP);
	}
	if (pcps.fields) {
		import_map(so, &pcps, settings->pcp_map, ROCE_PCPS);
		settings->port.present |= BIT(ROCE_A_PORT_PCP_MAP);
	}
	if (pcps.fields && !dscps.fields)
		values_put(&settings->port, ROCE_A_PORT_TRUST, ROCE_TRUST_PCP);
}

/* A mask of queues. */
static unsigned int lossless_queues(struct sonic *so)
{
	struct entry map = map_of_port(so, "pfc_to_queue_map", "MAP_PFC_PRIORITY_TO_QUEUE");
	uint64_t enabled = configdb_indices(&so->db, &so->qos, "pfc_enable");

	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		if (look_up(so, &map, i, MAX_QUEUE, i) != i && enabled & BIT(i))
			configdb_fail(&so->db, &map, unit_exact(UNIT_NUMBER, i).text,
				      "a roce port pauses the queue of the priority's own number");
	return enabled;
}

/* 0 if there is none. One that counts packets stays unread. */
static uint64_t shaper_bps(struct sonic *so, const struct entry *scheduler, const char *field)
{
	static const char *const meters[] = { "bytes", "packets", NULL };
	int64_t bytes = 0;

	if (configdb_choice(&so->db, scheduler, "meter_type", meters) != 1)
		configdb_number(&so->db, scheduler, field, 0, MAX_BPS / 8, &bytes);
	return 8 * bytes;
}

static void import_scheduler(struct sonic *so, const struct entry *queue, struct values *values)
{
	static const char *const types[] = { "STRICT", "DWRR", "WRR", NULL };
	struct entry scheduler = configdb_follow(&so->db, queue, "scheduler", "SCHEDULER");

	if (configdb_choice(&so->db, &scheduler, "type", types) == 0)
		values_put(values, ROCE_A_QUEUE_STRICT, true);
	else
		copy(so, &scheduler, "weight", 1, 1000, 1, values, ROCE_A_QUEUE_WEIGHT);
	import_queue_rates(values, shaper_bps(so, &scheduler, "cir"),
			   shaper_bps(so, &scheduler, "pir"));
}

/* Every packet here is green. */
static void import_wred(struct sonic *so, const struct entry *queue, bool lossless,
			struct values *values)
{
	static const char *const booleans[] = { "false", "true", NULL };
	static const char *const marks[] = { "ecn_all",	      "ecn_green",	"ecn_green_yellow",
					     "ecn_green_red", "ecn_none",	"ecn_yellow",
					     "ecn_red",	      "ecn_yellow_red", NULL };
	const int first_without_green = 4;
	struct entry profile = configdb_follow(&so->db, queue, "wred_profile", "WRED_PROFILE");
	bool drops = configdb_choice(&so->db, &profile, "wred_green_enable", booleans) == 1;
	int ecn = configdb_choice(&so->db, &profile, "ecn", marks);
	bool marking = ecn >= 0 && ecn < first_without_green;

	if (profile.is_cut_off)
		return;
	if (!marking && (!drops || lossless)) {
		if (lossless)
			values_put(values, ROCE_A_QUEUE_WRED, ROCE_WRED_OFF);
		return;
	}
	values_put(values, ROCE_A_QUEUE_WRED, marking ? ROCE_WRED_ECN : ROCE_WRED_DROP);
	values_put(values, ROCE_A_QUEUE_WRED_PROB, ROCE_SHARE_ONE);
	copy_size(so, &profile, "green_min_threshold", MAX_BUFFER, values, ROCE_A_QUEUE_WRED_MIN);
	copy_size(so, &profile, "green_max_threshold", MAX_BUFFER, values, ROCE_A_QUEUE_WRED_MAX);
	copy(so, &profile, "green_drop_probability", 0, 100, ROCE_SHARE_ONE / 100, values,
	     ROCE_A_QUEUE_WRED_PROB);
}

/* dynamic_th is alpha as a power of two. Return a static threshold, or 0. */
static uint64_t import_buffer(struct sonic *so, const struct entry *profile, struct values *values)
{
	uint64_t size = 0, threshold;
	int64_t power;

	configdb_text(&so->db, profile, "pool");
	if (read_size(so, profile, "size", MAX_THRESHOLD, &size) && size)
		values_put(values, ROCE_A_QUEUE_RESERVED, size);

	if (configdb_number(&so->db, profile, "dynamic_th", -8, 7, &power))
		values_put(values, ROCE_A_QUEUE_ALPHA, import_alpha_of((int)power));
	else if (read_size(so, profile, "static_th", MAX_THRESHOLD - size, &threshold))
		return size + threshold;
	return 0;
}

static struct entry profile_of(struct sonic *so, enum port_table table, unsigned int index)
{
	struct entry user = port_keys_entry(&so->keys, so->port, table, index);

	return configdb_follow(&so->db, &user, "profile", "BUFFER_PROFILE");
}

static unsigned int group_of(struct sonic *so, unsigned int queue)
{
	struct entry groups = map_of_port(so, "tc_to_pg_map", "TC_TO_PRIORITY_GROUP_MAP");
	unsigned int group = queue;

	for (unsigned int tc = MAX_CLASS + 1; tc--;) {
		unsigned int own = look_up(so, &groups, tc, MAX_QUEUE, queue);

		group = so->queue_of[tc] == queue ? own : group;
	}
	return group;
}

/* SONiC's "xoff" is the headroom above the trigger, and its "size" may include that. */
static void import_lossless(struct sonic *so, unsigned int queue, struct values *values)
{
	struct entry profile = profile_of(so, TABLE_BUFFER_PG, group_of(so, queue));
	uint64_t *value = values->value, xoff = import_buffer(so, &profile, values);
	uint64_t offset = 0;

	if (!so->pool.fields)
		so->pool = configdb_find(&so->db, &profile, "pool", "BUFFER_POOL");
	if (copy_size(so, &profile, "xoff", MAX_THRESHOLD, values, ROCE_A_QUEUE_HEADROOM) &&
	    value[ROCE_A_QUEUE_RESERVED] > value[ROCE_A_QUEUE_HEADROOM])
		value[ROCE_A_QUEUE_RESERVED] -= value[ROCE_A_QUEUE_HEADROOM];
	if (read_size(so, &profile, "xon_offset", MAX_THRESHOLD, &offset) && offset)
		values_put(values, ROCE_A_QUEUE_XON_OFFSET, offset);

	if (xoff)
		import_pause_thresholds(values, xoff,
					offset && offset < xoff ? xoff - offset : xoff / 2, 0);
	else if (!value[ROCE_A_QUEUE_ALPHA])
		import_note(
			so->im,
			"some lossless queues have no BUFFER_PG profile, so their pause thresholds are static and follow their WRED's");
}

static bool is_word(struct sonic *so, const struct entry *entry, const char *field,
		    const char *word)
{
	return !strcmp(configdb_text(&so->db, entry, field) ?: "", word);
}

static unsigned int trimmed_dscp(struct sonic *so, const struct entry *trimming)
{
	struct entry map;
	int64_t value = 0;

	if (!is_word(so, trimming, "dscp_value", "from-tc")) {
		configdb_number(&so->db, trimming, "dscp_value", 0, ROCE_DSCPS - 1, &value);
		return value;
	}
	map = map_of_port(so, "tc_to_dscp_map", "TC_TO_DSCP_MAP");
	configdb_number(&so->db, trimming, "tc_value", 0, MAX_CLASS, &value);
	return look_up(so, &map, value, ROCE_DSCPS - 1, 0);
}

/* The queue that carries trimmed packets cannot trim into itself. */
static void import_trimming(struct sonic *so, const struct entry *profile, unsigned int i)
{
	static const char *const actions[] = { "drop", "trim", NULL };
	struct values *values = &so->settings->queues[i];
	uint64_t bytes = DEFAULT_TRIM_BYTES;
	struct entry trimming;
	unsigned int dscp;
	int64_t queue;

	if (configdb_choice(&so->db, profile, "packet_discard_action", actions) != 1)
		return;
	trimming = configdb_entry(&so->db, "SWITCH_TRIMMING", "GLOBAL");
	read_size(so, &trimming, "size", MAX_TRIM_BYTES, &bytes);
	dscp = trimmed_dscp(so, &trimming);
	queue = so->settings->dscp_map[dscp];
	if (!is_word(so, &trimming, "queue_index", "dynamic"))
		configdb_number(&so->db, &trimming, "queue_index", 0, ROCE_QUEUES - 1, &queue);
	if (queue == i) {
		import_note(so->im, "queue %u carries the trimmed packets, so it does not trim", i);
		return;
	}
	values_put(values, ROCE_A_QUEUE_TRIM, MAX(bytes, ETH_ZLEN));
	values_put(values, ROCE_A_QUEUE_TRIM_DSCP, dscp);
	values_put(values, ROCE_A_QUEUE_TRIM_QUEUE, queue);
}

static void import_queue(struct sonic *so, unsigned int i, bool lossless)
{
	struct entry queue = port_keys_entry(&so->keys, so->port, TABLE_QUEUE, i), profile;
	struct values *values = &so->settings->queues[i];
	uint64_t limit;

	values_put(values, ROCE_A_QUEUE_PFC, lossless);
	import_scheduler(so, &queue, values);
	import_wred(so, &queue, lossless, values);
	if (lossless) {
		import_lossless(so, i, values);
		return;
	}

	/* The profile gives these queues WRED. */
	if (!values_have(values, ROCE_A_QUEUE_WRED) && (i == 3 || i == 4))
		values_put(values, ROCE_A_QUEUE_WRED, ROCE_WRED_OFF);
	profile = profile_of(so, TABLE_BUFFER_QUEUE, i);
	limit = import_buffer(so, &profile, values);
	if (limit)
		values_put(values, ROCE_A_QUEUE_LIMIT, limit);
	import_trimming(so, &profile, i);
}

static void import_watchdog(struct sonic *so, struct values *port)
{
	static const char *const actions[] = { "drop", "forward", "alert", NULL };
	struct entry dog = port_keys_entry(&so->keys, so->port, TABLE_PFC_WD, 0);
	int action = configdb_choice(&so->db, &dog, "action", actions);

	if (action >= 0)
		values_put(port, ROCE_A_PORT_WATCHDOG, ROCE_WATCHDOG_DROP + action);
	copy(so, &dog, "detection_time", 1, WEEK_MS, MILLISECOND_NS, port,
	     ROCE_A_PORT_WATCHDOG_DETECT);
	copy(so, &dog, "restoration_time", 1, WEEK_MS, MILLISECOND_NS, port,
	     ROCE_A_PORT_WATCHDOG_RESTORE);
}

/* Without the field, it watches all lossless queues. */
static unsigned int unwatched_queues(struct sonic *so, unsigned int lossless)
{
	if (!json_object_object_get(so->qos.fields, "pfcwd_sw_enable"))
		return 0;
	return lossless & ~configdb_indices(&so->db, &so->qos, "pfcwd_sw_enable");
}

static void import_speed(struct sonic *so, const struct entry *entry)
{
	struct entry shaper = configdb_follow(&so->db, &so->qos, "scheduler", "SCHEDULER");
	int64_t mbit = 0;

	if (!so->im->cmd->flags[FLAG_RATE].text)
		configdb_number(&so->db, entry, "speed", 1, MAX_BPS / MBIT, &mbit);
	import_rate(so->im, so->settings, mbit * MBIT, shaper_bps(so, &shaper, "pir"));
}

/* A @port past the last is one that no key names. */
static void import_settings(struct sonic *so, size_t port, struct settings *settings)
{
	static const char *const states[] = { "off", "on", NULL };
	struct entry entry = port_keys_entry(&so->keys, port, TABLE_PORT, 0);
	unsigned int lossless, unwatched;

	so->port = port;
	so->settings = settings;
	so->qos = port_keys_entry(&so->keys, port, TABLE_PORT_QOS_MAP, 0);
	import_begin_switch_port(settings, ROCE_PROFILE_SONIC);
	if (configdb_choice(&so->db, &entry, "pfc_asym", states) == 1)
		values_put(&settings->port, ROCE_A_PORT_PFC_ASYMMETRIC, true);

	import_maps(so);
	import_watchdog(so, &settings->port);
	lossless = lossless_queues(so);
	unwatched = unwatched_queues(so, lossless);
	for (unsigned int i = 0; i < ROCE_QUEUES; i++) {
		import_queue(so, i, lossless & BIT(i));
		import_fit_wred(so->im, &settings->queues[i], i);
		if (unwatched & BIT(i))
			values_put(&settings->queues[i], ROCE_A_QUEUE_PFC_WATCHDOG,
				   ROCE_WATCHDOG_OFF);
	}
	import_speed(so, &entry);
}

static void import_ports(struct sonic *so)
{
	const struct names *names = &so->keys.names;
	struct place place = {};

	for (size_t i = 0; i < names->count && !so->im->failed; i++) {
		struct entry entry = configdb_peek(&so->db, "PORT", names->names[i]);
		struct json_object *alias = json_object_object_get(entry.fields, "alias");
		struct settings *settings =
			import_port(so->im, names->names[i], json_object_get_string(alias),
				    port_keys_line(&so->keys, i, &place));

		if (settings)
			import_settings(so, i, settings);
	}

	if (names->count)
		return;
	if (json_object_object_get(so->db.root, "PORT_QOS_MAP"))
		import_settings(so, 0, import_any_port(so->im, "Ethernet*"));
	else
		import_fail(so->im, 1, "there is no PORT table, and no PORT_QOS_MAP");
}

/* SONiC makes many lossless profiles at run time, in the pool that has the usual name. */
static void import_pool(struct sonic *so)
{
	struct entry usual = configdb_peek(&so->db, "BUFFER_PROFILE", "ingress_lossless_profile");
	struct config *config = so->im->config;
	uint64_t bytes;

	if (!so->pool.fields)
		so->pool = configdb_entry(&so->db, "BUFFER_POOL", "ingress_lossless_pool");
	if (!so->pool.fields)
		so->pool = configdb_find(&so->db, &usual, "pool", "BUFFER_POOL");

	config->switch_line = configdb_line(&so->db, &so->pool, "size");
	if (read_size(so, &so->pool, "size", MAX_BUFFER, &bytes))
		values_put(&config->switch_settings, ROCE_A_SWITCH_BUFFER, bytes);
}

static bool begins_json(const char *line)
{
	return *line == '{';
}

void sonic_import(struct import *im, char *text)
{
	struct sonic so = { .im = im };

	transcript_keep_outputs(im, text, begins_json);
	configdb_open(&so.db, im, text);
	port_keys_open(&so.keys, &so.db);
	import_ports(&so);
	import_pool(&so);
	port_keys_hide_absent(&so.keys);
	configdb_list_unread(&so.db);

	port_keys_close(&so.keys);
	configdb_close(&so.db);
}
