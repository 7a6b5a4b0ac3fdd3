/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_SERVER_H
#define ROCE_SERVER_H

#include "lib/base/util.h"

/* The inside of a GPU server: a PCIe tree below each NUMA node, and NVLinks between the GPUs. */

#define SERVER_MAX_GPUS 64
#define SERVER_MAX_DEVICES 512

/* No GPU has more. */
#define MOST_NVLINKS 18

#define NO_DEVICE UINT32_MAX
#define NO_NUMA (-1)

enum device_kind {
	DEVICE_CPU, /* a NUMA node */
	DEVICE_HOST_BRIDGE,
	DEVICE_SWITCH,
	DEVICE_GPU,
	DEVICE_NIC
};

/* Over PCIe, as nvidia-smi names them. The nearest is first. */
enum distance {
	DISTANCE_PIX,
	DISTANCE_PXB,
	DISTANCE_PHB,
	DISTANCE_NODE,
	DISTANCE_SYS
};

extern const char *const distance_names[];

/* What is not known is 0. */
struct pcie_link {
	uint8_t generation, width;
	uint64_t bps; /* of payload, as in NCCL's model */
};

enum acs {
	ACS_UNKNOWN,
	ACS_DIRECT,
	ACS_REDIRECTS
};

struct server_device {
	enum device_kind kind;
	uint32_t parent; /* it comes earlier; NO_DEVICE for a CPU */
	int numa, socket;
	char name[32]; /* as in the matrix, or a switch's bus id */
	char busid[20], driver_name[32]; /* such as mlx5_0; these may be empty */
	int order; /* among its kind, if the source numbers them; else -1 */

	/* The link to its parent, and the parent's port for that. */
	struct pcie_link link, best_link;
	char port[20];
	enum acs acs;

	bool lacks_gpudirect;
	uint64_t port_bps; /* of a NIC */
	uint32_t nic; /* the one that a GPU should use, or NO_DEVICE */
	uint32_t users; /* the GPUs that should use a NIC */
	unsigned int nvswitch_links; /* of a GPU */
};

enum server_source {
	SERVER_ANY_FILE,
	SERVER_SMI,
	SERVER_NCCL,
	SERVER_HWLOC,
	SERVER_MACHINE
};

struct server {
	struct server_device devices[SERVER_MAX_DEVICES];
	uint32_t count;
	uint32_t gpus[SERVER_MAX_GPUS], nics[SERVER_MAX_DEVICES]; /* in the order of their names */
	uint32_t gpu_count, nic_count;

	/* By device. A distance that the source gives is stored plus one. */
	uint8_t nvlinks[SERVER_MAX_DEVICES][SERVER_MAX_DEVICES];
	uint8_t given_distances[SERVER_MAX_DEVICES][SERVER_MAX_DEVICES];

	enum server_source source;
	unsigned int sm; /* the GPUs' compute capability, such as 90; 0 if it is not known */
	uint64_t xgmi_bps; /* of one link, if the GPUs are AMD's */
	char cpu_vendor[32], cpu_arch[16];
	unsigned int cpu_model;

	char **notes; /* what the source has that is not used */
	size_t note_count;
};

/* server.c. A reader adds the devices, and then finishes. */
struct server *server_new(enum server_source source);
void server_free(struct server *server);
/* NULL after a failure. */
struct server_device *server_add(struct server *server, enum device_kind kind, uint32_t parent,
				 struct error *err);
uint32_t server_find(const struct server *server, const char *busid);
/* The same note is kept once. */
PRINTF_LIKE(2) void server_note(struct server *server, const char *format, ...);
/* It names the GPUs and NICs, and gives each GPU its NIC. */
void server_finish(struct server *server);

enum distance server_distance(const struct server *server, uint32_t a, uint32_t b);
/* The lowest device that is above both, or NO_DEVICE if they are below different CPUs. */
uint32_t server_junction(const struct server *server, uint32_t a, uint32_t b);
/* As nvidia-smi counts them: through an NVSwitch, all of a GPU's. */
unsigned int server_nvlinks(const struct server *server, uint32_t a, uint32_t b);

struct pcie_link pcie_link_of(unsigned int generation, unsigned int width);
/* From a text that begins as "16 GT/s" does. It is 0 for any other. */
unsigned int pcie_generation(const char *speed);
/* hwloc knows a link only by its raw rate, in GB/s. */
struct pcie_link pcie_link_of_rate(double rate);
double pcie_raw_rate(const struct pcie_link *link);

struct link_text {
	char text[24];
};

struct link_text pcie_link_text(const struct pcie_link *link);

static inline uint32_t device_index(const struct server *server, const struct server_device *device)
{
	return device - server->devices;
}

/* read.c. @path is not used for SERVER_MACHINE. NULL is a failure. */
struct server *server_read(enum server_source source, const char *path, struct error *err);

#endif /* ROCE_SERVER_H */
