// SPDX-License-Identifier: GPL-2.0
/* A server's devices, the distances between them, and which NIC each GPU should use. */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/server/server.h"

#define MAX_NOTES 16

/* Of a lane of the third generation: what NCCL gets through it, and what hwloc calls its rate. */
#define GEN3_LANE_BPS 6000000000ULL
#define GEN3_LANE_RAW (128.0 / 130)

const char *const distance_names[] = { "PIX", "PXB", "PHB", "NODE", "SYS", NULL };

/* In GT/s, by generation. */
static const double speeds[] = { 0, 2.5, 5, 8, 16, 32, 64 };

struct pcie_link pcie_link_of(unsigned int generation, unsigned int width)
{
	return (struct pcie_link){ .generation = generation,
				   .width = width,
				   .bps = generation ? (GEN3_LANE_BPS << generation) / 8 * width :
						       0 };
}

unsigned int pcie_generation(const char *speed)
{
	double value = strtod(speed, NULL);

	for (unsigned int generation = 1; generation < ARRAY_SIZE(speeds); generation++)
		if (value == speeds[generation])
			return generation;
	return 0;
}

/* The encodings differ by a few percent, so it is rounded to the nearest power of two. */
struct pcie_link pcie_link_of_rate(double rate)
{
	uint64_t bps = GEN3_LANE_BPS / 4;

	if (!(rate > 0 && rate < 1000))
		return (struct pcie_link){};
	while (1.4 * (double)bps < rate / GEN3_LANE_RAW * GEN3_LANE_BPS)
		bps *= 2;
	return (struct pcie_link){ .bps = bps };
}

double pcie_raw_rate(const struct pcie_link *link)
{
	return (double)link->bps / GEN3_LANE_BPS * GEN3_LANE_RAW;
}

struct link_text pcie_link_text(const struct pcie_link *link)
{
	struct link_text text = { "-" };

	if (link->generation)
		snprintf(text.text, sizeof(text.text), "%g GT/s x%u", speeds[link->generation],
			 link->width);
	else if (link->bps)
		snprintf(text.text, sizeof(text.text), "%.3g GB/s", pcie_raw_rate(link));
	return text;
}

struct server *server_new(enum server_source source)
{
	struct server *server = checked(calloc(1, sizeof(*server)));

	server->source = source;
	return server;
}

void server_free(struct server *server)
{
	if (server)
		free_strings(server->notes, server->note_count);
	free(server);
}

struct server_device *server_add(struct server *server, enum device_kind kind, uint32_t parent,
				 struct error *err)
{
	struct server_device *device = &server->devices[server->count];
	bool is_root = parent == NO_DEVICE;

	if (server->count == SERVER_MAX_DEVICES ||
	    (kind == DEVICE_GPU && server->gpu_count == SERVER_MAX_GPUS)) {
		error_set(err, "a server has a limit of %d GPUs and %d devices", SERVER_MAX_GPUS,
			  SERVER_MAX_DEVICES);
		return NULL;
	}
	*device = (struct server_device){ .kind = kind,
					  .parent = parent,
					  .numa = is_root ? NO_NUMA : server->devices[parent].numa,
					  .socket = is_root ? (int)server->count :
							      server->devices[parent].socket,
					  .order = -1,
					  .nic = NO_DEVICE };
	if (kind == DEVICE_GPU)
		server->gpus[server->gpu_count++] = server->count;
	if (kind == DEVICE_NIC)
		server->nics[server->nic_count++] = server->count;
	server->count++;
	return device;
}

uint32_t server_find(const struct server *server, const char *busid)
{
	for (uint32_t i = 0; *busid && i < server->count; i++)
		if (!strcasecmp(server->devices[i].busid, busid))
			return i;
	return NO_DEVICE;
}

void server_note(struct server *server, const char *format, ...)
{
	struct error note, plain;
	va_list args;

	va_start(args, format);
	vsnprintf(note.text, sizeof(note.text), format, args);
	va_end(args);
	error_set(&plain, "%s",
		  server->note_count < MAX_NOTES ? note.text : "and more of the kind");

	for (size_t i = 0; i < server->note_count; i++)
		if (!strcmp(server->notes[i], plain.text))
			return;
	APPEND(server->notes, server->note_count, formatted("%s", plain.text));
}

