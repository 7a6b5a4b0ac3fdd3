// SPDX-License-Identifier: GPL-2.0
/* The values that a collective moves and adds up over real RDMA, and what they must come to. */

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "model/collective/tensors.h"

/* No two ranks or places have the same, and a rank that is added twice cannot stand in for another. */
static uint32_t of_rank(uint32_t rank)
{
	uint32_t z = (rank + 1) * 0x85ebca6b;

	return (z ^ z >> 15) * 0xc2b2ae35 | 1;
}

static uint32_t of_place(uint64_t word)
{
	return (uint32_t)(2 * word + 1) * 0x9e3779b1;
}

/* Each communicator of a job runs one operation at a time, and its operations follow one another. */
uint64_t tensors_largest_bytes(const struct lab *lab)
{
	uint64_t bytes = 0, largest = 0;

	for (const struct operation *op = lab->operations;
	     op < lab->operations + lab->operation_count; op++) {
		if (op > lab->operations && op->communicator != op[-1].communicator) {
			bytes += largest;
			largest = 0;
		}
		largest = MAX(largest, tensors_bytes(op));
	}
	return bytes + largest;
}

uint32_t *tensors_create(const struct operation *op)
{
	uint32_t *memory = checked(calloc(1, tensors_bytes(op)));

	for (uint32_t rank = 0; rank < op->ranks; rank++) {
		uint32_t *data = memory + tensor_at(op, rank, REGION_DATA), factor = of_rank(rank);
		uint64_t own = tensor_chunk(op, rank);

		for (uint64_t i = 0; i < tensor_words(op); i++)
			data[i] = factor * of_place(i);
		if (op->kind == ALL_TO_ALL)
			memcpy(memory + tensor_at(op, rank, REGION_RESULT) + own, data + own,
			       op->bytes / op->ranks);
	}
	return memory;
}

/* In the part of @rank's result that belongs to @owner. @sum is that of all ranks' factors. */
static uint64_t wrong_in(const uint32_t *memory, const struct operation *op, uint32_t rank,
			 uint32_t owner, uint32_t sum)
{
	bool exchanged = op->kind == ALL_TO_ALL;
	const uint32_t *got = memory +
			      tensor_at(op, rank, exchanged ? REGION_RESULT : REGION_DATA) +
			      tensor_chunk(op, owner);
	uint32_t factor = exchanged || op->kind == ALL_GATHER ? of_rank(owner) : sum;
	uint64_t place = tensor_chunk(op, exchanged ? rank : owner), wrong = 0;

	for (uint64_t i = 0; i < tensor_chunk(op, owner + 1) - tensor_chunk(op, owner); i++)
		wrong += got[i] != factor * of_place(place + i);
	return wrong;
}

uint64_t tensors_count_wrong(const uint32_t *memory, const struct operation *op)
{
	uint64_t wrong = 0;
	uint32_t sum = 0;

	for (uint32_t rank = 0; rank < (op->kind == SEND ? 1 : op->ranks); rank++)
		sum += of_rank(rank);
	for (uint32_t rank = 0; rank < op->ranks; rank++)
		for (uint32_t owner = 0; owner < op->ranks; owner++)
			if (op->kind != REDUCE_SCATTER || owner == rank)
				wrong += wrong_in(memory, op, rank, owner, sum);
	return wrong;
}

/* The words of a piece, as they lie in the memory of either end. */
struct extent {
	uint64_t first, count;
	bool adds;
};

static struct extent extent_of(const struct lab *lab, const struct message *piece)
{
	const struct flow *flow = &lab->flows[piece->flow], *origin = flow;
	uint64_t slices = lab->operations[flow->operation].slices;
	uint64_t message = piece->offset / flow->burst_bytes % (flow->data.steps * slices);
	uint64_t first = message % slices * flow->data.slice +
			 piece->offset % flow->burst_bytes / WORD_BYTES;
	uint64_t end = (message % slices + 1) * flow->data.slice;

	for (uint64_t step = message / slices; step; step--)
		origin = &lab->flows[lab->waits[origin->first_wait].flow];
	end = MIN(MIN(end, origin->data.count), first + piece->bytes / WORD_BYTES);
	return (struct extent){ .first = origin->data.first + first,
				.count = end - MIN(end, first),
				.adds = message / slices < flow->data.adding_steps };
}

void tensors_read(const uint32_t *memory, const struct lab *lab, const struct message *piece,
		  void *to)
{
	const struct extent extent = extent_of(lab, piece);

	if (extent.count)
		memcpy(to, memory + lab->flows[piece->flow].data.from + extent.first,
		       extent.count * WORD_BYTES);
}

void tensors_write(uint32_t *memory, const struct lab *lab, const struct message *piece,
		   const void *from)
{
	const struct extent extent = extent_of(lab, piece);
	uint64_t at = lab->flows[piece->flow].data.to + extent.first;
	const uint32_t *words = from;

	for (uint64_t i = 0; i < extent.count; i++)
		memory[at + i] = words[i] + (extent.adds ? memory[at + i] : 0);
}
