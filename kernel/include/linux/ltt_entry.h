/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ltt's tracepoints, for entry code that is inline in a header. Such a header
 * cannot include <linux/ltt.h>, which would define tracepoints in the files that
 * create their own. It tests the static key here, and fires the event out of line.
 */
#ifndef _LINUX_LTT_ENTRY_H
#define _LINUX_LTT_ENTRY_H

#include <linux/instrumentation.h>
#include <linux/tracepoint-defs.h>

struct pt_regs;

DECLARE_TRACEPOINT(kernel_arch_syscall_entry);
DECLARE_TRACEPOINT(kernel_arch_syscall_exit);
DECLARE_TRACEPOINT(kernel_trap_entry);
DECLARE_TRACEPOINT(kernel_trap_exit);

/* @work is unused. It comes first so that the others are where a probe takes them. */
void syscall_kernel_trace_enter(unsigned long work, struct pt_regs *regs, long id);
void syscall_kernel_trace_exit(unsigned long work, long ret);

void kernel_trace_trap_entry(struct pt_regs *regs);
void kernel_trace_trap_exit(struct pt_regs *regs);

#ifdef CONFIG_LTT_TRACEPOINTS

#define ltt_entry_enabled(event)		tracepoint_enabled(event)

/* True if a thread that has some syscall work has none but ltt's. */
#define syscall_work_is_kernel_trace(work)	(!((work) & ~SYSCALL_WORK_KERNEL_TRACE))

static __always_inline void ltt_trap_entry(struct pt_regs *regs)
{
	instrumentation_begin();
	if (ltt_entry_enabled(kernel_trap_entry))
		kernel_trace_trap_entry(regs);
	instrumentation_end();
}

static __always_inline void ltt_trap_exit(struct pt_regs *regs)
{
	instrumentation_begin();
	if (ltt_entry_enabled(kernel_trap_exit))
		kernel_trace_trap_exit(regs);
	instrumentation_end();
}

#else

#define ltt_entry_enabled(event)		false
#define syscall_work_is_kernel_trace(work)	false
#define ltt_trap_entry(regs)			do { } while (0)
#define ltt_trap_exit(regs)			do { } while (0)

#endif /* CONFIG_LTT_TRACEPOINTS */

#endif /* _LINUX_LTT_ENTRY_H */
