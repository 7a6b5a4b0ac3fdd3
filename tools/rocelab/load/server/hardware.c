// SPDX-License-Identifier: GPL-2.0
/*
 * GPUs, processors and whole servers. Each rate is the one in NCCL's model for that kind of link,
 * and each share of NVLS its factor for that generation.
 */

#include <stdio.h>
#include <string.h>

#include "load/server/server.h"

#define GB(rate) ((uint64_t)((rate)*8e9))

#define INTEL "GenuineIntel"
#define AMD "AuthenticAMD"

#define SKYLAKE 0x55
#define SAPPHIRE_RAPIDS 0x8f
#define EMERALD_RAPIDS 0xcf

const struct gpu_model gpu_models[] = {
	{ .name = "p100", .sm = 60, .nvlinks = 4, .pcie_generation = 3, .nvlink_bps = GB(18) },
	{ .name = "v100", .sm = 70, .nvlinks = 6, .pcie_generation = 3, .nvlink_bps = GB(20) },
	{ .name = "a100", .sm = 80, .nvlinks = 12, .pcie_generation = 4, .nvlink_bps = GB(20) },
	{ .name = "a40", .sm = 86, .nvlinks = 4, .pcie_generation = 4, .nvlink_bps = GB(12) },
	{ .name = "h100",
	  .sm = 90,
	  .nvlinks = 18,
	  .pcie_generation = 5,
	  .nvlink_bps = GB(20.6),
	  .nvls_share = 0.85 },
	{ .name = "h200",
	  .sm = 90,
	  .nvlinks = 18,
	  .pcie_generation = 5,
	  .nvlink_bps = GB(20.6),
	  .nvls_share = 0.85 },
	{ .name = "b200",
	  .sm = 100,
	  .nvlinks = 18,
	  .pcie_generation = 5,
	  .nvlink_bps = GB(40.1),
	  .nvls_share = 0.74 },
	{},
};

#define HGX(model, count, rate) \
	.sm = (model), .has_nvswitch = true, .switches = 4 / (count), .gpus = (count), \
	.nics = (count), .nic_bps = (rate)

const struct server_preset server_presets[] = {
	{ .name = "hgx-a100", HGX(80, 2, GB(25)), .cpu_vendor = AMD },
	{ .name = "hgx-h100",
	  HGX(90, 1, GB(50)),
	  .cpu_vendor = INTEL,
	  .cpu_model = SAPPHIRE_RAPIDS },
	{ .name = "hgx-h200",
	  HGX(90, 1, GB(50)),
	  .cpu_vendor = INTEL,
	  .cpu_model = SAPPHIRE_RAPIDS },
	{ .name = "hgx-b200",
	  HGX(100, 1, GB(50)),
	  .cpu_vendor = INTEL,
	  .cpu_model = EMERALD_RAPIDS },
	{ .name = "pcie-8gpu",
	  .sm = 80,
	  .switches = 1,
	  .gpus = 4,
	  .nics = 1,
	  .nic_bps = GB(25),
	  .cpu_vendor = AMD },
	{},
};

/* A later one of a generation is taken for the last that is known. */
const struct gpu_model *gpu_model_of(unsigned int sm)
{
	const struct gpu_model *found = NULL;

	for (const struct gpu_model *model = gpu_models; model->name; model++)
		if (model->sm <= sm && (!found || model->sm > found->sm))
			found = model;
	return found;
}

/* No preset comes near the limits, so adding cannot fail. */
static uint32_t add(struct server *server, const struct server_preset *preset,
		    enum device_kind kind, uint32_t parent)
{
	const struct gpu_model *model = gpu_model_of(preset->sm);
	struct error ignored;
	struct server_device *device = checked(server_add(server, kind, parent, &ignored));

	device->link = pcie_link_of(model->pcie_generation, 16);
	device->port_bps = kind == DEVICE_NIC ? preset->nic_bps : 0;
	device->nvswitch_links = kind == DEVICE_GPU && preset->has_nvswitch ? model->nvlinks : 0;
	return device_index(server, device);
}

struct server *server_of_preset(const struct server_preset *preset)
{
	struct server *server = server_new(SERVER_NCCL);

	server->sm = preset->sm;
	server->cpu_model = preset->cpu_model;
	snprintf(server->cpu_vendor, sizeof(server->cpu_vendor), "%s", preset->cpu_vendor);
	for (int socket = 0; socket < 2; socket++) {
		uint32_t cpu = add(server, preset, DEVICE_CPU, NO_DEVICE);

		for (unsigned int i = 0; i < preset->switches; i++) {
			uint32_t at = add(server, preset, DEVICE_SWITCH, cpu);

			for (unsigned int k = 0; k < preset->gpus + preset->nics; k++)
				add(server, preset, k < preset->gpus ? DEVICE_GPU : DEVICE_NIC, at);
		}
	}
	server_finish(server);
	return server;
}

/* A processor that is not known gets AMD's figures, which lie in the middle. */
void server_spec_set_cpu(struct server_spec *spec)
{
	const struct server *inside = spec->inside;
	unsigned int model = inside->cpu_model;

	spec->root_share = 1;
	if (!strcmp(inside->cpu_vendor, INTEL)) {
		spec->root_share = 5.0 / 6;
		spec->socket_bps = GB(model >= EMERALD_RAPIDS  ? 40 :
				      model >= SAPPHIRE_RAPIDS ? 22 :
				      model >= SKYLAKE	       ? 10 :
								 6);
	} else {
		spec->socket_bps = GB(!strcmp(inside->cpu_arch, "arm64") ? 6 :
				      !strcmp(inside->cpu_arch, "ppc64") ? 32 :
									   16);
	}
}
