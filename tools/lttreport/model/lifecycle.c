// SPDX-License-Identifier: GPL-2.0
/* The lives of threads and processes: ids, names, parents and cgroups. */
#include "descriptors.h"
#include "internal.h"

struct thread *thread_find(const struct model *model, int tid)
{
	return g_hash_table_lookup(model->by_tid, GINT_TO_POINTER(tid));
}

static struct process *process_find_living(const struct model *model, int pid)
{
	struct process *process = g_hash_table_lookup(model->by_pid, GINT_TO_POINTER(pid));

	return process && process->threads->len ? process : NULL;
}

static void process_set_pid(struct model *model, struct process *process, int pid)
{
	process->pid = pid;
	if (pid != TID_UNKNOWN)
		g_hash_table_insert(model->by_pid, GINT_TO_POINTER(pid), process);
}

static struct process *process_new(struct model *model, int pid)
{
	struct process *process = g_new0(struct process, 1);

	process->ppid = TID_UNKNOWN;
	process->threads = g_ptr_array_new();
	process->serial = model->processes->len;
	g_ptr_array_add(model->processes, process);
	process_set_pid(model, process, pid);
	return process;
}

static void process_add(struct process *process, struct thread *thread)
{
	thread->process = process;
	g_ptr_array_add(process->threads, thread);
	if (!process->leader || thread->tid == process->pid)
		process->leader = thread;
}

static struct thread *thread_new(struct model *model, int tid, struct process *process,
				 u64 begin)
{
	struct thread *thread = g_new0(struct thread, 1);

	thread->tid = tid;
	thread->first_tid = tid;
	thread->key = tid;
	thread->begin = begin;
	thread->since = begin;
	thread->seen_at = model->sequence;
	thread->serial = model->threads->len;
	g_ptr_array_add(model->threads, thread);
	g_hash_table_insert(model->by_tid, GINT_TO_POINTER(tid), thread);
	g_hash_table_add(model->living, thread);
	process_add(process, thread);
	return thread;
}

void thread_end(struct model *model, struct thread *thread)
{
	if (thread->cpu)
		cpu_vacate(model, thread->cpu);
	settle(model, thread);
	call_end(model, thread, CALL_DIED);
	descriptors_release(model, thread);
	thread->place = PLACE_DEAD;
	thread->end = model->now;
	g_ptr_array_remove_fast(thread->process->threads, thread);
	g_hash_table_remove(model->living, thread);
}

/* The earliest time from which a thread that is met now may have existed. */
static u64 earliest_begin(const struct model *model, bool reused)
{
	if (!model->sees_all)
		return model->now;
	/* A dump would have had it, so its fork was lost since. */
	if (reused || (model->dump_ended && model->gap_time > model->dump_ended))
		return model->uncovered || reused ? model->now : model->covered_time;
	return model->trace->begin;
}

/* The living thread with this id, which is made if there is none. */
struct thread *thread_get(struct model *model, int tid, int pid)
{
	struct thread *thread = thread_find(model, tid);
	struct process *process;

	if (thread && thread->place != PLACE_DEAD) {
		thread_set_pid(model, thread, pid);
		if (pid == TID_UNKNOWN || pid == thread->process->pid)
			return thread;
		/* It died, and its id was used again, out of sight. */
		thread_end(model, thread);
	}
	process = process_find_living(model, pid) ?: process_new(model, pid);
	thread = thread_new(model, tid, process, earliest_begin(model, thread));
	descriptors_join(model, thread);
	return thread;
}

/* Until its pid is known, a thread is alone in a process without one. */
void thread_set_pid(struct model *model, struct thread *thread, int pid)
{
	struct process *process;

	if (pid == TID_UNKNOWN || thread->process->pid != TID_UNKNOWN)
		return;
	process = process_find_living(model, pid);
	if (!process) {
		process_set_pid(model, thread->process, pid);
		return;
	}
	g_ptr_array_remove_fast(thread->process->threads, thread);
	thread->process->leader = NULL;
	process_add(process, thread);
	descriptors_join(model, thread);
}

void thread_set_comm(struct thread *thread, const char *comm)
{
	g_strlcpy(thread->comm, comm, COMM_SIZE);
	if (!*thread->first_comm)
		g_strlcpy(thread->first_comm, comm, COMM_SIZE);
}

/* An exec from a second thread: @thread and the holder of @tid exchange ids. */
void thread_take_id(struct model *model, struct thread *thread, int tid)
{
	struct thread *other = thread_find(model, tid), *heir;

	g_hash_table_remove(model->by_tid, GINT_TO_POINTER(thread->key));
	if (other) {
		other->key = thread->key;
		g_hash_table_insert(model->by_tid, GINT_TO_POINTER(other->key), other);
	}
	thread->key = tid;
	g_hash_table_insert(model->by_tid, GINT_TO_POINTER(tid), thread);

	/* The old leader is reported under the id that it lived with. */
	heir = other && other->key == thread->process->pid ? other : thread;
	heir->tid = heir->key;
	heir->process->leader = heir;
}

static void process_set_parent(struct model *model, struct process *process, int ppid)
{
	process->ppid = ppid;
	process->parent = ppid > 0 && ppid != process->pid ?
			  process_find_living(model, ppid) : NULL;
}

static void forked(struct model *model, struct thread *current, const struct event *event)
{
	int tid = event_int(event, F_child_tid), pid = event_int_or(event, F_child_pid, TID_UNKNOWN);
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
	child->namesake = old;
	child->kernel = event_int_or(event, F_kernel_thread, parent && parent->kernel);
	child->cgroup = event_int(event, F_cgroup);
	thread_set_comm(child, event_string(event, F_comm));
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

const char *cgroup_path(const struct model *model, u64 cgroup)
{
	return g_hash_table_lookup(model->cgroups, &cgroup);
}

static u64 learn_cgroup(struct model *model, const struct event *event)
{
	u64 cgroup = event_int(event, F_cgroup);
	const char *path = event_string(event, F_cgroup_path);

	if (cgroup && *path && !cgroup_path(model, cgroup))
		g_hash_table_insert(model->cgroups, g_memdup2(&cgroup, sizeof(cgroup)),
				    g_strdup(path));
	return cgroup;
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
	u64 cgroup = learn_cgroup(model, event);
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

void threads_event(struct model *model, struct thread *current, const struct event *event)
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
	case EV_cgroup_mkdir:
		if (!event_int(event, F_hierarchy))
			learn_cgroup(model, event);
		break;
	case EV_cgroup_attach_task:
		if (!event_int(event, F_hierarchy))
			attached(model, event);
		break;
	default:
		break;
	}
}

/* NULL if the thread is past caring about. */
struct thread *threads_dumped(struct model *model, const struct event *event)
{
	int tid = event_int(event, F_tid);
	struct thread *thread = thread_find(model, tid);
	u64 cgroup = learn_cgroup(model, event);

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
	return thread;
}

void threads_free(struct model *model)
{
	for (unsigned int i = 0; i < model->threads->len; i++) {
		struct thread *thread = model->threads->pdata[i];

		descriptors_release(model, thread);
		if (thread->stays)
			g_array_unref(thread->stays);
		g_free(thread);
	}
	for (unsigned int i = 0; i < model->processes->len; i++) {
		struct process *process = model->processes->pdata[i];

		g_ptr_array_unref(process->threads);
		g_free(process);
	}
}
