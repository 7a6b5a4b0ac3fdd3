// SPDX-License-Identifier: GPL-2.0
/* A lab file. Documentation/labs/lab-file.md describes it. */

#include <stdlib.h>
#include <string.h>

#include "load/load.h"
#include "load/server/server.h"
#include "model/collective/aggregation.h"
#include "model/collective/tensors.h"
#include "model/fault.h"

#define MAX_SLOTS 65536
#define MAX_SEGMENT_BYTES (16 << 20)

/* Two selections, which live as long as one entry of a list is read. */
struct entry {
	struct document *doc;
	struct lab *lab;
	item *node;
	struct selection first, second;
};

static int each_entry(struct document *doc, struct lab *lab, const char *key,
		      int (*read)(struct entry *entry))
{
	item *list = item_get(doc, document_root(doc), key);
	int ret = 0;

	for (size_t i = 0; !ret && i < item_count(list); i++) {
		struct entry entry = { doc, lab, item_at(doc, list, i) };

		ret = read(&entry);
		free(entry.first.nodes);
		free(entry.second.nodes);
	}
	return ret;
}

static int add_host(void *lab, const char *name, struct error *err)
{
	return lab_add_node(lab, name, true, err) == NONE ? -1 : 0;
}

static int add_switch(void *lab, const char *name, struct error *err)
{
	return lab_add_node(lab, name, false, err) == NONE ? -1 : 0;
}

static int read_names(struct entry *entry, name_taker add)
{
	const char *text = item_text(entry->doc, entry->node, "a node's name");

	if (text && names_expand(text, add, entry->lab, entry->doc->err))
		return item_blame(entry->doc, entry->node);
	return text ? 0 : -1;
}

static int read_hosts(struct entry *entry)
{
	return read_names(entry, add_host);
}

static int read_switches(struct entry *entry)
{
	return read_names(entry, add_switch);
}

static int select_pair(struct entry *entry, item *pair)
{
	struct document *doc = entry->doc;

	if (!pair)
		return -1;
	if (item_count(pair) != 2)
		return item_fail(doc, pair, "a link is between two ends, as in [h0, s0]");
	return -(select_nodes(doc, entry->lab, item_at(doc, pair, 0), &entry->first) ||
		 select_nodes(doc, entry->lab, item_at(doc, pair, 1), &entry->second));
}

static int read_lab_option(struct document *doc, item *value, const char *key,
			   struct lab_options *options)
{
	const char *text = item_text(doc, value, key);

	if (!text)
		return -1;
	if (!lab_options_set(options, key, text, doc->err))
		return 0;
	error_prefix(doc->err, "%s", key);
	return item_blame(doc, value);
}

#define WIRE_KEYS "rate", "delay", "loss", "ber", "fec", "retry"

/* Each node on one side is linked to each on the other. */
static int read_link(struct entry *entry)
{
	struct lab_options options = entry->lab->options;
	struct document *doc = entry->doc;
	bool plain = !item_pairs(entry->node);
	struct lab *lab = entry->lab;
	size_t first = lab->link_count;
	item *node = entry->node;
	uint64_t count = 1;

	if ((!plain &&
	     item_check_keys(doc, node, "a link",
			     KEYS("between", WIRE_KEYS, "count", "devices", "vxlan"), false)) ||
	    select_pair(entry, plain ? node : item_need(doc, node, "between")) ||
	    item_number(doc, node, "count", UNIT_NUMBER, 1, MAX_PARALLEL, &count))
		return -1;
	for (const char *const *key = KEYS(WIRE_KEYS); *key; key++)
		if (item_get(doc, node, *key) &&
		    read_lab_option(doc, item_get(doc, node, *key), *key, &options))
			return -1;

	for (size_t i = 0; i < entry->first.count * entry->second.count * count; i++) {
		uint32_t link = lab_add_link(
			lab, entry->first.nodes[i / count / entry->second.count],
			entry->second.nodes[i / count % entry->second.count], doc->err);

		if (link == NONE)
			return item_blame(doc, node);
		if (lab_node_of(lab, 2 * link)->in_server ||
		    lab_node_of(lab, 2 * link + 1)->in_server)
			return item_fail(doc, node,
					 "a server has only the links that \"server\" gives it");
		link_set_options(&lab->links[link], &options);
	}
	return external_read_link(doc, lab, node, first);
}

