// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's NMI-safe clock costs more than all the rest of an event. So we
 * keep a copy of the timekeeper's coefficients, renewed at each of its updates
 * as the vDSO's is, and do the same sum inline. The result is CLOCK_MONOTONIC
 * to the nanosecond, whatever NTP does.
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

/* Under timekeeper_lock, with interrupts off. */
static int clock_update(struct notifier_block *block, unsigned long was_set, void *data)
{
	const struct tk_read_base *mono = &((struct timekeeper *)data)->tkr_mono;
	bool usable = ltt_cycles_drive(mono->clock) && !READ_ONCE(clock_suspending);

	raw_write_seqcount_begin(&ltt_clock.seq);
	ltt_clock.shift = mono->shift;
	ltt_clock.mult = mono->mult;
	ltt_clock.cycles = mono->cycle_last;
	ltt_clock.ns = ktime_to_ns(mono->base);
	ltt_clock.shifted_ns = mono->xtime_nsec;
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
}

#endif /* ltt_cycles */
