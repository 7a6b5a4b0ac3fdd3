/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The netlink interface of sch_roce; Documentation/internals/netlink.md explains it.
 * Numbers never change: new attributes and values go at the end.
 *
 * Sizes are bytes, rates bit/s, times ns, and shares parts of ROCE_SHARE_ONE.
 */
#ifndef _UAPI_LINUX_SCH_ROCE_H
#define _UAPI_LINUX_SCH_ROCE_H

#include <linux/types.h>

#define ROCE_KIND		"roce"
#define ROCE_QUEUES		8
#define ROCE_NO_QUEUE		ROCE_QUEUES
#define ROCE_DSCPS		64
#define ROCE_PCPS		8
#define ROCE_MAP_KEEP		0xff	/* in a request: leave this map entry alone */
#define ROCE_SHARE_ONE		1000000000
#define ROCE_NOTE_LEN		64
#define ROCE_CREDIT_MIN_FRAMES	3	/* the least credit, in largest frames */

/* BEGIN GENERATED from uapi/attributes.yaml by "make regen" */
enum roce_role {
	ROCE_ROLE_SWITCH,
	ROCE_ROLE_HOST,
};

enum roce_profile_kind {
	ROCE_PROFILE_LAB,
	ROCE_PROFILE_CISCO,
	ROCE_PROFILE_NVIDIA,
	ROCE_PROFILE_SONIC,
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

enum roce_watchdog_action {
	ROCE_WATCHDOG_OFF,
	ROCE_WATCHDOG_DROP,
	ROCE_WATCHDOG_FORWARD,
	ROCE_WATCHDOG_ALERT,
};

enum roce_accept {
	ROCE_ACCEPT_QUEUE_0,
	ROCE_ACCEPT_QUEUE_1,
	ROCE_ACCEPT_QUEUE_2,
	ROCE_ACCEPT_QUEUE_3,
	ROCE_ACCEPT_QUEUE_4,
	ROCE_ACCEPT_QUEUE_5,
	ROCE_ACCEPT_QUEUE_6,
	ROCE_ACCEPT_QUEUE_7,
	ROCE_ACCEPT_NO_PFC,
	ROCE_ACCEPT_UNMAPPED,
	ROCE_ACCEPT_ROCE_LOSSY,
	ROCE_ACCEPT_NO_ECN,
	ROCE_ACCEPT_NO_CC,
	ROCE_ACCEPT_NO_ECT,
	ROCE_ACCEPT_CNP_PRIORITY,
	ROCE_ACCEPT_ORDER,
	ROCE_ACCEPT_HEADROOM,
	ROCE_ACCEPT_NOT_OBEYED,
	ROCE_ACCEPT_LOSSLESS_DROPS,
	ROCE_ACCEPT_FLOW_LIMIT,
	ROCE_ACCEPT_NO_WATCHDOG,
	ROCE_ACCEPT_WATCHDOG_TIME,
	ROCE_ACCEPT_STORM,
	ROCE_ACCEPT_PFC_MISMATCH,
	ROCE_ACCEPT_MAP_MISMATCH,
	ROCE_ACCEPT_TRUST_MISMATCH,
	ROCE_ACCEPT_RATE_MISMATCH,
	ROCE_ACCEPT_CREDIT_MISMATCH,
	ROCE_ACCEPT_CREDIT_SILENT,
	ROCE_ACCEPT_CREDIT_SIZE,
	ROCE_ACCEPT_HASH_POLICY,
	ROCE_ACCEPT_MTU,
	ROCE_ACCEPT_PORT_ON_BRIDGE,
	ROCE_ACCEPT_BARE_PEER,
	ROCE_ACCEPT_BRIDGE_BETWEEN,
	ROCE_ACCEPT_BARE_MEMBER,
	ROCE_ACCEPT_VETH_RING,
	ROCE_ACCEPT_VETH_RPS,
	ROCE_ACCEPT_BACKLOG,
	ROCE_ACCEPT_DEVICE_DROPS,
	ROCE_ACCEPT_LINK_DOWN,
	ROCE_ACCEPT_MEMORY_PRESSURE,
	ROCE_ACCEPT_RATE_NOT_REACHED,
	ROCE_ACCEPT_OTHER_RDMA,
	ROCE_ACCEPT_RXE_NETNS,
	ROCE_ACCEPT_MIRRED,
	ROCE_ACCEPT_DRIVER_DCB,
	ROCE_ACCEPT_CONTROL_QUEUE,
	ROCE_ACCEPT_GLOBAL_PAUSE,
	ROCE_ACCEPT_DCBX_AGENT,
	ROCE_ACCEPT_PORT_REPLACED,
	ROCE_ACCEPT_PORT_ON_PORT,
	ROCE_ACCEPT_PORT_ON_TUNNEL,
	ROCE_ACCEPT_TUNNEL_DSCP,
	ROCE_ACCEPT_TUNNEL_MATCH,
	ROCE_ACCEPT_TUNNEL_OPAQUE,
	ROCE_ACCEPT_TUNNEL_MTU,
	ROCE_ACCEPT_NO_TELEMETRY,
	ROCE_ACCEPT_NO_FEEDBACK,
};

enum roce_cc_kind {
	ROCE_CC_NONE,
	ROCE_CC_DCQCN,
	ROCE_CC_DCTCP,
	ROCE_CC_TIMELY,
	ROCE_CC_HPCC,
	ROCE_CC_NSCC,
	ROCE_CC_SWIFT,
};

enum roce_dcqcn_preset {
	ROCE_DCQCN_LAB,
	ROCE_DCQCN_PAPER,
	ROCE_DCQCN_CONNECTX,
};

/*
 * TCA_OPTIONS of the qdisc. A request changes only what it names: REPLACE applies
 * first, then PROFILE, then DEFAULT, then the values. A dump has every setting of the
 * port's role, as it takes effect.
 */
enum {
	ROCE_A_PORT_UNSPEC,
	ROCE_A_PORT_PAD,
	ROCE_A_PORT_DEFAULT,		/* u64; request: bit N resets attribute N */
	ROCE_A_PORT_EXPLICIT,		/* u64; dump: bit N says that the user set N */
	ROCE_A_PORT_REPLACE,		/* flag; request: reset every setting */
	ROCE_A_PORT_HANDLE,		/* u32; request: give the qdisc this handle */
	ROCE_A_PORT_CLEAR_STATS,	/* binary; request: any payload is a note to keep */
	ROCE_A_PORT_QUEUE,		/* nest of ROCE_A_QUEUE_*; once for each queue */
	ROCE_A_PORT_DSCP_MAP,		/* u8[ROCE_DSCPS], queue numbers */
	ROCE_A_PORT_PCP_MAP,		/* u8[ROCE_PCPS], queue numbers */
	ROCE_A_PORT_ROLE,		/* u32, enum roce_role */
	ROCE_A_PORT_RATE,		/* u64, rate */
	ROCE_A_PORT_TRUST,		/* u32, enum roce_trust */
	ROCE_A_PORT_MATCH,		/* u32, enum roce_match */
	ROCE_A_PORT_ORDER,		/* u32, enum roce_order */
	ROCE_A_PORT_STAMP_DSCP,		/* u32; 0 is off */
	ROCE_A_PORT_STAMP_ECT,		/* u32, boolean */
	ROCE_A_PORT_CC,			/* u32, enum roce_cc_kind */
	ROCE_A_PORT_CNP_DSCP,		/* u32 */
	ROCE_A_PORT_CNP_INTERVAL,	/* u64, time */
	ROCE_A_PORT_FLOW_LIMIT,		/* u32; entries in each direction */
	ROCE_A_PORT_FLOW_TIMEOUT,	/* u64, time */
	ROCE_A_PORT_DCQCN_PRESET,	/* u32, enum roce_dcqcn_preset */
	ROCE_A_PORT_DCQCN_G,		/* u32, share */
	ROCE_A_PORT_DCQCN_ALPHA_INIT,	/* u32, share */
	ROCE_A_PORT_DCQCN_ALPHA_PERIOD,	/* u64, time */
	ROCE_A_PORT_DCQCN_CUT_INTERVAL,	/* u64, time */
	ROCE_A_PORT_DCQCN_CLAMP,	/* u32, boolean */
	ROCE_A_PORT_DCQCN_TIMER,	/* u64, time */
	ROCE_A_PORT_DCQCN_BYTES,	/* u32, size; 0 is off */
	ROCE_A_PORT_DCQCN_STEPS,	/* u32 */
	ROCE_A_PORT_DCQCN_AI,		/* u64, rate */
	ROCE_A_PORT_DCQCN_HAI,		/* u64, rate */
	ROCE_A_PORT_DCQCN_MIN_RATE,	/* u64, rate */
	ROCE_A_PORT_PROFILE,		/* u32, enum roce_profile_kind */
	ROCE_A_PORT_PFC_ASYMMETRIC,	/* u32, boolean */
	ROCE_A_PORT_WATCHDOG,		/* u32, enum roce_watchdog_action */
	ROCE_A_PORT_WATCHDOG_DETECT,	/* u64, time */
	ROCE_A_PORT_WATCHDOG_RESTORE,	/* u64, time */
	ROCE_A_PORT_DRIVER_DCB,		/* flag; dump: dcbnl goes to the driver, not to the port */
	ROCE_A_PORT_WRED_SEED,		/* u32; 0 is off; off picks a random seed */
	ROCE_A_PORT_DCQCN_SAMPLED,	/* u32, boolean */
	ROCE_A_PORT_SFC_INTERVAL,	/* u64, time */
	ROCE_A_PORT_SFC_MAX_PAUSE,	/* u64, time */
	ROCE_A_PORT_SFC_PROXY,		/* u32, boolean */
	ROCE_A_PORT_SFC_OBEY,		/* u32, boolean */
	ROCE_A_PORT_DCQCN_DILATION,	/* u32 */
	ROCE_A_PORT_CONTROL_QUEUE,	/* u32, a queue's number, or ROCE_NO_QUEUE */
	ROCE_A_PORT_DELAY_HISTOGRAM,	/* u32, boolean */
	ROCE_A_PORT_ACCEPT,		/* u64, bit N is N of enum roce_accept */
	ROCE_A_PORT_CC_PARAMS,		/* nest of ROCE_A_CC_*; of each algorithm */
	ROCE_A_PORT_BASE_RTT,		/* u64, time */
	ROCE_A_PORT_FEEDBACK_DSCP,	/* u32; 0 is off */
	ROCE_A_PORT_FEEDBACK_TIMEOUT,	/* u64, time */
	ROCE_A_PORT_TELEMETRY,		/* u32, boolean */
	ROCE_A_PORT_TRIM_NACK,		/* u32, boolean */
	ROCE_A_PORT_ENTROPY_BITS,	/* u32 */
	__ROCE_A_PORT_MAX,
};

#define ROCE_A_PORT_MAX (__ROCE_A_PORT_MAX - 1)

enum roce_wred_mode {
	ROCE_WRED_OFF,
	ROCE_WRED_ECN,
	ROCE_WRED_DROP,
};

/* Inside ROCE_A_PORT_QUEUE, and TCA_OPTIONS of a class. Queue N is class N + 1. */
enum {
	ROCE_A_QUEUE_UNSPEC,
	ROCE_A_QUEUE_PAD,
	ROCE_A_QUEUE_DEFAULT,		/* u64; as for the port */
	ROCE_A_QUEUE_EXPLICIT,		/* u64; as for the port */
	ROCE_A_QUEUE_INDEX,		/* u32; required */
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
	ROCE_A_QUEUE_RESERVED,		/* u32, size */
	ROCE_A_QUEUE_ALPHA,		/* u64, a share that may be above one; 0 is off */
	ROCE_A_QUEUE_XON_OFFSET,	/* u32, size */
	ROCE_A_QUEUE_SFC_THRESHOLD,	/* u32, size; 0 is off */
	ROCE_A_QUEUE_SFC_TARGET,	/* u32, size */
	ROCE_A_QUEUE_CREDIT,		/* u32, size; 0 is off */
	ROCE_A_QUEUE_MIN_RATE,		/* u64, rate; 0 is off */
	ROCE_A_QUEUE_MAX_RATE,		/* u64, rate; 0 is off */
	ROCE_A_QUEUE_PFC_WATCHDOG,	/* u32, enum roce_watchdog_action */
	ROCE_A_QUEUE_TRIM,		/* u32, size; 0 is off */
	ROCE_A_QUEUE_TRIM_DSCP,		/* u32 */
	ROCE_A_QUEUE_TRIM_QUEUE,	/* u32 */
	__ROCE_A_QUEUE_MAX,
};

#define ROCE_A_QUEUE_MAX (__ROCE_A_QUEUE_MAX - 1)

/* Inside ROCE_A_PORT_CC_PARAMS. Each nest has masks of its own, and each value is a u64. */
enum {
	ROCE_A_CC_UNSPEC,
	ROCE_A_CC_DCQCN,
	ROCE_A_CC_DCTCP,
	ROCE_A_CC_TIMELY,
	ROCE_A_CC_HPCC,
	ROCE_A_CC_NSCC,
	ROCE_A_CC_SWIFT,
	__ROCE_A_CC_MAX,
};

#define ROCE_A_CC_MAX (__ROCE_A_CC_MAX - 1)

/* Inside ROCE_A_FLOW_CC. */
enum {
	ROCE_A_CC_FLOW_UNSPEC,
	ROCE_A_CC_FLOW_DCQCN,
	ROCE_A_CC_FLOW_DCTCP,
	ROCE_A_CC_FLOW_TIMELY,
	ROCE_A_CC_FLOW_HPCC,
	ROCE_A_CC_FLOW_NSCC,
	ROCE_A_CC_FLOW_SWIFT,
	__ROCE_A_CC_FLOW_MAX,
};

#define ROCE_A_CC_FLOW_MAX (__ROCE_A_CC_FLOW_MAX - 1)

enum roce_balance {
	ROCE_BALANCE_OFF,
	ROCE_BALANCE_ECMP,
	ROCE_BALANCE_FLOWLET,
	ROCE_BALANCE_SPRAY,
};

enum roce_spray {
	ROCE_SPRAY_WRITE_ONLY,
	ROCE_SPRAY_ALL,
};

/* The switch of a network namespace, over generic netlink. Settings work as a port's do. */
enum {
	ROCE_A_SWITCH_UNSPEC,
	ROCE_A_SWITCH_PAD,
	ROCE_A_SWITCH_DEFAULT,		/* u64; request: as for a port */
	ROCE_A_SWITCH_EXPLICIT,		/* u64; reply: as for a port */
	ROCE_A_SWITCH_REPLACE,		/* flag; request: as for a port */
	ROCE_A_SWITCH_CHECK,		/* u64; request: only check, with this size reserved */
	ROCE_A_SWITCH_CLEAR_STATS,	/* flag; request */
	ROCE_A_SWITCH_STATS,		/* nest of ROCE_A_SSTAT_*; reply: since the last clear */
	ROCE_A_SWITCH_STATS_TOTAL,	/* nest of ROCE_A_SSTAT_*; reply: since the start */
	ROCE_A_SWITCH_EVENT_SEQ,	/* u64; reply: of the last event that was sent */
	ROCE_A_SWITCH_BUFFER,		/* u32, size; "auto" is its default; 0 is none */
	ROCE_A_SWITCH_BALANCE,		/* u32, enum roce_balance */
	ROCE_A_SWITCH_BALANCE_SEED,	/* u32 */
	ROCE_A_SWITCH_FLOWLET_GAP,	/* u64, time; "auto" is its default; it reads 0 */
	ROCE_A_SWITCH_SPRAY,		/* u32, enum roce_spray */
	ROCE_A_SWITCH_SFC,		/* u32, boolean */
	ROCE_A_SWITCH_SFC_DSCP,		/* u32 */
	ROCE_A_SWITCH_ACCEPT,		/* u64, bit N is N of enum roce_accept */
	__ROCE_A_SWITCH_MAX,
};

#define ROCE_A_SWITCH_MAX (__ROCE_A_SWITCH_MAX - 1)

/* A port's counters. Each is a u64. */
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
	ROCE_A_PSTAT_FLOWLETS,
	ROCE_A_PSTAT_FLOWLETS_MOVED,
	ROCE_A_PSTAT_SPRAYED_PACKETS,
	ROCE_A_PSTAT_SFC_SENT,
	ROCE_A_PSTAT_SFC_RECEIVED,
	ROCE_A_PSTAT_SFC_IGNORED,
	ROCE_A_PSTAT_SFC_PROXIED,
	ROCE_A_PSTAT_CONTROL_PACKETS,
	ROCE_A_PSTAT_GLOBAL_PAUSES,
	ROCE_A_PSTAT_FEEDBACK_SENT,
	ROCE_A_PSTAT_FEEDBACK_RECEIVED,
	ROCE_A_PSTAT_FEEDBACK_IGNORED,
	ROCE_A_PSTAT_FEEDBACK_TIMEOUTS,
	ROCE_A_PSTAT_FEEDBACK_SILENT,
	ROCE_A_PSTAT_FEEDBACK_UNFIT,
	ROCE_A_PSTAT_TELEMETRY_FULL,
	ROCE_A_PSTAT_TELEMETRY_MISSING,
	ROCE_A_PSTAT_TRIM_RECEIVED,
	ROCE_A_PSTAT_TRIM_NACKS,
	__ROCE_A_PSTAT_MAX,
};

