/* SPDX-License-Identifier: GPL-2.0 */
/* The changes of mode other than syscalls. Pairs nest, per thread. */

LTT_EVENT(kernel_trap_entry, LTT_SCOPE_TASK,
	"User mode was left for a fault, an interrupt or any other trap",
	TP_PROTO(struct pt_regs *regs),
	TP_ARGS(regs),
	ltt_hex(u64, ip, instruction_pointer(regs)))

LTT_EVENT(kernel_trap_exit, LTT_SCOPE_TASK,
	"User mode resumes after a trap",
	TP_PROTO(struct pt_regs *regs),
	TP_ARGS(regs),
	ltt_hex(u64, ip, instruction_pointer(regs)))

LTT_EVENT(kernel_page_fault_entry, LTT_SCOPE_TASK,
	"A page fault, in user or kernel mode, is being handled",
	TP_PROTO(struct pt_regs *regs, unsigned long address, bool write),
	TP_ARGS(regs, address, write),
	ltt_hex(u64, address, address),
	ltt_hex(u64, ip, instruction_pointer(regs)),
	ltt_int(u8, write, write),
	ltt_int(u8, user, user_mode(regs)))

LTT_EVENT(kernel_page_fault_exit, LTT_SCOPE_TASK,
	"A page fault has been handled",
	TP_PROTO(unsigned long address),
	TP_ARGS(address),
	ltt_hex(u64, address, address))

LTT_EVENT(kernel_irq_entry, LTT_SCOPE_CPU,
	"A hard interrupt began: a device's, the timer's or another CPU's",
	TP_PROTO(struct task_struct *task),
	TP_ARGS(task),
	ltt_int(u8, idle, is_idle_task(task)))

LTT_EVENT(kernel_irq_exit, LTT_SCOPE_CPU,
	"A hard interrupt ended; the softirqs that it raised come next",
	TP_PROTO(unsigned int softirqs),
	TP_ARGS(softirqs),
	ltt_hex(u16, softirqs, softirqs))

LTT_EVENT(kernel_user_return_entry, LTT_SCOPE_TASK,
	"Work before the return to user mode began: signals, task work, rescheduling",
	TP_PROTO(unsigned long work),
	TP_ARGS(work),
	ltt_hex(u32, work, work))

LTT_EVENT(kernel_user_return_exit, LTT_SCOPE_TASK,
	"Work before the return to user mode ended",
	TP_PROTO(struct pt_regs *regs),
	TP_ARGS(regs),
	ltt_hex(u64, ip, instruction_pointer(regs)))
