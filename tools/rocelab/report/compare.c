// SPDX-License-Identifier: GPL-2.0
/* rocelab compare: runs side by side, from their result.json. */

#include <stdlib.h>
#include <string.h>

#include "lib/text/escape.h"
#include "report/json_file.h"
#include "report/results.h"

static struct json_object *read_result(const char *name, struct error *err)
{
	size_t len = strlen(name);
	char *path = formatted("%s%s", name,
			       len > 5 && !strcmp(name + len - 5, ".json") ? "" : "/result.json");
	struct json_object *json = versioned_read(path, "fidelity", RESULT_VERSION,
						  "the result of a rocelab run", err);

	free(path);
	return json;
}

static const char *text_of(struct json_object *result, const char *key)
{
	return json_object_get_string(json_object_object_get(result, key)) ?: "";
}

int compare_runs(char **directories, size_t count, const char *directory, struct error *err)
{
	struct json_object **results = checked(calloc(count, sizeof(struct json_object *)));
	size_t loaded = 0;

	while (loaded < count && (results[loaded] = read_result(directories[loaded], err)))
		loaded++;

	for (size_t i = 0; loaded == count && i < count; i++) {
		printf("%s: ", printable(directories[i]));
		printf("%s", printable(text_of(results[i], "lab")));
		printf("%s%s", *text_of(results[i], "set") ? " " : "",
		       printable(text_of(results[i], "set")));
		printf(", seed %s\n", printable(text_of(results[i], "seed")));
	}
	if (loaded == count) {
		putchar('\n');
		metrics_print(stdout, results, (const char *const *)directories, count);
	}
	for (size_t i = 0; i < loaded; i++)
		json_object_put(results[i]);
	free(results);
	return loaded == count ? 0 : -1;
}
