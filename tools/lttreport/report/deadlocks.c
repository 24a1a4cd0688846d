// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "blockers.h"
#include "deadlocks.h"
#include "model/descriptors.h"
#include "model/sockets.h"

/* A younger wait may be about to end, as by a packet that is on its way. */
#define SETTLED		(100 * NSEC_PER_MSEC)

struct wait {
	unsigned int cycle;	/* from 1; 0 for one that is not listed as a deadlock */
	int tid, pid, next_tid;
	char comm[COMM_SIZE];
	struct call call;
	char *text;
	bool inferred;
};

struct deadlocks {
	const struct host *host;
	const struct locks *locks;
	GArray *members;
	unsigned int cycles;
	GHashTable *reported;	/* by thread_ref(): when its call among the members began */
	GHashTable *at_end;	/* waits by thread_ref(); NULL until the end */
	u64 searched;		/* when it last was */
};

static struct wait wait_of(const struct blocker *blocker)
{
	const struct thread *thread = blocker->waiter;
	struct wait wait = {
		.tid = thread->tid, .pid = thread_pid(thread), .call = thread->call,
		.text = g_strdup(blocker->text), .inferred = blocker->inferred,
	};

	memcpy(wait.comm, thread->comm, COMM_SIZE);
	return wait;
}

/* Returns the blockers, by thread, of which every thread that could help is itself among them. */
static GHashTable *find_stuck(const struct model *model, const GPtrArray *blockers)
{
	GHashTable *stuck = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) dependants =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) free_to_go = g_ptr_array_new();

	for (unsigned int i = 0; i < blockers->len; i++) {
		struct blocker *blocker = blockers->pdata[i];
		const struct call *call = &blocker->waiter->call;

		if (blocker->closed && blocker->threads->len &&
		    (!call->entered || MIN(model->now, model->to) >= call->begin + SETTLED))
			g_hash_table_insert(stuck, blocker->waiter, blocker);
	}
	for (unsigned int i = 0; i < blockers->len; i++) {
		const struct blocker *blocker = blockers->pdata[i];

		for (unsigned int j = 0; j < blocker->threads->len; j++) {
			void *helper = blocker->threads->pdata[j];

			if (!g_hash_table_contains(dependants, helper)) {
				g_hash_table_insert(dependants, helper, g_ptr_array_new());
				if (!g_hash_table_contains(stuck, helper))
					g_ptr_array_add(free_to_go, helper);
			}
			g_ptr_array_add(g_hash_table_lookup(dependants, helper), blocker->waiter);
		}
	}
	for (unsigned int i = 0; i < free_to_go->len; i++) {
		const GPtrArray *helped = g_hash_table_lookup(dependants, free_to_go->pdata[i]);

		for (unsigned int j = 0; helped && j < helped->len; j++)
			if (g_hash_table_remove(stuck, helped->pdata[j]))
				g_ptr_array_add(free_to_go, helped->pdata[j]);
	}
	return stuck;
}

/* Of the threads that it waits for, the first by tid, and another process's before its own. */
static const struct blocker *next_of(GHashTable *stuck, const struct blocker *blocker)
{
	const struct process *own = blocker->waiter->process;
	const struct thread *best = blocker->threads->pdata[0];

	for (unsigned int i = 1; i < blocker->threads->len; i++) {
		const struct thread *thread = blocker->threads->pdata[i];

		if ((compare(thread->process == own, best->process == own) ?:
		     compare(thread->tid, best->tid)) < 0)
			best = thread;
	}
	return g_hash_table_lookup(stuck, best);
}

static bool is_news(const struct deadlocks *deadlocks, const struct thread *thread)
{
	const u64 ref = thread_ref(thread), *begin = g_hash_table_lookup(deadlocks->reported, &ref);

	return host_selects(deadlocks->host, thread) && (!begin || *begin != thread->call.begin);
}

static void keep_cycle(struct deadlocks *deadlocks, GHashTable *stuck, const struct blocker *first)
{
	const struct blocker *at = first;
	bool wanted = false;

	do {
		wanted |= is_news(deadlocks, at->waiter);
		at = next_of(stuck, at);
	} while (at != first);
	if (!wanted)
		return;
	deadlocks->cycles++;
	do {
		const u64 ref = thread_ref(at->waiter);
		struct wait wait = wait_of(at);

		at = next_of(stuck, at);
		wait.cycle = deadlocks->cycles;
		wait.next_tid = at->waiter->tid;
		g_array_append_val(deadlocks->members, wait);
		g_hash_table_insert(deadlocks->reported, g_memdup2(&ref, sizeof(ref)),
				    g_memdup2(&wait.call.begin, sizeof(u64)));
	} while (at != first);
}

static void search(struct deadlocks *deadlocks, const GPtrArray *blockers)
{
	g_autoptr(GHashTable) stuck = find_stuck(deadlocks->host->model, blockers);
	g_autoptr(GHashTable) visits = g_hash_table_new(NULL, NULL);

	/* From any thread that is stuck, the waits lead into a cycle. */
	for (unsigned int i = 0; i < blockers->len; i++) {
		const struct blocker *at = blockers->pdata[i];

		if (!g_hash_table_contains(stuck, at->waiter))
			continue;
		for (; !g_hash_table_contains(visits, at); at = next_of(stuck, at))
			g_hash_table_insert(visits, (void *)at, GUINT_TO_POINTER(i));
		if (GPOINTER_TO_UINT(g_hash_table_lookup(visits, at)) == i)
			keep_cycle(deadlocks, stuck, at);
	}
	deadlocks->searched = deadlocks->host->model->now;
}

