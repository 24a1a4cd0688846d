// SPDX-License-Identifier: GPL-2.0
/* The tracepoints that the entry assembly fires. */
#include <linux/linkage.h>
#include <linux/ltt.h>
#include <asm/syscall.h>

asmlinkage void kernel_trace_syscall_entry(struct pt_regs *regs);
asmlinkage void kernel_trace_fork_return(void);

asmlinkage void kernel_trace_syscall_entry(struct pt_regs *regs)
{
	trace_kernel_arch_syscall_entry(regs, syscall_get_nr(current, regs));
}

asmlinkage void kernel_trace_fork_return(void)
{
	ltt_fork_return();
}
