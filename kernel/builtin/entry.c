// SPDX-License-Identifier: GPL-2.0
/* The events that entry code in headers and in assembly fires out of line. */
#include <linux/kprobes.h>
#include <linux/ltt.h>

void syscall_kernel_trace_enter(unsigned long work, struct pt_regs *regs, long id)
{
	ltt_syscall_entry(regs, id);
}

void syscall_kernel_trace_exit(unsigned long work, long ret)
{
	ltt_syscall_exit(ret);
}

/* A kprobe's own breakpoint may come through these two. */
void kernel_trace_trap_entry(struct pt_regs *regs)
{
	trace_kernel_trap_entry(regs);
}
NOKPROBE_SYMBOL(kernel_trace_trap_entry);

void kernel_trace_trap_exit(struct pt_regs *regs)
{
	trace_kernel_trap_exit(regs);
}
NOKPROBE_SYMBOL(kernel_trace_trap_exit);
