// SPDX-License-Identifier: GPL-2.0
/* The tracepoints that <asm/interrupt.h> fires. */
#include <linux/ltt.h>
#include <asm/interrupt.h>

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
