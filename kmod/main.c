// SPDX-License-Identifier: GPL-2.0
/* sch_roce: the ports of a lossless RoCEv2 fabric. Start reading in datapath.c. */

#include <linux/module.h>
#include <net/genetlink.h>

#include "flow.h"
#include "netlink.h"
#include "port.h"

static int __init roce_module_init(void)
{
	int err;

	err = roce_flow_cache_create();
	if (err)
		return err;
	err = register_netdevice_notifier(&roce_link_notifier);
	if (err)
		goto destroy_cache;
	err = roce_genl_register();
	if (err)
		goto unregister_notifier;
	err = register_qdisc(&roce_qdisc_ops);
	if (err)
		goto unregister_genl;
	return 0;

unregister_genl:
	roce_genl_unregister();
unregister_notifier:
	unregister_netdevice_notifier(&roce_link_notifier);
destroy_cache:
	roce_flow_cache_destroy();
	return err;
}

static void __exit roce_module_exit(void)
{
	unregister_qdisc(&roce_qdisc_ops);
	roce_genl_unregister();
	unregister_netdevice_notifier(&roce_link_notifier);
	roce_flow_cache_destroy();
}

module_init(roce_module_init);
module_exit(roce_module_exit);

MODULE_DESCRIPTION("Lossless RoCEv2 port: DSCP queues, ECN, PFC and DCQCN");
MODULE_LICENSE("GPL");
MODULE_ALIAS("net-sch-" ROCE_KIND);
MODULE_ALIAS_GENL_FAMILY(ROCE_GENL_NAME);