uint32_t server_junction(const struct server *server, uint32_t a, uint32_t b)
{
	while (a != b && a != NO_DEVICE && b != NO_DEVICE) {
		if (a > b)
			a = server->devices[a].parent;
		else
			b = server->devices[b].parent;
	}
	return a == b ? a : NO_DEVICE;
}

/* NCCL's files have no host bridges, so there a NUMA node counts as one. */
enum distance server_distance(const struct server *server, uint32_t a, uint32_t b)
{
	uint32_t junction = server_junction(server, a, b);

	if (server->given_distances[a][b])
		return server->given_distances[a][b] - 1;
	if (junction == NO_DEVICE)
		return DISTANCE_SYS;
	if (server->devices[junction].kind == DEVICE_CPU)
		return server->source == SERVER_NCCL ? DISTANCE_PHB : DISTANCE_NODE;
	if (server->devices[junction].kind == DEVICE_HOST_BRIDGE)
		return DISTANCE_PHB;
	return server->devices[a].parent == server->devices[b].parent ? DISTANCE_PIX : DISTANCE_PXB;
}

unsigned int server_nvlinks(const struct server *server, uint32_t a, uint32_t b)
{
	unsigned int of_a = server->devices[a].nvswitch_links,
		     of_b = server->devices[b].nvswitch_links;

	return server->nvlinks[a][b] ?: of_a < of_b ? of_a : of_b;
}

/* As nvidia-smi does, by bus id. Those without one come last. */
static int by_place(const void *left, const void *right, void *data)
{
	const struct server_device *devices = data, *a = &devices[*(const uint32_t *)left],
				   *b = &devices[*(const uint32_t *)right];

	if (a->order != b->order)
		return (unsigned int)a->order < (unsigned int)b->order ? -1 : 1;
	if (!*a->busid != !*b->busid)
		return *a->busid ? -1 : 1;
	return strcasecmp(a->busid, b->busid) ?: (int)(a - b);
}

static void name_all(struct server *server, uint32_t *indexes, uint32_t count, const char *stem)
{
	qsort_r(indexes, count, sizeof(*indexes), by_place, server->devices);
	for (uint32_t i = 0; i < count; i++) {
		struct server_device *device = &server->devices[indexes[i]];

		if (!*device->name)
			snprintf(device->name, sizeof(device->name), "%s%u", stem, i);
	}
}

/* nvidia-smi has SYS within a socket too. */
static unsigned int remoteness(const struct server *server, uint32_t gpu, uint32_t nic)
{
	return server_distance(server, gpu, nic) +
	       (server->devices[gpu].socket != server->devices[nic].socket);
}

/* Of equally near ones, the one that has the most of its rate to give. */
static uint32_t best_nic(const struct server *server, uint32_t gpu)
{
	uint32_t best = *server->nics;

	for (uint32_t i = 1; i < server->nic_count; i++) {
		const struct server_device *nic = &server->devices[server->nics[i]],
					   *rival = &server->devices[best];
		int order = (int)remoteness(server, gpu, best) -
			    (int)remoteness(server, gpu, server->nics[i]);

		if (order > 0 || (!order && (nic->port_bps ?: 1) * (rival->users + 1) >
						    (rival->port_bps ?: 1) * (nic->users + 1)))
			best = server->nics[i];
	}
	return best;
}

/* The GPUs that have a NIC near them choose first. */
static void assign_nics(struct server *server)
{
	for (unsigned int reach = 0; server->nic_count && reach <= DISTANCE_SYS + 1; reach++) {
		for (uint32_t i = 0; i < server->gpu_count; i++) {
			uint32_t gpu = server->gpus[i], nic = best_nic(server, gpu);

			if (remoteness(server, gpu, nic) != reach)
				continue;
			server->devices[gpu].nic = nic;
			server->devices[nic].users++;
		}
	}
}

void server_finish(struct server *server)
{
	name_all(server, server->gpus, server->gpu_count, "GPU");
	name_all(server, server->nics, server->nic_count, "NIC");
	for (struct server_device *at = server->devices; at < server->devices + server->count; at++)
		if (at->kind == DEVICE_SWITCH && !*at->name)
			snprintf(at->name, sizeof(at->name), "switch %s", at->busid);
	assign_nics(server);
}
