// SPDX-License-Identifier: GPL-2.0
/* Port and switch options by their path, such as queue.3.xoff, and giving them to a lab's ports. */

#include <stdlib.h>
#include <string.h>

#include "knobs.h"
#include "lines.h"

void knobs_init(struct knobs *knobs)
{
	settings_init(&knobs->port);
	knobs->sw = (struct values){};
}

static const struct option_spec *option_of(const char *key)
{
	const char *last = strrchr(key, '.');

	if (!last)
		return option_find(port_options, key) ?: option_find(switch_options, key);
	if (strncasecmp(key, "queue.", strlen("queue.")) || last < key + strlen("queue."))
		return NULL;
	return option_find(queue_options, last + 1);
}

bool is_knob_key(const char *key)
{
	return option_of(key);
}

static int refuse_key(const char *key, struct error *err)
{
	const char *last = strrchr(key, '.');
	struct suggestion suggestion = { .word = last ? last + 1 : key };
	const struct option_spec *option;

	if (option_find(queue_options, suggestion.word))
		return fail(err, "%.64s belongs to a queue; write queue.3.%s", key,
			    suggestion.word);

	for (option = last ? queue_options : port_options; option->name; option++)
		suggestion_offer(&suggestion, option->name);
	for (option = switch_options; !last && option->name; option++)
		suggestion_offer(&suggestion, option->name);
	if (!last)
		scalars_offer(&suggestion);
	return suggestion_fail(&suggestion, "key", "\"rocelab help\" says what keys there are",
			       err);
}

static int parse_words(struct knobs *knobs, const struct option_spec *option, char *text,
		       struct error *err)
{
	bool of_switch = option_find(switch_options, option->name);
	struct lines lines;
	struct words words;
	int ret;

	lines_split(&lines, text);
	words = lines_words(&lines, 0);
	ret = of_switch ? parse_plain_options(&words, switch_options, &knobs->sw, err) :
			  parse_more_options(&words, &knobs->port, err);
	lines_free(&lines);
	return ret;
}

int knobs_set(struct knobs *knobs, const char *key, const char *value, struct error *err)
{
	const struct option_spec *option = option_of(key);
	char *text;
	int ret;

	if (!option)
		return refuse_key(key, err);
	if (!strcmp(option->name, "role") || !strcmp(option->name, "rate"))
		return fail(err, "a port's %s follows from its node and its link", option->name);
	if (option->form != FORM_MAP && strpbrk(value, " \t\n"))
		return fail(err, "%s takes one word, with no space before a unit, not \"%.64s\"",
			    key, value);
	if (option->form == FORM_FLAG && strcasecmp(value, "on") && strcasecmp(value, "true"))
		return fail(err, "%s takes \"on\"; a weight turns it off", key);

	text = formatted("%s %s", key, option->form == FORM_FLAG ? "" : value);
	for (char *c = text; *c; c++)
		if ((*c == '.' && c < text + strlen(key)) || *c == '\n')
			*c = ' ';
	ret = parse_words(knobs, option, text, err);
	free(text);
	return ret;
}

/* An option that the role does not have is passed over. */
static void merge_values(struct values *to, const struct values *from,
			 const struct option_spec *option, bool host)
{
	const uint64_t scheduling = BIT(ROCE_A_QUEUE_STRICT) | BIT(ROCE_A_QUEUE_WEIGHT);

	if (option == queue_options && from->present & scheduling)
		to->present &= ~scheduling;
	to->present &= ~from->defaults;

	for (; option->name; option++)
		if (values_have(from, option->attr) &&
		    option->roles != (host ? ON_SWITCH : ON_HOST))
			values_put(to, option->attr, from->value[option->attr]);
}

static void merge_map(uint8_t *to, const uint8_t *from, size_t size, bool reset)
{
	for (size_t i = 0; i < size; i++)
		if (reset || from[i] != ROCE_MAP_KEEP)
			to[i] = from[i];
}

static bool same_values(const struct values *a, const struct values *b)
{
	for (unsigned int attr = 0; attr < ARRAY_SIZE(a->value); attr++)
		if (values_have(a, attr) && a->value[attr] != b->value[attr])
			return false;
	return a->present == b->present;
}

static bool same_settings(const struct settings *a, const struct settings *b)
{
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		if (!same_values(&a->queues[i], &b->queues[i]))
			return false;
	return same_values(&a->port, &b->port) && !memcmp(a->dscp_map, b->dscp_map, ROCE_DSCPS) &&
	       !memcmp(a->pcp_map, b->pcp_map, ROCE_PCPS);
}

static uint32_t profile_with(struct lab *lab, uint32_t base, const struct settings *change,
			     const char *origin)
{
	struct settings merged = lab->profiles[base];
	bool host = merged.port.value[ROCE_A_PORT_ROLE] == ROCE_ROLE_HOST;

	merge_values(&merged.port, &change->port, port_options, host);
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		merge_values(&merged.queues[i], &change->queues[i], queue_options, host);
	merge_map(merged.dscp_map, change->dscp_map, ROCE_DSCPS,
		  change->port.defaults & BIT(ROCE_A_PORT_DSCP_MAP));
	merge_map(merged.pcp_map, change->pcp_map, ROCE_PCPS,
		  change->port.defaults & BIT(ROCE_A_PORT_PCP_MAP));

	for (uint32_t i = lab->profile_count; i--;)
		if (same_settings(&lab->profiles[i], &merged))
			return i;
	APPEND(lab->profiles, lab->profile_count, merged);
	APPEND(lab->words->origins, lab->words->origin_count, formatted("%s", origin));
	return lab->profile_count - 1;
}

void knobs_apply_to_end(struct lab *lab, const struct settings *settings, uint32_t end,
			const char *origin)
{
	lab_end(lab, end)->profile =
		profile_with(lab, lab_end(lab, end)->profile, settings, origin);
}

void knobs_apply(struct lab *lab, const struct knobs *knobs, const bool *nodes, const bool *peers,
		 const char *origin)
{
	for (uint32_t end = 0; end < lab_end_count(lab); end++)
		if ((!nodes || nodes[lab_end(lab, end)->node]) &&
		    (!peers || peers[lab_end(lab, end ^ 1)->node]))
			knobs_apply_to_end(lab, &knobs->port, end, origin);

	for (uint32_t i = 0; i < lab->node_count; i++)
		if (!nodes || nodes[i])
			merge_values(&lab->nodes[i].settings, &knobs->sw, switch_options, false);
}

/* Every key that is still unused must be an option. */
int knobs_override(struct lab *lab, struct overrides *overrides, struct error *err)
{
	struct knobs knobs;

	knobs_init(&knobs);
	for (struct override *item = overrides->items; item < overrides->items + overrides->count;
	     item++) {
		if (item->used || !knobs_set(&knobs, item->key, item->value, err))
			continue;
		overrides->to_blame = true;
		overrides->unknown_key = !is_knob_key(item->key);
		return fail_in(err, "--set %.64s=%.64s", item->key, item->value);
	}
	knobs_apply(lab, &knobs, NULL, NULL, "--set");
	return 0;
}
