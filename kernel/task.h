/* SPDX-License-Identifier: GPL-2.0 */
/* Facts about a thread, safe to ask for in any context unless noted. */
#ifndef _LTT_TASK_H
#define _LTT_TASK_H

#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/pid.h>
#include <linux/sched.h>

/* EXIT_DEAD, as task_state_index() numbers it. */
#define LTT_TASK_DEAD		5

#define LTT_IRQ_NAME_SIZE	64

static inline u32 ltt_task_uid(struct task_struct *task)
{
	guard(rcu)();
	return __kuid_val(__task_cred(task)->uid);
}

/* Its cgroup2 id, which is the inode number of the directory. */
static inline u64 ltt_task_cgroup(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	guard(rcu)();
	return cgroup_id(task_dfl_cgroup(task));
#else
	return 0;
#endif
}

/* Its id in its own pid namespace, or 0 once it has been reaped. */
static inline pid_t ltt_task_vtid(struct task_struct *task)
{
	struct pid *pid;

	guard(rcu)();
	pid = READ_ONCE(task->thread_pid);
	return pid ? pid->numbers[pid->level].nr : 0;
}

/* Whether it never runs in user mode. */
static inline bool ltt_task_in_kernel(struct task_struct *task)
{
	return task->flags & (PF_KTHREAD | PF_USER_WORKER);
}

/* These may sleep. */
int ltt_task_syscall(struct task_struct *task);
struct file *ltt_task_exe(struct task_struct *task);
bool ltt_irq_name(unsigned int irq, char name[LTT_IRQ_NAME_SIZE]);

#endif /* _LTT_TASK_H */
