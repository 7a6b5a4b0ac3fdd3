/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HEALTHD_LOG_H
#define HEALTHD_LOG_H

#include "util.h"

/* One line on standard error. */
PRINTF_LIKE(1) void warn_user(const char *format, ...);

/* For what is tried at each interval: say it only when *@failing begins. */
void warn_once(bool *failing, int result, const char *who, const struct error *err);

#endif /* HEALTHD_LOG_H */
