// SPDX-License-Identifier: GPL-2.0
#include "registry.h"

/* Events may still name a thread that has just died, such as a kill or a wait for it. */
#define DEAD_KEPT	4096
#define NR_RECENT	1024

void registry_init(struct model *model)
{
	model->threads = g_ptr_array_new();
	model->processes = g_ptr_array_new();
	model->thread_holes = g_array_new(false, false, sizeof(unsigned int));
	model->process_holes = g_array_new(false, false, sizeof(unsigned int));
	model->by_tid = g_hash_table_new(NULL, NULL);
	model->recent = g_new0(struct thread *, NR_RECENT);
	model->by_pid = g_hash_table_new(NULL, NULL);
	model->living = g_hash_table_new(NULL, NULL);
	model->cgroups = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
	model->by_vtid = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
}

static void thread_free(void *data)
{
	struct thread *thread = data;

	if (thread && thread->stays)
		g_array_unref(thread->stays);
	g_free(thread);
}

static void process_free(void *data)
{
	struct process *process = data;

	if (process)
		g_ptr_array_unref(process->threads);
	g_free(process);
}

void registry_free(struct model *model)
{
	g_ptr_array_set_free_func(model->threads, thread_free);
	g_ptr_array_unref(model->threads);
	g_ptr_array_set_free_func(model->processes, process_free);
	g_ptr_array_unref(model->processes);
	g_array_unref(model->thread_holes);
	g_array_unref(model->process_holes);
	g_queue_clear(&model->dead);
	g_hash_table_unref(model->by_tid);
	g_free(model->recent);
	g_hash_table_unref(model->by_pid);
	g_hash_table_unref(model->living);
	g_hash_table_unref(model->cgroups);
	g_hash_table_unref(model->by_vtid);
}

struct thread *thread_find(const struct model *model, int tid)
{
	struct thread **recent = &model->recent[(unsigned int)tid % NR_RECENT];

	if (!*recent || (*recent)->key != tid)
		*recent = g_hash_table_lookup(model->by_tid, GINT_TO_POINTER(tid));
	return *recent;
}

/* With @thread NULL, no thread has the id any longer. */
static void assign_id(struct model *model, int tid, struct thread *thread)
{
	model->recent[(unsigned int)tid % NR_RECENT] = NULL;
	if (thread)
		g_hash_table_insert(model->by_tid, GINT_TO_POINTER(tid), thread);
	else
		g_hash_table_remove(model->by_tid, GINT_TO_POINTER(tid));
}

static u64 vtid_key(const struct thread *viewer, int vtid)
{
	return (u64)viewer->identity.namespaces[NAMESPACE_PID] << 32 | (u32)vtid;
}

struct thread *thread_find_as_seen(const struct model *model, const struct thread *viewer, int vtid)
{
	const u64 key = vtid_key(viewer, vtid), *ref = g_hash_table_lookup(model->by_vtid, &key);

	return ref ? thread_of(model, *ref) : NULL;
}

void thread_learn_identity(struct model *model, struct thread *thread, const struct event *event)
{
	const u64 ref = thread_ref(thread);
	u64 key;

	identity_update(&thread->identity, event);
	key = vtid_key(thread, thread->identity.vtid);
	if (thread->identity.namespaces[NAMESPACE_PID] && thread->identity.vtid &&
	    thread->identity.vtid != thread->tid)
		g_hash_table_insert(model->by_vtid, g_memdup2(&key, sizeof(key)),
				    g_memdup2(&ref, sizeof(ref)));
}

struct process *process_find_living(const struct model *model, int pid)
{
	struct process *process = g_hash_table_lookup(model->by_pid, GINT_TO_POINTER(pid));

	return process && process->threads->len ? process : NULL;
}

void process_set_pid(struct model *model, struct process *process, int pid)
{
	process->pid = pid;
	if (pid != TID_UNKNOWN)
		g_hash_table_insert(model->by_pid, GINT_TO_POINTER(pid), process);
}

/* Returns the serial. */
static unsigned int enrol(GPtrArray *all, GArray *holes, void *member)
{
	unsigned int serial = all->len;

	if (holes->len) {
		serial = g_array_index(holes, unsigned int, holes->len - 1);
		g_array_set_size(holes, holes->len - 1);
	}
	*array_slot(all, serial) = member;
	return serial;
}

static void *strike_off(const struct model *model, GPtrArray *all, GArray *holes,
			unsigned int serial)
{
	if (model->trace->tap)
		g_array_append_val(holes, serial);
	return g_steal_pointer(&all->pdata[serial]);
}

