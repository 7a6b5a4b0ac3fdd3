// SPDX-License-Identifier: GPL-2.0
/* What a load would change: the settings as they take effect now, against those after it. */

#include <string.h>

#include "config/config.h"
#include "core/output.h"
#include "core/switch_change.h"
#include "lib/kernel/ifindex.h"
#include "lib/kernel/sysctl.h"
#include "lib/settings/print.h"

struct diff {
	struct context *ctx;
	struct json_object *ports, *sysctls; /* arrays; NULL for text */
	bool differs;
	bool sharing; /* after the load, some queue needs the shared buffer */
};

static bool is_auto(const struct option_spec *option, const struct values *values)
{
	return option->form == FORM_OR_AUTO && !(values->explicit & BIT(option->attr));
}

static bool is_same(const struct option_spec *option, const struct values *a,
		    const struct values *b)
{
	return values_have(a, option->attr) == values_have(b, option->attr) &&
	       a->value[option->attr] == b->value[option->attr] &&
	       is_auto(option, a) == is_auto(option, b);
}

/* Leave only the settings that differ, and return whether there is any. Maps stay. */
static bool keep_changes(const struct option_spec *option, struct values *from, struct values *to)
{
	for (; option->name; option++) {
		if (option->form != FORM_MAP && is_same(option, from, to)) {
			from->present &= ~BIT(option->attr);
			to->present &= ~BIT(option->attr);
		}
	}
	return from->present || to->present;
}

static bool keep_port_changes(struct settings *from, struct settings *to)
{
	bool any;

	for (const struct option_spec *option = port_options; option->name; option++) {
		if (option->form == FORM_MAP &&
		    !memcmp(map_of(from, option), map_of(to, option), map_size(option))) {
			from->port.present &= ~BIT(option->attr);
			to->port.present &= ~BIT(option->attr);
		}
	}
	any = keep_changes(port_options, &from->port, &to->port);
	any |= keep_changes(cc_options, &from->cc, &to->cc);
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		any |= keep_changes(queue_options, &from->queues[i], &to->queues[i]);
	return any;
}

static bool has_changed(const struct option_spec *option, const struct values *from,
			const struct values *to)
{
	return values_have(from, option->attr) || values_have(to, option->attr);
}

static void print_value(const struct option_spec *option, const struct values *values)
{
	uint64_t value = values->value[option->attr];

	if (!values_have(values, option->attr))
		fputs("-", stdout);
	else if (option->form == FORM_FLAG)
		fputs(value ? "on" : "off", stdout);
	else if (is_auto(option, values) && value)
		printf("auto (%s)", unit_exact(option->unit, value).text);
	else
		fputs(text_value(option, values).text, stdout);
}

static void print_change(const struct option_spec *option, const struct values *from,
			 const struct values *to)
{
	printf("%s: ", option->name);
	print_value(option, from);
	fputs(" -> ", stdout);
	print_value(option, to);
	putchar('\n');
}

/* Such as 0-2,5. */
static void print_mask(uint64_t mask)
{
	for (const char *comma = ""; mask; comma = ",") {
		unsigned int low = __builtin_ctzll(mask), high = low;

		for (; high < 64 && mask & BIT(high); high++)
			mask &= ~BIT(high);
		printf("%s%u", comma, low);
		if (high - 1 > low)
			printf("-%u", high - 1);
	}
}

/* A line for all the keys that move between the same two queues. */
static void print_map_changes(const struct option_spec *option, const uint8_t *from,
			      const uint8_t *to)
{
	uint64_t printed = 0;

	for (unsigned int i = 0; i < map_size(option); i++) {
		uint64_t alike = 0;

		if (from[i] == to[i] || printed & BIT(i))
			continue;
		for (unsigned int k = i; k < map_size(option); k++)
			alike |= from[k] == from[i] && to[k] == to[i] ? BIT(k) : 0;
		printed |= alike;

		printf("  %s ", option->name);
		print_mask(alike);
		printf(": %u -> %u\n", from[i], to[i]);
	}
}

/* A line for all the queues that change in the same way. */
static void print_queue_changes(const struct option_spec *option, const struct values *from,
				const struct values *to)
{
	uint64_t printed = 0;

	for (unsigned int i = 0; i < ROCE_QUEUES; i++) {
		uint64_t alike = 0;

		if (!has_changed(option, &from[i], &to[i]) || printed & BIT(i))
			continue;
		for (unsigned int k = i; k < ROCE_QUEUES; k++)
			if (is_same(option, &from[k], &from[i]) && is_same(option, &to[k], &to[i]))
				alike |= BIT(k);
		printed |= alike;

		fputs("  queue ", stdout);
		print_mask(alike);
		putchar(' ');
		print_change(option, &from[i], &to[i]);
	}
}

static void print_port_changes(const struct settings *from, const struct settings *to)
{
	const struct option_spec *option;

	for (option = port_options; option->name; option++) {
		if (option->form == FORM_MAP) {
			print_map_changes(option, map_of(from, option), map_of(to, option));
		} else if (has_changed(option, &from->port, &to->port)) {
			fputs("  ", stdout);
			print_change(option, &from->port, &to->port);
		}
	}
	for (option = cc_options; option->name; option++) {
		if (has_changed(option, &from->cc, &to->cc)) {
			fputs("  ", stdout);
			print_change(option, &from->cc, &to->cc);
		}
	}
	for (option = queue_options; option->name; option++)
		print_queue_changes(option, from->queues, to->queues);
}

