// SPDX-License-Identifier: GPL-2.0
/* Port and switch options by their path, such as queue.3.xoff. */

#include <stdlib.h>
#include <string.h>

#include "lib/settings/parse.h"
#include "lib/text/lines.h"
#include "model/port_options.h"

void fabric_options_init(struct fabric_options *options)
{
	settings_init(&options->port);
	options->sw = (struct values){};
}

static const struct option_spec *option_of(const char *key)
{
	const char *last = strrchr(key, '.');

	if (!last)
		return port_option_find(key) ?: option_find(switch_options, key);
	if (strncasecmp(key, "queue.", strlen("queue.")) || last < key + strlen("queue."))
		return NULL;
	return option_find(queue_options, last + 1);
}

bool is_fabric_option(const char *key)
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
	for (option = cc_options; !last && option->name; option++)
		suggestion_offer(&suggestion, option->name);
	for (option = switch_options; !last && option->name; option++)
		suggestion_offer(&suggestion, option->name);
	if (!last)
		lab_options_offer(&suggestion);
	return suggestion_fail(&suggestion, "key", "\"rocelab help\" says what keys there are",
			       err);
}

static int parse_words(struct fabric_options *options, const struct option_spec *option, char *text,
		       struct error *err)
{
	bool of_switch = option_find(switch_options, option->name);
	struct lines lines;
	struct words words;
	int ret;

	lines_split(&lines, text);
	words = lines_words(&lines, 0);
	ret = of_switch ? parse_plain_options(&words, switch_options, &options->sw, err) :
			  parse_more_options(&words, &options->port, err);
	lines_free(&lines);
	return ret;
}

int fabric_options_set(struct fabric_options *options, const char *key, const char *value,
		       struct error *err)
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
	ret = parse_words(options, option, text, err);
	free(text);
	return ret;
}

/* Every key that is still unused must be an option. */
int fabric_options_override(struct lab *lab, struct overrides *overrides, struct error *err)
{
	struct fabric_options options;

	fabric_options_init(&options);
	for (struct override *item = overrides->items; item < overrides->items + overrides->count;
	     item++) {
		if (item->used || !fabric_options_set(&options, item->key, item->value, err))
			continue;
		overrides->to_blame = true;
		overrides->unknown_key = !is_fabric_option(item->key);
		return fail_in(err, "--set %.64s=%.64s", item->key, item->value);
	}
	options_apply(lab, &options, "--set", 0);
	return 0;
}
