// SPDX-License-Identifier: GPL-2.0
/* Settings and counters to and from netlink attributes. */

#include <arpa/inet.h>
#include <string.h>

#include "lib/settings/attrs.h"

#define MAX_ATTR 63

#define DEFAULT_TRIM_DSCP 48

void message_put_values(struct nlmsghdr *nlh, const struct option_spec *option,
			const struct values *values, unsigned int defaults_attr)
{
	if (values->defaults)
		mnl_attr_put_u64(nlh, defaults_attr, values->defaults);

	for (; option->name; option++) {
		if (!values_have(values, option->attr) || option->form == FORM_MAP)
			continue;
		if (option_is_wide(option))
			mnl_attr_put_u64(nlh, option->attr, values->value[option->attr]);
		else
			mnl_attr_put_u32(nlh, option->attr, values->value[option->attr]);
	}
}

/* The nests of all algorithms begin alike. */
static void put_algorithm(struct nlmsghdr *nlh, unsigned int cc, const struct values *values)
{
	struct nlattr *nest = mnl_attr_nest_start(nlh, cc);
	uint64_t defaults = 0;

	for (const struct option_spec *option = cc_options; option->name; option++) {
		if (option->cc == cc && values->defaults & BIT(option->attr))
			defaults |= BIT(option->cc_attr);
		if (option->cc == cc && values_have(values, option->attr))
			mnl_attr_put_u64(nlh, option->cc_attr, values->value[option->attr]);
	}
	if (defaults)
		mnl_attr_put_u64(nlh, ROCE_A_DCQCN_DEFAULT, defaults);
	mnl_attr_nest_end(nlh, nest);
}

static void put_cc(struct nlmsghdr *nlh, const struct values *values)
{
	struct nlattr *nest = mnl_attr_nest_start(nlh, ROCE_A_PORT_CC_PARAMS);

	for (unsigned int cc = 1; cc <= ROCE_A_CC_MAX; cc++)
		put_algorithm(nlh, cc, values);
	mnl_attr_nest_end(nlh, nest);
}

static void put_settings(struct nlmsghdr *nlh, const struct settings *settings)
{
	message_put_values(nlh, port_options, &settings->port, ROCE_A_PORT_DEFAULT);
	if (settings->cc.present || settings->cc.defaults)
		put_cc(nlh, &settings->cc);
	if (values_have(&settings->port, ROCE_A_PORT_DSCP_MAP))
		mnl_attr_put(nlh, ROCE_A_PORT_DSCP_MAP, ROCE_DSCPS, settings->dscp_map);
	if (values_have(&settings->port, ROCE_A_PORT_PCP_MAP))
		mnl_attr_put(nlh, ROCE_A_PORT_PCP_MAP, ROCE_PCPS, settings->pcp_map);

	for (unsigned int i = 0; i < ROCE_QUEUES; i++) {
		const struct values *queue = &settings->queues[i];
		struct nlattr *nest;

		if (!queue->present && !queue->defaults)
			continue;
		nest = mnl_attr_nest_start(nlh, ROCE_A_PORT_QUEUE);
		mnl_attr_put_u32(nlh, ROCE_A_QUEUE_INDEX, i);
		message_put_values(nlh, queue_options, queue, ROCE_A_QUEUE_DEFAULT);
		mnl_attr_nest_end(nlh, nest);
	}
}

void message_put_options(struct nlmsghdr *nlh, uint16_t type, const struct request *request)
{
	struct nlattr *nest = mnl_attr_nest_start(nlh, type);

	if (request->replace)
		mnl_attr_put(nlh, ROCE_A_PORT_REPLACE, 0, "");
	if (request->handle)
		mnl_attr_put_u32(nlh, ROCE_A_PORT_HANDLE, request->handle);
	if (request->clear_note)
		mnl_attr_put(nlh, ROCE_A_PORT_CLEAR_STATS, ROCE_NOTE_LEN, request->clear_note);
	if (request->settings)
		put_settings(nlh, request->settings);
	mnl_attr_nest_end(nlh, nest);
}

void message_index(const void *payload, size_t len, const struct nlattr **tb, unsigned int max)
{
	const struct nlattr *attr;

	for (unsigned int i = 0; i <= max; i++)
		tb[i] = NULL;
	mnl_attr_for_each_payload(payload, len)
		if (mnl_attr_get_type(attr) <= max)
			tb[mnl_attr_get_type(attr)] = attr;
}

/* A missing nest is an empty one. */
void message_index_nest(const struct nlattr *nest, const struct nlattr **tb, unsigned int max)
{
	if (nest)
		message_index(mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest), tb, max);
	else
		message_index("", 0, tb, max);
}

/* A number of 32 or 64 bits; 0 if it is missing. */
uint64_t message_get_uint(const struct nlattr *attr)
{
	if (attr && mnl_attr_get_payload_len(attr) == sizeof(uint64_t))
		return mnl_attr_get_u64(attr);
	if (attr && mnl_attr_get_payload_len(attr) == sizeof(uint32_t))
		return mnl_attr_get_u32(attr);
	return 0;
}

