/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_HOST_FILES_H
#define ROCELAB_HOST_FILES_H

#include "kernel/fabric.h"

/* What a lab's state directory tells those who run programs in it. */

/* A line for each host: its name and address, and if it is here, its device and RDMA device. */
#define HOSTS_FILE "hosts"
/* Its path, in the environment of each program that runs as one of those hosts. */
#define HOSTS_VARIABLE "ROCELAB_HOSTS"

#define ETC_HOSTS_FILE "etc-hosts" /* the machine's /etc/hosts, after the lab's hosts */
#define TIMEOUT_FILE "timeout" /* the least of a queue pair, in real nanoseconds */
#define ENVIRONMENT_FILE "environment" /* lines of NAME=VALUE */

/* For people. A lab that has one of these is completely built, and the first outlasts rocelab. */
#define PERSISTENT_SUMMARY "summary"
#define COMMAND_SUMMARY "running"

int host_files_write(const struct fabric *fabric, const char *summary, struct error *err);

#endif /* ROCELAB_HOST_FILES_H */