struct process *process_new(struct model *model, int pid)
{
	struct process *process = g_new0(struct process, 1);

	process->ppid = TID_UNKNOWN;
	process->threads = g_ptr_array_new();
	process->serial = enrol(model->processes, model->process_holes, process);
	process_set_pid(model, process, pid);
	return process;
}

static void process_add(struct process *process, struct thread *thread)
{
	thread->process = process;
	thread->rank = process->threads->len;
	g_ptr_array_add(process->threads, thread);
	process->users++;
	if (!process->leader || thread->tid == process->pid)
		process->leader = thread;
}

struct thread *thread_new(struct model *model, int tid, struct process *process, u64 begin)
{
	struct thread *thread = g_new0(struct thread, 1);

	thread->tid = tid;
	thread->first_tid = tid;
	thread->key = tid;
	thread->begin = begin;
	thread->since = begin;
	thread->seen_at = model->sequence;
	thread->serial = enrol(model->threads, model->thread_holes, thread);
	thread->number = model->threads_made++;
	assign_id(model, tid, thread);
	g_hash_table_add(model->living, thread);
	process_add(process, thread);
	return thread;
}

static void process_remove(struct thread *thread)
{
	GPtrArray *threads = thread->process->threads;

	((struct thread *)threads->pdata[threads->len - 1])->rank = thread->rank;
	g_ptr_array_remove_index_fast(threads, thread->rank);
}

void thread_change_process(struct thread *thread, struct process *process)
{
	process_remove(thread);
	thread->process->users--;
	thread->process->leader = NULL;
	process_add(process, thread);
}

void thread_set_comm(struct thread *thread, const char *comm)
{
	if (!strncmp(thread->comm, comm, COMM_SIZE))
		return;
	g_strlcpy(thread->comm, comm, COMM_SIZE);
	if (!*thread->first_comm)
		g_strlcpy(thread->first_comm, comm, COMM_SIZE);
}

void thread_take_id(struct model *model, struct thread *thread, int tid)
{
	struct thread *other = thread_find(model, tid), *heir;

	assign_id(model, thread->key, NULL);
	if (other) {
		other->key = thread->key;
		assign_id(model, other->key, other);
	}
	thread->key = tid;
	assign_id(model, tid, thread);

	/* The old leader is reported under the id that it lived with. */
	heir = other && other->key == thread->process->pid ? other : thread;
	heir->tid = heir->key;
	heir->process->leader = heir;
}

static void forget(struct model *model, struct thread *thread)
{
	const u64 key = vtid_key(thread, thread->identity.vtid);
	struct process *process = thread->process;

	notify(model, gone, thread);
	if (thread_find(model, thread->key) == thread)
		assign_id(model, thread->key, NULL);
	if (thread_find_as_seen(model, thread, thread->identity.vtid) == thread)
		g_hash_table_remove(model->by_vtid, &key);
	thread_free(strike_off(model, model->threads, model->thread_holes, thread->serial));
	if (--process->users)
		return;
	if (g_hash_table_lookup(model->by_pid, GINT_TO_POINTER(process->pid)) == process)
		g_hash_table_remove(model->by_pid, GINT_TO_POINTER(process->pid));
	process_free(strike_off(model, model->processes, model->process_holes, process->serial));
}

void thread_bury(struct model *model, struct thread *thread)
{
	process_remove(thread);
	g_hash_table_remove(model->living, thread);
	if (model->keeps_dead)
		return;
	g_queue_push_tail(&model->dead, thread);
	/* Two for each death, since a leader has to queue again until the others are gone. */
	for (int i = 0; i < 2 && model->dead.length > DEAD_KEPT; i++) {
		struct thread *oldest = g_queue_pop_head(&model->dead);

		if (oldest == oldest->process->leader && oldest->process->users > 1)
			g_queue_push_tail(&model->dead, oldest);
		else
			forget(model, oldest);
	}
}

const char *cgroup_path(const struct model *model, u64 cgroup)
{
	return g_hash_table_lookup(model->cgroups, &cgroup);
}

u64 cgroup_learn(struct model *model, const struct event *event)
{
	u64 cgroup = event_int(event, F_cgroup);
	const char *path = event_string(event, F_cgroup_path);

	if (cgroup && *path && !cgroup_path(model, cgroup))
		g_hash_table_insert(model->cgroups, g_memdup2(&cgroup, sizeof(cgroup)),
				    g_strdup(path));
	return cgroup;
}
