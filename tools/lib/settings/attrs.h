/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_ATTRS_H
#define ROCE_ATTRS_H

#include <libmnl/libmnl.h>

#include "lib/settings/counters.h"
#include "lib/settings/options.h"

/* No request is longer. */
#define MESSAGE_MAX 4096

/* A request to a qdisc. Every part is optional. */
struct request {
	const struct settings *settings;
	bool replace;
	uint32_t handle;
	const uint8_t *clear_note; /* ROCE_NOTE_LEN bytes; it asks to clear the counters */
};

void message_put_values(struct nlmsghdr *nlh, const struct option_spec *option,
			const struct values *values, unsigned int defaults_attr);
void message_put_options(struct nlmsghdr *nlh, uint16_t type, const struct request *request);

/* Index attributes by type. Those that this version does not know are passed over. */
void message_index(const void *payload, size_t len, const struct nlattr **tb, unsigned int max);
void message_index_nest(const struct nlattr *nest, const struct nlattr **tb, unsigned int max);
uint64_t message_get_uint(const struct nlattr *attr);

/* An IP address as text; empty if it is missing. */
struct address {
	char text[46];
};

struct address message_get_address(const struct nlattr *attr);

void message_get_values(const struct nlattr **tb, const struct option_spec *option,
			unsigned int explicit_attr, struct values *values);
void message_get_counter_nest(const struct nlattr *nest, struct counters *counters);
void message_get_settings(const struct nlattr *options, struct settings *settings);
/* An attribute of one algorithm, in a nest that has a nest for each; or NULL. */
const struct nlattr *message_find_cc(const struct nlattr *nests, unsigned int cc,
				     unsigned int attr);
int message_get_queue(const struct nlattr *options, struct values *values);
bool message_get_counters(const struct nlattr *stats, unsigned int nest, struct counters *counters);

#endif /* ROCE_ATTRS_H */
