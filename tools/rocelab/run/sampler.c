// SPDX-License-Identifier: GPL-2.0
/*
 * Time series of the busiest switch ports and of the flows. Nobody knows how long a run
 * will take, so when there are too many rounds every other one goes, and the pace halves.
 */

#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/ethernet.h"
#include "model/paths.h"
#include "run/schedule.h"

/* In the kernel, reading a port costs as much as ten packets do. */
#define MAX_WATCHED 32
#define MAX_READS 4000
#define MAX_ROUNDS 300
#define LEAST_FRAMES 4
#define MAX_CPU_SHARE 0.25
#define MAX_CPU_SHARE_BESIDE_PROGRAMS 0.02

struct sampler {
	struct run *run;
	struct timer timer;
	uint32_t *ports;
	size_t count, next; /* the ports are read one at a time, spread over the round */
	uint32_t round, rounds;
	uint64_t interval_ns, round_ns;
};

static double busy_ns(const struct lab *lab, uint32_t port)
{
	return bytes_ns(lab_port(lab, port)->load_bytes, lab->links[port / 2].bps);
}

static int by_load(const void *left, const void *right, void *lab)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	int order = (busy_ns(lab, a) < busy_ns(lab, b)) - (busy_ns(lab, a) > busy_ns(lab, b));

	return order ?: (int)a - (int)b;
}

static int sample_port(struct sampler *sampler, uint32_t port, struct error *err)
{
	struct outcome *outcome = sampler->run->outcome;
	struct counters of_port, of_queues;
	const uint64_t *value = of_queues.value;

	if (sampler->run->backend->read_port(sampler->run, port, &of_port, &of_queues, err))
		return -1;
	APPEND(outcome->port_samples, outcome->port_sample_count,
	       (struct port_sample){ run_model_now_ns(sampler->run),
				     value[ROCE_A_QSTAT_BACKLOG_BYTES],
				     value[ROCE_A_QSTAT_TX_BYTES] +
					     value[ROCE_A_QSTAT_TX_PACKETS] * FRAME_OVERHEAD,
				     value[ROCE_A_QSTAT_CE_MARKED], port, sampler->round });
	return 0;
}

/* From its start until it has all been delivered. */
static void sample_flows(struct sampler *sampler)
{
	struct run *run = sampler->run;
	struct outcome *outcome = run->outcome;
	uint64_t time_ns = run_model_now_ns(run);

	for (uint32_t i = 0; i < MIN(run->lab->flow_count, MAX_SAMPLED_FLOWS); i++) {
		uint64_t bytes = outcome->flows[i].delivered_bytes;

		if (schedule_has_started(run->schedule, i) &&
		    outcome->flows[i].start_ns < time_ns && bytes < run->lab->flows[i].bytes)
			APPEND(outcome->flow_samples, outcome->flow_sample_count,
			       (struct flow_sample){ time_ns, bytes, i, sampler->round });
	}
	if (run->progress)
		run->progress((double)run->delivered_bytes / (double)run->all_bytes,
			      run->flows_over, run->lab->flow_count);
}

/* They are read in batches, so a sample has the time of its last packet. */
static void sample_queue_pairs(struct sampler *sampler)
{
	struct outcome *outcome = sampler->run->outcome;

	for (uint32_t i = 0; i < MIN(outcome->queue_pair_count, MAX_SAMPLED_FLOWS); i++) {
		struct queue_pair *pair = &outcome->queue_pairs[i];

		if (pair->bytes == pair->sampled_bytes)
			continue;
		pair->sampled_bytes = pair->bytes;
		APPEND(outcome->flow_samples, outcome->flow_sample_count,
		       (struct flow_sample){ pair->last_ns, pair->bytes, i, sampler->round });
	}
}

#define KEEP_EVEN_ROUNDS(samples, count) \
	do { \
		size_t kept = 0; \
\
		for (size_t i = 0; i < (count); i++) { \
			if ((samples)[i].round % 2) \
				continue; \
			(samples)[kept] = (samples)[i]; \
			(samples)[kept++].round /= 2; \
		} \
		(count) = kept; \
	} while (0)

static void next_round(struct sampler *sampler)
{
	struct outcome *outcome = sampler->run->outcome;

	sampler->next = 0;
	sampler->round_ns += sampler->interval_ns;
	if (++sampler->round < 2 * sampler->rounds)
		return;

	KEEP_EVEN_ROUNDS(outcome->port_samples, outcome->port_sample_count);
	KEEP_EVEN_ROUNDS(outcome->flow_samples, outcome->flow_sample_count);
	sampler->round /= 2;
	sampler->interval_ns *= 2;
}

static int on_timer(struct timer *timer, struct error *err)
{
	struct sampler *sampler = owner_of(timer, struct sampler, timer);
	uint64_t due_ns;

	if (!sampler->next) {
		sample_flows(sampler);
		sample_queue_pairs(sampler);
	}
	if (sampler->count && sample_port(sampler, sampler->ports[sampler->next++], err))
		return -1;
	if (sampler->next == sampler->count)
		next_round(sampler);

	due_ns = sampler->round_ns + sampler->interval_ns * sampler->next / (sampler->count ?: 1);
	run_set_timer(sampler->run, timer, run_clock_ns(sampler->run, due_ns));
	return 0;
}

static double least_interval_ns(const struct sampler *sampler)
{
	const struct run *run = sampler->run;
	double round_ns = (double)sampler->count * run->sample_cost_ns;
	double cpu_share = run->lab->flow_count ? MAX_CPU_SHARE : MAX_CPU_SHARE_BESIDE_PROGRAMS;

	return MAX(
		bytes_ns(LEAST_FRAMES * (double)run->lab->options.payload, run->lab->options.rate),
		round_ns / cpu_share / (double)run->outcome->dilation);
}

static double expected_ns(const struct lab *lab)
{
	uint64_t stop_ns = lab->options.stop_ns ?: NEVER;

	return MIN(paths_least_run_ns(lab), (double)(stop_ns - MIN(stop_ns, lab_origin_ns(lab))));
}

static void *open_sampler(struct run *run, struct error *err)
{
	struct sampler *sampler = checked(calloc(1, sizeof(*sampler)));
	const struct lab *lab = run->lab;

	*sampler = (struct sampler){ run, { on_timer }, .round_ns = run->outcome->origin_ns };
	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		if (lab_port(lab, port)->load_bytes > 0 && !lab_node_of(lab, port)->is_host)
			APPEND(sampler->ports, sampler->count, port);
	if (sampler->count)
		qsort_r(sampler->ports, sampler->count, sizeof(*sampler->ports), by_load,
			(void *)lab);
	sampler->count = MIN(sampler->count, MAX_WATCHED);
	for (size_t i = 0; i < sampler->count; i++)
		run->outcome->ports[sampler->ports[i]].watched = true;

	sampler->rounds = MIN(MAX_READS / (sampler->count + 1), MAX_ROUNDS);
	sampler->interval_ns =
		1 + (uint64_t)MAX(expected_ns(lab) / sampler->rounds, least_interval_ns(sampler));
	return sampler;
}

static void begin(void *part)
{
	struct sampler *sampler = part;

	sampler->round_ns += sampler->interval_ns;
	run_add_timer(sampler->run, &sampler->timer, run_clock_ns(sampler->run, sampler->round_ns));
}

static void close_sampler(void *part)
{
	free(((struct sampler *)part)->ports);
	free(part);
}

const struct part_ops sampler_part = {
	.open = open_sampler,
	.begin = begin,
	.close = close_sampler,
};
