// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "effect.h"
#include "input/native/skim.h"
#include "model/descriptors.h"
#include "model/names.h"
#include "model/registry.h"

/* Whether the model may take this thread for another, or another for it. */
static bool is_delicate(const struct model *model, const struct thread *thread)
{
	const struct thread *namesake;

	if (!thread || thread->place == PLACE_DEAD)
		return true;
	if (!thread_is_real(thread))
		return false;
	namesake = thread_of(model, thread->namesake);
	return thread->process->pid == TID_UNKNOWN || (namesake && namesake->place != PLACE_DEAD) ||
	       (thread->process->threads->len > 1 && thread->process->leader->exiting);
}

static enum effect of_switch(const struct model *model, const struct thread *prev,
			     const struct event *event)
{
	const int tid = event_int(event, F_next_tid);
	const struct thread *next = tid ? thread_find(model, tid) : &prev->cpu->idle;

	if (prev->key != event_int(event, F_prev_tid) || is_delicate(model, prev) ||
	    is_delicate(model, next) || next->cpu ||
	    thread_pid(next) != event_int_or(event, F_next_pid, thread_pid(next)))
		return EFFECT_DEPENDS;
	return EFFECT_PASSES;
}

static struct file *file_by_inode(struct model *model, const struct event *event)
{
	return inodes_find(model->inodes, event_int(event, F_dev), event_int(event, F_ino));
}

/* The inode of a read or a write can name a descriptor that is unknown or in doubt. */
static enum effect of_transfer(struct model *model, const struct thread *thread,
			       const struct event *event)
{
	const int fd = event_int(event, F_fd);

	if (fd_file(thread, fd))
		return EFFECT_PASSES;
	if (file_by_inode(model, event))
		return EFFECT_DEPENDS;
	return fd_bound_at(thread, fd) ? EFFECT_LASTS : EFFECT_PASSES;
}

static enum effect of_install(struct model *model, const struct thread *thread,
			      const struct event *event)
{
	const struct file *known = file_by_inode(model, event);

	if (descriptors_are_shared(thread) || fd_bound_at(thread, event_int(event, F_fd)) ||
	    S_ISSOCK(event_int(event, F_mode)) || names_deleted(model, thread))
		return EFFECT_LASTS;
	/* Opening a file a second time must leave it as it is. */
	if (known && (!known->listed || known->deleted ||
		      strcmp(known->path, names_full(model, thread, event))))
		return EFFECT_DEPENDS;
	return EFFECT_OPENS;
}

static enum effect of_file_event(struct model *model, const struct thread *thread,
				 const struct event *event)
{
	/* Outside a call, an interrupt between two events that belong together ends in a rest. */
	if (!thread->call.active)
		return EFFECT_DEPENDS;
	switch (event->type) {
	case EV_fs_read:
	case EV_fs_write:
		return of_transfer(model, thread, event);
	case EV_fs_fd_install:
		return of_install(model, thread, event);
	case EV_fs_close:
		return event_int(event, F_ret) ? EFFECT_PASSES : EFFECT_CLOSES;
	case EV_fs_unlink:
	case EV_fs_rmdir:
		/* The sieve sees for itself whether an open file was deleted. */
		return EFFECT_PASSES;
	case EV_fs_rename:
	case EV_fs_attach:
	case EV_fs_detach:
		return EFFECT_DEPENDS;
	default:
		return skim_passes(model->trace, event->type, true) ? EFFECT_PASSES : EFFECT_LASTS;
	}
}

enum effect effect_of(struct model *model, const struct thread *thread, const struct event *event)
{
	const struct syscall *syscall;
	const struct thread *holder;

	switch (event->type) {
	case EV_sched_switch:
		return of_switch(model, thread, event);
	case EV_sched_waking:
	case EV_sched_wakeup:
		return is_delicate(model, thread_find(model, event_int(event, F_tid))) ?
		       EFFECT_DEPENDS : EFFECT_PASSES;
	case EV_PACKET:
		return event->tid == thread->key ? EFFECT_PASSES : EFFECT_DEPENDS;
	case EV_GAP_BEGIN:
	case EV_GAP_END:
	case EV_ltt_filter:
	case EV_task_root:
		return EFFECT_DEPENDS;
	case EV_sched_process_fork:
		/* The id's last holder may be ended by this. */
		holder = thread_find(model, event_int(event, F_child_tid));
		return holder && holder->place != PLACE_DEAD ? EFFECT_DEPENDS : EFFECT_LASTS;
	case EV_kernel_arch_syscall_entry:
		syscall = model->track_files ? event_syscall(event) : NULL;
		return syscall && syscall->has_lasting_effect ? EFFECT_LASTS : EFFECT_PASSES;
	default:
		if (model->track_files && event->type >= EV_fs_place)
			return of_file_event(model, thread, event);
		return skim_passes(model->trace, event->type, false) ? EFFECT_PASSES : EFFECT_LASTS;
	}
}
