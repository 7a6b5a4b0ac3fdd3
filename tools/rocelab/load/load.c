// SPDX-License-Identifier: GPL-2.0
/* From the command line to a whole, checked lab. Nothing here needs the kernel. */

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/settings/print.h"
#include "load/load.h"
#include "model/gpus.h"
#include "model/multihome.h"
#include "model/paths.h"
#include "model/transport.h"
#include "sys/fs.h"

/* A file's name without its directory and its ending. */
static char *stem_of(const char *path)
{
	const char *name = basename(path), *dot = strrchr(name, '.');

	return formatted("%.*s", (int)(dot && dot != name ? dot - name : (long)strlen(name)), name);
}

static int find_scenarios(glob_t *found, struct error *err)
{
	char *directory = data_path("scenarios"), *pattern = formatted("%s/*.yaml", directory);
	int ret = glob(pattern, 0, NULL, found) ?
			  fail(err, "there are no scenarios in %s", directory) :
			  0;

	free(pattern);
	free(directory);
	return ret;
}

/* A name with a slash or a dot is a file. NULL is a failure. */
static char *find_source(const char *source, struct error *err)
{
	struct suggestion suggestion = { .word = source };
	char *path = NULL, **names = NULL;
	struct stat status;
	size_t count = 0;
	glob_t found;

	if (strpbrk(source, "/."))
		return formatted("%s", source);
	if (find_scenarios(&found, err))
		return NULL;

	for (size_t i = 0; !path && i < found.gl_pathc; i++) {
		APPEND(names, count, stem_of(found.gl_pathv[i]));
		suggestion_offer(&suggestion, names[i]);
		if (!strcmp(names[i], source))
			path = formatted("%s", found.gl_pathv[i]);
	}
	if (!path && !stat(source, &status) && !S_ISDIR(status.st_mode))
		path = formatted("%s", source);
	if (!path)
		suggestion_fail(&suggestion, "scenario", "\"rocelab list\" has them", err);
	free_strings(names, count);
	globfree(&found);
	return path;
}

static int check_engine(const struct lab *lab, struct error *err)
{
	const struct lab_options *options = &lab->options;

	if (options->window_bytes && options->window_bytes < options->payload * options->ack_every)
		return fail(err, "the window must hold the packets of one ACK");
	if (options->engine != ENGINE_VERBS)
		return 0;

	if (options->payload < 256 || options->payload > 4096 ||
	    options->payload & (options->payload - 1))
		return fail(err,
			    "the verbs engine needs a payload of 256, 512, 1024, 2048 or 4096");
	if (options->window_bytes || options->ack_dscp || options->ack_every != 1 ||
	    options->write_only == WRITE_ONLY_ON || options->recovery != RECOVERY_GO_BACK_N ||
	    options->entropy != ENTROPY_FLOW)
		return fail(
			err,
			"window, ack-every, ack-dscp, write-only, recovery and entropy are for the packet engine; Soft-RoCE has its own");
	if (lab->host_count > MAX_VERBS_HOSTS || lab_connection_count(lab) > MAX_VERBS_CONNECTIONS)
		return fail(err, "the verbs engine has a limit of %d hosts and %d connections",
			    MAX_VERBS_HOSTS, MAX_VERBS_CONNECTIONS);
	return 0;
}

static int check_health(const struct lab *lab, struct error *err)
{
	struct gpu *gpus;
	size_t count;
	int ret = 0;

	if (!lab->options.health)
		return 0;
	if (lab->servers.count)
		return fail(
			err,
			"health moves traffic among rails by routes, which the paths of \"server\" do not follow");
	if (lab_reaches_outside(lab))
		return fail(
			err,
			"health is for a lab that is all its own; with existing namespaces, devices or other machines, run roce-healthd yourself");

	gpus = gpus_of(lab, &count);
	for (size_t i = 0; !ret && i < count; i++)
		if (gpus[i].rail_port == NONE || gpus[i].domain_port == NONE ||
		    lab->nodes[gpus[i].inside].port_count != 3)
			ret = fail(
				err,
				"health needs each GPU to have a domain and one rail of its own, unlike %s",
				lab->nodes[gpus[i].host].name);
	free(gpus);
	return count ? ret : fail(err, "health needs a topology of the kind rail or rail-only");
}

