// SPDX-License-Identifier: GPL-2.0
/*
 * The matrix of "nvidia-smi topo -m". It has distances but no tree, so the simplest tree is made
 * that has those distances. Pasting turns its tabs into spaces, so it is read as words.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/server/sources.h"
#include "lib/text/lines.h"

#define MAX_COLUMNS 128

#define NOT_SHOWN UINT8_MAX
#define DIGITS "0123456789"

struct column {
	const char *name;
	const char *affinity; /* of a GPU: equal for those of one NUMA node; or NULL */
	int numa;
	uint8_t distances[MAX_COLUMNS], nvlinks[MAX_COLUMNS];
	uint32_t device;
};

struct matrix {
	struct server *server;
	struct lines lines;
	size_t at; /* the line that is being read */
	struct column columns[MAX_COLUMNS];
	uint32_t count;
	int affinities; /* columns after the matrix: of CPUs, of NUMA nodes, of the GPU's own node */
	struct error *err;
};

static bool is_gpu(const struct column *column)
{
	return !strncmp(column->name, "GPU", 3);
}

/* The heading is underlined, and a paste may keep the escape in any of these forms. */
static void blank_escapes(char *text)
{
	static const char *const escapes[] = { "\033", "\u241b", "\ufffd", "^[" };

	for (size_t i = 0; i < ARRAY_SIZE(escapes); i++)
		for (char *at = text; (at = strstr(at, escapes[i]));)
			memset(at, ' ', strlen(escapes[i]));
	for (char *at = text; (at = strchr(at, '[')); at++) {
		size_t length = 1 + strspn(at + 1, DIGITS ";");

		if (at[length] == 'm')
			memset(at, ' ', length + 1);
	}
}

/* Without the marks of a quotation or of code, as in a mail or in Markdown. */
static struct words words_of(const struct matrix *m, size_t line)
{
	struct words words = lines_words(&m->lines, line);

	while (words.argc && !words_peek(&words)[strspn(words_peek(&words), ">`")])
		words_next(&words);
	return words;
}

static bool is_heading(struct words words)
{
	return words_accept(&words, "GPU0") && !words_accept(&words, "X") &&
	       (!words.argc || strchr("GNCm", *words_peek(&words)) ||
		strchr(words_peek(&words), '_'));
}

static int read_heading(struct matrix *m)
{
	struct words words = words_of(m, m->at);

	while (words.argc && !words_accept(&words, "CPU")) {
		if (m->count == MAX_COLUMNS)
			return fail(m->err, "there are more columns than the limit of %d",
				    MAX_COLUMNS);
		m->columns[m->count++] =
			(struct column){ .name = words_next(&words), .numa = NO_NUMA };
	}
	m->affinities = 1 + words_accept_phrase(&words, "Affinity NUMA");
	m->affinities += words_accept_phrase(&words, "Affinity GPU");
	return 0;
}

static int read_cell(struct matrix *m, uint32_t row, uint32_t at, const char *word)
{
	struct column *own = &m->columns[row], *other = &m->columns[at];
	unsigned long links = 0;
	uint8_t distance = 0;
	char *end = NULL;

	if (at == row)
		return strcmp(word, "X") ? fail(m->err, "%.32s has \"%.32s\" for itself, not X",
						own->name, word) :
					   0;
	if (!strncmp(word, "NV", 2) && is_gpu(own) && is_gpu(other))
		links = strtoul(word + 2, &end, 10);
	/* Old drivers write SOC. */
	while (distance_names[distance] &&
	       strcmp(distance_names[distance], strcmp(word, "SOC") ? word : "SYS"))
		distance++;
	if (links ? *end || links >= UINT8_MAX : !distance_names[distance])
		return fail(m->err,
			    "from %.32s to %.32s is \"%.32s\", not NV#, PIX, PXB, PHB, NODE or SYS",
			    own->name, other->name, word);

	own->nvlinks[at] = links;
	own->distances[at] = links ? NOT_SHOWN : distance;
	if (at < row && (own->nvlinks[at] != other->nvlinks[row] ||
			 own->distances[at] != other->distances[row]))
		return fail(m->err, "from %.32s to %.32s is %s, but the way back is not", own->name,
			    other->name, word);
	return 0;
}

