/* SPDX-License-Identifier: GPL-2.0 */
/* CLOCK_MONOTONIC, read inline where the architecture has a counter for it. */
#ifndef _LTT_CLOCK_H
#define _LTT_CLOCK_H

#include <linux/ktime.h>
#include <linux/seqlock.h>

#include "port.h"

/*
 * The timekeeper's line from cycles to nanoseconds, which holds until its next
 * update. Each stream has a copy, so that an event need not go through a seqcount.
 */
struct ltt_clock_line {
	u64 mult;
	u64 offset;
	/* A hypervisor may change the line too. It then changes *version from @seen. */
	const u32 *version;
	u32 seen;
};

/* Ask after reading the counter. */
static __always_inline bool ltt_clock_line_holds(const struct ltt_clock_line *line)
{
	const u32 *version = READ_ONCE(line->version);

	return !version || READ_ONCE(*version) == line->seen;
}

/* It gives times that are far from any real one. */
#define LTT_CLOCK_NO_LINE	((struct ltt_clock_line){ .offset = BIT_ULL(63) })

#ifdef ltt_cycles

struct ltt_clock {
	u32 generation;		/* of the line; always even */
	seqcount_t seq;
	struct ltt_clock_line line;
	u64 cycles;		/* at the last update */
	u64 max_cycles;		/* since then; 0 if the line is not to be used */
};

extern struct ltt_clock ltt_clock;

#define ltt_clock_usable()	READ_ONCE(ltt_clock.max_cycles)
#define ltt_clock_is_shared()	READ_ONCE(ltt_clock.line.version)
#define ltt_clock_generation()	READ_ONCE(ltt_clock.generation)
#define ltt_clock_sample()	ltt_cycles()

/* Not checked: far from any real time, if the counter cannot be trusted. */
static __always_inline u64 ltt_clock_time(const struct ltt_clock_line *line, u64 sample)
{
	return ltt_cycles_scale(sample, line->mult) + line->offset;
}

/* Safe in any context. May step back a little across an update. */
static __always_inline u64 ltt_clock_now(void)
{
	unsigned int seq = raw_seqcount_begin(&ltt_clock.seq);
	u64 cycles, now;

	if (likely(ltt_clock_usable())) {
		cycles = ltt_cycles();
		now = ltt_clock_time(&ltt_clock.line, cycles);
		if (likely(cycles - ltt_clock.cycles < ltt_clock.max_cycles &&
			   ltt_clock_line_holds(&ltt_clock.line) &&
			   !read_seqcount_retry(&ltt_clock.seq, seq)))
			return now;
	}
	return ktime_get_mono_fast_ns();
}

bool ltt_clock_copy(struct ltt_clock_line *line, u32 *generation);

/* The clock may be read only between these. */
void ltt_clock_start(void);
void ltt_clock_stop(void);

#else

#define ltt_clock_usable()		true
#define ltt_clock_is_shared()		false
#define ltt_clock_generation()		0
#define ltt_clock_sample()		ktime_get_mono_fast_ns()
#define ltt_clock_time(line, sample)	(sample)
#define ltt_clock_now()			ktime_get_mono_fast_ns()

static inline bool ltt_clock_copy(struct ltt_clock_line *line, u32 *generation)
{
	return false;
}

static inline void ltt_clock_start(void) { }
static inline void ltt_clock_stop(void) { }

#endif /* ltt_cycles */

#endif /* _LTT_CLOCK_H */
