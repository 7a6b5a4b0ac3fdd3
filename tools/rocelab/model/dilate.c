// SPDX-License-Identifier: GPL-2.0
/* Slowing a fabric down: one factor divides every rate and multiplies every time. */

#include <inttypes.h>
#include <sys/param.h>

#include "model/dilate.h"

#define MAX_TIME_NS (7 * 24 * 3600 * SECOND_NS)
#define MAX_DELAY_NS (3600 * SECOND_NS)

uint64_t dilation_limit(const struct lab *lab)
{
	uint64_t factor = UINT64_MAX;

	for (const struct lab_link *link = lab->links; link < lab->links + lab->link_count; link++)
		factor = MIN(factor, MIN(link->bps / 1000, MAX_DELAY_NS / (link->delay_ns ?: 1)));
	return factor;
}

int dilation_check(const struct lab *lab, uint64_t factor, struct error *err)
{
	if (factor > dilation_limit(lab))
		return fail(err,
			    "a dilation above %" PRIu64
			    " would take a link below 1kbit, or past an hour's delay",
			    dilation_limit(lab));
	return 0;
}

uint64_t dilate_rate(uint64_t bps, uint64_t factor)
{
	return bps ? MAX((bps + factor / 2) / factor, 1) : 0;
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
	scale(&settings->cc, cc_options, factor, true);
}