static int choose_captures(struct lab *lab, const char *names, struct overrides *overrides,
			   struct error *err)
{
	struct selection selection = {};
	int ret = select_text(lab, names, &selection, err);
	size_t ports = 0;

	for (size_t i = 0; i < selection.count; i++)
		lab->nodes[selection.nodes[i]].captured = true;
	free(selection.nodes);

	for (size_t i = 0; i < lab->node_count; i++)
		ports += lab->nodes[i].captured ? lab->nodes[i].port_count : 0;
	if (!ret && ports > MAX_CAPTURED_PORTS)
		return fail(err, "--pcap names more ports than the limit of %d",
			    MAX_CAPTURED_PORTS);
	overrides->to_blame = ret;
	return ret ? fail_in(err, "--pcap") : 0;
}

int lab_finish_fabric(struct lab *lab, const struct recipe *recipe, struct overrides *overrides,
		      struct error *err)
{
	if (fabric_options_override(lab, overrides, err))
		return -1;
	options_make_profiles(lab);
	if (recipe->pcap && choose_captures(lab, recipe->pcap, overrides, err))
		return -1;
	if (check_engine(lab, err) || check_health(lab, err))
		return fail_in(err, "%.200s", lab->meta->path);
	return 0;
}

int lab_load(struct lab *lab, const struct recipe *recipe, struct overrides *overrides,
	     struct error *err)
{
	char *path = recipe->source ? find_source(recipe->source, err) : NULL;
	int ret;

	lab_init(lab, recipe->simulated);
	overrides->to_blame = recipe->source && !path;
	overrides->unknown_key = false;
	for (size_t i = 0; i < overrides->count; i++)
		overrides->items[i].used = false;
	if (overrides->to_blame)
		return -1;

	lab->meta->name = path ? stem_of(path) : formatted("ns3");
	if (path)
		ret = labfile_read(lab, path, recipe, overrides, err);
	else
		ret = ns3_read(lab, recipe->ns3, overrides, err) ?:
			      lab_finish_fabric(lab, recipe, overrides, err);
	free(path);
	if (ret)
		return -1;
	/* Now it has its connections. */
	if (multihome_split(lab, err) || check_engine(lab, err) || transport_prepare(lab, err))
		return fail_in(err, "%.200s", lab->meta->path);
	if (lab->options.write_only == WRITE_ONLY_AUTO)
		lab->options.write_only = lab->options.engine == ENGINE_PACKET &&
							  lab_sprays(lab, ROCE_SPRAY_WRITE_ONLY) ?
						  WRITE_ONLY_ON :
						  WRITE_ONLY_OFF;
	return paths_follow(lab, err);
}

static void describe(struct document *doc)
{
	item *description = item_get(doc, document_root(doc), "description");
	struct paragraph paragraph = { stdout };
	char *name = stem_of(doc->path), *text, *rest;

	printf("%s\n", name);
	text = formatted("%s", description ? (const char *)description->data.scalar.value : "");
	for (char *word = strtok_r(text, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest))
		paragraph_add(&paragraph, word, "");
	paragraph_end(&paragraph);

	for (size_t i = 0; i < dialect_of(doc)->parameter_count; i++) {
		char *pair = formatted("%s=%s", dialect_of(doc)->parameters[i].name,
				       dialect_of(doc)->parameters[i].value);

		paragraph_add(&paragraph, i ? pair : "Parameters:", i ? "" : pair);
		free(pair);
	}
	paragraph_end(&paragraph);
	free(text);
	free(name);
}

int scenarios_list(struct error *err)
{
	glob_t found;
	int ret = find_scenarios(&found, err);

	if (ret)
		return -1;
	for (size_t i = 0; !ret && i < found.gl_pathc; i++) {
		struct overrides none = {};
		struct document doc;

		ret = -(document_open(&doc, found.gl_pathv[i], &none, err) ||
			document_read_parameters(
				&doc, item_get(&doc, document_root(&doc), "parameters")));
		printf("%s", i ? "\n" : "");
		if (!ret)
			describe(&doc);
		document_close(&doc);
	}
	globfree(&found);
	return ret;
}
