// SPDX-License-Identifier: GPL-2.0
/*
 * Refusals that name the values involved.
 *
 * An extack's own buffer is too short for these sentences, and 6.1 has none.
 * The task reads its text just after it has released RTNL, so a buffer is lent
 * to it until it asks again, exits, or has had ample time.
 */

#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <linux/rtnetlink.h>

#include "netlink.h"

#define AMPLE_TIME	(60 * HZ)

static struct loan {
	struct roce_reason why;
	unsigned long since;
	pid_t task;
} loans[16];

static bool is_free(const struct loan *loan)
{
	bool alive;

	rcu_read_lock();
	alive = pid_task(find_pid_ns(loan->task, &init_pid_ns), PIDTYPE_PID);
	rcu_read_unlock();

	return !alive || loan->task == current->pid ||
	       time_after(jiffies, loan->since + AMPLE_TIME);
}

void roce_explain(struct netlink_ext_ack *extack, const struct roce_reason *why)
{
	struct loan *loan;

	ASSERT_RTNL();
	if (!extack)
		return;

	for (loan = loans; loan < loans + ARRAY_SIZE(loans); loan++) {
		if (is_free(loan)) {
			*loan = (struct loan){ *why, jiffies, current->pid };
			extack->_msg = loan->why.text;
			return;
		}
	}
	NL_SET_ERR_MSG(extack, "these settings break a rule; try again to learn which");
}
