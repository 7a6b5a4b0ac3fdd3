/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_OPTIONS_H
#define ROCE_OPTIONS_H

#include <linux/sch_roce.h>

#include "lib/text/units.h"

/* How an option is written, beyond its unit. */
enum form {
	FORM_VALUE,
	FORM_CHOICE, /* one of the words in ->argument, stored as its index */
	FORM_SET, /* any of the words in ->members, stored as a bit for each */
	FORM_BOOLEAN, /* off or on */
	FORM_FLAG, /* the word alone */
	FORM_OR_OFF, /* a value, or "off" for 0 */
	FORM_OR_AUTO, /* a value, or "auto" for the default */
	FORM_QUEUE, /* a queue's number, or "off" for ROCE_NO_QUEUE */
	FORM_MAP,
};

/* One row drives parsing, netlink, text, JSON and help. A table ends with a NULL name. */
struct option_spec {
	const char *name;
	const char *argument; /* for help; for a choice, the words, separated by | */
	const char *help;
	const char *const *members; /* of a set; the last is NULL */
	unsigned int attr;
	enum form form;
	enum unit unit;
	enum {
		ON_BOTH,
		ON_SWITCH,
		ON_HOST
	} roles;
	/* Of a congestion control's: its nest and its attribute there. ->attr is then only an index. */
	unsigned int cc, cc_attr;
};

extern const struct option_spec port_options[];
extern const struct option_spec cc_options[];
extern const struct option_spec cc_flow_fields[];
extern const struct option_spec queue_options[];
extern const struct option_spec switch_options[];
extern const struct option_spec wire_options[];
extern const char *const roce_accept_words[];

const struct option_spec *option_find(const struct option_spec *table, const char *name);
bool option_is_wide(const struct option_spec *option);
bool option_choice(const struct option_spec *option, uint64_t index, struct quantity *word);

/* The settings of a port, a queue or a switch, indexed by attribute. */
struct values {
	uint64_t present; /* masks of attributes */
	uint64_t defaults; /* in a request: to be reset */
	uint64_t added; /* in a request: sets that keep their members; see values_add_to() */
	uint64_t explicit; /* from the kernel: set by the user */
	uint64_t value[64];
};

/* A port's settings as the kernel has them, or a change to them. */
struct settings {
	struct values port;
	struct values cc; /* the parameters of all congestion controls */
	struct values queues[ROCE_QUEUES];
	uint8_t dscp_map[ROCE_DSCPS];
	uint8_t pcp_map[ROCE_PCPS];
	bool driver_dcb; /* from the kernel: dcb and lldpad talk to the driver instead */
	uint8_t queues_before_rate; /* from the parser: those of a clause that "rate" has ended */
};

void values_add_to(struct values *change, const struct values *now);
void settings_init(struct settings *change);
void settings_keep_explicit(struct settings *settings);
/* Of a host port. Each congestion control does, but for DCQCN without a window. */
bool settings_take_feedback(const struct settings *settings);

/* For a name that is known to be in cc_options. */
void cc_put(struct settings *settings, const char *name, uint64_t value);

static inline bool values_have(const struct values *values, unsigned int attr)
{
	return values->present & BIT(attr);
}

static inline void values_put(struct values *values, unsigned int attr, uint64_t value)
{
	values->present |= BIT(attr);
	values->value[attr] = value;
}

static inline bool queue_is_lossless(const struct values *queue)
{
	return queue->value[ROCE_A_QUEUE_PFC] || queue->value[ROCE_A_QUEUE_CREDIT];
}

static inline unsigned int map_size(const struct option_spec *option)
{
	return option->attr == ROCE_A_PORT_DSCP_MAP ? ROCE_DSCPS : ROCE_PCPS;
}

#define map_of(settings, option) \
	((option)->attr == ROCE_A_PORT_DSCP_MAP ? (settings)->dscp_map : (settings)->pcp_map)

#endif /* ROCE_OPTIONS_H */
