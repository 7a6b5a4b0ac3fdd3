// SPDX-License-Identifier: GPL-2.0
/* The topologies that a lab file can call for. */

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "load/server/server.h"

/* After a failure the rest does nothing, so a generator need not look after each step. */
struct builder {
	struct document *doc;
	struct lab *lab;
	item *topology;
	bool failed;
};

static uint64_t number(struct builder *b, const char *key, enum unit unit, uint64_t low,
		       uint64_t high, uint64_t otherwise)
{
	uint64_t value = otherwise;

	b->failed = b->failed || item_number(b->doc, b->topology, key, unit, low, high, &value);
	return b->failed ? otherwise : value;
}

static uint32_t count(struct builder *b, const char *key, uint32_t otherwise)
{
	return number(b, key, UNIT_NUMBER, 1, b->lab->meta->max_nodes, otherwise);
}

static uint64_t rate(struct builder *b, const char *key, uint64_t otherwise)
{
	return number(b, key, UNIT_RATE, 1000, MAX_BPS, otherwise);
}

static void require(struct builder *b, bool condition, const char *message)
{
	if (!condition && !b->failed)
		b->failed = item_fail(b->doc, b->topology, "%s", message);
}

/* "3:1", "3" or "1.5:1". */
static double oversubscription(struct builder *b)
{
	item *node = item_get(b->doc, b->topology, "oversubscription");
	const char *text = node && !b->failed ? item_text(b->doc, node, "oversubscription") : "1";
	double ratio;
	char *end;

	b->failed |= !text;
	ratio = strtod(text ?: "1", &end);
	if (*end == ':')
		ratio /= strtod(end + 1, &end);
	if (*end || !(ratio >= 0.125 && ratio <= MAX_NODES)) {
		b->failed = item_fail(b->doc, node ?: b->topology,
				      "\"%.64s\" is not an oversubscription, such as 3:1", text);
		return 1;
	}
	return ratio;
}

static void take_keys(struct builder *b, const char *what, const char *const *keys)
{
	b->failed = item_check_keys(b->doc, b->topology, what, keys, false);
}

static PRINTF_LIKE(3) uint32_t node(struct builder *b, uint8_t tier, const char *format, ...)
{
	char name[32];
	uint32_t index;
	va_list args;

	va_start(args, format);
	vsnprintf(name, sizeof(name), format, args);
	va_end(args);

	index = b->failed ? NONE : lab_add_node(b->lab, name, !tier, b->doc->err);
	if (index != NONE)
		b->lab->nodes[index].tier = tier;
	else if (!b->failed)
		b->failed = item_blame(b->doc, b->topology);
	return index;
}

/* Return the first of them. */
static uint32_t nodes(struct builder *b, uint8_t tier, const char *stem, uint64_t how_many)
{
	uint32_t first = b->lab->node_count;

	for (uint32_t i = 0; i < how_many && !b->failed; i++)
		node(b, tier, "%s%u", stem, i);
	return first;
}

static struct lab_link *join(struct builder *b, uint32_t from, uint32_t to, uint64_t bps)
{
	static struct lab_link nothing;
	uint32_t index = b->failed ? NONE : lab_add_link(b->lab, from, to, b->doc->err);

	if (index == NONE) {
		b->failed = b->failed || item_blame(b->doc, b->topology);
		return &nothing;
	}
	b->lab->links[index].bps = bps;
	return &b->lab->links[index];
}

/*
 * Give @lower so much bandwidth up, shared alike among @uppers switches from @first on:
 * as links of @bps, or where less than one is left for each, as one slower link.
 */
static void uplinks(struct builder *b, uint32_t lower, uint32_t first, uint32_t uppers,
		    double total_bps, uint64_t bps)
{
	double each = total_bps / uppers;
	uint64_t links = MAX((uint64_t)(each / (double)bps + 0.5), 1);

	require(b, each / (double)links >= 1000, "an uplink would be slower than 1kbit");
	for (uint64_t i = 0; i < uppers * links && !b->failed; i++)
		join(b, lower, first + i / links, (uint64_t)(each / (double)links + 0.5));
}

