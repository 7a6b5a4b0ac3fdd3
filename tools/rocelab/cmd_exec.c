// SPDX-License-Identifier: GPL-2.0
/* rocelab exec and rsh: running a program as one of a lab's hosts, or in a switch. */

#include <errno.h>
#include <glob.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "cmd_up.h"
#include "kernel/host_files.h"
#include "lib/kernel/netns.h"
#include "lib/kernel/proc.h"
#include "lib/text/escape.h"
#include "sys/lab_netns.h"
#include "sys/signals.h"

#define EXIT_NOT_FOUND 127

static void each_line_of(const struct state_dir *dir, const char *file,
			 void (*take)(char *line, void *data), void *data)
{
	char *path = state_dir_path(dir, file);

	each_line(path, take, data);
	free(path);
}

struct host {
	const char *name;
	size_t words; /* in its line of the hosts' file */
};

static const char *const host_variables[] = { "ROCELAB_HOST", "ROCELAB_ADDRESS", "ROCELAB_DEVICE",
					      "ROCELAB_RDMA_DEVICE" };

static void take_host(char *line, void *data)
{
	char *rest, *word = strtok_r(line, " \n", &rest);
	struct host *host = data;

	if (!word || strcmp(word, host->name))
		return;
	for (; word && host->words < ARRAY_SIZE(host_variables);
	     word = strtok_r(NULL, " \n", &rest))
		setenv(host_variables[host->words++], word, true);
}

static void take_timeout(char *line, void *unused)
{
	setenv("ROCELAB_TIMEOUT_NS", line, true);
}

static void take_variable(char *line, void *unused)
{
	const char *name = strsep(&line, "=");

	if (line)
		setenv(name, strsep(&line, "\n"), true);
}

void lab_export(const struct state_dir *dir)
{
	setenv("ROCELAB_LAB", dir->name, true);
	each_line_of(dir, ENVIRONMENT_FILE, take_variable, NULL);
}

/* A launcher under "exec" calls "exec" again. */
static int preload(const char *library, struct error *err)
{
	const char *others = getenv("LD_PRELOAD") ?: "";
	char *list;

	if (access(library, R_OK) || strpbrk(library, " :"))
		return fail(
			err,
			"cannot preload %s; it must be there, under a path without spaces or colons",
			library);
	if (strstr(others, library))
		return 0;
	list = formatted("%s %s", library, others);
	setenv("LD_PRELOAD", list, true);
	free(list);
	return 0;
}

char *faketime_library(struct error *err)
{
	char *path = NULL;
	glob_t found;

	if (glob("/usr{/local,}/{lib64,lib,lib/*}/faketime/libfaketimeMT.so.1", GLOB_BRACE, NULL,
		 &found))
		error_set(err, "--clock model needs libfaketime; install the package of that name");
	else
		path = formatted("%s", *found.gl_pathv);
	globfree(&found);
	return path;
}

struct quantity faketime_setting(void)
{
	struct quantity setting;

	snprintf(setting.text, sizeof(setting.text), "+0 x%.15f",
		 1 / strtod(getenv("ROCELAB_DILATION") ?: "1", NULL));
	return setting;
}

static int use_model_clock(struct error *err)
{
	char *library = faketime_library(err);
	int ret = library ? preload(library, err) : -1;

	setenv("FAKETIME", faketime_setting().text, true);
	free(library);
	return ret;
}

/* As "ip netns exec" does, so that /sys has the namespace's devices. */
static int mount_own_view(const struct state_dir *dir, struct error *err)
{
	char *hosts = state_dir_path(dir, ETC_HOSTS_FILE);
	bool failed = unshare(CLONE_NEWNS) || mount("", "/", "none", MS_SLAVE | MS_REC, NULL) ||
		      (umount2("/sys", MNT_DETACH) && errno != EINVAL) ||
		      mount("sysfs", "/sys", "sysfs", 0, NULL) ||
		      (mount(hosts, "/etc/hosts", "none", MS_BIND, NULL) && errno != ENOENT);

	free(hosts);
	return failed ? fail(err, "cannot mount the host's /sys and /etc/hosts: %s",
			     strerror(errno)) :
			0;
}

/* The preloaded library reads the environment. */
static int become_host(const struct state_dir *dir, const char *name, bool is_isolated,
		       struct error *err)
{
	char *hosts = state_dir_path(dir, HOSTS_FILE), *library = library_path("librocelab.so");
	int ret = preload(library, err);

	setenv(HOSTS_VARIABLE, hosts, true);
	each_line_of(dir, TIMEOUT_FILE, take_timeout, NULL);
	mpi_export_defaults(dir);
	if (!ret && (unshare(CLONE_NEWUTS) || sethostname(name, strlen(name))))
		ret = fail(err, "cannot give the program its host's name: %s", strerror(errno));
	if (!ret && is_isolated)
		ret = mount_own_view(dir, err);
	free(library);
	free(hosts);
	return ret;
}

static int become(const struct state_dir *dir, const char *node, struct error *err)
{
	int netns = lab_netns_open(dir->name, node);
	struct host host = { .name = node };

	/* A rank finds its launcher on the loopback device. */
	if (netns >= 0 && getenv("PMIX_RANK") && strcmp(getenv("ROCELAB_HOST") ?: "", node))
		fprintf(stderr,
			"rocelab: an MPI rank on %s cannot reach this mpirun, which is in another namespace; use \"rocelab mpirun\", or \"isolate: off\"\n",
			printable(node));
	lab_export(dir);
	each_line_of(dir, HOSTS_FILE, take_host, &host);
	if (!host.words && netns < 0)
		return fail(err, "the lab %s has no host or switch \"%.64s\"", dir->name, node);
	if (host.words && host.words < ARRAY_SIZE(host_variables))
		return fail(err, "%s is on another machine", node);
	if (netns >= 0 && netns_enter(netns, err))
		return -1;
	return host.words ? become_host(dir, node, netns >= 0, err) : 0;
}

int lab_exec(const struct state_dir *dir, const char *node, char *const *command, bool model_clock,
	     struct error *err)
{
	if (become(dir, node, err) || (model_clock && use_model_clock(err)))
		return EXIT_FAILURE;
	signals_restore();
	signals_resume();
	execvp(*command, command);
	error_set(err, "cannot run %.200s: %s", *command, strerror(errno));
	return EXIT_NOT_FOUND;
}

int cmd_exec(const struct state_dir *dir, const struct invocation *call, struct error *err)
{
	return lab_exec(dir, call->words[1], call->command, call->model_clock, err);
}

/* As rsh and ssh do, it joins the words for a shell. Launchers quote them for that. */
int cmd_rsh(const struct state_dir *dir, const struct invocation *call, struct error *err)
{
	char *line;
	size_t len;
	FILE *out = checked(open_memstream(&line, &len));
	int status;

	for (char **word = call->command; *word; word++)
		fprintf(out, "%s ", *word);
	fclose(out);
	status = lab_exec(dir, call->words[1], (char *[]){ "sh", "-c", checked(line), NULL }, false,
			  err);
	free(line);
	return status;
}
