/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_ADDRESS_H
#define ROCELAB_ADDRESS_H

#include "lib/base/util.h"

/* The addresses of a lab's hosts and ports. */

/* 198.19.0.0/16 is set aside for testing networks. */
#define FIRST_ADDRESS 0xc6130000

/* Labs that share a machine have a /22 each. */
#define ADDRESS_BLOCK 1024

/* In the lab's own namespaces, port N has the ifindex N + this. A new one has a few devices. */
#define FIRST_INDEX 100

#define ROCE_UDP_PORT 4791

#define MAC_LEN 6

struct mac {
	uint8_t bytes[MAC_LEN];
};

static inline struct mac port_mac(uint32_t port)
{
	return (struct mac){ { 0x02, 0x47, 0x91, port >> 16, port >> 8, port } };
}

#endif /* ROCELAB_ADDRESS_H */
