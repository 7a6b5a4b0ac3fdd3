// SPDX-License-Identifier: GPL-2.0
/*
 * NCCL's choice of paths in a server. GPUs reach each other by NVLink, else by P2P over PCIe, else
 * through host memory. A GPU reaches a NIC by GPUDirect RDMA, else through host memory, or it sends
 * over NVLink to the GPU that is nearest to the NIC (PXN). Host memory is at the root complex.
 */

#include <stdlib.h>
#include <sys/param.h>

#include "load/server/server.h"

/* Older GPUs are slow to be read by a NIC. */
#define FIRST_SM_TO_SEND_DIRECTLY 80

struct finder {
	const struct lab *lab;
	const struct server_spec *spec;
	const struct server *inside;
	const struct server_wiring *wiring;
	struct inner_path path;
	bool alone; /* no other GPU may help */
	bool is_too_long;
};

static void hop(struct finder *f, uint16_t port)
{
	f->is_too_long |= f->path.hops == MAX_INNER_HOPS;
	if (f->path.hops < MAX_INNER_HOPS)
		f->path.ports[f->path.hops++] = port;
}

static bool is_cpu(const struct finder *f, uint32_t device)
{
	return f->inside->devices[device].kind == DEVICE_CPU;
}

static uint32_t cpu_number(const struct finder *f, uint32_t device)
{
	uint32_t number = 0;

	while (f->wiring->cpus[number] != device)
		number++;
	return number;
}

/* A switch's port that redirects sends all that comes in by it up to the root complex. */
static void over_pcie(struct finder *f, uint32_t from, uint32_t to, bool is_direct)
{
	uint32_t junction = server_junction(f->inside, from, to), down[SERVER_MAX_DEVICES],
		 count = 0;

	while (!is_cpu(f, from) && !(is_direct && from == junction)) {
		is_direct &= f->inside->devices[from].acs != ACS_REDIRECTS;
		hop(f, f->wiring->up[from]);
		from = built_parent(f->inside, from);
	}
	for (; to != from && !is_cpu(f, to); to = built_parent(f->inside, to))
		down[count++] = to;
	if (to != from)
		hop(f, f->wiring->to_cpu[cpu_number(f, from)][cpu_number(f, to)]);
	while (count--)
		hop(f, f->wiring->up[down[count]] ^ 1);
}

static bool are_linked(const struct finder *f, uint32_t a, uint32_t b)
{
	return a != b && server_nvlinks(f->inside, f->inside->gpus[a], f->inside->gpus[b]);
}

static void over_nvlink(struct finder *f, uint32_t from, uint32_t to)
{
	if (f->inside->nvlinks[f->inside->gpus[from]][f->inside->gpus[to]]) {
		hop(f, f->wiring->to_gpu[from][to]);
	} else {
		hop(f, f->wiring->to_nvswitch[from]);
		hop(f, f->wiring->to_nvswitch[to] ^ 1);
	}
}

/* By way of one GPU, that is NVB. Each pair begins its search at another, to share the load. */
static void between_gpus(struct finder *f, uint32_t from, uint32_t to)
{
	uint32_t a = f->inside->gpus[from], b = f->inside->gpus[to];

	if (are_linked(f, from, to)) {
		over_nvlink(f, from, to);
		return;
	}
	for (uint32_t i = 0; !f->alone && i < f->spec->gpu_count; i++) {
		uint32_t via = (from + i) % f->spec->gpu_count;

		if (are_linked(f, from, via) && are_linked(f, via, to)) {
			over_nvlink(f, from, via);
			over_nvlink(f, via, to);
			f->path.helper = via;
			return;
		}
	}
	over_pcie(f, a, b, (int)server_distance(f->inside, a, b) <= f->spec->p2p_level);
}

static enum distance distance_to(const struct finder *f, uint32_t gpu, uint32_t nic)
{
	return server_distance(f->inside, f->inside->gpus[gpu], nic);
}

static bool has_gpudirect(const struct finder *f, uint32_t gpu, uint32_t nic)
{
	return !gpu_at(f->spec, gpu)->lacks_gpudirect && !f->inside->devices[nic].lacks_gpudirect &&
	       (int)distance_to(f, gpu, nic) <= f->spec->gdr_level;
}

static bool sends_directly(const struct finder *f, uint32_t gpu, uint32_t nic)
{
	bool may_be_read = !f->inside->sm || f->inside->sm >= FIRST_SM_TO_SEND_DIRECTLY ||
			   f->spec->gpu_count == 1;

	for (uint32_t other = 0; other < f->spec->gpu_count; other++)
		may_be_read |= are_linked(f, gpu, other);
	return may_be_read && has_gpudirect(f, gpu, nic);
}

static bool is_near(const struct finder *f, uint32_t gpu, uint32_t nic)
{
	return distance_to(f, gpu, nic) <= DISTANCE_PXB && sends_directly(f, gpu, nic);
}

