// SPDX-License-Identifier: GPL-2.0
/* The names of a lab's network namespaces. */

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/lab_netns.h"

/* As iproute2 does, so that a removal reaches every mount namespace that has seen the name. */
static int share_directory(void)
{
	static bool done;

	if (done)
		return 0;
	mkdir(NETNS_DIRECTORY, 0755);
	done = !mount("", NETNS_DIRECTORY, "none", MS_SHARED | MS_REC, NULL) ||
	       (!mount(NETNS_DIRECTORY, NETNS_DIRECTORY, "none", MS_BIND | MS_REC, NULL) &&
		!mount("", NETNS_DIRECTORY, "none", MS_SHARED | MS_REC, NULL));
	return done ? 0 : -1;
}

static int name_own(const char *lab, const char *node)
{
	char *path = formatted(NETNS_DIRECTORY "%s.%s", lab, node);
	bool failed = share_directory() || mknod(path, S_IFREG, 0) ||
		      mount(NETNS_OWN, path, "none", MS_BIND, NULL);

	free(path);
	return failed ? -1 : 0;
}

/* The caller is left in it. */
int lab_netns_create(const char *lab, const char *node, struct error *err)
{
	int fd = -1;

	if (netns_enter_new(err) || name_own(lab, node) || (fd = netns_open_own()) < 0)
		error_set(err, "cannot make the namespace %s.%s: %s", lab, node, strerror(errno));
	return fd;
}

/* Give a namespace the lab's name for it too. The caller is left in it. */
int lab_netns_adopt(const char *lab, const char *node, const char *existing, struct error *err)
{
	int fd = netns_open_named(existing);

	if (fd < 0 || netns_enter(fd, err) || name_own(lab, node)) {
		error_set(err, "cannot use the namespace %s: %s", existing,
			  errno == EINVAL ? "it is no network namespace" : strerror(errno));
		if (fd >= 0)
			close(fd);
		fd = -1;
	}
	return fd;
}

int lab_netns_open(const char *lab, const char *node)
{
	char *path = formatted(NETNS_DIRECTORY "%s.%s", lab, node);
	int fd = strchr(node, '/') ? -1 : open(path, O_RDONLY | O_CLOEXEC);

	free(path);
	return fd;
}

static bool find(const char *lab, glob_t *found)
{
	char *pattern = formatted(NETNS_DIRECTORY "%s.*", lab);
	bool any = !glob(pattern, GLOB_NOSORT, NULL, found);

	free(pattern);
	return any;
}

bool lab_netns_includes(int fd, const char *lab)
{
	bool same = false;
	glob_t found;

	if (!find(lab, &found))
		return false;
	for (size_t i = 0; !same && i < found.gl_pathc; i++) {
		int other = open(found.gl_pathv[i], O_RDONLY | O_CLOEXEC);

		same = netns_same(fd, other);
		if (other >= 0)
			close(other);
	}
	globfree(&found);
	return same;
}

bool lab_netns_exists(const char *lab)
{
	int cause = errno;
	glob_t found;
	bool any = find(lab, &found);

	if (any)
		globfree(&found);
	errno = cause;
	return any;
}

void lab_netns_visit_all(const char *lab, void (*visit)(void))
{
	struct error ignored;
	glob_t found;
	int home;

	if (!find(lab, &found))
		return;
	home = netns_open_own();
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (!netns_enter_named(found.gl_pathv[i], &ignored))
			visit();
	netns_enter(home, &ignored);
	close(home);
	globfree(&found);
}

void lab_netns_remove_all(const char *lab)
{
	glob_t found;

	if (!find(lab, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		umount2(found.gl_pathv[i], MNT_DETACH);
		unlink(found.gl_pathv[i]);
	}
	globfree(&found);
}
