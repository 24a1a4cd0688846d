// SPDX-License-Identifier: GPL-2.0
#include "descriptors.h"
#include "lifecycle.h"
#include "modes.h"
#include "presence.h"
#include "schedule.h"

static void inherit_identity(struct thread *child, const struct thread *parent, u64 flags)
{
	u32 *namespaces = child->identity.namespaces;

	child->identity = parent->identity;
	namespaces[NAMESPACE_PID] =
		flags & CLONE_NEW_PIDS ? 0 : namespaces[NAMESPACE_PID_FOR_CHILDREN];
}

static void process_set_parent(struct model *model, struct process *process, int ppid)
{
	process->ppid = ppid;
	process->parent = model->keeps_dead && ppid > 0 && ppid != process->pid ?
			  process_find_living(model, ppid) : NULL;
}

static void forked(struct model *model, struct thread *current, const struct event *event)
{
	int tid = event_int(event, F_child_tid), pid = event_int_or(event, F_child_pid,
								    TID_UNKNOWN);
	int parent_tid = event_int(event, F_parent_tid);
	int ppid = event_int_or(event, F_parent_pid, TID_UNKNOWN);
	/* LTTng leaves the flags out, and a thread nearly always has these. */
	u64 flags = event_int_or(event, F_clone_flags,
				 pid > 0 && pid != tid ? CLONE_SHARES_FILES | CLONE_SHARES_FS : 0);
	struct thread *child, *old = thread_find(model, tid), *parent = NULL;
	struct process *process;

	if (tid <= 0)
		return;
	/* An id is free once its holder is reaped, which may be before its last switch. */
	if (old && old->place != PLACE_DEAD &&
	    !(old->exiting && (old->place == PLACE_CPU || old->place == PLACE_RUNQUEUE)))
		thread_end(model, old);
	/* Under a filter, a child may pass though its parent does not. */
	if (parent_tid > 0 && (current->key == parent_tid || !model->trace->filter_tasks))
		parent = thread_get(model, parent_tid, ppid);

	process = pid != tid ? process_find_living(model, pid) : NULL;
	if (!process) {
		process = process_new(model, pid);
		process->forked = pid == tid || pid == TID_UNKNOWN;
		if (parent && (flags & CLONE_SAME_PARENT))
			ppid = parent->process->ppid;
		if (process->forked)
			process_set_parent(model, process, ppid);
	}
	child = thread_new(model, tid, process, model->now);
	child->forked = true;
	child->namesake = thread_ref(old);
	child->kernel = event_int_or(event, F_kernel_thread, parent && parent->kernel);
	child->cgroup = event_int(event, F_cgroup);
	thread_set_comm(child, event_string(event, F_comm));
	if (parent)
		inherit_identity(child, parent, flags);
	thread_learn_identity(model, child, event);
	descriptors_inherit(model, child, parent, flags);
	schedule_newborn(model, child);
}

static void execed(struct model *model, struct thread *current, const struct event *event)
{
	int tid = event_int(event, F_tid);
	char *name;

	if (!thread_is_real(current) || tid <= 0)
		return;
	thread_set_pid(model, current, tid);
	if (current->key != tid)
		thread_take_id(model, current, tid);
	current->kernel = false;
	if (!model->trace->has[EV_task_rename]) {
		name = g_path_get_basename(event_string(event, F_filename));
		thread_set_comm(current, name);
		g_free(name);
	}
}

static void renamed(struct model *model, struct thread *current, const struct event *event)
{
	int tid = event_int(event, F_tid);
	struct thread *thread = thread_find(model, tid);

	/* A second thread's exec has the leader's id by the time it renames. */
	if (thread && thread != current && thread->exiting && thread->process == current->process)
		thread_take_id(model, current, tid);
	if (tid <= 0)
		return;
	thread = thread_get(model, tid, TID_UNKNOWN);
	thread_set_comm(thread, event_string(event, F_old_comm));
	thread_set_comm(thread, event_string(event, F_new_comm));
}

