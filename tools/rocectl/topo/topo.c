// SPDX-License-Identifier: GPL-2.0
/* rocectl topo: which NIC each GPU should use. It needs no module. */

#include "topo/topo.h"

#define SOURCE_FLAGS (BIT(FLAG_SMI) | BIT(FLAG_NCCL) | BIT(FLAG_HWLOC))

static void help(void)
{
	puts("Usage: rocectl topo {show | check} [--smi FILE | --nccl FILE | --hwloc FILE]\n"
	     "\n"
	     "show prints the distances between this machine's GPUs and NICs as\n"
	     "\"nvidia-smi topo -m\" does, and the NIC that each GPU should use.\n"
	     "\n"
	     "check exits with 1 for a GPU with no NIC on its socket, for ACS redirection\n"
	     "between a GPU and its NIC, and for a degraded PCIe link. It warns of a NIC that\n"
	     "is farther than PXB, or is shared. Only root can read ACS.\n"
	     "\n"
	     "In place of this machine, either takes a file; - is standard input.\n"
	     "  --smi FILE     the output of \"nvidia-smi topo -m\"\n"
	     "  --nccl FILE    NCCL's topology XML, as NCCL_TOPO_DUMP_FILE writes it\n"
	     "  --hwloc FILE   the output of \"lstopo --of xml\"");
}

static struct server *read_server(const struct command *cmd, struct error *err)
{
	static const enum flag flags[] = {
		[SERVER_SMI] = FLAG_SMI, [SERVER_NCCL] = FLAG_NCCL, [SERVER_HWLOC] = FLAG_HWLOC
	};
	enum server_source source = SERVER_SMI;
	struct server *server;

	while (source != SERVER_MACHINE && !cmd->flags[flags[source]].text)
		source++;
	server = server_read(source,
			     source == SERVER_MACHINE ? NULL : cmd->flags[flags[source]].text, err);
	for (size_t i = 0; server && i < server->note_count; i++)
		fprintf(stderr, "rocectl: %s\n", server->notes[i]);
	return server;
}

static int show(struct context *ctx, const struct command *cmd, struct error *err)
{
	struct server *server = read_server(cmd, err);

	if (!server)
		return -1;
	topo_show(ctx, server);
	server_free(server);
	return 0;
}

static int check(struct context *ctx, const struct command *cmd, struct error *err)
{
	struct server *server = read_server(cmd, err);
	int ret = server ? topo_check(ctx, server, err) : -1;

	server_free(server);
	return ret;
}

static const struct verb verbs[] = {
	{ "show", TAKES_ONE_FLAG, SOURCE_FLAGS, show },
	{ "check", TAKES_ONE_FLAG, SOURCE_FLAGS, check },
	{},
};

const struct object topo_object = { "topo", verbs, help };
