// SPDX-License-Identifier: GPL-2.0
/* Looking options up, and the settings that they make. tables.c lists them. */

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "lib/settings/options.h"

const struct option_spec *option_find(const struct option_spec *table, const char *name)
{
	for (; table->name; table++)
		if (!strcasecmp(table->name, name))
			return table;
	return NULL;
}

/* Whether its attribute has 64 bits rather than 32. */
bool option_is_wide(const struct option_spec *option)
{
	return option->unit == UNIT_RATE || option->unit == UNIT_TIME ||
	       option->unit == UNIT_FACTOR || option->unit == UNIT_BER ||
	       option->form == FORM_SET || option->cc;
}

/* The word for one value of a choice. It fails past the last. */
bool option_choice(const struct option_spec *option, uint64_t index, struct quantity *word)
{
	const char *words = option->argument;

	for (; index; index--) {
		words = strchr(words, '|');
		if (!words)
			return false;
		words++;
	}
	snprintf(word->text, sizeof(word->text), "%.*s", (int)strcspn(words, "|"), words);
	return true;
}

/* The kernel takes a set whole, so a change that adds to one must name what is there too. */
void values_add_to(struct values *change, const struct values *now)
{
	for (; change->added; change->added &= change->added - 1) {
		unsigned int attr = __builtin_ctzll(change->added);

		change->value[attr] |= now->value[attr];
	}
}

/* A change that asks for nothing. */
void settings_init(struct settings *change)
{
	memset(change, 0, sizeof(*change));
	memset(change->dscp_map, ROCE_MAP_KEEP, sizeof(change->dscp_map));
	memset(change->pcp_map, ROCE_MAP_KEEP, sizeof(change->pcp_map));
}

/*
 * Turn a port's settings into the change that restores them. What was a default
 * must stay one, so that it goes on following the rate, the profile and the preset.
 */
void settings_keep_explicit(struct settings *settings)
{
	settings->port.present &=
		settings->port.explicit | BIT(ROCE_A_PORT_DSCP_MAP) | BIT(ROCE_A_PORT_PCP_MAP);
	settings->cc.present &= settings->cc.explicit;
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		settings->queues[i].present &= settings->queues[i].explicit;
}

bool settings_take_feedback(const struct settings *settings)
{
	unsigned int window = option_find(cc_options, "dcqcn-window")->attr;
	uint64_t cc = values_have(&settings->port, ROCE_A_PORT_CC) ?
			      settings->port.value[ROCE_A_PORT_CC] :
			      ROCE_CC_DCQCN;

	if (cc == ROCE_CC_DCQCN)
		return values_have(&settings->cc, window) && settings->cc.value[window];
	return cc != ROCE_CC_NONE;
}

void cc_put(struct settings *settings, const char *name, uint64_t value)
{
	values_put(&settings->cc, option_find(cc_options, name)->attr, value);
}
