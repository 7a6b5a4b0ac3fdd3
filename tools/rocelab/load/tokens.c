// SPDX-License-Identifier: GPL-2.0
/* The words and units of other simulators' files. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text/textfile.h"
#include "load/params.h"
#include "load/tokens.h"

#define MAX_FILE_BYTES (64 << 20)

int tokens_open(struct tokens *tokens, const char *path, struct error *err)
{
	*tokens = (struct tokens){ path, textfile_read(path, MAX_FILE_BYTES, err), .err = err };
	if (!tokens->text)
		return -1;
	textfile_make_plain(tokens->text);
	lines_split(&tokens->lines, tokens->text);
	return 0;
}

void tokens_close(struct tokens *tokens)
{
	lines_free(&tokens->lines);
	free(tokens->text);
}

unsigned int tokens_line(const struct tokens *tokens)
{
	return tokens->lines.count ? tokens->lines.lines[tokens->line_at].number : 1;
}

size_t tokens_on_line(const struct tokens *tokens, bool later)
{
	const struct lines *lines = &tokens->lines;
	size_t line = tokens->line_at;

	while (line + 1 < lines->count && lines->lines[line + 1].first_word <= tokens->at)
		line++;
	if (line + later >= lines->count)
		return 0;
	return later ? (size_t)lines->lines[line + 1].word_count :
		       lines->lines[line].first_word + lines->lines[line].word_count - tokens->at;
}

bool tokens_line_goes_on(const struct tokens *tokens, size_t line_at)
{
	const struct line *line = &tokens->lines.lines[line_at];

	return tokens->at < line->first_word + line->word_count;
}

int tokens_blame(const struct tokens *tokens)
{
	return fail_in(tokens->err, "%.200s:%u", tokens->path, tokens_line(tokens));
}

const char *token_word(struct tokens *tokens, const char *what)
{
	const struct lines *lines = &tokens->lines;

	if (tokens->at == lines->word_count) {
		error_set(tokens->err, "the file ends where %s should come", what);
		tokens_blame(tokens);
		return NULL;
	}
	while (tokens->line_at + 1 < lines->count &&
	       lines->lines[tokens->line_at + 1].first_word <= tokens->at)
		tokens->line_at++;
	return lines->words[tokens->at++];
}

int token_real(struct tokens *tokens, const char *what, double low, double high, double *value)
{
	const char *word = token_word(tokens, what);
	char *end;

	if (!word)
		return -1;
	*value = strtod(word, &end);
	if (end == word || *end || !(*value >= low && *value <= high))
		return tokens_fail(tokens, "%s is \"%.64s\", not a number from %.12g to %.12g",
				   what, word, low, high);
	return 0;
}

int token_whole(struct tokens *tokens, const char *what, uint64_t low, uint64_t high,
		uint64_t *value)
{
	double real;

	if (token_real(tokens, what, (double)low, (double)high, &real))
		return -1;
	*value = (uint64_t)real;
	return real == floor(real) ?
		       0 :
		       tokens_fail(tokens, "%s is %g, not a whole number", what, real);
}

/* To ns-3, "bps" is bits and "Bps" is bytes. */
int token_rate(struct tokens *tokens, const char *what, uint64_t *bps)
{
	const char *word = token_word(tokens, what), *prefix;
	double value;
	char *unit;

	if (!word)
		return -1;
	value = strtod(word, &unit);
	prefix = *unit ? strchr("KMGT", *unit == 'k' ? 'K' : *unit) : NULL;
	if (prefix) {
		value *= pow(unit[1] == 'i' ? 1024 : 1000, 5 - (double)strlen(prefix));
		unit += 1 + (unit[1] == 'i');
	}
	value *= *unit == 'B' ? 8 : 1;
	if (((*unit || prefix) && strcasecmp(unit, "bps") && strcasecmp(unit, "b/s")) ||
	    !(value >= 1000 && value <= 16e12))
		return tokens_fail(
			tokens, "%s is \"%.64s\", not a rate from 1Kbps to 16Tbps, such as 40Gbps",
			what, word);
	*bps = (uint64_t)llround(value);
	return 0;
}

int token_time(struct tokens *tokens, const char *what, uint64_t *ns)
{
	const char *word = token_word(tokens, what);

	if (!word)
		return -1;
	if (!parse_between(UNIT_TIME, word, 0, SECOND_NS, ns, tokens->err))
		return 0;
	error_prefix(tokens->err, "%s", what);
	return tokens_blame(tokens);
}
