/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's timekeeper and the cycle counter, which move only when told to. */
#ifndef _HOST_TIMEKEEPER_H
#define _HOST_TIMEKEEPER_H

/* CLOCK_MONOTONIC, in ns. */
u64 timekeeper_now(void);
/* As few cycles as make it at least @ns later. */
void timekeeper_pass(u64 ns);

/*
 * Go on from @now with a counter of @hz that reads @cycles. With any @skew but 0
 * the clock source is not the TSC, which then is that many cycles ahead of it.
 */
void timekeeper_set(u64 now, u64 hz, u64 cycles, u64 skew);
/* An update, at which NTP sets the rate to @ppm off the nominal one. */
void timekeeper_tick(int ppm);
/* The counter runs on by @cycles while the clock stands still. */
void timekeeper_suspend(u64 cycles);
void timekeeper_resume(void);

#endif /* _HOST_TIMEKEEPER_H */
