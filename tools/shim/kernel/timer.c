// SPDX-License-Identifier: GPL-2.0
/*
 * Virtual time: the timers, and the loop that runs them and the softirqs that they raise.
 *
 * Timers are in a hierarchical wheel, so an event costs the same in a fabric of any size. A time
 * is a number of digits. A timer is at the level of the highest digit in which its time differs
 * from the clock, in the slot of that digit. When the clock comes to a slot, its timers move down.
 * Those of one time keep their order.
 */

#include <linux/hrtimer.h>
#include <linux/interrupt.h>

#include "kernel/environment.h"

#define DIGIT_BITS 12
#define DIGITS BIT(DIGIT_BITS)
#define LEVELS DIV_ROUND_UP(64, DIGIT_BITS)
#define WORD_BITS 64

/* Slots are numbered through all levels. Two tiers of bits say which have timers. */
static struct hrtimer *slots[LEVELS * DIGITS];
static u64 used_slots[LEVELS * DIGITS / WORD_BITS], used_words[LEVELS];

static bool stopped;

bool shim_timers_prefetch;

/* The modules take a time of 0 for "never yet". */
u64 shim_clock_ns = NSEC_PER_SEC;

struct softirq shim_softirqs = { &shim_softirqs }, *shim_last_softirq = &shim_softirqs;

static __always_inline void insert(struct hrtimer *timer)
{
	unsigned int level = __fls((timer->fires_ns ^ shim_clock_ns) | 1) / DIGIT_BITS;
	u32 slot = level * DIGITS + (timer->fires_ns >> level * DIGIT_BITS) % DIGITS;
	struct hrtimer *first = slots[slot];

	timer->slot = slot;
	if (first) {
		timer->next = first;
		timer->prev = first->prev;
		first->prev = first->prev->next = timer;
		return;
	}
	slots[slot] = timer->next = timer->prev = timer;
	used_slots[slot / WORD_BITS] |= BIT_ULL(slot % WORD_BITS);
	used_words[level] |= BIT_ULL(slot / WORD_BITS % WORD_BITS);
}

static __always_inline void empty_slot(u32 slot)
{
	slots[slot] = NULL;
	used_slots[slot / WORD_BITS] &= ~BIT_ULL(slot % WORD_BITS);
	if (!used_slots[slot / WORD_BITS])
		used_words[slot / DIGITS] &= ~BIT_ULL(slot / WORD_BITS % WORD_BITS);
}

static __always_inline void take_out(struct hrtimer *timer)
{
	if (timer->next == timer) {
		empty_slot(timer->slot);
	} else {
		timer->prev->next = timer->next;
		timer->next->prev = timer->prev;
		if (slots[timer->slot] == timer)
			slots[timer->slot] = timer->next;
	}
	timer->next = NULL;
}

void hrtimer_cancel(struct hrtimer *timer)
{
	if (hrtimer_is_queued(timer))
		take_out(timer);
}

void shim_timer_start(struct hrtimer *timer, u64 when_ns, u64 range_ns)
{
	if (unlikely(hrtimer_is_queued(timer)))
		take_out(timer);
	timer->fires_ns = max(when_ns, shim_clock_ns);
	timer->expires_ns = when_ns + range_ns;
	insert(timer);
}

static noinline void prefetch_for(const struct hrtimer *timer)
{
	for (; timer; timer = timer->next)
		if (timer->prefetch)
			timer->prefetch(timer);
}

/* Bring the clock to the start of a slot, and its timers to lower levels. */
static void cascade(unsigned int level, struct hrtimer *timer)
{
	shim_clock_ns = timer->fires_ns >> level * DIGIT_BITS << level * DIGIT_BITS;
	empty_slot(timer->slot);
	timer->prev->next = NULL;
	if (shim_timers_prefetch && level == 1)
		prefetch_for(timer);
	for (struct hrtimer *next; timer; timer = next) {
		next = timer->next;
		insert(timer);
	}
}

/* One that is alone in the earliest slot need not move down first. */
static struct hrtimer *earliest(void)
{
	for (unsigned int level = 0; level < LEVELS;) {
		struct hrtimer *timer;
		u32 word;

		if (!used_words[level]) {
			level++;
			continue;
		}
		word = level * WORD_BITS + __ffs(used_words[level]);
		timer = slots[word * WORD_BITS + __ffs(used_slots[word])];
		if (!level || timer->next == timer)
			return timer;
		cascade(level, timer);
		level = 0;
	}
	return NULL;
}

static void run_softirqs(void)
{
	for (struct softirq *softirq; (softirq = shim_softirqs.next) != &shim_softirqs;) {
		shim_softirqs.next = softirq->next;
		if (softirq == shim_last_softirq)
			shim_last_softirq = &shim_softirqs;
		softirq->next = NULL;
		softirq->run(softirq);
	}
}

bool shim_run(uint64_t events)
{
	for (stopped = false;; events--) {
		struct hrtimer *timer;

		run_softirqs();
		if (stopped || !events)
			return !stopped;
		timer = earliest();
		if (!timer)
			return false;
		take_out(timer);
		shim_clock_ns = timer->fires_ns;
		timer->function(timer);
	}
}

void shim_stop(void)
{
	stopped = true;
}

uint64_t shim_now_ns(void)
{
	return shim_clock_ns;
}

static enum hrtimer_restart on_alarm(struct hrtimer *timer)
{
	shim_callbacks.alarm();
	return HRTIMER_NORESTART;
}

void shim_set_alarm(uint64_t due_ns)
{
	static struct hrtimer alarm = { .function = on_alarm };

	if (due_ns == SHIM_NEVER)
		hrtimer_cancel(&alarm);
	else
		shim_timer_start(&alarm, due_ns, 0);
}
