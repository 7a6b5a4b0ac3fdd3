/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_MULTIHOME_H
#define ROCELAB_MULTIHOME_H

#include "model/lab.h"

/* Give each host one link, by making hosts of its others. The flows then use all of them. */
int multihome_split(struct lab *lab, struct error *err);

#endif /* ROCELAB_MULTIHOME_H */
