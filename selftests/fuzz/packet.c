// SPDX-License-Identifier: GPL-2.0
/* The packet parser: it stays in bounds, and agrees with its shortcut and with itself. */

#include "fuzz.h"
#include "lib/parse.h"

static bool same(const struct roce_packet *a, const struct roce_packet *b)
{
	return a->op == b->op && a->version == b->version && a->tos == b->tos &&
	       a->tag_count == b->tag_count && a->qpn == b->qpn && a->psn == b->psn &&
	       a->sfc.op == b->sfc.op && a->sfc.pause_ns == b->sfc.pause_ns &&
	       a->protocol == b->protocol && a->tunnel.inner_version == b->tunnel.inner_version &&
	       a->tunnel.vni == b->tunnel.vni && a->udp_len == b->udp_len &&
	       a->ip_payload_len == b->ip_payload_len;
}

/* One byte says where the linear part ends and whether there was a tag; the EtherType follows. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct roce_packet whole, head;
	const u8 *payload = data + 3;
	u32 len = size - 3, tag;
	u16 ethertype;

	if (size < 3)
		return 0;
	tag = data[0] & 1 ? 0x81000005 : 0;
	ethertype = get_unaligned_be16(data + 1);

	roce_parse(&whole, tag, ethertype, payload, len);
	assert(whole.sfc.prio < ROCE_QUEUES);
	if (whole.op >= ROCE_OP_REQUEST)
		assert(whole.ip_offset + whole.bth_offset + ROCE_BTH_LEN <= len);
	if (whole.version)
		assert(whole.ip_offset + (whole.version == 4 ? 20U : 40U) <= len);

	if (roce_parse(&head, tag, ethertype, payload, min(len, data[0])))
		assert(same(&head, &whole));

	if (ethertype == ETH_P_IP && roce_is_simple_ipv4(payload, len))
		assert(whole.op != ROCE_OP_NONE && whole.tos == payload[1]);
	else if (ethertype == ETH_P_IP && whole.op != ROCE_OP_NONE)
		assert(payload[0] != 0x45 || whole.op == ROCE_OP_SFC ||
		       whole.op == ROCE_OP_FEEDBACK || roce_is_tunnelled(&whole));
	return 0;
}
