// SPDX-License-Identifier: GPL-2.0
/* OBJECT VERB [dev DEV...] [OPTIONS]: understanding a command, and then running it. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "rocectl.h"
#include "suggest.h"

static const struct object *const objects[] = { &port_object, &stats_object, &flow_object };

void command_help(void)
{
	puts("Usage: rocectl [FLAGS] OBJECT {COMMAND | help}\n"
	     "       rocectl [FLAGS] -b FILE\n"
	     "\n"
	     "  port {add | set | show | del}   make interfaces the ports of a RoCEv2 fabric\n"
	     "  stats {show | clear}            their counters\n"
	     "  flow show                       the queue pairs of host ports\n"
	     "\n"
	     "FLAGS:\n"
	     "  -j, --json          print JSON\n"
	     "  -p, --pretty        indent it\n"
	     "  -n, --netns NETNS   work in that network namespace\n"
	     "  -b, --batch FILE    run a command a line, all or none; - is standard input\n"
	     "  -V, --version\n"
	     "\n"
	     "Exit status: 0 done, 1 failed, 2 bad usage.");
}

static int parse_object(struct words *words, const struct object **object, struct error *err)
{
	struct suggestion suggestion = { .word = words_peek(words) };

	if (!suggestion.word)
		return fail(err, "an object is missing; try \"rocectl help\"");

	for (size_t i = 0; i < ARRAY_SIZE(objects); i++) {
		*object = objects[i];
		if (words_accept(words, objects[i]->name))
			return 0;
		suggestion_offer(&suggestion, objects[i]->name);
	}
	suggestion_offer(&suggestion, "help");
	return suggestion_fail(&suggestion, "object", "try \"rocectl help\"", err);
}

static int parse_verb(struct words *words, const struct object *object, struct command *cmd,
		      struct error *err)
{
	struct suggestion suggestion = { .word = words_peek(words) };
	struct error hint;

	cmd->verb = object->verbs;
	if (!suggestion.word || !strcasecmp(suggestion.word, "dev"))
		return 0;

	for (; cmd->verb->name; cmd->verb++) {
		if (words_accept(words, cmd->verb->name))
			return 0;
		suggestion_offer(&suggestion, cmd->verb->name);
	}
	error_set(&hint, "try \"rocectl %s help\"", object->name);
	return suggestion_fail(&suggestion, "command", hint.text, err);
}

/* After the first device, a word is one more if it cannot be a mistyped option. */
static bool is_another_device(const struct command *cmd, const char *word)
{
	if (!word || is_option_word(word) || !strcasecmp(word, "dev"))
		return false;
	return !cmd->verb->takes_options || strpbrk(word, "*?[") || if_nametoindex(word);
}

static int parse_devices(struct words *words, struct command *cmd, struct error *err)
{
	const char *word = words_peek(words);

	if (!words_accept(words, "dev")) {
		if (word && !is_option_word(word))
			return fail(err, "expected \"dev DEV\", not \"%.64s\"", word);
		if (cmd->verb->devices == DEVICES_REQUIRED)
			return fail(err, "\"%s\" must be followed by \"dev DEV\"", cmd->verb->name);
		return 0;
	}

	cmd->devices = *words;
	if (!words_next(words))
		return fail(err, "dev needs a name, a list such as a,b or a glob such as 'sw*'");
	while (is_another_device(cmd, words_peek(words)))
		words_next(words);
	cmd->devices.argc -= words->argc;

	if (words_accept(words, "dev"))
		return fail(err, "give \"dev\" once, with a list such as a,b");
	return 0;
}

int command_parse(struct words words, struct command *cmd, struct error *err)
{
	const struct object *object;
	bool help = words_ask_help(&words);

	memset(cmd, 0, sizeof(*cmd));
	if (words_accept(&words, "help") && !words.argc) {
		cmd->help = command_help;
		return 0;
	}
	if (parse_object(&words, &object, err))
		return -1;
	if (help) {
		cmd->help = object->help;
		return 0;
	}

	if (parse_verb(&words, object, cmd, err) || parse_devices(&words, cmd, err))
		return -1;
	if (cmd->verb->takes_options)
		return parse_options(&words, &cmd->change, err);
	if (words.argc)
		return fail(err, "\"%s %s\" takes no option, but got \"%.64s\"", object->name,
			    cmd->verb->name, words_peek(&words));
	return 0;
}

int command_run(struct context *ctx, const struct command *cmd, struct error *err)
{
	if (cmd->help) {
		cmd->help();
		return 0;
	}
	return netlink_open(&ctx->route, NETLINK_ROUTE, err) ?: cmd->verb->run(ctx, cmd, err);
}

int command_show(struct context *ctx, const struct command *cmd, port_printer print,
		 struct error *err)
{
	int style = ctx->pretty ? JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED :
				  JSON_C_TO_STRING_PLAIN;
	struct json_object *json;
	struct port_list list;
	int ret = 0;

	if (devices_select(ctx, cmd, SELECT_TO_READ, &list, err))
		return -1;

	json = ctx->json ? checked(json_object_new_array()) : NULL;
	for (size_t i = 0; !ret && i < list.count; i++)
		if (print(ctx, &list.ports[i], json, err))
			ret = fail_in(err, "%s", list.ports[i].name);
	if (json && !ret)
		puts(json_object_to_json_string_ext(json, style));

	json_object_put(json);
	free(list.ports);
	return ret;
}