#define ROCE_A_PSTAT_MAX (__ROCE_A_PSTAT_MAX - 1)

/* A queue's counters. Each is a u64. */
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
	ROCE_A_QSTAT_DROPS_WATCHDOG,
	ROCE_A_QSTAT_DROPS_BUFFER,
	ROCE_A_QSTAT_INGRESS_WATCHDOG_DROPS,
	ROCE_A_QSTAT_INGRESS_PEAK_BYTES,
	ROCE_A_QSTAT_PAUSED,
	ROCE_A_QSTAT_PAUSING,
	ROCE_A_QSTAT_STORM,
	ROCE_A_QSTAT_CREDIT_BYTES,
	ROCE_A_QSTAT_CREDIT_PEER_BYTES,
	ROCE_A_QSTAT_CREDIT_STALLED,
	ROCE_A_QSTAT_CREDIT_STALLS,
	ROCE_A_QSTAT_CREDIT_STALL_NS,
	ROCE_A_QSTAT_CREDIT_SENT,
	ROCE_A_QSTAT_CREDIT_RECEIVED,
	ROCE_A_QSTAT_PEAK_DELAY_NS,
	ROCE_A_QSTAT_TRIM_PACKETS,
	ROCE_A_QSTAT_TRIM_SENT,
	ROCE_A_QSTAT_TRIM_DROPS,
	__ROCE_A_QSTAT_MAX,
};

