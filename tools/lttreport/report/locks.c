// SPDX-License-Identifier: GPL-2.0
/*
 * An event names the holder as a wait begins. The lock may then pass to another of its waiters,
 * with no event for those that go on sleeping. So all waiters of a lock share one holder.
 */
#include "locks.h"

struct lock {
	u64 address, scope;	/* the key: the second is a process, a device or 0 */
	int holder;
	bool inferred;
	unsigned int waiters;
};

struct waiter {
	struct lock *lock;	/* NULL if it has not waited in this call */
	struct lock_wait wait;	/* as it was when it began, or ended */
};

struct locks {
	const struct host *host;
	GHashTable *all;
	GArray *waiters;	/* by serial */
};

static unsigned int lock_hash(const void *key)
{
	return ((const struct lock *)key)->address * 31 + ((const struct lock *)key)->scope;
}

static gboolean lock_equal(const void *a, const void *b)
{
	return !memcmp(a, b, offsetof(struct lock, holder));
}

static struct waiter *waiter_of(const struct locks *locks, const struct thread *thread)
{
	return thread_slot(locks->waiters, struct waiter, thread);
}

static void leave_lock(struct locks *locks, struct waiter *waiter)
{
	if (waiter->lock && !--waiter->lock->waiters)
		g_hash_table_remove(locks->all, waiter->lock);
	waiter->lock = NULL;
}

static void set_holder(const struct locks *locks, struct lock_wait *wait, const struct lock *lock)
{
	const struct thread *holder = thread_find(locks->host->model, lock->holder);

	wait->holder = lock->holder;
	wait->inferred = lock->inferred;
	g_strlcpy(wait->holder_comm, holder ? holder->comm : "", COMM_SIZE);
}

static void begin_wait(struct locks *locks, const struct thread *thread, enum lock_kind kind,
		       const struct event *event)
{
	struct lock key = { event_int_or(event, F_address, event_int(event, F_ino)), 0, 0, false,
			    0 };
	struct waiter *waiter = waiter_of(locks, thread);

	/* A file may have several locks, but each of those has its own holder. */
	if (kind == LOCK_FILE)
		key.scope = (u64)event_int(event, F_holder_pid) << 32 |
			(u32)event_int(event, F_dev);
	else if (kind != LOCK_KERNEL)
		key.scope = thread_pid(thread);
	leave_lock(locks, waiter);
	waiter->lock = g_hash_table_lookup(locks->all, &key);
	if (!waiter->lock) {
		waiter->lock = g_memdup2(&key, sizeof(key));
		g_hash_table_add(locks->all, waiter->lock);
	}
	waiter->lock->waiters++;
	waiter->lock->holder = event_int_or(event, F_holder_tid, event_int(event, F_holder_pid));
	waiter->lock->inferred = kind == LOCK_MUTEX;
	waiter->wait = (struct lock_wait){
		.kind = kind, .address = key.address, .timed = event_int(event, F_timed),
		.since = event->time, .sleeping = true,
	};
	set_holder(locks, &waiter->wait, waiter->lock);
}

static void futex_event(struct locks *locks, const struct event *event)
{
	const struct thread *thread = thread_find(locks->host->model, event_int(event, F_tid));
	const u64 kind = event_int(event, F_kind);

	if (thread && kind <= LOCK_MUTEX)
		begin_wait(locks, thread, kind, event);
}

bool may_be_signal(const struct thread *current, const struct thread *woken,
		   const struct event *event)
{
	const char *call = current->call.active && current->call.syscall ?
			   current->call.syscall->name : "";

	return !event_int(event, F_waker_tid) || current->kernel || strstr(call, "kill") ||
	       strstr(call, "sigqueue") || strstr(call, "send_signal") ||
	       (current->process == woken->process && !strcmp(call, "exit_group"));
}

/* A waiter that another thread wakes goes on to take the lock, or else says who has it. */
static void waking(const struct locks *locks, const struct thread *current,
		   const struct event *event)
{
	const struct thread *thread = thread_find(locks->host->model, event_int(event, F_tid));
	struct waiter *waiter = thread ? waiter_of(locks, thread) : NULL;

	if (!waiter || !waiter->lock || !waiter->wait.sleeping)
		return;
	waiter->wait.sleeping = false;
	set_holder(locks, &waiter->wait, waiter->lock);
	if (waiter->wait.kind == LOCK_JOIN || may_be_signal(current, thread, event))
		return;
	waiter->lock->holder = waiter->wait.kind == LOCK_FILE ? thread_pid(thread) : thread->tid;
	waiter->lock->inferred = true;
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct locks *locks = data;

	if (event->type == EV_lock_futex || event->type == EV_statedump_futex) {
		if (host_overlaps(locks->host, event->time, event->time))
			futex_event(locks, event);
	} else if (event->type > EV_lock_futex && event->type <= EV_lock_posix) {
		if (thread && thread_is_real(thread) && thread->call.active &&
		    host_overlaps(locks->host, event->time, event->time))
			begin_wait(locks, thread,
				   event->type == EV_lock_kernel ? LOCK_KERNEL : LOCK_FILE, event);
	} else if (event->type == EV_sched_waking && g_hash_table_size(locks->all) && thread &&
		   event->time <= locks->host->model->to) {
		waking(locks, thread, event);
	}
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	struct locks *locks = data;

	if (g_hash_table_size(locks->all) && thread_is_real(thread))
		leave_lock(locks, waiter_of(locks, thread));
}

static void on_gone(void *data, struct thread *thread)
{
	leave_lock(data, waiter_of(data, thread));
}

struct locks *locks_new(const struct host *host)
{
	struct locks *locks = g_new(struct locks, 1);

	*locks = (struct locks){
		host, g_hash_table_new_full(lock_hash, lock_equal, g_free, NULL),
		g_array_new(false, true, sizeof(struct waiter)),
	};
	return locks;
}

void locks_watch(struct locks *locks)
{
	static const struct observer observer = {
		.event = on_event, .call = on_call, .gone = on_gone
	};

	model_watch(locks->host->model, &observer, locks);
}

bool locks_wait_of(const struct locks *locks, const struct thread *thread, struct lock_wait *wait)
{
	const struct waiter *waiter = waiter_of(locks, thread);

	if (!waiter->lock || waiter->wait.since < thread->call.begin)
		return false;
	*wait = waiter->wait;
	if (wait->sleeping)
		set_holder(locks, wait, waiter->lock);
	return true;
}

void lock_describe(GString *out, const struct lock_wait *wait)
{
	static const char *const names[] = {
		[LOCK_PI] = "futex", [LOCK_MUTEX] = "mutex", [LOCK_KERNEL] = "kernel lock",
	};

	if (wait->kind == LOCK_JOIN)
		text_add(out, "the end of");
	else if (wait->kind == LOCK_FILE)
		text_add(out, "file lock, taken by");
	else
		g_string_append_printf(out, "%s %#llx, held by", names[wait->kind], wait->address);
	g_string_append_printf(out, " %s %d", *wait->holder_comm ? wait->holder_comm : "?",
			       wait->holder);
}
