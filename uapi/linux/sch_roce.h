/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The netlink interface of sch_roce; Documentation/netlink.md explains it.
 * Numbers never change: new attributes and values go at the end.
 *
 * Sizes are bytes, rates bit/s, times ns, and shares parts of ROCE_SHARE_ONE.
 */
#ifndef _UAPI_LINUX_SCH_ROCE_H
#define _UAPI_LINUX_SCH_ROCE_H

#define ROCE_KIND		"roce"
#define ROCE_QUEUES		8
#define ROCE_DSCPS		64
#define ROCE_PCPS		8
#define ROCE_MAP_KEEP		0xff	/* in a request: leave this map entry alone */
#define ROCE_SHARE_ONE		1000000000
#define ROCE_NOTE_LEN		64

enum roce_role {
	ROCE_ROLE_SWITCH,
	ROCE_ROLE_HOST,
};

enum roce_trust {
	ROCE_TRUST_DSCP,
	ROCE_TRUST_PCP,
};

enum roce_match {
	ROCE_MATCH_ROCE,
	ROCE_MATCH_ALL,
};

enum roce_order {
	ROCE_ORDER_STRICT,
	ROCE_ORDER_ANY,
};

enum roce_wred_mode {
	ROCE_WRED_OFF,
	ROCE_WRED_ECN,
	ROCE_WRED_DROP,
};

enum roce_cc_kind {
	ROCE_CC_NONE,
	ROCE_CC_DCQCN,
};

enum roce_dcqcn_preset {
	ROCE_DCQCN_LAB,
	ROCE_DCQCN_PAPER,
	ROCE_DCQCN_CONNECTX,
};

enum roce_service {
	ROCE_SERVICE_RC,
	ROCE_SERVICE_UC,
	ROCE_SERVICE_UD,
};

/*
 * TCA_OPTIONS of the qdisc. A request changes only what it names: REPLACE
 * applies first, then DEFAULT, then the values. A dump has every setting of
 * the port's role, as it takes effect.
 */
enum {
	ROCE_A_PORT_UNSPEC,
	ROCE_A_PORT_PAD,
	ROCE_A_PORT_DEFAULT,		/* u64, request: bit N resets attribute N */
	ROCE_A_PORT_EXPLICIT,		/* u64, dump: bit N says that the user set N */
	ROCE_A_PORT_REPLACE,		/* flag, request: reset every setting */
	ROCE_A_PORT_HANDLE,		/* u32, request: give the qdisc this handle */
	ROCE_A_PORT_CLEAR_STATS,	/* request; its payload, if any, is a note to keep */
	ROCE_A_PORT_QUEUE,		/* nest of ROCE_A_QUEUE_*, once for each queue */
	ROCE_A_PORT_DSCP_MAP,		/* u8[ROCE_DSCPS], queue numbers */
	ROCE_A_PORT_PCP_MAP,		/* u8[ROCE_PCPS], queue numbers */
	ROCE_A_PORT_ROLE,		/* u32, enum roce_role */
	ROCE_A_PORT_RATE,		/* u64, rate */
	ROCE_A_PORT_TRUST,		/* u32, enum roce_trust */
	ROCE_A_PORT_MATCH,		/* u32, enum roce_match */
	ROCE_A_PORT_ORDER,		/* u32, enum roce_order */
	ROCE_A_PORT_STAMP_DSCP,		/* u32, 0 is off */
	ROCE_A_PORT_STAMP_ECT,		/* u32, boolean */
	ROCE_A_PORT_CC,			/* u32, enum roce_cc_kind */
	ROCE_A_PORT_CNP_DSCP,		/* u32 */
	ROCE_A_PORT_CNP_INTERVAL,	/* u64, time */
	ROCE_A_PORT_FLOW_LIMIT,		/* u32, entries in each direction */
	ROCE_A_PORT_FLOW_TIMEOUT,	/* u64, time */
	ROCE_A_PORT_DCQCN_PRESET,	/* u32, enum roce_dcqcn_preset */
	ROCE_A_PORT_DCQCN_G,		/* u32, share */
	ROCE_A_PORT_DCQCN_ALPHA_INIT,	/* u32, share */
	ROCE_A_PORT_DCQCN_ALPHA_PERIOD,	/* u64, time */
	ROCE_A_PORT_DCQCN_CUT_INTERVAL,	/* u64, time */
	ROCE_A_PORT_DCQCN_CLAMP,	/* u32, boolean */
	ROCE_A_PORT_DCQCN_TIMER,	/* u64, time */
	ROCE_A_PORT_DCQCN_BYTES,	/* u32, size */
	ROCE_A_PORT_DCQCN_STEPS,	/* u32 */
	ROCE_A_PORT_DCQCN_AI,		/* u64, rate */
	ROCE_A_PORT_DCQCN_HAI,		/* u64, rate */
	ROCE_A_PORT_DCQCN_MIN_RATE,	/* u64, rate */
	__ROCE_A_PORT_MAX,
};

