// SPDX-License-Identifier: GPL-2.0
/* Usage: gloo_allreduce RANK RANKS DIRECTORY. Gloo's ring over ibverbs, with its defaults. */

#include <cstdio>
#include <cstdlib>
#include <vector>

#include <gloo/allreduce_ring.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/file_store.h>
#include <gloo/transport/ibverbs/device.h>

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;

	const int rank = atoi(argv[1]), ranks = atoi(argv[2]), count = 16384;
	auto device = gloo::transport::ibverbs::CreateDevice({ "", 1, 0 });
	auto context = std::make_shared<gloo::rendezvous::Context>(rank, ranks);
	gloo::rendezvous::FileStore store(argv[3]);
	std::vector<int> values(count);
	int wrong = 0;

	context->connectFullMesh(store, device);
	for (int i = 0; i < count; i++)
		values[i] = rank * count + i;

	gloo::AllreduceRing<int> ring(context, { values.data() }, count);

	ring.run();
	for (int i = 0; i < count; i++)
		wrong += values[i] != ranks * (ranks - 1) / 2 * count + ranks * i;
	printf("rank %d: %d wrong values\n", rank, wrong);

	/* Nobody may leave while its neighbour still waits for an ACK. */
	store.set("done" + std::to_string(rank), { 'y' });
	for (int other = 0; other < ranks; other++)
		store.wait({ "done" + std::to_string(other) });

	/* The ring does not wait for its last send, and its destructor aborts if that is still out. */
	fflush(stdout);
	_Exit(wrong != 0);
}
