// SPDX-License-Identifier: GPL-2.0
/* This machine, or the XML of lstopo, by libhwloc. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwloc.h>

#include "lib/server/sources.h"

#define CLASS_NETWORK 0x02
#define CLASS_DISPLAY 0x03
#define CLASS_INFINIBAND 0x0207
#define CLASS_3D 0x0302
#define CLASS_ACCELERATOR 0x1200

#define VENDOR_AMD 0x1002
#define VENDOR_MATROX 0x102b
#define VENDOR_NVIDIA 0x10de
#define VENDOR_ASPEED 0x1a03

/* In hwloc's matrix of bandwidths. */
#define NVLINK_MBPS 25000

/* Of its kind, only the most fit count: a server also has a console's display and a management NIC. */
enum fitness {
	UNFIT,
	PLAIN,
	FIT
};

struct reader {
	struct server *server;
	hwloc_topology_t topology;
	hwloc_obj_t objects[SERVER_MAX_DEVICES]; /* by device */
	int written_devices; /* the PCI devices that a file has */
	struct error *err;
};

static hwloc_obj_t os_device(hwloc_obj_t device, hwloc_obj_osdev_type_t type)
{
	hwloc_obj_t child = device->io_first_child;

	while (child && (child->type != HWLOC_OBJ_OS_DEVICE || child->attr->osdev.type != type))
		child = child->next_sibling;
	return child;
}

static enum fitness fitness_as(hwloc_obj_t device, enum device_kind kind)
{
	unsigned int class = device->attr->pcidev.class_id, vendor = device->attr->pcidev.vendor_id;
	bool computes = vendor == VENDOR_NVIDIA || vendor == VENDOR_AMD;

	if (kind == DEVICE_NIC && class >> 8 == CLASS_NETWORK)
		return class == CLASS_INFINIBAND || os_device(device, HWLOC_OBJ_OSDEV_OPENFABRICS) ?
			       FIT :
			       PLAIN;
	if (kind == DEVICE_NIC || vendor == VENDOR_MATROX || vendor == VENDOR_ASPEED)
		return UNFIT;
	if (class >> 8 == CLASS_DISPLAY)
		return computes || class == CLASS_3D ? FIT : PLAIN;
	return class == CLASS_ACCELERATOR && computes ? FIT : UNFIT;
}

/* A bridge's attributes begin as a device's. */
static void print_busid(char *text, size_t size, hwloc_obj_t object)
{
	const struct hwloc_pcidev_attr_s *pci = &object->attr->pcidev;

	snprintf(text, size, "%04x:%02x:%02x.%x", pci->domain, pci->bus, pci->dev, pci->func);
}

static uint32_t device_of(const struct reader *r, hwloc_obj_t object)
{
	for (uint32_t i = 0; i < r->server->count; i++)
		if (r->objects[i] == object)
			return i;
	return NO_DEVICE;
}

/* Return the device of @object, which is added unless it is there; NO_DEVICE after a failure. */
static uint32_t add(struct reader *r, hwloc_obj_t object, enum device_kind kind, uint32_t parent,
		    hwloc_obj_t port)
{
	uint32_t index = device_of(r, object);
	struct server_device *device;

	if (index != NO_DEVICE)
		return index;
	device = server_add(r->server, kind, parent, r->err);
	if (!device)
		return NO_DEVICE;

	index = device_index(r->server, device);
	r->objects[index] = object;
	if (kind >= DEVICE_SWITCH) {
		print_busid(device->busid, sizeof(device->busid), object);
		device->link = pcie_link_of_rate(object->attr->pcidev.linkspeed);
	}
	if (port)
		print_busid(device->port, sizeof(device->port), port);
	return index;
}

static void note_processor(struct server *server, hwloc_obj_t package)
{
	snprintf(server->cpu_vendor, sizeof(server->cpu_vendor), "%s",
		 hwloc_obj_get_info_by_name(package, "CPUVendor") ?: "");
	server->cpu_model =
		strtoul(hwloc_obj_get_info_by_name(package, "CPUModelNumber") ?: "", NULL, 10);
}

