/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_DERIVE_H
#define SHIM_DERIVE_H

/*
 * The module's defaults, for a program that must know what settings would come to without
 * applying them. This needs no shim_boot(), and links only kmod/config/.
 */

#include <stdbool.h>
#include <stdint.h>

#include <linux/sch_roce.h>

/* By attribute. The caller gives those in ->explicit, and gets all of those in ->present. */
struct shim_values {
	uint64_t present, explicit;
	uint64_t value[64];
};

struct shim_settings {
	struct shim_values port, cc, queues[ROCE_QUEUES];
	uint8_t dscp_map[ROCE_DSCPS], pcp_map[ROCE_PCPS];
};

/* @link_bps is 0 if it is unknown. Return NULL, or why the module would refuse. */
const char *shim_derive_port(struct shim_settings *settings, uint64_t link_bps);
/* @sharing: some queue has an alpha or reserved space. */
void shim_derive_switch(struct shim_values *values, bool sharing);

#endif /* SHIM_DERIVE_H */
