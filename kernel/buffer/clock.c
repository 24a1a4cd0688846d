// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's NMI-safe clock costs more than all the rest of an event. So we
 * keep a copy of the timekeeper's coefficients, renewed at each of its updates
 * as the vDSO's is, and do the same sum inline. The result is within a
 * nanosecond of CLOCK_MONOTONIC, whatever NTP does.
 */
#include <linux/pvclock_gtod.h>
#include <linux/suspend.h>
#include <linux/timekeeper_internal.h>

#include "clock.h"

#ifdef ltt_cycles

struct ltt_clock ltt_clock ____cacheline_aligned = {
	.seq = SEQCNT_ZERO(ltt_clock.seq),
};

static bool clock_suspending;

/* Fails, and never waits, during an update. */
bool ltt_clock_copy(struct ltt_clock_line *line, u32 *generation)
{
	unsigned int seq = raw_seqcount_begin(&ltt_clock.seq);

	*line = ltt_clock.line;
	*generation = ltt_clock.generation;
	return !read_seqcount_retry(&ltt_clock.seq, seq);
}

static struct ltt_clock_line line_of(const struct tk_read_base *mono)
{
	u64 then = ktime_to_ns(mono->base) + (mono->xtime_nsec >> mono->shift);
	struct ltt_clock_line line = {
		.mult = (u64)mono->mult << (LTT_CLOCK_SHIFT - mono->shift),
	};

	line.offset = then - ltt_clock_time(&line, mono->cycle_last);
	return line;
}

/* Under timekeeper_lock, with interrupts off. */
static int clock_update(struct notifier_block *block, unsigned long was_set, void *data)
{
	const struct tk_read_base *mono = &((struct timekeeper *)data)->tkr_mono;
	const struct ltt_clock_line never = { .offset = BIT_ULL(63) };
	bool usable = ltt_cycles_drive(mono->clock) && mono->shift <= LTT_CLOCK_SHIFT &&
		      !READ_ONCE(clock_suspending);

	raw_write_seqcount_begin(&ltt_clock.seq);
	WRITE_ONCE(ltt_clock.generation, ltt_clock.generation + 2);
	ltt_clock.line = usable ? line_of(mono) : never;
	ltt_clock.cycles = mono->cycle_last;
	ltt_clock.max_cycles = usable ? mono->clock->max_cycles : 0;
	raw_write_seqcount_end(&ltt_clock.seq);
	return NOTIFY_OK;
}

/*
 * In a suspend the counter may run on, or start again, while the monotonic
 * clock stands still. The timekeeper makes one last update on its way down.
 */
static int clock_power(struct notifier_block *block, unsigned long action, void *unused)
{
	WRITE_ONCE(clock_suspending, action == PM_SUSPEND_PREPARE ||
				     action == PM_HIBERNATION_PREPARE ||
				     action == PM_RESTORE_PREPARE);
	return NOTIFY_OK;
}

static struct notifier_block update_notifier = { .notifier_call = clock_update };
static struct notifier_block power_notifier = { .notifier_call = clock_power };

void ltt_clock_start(void)
{
	register_pm_notifier(&power_notifier);
	pvclock_gtod_register_notifier(&update_notifier);
}

void ltt_clock_stop(void)
{
	pvclock_gtod_unregister_notifier(&update_notifier);
	unregister_pm_notifier(&power_notifier);
	clock_suspending = false;
}

#endif /* ltt_cycles */
