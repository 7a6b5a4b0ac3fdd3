// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel applies a change to one port whole or not at all. For a list of
 * devices or a batch, rocectl gives the same by taking back what it has done.
 */

#include <stdio.h>

#include "rocectl.h"

struct undo_step {
	enum change change;
	struct port before;
};

void undo_record(struct context *ctx, enum change change, const struct port *before)
{
	ctx->undo = grow(ctx->undo, ctx->undo_count, sizeof(*ctx->undo));
	ctx->undo[ctx->undo_count++] = (struct undo_step){ change, *before };
}

/* What was a default must stay one, so that it goes on following the rate and the preset. */
static void keep_explicit(struct settings *settings)
{
	settings->port.present &=
		settings->port.explicit | BIT(ROCE_A_PORT_DSCP_MAP) | BIT(ROCE_A_PORT_PCP_MAP);
	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		settings->queues[i].present &= settings->queues[i].explicit;
}

static int undo_step(struct context *ctx, struct undo_step *step, struct error *err)
{
	struct request request = { .settings = &step->before.settings, .replace = true };

	if (step->change == PORT_ADDED)
		return qdisc_delete(&ctx->route, &step->before, err);

	keep_explicit(&step->before.settings);
	if (step->change == PORT_DELETED)
		return qdisc_add(&ctx->route, &step->before, &request, err);
	return qdisc_change(&ctx->route, &step->before, &request, err);
}

void undo_all(struct context *ctx)
{
	bool whole = ctx->undo_count;
	struct error err;

	while (ctx->undo_count) {
		struct undo_step *step = &ctx->undo[--ctx->undo_count];

		if (undo_step(ctx, step, &err)) {
			error_prefix(&err, "cannot take back the change to %s", step->before.name);
			fprintf(stderr, "rocectl: %s\n", err.text);
			whole = false;
		}
	}
	if (whole)
		fputs("rocectl: the changes before this were taken back\n", stderr);
}
