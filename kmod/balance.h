/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_BALANCE_H
#define ROCE_BALANCE_H

#include "port.h"

void roce_balance(const struct roce_port *port, struct sk_buff *skb);

#endif /* ROCE_BALANCE_H */
