/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_TENSORS_H
#define ROCELAB_TENSORS_H

#include "model/lab.h"

#define WORD_BYTES 4
#define MAX_TENSOR_BYTES (1ULL << 30)

/*
 * A rank's memory is its data. In an all-to-all, room for the result and for relaying follows.
 * The aggregators come after the ranks, and begin with zeros.
 */
enum region {
	REGION_DATA,
	REGION_RESULT,
	REGION_RELAY,
	REGIONS
};

static inline uint64_t tensor_words(const struct operation *op)
{
	return op->bytes / WORD_BYTES;
}

static inline uint64_t tensor_at(const struct operation *op, uint32_t rank, enum region region)
{
	return (rank * (uint64_t)(op->kind == ALL_TO_ALL ? REGIONS : 1) + region) *
	       tensor_words(op);
}

/* Where the part of the data that belongs to @rank begins. */
static inline uint64_t tensor_chunk(const struct operation *op, uint32_t rank)
{
	return tensor_words(op) * rank / op->ranks;
}

static inline uint64_t tensors_bytes(const struct operation *op)
{
	return tensor_at(op, op->ranks + op->aggregators, REGION_DATA) * WORD_BYTES;
}

/* The most that can be in use at once. */
uint64_t tensors_largest_bytes(const struct lab *lab);

/* The memory of all ranks. The caller frees it. */
uint32_t *tensors_create(const struct operation *op);
uint64_t tensors_count_wrong(const uint32_t *memory, const struct operation *op);

/* Between that memory and a piece of a message. What a protocol adds to the data comes after it. */
void tensors_read(const uint32_t *memory, const struct lab *lab, const struct message *piece,
		  void *to);
void tensors_write(uint32_t *memory, const struct lab *lab, const struct message *piece,
		   const void *from);

#endif /* ROCELAB_TENSORS_H */
