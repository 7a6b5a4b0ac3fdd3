// SPDX-License-Identifier: GPL-2.0
/* What hwloc does not know of this machine: how fast each PCIe link could be, and ACS. */

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include <pci/pci.h>

#include "lib/server/sources.h"

/* Linux takes any of these as redirection. */
#define ACS_REDIRECTION (PCI_ACS_CTRL_REQ_RED | PCI_ACS_CTRL_CMPLT_RED | PCI_ACS_CTRL_EGRESS)

/* Without CAP_SYS_ADMIN, only the configuration space before this can be read. */
#define PUBLIC_CONFIG_BYTES 64

struct attribute {
	char text[32];
};

/* A device that is not PCI Express has no link's attributes. */
static struct attribute attribute_of(const char *busid, const char *which, const char *name)
{
	char *path = formatted("/sys/bus/pci/devices/%s/%s_link_%s", busid, which, name);
	struct attribute attribute = {};
	FILE *file = fopen(path, "re");

	if (file && !fgets(attribute.text, sizeof(attribute.text), file))
		*attribute.text = '\0';
	if (file)
		fclose(file);
	free(path);
	return attribute;
}

static struct pcie_link link_of(const char *busid, const char *which)
{
	unsigned long width = strtoul(attribute_of(busid, which, "width").text, NULL, 10);

	if (!width || width > 32)
		return (struct pcie_link){};
	return pcie_link_of(pcie_generation(attribute_of(busid, which, "speed").text), width);
}

static void read_links(struct server_device *device)
{
	struct pcie_link own = link_of(device->busid, "max"), port = link_of(device->port, "max");

	device->link = link_of(device->busid, "current");
	device->best_link =
		pcie_link_of(MIN(own.generation, port.generation), MIN(own.width, port.width));
}

static enum acs acs_of(struct pci_dev *port)
{
	struct pci_cap *capability;
	uint8_t byte;

	if (!port || !pci_read_block(port, PUBLIC_CONFIG_BYTES, &byte, 1))
		return ACS_UNKNOWN;
	capability = pci_find_cap(port, PCI_EXT_CAP_ID_ACS, PCI_CAP_EXTENDED);
	if (capability &&
	    pci_read_word(port, (int)capability->addr + PCI_ACS_CTRL) & ACS_REDIRECTION)
		return ACS_REDIRECTS;
	return ACS_DIRECT;
}

static struct pci_dev *find_port(struct pci_access *access, char *busid)
{
	struct pci_dev *port = access->devices;
	struct pci_filter filter;

	pci_filter_init(access, &filter);
	if (pci_filter_parse_slot(&filter, busid))
		return NULL;
	while (port && !pci_filter_match(&filter, port))
		port = port->next;
	return port;
}

void pci_complete(struct server *server)
{
	struct pci_access *access = NULL;

	for (struct server_device *at = server->devices; at < server->devices + server->count;
	     at++) {
		struct server_device copy = *at; /* the filter takes its text apart */

		if (at->kind >= DEVICE_SWITCH)
			read_links(at);
		if (!*at->port)
			continue;
		/* libpci ends the process on a machine that has no PCI. */
		if (!access) {
			access = pci_alloc();
			pci_init(access);
			pci_scan_bus(access);
		}
		at->acs = acs_of(find_port(access, copy.port));
	}
	if (access)
		pci_cleanup(access);
}
