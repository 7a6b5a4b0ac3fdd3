/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCECTL_CHECK_H
#define ROCECTL_CHECK_H

#include <stdarg.h>

#include "core/view.h"
#include "lib/base/set.h"
#include "lib/kernel/proc.h"

extern const struct object check_object;

/* The kinds of findings are the members of "accept" in uapi/attributes.yaml. */
#define KIND(name) ROCE_ACCEPT_##name

#define USUAL_CNP_DSCP 48
#define ALL_QUEUES (BIT(ROCE_QUEUES) - 1)

enum severity {
	WARNING,
	FAULT
};

struct finding {
	enum severity severity;
	enum roce_accept kind;
	const struct link *link; /* NULL for the machine */
	char *cause, *fix, *accept;
};

/* What the ports of one fabric have to allow for. */
struct demands {
	const struct link *largest_mtu;
	uint64_t cnp_dscps; /* a mask of those that its hosts use */
	bool has_tunnel, has_hpcc;
	const struct link *lossy_tunnel; /* one whose fixed DSCP goes to a lossy queue */
	const struct link *opaque_tunnel; /* one that needs "match all" on the way */
};

/* What has been worked out about a device. */
struct notes {
	/* stack.c */
	const struct link *port_beneath, *tunnel_beneath; /* any one, at any depth */
	const struct link *port_above;
	bool is_surveyed;

	/* bare.c */
	char qdisc[IF_NAMESIZE]; /* the kind of a root qdisc that somebody gave it */
	bool is_in_switch; /* it is, or lies beneath, a bridge or a bond that has switch ports */

	/* tunnel.c: of a tunnel that can carry RoCE */
	const struct link *tunnel_port; /* a port by which it does */
	const struct link *outer_tunnel; /* another that it runs through */
	bool leaves_by_port; /* that port is on its underlay */

	/* underlay.c: the tunnel that sends the largest packets by this device */
	const struct link *overlay;
	unsigned int outer_bytes, outer_roce_bytes;
};

struct checker {
	struct view view;
	struct demands *demands; /* by the number of the port that stands for the fabric */
	struct notes **notes; /* by namespace, and then as its ->links */
	struct set visited; /* so that what is costly is done once */
	struct set reported;
	struct finding *findings;
	size_t count, accepted;
};

/*
 * finding.c. It takes over @fix, a shell command, which is NULL if all that one can do is to
 * accept the finding. @queues is a mask of those that it is about. A finding that has been
 * reported before is dropped, and one that is accepted is only counted.
 */
PRINTF_LIKE(7)
void report_queues(struct checker *checker, enum severity severity, enum roce_accept kind,
		   const struct link *link, unsigned int queues, char *fix, const char *format,
		   ...);
#define report(checker, severity, kind, link, ...) \
	report_queues(checker, severity, kind, link, 0, __VA_ARGS__)

bool is_accepted(const struct checker *checker, enum roce_accept kind, const struct link *link,
		 unsigned int queues);
char *fix_accept(const struct checker *checker, enum roce_accept kind, const struct link *link,
		 unsigned int queues);

/* fix.c. Each makes a fix, and takes over those that it is given, which may be NULL. */
PRINTF_LIKE(2) char *fix_rocectl(const struct link *link, const char *format, ...);
PRINTF_LIKE(2) char *fix_port(const struct link *link, const char *format, ...);
PRINTF_LIKE(2) char *fix_in_netns(const struct link *link, const char *format, ...);
char *fix_memory_limit(void);
char *fix_mtu(const struct link *link, unsigned int mtu);
char *fix_both(char *first, char *second);
/* It adds the clearing of the counters that showed the fault. */
char *fix_then_clear(const struct link *link, char *fix);

/* In bare.c and tunnel.c */
char *fix_bare_beneath(struct checker *checker, const struct link *link, const struct link *model);
char *fix_inherit(const struct link *link);

#define WITH_ARGUMENTS(text, format) \
	do { \
		va_list args; \
\
		va_start(args, format); \
		if (vasprintf(&(text), format, args) < 0) \
			(text) = checked(NULL); \
		va_end(args); \
	} while (0)

#define dev_word(link) (shell_word((link)->name).text)
#define label_of(link) (link_label(link).text)
#define rate_text(link) (unit_exact(UNIT_RATE, port_setting((link)->port, ROCE_A_PORT_RATE)).text)