#define ROCE_A_QSTAT_MAX (__ROCE_A_QSTAT_MAX - 1)

/* A switch's counters. Each is a u64. */
enum {
	ROCE_A_SSTAT_UNSPEC,
	ROCE_A_SSTAT_PAD,
	ROCE_A_SSTAT_PORTS,
	ROCE_A_SSTAT_RESERVED_BYTES,
	ROCE_A_SSTAT_SHARED_BYTES,
	ROCE_A_SSTAT_SHARED_USED_BYTES,
	ROCE_A_SSTAT_SHARED_PEAK_BYTES,
	ROCE_A_SSTAT_PATH_CHANGES,
	__ROCE_A_SSTAT_MAX,
};

#define ROCE_A_SSTAT_MAX (__ROCE_A_SSTAT_MAX - 1)

/* Inside ROCE_A_CC_DCQCN. */
enum {
	ROCE_A_DCQCN_UNSPEC,
	ROCE_A_DCQCN_PAD,
	ROCE_A_DCQCN_DEFAULT,		/* u64; as for the port */
	ROCE_A_DCQCN_EXPLICIT,		/* u64; as for the port */
	ROCE_A_DCQCN_WINDOW,		/* u64, size; 0 is off */
	__ROCE_A_DCQCN_MAX,
};

