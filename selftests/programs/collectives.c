// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: collectives [BYTES [ROUNDS]]
 *
 * An MPI all-reduce and an all-to-all, with BYTES from each rank to each. It checks every value.
 */

#include <stdio.h>
#include <stdlib.h>

#include <mpi.h>

static int rank, ranks;

static unsigned int value_of(int from, int to, int round, int index)
{
	return (from * 1009U + to * 101U + round) * 65537U + index;
}

static int all_reduce(unsigned int *out, unsigned int *in, int count, int round)
{
	int wrong = 0;

	for (int i = 0; i < count; i++)
		out[i] = value_of(rank, 0, round, i);
	MPI_Allreduce(out, in, count, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
	for (int i = 0; i < count; i++) {
		for (int from = 0; from < ranks; from++)
			in[i] -= value_of(from, 0, round, i);
		wrong += in[i] != 0;
	}
	return wrong;
}

static int all_to_all(unsigned int *out, unsigned int *in, int count, int round)
{
	int wrong = 0;

	for (int i = 0; i < ranks * count; i++)
		out[i] = value_of(rank, i / count, round, i % count);
	MPI_Alltoall(out, count, MPI_UNSIGNED, in, count, MPI_UNSIGNED, MPI_COMM_WORLD);
	for (int i = 0; i < ranks * count; i++)
		wrong += in[i] != value_of(i / count, rank, round, i % count);
	return wrong;
}

int main(int argc, char **argv)
{
	int count = (argc > 1 ? (int)strtol(argv[1], NULL, 10) : 65536) / (int)sizeof(int);
	int rounds = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1, wrong = 0, len;
	char host[MPI_MAX_PROCESSOR_NAME];
	unsigned int *out, *in;
	double start;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	MPI_Get_processor_name(host, &len);
	out = calloc((size_t)2 * ranks * count, sizeof(*out));
	if (!out)
		return MPI_Abort(MPI_COMM_WORLD, 1);
	in = out + (size_t)ranks * count;

	MPI_Barrier(MPI_COMM_WORLD);
	start = MPI_Wtime();
	for (int round = 0; round < rounds; round++) {
		wrong += all_reduce(out, in, count, round);
		wrong += all_to_all(out, in, count, round);
		if (!rank)
			printf("round %d ended after %.6f s\n", round, MPI_Wtime() - start);
		fflush(stdout);
	}
	printf("rank %d on %s: %d wrong values\n", rank, host, wrong);
	free(out);
	MPI_Finalize();
	return wrong != 0;
}
