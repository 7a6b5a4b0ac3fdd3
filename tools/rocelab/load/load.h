/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_LOAD_H
#define ROCELAB_LOAD_H

#include "load/params.h"

/* Where a lab comes from. */
struct recipe {
	const char *source; /* a scenario or a file */
	const char *ns3[3]; /* or the topology, the flows and perhaps the configuration */
	const char *matrix; /* of htsim, in place of a file's traffic; or NULL */
	const char *pcap; /* nodes, or NULL */
	bool simulated;
};

/* load.c. The caller frees the lab even if this fails. */
int lab_load(struct lab *lab, const struct recipe *recipe, struct overrides *overrides,
	     struct error *err);
/* Add the command line, and check all but the traffic, which can take long to make. */
int lab_finish_fabric(struct lab *lab, const struct recipe *recipe, struct overrides *overrides,
		      struct error *err);
int scenarios_list(struct error *err);

/* Nodes, in the order in which they were named. */
struct selection {
	uint32_t *nodes;
	size_t count;
};

/* select.c: names, ranges such as h0..h3, globs, and "all" for the hosts. */
typedef int (*name_taker)(void *data, const char *name, struct error *err);

int names_expand(const char *text, name_taker take, void *data, struct error *err);
int select_text(const struct lab *lab, const char *text, struct selection *selection,
		struct error *err);
int select_nodes(struct document *doc, const struct lab *lab, item *names,
		 struct selection *selection);
int select_key(struct document *doc, const struct lab *lab, item *mapping, const char *key,
	       struct selection *selection);

/* The parts of a lab file. */
int labfile_read(struct lab *lab, const char *path, const struct recipe *recipe,
		 struct overrides *overrides, struct error *err);
int generate_topology(struct document *doc, struct lab *lab, item *topology);
int partitions_read(struct document *doc, struct lab *lab, item *partitions);
int jobs_read(struct document *doc, struct lab *lab, item *jobs);
int traffic_read(struct document *doc, struct lab *lab, item *traffic);

/* faults.c. @words are those of "rocelab fault", and need the amount only @to_start it. */
int fault_check(const struct lab *lab, const struct fault *fault, struct error *err);
int fault_parse(const struct lab *lab, char *const *words, size_t count, bool to_start,
		struct fault *fault, struct error *err);

/* external.c */
int external_read(struct document *doc, struct lab *lab);
int external_read_link(struct document *doc, struct lab *lab, item *node, size_t first);
int external_finish(struct document *doc, struct lab *lab);

/* matrix.c */
int matrix_read(struct lab *lab, const char *path, struct error *err);

/* ns3.c */
int ns3_read(struct lab *lab, const char *const *paths, struct overrides *overrides,
	     struct error *err);

#endif /* ROCELAB_LOAD_H */
