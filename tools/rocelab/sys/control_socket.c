// SPDX-License-Identifier: GPL-2.0
/* The socket in a lab's state directory, which only its owner can reach. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "sys/control_socket.h"

#define MAX_REQUEST 4096
#define MAX_REPLY 65536

/* A client that says nothing must not hold a storm's pauses up. */
static const struct timeval request_patience = { .tv_sec = 1 };
static const struct timeval reply_patience = { .tv_sec = 60 };

/* The directory's own path may be too long for a socket's. */
static struct sockaddr_un address_of(const struct state_dir *dir)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/control", dir->lock);
	return address;
}

int control_listen(const struct state_dir *dir, struct error *err)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address = address_of(dir);

	if (fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof(address)) &&
	    !listen(fd, SOMAXCONN))
		return fd;
	error_set(err, "cannot make a socket in %s: %s", dir->path, strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

static void reply(int fd, char **words, size_t count, control_answer answer, void *data)
{
	struct error err = { "" };
	char *text;
	size_t len;
	FILE *out = checked(open_memstream(&text, &len));
	int status;

	fputc('0', out);
	status = answer(data, words, count, out, &err);
	if (status) {
		rewind(out);
		fprintf(out, "%d%s", status, err.text);
	}
	fclose(out);
	send(fd, checked(text), MIN(len, MAX_REPLY), MSG_NOSIGNAL | MSG_DONTWAIT);
	free(text);
}

void control_serve(int listener, control_answer answer, void *data)
{
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	char request[MAX_REQUEST + 1] = "", **words = NULL;
	size_t count = 0;
	ssize_t len;

	if (fd < 0)
		return;
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &request_patience, sizeof(request_patience));
	len = recv(fd, request, MAX_REQUEST, 0);
	for (ssize_t at = 0; at < len; at += (ssize_t)strlen(request + at) + 1)
		APPEND(words, count, request + at);
	if (count)
		reply(fd, words, count, answer, data);
	free(words);
	close(fd);
}

static ssize_t exchange(const struct state_dir *dir, const char *request, size_t len, char *answer)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = address_of(dir);
	ssize_t answer_len = -1;

	if (fd < 0)
		return -1;
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &reply_patience, sizeof(reply_patience));
	if (!connect(fd, (struct sockaddr *)&address, sizeof(address)) &&
	    send(fd, request, len, MSG_NOSIGNAL) >= 0)
		answer_len = recv(fd, answer, MAX_REPLY, 0);
	close(fd);
	return answer_len;
}

int control_ask(const struct state_dir *dir, const char *const *words, FILE *out, struct error *err)
{
	char request[MAX_REQUEST], answer[MAX_REPLY + 1] = "";
	size_t len = 0;

	for (; *words; words++) {
		if (strlen(*words) >= sizeof(request) - len)
			return fail(err, "the arguments are longer than %d bytes", MAX_REQUEST);
		len += snprintf(request + len, sizeof(request) - len, "%s", *words) + 1;
	}
	if (exchange(dir, request, len, answer) <= 0)
		return fail(
			err,
			"the process that keeps the lab %s does not answer; bring the lab down and up again",
			dir->name);
	if (*answer == '0')
		fputs(answer + 1, out);
	else
		error_set(err, "%s", answer + 1);
	return *answer - '0';
}
