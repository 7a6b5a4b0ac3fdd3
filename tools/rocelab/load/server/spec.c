// SPDX-License-Identifier: GPL-2.0
/* "server" in a lab file: a preset or a file, and what the lab adds to it or changes. */

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "load/server/server.h"

struct reader {
	struct document *doc;
	struct lab *lab;
	item *topology;
	struct server_spec *spec;
	const char *source; /* as the lab names it */
	const struct gpu_model *model; /* or NULL */
};

/* A name with a slash or a dot is a file. */
static int read_inside(struct reader *r)
{
	item *node = item_get(r->doc, r->topology, "server");
	struct suggestion suggestion = { .word = item_text(r->doc, node, "server") };
	char *path;

	r->source = suggestion.word;
	if (!r->source)
		return -1;
	for (const struct server_preset *preset = server_presets; preset->name; preset++) {
		suggestion_offer(&suggestion, preset->name);
		if (!strcasecmp(r->source, preset->name)) {
			r->spec->inside = server_of_preset(preset);
			return 0;
		}
	}
	if (!strpbrk(r->source, "/.")) {
		suggestion_fail(
			&suggestion, "server",
			"there are hgx-a100, hgx-h100, hgx-h200, hgx-b200 and pcie-8gpu, and a file has a dot or a slash",
			r->doc->err);
		return item_blame(r->doc, node);
	}

	path = document_path_of(r->doc, node, "server");
	if (!path)
		return -1;
	r->spec->inside = server_read(SERVER_ANY_FILE, path, r->doc->err);
	free(path);
	for (size_t i = 0; r->spec->inside && i < r->spec->inside->note_count; i++)
		lab_note(r->lab, "%.200s: %s", r->source, r->spec->inside->notes[i]);
	return r->spec->inside ? 0 : item_blame(r->doc, node);
}

/* *@index stays as it is if the key is missing. */
static int read_word(struct reader *r, const char *key, const char *const *words, const char *hint,
		     int *index)
{
	item *node = item_get(r->doc, r->topology, key);
	const char *word = node ? item_text(r->doc, node, key) : NULL;

	for (int i = 0; word && words[i]; i++) {
		if (!strcasecmp(word, words[i])) {
			*index = i;
			return 0;
		}
	}
	return word ? item_fail(r->doc, node, "%s is \"%.64s\", not %s", key, word, hint) : -!!node;
}

/* To NCCL, NODE is PHB too. */
static int read_level(struct reader *r, const char *key, int *level)
{
	static const int levels[] = { LEVEL_NEVER,  LEVEL_NVLINK,  DISTANCE_PIX,
				      DISTANCE_PXB, DISTANCE_NODE, DISTANCE_SYS };
	int index = 3;
	int ret = read_word(r, key, KEYS("LOC", "NVL", "PIX", "PXB", "PHB", "SYS"),
			    "LOC, NVL, PIX, PXB, PHB or SYS", &index);

	*level = levels[index];
	return ret;
}

static int redirect(void *data, const char *name, struct error *err)
{
	bool is_on = !strcasecmp(name, "on"), found = is_on || !strcasecmp(name, "off");
	struct server *inside = data;

	for (struct server_device *at = inside->devices; at < inside->devices + inside->count;
	     at++) {
		bool is_named = at->kind >= DEVICE_GPU && !strcasecmp(name, at->name);

		at->acs = is_on || is_named ? ACS_REDIRECTS : at->acs;
		found |= is_named;
	}
	return found ? 0 :
		       fail(err,
			    "acs is on, off, or devices as \"rocectl topo\" names them, not \"%.64s\"",
			    name);
}

static int read_rules(struct reader *r)
{
	item *acs = item_get(r->doc, r->topology, "acs");
	int pxn = true;

	for (size_t i = 0; i < item_count(acs); i++) {
		const char *names = item_text(r->doc, item_at(r->doc, acs, i), "acs");

		if (!names || names_expand(names, redirect, r->spec->inside, r->doc->err))
			return names ? item_blame(r->doc, acs) : -1;
	}
	if (read_word(r, "pxn", KEYS("off", "on"), "on or off", &pxn) ||
	    read_level(r, "p2p-level", &r->spec->p2p_level) ||
	    read_level(r, "gdr-level", &r->spec->gdr_level))
		return -1;
	r->spec->pxn = pxn;
	return 0;
}

