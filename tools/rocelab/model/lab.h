/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_LAB_H
#define ROCELAB_LAB_H

#include <net/if.h>

#include "lib/settings/options.h"

#define LAB_VERSION 1

#define MAX_NAME 11 /* so that "NAME.999" is a device's name */
#define MAX_NODES 32768
#define MAX_SWITCH_PORTS 131072
#define MAX_KERNEL_NODES 4096
#define MAX_KERNEL_SWITCH_PORTS 4095
#define MAX_PARALLEL 64
#define MAX_HOST_LINKS 16
#define MAX_BPS 16000000000000
#define MAX_FLOWS 1000000
#define MAX_MESSAGES 250000000 /* of all collectives */
#define MAX_FLOW_BYTES (64ULL << 30)
#define MAX_FAULTS 1000
#define MAX_VERBS_HOSTS 1024
#define MAX_VERBS_CONNECTIONS 4096
#define MAX_BURSTS 100000
#define MAX_PARTITIONS 4096
#define MAX_MACHINES 64
#define MAX_CAPTURED_PORTS 256
#define MAX_SELECTED 32000000 /* nodes and ports, by all of a file's selections */
#define MAX_LAB_TIME_NS (3600 * SECOND_NS)

#define NONE UINT32_MAX

/* Ethernet, IPv4, UDP, BTH and ICRC. */
#define HEADER_BYTES 58

enum engine_kind {
	ENGINE_PACKET,
	ENGINE_VERBS
};

enum write_only {
	WRITE_ONLY_AUTO,
	WRITE_ONLY_OFF,
	WRITE_ONLY_ON
};

enum recovery {
	RECOVERY_GO_BACK_N,
	RECOVERY_SELECTIVE
};

enum entropy {
	ENTROPY_FLOW,
	ENTROPY_OBLIVIOUS,
	ENTROPY_REPS
};

/* A sender that sprays varies so many of the lowest bits of its UDP port. */
#define ENTROPY_BITS 6

enum isolate {
	ISOLATE_AUTO,
	ISOLATE_OFF,
	ISOLATE_ON
};

struct node {
	char name[MAX_NAME + 1];
	bool is_host;
	bool is_inner; /* a switch that stands for the inside of a GPU or a NIC */
	bool is_domain; /* the fast switch of a server */
	bool is_auxiliary; /* a host that is a part of another, or of a switch */
	bool is_aggregator; /* such a host that reduces; see aggregation.c */
	bool in_server; /* it follows the paths of server.c */
	bool captured;
	uint8_t tier; /* hosts are 0 */
	uint8_t place; /* of a host in a server: among those of that server */
	uint16_t partition; /* from 1; 0 if it is in none */
	uint32_t number; /* of a host: the low bits of its address */
	uint32_t port_count;
	uint32_t last_port; /* NONE if it has no port */
	uint32_t server; /* of a GPU, and of all that is in a server; else NONE */
	uint32_t machine; /* NONE if the lab has only one */
	char netns[128]; /* of a switch that is there already; else empty */
	struct values settings; /* of a switch */
};

/* Ports are numbered 2 * link + side, so the peer of port N is N ^ 1. */
struct lab_port {
	uint32_t node;
	uint32_t number; /* among its node's ports, from 1 */
	uint32_t previous; /* its node's port before it, or NONE */
	uint32_t profile;
	char device[IF_NAMESIZE]; /* one that is there already; else empty */
	double load_bytes; /* of data that it should send, if paths share alike */
};

struct lab_link {
	struct lab_port ports[2];
	uint64_t bps, delay_ns;
	uint32_t loss;
	uint64_t ber;
	uint8_t fec;
	bool retry;
	uint32_t vni; /* of a VXLAN tunnel; else 0 */
	uint32_t parallel; /* its place among the links between the same two nodes, from 0 */
};