static uint64_t narrowest_bps(const struct finder *f, uint32_t gpu, uint32_t nic)
{
	struct finder trial = *f;
	uint64_t bps = UINT64_MAX;

	trial.path.hops = 0;
	over_pcie(&trial, f->inside->gpus[gpu], nic, true);
	for (unsigned int i = 0; i < trial.path.hops; i++)
		bps = MIN(bps,
			  lab_link_of(f->lab, server_first_port(f->lab, 0) + trial.path.ports[i])
				  ->bps);
	return bps;
}

/* Of the GPUs that use it. */
static uint32_t nearest_gpu(const struct finder *f, uint32_t nic)
{
	uint32_t best = NONE;

	for (uint32_t gpu = 0; gpu < f->spec->gpu_count; gpu++)
		if (gpu_at(f->spec, gpu)->nic == nic &&
		    (best == NONE || distance_to(f, gpu, nic) < distance_to(f, best, nic)))
			best = gpu;
	return best;
}

static bool takes_pxn(const struct finder *f, uint32_t gpu, uint32_t nic)
{
	uint32_t peer = nearest_gpu(f, nic);

	return f->spec->pxn && !f->alone && are_linked(f, gpu, peer) && is_near(f, peer, nic) &&
	       (!is_near(f, gpu, nic) || narrowest_bps(f, gpu, nic) < narrowest_bps(f, peer, nic));
}

/* With PXN, it takes the NIC on the rail of @target, which is a GPU's place or none. */
static void outwards(struct finder *f, uint32_t gpu, uint32_t target)
{
	uint32_t nic = gpu_at(f->spec, gpu)->nic,
		 rail = target < f->spec->gpu_count ? gpu_at(f->spec, target)->nic : nic;

	if (rail != nic &&
	    (takes_pxn(f, gpu, rail) || (f->spec->pxn && !f->alone && is_near(f, gpu, rail)))) {
		nic = rail;
		f->path.helper = nearest_gpu(f, nic);
	}
	if (takes_pxn(f, gpu, nic)) {
		f->path.helper = nearest_gpu(f, nic);
		over_nvlink(f, gpu, f->path.helper);
		gpu = f->path.helper;
	}
	over_pcie(f, f->inside->gpus[gpu], nic, sends_directly(f, gpu, nic));
	hop(f, f->wiring->to_leaf[nic]);
}

static void inwards(struct finder *f, uint32_t gpu)
{
	uint32_t nic = gpu_at(f->spec, gpu)->nic;

	hop(f, f->wiring->to_leaf[nic] ^ 1);
	over_pcie(f, nic, f->inside->gpus[gpu], has_gpudirect(f, gpu, nic));
}

/* An aggregator is at the NVSwitch. */
static void within(struct finder *f, uint32_t from, uint32_t to)
{
	uint32_t gpus = f->spec->gpu_count;

	if (from / gpus == SERVER_AGGREGATOR && to / gpus != SERVER_AGGREGATOR)
		hop(f, f->wiring->to_nvswitch[to % gpus] ^ 1);
	else if (to / gpus == SERVER_AGGREGATOR && from / gpus != SERVER_AGGREGATOR)
		hop(f, f->wiring->to_nvswitch[from % gpus]);
	else if (from / gpus != SERVER_AGGREGATOR && from % gpus != to % gpus)
		between_gpus(f, from % gpus, to % gpus);
}

static void find_path(struct finder *f, uint32_t from, uint32_t to)
{
	const struct server_layout *servers = &f->lab->servers;

	f->path = (struct inner_path){ .helper = NO_HELPER };
	if (from == to)
		return;
	if (from < servers->hosts && to < servers->hosts) {
		hop(f, f->wiring->of_host[from]);
		within(f, from, to);
		hop(f, f->wiring->of_host[to] ^ 1);
	} else if (from < servers->gpus) {
		hop(f, f->wiring->of_host[from]);
		outwards(f, from, to - servers->hosts);
	} else if (from >= servers->hosts && to < servers->gpus) {
		inwards(f, to);
		hop(f, f->wiring->of_host[to] ^ 1);
	}
}

int server_make_paths(struct lab *lab, const struct server_spec *spec,
		      const struct server_wiring *wiring, struct error *err)
{
	struct finder f = { .lab = lab, .spec = spec, .inside = spec->inside, .wiring = wiring };
	uint32_t ends = server_end_count(&lab->servers);

	lab->inner_path_count = server_path_index(&lab->servers, ends, 0, false);
	lab->inner_paths = checked(calloc(lab->inner_path_count, sizeof(*lab->inner_paths)));
	for (uint32_t i = 0; i < 2 * ends * ends; i++) {
		f.alone = i % 2;
		find_path(&f, i / 2 / ends, i / 2 % ends);
		lab->inner_paths[server_path_index(&lab->servers, i / 2 / ends, i / 2 % ends,
						   f.alone)] = f.path;
	}
	return f.is_too_long ? fail(err, "a path in the server has more links than the limit of %d",
				    MAX_INNER_HOPS) :
			       0;
}
