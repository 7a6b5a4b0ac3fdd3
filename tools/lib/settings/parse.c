// SPDX-License-Identifier: GPL-2.0
/* The option grammar, for rocectl and for tc. When an option is repeated, the last one counts. */

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/settings/parse.h"
#include "lib/text/suggest.h"

#define MAX_CHOICES 32

const struct option_spec *port_option_find(const char *word)
{
	return option_find(port_options, word) ?: option_find(cc_options, word);
}

bool is_option_word(const char *word)
{
	return port_option_find(word) || option_find(queue_options, word) ||
	       !strcasecmp(word, "queue");
}

static int parse_key(enum unit unit, unsigned int size, const char *text, uint64_t *key,
		     struct error *err)
{
	if (unit_parse(unit, text, key, err))
		return -1;
	return *key < size ? 0 : fail(err, "%.64s is not from 0 to %u", text, size - 1);
}

/* Add "N", "N-M" or "all" to a mask of up to 64 keys. It cuts @text up. */
static int parse_range(enum unit unit, unsigned int size, char *text, uint64_t *mask,
		       struct error *err)
{
	uint64_t low = 0, high = size - 1;
	char *dash = *text ? strchr(text + 1, '-') : NULL;

	if (strcasecmp(text, "all")) {
		if (dash)
			*dash = '\0';
		if (parse_key(unit, size, text, &low, err) ||
		    parse_key(unit, size, dash ? dash + 1 : text, &high, err))
			return -1;
		if (low > high)
			return fail(err, "the range %.32s-%.32s runs backwards", text, dash + 1);
	}
	for (; low <= high; low++)
		*mask |= BIT(low);
	return 0;
}

/* Such as "24:3", "24-31:3", "24,26:3" or "26:3,48:7". It cuts @text up. */
static int parse_entries(const struct option_spec *option, char *text, uint8_t *map,
			 struct error *err)
{
	uint64_t keys = 0, queue;

	while (text && *text) {
		char *item = strsep(&text, ",");
		char *colon = strchr(item, ':');

		if (colon)
			*colon = '\0';
		if (parse_range(option->unit, map_size(option), item, &keys, err))
			return -1;
		if (!colon)
			continue;
		if (parse_key(UNIT_NUMBER, ROCE_QUEUES, colon + 1, &queue, err))
			return fail_in(err, "queue");
		for (; keys; keys &= keys - 1)
			map[__builtin_ctzll(keys)] = queue;
	}
	return keys ? fail(err, "the last entry names no queue") : 0;
}

static int parse_map(const struct option_spec *option, struct words *words, struct settings *change,
		     struct error *err)
{
	uint8_t *map = map_of(change, option);
	bool any = words_accept(words, "default");

	if (any) {
		change->port.defaults |= BIT(option->attr);
		memset(map, ROCE_MAP_KEEP, map_size(option));
	}
	for (; words_peek(words) && strchr(words_peek(words), ':'); any = true) {
		const char *word = words_next(words);
		char *copy = checked(strdup(word));
		int ret = parse_entries(option, copy, map, err);

		free(copy);
		if (ret)
			return fail_in(err, "%s %.64s", option->name, word);
		change->port.present |= BIT(option->attr);
	}
	return any ? 0 : fail(err, "%s needs %s, such as 3:3", option->name, option->argument);
}

static int parse_choice(const struct option_spec *option, const char *text, uint64_t *value,
			struct error *err)
{
	struct suggestion suggestion = { .word = text };
	struct quantity words[MAX_CHOICES];
	struct error choices;

	for (*value = 0; *value < MAX_CHOICES && option_choice(option, *value, &words[*value]);
	     ++*value) {
		if (!strcasecmp(text, words[*value].text))
			return 0;
		suggestion_offer(&suggestion, words[*value].text);
	}
	error_set(&choices, "it takes %s", option->argument);
	return suggestion_fail(&suggestion, "value", choices.text, err);
}

static int parse_member(const struct option_spec *option, const char *text, uint64_t *set,
			struct error *err)
{
	struct suggestion suggestion = { .word = text };