struct flow {
	uint32_t src, dst;
	uint64_t bytes, start_ns;
	uint64_t ideal_ns; /* alone in the fabric */
	uint16_t dport; /* only a label, for fct.txt */
	uint8_t dscp; /* 0 leaves it to the host's port */
	unsigned int line;
	uint32_t connection; /* the first of the flows that share its queue pairs */
	uint64_t burst_bytes, gap_ns; /* 0 sends it all at once */

	uint32_t first_wait, wait_count;

	/*
	 * The rest is for a flow of a collective, which carries all that one rank sends to another
	 * on one channel. Its messages have ->burst_bytes each, and go as their data comes.
	 */
	uint32_t operation; /* or NONE */
	uint32_t delay_ns; /* from having a message's data to sending it */
	struct {
		uint64_t from, to; /* the two ends' words in the operation's memory */
		uint64_t first, count; /* the words of those that it carries; in a ring, at first */
		uint64_t slice; /* the words of each message */
		uint32_t steps; /* of a ring: each later one passes on what the flow waited for */
		uint32_t
			adding_steps; /* the receiver adds the first so many, and copies the others */
	} data;
};

/*
 * A flow's message N goes only when message N - @lag of another flow has arrived. A flow that
 * is no collective's counts as one message here.
 */
struct wait {
	uint32_t flow, lag;
	uint32_t aggregator; /* if its slots are the lag; else NONE */
	bool for_ack; /* all of that flow must have been acknowledged too */
};

/* Its last message may be shorter. */
static inline uint64_t flow_message_bytes(const struct flow *flow)
{
	return flow->burst_bytes && flow->burst_bytes < flow->bytes ? flow->burst_bytes :
								      flow->bytes;
}

/* A part of a flow: all of it, one burst or one slice. */
struct message {
	uint32_t flow;
	uint64_t offset, bytes;
	uint32_t connection;
};

enum collective {
	ALL_REDUCE,
	ALL_GATHER,
	REDUCE_SCATTER,
	ALL_TO_ALL,
	SEND /* from the first of two ranks */
};

enum algorithm {
	RING,
	TREE,
	DIRECT,
	NVLS,
	NVLS_TREE,
	COLLNET_CHAIN,
	COLLNET_DIRECT,
	PAT,
	ALGORITHMS
};

enum protocol {
	LL,
	LL128,
	SIMPLE,
	PROTOCOLS
};

/* The time is the sum. Both are 0 for an algorithm that the collective does not have. */
struct prediction {
	double latency_ns, transfer_ns;
};

/* One collective among some hosts. Its flows follow one another in the lab's. */
struct operation {
	enum collective kind;
	enum algorithm algorithm;
	enum protocol protocol;
	uint64_t bytes;
	uint32_t ranks, first_flow, flow_count;
	uint32_t aggregators; /* that take part */
	uint32_t slices, stages; /* so many messages follow each other through so many flows */
	uint32_t communicator; /* of a job, which begins it @runs times; else NONE, and once */
	uint32_t runs;
	uint32_t repeat; /* how many like it come just before it */
	bool follows; /* it begins @wait_ns after the one before has ended; else at that time */
	uint64_t wait_ns;
	uint64_t launch_ns; /* from its beginning until it sends */
	struct prediction predictions[ALGORITHMS][PROTOCOLS];
};

struct machine {
	char name[64];
	uint32_t address; /* for tunnels; 0 if it was not given */
};

enum fault_kind {
	FAULT_DOWN,
	FAULT_STORM,
	FAULT_SLOW_RECEIVER,
	FAULT_LOST_CNPS,
	FAULT_KINDS
};

struct fault {
	enum fault_kind kind;
	uint32_t node, other; /* for FAULT_DOWN, NONE stands for all of the node's links */
	uint64_t at_ns, for_ns; /* 0 is for ever */
	uint64_t amount; /* a rate or a share */
};

struct static_route {
	uint32_t node, host, via;
};

