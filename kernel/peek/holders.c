// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/futex.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <trace/events/lock.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#include "compat.h"
#include "holders.h"
#include "port.h"
#include "task.h"
#include "user.h"

#ifdef LTT_HAVE_FILELOCK_H
#include <linux/filelock.h>
#endif

/* In glibc, a pthread_mutex_t begins with the futex, a count, and the holder's id. */
#define MUTEX_CONTENDED		2
#define MUTEX_OWNER_OFFSET	8

/* The low bits of a kernel lock's owner are flags. */
#define OWNER_FLAGS		7UL
#define OWNER_IS_READER		1UL

#define FILE_LOCK_QUEUE_MAX	64

static bool open_remote(struct ltt_user_window *window, struct task_struct *task,
			unsigned long address)
{
	struct mm_struct *mm = get_task_mm(task);

	if (mm && mmap_read_trylock(mm)) {
		if (ltt_get_remote_page(mm, address & PAGE_MASK, &window->page) != 1)
			window->page = NULL;
		mmap_read_unlock(mm);
	}
	if (mm)
		mmput(mm);
	if (!window->page)
		return false;
	window->start = address & PAGE_MASK;
	window->bytes = kmap_local_page(window->page);
	return true;
}

/* The word at @offset from @futex, or 0 if it cannot be read. */
static u32 read_word(struct task_struct *task, unsigned long futex, unsigned int offset)
{
	const unsigned long address = untagged_addr(futex) + offset;
	struct ltt_user_window window = { };
	const u32 *word = NULL;
	u32 value;

	if (!IS_ALIGNED(address, sizeof(*word)))
		return 0;
	/*
	 * Without fast GUP, as on 32-bit Arm, ltt_user_at() finds no page. But the kernel
	 * has just read the futex, so a copy from the same page is unlikely to fault.
	 */
	if (!LTT_FAST_GUP && task == current) {
		if (offset_in_page(address) < offset ||
		    copy_from_user_nofault(&value, (void __user *)address, sizeof(value)))
			return 0;
		return value;
	}
	if (task == current || open_remote(&window, task, address))
		word = ltt_user_at(&window, address);
	value = word ? READ_ONCE(*word) : 0;
	ltt_user_close(&window);
	return value;
}

static bool is_futex_call(struct task_struct *task, struct pt_regs *regs)
{
	const int id = syscall_get_nr(task, regs);

#ifdef __NR_futex_time64
	if (id == __NR_futex_time64)
		return ltt_regs_of_syscall(regs);
#endif
	return id == __NR_futex && !ltt_syscall_abi(task, id) && ltt_regs_of_syscall(regs);
}

/* Whatever the word held, nothing but the id of a living thread gets into the trace. */
static bool name_holder(struct ltt_holder *holder, struct task_struct *waiter, pid_t vtid,
			bool private)
{
	struct pid_namespace *namespace;
	struct task_struct *task;

	guard(rcu)();
	namespace = task_active_pid_ns(waiter);
	task = namespace ? pid_task(find_pid_ns(vtid, namespace), PIDTYPE_PID) : NULL;
	if (!task || task->flags & PF_KTHREAD || (private && task->mm != waiter->mm))
		return false;
	holder->id = task->pid;
	return holder->kind != LTT_FUTEX_JOIN ||
	       (task->mm == waiter->mm && (unsigned long)task->clear_child_tid == holder->address);
}

static noinline bool read_futex(struct ltt_holder *holder, struct task_struct *task,
				struct pt_regs *regs)
{
	unsigned long args[6];
	u32 command, value;

	syscall_get_arguments(task, regs, args);
	command = args[1] & FUTEX_CMD_MASK;
	value = args[2];
	*holder = (struct ltt_holder){ args[0], .kind = LTT_FUTEX_MUTEX, .timed = args[3] };

