/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCE_FUZZ_H
#define ROCE_FUZZ_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif /* ROCE_FUZZ_H */
