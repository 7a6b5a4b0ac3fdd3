// SPDX-License-Identifier: GPL-2.0
/* rocelab fault, and how a lab with programs answers it and "show". */

#include <stdlib.h>
#include <string.h>

#include "cmd_up.h"
#include "kernel/programs/programs.h"
#include "model/dilate.h"
#include "model/fault.h"
#include "run/faults.h"

static int answer_show(struct run *run, FILE *out, struct error *err)
{
	const struct results results = { .lab = run->lab, .outcome = run->outcome };
	struct json_object *json;

	if (run_measure(run, err))
		return EXIT_FAILURE;
	faults_list(run->faults, out);
	json = checked(json_object_new_object());
	fidelity_add_json(json, &results);
	fidelity_print(out, json);
	json_object_put(json);
	return EXIT_SUCCESS;
}

static int answer_clear(struct run *run, char **words, size_t count, struct error *err)
{
	struct fault fault;
	int ended;

	if (count && fault_parse(run->lab, words, count, false, &fault, err))
		return EXIT_USAGE;
	ended = faults_end(run->faults, count ? &fault : NULL, err);
	if (count && !ended)
		ended = fail(err,
			     "no such fault is in force; \"rocelab show\" lists those that are");
	return ended < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void print_started(FILE *out, const struct run *run, const struct fault *fault)
{
	char *text = fault_text(run->lab, fault);
	uint64_t real_ns = dilate_time(fault->for_ns, run->outcome->dilation);

	if (fault->for_ns && run->outcome->dilation > 1)
		fprintf(out, "%s lasts for %s on this machine's clock\n", text,
			unit_rounded(UNIT_TIME, real_ns).text);
	free(text);
}

/* @time is empty if none was given. */
static int answer_fault(struct run *run, const char *time, char **words, size_t count, FILE *out,
			struct error *err)
{
	struct fault fault;

	if (!strcmp(*words, "clear") && *time) {
		error_set(err, "clear has no --for");
		return EXIT_USAGE;
	}
	if (!strcmp(*words, "clear"))
		return answer_clear(run, words + 1, count - 1, err);

	if (fault_parse(run->lab, words, count, true, &fault, err))
		return EXIT_USAGE;
	if (*time && parse_between(UNIT_TIME, time, 1, MAX_LAB_TIME_NS, &fault.for_ns, err)) {
		error_prefix(err, "--for");
		return EXIT_USAGE;
	}
	if (run->lab->machine != NONE &&
	    (fault.kind == FAULT_DOWN || !lab_is_here(run->lab, fault.node))) {
		error_set(err, fault.kind == FAULT_DOWN ?
				       "the lab's other machines would not route round that link" :
				       "that host is on another machine");
		return EXIT_FAILURE;
	}
	if (faults_start(run->faults, &fault, err))
		return EXIT_FAILURE;
	print_started(out, run, &fault);
	return EXIT_SUCCESS;
}

int lab_answer(void *run, char **words, size_t count, FILE *out, struct error *err)
{
	if (!strcmp(*words, "ready"))
		return EXIT_SUCCESS;
	if (!strcmp(*words, "show"))
		return answer_show(run, out, err);
	if (!strcmp(*words, "fault") && count > 2)
		return answer_fault(run, words[1], words + 2, count - 2, out, err);
	error_set(err, "another version of rocelab keeps this lab; bring it down and up again");
	return EXIT_FAILURE;
}

int cmd_fault(const struct state_dir *dir, const struct invocation *call, struct error *err)
{
	const char **request = checked(calloc(call->count + 2, sizeof(*request)));
	int status;

	request[0] = "fault";
	request[1] = call->duration ?: "";
	for (size_t i = 1; i < call->count; i++)
		request[i + 1] = call->words[i];
	status = lab_ask(dir, request, stdout, err);
	free(request);
	return status < 0 ? EXIT_FAILURE : status;
}
