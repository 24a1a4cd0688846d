// SPDX-License-Identifier: GPL-2.0
/* The life of a call, and what it keeps. */
#include <linux/fdtable.h>
#include <linux/file.h>

#include "call.h"

static void text_release(struct ltt_text *text)
{
	if (text->text && unlikely(text->buffer.heap))
		ltt_path_put(&text->buffer);
	text->text = NULL;
}

static void file_release(struct ltt_call *call, unsigned int index)
{
	if (call->held[index])
		fput(call->files[index]);
	call->held[index] = false;
	call->files[index] = NULL;
}

void ltt_call_drop(struct ltt_call *call)
{
	text_release(&call->names[0]);
	text_release(&call->names[1]);
	file_release(call, 0);
	file_release(call, 1);
	if (unlikely(call->argv.argc)) {
		kfree(call->argv.strings);
		call->argv = (struct ltt_argv){ };
	}
	call->informed = false;
	call->type = NULL;
	ltt_call_thread(call)->pending &= ~LTT_IN_CALL;
}

void ltt_call_lose(struct ltt_call *call)
{
	ltt_miss(call->type->sites);
	ltt_call_drop(call);
}

void ltt_call_finish(struct ltt_call *call, long ret)
{
	call->type->finish(call, ret);
	ltt_call_drop(call);
}

struct ltt_call *ltt_call_begin(const struct ltt_call_type *type)
{
	struct ltt_thread *thread;

	/* These never reach sys_exit. */
	if (unlikely(current->flags & (PF_KTHREAD | PF_DUMPCORE)))
		return NULL;
	thread = ltt_thread_get(type->sites);
	if (unlikely(!thread || (current->flags & PF_USER_WORKER && !thread->request)))
		return NULL;
	/* The next result that we see will be some syscall's, and not this call's. */
	if (unlikely(thread->pending & LTT_REQUEST_MISSED)) {
		ltt_miss(type->sites);
		return NULL;
	}

	/* One of the same type is the same call: a retry, or a second hook on its way. */
	if (unlikely(thread->call.type == type))
		ltt_call_drop(&thread->call);
	else if (unlikely(thread->call.type))
		ltt_call_lose(&thread->call);
	thread->call.type = type;
	thread->pending |= LTT_IN_CALL;
	return &thread->call;
}

struct ltt_call *ltt_call_begin_with(const struct ltt_call_type *type, const unsigned long *args,
				     unsigned int count)
{
	struct ltt_call *call = ltt_call_begin(type);

	while (call && count--)
		call->values[count] = args[count];
	return call;
}

void ltt_call_hold(struct ltt_call *call, unsigned int index, struct file *file)
{
	file_release(call, index);
	call->files[index] = file ? get_file(file) : NULL;
	call->held[index] = file;
}

/* As in fdget(): if no one shares the table, no one can close the file meanwhile. */
void ltt_call_borrow(struct ltt_call *call, unsigned int index, struct file *file)
{
	if (atomic_read_acquire(&current->files->count) == 1 && !call->held[index])
		call->files[index] = file;
	else
		ltt_call_hold(call, index, file);
}

bool ltt_call_hold_fd(struct ltt_call *call, unsigned int index, unsigned int fd)
{
	file_release(call, index);
	call->files[index] = fget_raw(fd);
	call->held[index] = call->files[index];
	return call->files[index];
}

bool ltt_call_name(struct ltt_call *call, unsigned int index, const struct filename *name)
{
	struct ltt_text *copy = &call->names[index];

	text_release(copy);
	copy->buffer.heap = NULL;
	if (strscpy(copy->buffer.stack, ltt_name(name), sizeof(copy->buffer.stack)) < 0) {
		copy->buffer.heap = kstrdup(ltt_name(name), GFP_ATOMIC | __GFP_NOWARN);
		if (!copy->buffer.heap) {
			ltt_call_lose(call);
			return false;
		}
	}
	copy->text = copy->buffer.heap ?: copy->buffer.stack;
	return true;
}

void ltt_call_path(struct ltt_call *call, const struct path *path)
{
	text_release(&call->names[0]);
	call->names[0].text = ltt_path_get(&call->names[0].buffer, path);
}

void ltt_call_note_pair(struct ltt_call *call, int fd, struct file *file)
{
	call->fds[call->informed] = fd;
	call->informed = true;
}

void ltt_call_ignore_lookup(struct ltt_call *call, const struct filename *name)
{
}
