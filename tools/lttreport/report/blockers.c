// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "blockers.h"
#include "call_set.h"
#include "model/descriptors.h"
#include "model/sockets.h"

#define NAMES_SHOWN	3
/* Beyond this many, a wait is not followed: one of them is all but sure to be able to run. */
#define THREADS_MAX	256

#define WAITID_PID	1

struct end {
	const struct process *process;
	s64 flags;
};

struct survey {
	const struct host *host;
	GHashTable *ends;	/* arrays of them, by file */
	GHashTable *sockets;	/* files, by the name under which their peers know them */
	GHashTable *children;	/* arrays of processes, by their parent's pid */
	bool complete;		/* every process and every descriptor is known */
};

static void index_socket(struct survey *survey, struct file *file)
{
	const struct socket *socket = file->socket;

	if (socket->peer_ino)
		g_hash_table_insert(survey->sockets, g_strdup_printf("%llu", socket->peer_ino),
				    file);
	else if (!strcmp(socket->protocol, "tcp") && *socket->peer)
		g_hash_table_insert(survey->sockets,
				    g_strconcat(socket->peer, " ", socket->local, NULL), file);
}

static void index_descriptors(struct survey *survey, const struct thread *thread)
{
	g_autoptr(GArray) fds = fd_list(thread);

	for (unsigned int i = 0; i < fds->len; i++) {
		const int fd = g_array_index(fds, int, i);
		struct file *file = fd_file(thread, fd);
		GArray *ends;

		survey->complete &= !!file;
		if (!file || (!S_ISFIFO(file->mode) && !file->socket))
			continue;
		ends = g_hash_table_lookup(survey->ends, file);
		if (!ends) {
			ends = g_array_new(false, false, sizeof(struct end));
			g_hash_table_insert(survey->ends, file, ends);
		}
		g_array_append_vals(ends, &(struct end){ thread->process, fd_flags(thread, fd) },
				    1);
		if (file->socket)
			index_socket(survey, file);
	}
}

static void index_process(struct survey *survey, const struct process *process)
{
	GPtrArray *siblings = g_hash_table_lookup(survey->children, GINT_TO_POINTER(process->ppid));
	const struct fd_table *last = NULL;

	if (!siblings) {
		siblings = g_ptr_array_new();
		g_hash_table_insert(survey->children, GINT_TO_POINTER(process->ppid), siblings);
	}
	g_ptr_array_add(siblings, (void *)process);
	for (unsigned int i = 0; i < process->threads->len; i++) {
		const struct thread *thread = process->threads->pdata[i];

		if (thread->files != last && !thread->kernel)
			index_descriptors(survey, thread);
		last = thread->files;
	}
}

static int by_pid(const void *a, const void *b)
{
	return compare((*(struct process *const *)a)->pid, (*(struct process *const *)b)->pid);
}

static void add_threads(struct blocker *blocker, const struct process *process)
{
	blocker->closed &= blocker->threads->len + process->threads->len <= THREADS_MAX;
	if (blocker->closed)
		g_ptr_array_extend(blocker->threads, process->threads, NULL, NULL);
}

/* A process may be listed more than once. False if there is none but the waiter's own. */
static bool wait_for(struct blocker *blocker, GString *text, const char *role, GPtrArray *processes)
{
	unsigned int named = 0;

	g_ptr_array_sort(processes, by_pid);
	for (unsigned int i = 0; i < processes->len; i++) {
		const struct process *process = processes->pdata[i];

		if (i && process == processes->pdata[i - 1])
			continue;
		add_threads(blocker, process);
		if (process != blocker->waiter->process && named++ < NAMES_SHOWN)
			g_string_append_printf(text, "%s %s %d", named > 1 ? "," : role,
					       process->leader->comm, process->pid);
	}
	if (named > NAMES_SHOWN)
		g_string_append_printf(text, " and %u more", named - NAMES_SHOWN);
	return named;
}

static bool is_call(const struct call *call, const char *names)
{
	static GHashTable *sets;

	sets = sets ?: g_hash_table_new(NULL, NULL);
	if (!g_hash_table_contains(sets, names))
		g_hash_table_insert(sets, (void *)names, call_set_parse(names));
	return call_set_has(g_hash_table_lookup(sets, names), call->syscall->name);
}

static const struct file *peer_of(const struct survey *survey, const struct file *file)
{
	const struct socket *socket = file->socket;
	g_autofree char *name = NULL;

	if (socket->peer_ino)
		return inodes_find_socket(survey->host->model->inodes, socket->peer_ino);
	name = strcmp(socket->protocol, "tcp") ? g_strdup_printf("%llu", file->ino) :
						 g_strconcat(socket->local, " ", socket->peer,
							     NULL);
	return g_hash_table_lookup(survey->sockets, name);
}

