// SPDX-License-Identifier: GPL-2.0
/* Each lab on this machine has a state directory, so that labs keep apart and can be removed. */

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/lab_netns.h"
#include "sys/state_dir.h"

char *state_root_path(const char *file)
{
	const char *runtime = getenv("XDG_RUNTIME_DIR");

	if (!geteuid() && !access("/run", W_OK))
		return formatted("/run/rocelab/%s", file);
	if (runtime && *runtime == '/' && !access(runtime, W_OK))
		return formatted("%s/rocelab/%s", runtime, file);
	return formatted("/tmp/rocelab-%u/%s", geteuid(), file);
}

/* In /tmp, the directory might be somebody else's. */
static int open_root(bool create)
{
	char *root = state_root_path("");
	struct stat status;
	int fd;

	root[strlen(root) - 1] = '\0';
	if (create)
		mkdir(root, 0700);
	fd = open(root, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	free(root);
	if (fd >= 0 && (fstat(fd, &status) || status.st_uid != geteuid() || status.st_mode & 022)) {
		close(fd);
		errno = EPERM;
		return -1;
	}
	return fd;
}

int state_root_lock(void)
{
	int fd = open_root(true);

	while (fd >= 0 && flock(fd, LOCK_EX) && errno == EINTR)
		;
	return fd;
}

size_t state_root_list(char ***names)
{
	int fd = open_root(false);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);
	size_t count = 0;

	*names = NULL;
	for (const struct dirent *entry; directory && (entry = readdir(directory));)
		if (*entry->d_name != '.')
			APPEND(*names, count, formatted("%s", entry->d_name));
	if (directory)
		closedir(directory);
	return count;
}

char *state_dir_path(const struct state_dir *dir, const char *file)
{
	return formatted("%s/%s", dir->path, file);
}

bool state_dir_has(const struct state_dir *dir, const char *file)
{
	return !faccessat(dir->lock, file, F_OK, 0);
}

FILE *state_dir_fopen(const struct state_dir *dir, const char *file, const char *mode)
{
	char *path = state_dir_path(dir, file);
	FILE *stream = fopen(path, mode);

	free(path);
	return stream;
}

static bool is_name_character(char c)
{
	return isalnum((unsigned char)c) || c == '-' || c == '_';
}

static int read_slot(const struct state_dir *dir)
{
	FILE *file = state_dir_fopen(dir, "slot", "re");
	char text[16] = "-1";

	if (file && !fgets(text, sizeof(text), file))
		snprintf(text, sizeof(text), "-1");
	if (file)
		fclose(file);
	return (int)strtol(text, NULL, 10);
}

int state_dir_open(struct state_dir *dir, const char *name, struct error *err)
{
	int root = open_root(false);

	*dir = (struct state_dir){ .path = state_root_path(name), .lock = -1 };
	if (root >= 0 && is_name_character(*name) && !strchr(name, '/') &&
	    strlen(name) <= MAX_LAB_NAME)
		dir->lock = openat(root, name, O_DIRECTORY | O_CLOEXEC);
	if (root >= 0)
		close(root);
	if (dir->lock < 0) {
		state_dir_close(dir);
		return fail(err,
			    "no lab named \"%.64s\" is up; \"rocelab show\" lists those that are",
			    name);
	}
	memcpy(dir->name, name, strlen(name));
	dir->slot = read_slot(dir);
	return 0;
}

int state_dir_choose(struct state_dir *dir, const char *name, struct error *err)
{
	char **names;
	size_t count = state_root_list(&names);
	int ret;

	if (name || count == 1)
		ret = state_dir_open(dir, name ?: *names, err);
	else if (count)
		ret = fail(err, "%zu labs are up; choose one with --lab, as in --lab %s", count,
			   *names);
	else
		ret = fail(err, "no lab is up; start one with \"rocelab up\"");
	free_strings(names, count);
	return ret;
}

bool state_dir_try_lock(struct state_dir *dir)
{
	return !flock(dir->lock, LOCK_EX | LOCK_NB);
}

/* A file's name may be anything, but a lab's is part of its namespaces'. */
static char *name_from(const char *wish, unsigned int number)
{
	char *name = number > 1 ? formatted("%.24s-%u", wish, number) :
				  formatted("%.*s", MAX_LAB_NAME, *wish ? wish : "lab");

	for (char *c = name; *c; c++)
		if (!is_name_character(*c) || (c == name && *c == '-'))
			*c = '_';
	return name;
}

static int open_and_lock(struct state_dir *dir, const char *name, struct error *err)
{
	struct quantity home = unit_exact(UNIT_NUMBER, netns_identity(NULL));

	if (state_dir_open(dir, name, err))
		return -1;
	if (!state_dir_try_lock(dir) || symlinkat(home.text, dir->lock, "home"))
		return fail(err, "cannot claim %s: %s", dir->path, strerror(errno));
	return 0;
}

int state_dir_claim(struct state_dir *dir, const char *wish, enum claim claim, struct error *err)
{
	int root = state_root_lock(), ret = 1;

	if (root < 0) {
		char *path = state_root_path("");

		error_set(err, "cannot use the directory %s: %s", path, strerror(errno));
		free(path);
		return -1;
	}
	for (unsigned int number = 1; ret > 0; number++) {
		char *name = name_from(wish, number);

		if (!lab_netns_exists(name) && !mkdirat(root, name, 0700))
			ret = open_and_lock(dir, name, err);
		else if (!lab_netns_exists(name) && errno != EEXIST)
			ret = fail(err, "cannot make the lab's directory: %s", strerror(errno));
		else if (claim == CLAIM_EXACT)
			ret = fail(
				err,
				"the name %s is taken; take that lab down, or choose another with --lab",
				name);
		free(name);
	}
	close(root);
	return ret;
}

uint64_t slots_in_use(void)
{
	char **names;
	size_t count = state_root_list(&names);
	uint64_t used = 0;

	for (size_t i = 0; i < count; i++) {
		struct error ignored;
		struct state_dir other;

		if (state_dir_open(&other, names[i], &ignored))
			continue;
		if (other.slot >= 0 && other.slot < SLOTS)
			used |= BIT(other.slot);
		state_dir_close(&other);
	}
	free_strings(names, count);
	return used;
}

int state_dir_claim_slot(struct state_dir *dir, struct error *err)
{
	int root = state_root_lock(), ret = 0;
	uint64_t free_slots = ~slots_in_use();
	FILE *file = free_slots ? state_dir_fopen(dir, "slot", "we") : NULL;

	if (file) {
		dir->slot = __builtin_ctzll(free_slots);
		fprintf(file, "%d\n", dir->slot);
	}
	if (!file || fclose(file))
		ret = free_slots ?
			      fail(err, "cannot write to %s: %s", dir->path, strerror(errno)) :
			      fail(err, "%d labs with Soft-RoCE are up, which is the limit", SLOTS);
	close(root);
	return ret;
}

/* The processes hold the lock of this file, so a number in it is never a stranger's. */
pid_t state_dir_holder(const struct state_dir *dir, const char *name)
{
	FILE *file = state_dir_fopen(dir, name, "re");
	char text[16] = "";

	if (!file)
		return 0;
	if (!flock(fileno(file), LOCK_SH | LOCK_NB) || !fgets(text, sizeof(text), file))
		*text = '\0';
	fclose(file);
	return (pid_t)strtol(text, NULL, 10);
}

void state_dir_close(struct state_dir *dir)
{
	if (dir->lock >= 0)
		close(dir->lock);
	free(dir->path);
	*dir = (struct state_dir){ .lock = -1, .slot = -1 };
}
