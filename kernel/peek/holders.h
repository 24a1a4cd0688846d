/* SPDX-License-Identifier: GPL-2.0 */
/* Who holds the lock that a thread waits for, and whether its cgroup holds it back. */
#ifndef _LTT_PEEK_HOLDERS_H
#define _LTT_PEEK_HOLDERS_H

#include <linux/types.h>

struct file_lock;
struct pt_regs;
struct task_struct;

enum ltt_futex_kind {
	LTT_FUTEX_PI,		/* the kernel's interface says that the word is the holder's id */
	LTT_FUTEX_JOIN,		/* the kernel will clear the word when that thread exits */
	LTT_FUTEX_MUTEX,	/* it looks like one of glibc's mutexes, which names its holder */
};

struct ltt_holder {
	u64 address;
	pid_t id;
	u8 kind;
	bool timed;		/* the wait for a futex has a timeout */
	bool queued;		/* others wait for the same file lock, and come first */
};

#define LTT_FUTEX_HOLDER(task, holder)					\
	PARAMS(ltt_int(s32, tid, (task)->pid),				\
	       ltt_hex(u64, address, (holder)->address),		\
	       ltt_int(s32, holder_tid, (holder)->id),			\
	       ltt_enum(u8, ltt_futex_kinds, kind, (holder)->kind),	\
	       ltt_int(u8, timed, (holder)->timed))

/* Each is false if there is no such wait, or no holder is known. These take a probe's arguments. */
bool ltt_holder_at_switch(struct ltt_holder *holder, bool preempt, unsigned int state);
bool ltt_holder_of_file(struct ltt_holder *holder, struct file_lock *request, int ret);
bool ltt_holder_of_lock(struct ltt_holder *holder, void *lock, unsigned int flags);
/* For a @task that sleeps in a syscall with these registers. Unless it is current, this sleeps. */
bool ltt_holder_of_futex(struct ltt_holder *holder, struct task_struct *task, struct pt_regs *regs);

/* Whether it is runnable, but its cgroup has used up its quota. Under its run queue's lock. */
bool ltt_task_is_throttled(struct task_struct *task);

#endif /* _LTT_PEEK_HOLDERS_H */