void message_get_values(const struct nlattr **tb, const struct option_spec *option,
			unsigned int explicit_attr, struct values *values)
{
	*values = (struct values){ .explicit = message_get_uint(tb[explicit_attr]) };
	for (; option->name; option++) {
		if (!tb[option->attr])
			continue;
		values->present |= BIT(option->attr);
		values->value[option->attr] = message_get_uint(tb[option->attr]);
	}
}

const struct nlattr *message_find_cc(const struct nlattr *nests, unsigned int cc, unsigned int attr)
{
	const struct nlattr *algorithms[ROCE_A_CC_MAX + 1], *found;

	message_index_nest(nests, algorithms, ROCE_A_CC_MAX);
	if (algorithms[cc])
		mnl_attr_for_each_nested(found, algorithms[cc])
			if (mnl_attr_get_type(found) == attr)
				return found;
	return NULL;
}

static void get_cc(const struct nlattr *nests, struct values *values)
{
	for (const struct option_spec *option = cc_options; nests && option->name; option++) {
		const struct nlattr *attr = message_find_cc(nests, option->cc, option->cc_attr);

		if (!attr)
			continue;
		values_put(values, option->attr, message_get_uint(attr));
		if (message_get_uint(message_find_cc(nests, option->cc, ROCE_A_DCQCN_EXPLICIT)) &
		    BIT(option->cc_attr))
			values->explicit |= BIT(option->attr);
	}
}

static void get_map(const struct nlattr *attr, uint8_t *map, size_t size)
{
	if (attr && mnl_attr_get_payload_len(attr) == size)
		memcpy(map, mnl_attr_get_payload(attr), size);
}

/* Return the queue's number, or -1. */
int message_get_queue(const struct nlattr *options, struct values *values)
{
	const struct nlattr *tb[ROCE_A_QUEUE_MAX + 1];
	uint64_t index;

	message_index_nest(options, tb, ROCE_A_QUEUE_MAX);
	message_get_values(tb, queue_options, ROCE_A_QUEUE_EXPLICIT, values);
	index = message_get_uint(tb[ROCE_A_QUEUE_INDEX]);
	return tb[ROCE_A_QUEUE_INDEX] && index < ROCE_QUEUES ? (int)index : -1;
}

/* A dump leaves a switch's trimming out until it is set. */
static void add_trim_defaults(const struct settings *settings, struct values *queue)
{
	if (settings->port.value[ROCE_A_PORT_ROLE] != ROCE_ROLE_SWITCH ||
	    values_have(queue, ROCE_A_QUEUE_TRIM))
		return;
	queue->present |=
		BIT(ROCE_A_QUEUE_TRIM) | BIT(ROCE_A_QUEUE_TRIM_DSCP) | BIT(ROCE_A_QUEUE_TRIM_QUEUE);
	queue->value[ROCE_A_QUEUE_TRIM_DSCP] = DEFAULT_TRIM_DSCP;
	queue->value[ROCE_A_QUEUE_TRIM_QUEUE] = settings->dscp_map[DEFAULT_TRIM_DSCP];
}

void message_get_settings(const struct nlattr *options, struct settings *settings)
{
	const struct nlattr *tb[ROCE_A_PORT_MAX + 1], *attr;

	memset(settings, 0, sizeof(*settings));
	message_index_nest(options, tb, ROCE_A_PORT_MAX);
	message_get_values(tb, port_options, ROCE_A_PORT_EXPLICIT, &settings->port);
	get_cc(tb[ROCE_A_PORT_CC_PARAMS], &settings->cc);
	settings->driver_dcb = tb[ROCE_A_PORT_DRIVER_DCB];
	get_map(tb[ROCE_A_PORT_DSCP_MAP], settings->dscp_map, ROCE_DSCPS);
	get_map(tb[ROCE_A_PORT_PCP_MAP], settings->pcp_map, ROCE_PCPS);

	mnl_attr_for_each_nested(attr, options) {
		struct values values;
		int queue;

		if (mnl_attr_get_type(attr) != ROCE_A_PORT_QUEUE)
			continue;
		queue = message_get_queue(attr, &values);
		if (queue < 0)
			continue;
		add_trim_defaults(settings, &values);
		settings->queues[queue] = values;
	}
}

void message_get_counter_nest(const struct nlattr *nest, struct counters *counters)
{
	const struct nlattr *tb[MAX_ATTR + 1];

	message_index_nest(nest, tb, MAX_ATTR);
	for (unsigned int attr = 0; attr <= MAX_ATTR; attr++)
		counters->value[attr] = message_get_uint(tb[attr]);
}

/* Read one ROCE_A_STATS_* nest of TCA_STATS_APP. Return whether it is there. */
bool message_get_counters(const struct nlattr *stats, unsigned int nest, struct counters *counters)
{
	const struct nlattr *nests[ROCE_A_STATS_MAX + 1];

	message_index_nest(stats, nests, ROCE_A_STATS_MAX);
	message_get_counter_nest(nests[nest], counters);
	return nests[nest];
}

struct address message_get_address(const struct nlattr *attr)
{
	struct address address = {};

	if (attr)
		inet_ntop(mnl_attr_get_payload_len(attr) == 4 ? AF_INET : AF_INET6,
			  mnl_attr_get_payload(attr), address.text, sizeof(address.text));
	return address;
}
