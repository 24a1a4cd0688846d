// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "input/native/skim.h"
#include "judge.h"
#include "model/descriptors.h"
#include "model/names.h"
#include "model/registry.h"
#include "model/schedule.h"

/* It holds all of a process's shared mappings, and perhaps more. */
struct hull {
	u64 start, end;
};

struct judge {
	struct model *model;
	enum effect usual[NR_EVENT_TYPES];
	GHashTable *hulls;	/* by pid, of the processes that have one */
	/* Hindsight takes a thread's name from the first switch after a gap. */
	bool has_switched[MAX_CPUS];
};

static enum effect usual_effect(const struct model *model, enum event_type type)
{
	if (type >= EV_kernel_trap_entry && type <= EV_sched_wakeup)
		return EFFECT_TIMES;
	if (skim_passes(model->trace, type, model->track_files))
		return EFFECT_PASSES;
	switch (type) {
	case EV_fs_unlink:
	case EV_fs_rmdir:
		/* The sieve sees for itself whether an open file was deleted. */
		return EFFECT_PASSES;
	case EV_fs_rename:
	case EV_fs_attach:
	case EV_fs_detach:
	case EV_task_root:
	case EV_ltt_filter:
	case EV_GAP_BEGIN:
		return EFFECT_DEPENDS;
	default:
		return EFFECT_LASTS;
	}
}

struct judge *judge_new(struct model *model)
{
	struct judge *judge = g_new0(struct judge, 1);

	judge->model = model;
	judge->hulls = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		judge->usual[type] = usual_effect(model, type);
	return judge;
}

void judge_free(struct judge *judge)
{
	g_hash_table_unref(judge->hulls);
	g_free(judge);
}

/* Whether the model may take this thread for another, or another for it. */
static inline bool is_delicate(const struct model *model, const struct thread *thread)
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
	return EFFECT_TIMES;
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

/* The reports remember shared mappings, which any other mmap or munmap may replace. */
static struct hull *hull_of(const struct judge *judge, int pid)
{
	return g_hash_table_lookup(judge->hulls, GINT_TO_POINTER(pid));
}

static void hull_set(struct judge *judge, int pid, const struct hull *hull)
{
	if (hull)
		g_hash_table_insert(judge->hulls, GINT_TO_POINTER(pid), g_memdup2(hull, sizeof(*hull)));
	else
		g_hash_table_remove(judge->hulls, GINT_TO_POINTER(pid));
}

static struct hull range_of(const struct event *event)
{
	const u64 start = event_int(event, F_address);

	return (struct hull){ start, start + event_int(event, F_length) };
}

static void hull_widen(struct judge *judge, int pid, struct hull range)
{
	const struct hull *old = hull_of(judge, pid) ?: &range;

	hull_set(judge, pid, &(struct hull){ MIN(old->start, range.start), MAX(old->end, range.end) });
}

static void follow_mappings(struct judge *judge, const struct thread *thread,
			    const struct event *event)
{
	const int pid = thread_pid(thread);

	if (event->type == EV_sched_process_fork)
		hull_set(judge, event_int_or(event, F_child_pid, pid), hull_of(judge, pid));
	else if (event->type == EV_sched_process_exec)
		hull_set(judge, pid, NULL);
	else if (machine_maps_shared(judge->model->machine, event_int(event, F_flags)))
		hull_widen(judge, pid, range_of(event));
}

static enum effect of_mmap(const struct judge *judge, const struct thread *thread,
			   const struct event *event)
{
	const struct hull *hull = hull_of(judge, thread_pid(thread)), range = range_of(event);

	return hull && range.start < hull->end && hull->start < range.end ? EFFECT_LASTS :
									    EFFECT_PASSES;
}

static enum effect of_entry(struct judge *judge, const struct thread *thread,
			    const struct syscall *syscall)
{
	const struct hull *hull;

	if (!syscall || !syscall->has_lasting_effect)
		return EFFECT_PASSES;
	hull = hull_of(judge, thread_pid(thread));
	if (hull && !strcmp(syscall->name, "mremap"))
		hull_set(judge, thread_pid(thread), &(struct hull){ 0, G_MAXUINT64 });
	return !hull && !strcmp(syscall->name, "munmap") ? EFFECT_PASSES : EFFECT_LASTS;
}

static enum effect of_file_event(struct judge *judge, const struct thread *thread,
				 const struct event *event)
{
	/* Outside a call, an interrupt between two events that belong together ends in a rest. */
	if (!thread->call.active)
		return EFFECT_DEPENDS;
	switch (event->type) {
	case EV_fs_read:
	case EV_fs_write:
		return of_transfer(judge->model, thread, event);
	case EV_fs_fd_install:
		return of_install(judge->model, thread, event);
	case EV_fs_close:
		return event_int(event, F_ret) ? EFFECT_PASSES : EFFECT_CLOSES;
	case EV_mm_mmap:
		return of_mmap(judge, thread, event);
	default:
		return judge->usual[event->type];
	}
}

static enum effect of_covered(struct judge *judge, const struct thread *thread,
			      const struct event *event)
{
	const struct model *model = judge->model;
	const struct thread *named;

	switch (event->type) {
	case EV_kernel_arch_syscall_entry:
		return of_entry(judge, thread, model->track_files ? event_syscall(event) : NULL);
	case EV_sched_switch:
		if (judge->has_switched[event->cpu])
			return of_switch(model, thread, event);
		judge->has_switched[event->cpu] = true;
		return EFFECT_DEPENDS;
	case EV_sched_waking:
	case EV_sched_wakeup:
		named = thread_find(model, event_int(event, F_tid));
		return is_delicate(model, named) ? EFFECT_DEPENDS : EFFECT_TIMES;
	case EV_sched_process_fork:
		/* The id's last holder may be ended by this. */
		named = thread_find(model, event_int(event, F_child_tid));
		return named && named->place != PLACE_DEAD ? EFFECT_DEPENDS : EFFECT_LASTS;
	case EV_PACKET:
		return event->tid == thread->key ? EFFECT_NONE : EFFECT_DEPENDS;
	default:
		if (event->type >= EV_fs_place && model->track_files)
			return of_file_event(judge, thread, event);
		return judge->usual[event->type];
	}
}

enum effect judge_event(struct judge *judge, const struct event *event)
{
	const enum event_type type = event->type;
	struct model *model = judge->model;
	const struct cpu *cpu;

	if (G_UNLIKELY(event->cpu == CPU_NONE || event_is_dump(event))) {
		if (type == EV_statedump_mapping)
			hull_widen(judge, event_int(event, F_pid), range_of(event));
		return EFFECT_DEPENDS;
	}
	cpu = cpu_get(model, event->cpu);
	if (G_UNLIKELY(type == EV_mm_mmap || type == EV_sched_process_fork ||
		       type == EV_sched_process_exec) && model->track_files)
		follow_mappings(judge, cpu->current, event);
	if (G_LIKELY(!model->uncovered && cpu->current != &cpu->nobody))
		return of_covered(judge, cpu->current, event);
	if (type == EV_GAP_END)
		judge->has_switched[event->cpu] = false;
	return EFFECT_DEPENDS;
}