/* The firmware may leave a device's NUMA node open, and then it is near to all of them. */
static uint32_t add_cpu(struct reader *r, hwloc_obj_t device)
{
	hwloc_obj_t place = hwloc_get_non_io_ancestor_obj(r->topology, device), node = NULL;
	hwloc_obj_t package = hwloc_get_obj_covering_cpuset(r->topology, place->cpuset);
	uint32_t index;

	if (hwloc_bitmap_weight(place->nodeset) == 1)
		node = hwloc_get_numanode_obj_by_os_index(r->topology,
							  hwloc_bitmap_first(place->nodeset));
	while (package && package->type != HWLOC_OBJ_PACKAGE)
		package = package->parent;

	index = add(r, node ?: place, DEVICE_CPU, NO_DEVICE, NULL);
	if (index != NO_DEVICE && node)
		r->server->devices[index].numa = (int)node->os_index;
	if (index != NO_DEVICE && package) {
		r->server->devices[index].socket = SERVER_MAX_DEVICES + (int)package->logical_index;
		note_processor(r->server, package);
	}
	return index;
}

/* Below the host bridge comes a root port, and then each switch as its upstream and downstream port. */
static int add_with_bridges(struct reader *r, hwloc_obj_t object, enum device_kind kind)
{
	hwloc_obj_t bridges[XML_MAX_DEPTH], port = NULL, name;
	uint32_t parent = add_cpu(r, object);
	size_t count = 0;

	for (hwloc_obj_t at = object->parent;
	     at->type == HWLOC_OBJ_BRIDGE && count < ARRAY_SIZE(bridges); at = at->parent)
		bridges[count++] = at;
	while (parent != NO_DEVICE && count--) {
		if (bridges[count]->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_HOST) {
			parent = add(r, bridges[count], DEVICE_HOST_BRIDGE, parent, NULL);
		} else if (port) {
			parent = add(r, bridges[count], DEVICE_SWITCH, parent, port);
			port = NULL;
		} else {
			port = bridges[count];
		}
	}
	if (parent == NO_DEVICE || add(r, object, kind, parent, port) == NO_DEVICE)
		return -1;

	name = os_device(object, HWLOC_OBJ_OSDEV_OPENFABRICS) ?:
		       os_device(object, HWLOC_OBJ_OSDEV_NETWORK);
	if (name && name->name)
		snprintf(r->server->devices[r->server->count - 1].driver_name,
			 sizeof(r->server->devices->driver_name), "%s", name->name);
	return 0;
}

#define for_each_pci_device(r, object) \
	for (hwloc_obj_t object = NULL; ((object) = hwloc_get_next_pcidev((r)->topology, object));)

/* A card's ports and virtual functions share its link, and NCCL makes one NIC of them. */
static const struct server_device *card_of(const struct reader *r, const char *busid)
{
	for (uint32_t i = 0; i < r->server->nic_count; i++) {
		const struct server_device *nic = &r->server->devices[r->server->nics[i]];

		if (!strncmp(nic->busid, busid, strcspn(busid, ".") + 1))
			return nic;
	}
	return NULL;
}

static int add_all(struct reader *r, enum device_kind kind)
{
	enum fitness best = PLAIN;
	char busid[20];

	for_each_pci_device(r, object)
		if (fitness_as(object, kind) > best)
			best = FIT;
	for_each_pci_device(r, object) {
		enum fitness fitness = fitness_as(object, kind);

		print_busid(busid, sizeof(busid), object);
		if (fitness == best && card_of(r, busid))
			server_note(r->server, "the NIC %s counts as one with %s, on the same card",
				    busid, card_of(r, busid)->busid);
		else if (fitness == best && add_with_bridges(r, object, kind))
			return -1;
		if (fitness == PLAIN && best == FIT && kind == DEVICE_NIC)
			server_note(r->server, "the NIC %s has no RDMA, and is left out", busid);
	}
	return 0;
}

