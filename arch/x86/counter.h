/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock sources that are straight lines in the TSC. A hypervisor publishes
 * its line in a page, with a version that changes whenever the line does. The
 * vDSO modes say that the kernel trusts that page on every CPU.
 */
#ifndef _LTT_COUNTER_H
#define _LTT_COUNTER_H

#include <asm/pvclock.h>
#include <clocksource/hyperv_timer.h>

/* Far from where ltt_cycles() wraps. */
#define LTT_TSC_MAX	BIT_ULL(63 - LTT_TSC_SHIFT)

/* kvm-clock and Xen: system_time + ((tsc - tsc_timestamp) * 2^tsc_shift * mul >> 32). */
static inline bool ltt_counter_of_pvclock(struct ltt_counter *counter)
{
	const struct pvclock_vsyscall_time_info *page = pvclock_get_pvti_cpu0_va();
	const struct pvclock_vcpu_time_info *info;
	int shift;

	if (!page)
		return false;
	info = &page->pvti;
	counter->version = (const void *)info + offsetof(typeof(*info), version);
	counter->seen = READ_ONCE(*counter->version);
	/* The version comes before the line. Pairs with the hypervisor's barrier. */
	virt_rmb();
	shift = LTT_CYCLES_SHIFT - LTT_TSC_SHIFT - 32 + info->tsc_shift;
	if (counter->seen & 1 || !(info->flags & PVCLOCK_TSC_STABLE_BIT) || shift < 0 ||
	    shift > 32 ||
	    info->tsc_timestamp >= LTT_TSC_MAX)
		return false;
	counter->cycles = info->tsc_timestamp << LTT_TSC_SHIFT;
	counter->units = info->system_time;
	counter->slope = (u64)info->tsc_to_system_mul << shift;
	return true;
}

/* Hyper-V: tsc_offset + (tsc * tsc_scale >> 64). Version 0 says that the page is not valid. */
static inline bool ltt_counter_of_hyperv(struct ltt_counter *counter)
{
	const struct ms_hyperv_tsc_page *page = hv_get_tsc_page();

	if (!page)
		return false;
	counter->version = (const void *)page + offsetof(typeof(*page), tsc_sequence);
	counter->seen = READ_ONCE(*counter->version);
	/* The version comes before the line. Pairs with the hypervisor's barrier. */
	virt_rmb();
	counter->cycles = 0;
	counter->units = page->tsc_offset;
	counter->slope = page->tsc_scale >> LTT_TSC_SHIFT;
	return counter->seen;
}

static inline bool ltt_counter_of(struct ltt_counter *counter, const struct tk_read_base *mono)
{
	if (rdtsc_ordered() >= LTT_TSC_MAX)
		return false;
	switch (mono->clock->vdso_clock_mode) {
	case VDSO_CLOCKMODE_TSC:
		counter->cycles = mono->cycle_last << LTT_TSC_SHIFT;
		counter->units = mono->cycle_last;
		counter->slope = BIT_ULL(LTT_CYCLES_SHIFT - LTT_TSC_SHIFT);
		return true;
	case VDSO_CLOCKMODE_PVCLOCK:
		return ltt_counter_of_pvclock(counter);
	case VDSO_CLOCKMODE_HVCLOCK:
		return ltt_counter_of_hyperv(counter);
	default:
		return false;
	}
}

#endif /* _LTT_COUNTER_H */
