// SPDX-License-Identifier: GPL-2.0
/*
 * TIF_KERNEL_TRACE: set on every thread while either of the syscall
 * tracepoints has a probe, whoever it belongs to.
 *
 * A child first copies the flag along with the rest of its parent, when the
 * sweep cannot see it yet. ltt_flag_inherit() copies it again as the child
 * joins the task list, under the lock that the sweep holds. Kernel threads are
 * flagged too, since some have children that exec.
 */
#include <linux/ltt.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

/* Only the tracepoint core calls in here, under tracepoints_mutex. */
static unsigned int flag_users;

static void flag_sweep(bool set)
{
	struct task_struct *process, *thread;

	read_lock(&tasklist_lock);
	for_each_process_thread(process, thread) {
		if (set)
			set_task_syscall_work(thread, KERNEL_TRACE);
		else
			clear_task_syscall_work(thread, KERNEL_TRACE);
	}
	read_unlock(&tasklist_lock);
}

int ltt_flag_get(void)
{
	if (!flag_users++)
		flag_sweep(true);
	return 0;
}

void ltt_flag_put(void)
{
	if (!--flag_users)
		flag_sweep(false);
}
