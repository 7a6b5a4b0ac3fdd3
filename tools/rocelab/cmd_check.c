// SPDX-License-Identifier: GPL-2.0
/* rocelab check: load and validate a lab, and say what running it would take. */

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cmd_run.h"
#include "model/paths.h"
#include "report/progress.h"
#include "sim/backend.h"

/* Rounded from the benchmarks in performance.md. They differ with the machine and the lab. */
#define PORT_NS 40000
#define PORT_BYTES 20000
#define FLOW_NS 10000
#define FLOW_BYTES 2000
#define BASE_BYTES 10000000

/* So often an idle port with credits asks for an update, in the simulator. */
#define QUERY_NS 64000

static void ignore_event(unsigned int ifindex, unsigned int queue, int type, int action)
{
}

/* The modules' own code is the judge of every setting, whichever backend is to run it. */
static int validate(const struct lab *lab, struct error *err)
{
	struct sim_fabric fabric;
	int ret = sim_fabric_build(&fabric, lab, &(struct shim_callbacks){ .event = ignore_event },
				   err);

	if (ret)
		lab_blame_profile(lab, fabric.refused_profile, err);
	sim_fabric_close(&fabric);
	return ret;
}

/* For a packet and its ACK on one link. More ports miss more of the processor's caches. */
static double link_ns(double ports)
{
	return MIN(300 + 40 * sqrt(ports), 7000);
}

static void print_estimate(const struct lab *lab)
{
	double payload = 0, crossings = 0, least_ns = paths_least_run_ns(lab), share = 1;
	double ports = (double)lab_port_count(lab), flows = (double)lab->flow_count;
	double stop_ns =
		(double)(lab->options.stop_ns - MIN(lab->options.stop_ns, lab_origin_ns(lab)));

	for (size_t i = 0; i < lab->flow_count; i++)
		payload += (double)lab->flows[i].bytes;
	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		crossings += lab_port(lab, port)->load_bytes /
			     (double)lab_wire_bytes(lab, lab->options.payload);
	printf("Traffic: %s, in about %.0f packets on links; it takes %s or more\n",
	       unit_rounded(UNIT_SIZE, (uint64_t)payload).text, crossings,
	       unit_rounded(UNIT_TIME, (uint64_t)least_ns).text);

	for (uint32_t port = 0; port < lab_port_count(lab); port++)
		if (lab_node_of(lab, port)->is_inner || lab_node_of(lab, port ^ 1)->is_inner)
			crossings += least_ns / QUERY_NS;
	if (lab->options.stop_ns && stop_ns < least_ns)
		share = stop_ns / least_ns;
	if (sim_obstacle(lab))
		printf("Run: %s needs a real kernel, here or in a VM\n", sim_obstacle(lab));
	else
		printf("Run: in the simulator, about %s and %s of memory\n",
		       rough_time(crossings * share * link_ns(ports) + ports * PORT_NS +
				  flows * FLOW_NS)
			       .text,
		       unit_rounded(UNIT_SIZE, (uint64_t)(BASE_BYTES + ports * PORT_BYTES +
							  flows * FLOW_BYTES))
			       .text);
}

int cmd_check(struct job *job, struct error *err)
{
	struct lab lab;
	int status;

	job->recipe.simulated = !job->wants_vm;
	job->is_for_programs = true;
	status = job_load(job, &lab, err);
	if (!status && (job->wants_vm || job->wants_sim)) {
		job_look_at_machine(job, true);
		status = job_choose_backend(job, &lab, err) ? EXIT_FAILURE : EXIT_SUCCESS;
	}
	if (!status &&
	    ((sim_obstacle(&lab) && lab_check_kernel_limits(&lab, err)) || validate(&lab, err)))
		status = EXIT_FAILURE;
	if (!status) {
		job_announce(&lab);
		if (lab.flow_count)
			print_estimate(&lab);
		else
			puts("There is no traffic, so this lab is for \"rocelab up\"");
	}
	lab_free(&lab);
	return status;
}
