// SPDX-License-Identifier: GPL-2.0
/* From the names, lists and globs after "dev" to ports. Each of them must match something. */

#include <fnmatch.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/devices.h"
#include "lib/base/set.h"
#include "lib/kernel/ifindex.h"

#include <linux/rtnetlink.h>

struct selector {
	struct context *ctx;
	enum selection selection;
	struct port_list known; /* what a glob can match */
	bool listed;
	const struct port **sorted; /* the same by ifindex */
	struct port_list *chosen;
	struct set ifindexes; /* of those */
};

static void choose(struct selector *sel, const struct port *port)
{
	if (set_add(&sel->ifindexes, formatted("%u", port->ifindex)))
		APPEND(sel->chosen->ports, sel->chosen->count, *port);
}

static int by_ifindex(const void *a, const void *b)
{
	return (int)(*(const struct port *const *)a)->ifindex -
	       (int)(*(const struct port *const *)b)->ifindex;
}

static void read_ethernet(const struct nlmsghdr *nlh, void *data)
{
	const struct ifinfomsg *ifi = mnl_nlmsg_get_payload(nlh);
	const struct nlattr *tb[IFLA_IFNAME + 1];
	struct port port = { .ifindex = ifi->ifi_index };
	struct port_list *list = data;

	netlink_index(nlh, sizeof(*ifi), tb, IFLA_IFNAME);
	if (ifi->ifi_type != ARPHRD_ETHER || !tb[IFLA_IFNAME])
		return;
	snprintf(port.name, sizeof(port.name), "%s", mnl_attr_get_str(tb[IFLA_IFNAME]));
	APPEND(list->ports, list->count, port);
}

static int list_known(struct selector *sel, struct error *err)
{
	if (sel->listed)
		return 0;
	sel->listed = true;
	if (sel->selection == SELECT_TO_ADD)
		return netlink_dump(&sel->ctx->route, RTM_GETLINK, read_ethernet, &sel->known, err);
	return qdisc_list(&sel->ctx->route, &sel->known, err);
}

static int select_glob(struct selector *sel, const char *glob, struct error *err)
{
	bool any = false;

	if (list_known(sel, err))
		return -1;

	for (size_t i = 0; i < sel->known.count; i++) {
		struct port *port = &sel->known.ports[i];

		if (fnmatch(glob, port->name, 0))
			continue;
		if (sel->selection == SELECT_TO_ADD && qdisc_get(&sel->ctx->route, port, err))
			return -1;
		choose(sel, port);
		any = true;
	}
	if (any)
		return 0;
	return fail(err, "no %s matches \"%.64s\"",
		    sel->selection == SELECT_TO_ADD ? "Ethernet device" : "roce port", glob);
}

/* Fill in a port from its ifindex, if it is known. */
static void recall(struct selector *sel, struct port *port)
{
	const size_t count = sel->known.count, size = sizeof(struct port *);
	const struct port **found;

	if (!sel->sorted) {
		sel->sorted = checked(calloc(count + 1, size));
		for (size_t i = 0; i < count; i++)
			sel->sorted[i] = &sel->known.ports[i];
		qsort(sel->sorted, count, size, by_ifindex);
	}
	found = bsearch(&port, sel->sorted, count, size, by_ifindex);
	if (found)
		*port = **found;
}

int port_fail_not_roce(const char *name, struct error *err)
{
	return fail(err, "%s is not a roce port; make it one with \"rocectl port add dev %s\"",
		    name, shell_word(name).text);
}

static int select_device(struct selector *sel, unsigned int ifindex, const char *name,
			 struct error *err)
{
	bool listed = sel->selection == SELECT_TO_READ || sel->selection == SELECT_WITH_BONDS;
	bool any = sel->selection == SELECT_TO_ADD || sel->selection == SELECT_WITH_BONDS;
	struct port port = { .ifindex = ifindex };

	snprintf(port.name, sizeof(port.name), "%s", name);
	if (listed ? list_known(sel, err) : qdisc_get(&sel->ctx->route, &port, err))
		return -1;
	if (listed)
		recall(sel, &port);

	if (!any && !port_is_roce(&port))
		return port_fail_not_roce(name, err);
	choose(sel, &port);
	return 0;
}

static int select_item(struct selector *sel, const char *item, struct error *err)
{
	unsigned int ifindex = ifindex_of_name(item);

	if (ifindex)
		return select_device(sel, ifindex, item, err);
	if (strpbrk(item, "*?["))
		return select_glob(sel, item, err);
	return fail(err, "there is no device \"%.64s\" in this network namespace", item);
}

/* A name may itself have a comma in it. */
static int select_word(struct selector *sel, const char *word, struct error *err)
{
	char *copy, *rest;
	int ret = 0;

	if (ifindex_of_name(word))
		return select_item(sel, word, err);

	copy = checked(strdup(word));
	rest = copy;
	do
		ret = select_item(sel, strsep(&rest, ","), err);
	while (!ret && rest && *rest);
	free(copy);
	return ret;
}

/* With no "dev", this is every roce port. On success the caller frees list->ports. */
int devices_select(struct context *ctx, const struct command *cmd, enum selection selection,
		   struct port_list *list, struct error *err)
{
	struct selector sel = { .ctx = ctx, .selection = selection, .chosen = list };
	struct words words = cmd->devices;
	int ret = 0;

	*list = (struct port_list){};
	/* Adding a port may load the module. */
	if (selection != SELECT_TO_ADD && require_module(err))
		return -1;

	if (!words.argc)
		ret = qdisc_list(&ctx->route, list, err);
	while (!ret && words.argc)
		ret = select_word(&sel, words_next(&words), err);

	set_free(&sel.ifindexes);
	free(sel.sorted);
	free(sel.known.ports);
	if (ret)
		free(list->ports);
	return ret;
}

int port_check_vacant(const struct port *port, struct error *err)
{
	if (port_is_roce(port))
		return fail(err, "%s is a roce port already; change it with \"rocectl port set\"",
			    port->name);
	if (port->handle)
		return fail(
			err,
			"%s has a root qdisc (%s); remove that first with \"tc qdisc del dev %s root\"",
			port->name, port->kind, shell_word(port->name).text);
	return 0;
}
