/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_TOKENS_H
#define ROCELAB_TOKENS_H

#include "lib/text/lines.h"

/* A file of another simulator's, which is words with any white space between them. */
struct tokens {
	const char *path;
	char *text;
	struct lines lines;
	size_t at, line_at; /* the next word, and the line of the last */
	struct error *err;
};

int tokens_open(struct tokens *tokens, const char *path, struct error *err);
void tokens_close(struct tokens *tokens);
unsigned int tokens_line(const struct tokens *tokens);
/* How many words are left on the line of the next one; with @later, on the line after that. */
size_t tokens_on_line(const struct tokens *tokens, bool later);
/* Whether the next word is on this one of ->lines. */
bool tokens_line_goes_on(const struct tokens *tokens, size_t line_at);
int tokens_blame(const struct tokens *tokens);
#define tokens_fail(tokens, ...) (error_set((tokens)->err, __VA_ARGS__), tokens_blame(tokens), -1)

/* @what names the value in an error. */
const char *token_word(struct tokens *tokens, const char *what);
int token_real(struct tokens *tokens, const char *what, double low, double high, double *value);
int token_whole(struct tokens *tokens, const char *what, uint64_t low, uint64_t high,
		uint64_t *value);
int token_rate(struct tokens *tokens, const char *what, uint64_t *bps);
int token_time(struct tokens *tokens, const char *what, uint64_t *ns);

#endif /* ROCELAB_TOKENS_H */
