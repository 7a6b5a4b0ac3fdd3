// SPDX-License-Identifier: GPL-2.0
/* The configuration file of the ns-3 RDMA simulator, and of its forks. */

#include <fnmatch.h>
#include <string.h>

#include "load/ns3.h"

#define MAX_UNKNOWN_KEYS 64

/* The defaults are the simulator's. Where it has none that works, they are the paper's. */
static const struct {
	const char *name;
	double preset, low, high; /* a high of 0 is a rate */
} numbers[NUMBERS] = {
	[QCN] = { "ENABLE_QCN", 1, 0, 1 },
	[DYNAMIC] = { "USE_DYNAMIC_PFC_THRESHOLD", 1, 0, 1 },
	[PAYLOAD] = { "PACKET_PAYLOAD_SIZE", 1000, 64, 9000 },
	[STOP] = { "SIMULATOR_STOP_TIME", 0, 1e-9, 1e300 },
	[CC] = { "CC_MODE", 1, 0, 255 },
	[ALPHA_PERIOD] = { "ALPHA_RESUME_INTERVAL", 55, 0.001, 1e6 },
	[CUT_INTERVAL] = { "RATE_DECREASE_INTERVAL", 4, 0.001, 1e6 },
	[CLAMP] = { "CLAMP_TARGET_RATE", 0, 0, 1 },
	[TIMER] = { "RP_TIMER", 55, 0.001, 1e6 },
	[GAIN] = { "EWMA_GAIN", 1.0 / 256, 0, 1 },
	[STEPS] = { "FAST_RECOVERY_TIMES", 5, 0, 64 },
	[AI] = { "RATE_AI", 40e6 },
	[HAI] = { "RATE_HAI", 200e6 },
	[FLOOR] = { "MIN_RATE", 100e6 },
	[LOSS] = { "ERROR_RATE_PER_LINK", 0, 0, 1 },
	[ACK_INTERVAL] = { "L2_ACK_INTERVAL", 1, 0, 1e6 },
	[TO_ZERO] = { "L2_BACK_TO_ZERO", 0, 0, 1 },
	[WINDOW] = { "HAS_WIN", 1, 0, 1 },
	[GLOBAL_WINDOW] = { "GLOBAL_T", 1, 0, 1 },
	[VARIABLE_WINDOW] = { "VAR_WIN", 0, 0, 1 },
	[RATE_BOUND] = { "RATE_BOUND", 1, 0, 1 },
	[ACK_FIRST] = { "ACK_HIGH_PRIO", 0, 0, 1 },
	[BUFFER] = { "BUFFER_SIZE", 16, 1, 1024 },
	[TRACE] = { "ENABLE_TRACE", 0, 0, 1 },
	[PAUSE_TIME] = { "PAUSE_TIME", 0, 0, 1e9 },
	[DCTCP_AI] = { "DCTCP_RATE_AI", 1e9 },
	[FAST_REACT] = { "FAST_REACT", 1, 0, 1 },
	[TARGET] = { "U_TARGET", 0.95, 0.001, 1 },
	[STAGES] = { "MI_THRESH", 5, 0, 64 },
	[MULTI_RATE] = { "MULTI_RATE", 1, 0, 1 },
	[SAMPLED_FEEDBACK] = { "SAMPLE_FEEDBACK", 0, 0, 1 },
	[PFC] = { "ENABLE_PFC", 1, 0, 1 },
	[IRN] = { "ENABLE_IRN", 0, 0, 1 },
	[BALANCER] = { "LB_MODE", 0, 0, 255 },
	[SEED] = { "RANDOM_SEED", 1, 0, UINT32_MAX },
};

/*
 * Each has one word. They are of what is written or of how the flows were made, or the command
 * line says it, or they belong to something that is refused or named by itself.
 */
static const char *const idle_keys[] = { "*_FILE",     "*MON_*",	"SW_MONITORING_INTERVAL",
					 "FLOWGEN_*",  "LOAD",		"DATA_RATE",
					 "LINK_DELAY", "L2_CHUNK_SIZE", "INT_MULTI",
					 "PINT_*",     "CONWEAVE_*" };

const char *const ns3_map_names[MAPS] = { "KMIN_MAP", "KMAX_MAP", "PMAX_MAP" };

static int read_number(struct ns3_case *c, enum ns3_key key)
{
	struct tokens *tokens = &c->tokens;
	uint64_t bps;
	size_t mode;

	c->is_conweave |= key == BALANCER;
	if (!numbers[key].high) {
		if (token_rate(tokens, numbers[key].name, &bps))
			return -1;
		c->value[key] = (double)bps;
		return 0;
	}
	if (token_real(tokens, numbers[key].name, numbers[key].low, numbers[key].high,
		       &c->value[key]))
		return -1;

	mode = (size_t)c->value[CC];
	if (key == CC && mode > MODE_DCQCN && mode != MODE_HPCC && mode != MODE_TIMELY &&
	    mode != MODE_DCTCP)
		return tokens_fail(
			tokens,
			"CC_MODE %zu is %s, which rocelab lacks; it has 0 (none), 1 (DCQCN), 3 (HPCC), 7 (TIMELY) and 8 (DCTCP)",
			mode, mode == MODE_PINT ? "HPCC-PINT" : "a congestion control");
	return 0;
}

