// SPDX-License-Identifier: GPL-2.0
/* A collective in a lab file: its sizes, algorithms and protocols, each run in turn. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "load/collective.h"
#include "model/collective/planner.h"
#include "model/collective/tensors.h"

#define MAX_VALUES 64
#define MAX_REPEATS 10000

struct values_of_key {
	const char *key;
	const char *const *names; /* NULL for sizes */
	uint64_t items[MAX_VALUES];
	size_t count;
};

struct series {
	struct planner planner;
	enum collective kind;
	struct values_of_key sizes, algorithms, protocols;
	uint64_t count, gap_ns;
	size_t first_operation;
};

static uint64_t index_of(const char *const *names, const char *word)
{
	uint64_t index = 0;

	while (names[index] && strcasecmp(names[index], word))
		index++;
	return names[index] ? index : AUTO;
}

int collective_parse_choice(const char *key, const char *const *names, const char *word,
			    uint64_t *value, struct error *err)
{
	struct error all = { "auto" };

	*value = index_of(names, word);
	if (*value != AUTO || !strcasecmp(word, "auto"))
		return 0;
	for (; *names; names++)
		snprintf(all.text + strlen(all.text), sizeof(all.text) - strlen(all.text), "%s%s",
			 names[1] ? ", " : " and ", *names);
	return fail(err, "\"%.64s\" is no %s; there are %.200s", word, key, all.text);
}

static int take_value(void *data, const char *word, struct error *err)
{
	struct values_of_key *values = data;
	uint64_t *value = &values->items[values->count];

	if (values->count++ == MAX_VALUES)
		return fail(err, "%s has more values than the limit of %d", values->key,
			    MAX_VALUES);
	if (!values->names)
		return parse_between(UNIT_SIZE, word, WORD_BYTES, MAX_FLOW_BYTES, value, err);

	return collective_parse_choice(values->key, values->names, word, value, err);
}

/* A list, or words with commas between them, as --set gives. Without any, it is auto. */
static int read_values(struct document *doc, item *entry, struct values_of_key *values)
{
	item *list = item_get(doc, entry, values->key);

	for (size_t i = 0; i < item_count(list); i++) {
		const char *text = item_text(doc, item_at(doc, list, i), values->key);

		if (!text || names_expand(text, take_value, values, doc->err))
			return text ? item_blame(doc, list) : -1;
	}
	if (!values->count && !values->names)
		return item_fail(doc, entry, "a collective needs a size");
	if (!values->count)
		values->items[values->count++] = AUTO;
	return 0;
}

static bool goes_with(uint64_t algorithm, uint64_t protocol)
{
	return algorithm == AUTO || protocol == AUTO || algorithm_has_protocol(algorithm, protocol);
}

/* With several protocols, an algorithm is run with those that it has. */
static size_t protocols_of(const struct series *r, uint64_t algorithm)
{
	size_t count = 0;

	for (size_t i = 0; i < r->protocols.count; i++)
		count += goes_with(algorithm, r->protocols.items[i]);
	return count;
}

static int permit_all(struct series *r, struct error *err)
{
	for (const uint64_t *at = r->algorithms.items;
	     at < r->algorithms.items + r->algorithms.count; at++) {
		if (planner_permit(&r->planner, r->kind, *at, err))
			return -1;
		if (!protocols_of(r, *at))
			return fail(err, "%s has no protocol but Simple", algorithm_names[*at]);
		if (protocols_of(r, *at) < r->protocols.count)
			lab_note(r->planner.lab,
				 "%s is run only with Simple, the one protocol that it has",
				 algorithm_names[*at]);
	}
	return 0;
}

static int count_size(const struct series *r, uint64_t bytes, struct tally *tally,
		      struct error *err)
{
	const struct operation op = planner_operation(&r->planner, r->kind, bytes);

