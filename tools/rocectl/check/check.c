// SPDX-License-Identifier: GPL-2.0
/* rocectl check. The rules are in the other files of this folder. */

#include <stdlib.h>
#include <string.h>

#include "check/check.h"
#include "core/output.h"
#include "lib/settings/print.h"

#define INTERVAL_NS (250 * MILLISECOND_NS)

static void help(void)
{
	struct paragraph kinds = { .out = stdout };

	puts("Usage: rocectl check [dev DEV] [--all] [--interval TIME]\n"
	     "\n"
	     "Follows the chain that DCQCN needs, on each port and across each link whose\n"
	     "other end is in any namespace: classification, queue, ECN, CNP priority,\n"
	     "threshold order, PFC, headroom and watchdog. It also looks at tunnels, and for\n"
	     "what loses, reorders or bypasses packets around a port, or overwrites its\n"
	     "settings. Counters are taken since the last \"stats clear\". The exit status is\n"
	     "1 for a fault, and 0 for warnings alone.\n"
	     "\n"
	     "  --all             every namespace, as when this one has no ports\n"
	     "  --interval TIME   for which rates are watched; 250ms by default\n"
	     "\n"
	     "A finding's \"mend:\" command fixes it. If it is meant, run its \"accept:\" command\n"
	     "instead; it is then only counted. That adds its kind to the setting \"accept\" of\n"
	     "a port or a switch, which \"config save\" keeps and \"accept none\" empties. With\n"
	     "queue-0 to queue-7 in the list, findings about other queues are still reported.\n"
	     "\n"
	     "KINDS:");
	for (size_t i = ROCE_QUEUES; roce_accept_words[i]; i++)
		paragraph_add(&kinds, roce_accept_words[i], "");
	paragraph_end(&kinds);
}

static const char *severity_of(const struct finding *finding)
{
	return finding->severity == FAULT ? "fault" : "warning";
}

static void add_json(struct json_object *array, const struct finding *finding)
{
	struct json_object *json = json_append_object(array);

	json_add_string(json, "severity", severity_of(finding));
	json_add_string(json, "kind", roce_accept_words[finding->kind]);
	if (finding->link) {
		json_add_link(json, finding->link);
	} else {
		json_add(json, "netns", NULL);
		json_add(json, "dev", NULL);
	}
	json_add_string(json, "cause", finding->cause);
	json_add_string(json, "mend", finding->fix);
	json_add_string(json, "accept", finding->accept);
}

static void print_text(const struct finding *finding)
{
	printf("%s: %s: %s\n    mend: %s\n", severity_of(finding),
	       finding->link ? label_of(finding->link) : "this machine", finding->cause,
	       finding->fix);
	if (strcmp(finding->accept, finding->fix))
		printf("    accept: %s\n", finding->accept);
}

/* Faults come first. */
static int conclude(struct context *ctx, const struct checker *checker, struct error *err)
{
	struct json_object *json = ctx->json ? checked(json_object_new_array()) : NULL;
	size_t counts[FAULT + 1] = {}, ports = checker->view.count;
	struct quantity accepted = {};

	for (int severity = FAULT; severity >= WARNING; severity--) {
		for (size_t i = 0; i < checker->count; i++) {
			if ((int)checker->findings[i].severity != severity)
				continue;
			counts[severity]++;
			if (json)
				add_json(json, &checker->findings[i]);
			else
				print_text(&checker->findings[i]);
		}
	}
	if (json)
		command_print_json(ctx, json);
	if (checker->view.now.partial)
		fputs("rocectl: other namespaces were not looked at, which needs root\n", stderr);

	if (checker->accepted)
		snprintf(accepted.text, sizeof(accepted.text), ", %zu accepted", checker->accepted);
	error_set(err, "%zu port%s checked: %zu fault%s, %zu warning%s%s", ports, plural(ports),
		  counts[FAULT], plural(counts[FAULT]), counts[WARNING], plural(counts[WARNING]),
		  accepted.text);
	if (!counts[FAULT] && !ctx->json)
		puts(err->text);
	else if (!counts[FAULT] && checker->accepted)
		fprintf(stderr, "rocectl: %s\n", err->text);
	return counts[FAULT] ? -1 : 0;
}

