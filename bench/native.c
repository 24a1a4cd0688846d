// SPDX-License-Identifier: GPL-2.0
#include "native.h"

static struct clocksource source = { .max_cycles = BIT(40) };

u64 read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* The vDSO's clock does the same work as the kernel's: a seqcount, the counter and a product. */
u64 ktime_get_mono_fast_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

void update_clock(int mode)
{
	struct tk_read_base *mono = &host_timekeeper.tkr_mono;

	source.vdso_clock_mode = mode;
	mono->base = ktime_get_mono_fast_ns();
	mono->cycle_last = rdtsc_ordered();
	host_notify(host_on_update, 0);
}

void calibrate(void)
{
	struct tk_read_base *mono = &host_timekeeper.tkr_mono;
	u64 time = ktime_get_mono_fast_ns(), cycles = rdtsc_ordered();

	nanosleep(&(struct timespec){ .tv_nsec = NSEC_PER_SEC / 10 }, NULL);
	mono->clock = &source;
	mono->shift = 24;
	time = ktime_get_mono_fast_ns() - time;
	mono->mult = (time << mono->shift) / (rdtsc_ordered() - cycles);
}

static int compare(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

void sort_figures(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare);
}
