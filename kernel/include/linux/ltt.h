/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ltt, as the rest of the kernel sees it: tracepoints, and wrappers for those
 * whose arguments take work to prepare. Without CONFIG_LTT all of it is empty.
 */
#ifndef _LINUX_LTT_H
#define _LINUX_LTT_H

#include <linux/hash.h>
#include <linux/instrumentation.h>
#include <linux/interrupt.h>
#include <linux/limits.h>
#include <linux/ltt_entry.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <trace/events/ltt.h>
#include <uapi/linux/ltt.h>

struct __kernel_sockaddr_storage;
struct filename;
struct io_kiocb;
struct linux_binprm;
struct mount;
struct msghdr;
struct path;
struct qstr;
struct sk_buff;
struct sock;
struct tracepoint;

/* Stands for the number of an io_uring direct descriptor, which has none. */
#define LTT_FD_DIRECT	INT_MAX

#define LTT_ARGV_MAX	(64U << 10)
/* A session with small packets cuts the arguments at a multiple of this. */
#define LTT_ARGV_STEP	1024U

/*
 * The arguments of an exec, or as many as fit in LTT_ARGV_MAX. They are counted
 * in advance, since a probe runs with interrupts off and there may be 65,536.
 */
struct ltt_argv {
	char *strings;		/* each with its NUL */
	u32 size;
	u32 argc;		/* as the caller passed them */
	u32 count;		/* of strings */
	u32 first_empty;	/* counting from 1; 0 if none is empty */
	bool whole;
	/* How many strings begin in the first N steps, for N steps below size. */
	u16 begun[LTT_ARGV_MAX / LTT_ARGV_STEP];
};

/*
 * What a call site can see of a probe's filter. A probe has one if its priority is
 * LTT_GATED_PRIO or less. Its data is then a per-CPU pointer to the gate.
 */
struct ltt_gate {
	u8 *threads;		/* a state for each thread, by ltt_thread_slot() */
	u8 away;		/* the state of one whose syscall is not being recorded */
};

#define LTT_GATED_PRIO	(INT_MIN + LTT_EVENTS_MAX)

/*
 * A thread's index in a table of PID_MAX_LIMIT entries. Threads with nearby ids often
 * run at the same time, so they get different cache lines. Any odd factor maps one to one.
 */
static __always_inline u32 ltt_thread_slot(pid_t tid)
{
	return (u32)tid * 269 & (PID_MAX_LIMIT - 1);
}

static __always_inline bool ltt_gate_is_shut(void *data)
{
	const struct ltt_gate *gate =
		raw_cpu_read(*(struct ltt_gate * __percpu *)(unsigned long)data);

	return gate->threads[ltt_thread_slot(current->pid)] == READ_ONCE(gate->away);
}

/* False if every probe on @tracepoint would turn the current thread away. */
bool ltt_is_wanted(const struct tracepoint *tracepoint);

#if defined(CONFIG_LTT_TRACEPOINTS) || defined(LTT_OWN_TRACEPOINTS)
#define ltt_wanted(event)	(trace_##event##_enabled() && ltt_is_wanted(&__tracepoint_##event))
#else
#define ltt_wanted(event)	false
#endif

/* Prepare an event's arguments and fire it, if some probe wants it. Task context. */
#define ltt_trace(event, ...)						\
	do {								\
		if (ltt_wanted(event))					\
			ltt_trace_##event(__VA_ARGS__);			\
	} while (0)

/* Each of these takes an error pointer for a name that could not be copied. */
void ltt_trace_fs_open(int fd, int dirfd, const struct filename *name,
		       const struct open_how *how, const struct file *file);
void ltt_trace_fs_lookup(int dirfd, const struct filename *name, int ret);
void ltt_trace_fs_stat(int dirfd, const struct filename *name, int flags,
		       const struct kstat *stat, int ret);
void ltt_trace_fs_access(int dirfd, const struct filename *name, int mode, int flags, int ret);
void ltt_trace_fs_unlink(int dirfd, const struct filename *name, int ret);
void ltt_trace_fs_rmdir(int dirfd, const struct filename *name, int ret);
void ltt_trace_fs_mkdir(int dirfd, const struct filename *name, umode_t mode, int ret);
void ltt_trace_fs_rename(int old_dirfd, const struct filename *from, int new_dirfd,
			 const struct filename *to, unsigned int flags, int ret);
void ltt_trace_fs_link(int old_dirfd, const struct filename *from, int new_dirfd,
		       const struct filename *to, unsigned int flags, int ret);
void ltt_trace_fs_symlink(const struct filename *target, int dirfd,
			  const struct filename *name, int ret);

/* For a vector. @end is NULL if the file has no position. */
void ltt_trace_fs_read(const struct file *file, size_t count, loff_t start, const loff_t *end,
		       ssize_t ret);
void ltt_trace_fs_write(const struct file *file, size_t count, loff_t start, const loff_t *end,
			ssize_t ret);

