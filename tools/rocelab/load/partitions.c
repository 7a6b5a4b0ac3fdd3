// SPDX-License-Identifier: GPL-2.0
/* The partitions of a lab file: hosts that reach only each other, and switches that carry only them. */

#include <stdlib.h>

#include "load/load.h"
#include "model/server.h"

/* A server's own switches are shared, as an NVSwitch is, so a glob may match them. */
static int claim(struct document *doc, struct lab *lab, item *names, uint32_t index)
{
	uint16_t partition = lab->meta->partition_count;
	struct node *node = &lab->nodes[index];

	if (node->is_inner || node->is_domain || node->is_auxiliary)
		return 0;
	if (node->partition && node->partition != partition)
		return item_fail(doc, names, "%s is in the partition %.64s already", node->name,
				 lab->meta->partition_names[node->partition - 1]);
	node->partition = partition;
	for (uint32_t place = node->place; node->in_server && place < lab->servers.hosts;
	     place += lab->servers.gpus)
		node[place - node->place].partition = partition;
	return 0;
}

/* It takes @name over. */
static int read_partition(struct document *doc, struct lab *lab, char *name, item *names)
{
	struct selection nodes = {};
	bool has_host = false;
	int ret;

	APPEND(lab->meta->partition_names, lab->meta->partition_count, name);
	if (lab->meta->partition_count > MAX_PARTITIONS)
		return item_fail(doc, names, "there are more partitions than the limit of %d",
				 MAX_PARTITIONS);
	ret = select_nodes(doc, lab, names, &nodes);
	for (size_t i = 0; !ret && i < nodes.count; i++) {
		ret = claim(doc, lab, names, nodes.nodes[i]);
		has_host |= lab->nodes[nodes.nodes[i]].is_host &&
			    !lab->nodes[nodes.nodes[i]].is_auxiliary;
	}
	free(nodes.nodes);
	return ret ?: has_host ? 0 : item_fail(doc, names, "the partition %.64s has no host", name);
}

static int check_links(struct document *doc, const struct lab *lab, item *partitions)
{
	for (const struct lab_link *link = lab->links; link < lab->links + lab->link_count;
	     link++) {
		uint32_t a = link->ports[0].node, b = link->ports[1].node;

		if (lab->nodes[a].is_host && lab->nodes[b].is_host &&
		    lab_check_partitions(lab, a, b, doc->err)) {
			error_prefix(doc->err, "a link joins two partitions");
			return item_blame(doc, partitions);
		}
	}
	return 0;
}

/* A mapping from names, or a list, whose entries are named by their numbers. */
int partitions_read(struct document *doc, struct lab *lab, item *partitions)
{
	bool is_named = partitions && partitions->type == YAML_MAPPING_NODE;
	int ret = is_named ? item_check_keys(doc, partitions, "partitions", NULL, false) : 0;

	for (size_t i = 0; !ret && i < (is_named ? item_pairs(partitions) : item_count(partitions));
	     i++) {
		const char *name = is_named ? item_written(doc, item_key(doc, partitions, i),
							   "a partition's name") :
					      "";

		ret = name ? read_partition(doc, lab,
					    is_named ? formatted("%s", name) :
						       formatted("%zu", i + 1),
					    (is_named ? item_value : item_at)(doc, partitions, i)) :
			     -1;
	}
	lab->has_partitions = lab->meta->partition_count;
	if (!ret && lab->has_partitions && (lab_reaches_outside(lab) || lab->options.health))
		return item_fail(
			doc, partitions,
			"partitions are for a lab that is all its own, and without health");
	return ret ?: check_links(doc, lab, partitions);
}
