// SPDX-License-Identifier: GPL-2.0
/* Which files of a directory an earlier run or sweep wrote. All others are the user's. */

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text/member.h"
#include "report/charts.h"

static int is_named(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
}

struct names directory_names(const char *directory)
{
	struct dirent **entries = NULL;
	int count = scandir(directory, &entries, is_named, alphasort);
	struct names names = {};

	for (int i = 0; i < count; i++) {
		APPEND(names.items, names.count, formatted("%s", entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	return names;
}

static void add(struct names *paths, const char *directory, const char *name)
{
	APPEND(paths->items, paths->count, formatted("%s/%s", directory, name));
}

/* Whether the start of this file matches a glob. */
static bool begins_as(const char *directory, const char *name, const char *pattern)
{
	char *path = formatted("%s/%s", directory, name), start[4096] = "";
	struct stat status;
	FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	bool found =
		file && fread(start, 1, sizeof(start) - 1, file) && !fnmatch(pattern, start, 0);

	if (file)
		fclose(file);
	free(path);
	return found;
}

static void find_figures(const char *directory, struct names *files)
{
	struct names names = directory_names(directory);

	for (size_t i = 0; i < names.count; i++) {
		char *name = names.items[i];

		if (fnmatch(FIGURE_PREFIX "*.svg", name, 0) ||
		    !begins_as(directory, name, FIGURE_MARK "*"))
			continue;
		add(files, directory, name);
		memcpy(name + strlen(name) - strlen("svg"), "csv", sizeof("csv"));
		add(files, directory, name);
	}
	free_strings(names.items, names.count);
}

/* A result without "files" can have had only these. */
static bool could_be_of(struct json_object *result, const char *name)
{
	bool found = !strcmp(name, "routes.txt") &&
		     !strcmp(member_text(member(result, "settings"), "health"), "on");

	for (size_t i = 0; !found && i < member_count(result, "ports"); i++) {
		struct json_object *port = member_at(result, "ports", i);
		char *capture = formatted("%s-%s.pcap", member_text(port, "node"),
					  member_text(port, "port"));

		found = !strcmp(name, capture);
		free(capture);
	}
	return found;
}

static bool is_of(struct json_object *result, const char *name)
{
	for (size_t i = 0; i < member_count(result, "files"); i++)
		if (!strcmp(json_object_get_string(member_at(result, "files", i)) ?: "", name))
			return true;
	return !member(result, "files") && could_be_of(result, name);
}

/* A result can be large, so it is read only if a file is there that not every run has. */
static void find_run(const char *directory, struct names *files)
{
	struct json_object *result = NULL;
	struct names names;
	char *path;

	find_figures(directory, files);
	if (begins_as(directory, REPORT_FILE, "*<title>" COMPARISON_TITLE "</title>*"))
		add(files, directory, REPORT_FILE);
	if (!begins_as(directory, RESULT_FILE, "{*\"version\":*\"lab\":*\"seed\":*"))
		return;
	add(files, directory, RESULT_FILE);
	for (const struct result_file *file = result_files; file->name; file++)
		add(files, directory, file->name);

	path = formatted("%s/" RESULT_FILE, directory);
	names = directory_names(directory);
	for (size_t i = 0; i < names.count; i++) {
		if (fnmatch("*.pcap", names.items[i], 0) && strcmp(names.items[i], "routes.txt"))
			continue;
		result = result ?: json_object_from_file(path) ?: json_object_new_object();
		if (is_of(result, names.items[i]))
			add(files, directory, names.items[i]);
	}
	json_object_put(result);
	free_strings(names.items, names.count);
	free(path);
}

static bool is_run_directory(const char *path, const char *name)
{
	struct stat status;

	return !fnmatch("run-[0-9][0-9]+([0-9])", name, FNM_EXTMATCH) && !lstat(path, &status) &&
	       S_ISDIR(status.st_mode);
}

void earlier_find(const char *directory, struct names *files, struct names *directories)
{
	struct names names;

	find_run(directory, files);
	if (!begins_as(directory, SWEEP_FILE, "run,*seed,status,*"))
		return;
	add(files, directory, SWEEP_FILE);
	add(files, directory, REPORT_FILE);
	if (begins_as(directory, PART_FILE, "{*\"version\":*\"sweep\":*"))
		add(files, directory, PART_FILE);

	names = directory_names(directory);
	for (size_t i = 0; i < names.count; i++) {
		char *path = formatted("%s/%s", directory, names.items[i]);

		if (is_run_directory(path, names.items[i])) {
			find_run(path, files);
			add(directories, directory, names.items[i]);
		}
		free(path);
	}
	free_strings(names.items, names.count);
}
