// SPDX-License-Identifier: GPL-2.0
/* What the state dump needs from symbols that a module cannot reach. */
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irqdesc.h>
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "port.h"
#include "task.h"

/*
 * In the signal code, the registers still hold a call that has returned. Of the
 * ptrace stops, those inside a call are the ones that leave a message.
 */
static bool stopped_after_syscall(struct task_struct *task)
{
	return task_is_stopped(task) || cgroup_task_frozen(task) ||
	       (task_is_traced(task) && !READ_ONCE(task->ptrace_message));
}

static bool entered_by_syscall(struct task_struct *task)
{
	bool syscall;

	if (!try_get_task_stack(task))
		return false;
	syscall = ltt_regs_of_syscall(task_pt_regs(task));
	put_task_stack(task);
	return syscall;
}

/* The syscall that @task is blocked in, or -1, and its first argument. */
int ltt_task_syscall(struct task_struct *task, u64 *arg0)
{
	struct syscall_info info;

	if (ltt_task_in_kernel(task) || task->exit_state ||
	    task_current_syscall(task, &info) || !entered_by_syscall(task) ||
	    stopped_after_syscall(task))
		return -1;
	*arg0 = info.data.args[0];
	return info.data.nr;
}
EXPORT_SYMBOL_GPL(ltt_task_syscall);

struct file *ltt_task_exe(struct task_struct *task)
{
	return get_task_exe_file(task);
}
EXPORT_SYMBOL_GPL(ltt_task_exe);

/* The names of @irq's handlers, separated by commas; false if it has none. */
bool ltt_irq_name(unsigned int irq, char name[LTT_IRQ_NAME_SIZE])
{
	struct irqaction *action;
	struct irq_desc *desc;
	int length = 0;

	guard(rcu)();
	desc = irq_to_desc(irq);
	if (!desc)
		return false;

	raw_spin_lock_irq(&desc->lock);
	for (action = desc->action; action; action = action->next)
		length += scnprintf(name + length, LTT_IRQ_NAME_SIZE - length,
				    "%s%s", length ? "," : "", action->name ?: "");
	raw_spin_unlock_irq(&desc->lock);
	return length;
}
EXPORT_SYMBOL_GPL(ltt_irq_name);