#define ROCE_A_PORT_MAX (__ROCE_A_PORT_MAX - 1)

/* Inside ROCE_A_PORT_QUEUE, and TCA_OPTIONS of a class. Queue N is class N + 1. */
enum {
	ROCE_A_QUEUE_UNSPEC,
	ROCE_A_QUEUE_PAD,
	ROCE_A_QUEUE_DEFAULT,		/* u64, as for the port */
	ROCE_A_QUEUE_EXPLICIT,		/* u64, as for the port */
	ROCE_A_QUEUE_INDEX,		/* u32, required */
	ROCE_A_QUEUE_GROUP,		/* u32 */
	ROCE_A_QUEUE_STRICT,		/* u32, boolean; belongs to the group */
	ROCE_A_QUEUE_WEIGHT,		/* u32; belongs to the group; alone, it ends STRICT */
	ROCE_A_QUEUE_LIMIT,		/* u32, size */
	ROCE_A_QUEUE_WRED,		/* u32, enum roce_wred_mode */
	ROCE_A_QUEUE_WRED_MIN,		/* u32, size */
	ROCE_A_QUEUE_WRED_MAX,		/* u32, size */
	ROCE_A_QUEUE_WRED_PROB,		/* u32, share */
	ROCE_A_QUEUE_PFC,		/* u32, boolean */
	ROCE_A_QUEUE_XON,		/* u32, size */
	ROCE_A_QUEUE_XOFF,		/* u32, size */
	ROCE_A_QUEUE_HEADROOM,		/* u32, size; "auto" is its default */
	__ROCE_A_QUEUE_MAX,
};

#define ROCE_A_QUEUE_MAX (__ROCE_A_QUEUE_MAX - 1)

/*
 * TCA_STATS_APP. The plain nests count from ROCE_A_PORT_CLEAR_STATS on, and the
 * totals from when the port was added. A class has only the queue's nests; in
 * those of the qdisc, the eight queues are added up.
 */
enum {
	ROCE_A_STATS_UNSPEC,
	ROCE_A_STATS_PORT,		/* nest of ROCE_A_PSTAT_* */
	ROCE_A_STATS_PORT_TOTAL,
	ROCE_A_STATS_QUEUE,		/* nest of ROCE_A_QSTAT_* */
	ROCE_A_STATS_QUEUE_TOTAL,
	ROCE_A_STATS_NOTE,		/* ROCE_NOTE_LEN bytes: what came with the last clear */
	__ROCE_A_STATS_MAX,
};

#define ROCE_A_STATS_MAX (__ROCE_A_STATS_MAX - 1)

/* Each is a u64; Documentation/counters.md defines them. */
enum {
	ROCE_A_PSTAT_UNSPEC,
	ROCE_A_PSTAT_PAD,
	ROCE_A_PSTAT_PAUSE_IGNORED,
	ROCE_A_PSTAT_CE_RECEIVED,
	ROCE_A_PSTAT_CE_UNPAIRED,
	ROCE_A_PSTAT_CE_IGNORED,
	ROCE_A_PSTAT_CNP_SENT,
	ROCE_A_PSTAT_CNP_RECEIVED,
	ROCE_A_PSTAT_CNP_IGNORED,
	ROCE_A_PSTAT_PAIR_COLLISIONS,
	ROCE_A_PSTAT_PAIR_AMBIGUOUS,
	ROCE_A_PSTAT_FLOW_ENTRIES,
	ROCE_A_PSTAT_FLOW_EVICTIONS,
	ROCE_A_PSTAT_FLOW_OVERFLOWS,
	__ROCE_A_PSTAT_MAX,
};

