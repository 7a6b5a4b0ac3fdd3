// SPDX-License-Identifier: GPL-2.0
/*
 * How much to slow a fabric down. In the worst case every busy link has a frame at
 * the same moment, and the machine must get through all of them well within the time
 * that the fastest link takes for one. Short flows, and many that start together, can
 * need more; forecast.c says how much.
 */

#include <math.h>
#include <sys/param.h>

#include "kernel/dilation_choice.h"
#include "kernel/forecast.h"
#include "model/dilate.h"

#define MARGIN 3

/* Nobody knows what will be run in a lab that is only brought up. */
#define IDLE_LINKS 4

/* 1, 2, 5, 10 and so on, so that a little noise does not change it. */
static uint64_t round_up(double value)
{
	uint64_t factor = 1;

	for (int step = 0; (double)factor < value; step++)
		factor = step % 3 == 1 ? factor * 5 / 2 : factor * 2;
	return factor;
}

uint64_t dilation_at_least(const struct lab *lab, double factor)
{
	return MIN(round_up(factor), dilation_limit(lab));
}

/* For links that are full of the largest frames. */
static double streaming_factor(const struct lab *lab, bool idle, const struct speed *speed)
{
	double links = 0, hosts = 0, need_ns;
	uint64_t fastest = 1;

	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		if (!idle && !(lab_port(lab, port)->load_bytes > 0))
			continue;
		fastest = MAX(fastest, lab->links[port / 2].bps);
		/* Each packet has an ACK, and may have feedback too. */
		links += lab->trailer_bytes ? 1.5 : 1;
		hosts += lab_node_of(lab, port)->is_host && lab->options.engine == ENGINE_VERBS;
	}
	if (idle)
		need_ns = speed->packet_ns * (LINK_COST * IDLE_LINKS + VERBS_COST);
	else
		need_ns = MARGIN * (speed->packet_ns * (LINK_COST * links + VERBS_COST * hosts) +
				    speed->slow_wake_ns);
	return need_ns / bytes_ns((double)lab_wire_bytes(lab, lab->options.payload), fastest);
}

/* With @idle, the lab's own flows will not be run. */
int dilation_choose(const struct lab *lab, bool idle, uint64_t *factor, struct error *err)
{
	struct speed speed;

	/* Machines could not agree on another, and what was there already is not slowed down. */
	*factor = lab->options.dilation ?: lab_reaches_outside(lab);
	if (dilation_check(lab, *factor, err))
		return -1;
	if (*factor || speed_measure(&speed, err))
		return *factor ? 0 : -1;

	*factor = dilation_at_least(lab, fmax(streaming_factor(lab, idle, &speed),
					      idle ? 1 : forecast_dilation(lab, &speed)));
	return 0;
}
