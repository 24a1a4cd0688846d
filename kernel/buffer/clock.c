// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's NMI-safe clock costs more than all the rest of an event. So we
 * keep a copy of the timekeeper's coefficients, renewed at each of its updates
 * as the vDSO's is, and do the same sum inline. The result is within a
 * nanosecond of CLOCK_MONOTONIC, whatever NTP does. A hypervisor's clock is
 * rounded to its own unit first, and we may differ by that much more.
 */
#include <linux/pvclock_gtod.h>
#include <linux/suspend.h>
#include <linux/timekeeper_internal.h>

#include "clock.h"

#ifdef ltt_cycles

/* The clock source reads @units when ltt_cycles() reads @cycles. */
struct ltt_counter {
	u64 cycles, units;
	u64 slope;		/* units in a cycle, times 2^LTT_CYCLES_SHIFT */
	const u32 *version;	/* as in struct ltt_clock_line */
	u32 seen;
};

#ifdef LTT_COUNTER_HEADER
#include LTT_COUNTER_HEADER
#else
static bool ltt_counter_of(struct ltt_counter *counter, const struct tk_read_base *mono)
{
	counter->cycles = mono->cycle_last;
	counter->units = mono->cycle_last;
	counter->slope = BIT_ULL(LTT_CYCLES_SHIFT);
	return ltt_cycles_drive(mono->clock);
}
#endif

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

/* In nanoseconds, the time from the clock source's reading @from to its reading @to. */
static s64 ns_between(const struct tk_read_base *mono, u64 from, u64 to)
{
	const s64 units = to - from;
	const s64 ns = mul_u64_u32_shr(abs(units), mono->mult, mono->shift);

	return units < 0 ? -ns : ns;
}

/* Join two lines: from cycles to the clock source, and from that to nanoseconds. */
static bool line_of(struct ltt_clock_line *line, const struct tk_read_base *mono)
{
	const u64 then = ktime_to_ns(mono->base) + (mono->xtime_nsec >> mono->shift);
	struct ltt_counter counter = { };

	if (!ltt_counter_of(&counter, mono) || mono->shift > 32 ||
	    mul_u64_u32_shr(counter.slope, mono->mult, 32) >> 32 >> mono->shift)
		return false;
	*line = (struct ltt_clock_line){
		.mult = mul_u64_u32_shr(counter.slope, mono->mult, mono->shift),
		.version = counter.version,
		.seen = counter.seen,
	};
	line->offset = then + ns_between(mono, mono->cycle_last, counter.units) -
		       ltt_clock_time(line, counter.cycles);
	return true;
}

/* Under timekeeper_lock, with interrupts off. */
static int clock_update(struct notifier_block *block, unsigned long was_set, void *data)
{
	const struct tk_read_base *mono = &((struct timekeeper *)data)->tkr_mono;
	struct ltt_clock_line line = LTT_CLOCK_NO_LINE;
	const bool usable = !READ_ONCE(clock_suspending) && line_of(&line, mono);
	const u64 cycles = usable ? ltt_cycles() : 0;

	raw_write_seqcount_begin(&ltt_clock.seq);
	WRITE_ONCE(ltt_clock.generation, ltt_clock.generation + 2);
	ltt_clock.line = line;
	ltt_clock.cycles = cycles;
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
