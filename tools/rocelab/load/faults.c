// SPDX-License-Identifier: GPL-2.0
/* A fault from the command line, and the rules for where any fault can be. */

#include <stdlib.h>
#include <string.h>

#include "load/load.h"
#include "model/fault.h"

int fault_check(const struct lab *lab, const struct fault *fault, struct error *err)
{
	if (fault->kind != FAULT_DOWN && !lab->nodes[fault->node].is_host)
		return fail(err, "%s takes a host", fault_kinds[fault->kind].name);
	if ((fault->kind == FAULT_STORM || fault->kind == FAULT_SLOW_RECEIVER) &&
	    lab->nodes[fault->node].in_server)
		return fail(
			err,
			"%s works by pauses, and the links in a server have credits in their place",
			fault_kinds[fault->kind].name);
	for_each_port_of(lab, fault->node, port)
		if (!link_is_wire(lab_link_of(lab, port)) &&
		    (fault->other == NONE || lab_port(lab, port ^ 1)->node == fault->other))
			return fail(err, "link-down is for wires, not for devices or tunnels");
	if (lab_first_port(lab, fault->node, fault->other) == NONE)
		return fail(err, "%s has no link to %s", lab->nodes[fault->node].name,
			    fault->other == NONE ? "anything" : lab->nodes[fault->other].name);
	return 0;
}

static int parse_kind(const char *word, enum fault_kind *kind, struct error *err)
{
	struct suggestion suggestion = { .word = word };

	for (*kind = 0; *kind < FAULT_KINDS; ++*kind) {
		if (!strcmp(word, fault_kinds[*kind].name))
			return 0;
		suggestion_offer(&suggestion, fault_kinds[*kind].name);
	}
	suggestion_offer(&suggestion, "clear");
	return suggestion_fail(&suggestion, "fault",
			       "there are link-down, pause-storm, slow-receiver and lost-cnps",
			       err);
}

static int parse_node(const struct lab *lab, const char *word, uint32_t *node, struct error *err)
{
	struct selection selection = {};
	int ret = select_text(lab, word, &selection, err);

	if (!ret && selection.count != 1)
		ret = fail(err, "\"%.64s\" must be one node", word);
	*node = ret ? NONE : *selection.nodes;
	free(selection.nodes);
	return ret;
}

int fault_parse(const struct lab *lab, char *const *words, size_t count, bool to_start,
		struct fault *fault, struct error *err)
{
	static const char *const takes[] = {
		[FAULT_DOWN] = "a node or the two ends of a link, as in \"link-down leaf0 spine1\"",
		[FAULT_STORM] = "a host",
		[FAULT_SLOW_RECEIVER] = "a host and a rate, as in \"slow-receiver h0 10G\"",
		[FAULT_LOST_CNPS] = "a host and perhaps a share, as in \"lost-cnps h1 50%\"",
	};
	const struct fault_spec *spec;

	*fault = (struct fault){ .other = NONE, .amount = ROCE_SHARE_ONE };
	if (parse_kind(*words, &fault->kind, err))
		return -1;
	spec = &fault_kinds[fault->kind];
	if (count < (to_start && fault->kind == FAULT_SLOW_RECEIVER ? 3 : 2) ||
	    count > (fault->kind == FAULT_STORM ? 2 : 3))
		return fail(err, "%s takes %s", spec->name, takes[fault->kind]);

	if (parse_node(lab, words[1], &fault->node, err))
		return -1;
	if (count == 3 && !spec->amount && parse_node(lab, words[2], &fault->other, err))
		return -1;
	if (count == 3 && spec->amount &&
	    parse_between(spec->unit, words[2], spec->low, spec->high, &fault->amount, err))
		return fail_in(err, "the %s", spec->amount);
	return fault_check(lab, fault, err);
}
