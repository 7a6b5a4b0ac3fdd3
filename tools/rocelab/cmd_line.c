// SPDX-License-Identifier: GPL-2.0
/* rocelab's flags, and where another program's command line begins. */

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cmd_line.h"

#define MAX_JOBS 1024

static const struct option flags[] = {
	{ "output", required_argument, NULL, OUTPUT },
	{ "lab", required_argument, NULL, LAB },
	{ "vm", no_argument, NULL, VM },
	{ "sim", no_argument, NULL, SIM },
	{ "jobs", required_argument, NULL, JOBS },
	{ "part", required_argument, NULL, PART },
	{ "set", required_argument, NULL, SET },
	{ "sweep", required_argument, NULL, SWEEP },
	{ "seeds", required_argument, NULL, SEEDS },
	{ "ns3", no_argument, NULL, NS3 },
	{ "matrix", required_argument, NULL, MATRIX },
	{ "pcap", required_argument, NULL, PCAP },
	{ "for", required_argument, NULL, FOR },
	{ "clock", required_argument, NULL, CLOCK },
	{ "hosts", required_argument, NULL, HOSTS },
	{ "transport", required_argument, NULL, TRANSPORT },
	{ "print", required_argument, NULL, PRINT },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{},
};

static int add_setting(struct job *job, int flag, char *text, struct error *err)
{
	char *values = strchr(text, '=');
	struct sweep sweep = { text };

	if (!values || values == text || !values[1])
		return fail(err, "%s takes KEY=VALUE%s, not \"%.64s\"",
			    flag == SET ? "--set" : "--sweep", flag == SET ? "" : ",VALUE", text);
	*values++ = '\0';
	if (flag == SET) {
		APPEND(job->overrides.items, job->overrides.count,
		       (struct override){ text, values });
		return 0;
	}
	while (values)
		APPEND(sweep.values, sweep.count, strsep(&values, ","));
	APPEND(job->sweeps, job->sweep_count, sweep);
	return 0;
}

static int refuse_flag(const char *word, bool lacks_value, struct error *err)
{
	struct suggestion suggestion = { .word = word + strspn(word, "-") };

	if (lacks_value)
		return fail(err, "%.64s needs a value", word);
	for (const struct option *flag = flags; flag->name; flag++)
		suggestion_offer(&suggestion, flag->name);
	return suggestion_fail(&suggestion, "flag", "try \"rocelab help\"", err);
}

static int parse_part(struct part *part, char *text, struct error *err)
{
	char *count = strchr(text, '/');

	if (!count)
		return fail(err, "\"%.64s\" is not K/N, such as 2/8", text);
	*count++ = '\0';
	return -(parse_between(UNIT_NUMBER, count, 1, MAX_RUNS, &part->count, err) ||
		 parse_between(UNIT_NUMBER, text, 1, part->count, &part->number, err));
}

/* Return the place of the flag's value among @choices, from 1; or 0. */
static int choose(const char *flag, const char *const *choices, const char *all, struct error *err)
{
	for (int i = 0; choices[i]; i++)
		if (!strcasecmp(optarg, choices[i]))
			return i + 1;
	error_set(err, "%s takes %s, not \"%.64s\"", flag, all, optarg);
	return 0;
}

static int take_choice(struct invocation *call, int flag, struct error *err)
{
	int choice = 1;

	if (flag == CLOCK) {
		choice = choose("--clock", KEYS("real", "model"), "real or model", err);
		call->model_clock = choice == 2;
	} else if (flag == TRANSPORT) {
		choice = choose("--transport", KEYS("ucx", "libfabric"), "ucx or libfabric", err);
		call->transport = choice;
	} else if (flag == PRINT) {
		choice = choose("--print", KEYS("hostfile", "agent", "environment"),
				"hostfile, agent or environment", err);
		call->print = choice;
	}
	return choice ? 0 : -1;
}

static int take_flag(struct invocation *call, int flag, const char *word, struct error *err)
{
	struct job *job = &call->job;

	flag = flag == 'o' ? OUTPUT : flag;
	if (flag < FLAGS && flag != LAB)
		call->given[flag] = word;

	call->ns3 |= flag == NS3;
	call->help |= flag == 'h';
	call->version |= flag == 'V';
	job->wants_vm |= flag == VM;
	job->wants_sim |= flag == SIM;
	job->directory = flag == OUTPUT ? optarg : job->directory;
	job->lab_name = flag == LAB ? optarg : job->lab_name;
	job->recipe.matrix = flag == MATRIX ? optarg : job->recipe.matrix;
	job->recipe.pcap = flag == PCAP ? optarg : job->recipe.pcap;
	call->duration = flag == FOR ? optarg : call->duration;
	call->hosts = flag == HOSTS ? optarg : call->hosts;

	if (flag == ':' || flag == '?' || (optarg && !*optarg))
		return refuse_flag(word, flag != '?', err);
	if (optarg && take_choice(call, flag, err))
		return -1;
	if (flag == SEEDS && parse_between(UNIT_NUMBER, optarg, 1, MAX_RUNS, &job->seeds, err))
		return fail_in(err, "--seeds");
	if (flag == JOBS && parse_between(UNIT_NUMBER, optarg, 1, MAX_JOBS, &job->jobs, err))
		return fail_in(err, "--jobs");
	if (flag == PART && optarg && parse_part(&job->part, optarg, err))
		return fail_in(err, "--part");
	if (job->wants_vm && job->wants_sim)
		return fail(err, "give --sim or --vm, not both");
	return optarg && (flag == SET || flag == SWEEP) ? add_setting(job, flag, optarg, err) : 0;
}

static bool is_command(const struct invocation *call, const char *name)
{
	return call->count && !strcmp(*call->words, name);
}

/* All else is Open MPI's, such as -np. */
static bool is_flag_of_mpirun(const char *word)
{
	static const char *const names[] = { "--lab",	"--clock", "--hosts", "--transport",
					     "--print", "--help",  "-h" };
	size_t len = strcspn(word, "=");

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (len == strlen(names[i]) && !strncmp(word, names[i], len))
			return true;
	return false;
}

static bool begins_command(const struct invocation *call, const char *word)
{
	if (is_command(call, "mpirun"))
		return !is_flag_of_mpirun(word);
	if (is_command(call, "run"))
		return call->count > (call->ns3 ? 2 : 1) && !strcmp(word, "--");
	return (is_command(call, "exec") || is_command(call, "rsh")) && call->count == 2;
}

/* Flags may stand anywhere before the other program. */
int invocation_parse(struct invocation *call, int argc, char **argv, struct error *err)
{
	call->arguments = checked(calloc(argc + 1, sizeof(*call->arguments)));
	for (int i = 1; i < argc; i++)
		call->arguments[i - 1] = formatted("%s", argv[i]);

	while (optind < argc) {
		const char *word = argv[optind];
		int flag;

		if (begins_command(call, word)) {
			optind += !strcmp(word, "--");
			call->command = optind < argc ? argv + optind : NULL;
			break;
		}
		flag = getopt_long(argc, argv, "+:o:hV", flags, NULL);
		if (flag == -1 && optind < argc)
			APPEND(call->words, call->count, argv[optind++]);
		else if (flag != -1 && take_flag(call, flag, word, err))
			return -1;
	}
	return 0;
}

void invocation_free(struct invocation *call)
{
	for (size_t i = 0; i < call->job.sweep_count; i++)
		free(call->job.sweeps[i].values);
	for (char **argument = call->arguments; *argument; argument++)
		free(*argument);
	free(call->arguments);
	free(call->job.sweeps);
	free(call->job.overrides.items);
	free(call->words);
}
