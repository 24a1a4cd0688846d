// SPDX-License-Identifier: GPL-2.0
/* The kernel has functions for these, but does not export them to modules. */
#include <linux/fs.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irqdesc.h>
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>

#include "compat.h"
#include "inspect.h"
#include "peek/user.h"
#include "port.h"

/*
 * In the signal code, the registers still hold a call that has returned. Of the
 * ptrace stops, those inside a call are the ones that leave a message.
 */
static bool stopped_after_syscall(struct task_struct *task)
{
	return task_is_stopped(task) || cgroup_task_frozen(task) ||
	       (task_is_traced(task) && !READ_ONCE(task->ptrace_message));
}

static bool is_off_cpu(struct task_struct *task)
{
#ifdef CONFIG_SMP
	/* Pairs with smp_store_release() in finish_task(). */
	if (smp_load_acquire(&task->on_cpu))
		return false;
#endif
	return !task_is_running(task);
}

/*
 * A module cannot hold a reference to another thread's stack. So copy from it
 * in a way that survives its being freed, and trust the copy only if the thread
 * slept throughout and has not exited.
 */
static bool copy_registers(struct task_struct *task, struct pt_regs *regs)
{
	unsigned long switches = READ_ONCE(task->nvcsw);

	if (!is_off_cpu(task) || copy_from_kernel_nofault(regs, task_pt_regs(task), sizeof(*regs)))
		return false;
	/* The copy comes before the second look. Pairs with the barriers of schedule(). */
	smp_rmb();
	return is_off_cpu(task) && READ_ONCE(task->nvcsw) == switches &&
	       !READ_ONCE(task->exit_state);
}

/* The syscall that @task is blocked in, or -1, and its first argument. */
int ltt_task_syscall(struct task_struct *task, u64 *arg0)
{
	unsigned long args[6];
	struct pt_regs regs;

	if (ltt_task_in_kernel(task) || task->exit_state || !copy_registers(task, &regs) ||
	    !ltt_regs_of_syscall(&regs) || stopped_after_syscall(task))
		return -1;
	syscall_get_arguments(task, &regs, args);
	*arg0 = args[0];
	return syscall_get_nr(task, &regs);
}

bool ltt_task_futex(struct task_struct *task, struct ltt_holder *holder)
{
	struct pt_regs regs;

	return copy_registers(task, &regs) && ltt_holder_of_futex(holder, task, &regs);
}

struct file *ltt_task_exe(struct task_struct *task)
{
	struct file *file = NULL;

	task_lock(task);
	/* A kernel thread may have borrowed a process's memory. */
	if (task->mm && !(task->flags & PF_KTHREAD)) {
		guard(rcu)();
		file = ltt_get_file_rcu(&task->mm->exe_file);
	}
	task_unlock(task);
	return file;
}

/* Only a file that was opened for writing gets VM_SHARED. Shared memory has no link. */
static bool can_change_file(const struct vm_area_struct *vma)
{
	const struct inode *inode = vma->vm_file ? file_inode(vma->vm_file) : NULL;

	return inode && vma->vm_flags & VM_SHARED && inode->i_nlink &&
	       (S_ISREG(inode->i_mode) || S_ISBLK(inode->i_mode));
}

/*
 * Finds the first mapping after @mapping->end through which a file can be changed.
 * Returns 0, and the caller must put the path; or else -ENOENT or -EBUSY.
 */
int ltt_task_next_mapping(struct task_struct *task, struct ltt_shared_map *mapping)
{
	struct mm_struct *mm = get_task_mm(task);
	struct vm_area_struct *vma;

	if (!mm)
		return -ENOENT;
	if (!ltt_lock_mappings(mm)) {
		mmput(mm);
		return -EBUSY;
	}
	for (vma = find_vma(mm, mapping->end); vma && !can_change_file(vma); cond_resched())
		vma = find_vma(mm, vma->vm_end);
	if (vma) {
		*mapping = (struct ltt_shared_map){
			vma->vm_start, vma->vm_end, vma->vm_flags & VM_WRITE,
			*file_user_path(vma->vm_file)
		};
		path_get(&mapping->path);
	}
	mmap_read_unlock(mm);
	mmput(mm);
	return vma ? 0 : -ENOENT;
}

/* The names of @irq's handlers, separated by commas; false if it has none. */
bool ltt_irq_name(unsigned int irq, char name[LTT_IRQ_NAME_SIZE])
{
	struct irqaction *action;
	struct irq_data *data;
	struct irq_desc *desc;
	int length = 0;

	guard(rcu)();
	data = irq_get_irq_data(irq);
	if (!data)
		return false;

	desc = irq_data_to_desc(data);
	raw_spin_lock_irq(&desc->lock);
	for (action = desc->action; action; action = action->next)
		length += scnprintf(name + length, LTT_IRQ_NAME_SIZE - length,
				    "%s%s", length ? "," : "", action->name ?: "");
	raw_spin_unlock_irq(&desc->lock);
	return length;
}