static int read_map(struct ns3_case *c, unsigned int map)
{
	struct tokens *tokens = &c->tokens;

	c->maps[map].line = tokens_line(tokens);
	if (token_whole(tokens, "the map's length", 0, NS3_MAX_MAP, &c->maps[map].count))
		return -1;
	for (size_t i = 0; i < c->maps[map].count; i++)
		if (token_rate(tokens, "a rate in the map", &c->maps[map].bps[i]) ||
		    token_real(tokens, "a value in the map", 0, map == PMAX ? 1 : 4e9,
			       &c->maps[map].value[i]))
			return -1;
	return 0;
}

/* Its time counts from 2 s, in microseconds. */
static int read_link_down(struct ns3_case *c)
{
	struct tokens *tokens = &c->tokens;
	struct fault fault = { FAULT_DOWN };
	uint64_t time_us, a, b;

	if (token_whole(tokens, "LINK_DOWN's time", 0, 1000000000, &time_us) ||
	    token_whole(tokens, "LINK_DOWN's node", 0, UINT32_MAX, &a) ||
	    token_whole(tokens, "LINK_DOWN's node", 0, UINT32_MAX, &b))
		return -1;
	if (!time_us)
		return 0;

	fault.at_ns = 2 * SECOND_NS + time_us * 1000;
	fault.node = a < c->node_count ? c->node_of[a] : NONE;
	fault.other = b < c->node_count ? c->node_of[b] : NONE;
	if (fault.node == NONE || fault.other == NONE ||
	    lab_first_port(c->lab, fault.node, fault.other) == NONE)
		return tokens_fail(tokens, "LINK_DOWN names no link");
	if (c->lab->fault_count == MAX_FAULTS)
		return tokens_fail(tokens, "there are more faults than the limit of %d",
				   MAX_FAULTS);
	APPEND(c->lab->faults, c->lab->fault_count, fault);
	return 0;
}

/* The simulator passes over words that it does not know. Here what looks like a key is named. */
static int read_key(struct ns3_case *c, const char *word)
{
	struct tokens *tokens = &c->tokens;

	for (enum ns3_key key = 0; key < NUMBERS; key++)
		if (!strcmp(word, numbers[key].name))
			return read_number(c, key);
	for (unsigned int map = 0; map < MAPS; map++)
		if (!strcmp(word, ns3_map_names[map]))
			return read_map(c, map);
	if (!strcmp(word, "LINK_DOWN"))
		return read_link_down(c);
	for (size_t i = 0; i < ARRAY_SIZE(idle_keys); i++)
		if (!fnmatch(idle_keys[i], word, 0))
			return token_word(tokens, word) ? 0 : -1;

	if (strchr(word, '_') &&
	    tokens->lines.lines[tokens->line_at].first_word + 1 == tokens->at &&
	    c->lab->meta->note_count < MAX_UNKNOWN_KEYS) {
		lab_note(c->lab,
			 "%.200s:%u: %.64s is no setting that is known, and is not honoured",
			 c->path, tokens_line(tokens), word);
		lab_doubt_note(c->lab);
	}
	return 0;
}

static int read_file(struct ns3_case *c, struct error *err)
{
	struct tokens *tokens = &c->tokens;
	int ret = tokens_open(tokens, c->path, err);

	if (!ret && !tokens->lines.word_count)
		lab_note(c->lab, "%.200s is empty, so every setting has its default", c->path);
	while (!ret && tokens->at < tokens->lines.word_count)
		ret = read_key(c, token_word(tokens, "a key"));
	tokens_close(tokens);
	return ret;
}

void ns3_not_honoured(const struct ns3_case *c, enum ns3_key key, bool matters, const char *instead)
{
	lab_note(c->lab, "%s %g is not honoured: %s", numbers[key].name, c->value[key], instead);
	if (matters)
		lab_doubt_note(c->lab);
}

static void name_what_is_not_honoured(const struct ns3_case *c)
{
	const double *value = c->value;
	const bool hpcc = value[CC] == MODE_HPCC;
	const struct {
		unsigned int applies;
		enum ns3_key key;
		bool matters;
		const char *instead;
	} cases[] = {
		{ !value[DYNAMIC], DYNAMIC, false,
		  "the threshold is dynamic, as the simulator's is whatever this says" },
		{ value[TRACE] != 0, TRACE, false,
		  "there is no trace file; --pcap captures packets" },
		{ value[PAUSE_TIME] != 0, PAUSE_TIME, false, "a pause lasts until its resume" },
		{ value[TO_ZERO] != 0, TO_ZERO, true,
		  "a sender goes back to the first missing packet" },
		{ !value[ACK_INTERVAL], ACK_INTERVAL, true, "each packet is acknowledged" },
		{ !value[RATE_BOUND], RATE_BOUND, true, "a flow is paced at its rate" },
		{ hpcc && value[MULTI_RATE], MULTI_RATE, true, "a flow has one rate for all hops" },
		{ hpcc && value[SAMPLED_FEEDBACK], SAMPLED_FEEDBACK, true,
		  "every hop's record is used" },
		{ value[BALANCER] != 0, BALANCER, true, "each flow keeps to one path, by ECMP" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (cases[i].applies)
			ns3_not_honoured(c, cases[i].key, cases[i].matters, cases[i].instead);
}

int ns3_read_config(struct ns3_case *c, struct error *err)
{
	for (enum ns3_key key = 0; key < NUMBERS; key++)
		c->value[key] = numbers[key].preset;
	/* With no file there is nothing to say that a window is wanted. */
	c->value[WINDOW] = !!c->path;
	if (c->path && read_file(c, err))
		return -1;
	name_what_is_not_honoured(c);
	return 0;
}
