// SPDX-License-Identifier: GPL-2.0
/* The list of the algorithms in this folder. */

#include "cc/cc.h"

const struct roce_cc_algorithm roce_cc_algorithms[ROCE_A_CC_MAX + 1] = {
	/* BEGIN GENERATED from the files of this folder by "make regen" */
	[ROCE_CC_DCQCN] = { &roce_dcqcn_ops, ROCE_A_DCQCN_FLOW_MAX },
	[ROCE_CC_DCTCP] = { &roce_dctcp_ops, ROCE_A_DCTCP_FLOW_MAX },
	[ROCE_CC_TIMELY] = { &roce_timely_ops, ROCE_A_TIMELY_FLOW_MAX },
	[ROCE_CC_HPCC] = { &roce_hpcc_ops, ROCE_A_HPCC_FLOW_MAX },
	[ROCE_CC_NSCC] = { &roce_nscc_ops, ROCE_A_NSCC_FLOW_MAX },
	[ROCE_CC_SWIFT] = { &roce_swift_ops, ROCE_A_SWIFT_FLOW_MAX },
	/* END GENERATED */
};
