// SPDX-License-Identifier: GPL-2.0
/* Settings and counters as JSON. Numbers are in bytes, bit/s and ns. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/settings/json.h"
#include "lib/text/escape.h"

/* Members have underscores where options have hyphens. */
void json_add(struct json_object *object, const char *name, struct json_object *member)
{
	struct quantity key;

	snprintf(key.text, sizeof(key.text), "%s", name);
	for (char *c = key.text; (c = strchr(c, '-'));)
		*c = '_';
	json_object_object_add(object, key.text, member);
}

/* A device's name can be any bytes, but JSON must be UTF-8. */
struct json_object *json_new_string(const char *text)
{
	struct json_object *string;
	char *copy = checked(strdup(text));

	for (char *c = copy; *c; c += utf8_len(c))
		if (!utf8_len(c))
			*c = '?';
	string = checked(json_object_new_string(copy));
	free(copy);
	return string;
}

void json_add_string(struct json_object *object, const char *name, const char *text)
{
	json_add(object, name, json_new_string(text));
}

void json_add_number(struct json_object *object, const char *name, enum unit unit, uint64_t value)
{
	if (unit == UNIT_PERCENT || unit == UNIT_FRACTION || unit == UNIT_FACTOR ||
	    unit == UNIT_BER) {
		struct quantity share = unit_share(unit, value);

		json_add(object, name,
			 checked(json_object_new_double_s(strtod(share.text, NULL), share.text)));
	} else {
		json_add(object, name, checked(json_object_new_uint64(value)));
	}
}

struct json_object *json_add_array(struct json_object *object, const char *name)
{
	struct json_object *array = checked(json_object_new_array());

	json_add(object, name, array);
	return array;
}

struct json_object *json_append_object(struct json_object *array)
{
	struct json_object *object = checked(json_object_new_object());

	json_object_array_add(array, object);
	return object;
}

static void add_set(struct json_object *object, const struct option_spec *option, uint64_t set)
{
	struct json_object *array = json_add_array(object, option->name);

	for (unsigned int i = 0; option->members[i]; i++)
		if (set & BIT(i))
			json_object_array_add(array, json_new_string(option->members[i]));
}

static void add_option(struct json_object *object, const struct option_spec *option,
		       const struct values *values)
{
	uint64_t value = values->value[option->attr];
	struct quantity word;

	if (option->form == FORM_BOOLEAN || option->form == FORM_FLAG)
		json_add(object, option->name, checked(json_object_new_boolean(value != 0)));
	else if (option->form == FORM_CHOICE && option_choice(option, value, &word))
		json_add_string(object, option->name, word.text);
	else if (option->form == FORM_SET)
		add_set(object, option, value);
	else if (option->form == FORM_QUEUE && value == ROCE_NO_QUEUE)
		json_add(object, option->name, NULL);
	else
		json_add_number(object, option->name, option->unit, value);

	if (option->form == FORM_OR_AUTO) {
		snprintf(word.text, sizeof(word.text), "%s_auto", option->name);
		json_add(object, word.text,
			 checked(json_object_new_boolean(!(values->explicit & BIT(option->attr)))));
	}
}

static void add_map(struct json_object *object, const struct option_spec *option,
		    const uint8_t *map)
{
	struct json_object *array = json_add_array(object, option->name);

	for (unsigned int i = 0; i < map_size(option); i++)
		json_object_array_add(array, checked(json_object_new_int(map[i])));
}

void json_add_values(struct json_object *object, const struct option_spec *option,
		     const struct values *values)
{
	for (; option->name; option++)
		if (values_have(values, option->attr))
			add_option(object, option, values);
}

void json_add_queue(struct json_object *object, unsigned int queue, const struct values *values)
{
	json_add_number(object, "queue", UNIT_NUMBER, queue);
	json_add_values(object, queue_options, values);
}

void json_add_settings(struct json_object *object, const struct settings *settings)
{
	struct json_object *queues;

	for (const struct option_spec *option = port_options; option->name; option++) {
		if (!values_have(&settings->port, option->attr))
			continue;
		if (option->form == FORM_MAP)
			add_map(object, option, map_of(settings, option));
		else
			add_option(object, option, &settings->port);
	}
	json_add_values(object, cc_options, &settings->cc);

	queues = json_add_array(object, "queues");
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		json_add_queue(json_append_object(queues), i, &settings->queues[i]);
}

void json_add_counters(struct json_object *object, const struct counter_spec *table,
		       const struct counters *counters)
{
	for (; table->name; table++)
		json_add_number(object, table->name, table->unit, counters->value[table->attr]);
}

struct json_object *json_add_object(struct json_object *json, const char *name)
{
	struct json_object *object = checked(json_object_new_object());

	json_add(json, name, object);
	return object;
}