#define ROCE_A_DCQCN_MAX (__ROCE_A_DCQCN_MAX - 1)

/* Inside ROCE_A_CC_FLOW_DCQCN. */
enum {
	ROCE_A_DCQCN_FLOW_UNSPEC,
	ROCE_A_DCQCN_FLOW_PAD,
	__ROCE_A_DCQCN_FLOW_MAX,
};

#define ROCE_A_DCQCN_FLOW_MAX (__ROCE_A_DCQCN_FLOW_MAX - 1)

/* Inside ROCE_A_CC_DCTCP. */
enum {
	ROCE_A_DCTCP_UNSPEC,
	ROCE_A_DCTCP_PAD,
	ROCE_A_DCTCP_DEFAULT,		/* u64; as for the port */
	ROCE_A_DCTCP_EXPLICIT,		/* u64; as for the port */
	ROCE_A_DCTCP_G,			/* u64, share */
	ROCE_A_DCTCP_AI,		/* u64, rate */
	ROCE_A_DCTCP_MIN_RATE,		/* u64, rate */
	ROCE_A_DCTCP_WINDOW,		/* u64, size; 0 is off */
	__ROCE_A_DCTCP_MAX,
};

#define ROCE_A_DCTCP_MAX (__ROCE_A_DCTCP_MAX - 1)

