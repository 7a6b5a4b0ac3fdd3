// SPDX-License-Identifier: GPL-2.0
/* htsim's connection matrices: a line for each flow, and triggers by which one starts another. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "load/load.h"
#include "load/tokens.h"

#define MAX_TRIGGERS MAX_FLOWS
#define MAX_SOURCES 3

struct trigger {
	uint32_t sources[MAX_SOURCES], source_count;
	uint8_t at_ack; /* a mask of the sources that fire it only when they are acknowledged */
	uint64_t needed; /* so many of them; 0 until its own line has come */
};

struct matrix {
	struct lab *lab;
	struct tokens tokens;
	uint32_t *hosts; /* nodes, by their numbers */
	uint64_t nodes, connections;
	struct trigger *triggers; /* by their ids */
	uint32_t *awaited; /* by flow: a trigger, or 0 */
	size_t awaited_count;
	bool has_priorities;
};

static int read_nodes(struct matrix *m)
{
	if (token_whole(&m->tokens, "Nodes", 2, MAX_NODES, &m->nodes))
		return -1;
	if (m->nodes > m->lab->host_count)
		return tokens_fail(
			&m->tokens,
			"it is for %" PRIu64
			" hosts, and the lab has %u; for ultra-ethernet, add --set hosts=%" PRIu64,
			m->nodes, m->lab->host_count, m->nodes);
	if (m->nodes < m->lab->host_count)
		lab_note(m->lab, "%.200s uses only the first %" PRIu64 " of the lab's %u hosts",
			 m->tokens.path, m->nodes, m->lab->host_count);
	return 0;
}

static int read_ends(struct matrix *m, const char *word, struct flow *flow)
{
	char *arrow, *end = NULL;
	unsigned long src = strtoul(word, &arrow, 10), dst = 0;

	if (arrow > word && !strncmp(arrow, "->", 2))
		dst = strtoul(arrow + 2, &end, 10);
	if (!end || end == arrow + 2 || *end)
		return tokens_fail(&m->tokens,
				   "\"%.64s\" is no keyword and no connection, such as 3->7", word);
	if (src >= m->nodes || dst >= m->nodes)
		return tokens_fail(&m->tokens, "%.64s names a host that Nodes has not counted",
				   word);
	flow->src = m->hosts[src];
	flow->dst = m->hosts[dst];
	return 0;
}

/* The flow that is being read fires it. */
static int add_source(struct matrix *m, const char *key, bool at_ack)
{
	struct trigger *trigger;
	uint64_t id;

	if (token_whole(&m->tokens, key, 1, MAX_TRIGGERS, &id))
		return -1;
	trigger = &m->triggers[id];
	if (trigger->source_count == MAX_SOURCES)
		return tokens_fail(&m->tokens,
				   "more flows fire trigger %" PRIu64 " than the limit of %d", id,
				   MAX_SOURCES);
	trigger->at_ack |= at_ack << trigger->source_count;
	trigger->sources[trigger->source_count++] = m->lab->flow_count;
	return 0;
}

/* Its start is in picoseconds. */
static int read_connection(struct matrix *m, const char *ends)
{
	struct tokens *tokens = &m->tokens;
	struct flow flow = { .line = tokens_line(tokens) };
	size_t line_at = tokens->line_at;
	uint64_t awaited = 0, unused;
	double start_ps = 0;
	int ret = read_ends(m, ends, &flow);

	while (!ret && tokens_line_goes_on(tokens, line_at)) {
		const char *key = token_word(tokens, "a keyword");

		m->has_priorities |= !strcmp(key, "prio");
		if (!strcmp(key, "size"))
			ret = token_whole(tokens, key, 1, MAX_FLOW_BYTES, &flow.bytes);
		else if (!strcmp(key, "start"))
			ret = token_real(tokens, key, 0, 1e3 * MAX_LAB_TIME_NS, &start_ps);
		else if (!strcmp(key, "trigger"))
			ret = token_whole(tokens, key, 1, MAX_TRIGGERS, &awaited);
		else if (!strcmp(key, "send_done_trigger") || !strcmp(key, "recv_done_trigger"))
			ret = add_source(m, key, *key == 's');
		else if (!strcmp(key, "id") || !strcmp(key, "prio"))
			ret = token_whole(tokens, key, 0, UINT32_MAX, &unused);
		else
			ret = tokens_fail(tokens, "a connection has no \"%.64s\"", key);
	}
	flow.start_ns = llround(start_ps / 1000);
	APPEND(m->awaited, m->awaited_count, (uint32_t)awaited);
	return ret ?: lab_add_flow(m->lab, &flow, tokens->err) ? tokens_blame(tokens) : 0;
}

