// SPDX-License-Identifier: GPL-2.0
/* rocectl flow */

#include <linux/genetlink.h>

#include "cmd/objects.h"
#include "core/output.h"
#include "lib/settings/print.h"
#include "lib/text/table.h"

/* A flow's numbers. Text shows those that have a heading. */
static const struct {
	const char *name, *heading;
	unsigned int attr;
	enum unit unit;
	bool needs_feedback;
} fields[] = {
	{ "src_qpn", "qpn", ROCE_A_FLOW_SRC_QPN, UNIT_NUMBER },
	{ "dst_qpn", "dst-qpn", ROCE_A_FLOW_DST_QPN, UNIT_NUMBER },
	{ "queue", NULL, ROCE_A_FLOW_QUEUE, UNIT_NUMBER },
	{ "rate", "rate", ROCE_A_FLOW_RATE, UNIT_RATE },
	{ "target", "target", ROCE_A_FLOW_TARGET, UNIT_RATE },
	{ "alpha", "alpha", ROCE_A_FLOW_ALPHA, UNIT_FRACTION },
	{ "window", "window", ROCE_A_FLOW_WINDOW, UNIT_SIZE, true },
	{ "in_flight", "in-flight", ROCE_A_FLOW_IN_FLIGHT, UNIT_SIZE, true },
	{ "rtt", "rtt", ROCE_A_FLOW_RTT, UNIT_TIME, true },
	{ "packets", NULL, ROCE_A_FLOW_TX_PACKETS, UNIT_NUMBER },
	{ "bytes", "bytes", ROCE_A_FLOW_TX_BYTES, UNIT_SIZE },
	{ "backlog_bytes", "backlog", ROCE_A_FLOW_BACKLOG_BYTES, UNIT_SIZE },
	{ "cnp_received", "cnp-in", ROCE_A_FLOW_CNP_RECEIVED, UNIT_NUMBER },
	{ "cnp_sent", "cnp-out", ROCE_A_FLOW_CNP_SENT, UNIT_NUMBER },
};

static void help(void)
{
	puts("Usage: rocectl flow show [dev DEV]\n"
	     "\n"
	     "Lists the queue pairs that send through host ports:\n"
	     "  qpn, dst-qpn      its number and its peer's; - until the wire has shown it\n"
	     "  rate, target      what it may send now, and what it is recovering towards\n"
	     "  alpha             its measure of congestion; a CNP cuts the rate by half of it\n"
	     "  bytes, backlog    data that it has sent, and that waits in the port\n"
	     "  cnp-in, cnp-out   CNPs that slowed it, and that were sent to its peer\n"
	     "\n"
	     "With a congestion control that takes feedback:\n"
	     "  window, in-flight what may be unanswered (0 is any amount), and what is\n"
	     "  rtt               the last round trip");
	for (const struct option_spec *field = cc_flow_fields; field->name; field++)
		printf("  %-17s %s\n", field->name, field->help);
}

struct listing {
	const struct port *port;
	struct json_object *json;
	struct table table;
};

static const char *service_of(const struct nlattr *attr)
{
	static const char *const names[] = {
		[ROCE_SERVICE_RC] = "rc", [ROCE_SERVICE_UC] = "uc", [ROCE_SERVICE_UD] = "ud"
	};
	uint64_t service = message_get_uint(attr);

	return service < ARRAY_SIZE(names) ? names[service] : "unknown";
}

static bool has_column(const struct port *port, size_t field)
{
	return fields[field].heading &&
	       (!fields[field].needs_feedback || settings_take_feedback(&port->settings));
}

#define for_each_cc_field(port, field) \
	for (const struct option_spec *(field) = cc_flow_fields; (field)->name; (field)++) \
		if ((field)->cc == port_setting(port, ROCE_A_PORT_CC))

static uint64_t cc_field(const struct option_spec *field, const struct nlattr **tb)
{
	return message_get_uint(message_find_cc(tb[ROCE_A_FLOW_CC], field->cc, field->cc_attr));
}

static void add_json(const struct listing *listing, const struct nlattr **tb)
{
	struct json_object *flow = json_append_object(listing->json);

	json_add_string(flow, "dev", listing->port->name);
	json_add_string(flow, "src", message_get_address(tb[ROCE_A_FLOW_SRC]).text);
	json_add_string(flow, "dst", message_get_address(tb[ROCE_A_FLOW_DST]).text);
	json_add_string(flow, "service", service_of(tb[ROCE_A_FLOW_SERVICE]));

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const struct nlattr *attr = tb[fields[i].attr];

		if (attr)
			json_add_number(flow, fields[i].name, fields[i].unit,
					message_get_uint(attr));
		else
			json_add(flow, fields[i].name, NULL);
	}
	for_each_cc_field(listing->port, field)
		json_add_number(flow, field->name, field->unit, cc_field(field, tb));
}

static void add_row(const struct port *port, struct table *table, const struct nlattr **tb)
{
	table_cell(table, message_get_address(tb[ROCE_A_FLOW_DST]).text);
	table_cell(table, service_of(tb[ROCE_A_FLOW_SERVICE]));

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const struct nlattr *attr = tb[fields[i].attr];
		struct quantity value = unit_rounded(fields[i].unit, message_get_uint(attr));

		if (has_column(port, i))
			table_cell(table, attr ? value.text : "-");
	}
	for_each_cc_field(port, field)
		table_cell(table, unit_rounded(field->unit, cc_field(field, tb)).text);
}

static void read_flow(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *tb[ROCE_A_FLOW_MAX + 1];
	struct listing *listing = data;

	netlink_index(nlh, GENL_HDRLEN, tb, ROCE_A_FLOW_MAX);
	if (listing->json)
		add_json(listing, tb);
	else
		add_row(listing->port, &listing->table, tb);
}

static int dump(struct context *ctx, struct listing *listing, struct error *err)
{
	_Alignas(struct nlmsghdr) char buffer[MESSAGE_MAX];
	struct nlmsghdr *nlh;

	if (generic_open(&ctx->generic, err))
		return -1;

	nlh = generic_start(&ctx->generic, buffer, ROCE_CMD_FLOW_GET, NLM_F_DUMP);
	mnl_attr_put_u32(nlh, ROCE_A_FLOW_IFINDEX, listing->port->ifindex);
	return netlink_talk(&ctx->generic.nl, nlh, read_flow, listing, err);
}

static int show_port(struct context *ctx, const struct command *cmd, const struct port *port,
		     struct json_object *json, struct error *err)
{
	struct listing listing = { .port = port, .json = json };
	int ret;

	if (!port_is_host(port))
		return 0;
	if (json)
		return dump(ctx, &listing, err);

	table_init(&listing.table);
	table_column(&listing.table, "dst", 0);
	table_column(&listing.table, "type", 0);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (has_column(port, i))
			table_column(&listing.table, fields[i].heading, SCOLS_FL_RIGHT);
	for_each_cc_field(port, field)
		table_column(&listing.table, field->name, SCOLS_FL_RIGHT);

	ret = dump(ctx, &listing, err);
	if (!ret)
		printf("%s:%s\n", printable(port->name), listing.table.line ? "" : " no flows");
	table_finish(&listing.table, stdout, "  ");
	return ret;
}

static int show(struct context *ctx, const struct command *cmd, struct error *err)
{
	return command_show(ctx, cmd, SELECT_TO_READ, show_port, err);
}

static const struct verb verbs[] = {
	{ "show", TAKES_DEVICES, 0, show },
	{},
};

const struct object flow_object = { "flow", verbs, help };
