// SPDX-License-Identifier: GPL-2.0
/*
 * The syscall pair, and the end of each call.
 *
 * The kernel's sys_enter comes after ptrace and seccomp, and not at all for a
 * call that they deny. Its sys_exit comes before ptrace. For the few threads
 * concerned, hooks fire the pair where a patched kernel would.
 */
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <trace/events/sched.h>
#include <trace/events/syscalls.h>
#include <asm/syscall.h>

#include "call.h"
#include "hooks/machine.h"
#include "lists.h"

#ifdef TRACE_EVENT_SYSCALL
/* sys_enter and sys_exit run with preemption on, and under another kind of RCU than ours. */
#define hold_off_preemption()	guard(preempt_notrace)()
#define fire(site, ...)		trace_##site(__VA_ARGS__)
#else
/* They have done all that a tracepoint does before it calls its probes. */
#define hold_off_preemption()	do { } while (0)
#define fire(site, ...)		__DO_TRACE_CALL(site, PARAMS(__VA_ARGS__))
#endif

static __always_inline bool may_be_pending(void)
{
	hold_off_preemption();
	return ltt_thread_may_be_pending();
}

/* The tracer left before the stop that was to bring the exit event. */
static void write_off_exit(struct ltt_thread *thread)
{
	if (unlikely(thread->pending & LTT_OWES_EXIT)) {
		thread->pending &= ~LTT_OWES_EXIT;
		ltt_miss(SITES_PAIR);
	}
}

/* These two take the taps' own arguments, so that the taps need not move any. */
static noinline __noclone void enter_pending(void *unused, struct pt_regs *regs, long id)
{
	struct ltt_thread *thread;

	guard(preempt_notrace)();
	thread = ltt_thread_find();
	if (thread)
		write_off_exit(thread);
	if (!thread || !(thread->pending & LTT_ENTERED))
		trace_kernel_arch_syscall_entry(regs, id);
}

static void on_sys_enter(void *unused, struct pt_regs *regs, long id)
{
	if (unlikely(may_be_pending()))
		enter_pending(unused, regs, id);
	else
		fire(kernel_arch_syscall_entry, regs, id);
}

static noinline __noclone void exit_pending(void *unused, struct pt_regs *regs, long ret)
{
	struct ltt_thread *thread;
	bool will_stop;

	guard(preempt_notrace)();
	thread = ltt_thread_find();
	if (thread) {
		if (thread->call.type)
			ltt_call_finish(&thread->call, ret);
		write_off_exit(thread);
		will_stop = thread->pending & LTT_STOPPED && current->ptrace &&
			    test_syscall_work(SYSCALL_TRACE);
		thread->pending = will_stop ? LTT_OWES_EXIT : 0;
		if (will_stop)
			return;
	}
	trace_kernel_arch_syscall_exit(ret);
}

static void on_sys_exit(void *unused, struct pt_regs *regs, long ret)
{
	if (unlikely(may_be_pending()))
		exit_pending(unused, regs, ret);
	else
		fire(kernel_arch_syscall_exit, ret);
}

static void enter_early(u8 reason)
{
	struct ltt_thread *thread = ltt_thread_get(SITES_PAIR);
	struct pt_regs *regs = current_pt_regs();

	if (!thread)
		return;
	write_off_exit(thread);
	if (!(thread->pending & LTT_ENTERED))
		trace_kernel_arch_syscall_entry(regs, syscall_get_nr(current, regs));
	thread->pending |= LTT_ENTERED | reason;
}

static void on_seccomp(const unsigned long *args)
{
	if (!ltt_is_vsyscall(instruction_pointer(current_pt_regs())))
		enter_early(0);
}

static bool on_ptrace_stop(const unsigned long *args)
{
	const int code = args[0];
	struct ltt_thread *thread;

	/* The stop of a fork, an exec or the like has its number above the signal. */
	if (code >> 8)
		return false;
	if (args[1] == PTRACE_EVENTMSG_SYSCALL_ENTRY) {
		enter_early(LTT_STOPPED);
		return false;
	}
	thread = ltt_thread_find();
	if (!thread || !(thread->pending & LTT_OWES_EXIT))
		return false;
	thread->pending &= ~LTT_OWES_EXIT;
	return true;
}

static void after_ptrace_stop(const unsigned long *args, long ret)
{
	trace_kernel_arch_syscall_exit(syscall_get_return_value(current, current_pt_regs()));
}

/* The last step of a new thread before it leaves for user mode, if it has any memory there. */
static void __maybe_unused on_birth(const unsigned long *args)
{
	if (current->mm && !(current->flags & (PF_KTHREAD | PF_USER_WORKER)))
		trace_kernel_arch_syscall_exit(0);
}

static void on_death(void *unused, LTT_EXIT_PROTO)
{
	struct ltt_thread *thread;

	guard(preempt_notrace)();
	thread = ltt_thread_find();
	if (thread) {
		ltt_call_drop(&thread->call);
		ltt_thread_remove(thread);
	}
}

struct ltt_hook ltt_syscall_hooks[] = {
	LTT_TAP(sched_process_exit, on_death, SITES_THREAD, .flags = LTT_HOOK_BASE),
	LTT_TAP(sys_exit, on_sys_exit, SITES_THREAD, .flags = LTT_HOOK_BASE),
	LTT_TAP(sys_enter, on_sys_enter, SITES_PAIR, .flags = LTT_HOOK_BASE),
	{ { "__secure_computing", "__seccomp_permit_syscall" }, .sites = SITES_PAIR,
	  .flags = LTT_HOOK_OPTIONAL, .entry = on_seccomp },
	{ { "ptrace_notify" }, "int,int", .sites = SITES_PAIR, .flags = LTT_HOOK_OPTIONAL,
	  .wants = on_ptrace_stop, .leave = after_ptrace_stop },
#if !LTT_BIRTH_FIRES_EXIT
	{ { "calculate_sigpending" }, .via = "schedule_tail", .sites = SITES_PAIR,
	  .entry = on_birth },
#endif
	{ }
};
