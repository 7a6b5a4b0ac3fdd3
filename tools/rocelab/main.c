// SPDX-License-Identifier: GPL-2.0
/* rocelab: a RoCEv2 fabric on one machine. This file has its commands. */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd_up.h"
#include "sys/signals.h"
#include "vm/vm.h"

static const char help[] =
	"Usage: rocelab run LAB [--sim | --vm] [-o DIR] [--set KEY=VALUE]... [--pcap NODES]\n"
	"                   [--sweep KEY=VALUE,VALUE...]... [--seeds N] [--jobs N] [--part K/N]\n"
	"       rocelab run LAB [--vm] [-o DIR] [--set KEY=VALUE]... [--pcap NODES] -- COMMAND...\n"
	"       rocelab check LAB [--sim | --vm] [--set KEY=VALUE]...\n"
	"       rocelab up {SCENARIO | FILE.yaml} [--vm] [--set KEY=VALUE]...\n"
	"       rocelab [--lab NAME] {show | down}\n"
	"       rocelab [--lab NAME] {exec [--clock model] | rsh} NODE COMMAND...\n"
	"       rocelab [--lab NAME] mpirun [--hosts NODES] [--transport NAME] [--clock model]\n"
	"                   {PROGRAM... | --print WHAT}\n"
	"       rocelab [--lab NAME] fault FAULT [--for TIME]\n"
	"       rocelab {list | {compare | report} DIR... [-o DIR]}\n"
	"\n"
	"A LAB is SCENARIO, FILE.yaml, or --ns3 TOPOLOGY FLOWS [CONFIG].\n"
	"A FAULT is link-down NODE [NODE], pause-storm HOST, slow-receiver HOST RATE,\n"
	"lost-cnps HOST [SHARE], or clear, which ends all or the one that follows it.\n"
	"\n"
	"  run       build a fabric, run its traffic or a command, and write a report\n"
	"  check     validate it without running it, and estimate the run\n"
	"  up        build it with Soft-RoCE hosts, and leave it up\n"
	"  exec      run a program as one of its hosts, or in a switch\n"
	"  rsh       the same through a shell, for launchers that expect rsh or ssh\n"
	"  mpirun    run an MPI program with Open MPI, with a rank on each host\n"
	"  fault     break something in it, for a modelled time or until it is cleared\n"
	"  show      its hosts, its faults, and whether it can be trusted so far\n"
	"  down      take it down; also removes what a killed rocelab left\n"
	"  list      the scenarios, with their parameters\n"
	"  compare   put the results of runs side by side, and with -o plot them together\n"
	"  report    join the parts of a sweep\n"
	"\n"
	"  -o DIR    where the files go; results/NAME by default\n"
	"  --sim     in the simulator, which needs no root and is the fastest; it is what\n"
	"            happens if the modules cannot be loaded and the lab needs no kernel\n"
	"  --vm      in a VM, which needs no root either; it is what happens otherwise\n"
	"  --jobs    how many runs of a sweep go side by side; by default one for each CPU\n"
	"            in the simulator, and else one\n"
	"  --part    only every Nth run of a sweep, from the Kth on\n"
	"  --lab     the lab's name, if there are several\n"
	"  --matrix  a connection matrix of htsim, in place of the lab's traffic\n"
	"  --pcap    capture at every port of these nodes, such as h0,leaf*\n"
	"  --clock   with model, the program's clock is slowed down as the fabric is\n"
	"  --transport  ucx, the default, or libfabric\n"
	"  --print   the hostfile, the agent or the environment, for another launcher\n"
	"\n"
	"A KEY is a scenario's parameter (senders), a port's or a switch's option by its\n"
	"path (cc, queue.3.wred-max, buffer), or one of engine, seed, dilation, rate, delay,\n"
	"loss, ber, fec, retry, payload, ack-every, ack-dscp, window, write-only, recovery,\n"
	"entropy, timeout, reroute, stop, health, health-interval, isolate and machine.\n"
	"\n"
	"Exit status: 0 done, whatever was lost; 1 failed; 2 bad usage; with a command\n"
	"or a program, its status. On a signal it takes the lab down and ends by that signal.\n";

#define LAB_FLAGS (BIT(NS3) | BIT(MATRIX) | BIT(SET) | BIT(SIM) | BIT(VM))
#define RUN_FLAGS \
	(LAB_FLAGS | BIT(OUTPUT) | BIT(PCAP) | BIT(SWEEP) | BIT(SEEDS) | BIT(JOBS) | BIT(PART))
