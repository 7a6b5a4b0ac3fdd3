// SPDX-License-Identifier: GPL-2.0
/* The files that "rocelab exec" and "rocelab show" read. */

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdlib.h>

#include "kernel/healthd.h"
#include "kernel/host_files.h"
#include "kernel/rxe_hosts.h"
#include "lib/kernel/proc.h"
#include "lib/text/table.h"
#include "model/dilate.h"
#include "sys/fs.h"

struct host_words {
	char address[INET_ADDRSTRLEN];
	struct port_name device;
	struct rdma_name rdma;
};

static struct host_words words_of(const struct fabric *fabric, uint32_t node)
{
	struct host_words words = {
		.device = fabric_device_name(fabric, lab_host_port(fabric->lab, node)),
		.rdma = hosts_rdma_name(fabric->dir, fabric->lab->nodes[node].name),
	};

	inet_ntop(AF_INET, &(struct in_addr){ htonl(fabric_address(fabric, node)) }, words.address,
		  sizeof(words.address));
	return words;
}

static void write_hosts(FILE *out, const void *data)
{
	const struct fabric *fabric = data;

	for_each_host(fabric->lab, node) {
		struct host_words words = words_of(fabric, node);

		fprintf(out, "%s %s", fabric->lab->nodes[node].name, words.address);
		if (lab_is_here(fabric->lab, node))
			fprintf(out, " %s %s", words.device.text, words.rdma.text);
		fputc('\n', out);
	}
}

static void copy_line(char *line, void *out)
{
	fputs(line, out);
}

static void write_etc_hosts(FILE *out, const void *data)
{
	const struct fabric *fabric = data;

	for_each_host(fabric->lab, node)
		fprintf(out, "%s %s\n", words_of(fabric, node).address,
			fabric->lab->nodes[node].name);
	each_line("/etc/hosts", copy_line, out);
}

static void write_timeout(FILE *out, const void *data)
{
	const struct fabric *fabric = data;

	fprintf(out, "%" PRIu64, dilate_time(fabric->lab->options.timeout_ns, fabric->dilation));
}

static void write_environment(FILE *out, const void *data)
{
	const struct fabric *fabric = data;
	struct in_addr first = { htonl(fabric_first_address(fabric)) };

	fprintf(out, "ROCELAB_DILATION=%" PRIu64 "\nROCELAB_NETWORK=%s/%d\nROCELAB_ISOLATE=%s\n",
		fabric->dilation, inet_ntoa(first), 32 - __builtin_ctz(ADDRESS_BLOCK),
		fabric->hosts_kind == HOSTS_ISOLATED ? "on" : "off");
}

static void list_host(const struct fabric *fabric, uint32_t node, struct table *table)
{
	const struct node *host = &fabric->lab->nodes[node];
	struct host_words words = words_of(fabric, node);
	bool is_here = lab_is_here(fabric->lab, node);

	table_cell(table, host->name);
	table_cell(table, words.address);
	table_cell(table, is_here ? words.device.text : "on machine");
	table_cell(table, is_here ? words.rdma.text : fabric->lab->machines[host->machine].name);
}

static void write_summary(FILE *summary, const void *data)
{
	static const char *const headings[] = { "host", "address", "device", "RDMA device" };
	const struct fabric *fabric = data;
	const struct lab *lab = fabric->lab;
	char *size = lab_describe(lab);
	struct table table;

	fprintf(summary,
		"%s: %s\nDilation %" PRIu64 ": %s runs at %s. %s is the namespace %s.NAME.\n\n",
		fabric->dir->name, size, fabric->dilation,
		unit_exact(UNIT_RATE, lab->options.rate).text,
		unit_rounded(UNIT_RATE, dilate_rate(lab->options.rate, fabric->dilation)).text,
		fabric->hosts_kind == HOSTS_ISOLATED ? "A switch or a host" : "A switch",
		fabric->dir->name);
	free(size);

	table_init(&table);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_column(&table, headings[i], 0);
	for_each_host(lab, node)
		list_host(fabric, node, &table);
	table_finish(&table, summary, "  ");
	if (lab->options.health)
		fprintf(summary, "\nScores and paths: roce-healthd -c %s/" HEALTH_CONFIG " show\n",
			fabric->dir->path);
}

int host_files_write(const struct fabric *fabric, const char *summary, struct error *err)
{
	const struct {
		const char *name;
		file_writer write;
	} files[] = {
		{ HOSTS_FILE, write_hosts },	 { ETC_HOSTS_FILE, write_etc_hosts },
		{ TIMEOUT_FILE, write_timeout }, { ENVIRONMENT_FILE, write_environment },
		{ summary, write_summary },
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (file_write(fabric->dir->path, fabric->dir->path, files[i].name, files[i].write,
			       fabric, err))
			return -1;
	return 0;
}
