// SPDX-License-Identifier: GPL-2.0
/*
 * The packet engine's frames. The ICRC of a payload of zeros follows from that of the
 * headers by one multiplication, so a frame costs the same at any size.
 */

#include <string.h>
#include <zlib.h>

#include "kmod/lib/icrc.h"
#include "run/rc/frame.h"

#define BTH_BYTES 12

/* CRC-32 keeps the lowest power of x in the highest bit, and its register inverted. */
#define CRC_ONE 0x80000000
#define CRC_POLYNOMIAL 0xedb88320

static const uint8_t zeros[9216];

static uint16_t ip_checksum(const uint8_t *ip)
{
	uint32_t sum = 0;

	for (int i = 0; i < UDP_AT - IP_AT; i += 2)
		sum += ip[i] << 8 | ip[i + 1];
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

/* Modulo the polynomial. Before zlib 1.2.12, crc32_combine() squares matrices at each call. */
static uint32_t crc_multiply(uint32_t a, uint32_t b)
{
	uint32_t product = 0;

#pragma GCC unroll 32
	for (int i = 0; i < 32; i++, b <<= 1) {
		product ^= b & CRC_ONE ? a : 0;
		a = (a >> 1) ^ (a & 1 ? CRC_POLYNOMIAL : 0);
	}
	return product;
}

static uint32_t icrc_up_to_bth(const uint8_t *head)
{
	uint8_t masked[ROCE_ICRC_MAX_HEADERS];

	return crc32(0, masked, roce_icrc_headers(masked, head + IP_AT) - BTH_BYTES);
}

void template_init(struct template *template, const struct route_header *header,
		   uint32_t extension_bytes, uint32_t payload_bytes)
{
	uint32_t padding = -payload_bytes % 4, padded = payload_bytes + padding;
	uint32_t udp_bytes =
		sizeof(template->head) - UDP_AT + extension_bytes + padded + ROCE_ICRC_LEN;
	uint8_t *head = template->head, *ip = head + IP_AT, *udp = head + UDP_AT,
		*bth = head + BTH_AT;

	*template =
		(struct template){ .extension_bytes = extension_bytes, .payload_bytes = padded };
	memcpy(head, header->dst_mac.bytes, MAC_LEN);
	memcpy(head + MAC_LEN, header->src_mac.bytes, MAC_LEN);
	put_be(head + 2 * MAC_LEN, 2, 0x0800);

	/* Version, DSCP and length; "don't fragment"; time to live and UDP. */
	put_be(ip, 4, 0x45000000 | header->dscp << 18 | (UDP_AT - IP_AT + udp_bytes));
	put_be(ip + 6, 4, 0x40004011);
	put_be(ip + 12, 8, (uint64_t)header->src << 32 | header->dst);
	put_be(ip + 10, 2, ip_checksum(ip));

	put_be(udp, 6, (uint64_t)header->sport << 32 | (uint32_t)ROCE_UDP_PORT << 16 | udp_bytes);
	put_be(bth + 1, 3, padding << 20 | 0xffff);
	put_be(bth + 5, 3, header->qpn);

	template->skips_icrc = header->skips_icrc;
	if (template->skips_icrc)
		return;
	template->crc = icrc_up_to_bth(head);
	template->zeros_factor = ~crc32(~CRC_ONE, zeros, padded);
}

void template_set_sport(struct template *template, uint16_t sport)
{
	put_be(template->head + UDP_AT, 2, sport);
	if (!template->skips_icrc)
		template->crc = icrc_up_to_bth(template->head);
}

static uint32_t icrc_of(const struct template *template, uint8_t *bth)
{
	uint32_t crc;

	bth[ROCE_ICRC_BTH_MASKED] = 0xff;
	crc = crc32(template->crc, bth, BTH_BYTES + template->extension_bytes);
	bth[ROCE_ICRC_BTH_MASKED] = 0;
	return template->payload_bytes ? ~crc_multiply(~crc, template->zeros_factor) : crc;
}

void frame_build(struct frame *frame, const struct template *template, enum opcode opcode,
		 uint32_t psn, bool wants_ack, const void *extension)
{
	size_t head_bytes = sizeof(template->head) + template->extension_bytes;
	uint8_t *bth = frame->head + BTH_AT;

	memcpy(frame->head, template->head, sizeof(template->head));
	if (template->extension_bytes)
		memcpy(frame->head + sizeof(template->head), extension, template->extension_bytes);
	bth[0] = opcode;
	bth[8] = wants_ack ? ACK_REQUEST : 0;
	put_be(bth + 9, 3, psn);
	put_be(frame->icrc, ROCE_ICRC_LEN,
	       template->skips_icrc ? 0 : __builtin_bswap32(icrc_of(template, bth)));

	frame->parts[0] = (struct iovec){ frame->head, head_bytes };
	frame->parts[1] = (struct iovec){ (void *)zeros, template->payload_bytes };
	frame->parts[2] = (struct iovec){ frame->icrc, ROCE_ICRC_LEN };
}
