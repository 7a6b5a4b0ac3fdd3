// SPDX-License-Identifier: GPL-2.0
/* The options of the whole lab. One table serves the file, --set and result.json. */

#include <stddef.h>
#include <string.h>

#include <linux/rocewire.h>

#include "lib/settings/json.h"
#include "model/lab_options.h"

#define AT(member) offsetof(struct lab_options, member)

static const struct lab_option {
	const char *key;
	size_t offset;
	enum unit unit;
	uint64_t low, high;
	const char *words[4]; /* for the first values */
} lab_option_table[] = {
	{ "engine", AT(engine), UNIT_NUMBER, 1, 0, { "packet", "verbs" } },
	{ "seed", AT(seed), UNIT_NUMBER, 0, UINT32_MAX },
	{ "dilation", AT(dilation), UNIT_NUMBER, 1, 1000000000, { "auto" } },
	{ "rate", AT(rate), UNIT_RATE, 1000, MAX_BPS },
	{ "delay", AT(delay_ns), UNIT_TIME, 0, SECOND_NS },
	{ "loss", AT(loss), UNIT_PERCENT, 0, ROCE_SHARE_ONE },
	{ "ber", AT(ber), UNIT_BER, 0, ROCEWIRE_MAX_BER },
	{ "fec", AT(fec), UNIT_NUMBER, 1, 0, { "off", "light", "strong" } },
	{ "retry", AT(retry), UNIT_NUMBER, 1, 0, { "off", "on" } },
	{ "payload", AT(payload), UNIT_SIZE, 64, 9000 },
	{ "ack-every", AT(ack_every), UNIT_NUMBER, 1, 1024 },
	{ "ack-dscp", AT(ack_dscp), UNIT_DSCP, 1, 63, { "data" } },
	{ "window", AT(window_bytes), UNIT_SIZE, 1, 1 << 30, { "off" } },
	{ "write-only", AT(write_only), UNIT_NUMBER, 1, 0, { "auto", "off", "on" } },
	{ "recovery", AT(recovery), UNIT_NUMBER, 1, 0, { "go-back-n", "selective" } },
	{ "entropy", AT(entropy), UNIT_NUMBER, 1, 0, { "flow", "oblivious", "reps" } },
	{ "health", AT(health), UNIT_NUMBER, 1, 0, { "off", "on" } },
	{ "health-interval", AT(health_interval_ns), UNIT_TIME, 1000, 60 * SECOND_NS },
	{ "timeout", AT(timeout_ns), UNIT_TIME, 1000, 60 * SECOND_NS },
	{ "reroute", AT(reroute_ns), UNIT_TIME, 0, MAX_LAB_TIME_NS },
	{ "stop", AT(stop_ns), UNIT_TIME, 1, MAX_LAB_TIME_NS, { "off" } },
	{ "isolate", AT(isolate), UNIT_NUMBER, 1, 0, { "auto", "off", "on" } },
	{},
};

static const struct lab_option *find(const char *key)
{
	for (const struct lab_option *option = lab_option_table; option->key; option++)
		if (!strcasecmp(option->key, key))
			return option;
	return NULL;
}

bool is_lab_option(const char *key)
{
	return find(key);
}

void lab_options_offer(struct suggestion *suggestion)
{
	for (const struct lab_option *option = lab_option_table; option->key; option++)
		suggestion_offer(suggestion, option->key);
}

int lab_options_set(struct lab_options *options, const char *key, const char *text,
		    struct error *err)
{
	const struct lab_option *option = find(key);
	uint64_t *value = (void *)((char *)options + option->offset);

	options->rate_is_given |= value == &options->rate;
	options->timeout_is_given |= value == &options->timeout_ns;
	for (uint64_t i = 0; option->words[i]; i++) {
		if (!strcasecmp(text, option->words[i])) {
			*value = i;
			return 0;
		}
	}
	if (option->words[2])
		return fail(err, "\"%.64s\" is not %s, %s or %s", text, option->words[0],
			    option->words[1], option->words[2]);
	if (option->low > option->high)
		return fail(err, "\"%.64s\" is neither %s nor %s", text, option->words[0],
			    option->words[1]);
	return parse_between(option->unit, text, option->low, option->high, value, err);
}

const char *override_take(struct overrides *overrides, const char *key)
{
	const char *value = NULL;

	for (struct override *item = overrides->items; item < overrides->items + overrides->count;
	     item++) {
		if (!strcasecmp(item->key, key)) {
			item->used = true;
			value = item->value;
		}
	}
	return value;
}

/* A key that a parameter of the file has taken is left to that. */
int lab_options_override(struct lab *lab, struct overrides *overrides, struct error *err)
{
	for (struct override *item = overrides->items; item < overrides->items + overrides->count;
	     item++) {
		if (item->used || !find(item->key))
			continue;
		item->used = true;
		if (lab_options_set(&lab->options, item->key, item->value, err)) {
			overrides->to_blame = true;
			return fail_in(err, "--set %s", item->key);
		}
	}
	return 0;
}

void lab_options_add_json(struct json_object *json, const struct lab *lab)
{
	for (const struct lab_option *option = lab_option_table; option->key; option++) {
		uint64_t value = *(const uint64_t *)((const char *)&lab->options + option->offset);

		if (option->low > option->high)
			json_add_string(json, option->key, option->words[value]);
		else
			json_add_number(json, option->key, option->unit, value);
	}
}
