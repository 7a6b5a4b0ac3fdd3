// SPDX-License-Identifier: GPL-2.0
/* rocectl topo check: what slows the way from a GPU to its NIC. */

#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "core/output.h"
#include "topo/topo.h"

/* The least that a GPU's link can do. */
#define GPU_GENERATION 3
#define GPU_WIDTH 16

struct finding {
	bool is_fault;
	const char *kind;
	const struct server_device *device;
	char *cause, *fix;
};

struct inspection {
	const struct server *server;
	bool is_used[SERVER_MAX_DEVICES]; /* its link is on the way from a GPU to its NIC */
	struct finding *findings;
	size_t count, faults;
};

/* It takes @fix over. */
static PRINTF_LIKE(6) void report(struct inspection *in, bool is_fault, const char *kind,
				  const struct server_device *device, char *fix, const char *format,
				  ...)
{
	struct error cause;
	va_list args;

	va_start(args, format);
	vsnprintf(cause.text, sizeof(cause.text), format, args);
	va_end(args);
	APPEND(in->findings, in->count,
	       (struct finding){ is_fault, kind, device, formatted("%s", cause.text), fix });
	in->faults += is_fault;
}

static bool has_nic_on_socket(const struct server *server, const struct server_device *gpu)
{
	for (uint32_t i = 0; i < server->nic_count; i++)
		if (server->devices[server->nics[i]].socket == gpu->socket)
			return true;
	return false;
}

static void check_gpu(struct inspection *in, const struct server_device *gpu)
{
	const struct server *server = in->server;
	const struct server_device *nic;
	enum distance distance;

	if (gpu->nic == NO_DEVICE) {
		report(in, true, "no-local-nic", gpu,
		       formatted("add an RDMA NIC, best at the PCIe switch of %s", gpu->name),
		       "there is no NIC");
		return;
	}
	nic = &server->devices[gpu->nic];
	distance = server_distance(server, device_index(server, gpu), gpu->nic);
	if (!has_nic_on_socket(server, gpu))
		report(in, true, "no-local-nic", gpu,
		       formatted(
			       "move a NIC to a slot on the socket of %s, or keep jobs that use the network off that GPU",
			       gpu->name),
		       "no NIC is on its socket, so its traffic to %s crosses the link between the sockets",
		       nic->name);
	else if (distance > DISTANCE_PXB)
		report(in, false, "far-nic", gpu,
		       formatted(
			       "move a NIC to a PCIe switch that %s is on, or try NCCL_NET_GDR_LEVEL=%s",
			       gpu->name, distance == DISTANCE_SYS ? "SYS" : "PHB"),
		       "its nearest NIC, %s, is at %s, where NCCL copies through host memory in place of GPUDirect RDMA",
		       nic->name, distance_names[distance]);
}

static void check_sharing(struct inspection *in, const struct server_device *nic)
{
	const struct server *server = in->server;
	char *names = NULL, *longer;

	for (uint32_t i = 0; i < server->gpu_count; i++) {
		const struct server_device *gpu = &server->devices[server->gpus[i]];

		if (gpu->nic != device_index(server, nic))
			continue;
		longer = formatted("%s%s%s", names ?: "", names ? ", " : "", gpu->name);
		free(names);
		names = longer;
	}
	if (nic->users > 1)
		report(in, false, "shared-nic", nic,
		       formatted("add NICs until each GPU has its own"),
		       "%u GPUs share its rate: %s", nic->users, names);
	free(names);
}

static void mark_way(struct inspection *in, uint32_t gpu)
{
	const struct server *server = in->server;
	uint32_t nic = server->devices[gpu].nic, junction;

	in->is_used[gpu] = true;
	if (nic == NO_DEVICE)
		return;
	junction = server_junction(server, gpu, nic);
	for (uint32_t at = gpu; at != junction; at = server->devices[at].parent)
		in->is_used[at] = true;
	for (uint32_t at = nic; at != junction; at = server->devices[at].parent)
		in->is_used[at] = true;
}

static void check_acs(struct inspection *in, const struct server_device *device)
{
	if (device->acs == ACS_REDIRECTS)
		report(in, true, "acs-redirect", device,
		       formatted("setpci -s %s ECAP_ACS+0x6.w=0000:002c", device->port),
		       "ACS at its port %s redirects traffic between a GPU and its NIC through the root complex",
		       device->port);
}

