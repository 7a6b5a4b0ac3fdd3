// SPDX-License-Identifier: GPL-2.0
/*
 * Ingress accounting, which decides when a port pauses its neighbour.
 *
 * Every egress port of the switch charges and uncharges these accounts, on any
 * CPU. Below xoff that takes one atomic operation. The lock is for the rest:
 * the headroom, and the start and end of a pause.
 */

#include "account.h"

/* A lossy account is bounded by its egress queues; this only prevents overflow. */
#define LOSSY_BYTES	0x80000000U

static bool reaches(u64 level, const struct roce_bound *bound)
{
	return roce_charge_bytes(level) >= bound->bytes ||
	       roce_charge_memory(level) >= bound->memory;
}

static bool exceeds(u64 level, const struct roce_bound *bound)
{
	return roce_charge_bytes(level) > bound->bytes || roce_charge_memory(level) > bound->memory;
}

static void set_bound(struct roce_bound *bound, u32 bytes, u32 memory)
{
	WRITE_ONCE(bound->bytes, bytes);
	WRITE_ONCE(bound->memory, memory);
}

static void set_pausing(struct roce_ledger *ledger, unsigned int prio, bool on)
{
	WRITE_ONCE(ledger->accounts[prio].pausing, on);
	WRITE_ONCE(ledger->pausing, (ledger->pausing & ~BIT(prio)) | on << prio);
}

static void start_pause(struct roce_ledger *ledger, unsigned int prio)
{
	if (ledger->accounts[prio].pausing)
		return;

	set_pausing(ledger, prio, true);
	ledger->accounts[prio].xoff_events++;
	/*
	 * Another CPU may be taking out the last packet. Either it sees the
	 * pause and ends it, or end_pause(), which always follows, sees its level.
	 */
	smp_mb();
}

static void end_pause(struct roce_ledger *ledger, unsigned int prio)
{
	struct roce_account *account = &ledger->accounts[prio];

	if (!account->lossless || !exceeds(atomic64_read(&account->level), &account->xon))
		set_pausing(ledger, prio, false);
}

void roce_ledger_init(struct roce_ledger *ledger)
{
	unsigned int prio;

	memset(ledger, 0, sizeof(*ledger));
	spin_lock_init(&ledger->lock);
	for (prio = 0; prio < ROCE_QUEUES; prio++)
		roce_ledger_set(ledger, prio, false, 0, 0, 0);
}

void roce_ledger_set(struct roce_ledger *ledger, unsigned int prio, bool lossless, u32 xon_bytes,
		     u32 xoff_bytes, u32 headroom_bytes)
{
	struct roce_account *account = &ledger->accounts[prio];
	u32 memory;

	if (!lossless) {
		xoff_bytes = LOSSY_BYTES;
		headroom_bytes = 0;
	}
	memory = roce_memory_for(xoff_bytes);

	spin_lock_bh(&ledger->lock);
	/* Raising xoff over a level that is being paused for ends that pause. */
	if (xoff_bytes > account->xoff.bytes &&
	    !reaches(atomic64_read(&account->level), &(struct roce_bound){ xoff_bytes, memory }))
		set_pausing(ledger, prio, false);

	WRITE_ONCE(account->lossless, lossless);
	set_bound(&account->xon, xon_bytes, memory / 2);
	set_bound(&account->xoff, xoff_bytes, memory);
	set_bound(&account->full, xoff_bytes + headroom_bytes,
		  memory + roce_memory_for(headroom_bytes));

	if (lossless && reaches(atomic64_read(&account->level), &account->xoff))
		start_pause(ledger, prio);
	/* An uncharge that still used the old xon must be seen by end_pause(). */
	smp_mb();
	end_pause(ledger, prio);
	spin_unlock_bh(&ledger->lock);
}

bool roce_ledger_is_empty(const struct roce_ledger *ledger)
{
	unsigned int prio;

	for (prio = 0; prio < ROCE_QUEUES; prio++)
		if (atomic64_read(&ledger->accounts[prio].level))
			return false;
	return true;
}

/**
 * roce_ledger_overdrawn - decide on a charge that took an account to xoff or beyond
 * @ledger: the ingress port's
 * @prio: the account
 * @charge: what was added; it is taken off again unless it is admitted
 * @changed: set to whether a pause began or ended
 *
 * A packet that does not fit starts a pause too. Otherwise a headroom smaller
 * than one frame would drop for ever and never pause.
 *
 * Return: whether the packet may be queued, or why not.
 */
enum roce_admission roce_ledger_overdrawn(struct roce_ledger *ledger, unsigned int prio,
					  u64 charge, bool *changed)
{
	struct roce_account *account = &ledger->accounts[prio];
	enum roce_admission verdict = ROCE_ADMITTED;
	bool was_pausing;
	u64 level;
	u32 bytes;

	spin_lock(&ledger->lock);
	was_pausing = account->pausing;
	level = atomic64_read(&account->level);
	bytes = roce_charge_bytes(level);

	if (account->lossless && reaches(level, &account->xoff))
		start_pause(ledger, prio);

	if (account->lossless && bytes > account->full.bytes) {
		verdict = ROCE_NO_HEADROOM;
		account->headroom_drops++;
	} else if (exceeds(level, &account->full)) {
		verdict = ROCE_NO_MEMORY;
	} else if (bytes > account->xoff.bytes + account->headroom_peak_bytes) {
		account->headroom_peak_bytes = bytes - account->xoff.bytes;
	}

	if (verdict != ROCE_ADMITTED)
		atomic64_sub_return(charge, &account->level);
	end_pause(ledger, prio);
	*changed = account->pausing != was_pausing;
	spin_unlock(&ledger->lock);
	return verdict;
}

/* End the pause if the account has drained to xon. Return whether it did end. */
bool roce_ledger_settle(struct roce_ledger *ledger, unsigned int prio)
{
	bool was_pausing, ended;

	spin_lock(&ledger->lock);
	was_pausing = ledger->accounts[prio].pausing;
	end_pause(ledger, prio);
	ended = was_pausing && !ledger->accounts[prio].pausing;
	spin_unlock(&ledger->lock);
	return ended;
}
