// SPDX-License-Identifier: GPL-2.0
/*
 * The workload files of SimAI and AICB: a policy with its keys, the number of rows, and the rows.
 * A row has a name, a field that is not used, three passes of a time, a collective and a size each,
 * and the time to update its weights.
 */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "load/jobs/jobs.h"
#include "load/tokens.h"

#define ROW_FIELDS 12

struct reader {
	struct workload *workload;
	struct tokens tokens;
	size_t line, end_line;
	size_t broadcasts;
};

/* Go to a line, and return how many words it has. */
static size_t seek_line(struct reader *r, size_t line)
{
	r->tokens.line_at = r->line = line;
	r->tokens.at = r->tokens.lines.lines[line].first_word;
	return r->tokens.lines.lines[line].word_count;
}

static int read_value(struct reader *r, const char *key, uint64_t low, uint64_t high,
		      uint64_t *value)
{
	if (!tokens_line_goes_on(&r->tokens, r->line))
		return tokens_fail(&r->tokens, "%.64s has no value", key);
	return token_whole(&r->tokens, key, low, high, value);
}

/* A count, and so many rows. */
static int read_marks(struct reader *r, const char *key, bool are_checkpoints)
{
	uint64_t count, index;

	if (read_value(r, key, 0, MAX_ROWS, &count))
		return -1;
	while (count--) {
		if (read_value(r, key, 0, r->workload->count - 1, &index))
			return -1;
		*(are_checkpoints ? &r->workload->rows[index].is_checkpoint :
				    &r->workload->rows[index].recomputes) = true;
	}
	return 0;
}

static bool is_key(const char *word, const char *key)
{
	return !strncmp(word, key, strlen(key)) && !word[strlen(key) + (word[strlen(key)] == ':')];
}

/* The rows have the micro-batches and the virtual stages written out, so those numbers add nothing. */
static int read_key(struct reader *r)
{
	const char *word = token_word(&r->tokens, "a key");
	struct workload *workload = r->workload;
	double unused;

	if (is_key(word, "model_parallel_NPU_group"))
		return read_value(r, word, 1, MAX_NODES, &workload->tensor);
	if (is_key(word, "ep"))
		return read_value(r, word, 1, MAX_NODES, &workload->expert);
	if (is_key(word, "pp"))
		return read_value(r, word, 1, MAX_NODES, &workload->pipeline);
	if (is_key(word, "all_gpus"))
		return read_value(r, word, 1, UINT32_MAX, &workload->gpus);
	if (is_key(word, "checkpoints") || is_key(word, "checkpoint_initiates"))
		return read_marks(r, word, is_key(word, "checkpoints"));
	if (!is_key(word, "vpp") && !is_key(word, "ga") && !is_key(word, "pp_comm"))
		return tokens_fail(&r->tokens, "the first line has no key \"%.64s\"", word);
	if (!tokens_line_goes_on(&r->tokens, r->line))
		return tokens_fail(&r->tokens, "%.64s has no value", word);
	return token_real(&r->tokens, word, 0, 1e18, &unused);
}

/* With no ending, the group stays as it is. */
static int read_collective(struct reader *r, struct pass *pass, bool *sends)
{
	static const char *const names[] = { [ALL_REDUCE] = "ALLREDUCE",
					     [ALL_GATHER] = "ALLGATHER",
					     [REDUCE_SCATTER] = "REDUCESCATTER",
					     [ALL_TO_ALL] = "ALLTOALL" };
	const char *word = token_word(&r->tokens, "a collective");

	r->broadcasts += !strcasecmp(word, "BROADCAST");
	*sends = strcasecmp(word, "NONE") && strcasecmp(word, "BROADCAST");
	for (size_t i = 0; *sends && i < ARRAY_SIZE(names); i++) {
		const char *ending = strncasecmp(word, names[i], strlen(names[i])) ?
					     "?" :
					     word + strlen(names[i]);

		pass->collective = i;
		if (!strcasecmp(ending, "_EP"))
			pass->group = GROUP_EXPERT;
		else if (!strcasecmp(ending, "_DP_EP"))
			pass->group = GROUP_EXPERT_DATA;
		else if (*ending)
			continue;
		return 0;
	}
	return *sends ?
		       tokens_fail(
			       &r->tokens,
			       "\"%.64s\" is not NONE, ALLREDUCE, ALLGATHER, REDUCESCATTER or ALLTOALL, perhaps with _EP or _DP_EP",
			       word) :
		       0;
}