/* Hosts decide how large packets are. If none can be seen, the largest port does. */
static void find_demands(struct checker *checker)
{
	const struct snapshot *snapshot = &checker->view.now;

	checker->demands = checked(calloc(snapshot->port_count + 1, sizeof(struct demands)));
	for (size_t i = 0; i < snapshot->port_count; i++) {
		const struct link *link = snapshot->ports[i];
		struct demands *demands = demands_on(checker, link);
		const struct link *best = demands->largest_mtu;

		if (!best || (is_switch_port(link) == is_switch_port(best) ? link->mtu > best->mtu :
									     is_switch_port(best)))
			demands->largest_mtu = link;
		if (!port_is_host(link->port))
			continue;
		demands->cnp_dscps |= cnp_dscp_mask(link);
		demands->has_hpcc |= port_setting(link->port, ROCE_A_PORT_CC) == ROCE_CC_HPCC;
	}
}

static void survey(struct checker *checker)
{
	const struct snapshot *snapshot = &checker->view.now;

	checker->notes = checked(calloc(snapshot->count, sizeof(struct notes *)));
	for (size_t i = 0; i < snapshot->count; i++)
		checker->notes[i] =
			checked(calloc(snapshot->namespaces[i].count + 1, sizeof(struct notes)));
	find_demands(checker);
	survey_stacks(checker);
	survey_tunnels(checker);
}

/* The view has each namespace's ports together. Return how many there are, from @first on. */
static size_t check_netns(struct checker *checker, size_t first)
{
	const struct view *view = &checker->view;
	const struct netns *netns = view->ports[first]->netns;
	const struct link **ports = NULL;
	size_t count = 0, end = first;

	for (; end < view->count && view->ports[end]->netns == netns; end++)
		if (check_place(checker, view->ports[end]))
			APPEND(ports, count, view->ports[end]);

	check_tunnels(checker, netns);
	for (size_t i = 0; i < count; i++) {
		check_port(checker, ports[i]);
		check_surroundings(checker, ports[i]);
	}
	if (count) {
		check_links(checker, ports, count);
		check_bare_devices(checker, ports, count);
		check_dcbx(checker, ports, count);
	}
	free(ports);
	return end - first;
}

static int examine(struct checker *checker, struct context *ctx, const struct command *cmd,
		   struct error *err)
{
	static struct cpu_times times;
	struct view *view = &checker->view;
	uint64_t drops;

	if (view_update(view, ctx, cmd, true, err))
		return -1;
	if (!view->count)
		return fail(err,
			    "there are no roce ports to check; add some with \"rocectl port add\"");

	drops = backlog_drops();
	cpu_times_read(&times);
	sleep_ns(cmd->flags[FLAG_INTERVAL].value ?: INTERVAL_NS);
	if (view_update(view, ctx, cmd, true, err))
		return -1;

	check_machine(checker, &times, drops);
	survey(checker);
	for (size_t i = 0; i < view->count;)
		i += check_netns(checker, i);
	check_transit(checker);
	check_underlay(checker);
	return conclude(ctx, checker, err);
}

static int run(struct context *ctx, const struct command *cmd, struct error *err)
{
	struct checker checker = {};
	int ret = examine(&checker, ctx, cmd, err);

	for (size_t i = 0; i < checker.count; i++) {
		free(checker.findings[i].cause);
		free(checker.findings[i].fix);
		free(checker.findings[i].accept);
	}
	for (size_t i = 0; checker.notes && i < checker.view.now.count; i++)
		free(checker.notes[i]);
	free(checker.notes);
	free(checker.findings);
	free(checker.demands);
	set_free(&checker.visited);
	set_free(&checker.reported);
	view_free(&checker.view);
	return ret;
}

static const struct verb verbs[] = {
	{ "", TAKES_DEVICES, BIT(FLAG_ALL) | BIT(FLAG_INTERVAL), run },
	{},
};

const struct object check_object = { "check", verbs, help };
