// SPDX-License-Identifier: GPL-2.0
/* Warnings. Standard output is kept for changes of routes. */

#include <stdarg.h>
#include <stdio.h>

#include "log.h"

void warn_user(const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fprintf(stderr, "roce-healthd: %s\n", text);
}

void warn_once(bool *failing, int result, const char *who, const struct error *err)
{
	if (result && !*failing)
		warn_user("%s: %s", who, err->text);
	*failing = result;
}
