// SPDX-License-Identifier: GPL-2.0
/* The sizes of Poisson arrivals. Between two points, they are spread evenly. */

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lib/text/lines.h"
#include "lib/text/textfile.h"
#include "load/flow_sizes.h"

static int add_point(struct sizes *sizes, const char *size, const char *percent, struct error *err)
{
	const struct size_point *last = sizes->count ? &sizes->points[sizes->count - 1] : NULL;
	uint64_t bytes;
	double share;
	char *end;

	if (parse_between(UNIT_SIZE, size, 0, MAX_FLOW_BYTES, &bytes, err))
		return -1;
	share = strtod(percent, &end) / 100;
	if (end == percent || end[*end == '%'] || !(share >= 0 && share <= 1))
		return fail(err, "\"%.64s\" is not a cumulative percentage", percent);
	if (last && ((double)bytes < last->bytes || share < last->share))
		return fail(err, "sizes and their cumulative percentages must not go down");

	sizes->mean += last ? (last->bytes + (double)bytes) / 2 * (share - last->share) :
			      (double)bytes * share;
	APPEND(sizes->points, sizes->count, (struct size_point){ (double)bytes, share });
	return 0;
}

/* Lines of "bytes cumulative_percent". */
static int read_file(struct sizes *sizes, const char *path, struct error *err)
{
	char *text = textfile_read(path, TEXTFILE_MAX_BYTES, err);
	struct lines lines = {};
	int ret = text ? 0 : -1;

	if (text) {
		textfile_make_plain(text);
		lines_split(&lines, text);
	}
	for (size_t i = 0; !ret && i < lines.count; i++) {
		struct words words = lines_words(&lines, i);

		if (words.argc != 2 ? fail(err, "a line is a size and a cumulative percentage") :
				      add_point(sizes, words.argv[0], words.argv[1], err))
			ret = fail_in(err, "%.200s:%u", path, lines.lines[i].number);
	}
	lines_free(&lines);
	free(text);
	return ret;
}

static int read_mapping(struct sizes *sizes, struct document *doc, item *node)
{
	if (item_check_keys(doc, node, "sizes", NULL, false))
		return -1;
	for (size_t i = 0; i < item_pairs(node); i++) {
		const char *size = item_text(doc, item_key(doc, node, i), "a size");
		const char *percent = size ? item_text(doc, item_value(doc, node, i), size) : NULL;

		if (!percent || add_point(sizes, size, percent, doc->err))
			return percent ? item_blame(doc, item_key(doc, node, i)) : -1;
	}
	return 0;
}

static int read_points(struct sizes *sizes, struct document *doc, item *node, const char *path)
{
	if (path && read_file(sizes, path, doc->err))
		return item_blame(doc, node);
	if (!path && read_mapping(sizes, doc, node))
		return -1;
	if (!sizes->count || sizes->points[sizes->count - 1].share < 1)
		return item_fail(doc, node, "the sizes must end at 100%%");
	sizes->mean = fmax(sizes->mean, 1);
	return 0;
}

static int order_of(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int by_source(const void *left, const void *right)
{
	const struct sizes *a = left, *b = right;

	return order_of((uintptr_t)a->node, (uintptr_t)b->node) ?:
		       order_of(a->device, b->device)		?:
								  order_of(a->inode, b->inode);
}

const struct sizes *sizes_read(struct document *doc, item *node, void **known)
{
	char *path = item_pairs(node) ? NULL : document_path_of(doc, node, "sizes");
	struct sizes *new, *sizes;
	struct stat file = {};

	if (!path && !item_pairs(node))
		return NULL;

	new = checked(calloc(1, sizeof(*new)));
	new->node = path && !stat(path, &file) ? NULL : node;
	new->device = file.st_dev;
	new->inode = file.st_ino;
	sizes = *(struct sizes **)checked(tsearch(new, known, by_source));
	if (sizes != new)
		free(new);
	else if (read_points(sizes, doc, node, path))
		sizes = NULL;
	free(path);
	return sizes;
}

static void free_one(void *sizes)
{
	free(((struct sizes *)sizes)->points);
	free(sizes);
}

void sizes_free(void *known)
{
	tdestroy(known, free_one);
}

uint64_t sizes_at(const struct sizes *sizes, double share)
{
	const struct size_point *at = sizes->points, *last = at + sizes->count - 1;

	while (at < last) {
		const struct size_point *middle = at + (last - at) / 2;

		if (middle->share <= share)
			at = middle + 1;
		else
			last = middle;
	}
	if (at == sizes->points)
		return (uint64_t)fmax(at->bytes, 1);
	return (uint64_t)fmax(at[-1].bytes + (at->bytes - at[-1].bytes) * (share - at[-1].share) /
						     (at->share - at[-1].share),
			      1);
}