/* The options of the whole lab, as opposed to those of its ports and switches. */
struct lab_options {
	uint64_t engine, seed, dilation; /* 0 is automatic */
	uint64_t rate, delay_ns, loss, ber, fec, retry; /* of a link that does not say */
	uint64_t payload, ack_every, window_bytes, ack_dscp, write_only, recovery, entropy;
	uint64_t health, health_interval_ns;
	uint64_t timeout_ns, stop_ns, reroute_ns, isolate;
	bool rate_is_given, timeout_is_given;
};

/* What only people read. It does not go into a VM, so it cannot disturb a run's timing. */
struct lab_meta {
	char *name, *description;
	char *path; /* of the file with the flows */
	bool from_ns3; /* node N is then named nN */
	char **origins; /* for each profile, where it was last added to */
	char **notes;
	char **unhonoured; /* settings of another simulator that would change the result */
	char **partition_names; /* from the first on */
	size_t origin_count, note_count, unhonoured_count, partition_count;

	/* The rest is for loading. */
	uint32_t max_nodes, max_switch_ports;
	uint16_t names[2 * MAX_NODES]; /* a hash table of nodes, each plus one */
	void *globs; /* a tree of those that have been matched */
	uint64_t selected, messages;
	struct port_draft *drafts; /* by port, until they become profiles */
	uint32_t *aggregation_trees; /* by node: how many share an aggregator's slots */
};

#define MAX_SERVER_GPUS 16

/* The servers of "server:". They are alike, and the nodes and links of each follow one another. */
struct server_layout {
	uint32_t count, gpus; /* 0 without any */
	uint32_t hosts, nodes, ports; /* of each */
	uint32_t first_node, first_port;
	bool has_nvswitch, has_nvls, has_bridges;
	struct {
		uint32_t nic; /* a node of the first server */
		uint8_t distance; /* enum distance */
	} gpu[MAX_SERVER_GPUS];
};

/* Of every aggregator. */
struct aggregation {
	uint64_t slots, segment_bytes;
	bool is_off; /* in the network */
	bool in_network; /* the switches have their aggregators */
};

/* A fabric and what happens in it, in the modelled time. */
struct lab {
	struct lab_options options;
	bool up_then_down; /* no path climbs a tier after it has come down one */
	struct node *nodes;
	struct lab_link *links;
	struct settings *profiles; /* what ports are asked for; many share one */
	struct flow *flows;
	struct fault *faults;
	struct static_route *routes;
	struct operation *operations;
	struct wait *waits;
	struct machine *machines;
	size_t node_count, link_count, profile_count, flow_count, fault_count, route_count;
	size_t operation_count, wait_count, machine_count;
	struct aggregation aggregation;
	bool has_partitions;

	struct server_layout servers;
	struct inner_path *inner_paths;
	size_t inner_path_count;

	/* See training.h. */
	struct training_job *jobs;
	struct rank *ranks;
	struct task *tasks;
	struct communicator *communicators;
	uint32_t *calls;
	size_t job_count, rank_count, task_count, communicator_count, call_count;

	uint32_t machine; /* the one that this is; NONE builds all of the lab here */
	uint32_t first_address; /* of the hosts; 0 leaves that to the backend */
	uint32_t host_count, switch_port_count;
	/* What the hosts' congestion control needs; see transport.c. */
	uint64_t base_rtt_ns;
	uint32_t trailer_bytes;
	struct lab_meta *meta;
};

struct port_name {
	char text[IF_NAMESIZE];
};

/* One that is @simulated may be larger. */
void lab_init(struct lab *lab, bool simulated);
void lab_free(struct lab *lab);
/* For programs, which bring their own. Any port may then carry some. */
void lab_drop_traffic(struct lab *lab);

/* These two return the new one's index, or NONE. */
uint32_t lab_add_node(struct lab *lab, const char *name, bool is_host, struct error *err);
uint32_t lab_add_link(struct lab *lab, uint32_t a, uint32_t b, struct error *err);
void link_set_options(struct lab_link *link, const struct lab_options *options);
int lab_add_flow(struct lab *lab, const struct flow *flow, struct error *err);
/* Fail if the two are in different partitions. */
int lab_check_partitions(const struct lab *lab, uint32_t a, uint32_t b, struct error *err);
PRINTF_LIKE(2) void lab_note(struct lab *lab, const char *format, ...);
/* The last note is of something that makes the run another experiment than was asked for. */
void lab_doubt_note(struct lab *lab);

