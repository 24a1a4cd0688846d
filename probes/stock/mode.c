// SPDX-License-Identifier: GPL-2.0
/* Interrupts, page faults, and the work before a return to user mode. */
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "compat.h"

#ifdef CONFIG_X86
#include <asm/trap_pf.h>
#include <asm/trace/irq_vectors.h>
#ifdef LTT_HAVE_EXCEPTIONS_H
#include <trace/events/exceptions.h>
#else
#include <asm/trace/exceptions.h>
#endif
#endif

#include "hooks/machine.h"
#include "hooks/symbol.h"
#include "lists.h"
#include "thread.h"

/* The first in the list below. */
#define fault_hook	ltt_mode_hooks[0]

static void on_irq_entry(const unsigned long *args)
{
	trace_kernel_irq_entry(current);
}

static void on_irq_exit(const unsigned long *args)
{
	ltt_irq_exit();
}

#ifdef CONFIG_X86
/* This interrupt does not call irq_enter_rcu(). */
static void __maybe_unused on_reschedule_entry(void *unused, int vector)
{
	trace_kernel_irq_entry(current);
}

static void __maybe_unused on_reschedule_exit(void *unused, int vector)
{
	ltt_irq_exit();
}

/*
 * This comes well before handle_mm_fault(), so less of the fault counts as user
 * time. The fault ends as that function returns, or else with a signal.
 */
static void on_user_fault(void *unused, unsigned long address, struct pt_regs *regs,
			  unsigned long error_code)
{
	struct ltt_thread *thread;

	guard(preempt_notrace)();
	thread = ltt_is_vsyscall(address) ? NULL : ltt_thread_get(SITES_FAULT);
	if (!thread)
		return;
	thread->fault_address = address;
	thread->fault_generation = READ_ONCE(fault_hook.generation);
	trace_kernel_page_fault_entry(regs, address, error_code & X86_PF_WRITE);
}
#endif

/* The thread, if on_user_fault() has begun a fault that is still open. */
static struct ltt_thread *thread_in_fault(void)
{
	struct ltt_thread *thread;

	if (!IS_ENABLED(CONFIG_X86) || !READ_ONCE(fault_hook.armed))
		return NULL;
	thread = ltt_thread_find();
	return thread && thread->fault_generation == READ_ONCE(fault_hook.generation) ?
	       thread : NULL;
}

static void end_user_fault(void)
{
	struct ltt_thread *thread = thread_in_fault();

	if (thread) {
		thread->fault_generation = 0;
		trace_kernel_page_fault_exit(thread->fault_address);
	}
}

static bool began_early(const unsigned long *args)
{
	return IS_ENABLED(CONFIG_X86) && user_mode((struct pt_regs *)args[3]);
}

/* handle_mm_fault(vma, address, flags, regs). get_user_pages() passes no registers. */
static bool is_fault(const unsigned long *args)
{
	return args[3];
}

static void on_fault(const unsigned long *args)
{
	if (!began_early(args))
		trace_kernel_page_fault_entry((struct pt_regs *)args[3], args[1],
					      args[2] & FAULT_FLAG_WRITE);
}

static void after_fault(const unsigned long *args, long ret)
{
	if (!began_early(args))
		trace_kernel_page_fault_exit(args[1]);
	else if (!(ret & (__force long)VM_FAULT_RETRY))
		end_user_fault();
}

/* Task work also runs inside io_uring's syscalls, in signal delivery and at exit. */
static bool is_return_work(const unsigned long *args)
{
	static struct ltt_callers callers = {
		{ "exit_to_user_mode", "irqentry_exit", "resume_user_mode_work",
		  "do_notify_resume" }
	};

	return ltt_callers_have(&callers, args[LTT_HOOK_CALLER]);
}

static bool is_signal_work(const unsigned long *args)
{
	end_user_fault();
	return trace_kernel_user_return_entry_enabled() || trace_kernel_user_return_exit_enabled();
}

/* The kernel has cleared this flag just before it runs the work. */
static void on_task_work(const unsigned long *args)
{
	trace_kernel_user_return_entry(read_thread_flags() | _TIF_NOTIFY_RESUME);
}

static void on_signal_work(const unsigned long *args)
{
	trace_kernel_user_return_entry(read_thread_flags());
}

static void after_work(const unsigned long *args, long ret)
{
	trace_kernel_user_return_exit(current_pt_regs());
}

struct ltt_hook ltt_mode_hooks[] = {
	{ { "handle_mm_fault" }, "vm_area_struct,int,int,pt_regs", .sites = SITES_FAULT,
	  .wants = is_fault, .entry = on_fault, .leave = after_fault },
	{ { "irq_enter_rcu" }, .sites = SITES_IRQ, .entry = on_irq_entry },
	{ { "irq_exit_rcu" }, .sites = SITES_IRQ, .entry = on_irq_exit },
	{ { "task_work_run" }, .sites = SITES_RETURN,
	  .wants = is_return_work, .entry = on_task_work, .leave = after_work },
	{ { LTT_SIGNAL_FUNCTION }, "pt_regs",
	  .sites = SITES_RETURN | (IS_ENABLED(CONFIG_X86) ? SITES_FAULT : 0),
	  .wants = is_signal_work, .entry = on_signal_work, .leave = after_work },
#ifdef CONFIG_X86
	LTT_TAP(page_fault_user, on_user_fault, SITES_FAULT),
#ifdef CONFIG_SMP
	LTT_TAP(reschedule_exit, on_reschedule_exit, SITES_IRQ),
	LTT_TAP(reschedule_entry, on_reschedule_entry, SITES_IRQ),
#endif
#endif
	{ }
};
