// SPDX-License-Identifier: GPL-2.0
/* rocectl -b FILE: a command a line. The whole file is understood before any of it runs. */

#include <stdlib.h>

#include "lines.h"
#include "rocectl.h"
#include "textfile.h"

/* Parse every line and, given a @ctx, run it. */
static int each_line(const struct lines *batch, struct context *ctx, const char *path,
		     struct error *err)
{
	for (size_t i = 0; i < batch->count; i++) {
		struct words words = lines_words(batch, i);
		struct command cmd;

		words_accept(&words, "rocectl");
		if (command_parse(words, &cmd, err) || (ctx && command_run(ctx, &cmd, err)))
			return fail_in(err, "%.200s:%u", path, batch->lines[i].number);
	}
	return 0;
}

int batch_run(struct context *ctx, const char *path, struct error *err)
{
	char *text = textfile_read(path, TEXTFILE_MAX_BYTES, err);
	int status = EXIT_SUCCESS;
	struct lines batch;

	if (!text)
		return EXIT_FAILURE;

	textfile_make_plain(text);
	lines_split(&batch, text);
	if (each_line(&batch, NULL, path, err))
		status = EXIT_USAGE;
	else if (each_line(&batch, ctx, path, err))
		status = EXIT_FAILURE;

	lines_free(&batch);
	free(text);
	return status;
}
