// SPDX-License-Identifier: GPL-2.0
/* Naming several nodes at once. */

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "load.h"

/* Where the digits at the end of a text begin. */
static size_t stem_of(const char *text, size_t len)
{
	while (len && isdigit((unsigned char)text[len - 1]))
		len--;
	return len;
}

/* "h0..h3" or "h0..3". */
static int expand_range(const char *word, name_taker take, void *data, struct error *err)
{
	const char *dots = strstr(word, ".."), *last = dots + 2;
	size_t stem = stem_of(word, dots - word), last_stem = stem_of(last, strlen(last));
	unsigned long low = strtoul(word + stem, NULL, 10),
		      high = strtoul(last + last_stem, NULL, 10);
	int ret = 0;

	if (word + stem == dots || !last[last_stem] || low > high ||
	    (last_stem && (last_stem != stem || strncmp(word, last, stem))))
		return fail(err, "\"%.64s\" is not a range, such as h0..h3", word);
	if (high - low >= MAX_NODES)
		return fail(err, "%.64s is more nodes than the limit of %d", word, MAX_NODES);

	for (unsigned long i = 0; !ret && i <= high - low; i++) {
		char *name = formatted("%.*s%lu", (int)stem, word, low + i);

		ret = take(data, name, err);
		free(name);
	}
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

static int take_node(void *data, const char *name, struct error *err)
{
	struct suggestion suggestion = { .word = name };
	const struct selector *selector = data;
	struct selection *selection = selector->selection;
	const struct lab *lab = selector->lab;
	bool all = !strcmp(name, "all"), glob = strpbrk(name, "*?[");
	size_t before = selection->count;

	for (uint32_t i = 0; i < lab->node_count; i++)
		if (all	 ? lab->nodes[i].is_host :
		    glob ? !fnmatch(name, lab->nodes[i].name, 0) :
			   !strcmp(name, lab->nodes[i].name))
			APPEND(selection->nodes, selection->count, i);
	if (selection->count > MAX_NODES)
		return fail(err, "this names more nodes than the limit of %d", MAX_NODES);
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
