// SPDX-License-Identifier: GPL-2.0
/*
 * A text file as editors and web pages leave it, made plain: UTF-8 with no byte
 * order mark, "\n" at the end of lines, and ASCII's spaces, hyphens and quotes.
 */

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "textfile.h"

static const struct {
	const char *from, *to;
} plain_forms[] = {
	{ "\r\n", "\n" },  { "\r", "\n" },     { "\x1a", "" },	   { "\ufeff", "" },
	{ "\u200b", "" },  { "\u00a0", " " },  { "\u202f", " " },  { "\u3000", " " },
	{ "\u2010", "-" }, { "\u2011", "-" },  { "\u2013", "-" },  { "\u2018", "'" },
	{ "\u2019", "'" }, { "\u201c", "\"" }, { "\u201d", "\"" },
};

static void make_plain(char *text)
{
	char *out = text;

	while (*text) {
		size_t i = 0;

		while (i < ARRAY_SIZE(plain_forms) &&
		       strncmp(text, plain_forms[i].from, strlen(plain_forms[i].from)))
			i++;
		if (i == ARRAY_SIZE(plain_forms)) {
			*out++ = *text++;
		} else {
			text += strlen(plain_forms[i].from);
			out = mempcpy(out, plain_forms[i].to, strlen(plain_forms[i].to));
		}
	}
	*out = '\0';
}

/* Replace *@text by its UTF-8 form, which is at most half as long again. */
static int from_utf16(char **text, size_t *len)
{
	size_t in_left = *len, size = 2 * *len, out_left = size;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	char *in = *text, *converted, *out;

	if ((intptr_t)converter == -1)
		return -1;

	converted = out = checked(calloc(1, size + 1));
	iconv(converter, &in, &in_left, &out, &out_left);
	iconv_close(converter);
	free(*text);
	*text = converted;
	*len = size - out_left;
	return in_left ? -1 : 0;
}

static int decode(char **text, size_t len, struct error *err)
{
	if (len > TEXTFILE_MAX_BYTES)
		return fail(err, "it is larger than the limit of %d bytes", TEXTFILE_MAX_BYTES);
	if ((!strncmp(*text, "\xff\xfe", 2) || !strncmp(*text, "\xfe\xff", 2)) &&
	    from_utf16(text, &len))
		return fail(err, "it is damaged UTF-16; save it as UTF-8");
	if (strlen(*text) != len)
		return fail(err, "it has a NUL byte, so it is not text; save it as UTF-8");

	make_plain(*text);
	return 0;
}

char *textfile_read(const char *path, struct error *err)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	char *text = checked(calloc(1, TEXTFILE_MAX_BYTES + 2));
	size_t len = file ? fread(text, 1, TEXTFILE_MAX_BYTES + 1, file) : 0;
	int ret;

	if (!file || ferror(file))
		ret = fail(err, "%s", strerror(errno));
	else
		ret = decode(&text, len, err);
	if (file && file != stdin)
		fclose(file);
	if (!ret)
		return text;

	error_prefix(err, "cannot read %.200s", path);
	free(text);
	return NULL;
}
