// SPDX-License-Identifier: GPL-2.0
/* The verdict on whether a run can be trusted. */

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "numbers.h"
#include "results.h"

#define MAX_LATE_SHARE 0.01
#define MAX_CPU_SHARE 0.8

static void add_doubt(struct json_object *doubts, bool applies, char *text)
{
	if (applies)
		json_object_array_add(doubts, checked(json_object_new_string(text)));
	free(text);
}

/* A gap is a loss, or a packet that took another path than the one before it. */
static bool model_explains_gaps(const struct results *results, const struct port_result *all)
{
	const struct lab *lab = results->lab;

	for (size_t i = 0; i < lab->fault_count; i++)
		if (lab->faults[i].kind == FAULT_DOWN)
			return true;
	return results_total(results, ROCE_A_QSTAT_DROPS) || all->wire_lost ||
	       results->outcome->route_changes || results->outcome->path_changes ||
	       lab_sprays(lab, ROCE_SPRAY_ALL) || lab_sprays(lab, ROCE_SPRAY_WRITE_ONLY);
}

static uint64_t wrong_words(const struct outcome *outcome)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < outcome->operation_count; i++)
		sum += outcome->operations[i].wrong_words;
	return sum;
}

void fidelity_add_json(struct json_object *json, const struct results *results)
{
	const struct outcome *outcome = results->outcome;
	struct port_result all = results_all_ports(results);
	struct json_object *fidelity = json_add_object(json, "fidelity"),
			   *doubts = checked(json_object_new_array());
	double late = (double)all.wire_late / (double)MAX(all.wire_frames, 1);
	uint64_t gaps = model_explains_gaps(results, &all) ? 0 : outcome->gaps;

	add_doubt(
		doubts, late > MAX_LATE_SHARE,
		formatted(
			"%.1f%% of the frames came more than a frame late, by up to %s; raise the dilation, or use --vm",
			100 * late, unit_rounded(UNIT_TIME, all.wire_late_max_ns).text));
	add_doubt(doubts, outcome->busiest_cpu > MAX_CPU_SHARE,
		  formatted("a CPU was %.0f%% busy; raise the dilation, or use --vm",
			    100 * outcome->busiest_cpu));
	add_doubt(doubts, outcome->unmodelled_drops,
		  formatted("the machine itself dropped %" PRIu64 " packets",
			    outcome->unmodelled_drops));
	add_doubt(doubts, all.wire_throttled,
		  formatted("a link was too long for its rate, and held its sender back"));
	add_doubt(doubts, gaps,
		  formatted("packets were lost or reordered %" PRIu64
			    " times, with no drop in the model",
			    gaps));
	add_doubt(doubts, outcome->corrupt_messages,
		  formatted("%" PRIu64 " messages arrived with the wrong payload",
			    outcome->corrupt_messages));
	add_doubt(doubts, wrong_words(outcome),
		  formatted("collectives left %" PRIu64 " wrong values", wrong_words(outcome)));
	add_doubt(doubts, outcome->lost_events,
		  formatted("%" PRIu64
			    " pause events or captured packets are missing from the files",
			    outcome->lost_events));

	json_add(fidelity, "ok",
		 checked(json_object_new_boolean(!json_object_array_length(doubts))));
	json_add(fidelity, "doubts", doubts);
	add_real(fidelity, "late_share", late);
	add_count(fidelity, "late_max_ns", all.wire_late_max_ns);
	add_real(fidelity, "cpu_share", outcome->busiest_cpu);
	add_count(fidelity, "unmodelled_drops", outcome->unmodelled_drops);
	add_count(fidelity, "unexplained_gaps", gaps);
}

bool result_is_trusted(struct json_object *result)
{
	return json_object_get_boolean(
		json_object_object_get(json_object_object_get(result, "fidelity"), "ok"));
}

void fidelity_print(FILE *out, struct json_object *result)
{
	struct json_object *fidelity = json_object_object_get(result, "fidelity");
	struct json_object *doubts = json_object_object_get(fidelity, "doubts");

	if (result_is_trusted(result)) {
		fprintf(out,
			"Fidelity: ok (%.1f%% of frames late, CPU %.0f%% busy, nothing lost outside the model)\n",
			100 * member_number(fidelity, "late_share"),
			100 * member_number(fidelity, "cpu_share"));
		return;
	}
	fputs("*** FIDELITY: DO NOT TRUST THIS RUN ***\n", out);
	for (size_t i = 0; i < json_object_array_length(doubts); i++)
		fprintf(out, "*** %s\n",
			json_object_get_string(json_object_array_get_idx(doubts, i)));
}