	if (!op.bytes)
		return fail(err, "%s needs a size of at least %d bytes for each host",
			    collective_names[op.kind], WORD_BYTES);
	for (const uint64_t *at = r->algorithms.items;
	     at < r->algorithms.items + r->algorithms.count; at++) {
		struct plan_size size = planner_estimate(&r->planner, &op, *at);

		tally->flows += size.flows * protocols_of(r, *at) * r->count;
		tally->messages += size.messages * protocols_of(r, *at) * r->count;
		if (lab_check_flow_limit(r->planner.lab, tally->flows, err))
			return -1;
		if (tally->messages > MAX_MESSAGES)
			return fail(err, "the collectives have more messages than the limit of %d",
				    MAX_MESSAGES);
	}
	return 0;
}

static int add_size(struct series *r, uint64_t bytes, struct error *err)
{
	struct operation op = planner_operation(&r->planner, r->kind, bytes);

	planner_predict(&r->planner, &op);
	for (size_t i = 0; i < r->algorithms.count * r->protocols.count; i++) {
		uint64_t algorithm = r->algorithms.items[i / r->protocols.count];
		uint64_t protocol = r->protocols.items[i % r->protocols.count];

		if (!goes_with(algorithm, protocol))
			continue;
		if (planner_choose(&op, algorithm, protocol, err))
			return -1;
		for (op.repeat = 0; op.repeat < r->count; op.repeat++) {
			op.follows = r->planner.lab->operation_count > r->first_operation;
			op.wait_ns = op.follows ? r->gap_ns : r->planner.common.start_ns;
			if (planner_add(&r->planner, &op, err))
				return -1;
		}
	}
	return 0;
}

/* The caller frees the planner even if this fails. */
static int read_series(struct series *r, struct document *doc, struct lab *lab, item *entry,
		       const struct selection *hosts)
{
	const char *pattern = item_text(doc, item_get(doc, entry, "pattern"), "pattern");

	*r = (struct series){ .planner = { .lab = lab, .step_ns = PROTOCOL_STEP },
			      .kind = index_of(collective_names, pattern ?: ""),
			      .sizes = { "size" },
			      .algorithms = { "algorithm", algorithm_names },
			      .protocols = { "protocol", protocol_names },
			      .count = 3,
			      .first_operation = lab->operation_count };
	if (!pattern || read_values(doc, entry, &r->sizes) ||
	    read_values(doc, entry, &r->algorithms) || read_values(doc, entry, &r->protocols) ||
	    item_number(doc, entry, "count", UNIT_NUMBER, 1, MAX_REPEATS, &r->count) ||
	    item_number(doc, entry, "gap", UNIT_TIME, 0, MAX_LAB_TIME_NS, &r->gap_ns) ||
	    item_number(doc, entry, "step-delay", UNIT_TIME, 0, SECOND_NS, &r->planner.step_ns))
		return -1;
	return team_form(&r->planner.team, lab, hosts->nodes, hosts->count, doc->err) ?
		       item_blame(doc, entry) :
		       0;
}

int collective_count(struct document *doc, struct lab *lab, item *entry,
		     const struct selection *hosts, struct tally *tally)
{
	struct series r;
	int ret = read_series(&r, doc, lab, entry, hosts);

	if (!ret && permit_all(&r, doc->err))
		ret = item_blame(doc, entry);
	for (size_t i = 0; !ret && i < r.sizes.count; i++)
		if (count_size(&r, r.sizes.items[i], tally, doc->err))
			ret = item_blame(doc, entry);
	planner_free(&r.planner);
	return ret;
}

/* After collective_count(). */
int collective_read(struct document *doc, struct lab *lab, item *entry,
		    const struct selection *hosts, const struct flow *common,
		    const struct routing *routing)
{
	struct series r;
	int ret = read_series(&r, doc, lab, entry, hosts);

	r.planner.common = *common;
	r.planner.routing = routing;
	for (size_t i = 0; !ret && i < r.sizes.count; i++)
		if (add_size(&r, r.sizes.items[i], doc->err))
			ret = item_blame(doc, entry);
	planner_free(&r.planner);
	return ret;
}
