// SPDX-License-Identifier: GPL-2.0
/*
 * How much to slow a fabric down. In the worst case every busy link has a frame at
 * the same moment, and the machine must get through all of them well within the time
 * that the fastest link takes for one.
 */

#include <arpa/inet.h>
#include <inttypes.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "dilation.h"
#include "netns.h"

#define MARGIN 3

/* In round trips of a datagram over loopback: a packet and its ACK on one link, and in Soft-RoCE. */
#define LINK_COST 2
#define VERBS_COST 4

/* Nobody knows what will be run in a lab that is only brought up. */
#define IDLE_LINKS 4

#define TRIALS 31
#define MAX_TIME_NS (7 * 24 * 3600 * SECOND_NS)
#define MAX_DELAY_NS (3600 * SECOND_NS)

static int by_value(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static double quantile(uint64_t *times, double share)
{
	qsort(times, TRIALS, sizeof(*times), by_value);
	return (double)times[(size_t)(share * (TRIALS - 1))];
}

/* A socket that is connected to itself, in a namespace that goes with it. */
static int open_loopback(void)
{
	struct sockaddr_in self = { AF_INET, htons(9), { htonl(INADDR_LOOPBACK) } };
	struct ifreq up = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int home = netns_open_own(), fd = -1;

	if (!unshare(CLONE_NEWNET)) {
		fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
		setns(home, CLONE_NEWNET);
	}
	close(home);
	if (fd >= 0 &&
	    (ioctl(fd, SIOCSIFFLAGS, &up) || bind(fd, (struct sockaddr *)&self, sizeof(self)) ||
	     connect(fd, (struct sockaddr *)&self, sizeof(self)))) {
		close(fd);
		return -1;
	}
	return fd;
}

/* Each trial follows a sleep, as a packet does. */
static int measure(double *packet_ns, double *lateness_ns, struct error *err)
{
	const uint64_t nap_ns = 200000;
	uint64_t costs[TRIALS], delays[TRIALS];
	char packet[1024] = {};
	int fd = open_loopback();

	if (fd < 0)
		return fail(err, "cannot measure this machine's speed; give --set dilation=N");
	for (int i = 0; i < TRIALS; i++) {
		uint64_t start = now_ns();

		sleep_ns(nap_ns);
		delays[i] = now_ns() - start - nap_ns;
		start = now_ns();
		send(fd, packet, sizeof(packet), 0);
		recv(fd, packet, sizeof(packet), 0);
		costs[i] = now_ns() - start;
	}
	close(fd);
	*packet_ns = quantile(costs, 0.5);
	*lateness_ns = quantile(delays, 0.9);
	return 0;
}

/* 1, 2, 5, 10 and so on, so that a little noise does not change it. */
static uint64_t round_up(double value)
{
	uint64_t factor = 1;

	for (int step = 0; (double)factor < value; step++)
		factor = step % 3 == 1 ? factor * 5 / 2 : factor * 2;
	return factor;
}

/* The kernel's limits for a rate and a delay. */
static uint64_t largest_factor(const struct lab *lab)
{
	uint64_t factor = UINT64_MAX;

	for (const struct cable *cable = lab->cables; cable < lab->cables + lab->cable_count;
	     cable++)
		factor = MIN(factor, MIN(cable->bps / 1000, MAX_DELAY_NS / (cable->delay_ns ?: 1)));
	return factor;
}

/* With @idle, the lab's own flows will not be run. */
int dilation_choose(const struct lab *lab, bool idle, uint64_t *factor, struct error *err)
{
	double packet_ns, lateness_ns, links = 0, hosts = 0, need_ns;
	uint64_t fastest = 1;

	/* Machines could not agree on another, and what was there already is not slowed down. */
	*factor = lab->is.dilation ?: lab_reaches_outside(lab);
	if (*factor > largest_factor(lab))
		return fail(err,
			    "a dilation above %" PRIu64
			    " would take a link below 1kbit, or past an hour's delay",
			    largest_factor(lab));
	if (*factor || measure(&packet_ns, &lateness_ns, err))
		return *factor ? 0 : -1;

	for (uint32_t end = 0; end < lab_end_count(lab); end++) {
		if (!idle && !(lab_end(lab, end)->load_bytes > 0))
			continue;
		fastest = MAX(fastest, lab->cables[end / 2].bps);
		links++;
		hosts += lab_node_of(lab, end)->is_host;
	}
	need_ns =
		idle ? packet_ns * (LINK_COST * IDLE_LINKS + VERBS_COST) :
		       MARGIN * (packet_ns * (LINK_COST * links + (lab->is.engine == ENGINE_VERBS ?
									   VERBS_COST * hosts :
									   0)) +
				 lateness_ns);
	*factor = MIN(
		round_up(need_ns / bytes_ns((double)lab_wire_bytes(lab, lab->is.payload), fastest)),
		largest_factor(lab));
	return 0;
}

uint64_t dilate_rate(uint64_t bps, uint64_t factor)
{
	return MAX((bps + factor / 2) / factor, 1);
}

uint64_t dilate_time(uint64_t ns, uint64_t factor)
{
	return ns > MAX_TIME_NS / factor ? MAX_TIME_NS : ns * factor;
}

static void scale(struct values *values, const struct option_spec *option, uint64_t factor,
		  bool back)
{
	for (; option->name; option++) {
		uint64_t *value = &values->value[option->attr];

		if (option->unit == UNIT_TIME)
			*value = back ? *value / factor : dilate_time(*value, factor);
		if (option->unit == UNIT_RATE)
			*value = back ? *value * factor : dilate_rate(*value, factor);
	}
}

void dilate_values(struct values *values, const struct option_spec *options, uint64_t factor)
{
	scale(values, options, factor, false);
}

void undilate_settings(struct settings *settings, uint64_t factor)
{
	scale(&settings->port, port_options, factor, true);
}
