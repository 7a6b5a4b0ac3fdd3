// SPDX-License-Identifier: GPL-2.0
/* rocectl topo show: the matrix, each GPU with its NIC, and the NICs. */

#include "core/output.h"
#include "lib/text/table.h"
#include "topo/topo.h"

static const char legend[] = "NV#   so many NVLinks\n"
			     "PIX   one PCIe switch\n"
			     "PXB   several PCIe switches\n"
			     "PHB   a host bridge\n"
			     "NODE  two host bridges of one NUMA node\n"
			     "SYS   the link between NUMA nodes";

/* The matrix has the GPUs, and then the NICs. */
static const struct server_device *column_at(const struct server *server, uint32_t at)
{
	return &server->devices[at < server->gpu_count ? server->gpus[at] :
							 server->nics[at - server->gpu_count]];
}

static uint32_t column_count(const struct server *server)
{
	return server->gpu_count + server->nic_count;
}

static struct quantity cell_of(const struct server *server, const struct server_device *from,
			       const struct server_device *to)
{
	uint32_t a = device_index(server, from), b = device_index(server, to);
	struct quantity cell = { "X" };

	if (a != b && server_nvlinks(server, a, b))
		snprintf(cell.text, sizeof(cell.text), "NV%u", server_nvlinks(server, a, b));
	else if (a != b)
		snprintf(cell.text, sizeof(cell.text), "%s",
			 distance_names[server_distance(server, a, b)]);
	return cell;
}

static const struct server_device *nic_of(const struct server *server,
					  const struct server_device *gpu)
{
	return gpu->nic == NO_DEVICE ? NULL : &server->devices[gpu->nic];
}

static void add_text(struct json_object *json, const char *name, const char *text)
{
	json_add(json, name, text && *text ? json_new_string(text) : NULL);
}

static void add_known(struct json_object *json, const char *name, uint64_t value, bool is_known)
{
	json_add(json, name, is_known ? checked(json_object_new_uint64(value)) : NULL);
}

static void add_device(struct json_object *json, const struct server *server,
		       const struct server_device *device)
{
	const struct server_device *nic = nic_of(server, device);
	struct json_object *distances;

	json_add_string(json, "name", device->name);
	add_text(json, "busid", device->busid);
	add_known(json, "numa", device->numa, device->numa != NO_NUMA);
	add_known(json, "link_generation", device->link.generation, device->link.generation);
	add_known(json, "link_width", device->link.width, device->link.generation);
	add_known(json, "link_rate", device->link.bps, device->link.bps);
	if (device->kind == DEVICE_GPU) {
		add_text(json, "nic", nic ? nic->name : NULL);
		add_text(json, "nic_device", nic ? nic->driver_name : NULL);
		add_text(json, "distance", nic ? cell_of(server, device, nic).text : NULL);
	} else {
		add_text(json, "device", device->driver_name);
		add_known(json, "rate", device->port_bps, device->port_bps);
	}

	distances = json_add_object(json, "distances");
	for (uint32_t at = 0; at < column_count(server); at++)
		json_add_string(distances, column_at(server, at)->name,
				cell_of(server, device, column_at(server, at)).text);
}

static void print_json(struct context *ctx, const struct server *server)
{
	struct json_object *json = checked(json_object_new_object());
	struct json_object *gpus = json_add_array(json, "gpus"),
			   *nics = json_add_array(json, "nics");

	for (uint32_t at = 0; at < column_count(server); at++)
		add_device(json_append_object(at < server->gpu_count ? gpus : nics), server,
			   column_at(server, at));
	command_print_json(ctx, json);
}

static void text_cell(struct table *table, const char *text)
{
	table_cell(table, text && *text ? printable(text) : "-");
}

static void numa_cell(struct table *table, const struct server_device *device)
{
	text_cell(table,
		  device->numa == NO_NUMA ? NULL : unit_exact(UNIT_NUMBER, device->numa).text);
}

static void print_matrix(const struct server *server)
{
	struct table table;

	table_init(&table);
	table_column(&table, "", 0);
	for (uint32_t at = 0; at < column_count(server); at++)
		table_column(&table, printable(column_at(server, at)->name), 0);
	table_column(&table, "NUMA", 0);

	for (uint32_t row = 0; row < column_count(server); row++) {
		text_cell(&table, column_at(server, row)->name);
		for (uint32_t at = 0; at < column_count(server); at++)
			table_cell(&table,
				   cell_of(server, column_at(server, row), column_at(server, at))
					   .text);
		numa_cell(&table, column_at(server, row));
	}
	table_finish(&table, stdout, "");
}

static void print_devices(const struct server *server)
{
	static const char *const headings[] = { "",	  "bus id", "NUMA",	  "PCIe link",
						"device", "rate",   "should use", "distance" };
	struct table table;

	table_init(&table);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_column(&table, headings[i], 0);
	for (uint32_t at = 0; at < column_count(server); at++) {
		const struct server_device *device = column_at(server, at),
					   *nic = nic_of(server, device);

		text_cell(&table, device->name);
		text_cell(&table, device->busid);
		numa_cell(&table, device);
		table_cell(&table, pcie_link_text(&device->link).text);
		text_cell(&table, device->driver_name);
		text_cell(&table,
			  device->port_bps ? unit_exact(UNIT_RATE, device->port_bps).text : NULL);
		text_cell(&table, nic ? nic->name : NULL);
		text_cell(&table, nic ? cell_of(server, device, nic).text : NULL);
	}
	table_finish(&table, stdout, "");
}

void topo_show(struct context *ctx, const struct server *server)
{
	if (ctx->json) {
		print_json(ctx, server);
	} else if (!column_count(server)) {
		puts("This machine has no GPU and no NIC on PCI.");
	} else {
		print_matrix(server);
		putchar('\n');
		print_devices(server);
		printf("\n%s\n", legend);
	}
}