/* Only an hwloc that is built with NVML has the matrix. Its GPUs are the driver's devices. */
static void add_nvlinks(struct reader *r, const struct hwloc_distances_s *matrix)
{
	struct server *server = r->server;

	for (size_t i = 0; i < (size_t)matrix->nbobjs * matrix->nbobjs; i++) {
		hwloc_obj_t from = matrix->objs[i / matrix->nbobjs],
			    to = matrix->objs[i % matrix->nbobjs];
		uint32_t gpu = device_of(r, from->parent), peer = device_of(r, to->parent);
		uint64_t links = matrix->values[i] / NVLINK_MBPS;

		if (from->type != HWLOC_OBJ_OS_DEVICE || gpu == NO_DEVICE || from == to ||
		    links > 2 * MOST_NVLINKS)
			continue;
		if (to->type == HWLOC_OBJ_PCI_DEVICE)
			server->devices[gpu].nvswitch_links += links;
		else if (to->type == HWLOC_OBJ_OS_DEVICE && peer != NO_DEVICE)
			server->nvlinks[gpu][peer] = server->nvlinks[peer][gpu] = links;
	}
	/* The fifth generation's links are twice as fast. */
	for (uint32_t i = 0; i < server->gpu_count; i++)
		if (server->devices[server->gpus[i]].nvswitch_links > MOST_NVLINKS)
			server->devices[server->gpus[i]].nvswitch_links /= 2;
}

static int read_topology(struct reader *r, const char *xml)
{
	struct hwloc_distances_s *matrix;
	unsigned int count = 1;

	hwloc_topology_set_flags(r->topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
	hwloc_topology_set_io_types_filter(r->topology, HWLOC_TYPE_FILTER_KEEP_ALL);
	if ((xml && hwloc_topology_set_xmlbuffer(r->topology, xml, (int)strlen(xml) + 1)) ||
	    hwloc_topology_load(r->topology))
		return xml ? fail(r->err, "hwloc " HWLOC_VERSION
					  " refuses it, and with HWLOC_XML_VERBOSE=1 says why") :
			     fail(r->err, "hwloc cannot read it: %s", strerror(errno));
	if (xml && hwloc_get_nbobjs_by_type(r->topology, HWLOC_OBJ_PCI_DEVICE) < r->written_devices)
		return fail(
			r->err,
			"hwloc reads only %d of its %d PCI devices, as after stray text between objects",
			hwloc_get_nbobjs_by_type(r->topology, HWLOC_OBJ_PCI_DEVICE),
			r->written_devices);
	if (add_all(r, DEVICE_GPU) || add_all(r, DEVICE_NIC))
		return -1;

	if (!hwloc_distances_get_by_name(r->topology, "NVLinkBandwidth", &count, &matrix, 0) &&
	    count) {
		add_nvlinks(r, matrix);
		hwloc_distances_release(r->topology, matrix);
	}
	return 0;
}

/* hwloc crashes on an object that has only one set of a pair. */
static int check_element(void *data, const struct xml_element *element, struct error *err)
{
	static const char *const sets[] = { "cpuset", "complete_cpuset", "nodeset",
					    "complete_nodeset" };
	struct reader *r = data;

	if (!element->depth && strcmp(element->name, "topology"))
		return fail(err, "the root is <%.64s>, not <topology>", element->name);
	if (strcmp(element->name, "object"))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		if (*xml_attribute(element, sets[i]) && !*xml_attribute(element, sets[i ^ 1]))
			return fail(err, "an object has a %s but no %s", sets[i], sets[i ^ 1]);
	r->written_devices += !strcmp(xml_attribute(element, "type"), "PCIDev");
	return 0;
}

/* hwloc does not say where a file is broken, and takes nothing before or after the document. */
static char *document_of(struct reader *r, char *text, const char *path)
{
	const char *start, *end;

	if (xml_walk(text, path, check_element, r, r->err))
		return NULL;
	start = strstr(text, "<topology");
	end = strstr(text, "</topology>");
	return formatted("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
			 "<!DOCTYPE topology SYSTEM \"hwloc2.dtd\">\n%.*s</topology>\n",
			 end > start ? (int)(end - start) : 0, start);
}

int hwloc_read(struct server *server, char *text, const char *path, struct error *err)
{
	struct reader r = { .server = server, .err = err };
	char *xml = text ? document_of(&r, text, path) : NULL;
	int ret;

	if (text && !xml)
		return -1;
	checked(hwloc_topology_init(&r.topology) ? NULL : r.topology);
	ret = read_topology(&r, xml);
	hwloc_topology_destroy(r.topology);
	free(xml);
	return ret ? fail_in(err, "%.200s", path) : 0;
}
