/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_TEXTFILE_H
#define ROCE_TEXTFILE_H

#include "util.h"

#define TEXTFILE_MAX_BYTES (1 << 20)

/* "-" is standard input. The caller frees the text; NULL is a failure. */
char *textfile_read(const char *path, struct error *err);

#endif /* ROCE_TEXTFILE_H */
