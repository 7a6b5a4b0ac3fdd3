/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_TEXTFILE_H
#define ROCE_TEXTFILE_H

#include "util.h"

#define TEXTFILE_MAX_BYTES (1 << 20)

/* As UTF-8. "-" is standard input. The caller frees the text; NULL is a failure. */
char *textfile_read(const char *path, size_t max_bytes, struct error *err);
void textfile_make_plain(char *text);
unsigned int textfile_line(const char *text, size_t offset);

/* Give @path these contents, or leave it as it was. "-" is standard output. */
int textfile_write(const char *path, const char *text, struct error *err);

#endif /* ROCE_TEXTFILE_H */