static int select_one(struct entry *entry, const char *key, uint32_t *node)
{
	struct selection selection = {};
	int ret = select_key(entry->doc, entry->lab, entry->node, key, &selection);

	if (!ret && selection.count != 1)
		ret = item_fail(entry->doc, entry->node, "\"%s\" takes one node", key);
	*node = ret ? NONE : *selection.nodes;
	free(selection.nodes);
	return ret;
}

static int check_linked(struct entry *entry, uint32_t a, uint32_t b)
{
	const struct node *nodes = entry->lab->nodes;

	if (lab_first_port(entry->lab, a, b) != NONE)
		return 0;
	return item_fail(entry->doc, entry->node, "%s has no link to %s", nodes[a].name,
			 b == NONE ? "anything" : nodes[b].name);
}

static int count_selected(struct entry *entry, uint64_t count)
{
	return lab_count_selected(entry->lab, count, entry->doc->err) ?
		       item_blame(entry->doc, entry->node) :
		       0;
}

static int read_route(struct entry *entry)
{
	struct document *doc = entry->doc;
	struct static_route route;
	struct lab *lab = entry->lab;

	if (item_check_keys(doc, entry->node, "a route", KEYS("at", "to", "via"), false) ||
	    select_one(entry, "at", &route.node) || select_one(entry, "via", &route.via) ||
	    select_key(doc, lab, entry->node, "to", &entry->first) ||
	    check_linked(entry, route.node, route.via))
		return -1;

	for (size_t i = 0; i < entry->first.count; i++) {
		route.host = entry->first.nodes[i];
		if (lab->nodes[route.node].is_host || lab->nodes[route.via].is_host ||
		    !lab->nodes[route.host].is_host)
			return item_fail(doc, entry->node,
					 "a route is at a switch, via a switch, to hosts");
		if (lab->nodes[route.node].in_server || lab->nodes[route.via].in_server)
			return item_fail(
				doc, entry->node,
				"the paths in a server and to its NICs follow NCCL's rules, not routes");
		if (lab->nodes[route.via].partition &&
		    lab_check_partitions(lab, route.via, route.host, doc->err))
			return item_blame(doc, entry->node);
		if (lab->route_count == MAX_FLOWS)
			return item_fail(doc, entry->node,
					 "there are more routes than the limit of %d", MAX_FLOWS);
		APPEND(lab->routes, lab->route_count, route);
	}
	return 0;
}

static int read_options(struct document *doc, item *mapping, struct fabric_options *options)
{
	if (!mapping || item_check_keys(doc, mapping, "options", NULL, false))
		return -1;

	fabric_options_init(options);
	for (size_t i = 0; i < item_pairs(mapping); i++) {
		const char *key = item_text(doc, item_key(doc, mapping, i), "an option");
		const char *value = key ? item_text(doc, item_value(doc, mapping, i), key) : NULL;

		if (!value)
			return -1;
		if (fabric_options_set(options, key, value, doc->err))
			return item_blame(doc, item_key(doc, mapping, i));
	}
	return 0;
}

static int read_all_options(struct entry *entry)
{
	struct lab *lab = entry->lab;
	struct fabric_options options;

	if (read_options(entry->doc, entry->node, &options) ||
	    count_selected(entry, lab_port_count(lab)))
		return -1;
	options_apply(lab, &options, lab->meta->path, item_line(entry->node));
	return 0;
}

/* Those of the first selection that lead to the second. The search starts where there are fewer. */
static int select_ports(struct entry *entry, struct selection *ports)
{
	const struct selection *sides[] = { &entry->first, &entry->second };
	const struct lab *lab = entry->lab;
	bool wanted[MAX_NODES], back;
	uint64_t port_counts[2] = {};

	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < sides[side]->count; i++)
			port_counts[side] += lab->nodes[sides[side]->nodes[i]].port_count;
	back = entry->second.count && port_counts[1] < port_counts[0];
	if (count_selected(entry, port_counts[back]))
		return -1;

	memset(wanted, 0, lab->node_count * sizeof(*wanted));
	for (size_t i = 0; i < sides[!back]->count; i++)
		wanted[sides[!back]->nodes[i]] = true;
	for (size_t i = 0; i < sides[back]->count; i++)
		for_each_port_of(lab, sides[back]->nodes[i], port)
			if (!entry->second.count || wanted[lab_port(lab, port ^ 1)->node])
				APPEND(ports->nodes, ports->count, port ^ back);
	if (entry->second.count && !ports->count)
		return item_fail(entry->doc, entry->node, "no link joins these nodes");
	return 0;
}

