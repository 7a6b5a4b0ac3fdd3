// SPDX-License-Identifier: GPL-2.0
/*
 * What a configuration would come to. The kernel only says whether it would accept one, and
 * defaults follow from the profile, the rate and each other. So the module's code derives them here.
 */

#include <string.h>
#include <sys/ioctl.h>

#include "config/config.h"
#include "shim/derive.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>

static void to_shim(struct shim_values *to, const struct values *given)
{
	to->explicit = given->present;
	memcpy(to->value, given->value, sizeof(to->value));
}

static void from_shim(struct values *to, const struct shim_values *derived)
{
	*to = (struct values){ .present = derived->present, .explicit = derived->explicit };
	memcpy(to->value, derived->value, sizeof(to->value));
}

/* 0 if it is unknown. A port whose link is down keeps the last speed that it saw. */
static uint64_t link_bps(struct context *ctx, const char *name, const struct port *now)
{
	struct ethtool_cmd link = { .cmd = ETHTOOL_GSET };
	struct ifreq request = { .ifr_data = (char *)&link };

	memcpy(request.ifr_name, name, IF_NAMESIZE);
	if (!ioctl(mnl_socket_get_fd(ctx->route.socket), SIOCETHTOOL, &request) &&
	    ethtool_cmd_speed(&link) && ethtool_cmd_speed(&link) != (uint32_t)SPEED_UNKNOWN)
		return ethtool_cmd_speed(&link) * 1000000ULL;
	if (now && !(now->settings.port.explicit & BIT(ROCE_A_PORT_RATE)))
		return port_setting(now, ROCE_A_PORT_RATE);
	return 0;
}

int effective_port(struct context *ctx, const struct port_config *wanted, const struct port *now,
		   struct settings *settings, struct error *err)
{
	struct shim_settings derived;
	const char *refusal;

	to_shim(&derived.port, &wanted->settings.port);
	to_shim(&derived.cc, &wanted->settings.cc);
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		to_shim(&derived.queues[i], &wanted->settings.queues[i]);
	memcpy(derived.dscp_map, wanted->settings.dscp_map, ROCE_DSCPS);
	memcpy(derived.pcp_map, wanted->settings.pcp_map, ROCE_PCPS);

	refusal = shim_derive_port(&derived, link_bps(ctx, wanted->name, now));
	if (refusal)
		return fail(err, "%s: %s", wanted->name, refusal);

	settings_init(settings);
	from_shim(&settings->port, &derived.port);
	from_shim(&settings->cc, &derived.cc);
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		from_shim(&settings->queues[i], &derived.queues[i]);
	memcpy(settings->dscp_map, derived.dscp_map, ROCE_DSCPS);
	memcpy(settings->pcp_map, derived.pcp_map, ROCE_PCPS);
	return 0;
}

void effective_switch(const struct values *wanted, bool sharing, struct values *values)
{
	struct shim_values derived;

	to_shim(&derived, wanted);
	shim_derive_switch(&derived, sharing);
	from_shim(values, &derived);
}