	for (unsigned int i = 0; option->members[i]; i++) {
		if (!strcasecmp(text, option->members[i])) {
			*set |= BIT(i);
			return 0;
		}
		suggestion_offer(&suggestion, option->members[i]);
	}
	return suggestion_fail(&suggestion, "kind", "\"rocectl check help\" lists them", err);
}

/* Such as "no-cc,order". The caller sees to a "+" in front. */
static int parse_set(const struct option_spec *option, const char *text, uint64_t *set,
		     struct error *err)
{
	char *copy = checked(strdup(text + (*text == '+')));
	int ret = 0;

	for (char *rest = copy; rest && !ret;)
		ret = parse_member(option, strsep(&rest, ","), set, err);
	free(copy);
	return ret;
}

static int parse_value(const struct option_spec *option, const char *text, uint64_t *value,
		       struct error *err)
{
	*value = 0;
	if (option->form == FORM_OR_OFF && !strcasecmp(text, "off"))
		return 0;
	if (option->form == FORM_QUEUE) {
		*value = ROCE_NO_QUEUE;
		return strcasecmp(text, "off") ?
			       parse_key(UNIT_NUMBER, ROCE_QUEUES, text, value, err) :
			       0;
	}
	if (option->form == FORM_SET)
		return parse_set(option, text, value, err);
	if (option->form == FORM_CHOICE || option->form == FORM_BOOLEAN)
		return parse_choice(option, text, value, err);
	if (unit_parse(option->unit, text, value, err))
		return -1;
	if (!option_is_wide(option) && *value > UINT32_MAX)
		return fail(err, "\"%.64s\" is too large", text);
	return 0;
}

/* What one option asks for: to set it to @value, or with @reset, to its default. */
struct assignment {
	bool reset;
	bool adds; /* to a set */
	uint64_t value;
};

static int parse_assignment(const struct option_spec *option, struct words *words,
			    struct assignment *out, struct error *err)
{
	const char *text;

	*out = (struct assignment){ .value = true };
	out->reset = words_accept(words, "default") ||
		     (option->form == FORM_OR_AUTO && words_accept(words, "auto")) ||
		     (option->form == FORM_SET && words_accept(words, "none"));
	if (out->reset || option->form == FORM_FLAG)
		return 0;

	text = words_next(words);
	if (!text ||
	    (is_option_word(text) && option->form != FORM_CHOICE && option->form != FORM_SET))
		return fail(err, "%s needs a value: %s", option->name, option->argument);
	out->adds = option->form == FORM_SET && *text == '+';
	return parse_value(option, text, &out->value, err) ? fail_in(err, "%s", option->name) : 0;
}

/* @attrs is what the assignment overrides: its own attribute, and any that goes with it. */
static void assign(struct values *values, unsigned int attr, uint64_t attrs,
		   const struct assignment *assignment)
{
	if (assignment->adds && values_have(values, attr)) {
		values->value[attr] |= assignment->value;
		return;
	}

	values->present &= ~attrs;
	values->added &= ~attrs;
	if (assignment->adds && !(values->defaults & attrs))
		values->added |= attrs;
	if (assignment->reset) {
		values->defaults |= attrs;
	} else {
		values->present |= BIT(attr);
		values->value[attr] = assignment->value;
	}
}

static int parse_queue_option(const struct option_spec *option, struct words *words,
			      uint64_t queues, struct settings *change, struct error *err)
{
	const uint64_t scheduling = BIT(ROCE_A_QUEUE_STRICT) | BIT(ROCE_A_QUEUE_WEIGHT);
	uint64_t attrs = BIT(option->attr) & scheduling ? scheduling : BIT(option->attr);
	struct assignment assignment;

	if (!queues)
		return fail(err, "%s belongs to a queue; write \"queue 3 %s ...\"", option->name,
			    option->name);
	if (parse_assignment(option, words, &assignment, err))
		return fail_in(err, "queue %d", __builtin_ctzll(queues));

	for (; queues; queues &= queues - 1)
		assign(&change->queues[__builtin_ctzll(queues)], option->attr, attrs, &assignment);
	return 0;
}

static int parse_port_option(const struct option_spec *option, struct words *words,
			     struct settings *change, struct error *err)
{
	struct assignment assignment;