/* Inside ROCE_A_CC_FLOW_DCTCP. */
enum {
	ROCE_A_DCTCP_FLOW_UNSPEC,
	ROCE_A_DCTCP_FLOW_PAD,
	__ROCE_A_DCTCP_FLOW_MAX,
};

#define ROCE_A_DCTCP_FLOW_MAX (__ROCE_A_DCTCP_FLOW_MAX - 1)

/* Inside ROCE_A_CC_TIMELY. */
enum {
	ROCE_A_TIMELY_UNSPEC,
	ROCE_A_TIMELY_PAD,
	ROCE_A_TIMELY_DEFAULT,		/* u64; as for the port */
	ROCE_A_TIMELY_EXPLICIT,		/* u64; as for the port */
	ROCE_A_TIMELY_LOW,		/* u64, time */
	ROCE_A_TIMELY_HIGH,		/* u64, time */
	ROCE_A_TIMELY_MIN_RTT,		/* u64, time */
	ROCE_A_TIMELY_ALPHA,		/* u64, share */
	ROCE_A_TIMELY_BETA,		/* u64, share */
	ROCE_A_TIMELY_AI,		/* u64, rate */
	ROCE_A_TIMELY_HAI,		/* u64, rate */
	ROCE_A_TIMELY_MIN_RATE,		/* u64, rate */
	ROCE_A_TIMELY_WINDOW,		/* u64, size; 0 is off */
	__ROCE_A_TIMELY_MAX,
};

#define ROCE_A_TIMELY_MAX (__ROCE_A_TIMELY_MAX - 1)

/* Inside ROCE_A_CC_FLOW_TIMELY. */
enum {
	ROCE_A_TIMELY_FLOW_UNSPEC,
	ROCE_A_TIMELY_FLOW_PAD,
	ROCE_A_TIMELY_FLOW_INCREASES,	/* u64; rounds in a row in which the rate rose */
	__ROCE_A_TIMELY_FLOW_MAX,
};

