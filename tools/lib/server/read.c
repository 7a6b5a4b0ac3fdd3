// SPDX-License-Identifier: GPL-2.0
/* Reading a server from this machine or from a file, and telling the kinds of file apart. */

#include <stdlib.h>
#include <string.h>

#include "lib/server/sources.h"
#include "lib/text/textfile.h"

#define MAX_FILE_BYTES (16 << 20)

static const struct {
	const char *mark, *name;
} kinds[] = {
	[SERVER_SMI] = { "GPU0", "the output of \"nvidia-smi topo -m\"" },
	[SERVER_NCCL] = { "<system", "NCCL's topology XML" },
	[SERVER_HWLOC] = { "<topology", "hwloc's XML" },
};

/* XML can have the matrix's words in it. */
static enum server_source kind_of(const char *text)
{
	enum server_source kind = SERVER_HWLOC;

	while (kind != SERVER_ANY_FILE && !strstr(text, kinds[kind].mark))
		kind--;
	return kind;
}

static int read_text(struct server *server, char *text, const char *path, struct error *err)
{
	enum server_source wanted = server->source, kind = kind_of(text);

	if (kind == SERVER_ANY_FILE && wanted == SERVER_ANY_FILE)
		return fail(err, "%.200s is not %s, %s or %s", path, kinds[SERVER_NCCL].name,
			    kinds[SERVER_HWLOC].name, kinds[SERVER_SMI].name);
	if (kind == SERVER_ANY_FILE)
		return fail(err, "%.200s is not %s, which has \"%s\"", path, kinds[wanted].name,
			    kinds[wanted].mark);
	if (wanted != SERVER_ANY_FILE && wanted != kind)
		return fail(err, "%.200s is %s, not %s", path, kinds[kind].name,
			    kinds[wanted].name);

	server->source = kind;
	if (kind == SERVER_SMI)
		return smi_read(server, text, path, err);
	return (kind == SERVER_NCCL ? nccl_read : hwloc_read)(server, text, path, err);
}

static int read_file(struct server *server, const char *path, struct error *err)
{
	char *text = textfile_read(path, MAX_FILE_BYTES, err);
	int ret = -1;

	if (text) {
		textfile_make_plain(text);
		ret = read_text(server, text, path, err);
	}
	free(text);
	if (!ret && !server->gpu_count)
		return fail(err, "%.200s has no GPU, which is a device of a class 0x03...", path);
	return ret;
}

struct server *server_read(enum server_source source, const char *path, struct error *err)
{
	struct server *server = server_new(source);

	if (source == SERVER_MACHINE ? hwloc_read(server, NULL, "this machine", err) :
				       read_file(server, path, err)) {
		server_free(server);
		return NULL;
	}
	if (source == SERVER_MACHINE)
		pci_complete(server);
	server_finish(server);
	return server;
}