static void single_switch(struct builder *b)
{
	uint32_t hosts, first, center;

	take_keys(b, "a switch", KEYS("kind", "hosts"));
	hosts = count(b, "hosts", 4);
	first = nodes(b, 0, "h", hosts);
	center = node(b, 1, "s0");
	for (uint32_t i = 0; i < hosts; i++)
		join(b, first + i, center, b->lab->options.rate);
}

struct clos {
	uint32_t pods, leaves, hosts, spines, cores; /* in all, a pod, a leaf, a pod, and all */
	uint64_t up_bps;
	double leaf_bps; /* up from each */
};

/* Spine N of each pod goes to the Nth group of cores. */
static void add_clos(struct builder *b, const struct clos *c)
{
	uint32_t first_host = nodes(b, 0, "h", (uint64_t)c->pods * c->leaves * c->hosts);
	uint32_t first_leaf = nodes(b, 1, "leaf", (uint64_t)c->pods * c->leaves);
	uint32_t first_spine = nodes(b, 2, "spine", (uint64_t)c->pods * c->spines);
	uint32_t first_core = nodes(b, 3, "core", c->cores), group = c->cores / c->spines;

	for (uint32_t i = 0; !b->failed && i < c->pods * c->leaves * c->hosts; i++)
		join(b, first_host + i, first_leaf + i / c->hosts, b->lab->options.rate);
	for (uint32_t i = 0; !b->failed && i < c->pods * c->leaves; i++)
		uplinks(b, first_leaf + i, first_spine + i / c->leaves * c->spines, c->spines,
			c->leaf_bps, c->up_bps);
	for (uint32_t i = 0; !b->failed && group && i < c->pods * c->spines; i++)
		uplinks(b, first_spine + i, first_core + i % c->spines * group, group,
			c->leaf_bps * c->leaves / c->spines, c->up_bps);
	b->lab->up_then_down = true;
}

/* The oversubscription is at the leaves. */
static void clos(struct builder *b)
{
	uint64_t bps = b->lab->options.rate;
	uint32_t tiers;
	struct clos c;

	take_keys(b, "a clos",
		  KEYS("kind", "tiers", "pods", "leaves", "hosts-per-leaf", "spines", "cores",
		       "oversubscription", "uplink-rate"));
	tiers = number(b, "tiers", UNIT_NUMBER, 2, 3, 2);
	c.pods = count(b, "pods", tiers - 1);
	c.leaves = count(b, "leaves", 2);
	c.hosts = count(b, "hosts-per-leaf", 4);
	c.spines = count(b, "spines", 2);
	c.cores = count(b, "cores", c.spines * (tiers - 2));
	c.up_bps = rate(b, "uplink-rate", bps);
	c.leaf_bps = (double)c.hosts * (double)bps / oversubscription(b);
	require(b, tiers == 3 || (c.pods == 1 && !c.cores), "pods and cores need \"tiers: 3\"");
	require(b, c.cores % c.spines == 0, "the cores must be a multiple of a pod's spines");
	add_clos(b, &c);
}

/* Each switch has K ports. Three tiers hold K^3 / 4 hosts, and two hold K^2 / 2. */
static void fat_tree(struct builder *b)
{
	uint64_t bps = b->lab->options.rate;
	uint32_t hosts, half;
	struct clos c;

	take_keys(b, "a fat-tree", KEYS("kind", "hosts"));
	hosts = count(b, "hosts", 16);
	half = (uint32_t)lround(cbrt(hosts / 2.0));
	c = (struct clos){ 2 * half, half, half, half, half * half };
	if (2 * half * half * half != hosts) {
		half = (uint32_t)lround(sqrt(hosts / 2.0));
		c = (struct clos){ 1, 2 * half, half, half };
	}
	c.up_bps = bps;
	c.leaf_bps = (double)half * (double)bps;
	require(b, c.pods * c.leaves * c.hosts == hosts,
		"a fat-tree has 2 N^3 hosts, such as 16, 128 or 1024, or with two tiers 2 N^2");
	if (!b->failed)
		add_clos(b, &c);
}

enum {
	GPU,
	INSIDE_GPU,
	NIC_OR_DOMAIN,
	LEAF
};

