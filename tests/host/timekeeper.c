// SPDX-License-Identifier: GPL-2.0
#include "timekeeper.h"

static struct tk_read_base *const mono = &host_timekeeper.tkr_mono;
static struct clocksource source;
static u64 counter, tsc_skew, nominal_mult;

/* Since mono->base, and shifted left by mono->shift. */
static u128 elapsed(void)
{
	return (u128)(counter - mono->cycle_last) * mono->mult + mono->xtime_nsec;
}

u64 timekeeper_now(void)
{
	return mono->base + (elapsed() >> mono->shift);
}

u64 ktime_get_mono_fast_ns(void)
{
	host_step();
	return timekeeper_now();
}

u64 rdtsc_ordered(void)
{
	host_step();
	return counter + tsc_skew;
}

void timekeeper_pass(u64 ns)
{
	u128 goal = ((elapsed() >> mono->shift) + ns) << mono->shift;

	if (ns)
		counter += (goal - elapsed() + mono->mult - 1) / mono->mult;
}

void timekeeper_set(u64 now, u64 hz, u64 cycles, u64 skew)
{
	u32 shift = 32;

	while ((nominal_mult = (NSEC_PER_SEC << shift) / hz) >> 24)
		shift--;
	source.vdso_clock_mode = skew ? VDSO_CLOCKMODE_NONE : VDSO_CLOCKMODE_TSC;
	source.max_cycles = INT64_MAX / nominal_mult;
	counter = cycles;
	tsc_skew = skew;
	*mono = (struct tk_read_base){ &source, cycles, 0, nominal_mult, shift, now };
	host_notify(host_on_update, 0);
}

/* As in the kernel, the base holds whole seconds. */
void timekeeper_tick(int ppm)
{
	u128 second = (u128)NSEC_PER_SEC << mono->shift, time = elapsed();

	mono->base += time / second * NSEC_PER_SEC;
	mono->xtime_nsec = time % second;
	mono->cycle_last = counter;
	mono->mult = nominal_mult * (1000000 + ppm) / 1000000;
	host_notify(host_on_update, 0);
}

void timekeeper_suspend(u64 cycles)
{
	host_notify(host_on_power, PM_SUSPEND_PREPARE);
	timekeeper_tick(0);
	counter += cycles;
	mono->cycle_last += cycles;
}

void timekeeper_resume(void)
{
	host_notify(host_on_power, PM_POST_SUSPEND);
}