	if (option->form == FORM_MAP)
		return parse_map(option, words, change, err);
	if (parse_assignment(option, words, &assignment, err))
		return -1;
	assign(option->cc ? &change->cc : &change->port, option->attr, BIT(option->attr),
	       &assignment);
	return 0;
}

/* The word after "queue", as a mask. */
int parse_queue_list(struct words *words, uint64_t *queues, struct error *err)
{
	const char *word = words_next(words);
	char *copy, *rest;
	int ret = 0;

	if (!word)
		return fail(err, "queue needs a number from 0 to 7");

	*queues = 0;
	copy = checked(strdup(word));
	for (rest = copy; rest && !ret;)
		ret = parse_range(UNIT_NUMBER, ROCE_QUEUES, strsep(&rest, ","), queues, err);
	free(copy);
	return ret ? fail_in(err, "queue") : 0;
}

static int parse_queues(struct words *words, uint64_t *queues, struct error *err)
{
	const char *word = words_peek(words), *next;

	if (parse_queue_list(words, queues, err))
		return -1;

	next = words_peek(words);
	if (!next || (is_option_word(next) && !option_find(queue_options, next)))
		return fail(err, "queue %.32s needs an option, such as \"pfc on\"", word);
	return 0;
}

static int refuse_word(const char *word, bool in_queue, struct error *err)
{
	const struct option_spec *tables[] = { in_queue ? queue_options : port_options,
					       in_queue ? port_options : queue_options,
					       cc_options };
	struct suggestion suggestion = { .word = word };

	suggestion_offer(&suggestion, "queue");
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct option_spec *option = tables[i]; option->name; option++)
			suggestion_offer(&suggestion, option->name);
	if (option_find(switch_options, word))
		return fail(err, "%s belongs to the switch; write \"rocectl switch set %s ...\"",
			    word, word);
	return suggestion_fail(&suggestion, "option", "\"help\" lists them", err);
}

/* Read all the remaining words, and add them to what @change asks for. */
int parse_more_options(struct words *words, struct settings *change, struct error *err)
{
	uint64_t queues = 0; /* of the open queue clause */
	int ret = 0;

	for (const char *word; !ret && (word = words_next(words));) {
		const struct option_spec *of_port = port_option_find(word);
		const struct option_spec *of_queue = option_find(queue_options, word);

		if (of_port) {
			if (!of_port->cc && of_port->attr == ROCE_A_PORT_RATE)
				change->queues_before_rate |= queues;
			queues = 0;
			ret = parse_port_option(of_port, words, change, err);
		} else if (of_queue) {
			ret = parse_queue_option(of_queue, words, queues, change, err);
		} else if (!strcasecmp(word, "queue")) {
			ret = parse_queues(words, &queues, err);
		} else {
			ret = refuse_word(word, queues, err);
		}
	}
	return ret;
}

int parse_options(struct words *words, struct settings *change, struct error *err)
{
	settings_init(change);
	return parse_more_options(words, change, err);
}

/* Return whether the words, although they were understood, may have meant something else. */
bool parse_warning(const struct settings *change, struct error *warning)
{
	int queue = __builtin_ffs(change->queues_before_rate) - 1;

	if (queue >= 0)
		error_set(
			warning,
			"rate is the whole port's, although it follows queue %d; to limit that queue alone, write \"queue %d max-rate RATE\"; for the port, put rate first",
			queue, queue);
	return queue >= 0;
}

/* The options of a switch or of a wire. */
int parse_plain_options(struct words *words, const struct option_spec *table, struct values *change,
			struct error *err)
{
	for (const char *word; (word = words_next(words));) {
		const struct option_spec *option = option_find(table, word);
		struct suggestion suggestion = { .word = word };
		struct assignment assignment;

		if (!option && table == switch_options && is_option_word(word))
			return fail(err, "%s belongs to a port, not to the switch", word);
		if (!option) {
			for (option = table; option->name; option++)
				suggestion_offer(&suggestion, option->name);
			return suggestion_fail(&suggestion, "option", "\"help\" lists them", err);
		}
		if (parse_assignment(option, words, &assignment, err))
			return -1;
		assign(change, option->attr, BIT(option->attr), &assignment);
	}
	return 0;
}
