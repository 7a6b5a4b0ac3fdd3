// SPDX-License-Identifier: GPL-2.0
/* rocelab compare: runs side by side, from their result.json. */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/text/escape.h"
#include "lib/text/member.h"
#include "report/charts.h"
#include "report/json_file.h"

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

struct comparison {
	struct json_object *const *results;
	const char *const *names;
	size_t count;
};

static void write_page(struct page *page, const void *data)
{
	const struct comparison *all = data;
	char *table;
	size_t len;
	FILE *text = checked(open_memstream(&table, &len));

	metrics_print(text, all->results, all->names, all->count);
	fclose(text);
	page_begin(page->out, COMPARISON_TITLE);
	distributions_draw(page, all->results, all->names, all->count);
	html_element(page->out, "h2", "Metrics");
	html_element(page->out, "pre class=\"scroll\"", checked(table));
	page_end(page->out);
	free(table);
}

/* What is published takes the place of earlier results, and those may be what was compared. */
static int refuse_results(const char *directory, struct error *err)
{
	for (const char *const *file = (const char *[]){ RESULT_FILE, SWEEP_FILE, NULL }; *file;
	     file++) {
		char *path = formatted("%s/%s", directory, *file);
		bool exists = !access(path, F_OK);

		free(path);
		if (exists)
			return fail(err,
				    "%.200s has the results of a run; give -o another directory",
				    directory);
	}
	return 0;
}

static int publish(const struct comparison *all, const char *directory, struct error *err)
{
	struct names figures = {};
	struct output output;
	int ret;

	if (refuse_results(directory, err))
		return -1;
	for (size_t i = 0; i < all->count; i++)
		if (!member(all->results[i], "slowdown_by_size"))
			slowdowns_add_json(all->results[i]);

	ret = output_open(&output, directory, err) ?:
		      page_write(&output, REPORT_FILE, write_page, all, &figures, err);
	if (!ret) {
		output_add_run(&output, &output, NULL);
		ret = output_publish(&output, err);
	}
	output_close(&output);
	free_strings(figures.items, figures.count);
	if (!ret)
		printf("Report: %s/" REPORT_FILE "\n", printable(directory));
	return ret;
}

int compare_runs(char **directories, size_t count, const char *directory, struct error *err)
{
	struct json_object **results = checked(calloc(count, sizeof(struct json_object *)));
	const struct comparison all = { results, (const char *const *)directories, count };
	size_t loaded = 0;
	int ret = -1;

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
		metrics_print(stdout, results, all.names, count);
		ret = directory ? publish(&all, directory, err) : 0;
	}
	for (size_t i = 0; i < loaded; i++)
		json_object_put(results[i]);
	free(results);
	return ret;
}
