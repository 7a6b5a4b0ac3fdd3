// SPDX-License-Identifier: GPL-2.0
/*
 * A lab's GPUs, as roce-healthd needs them and is told of them.
 *
 * It names the next GPU of a domain by its address, so a domain has to be one
 * segment. Its switch therefore also bridges: what is sent to it is routed as ever, and
 * what is sent to a GPU's own address goes there.
 */

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/param.h>

#include "kernel/healthd.h"
#include "lib/settings/json.h"
#include "model/dilate.h"
#include "model/gpus.h"
#include "sys/fs.h"

/* 169.254.64.0/18, by a GPU's number. */
#define DOMAIN_ADDRESSES 0xa9fe4000

static uint32_t domain_address(const struct lab *lab, const struct gpu *gpu)
{
	return DOMAIN_ADDRESSES + lab->nodes[gpu->host].number;
}

static int join_domain(struct fabric *fabric, const struct gpu *gpu, const struct gpu *all,
		       size_t count, struct error *err)
{
	const struct lab *lab = fabric->lab;
	uint32_t port = gpu->domain_port ^ 1;

	if (rtnl_bridge_to(fabric_port_netns(fabric, port)->sock, fabric->ifindexes[port],
			   &fabric->macs[gpu->domain_port], err))
		return -1;
	for (const struct gpu *other = all; other < all + count; other++)
		if (other != gpu &&
		    lab->nodes[other->host].server == lab->nodes[gpu->host].server &&
		    rtnl_set_neighbour(fabric->namespaces[gpu->inside].sock,
				       fabric->ifindexes[gpu->domain_port],
				       domain_address(lab, other),
				       &fabric->macs[other->domain_port], err))
			return -1;
	return 0;
}

/* The file's keys keep their hyphens, unlike those of JSON output. */
static void add_text(struct json_object *json, const char *key, const char *text)
{
	json_object_object_add(json, key, json_new_string(text));
}

static void add_address(struct json_object *json, const char *key, uint32_t address)
{
	add_text(json, key, inet_ntoa((struct in_addr){ htonl(address) }));
}

static struct json_object *add_named(struct json_object *list, const struct fabric *fabric,
				     uint32_t node, uint32_t inside)
{
	struct json_object *json = json_append_object(list);
	char *netns = formatted("%s.%s", fabric->dir->name, fabric->lab->nodes[inside].name);

	add_text(json, "name", fabric->lab->nodes[node].name);
	add_text(json, "netns", netns);
	free(netns);
	return json;
}

static struct json_object *config_of(const struct fabric *fabric, const struct gpu *all,
				     size_t count)
{
	const struct lab *lab = fabric->lab;
	uint64_t interval_ns =
		MAX(dilate_time(lab->options.health_interval_ns, fabric->dilation), MILLISECOND_NS);
	struct json_object *json = checked(json_object_new_object()), *agents, *gpus, *nodes;
	bool *watched = checked(calloc(lab->node_count + 1, sizeof(*watched)));

	json_add_number(json, "version", UNIT_NUMBER, 1);
	add_text(json, "runtime", "healthd");
	add_text(json, "interval", unit_exact(UNIT_TIME, interval_ns).text);
	agents = json_add_array(json, "agents");
	gpus = json_add_array(json, "gpus");
	nodes = json_add_array(json, "nodes");

	for (const struct gpu *gpu = all; gpu < all + count; gpu++) {
		struct json_object *entry = json_append_object(gpus);

		add_text(entry, "name", lab->nodes[gpu->host].name);
		add_address(entry, "address", fabric_address(fabric, gpu->host));
		add_text(entry, "rail", lab_node_of(lab, gpu->rail_port ^ 1)->name);
		add_text(entry, "domain", lab_node_of(lab, gpu->domain_port ^ 1)->name);
		add_address(entry, "domain-address", domain_address(lab, gpu));

		entry = add_named(nodes, fabric, gpu->host, gpu->inside);
		add_text(entry, "rail-dev", lab_port_name(lab, gpu->rail_port).text);
		add_address(entry, "rail-gateway", GATEWAY);
		add_text(entry, "domain-dev", lab_port_name(lab, gpu->domain_port).text);

		watched[lab_port(lab, gpu->rail_port ^ 1)->node] = true;
		watched[lab_port(lab, gpu->domain_port ^ 1)->node] = true;
	}
	for (uint32_t node = 0; node < lab->node_count; node++)
		if (watched[node])
			add_named(agents, fabric, node, node);
	free(watched);
	return json;
}

static void write_config(FILE *out, const void *json)
{
	fputs(json_object_to_json_string_ext((struct json_object *)json, JSON_C_TO_STRING_PRETTY),
	      out);
}

int health_prepare(struct fabric *fabric, struct error *err)
{
	struct json_object *config;
	size_t count;
	struct gpu *all = gpus_of(fabric->lab, &count);
	int ret = 0;

	for (size_t i = 0; !ret && i < count; i++)
		ret = join_domain(fabric, &all[i], all, count, err);

	config = config_of(fabric, all, count);
	ret = ret   ?:
		      file_write(fabric->dir->path, fabric->dir->path, HEALTH_CONFIG, write_config,
				 config, err);
	json_object_put(config);
	free(all);
	return ret;
}
