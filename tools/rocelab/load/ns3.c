// SPDX-License-Identifier: GPL-2.0
/*
 * The topology and the flows of the ns-3 RDMA simulator, and of its forks, which differ in the
 * first line of each. Like them, this stops after the counts.
 */

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "load/ns3.h"
#include "model/multihome.h"

/* The simulator's own, in seconds. */
#define DEFAULT_STOP 3.01

enum kind {
	HOST,
	SWITCH,
	NVSWITCH
};

struct reader {
	struct lab *lab;
	struct ns3_case ns3;
	struct tokens tokens;
	uint8_t *kinds; /* by the simulator's number */
	uint64_t stop_ns; /* 0 if there is none */
	size_t endless; /* flows that have been cut to the stop */
};

static int read_id(struct reader *r, const char *what, uint64_t *id)
{
	return token_whole(&r->tokens, what, 0, r->ns3.node_count - 1, id);
}

/* Node N is named nN, and a node comes into the lab with its first link. */
static int read_node(struct reader *r, uint32_t *node)
{
	uint64_t id;
	char *name;

	if (read_id(r, "a link's node", &id))
		return -1;
	if (r->ns3.node_of[id] == NONE) {
		name = formatted("n%u", (unsigned int)id);
		r->ns3.node_of[id] =
			lab_add_node(r->lab, name, r->kinds[id] == HOST, r->tokens.err);
		free(name);
	}
	*node = r->ns3.node_of[id];
	if (*node == NONE)
		return tokens_blame(&r->tokens);
	r->ns3.is_nvswitch[*node] = r->kinds[id] == NVSWITCH;
	return 0;
}

static int read_link(struct reader *r)
{
	struct tokens *tokens = &r->tokens;
	uint64_t bps, delay_ns;
	uint32_t a, b, link;
	double loss;

	if (read_node(r, &a) || read_node(r, &b) || token_rate(tokens, "a link's rate", &bps) ||
	    token_time(tokens, "a link's delay", &delay_ns) ||
	    token_real(tokens, "a link's error rate", 0, 1, &loss))
		return -1;
	link = lab_add_link(r->lab, a, b, tokens->err);
	if (link == NONE)
		return tokens_blame(tokens);

	r->lab->links[link].bps = bps;
	r->lab->links[link].delay_ns = delay_ns;
	r->lab->links[link].loss = lround(loss * ROCE_SHARE_ONE);
	return 0;
}

/*
 * NODES SWITCHES LINKS; ns3-datacenter has its ToRs before the links. SimAI has NODES, the GPUs of
 * a server, NVSWITCHES, SWITCHES, LINKS and the type of GPU.
 */
static int read_counts(struct reader *r, uint64_t *nvswitches, uint64_t *switches, uint64_t *links)
{
	struct tokens *tokens = &r->tokens;
	size_t words = tokens_on_line(tokens, false), next_words = tokens_on_line(tokens, true);
	bool simai = words == 6 && isalpha((unsigned char)*tokens->lines.words[5]);
	uint64_t *nodes = &r->ns3.node_count, unused;

	if (token_whole(tokens, "the number of nodes", 2, r->lab->meta->max_nodes, nodes) ||
	    (simai && (token_whole(tokens, "the GPUs of a server", 0, *nodes, &unused) ||
		       token_whole(tokens, "the number of NVSwitches", 0, *nodes, nvswitches))) ||
	    token_whole(tokens, "the number of switches", 0, *nodes, switches))
		return -1;
	/* Otherwise the fourth word is the first switch. */
	if (words == 4 && next_words == *switches &&
	    token_whole(tokens, "the number of ToRs", 0, *switches, &unused))
		return -1;
	return -(token_whole(tokens, "the number of links", 1, r->lab->meta->max_switch_ports,
			     links) ||
		 (simai && !token_word(tokens, "the type of GPU")));
}

static int read_topology(struct reader *r)
{
	uint64_t nvswitches = 0, switches, links, id;
	struct tokens *tokens = &r->tokens;

	if (read_counts(r, &nvswitches, &switches, &links))
		return -1;

	r->kinds = checked(calloc(r->ns3.node_count, sizeof(*r->kinds)));
	r->ns3.is_nvswitch = checked(calloc(r->ns3.node_count, sizeof(*r->ns3.is_nvswitch)));
	r->ns3.node_of = checked(calloc(r->ns3.node_count, sizeof(*r->ns3.node_of)));
	for (size_t i = 0; i < r->ns3.node_count; i++)
		r->ns3.node_of[i] = NONE;

	for (size_t i = 0; i < nvswitches + switches; i++) {
		if (read_id(r, "a switch's number", &id))
			return -1;
		r->kinds[id] = i < nvswitches ? NVSWITCH : SWITCH;
	}
	while (links--)
		if (read_link(r))
			return -1;
	return r->lab->host_count < 2 ? tokens_fail(tokens, "fewer than two hosts have a link") : 0;
}

static int read_host(struct reader *r, const char *what, uint32_t *node)
{
	uint64_t id;

	if (read_id(r, what, &id))
		return -1;
	*node = r->ns3.node_of[id];
	if (*node == NONE)
		return tokens_fail(&r->tokens, "node %u has no link, so it is unreachable",
				   (unsigned int)id);
	return 0;
}

