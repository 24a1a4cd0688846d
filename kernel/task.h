/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Facts about a thread. The caller holds off RCU, as a probe does by running
 * with interrupts off. Taking the read lock here would not do: releasing it can
 * raise a softirq, whose event would nest in the one being written.
 */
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
	return __kuid_val(rcu_dereference_raw(task->real_cred)->uid);
}

#ifdef CONFIG_CGROUPS
static inline struct cgroup *ltt_task_cgroup2(struct task_struct *task)
{
	return rcu_dereference_raw(task->cgroups)->dfl_cgrp;
}

/* The id is the inode number of the cgroup's directory. */
#define ltt_task_cgroup(task)	cgroup_id(ltt_task_cgroup2(task))
#else
#define ltt_task_cgroup(task)	0
#endif

/* Its id in its own pid namespace, or 0 once it has been reaped. */
static inline pid_t ltt_task_vtid(struct task_struct *task)
{
	struct pid *pid = READ_ONCE(task->thread_pid);

	return pid ? pid->numbers[pid->level].nr : 0;
}

/* Whether it never runs in user mode. */
static inline bool ltt_task_in_kernel(struct task_struct *task)
{
	return task->flags & (PF_KTHREAD | PF_USER_WORKER);
}

#endif /* _LTT_TASK_H */
