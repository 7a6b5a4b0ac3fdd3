// SPDX-License-Identifier: GPL-2.0
/* Which device each of a file's ports goes to. */

#include <fnmatch.h>
#include <string.h>

#include "import/common/import.h"
#include "lib/kernel/ifindex.h"

/* One item of --map. */
struct map_rule {
	char *text;
	const char *device; /* within the text; all of it if there is no "NAME=" */
	bool used;
};

void import_read_rules(struct import *im)
{
	for (size_t i = 0; i < im->cmd->map_count; i++) {
		for (const char *at = im->cmd->maps[i]; *at; at += *at == ',') {
			char *text = checked(strndup(at, strcspn(at, ",")));
			const char *equals = strchr(text, '=');
			struct map_rule rule = { text, equals ? equals + 1 : text };

			APPEND(im->rules, im->rule_count, rule);
			if (equals == text || !*rule.device)
				import_fail(im, 0,
					    "--map %.64s: write NAME=DEV, such as Ethernet0=sw1",
					    text);
			at += strlen(text);
		}
	}
}

static bool is_wild(const struct map_rule *rule)
{
	return rule->text[strcspn(rule->text, "*=")] == '*';
}

/* No device has a slash in its name, as Ethernet1/1 does. */
static char *without_slashes(char *name)
{
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '-';
	return name;
}

/* If the rule is for @name, return the device's name, which the caller frees. */
static char *apply_rule(const struct map_rule *rule, const char *name)
{
	const char *to = rule->device, *star = strchr(to, '*');
	size_t stem = strcspn(rule->text, "*=");

	if (!name || to == rule->text || strncasecmp(rule->text, name, stem) ||
	    (!is_wild(rule) && name[stem]))
		return NULL;
	if (!is_wild(rule) || !star)
		return checked(strdup(to));
	return without_slashes(formatted("%.*s%s%s", (int)(star - to), to, name + stem, star + 1));
}

/* NULL if the port has no device here. One that a rule names outright must be there. */
static char *device_for(struct import *im, const char *name, const char *alias)
{
	char *device;

	for (int wild = 0; wild < 2; wild++) {
		for (size_t i = 0; i < im->rule_count; i++) {
			struct map_rule *rule = &im->rules[i];

			if (wild != is_wild(rule))
				continue;
			device = apply_rule(rule, name) ?: apply_rule(rule, alias);
			rule->used |= device != NULL;
			if (device && (!wild || ifindex_of_name(device)))
				return device;
			free(device);
		}
	}

	device = without_slashes(checked(strdup(name)));
	if (ifindex_of_name(device))
		return device;
	free(device);
	return NULL;
}

static struct settings *add_port(struct import *im, const char *device, const char *name,
				 unsigned int line)
{
	struct port_config *port;
	struct error cause;

	port = config_add_port(im->config, device, line, &cause);
	if (port)
		return &port->settings;
	import_fail(im, line, "%.64s: %s", name, cause.text);
	return NULL;
}

/* The settings to fill in for a port of the file; NULL if it has no device. @alias is optional. */
struct settings *import_port(struct import *im, const char *name, const char *alias,
			     unsigned int line)
{
	char *device = device_for(im, name, alias);
	struct settings *settings = device ? add_port(im, device, name, line) : NULL;

	if (!device)
		names_add(&im->absent, name);
	free(device);
	return settings;
}

/* The same for a file that names no port. @own_devices is a glob for its system's names, or NULL. */
struct settings *import_any_port(struct import *im, const char *own_devices)
{
	im->own_devices = own_devices;
	im->any_port = checked(malloc(sizeof(*im->any_port)));
	settings_init(im->any_port);
	return im->any_port;
}

static void give_to(struct import *im, const char *device)
{
	struct settings *settings = add_port(im, device, "--map", 1);

	if (settings)
		*settings = *im->any_port;
}

/* Return whether any device matches. */
static bool give_to_glob(struct import *im, const char *glob)
{
	struct if_nameindex *devices = checked(if_nameindex());
	size_t before = im->config->count;

	for (const struct if_nameindex *device = devices; device->if_name; device++)
		if (!fnmatch(glob, device->if_name, 0) && strcmp(device->if_name, "lo"))
			give_to(im, device->if_name);
	if_freenameindex(devices);
	return im->config->count > before;
}

static void give_to_ports(struct import *im, bool hosts)
{
	struct port_list list = {};

	im->failed = qdisc_list(&im->ctx->route, &list, im->err);
	for (size_t i = 0; !im->failed && i < list.count; i++)
		if (port_is_host(&list.ports[i]) == hosts)
			give_to(im, list.ports[i].name);
	free(list.ports);
}

/* Those that --map gives, or else those with the system's own names, or else the role's ports. */
static void choose_devices(struct import *im)
{
	bool host = im->any_port->port.value[ROCE_A_PORT_ROLE] == ROCE_ROLE_HOST;
	struct names devices = {};

	for (const struct map_rule *rule = im->rules; rule < im->rules + im->rule_count; rule++) {
		if (!strchr(rule->device, '*'))
			give_to(im, rule->device);
		else if (!give_to_glob(im, rule->device))
			import_fail(im, 0, "--map %.64s: no device matches", rule->text);
	}
	if (!im->rule_count && !(im->own_devices && give_to_glob(im, im->own_devices)))
		give_to_ports(im, host);

	if (!im->config->count)
		import_fail(
			im, 0,
			"%.200s names no port, and there is no %s port here to take its settings; give devices, as in --map eth1,eth2",
			im->config->path, host ? "host" : "switch");
	for (size_t i = 0; i < im->config->count; i++)
		names_add(&devices, im->config->ports[i].name);
	import_note_list(im, "the file names no port, so its settings are for", &devices, SIZE_MAX);
	names_free(&devices);
}

void import_finish_ports(struct import *im)
{
	const char *example = im->absent.count ? im->absent.names[0] : "NAME";

	if (im->any_port) {
		choose_devices(im);
		return;
	}

	for (const struct map_rule *rule = im->rules; rule < im->rules + im->rule_count; rule++) {
		if (rule->device == rule->text)
			import_fail(im, 0, "--map %.64s: write NAME=DEV, such as %.64s=%.64s",
				    rule->text, example, rule->text);
		else if (!rule->used)
			import_fail(im, 0, "--map %.64s: %.200s has no such port", rule->text,
				    im->config->path);
	}
	if (!im->config->count)
		import_fail(
			im, 0,
			"no port of %.200s is a device here; give them devices, as in --map %.64s=sw1",
			im->config->path, example);
}

void import_free_ports(struct import *im)
{
	for (size_t i = 0; i < im->rule_count; i++)
		free(im->rules[i].text);
	free(im->rules);
	free(im->any_port);
}
