// SPDX-License-Identifier: GPL-2.0
/* From what was given to what takes effect, by the module's own code. */

#include "derive.h"
#include "config/config.h"

static void take(struct roce_values *to, const struct shim_values *from)
{
	to->explicit = from->explicit;
	memcpy(to->value, from->value, sizeof(to->value));
}

/* As in a dump. @cfg says which role's settings are wanted; it is NULL for a switch's. */
static void give(struct shim_values *to, const struct roce_values *from,
		 const struct roce_setting *table, unsigned int max, const struct roce_config *cfg)
{
	*to = (struct shim_values){ .explicit = from->explicit };
	for (unsigned int attr = 0; attr <= max; attr++) {
		if (!table[attr].name || (cfg && !roce_config_has(cfg, &table[attr])))
			continue;
		to->present |= BIT_ULL(attr);
		to->value[attr] = from->value[attr];
	}
}

const char *shim_derive_port(struct shim_settings *settings, uint64_t link_bps)
{
	struct roce_request req = { .replace = true };
	static struct roce_reason why;
	struct roce_values queue;
	struct roce_config cfg;

	take(&req.given.port, &settings->port);
	take(&req.given.cc, &settings->cc);
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		take(&req.given.queues[i], &settings->queues[i]);
	memcpy(req.given.dscp_map, settings->dscp_map, ROCE_DSCPS);
	memcpy(req.given.pcp_map, settings->pcp_map, ROCE_PCPS);
	if (roce_config_update(&cfg, &req, link_bps, &why))
		return why.text;

	give(&settings->port, &cfg.port, roce_port_settings, ROCE_A_PORT_MAX, &cfg);
	settings->cc = (struct shim_values){ .explicit = cfg.cc.explicit };
	for (unsigned int param = 0; param < ROCE_CC_PARAMS; param++) {
		if (!roce_config_shows_param(&cfg, param))
			continue;
		settings->cc.present |= BIT_ULL(param);
		settings->cc.value[param] = cfg.cc.value[param];
	}
	for (unsigned int i = 0; i < ROCE_QUEUES; i++) {
		roce_config_queue(&cfg, i, &queue);
		give(&settings->queues[i], &queue, roce_queue_settings, ROCE_A_QUEUE_MAX, &cfg);
	}
	settings->port.present |= BIT_ULL(ROCE_A_PORT_DSCP_MAP) | BIT_ULL(ROCE_A_PORT_PCP_MAP);
	memcpy(settings->dscp_map, cfg.dscp_map, ROCE_DSCPS);
	memcpy(settings->pcp_map, cfg.pcp_map, ROCE_PCPS);
	return NULL;
}

void shim_derive_switch(struct shim_values *values, bool sharing)
{
	struct roce_values sw;

	take(&sw, values);
	roce_config_derive_switch(&sw, &(struct roce_demand){ .sharing = sharing });
	give(values, &sw, roce_switch_settings, ROCE_A_SWITCH_MAX, NULL);
}
