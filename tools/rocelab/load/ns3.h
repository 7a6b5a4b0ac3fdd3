/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_NS3_H
#define ROCELAB_NS3_H

#include "load/load.h"
#include "load/tokens.h"

/* The DSCP for one of the simulator's priorities. */
#define NS3_DSCP(priority) ((priority)*8 + 2)

#define NS3_MAX_MAP 64

/* The values of CC_MODE. */
enum {
	MODE_NONE,
	MODE_DCQCN,
	MODE_HPCC = 3,
	MODE_TIMELY = 7,
	MODE_DCTCP,
	MODE_PINT = 10
};

enum ns3_key {
	QCN,
	DYNAMIC,
	PAYLOAD,
	STOP,
	CC,
	ALPHA_PERIOD,
	CUT_INTERVAL,
	CLAMP,
	TIMER,
	GAIN,
	STEPS,
	AI,
	HAI,
	FLOOR,
	LOSS,
	ACK_INTERVAL,
	TO_ZERO,
	WINDOW,
	GLOBAL_WINDOW,
	VARIABLE_WINDOW,
	RATE_BOUND,
	ACK_FIRST,
	BUFFER,
	TRACE,
	PAUSE_TIME,
	DCTCP_AI,
	FAST_REACT,
	TARGET,
	STAGES,
	MULTI_RATE,
	SAMPLED_FEEDBACK,
	PFC,
	IRN,
	BALANCER,
	SEED,
	NUMBERS,
};

enum {
	KMIN,
	KMAX,
	PMAX,
	MAPS
};

extern const char *const ns3_map_names[MAPS];

/* A case, beside what is in its lab. */
struct ns3_case {
	struct lab *lab;
	uint64_t node_count;
	uint32_t *node_of; /* by the simulator's number; NONE for a node without a link */
	bool *is_nvswitch; /* by the lab's node */

	const char *path; /* of the configuration, or NULL */
	bool is_conweave; /* only its switches put ACKs first, whatever ACK_HIGH_PRIO says */
	struct tokens tokens;
	double value[NUMBERS];
	struct {
		unsigned int line;
		uint64_t count, bps[NS3_MAX_MAP];
		double value[NS3_MAX_MAP];
	} maps[MAPS];
};

/* ns3_config.c. The lab has its links. */
int ns3_read_config(struct ns3_case *c, struct error *err);
void ns3_not_honoured(const struct ns3_case *c, enum ns3_key key, bool matters,
		      const char *instead);

/* ns3_options.c. It has its flows too, and each host one link. */
int ns3_set_options(const struct ns3_case *c, struct error *err);

#endif /* ROCELAB_NS3_H */
