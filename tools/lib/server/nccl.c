// SPDX-License-Identifier: GPL-2.0
/*
 * NCCL's topology XML. A dump has all of it. The files that clouds provide have only the PCIe
 * tree, which NCCL completes from the machine, so a device is known by its class.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/server/sources.h"

#define NEWEST_VERSION 2 /* RCCL's */
#define MAX_NVLINKS 64

#define VEGA_XGMI_BPS 192000000000
#define XGMI_BPS 288000000000

/* A GPU's links may lead to one that comes later in the file. */
struct nvlink {
	uint32_t gpu, count;
	char target[20];
};

struct reader {
	struct server *server;
	/* By depth: the device of the open element, or NO_DEVICE within one that is not used. */
	uint32_t open[XML_MAX_DEPTH];
	bool is_layered[SERVER_MAX_DEVICES];
	struct nvlink *links;
	size_t link_count;
};

static bool begins(const char *text, const char *start)
{
	return !strncasecmp(text, start, strlen(start));
}

/* *@value stays as it is if the attribute is missing or empty. */
static int number(const struct xml_element *element, const char *name, long low, long high,
		  long *value, struct error *err)
{
	const char *text = xml_attribute(element, name);
	char *end;

	if (!*text)
		return 0;
	*value = strtol(text, &end, 10);
	if (end == text || end[strspn(end, " ")] || *value < low || *value > high)
		return fail(err, "%s is \"%.64s\", not a number from %ld to %ld", name, text, low,
			    high);
	return 0;
}

#define COPY(to, element, name) snprintf(to, sizeof(to), "%s", xml_attribute(element, name))

static int read_system(const struct xml_element *element, struct error *err)
{
	long version = 1;

	if (strcmp(element->name, "system"))
		return fail(err, "the root is <%.64s>, not <system>", element->name);
	return number(element, "version", 1, NEWEST_VERSION, &version, err);
}

static int read_cpu(struct reader *r, const struct xml_element *element, struct error *err)
{
	struct server *server = r->server;
	struct server_device *cpu = server_add(server, DEVICE_CPU, NO_DEVICE, err);
	long numa = NO_NUMA, model = 0;

	if (!cpu || number(element, "numaid", NO_NUMA, UINT16_MAX, &numa, err) ||
	    number(element, "modelid", 0, UINT16_MAX, &model, err))
		return -1;
	for (const struct server_device *other = server->devices; other < cpu; other++)
		if (other->kind == DEVICE_CPU && other->numa == numa)
			return fail(err, "there are two <cpu> with the numaid %ld", numa);

	cpu->numa = (int)numa;
	server->cpu_model = model;
	COPY(server->cpu_vendor, element, "vendor");
	COPY(server->cpu_arch, element, "arch");
	r->open[element->depth] = device_index(server, cpu);
	return 0;
}

/* NCCL writes "Unknown", or nothing, for a speed that it could not read. */
static int read_link(const struct xml_element *element, struct pcie_link *link, struct error *err)
{
	const char *speed = xml_attribute(element, "link_speed");
	unsigned int generation = pcie_generation(speed);
	long width = 0;

	if (!generation && *speed && !begins(speed, "Unknown"))
		return fail(err, "link_speed is \"%.64s\", not one from 2.5 to 64 GT/s", speed);
	if (number(element, "link_width", 0, UINT8_MAX, &width, err))
		return -1;
	*link = pcie_link_of(generation, width && width <= 32 ? width : 16);
	return 0;
}

/* Broadcom's switch of the fourth generation shows as two levels, but is one. */
static bool is_layered(const struct xml_element *element)
{
	return begins(xml_attribute(element, "vendor"), "0x1000") &&
	       begins(xml_attribute(element, "device"), "0xc010");
}

/* DEVICE_CPU stands for any other. */
static enum device_kind kind_of(const char *class)
{
	if (begins(class, "0x03") || begins(class, "0x1200"))
		return DEVICE_GPU;
	if (begins(class, "0x02"))
		return DEVICE_NIC;
	return begins(class, "0x0604") ? DEVICE_SWITCH : DEVICE_CPU;
}

static int read_pci(struct reader *r, const struct xml_element *element, uint32_t parent,
		    struct error *err)
{
	const char *busid = xml_attribute(element, "busid"),
		   *class = xml_attribute(element, "class");
	enum device_kind kind = kind_of(class);
	struct server_device *device;

	if (!*busid || strlen(busid) >= sizeof(device->busid) ||
	    busid[strspn(busid, "0123456789abcdefABCDEF:.")])
		return fail(err, "<pci> has the busid \"%.64s\", not one such as 0000:18:00.0",
			    busid);
	if (!*class)
		return fail(
			err,
			"%s has no class, so what it is cannot be told; use a dump of NCCL_TOPO_DUMP_FILE",
			busid);
	if (server_find(r->server, busid) != NO_DEVICE)
		return fail(err, "there are two devices with the busid %s", busid);
	if (kind == DEVICE_CPU) {
		server_note(r->server, "%s, of the class %.16s, is left out", busid, class);
		return 0;
	}
	if (kind == DEVICE_SWITCH && r->is_layered[parent] && is_layered(element)) {
		r->open[element->depth] = parent;
		return 0;
	}

	device = server_add(r->server, kind, parent, err);
	if (!device)
		return -1;
	COPY(device->busid, element, "busid");
	r->open[element->depth] = device_index(r->server, device);
	r->is_layered[r->open[element->depth]] = is_layered(element);
	return read_link(element, &device->link, err);
}