static int read_pass(struct reader *r, struct pass *pass, enum group_kind group)
{
	double time_ns, bytes;
	bool sends;

	pass->group = group;
	if (token_real(&r->tokens, "a compute time", 0, MAX_LAB_TIME_NS, &time_ns) ||
	    read_collective(r, pass, &sends) ||
	    token_real(&r->tokens, "a size", 0, MAX_FLOW_BYTES, &bytes))
		return -1;
	pass->compute_ns = llround(time_ns);
	pass->bytes = sends ? llround(bytes) : 0;
	return 0;
}

static int read_row(struct reader *r, size_t line, struct row *row)
{
	size_t fields = seek_line(r, line);
	double unused, update_ns;

	*row = (struct row){ .stage = NONE };
	if (fields != ROW_FIELDS)
		return tokens_fail(&r->tokens, "a row has %d fields, and this has %zu", ROW_FIELDS,
				   fields);
	token_word(&r->tokens, "a name");
	if (token_real(&r->tokens, "the second field", -1, MAX_ROWS, &unused) ||
	    read_pass(r, &row->forward, GROUP_TENSOR) || read_pass(r, &row->input, GROUP_TENSOR) ||
	    read_pass(r, &row->weight, GROUP_DATA) ||
	    token_real(&r->tokens, "the update time", 0, MAX_LAB_TIME_NS, &update_ns))
		return -1;
	r->workload->optimizer_ns += row->weight.bytes ? llround(update_ns) : 0;
	return 0;
}

static int read_rows(struct reader *r, size_t count_line)
{
	size_t rows = r->end_line - count_line - 1;
	uint64_t declared;

	if (seek_line(r, count_line) != 1)
		return tokens_fail(&r->tokens,
				   "the number of rows should stand alone on this line");
	if (token_whole(&r->tokens, "the number of rows", 1, MAX_ROWS, &declared))
		return -1;
	if (declared != rows)
		return tokens_fail(&r->tokens, "it declares %" PRIu64 " rows, but has %zu",
				   declared, rows);

	r->workload->rows = checked(calloc(rows, sizeof(*r->workload->rows)));
	r->workload->count = rows;
	for (size_t i = 0; i < rows; i++)
		if (read_row(r, count_line + 1 + i, &r->workload->rows[i]))
			return -1;
	return 0;
}

/* Markdown's, round a paste. */
static bool is_fence(const struct reader *r, size_t line)
{
	return !strncmp(r->tokens.lines.words[r->tokens.lines.lines[line].first_word], "```", 3);
}

static int read_file(struct reader *r)
{
	size_t first = r->tokens.lines.count && is_fence(r, 0);
	const char *policy;

	r->end_line = r->tokens.lines.count;
	r->end_line -= r->end_line > first && is_fence(r, r->end_line - 1);
	if (r->end_line < first + 2)
		return tokens_fail(&r->tokens,
				   "a workload has a policy, the number of rows, and the rows");

	seek_line(r, first);
	policy = token_word(&r->tokens, "the policy");
	if (strcmp(policy, "HYBRID_TRANSFORMER_FWD_IN_BCKWD") &&
	    strcmp(policy, "HYBRID_TRANSFORMER") && strcmp(policy, "MICRO"))
		return tokens_fail(
			&r->tokens,
			"the policy is \"%.64s\", not HYBRID_TRANSFORMER_FWD_IN_BCKWD, HYBRID_TRANSFORMER or MICRO",
			policy);
	if (read_rows(r, first + 1))
		return -1;

	seek_line(r, first);
	token_word(&r->tokens, "the policy");
	while (tokens_line_goes_on(&r->tokens, r->line))
		if (read_key(r))
			return -1;
	return 0;
}

int simai_read(struct workload *workload, struct lab *lab, const char *path, struct error *err)
{
	struct reader r = { .workload = workload };
	int ret = tokens_open(&r.tokens, path, err) ?: read_file(&r);

	if (!ret && r.broadcasts)
		lab_note(lab, "%.200s: BROADCAST is passed over, as SimAI does", path);
	tokens_close(&r.tokens);
	return ret;
}