/* A flow that is too large to end is meant to run to the stop. It gets a little more than that. */
static int cut_to_stop(struct reader *r, struct flow *flow)
{
	uint64_t stop_ns = r->stop_ns ?: (uint64_t)llround(DEFAULT_STOP * 1e9), bps = 0;
	double bytes;

	if (flow->bytes <= MAX_FLOW_BYTES)
		return 0;
	for_each_port_of(r->lab, flow->src, port)
		bps = MAX(bps, lab_link_of(r->lab, port)->bps);
	bytes = (double)(stop_ns - MIN(stop_ns, flow->start_ns)) * (double)bps / 8e9 + 1;
	if (bytes > MAX_FLOW_BYTES || (!r->stop_ns && r->ns3.value[STOP] > 0))
		return tokens_fail(
			&r->tokens,
			"this flow could send more than the limit of 64gb before the stop; add --set stop=TIME");
	flow->bytes = (uint64_t)bytes;
	r->stop_ns = stop_ns;
	r->endless++;
	return 0;
}

/* ConWeave's have no port. */
static int read_flows(struct reader *r)
{
	struct tokens *tokens = &r->tokens;
	uint64_t count, priority, dport = 0;
	bool has_ports;
	struct flow flow = {};
	double start;

	if (token_whole(tokens, "the number of flows", 0, MAX_FLOWS, &count))
		return -1;
	has_ports = tokens_on_line(tokens, false) != 5;
	while (count--) {
		if (read_host(r, "a flow's source", &flow.src) ||
		    read_host(r, "a flow's destination", &flow.dst) ||
		    token_whole(tokens, "a flow's priority", 0, ROCE_QUEUES - 1, &priority) ||
		    (has_ports && token_whole(tokens, "a flow's port", 0, UINT16_MAX, &dport)) ||
		    token_whole(tokens, "a flow's size", 1, INT64_MAX, &flow.bytes) ||
		    token_real(tokens, "a flow's start", 0, 3600, &start))
			return -1;
		flow.dscp = NS3_DSCP(priority);
		flow.dport = dport;
		flow.start_ns = llround(start * 1e9);
		flow.line = tokens_line(tokens);
		if (cut_to_stop(r, &flow))
			return -1;
		if (lab_add_flow(r->lab, &flow, tokens->err))
			return tokens_blame(tokens);
	}
	r->lab->options.stop_ns = r->stop_ns;
	if (r->endless)
		lab_note(r->lab, "%zu flow%s of over 64gb will run until the stop, at %s",
			 r->endless, plural(r->endless), unit_exact(UNIT_TIME, r->stop_ns).text);
	return 0;
}

static int read_file(struct reader *r, const char *path, int (*read)(struct reader *r),
		     struct error *err)
{
	int ret = tokens_open(&r->tokens, path, err) ?: read(r);

	tokens_close(&r->tokens);
	return ret;
}

/* The flows depend on these two, so --set is heard early. A stop past an hour is never reached. */
static int set_seed_and_stop(struct reader *r, struct overrides *overrides, struct error *err)
{
	struct lab_options *options = &r->lab->options;
	double stop_ns = r->ns3.value[STOP] * 1e9;

	options->seed = (uint64_t)r->ns3.value[SEED];
	options->stop_ns = stop_ns > MAX_LAB_TIME_NS ? 0 : (uint64_t)llround(stop_ns);
	for (const char *const *key = KEYS("seed", "stop"); *key; key++) {
		const char *text = override_take(overrides, *key);

		overrides->to_blame = text && lab_options_set(options, *key, text, err);
		if (overrides->to_blame)
			return fail_in(err, "--set %s", *key);
	}
	r->stop_ns = options->stop_ns;
	return 0;
}

static int override(struct lab *lab, struct overrides *overrides, struct error *err)
{
	if (lab_options_override(lab, overrides, err))
		return -1;

	/* What --set gives is for every link. */
	for (struct lab_link *link = lab->links; link < lab->links + lab->link_count; link++) {
		struct lab_options options = lab->options;

		options.rate = override_take(overrides, "rate") ? options.rate : link->bps;
		options.delay_ns =
			override_take(overrides, "delay") ? options.delay_ns : link->delay_ns;
		options.loss = override_take(overrides, "loss") ? options.loss : link->loss;
		link_set_options(link, &options);
	}
	return 0;
}

int ns3_read(struct lab *lab, const char *const *paths, struct overrides *overrides,
	     struct error *err)
{
	struct reader r = { lab, { lab, .path = paths[2] } };
	bool failed;

	lab->meta->from_ns3 = true;
	lab->meta->path = formatted("%s", paths[1]);
	lab->meta->description = formatted("The ns-3 case of %s and %s.", paths[0], paths[1]);
	failed = read_file(&r, paths[0], read_topology, err) || ns3_read_config(&r.ns3, err) ||
		 set_seed_and_stop(&r, overrides, err) ||
		 read_file(&r, paths[1], read_flows, err) || multihome_split(lab, err) ||
		 ns3_set_options(&r.ns3, err) || override(lab, overrides, err);
	free(r.ns3.node_of);
	free(r.ns3.is_nvswitch);
	free(r.kinds);
	return -failed;
}
