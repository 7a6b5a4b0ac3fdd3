// SPDX-License-Identifier: GPL-2.0
/* Adding packets up by their sender and the queue pair that they are for. */

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/ethernet.h"
#include "run/queue_pairs.h"
#include "run/rc/frame.h"

#define MAX_QUEUE_PAIRS 100000

#define UDP_LENGTH_AT (BTH_AT - 4)
/* UDP, the BTH and the ICRC. */
#define FIXED_BYTES 24
#define DETH_BYTES 8

/* An opcode's three high bits are the service, and the others the operation. */
#define OPERATIONS 32
enum {
	BTH_RC,
	BTH_UC,
	BTH_RD,
	BTH_UD
};

/* What lies between the BTH and the payload: a RETH, an AETH, immediate data and the like. */
static const uint8_t extension_bytes[OPERATIONS] = {
	[0x03] = 4,  [0x05] = 4, [0x06] = 16, [0x09] = 4,  [0x0a] = 16, [0x0b] = 20,
	[0x0c] = 16, [0x0d] = 4, [0x0f] = 4,  [0x10] = 4,  [0x12] = 12, [0x13] = 28,
	[0x14] = 28, [0x16] = 4, [0x17] = 4,  [0x1c] = 20, [0x1d] = 16,
};

struct known_pair {
	uint32_t key[3];
	uint32_t number;
};

static int by_key(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(((struct known_pair *)NULL)->key));
}

static struct queue_pair *find_or_add(struct queue_pair_index *index, struct outcome *outcome,
				      const struct queue_pair *first)
{
	struct known_pair wanted = { .key = { first->src, first->dst, first->qpn },
				     .number = outcome->queue_pair_count };
	struct known_pair **found = tfind(&wanted, &index->tree, by_key);

	if (found)
		return &outcome->queue_pairs[(*found)->number];
	if (outcome->queue_pair_count == MAX_QUEUE_PAIRS)
		return NULL;
	checked(tsearch(memcpy(checked(malloc(sizeof(wanted))), &wanted, sizeof(wanted)),
			&index->tree, by_key));
	APPEND(outcome->queue_pairs, outcome->queue_pair_count, *first);
	return &outcome->queue_pairs[wanted.number];
}

static uint32_t payload_bytes(const uint8_t *frame)
{
	const uint8_t *bth = frame + BTH_AT;
	uint32_t length = frame[UDP_LENGTH_AT] << 8 | frame[UDP_LENGTH_AT + 1],
		 padding = bth[1] >> 4 & 3;
	uint32_t others = FIXED_BYTES + extension_bytes[*bth % OPERATIONS] + padding +
			  (*bth / OPERATIONS == BTH_UD ? DETH_BYTES : 0);

	return length > others ? length - others : 0;
}

void queue_pairs_count(struct queue_pair_index *index, struct run *run, const uint8_t *frame,
		       uint32_t src, uint32_t dst, uint64_t model_ns)
{
	static const uint8_t services[] = {
		[BTH_RC] = ROCE_SERVICE_RC, [BTH_UC] = ROCE_SERVICE_UC, [BTH_UD] = ROCE_SERVICE_UD
	};
	const uint8_t *bth = frame + BTH_AT;
	unsigned int service = *bth / OPERATIONS;
	uint32_t bytes = payload_bytes(frame);
	struct queue_pair *pair;

	if (*bth == ACKNOWLEDGE || service > BTH_UD || service == BTH_RD)
		return;
	pair = find_or_add(index, run->outcome,
			   &(struct queue_pair){ .src = src,
						 .dst = dst,
						 .qpn = get_be24(bth + 5),
						 .service = services[service],
						 .first_ns = model_ns,
						 .first_bytes = bytes });
	if (!pair) {
		run->outcome->lost_events++;
		return;
	}
	pair->packets++;
	pair->bytes += bytes;
	pair->last_ns = model_ns;
}

void queue_pairs_close(struct queue_pair_index *index)
{
	tdestroy(index->tree, free);
}
