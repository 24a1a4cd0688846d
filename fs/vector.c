// SPDX-License-Identifier: GPL-2.0
/* fs_read and fs_write for readv(), writev() and their kin. */
#include <linux/fdtable.h>
#include <linux/ltt.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>

/*
 * Each of these syscalls has the descriptor as its first argument. On some
 * architectures, a debugger can change that without changing the saved copy.
 * Then the descriptor is not known, and is given as -1.
 */
static int vector_fd(const struct file *file)
{
	unsigned long args[6];

	syscall_get_arguments(current, current_pt_regs(), args);
	if (likely(!current->ptrace))
		return args[0];

	guard(rcu)();
	return files_lookup_fd_raw(current->files, args[0]) == file ? args[0] : -1;
}

void ltt_trace_fs_read(const struct file *file, size_t count, loff_t start, const loff_t *end,
		       ssize_t ret)
{
	trace_fs_read(vector_fd(file), file, count, start, end ?: &start, ret);
}

void ltt_trace_fs_write(const struct file *file, size_t count, loff_t start, const loff_t *end,
			ssize_t ret)
{
	trace_fs_write(vector_fd(file), file, count, start, end ?: &start, ret);
}