static void exited(struct model *model, const struct event *event)
{
	int tid = event_int(event, F_tid);
	struct thread *thread;

	if (tid <= 0)
		return;
	thread = thread_get(model, tid, event_int_or(event, F_pid, TID_UNKNOWN));
	thread->exiting = true;
	thread_set_comm(thread, event_string(event, F_comm));
	/* It runs on for a little, but there will be no last switch to see. */
	if (!model->sees_switches)
		thread_end(model, thread);
}

static void thread_move(struct model *model, struct thread *thread, u64 cgroup)
{
	struct cgroup_stay stay = { .cgroup = thread->cgroup };

	if (thread->place != PLACE_UNSEEN)
		settle(model, thread);
	stay.times = thread->times;
	if (!thread->stays)
		thread->stays = g_array_new(false, false, sizeof(stay));
	g_array_append_val(thread->stays, stay);
	thread->cgroup = cgroup;
}

static void attached(struct model *model, const struct event *event)
{
	u64 cgroup = cgroup_learn(model, event);
	struct thread *thread = thread_find(model, event_int(event, F_tid));

	if (!thread || thread->place == PLACE_DEAD)
		return;
	if (!event_int(event, F_group)) {
		thread_move(model, thread, cgroup);
		return;
	}
	for (unsigned int i = 0; i < thread->process->threads->len; i++)
		thread_move(model, thread->process->threads->pdata[i], cgroup);
}

void lifecycle_event(struct model *model, struct thread *current, const struct event *event)
{
	switch (event->type) {
	case EV_sched_process_fork:
		forked(model, current, event);
		break;
	case EV_sched_process_exec:
		execed(model, current, event);
		break;
	case EV_sched_process_exit:
		exited(model, event);
		break;
	case EV_task_rename:
		renamed(model, current, event);
		break;
	case EV_task_credentials:
	case EV_exec_credentials:
	case EV_task_namespaces:
		if (thread_is_real(current))
			thread_learn_identity(model, current, event);
		break;
	case EV_cgroup_mkdir:
		if (!event_int(event, F_hierarchy))
			cgroup_learn(model, event);
		break;
	case EV_cgroup_attach_task:
		if (!event_int(event, F_hierarchy))
			attached(model, event);
		break;
	default:
		break;
	}
}

struct thread *lifecycle_dumped(struct model *model, const struct event *event)
{
	int tid = event_int(event, F_tid);
	struct thread *thread = thread_find(model, tid);
	u64 cgroup = cgroup_learn(model, event);

	if (tid <= 0 || event_task_state(event, F_state) == TASK_DEAD)
		return NULL;
	/* It died between being looked at and being written down. */
	if (thread && thread->place == PLACE_DEAD && thread->end >= model->dump_began)
		return NULL;

	thread = thread_get(model, tid, event_int_or(event, F_pid, TID_UNKNOWN));
	if (!*thread->comm || thread->place == PLACE_UNSEEN)
		thread_set_comm(thread, event_string(event, F_comm));
	if (!thread->from_user)
		thread->kernel = event_int(event, F_kernel_thread);
	if (!thread->cgroup)
		thread->cgroup = cgroup;
	else if (cgroup && cgroup != thread->cgroup)
		thread_move(model, thread, cgroup);
	if (!thread->process->forked && !thread->process->parent)
		process_set_parent(model, thread->process, event_int(event, F_ppid));
	/* The dump has the rest only for a process's first thread. */
	if (!thread->identity.has_credentials)
		thread->identity = thread->process->leader->identity;
	thread_learn_identity(model, thread, event);
	return thread;
}

void lifecycle_dumped_identity(struct model *model, const struct event *event)
{
	struct thread *thread = thread_find(model, event_int(event, F_tid));

	if (thread && thread->place != PLACE_DEAD)
		thread_learn_identity(model, thread, event);
}
