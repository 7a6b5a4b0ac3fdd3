/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_PARSE_H
#define ROCE_PARSE_H

#include "lib/settings/options.h"
#include "lib/text/words.h"

/* One of the port itself, or of a congestion control. */
const struct option_spec *port_option_find(const char *word);
bool is_option_word(const char *word);
int parse_queue_list(struct words *words, uint64_t *queues, struct error *err);
int parse_options(struct words *words, struct settings *change, struct error *err);
int parse_more_options(struct words *words, struct settings *change, struct error *err);
bool parse_warning(const struct settings *change, struct error *warning);
int parse_plain_options(struct words *words, const struct option_spec *table, struct values *change,
			struct error *err);

#endif /* ROCE_PARSE_H */
