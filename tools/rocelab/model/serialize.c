// SPDX-License-Identifier: GPL-2.0
/*
 * A lab and an outcome as files. They are this program's own memory, written for
 * another copy of it in a VM, and are kept no longer than that VM lives.
 */

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/serialize.h"
#include "model/server.h"
#include "model/training.h"

/* An array that a struct points to. A list of them ends with a size of 0. */
struct array {
	size_t items_at, count_at, item_size;
};

#define ARRAY(type, items, count) \
	{ \
		offsetof(type, items), offsetof(type, count), sizeof(*((type *)0)->items) \
	}

static const struct array lab_arrays[] = {
	ARRAY(struct lab, nodes, node_count),
	ARRAY(struct lab, links, link_count),
	ARRAY(struct lab, profiles, profile_count),
	ARRAY(struct lab, flows, flow_count),
	ARRAY(struct lab, faults, fault_count),
	ARRAY(struct lab, routes, route_count),
	ARRAY(struct lab, operations, operation_count),
	ARRAY(struct lab, waits, wait_count),
	ARRAY(struct lab, machines, machine_count),
	ARRAY(struct lab, inner_paths, inner_path_count),
	ARRAY(struct lab, jobs, job_count),
	ARRAY(struct lab, ranks, rank_count),
	ARRAY(struct lab, tasks, task_count),
	ARRAY(struct lab, communicators, communicator_count),
	ARRAY(struct lab, calls, call_count),
	{},
};

static const struct array outcome_arrays[] = {
	ARRAY(struct outcome, flows, flow_count),
	ARRAY(struct outcome, operations, operation_count),
	ARRAY(struct outcome, ports, port_count),
	ARRAY(struct outcome, resolved, resolved_count),
	ARRAY(struct outcome, port_samples, port_sample_count),
	ARRAY(struct outcome, flow_samples, flow_sample_count),
	ARRAY(struct outcome, pauses, pause_count),
	ARRAY(struct outcome, queue_pairs, queue_pair_count),
	ARRAY(struct outcome, jobs, job_count),
	ARRAY(struct outcome, steps, step_count),
	ARRAY(struct outcome, timeline, span_count),
	{},
};

static void **items_of(const void *whole, const struct array *array)
{
	return (void **)((char *)whole + array->items_at);
}

static size_t count_of(const void *whole, const struct array *array)
{
	return *(const size_t *)((const char *)whole + array->count_at);
}

static int save(const void *whole, size_t size, const struct array *arrays, const char *path,
		struct error *err)
{
	FILE *file = fopen(path, "we");
	bool failed = !file || fwrite(whole, size, 1, file) != 1;

	for (const struct array *array = arrays; !failed && array->item_size; array++)
		failed = count_of(whole, array) &&
			 fwrite(*items_of(whole, array), array->item_size * count_of(whole, array),
				1, file) != 1;
	if ((file && fclose(file)) || failed)
		return fail(err, "cannot write %.200s: %s", path, strerror(errno));
	return 0;
}

/* The pointers are good even if this fails. */
static int restore(void *whole, size_t size, const struct array *arrays, const char *path,
		   struct error *err)
{
	FILE *file = fopen(path, "re");
	bool failed = !file || fread(whole, size, 1, file) != 1;

	for (const struct array *array = arrays; array->item_size; array++) {
		size_t count = failed ? 0 : count_of(whole, array);

		*items_of(whole, array) = count ? checked(calloc(count, array->item_size)) : NULL;
		failed |= count &&
			  fread(*items_of(whole, array), array->item_size, count, file) != count;
	}
	if (file)
		fclose(file);
	return failed ? fail(err, "cannot read %.200s", path) : 0;
}

int lab_save(const struct lab *lab, const char *path, struct error *err)
{
	return save(lab, sizeof(*lab), lab_arrays, path, err);
}

int lab_restore(struct lab *lab, const char *path, struct error *err)
{
	int ret = restore(lab, sizeof(*lab), lab_arrays, path, err);

	lab->meta = NULL;
	return ret;
}

int outcome_save(const struct outcome *outcome, const char *path, struct error *err)
{
	return save(outcome, sizeof(*outcome), outcome_arrays, path, err);
}

int outcome_restore(struct outcome *outcome, const char *path, struct error *err)
{
	return restore(outcome, sizeof(*outcome), outcome_arrays, path, err);
}
