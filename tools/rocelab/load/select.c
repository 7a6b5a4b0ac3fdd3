// SPDX-License-Identifier: GPL-2.0
/* Naming several nodes at once. */

#include <ctype.h>
#include <fnmatch.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "load/load.h"

#define MAX_DIGITS 20 /* of 64 bits */

/* Where the digits at the end of a text begin. */
static size_t stem_of(const char *text, size_t len)
{
	while (len && isdigit((unsigned char)text[len - 1]))
		len--;
	return len;
}

/* Add one to the number from @digits on, which has room for another digit. */
static void count_up(char *digits)
{
	size_t len = strlen(digits), at = len;

	while (at && digits[at - 1] == '9')
		digits[--at] = '0';
	if (at) {
		digits[at - 1]++;
	} else {
		memmove(digits + 1, digits, len + 1);
		*digits = '1';
	}
}

/* "h0..h3" or "h0..3". */
static int expand_range(const char *word, name_taker take, void *data, struct error *err)
{
	const char *dots = strstr(word, ".."), *last = dots + 2;
	size_t stem = stem_of(word, dots - word), last_stem = stem_of(last, strlen(last));
	unsigned long low = strtoul(word + stem, NULL, 10),
		      high = strtoul(last + last_stem, NULL, 10);
	char *name;
	int ret = 0;

	if (word + stem == dots || !last[last_stem] || low > high ||
	    (last_stem && (last_stem != stem || strncmp(word, last, stem))))
		return fail(err, "\"%.64s\" is not a range, such as h0..h3", word);
	if (high - low >= MAX_NODES)
		return fail(err, "%.64s is more nodes than the limit of %d", word, MAX_NODES);

	name = checked(malloc(stem + MAX_DIGITS + 1));
	snprintf(mempcpy(name, word, stem), MAX_DIGITS + 1, "%lu", low);
	for (unsigned long i = 0; !ret && i <= high - low; i++, count_up(name + stem))
		ret = take(data, name, err);
	free(name);
	return ret;
}

int names_expand(const char *text, name_taker take, void *data, struct error *err)
{
	char *copy = checked(strdup(text)), *rest;
	int ret = 0;

	for (char *word = strtok_r(copy, ", ", &rest); word && !ret;
	     word = strtok_r(NULL, ", ", &rest))
		ret = strstr(word, "..") ? expand_range(word, take, data, err) :
					   take(data, word, err);
	free(copy);
	return ret;
}

struct selector {
	const struct lab *lab;
	struct selection *selection;
};

/* One allocation, with the pattern after the nodes. */
struct glob {
	const char *pattern;
	size_t count;
	uint32_t nodes[];
};

static int by_pattern(const void *a, const void *b)
{
	return strcmp(((const struct glob *)a)->pattern, ((const struct glob *)b)->pattern);
}

/* All nodes but auxiliary ones are there before the first selection, so each glob is matched once. */
static const struct glob *match(const struct lab *lab, const char *pattern, struct error *err)
{
	struct glob **known = tfind(&(struct glob){ pattern }, &lab->meta->globs, by_pattern),
		    *glob;
	size_t literal = strcspn(pattern, "*?[\\"), len = strlen(pattern), count = 0;
	uint32_t nodes[MAX_NODES];

	if (known)
		return *known;
	for (uint32_t i = 0; i < lab->node_count; i++) {
		if (strncmp(pattern, lab->nodes[i].name, literal) || lab->nodes[i].is_auxiliary)
			continue;
		if (lab_count_selected(lab, howmany(len, 2 * MAX_NAME), err))
			return NULL;
		if (!fnmatch(pattern, lab->nodes[i].name, 0))
			nodes[count++] = i;
	}
	glob = checked(malloc(sizeof(*glob) + count * sizeof(*nodes) + len + 1));
	glob->count = count;
	glob->pattern =
		memcpy(mempcpy(glob->nodes, nodes, count * sizeof(*nodes)), pattern, len + 1);
	checked(tsearch(glob, &lab->meta->globs, by_pattern));
	return glob;
}

static int add_matches(const struct lab *lab, const char *name, struct selection *selection,
		       struct error *err)
{
	uint32_t node = lab_find(lab, name);
	const struct glob *glob;

	if (node != NONE) {
		APPEND(selection->nodes, selection->count, node);
		return lab_count_selected(lab, 1, err);
	}
	if (!strcmp(name, "all")) {
		for (uint32_t i = 0; i < lab->node_count; i++)
			if (lab->nodes[i].is_host && !lab->nodes[i].is_auxiliary)
				APPEND(selection->nodes, selection->count, i);
		return 0;
	}
	if (!strpbrk(name, "*?["))
		return 0;

	glob = match(lab, name, err);
	for (size_t i = 0; glob && i < glob->count; i++)
		APPEND(selection->nodes, selection->count, glob->nodes[i]);
	return glob ? lab_count_selected(lab, glob->count, err) : -1;
}

static int take_node(void *data, const char *name, struct error *err)
{
	struct suggestion suggestion = { .word = name };
	const struct selector *selector = data;
	struct selection *selection = selector->selection;
	const struct lab *lab = selector->lab;
	size_t before = selection->count;

	if (add_matches(lab, name, selection, err))
		return -1;
	if (selection->count > lab->meta->max_nodes)
		return lab_refuse_size(lab, "this names more nodes", lab->meta->max_nodes, err);
	if (selection->count > before)
		return 0;

	for (uint32_t i = 0; i < lab->node_count; i++)
		suggestion_offer(&suggestion, lab->nodes[i].name);
	return suggestion_fail(&suggestion, "node", "the lab has none of that name", err);
}

/* These add to the selection, which the caller frees even if they fail. */
int select_text(const struct lab *lab, const char *text, struct selection *selection,
		struct error *err)
{
	return names_expand(text, take_node, &(struct selector){ lab, selection }, err);
}

int select_nodes(struct document *doc, const struct lab *lab, item *names,
		 struct selection *selection)
{
	for (size_t i = 0; i < item_count(names); i++) {
		item *node = item_at(doc, names, i);
		const char *text = item_text(doc, node, "a node's name");

		if (!text)
			return -1;
		if (select_text(lab, text, selection, doc->err))
			return item_blame(doc, node);
	}
	return selection->count ? 0 : item_fail(doc, names, "this names no node");
}

/* The key must be there. */
int select_key(struct document *doc, const struct lab *lab, item *mapping, const char *key,
	       struct selection *selection)
{
	item *names = item_need(doc, mapping, key);

	return names ? select_nodes(doc, lab, names, selection) : -1;
}
