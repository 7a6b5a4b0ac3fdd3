// SPDX-License-Identifier: GPL-2.0
/* Memory that cannot fail. */

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/slab.h>

/* Events go all over a fabric's memory, and would spend up to a third of their time on page walks. */
static void use_huge_pages(size_t bytes)
{
	static size_t allocated_bytes;
	static char *advised;
	char *end = sbrk(0);

	allocated_bytes += bytes;
	if (end == advised || allocated_bytes < SZ_1M)
		return;
	mallopt(M_TOP_PAD, SZ_32M);
	if (advised && end > advised)
		madvise(advised - (uintptr_t)advised % getpagesize(), end - advised, MADV_HUGEPAGE);
	advised = end;
}

static void *or_exit(void *memory)
{
	if (memory)
		return memory;
	fputs("the simulator is out of memory\n", stderr);
	exit(EXIT_FAILURE);
}

void *shim_zalloc(size_t bytes)
{
	use_huge_pages(bytes);
	return or_exit(calloc(1, bytes));
}

/* What is added is zeros. */
void *shim_realloc(void *old, size_t old_bytes, size_t bytes)
{
	void *memory = or_exit(realloc(old, bytes));

	memset(memory + old_bytes, 0, bytes - old_bytes);
	return memory;
}
