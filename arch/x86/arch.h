/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer knows of x86-64. See port.h. */
#ifndef _LTT_ARCH_H
#define _LTT_ARCH_H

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

/* Ordered, so that an event is not dated before what it reports. */
#define ltt_cycles()			rdtsc_ordered()
#define ltt_cycles_drive(clock)		((clock)->vdso_clock_mode == VDSO_CLOCKMODE_TSC)

/*
 * A 128-bit product in C makes GCC realign the kernel's stack in every probe,
 * which also takes a register for the frame pointer. @shift is a constant below 64.
 */
#define ltt_cycles_scale(cycles, mult, shift)				\
	({								\
		u64 __low = (cycles), __high;				\
									\
		asm("mulq %2; shrdq %3, %1, %0"				\
		    : "+a" (__low), "=d" (__high)			\
		    : "rm" ((u64)(mult)), "J" (shift) : "cc");		\
		__low;							\
	})

#endif /* _LTT_ARCH_H */
