/* SPDX-License-Identifier: GPL-2.0 */
/* CLOCK_MONOTONIC, read inline where the architecture has a counter for it. */
#ifndef _LTT_CLOCK_H
#define _LTT_CLOCK_H

#include <linux/ktime.h>
#include <linux/seqlock.h>

#include "port.h"

#ifdef ltt_cycles

/* The timekeeper's own line from cycles to nanoseconds. */
struct ltt_clock {
	seqcount_t seq;
	u32 shift;
	u64 mult;
	u64 cycles;		/* at the last update */
	u64 ns;			/* then, in whole nanoseconds ... */
	u64 shifted_ns;		/* ... plus this >> shift */
	u64 max_cycles;		/* since then; 0 if the line is not to be used */
};

extern struct ltt_clock ltt_clock;

/* Fails, and never waits, during an update or on another clock source. */
static __always_inline bool ltt_clock_try(u64 *now)
{
	unsigned int seq = raw_seqcount_begin(&ltt_clock.seq);
	u64 cycles = ltt_cycles() - ltt_clock.cycles;

	if (unlikely(cycles >= ltt_clock.max_cycles))
		return false;
	*now = ltt_clock.ns +
	       ((cycles * ltt_clock.mult + ltt_clock.shifted_ns) >> ltt_clock.shift);
	return !read_seqcount_retry(&ltt_clock.seq, seq);
}

/* Safe in any context. May step back a little across an update. */
static __always_inline u64 ltt_clock_now(void)
{
	u64 now;

	return ltt_clock_try(&now) ? now : ktime_get_mono_fast_ns();
}

/* The clock may be read only between these. */
void ltt_clock_start(void);
void ltt_clock_stop(void);

#else

#define ltt_clock_now()		ktime_get_mono_fast_ns()

static __always_inline bool ltt_clock_try(u64 *now)
{
	*now = ltt_clock_now();
	return true;
}

static inline void ltt_clock_start(void) { }
static inline void ltt_clock_stop(void) { }

#endif /* ltt_cycles */

#endif /* _LTT_CLOCK_H */
