// SPDX-License-Identifier: GPL-2.0
/* A filter for man pages: a comment that names one of the tools' tables becomes its rows. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/kernel/rxe.h"
#include "lib/settings/counters.h"
#include "lib/settings/options.h"

#define MARK ".\\\" table "

static const struct {
	const char *name;
	const struct option_spec *options;
	const struct counter_spec *counters;
} tables[] = {
	{ "port_options", .options = port_options },
	{ "cc_options", .options = cc_options },
	{ "cc_flow_fields", .options = cc_flow_fields },
	{ "queue_options", .options = queue_options },
	{ "switch_options", .options = switch_options },
	{ "wire_options", .options = wire_options },
	{ "port_counters", .counters = port_counters },
	{ "queue_counters", .counters = queue_counters },
	{ "switch_counters", .counters = switch_counters },
	{ "rxe_counters", .counters = rxe_counters },
};

static void print_text(const char *before, const char *text)
{
	fputs(before, stdout);
	for (; *text; text++) {
		if (*text == '-')
			putchar('\\');
		putchar(*text);
	}
}

static void print_row(const char *name, const char *argument, const char *role, const char *help)
{
	print_text(".TP\n\\fB", name);
	print_text(*argument ? "\\fR " : "\\fR", argument);
	print_text("\n\\&", role);
	print_text("", help);
	putchar('\n');
}

static bool print_table(const char *name)
{
	static const char *const roles[] = {
		[ON_BOTH] = "",
		[ON_SWITCH] = "switch: ",
		[ON_HOST] = "host: ",
	};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		if (strcmp(tables[i].name, name) != 0)
			continue;
		for (const struct option_spec *row = tables[i].options; row && row->name; row++)
			print_row(row->name, row->argument, roles[row->roles], row->help);
		for (const struct counter_spec *row = tables[i].counters; row && row->name; row++)
			print_row(row->name, "", "", row->help);
		return true;
	}
	return false;
}

int main(void)
{
	char line[1024];

	while (fgets(line, sizeof(line), stdin)) {
		if (strncmp(line, MARK, strlen(MARK)) != 0) {
			fputs(line, stdout);
			continue;
		}
		line[strcspn(line, "\n")] = '\0';
		if (!print_table(line + strlen(MARK))) {
			fprintf(stderr, "there is no table \"%s\"\n", line + strlen(MARK));
			return EXIT_FAILURE;
		}
	}
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
