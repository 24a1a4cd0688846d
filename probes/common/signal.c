// SPDX-License-Identifier: GPL-2.0
/* Signals, and the faults and shortages for which the kernel sends them. */
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <trace/events/oom.h>
#include <trace/events/signal.h>

#include "probe.h"

static const struct ltt_label results[] = {
	{ TRACE_SIGNAL_DELIVERED, "queued" },
	{ TRACE_SIGNAL_IGNORED, "ignored" },
	{ TRACE_SIGNAL_ALREADY_PENDING, "already_pending" },
	{ TRACE_SIGNAL_OVERFLOW_FAIL, "overflow" },
	{ TRACE_SIGNAL_LOSE_INFO, "queued_without_info" },
	{ }
};

static int signal_code(const struct kernel_siginfo *info)
{
	if (info == SEND_SIG_NOINFO)
		return SI_USER;
	return info == SEND_SIG_PRIV ? SI_KERNEL : info->si_code;
}

LTT_PROBE(signal_generate, signal_generate, LTT_SCOPE_EITHER(task),
	"A signal was sent, by sender_tid or (0) by an interrupt",
	TP_PROTO(int sig, struct kernel_siginfo *info, struct task_struct *task,
		 int group, int result),
	TP_ARGS(sig, info, task, group, result),
	ltt_int(u8, sig, sig),
	ltt_int(s32, code, signal_code(info)),
	ltt_int(s32, tid, task->pid),
	ltt_int(s32, pid, task->tgid),
	ltt_int(u8, group, group),
	ltt_int(s32, sender_tid, in_task() ? current->pid : 0),
	ltt_int(s32, sender_pid, in_task() ? current->tgid : 0),
	ltt_enum(u8, results, result, result))

LTT_PROBE(signal_deliver, signal_deliver, LTT_SCOPE_TASK,
	"The thread took a signal; handler is 0 for the default action",
	TP_PROTO(int sig, struct kernel_siginfo *info, struct k_sigaction *action),
	TP_ARGS(sig, info, action),
	ltt_int(u8, sig, sig),
	ltt_int(s32, code, signal_code(info)),
	ltt_hex(u64, handler, (__force unsigned long)action->sa.sa_handler))

/* SI_KERNEL is for a fault that has no address, such as x86's general protection. */
static bool is_fault(int sig, const struct kernel_siginfo *info, const struct task_struct *task)
{
	return (sig == SIGSEGV || sig == SIGBUS || sig == SIGILL || sig == SIGFPE) &&
	       task == current && signal_code(info) > 0 && signal_code(info) < SI_KERNEL;
}

LTT_PROBE(signal_fault, signal_generate, (is_fault(sig, info, task) && LTT_SCOPE_TASK),
	"The signal that was just sent is for a fault at this address",
	TP_PROTO(int sig, struct kernel_siginfo *info, struct task_struct *task,
		 int group, int result),
	TP_ARGS(sig, info, task, group, result),
	ltt_int(u8, sig, sig),
	ltt_hex(u64, address, (__force unsigned long)info->si_addr),
	ltt_hex(u64, ip, instruction_pointer(current_pt_regs())))

LTT_PROBE(oom_victim, mark_victim, LTT_VICTIM_SCOPE,
	"The OOM killer chose a thread to die: it has just killed it, or found it dying",
	TP_PROTO(LTT_VICTIM_PROTO),
	TP_ARGS(LTT_VICTIM_ARGS),
	ltt_int(s32, tid, LTT_VICTIM_TID))

struct ltt_event *const ltt_signal_events[] = {
	&ltt_event_signal_generate,
	&ltt_event_signal_fault,
	&ltt_event_oom_victim,
	&ltt_event_signal_deliver,
	NULL
};