static int read_trigger(struct matrix *m)
{
	struct tokens *tokens = &m->tokens;
	size_t line_at = tokens->line_at;
	uint64_t id = 0, needed = 1;
	int ret = 0;

	while (!ret && tokens_line_goes_on(tokens, line_at)) {
		const char *key = token_word(tokens, "a keyword");

		if (!strcmp(key, "id"))
			ret = token_whole(tokens, key, 1, MAX_TRIGGERS, &id);
		else if (!strcmp(key, "count"))
			ret = token_whole(tokens, key, 1, MAX_SOURCES, &needed);
		else if (strcmp(key, "oneshot") && strcmp(key, "barrier"))
			ret = tokens_fail(
				tokens, "a trigger is a oneshot or a barrier, not \"%.64s\"", key);
	}
	m->triggers[id].needed = needed;
	return ret ?: id ? 0 : tokens_fail(tokens, "a trigger needs an id");
}

static int read_line(struct matrix *m)
{
	struct tokens *tokens = &m->tokens;
	const char *word = token_word(tokens, "a line");
	uint64_t count;

	if (!strcmp(word, "Nodes"))
		return read_nodes(m);
	if (!strcmp(word, "Connections"))
		return token_whole(tokens, word, 0, MAX_FLOWS, &m->connections);
	if (!strcmp(word, "Triggers") || !strcmp(word, "Failures"))
		return token_whole(tokens, word, 0, MAX_TRIGGERS, &count);
	if (!strcmp(word, "trigger"))
		return read_trigger(m);
	if (!strcmp(word, "failure"))
		return tokens_fail(tokens,
				   "a matrix cannot fail a link here; give the lab a fault");
	return read_connection(m, word);
}

static int connect_triggers(struct matrix *m)
{
	for (size_t i = 0; i < m->awaited_count; i++) {
		const struct trigger *trigger = &m->triggers[m->awaited[i]];
		struct flow *flow = &m->lab->flows[i];

		if (!m->awaited[i])
			continue;
		if (!trigger->needed || trigger->source_count != trigger->needed)
			return fail(m->tokens.err,
				    "%.200s:%u: trigger %u is declared for %" PRIu64
				    " flows, but %u fire it",
				    m->tokens.path, flow->line, m->awaited[i], trigger->needed,
				    trigger->source_count);
		flow->first_wait = m->lab->wait_count;
		flow->wait_count = trigger->source_count;
		for (uint32_t k = 0; k < trigger->source_count; k++)
			APPEND(m->lab->waits, m->lab->wait_count,
			       (struct wait){ .flow = trigger->sources[k],
					      .aggregator = NONE,
					      .for_ack = trigger->at_ack & BIT(k) });
	}
	return 0;
}

static int read_matrix(struct matrix *m)
{
	while (m->tokens.at < m->tokens.lines.word_count)
		if (read_line(m))
			return -1;
	if (m->lab->flow_count != m->connections)
		return tokens_fail(&m->tokens, "Connections is %" PRIu64 ", but there are %zu",
				   m->connections, m->lab->flow_count);
	if (!m->connections)
		return fail(m->tokens.err, "%.200s has no connections", m->tokens.path);
	if (m->has_priorities) {
		lab_note(m->lab, "%.200s: prio is not honoured: a host's flows take turns",
			 m->tokens.path);
		lab_doubt_note(m->lab);
	}
	return connect_triggers(m);
}

int matrix_read(struct lab *lab, const char *path, struct error *err)
{
	struct matrix m = { lab, .hosts = checked(calloc(lab->host_count, sizeof(*m.hosts))),
			    .triggers = checked(calloc(MAX_TRIGGERS + 1, sizeof(*m.triggers))) };
	int ret;

	for_each_host(lab, node)
		m.hosts[lab->nodes[node].number] = node;
	ret = tokens_open(&m.tokens, path, err) ?: read_matrix(&m);
	tokens_close(&m.tokens);
	free(m.awaited);
	free(m.triggers);
	free(m.hosts);
	return ret;
}
