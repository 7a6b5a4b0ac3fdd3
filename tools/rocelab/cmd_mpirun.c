// SPDX-License-Identifier: GPL-2.0
/* rocelab mpirun: the hosts, the agent and the environment with which Open MPI uses the fabric. */

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd_up.h"
#include "kernel/host_files.h"
#include "lib/kernel/proc.h"
#include "lib/text/escape.h"

struct variable {
	const char *name, *value;
};

static const struct variable constants[] = {
	{ "OMPI_ALLOW_RUN_AS_ROOT", "1" },
	{ "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1" },
	{ "OMPI_MCA_plm_rsh_no_tree_spawn", "1" },
	/* Each host would bind its rank to the machine's first core, and spin there. */
	{ "OMPI_MCA_hwloc_base_binding_policy", "none" },
	{ "OMPI_MCA_mpi_yield_when_idle", "1" },
	/* Neither shared memory nor TCP may stand in for RDMA. */
	{ "OMPI_MCA_btl", "self" },

	/* Open MPI takes UCX only for Mellanox's devices, and UCX misreads Soft-RoCE's UD headers. */
	{ "OMPI_MCA_pml_ucx_tls", "any" },
	{ "OMPI_MCA_pml_ucx_devices", "any" },
	{ "UCX_TLS", "rc,self" },
	{ "UCX_UD_ETH_DGID_CHECK", "n" },

	/* With its defaults, libfabric asks for a longer completion queue than Soft-RoCE has. */
	{ "OMPI_MCA_mtl_ofi_provider_include", "verbs;ofi_rxm" },
	{ "FI_UNIVERSE_SIZE", "8" },
	{ "FI_OFI_RXM_MSG_TX_SIZE", "32" },
	{ "FI_OFI_RXM_MSG_RX_SIZE", "32" },
	{},
};

static const struct variable of_transports[][4] = {
	[TRANSPORT_UCX] = { { "OMPI_MCA_pml", "ucx" }, { "OMPI_MCA_osc", "ucx" } },
	[TRANSPORT_LIBFABRIC] = { { "OMPI_MCA_pml", "cm" },
				  { "OMPI_MCA_mtl", "ofi" },
				  { "OMPI_MCA_osc", "pt2pt" } },
};

#define AGENT "OMPI_MCA_plm_rsh_agent"
#define NETWORK "OMPI_MCA_oob_tcp_if_include"

static void export_all(const struct variable *variable, bool overwrite)
{
	for (; variable->name; variable++)
		setenv(variable->name, variable->value, overwrite);
}

void mpi_export_defaults(const struct state_dir *dir)
{
	char *self = own_path(), *agent = formatted("%s --lab %s rsh", self, dir->name);
	const char *network = getenv("ROCELAB_NETWORK");
	/* What was exported for one lab must not send the ranks of another there. */
	bool is_ours = !fnmatch("* --lab * rsh", getenv(AGENT) ?: "", 0);

	export_all(constants, false);
	export_all(of_transports[TRANSPORT_UCX], false);
	setenv(AGENT, agent, is_ours);
	if (network)
		setenv(NETWORK, network, is_ours);
	free(agent);
	free(self);
}

static void print_variable(const char *name)
{
	if (getenv(name))
		printf("export %s=%s\n", name, shell_word(getenv(name)).text);
}

static void print_environment(enum transport transport)
{
	print_variable(AGENT);
	print_variable(NETWORK);
	for (const struct variable *variable = constants; variable->name; variable++)
		print_variable(variable->name);
	for (const struct variable *variable = of_transports[transport]; variable->name; variable++)
		print_variable(variable->name);
}

/* One that is on another machine has only two words. */
static void take_host(char *line, void *lab)
{
	const char *name = strsep(&line, " ");
	struct error ignored;

	if (line && strchr(line, ' '))
		lab_add_node(lab, name, true, &ignored);
}

/* @hosts gets this machine's hosts of the lab, and nothing else. */
static int select_hosts(const struct state_dir *dir, const char *text, struct lab *hosts,
			struct selection *selection, struct error *err)
{
	char *path = state_dir_path(dir, HOSTS_FILE);

	each_line(path, take_host, hosts);
	free(path);
	if (!hosts->node_count)
		return fail(err, "the lab %s has no hosts for programs here", dir->name);
	return select_text(hosts, text ?: "all", selection, err) ? fail_in(err, "--hosts") : 0;
}

/* Open MPI gives a host a rank for each time that it is named. */
static char *host_list(const struct lab *hosts, const struct selection *selection,
		       const char *between)
{
	char *list;
	size_t len;
	FILE *out = checked(open_memstream(&list, &len));

	for (size_t i = 0; i < selection->count; i++)
		fprintf(out, "%s%s", i ? between : "", hosts->nodes[selection->nodes[i]].name);
	fclose(out);
	return checked(list);
}

static void print(const struct invocation *call, const struct lab *hosts,
		  const struct selection *selection)
{
	char *list = host_list(hosts, selection, "\n");

	if (call->print == PRINT_HOSTFILE)
		puts(list);
	else if (call->print == PRINT_AGENT)
		puts(getenv(AGENT));
	else
		print_environment(call->transport ?: TRANSPORT_UCX);
	free(list);
}

/* Only the ranks get the modelled clock. With it, the launcher's own naps would take hours. */
static int add_model_clock(char ***words, size_t *count, struct error *err)
{
	char *faketime = faketime_library(err), *own = library_path("librocelab.so");

	if (faketime) {
		APPEND(*words, *count, formatted("-x"));
		APPEND(*words, *count, formatted("LD_PRELOAD=%s:%s", faketime, own));
		APPEND(*words, *count, formatted("-x"));
		APPEND(*words, *count, formatted("FAKETIME=%s", faketime_setting().text));
	}
	free(own);
	free(faketime);
	return faketime ? 0 : -1;
}

static int launch(const struct state_dir *dir, const struct invocation *call,
		  const struct lab *hosts, const struct selection *selection, struct error *err)
{
	/* Debian's "mpirun" may be MPICH's. */
	const char *launcher =
		access("/usr/bin/mpirun.openmpi", X_OK) ? "mpirun" : "mpirun.openmpi";
	int status = EXIT_FAILURE;
	char **words = NULL;
	size_t count = 0;

	APPEND(words, count, formatted("%s", launcher));
	APPEND(words, count, formatted("--host"));
	APPEND(words, count, host_list(hosts, selection, ","));
	if (!call->model_clock || !add_model_clock(&words, &count, err)) {
		for (char **word = call->command; *word; word++)
			APPEND(words, count, formatted("%s", *word));
		APPEND(words, count, NULL);
		status = lab_exec(dir, hosts->nodes[*selection->nodes].name, words, false, err);
		error_prefix(err, "Open MPI (Debian: openmpi-bin)");
	}
	free_strings(words, count);
	return status;
}

int cmd_mpirun(const struct state_dir *dir, const struct invocation *call, struct error *err)
{
	struct selection selection = {};
	int status = EXIT_SUCCESS;
	struct lab hosts;

	lab_init(&hosts, false);
	lab_export(dir);
	export_all(of_transports[call->transport], true);
	mpi_export_defaults(dir);

	if (select_hosts(dir, call->hosts, &hosts, &selection, err))
		status = hosts.node_count ? EXIT_USAGE : EXIT_FAILURE;
	else if (call->print)
		print(call, &hosts, &selection);
	else
		status = launch(dir, call, &hosts, &selection, err);
	free(selection.nodes);
	lab_free(&hosts);
	return status;
}
