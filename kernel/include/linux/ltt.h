/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ltt, as the rest of the kernel sees it: tracepoints, and wrappers for those
 * whose arguments take work to prepare. Without CONFIG_LTT all of it is empty.
 */
#ifndef _LINUX_LTT_H
#define _LINUX_LTT_H

#include <linux/instrumentation.h>
#include <linux/interrupt.h>
#include <linux/limits.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <trace/events/ltt.h>
#include <uapi/linux/ltt.h>

struct __kernel_sockaddr_storage;
struct io_kiocb;
struct linux_binprm;
struct path;

/* Stands for the number of an io_uring direct descriptor, which has none. */
#define LTT_FD_DIRECT	INT_MAX

#define LTT_ARGV_MAX	(64U << 10)

/* The arguments of an exec, or as many as fit in LTT_ARGV_MAX. */
struct ltt_argv {
	char *strings;		/* each with its NUL */
	u32 size;
	u32 argc;
	bool whole;
};

/* Prepare an event's arguments and fire it, if it is enabled. Task context. */
#define ltt_trace(event, ...)						\
	do {								\
		if (trace_##event##_enabled())				\
			ltt_trace_##event(__VA_ARGS__);			\
	} while (0)

void ltt_trace_fs_fd_install(int fd, const struct file *file);
void ltt_trace_fs_chdir(const struct path *path, int ret);
void ltt_trace_fs_chmod(const struct path *path, umode_t mode, int ret);
void ltt_trace_fs_chown(const struct path *path, uid_t owner, gid_t group, int ret);
void ltt_trace_fs_truncate(const struct path *path, loff_t length, int ret);
void ltt_trace_mm_mmap(int fd, const struct file *file, unsigned long length,
		       unsigned long prot, unsigned long flags,
		       unsigned long pgoff, unsigned long ret);
void ltt_trace_net_accept(int fd, struct file *file, const struct file *listener);
void ltt_trace_net_bind(int fd, const struct file *file,
			const struct __kernel_sockaddr_storage *address,
			int length, int ret);
void ltt_trace_net_connect(int fd, const struct file *file,
			   const struct __kernel_sockaddr_storage *address,
			   int length, int ret);
void ltt_trace_uring(struct io_kiocb *req, int ret);
void ltt_argv_copy(struct ltt_argv *args, struct linux_binprm *bprm);

#define ltt_uring_done(req, ret)					\
	do {								\
		if (trace_fs_uring_read_enabled() ||			\
		    trace_fs_uring_write_enabled())			\
			ltt_trace_uring(req, ret);			\
	} while (0)

/* A reference for an event that has to wait until @file has been given away. */
#define ltt_hold(event, file)	(trace_##event##_enabled() ? get_file(file) : NULL)

/* A close that succeeds has been traced already, when the descriptor went. */
#define ltt_close_failed(fd, ret)					\
	do {								\
		if (trace_fs_close_enabled() && (ret))			\
			trace_fs_close(fd, ret);			\
	} while (0)

#define ltt_irq_exit()							\
	do {								\
		if (trace_kernel_irq_exit_enabled())			\
			trace_kernel_irq_exit(local_softirq_pending());	\
	} while (0)

#ifdef CONFIG_LTT_TRACEPOINTS

/* With tasklist_lock held for writing, and @child on the task list. */
static inline void ltt_flag_inherit(struct task_struct *child)
{
	if (test_syscall_work(KERNEL_TRACE))
		set_task_syscall_work(child, KERNEL_TRACE);
	else
		clear_task_syscall_work(child, KERNEL_TRACE);
}

/*
 * The syscall pair, less a tracepoint's two tests. The caller has seen the flag,
 * which stands for the static key, and a thread in a syscall has an online CPU.
 * However the pair is fired, interrupts must be on.
 */
static __always_inline void ltt_syscall_entry(struct pt_regs *regs, long id)
{
	__DO_TRACE(kernel_arch_syscall_entry, TP_ARGS(regs, id), true, 0);
}

static __always_inline void ltt_syscall_exit(long ret)
{
	__DO_TRACE(kernel_arch_syscall_exit, TP_ARGS(ret), true, 0);
}

/* For a function that the compiler would inline, were it not for one of those. */
#define __ltt_inline __always_inline

static __always_inline void ltt_trap_entry(struct pt_regs *regs)
{
	instrumentation_begin();
	trace_kernel_trap_entry(regs);
	instrumentation_end();
}

static __always_inline void ltt_trap_exit(struct pt_regs *regs)
{
	instrumentation_begin();
	trace_kernel_trap_exit(regs);
	instrumentation_end();
}

/* For an architecture whose new threads do not leave through its syscall exit. */
static __always_inline void ltt_fork_return(void)
{
	instrumentation_begin();
	trace_kernel_arch_syscall_exit(0);
	instrumentation_end();
}

static __always_inline void ltt_page_fault_end(const unsigned long *address)
{
	trace_kernel_page_fault_exit(*address);
}

/* The pair for a handler with many ways out: the exit comes as the scope ends. */
#define ltt_scoped_page_fault(regs, address, write)			\
	const unsigned long __ltt_fault __cleanup(ltt_page_fault_end) =	\
		(trace_kernel_page_fault_entry(regs, address, write), address)

/* The arguments are gone by the time that the result is known. */
static inline void ltt_exec_begin(struct ltt_argv *args, struct linux_binprm *bprm)
{
	if (trace_fs_exec_enabled())
		ltt_argv_copy(args, bprm);
}

static inline void ltt_exec_end(int dirfd, const struct filename *name,
				struct ltt_argv *args, int ret)
{
	trace_fs_exec(dirfd, name, args, ret);
	if (unlikely(args->strings))
		kvfree(args->strings);
}

#else

#define ltt_flag_inherit(child)			do { } while (0)
#define ltt_syscall_entry(regs, id)		do { } while (0)
#define ltt_syscall_exit(ret)			do { } while (0)
#define __ltt_inline
#define ltt_trap_entry(regs)			do { } while (0)
#define ltt_trap_exit(regs)			do { } while (0)
#define ltt_fork_return()			do { } while (0)
#define ltt_scoped_page_fault(regs, ...)	do { } while (0)
#define ltt_exec_begin(args, bprm)		((void)sizeof(args))
#define ltt_exec_end(dirfd, name, args, ret)	do { } while (0)

#endif /* CONFIG_LTT_TRACEPOINTS */

#endif /* _LINUX_LTT_H */