int lab_refuse_size(const struct lab *lab, const char *what, uint32_t limit, struct error *err);
int lab_check_kernel_limits(const struct lab *lab, struct error *err);
int lab_check_flow_limit(const struct lab *lab, uint64_t more_flows, struct error *err);
int lab_count_selected(const struct lab *lab, uint64_t count, struct error *err);

/* A lab that was restored in a VM needs the first of these before the second. */
void lab_index_names(struct lab *lab);
uint32_t lab_find(const struct lab *lab, const char *name);
uint32_t lab_first_port(const struct lab *lab, uint32_t node, uint32_t peer);
struct port_name lab_port_name(const struct lab *lab, uint32_t port);
unsigned int lab_mtu(const struct lab *lab);
unsigned int lab_largest_packet(const struct lab *lab);
bool lab_reaches_outside(const struct lab *lab);
uint64_t lab_wire_bytes(const struct lab *lab, uint64_t payload_bytes);
size_t lab_connection_count(const struct lab *lab);
bool lab_sprays(const struct lab *lab, enum roce_spray what);
uint64_t lab_origin_ns(const struct lab *lab);

/* The line that says how large a lab is. The caller frees it. */
char *lab_describe(const struct lab *lab);

/* Put before a port's refusal where its options came from. */
void lab_blame_profile(const struct lab *lab, uint32_t profile, struct error *err);

/* The same for each seed and @stream, on any machine. */
uint64_t lab_random(const struct lab *lab, uint32_t stream, uint64_t index);

enum {
	STREAM_WRED,
	STREAM_ECMP,
	STREAM_LOSS,
	STREAM_FLOW,
	STREAM_TRAFFIC,
	STREAM_NIC,
	STREAM_ENTROPY,
	STREAM_COMPUTE = 1 << 30
};

static inline struct lab_port *lab_port(const struct lab *lab, uint32_t port)
{
	return &lab->links[port / 2].ports[port % 2];
}

#define for_each_host(lab, node) \
	for (uint32_t node = 0; (node) < (lab)->node_count; (node)++) \
		if ((lab)->nodes[node].is_host)

/* From the last to the first. */
#define for_each_port_of(lab, node, port) \
	for (uint32_t port = (lab)->nodes[node].last_port; (port) != NONE; \
	     (port) = lab_port(lab, port)->previous)

static inline struct node *lab_node_of(const struct lab *lab, uint32_t port)
{
	return &lab->nodes[lab_port(lab, port)->node];
}

static inline const struct lab_link *lab_link_of(const struct lab *lab, uint32_t port)
{
	return &lab->links[port / 2];
}

/* Once a lab is loaded, a host has exactly one. */
static inline uint32_t lab_host_port(const struct lab *lab, uint32_t host)
{
	return lab->nodes[host].last_port;
}

static inline bool lab_is_here(const struct lab *lab, uint32_t node)
{
	return lab->machine == NONE || lab->nodes[node].machine == lab->machine;
}

static inline bool lab_port_is_here(const struct lab *lab, uint32_t port)
{
	return lab_is_here(lab, lab_port(lab, port)->node);
}

static inline bool link_is_wire(const struct lab_link *link)
{
	return !link->vni && !*link->ports[0].device;
}

static inline size_t lab_port_count(const struct lab *lab)
{
	return 2 * lab->link_count;
}

static inline void values_put_default(struct values *values, unsigned int attr, uint64_t value)
{
	if (!values_have(values, attr))
		values_put(values, attr, value);
}

static inline double bytes_ns(double bytes, uint64_t bps)
{
	return bytes * 8e9 / (double)bps;
}

#endif /* ROCELAB_LAB_H */
