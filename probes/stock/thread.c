// SPDX-License-Identifier: GPL-2.0
/* The table of threads. Readers take no lock; adding and removing do. */
#include <linux/slab.h>

#include "thread.h"

struct ltt_thread __rcu *ltt_threads[LTT_THREAD_BUCKETS];

static struct ltt_thread nobody;
static DEFINE_RAW_SPINLOCK(threads_lock);

static struct ltt_thread *follow(struct ltt_thread __rcu **link)
{
	return rcu_dereference_protected(*link, lockdep_is_held(&threads_lock));
}

struct ltt_thread *ltt_thread_add(u64 sites)
{
	struct ltt_thread __rcu **bucket = ltt_thread_bucket();
	struct ltt_thread *thread;
	unsigned long flags;

	/* It may be past the tracepoint at which we would free this. */
	if (current->flags & PF_EXITING)
		return NULL;
	thread = kzalloc(sizeof(*thread), GFP_ATOMIC | __GFP_NOWARN);
	if (!thread) {
		ltt_miss(sites);
		return NULL;
	}
	thread->task = current;

	raw_spin_lock_irqsave(&threads_lock, flags);
	RCU_INIT_POINTER(thread->next, follow(bucket));
	thread->has_next = follow(bucket) != &nobody;
	rcu_assign_pointer(*bucket, thread);
	raw_spin_unlock_irqrestore(&threads_lock, flags);
	return thread;
}

/* @thread is the current one. */
void ltt_thread_remove(struct ltt_thread *thread)
{
	struct ltt_thread __rcu **link = ltt_thread_bucket();
	struct ltt_thread *before = NULL;

	scoped_guard(raw_spinlock_irqsave, &threads_lock) {
		while (follow(link) != thread) {
			before = follow(link);
			link = &before->next;
		}
		rcu_assign_pointer(*link, follow(&thread->next));
		if (before)
			WRITE_ONCE(before->has_next, thread->has_next);
	}
	kfree_rcu(thread, rcu);
}

void ltt_threads_init(void)
{
	unsigned int i;

	for (i = 0; i < LTT_THREAD_BUCKETS; i++)
		RCU_INIT_POINTER(ltt_threads[i], &nobody);
}

void ltt_threads_clear(void (*release)(struct ltt_thread *thread))
{
	struct ltt_thread *thread, *next;
	unsigned int i;

	for (i = 0; i < LTT_THREAD_BUCKETS; i++) {
		for (thread = rcu_dereference_raw(ltt_threads[i]); thread != &nobody;
		     thread = next) {
			next = rcu_dereference_raw(thread->next);
			release(thread);
			kfree(thread);
		}
	}
	ltt_threads_init();
}
