// SPDX-License-Identifier: GPL-2.0
/* The ring, parallel aggregated trees (PAT) and the direct exchange. */

#include <assert.h>
#include <stdlib.h>

#include "model/collective/builder.h"
#include "model/collective/tensors.h"

static struct span chunk_of(const struct operation *op, uint32_t rank)
{
	return part_of((struct span){ 0, tensor_words(op) }, rank, op->ranks);
}

/*
 * The GPU at which a channel's ring enters a server. It leaves the server before at the
 * same one, so neighbours must differ. Two rails cannot do that for an odd number of servers.
 */
static uint32_t entry_of(const struct team *team, uint32_t channel, uint32_t server)
{
	uint32_t heads = team->head_count;

	assert(team->servers && heads);
	server %= team->servers;
	if (team->servers % 2 && server == team->servers - 1 && heads > 2)
		return team->heads[(channel + 1) % heads];
	return team->heads[(channel + server % 2 * (heads - 1)) % heads];
}

/* Every other ring runs backwards where NVLinks join pairs, so that both directions are used. */
static void order_ring(const struct team *team, uint32_t channel, uint32_t *ring)
{
	int direction = team->has_bridges && channel % 2 ? -1 : 1;

	ring += direction < 0 ? team_ranks(team) - 1 : 0;
	for (uint32_t server = 0, at = 0; server < team->servers; server++) {
		uint32_t in = entry_of(team, channel, server),
			 out = entry_of(team, channel, server + 1);

		for (uint32_t i = 0; i < team->gpus; i++)
			if (!i || (in + i) % team->gpus != out)
				ring[direction * (long)at++] =
					server * team->gpus + (in + i) % team->gpus;
		if (out != in)
			ring[direction * (long)at++] = server * team->gpus + out;
	}
}

/* A chunk is added up on its way round to its owner, and is then copied on its way round again. */
void pattern_ring(struct builder *b)
{
	const struct operation *op = &b->plan->op;
	uint32_t n = op->ranks, *ring = checked(calloc(n, sizeof(*ring)));

	for (uint32_t channel = 0; channel < b->cut.channels; channel++) {
		uint32_t first = b->plan->count;

		order_ring(b->plan->team, channel, ring);
		for (uint32_t at = 0; at < n; at++) {
			uint32_t before = (at + n - 1) % n,
				 owner = ring[op->kind == ALL_GATHER ? at : before];
			struct flow *flow;

			builder_begin(b, channel,
				      part_of(chunk_of(op, owner), channel, b->cut.channels));
			flow = builder_send(b, ring[at], ring[(at + 1) % n], COPY);
			flow->data.steps = (op->kind == ALL_REDUCE ? 2 : 1) * (n - 1);
			flow->data.adding_steps = op->kind == ALL_GATHER ? 0 : n - 1;
			builder_wait(b, first + before, b->cut.slices);
		}
	}
	free(ring);
}

/*
 * A chunk takes a binomial tree. The rank that is S before its owner has for a parent the one that
 * is nearer by the lowest bit of S. A gather goes down the tree, to far ranks first.
 */
void pattern_pat(struct builder *b)
{
	const struct operation *op = &b->plan->op;
	uint32_t n = op->ranks, levels = 32 - __builtin_clz(n - 1);

	for (uint32_t owner = 0; owner < n; owner++) {
		builder_begin(b, 0, chunk_of(op, owner));
		for (uint32_t level = 0; level < levels; level++) {
			uint32_t bit = BIT(op->kind == ALL_GATHER ? levels - 1 - level : level);

			for (uint32_t shift = bit; shift < n; shift += 2 * bit) {
				uint32_t rank = (owner + n - shift) % n, parent = (rank + bit) % n;

				if (op->kind == ALL_GATHER)
					builder_send(b, parent, rank, COPY);
				else
					builder_send(b, rank, parent, ADD);
			}
		}
	}
}

static void move(struct builder *b, uint32_t from, uint64_t from_at, uint32_t to, uint64_t to_at)
{
	struct flow *flow = builder_send(b, from, to, COPY);

	flow->data.from = from_at;
	flow->data.to = to_at;
}

/*
 * What is for another rail of another server goes by this server's GPU on that rail. With
 * "server:", the paths do that.
 */
static void exchange(struct builder *b, uint32_t from, uint32_t to)
{
	const struct operation *op = &b->plan->op;
	uint32_t gpus = b->plan->team->gpus, relay = from - from % gpus + to % gpus;
	uint64_t source = tensor_at(op, from, REGION_DATA) + tensor_chunk(op, to);
	uint64_t target = tensor_at(op, to, REGION_RESULT) + tensor_chunk(op, from);

	builder_begin(b, 0, chunk_of(op, 0));
	if (relay != from && relay != to && !b->plan->routing->lab->servers.count) {
		uint64_t stop = tensor_at(op, relay, REGION_RELAY) +
				tensor_chunk(op, to - to % gpus + from % gpus);

		move(b, from, source, relay, stop);
		source = stop;
		from = relay;
	}
	move(b, from, source, to, target);
}

void pattern_direct(struct builder *b)
{
	const struct operation *op = &b->plan->op;
	uint32_t n = op->ranks;

	if (op->kind == SEND) {
		builder_begin(b, 0, (struct span){ 0, tensor_words(op) });
		builder_send(b, 0, 1, COPY);
	}
	for (uint32_t i = n; op->kind == ALL_TO_ALL && i < n * n; i++)
		exchange(b, i % n, (i % n + i / n) % n);
}