/* In bare.c: whether the switch routes the packets of its ports to and from the device. */
bool is_routed(const struct checker *checker, const struct link *link);

/* These fill in the notes, in this order, before any rule runs. */
void survey_stacks(struct checker *checker);
void survey_tunnels(struct checker *checker);
void survey_underlay(struct checker *checker, const struct link *tunnel,
		     const struct remotes *remotes);
const struct link *underlay_device(const struct link *tunnel, const struct remotes *remotes);

/* The rules for a port. If the first finds it in the wrong place, the others would mislead. */
bool check_place(struct checker *checker, const struct link *link);
void check_port(struct checker *checker, const struct link *link);
void check_credits(struct checker *checker, const struct link *link);
void check_control_queue(struct checker *checker, const struct link *link);
void check_bare_peer(struct checker *checker, const struct link *link);
void check_surroundings(struct checker *checker, const struct link *link);

/* The rules for the checked ports of one namespace together */
void check_links(struct checker *checker, const struct link *const *ports, size_t count);
void check_bare_devices(struct checker *checker, const struct link *const *ports, size_t count);
void check_dcbx(struct checker *checker, const struct link *const *ports, size_t count);
void check_tunnels(struct checker *checker, const struct netns *netns);
void check_tunnel_mtu(struct checker *checker, const struct link *tunnel);

/* The rules for all of them */
void check_transit(struct checker *checker);
void check_underlay(struct checker *checker);
void check_machine(struct checker *checker, const struct cpu_times *before, uint64_t drops_before);

static inline struct demands *demands_on(const struct checker *checker, const struct link *link)
{
	return &checker->demands[link->fabric->number];
}

static inline struct notes *notes_on(const struct checker *checker, const struct link *link)
{
	return &checker->notes[link->netns - checker->view.now.namespaces]
			      [link - link->netns->links];
}

/* The device itself if it is a port, or else one beneath it, or NULL. */
static inline const struct link *port_at(const struct checker *checker, const struct link *link)
{
	return !link || link->port ? link : notes_on(checker, link)->port_beneath;
}

static inline bool is_checked(const struct checker *checker, const struct netns *netns)
{
	return checker->view.everywhere || netns->chosen;
}

static inline uint64_t cnp_dscp_mask(const struct link *host)
{
	return BIT(port_setting(host->port, ROCE_A_PORT_CNP_DSCP) % ROCE_DSCPS);
}

/* Those of the hosts that can be seen, or else the usual one. */
static inline uint64_t fabric_cnp_dscps(const struct checker *checker, const struct link *link)
{
	return demands_on(checker, link)->cnp_dscps ?: BIT(USUAL_CNP_DSCP);
}

static inline bool trusts_dscp(const struct link *link)
{
	return port_setting(link->port, ROCE_A_PORT_TRUST) == ROCE_TRUST_DSCP;
}

static inline bool matches_all(const struct link *link)
{
	return port_setting(link->port, ROCE_A_PORT_MATCH) == ROCE_MATCH_ALL;
}

static inline bool is_mapped(const struct link *link, unsigned int queue)
{
	const struct settings *settings = &link->port->settings;

	return trusts_dscp(link) ? memchr(settings->dscp_map, (int)queue, ROCE_DSCPS) :
				   memchr(settings->pcp_map, (int)queue, ROCE_PCPS);
}

static inline bool is_lossless(const struct link *link, unsigned int queue)
{
	return queue_is_lossless(&link->port->settings.queues[queue]);
}

static inline bool has_pfc(const struct link *link, unsigned int queue)
{
	return queue_setting(link->port, queue, ROCE_A_QUEUE_PFC);
}

static inline bool is_switch_port(const struct link *link)
{
	return link && link->port && !port_is_host(link->port);
}

static inline bool is_tunnel(const struct link *link)
{
	return link->tunnel.outer != NOT_A_TUNNEL;
}

static inline bool is_bridged(const struct link *link)
{
	return link_is(link->master, "bridge");
}

/* The devices directly beneath one: its lower device, or its members. */
#define for_each_beneath(each, link) \
	for (const struct link *(each) = (link)->lower ?: (link)->first_member; each; \
	     (each) = (link)->lower ? NULL : (each)->next_member)

#endif /* ROCECTL_CHECK_H */
