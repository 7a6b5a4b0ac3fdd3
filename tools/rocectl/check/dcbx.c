// SPDX-License-Identifier: GPL-2.0
/* The rule for ports whose settings a DCBX agent overwrites. */

#include "check/check.h"
#include "lib/kernel/lldpad.h"

/* Even an idle lldpad sets its own PFC when the link comes up, so that must be the port's. */
static char *fix_pfc(const struct link *link)
{
	char *command = lldpad_pfc_command(link->port), *fix = fix_in_netns(link, "%s", command);

	free(command);
	return fix;
}

static char *fix_disable(const struct link *link)
{
	return fix_both(
		fix_in_netns(link, "lldptool -L -i %s adminStatus=disabled", dev_word(link)),
		fix_pfc(link));
}

static void check_agent(struct checker *checker, const struct link *link, enum dcbx_role role)
{
	/* If either agent went quiet, the willing end would lose what it has learnt. */
	if (role == DCBX_NEGOTIATOR)
		report(checker, WARNING, KIND(DCBX_AGENT), link, NULL,
		       "the DCBX agent lldpad owns it, and negotiates its PFC, weights and DSCP map with the neighbour; change those with lldptool");
	else if (role == DCBX_OWNER)
		report(checker, WARNING, KIND(DCBX_AGENT), link, fix_disable(link),
		       "the DCBX agent lldpad owns it, and overwrites its PFC, groups and weights with each LLDP frame");
	else if (role == DCBX_AT_LINK_UP)
		report(checker, WARNING, KIND(DCBX_AGENT), link, fix_pfc(link),
		       "the DCBX agent lldpad owns it and has another PFC for it, which it sets when it starts and when the link comes up");
}

void check_dcbx(struct checker *checker, const struct link *const *ports, size_t count)
{
	const struct netns *netns = ports[0]->netns;
	struct lldpad agent;

	if (!netns->chosen && snapshot_enter(netns))
		return;
	lldpad_open(&agent);
	if (!netns->chosen)
		snapshot_enter(checker->view.now.namespaces);

	for (size_t i = 0; i < count; i++)
		check_agent(checker, ports[i], lldpad_role(&agent, ports[i]->port));
	lldpad_close(&agent);
}
