// SPDX-License-Identifier: GPL-2.0
/* OBJECT VERB [dev DEV...] [OPTIONS]: understanding a command, and then running it. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "check/check.h"
#include "cmd/objects.h"
#include "config/config.h"
#include "dispatch.h"
#include "flags.h"
#include "lib/kernel/ifindex.h"
#include "lib/text/suggest.h"
#include "top/top.h"
#include "topo/topo.h"

static const struct object *const objects[] = { &port_object, &switch_object,  &stats_object,
						&flow_object, &config_object,  &monitor_object,
						&top_object,  &check_object,   &probe_object,
						&why_object,  &metrics_object, &topo_object };

void command_help(void)
{
	puts("Usage: rocectl [FLAGS] OBJECT {COMMAND | help}\n"
	     "       rocectl [FLAGS] -b FILE\n"
	     "\n"
	     "  port {add | set | show | del}   make interfaces the ports of a RoCEv2 fabric\n"
	     "  switch {show | set}             what a namespace's ports share\n"
	     "  config {save | load | diff}     all of that, to and from a file\n"
	     "  stats {show | clear}            the counters\n"
	     "  flow show                       the queue pairs of host ports\n"
	     "  monitor                         pauses, storms and drops as they happen\n"
	     "  top                             a live screen of the queues\n"
	     "  metrics                         the counters, for Prometheus\n"
	     "  check                           find what is set up wrongly\n"
	     "  why                             find the cause of pauses\n"
	     "  probe dev DEV                   see whether pause frames cross a link\n"
	     "  topo {show | check}             which NIC each GPU should use\n"
	     "\n"
	     "FLAGS:\n"
	     "  -j, --json          print JSON\n"
	     "  -p, --pretty        indent it\n"
	     "  -n, --netns NETNS   work in that network namespace\n"
	     "  -b, --batch FILE    run a command a line, all or none; - is standard input\n"
	     "  -V, --version\n"
	     "\n"
	     "Exit status: 0 done, 1 failed or a fault found, 2 bad usage.");
}

static int parse_object(struct words *words, const struct object **object, struct error *err)
{
	struct suggestion suggestion = { .word = words_peek(words) };

	if (!suggestion.word)
		return fail(err, "an object is missing; try \"rocectl help\"");
	if (is_flag_word(suggestion.word)) {
		flag_parse(words, NULL, err);
		return -1;
	}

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
	if (!suggestion.word || !*cmd->verb->name || !strcasecmp(suggestion.word, "dev") ||
	    is_flag_word(suggestion.word))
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
	if (!word || is_option_word(word) || is_flag_word(word) || !strcasecmp(word, "dev"))
		return false;
	return !(cmd->verb->takes & TAKES_PORT_OPTIONS) || strpbrk(word, "*?[") ||
	       ifindex_of_name(word);
}

static int parse_devices(struct words *words, struct command *cmd, struct error *err)
{
	if (cmd->devices.argc)
		return fail(err, "give \"dev\" once, with a list such as a,b");

	cmd->devices = *words;
	if (!words_next(words))
		return fail(err, "dev needs a name, a list such as a,b or a glob such as 'sw*'");
	while (is_another_device(cmd, words_peek(words)))
		words_next(words);
	cmd->devices.argc -= words->argc;
	return 0;
}

static int parse_next(struct words *words, const struct object *object, struct command *cmd,
		      struct error *err)
{
	unsigned int takes = cmd->verb->takes;
	const char *word = words_peek(words);

	if (is_flag_word(word))
		return flag_parse(words, cmd, err);
	if (takes & TAKES_DEVICES && words_accept(words, "dev"))
		return parse_devices(words, cmd, err);
	if (takes & TAKES_QUEUES && words_accept(words, "queue"))
		return cmd->queues ? fail(err, "give \"queue\" once, with a list such as 3,4") :
				     parse_queue_list(words, &cmd->queues, err);
	if (takes & TAKES_DEVICES && !cmd->devices.argc && !is_option_word(word))
		return fail(err, "expected \"dev DEV\", not \"%.64s\"", word);

	if (takes & TAKES_PORT_OPTIONS && !cmd->devices.argc)
		return fail(err, "\"%s\" must be followed by \"dev DEV\"", cmd->verb->name);
	if (takes & TAKES_PORT_OPTIONS)
		return parse_more_options(words, &cmd->change, err);
	if (takes & TAKES_SWITCH_OPTIONS)
		return parse_plain_options(words, switch_options, &cmd->switch_change, err);

	if (!(takes & TAKES_FILE) || cmd->file)
		return fail(err, "\"%s%s%s\" takes no %s, but got \"%.64s\"", object->name,
			    *cmd->verb->name ? " " : "", cmd->verb->name,
			    cmd->file ? "second file" : "option", word);
	cmd->file = words_next(words);
	return 0;
}

static int parse_rest(struct words *words, const struct object *object, struct command *cmd,
		      struct error *err)
{
	const char *name = *cmd->verb->name ? cmd->verb->name : object->name;

	settings_init(&cmd->change);
	while (words->argc)
		if (parse_next(words, object, cmd, err))
			return -1;

	if ((cmd->verb->takes & NEEDS_DEVICES) == NEEDS_DEVICES && !cmd->devices.argc)
		return fail(err, "\"%s\" must be followed by \"dev DEV\"", name);
	if ((cmd->verb->takes & NEEDS_FILE) == NEEDS_FILE && !cmd->file)
		return fail(err, "\"%s\" needs a file; - is standard input", name);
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

	return parse_verb(&words, object, cmd, err) ?: parse_rest(&words, object, cmd, err);
}

int command_run(struct context *ctx, const struct command *cmd, struct error *err)
{
	if (cmd->help) {
		cmd->help();
		return 0;
	}
	if (ctx->json && cmd->verb->takes & TEXT_ONLY)
		return fail(err, "this command has no JSON form; leave out -j");
	return netlink_open(&ctx->route, NETLINK_ROUTE, err) ?: cmd->verb->run(ctx, cmd, err);
}
