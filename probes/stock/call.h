/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Most events hold both a call's arguments and its result. A return hook on each
 * function would be slow, and could run out of room while calls sleep. So
 *
 *	1. an entry hook begins a call, and notes its arguments;
 *	2. hooks further in add the kernel's copies of names, files and addresses;
 *	3. sys_exit, or the end of a request of io_uring, brings the result, and
 *	   the call's type fires the event.
 *
 * A thread is in one such call at a time. All of this runs without preemption.
 */
#ifndef _LTT_STOCK_CALL_H
#define _LTT_STOCK_CALL_H

#include "schema/values.h"
#include "thread.h"

struct ltt_call_type {
	u64 sites;		/* that it may fire */
	/* Optional: @file is about to get the descriptor @fd. */
	void (*install)(struct ltt_call *call, int fd, struct file *file);
	/* Optional: the call looks up a name, which then gives no fs_lookup. */
	void (*lookup)(struct ltt_call *call, const struct filename *name);
	/* Optional: a look-up that did give fs_lookup has found @path. */
	void (*found)(struct ltt_call *call, const struct path *path);
	void (*finish)(struct ltt_call *call, long ret);
};

/* NULL if the call cannot be followed. Its members are 0, but for fds and the union. */
struct ltt_call *ltt_call_begin(const struct ltt_call_type *type);

/* Begin one whose arguments are the first @count of @args, and keep them as its values. */
struct ltt_call *ltt_call_begin_with(const struct ltt_call_type *type, const unsigned long *args,
				     unsigned int count);

/* The current thread's call, or NULL. */
static __always_inline struct ltt_call *ltt_call_any(void)
{
	struct ltt_thread *thread = ltt_thread_find();

	return thread && thread->call.type ? &thread->call : NULL;
}

/* The same, if it is of this type. */
static __always_inline struct ltt_call *ltt_call_of(const struct ltt_call_type *type)
{
	struct ltt_thread *thread = ltt_thread_find();

	return thread && thread->call.type == type ? &thread->call : NULL;
}

static __always_inline struct ltt_thread *ltt_call_thread(struct ltt_call *call)
{
	return container_of(call, struct ltt_thread, call);
}

void ltt_call_finish(struct ltt_call *call, long ret);

/* End it without an event; or so, and count a loss. */
void ltt_call_drop(struct ltt_call *call);
void ltt_call_lose(struct ltt_call *call);

/* Keep @file, or NULL, until the call ends. */
void ltt_call_hold(struct ltt_call *call, unsigned int index, struct file *file);

/* The same for a file that the call has from a descriptor, which is often cheaper. */
void ltt_call_borrow(struct ltt_call *call, unsigned int index, struct file *file);

/* The same for whatever @fd stands for now. False if it is not open. */
bool ltt_call_hold_fd(struct ltt_call *call, unsigned int index, unsigned int fd);

/* Copy a name. Without memory for it, the call is lost and the result is false. */
bool ltt_call_name(struct ltt_call *call, unsigned int index, const struct filename *name);

/* Resolve a path into names[0]. */
void ltt_call_path(struct ltt_call *call, const struct path *path);

/* An install() for calls that make two descriptors, which it leaves in fds. */
void ltt_call_note_pair(struct ltt_call *call, int fd, struct file *file);

/* A lookup() for calls that have their names from elsewhere. */
void ltt_call_ignore_lookup(struct ltt_call *call, const struct filename *name);

/* A name that was kept, or "". */
static inline const char *ltt_call_filename(const struct ltt_call *call, unsigned int index)
{
	return call->names[index].text ?: "";
}

#endif /* _LTT_STOCK_CALL_H */
