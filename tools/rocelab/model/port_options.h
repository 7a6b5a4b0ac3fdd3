/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_PORT_OPTIONS_H
#define ROCELAB_PORT_OPTIONS_H

#include "model/lab_options.h"

/* Port and switch options, as far as they have been read. */
struct fabric_options {
	struct settings port;
	struct values sw;
};

void fabric_options_init(struct fabric_options *options);
bool is_fabric_option(const char *key);
int fabric_options_set(struct fabric_options *options, const char *key, const char *value,
		       struct error *err);
int fabric_options_override(struct lab *lab, struct overrides *overrides, struct error *err);

/*
 * port_profiles.c. Options apply in the order of these calls, which come after the last link.
 * @origin must last until options_make_profiles().
 */
void options_apply_to_port(struct lab *lab, const struct settings *settings, uint32_t port,
			   const char *origin, unsigned int line);
void options_apply_to_switch(struct lab *lab, const struct values *settings, uint32_t node);
void options_apply(struct lab *lab, const struct fabric_options *options, const char *origin,
		   unsigned int line);
/* For PCIe, NVLink and the inside of a switch; and for a NIC, which marks nothing. */
void options_make_credit_link(struct lab *lab, uint32_t index);
void options_make_nic_port(struct lab *lab, uint32_t port);
/* After this, more links can be added, and be given options in the same way. */
void options_make_profiles(struct lab *lab);

#endif /* ROCELAB_PORT_OPTIONS_H */
