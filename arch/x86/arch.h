/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer knows of x86-64. See port.h. */
#ifndef _LTT_ARCH_H
#define _LTT_ARCH_H

#include <asm/alternative.h>
#include <asm/cpufeatures.h>
#include <asm/msr.h>
#include <asm/tsc.h>
#include <asm/unistd.h>

enum { LTT_ABI_X86_64, LTT_ABI_I386, LTT_ABI_X32, LTT_NR_ABIS };

#define LTT_FOR_EACH_ABI(op)	PARAMS(op(0, "x86_64") op(1, "i386") op(2, "x32"))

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

#define ltt_syscall_abi			ltt_syscall_abi
#define ltt_syscall_slot(abi, id)	((id) - ((abi) == LTT_ABI_X32 ? __X32_SYSCALL_BIT : 0))
#define ltt_syscall_register_mask(abi)	((abi) == LTT_ABI_I386 ? U32_MAX : ULONG_MAX)

/* syscall_get_arguments() would test the ABI again, and load all six. */
static __always_inline unsigned long ltt_native_argument(const struct pt_regs *regs, int n)
{
	return n == 0 ? regs->di : n == 1 ? regs->si : n == 2 ? regs->dx :
	       n == 3 ? regs->r10 : n == 4 ? regs->r8 : regs->r9;
}

#define ltt_native_argument		ltt_native_argument

#define ltt_frame_pointer(regs)		((regs)->bp)
#define ltt_regs_are_native(regs)	user_64bit_mode(regs)

/*
 * Eight times the TSC. One of these cycles is shorter than a nanosecond, so
 * the time is simply the upper half of a product.
 */
#define LTT_TSC_SHIFT			3
#define LTT_CYCLES_SHIFT		64

#ifndef ltt_cycles
/* As rdtsc_ordered(), so that an event is not dated before what it reports. */
static __always_inline u64 ltt_cycles(void)
{
	u64 low, high;

	asm volatile(ALTERNATIVE_2("rdtsc", "lfence; rdtsc", X86_FEATURE_LFENCE_RDTSC,
				   "rdtscp", X86_FEATURE_RDTSCP)
		     "shlq %2, %1; leaq (%1, %0, %c3), %0"
		     : "=a" (low), "=d" (high)
		     : "J" (32 + LTT_TSC_SHIFT), "i" (1 << LTT_TSC_SHIFT) : "ecx", "cc");
	return low;
}

#define ltt_cycles			ltt_cycles
#endif

/*
 * A 128-bit product in C makes GCC realign the kernel's stack in every probe,
 * which also takes a register for the frame pointer.
 */
#define ltt_cycles_scale(cycles, mult)					\
	({								\
		u64 __low = (cycles), __high;				\
									\
		asm("mulq %2" : "+a" (__low), "=d" (__high) : "rm" ((u64)(mult)) : "cc"); \
		__high;							\
	})

#define LTT_COUNTER_HEADER		"counter.h"

#endif /* _LTT_ARCH_H */
