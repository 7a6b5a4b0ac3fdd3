/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_CNP_H
#define ROCE_CNP_H

#include "lib/encap.h"

unsigned int roce_cnp_len(const struct roce_datagram *cnp);
void roce_cnp_build(const struct roce_datagram *cnp, u32 qpn, u8 *frame);
void roce_empty_write_build(const struct roce_datagram *dgram, u32 qpn, u32 psn, u8 *frame);

#endif /* ROCE_CNP_H */