#define ROCE_A_TIMELY_FLOW_MAX (__ROCE_A_TIMELY_FLOW_MAX - 1)

/* Inside ROCE_A_CC_HPCC. */
enum {
	ROCE_A_HPCC_UNSPEC,
	ROCE_A_HPCC_PAD,
	ROCE_A_HPCC_DEFAULT,		/* u64; as for the port */
	ROCE_A_HPCC_EXPLICIT,		/* u64; as for the port */
	ROCE_A_HPCC_TARGET,		/* u64, share */
	ROCE_A_HPCC_AI,			/* u64, rate */
	ROCE_A_HPCC_STAGES,		/* u64 */
	ROCE_A_HPCC_FAST_REACT,		/* u64, boolean */
	ROCE_A_HPCC_MIN_RATE,		/* u64, rate */
	ROCE_A_HPCC_WINDOW,		/* u64, size; 0 is off */
	__ROCE_A_HPCC_MAX,
};

#define ROCE_A_HPCC_MAX (__ROCE_A_HPCC_MAX - 1)

/* Inside ROCE_A_CC_FLOW_HPCC. */
enum {
	ROCE_A_HPCC_FLOW_UNSPEC,
	ROCE_A_HPCC_FLOW_PAD,
	ROCE_A_HPCC_FLOW_LOAD,		/* u64, a share that may be above one; of its busiest hop */
	__ROCE_A_HPCC_FLOW_MAX,
};

#define ROCE_A_HPCC_FLOW_MAX (__ROCE_A_HPCC_FLOW_MAX - 1)

/* Inside ROCE_A_CC_NSCC. */
enum {
	ROCE_A_NSCC_UNSPEC,
	ROCE_A_NSCC_PAD,
	ROCE_A_NSCC_DEFAULT,		/* u64; as for the port */
	ROCE_A_NSCC_EXPLICIT,		/* u64; as for the port */
	ROCE_A_NSCC_TARGET,		/* u64, time */
	ROCE_A_NSCC_MAX_WINDOW,		/* u64, a share that may be above one */
	ROCE_A_NSCC_GAMMA,		/* u64, share */
	ROCE_A_NSCC_REFERENCE_RTT,	/* u64, time */
	ROCE_A_NSCC_IDLE_DELAY,		/* u64, time */
	ROCE_A_NSCC_QUICK_ADAPT,	/* u64, boolean */
	__ROCE_A_NSCC_MAX,
};

#define ROCE_A_NSCC_MAX (__ROCE_A_NSCC_MAX - 1)

/* Inside ROCE_A_CC_FLOW_NSCC. */
enum {
	ROCE_A_NSCC_FLOW_UNSPEC,
	ROCE_A_NSCC_FLOW_PAD,
	ROCE_A_NSCC_FLOW_DELAY,		/* u64, time; its average queueing delay */
	ROCE_A_NSCC_FLOW_BASE_RTT,	/* u64, time; its shortest round trip */
	__ROCE_A_NSCC_FLOW_MAX,
};

#define ROCE_A_NSCC_FLOW_MAX (__ROCE_A_NSCC_FLOW_MAX - 1)

/* Inside ROCE_A_CC_SWIFT. */
enum {
	ROCE_A_SWIFT_UNSPEC,
	ROCE_A_SWIFT_PAD,
	ROCE_A_SWIFT_DEFAULT,		/* u64; as for the port */
	ROCE_A_SWIFT_EXPLICIT,		/* u64; as for the port */
	ROCE_A_SWIFT_TARGET,		/* u64, time */
	ROCE_A_SWIFT_RANGE,		/* u64, time */
	ROCE_A_SWIFT_AI,		/* u64, a share that may be above one */
	ROCE_A_SWIFT_BETA,		/* u64, share */
	ROCE_A_SWIFT_MAX_DECREASE,	/* u64, share */
	ROCE_A_SWIFT_MAX_WINDOW,	/* u64, size */
	__ROCE_A_SWIFT_MAX,
};

#define ROCE_A_SWIFT_MAX (__ROCE_A_SWIFT_MAX - 1)

/* Inside ROCE_A_CC_FLOW_SWIFT. */
enum {
	ROCE_A_SWIFT_FLOW_UNSPEC,
	ROCE_A_SWIFT_FLOW_PAD,
	ROCE_A_SWIFT_FLOW_TARGET_RTT,	/* u64, time; the target for its window */
	ROCE_A_SWIFT_FLOW_AVERAGE_RTT,	/* u64, time; its smoothed round trip */
	__ROCE_A_SWIFT_FLOW_MAX,
};