/* A file does not say what a link could do. But a server's GPUs are alike, and so are their NICs. */
static struct pcie_link best_link_of(const struct inspection *in,
				     const struct server_device *device)
{
	const struct server *server = in->server;
	struct pcie_link best = device->link;

	if (server->source == SERVER_MACHINE)
		return device->best_link;
	if (device->kind == DEVICE_GPU) {
		struct pcie_link least =
			pcie_link_of(MAX(best.generation, GPU_GENERATION), GPU_WIDTH);

		best = least.bps > best.bps ? least : best;
	}
	for (uint32_t i = 0; i < server->count; i++) {
		const struct server_device *other = &server->devices[i];

		if (other->kind == device->kind && other->link.bps > best.bps &&
		    (device->kind == DEVICE_SWITCH ? server->devices[other->parent].kind ==
							     server->devices[device->parent].kind :
						     in->is_used[i]))
			best = other->link;
	}
	return best;
}

static void check_link(struct inspection *in, const struct server_device *device)
{
	struct pcie_link best = best_link_of(in, device);
	bool may_be_idle = device->kind == DEVICE_GPU && in->server->source != SERVER_NCCL &&
			   device->link.bps == pcie_link_of(1, best.width ?: GPU_WIDTH).bps;

	if (!device->link.bps || device->link.bps >= best.bps)
		return;
	report(in, !may_be_idle, "degraded-link", device,
	       may_be_idle ?
		       formatted("check again while it works, since an idle GPU slows its link") :
		       formatted(
			       "reseat it and its riser or cable, and check the slot's speed and bifurcation in the firmware"),
	       "its PCIe link runs at %s in place of %s", pcie_link_text(&device->link).text,
	       pcie_link_text(&best).text);
}

/* Host memory is reached by all the links above a GPU, so those count too. */
static bool is_above_a_gpu(const struct server *server, uint32_t device)
{
	for (uint32_t i = 0; i < server->gpu_count; i++)
		if (server_junction(server, server->gpus[i], device) == device)
			return true;
	return false;
}

static void inspect(struct inspection *in)
{
	const struct server *server = in->server;
	const struct server_device *unread = NULL;

	for (uint32_t i = 0; i < server->gpu_count; i++) {
		mark_way(in, server->gpus[i]);
		check_gpu(in, &server->devices[server->gpus[i]]);
	}
	for (uint32_t i = 0; i < server->nic_count; i++)
		check_sharing(in, &server->devices[server->nics[i]]);
	for (uint32_t i = 0; i < server->count; i++) {
		const struct server_device *device = &server->devices[i];

		if (in->is_used[i])
			check_acs(in, device);
		if (in->is_used[i] && *device->port && device->acs == ACS_UNKNOWN)
			unread = unread ?: device;
		if (device->kind >= DEVICE_SWITCH && (in->is_used[i] || is_above_a_gpu(server, i)))
			check_link(in, device);
	}
	if (unread && server->source == SERVER_MACHINE)
		report(in, false, "acs-unknown", unread, formatted("sudo rocectl topo check"),
		       "only root can read whether its port and the others redirect by ACS");
}

static void print_finding(const struct finding *finding, struct json_object *array)
{
	const char *severity = finding->is_fault ? "fault" : "warning";
	struct json_object *json = array ? json_append_object(array) : NULL;

	if (!json) {
		printf("%s: %s: ", severity, printable(finding->device->name));
		printf("%s\n    fix: %s\n", printable(finding->cause), printable(finding->fix));
		return;
	}
	json_add_string(json, "severity", severity);
	json_add_string(json, "kind", finding->kind);
	json_add_string(json, "device", finding->device->name);
	json_add_string(json, "cause", finding->cause);
	json_add_string(json, "fix", finding->fix);
}

static const char *unchecked(const struct server *server)
{
	if (server->source == SERVER_SMI)
		return "; the matrix shows neither ACS nor the links' speeds";
	return server->source == SERVER_MACHINE ? "" : "; a file does not show ACS";
}

int topo_check(struct context *ctx, const struct server *server, struct error *err)
{
	struct inspection in = { .server = server };
	struct json_object *json;

	if (!server->gpu_count)
		return fail(
			err,
			"this machine has no GPU to check; give a file, as \"rocectl topo help\" says");
	inspect(&in);

	json = ctx->json ? checked(json_object_new_array()) : NULL;
	for (int faults = true; faults >= false; faults--)
		for (size_t i = 0; i < in.count; i++)
			if (in.findings[i].is_fault == faults)
				print_finding(&in.findings[i], json);
	if (json)
		command_print_json(ctx, json);
	for (size_t i = 0; i < in.count; i++) {
		free(in.findings[i].cause);
		free(in.findings[i].fix);
	}
	free(in.findings);

	error_set(err, "%u GPU%s checked: %zu fault%s, %zu warning%s%s", server->gpu_count,
		  plural(server->gpu_count), in.faults, plural(in.faults), in.count - in.faults,
		  plural(in.count - in.faults), unchecked(server));
	if (!in.faults && !ctx->json)
		puts(err->text);
	return in.faults ? -1 : 0;
}
