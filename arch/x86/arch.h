/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer knows of x86-64: its syscall ABIs and its cycle counter. */
#ifndef _LTT_ARCH_H
#define _LTT_ARCH_H

#include <linux/clocksource.h>
#include <linux/sched.h>
#include <asm/msr.h>
#include <asm/unistd.h>

/* ABI 0 is the native one. */
enum { LTT_ABI_X86_64, LTT_ABI_I386, LTT_ABI_X32, LTT_NR_ABIS };

#define LTT_FOR_EACH_ABI(op)	op(0) op(1) op(2)

/* Above every ltt_syscall_slot() that has a name. */
#define LTT_SYSCALL_SLOTS	576

/* Per call, not per task: a 64-bit process may use int 0x80. */
static __always_inline unsigned int ltt_syscall_abi(struct task_struct *task, int id)
{
	if (IS_ENABLED(CONFIG_IA32_EMULATION) &&
	    task->thread_info.status & TS_COMPAT)
		return LTT_ABI_I386;
	if (IS_ENABLED(CONFIG_X86_X32_ABI) && id >= __X32_SYSCALL_BIT)
		return LTT_ABI_X32;
	return LTT_ABI_X86_64;
}

/* The position of a call in its ABI's table. */
static __always_inline unsigned int ltt_syscall_slot(unsigned int abi, int id)
{
	return abi == LTT_ABI_X32 ? id - __X32_SYSCALL_BIT : id;
}

static __always_inline unsigned long ltt_syscall_register_mask(unsigned int abi)
{
	return abi == LTT_ABI_I386 ? U32_MAX : ULONG_MAX;
}

/* Whether ltt_cycles() reads the counter behind @clock. */
static inline bool ltt_cycles_drive(const struct clocksource *clock)
{
	return clock->vdso_clock_mode == VDSO_CLOCKMODE_TSC;
}

/* Ordered, so that an event is not dated before what it reports. */
static __always_inline u64 ltt_cycles(void)
{
	return rdtsc_ordered();
}

#endif /* _LTT_ARCH_H */
