// SPDX-License-Identifier: GPL-2.0
/* The flags that belong to some commands only. Those of every command are main.c's. */

#include <string.h>

#include "flags.h"
#include "lib/text/suggest.h"

enum argument {
	NOTHING,
	TEXT,
	QUANTITY
};

static const struct {
	const char *name;
	enum argument argument;
	enum unit unit;
} specs[FLAGS] = {
	[FLAG_ALL] = { "--all" },	    [FLAG_COUNT] = { "--count", QUANTITY, UNIT_NUMBER },
	[FLAG_DRY_RUN] = { "--dry-run" },   [FLAG_INTERVAL] = { "--interval", QUANTITY, UNIT_TIME },
	[FLAG_MAP] = { "--map", TEXT },	    [FLAG_OUTPUT] = { "--output", TEXT },
	[FLAG_PRUNE] = { "--prune" },	    [FLAG_RATE] = { "--rate", QUANTITY, UNIT_RATE },
	[FLAG_SONIC] = { "--sonic" },	    [FLAG_EXIT_CODE] = { "--exit-code" },
	[FLAG_SMI] = { "--smi", TEXT },	    [FLAG_NCCL] = { "--nccl", TEXT },
	[FLAG_HWLOC] = { "--hwloc", TEXT },
};

/* "-" is a file, and "-5" is to be refused as a value. */
bool is_flag_word(const char *word)
{
	return word[0] == '-' && !strchr("0123456789.", word[1]);
}

static int refuse(const char *word, const struct command *cmd, struct error *err)
{
	static const char *const general[] = { "--json",  "--pretty", "--netns",
					       "--batch", "--help",   "--version" };
	struct suggestion suggestion = { .word = word };

	for (unsigned int i = 0; cmd && i < FLAGS; i++)
		if (cmd->verb->flags & BIT(i))
			suggestion_offer(&suggestion, specs[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(general); i++) {
		if (!strcmp(word, general[i]))
			return fail(err, "%s is for the whole run, and has no place in a batch",
				    word);
		suggestion_offer(&suggestion, general[i]);
	}
	return suggestion_fail(&suggestion, "flag", "try \"rocectl help\"", err);
}

static int take_value(unsigned int flag, const char *text, struct command *cmd, struct error *err)
{
	cmd->flags[flag].text = text;
	if (!text || !*text)
		return fail(err, "it needs a value");

	if (flag == FLAG_MAP && cmd->map_count == MAX_MAPS)
		return fail(err, "it can be given %d times; use lists such as a=b,c=d", MAX_MAPS);
	if (flag == FLAG_MAP)
		cmd->maps[cmd->map_count++] = text;

	if (specs[flag].argument != QUANTITY)
		return 0;
	if (unit_parse(specs[flag].unit, text, &cmd->flags[flag].value, err))
		return -1;
	return cmd->flags[flag].value ? 0 : fail(err, "it must be more than 0");
}

/* "--name", "--name VALUE" or "--name=VALUE". @cmd is NULL if no command has come yet. */
int flag_parse(struct words *words, struct command *cmd, struct error *err)
{
	const char *word = words_next(words), *name = word + 1 + (word[1] == '-');
	size_t len = strcspn(name, "=");

	for (unsigned int i = 0; i < FLAGS; i++) {
		if (strncmp(name, specs[i].name + 2, len) || specs[i].name[2 + len])
			continue;
		if (!cmd)
			return fail(err, "%s goes after the command", specs[i].name);
		if (!(cmd->verb->flags & BIT(i)))
			return fail(err, "this command has no %s", specs[i].name);
		for (unsigned int other = 0; cmd->verb->takes & TAKES_ONE_FLAG && other < FLAGS;
		     other++)
			if (cmd->flags[other].text)
				return fail(err, "%s cannot follow %s", specs[i].name,
					    specs[other].name);

		cmd->flags[i].text = word;
		if (specs[i].argument == NOTHING)
			return name[len] ? fail(err, "%s takes no value", specs[i].name) : 0;
		if (take_value(i, name[len] ? name + len + 1 : words_next(words), cmd, err))
			return fail_in(err, "%s", specs[i].name);
		return 0;
	}
	return refuse(word, cmd, err);
}
