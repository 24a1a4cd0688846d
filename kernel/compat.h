/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernels. features.sh finds out which of these one has. */
#ifndef _LTT_COMPAT_H
#define _LTT_COMPAT_H

#include <linux/cleanup.h>
#include <linux/cpu.h>
#include <linux/fcntl.h>
#include <linux/seq_buf.h>

#include "ltt_features.h"

#ifdef LTT_HAVE_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

/* Whether the kernel lacks ltt's patches. */
#define LTT_STOCK			(!IS_ENABLED(CONFIG_LTT_TRACEPOINTS))

/* For a helper that the tracer uses too. Only a patched kernel has it built in. */
#ifdef CONFIG_LTT_TRACEPOINTS
#define LTT_EXPORT(symbol)		EXPORT_SYMBOL_GPL(symbol)
#else
#define LTT_EXPORT(symbol)		static_assert(true)
#endif

/* Whether get_user_pages_fast_only() can ever succeed. Linux 6.1 has the second name. */
#define LTT_FAST_GUP	(IS_ENABLED(CONFIG_HAVE_GUP_FAST) || IS_ENABLED(CONFIG_HAVE_FAST_GUP))

/* For a large buffer that CONFIG_INIT_STACK_ALL_ZERO need not clear. */
#if __has_attribute(__uninitialized__)
#define ltt_uninitialized		__attribute__((__uninitialized__))
#else
#define ltt_uninitialized
#endif

#ifdef LTT_HAVE_CAP_VAL
#define ltt_cap_bits(set)		((set).val)
#else
#define ltt_cap_bits(set)		((u64)(set).cap[1] << 32 | (set).cap[0])
#endif

/* The arguments of the tracepoint mark_victim, and the victim's id among them. */
#ifdef LTT_HAVE_VICTIM_TASK
#define LTT_VICTIM_PROTO		PARAMS(struct task_struct *task, uid_t uid)
#define LTT_VICTIM_ARGS			PARAMS(task, uid)
#define LTT_VICTIM_TID			(task->pid)
#define LTT_VICTIM_SCOPE		LTT_SCOPE_ABOUT(task)
#else
#define LTT_VICTIM_PROTO		PARAMS(int tid)
#define LTT_VICTIM_ARGS			tid
#define LTT_VICTIM_TID			tid
#define LTT_VICTIM_SCOPE		LTT_SCOPE_ALL
#endif

#ifndef LTT_HAVE_CPUS_GUARD
DEFINE_LOCK_GUARD_0(cpus_read_lock, cpus_read_lock(), cpus_read_unlock())
#endif

/* Until the scope ends, keeps the probes of every tracepoint from being freed. */
#ifdef LTT_HAVE_TRACEPOINT_SRCU_FAST
#define ltt_guard_tracepoint()		guard(srcu_fast_notrace)(&tracepoint_srcu)
#else
#define ltt_guard_tracepoint()		guard(preempt_notrace)()
#endif

#ifndef LTT_HAVE_CT_RCU_WATCHING
#define CT_RCU_WATCHING			RCU_DYNTICKS_IDX
#endif
#ifndef LTT_HAVE_CT_STATE_IDLE
#define CT_STATE_IDLE			CONTEXT_IDLE
#endif

/* Not every kernel exports these two. */
#define seq_buf_putc(buf, c)		seq_buf_printf(buf, "%c", c)
#define seq_buf_puts(buf, text)		seq_buf_printf(buf, "%s", text)

/* The arguments of the tracepoint sched_process_exit. */
#ifdef LTT_HAVE_EXIT_GROUP_DEAD
#define LTT_EXIT_PROTO			PARAMS(struct task_struct *task, bool group_dead)
#define LTT_EXIT_ARGS			PARAMS(task, group_dead)
#else
#define LTT_EXIT_PROTO			PARAMS(struct task_struct *task)
#define LTT_EXIT_ARGS			task
#endif

/* The type of task_newtask's flags. */
#ifdef LTT_HAVE_NEWTASK_U64
#define ltt_clone_flags_t		u64
#else
#define ltt_clone_flags_t		PARAMS(unsigned long)
#endif

/* The time that hrtimer_expire_entry passes. */
#ifdef LTT_HAVE_HRTIMER_NOW_VALUE
#define LTT_HRTIMER_NOW			PARAMS(ktime_t now)
#else
#define LTT_HRTIMER_NOW			PARAMS(ktime_t *now)
#endif