#define ROCE_A_SWIFT_FLOW_MAX (__ROCE_A_SWIFT_FLOW_MAX - 1)

/* END GENERATED */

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
	ROCE_A_STATS_DELAY,		/* struct roce_delay_histogram; of a class, if it has one */
	ROCE_A_STATS_DELAY_TOTAL,
	__ROCE_A_STATS_MAX,
};

#define ROCE_A_STATS_MAX (__ROCE_A_STATS_MAX - 1)

#define ROCE_DELAY_BUCKETS	25

/* Bucket N has the packets that waited up to 2^N us and fit no earlier one; the last, the rest. */
struct roce_delay_histogram {
	__u64 sum_ns;
	__u64 packets[ROCE_DELAY_BUCKETS];
};

/* Generic netlink. */
#define ROCE_GENL_NAME		"roce"
#define ROCE_GENL_VERSION	1
#define ROCE_GENL_EVENTS	"events"	/* the multicast group */

enum {
	ROCE_CMD_UNSPEC,
	ROCE_CMD_FLOW_GET,		/* dump only; needs ROCE_A_FLOW_IFINDEX */
	ROCE_CMD_SWITCH_GET,		/* the reply has ROCE_A_SWITCH_* */
	ROCE_CMD_SWITCH_SET,
	ROCE_CMD_PORT_CHECK,		/* ROCE_A_CHECK_*: would a request be accepted? */
	ROCE_CMD_HELD_GET,		/* ROCE_A_HELD_*: what waits in a queue? */
	ROCE_CMD_EVENT,			/* multicast only; ROCE_A_EVENT_* */
};

enum {
	ROCE_A_CHECK_UNSPEC,
	ROCE_A_CHECK_IFINDEX,		/* u32; optional, and it need not be a port yet */
	ROCE_A_CHECK_OPTIONS,		/* nest of ROCE_A_PORT_* */
	__ROCE_A_CHECK_MAX,
};

#define ROCE_A_CHECK_MAX (__ROCE_A_CHECK_MAX - 1)

/* A request has IFINDEX and QUEUE. The reply has entries, for the front of the queue. */
enum {
	ROCE_A_HELD_UNSPEC,
	ROCE_A_HELD_IFINDEX,		/* u32; in an entry, the ingress port, if there is one */
	ROCE_A_HELD_QUEUE,		/* u32 */
	ROCE_A_HELD_ENTRY,		/* nest of ROCE_A_HELD_* */
	ROCE_A_HELD_SRC,		/* 4 or 16 bytes; only for RoCE, and only the first flows */
	ROCE_A_HELD_DST,		/* likewise */
	ROCE_A_HELD_BYTES,		/* u32 */
	ROCE_A_HELD_QPN,		/* u32, of the first flows: the target's; UD's source */
	ROCE_A_HELD_VNI,		/* u32, with the addresses, if they are inside a tunnel */
	__ROCE_A_HELD_MAX,
};

#define ROCE_A_HELD_MAX (__ROCE_A_HELD_MAX - 1)

enum roce_event_type {
	ROCE_EVENT_LOST,		/* the events up to its number will not come */
	ROCE_EVENT_XOFF_SENT,
	ROCE_EVENT_XON_SENT,
	ROCE_EVENT_XOFF_RECEIVED,
	ROCE_EVENT_XON_RECEIVED,
	ROCE_EVENT_STORM,
	ROCE_EVENT_RESTORE,
	ROCE_EVENT_DROP,
};

enum {
	ROCE_A_EVENT_UNSPEC,
	ROCE_A_EVENT_PAD,
	ROCE_A_EVENT_TYPE,		/* u32, enum roce_event_type */
	ROCE_A_EVENT_SEQ,		/* u64; it counts the events that were lost too */
	ROCE_A_EVENT_TIME,		/* u64, since the epoch */
	ROCE_A_EVENT_IFINDEX,		/* u32 */
	ROCE_A_EVENT_IFNAME,		/* string */
	ROCE_A_EVENT_QUEUE,		/* u32 */
	ROCE_A_EVENT_ACTION,		/* u32, of a storm: enum roce_watchdog_action */
	ROCE_A_EVENT_REASON,		/* u32, of a drop: ROCE_A_QSTAT_DROPS_* */
	ROCE_A_EVENT_PACKETS,		/* u32, of a drop */
	ROCE_A_EVENT_INGRESS,		/* u32, of a drop: an ifindex, if a port was charged */
	__ROCE_A_EVENT_MAX,
};

#define ROCE_A_EVENT_MAX (__ROCE_A_EVENT_MAX - 1)