/* The NICs are numbered as the GPUs come to use them. */
static int read_gpus(struct reader *r)
{
	struct server_spec *spec = r->spec;
	uint64_t gpus = spec->inside->gpu_count, per_nic = 1;

	if (item_number(r->doc, r->topology, "gpus", UNIT_NUMBER, 1, gpus, &gpus) ||
	    item_number(r->doc, r->topology, "gpus-per-nic", UNIT_NUMBER, 1, gpus, &per_nic))
		return -1;
	if (gpus > MAX_SERVER_GPUS)
		return item_fail(
			r->doc, r->topology,
			"%.200s has more GPUs than the limit of %d; choose fewer with \"gpus\"",
			r->source, MAX_SERVER_GPUS);
	if (!spec->inside->nic_count)
		return item_fail(r->doc, r->topology, "%.200s has no NIC", r->source);

	spec->gpu_count = gpus;
	for (uint32_t i = 0; i < gpus; i++) {
		uint32_t nic = gpu_at(spec, i)->nic = gpu_at(spec, i - i % per_nic)->nic, rail = 0;

		while (rail < spec->nic_count && spec->nics[rail] != nic)
			rail++;
		spec->nics[rail] = nic;
		spec->nic_count += rail == spec->nic_count;
	}
	if (gpus == spec->inside->gpu_count && per_nic == 1 &&
	    spec->nic_count < spec->inside->nic_count)
		lab_note(r->lab, "%.200s: each GPU uses one NIC, so %u of the %u are not built",
			 r->source, spec->inside->nic_count - spec->nic_count,
			 spec->inside->nic_count);
	return 0;
}

static unsigned int most_nvlinks(const struct server_spec *spec, bool with_nvswitch)
{
	const struct server *inside = spec->inside;
	unsigned int most = 0;

	for (uint32_t i = 0; i < inside->gpu_count; i++) {
		unsigned int links = with_nvswitch ? gpu_at(spec, i)->nvswitch_links : 0;

		for (uint32_t k = 0; k < inside->gpu_count; k++)
			links += inside->nvlinks[inside->gpus[i]][inside->gpus[k]];
		most = MAX(most, links);
	}
	return most;
}

static void set_nvswitch(struct server_spec *spec, unsigned int links)
{
	memset(spec->inside->nvlinks, 0, sizeof(spec->inside->nvlinks));
	for (uint32_t i = 0; i < spec->inside->gpu_count; i++)
		gpu_at(spec, i)->nvswitch_links = links;
}

static int read_model(struct reader *r)
{
	const struct server *inside = r->spec->inside;
	unsigned int links = most_nvlinks(r->spec, true);
	const char *names[16] = {};
	int index = -1;

	for (size_t i = 0; gpu_models[i].name; i++)
		names[i] = gpu_models[i].name;
	if (read_word(r, "gpu-model", names, "p100, v100, a100, a40, h100, h200 or b200", &index))
		return -1;

	r->model = index < 0 ? gpu_model_of(inside->sm) : &gpu_models[index];
	if (!r->model && links && !inside->xgmi_bps) {
		r->model = gpu_model_of(links > 12 ? 90 : links > 6 ? 80 : 70);
		lab_note(
			r->lab,
			"%.200s: by their NVLinks the GPUs are taken for %s; \"gpu-model\" names another",
			r->source, r->model->name);
	}
	/* A matrix and a dump would show the NVLinks, but the clouds' files leave them out. */
	if (!links && !inside->sm && !inside->xgmi_bps && inside->source != SERVER_SMI) {
		if (r->model)
			set_nvswitch(r->spec, r->model->nvlinks);
		else if (!item_get(r->doc, r->topology, "domain-rate"))
			lab_note(
				r->lab,
				"%.200s does not say what NVLinks there are, so there are none; \"gpu-model\" adds an NVSwitch",
				r->source);
	}
	if (index >= 0 && !most_nvlinks(r->spec, true) &&
	    !item_get(r->doc, r->topology, "domain-rate"))
		lab_note(r->lab,
			 "%.200s has no NVLinks, and \"gpu-model\" adds none; \"domain-rate\" does",
			 r->source);
	if (r->model) {
		r->spec->inside->sm = r->model->sm;
		r->spec->nvls_share = r->model->nvls_share;
	}
	r->spec->nvlink_bps = r->model ? r->model->nvlink_bps : inside->xgmi_bps;
	return 0;
}

