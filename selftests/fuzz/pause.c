// SPDX-License-Identifier: GPL-2.0
/* The pause parser: no frame pauses a lossy priority, or anything for longer than it can. */

#include "fuzz.h"
#include "pfc.h"

/* The lossless priorities, the destination address, and the frame's body. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const u64 now = 1000, longest_ns = 0xffff * 512ULL;
	struct roce_pfc pfc = {};

	if (size < 1 + ETH_ALEN)
		return 0;

	roce_pfc_set(&pfc, data[0], 1000000000, 0);
	if (!roce_pfc_receive(&pfc, data + 1, data + 1 + ETH_ALEN, size - 1 - ETH_ALEN, now))
		assert(!pfc.paused);
	assert(!(pfc.paused & ~data[0]));
	assert(!pfc.paused || roce_pfc_deadline(&pfc, 0xff) > now);
	roce_pfc_expire(&pfc, now + longest_ns);
	assert(!pfc.paused);
	return 0;
}
