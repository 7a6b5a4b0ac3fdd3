/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_TEAM_H
#define ROCELAB_TEAM_H

#include "model/lab.h"

/* Ranks are numbered server by server. Hosts that are not the GPUs of equal servers have one each. */
struct team {
	uint32_t *hosts;
	uint32_t servers, gpus;
	uint32_t *heads; /* the GPUs, of each server, at which data enters and leaves it */
	uint32_t head_count;
	bool is_uneven; /* its servers have different numbers of ranks */
	bool shares_nics, has_nvswitch, has_nvls, has_bridges;
};

/* The caller frees the team even if this fails. */
int team_form(struct team *team, const struct lab *lab, const uint32_t *hosts, size_t count,
	      struct error *err);
void team_free(struct team *team);

static inline uint32_t team_ranks(const struct team *team)
{
	return team->servers * team->gpus;
}

#endif /* ROCELAB_TEAM_H */