enum roce_service {
	ROCE_SERVICE_RC,
	ROCE_SERVICE_UC,
	ROCE_SERVICE_UD,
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
	ROCE_A_FLOW_WINDOW,		/* u64, size or 0; this and the next two need feedback */
	ROCE_A_FLOW_IN_FLIGHT,		/* u64, size */
	ROCE_A_FLOW_RTT,		/* u64, time: the last that was measured */
	ROCE_A_FLOW_CC,			/* nest of ROCE_A_CC_FLOW_* */
	__ROCE_A_FLOW_MAX,
};

#define ROCE_A_FLOW_MAX (__ROCE_A_FLOW_MAX - 1)

/*
 * The project's own frames between neighbouring ports. They have the first local
 * experimental EtherType, which others use too, so they start with a magic number.
 */
#define ROCE_LINK_ETHERTYPE	0x88b5
#define ROCE_LINK_MAGIC		0x526f4345

enum roce_link_type {
	ROCE_LINK_QUERY = 1,
	ROCE_LINK_ANSWER,
	ROCE_LINK_CREDIT,
	ROCE_LINK_SFC,
	ROCE_LINK_FEEDBACK,
};

struct roce_link_header {
	__be32 magic;
	__u8 type;			/* enum roce_link_type; a new layout takes a new one */
	__u8 reserved[3];
};

/*
 * A query follows a PFC frame that names no priority and has the nonce after its
 * times. The port that gets it sends such a frame too, and then the answer.
 */
struct roce_probe {
	struct roce_link_header header;
	__be64 nonce;
	__be64 rate;			/* this and the rest are 0 in a query */
	__be32 mtu;
	__u8 pfc;			/* mask: the priorities whose pauses it obeys */
	__u8 heard;			/* boolean: the PFC frame arrived */
	__u8 reserved[2];
};

/*
 * The credits of one queue, for both directions of a link. It goes to 01:80:c2:00:00:0e.
 * Counts are of frame bytes, at least 60 a frame. They start anywhere and wrap.
 */
struct roce_credit_update {
	struct roce_link_header header;
	__be64 sent;			/* what its sender has sent before it */
	__be64 limit;			/* how far its receiver's own count may go */
	__be32 size;			/* of its sender's buffer */
	__u8 queue;
	__u8 query;			/* boolean: answer at once */
	__u8 reserved[2];
};

/*
 * Source flow control crosses switches, so it is UDP. It has the addresses of the
 * packet that met congestion, swapped, and that packet's source port.
 */
#define ROCE_SFC_PORT		47910

struct roce_sfc_message {
	struct roce_link_header header;
	__be64 pause_ns;
	__u8 priority;			/* of the congested queue */
	__u8 reserved[3];
	__u8 transport[20];		/* the packet's BTH and what follows it */
};

/*
 * A packet asks for feedback with a trailer. That follows the ICRC: IP's length includes
 * it and UDP's does not, so a receiver that knows nothing of it still has valid RoCE.
 */
#define ROCE_TRAILER_MAGIC	0x52
#define ROCE_TRAILER_HOPS	5

#define ROCE_TRAILER_ASKS	0x80	/* for feedback */
#define ROCE_TRAILER_NO_CNP	0x40	/* the sender has no use for one */
#define ROCE_TRAILER_TELEMETRY	0x20	/* ->hops is there */
#define ROCE_TRAILER_MAY_WAIT	0x10	/* it may be answered together with a later packet */
#define ROCE_TRAILER_HOP_COUNT	0x07	/* how many of those have been written */

/*
 * A hop's record, from the highest bit. Counts are of bytes on the wire, in units of 32, and
 * wrap. A float is M << E, where its upper 6 bits are E and its lower 6 are M.
 *	20 bits: what the link could have sent up to the end of this packet
 *	20 bits: what it has sent
 *	12 bits: the bytes that wait in the port, as a float
 *	12 bits: its rate, as a float
 */
struct roce_trailer {
	__u8 magic;
	__u8 flags;
	__u8 sent_ns[6];		/* on the sender's clock; only it reads this */
	__be64 hops[ROCE_TRAILER_HOPS];
};

#define ROCE_FEEDBACK_MARKED	0x01	/* the packet had CE */
#define ROCE_FEEDBACK_TRIMMED	0x02	/* and so had no trailer */

/* The answer to a packet. It travels as a struct roce_sfc_message does, to the same port. */
struct roce_feedback_message {
	struct roce_link_header header;
	__u8 service;			/* enum roce_service */
	__u8 qpn[3];			/* the packet's target's; for UD, its source's */
	__be16 bytes;			/* its UDP length, and those of any that have waited */
	__u8 flags;
	__u8 reserved;
	struct roce_trailer trailer;	/* as long as the packet's; 8 zeros if that was trimmed */
};

#endif /* _UAPI_LINUX_SCH_ROCE_H */
