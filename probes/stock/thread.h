/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the hooks remember about a thread. A module cannot add to task_struct, so
 * this lives in a hash table. It is made when a hook first needs it, and freed
 * when the thread exits. Only the thread itself uses it.
 */
#ifndef _LTT_STOCK_THREAD_H
#define _LTT_STOCK_THREAD_H

#include <linux/sched.h>
#include <linux/socket.h>
#include <uapi/linux/openat2.h>

#include "fs/path.h"
#include "sites.h"

struct io_kiocb;
struct ltt_call_type;

/* A name or a path that must outlive the kernel's copy. */
struct ltt_text {
	const char *text;		/* NULL if there is none */
	struct ltt_path buffer;
};

/* A call whose event waits for its result; see call.h. */
struct ltt_call {
	const struct ltt_call_type *type;	/* NULL if there is none */
	bool informed;			/* an inner hook has supplied its part */
	bool held[2];			/* we have a reference to that file */
	int fds[2];
	struct file *files[2];
	union {
		long values[5];
		struct {
			struct open_how how;
			const struct filename *name;
		} open;
		struct {
			struct sockaddr_storage raw;
			int length;
		} address;
	};
	struct ltt_argv argv;
	struct ltt_text names[2];
};

/* Reasons for the thread's next sys_enter or sys_exit to look at it. */
#define LTT_IN_CALL		BIT(0)
#define LTT_ENTERED		BIT(1)	/* its entry event came before sys_enter */
#define LTT_STOPPED		BIT(2)	/* a ptrace stop began its syscall */
#define LTT_OWES_EXIT		BIT(3)	/* its exit event waits for a ptrace stop to end */
#define LTT_REQUEST_MISSED	BIT(4)	/* a request of io_uring runs without its hook */

struct ltt_thread {
	union {
		struct {
			u8 pending;
			bool has_next;
		};
		u16 attention;
	};
	bool sent;			/* see net.c */
	struct task_struct *task;
	struct ltt_thread __rcu *next;
	struct rcu_head rcu;

	struct io_kiocb *request;	/* that it is issuing */
	unsigned long fault_address;
	unsigned int fault_generation;	/* of the fault hook, if a fault is open; else 0 */
	struct ltt_call call;
};

#define LTT_THREAD_BUCKETS	16384

/* A chain is never empty: it ends with a thread of no task's that needs no attention. */
extern struct ltt_thread __rcu *ltt_threads[LTT_THREAD_BUCKETS];

/* By address, since exec can change a thread's id. A task_struct is larger than a page. */
static __always_inline struct ltt_thread __rcu **ltt_thread_bucket(void)
{
	return &ltt_threads[((unsigned long)current >> 12) % LTT_THREAD_BUCKETS];
}

/* All of these need preemption off. */

/* False proves that the current thread has nothing pending. */
static __always_inline bool ltt_thread_may_be_pending(void)
{
	/* This may be another thread's, but then has_next stays set if ours follows. */
	return data_race(rcu_dereference_sched(*ltt_thread_bucket())->attention);
}

/* NULL if the current thread has no state. */
static __always_inline struct ltt_thread *ltt_thread_find(void)
{
	struct ltt_thread *thread = rcu_dereference_sched(*ltt_thread_bucket());

	while (unlikely(thread->task != current)) {
		if (!thread->task)
			return NULL;
		thread = rcu_dereference_sched(thread->next);
	}
	return thread;
}

struct ltt_thread *ltt_thread_add(u64 sites);

/* NULL if the thread is exiting, or for lack of memory: then @sites count a loss. */
static __always_inline struct ltt_thread *ltt_thread_get(u64 sites)
{
	return ltt_thread_find() ?: ltt_thread_add(sites);
}

void ltt_thread_remove(struct ltt_thread *thread);

void ltt_threads_init(void);

/* When no hook runs any more: pass each thread to @release, and free it. */
void ltt_threads_clear(void (*release)(struct ltt_thread *thread));

#endif /* _LTT_STOCK_THREAD_H */