static int read_domain(struct reader *r)
{
	item *node = item_get(r->doc, r->topology, "domain-rate");
	const char *text = node ? item_text(r->doc, node, "domain-rate") : "";

	if (!text)
		return -1;
	if (!strcasecmp(text, "off") || (!node && r->spec->p2p_level == LEVEL_NEVER)) {
		set_nvswitch(r->spec, 0);
		return 0;
	}
	if (r->spec->p2p_level == LEVEL_NEVER)
		return item_fail(
			r->doc, node,
			"with p2p-level LOC no NVLink is used, so there is no domain-rate");
	if (node && most_nvlinks(r->spec, false))
		return item_fail(
			r->doc, node,
			"domain-rate is that to an NVSwitch, but the GPUs of %.200s have links to each other",
			r->source);
	if (node)
		set_nvswitch(r->spec, 1);
	return item_number(r->doc, r->topology, "domain-rate", UNIT_RATE, 1000, MAX_BPS,
			   &r->spec->nvswitch_bps);
}

static void complete_links(struct reader *r)
{
	struct pcie_link link = pcie_link_of(r->model ? r->model->pcie_generation : 3, 16);
	struct server *inside = r->spec->inside;
	bool guessed = false;

	for (struct server_device *at = inside->devices; at < inside->devices + inside->count;
	     at++) {
		if (at->kind >= DEVICE_SWITCH && !at->link.bps) {
			at->link = link;
			guessed = true;
		}
	}
	if (guessed)
		lab_note(r->lab, "%.200s: PCIe links with no speed are taken for %s", r->source,
			 pcie_link_text(&link).text);
}

static void choose_nic_rate(struct reader *r)
{
	uint64_t least_bps = MAX_BPS, most_bps = 0;

	for (uint32_t i = 0; i < r->spec->nic_count; i++) {
		uint64_t bps = r->spec->inside->devices[r->spec->nics[i]].port_bps;

		least_bps = MIN(least_bps, bps);
		most_bps = MAX(most_bps, bps);
	}
	r->lab->options.rate = least_bps ?: r->lab->options.rate;
	if (r->lab->options.rate != most_bps)
		lab_note(r->lab, "%.200s %s, so all have %s; \"rate\" gives another", r->source,
			 least_bps ? "has NICs of different rates" :
				     "does not give each NIC's rate",
			 unit_exact(UNIT_RATE, r->lab->options.rate).text);
}

struct server_spec *server_spec_read(struct document *doc, struct lab *lab, item *topology,
				     uint64_t delay_ns)
{
	struct reader r = { .doc = doc,
			    .lab = lab,
			    .topology = topology,
			    .spec = checked(calloc(1, sizeof(*r.spec))) };

	r.spec->delay_ns = delay_ns;
	if (read_inside(&r) || read_rules(&r) || read_gpus(&r) || read_model(&r) ||
	    read_domain(&r)) {
		server_spec_free(r.spec);
		return NULL;
	}
	complete_links(&r);
	if (!lab->options.rate_is_given)
		choose_nic_rate(&r);
	server_spec_set_cpu(r.spec);
	return r.spec;
}

void server_spec_free(struct server_spec *spec)
{
	if (spec)
		server_free(spec->inside);
	free(spec);
}
