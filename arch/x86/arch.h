/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer knows of x86-64. See port.h. */
#ifndef _LTT_ARCH_H
#define _LTT_ARCH_H

#include <asm/msr.h>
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

/* Ordered, so that an event is not dated before what it reports. */
#define ltt_cycles()			rdtsc_ordered()
#define ltt_cycles_drive(clock)		((clock)->vdso_clock_mode == VDSO_CLOCKMODE_TSC)

#endif /* _LTT_ARCH_H */
