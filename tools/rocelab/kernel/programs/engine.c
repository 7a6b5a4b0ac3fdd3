// SPDX-License-Identifier: GPL-2.0
/* The engine of a run whose traffic is its programs'. It takes requests, and reads Soft-RoCE. */

#include <stdlib.h>
#include <sys/epoll.h>

#include "kernel/backend.h"
#include "lib/kernel/netns.h"
#include "lib/kernel/rxe.h"

struct engine {
	struct waiter request;
	struct kernel_run *kernel;
	struct rdma machine_rdma; /* for hosts that share the machine's namespace */
};

static int on_request(struct waiter *waiter, struct error *err)
{
	struct kernel_run *kernel = owner_of(waiter, struct engine, request)->kernel;

	control_serve(kernel->programs->listener, kernel->programs->answer, &kernel->run);
	return 0;
}

static void *open_engine(struct run *run, struct error *err)
{
	struct engine *engine = checked(calloc(1, sizeof(*engine)));
	struct kernel_run *kernel = kernel_of(run);

	*engine = (struct engine){ .request.ready = on_request, .kernel = kernel };
	if (!loop_watch(&kernel->loop, kernel->programs->listener, EPOLLIN, &engine->request, err))
		return engine;
	free(engine);
	return NULL;
}

static int read_rxe(struct engine *engine, uint32_t host, struct rxe *rxe, struct error *err)
{
	struct fabric *fabric = &engine->kernel->fabric;
	unsigned int ifindex = fabric->ifindexes[lab_host_port(fabric->lab, host)];
	struct rdma own = {}, *rdma = &engine->machine_rdma;

	if (fabric_has_own_netns(fabric, host)) {
		rdma = &own;
		if (netns_enter(fabric_netns(fabric, host)->fd, err))
			return -1;
	}
	rxe_read_device(rdma, rdma_find(rdma, ifindex), rxe);
	rdma_close(&own);
	return rdma == &own ? netns_enter(fabric->home, err) : 0;
}

/* What Soft-RoCE has sent and the port has never seen went to the host itself. */
static uint64_t looped_packets(const struct rxe *rxe, const struct counters *of_port,
			       const struct counters *of_queues)
{
	const uint64_t *value = of_queues->value;
	uint64_t sent = rxe->sent_packets + of_port->value[ROCE_A_PSTAT_CNP_SENT];
	uint64_t seen = value[ROCE_A_QSTAT_ROCE_PACKETS] + value[ROCE_A_QSTAT_DROPS] +
			value[ROCE_A_QSTAT_BACKLOG_PACKETS];

	return sent > seen ? sent - seen : 0;
}

/* The port is read after its device, so that no packet seems to be missing from it. */
static int measure_hosts(void *part, struct error *err)
{
	struct engine *engine = part;
	struct run *run = &engine->kernel->run;
	struct outcome *outcome = run->outcome;

	outcome->retransmits = outcome->timeouts = outcome->programs.duplicates = 0;
	for_each_host(run->lab, node) {
		uint32_t port = lab_host_port(run->lab, node);
		struct counters of_port, of_queues;
		const uint64_t *value;
		struct rxe rxe;

		if (!lab_is_here(run->lab, node))
			continue;
		if (read_rxe(engine, node, &rxe, err) ||
		    run->backend->read_port(run, port, &of_port, &of_queues, err))
			return -1;
		rxe_subtract_note(&rxe, (const uint8_t[ROCE_NOTE_LEN]){});
		value = rxe.counters.value;
		outcome->retransmits += value[RXE_RETRANSMITS];
		outcome->timeouts += value[RXE_TIMEOUTS];
		outcome->programs.duplicates += value[RXE_DUPLICATES];
		outcome->ports[port].looped_rdma = looped_packets(&rxe, &of_port, &of_queues);
	}
	return 0;
}

static void close_engine(void *part)
{
	rdma_close(&((struct engine *)part)->machine_rdma);
	free(part);
}

const struct engine_ops programs_engine = {
	.part = { .open = open_engine, .measure = measure_hosts, .close = close_engine },
};
