// SPDX-License-Identifier: GPL-2.0
/*
 * A run of a command in a VM. The guest sees this machine's files, so it is given the same
 * command line, the same environment, and the directory of the results at the same path.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/fs.h"
#include "sys/process.h"
#include "sys/signals.h"
#include "vm/vm.h"

static void append_all(const char ***words, size_t *count, const char *const *more)
{
	for (; *more; more++)
		APPEND(*words, *count, *more);
}

static int boot(const struct lab *lab, const char *share, char *const *arguments)
{
	char *vm = data_path("scripts/vm"), *script = data_path("scripts/guest/command.sh");
	char *memory = vm_memory_for_programs(lab), *self = own_path();
	const char **words = NULL;
	size_t count = 0;
	int status;

	append_all(&words, &count,
		   (const char *[]){ vm, "--clock", "paced", "--memory", memory, "--share", share,
				     "--rdma", "--environment", "bash", script, share, self,
				     NULL });
	append_all(&words, &count, (const char *const *)arguments);
	APPEND(words, count, NULL);
	status = process_run(words);
	free(words);
	free(self);
	free(memory);
	free(script);
	free(vm);
	return status;
}

int vm_run_again(const struct lab *lab, const char *directory, char *const *arguments,
		 struct error *err)
{
	bool existed = !access(directory, F_OK);
	char *share;
	int status;

	if (make_directories(directory, err))
		return -1;
	share = realpath(directory, NULL);
	if (!share)
		return fail(err, "cannot find %.200s: %s", directory, strerror(errno));

	setenv(GUEST_VARIABLE, "1", true);
	signals_defer();
	status = boot(lab, share, arguments);
	if (!existed)
		rmdir(share);
	free(share);
	signals_resume();
	*err->text = '\0';
	return status < 0 ? fail(err, "the VM was killed; has this machine run out of memory?") :
			    status;
}