/* The last parameters of relay's subbuf_start(). */
#ifdef LTT_HAVE_RELAY_PADDING
#define LTT_RELAY_PREVIOUS		PARAMS(void *previous, size_t padding)
#else
#define LTT_RELAY_PREVIOUS		PARAMS(void *previous)
#endif

#ifdef LTT_HAVE_FS_LOCK
#define ltt_fs_lock(fs)			spin_lock(&(fs)->lock)
#define ltt_fs_unlock(fs)		spin_unlock(&(fs)->lock)
#define ltt_fs_seqcount(fs)		(&(fs)->seq)
#else
#define ltt_fs_lock(fs)			read_seqlock_excl(&(fs)->seq)
#define ltt_fs_unlock(fs)		read_sequnlock_excl(&(fs)->seq)
#define ltt_fs_seqcount(fs)		(&(fs)->seq.seqcount)
#endif

#ifdef LTT_HAVE_GET_FILE_RCU
#define ltt_get_file_rcu(slot)		get_file_rcu(slot)
#else
#define ltt_get_file_rcu(slot)						\
	({								\
		struct file *__file = rcu_dereference(*(slot));		\
									\
		__file && get_file_rcu(__file) ? __file : NULL;		\
	})
#endif

/* Before this, the file behind a mapping on overlayfs had the overlay's path. */
#ifndef LTT_HAVE_FILE_USER_PATH
#define file_user_path(file)		(&(file)->f_path)
#endif

#ifndef LTT_HAVE_VM_FLAGS_MOD
#define vm_flags_mod(vma, set, clear)	({						\
	struct vm_area_struct *__vma = (vma);						\
											\
	__vma->vm_flags = (__vma->vm_flags | (set)) & ~(clear);				\
})
#endif

#ifndef LTT_HAVE_INODE_GET_MTIME
#define inode_get_mtime(inode)		((inode)->i_mtime)
#endif

#ifdef LTT_HAVE_GUP_VMAS
#define ltt_get_remote_page(mm, address, page)				\
	get_user_pages_remote(mm, address, 1, FOLL_NOFAULT, page, NULL, NULL)
#else
#define ltt_get_remote_page(mm, address, page)				\
	get_user_pages_remote(mm, address, 1, FOLL_NOFAULT, page, NULL)
#endif

#ifndef LTT_HAVE_HRTIMER_SETUP
#define hrtimer_setup(timer, expire, clock, mode)	({			\
	struct hrtimer *__timer = (timer);					\
										\
	hrtimer_init(__timer, clock, mode);					\
	__timer->function = (expire);						\
})
#endif

/* What links a file lock to its blocker has become a structure within it. */
#ifdef LTT_HAVE_FILE_LOCK_PID
#define ltt_lock_core(lock)		(lock)
#define ltt_lock_blocker(core)		((core)->fl_blocker)
#define ltt_lock_pid(core)		((core)->fl_pid)
#else
#define ltt_lock_core(lock)		(&(lock)->c)
#define ltt_lock_blocker(core)		((core)->flc_blocker)
#define ltt_lock_pid(core)		((core)->flc_pid)
#endif

#ifndef AT_EXECVE_CHECK
#define AT_EXECVE_CHECK			0
#endif

#ifndef LTT_HAVE_NR_IRQS_CALL
#define irq_get_nr_irqs()		nr_irqs
#endif

/* Operations of io_uring that a kernel lacks get numbers that no request has. */
#ifndef LTT_HAVE_URING_MULTISHOT
#define IORING_OP_READ_MULTISHOT	(IORING_OP_LAST + 0)
#endif
#ifndef LTT_HAVE_URING_BIND
#define IORING_OP_BIND			(IORING_OP_LAST + 1)
#define IORING_OP_LISTEN		(IORING_OP_LAST + 2)
#endif
#ifndef LTT_HAVE_URING_VECTORS
#define IORING_OP_READV_FIXED		(IORING_OP_LAST + 3)
#define IORING_OP_WRITEV_FIXED		(IORING_OP_LAST + 4)
#endif

#ifdef LTT_HAVE_URING_TASK
#define ltt_request_owner(req)		((req)->task)
#else
#define ltt_request_owner(req)		((req)->tctx->task)
#endif

#endif /* _LTT_COMPAT_H */