static int read_ports(struct entry *entry)
{
	struct document *doc = entry->doc;
	item *to = item_get(doc, entry->node, "to"), *mapping = NULL;
	struct lab *lab = entry->lab;
	struct selection ports = {};
	struct fabric_options options;
	bool failed;

	if (!item_check_keys(doc, entry->node, "an entry of ports", KEYS("of", "to", "options"),
			     false) &&
	    !select_key(doc, lab, entry->node, "of", &entry->first) &&
	    !(to && select_nodes(doc, lab, to, &entry->second)) && !select_ports(entry, &ports))
		mapping = item_need(doc, entry->node, "options");
	failed = read_options(doc, mapping, &options);

	for (size_t i = 0; !failed && i < ports.count; i++)
		options_apply_to_port(lab, &options.port, ports.nodes[i], lab->meta->path,
				      item_line(mapping));
	for (size_t i = 0; !failed && i < entry->first.count; i++)
		options_apply_to_switch(lab, &options.sw, entry->first.nodes[i]);
	free(ports.nodes);
	return -failed;
}

static int read_fault_target(struct entry *entry, struct fault *fault)
{
	struct document *doc = entry->doc;
	const char *name = fault_kinds[fault->kind].name;
	item *target = item_get(doc, entry->node, name);

	fault->other = NONE;
	if (fault->kind == FAULT_DOWN && item_count(target) == 2) {
		if (select_pair(entry, target))
			return -1;
		if (entry->first.count + entry->second.count != 2)
			return item_fail(doc, target, "link-down takes one node, or a link's two");
		fault->node = *entry->first.nodes;
		fault->other = *entry->second.nodes;
	} else if (select_one(entry, name, &fault->node)) {
		return -1;
	}
	return fault_check(entry->lab, fault, doc->err) ? item_blame(doc, target) : 0;
}

static int read_fault(struct entry *entry)
{
	static const char *const any_keys[] = {
		"at",	       "for",		"rate",	     "share", "link-down",
		"pause-storm", "slow-receiver", "lost-cnps", NULL
	};
	struct fault fault = { .amount = ROCE_SHARE_ONE };
	struct document *doc = entry->doc;
	item *node = entry->node;
	size_t kinds = 0;

	for (size_t i = 0; i < ARRAY_SIZE(fault_kinds); i++)
		if (item_get(doc, node, fault_kinds[i].name) && !kinds++)
			fault.kind = i;
	if (kinds != 1 && item_check_keys(doc, node, "a fault", any_keys, false))
		return -1;
	if (kinds != 1)
		return item_fail(
			doc, node,
			"a fault is one of link-down, pause-storm, slow-receiver and lost-cnps");
	if (entry->lab->fault_count == MAX_FAULTS)
		return item_fail(doc, node, "there are more faults than the limit of %d",
				 MAX_FAULTS);

	if (item_check_keys(
		    doc, node, fault_kinds[fault.kind].name,
		    KEYS("at", "for", fault_kinds[fault.kind].name, fault_kinds[fault.kind].amount),
		    false) ||
	    read_fault_target(entry, &fault) ||
	    item_number(doc, node, "at", UNIT_TIME, 0, MAX_LAB_TIME_NS, &fault.at_ns) ||
	    item_number(doc, node, "for", UNIT_TIME, 1, MAX_LAB_TIME_NS, &fault.for_ns) ||
	    (fault.kind == FAULT_SLOW_RECEIVER && !item_need(doc, node, "rate")) ||
	    (fault_kinds[fault.kind].amount &&
	     item_number(doc, node, fault_kinds[fault.kind].amount, fault_kinds[fault.kind].unit,
			 fault_kinds[fault.kind].low, fault_kinds[fault.kind].high, &fault.amount)))
		return -1;
	APPEND(entry->lab->faults, entry->lab->fault_count, fault);
	return 0;
}

static int read_heading(struct document *doc, struct lab *lab, item *root)
{
	item *description = item_get(doc, root, "description");
	uint64_t version = LAB_VERSION;

	/* A later version may have keys that this one does not know. */
	if (item_number(doc, root, "version", UNIT_NUMBER, 1, UINT32_MAX, &version))
		return -1;
	if (version > LAB_VERSION)
		return item_fail(doc, item_get(doc, root, "version"),
				 "this rocelab reads version %d of lab files; upgrade it",
				 LAB_VERSION);

	if (description && description->type == YAML_SCALAR_NODE)
		lab->meta->description = formatted("%s", written_text(doc, description));
	else if (description)
		return item_fail(doc, description, "the description must be text");
	return item_check_keys(doc, root, "a lab",
			       KEYS("version", "description", "parameters", "topology", "hosts",
				    "switches", "links", "routes", "options", "ports", "traffic",
				    "faults", "existing", "machines", "addresses", "partitions",
				    "aggregation", "jobs"),
			       true);
}