static void add_side(struct json_object *port, const char *name, const struct settings *settings)
{
	if (settings)
		json_add_settings(json_add_object(port, name), settings);
	else
		json_add(port, name, NULL);
}

/* @from is NULL for a port that would be added, and @to for one that would be deleted. */
static void report_port(struct diff *diff, const char *name, const struct settings *from,
			const struct settings *to)
{
	const char *action = !from ? "add" : to ? "change" : "delete";
	int column;

	diff->differs = true;
	if (diff->ports) {
		struct json_object *port = json_append_object(diff->ports);

		json_add_string(port, "dev", name);
		json_add_string(port, "action", action);
		add_side(port, "from", from);
		add_side(port, "to", to);
		return;
	}

	column = printf("%s port %s%s", action, printable(name), from ? "\n" : ":");
	if (from && to)
		print_port_changes(from, to);
	else if (to)
		text_settings(stdout, column, to);
}

static void count_demand(struct diff *diff, const struct settings *settings)
{
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		diff->sharing |= settings->queues[i].value[ROCE_A_QUEUE_ALPHA] ||
				 settings->queues[i].value[ROCE_A_QUEUE_RESERVED];
}

static int compare_port(struct diff *diff, const struct port_config *wanted, struct error *err)
{
	struct port now = { .ifindex = ifindex_of_name(wanted->name) };
	struct settings then;

	if (qdisc_get(&diff->ctx->route, &now, err) ||
	    effective_port(diff->ctx, wanted, port_is_roce(&now) ? &now : NULL, &then, err))
		return -1;

	count_demand(diff, &then);
	if (!port_is_roce(&now))
		report_port(diff, wanted->name, NULL, &then);
	else if (keep_port_changes(&now.settings, &then))
		report_port(diff, wanted->name, &now.settings, &then);
	return 0;
}

static int compare_others(struct diff *diff, const struct config *config, bool prune,
			  struct error *err)
{
	struct port_list list = {};
	int ret = qdisc_list(&diff->ctx->route, &list, err);

	for (size_t i = 0; !ret && i < list.count; i++) {
		const struct port *port = &list.ports[i];

		if (config_has(config, port->name))
			continue;
		if (prune)
			report_port(diff, port->name, &port->settings, NULL);
		else
			count_demand(diff, &port->settings);
	}
	free(list.ports);
	return ret;
}

/* switch_change() sets it for a switch that balances. */
static void compare_hash_policy(struct diff *diff, int version)
{
	int policy = sysctl_get(HASH_POLICY, version);
	char *name;

	if (is_good_hash_policy(policy))
		return;

	diff->differs = true;
	name = formatted("net.ipv%d.fib_multipath_hash_policy", version);
	if (diff->sysctls) {
		struct json_object *sysctl = json_append_object(diff->sysctls);

		json_add_string(sysctl, "name", name);
		json_add_number(sysctl, "from", UNIT_NUMBER, policy);
		json_add_number(sysctl, "to", UNIT_NUMBER, 1);
	} else {
		printf("change sysctl %s: %d -> 1\n", name, policy);
	}
	free(name);
}

static void print_switch_changes(const struct values *from, const struct values *to)
{
	puts("change switch");
	for (const struct option_spec *option = switch_options; option->name; option++) {
		if (has_changed(option, from, to)) {
			fputs("  ", stdout);
			print_change(option, from, to);
		}
	}
}

/* After the ports, on which its buffer depends. @json is NULL for text. */
static int compare_switch(struct diff *diff, const struct config *config, struct json_object *json,
			  struct error *err)
{
	struct switch_state now;
	struct values then;
	bool changed;

	if (switch_get(&diff->ctx->generic, &now, err))
		return -1;
	effective_switch(&config->switch_settings, diff->sharing, &then);
	changed = keep_changes(switch_options, &now.settings, &then);
	diff->differs |= changed;

	if (json) {
		json = json_add_object(json, "switch");
		json_add_values(json_add_object(json, "from"), switch_options, &now.settings);
		json_add_values(json_add_object(json, "to"), switch_options, &then);
	} else if (changed) {
		print_switch_changes(&now.settings, &then);
	}
	if (then.value[ROCE_A_SWITCH_BALANCE]) {
		compare_hash_policy(diff, 4);
		compare_hash_policy(diff, 6);
	}
	return 0;
}

/* After config_validate(). */
int config_diff(struct context *ctx, const struct config *config, bool prune, bool *differs,
		struct error *err)
{
	struct json_object *json = ctx->json ? checked(json_object_new_object()) : NULL;
	struct diff diff = { .ctx = ctx };
	int ret = 0;

	if (json) {
		diff.ports = json_add_array(json, "ports");
		diff.sysctls = json_add_array(json, "sysctls");
	}
	for (size_t i = 0; !ret && i < config->count; i++)
		ret = compare_port(&diff, &config->ports[i], err);
	if (!ret)
		ret = compare_others(&diff, config, prune, err) ?:
			      compare_switch(&diff, config, json, err);

	*differs = diff.differs;
	if (json && !ret) {
		json_add(json, "differs", checked(json_object_new_boolean(diff.differs)));
		command_print_json(ctx, json);
	} else {
		json_object_put(json);
	}
	return ret;
}
