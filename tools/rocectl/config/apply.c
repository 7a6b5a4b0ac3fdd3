// SPDX-License-Identifier: GPL-2.0
/* A whole configuration: having the kernel validate all of it, and then applying it. */

#include <stdlib.h>
#include <string.h>

#include "config/config.h"
#include "core/devices.h"
#include "core/switch_change.h"
#include "core/undo.h"
#include "lib/kernel/ifindex.h"

bool config_has(const struct config *config, const char *name)
{
	return set_has(&config->names, name);
}

struct port_config *config_add_port(struct config *config, const char *name, unsigned int line,
				    struct error *err)
{
	struct port_config port = { .line = line };

	/* The kernel would read "eth0:1" as "eth0". */
	if (strlen(name) >= IF_NAMESIZE || strchr(name, ':'))
		error_set(err, "\"%.64s\" cannot be the name of a device", name);
	else if (config_has(config, name))
		error_set(err, "the port %s comes twice", name);
	else if (config->count == MAX_PORTS)
		error_set(err, "there are more ports than the limit of %d", MAX_PORTS);
	else {
		memcpy(port.name, name, strlen(name) + 1);
		settings_init(&port.settings);
		set_add(&config->names, formatted("%s", name));
		APPEND(config->ports, config->count, port);
		return &config->ports[config->count - 1];
	}
	return NULL;
}

void config_free(struct config *config)
{
	for (size_t i = 0; i < config->count; i++)
		free(config->ports[i].lines);
	free(config->ports);
	set_free(&config->names);
}

static int find(struct context *ctx, const struct port_config *wanted, struct port *port,
		struct error *err)
{
	*port = (struct port){ .ifindex = ifindex_of_name(wanted->name) };
	memcpy(port->name, wanted->name, sizeof(port->name));

	if (!port->ifindex)
		return fail(err, "there is no such device in this network namespace");
	if (qdisc_get(&ctx->route, port, err))
		return -1;
	return port_is_roce(port) ? 0 : port_check_vacant(port, err);
}

/* The kernel validates a whole port. Find the line from which on it gives this refusal. */
static unsigned int blame(struct context *ctx, const struct port_config *wanted,
			  unsigned int ifindex, const struct error *refusal)
{
	struct settings settings;
	const struct request request = { .settings = &settings, .replace = true };
	unsigned int line = 0;

	settings_init(&settings);
	for (size_t i = 0; i < wanted->line_count; i++) {
		struct words words = wanted->lines[i].words;
		struct error err;

		parse_more_options(&words, &settings, &err);
		if (!port_validate(&ctx->generic, ifindex, &request, &err) ||
		    strcmp(err.text, refusal->text))
			line = 0;
		else if (!line)
			line = wanted->lines[i].line;
	}
	return line ?: wanted->line;
}

static int check_port(struct context *ctx, const struct config *config,
		      const struct port_config *wanted, struct error *err)
{
	const struct request request = { .settings = &wanted->settings, .replace = true };
	unsigned int line = wanted->line;
	struct port port;

	if (!find(ctx, wanted, &port, err)) {
		if (!port_validate(&ctx->generic, port.ifindex, &request, err))
			return 0;
		line = blame(ctx, wanted, port.ifindex, err);
	}
	return fail_in(err, "%.200s:%u: %s", config->path, line, wanted->name);
}

static uint64_t reserved_bytes(const struct settings *settings)
{
	uint64_t sum = 0;

	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		if (values_have(&settings->queues[i], ROCE_A_QUEUE_RESERVED))
			sum += settings->queues[i].value[ROCE_A_QUEUE_RESERVED];
	return sum;
}

uint64_t config_reserved(const struct config *config)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < config->count; i++)
		sum += reserved_bytes(&config->ports[i].settings);
	return sum;
}

int config_validate(struct context *ctx, const struct config *config, bool prune, struct error *err)
{
	uint64_t reserved = config_reserved(config);
	const struct switch_request request = { &config->switch_settings, .replace = true,
						.check_reserved = &reserved };
	struct port_list list = {};
	int ret = generic_open(&ctx->generic, err) ?: qdisc_list(&ctx->route, &list, err);

	for (size_t i = 0; !prune && i < list.count; i++)
		if (!config_has(config, list.ports[i].name))
			reserved += reserved_bytes(&list.ports[i].settings);
	free(list.ports);

	for (size_t i = 0; !ret && i < config->count; i++)
		ret = check_port(ctx, config, &config->ports[i], err);
	if (!ret && switch_set(&ctx->generic, &request, err))
		return fail_in(err, "%.200s:%u: switch", config->path, config->switch_line ?: 1);
	return ret;
}

static int apply_port(struct context *ctx, const struct port_config *wanted, struct error *err)
{
	const struct request request = { .settings = &wanted->settings, .replace = true };
	struct port port;

	if (find(ctx, wanted, &port, err) ||
	    (port_is_roce(&port) ? qdisc_change : qdisc_add)(&ctx->route, &port, &request, err))
		return fail_in(err, "%s", wanted->name);
	undo_record(ctx, port_is_roce(&port) ? PORT_CHANGED : PORT_ADDED, &port);
	return 0;
}

static int apply_switch(struct context *ctx, const struct values *settings, struct error *err)
{
	return switch_change(ctx, &(struct switch_request){ settings, .replace = true }, err);
}

static int delete_others(struct context *ctx, const struct config *config, struct error *err)
{
	struct port_list list = {};
	int ret = qdisc_list(&ctx->route, &list, err);

	for (size_t i = 0; !ret && i < list.count; i++) {
		if (config_has(config, list.ports[i].name))
			continue;
		ret = qdisc_delete(&ctx->route, &list.ports[i], err);
		if (!ret)
			undo_record(ctx, PORT_DELETED, &list.ports[i]);
	}
	free(list.ports);
	return ret;
}

/* After config_validate(). What fails even so is taken back by undo_all(). */
int config_apply(struct context *ctx, const struct config *config, bool prune, struct error *err)
{
	struct values largest = config->switch_settings;
	int ret = 0;

	/* Half-way, old and new reservations together may fit in neither buffer. */
	largest.present |= BIT(ROCE_A_SWITCH_BUFFER);
	largest.value[ROCE_A_SWITCH_BUFFER] = MAX_BUFFER;
	if (config_reserved(config))
		ret = apply_switch(ctx, &largest, err);

	for (size_t i = 0; !ret && i < config->count; i++)
		ret = apply_port(ctx, &config->ports[i], err);
	if (!ret && prune)
		ret = delete_others(ctx, config, err);
	return ret ?: apply_switch(ctx, &config->switch_settings, err);
}
