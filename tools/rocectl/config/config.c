// SPDX-License-Identifier: GPL-2.0
/* rocectl config */

#include <stdlib.h>

#include "config/config.h"
#include "core/dcbx_warning.h"
#include "import/common/transcript.h"
#include "import/format.h"
#include "lib/text/lines.h"
#include "lib/text/textfile.h"

#define CONFIG_MAX_BYTES (16 << 20)

static void help(void)
{
	puts("Usage: rocectl config save [FILE]\n"
	     "       rocectl config load [--dry-run] [--prune] [IMPORT-FLAGS] FILE\n"
	     "       rocectl config diff [--exit-code] [--prune] [IMPORT-FLAGS] FILE\n"
	     "\n"
	     "Saves or loads the switch and all the ports of a network namespace. A load is\n"
	     "applied whole or not at all, and diff shows what it would change. FILE may be -,\n"
	     "for standard input or output.\n"
	     "\n"
	     "  --dry-run        check it and print it in the saved form, but apply nothing\n"
	     "  --prune          also delete the ports that it does not name\n"
	     "  --exit-code      exit with 1 if a load would change anything\n"
	     "\n"
	     "FILE may also be SONiC's config_db.json, Cumulus Linux's NVUE (YAML or nv set\n"
	     "lines), an NX-OS running configuration or the output of mlnx_qos. What is not\n"
	     "used of it is listed. IMPORT-FLAGS:\n"
	     "\n"
	     "  --map NAME=DEV   the device for a port; also a=b,c=d or 'Ethernet*=sw*',\n"
	     "                   or DEV alone if the file names no port\n"
	     "  --rate RATE      for all its ports, in place of their speeds\n"
	     "  --sonic          take it for SONiC's, whatever it looks like");
}

static int config_of_kernel(struct context *ctx, struct config *config, struct error *err)
{
	struct port_list list = {};
	struct switch_state state;
	int ret;

	ret = require_module(err) || switch_get(&ctx->generic, &state, err) ||
	      qdisc_list(&ctx->route, &list, err);
	if (!ret) {
		config->switch_settings = state.settings;
		config->switch_settings.present &= state.settings.explicit;
	}
	for (size_t i = 0; !ret && i < list.count; i++) {
		struct port_config *port = config_add_port(config, list.ports[i].name, 0, err);

		ret = !port;
		if (port) {
			port->settings = list.ports[i].settings;
			settings_keep_explicit(&port->settings);
		}
	}
	free(list.ports);
	return -ret;
}

static int save(struct context *ctx, const struct command *cmd, struct error *err)
{
	struct config config = {};
	int ret = config_of_kernel(ctx, &config, err);
	char *text;
	size_t len;

	if (!ret) {
		FILE *out = checked(open_memstream(&text, &len));

		config_file_print(out, &config);
		fclose(out);
		ret = textfile_write(cmd->file ?: "-", checked(text), err);
		free(text);
	}
	config_free(&config);
	return ret;
}

static int mention_others(struct context *ctx, const struct config *config, const char *fate,
			  struct error *err)
{
	struct port_list list = {};
	int ret = qdisc_list(&ctx->route, &list, err);

	for (size_t i = 0; i < list.count; i++)
		if (!config_has(config, list.ports[i].name))
			fprintf(stderr, "rocectl: the port %s is not in the file, and %s\n",
				printable(list.ports[i].name), fate);
	free(list.ports);
	return ret;
}

/* @if_pruned is what to say of the ports that --prune deletes, or NULL for nothing. */
static int validate(struct context *ctx, const struct command *cmd, const struct config *config,
		    const char *if_pruned, struct error *err)
{
	bool prune = cmd->flags[FLAG_PRUNE].text;
	const char *fate = prune ? if_pruned : "stays as it is; --prune deletes it";

	if (config_validate(ctx, config, prune, err))
		return -1;
	return fate ? mention_others(ctx, config, fate, err) : 0;
}

static int apply_and_warn(struct context *ctx, const struct config *config, bool prune,
			  struct error *err)
{
	struct port_list before = {};
	int ret = qdisc_list(&ctx->route, &before, err) ?: config_apply(ctx, config, prune, err);

	if (!ret)
		warn_of_dcbx_agent(ctx, &before);
	free(before.ports);
	return ret;
}

static int apply(struct context *ctx, const struct command *cmd, const struct config *config,
		 struct error *err)
{
	bool dry = cmd->flags[FLAG_DRY_RUN].text;

	if (validate(ctx, cmd, config, dry ? "would be deleted" : "is deleted", err))
		return -1;
	if (!dry)
		return apply_and_warn(ctx, config, cmd->flags[FLAG_PRUNE].text, err);
	config_file_print(stdout, config);
	return 0;
}

static int compare(struct context *ctx, const struct command *cmd, const struct config *config,
		   struct error *err)
{
	bool differs;

	if (validate(ctx, cmd, config, NULL, err) ||
	    config_diff(ctx, config, cmd->flags[FLAG_PRUNE].text, &differs, err))
		return -1;
	if (differs && cmd->flags[FLAG_EXIT_CODE].text)
		return fail(err, "%.200s differs from what is set", config->path);
	return 0;
}

/* *@lines are those of a saved configuration, which @config then points into. */
static int parse(struct context *ctx, const struct command *cmd, char *text, struct lines *lines,
		 struct config *config, struct error *err)
{
	importer import;

	transcript_clean(text);
	if (format_recognise(cmd, text, &import, err))
		return -1;
	if (import)
		return import_run(ctx, cmd, import, text, config, err);

	textfile_make_plain(text);
	transcript_drop_commands(text);
	lines_split(lines, text);
	if (config_file_parse(config, lines, err))
		return -1;
	if (cmd->map_count || cmd->flags[FLAG_RATE].text)
		return fail(err, "--map and --rate are for importing another system's file");
	return 0;
}

static int with_file(struct context *ctx, const struct command *cmd,
		     int (*act)(struct context *ctx, const struct command *cmd,
				const struct config *config, struct error *err),
		     struct error *err)
{
	char *text = textfile_read(cmd->file, CONFIG_MAX_BYTES, err);
	struct config config = { .path = cmd->file };
	struct lines lines = {};
	int ret;

	if (!text)
		return -1;
	ret = parse(ctx, cmd, text, &lines, &config, err) ?: act(ctx, cmd, &config, err);

	config_free(&config);
	lines_free(&lines);
	free(text);
	return ret;
}

static int load(struct context *ctx, const struct command *cmd, struct error *err)
{
	return with_file(ctx, cmd, apply, err);
}

static int diff(struct context *ctx, const struct command *cmd, struct error *err)
{
	return with_file(ctx, cmd, compare, err);
}

#define FILE_FLAGS (BIT(FLAG_PRUNE) | BIT(FLAG_SONIC) | BIT(FLAG_MAP) | BIT(FLAG_RATE))

static const struct verb verbs[] = {
	{ "save", TAKES_FILE | TEXT_ONLY, 0, save },
	{ "load", NEEDS_FILE | TEXT_ONLY, FILE_FLAGS | BIT(FLAG_DRY_RUN), load },
	{ "diff", NEEDS_FILE, FILE_FLAGS | BIT(FLAG_EXIT_CODE), diff },
	{},
};

const struct object config_object = { "config", verbs, help };