static bool is_number(const char *word)
{
	return word && !word[strspn(word, DIGITS)];
}

/* The field of the CPUs can be empty. A GPU that is near to several nodes has no known place. */
static void read_affinity(struct matrix *m, struct column *column, struct words words)
{
	bool lacks_cpus = words.argc < m->affinities && is_number(words_peek(&words));
	const char *cpus = lacks_cpus ? NULL : words_next(&words);
	const char *nodes = m->affinities > 1 ? words_next(&words) : NULL;

	if (is_number(nodes)) {
		column->numa = (int)(strtoul(nodes, NULL, 10) & UINT16_MAX);
		column->affinity = nodes;
	} else if (cpus && strspn(cpus, DIGITS) && !(nodes && strspn(nodes, DIGITS))) {
		column->affinity = cpus;
	}
}

static int read_row(struct matrix *m, uint32_t row)
{
	struct column *column = &m->columns[row];
	struct words words;

	do {
		if (m->at + 1 == m->lines.count)
			return fail(m->err, "it ends before the row of %.32s", column->name);
		words = words_of(m, ++m->at);
	} while (!words.argc);

	if (!words_accept(&words, column->name))
		return fail(
			m->err,
			"the row of %.32s should come here; if long lines were broken, join them",
			column->name);
	if (words.argc < (int)m->count)
		return fail(
			m->err,
			"the row of %.32s has %d cells, and the heading %u; if long lines were broken, join them",
			column->name, words.argc, m->count);
	for (uint32_t at = 0; at < m->count; at++)
		if (read_cell(m, row, at, words_next(&words)))
			return -1;
	read_affinity(m, column, words);
	return 0;
}

static bool are_together(const struct matrix *m, uint32_t a, uint32_t b, enum distance within)
{
	const char *of_a = m->columns[a].affinity, *of_b = m->columns[b].affinity;

	return m->columns[a].distances[b] <= within ||
	       (within == DISTANCE_NODE && of_a && of_b && !strcmp(of_a, of_b));
}

/* Give each column the first of those that are @within of it, or of one that is. */
static void find_groups(const struct matrix *m, enum distance within, uint32_t *first)
{
	for (uint32_t i = 0; i < m->count; i++)
		first[i] = i;
	for (uint32_t a = 0; a < m->count; a++) {
		for (uint32_t b = 0; b < a; b++) {
			uint32_t low = first[a] < first[b] ? first[a] : first[b];
			uint32_t high = first[a] + first[b] - low;

			for (uint32_t i = 0;
			     low != high && are_together(m, a, b, within) && i < m->count; i++)
				first[i] = first[i] == high ? low : first[i];
		}
	}
}

static bool shows(const struct matrix *m, const uint32_t *first, uint32_t group,
		  enum distance distance)
{
	for (uint32_t a = group; a < m->count; a++)
		for (uint32_t b = group; first[a] == group && b < a; b++)
			if (m->columns[a].distances[b] == distance)
				return true;
	return false;
}

/* Put each group below a new device, unless it is a switch that no distance calls for. */
static int add_level(struct matrix *m, enum distance within, enum device_kind kind)
{
	uint32_t first[MAX_COLUMNS];

	find_groups(m, within, first);
	for (uint32_t group = 0; group < m->count; group++) {
		struct server_device *device;

		if (first[group] != group ||
		    (kind == DEVICE_SWITCH && !shows(m, first, group, within)))
			continue;
		device = server_add(m->server, kind,
				    kind == DEVICE_CPU ? NO_DEVICE : m->columns[group].device,
				    m->err);
		if (!device)
			return -1;
		if (kind == DEVICE_CPU)
			device->numa = m->columns[group].numa;
		for (uint32_t i = group; i < m->count; i++)
			if (first[i] == group)
				m->columns[i].device = device_index(m->server, device);
	}
	return 0;
}