static int read_lab_options(struct document *doc, struct lab *lab, item *root)
{
	for (size_t i = 0; i < item_pairs(root); i++) {
		const char *key = item_text(doc, item_key(doc, root, i), "a key");

		if (!key || (is_lab_option(key) &&
			     read_lab_option(doc, item_value(doc, root, i), key, &lab->options)))
			return -1;
	}
	return lab_options_override(lab, dialect_of(doc)->overrides, doc->err);
}

static int check_hosts(struct document *doc, const struct lab *lab, item *root)
{
	item *culprit = item_get(doc, root, "hosts") ?: root;

	for (size_t i = 0; i < lab->node_count; i++)
		if (lab->nodes[i].is_host && !lab->nodes[i].port_count)
			return item_fail(doc, culprit,
					 "the host %s has no link, so it is unreachable",
					 lab->nodes[i].name);
	if (lab->host_count < 2)
		return item_fail(
			doc, culprit,
			"a lab needs two hosts; give \"hosts\" and \"links\", or a \"topology\"");
	return 0;
}

/* "on", "off", or what the aggregators are like. Without it, they come when a collective asks. */
static int read_aggregation(struct document *doc, struct lab *lab, item *node)
{
	const char *word =
		node && node->type == YAML_SCALAR_NODE ? item_text(doc, node, "aggregation") : "on";
	struct aggregation *aggregation = &lab->aggregation;

	if (!node || !word)
		return node ? -1 : 0;
	if (strcasecmp(word, "on") && strcasecmp(word, "off"))
		return item_fail(doc, node,
				 "aggregation is on, off, or a mapping with slots and segment");
	if (node->type != YAML_SCALAR_NODE &&
	    (item_check_keys(doc, node, "aggregation", KEYS("slots", "segment"), false) ||
	     item_number(doc, node, "slots", UNIT_NUMBER, 1, MAX_SLOTS, &aggregation->slots) ||
	     item_number(doc, node, "segment", UNIT_SIZE, WORD_BYTES, MAX_SEGMENT_BYTES,
			 &aggregation->segment_bytes)))
		return -1;
	aggregation->is_off = !strcasecmp(word, "off");
	return !aggregation->is_off && aggregation_build(lab, doc->err) ? item_blame(doc, node) : 0;
}

static int read_fabric(struct document *doc, struct lab *lab, item *root)
{
	if (generate_topology(doc, lab, item_get(doc, root, "topology")) ||
	    each_entry(doc, lab, "hosts", read_hosts) ||
	    each_entry(doc, lab, "switches", read_switches) || external_read(doc, lab) ||
	    each_entry(doc, lab, "links", read_link) || external_finish(doc, lab) ||
	    check_hosts(doc, lab, root) ||
	    partitions_read(doc, lab, item_get(doc, root, "partitions")) ||
	    each_entry(doc, lab, "routes", read_route))
		return -1;
	server_set_ports(lab);
	return -(each_entry(doc, lab, "options", read_all_options) ||
		 each_entry(doc, lab, "ports", read_ports));
}

static int read_lab(struct document *doc, struct lab *lab, const struct recipe *recipe)
{
	item *root = document_root(doc);

	return -(read_heading(doc, lab, root) ||
		 document_read_parameters(doc, item_get(doc, root, "parameters")) ||
		 read_lab_options(doc, lab, root) || read_fabric(doc, lab, root) ||
		 each_entry(doc, lab, "faults", read_fault) ||
		 lab_finish_fabric(lab, recipe, dialect_of(doc)->overrides, doc->err) ||
		 read_aggregation(doc, lab, item_get(doc, root, "aggregation")) ||
		 (recipe->matrix ? matrix_read(lab, recipe->matrix, doc->err) :
				   traffic_read(doc, lab, item_get(doc, root, "traffic"))) ||
		 jobs_read(doc, lab, item_get(doc, root, "jobs")) ||
		 aggregation_share_slots(lab, doc->err));
}

int labfile_read(struct lab *lab, const char *path, const struct recipe *recipe,
		 struct overrides *overrides, struct error *err)
{
	struct document doc;
	int ret;

	lab->meta->path = formatted("%s", path);
	ret = document_open(&doc, path, overrides, err) ?: read_lab(&doc, lab, recipe);
	document_close(&doc);
	return ret;
}