struct rails {
	uint32_t servers, gpus, gpus_per_nic, stripes, planes; /* servers of all stripes */
	uint64_t domain_bps, domain_delay_ns; /* 0 for no domain switch */
	uint32_t first_leaf;
	uint8_t leaf_tier;
	struct server_spec *spec; /* of "server", or NULL */
};

static uint32_t inner_node(struct builder *b, uint8_t tier, const char *stem, uint32_t server,
			   uint32_t index)
{
	uint32_t inner = node(b, tier, "s%u%s%u", server, stem, index);

	if (inner != NONE)
		b->lab->nodes[inner].is_inner = true;
	return inner;
}

/* A host has one link. So a GPU with more is a host behind a switch of its own. */
static uint32_t add_gpu(struct builder *b, const struct rails *r, uint32_t server, uint32_t index,
			uint32_t domain)
{
	uint64_t bps = MAX(b->lab->options.rate * r->planes, r->domain_bps);
	uint32_t gpu = node(b, GPU, "s%ug%u", server, index), inside;

	/* The GPUs of a rail have neighbouring addresses, which keeps routing tables short. */
	if (gpu != NONE) {
		b->lab->nodes[gpu].number = index * r->servers + server;
		b->lab->nodes[gpu].server = server;
	}
	if (!r->domain_bps && (r->planes == 1 || r->gpus_per_nic > 1))
		return gpu;

	inside = inner_node(b, INSIDE_GPU, "x", server, index);
	join(b, gpu, inside, bps)->delay_ns = 0;
	if (r->domain_bps)
		join(b, inside, domain, r->domain_bps)->delay_ns = r->domain_delay_ns;
	return inside;
}

static void add_server(struct builder *b, const struct rails *r, uint32_t server)
{
	uint32_t domain = r->domain_bps ? node(b, NIC_OR_DOMAIN, "dom%u", server) : NONE;
	uint32_t nics = r->gpus / r->gpus_per_nic, stripe = server / (r->servers / r->stripes);

	if (domain != NONE)
		b->lab->nodes[domain].is_domain = true;
	for (uint32_t rail = 0; rail < nics && !b->failed; rail++) {
		uint32_t nic = r->gpus_per_nic > 1 ?
				       inner_node(b, NIC_OR_DOMAIN, "n", server, rail) :
				       NONE;

		for (uint32_t i = 0; i < r->gpus_per_nic; i++) {
			uint32_t gpu = add_gpu(b, r, server, rail * r->gpus_per_nic + i, domain);

			if (r->gpus_per_nic > 1)
				join(b, gpu, nic, b->lab->options.rate * r->planes)->delay_ns = 0;
			else
				nic = gpu;
		}
		for (uint32_t plane = 0; plane < r->planes; plane++)
			join(b, nic, r->first_leaf + (stripe * nics + rail) * r->planes + plane,
			     b->lab->options.rate);
	}
}

static void read_plain_servers(struct builder *b, struct rails *r)
{
	item *domain = item_get(b->doc, b->topology, "domain-rate");
	const char *text = domain && !b->failed ? item_text(b->doc, domain, "domain-rate") : "";

	b->failed |= !text;
	r->gpus = count(b, "gpus", 8);
	r->gpus_per_nic = count(b, "gpus-per-nic", 1);
	if (text && strcasecmp(text, "off"))
		r->domain_bps = rate(b, "domain-rate", MIN(9 * b->lab->options.rate, MAX_BPS));
	require(b, r->gpus % r->gpus_per_nic == 0, "gpus must be a multiple of gpus-per-nic");
	for (const char *const *key = KEYS(SERVER_KEYS); *key && !b->failed; key++)
		if (item_get(b->doc, b->topology, *key))
			b->failed = item_fail(b->doc, b->topology, "%s needs a \"server\"", *key);
}

static struct rails read_rails(struct builder *b)
{
	struct rails r = { .stripes = count(b, "stripes", 1),
			   .gpus_per_nic = 1,
			   .leaf_tier = LEAF };

