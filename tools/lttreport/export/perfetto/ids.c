// SPDX-License-Identifier: GPL-2.0
#include "ids.h"

/* Added to an id for each earlier user. It is above any pid, and leaves the digits readable. */
#define ID_STRIDE	10000000
/* The kernel's limit. The ids above it are spare, for CPUs and for what the stride cannot hold. */
#define MAX_ID		(1 << 22)

struct id_space {
	GHashTable *uses;
	int spare;		/* the last that was given out */
};

/* In these two, 0 stands for an id that has not been given yet. */
struct thread_ids {
	int pid, tid;
};

struct process_id {
	int pid;
	bool shared;		/* with one of its threads */
};

struct ids {
	struct id_space *space;
	GArray *threads, *processes;	/* by serial */
	GPtrArray *cpus;
	int cpus_pid;
};

struct id_space *id_space_new(void)
{
	struct id_space *space = g_new(struct id_space, 1);

	*space = (struct id_space){ g_hash_table_new(NULL, NULL), MAX_ID };
	return space;
}

struct ids *ids_new(struct id_space *space)
{
	struct ids *ids = g_new(struct ids, 1);

	*ids = (struct ids){
		.space = space,
		.threads = g_array_new(false, true, sizeof(struct thread_ids)),
		.processes = g_array_new(false, true, sizeof(struct process_id)),
		.cpus = g_ptr_array_new(),
		.cpus_pid = ++space->spare,
	};
	return ids;
}

static int unique_id(struct id_space *space, int id)
{
	void *key = GINT_TO_POINTER(id);
	int earlier = GPOINTER_TO_INT(g_hash_table_lookup(space->uses, key));

	if (id <= 0 || id > MAX_ID || earlier == G_MAXINT / ID_STRIDE)
		return ++space->spare;
	g_hash_table_insert(space->uses, key, GINT_TO_POINTER(earlier + 1));
	return id + earlier * ID_STRIDE;
}

static struct thread_ids *thread_ids(struct ids *ids, const struct thread *thread)
{
	return thread_slot(ids->threads, struct thread_ids, thread);
}

/* The process's pid must be known. */
static struct process_id *process_id(struct ids *ids, const struct process *process)
{
	struct process_id *id;
	int leader;

	if (process->serial >= ids->processes->len)
		g_array_set_size(ids->processes, process->serial + 1);
	id = &g_array_index(ids->processes, struct process_id, process->serial);
	if (id->pid)
		return id;
	/* Its first thread may have got an id before the trace told its pid. */
	leader = process->leader ? thread_ids(ids, process->leader)->tid : 0;
	id->shared = leader % ID_STRIDE == process->pid;
	id->pid = id->shared ? leader : unique_id(ids->space, process->pid);
	return id;
}

int ids_tid(struct ids *ids, const struct thread *thread)
{
	int tid = thread_ids(ids, thread)->tid;
	struct process_id *process;

	if (tid)
		return tid;
	process = thread_pid(thread) > 0 ? process_id(ids, thread->process) : NULL;
	if (process && !process->shared && thread->tid == thread_pid(thread)) {
		process->shared = true;
		tid = process->pid;
	} else {
		tid = unique_id(ids->space, thread->tid);
	}
	thread_ids(ids, thread)->tid = tid;
	return tid;
}

int ids_pid(struct ids *ids, const struct thread *thread)
{
	int pid = thread_ids(ids, thread)->pid;

	if (pid)
		return pid;
	pid = thread_pid(thread) > 0 ? process_id(ids, thread->process)->pid : ids_tid(ids, thread);
	thread_ids(ids, thread)->pid = pid;
	return pid;
}

bool ids_has_thread(const struct ids *ids, const struct thread *thread)
{
	return thread->serial < ids->threads->len &&
	       g_array_index(ids->threads, struct thread_ids, thread->serial).tid;
}

int ids_cpus_pid(const struct ids *ids)
{
	return ids->cpus_pid;
}

int ids_cpu_tid(struct ids *ids, unsigned int cpu)
{
	void **slot = array_slot(ids->cpus, cpu);

	if (!*slot)
		*slot = GINT_TO_POINTER(++ids->space->spare);
	return GPOINTER_TO_INT(*slot);
}

bool ids_has_cpu(const struct ids *ids, unsigned int cpu)
{
	return cpu < ids->cpus->len && ids->cpus->pdata[cpu];
}