static void finish(struct deadlocks *deadlocks)
{
	g_autoptr(GPtrArray) blockers = NULL;

	if (deadlocks->at_end)
		return;
	blockers = blockers_find(deadlocks->host, deadlocks->locks);
	search(deadlocks, blockers);
	deadlocks->at_end = g_hash_table_new(g_int64_hash, g_int64_equal);
	for (unsigned int i = 0; i < blockers->len; i++) {
		const struct blocker *blocker = blockers->pdata[i];
		const struct wait wait = wait_of(blocker);
		const u64 ref = thread_ref(blocker->waiter);

		g_hash_table_insert(deadlocks->at_end, g_memdup2(&ref, sizeof(ref)),
				    g_memdup2(&wait, sizeof(wait)));
	}
}

/* Only a thread in a syscall, or a signal, can end such a call. */
static bool waits_for_a_thread(const struct deadlocks *deadlocks, const struct thread *thread)
{
	const struct file *file;
	struct lock_wait lock;

	if (locks_wait_of(deadlocks->locks, thread, &lock))
		return !lock.timed;
	file = thread->call.nr_registers ? fd_file(thread, thread->call.registers[0]) : NULL;
	return g_str_has_prefix(thread->call.syscall->name, "wait") ||
	       (file && S_ISFIFO(file->mode)) ||
	       (file && file->socket && g_str_has_prefix(file->socket->protocol, "unix"));
}

/* A signal wakes its thread before its own event comes, so this goes by the waker. */
static bool may_end_a_deadlock(const struct deadlocks *deadlocks, const struct thread *current,
			       const struct event *event)
{
	const struct model *model = deadlocks->host->model;
	const struct thread *thread;

	if (event->time < model->from || event->time - deadlocks->searched < SETTLED)
		return false;
	thread = thread_find(model, event_int(event, F_tid));
	if (!thread || !thread->call.active || !thread->call.syscall ||
	    event->time - thread->call.begin < SETTLED || !may_be_signal(current, thread, event))
		return false;
	return (event_int(event, F_waker_tid) && !current->kernel) ||
	       waits_for_a_thread(deadlocks, thread);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct deadlocks *deadlocks = data;

	if (deadlocks->at_end)
		return;
	if (host_is_ending(deadlocks->host, event)) {
		finish(deadlocks);
	} else if (event->type == EV_sched_waking && thread &&
		   may_end_a_deadlock(deadlocks, thread, event)) {
		g_autoptr(GPtrArray) blockers = blockers_find(deadlocks->host, deadlocks->locks);

		search(deadlocks, blockers);
	}
}

struct deadlocks *deadlocks_watch(struct host *host, const struct locks *locks)
{
	static const struct observer observer = { .event = on_event };
	struct deadlocks *deadlocks = g_new0(struct deadlocks, 1);

	deadlocks->host = host;
	deadlocks->locks = locks;
	deadlocks->members = g_array_new(false, false, sizeof(struct wait));
	deadlocks->reported = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
	model_watch(host->model, &observer, deadlocks);
	return deadlocks;
}

const char *deadlocks_wait_of(struct deadlocks *deadlocks, const struct thread *thread,
			      bool *inferred)
{
	const u64 ref = thread_ref(thread);
	const struct wait *wait;

	finish(deadlocks);
	wait = g_hash_table_lookup(deadlocks->at_end, &ref);
	if (!wait || wait->call.begin != thread->call.begin)
		return NULL;
	*inferred = wait->inferred;
	return wait->text;
}

void put_wait(struct output *out, const char *heading, const char *text, bool inferred)
{
	g_autofree char *marked = text && inferred ? g_strconcat(text, " (inferred)", NULL) : NULL;

	put_text(out, "waits_on", NULL, text);
	put_bool(out, "inferred", NULL, !!marked);
	put_text(out, NULL, heading, marked ?: text);
}

void deadlocks_put(struct deadlocks *deadlocks, struct output *out)
{
	for (unsigned int i = 0; i < deadlocks->members->len && table_row(out); i++) {
		const struct wait *wait = &g_array_index(deadlocks->members, struct wait, i);

		put_host(out, deadlocks->host);
		put_int(out, "cycle", "CYCLE", wait->cycle);
		put_time(known_if(out, wait->call.entered), "begin_ns", "START", wait->call.begin);
		put_id(out, "tid", "TID", wait->tid);
		put_id(out, "pid", NULL, wait->pid);
		put_text(out, "comm", "COMM", wait->comm);
		put_text(out, "name", "SYSCALL", wait->call.syscall->name);
		put_id(out, "next_tid", NULL, wait->next_tid);
		put_wait(out, "WAITS ON", wait->text, wait->inferred);
	}
}
