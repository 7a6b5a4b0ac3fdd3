// SPDX-License-Identifier: GPL-2.0
/*
 * Whether lldpad, the DCBX agent of Linux, overwrites a port's settings.
 *
 * Listening for LLDP proves nothing, because lldpd and systemd-networkd listen too and do no
 * DCBX. So this asks on lldpad's control socket, as lldptool does, and changes nothing. It asks
 * only about devices that have a listener, so that it does not make systemd start an lldpad.
 */

#include <net/ethernet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "lib/kernel/lldpad.h"
#include "lib/kernel/proc.h"
#include "lib/text/escape.h"

#include <linux/if_bonding.h>
#include <linux/sockios.h>

/* It is abstract, so each namespace has its own. */
#define CONTROL_SOCKET "\0/com/intel/lldpad"
#define ANSWER_SECONDS 1

/* Of lldpad's protocol, whose numbers are written in hex. */
#define GET_TLV 1
#define GET_LLDP 3
#define OP_NEIGHBOUR 0x02
#define OP_ARGUMENT 0x04
#define OP_CONFIG 0x10
#define STATUS_OK "R00"
#define STATUS_NO_ACCESS "R0a"

/* TLVs, by their OUI and subtype. */
#define TLV_ANY "0000007f"
#define TLV_PFC "0080c20b"
#define TLV_APPLICATIONS "0080c20c"

struct answer {
	char text[4096];
};

/* The columns are: sk RefCnt Type Proto Iface. */
static void take_listener(char *line, void *ifindexes)
{
	for (int i = 0; i < 3; i++) {
		line += strcspn(line, " ");
		line += strspn(line, " ");
	}
	if (strtoul(line, &line, 16) == ETH_P_LLDP)
		set_add(ifindexes, formatted("%lu", strtoul(line, NULL, 10)));
}

void lldpad_open(struct lldpad *agent)
{
	const struct sockaddr_un address = { .sun_family = AF_UNIX, .sun_path = CONTROL_SOCKET };
	const struct timeval patience = { .tv_sec = ANSWER_SECONDS };
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	*agent = (struct lldpad){ .fd = fd };
	/* Binding to the family alone gets us a name to be answered at. */
	if (fd < 0 ||
	    connect(fd, (const struct sockaddr *)&address,
		    sizeof(sa_family_t) + sizeof(CONTROL_SOCKET) - 1) ||
	    bind(fd, (const struct sockaddr *)&address, sizeof(sa_family_t))) {
		lldpad_close(agent);
		return;
	}
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	each_line("/proc/thread-self/net/packet", take_listener, &agent->ifindexes);
}

void lldpad_close(struct lldpad *agent)
{
	if (agent->fd >= 0)
		close(agent->fd);
	set_free(&agent->ifindexes);
	*agent = (struct lldpad){ .fd = -1 };
}

/*
 * Ask the agent for the nearest bridge about a setting, or with none about the neighbour's
 * TLVs. Return the value, which lies in @answer, or NULL.
 */
static const char *ask(struct lldpad *agent, const char *dev, const char *tlv, const char *setting,
		       struct answer *answer)
{
	char *head = formatted("C3%02x%08x%02zx%s", *tlv ? GET_TLV : GET_LLDP,
			       *setting ? OP_ARGUMENT | OP_CONFIG : OP_NEIGHBOUR, strlen(dev), dev);
	char *tail = *setting ? formatted("%s%02zx%s", tlv, strlen(setting), setting) :
				formatted("%s", tlv);
	char *request = formatted("M00000001%s00%s", head, tail);
	/* The answer repeats the question, and gives a setting's length in four digits. */
	size_t skip = strlen(STATUS_OK) + strlen(head) + strlen(tail) + (*setting ? 4 : 0);
	ssize_t len = -1;

	if (!agent->is_mute && send(agent->fd, request, strlen(request), 0) >= 0)
		len = recv(agent->fd, answer->text, sizeof(answer->text) - 1, 0);
	free(request);
	free(tail);
	free(head);

	answer->text[len < 0 ? 0 : len] = '\0';
	agent->is_mute = len < 0 || !strcmp(answer->text, STATUS_NO_ACCESS);
	if (len < (ssize_t)skip || strncmp(answer->text, STATUS_OK, strlen(STATUS_OK)))
		return NULL;
	return answer->text + skip;
}

static unsigned int pfc_mask(const struct port *port)
{
	unsigned int mask = 0;

	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		mask |= queue_setting(port, i, ROCE_A_QUEUE_PFC) << i;
	return mask;
}

static bool listens_on(const struct lldpad *agent, const struct port *port)
{
	return set_has(&agent->ifindexes, unit_exact(UNIT_NUMBER, port->ifindex).text);
}

/* On a bond it listens, but does no DCBX. */
static bool is_bond(const struct lldpad *agent, const struct port *port)
{
	struct ifbond info;
	struct ifreq request = { .ifr_data = (void *)&info };

	memcpy(request.ifr_name, port->name, IF_NAMESIZE);
	return !ioctl(agent->fd, SIOCBONDINFOQUERY, &request);
}

/* That is the first bit of its PFC. */
static bool is_willing(const char *tlvs)
{
	const char *pfc = strstr(tlvs, TLV_PFC);

	return pfc && pfc[strlen(TLV_PFC)] >= '8';
}

enum dcbx_role lldpad_role(struct lldpad *agent, const struct port *port)
{
	struct answer answer;
	const char *value;

	if (port->settings.driver_dcb || !listens_on(agent, port) || is_bond(agent, port))
		return DCBX_NONE;

	/* Unless it is told otherwise it receives, although it calls that "disabled". */
	value = ask(agent, port->name, TLV_ANY, "", &answer);
	if (value && *value)
		return strstr(value, TLV_APPLICATIONS) || is_willing(value) ? DCBX_NEGOTIATOR :
									      DCBX_OWNER;

	value = ask(agent, port->name, "", "adminStatus", &answer);
	if (value ? strcmp(value, "disabled") : agent->is_mute)
		return DCBX_OWNER;

	value = ask(agent, port->name, TLV_PFC, "enabled", &answer);
	return value && strtoul(value, NULL, 10) != pfc_mask(port) ? DCBX_AT_LINK_UP : DCBX_NONE;
}

char *lldpad_pfc_command(const struct port *port)
{
	char list[2 * ROCE_QUEUES + 1] = ",none";
	size_t len = 0;

	for (unsigned int i = 0; i < ROCE_QUEUES; i++)
		if (pfc_mask(port) & BIT(i))
			len += snprintf(list + len, sizeof(list) - len, ",%u", i);
	return formatted("lldptool -T -i %s -V PFC enabled=%s", shell_word(port->name).text,
			 list + 1);
}
