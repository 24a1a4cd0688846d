/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracer's view of the architecture. arch.h must define
 *
 *	LTT_NR_ABIS		how many ways there are to number the syscalls
 *	LTT_FOR_EACH_ABI(op)	op(index, name) for each, the native one as 0
 *
 * and may replace any default below. If it defines ltt_cycles(), events are
 * dated inline from that counter whenever ltt_cycles_drive() says that the
 * kernel's clock source reads it too. Where a clock source may be some other
 * straight line in the counter, LTT_COUNTER_HEADER names a file that defines
 * ltt_counter_of() instead; see buffer/clock.c.
 */
#ifndef _LTT_PORT_H
#define _LTT_PORT_H

#include <linux/clocksource.h>
#include <linux/math64.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>
#include <linux/tracepoint.h>
#include <asm/syscall.h>

/* Above every ltt_syscall_slot() that has a name. */
#define LTT_SYSCALL_SLOTS	576

#include "arch.h"

/* The ABI of call @id, which @task is making. */
#ifndef ltt_syscall_abi
#define ltt_syscall_abi(task, id)					\
	(IS_ENABLED(CONFIG_COMPAT) && test_tsk_thread_flag(task, LTT_TIF_COMPAT))
#endif

/* The position of a call in its ABI's table. */
#ifndef ltt_syscall_slot
#define ltt_syscall_slot(abi, id)	(id)
#endif

/* Argument @n, from 0, of a call that is known to be of the native ABI. */
#ifndef ltt_native_argument
#define ltt_native_argument(regs, n)					\
	({								\
		unsigned long __args[6];				\
									\
		syscall_get_arguments(current, regs, __args);		\
		__args[n];						\
	})
#endif

/* The bits of an argument register that the ABI uses. */
#ifndef ltt_syscall_register_mask
#define ltt_syscall_register_mask(abi)	((abi) ? U32_MAX : ULONG_MAX)
#endif

/* The low 64 bits of (@cycles * @mult) >> LTT_CYCLES_SHIFT. */
#ifndef ltt_cycles_scale
#define LTT_CYCLES_SHIFT		32
#define ltt_cycles_scale(cycles, mult)	mul_u64_u64_shr(cycles, mult, LTT_CYCLES_SHIFT)
#endif

/* The number of the call that the current thread is in, even if that call has created it. */
#ifndef ltt_current_syscall
#define ltt_current_syscall(regs)	syscall_get_nr(current, regs)
#endif

/* False if syscall_get_nr() would give a stale number for a blocked thread. */
#ifndef ltt_regs_of_syscall
#define ltt_regs_of_syscall(regs)	true
#endif

/*
 * For user stacks beyond their first frame, arch.h defines ltt_frame_pointer(regs), and
 * ltt_regs_are_native(regs). A frame record must be the frame pointer and then the return address.
 */
#ifndef ltt_link_register
#define ltt_link_register(regs)		0UL
#endif

/* False if the last address that stack_trace_save() gave shows that it lost its way. */
#ifndef ltt_may_be_caller
#define ltt_may_be_caller(address)	true
#endif

/* A return address without its signature. */
#ifndef ltt_strip_pointer
#define ltt_strip_pointer(word)		(word)
#endif

/*
 * The arguments of a call that is under way. On some architectures,
 * syscall_get_arguments() takes the first one from a copy that was saved before
 * a debugger could change it. There, arch.h defines ltt_first_register(regs) as
 * the register that the call really uses.
 */
static __always_inline void ltt_current_arguments(struct pt_regs *regs, unsigned long *args)
{
	syscall_get_arguments(current, regs, args);
#ifdef ltt_first_register
	args[0] = ltt_first_register(regs);
#endif
}

/* The descriptor of a call that takes one first, for code that sees only the file. */
static __always_inline int ltt_first_argument(void)
{
	unsigned long args[6];

	ltt_current_arguments(current_pt_regs(), args);
	return args[0];
}

/* A number too wide for an event names no call, and neither does -1. */
static __always_inline int ltt_syscall_id(long number)
{
	return number == (int)number ? number : -1;
}

#endif /* _LTT_PORT_H */