	r.servers = count(b, "servers", 4);
	r.planes = number(b, "rails-per-nic", UNIT_NUMBER, 1, 2, 1);
	r.domain_delay_ns =
		number(b, "domain-delay", UNIT_TIME, 0, SECOND_NS, b->lab->options.delay_ns / 4);
	require(b, r.servers % r.stripes == 0, "the servers must be a multiple of the stripes");

	if (b->failed || !item_get(b->doc, b->topology, "server")) {
		read_plain_servers(b, &r);
		return r;
	}
	require(b, r.planes == 1, "with \"server\", a NIC has one rail");
	r.spec =
		b->failed ? NULL : server_spec_read(b->doc, b->lab, b->topology, r.domain_delay_ns);
	r.leaf_tier = SERVER_TIERS;
	b->failed = !r.spec;
	return r;
}

static uint32_t add_rails(struct builder *b, struct rails *r)
{
	uint32_t nics = r->spec ? r->spec->nic_count : r->gpus / r->gpus_per_nic;
	uint64_t leaves = (uint64_t)r->stripes * nics * r->planes;

	r->first_leaf = nodes(b, r->leaf_tier, "leaf", leaves);
	if (r->spec && !b->failed &&
	    servers_build(b->lab, r->spec, r->servers, r->servers / r->stripes, r->first_leaf,
			  b->doc->err))
		b->failed = item_blame(b->doc, b->topology);
	for (uint32_t server = 0; !r->spec && server < r->servers && !b->failed; server++)
		add_server(b, r, server);
	server_spec_free(r->spec);
	return leaves;
}

#define RAIL_KEYS \
	"kind", "servers", "gpus", "gpus-per-nic", "rails-per-nic", "domain-rate", "domain-delay", \
		"server", SERVER_KEYS

static void rail_optimised(struct builder *b)
{
	uint32_t spines, first_spine, leaves, per_stripe;
	uint64_t up_bps;
	struct rails r;
	double ratio;

	take_keys(b, "a rail",
		  KEYS(RAIL_KEYS, "stripes", "spines", "oversubscription", "uplink-rate"));
	r = read_rails(b);
	spines = count(b, "spines", 2);
	up_bps = rate(b, "uplink-rate", b->lab->options.rate);
	ratio = oversubscription(b);
	per_stripe = r.servers / r.stripes;

	leaves = add_rails(b, &r);
	first_spine = nodes(b, r.leaf_tier + 1, "spine", spines);
	for (uint32_t i = 0; i < leaves && !b->failed; i++)
		uplinks(b, r.first_leaf + i, first_spine, spines,
			(double)per_stripe * (double)b->lab->options.rate / ratio, up_bps);
	b->lab->up_then_down = true;
}

/* Between rails, a packet crosses a domain and one rail, in either order. */
static void rail_only(struct builder *b)
{
	struct rails r;

	take_keys(b, "a rail-only", KEYS(RAIL_KEYS));
	r = read_rails(b);
	add_rails(b, &r);
}

int generate_topology(struct document *doc, struct lab *lab, item *topology)
{
	static const struct {
		const char *kind;
		void (*build)(struct builder *b);
	} generators[] = { { "switch", single_switch },
			   { "clos", clos },
			   { "fat-tree", fat_tree },
			   { "rail", rail_optimised },
			   { "rail-only", rail_only } };
	struct builder b = { doc, lab, topology };
	struct suggestion suggestion = {};
	item *kind;

	if (!topology)
		return 0;
	kind = item_check_keys(doc, topology, "topology", NULL, false) ?
		       NULL :
		       item_need(doc, topology, "kind");
	suggestion.word = kind ? item_text(doc, kind, "kind") : NULL;
	if (!suggestion.word)
		return -1;

	for (size_t i = 0; i < ARRAY_SIZE(generators); i++) {
		suggestion_offer(&suggestion, generators[i].kind);
		if (!strcasecmp(suggestion.word, generators[i].kind)) {
			generators[i].build(&b);
			return -b.failed;
		}
	}
	suggestion_fail(&suggestion, "kind", "there are switch, clos, fat-tree, rail and rail-only",
			doc->err);
	return item_blame(doc, kind);
}
