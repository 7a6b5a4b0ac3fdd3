/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_OUTCOME_H
#define ROCELAB_OUTCOME_H

#include "lib/settings/counters.h"
#include "model/lab.h"

#define RESULT_VERSION 1

/* The most of a flow's time that the machine's lateness may make up in a trusted run. */
#define MAX_ENGINE_LATE_SHARE 0.03

/* Only the first flows have a time series. */
#define MAX_SAMPLED_FLOWS 1024

enum backend_kind {
	BACKEND_KERNEL,
	BACKEND_VM,
	BACKEND_SIM
};

extern const char *const backend_names[];

struct flow_result {
	uint64_t start_ns;
	uint64_t fct_ns; /* 0 if it did not finish */
	uint64_t delivered_bytes;
};

struct operation_result {
	uint64_t start_ns;
	uint64_t time_ns; /* 0 if it did not finish; of a job's, all its runs together */
	uint64_t wrong_words;
};

/* What a rank of a job does. */
enum activity {
	ACTIVITY_COMPUTE,
	ACTIVITY_NETWORK, /* it waits for data that is under way */
	ACTIVITY_PEERS, /* it waits for other ranks to get so far */
	ACTIVITY_TRANSFER, /* besides one of those: a collective of its own runs */
	ACTIVITIES
};

struct job_result {
	uint64_t activity_ns[ACTIVITIES]; /* of all ranks together */
	bool timeline_is_cut;

	/* Of the chain of ranks and collectives that ended last. These are NONE if there was none. */
	uint32_t slowest_rank, longest_operation;
	uint64_t rank_delay_ns; /* which that rank computed longer than the job says */
	uint64_t network_ns,
		network_delay_ns; /* of all its collectives, and past their predictions */
};

/* When the last rank of a job ended a step. */
struct step_end {
	uint64_t time_ns;
	uint32_t job;
};

struct timeline_span {
	uint64_t start_ns, end_ns;
	uint32_t rank;
	enum activity activity;
};

/* Of a wire, at one of its two ports. */
struct wire_counters {
	uint64_t tx_packets, rx_packets, rx_bytes, late, late_max_ns, throttled, corrected,
		replayed;
	uint64_t lost; /* in all */
	uint64_t damaged; /* of those, the frames for this end that the wire itself lost */
};

struct port_result {
	struct counters port, queues; /* the eight queues together */
	struct wire_counters wire;
	/* Packets that a host sent to itself: inside Soft-RoCE, over "lo", and by way of its switch. */
	uint64_t looped_rdma, looped_ip, hairpinned;
	bool watched;
};

struct port_sample {
	uint64_t time_ns, backlog_bytes, wire_bytes, marks;
	uint32_t port, round;
};

struct flow_sample {
	uint64_t time_ns, delivered_bytes;
	uint32_t flow, round;
};

/* At the port that is paused. */
struct pause_event {
	uint64_t time_ns;
	uint32_t port;
	uint32_t number; /* one port's events are recorded in their order */
	uint8_t queue;
	bool begins;
};

/* What one queue pair received from one host. */
struct queue_pair {
	uint32_t src, dst; /* nodes */
	uint32_t qpn; /* at @dst */
	uint8_t service; /* enum roce_service */
	uint64_t packets, bytes; /* without ACKs; the payload, each time that it came */
	uint64_t first_ns, last_ns;
	uint32_t first_bytes; /* they had come by @first_ns, so a rate since then is without them */
	uint64_t sampled_bytes;
};

/* A run of programs has these in place of flows. */
struct programs_result {
	bool present;
	int status; /* of the command, as a shell gives it */
	double wait_share; /* of the traffic's time, for which a program had long waits for a CPU */
	uint64_t wait_ns; /* each time, on average */
	struct error reroute_error; /* empty if the routes follow the links */
	uint32_t unstarted_faults;
	bool timeout_is_cut; /* the lab's default, for the programs' patience */
	uint64_t duplicates; /* requests that arrived again */
};

/* What a run measured. Times are the modelled fabric's, unless they say that they are real. */
struct outcome {
	struct error error; /* empty unless the run failed */
	uint32_t refused_profile; /* NONE unless it was a port's settings that failed */

	uint64_t dilation, origin_ns, end_ns;
	uint64_t real_setup_ns, real_run_ns, memory_bytes;
	uint64_t retransmits, timeouts, gaps, corrupt_messages;
	uint64_t reordered; /* packets that were placed out of order */
	uint64_t path_changes, route_changes; /* by the switches, and by roce-healthd */
	uint64_t unmodelled_drops, lost_events;
	uint64_t memory_pressure; /* how often the ports' memory passed half of its bound */
	uint64_t engine_late_max_ns; /* the most that the machine added to one flow */
	double engine_late_share; /* of a flow's time; see schedule_end() */
	double busiest_cpu;
	enum backend_kind backend;
	uint64_t broken_connections; /* that ran out of retries */

	struct programs_result programs;

	/* Only the simulator knows these. */
	uint64_t unrouted_drops, unaccounted_packets;
	struct {
		const char *cause; /* NULL unless the run stalled */
		char *diagnosis; /* some lines of text */
	} stall;

	struct flow_result *flows;
	struct operation_result *operations;
	struct port_result *ports; /* by port */
	struct settings *resolved; /* by profile, as the module has them */
	struct port_sample *port_samples;
	struct flow_sample *flow_samples;
	struct pause_event *pauses;
	struct queue_pair *queue_pairs;
	struct job_result *jobs;
	struct step_end *steps;
	struct timeline_span *timeline;
	size_t flow_count, port_count, resolved_count, port_sample_count, flow_sample_count,
		pause_count, operation_count, queue_pair_count, job_count, step_count, span_count;
};

/* With a result of zeros for each flow, operation, job and port. */
void outcome_init(struct outcome *outcome, const struct lab *lab);
void outcome_free(struct outcome *outcome);

#endif /* ROCELAB_OUTCOME_H */