#define MPI_FLAGS (BIT(CLOCK) | BIT(HOSTS) | BIT(TRANSPORT) | BIT(PRINT))

static int status_of(int ret)
{
	return ret ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int name_lab(struct invocation *call, struct error *err)
{
	struct recipe *recipe = &call->job.recipe;

	if (call->ns3 && (call->count < 3 || call->count > 4))
		return fail(err, "--ns3 takes a topology, flows and perhaps a configuration");
	if (recipe->matrix && (call->ns3 || call->command))
		return fail(err, "--matrix is the traffic of a scenario or a lab file");
	if (!call->ns3 && call->count != 2)
		return fail(err,
			    "%s takes one scenario or file; \"rocelab list\" has the scenarios",
			    *call->words);
	if (call->ns3)
		memcpy(recipe->ns3, call->words + 1, (call->count - 1) * sizeof(*call->words));
	else
		recipe->source = call->words[1];
	return 0;
}

static int run(struct invocation *call, struct error *err)
{
	struct job *job = &call->job;
	bool sweeps = job->sweep_count || job->seeds;

	if (name_lab(call, err))
		return EXIT_USAGE;
	if (call->command)
		return cmd_job(call, err);
	if (job->part.count && !sweeps) {
		error_set(err, "--part needs --sweep or --seeds");
		return EXIT_USAGE;
	}
	job_look_at_machine(job, true);
	return sweeps ? cmd_sweep(job, err) : job_run(job, err);
}

static int check(struct invocation *call, struct error *err)
{
	return name_lab(call, err) ? EXIT_USAGE : cmd_check(&call->job, err);
}

static int up(struct invocation *call, struct error *err)
{
	struct job *job = &call->job;
	struct lab lab;
	int status;

	job->recipe.source = call->words[1];
	job->is_for_programs = true;
	status = job_load(job, &lab, err);
	if (!status) {
		job_print_notes(&lab);
		signals_defer();
		job_look_at_machine(job, false);
		status = status_of(job_choose_backend(job, &lab, err));
	}
	if (!status) {
		job_explain_backend(job);
		status = status_of(lab_up(&lab, job->lab_name ?: lab.meta->name,
					  job->backend == BACKEND_VM, err));
	}
	lab_free(&lab);
	return status;
}

/* Within a run of a command, or under "exec", the lab is that one. */
static const char *lab_name(const struct invocation *call)
{
	return call->job.lab_name ?: getenv("ROCELAB_LAB");
}

/* Carry the command out here, or give it to the lab's VM as it is. */
static int in_lab(struct invocation *call, __typeof__(cmd_exec) *carry_out, struct error *err)
{
	struct state_dir dir;
	int status;

	signals_defer();
	if (state_dir_choose(&dir, lab_name(call), err))
		return EXIT_FAILURE;
	*err->text = '\0';
	if (lab_is_in_vm(&dir))
		status = vm_rocelab(&dir, (const char *const *)call->arguments, err);
	else
		status = carry_out(&dir, call, err);
	state_dir_close(&dir);
	return status < 0 ? EXIT_FAILURE : status;
}

static int exec(struct invocation *call, struct error *err)
{
	if (!call->command) {
		error_set(err, "%s takes a host and a command, as in \"rocelab %s h0 ib_write_bw\"",
			  *call->words, *call->words);
		return EXIT_USAGE;
	}
	return in_lab(call, strcmp(*call->words, "rsh") ? cmd_exec : cmd_rsh, err);
}

static int mpirun(struct invocation *call, struct error *err)
{
	if (!call->command == !call->print) {
		error_set(err, "mpirun takes either a program or --print");
		return EXIT_USAGE;
	}
	return in_lab(call, cmd_mpirun, err);
}

static int fault(struct invocation *call, struct error *err)
{
	return in_lab(call, cmd_fault, err);
}

static int show(struct invocation *call, struct error *err)
{
	signals_defer();
	return status_of(lab_show(lab_name(call), err));
}

static int down(struct invocation *call, struct error *err)
{
	signals_defer();
	return status_of(lab_down(lab_name(call), err));
}

static int list(struct invocation *call, struct error *err)
{
	return status_of(scenarios_list(err));
}

static int compare(struct invocation *call, struct error *err)
{
	return status_of(compare_runs(call->words + 1, call->count - 1, call->job.directory, err));
}

static int report(struct invocation *call, struct error *err)
{
	return status_of(parts_join(call->words + 1, call->count - 1, call->job.directory, err));
}

static int run_as_guest(struct invocation *call, struct error *err)
{
	signals_defer();
	return status_of(guest_run(call->words[1], call->words[2]));
}

static int up_as_guest(struct invocation *call, struct error *err)
{
	signals_defer();
	return status_of(guest_up(call->job.lab_name ?: "lab", err));
}

static const struct command {
	const char *name;
	int (*run)(struct invocation *call, struct error *err);
	size_t least, most; /* words after the name */
	const char *takes;
	uint64_t flags;
} commands[] = {
	{ "run", run, 0, SIZE_MAX, .flags = RUN_FLAGS },
	{ "check", check, 0, SIZE_MAX, .flags = LAB_FLAGS },
	{ "up", up, 1, 1, "one scenario or file", BIT(SET) | BIT(VM) },
	{ "exec", exec, 0, 1, .flags = BIT(CLOCK) },
	{ "rsh", exec, 0, 1 },
	{ "mpirun", mpirun, .flags = MPI_FLAGS },
	{ "fault", fault, 1, SIZE_MAX, "link-down, pause-storm, slow-receiver, lost-cnps or clear",
	  BIT(FOR) },
	{ "show", show, 0, 0, "nothing; a lab is chosen with --lab" },
	{ "down", down, 0, 0, "nothing; a lab is chosen with --lab" },
	{ "list", list, 0, 0, "nothing" },
	{ "compare", compare, 1, SIZE_MAX, "the directories of runs", BIT(OUTPUT) },
	{ "report", report, 1, SIZE_MAX, "the directories of a sweep's parts", BIT(OUTPUT) },
	/* A rocelab starts these in its VM. */
	{ "guest-run", run_as_guest, 2, 2, "two directories" },
	{ "guest-up", up_as_guest, 0, 0, "nothing" },
};

static int dispatch(struct invocation *call, struct error *err)
{
	struct suggestion suggestion = { .word = *call->words };

	for (const struct command *cmd = commands; cmd < commands + ARRAY_SIZE(commands); cmd++) {
		const char *misplaced = NULL;

		for (int flag = 0; flag < FLAGS; flag++)
			if (call->given[flag] && !(cmd->flags & BIT(flag)))
				misplaced = call->given[flag];
		suggestion_offer(&suggestion, cmd->name);
		if (strcmp(suggestion.word, cmd->name))
			continue;
		if (misplaced)
			error_set(err, "%s has no %.64s", cmd->name, misplaced);
		else if (call->count - 1 < cmd->least || call->count - 1 > cmd->most)
			error_set(err, "%s takes %s", cmd->name, cmd->takes);
		else
			return cmd->run(call, err);
		return EXIT_USAGE;
	}
	suggestion_fail(&suggestion, "command", "try \"rocelab help\"", err);
	return EXIT_USAGE;
}

/* A file must not take the number of a closed stream, and with it what is printed. */
static void reserve_streams(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDONLY)) >= 0 && fd <= STDERR_FILENO)
		;
	if (fd >= 0)
		close(fd);
}

/* The cause of an earlier failure is not kept. */
static int finish_output(struct error *err)
{
	if (fflush(stdout))
		return fail(err, "cannot write the output: %s", strerror(errno));
	return ferror(stdout) ? fail(err, "cannot write the output") : 0;
}

int main(int argc, char **argv)
{
	struct invocation call = {};
	struct error err = { "" };
	int status = invocation_parse(&call, argc, argv, &err) ? EXIT_USAGE : EXIT_SUCCESS;

	reserve_streams();
	signals_init();
	if (!status && call.version) {
		puts("rocelab " VERSION);
	} else if (!status && (call.help || !call.count ||
			       (!call.command && !strcmp(call.words[call.count - 1], "help")))) {
		fputs(help, stdout);
		status = call.help || call.count ? EXIT_SUCCESS : EXIT_USAGE;
	} else if (!status) {
		status = dispatch(&call, &err);
	}

	if (status)
		signals_resume();
	if (status && *err.text)
		fprintf(stderr, "rocelab: %s\n", err.text);
	if (finish_output(&err)) {
		fprintf(stderr, "rocelab: %s\n", err.text);
		status = status ?: EXIT_FAILURE;
	}
	invocation_free(&call);
	return status;
}
