// SPDX-License-Identifier: GPL-2.0
/*
 * The saved configuration:
 *
 *	version 1
 *	switch OPTIONS
 *	port NAME
 *	  OPTIONS, on as many lines as it takes
 */

#include <string.h>

#include "config/config.h"
#include "lib/settings/print.h"
#include "lib/text/lines.h"

static int parse_version(struct words words, struct error *err)
{
	uint64_t version;

	if (*words_peek(&words) == '{')
		return fail(err, "this is JSON; for SONiC's config_db.json, add --sonic");
	if (!words_accept(&words, "version") || words.argc != 1)
		return fail(err, "a configuration starts with \"version %d\"", CONFIG_VERSION);
	if (unit_parse(UNIT_NUMBER, words_peek(&words), &version, err))
		return fail_in(err, "version");
	if (!version || version > CONFIG_VERSION)
		return fail(err, "this rocectl reads version %d, not version %s; upgrade it",
			    CONFIG_VERSION, words_peek(&words));
	return 0;
}

static int parse_port_line(const struct config *config, struct port_config *port,
			   struct words words, unsigned int line, struct error *err)
{
	struct error warning;

	APPEND(port->lines, port->line_count, (struct option_line){ line, words });
	if (parse_more_options(&words, &port->settings, err))
		return -1;

	if (parse_warning(&port->settings, &warning)) {
		error_prefix(&warning, "%.200s:%u", config->path, line);
		fprintf(stderr, "rocectl: warning: %s\n", warning.text);
	}
	port->settings.queues_before_rate = 0;
	return 0;
}

/* *@port is the one whose options these may be. */
static int parse_line(struct config *config, struct port_config **port, struct words words,
		      unsigned int line, struct error *err)
{
	if (words_accept(&words, "switch")) {
		*port = NULL;
		config->switch_line = line;
		return parse_plain_options(&words, switch_options, &config->switch_settings, err);
	}
	if (words_accept(&words, "port")) {
		if (!words.argc)
			return fail(err, "port needs the name of a device");
		unescape(*words.argv);
		*port = config_add_port(config, words_next(&words), line, err);
		if (!*port)
			return -1;
	}
	if (!*port)
		return fail(err, "expected \"port NAME\" or \"switch\", not \"%.64s\"",
			    words_peek(&words));
	return parse_port_line(config, *port, words, line, err);
}

int config_file_parse(struct config *config, const struct lines *lines, struct error *err)
{
	struct port_config *port = NULL;

	if (!lines->count)
		return fail(
			err,
			"%.200s:1: the file is empty; a configuration starts with \"version %d\"",
			config->path, CONFIG_VERSION);

	for (size_t i = 0; i < lines->count; i++) {
		unsigned int line = lines->lines[i].number;

		if (i ? parse_line(config, &port, lines_words(lines, i), line, err) :
			parse_version(lines_words(lines, i), err))
			return fail_in(err, "%.200s:%u", config->path, line);
	}
	return 0;
}

/* A weight says "not strict" too. */
static bool is_written(const struct option_spec *option, const struct values *values)
{
	return values_have(values, option->attr) && option->form != FORM_MAP &&
	       (option->form != FORM_FLAG || values->value[option->attr]);
}

static void print_values(FILE *out, const char *heading, bool indented,
			 const struct option_spec *option, struct values values)
{
	struct paragraph paragraph = { out, .continued = true };

	values.explicit = values.present;
	for (; option->name; option++) {
		if (!is_written(option, &values))
			continue;
		if (heading)
			paragraph.column = fprintf(out, "%s%s", indented ? "  " : "", heading);
		heading = NULL;
		paragraph_add(&paragraph, option->name, text_value(option, &values).text);
	}
	paragraph_end(&paragraph);
}

/* Reading makes typographic spaces, hyphens and quotes plain, and all of them start so. */
#define NAME_ESCAPES " #'\"\xc2\xe2\xe3\xef"

static void print_port(FILE *out, const struct port_config *port)
{
	struct paragraph paragraph = { out, .continued = true };
	const struct settings *settings = &port->settings;

	fprintf(out, "\nport %s\n", escape(port->name, NAME_ESCAPES).text);
	print_values(out, NULL, true, port_options, settings->port);
	print_values(out, NULL, true, cc_options, settings->cc);

	for (const struct option_spec *option = port_options; option->name; option++)
		if (option->form == FORM_MAP && values_have(&settings->port, option->attr))
			text_map(&paragraph, option->name, map_of(settings, option),
				 map_size(option));

	for (unsigned int i = 0; i < ROCE_QUEUES; i++) {
		char heading[] = "queue N";

		heading[strlen("queue ")] = (char)('0' + i);
		print_values(out, heading, true, queue_options, settings->queues[i]);
	}
}

void config_file_print(FILE *out, const struct config *config)
{
	fprintf(out,
		"# For \"rocectl config load\". What is not named is at its default.\nversion %d\n",
		CONFIG_VERSION);
	print_values(out, "\nswitch", false, switch_options, config->switch_settings);
	for (size_t i = 0; i < config->count; i++)
		print_port(out, &config->ports[i]);
}