static int add_devices(struct matrix *m)
{
	if (add_level(m, DISTANCE_NODE, DEVICE_CPU) ||
	    add_level(m, DISTANCE_PHB, DEVICE_HOST_BRIDGE) ||
	    add_level(m, DISTANCE_PXB, DEVICE_SWITCH) || add_level(m, DISTANCE_PIX, DEVICE_SWITCH))
		return -1;

	for (struct column *column = m->columns; column < m->columns + m->count; column++) {
		struct server_device *device =
			server_add(m->server, is_gpu(column) ? DEVICE_GPU : DEVICE_NIC,
				   column->device, m->err);

		if (!device)
			return -1;
		snprintf(device->name, sizeof(device->name), "%s", column->name);
		if (is_gpu(column))
			device->numa = column->numa;
		else if (strncmp(column->name, "NIC", 3))
			snprintf(device->driver_name, sizeof(device->driver_name), "%s",
				 column->name);
		column->device = device_index(m->server, device);
	}
	return 0;
}

/* The links that each GPU has to an NVSwitch, or 0. */
static unsigned int nvswitch_links(const struct matrix *m)
{
	uint32_t gpus = m->server->gpu_count;
	unsigned int links = m->columns->nvlinks[1];

	for (uint32_t a = 0; a < gpus; a++)
		for (uint32_t b = 0; b < a; b++)
			if (m->columns[a].nvlinks[b] != links)
				return 0;
	/* If all pairs together would need more, the cells count links to an NVSwitch. */
	return links * (gpus - 1) > MOST_NVLINKS ? links : 0;
}

static void add_cells(struct matrix *m)
{
	unsigned int links = nvswitch_links(m);
	struct server *server = m->server;

	for (const struct column *row = m->columns; row < m->columns + m->count; row++) {
		server->devices[row->device].nvswitch_links = is_gpu(row) ? links : 0;
		for (uint32_t at = 0; at < m->count; at++) {
			uint32_t other = m->columns[at].device;

			server->nvlinks[row->device][other] = links ? 0 : row->nvlinks[at];
			if (row->distances[at] != NOT_SHOWN)
				server->given_distances[row->device][other] =
					row->distances[at] + 1;
		}
	}
}

/* The legend has lines such as "NIC0: mlx5_0". */
static void read_legend(struct matrix *m)
{
	struct server *server = m->server;

	while (++m->at < m->lines.count) {
		struct words words = words_of(m, m->at);

		if (is_heading(words)) {
			server_note(server, "only the first matrix is read");
			return;
		}
		for (uint32_t i = 0; words.argc == 2 && i < server->nic_count; i++) {
			struct server_device *nic = &server->devices[server->nics[i]];
			size_t len = strlen(nic->name);

			if (!strncmp(*words.argv, nic->name, len) &&
			    !strcmp(*words.argv + len, ":"))
				snprintf(nic->driver_name, sizeof(nic->driver_name), "%s",
					 words.argv[1]);
		}
	}
}

static int read_matrix(struct matrix *m)
{
	if (read_heading(m))
		return -1;
	for (uint32_t row = 0; row < m->count; row++)
		if (read_row(m, row))
			return -1;
	if (add_devices(m))
		return -1;
	add_cells(m);
	read_legend(m);
	return 0;
}

int smi_read(struct server *server, char *text, const char *path, struct error *err)
{
	struct matrix *m = checked(calloc(1, sizeof(*m)));
	int ret = 0;

	m->server = server;
	m->err = err;
	blank_escapes(text);
	lines_split(&m->lines, text);
	while (m->at < m->lines.count && !is_heading(words_of(m, m->at)))
		m->at++;
	if (m->at == m->lines.count)
		ret = fail(err, "%.200s lacks the matrix's heading, which begins with GPU0", path);
	else if (read_matrix(m))
		ret = fail_in(err, "%.200s:%u", path, m->lines.lines[m->at].number);
	lines_free(&m->lines);
	free(m);
	return ret;
}
