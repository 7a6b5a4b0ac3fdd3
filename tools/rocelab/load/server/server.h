/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_LOAD_SERVER_H
#define ROCELAB_LOAD_SERVER_H

#include "lib/server/server.h"
#include "load/load.h"
#include "model/server.h"

/* Those of a rail topology that only a server has. */
#define SERVER_KEYS "gpu-model", "acs", "pxn", "p2p-level", "gdr-level"

/* A server's nodes are on the tiers below this. */
#define SERVER_TIERS 5

/* The farthest enum distance at which something is done directly, or one of these. */
#define LEVEL_NEVER (-2)
#define LEVEL_NVLINK (-1)

/* What a lab's servers are like. The rates are those of payload. */
struct server_spec {
	struct server *inside;
	uint32_t gpu_count, nic_count;
	uint32_t nics[MAX_SERVER_GPUS]; /* the devices that are used, by rail */

	uint64_t nvlink_bps; /* of one */
	uint64_t nvswitch_bps; /* if the lab gives it: from a GPU, on the wire */
	double nvls_share; /* of that rate, at which the NVSwitch reduces; 0 if it does not */
	uint64_t socket_bps;
	double root_share; /* of a link's rate, which a root complex lets through */
	uint64_t delay_ns; /* of each link */

	int p2p_level, gdr_level;
	bool pxn;
};

static inline struct server_device *gpu_at(const struct server_spec *spec, uint32_t index)
{
	return &spec->inside->devices[spec->inside->gpus[index]];
}

/* spec.c. NULL is a failure. */
struct server_spec *server_spec_read(struct document *doc, struct lab *lab, item *topology,
				     uint64_t delay_ns);
void server_spec_free(struct server_spec *spec);

/* hardware.c */
struct gpu_model {
	const char *name;
	unsigned int sm, nvlinks, pcie_generation;
	uint64_t nvlink_bps;
	double nvls_share;
};

/* These end with one that has no name. */
extern const struct gpu_model gpu_models[];

struct server_preset {
	const char *name;
	const char *cpu_vendor;
	unsigned int cpu_model, sm;
	unsigned int switches, gpus, nics; /* on each of two sockets; on each switch */
	bool has_nvswitch;
	uint64_t nic_bps;
};

extern const struct server_preset server_presets[];

/* NULL if there is none. */
const struct gpu_model *gpu_model_of(unsigned int sm);
struct server *server_of_preset(const struct server_preset *preset);
void server_spec_set_cpu(struct server_spec *spec);

/* build.c. NIC N of each of a stripe's servers goes to the stripe's leaf N. */
int servers_build(struct lab *lab, const struct server_spec *spec, uint32_t count,
		  uint32_t per_stripe, uint32_t first_leaf, struct error *err);
/* After the lab's last link, and before its options. */
void server_set_ports(struct lab *lab);

/* A server as it has been built. The ports send from what indexes them, and count from its first. */
struct server_wiring {
	uint32_t nodes[SERVER_MAX_DEVICES]; /* 0 for a device that is not built */
	uint16_t up[SERVER_MAX_DEVICES], to_leaf[SERVER_MAX_DEVICES];
	uint16_t of_host[3 * MAX_SERVER_GPUS], to_nvswitch[MAX_SERVER_GPUS];
	uint16_t to_gpu[MAX_SERVER_GPUS][MAX_SERVER_GPUS];
	uint32_t cpus[2 * MAX_SERVER_GPUS], cpu_count;
	uint16_t to_cpu[2 * MAX_SERVER_GPUS][2 * MAX_SERVER_GPUS];
};

/* A host bridge is a part of its CPU. */
static inline uint32_t built_parent(const struct server *inside, uint32_t device)
{
	uint32_t parent = inside->devices[device].parent;

	while (inside->devices[parent].kind == DEVICE_HOST_BRIDGE)
		parent = inside->devices[parent].parent;
	return parent;
}

/* paths.c, when the first server is there. */
int server_make_paths(struct lab *lab, const struct server_spec *spec,
		      const struct server_wiring *wiring, struct error *err);

#endif /* ROCELAB_LOAD_SERVER_H */