static void find_other_end(const struct survey *survey, struct blocker *blocker, GString *text)
{
	const struct call *call = &blocker->waiter->call;
	const bool writes = is_call(call, "write*,send,sendto,sendm*");
	const struct file *file = fd_file(blocker->waiter, call->registers[0]);
	g_autoptr(GPtrArray) processes = g_ptr_array_new();
	const GArray *ends;

	if (!file)
		return;
	ends = g_hash_table_lookup(survey->ends, file->socket ? peer_of(survey, file) : file);
	for (unsigned int i = 0; ends && i < ends->len; i++) {
		const struct end *end = &g_array_index(ends, struct end, i);

		if (file->socket || end->flags < 0 ||
		    (end->flags & ACCESS_MODE) != (writes ? WRITE_ONLY : READ_ONLY))
			g_ptr_array_add(processes, (void *)end->process);
	}
	/* Anyone may open a FIFO, or send a datagram. A socket may have a timeout. */
	blocker->closed = survey->complete && (file->socket ? !file->socket->datagrams :
							      g_str_has_prefix(file->path,
									       "pipe:"));
	blocker->inferred = file->socket && !strcmp(file->socket->protocol, "tcp");
	blocker->closed &= wait_for(blocker, text, file->socket ? "peer" : writes ? "reader" :
				    "writer",
				    processes);
}

static void find_children(const struct survey *survey, struct blocker *blocker, GString *text)
{
	const struct thread *thread = blocker->waiter, *child = NULL;
	const struct call *call = &thread->call;
	GPtrArray *children = g_hash_table_lookup(survey->children,
						  GINT_TO_POINTER(thread_pid(thread)));
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();
	int id = call->registers[0];

	if (!strcmp(call->syscall->name, "waitid"))
		id = id == WAITID_PID && call->nr_registers > 1 ? (int)call->registers[1] : 0;
	if (id > 0)
		child = thread_find_as_seen(survey->host->model, thread, id);
	if (child)
		g_ptr_array_add(chosen, child->process);
	else if (id <= 0 && children)
		g_ptr_array_extend(chosen, children, NULL, NULL);
	/* Orphans go to process 1 with no event. */
	blocker->closed = child || (survey->host->model->sees_all && thread_pid(thread) != 1);
	blocker->closed &= wait_for(blocker, text, "child", chosen);
}

static void find_holder(const struct survey *survey, struct blocker *blocker, GString *text,
			const struct lock_wait *wait)
{
	struct thread *holder = thread_find(survey->host->model, wait->holder);

	lock_describe(text, wait);
	blocker->inferred = wait->inferred;
	if (holder && holder->place == PLACE_DEAD && !holder->process->threads->len)
		text_add(text, ", which has ended");
	if (!holder || holder->place == PLACE_DEAD)
		return;
	blocker->closed = !wait->timed;
	if (wait->kind == LOCK_FILE)
		add_threads(blocker, holder->process);
	else
		g_ptr_array_add(blocker->threads, holder);
}

static void blocker_free(void *data)
{
	struct blocker *blocker = data;

	g_free(blocker->text);
	g_ptr_array_unref(blocker->threads);
	g_free(blocker);
}

static void examine(const struct survey *survey, const struct locks *locks, struct thread *thread,
		    GPtrArray *found)
{
	struct blocker *blocker = g_new0(struct blocker, 1);
	const struct call *call = &thread->call;
	GString *text = g_string_new(NULL);
	struct lock_wait wait;

	blocker->waiter = thread;
	blocker->threads = g_ptr_array_new();
	if (locks_wait_of(locks, thread, &wait) && wait.sleeping)
		find_holder(survey, blocker, text, &wait);
	else if (call->nr_registers && is_call(call, "futex,futex_time64,futex_wait"))
		g_string_printf(text, "futex %#llx", call->registers[0]);
	else if (call->nr_registers && is_call(call, "wait4,waitpid,waitid"))
		find_children(survey, blocker, text);
	else if (call->nr_registers &&
		 is_call(call, "read,readv,recv*,write,writev,send,sendto,sendm*"))
		find_other_end(survey, blocker, text);
	blocker->text = g_string_free(text, false);
	if (*blocker->text)
		g_ptr_array_add(found, blocker);
	else
		blocker_free(blocker);
}

static int by_tid(const void *a, const void *b)
{
	return compare((*(struct blocker *const *)a)->waiter->tid,
		       (*(struct blocker *const *)b)->waiter->tid);
}

GPtrArray *blockers_find(const struct host *host, const struct locks *locks)
{
	const struct model *model = host->model;
	g_autoptr(GHashTable) ends =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	g_autoptr(GHashTable) sockets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      NULL);
	g_autoptr(GHashTable) children =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	struct survey survey = { host, ends, sockets, children, model->sees_all &&
				 model->dump_ended };
	g_autoptr(GPtrArray) living = g_ptr_array_new();
	GPtrArray *found = g_ptr_array_new_with_free_func(blocker_free);
	struct thread *thread;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, model->living);
	while (g_hash_table_iter_next(&iter, (void **)&thread, NULL)) {
		g_ptr_array_add(living, thread);
		if (thread == thread->process->threads->pdata[0])
			index_process(&survey, thread->process);
	}
	for (unsigned int i = 0; i < living->len; i++) {
		thread = living->pdata[i];
		if (thread->place == PLACE_ASLEEP && thread->call.active && !thread->call.cut &&
		    thread->call.syscall)
			examine(&survey, locks, thread, found);
	}
	g_ptr_array_sort(found, by_tid);
	return found;
}