void ltt_trace_fs_fd_install(int fd, const struct file *file);
/* @last is the name within the directory @path, or NULL. */
void ltt_trace_fs_resolved(const struct path *path, const struct qstr *last);
void ltt_trace_fs_exec_file(const struct linux_binprm *bprm, const struct file *file);
void ltt_trace_fs_attach(struct mount *mount);
void ltt_trace_fs_detach(struct mount *mount);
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
void ltt_trace_net_endpoints(const struct file *file);
void ltt_trace_net_listen(int fd, const struct file *file, int backlog, int ret);
void ltt_trace_net_send_to(const struct sock *sk, const struct msghdr *message);
void ltt_trace_net_recv_from(const struct sock *sk, const struct sk_buff *skb);
void ltt_trace_uring(struct io_kiocb *req, int ret);
void ltt_trace_uring_files(struct io_kiocb *req, const struct file *in, const struct file *out,
			   int ret);
void ltt_argv_copy(struct ltt_argv *args, struct linux_binprm *bprm);

#define ltt_uring_done(req, ret)					\
	do {								\
		if (trace_fs_uring_read_enabled() ||			\
		    trace_fs_uring_write_enabled())			\
			ltt_trace_uring(req, ret);			\
	} while (0)

/* For an operation that is neither a read nor a write. @in may be NULL. */
#define ltt_uring_moved(req, in, out, ret)				\
	do {								\
		if (trace_fs_uring_read_enabled() ||			\
		    trace_fs_uring_write_enabled())			\
			ltt_trace_uring_files(req, in, out, ret);	\
	} while (0)

/* For a look-up that has succeeded if @found. */
#define ltt_resolved(found, path, last)					\
	do {								\
		if (ltt_wanted(fs_resolved) && (found))			\
			ltt_trace_fs_resolved(path, last);		\
	} while (0)

/* For filename_lookup(). Only the kernel's own look-ups have a @root. */
#define ltt_lookup(dirfd, name, flags, path, root, ret)			\
	do {								\
		if (trace_fs_resolved_enabled() && !(root) && !(ret) &&	\
		    !((flags) & (LOOKUP_UNTRACED | LOOKUP_TRACE_NAME_ONLY))) \
			ltt_trace(fs_resolved, path, NULL);		\
		if (trace_fs_lookup_enabled() && !(root) && !((flags) & LOOKUP_UNTRACED)) \
			ltt_trace(fs_lookup, dirfd, name, ret);		\
	} while (0)

/* The descriptor of an io_uring request. Valid until the request's result is set. */
#define ltt_request_fd(req)	((req)->flags & REQ_F_FIXED_FILE ? LTT_FD_DIRECT : (req)->cqe.fd)

#define ltt_send_to(sk, message)					\
	do {								\
		if (trace_net_send_to_enabled() && (message)->msg_namelen) \
			ltt_trace_net_send_to(sk, message);		\
	} while (0)

#define ltt_trace_fs_mount(source, type)	trace_fs_mount((source) ?: "", (type) ?: "")
#define ltt_trace_fs_aio_submit(kiocb, fd, write)			\
	trace_fs_aio_submit(hash_ptr(kiocb, 32), fd, (kiocb)->ki_filp, write)
#define ltt_trace_fs_aio_complete(kiocb, ret)	trace_fs_aio_complete(hash_ptr(kiocb, 32), ret)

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

#ifndef __DO_TRACE
#define __ltt_fire(event, proto, args)	__do_trace_##event(args)
#elif defined(CONFIG_HAVE_STATIC_CALL)
#define __ltt_fire(event, proto, args)	__DO_TRACE(event, PARAMS(args), true, 0)
#else
/* As a static call would, reach a lone probe without the loop over all of them. */
#define __ltt_fire(event, proto, args)					\
	do {								\
		const struct tracepoint_func *__probe;			\
									\
		preempt_disable_notrace();				\
		__probe = rcu_dereference_raw(__tracepoint_##event.funcs); \
		if (likely(__probe && !__probe[1].func)) {		\
			void *__call = READ_ONCE(__probe->func);	\
									\
			((void (*)(void *, proto))__call)(__probe->data, args); \
		} else {						\
			__traceiter_##event(NULL, args);		\
		}							\
		preempt_enable_notrace();				\
	} while (0)
#endif

/*
 * The syscall pair, less a tracepoint's two tests. The caller has seen the flag,
 * which stands for the static key, and a thread in a syscall has an online CPU.
 * However the pair is fired, interrupts must be on.
 */
static __always_inline void ltt_syscall_entry(struct pt_regs *regs, long id)
{
	__ltt_fire(kernel_arch_syscall_entry, TP_PROTO(struct pt_regs *, long), TP_ARGS(regs, id));
}

static __always_inline void ltt_syscall_exit(long ret)
{
	__ltt_fire(kernel_arch_syscall_exit, TP_PROTO(long), TP_ARGS(ret));
}

/* For a function that the compiler would inline, were it not for one of those. */
#define __ltt_inline __always_inline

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

static inline void ltt_exec_end(int dirfd, const char *name, struct ltt_argv *args, int ret)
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
#define ltt_fork_return()			do { } while (0)
#define ltt_scoped_page_fault(regs, ...)	do { } while (0)
#define ltt_exec_begin(args, bprm)		((void)sizeof(args))
#define ltt_exec_end(dirfd, name, args, ret)	do { } while (0)

#endif /* CONFIG_LTT_TRACEPOINTS */

#endif /* _LINUX_LTT_H */
