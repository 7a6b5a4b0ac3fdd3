// SPDX-License-Identifier: GPL-2.0
/* Settings, counters and help as text. Settings appear as they would be typed. */

#include <string.h>

#include "lib/settings/print.h"
#include "lib/text/table.h"

#define INDENT "  "
#define WIDTH 80

static void paragraph_wrap(struct paragraph *paragraph)
{
	if (paragraph->continued)
		fputs(" \\", paragraph->out);
	paragraph_end(paragraph);
}

void paragraph_add(struct paragraph *paragraph, const char *name, const char *value)
{
	size_t len = strlen(name) + (*value ? 1 + strlen(value) : 0);

	if (paragraph->column && paragraph->column + 1 + len > WIDTH)
		paragraph_wrap(paragraph);
	paragraph->column += fprintf(paragraph->out, "%s%s%s%s", paragraph->column ? " " : INDENT,
				     name, *value ? " " : "", value);
}

void paragraph_end(struct paragraph *paragraph)
{
	if (paragraph->column)
		fputc('\n', paragraph->out);
	paragraph->column = 0;
}

static struct quantity text_quantity(const struct option_spec *option, const struct values *values)
{
	uint64_t value = values->value[option->attr];
	struct quantity word;

	if ((option->form == FORM_CHOICE || option->form == FORM_BOOLEAN) &&
	    option_choice(option, value, &word))
		return word;
	if ((option->form == FORM_OR_OFF && !value) ||
	    (option->form == FORM_QUEUE && value == ROCE_NO_QUEUE))
		return (struct quantity){ "off" };
	if (option->form == FORM_OR_AUTO && !(values->explicit & BIT(option->attr)))
		return (struct quantity){ "auto" };
	if (option->form == FORM_FLAG)
		return (struct quantity){ "" };
	return unit_exact(option->unit, value);
}

struct value_text text_value(const struct option_spec *option, const struct values *values)
{
	struct value_text out = { "none" };
	size_t len = 0;

	if (option->form != FORM_SET)
		snprintf(out.text, sizeof(out.text), "%s", text_quantity(option, values).text);
	for (unsigned int i = 0; option->members && option->members[i]; i++)
		if (values->value[option->attr] & BIT(i) && len < sizeof(out.text))
			len += snprintf(out.text + len, sizeof(out.text) - len, "%s%s",
					len ? "," : "", option->members[i]);
	return out;
}

/* Whether a queue's setting has any effect, given its others. Rare ones must have been set. */
static bool matters(const struct values *queue, unsigned int attr)
{
	if (!values_have(queue, attr))
		return false;

	switch (attr) {
	case ROCE_A_QUEUE_STRICT:
		return queue->value[ROCE_A_QUEUE_STRICT];
	case ROCE_A_QUEUE_WEIGHT:
		return !queue->value[ROCE_A_QUEUE_STRICT];
	case ROCE_A_QUEUE_WRED_MIN:
	case ROCE_A_QUEUE_WRED_MAX:
	case ROCE_A_QUEUE_WRED_PROB:
		return queue->value[ROCE_A_QUEUE_WRED] != ROCE_WRED_OFF;
	case ROCE_A_QUEUE_XON:
	case ROCE_A_QUEUE_XOFF:
		return queue->value[ROCE_A_QUEUE_PFC] && !queue->value[ROCE_A_QUEUE_ALPHA];
	case ROCE_A_QUEUE_XON_OFFSET:
		return queue->value[ROCE_A_QUEUE_PFC] && queue->value[ROCE_A_QUEUE_ALPHA];
	case ROCE_A_QUEUE_HEADROOM:
		return queue_is_lossless(queue);
	case ROCE_A_QUEUE_SFC_THRESHOLD:
	case ROCE_A_QUEUE_SFC_TARGET:
		return queue->explicit &
		       (BIT(ROCE_A_QUEUE_SFC_THRESHOLD) | BIT(ROCE_A_QUEUE_SFC_TARGET));
	case ROCE_A_QUEUE_PFC_WATCHDOG:
		return queue->explicit & BIT(attr);
	case ROCE_A_QUEUE_TRIM_DSCP:
	case ROCE_A_QUEUE_TRIM_QUEUE:
		return queue->value[ROCE_A_QUEUE_TRIM];
	case ROCE_A_QUEUE_TRIM:
	case ROCE_A_QUEUE_MIN_RATE:
	case ROCE_A_QUEUE_MAX_RATE:
	case ROCE_A_QUEUE_CREDIT:
	case ROCE_A_QUEUE_RESERVED:
	case ROCE_A_QUEUE_ALPHA:
		return queue->value[attr];
	default:
		return true;
	}
}

/* Of a change, it shows only the entries that are named. */
void text_map(struct paragraph *paragraph, const char *name, const uint8_t *map, unsigned int size)
{
	bool whole = !memchr(map, ROCE_MAP_KEEP, size);

	paragraph_end(paragraph);
	paragraph_add(paragraph, name, whole ? "all:0" : "");

	for (unsigned int low = 0, high; low < size; low = high + 1) {
		struct quantity entry;

		for (high = low; high + 1 < size && map[high + 1] == map[low];)
			high++;
		if (low == high)
			snprintf(entry.text, sizeof(entry.text), "%u:%u", low, map[low]);
		else
			snprintf(entry.text, sizeof(entry.text), "%u-%u:%u", low, high, map[low]);
		if (map[low] != (whole ? 0 : ROCE_MAP_KEEP))
			paragraph_add(paragraph, entry.text, "");
	}
	paragraph_end(paragraph);
}