#define ROCE_A_PSTAT_MAX (__ROCE_A_PSTAT_MAX - 1)

enum {
	ROCE_A_QSTAT_UNSPEC,
	ROCE_A_QSTAT_PAD,
	ROCE_A_QSTAT_TX_PACKETS,
	ROCE_A_QSTAT_TX_BYTES,
	ROCE_A_QSTAT_ROCE_PACKETS,
	ROCE_A_QSTAT_ROCE_BYTES,
	ROCE_A_QSTAT_OTHER_PACKETS,
	ROCE_A_QSTAT_OTHER_BYTES,
	ROCE_A_QSTAT_BACKLOG_PACKETS,
	ROCE_A_QSTAT_BACKLOG_BYTES,
	ROCE_A_QSTAT_PEAK_BYTES,
	ROCE_A_QSTAT_CE_MARKED,
	ROCE_A_QSTAT_ROCE_LOSSY_PACKETS,
	ROCE_A_QSTAT_UNPROTECTED_PACKETS,
	ROCE_A_QSTAT_DROPS,
	ROCE_A_QSTAT_DROPS_LIMIT,
	ROCE_A_QSTAT_DROPS_WRED,
	ROCE_A_QSTAT_DROPS_HEADROOM,
	ROCE_A_QSTAT_DROPS_MEMORY,
	ROCE_A_QSTAT_DROPS_GSO,
	ROCE_A_QSTAT_DROPS_FLUSH,
	ROCE_A_QSTAT_INGRESS_BACKLOG_BYTES,
	ROCE_A_QSTAT_INGRESS_HEADROOM_DROPS,
	ROCE_A_QSTAT_HEADROOM_PEAK_BYTES,
	ROCE_A_QSTAT_XOFF_EVENTS,
	ROCE_A_QSTAT_XOFF_SENT,
	ROCE_A_QSTAT_XON_SENT,
	ROCE_A_QSTAT_XOFF_RECEIVED,
	ROCE_A_QSTAT_XON_RECEIVED,
	ROCE_A_QSTAT_PAUSE_SENT_NS,
	ROCE_A_QSTAT_PAUSE_RECEIVED_NS,
	ROCE_A_QSTAT_WATCHDOG_STORMS,
	ROCE_A_QSTAT_WATCHDOG_RESTORES,
	__ROCE_A_QSTAT_MAX,
};

#define ROCE_A_QSTAT_MAX (__ROCE_A_QSTAT_MAX - 1)

/* Generic netlink. */
#define ROCE_GENL_NAME		"roce"
#define ROCE_GENL_VERSION	1

enum {
	ROCE_CMD_UNSPEC,
	ROCE_CMD_FLOW_GET,		/* dump only; needs ROCE_A_FLOW_IFINDEX */
};

/* One queue pair, seen from the host port that it sends through. */
enum {
	ROCE_A_FLOW_UNSPEC,
	ROCE_A_FLOW_PAD,
	ROCE_A_FLOW_IFINDEX,		/* u32 */
	ROCE_A_FLOW_SRC,		/* 4 or 16 bytes */
	ROCE_A_FLOW_DST,		/* 4 or 16 bytes */
	ROCE_A_FLOW_SRC_QPN,		/* u32, absent until the flow is paired */
	ROCE_A_FLOW_DST_QPN,		/* u32, absent for UD */
	ROCE_A_FLOW_SERVICE,		/* u32, enum roce_service */
	ROCE_A_FLOW_QUEUE,		/* u32 */
	ROCE_A_FLOW_RATE,		/* u64, rate */
	ROCE_A_FLOW_TARGET,		/* u64, rate */
	ROCE_A_FLOW_ALPHA,		/* u32, share */
	ROCE_A_FLOW_TX_PACKETS,		/* u64 */
	ROCE_A_FLOW_TX_BYTES,		/* u64 */
	ROCE_A_FLOW_BACKLOG_BYTES,	/* u64 */
	ROCE_A_FLOW_CNP_RECEIVED,	/* u64 */
	ROCE_A_FLOW_CNP_SENT,		/* u64 */
	__ROCE_A_FLOW_MAX,
};

#define ROCE_A_FLOW_MAX (__ROCE_A_FLOW_MAX - 1)

#endif /* _UAPI_LINUX_SCH_ROCE_H */
