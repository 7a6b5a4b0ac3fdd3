// SPDX-License-Identifier: GPL-2.0
/* rocelab up, show and down. */

#include <stdlib.h>

#include "cmd_up.h"
#include "kernel/host_files.h"
#include "kernel/programs/programs.h"
#include "kernel/teardown.h"
#include "lib/text/textfile.h"
#include "model/serialize.h"
#include "vm/vm.h"

static int print_summary(const struct state_dir *dir, struct error *err)
{
	bool runs = state_dir_has(dir, COMMAND_SUMMARY);
	char *path = state_dir_path(dir, runs ? COMMAND_SUMMARY : PERSISTENT_SUMMARY);
	char *text = textfile_read(path, TEXTFILE_MAX_BYTES, err);

	free(path);
	if (!text)
		return fail(err, "the lab %s is not up: it is being built or run, or was killed",
			    dir->name);
	fputs(text, stdout);
	free(text);
	return 0;
}

static int up_here(struct lab *lab, const char *name, struct error *err)
{
	struct state_dir dir = { .lock = -1 };
	bool failed = lab_bring_up(lab, name, lab_answer, &dir, err) || print_summary(&dir, err);

	if (failed && dir.lock >= 0)
		lab_tear_down(&dir);
	state_dir_close(&dir);
	return -failed;
}

int guest_up(const char *name, struct error *err)
{
	struct lab lab;
	int ret = lab_restore(&lab, GUEST_SHARE "/lab", err);

	if (!ret) {
		lab_index_names(&lab);
		ret = up_here(&lab, name, err);
	}
	lab_free(&lab);
	return ret;
}

static int up_in_vm(const struct lab *lab, const char *name, struct error *err)
{
	struct state_dir dir;
	char *path;
	int ret;

	if (state_dir_claim(&dir, name, CLAIM_EXACT, err))
		return -1;

	path = state_dir_path(&dir, "share/lab");
	ret = -(vm_start(&dir, lab, err) || lab_save(lab, path, err));
	if (!ret)
		ret = vm_rocelab(&dir, (const char *[]){ "--lab", dir.name, "guest-up", NULL },
				 err);
	if (ret > 0)
		ret = fail(err, "%.200s: the lab did not come up in its VM", lab->meta->path);
	free(path);
	if (ret)
		lab_tear_down(&dir);
	state_dir_close(&dir);
	return ret;
}

int lab_check_soft_roce(const struct lab *lab, struct error *err)
{
	if (lab->host_count > MAX_VERBS_HOSTS)
		return fail(err, "a lab with Soft-RoCE has a limit of %d hosts", MAX_VERBS_HOSTS);
	return 0;
}

int lab_up(struct lab *lab, const char *name, bool in_vm, struct error *err)
{
	if (lab_check_soft_roce(lab, err))
		return -1;
	return in_vm ? up_in_vm(lab, name, err) : up_here(lab, name, err);
}

static bool is_persistent(const struct state_dir *dir)
{
	return state_dir_has(dir, PERSISTENT_SUMMARY) || state_dir_has(dir, "share/ready");
}

/* What a killed rocelab left is of no use to anyone. Return how many such labs there were. */
static size_t remove_abandoned(size_t *others, int *ret)
{
	char **names;
	size_t count = state_root_list(&names), removed = 0;

	for (size_t i = 0; i < count; i++) {
		struct error ignored;
		struct state_dir dir;

		if (state_dir_open(&dir, names[i], &ignored))
			continue;
		if (is_persistent(&dir) || !state_dir_try_lock(&dir)) {
			state_dir_close(&dir);
			continue;
		}
		if (lab_tear_down(&dir))
			*ret = -1;
		else
			printf("Removed what was left of %s.\n", names[i]);
		removed++;
	}
	free_strings(names, count);
	*others = count - removed;
	return removed;
}

int lab_down(const char *name, struct error *err)
{
	struct state_dir dir;
	size_t others;
	int ret = 0;

	*err->text = '\0';
	if (!name && (remove_abandoned(&others, &ret) || !others))
		return ret;
	if (state_dir_choose(&dir, name, err))
		return -1;
	if (!state_dir_try_lock(&dir)) {
		error_set(err, "another rocelab is building or running %s; interrupt that",
			  dir.name);
		state_dir_close(&dir);
		return -1;
	}
	return lab_tear_down(&dir);
}

/* A lab is still of use without its daemon, but nobody can vouch for it. */
static int show_here(const struct state_dir *dir, struct error *err)
{
	if (print_summary(dir, err))
		return -1;
	putchar('\n');
	if (lab_ask(dir, (const char *[]){ "show", NULL }, stdout, err))
		printf("*** FIDELITY: UNKNOWN ***\n*** %s\n", err->text);
	return 0;
}

static int show_lab(struct state_dir *dir, struct error *err)
{
	int ret = lab_is_in_vm(dir) ? vm_rocelab(dir, (const char *[]){ "show", NULL }, err) :
				      show_here(dir, err);

	if (ret > 0)
		ret = fail(err, "the lab %s is not up in its VM; take it down", dir->name);
	state_dir_close(dir);
	return ret;
}

int lab_show(const char *name, struct error *err)
{
	struct state_dir dir;
	char **names;
	size_t count;

	if (name)
		return state_dir_open(&dir, name, err) ?: show_lab(&dir, err);

	count = state_root_list(&names);
	for (size_t i = 0; i < count; i++) {
		printf("%s", i ? "\n" : "");
		if (state_dir_open(&dir, names[i], err) || show_lab(&dir, err))
			puts(err->text);
	}
	if (!count)
		puts("No lab is up.");
	free_strings(names, count);
	return 0;
}