static int read_gpu(struct reader *r, const struct xml_element *element, uint32_t gpu,
		    struct error *err)
{
	const char *gcn = xml_attribute(element, "gcn");
	long order = -1, sm = 0, gdr = 1;

	if (number(element, "dev", 0, UINT16_MAX, &order, err) ||
	    number(element, "sm", 0, UINT16_MAX, &sm, err) ||
	    number(element, "gdr", 0, 1, &gdr, err))
		return -1;
	if (*gcn)
		r->server->xgmi_bps =
			strstr(gcn, "906") || strstr(gcn, "908") ? VEGA_XGMI_BPS : XGMI_BPS;
	else
		r->server->sm = sm;
	r->server->devices[gpu].order = (int)order;
	r->server->devices[gpu].lacks_gpudirect = !gdr;
	r->open[element->depth] = gpu;
	return 0;
}

static int read_nvlink(struct reader *r, const struct xml_element *element, uint32_t gpu,
		       struct error *err)
{
	struct nvlink link = { .gpu = gpu };
	long count = 1;

	if (number(element, "count", 1, MAX_NVLINKS, &count, err))
		return -1;
	if (r->link_count == SERVER_MAX_GPUS * MAX_NVLINKS)
		return fail(err, "there are more links between GPUs than the limit of %zu",
			    r->link_count);
	if (begins(xml_attribute(element, "tclass"), "0x068000")) {
		unsigned int *links = &r->server->devices[gpu].nvswitch_links;

		*links += count;
		return *links > MAX_NVLINKS ?
			       fail(err, "a GPU has more NVLinks than the limit of %d",
				    MAX_NVLINKS) :
			       0;
	}
	link.count = count;
	COPY(link.target, element, "target");
	APPEND(r->links, r->link_count, link);
	return 0;
}

/* One that has no place in the PCIe tree stands directly in its <cpu>. */
static int read_nic(struct reader *r, const struct xml_element *element, uint32_t parent,
		    struct error *err)
{
	struct server_device *nic = &r->server->devices[parent];

	if (nic->kind == DEVICE_CPU)
		nic = server_add(r->server, DEVICE_NIC, parent, err);
	if (!nic)
		return -1;
	r->open[element->depth] = device_index(r->server, nic);
	return 0;
}

/* A NIC has one for each of its ports. */
static int read_net(struct reader *r, const struct xml_element *element, uint32_t parent,
		    struct error *err)
{
	struct server_device *nic = &r->server->devices[parent];
	long mbps = 0, gdr = 1;

	if (number(element, "speed", -1, 16000000, &mbps, err) ||
	    number(element, "gdr", 0, 1, &gdr, err))
		return -1;
	if (!*nic->driver_name)
		COPY(nic->driver_name, element, "name");
	nic->port_bps += MAX(mbps, 0) * 1000000ULL;
	nic->lacks_gpudirect = !gdr;
	return 0;
}

static const struct {
	const char *name;
	unsigned int parents; /* a mask of the kinds that it may stand in */
	int (*read)(struct reader *r, const struct xml_element *element, uint32_t parent,
		    struct error *err);
} elements[] = {
	{ "pci", BIT(DEVICE_CPU) | BIT(DEVICE_SWITCH), read_pci },
	{ "gpu", BIT(DEVICE_GPU), read_gpu },
	{ "nvlink", BIT(DEVICE_GPU), read_nvlink },
	{ "xgmi", BIT(DEVICE_GPU), read_nvlink },
	{ "nic", BIT(DEVICE_CPU) | BIT(DEVICE_NIC), read_nic },
	{ "net", BIT(DEVICE_NIC), read_net },
};

static int visit(void *data, const struct xml_element *element, struct error *err)
{
	static const char *const places[] = { [DEVICE_CPU] = "a <cpu>",
					      [DEVICE_SWITCH] = "a PCIe switch",
					      [DEVICE_GPU] = "a GPU",
					      [DEVICE_NIC] = "a NIC" };
	struct reader *r = data;
	uint32_t parent;

	r->open[element->depth] = NO_DEVICE;
	if (!element->depth)
		return read_system(element, err);
	if (element->depth == 1)
		return strcmp(element->name, "cpu") ?
			       fail(err, "<system> holds only <cpu>, not <%.64s>", element->name) :
			       read_cpu(r, element, err);

	parent = r->open[element->depth - 1];
	for (size_t i = 0; parent != NO_DEVICE && i < ARRAY_SIZE(elements); i++) {
		enum device_kind kind = r->server->devices[parent].kind;

		if (strcmp(element->name, elements[i].name))
			continue;
		if (!(elements[i].parents & BIT(kind)))
			return fail(err, "<%s> cannot stand in %s", element->name, places[kind]);
		return elements[i].read(r, element, parent, err);
	}
	server_note(r->server, "<%.64s> is left out", element->name);
	return 0;
}

static void connect_gpus(struct reader *r)
{
	struct server *server = r->server;

	for (const struct nvlink *link = r->links; link < r->links + r->link_count; link++) {
		uint32_t peer = server_find(server, link->target);

		if (peer == NO_DEVICE || peer == link->gpu ||
		    server->devices[peer].kind != DEVICE_GPU)
			server_note(
				server,
				"the NVLink from %s to %s leads to no other GPU, and is left out",
				server->devices[link->gpu].busid, link->target);
		else
			server->nvlinks[link->gpu][peer] = server->nvlinks[peer][link->gpu] =
				link->count;
	}
}

int nccl_read(struct server *server, char *text, const char *path, struct error *err)
{
	struct reader r = { .server = server };
	int ret = xml_walk(text, path, visit, &r, err);

	if (!ret)
		connect_gpus(&r);
	free(r.links);
	return ret;
}
