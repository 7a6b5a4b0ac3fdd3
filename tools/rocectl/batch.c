// SPDX-License-Identifier: GPL-2.0
/*
 * rocectl -b FILE: a command a line. "#" starts a comment, "\" continues a line,
 * and quotes are dropped, so that lines can be pasted from a shell script.
 * The whole file is understood before any of it runs.
 */

#include <stdlib.h>
#include <string.h>

#include "rocectl.h"
#include "textfile.h"

#define BLANKS " \t\f\v"

struct line {
	unsigned int number; /* of its first physical line */
	size_t first_word;
	int word_count;
};

struct batch {
	char **words;
	size_t word_count;
	struct line *lines;
	size_t line_count;
};

static char *unquote(char *word)
{
	size_t len = strlen(word);

	if (len < 2 || word[0] != word[len - 1] || !strchr("'\"", word[0]))
		return word;
	word[len - 1] = '\0';
	return word + 1;
}

/* Add the words of a physical line to @line. Return whether the next one continues it. */
static bool split_line(struct batch *batch, struct line *line, char *text)
{
	bool continues = false;
	char *word, *rest;

	for (; (word = strtok_r(text, BLANKS, &rest)) && *word != '#'; text = NULL) {
		char *last = word + strlen(word) - 1;

		continues = *last == '\\';
		if (continues)
			*last = '\0';
		if (!*word || (!line->word_count && !strcmp(word, "rocectl")))
			continue;
		batch->words = grow(batch->words, batch->word_count, sizeof(*batch->words));
		batch->words[batch->word_count++] = unquote(word);
		line->word_count++;
	}
	return continues;
}

static void split(struct batch *batch, char *text)
{
	for (unsigned int number = 1; text;) {
		struct line line = { number, batch->word_count };
		bool continues;

		do {
			continues = split_line(batch, &line, strsep(&text, "\n"));
			number++;
		} while (continues && text);

		if (line.word_count) {
			batch->lines = grow(batch->lines, batch->line_count, sizeof(line));
			batch->lines[batch->line_count++] = line;
		}
	}
}

/* Parse every line and, given a @ctx, run it. */
static int each_line(const struct batch *batch, struct context *ctx, const char *path,
		     struct error *err)
{
	for (size_t i = 0; i < batch->line_count; i++) {
		const struct line *line = &batch->lines[i];
		struct words words = { batch->words + line->first_word, line->word_count };
		struct command cmd;

		if (command_parse(words, &cmd, err) || (ctx && command_run(ctx, &cmd, err)))
			return fail_in(err, "%.200s:%u", path, line->number);
	}
	return 0;
}

int batch_run(struct context *ctx, const char *path, struct error *err)
{
	char *text = textfile_read(path, err);
	int status = EXIT_SUCCESS;
	struct batch batch = {};

	if (!text)
		return EXIT_FAILURE;

	split(&batch, text);
	if (each_line(&batch, NULL, path, err))
		status = EXIT_USAGE;
	else if (each_line(&batch, ctx, path, err))
		status = EXIT_FAILURE;

	free(batch.lines);
	free(batch.words);
	free(text);
	return status;
}
