// SPDX-License-Identifier: GPL-2.0
/* The importers explain each refusal. The input edits a good file, so that most of it is read. */

#include <string.h>

#include "fuzz.h"
#include "import/common/transcript.h"
#include "import/format.h"
#include "lib/kernel/ifindex.h"

#define MAX_TEXT 2048

static const char *const samples[] = {
	"{\"PORT\": {\"E0\": {\"speed\": \"1000\"}}, \"SCHEDULER\": {\"s\": {\"cir\": \"9\"}},\n"
	" \"PORT_QOS_MAP\": {\"E0,E4\": {\"pfc_enable\": \"3\", \"tc_to_queue_map\": \"[T|q]\"}},\n"
	" \"TC_TO_QUEUE_MAP\": {\"q\": {\"8\": \"9\"}}, \"BUFFER_PG\": {\"E0-2|3\": {\"profile\": \"p\"}}}\n"
	"{\"QUEUE\": {\"h|a|E0|0-3\": {\"scheduler\": \"s\"}}, \"BUFFER_PROFILE\": {\"p\": {\"static_th\": 5}}}",

	"u@sw:~$ nv set qos roce mode lossy\nnv set qos pfc p switch-priority 3,5\n"
	"nv set qos pfc p xoff-threshold 90\nnv set qos pfc p rx disable\n"
	"nv set interface swp1-2,4 qos pfc profile p\nnv set interface b bond member swp7\n"
	"nv unset interface swp2 qos\nnv set qos egress-shaper default-global port-max-rate 5\n",

	"- set:\n    qos: &a\n      roce: {enable: on}\n      mapping:\n        m: {trust: port}\n"
	"    interface:\n      swp1: {qos: {mapping: {profile: m}}, link: {speed: 10G}}\n"
	"- unset:\n    qos: [*a]\n",

	"sw(config)# class-map type qos A\n match dscp 24-26\npolicy-map Q\n class A\n  set qos-group 3\n"
	"policy-map type network-qos N\n class type network-qos c-nq3\n  pause pfc-cos 4\n"
	"policy-map type queuing O\n class c-out-q3\n  shape min 1 mbps max 2 mbps\n"
	"  random-detect minimum-threshold 1 kbytes ecn\nexit\nsystem qos\n"
	" service-policy type network-qos N\nint po1\n service-policy input Q\n"
	"interface e1/1-2\n channel-group 1\n service-policy type queuing output O\n",

	"# mlnx_qos -i e0\nPriority trust state: dscp\n prio:3 dscp:26,\n\033[1mPFC configuration:\n"
	"--More--\r \r enabled 0 0 0 1 0 0 0 0\n"
	"tc: 1 ratelimit: 2 Gbps, tsa: ets, bw: 70%\n priority: 3\n",
};

/* Every port has a device. */
unsigned int ifindex_of_name(const char *name)
{
	return 1;
}

/* Replace a few bytes by others of the same text, or by one of the input's. */
static void edit(char *text, const uint8_t *how)
{
	size_t len = strlen(text), at = (how[0] << 8 | how[1]) % (len + 1);
	size_t from = (how[2] << 8 | how[3]) % (len + 1), cut = strnlen(text + at, how[4] % 16);
	char edited[MAX_TEXT];

	if (how[4] & 16)
		snprintf(edited, sizeof(edited), "%.*s%c%s", (int)at, text, how[5],
			 text + at + cut);
	else
		snprintf(edited, sizeof(edited), "%.*s%.*s%s", (int)at, text, how[5] % 32,
			 text + from, text + at + cut);
	memcpy(text, edited, sizeof(edited));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct command cmd = { .file = "file", .maps = { "*=p*" }, .map_count = 1 };
	static FILE *nowhere;
	struct config config = { .path = cmd.file };
	FILE *errors = stderr;
	struct error err = {};
	char text[MAX_TEXT];
	importer import;

	snprintf(text, sizeof(text), "%s", samples[(size ? *data : 0) % ARRAY_SIZE(samples)]);
	for (size_t i = 1; i + 6 <= size && i < 60; i += 6)
		edit(text, data + i);

	stderr = nowhere = nowhere ?: fopen("/dev/null", "we");
	transcript_clean(text);
	if (format_recognise(&cmd, text, &import, &err) ||
	    (import && import_run(NULL, &cmd, import, text, &config, &err)))
		assert(*err.text && !strchr(err.text, '\033'));
	stderr = errors;
	config_free(&config);
	return 0;
}