	if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2) {
		holder->kind = LTT_FUTEX_PI;
		value = read_word(task, args[0], 0) & FUTEX_TID_MASK;
	} else if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) {
		return false;
	} else if (value == MUTEX_CONTENDED) {
		value = read_word(task, args[0], MUTEX_OWNER_OFFSET);
	} else if (value & FUTEX_WAITERS) {
		/* A robust mutex. */
		value &= FUTEX_TID_MASK;
	} else {
		holder->kind = LTT_FUTEX_JOIN;
	}
	return value && value < PID_MAX_LIMIT &&
	       name_holder(holder, task, value, args[1] & FUTEX_PRIVATE_FLAG);
}

bool ltt_holder_of_futex(struct ltt_holder *holder, struct task_struct *task, struct pt_regs *regs)
{
	return is_futex_call(task, regs) && read_futex(holder, task, regs);
}

bool ltt_holder_at_switch(struct ltt_holder *holder, bool preempt, unsigned int state)
{
	return !preempt && state & TASK_INTERRUPTIBLE && !ltt_task_in_kernel(current) &&
	       ltt_holder_of_futex(holder, current, current_pt_regs()) && !task_is_running(current);
}

/*
 * A request waits behind a lock, or behind another request. The lock that guards these links
 * is private to fs/locks.c. A blocker is unlinked before it is freed, so what was read is good
 * if the first link is still there afterwards.
 */
bool ltt_holder_of_file(struct ltt_holder *holder, struct file_lock *request, int ret)
{
#ifdef CONFIG_FILE_LOCKING
	typeof(ltt_lock_core(request)) first, at, next;
	int depth = 0;

	if (ret != FILE_LOCK_DEFERRED)
		return false;
	first = READ_ONCE(ltt_lock_blocker(ltt_lock_core(request)));
	for (at = first; at && depth < FILE_LOCK_QUEUE_MAX; at = next, depth++) {
		if (copy_from_kernel_nofault(&holder->id, &ltt_lock_pid(at), sizeof(holder->id)) ||
		    copy_from_kernel_nofault(&next, &ltt_lock_blocker(at), sizeof(void *)))
			return false;
	}
	holder->queued = depth > 1;
	/* The reads above come before the second look. Pairs with the unlock in fs/locks.c. */
	smp_rmb();
	return first && !at && holder->id > 0 &&
	       READ_ONCE(ltt_lock_blocker(ltt_lock_core(request))) == first;
#else
	return false;
#endif
}

/* As the kernel's optimistic spinning does, this relies on RCU to keep the owner. */
bool ltt_holder_of_lock(struct ltt_holder *holder, void *lock, unsigned int flags)
{
#ifndef CONFIG_PREEMPT_RT
	unsigned long owner;

	if (flags != LCB_F_MUTEX && flags != LCB_F_READ && flags != LCB_F_WRITE)
		return false;
	guard(irqsave)();
	if (flags == LCB_F_MUTEX) {
		owner = atomic_long_read(&((struct mutex *)lock)->owner);
	} else {
		owner = atomic_long_read(&((struct rw_semaphore *)lock)->owner);
		if (owner & OWNER_IS_READER)
			return false;
	}
	holder->address = (unsigned long)lock;
	owner &= ~OWNER_FLAGS;
	/* One task may take a lock for another, and exit. */
	return owner && !copy_from_kernel_nofault(&holder->id, &((struct task_struct *)owner)->pid,
						  sizeof(holder->id));
#else
	return false;
#endif
}

bool ltt_task_is_throttled(struct task_struct *task)
{
#if defined(LTT_HAVE_TASK_THROTTLED)
	return task->throttled && task_is_running(task);
#elif defined(CONFIG_CFS_BANDWIDTH)
	/* The task stays in its group's queue, and that group leaves the queue above. */
	for (const struct sched_entity *group = task->se.parent; group; group = group->parent)
		if (!group->on_rq)
			return task->se.on_rq && task_is_running(task);
	return false;
#else
	return false;
#endif
}