/* "strict" stands in the column of the weight that it replaces. Empty columns are left out. */
static bool has_column(const struct option_spec *option, const struct values *queues)
{
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		if (matters(&queues[i], option->attr))
			return option->attr != ROCE_A_QUEUE_STRICT;
	return option->attr == ROCE_A_QUEUE_WEIGHT;
}

static void queue_table(FILE *out, const struct values *queues)
{
	const struct option_spec *option;
	struct table table;

	table_init(&table);
	table_column(&table, "queue", SCOLS_FL_RIGHT);
	for (option = queue_options; option->name; option++)
		if (has_column(option, queues))
			table_column(&table, option->name, SCOLS_FL_RIGHT);

	for (unsigned int i = 0; i < ROCE_QUEUES; i++) {
		table_cell(&table, unit_exact(UNIT_NUMBER, i).text);
		for (option = queue_options; option->name; option++) {
			if (!has_column(option, queues))
				continue;
			if (matters(&queues[i], option->attr))
				table_cell(&table, text_value(option, &queues[i]).text);
			else
				table_cell(&table,
					   option->attr == ROCE_A_QUEUE_WEIGHT ? "strict" : "-");
		}
	}
	table_finish(&table, out, INDENT);
}

void text_settings(FILE *out, size_t column, const struct settings *settings)
{
	struct paragraph paragraph = { out, column };

	for (const struct option_spec *option = port_options; option->name; option++) {
		if (!values_have(&settings->port, option->attr))
			continue;
		if (option->form == FORM_MAP)
			text_map(&paragraph, option->name, map_of(settings, option),
				 map_size(option));
		else if (option->form != FORM_SET || settings->port.value[option->attr])
			paragraph_add(&paragraph, option->name,
				      text_value(option, &settings->port).text);
	}
	for (const struct option_spec *option = cc_options; option->name; option++)
		if (values_have(&settings->cc, option->attr))
			paragraph_add(&paragraph, option->name,
				      text_value(option, &settings->cc).text);
	paragraph_end(&paragraph);
	queue_table(out, settings->queues);
}

void text_queue(FILE *out, size_t column, unsigned int queue, const struct values *values)
{
	struct paragraph paragraph = { out, column };

	paragraph_add(&paragraph, "queue", unit_exact(UNIT_NUMBER, queue).text);
	for (const struct option_spec *option = queue_options; option->name; option++)
		if (matters(values, option->attr))
			paragraph_add(&paragraph, option->name, text_value(option, values).text);
	paragraph_end(&paragraph);
}

/* The name says what the unit is, and the value is exact. */
void text_counters(struct paragraph *paragraph, const struct counter_spec *table,
		   const struct counters *counters)
{
	for (; table->name; table++)
		if (table->flags & COUNTER_ALWAYS || counters->value[table->attr])
			paragraph_add(paragraph, table->name,
				      unit_exact(UNIT_NUMBER, counters->value[table->attr]).text);
}

/* It has a column for each queue in the mask @wanted. */
void text_queue_counters(FILE *out, const struct counters *queues, unsigned int wanted)
{
	struct table table;

	table_init(&table);
	table_column(&table, "queue", 0);
	for_each_queue(i, wanted)
		table_column(&table, unit_exact(UNIT_NUMBER, i).text, SCOLS_FL_RIGHT);

	for (const struct counter_spec *counter = queue_counters; counter->name; counter++) {
		bool shown = counter->flags & COUNTER_ALWAYS;

		for_each_queue(i, wanted)
			shown |= queues[i].value[counter->attr] != 0;
		if (!shown)
			continue;

		table_cell(&table, counter->name);
		for_each_queue(i, wanted)
			table_cell(&table,
				   unit_exact(UNIT_NUMBER, queues[i].value[counter->attr]).text);
	}
	table_finish(&table, out, INDENT);
}

void text_list_options(FILE *out, const struct option_spec *option)
{
	static const char *const roles[] = { "", "switch: ", "host: " };

	for (; option->name; option++)
		fprintf(out, INDENT "%s %-*s %s%s\n", option->name, 34 - (int)strlen(option->name),
			option->argument, roles[option->roles], option->help);
}

void text_options_help(FILE *out)
{
	fputs("OPTIONS:\n", out);
	text_list_options(out, port_options);
	text_list_options(out, cc_options);
	fputs(INDENT "queue N QUEUE-OPTIONS               N is 0 to 7, or a list such as 3,4\n"
		     "\nQUEUE-OPTIONS:\n",
	      out);
	text_list_options(out, queue_options);
	fputs("\nThe value \"default\" resets an option. Units are as in 150kb (1024 bytes),\n"
	      "100gbit, 50us, 10% and 1/256.\n",
	      out);
}

void text_counters_help(FILE *out, const struct counter_spec *counter)
{
	for (; counter->name; counter++)
		fprintf(out, INDENT "%-24s %s\n", counter->name, counter->help);
}
