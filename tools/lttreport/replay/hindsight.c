// SPDX-License-Identifier: GPL-2.0
/*
 * The state dump comes after some of the events that it explains: the first
 * few of a trace, and all of a flight recording. So a scout reads ahead, and
 * works out since when each record of the dump must have been true. The real
 * model is then given the record at that point.
 *
 * A descriptor or a working directory has been as dumped since the last gap,
 * unless an event has set it since, and then no hindsight is needed. Who a
 * thread is, and which name an open inode has, hold across gaps too. A packet
 * gives only the id of the thread that it begins with; its next event with a
 * name tells what it was called then.
 */
#include "hindsight.h"
#include "model/descriptors.h"
#include "model/names.h"
#include "model/presence.h"
#include "model/sockets.h"
#include "model/step.h"

struct fact {
	u64 due;		/* after this many events */
	enum { FACT_IDENTITY, FACT_NAME, FACT_BINDING } kind;
	int tid, pid;

	const struct process *process;	/* the scout's */
	struct file *file;
	int fd;
	s64 flags;

	int ppid;
	bool kernel;
	u64 cgroup;
	char comm[COMM_SIZE];
};

struct hindsight {
	GArray *facts;
	unsigned int next;
	GPtrArray *held;	/* files, so that their inodes can be looked up */
	/* What has changed before the dump, and so was not always as dumped. */
	GHashTable *changed_mounts, *changed_sockets;
};

static void note_binding(struct hindsight *hindsight, struct model *model,
			 const struct model *scout, const struct event *event)
{
	const struct thread *thread = descriptors_owner(scout, event);
	struct fact fact = { .kind = FACT_BINDING, .fd = fd_of_event(event) };

	if (!thread || thread->place == PLACE_DEAD || event_int(event, F_host) ||
	    fd_bound_at(thread, fact.fd) > scout->covered_at)
		return;
	fact.file = file_of_event(model, NULL, event);
	fact.flags = event_int_or(event, F_flags, -1);
	file_hold_name(fact.file);
	g_ptr_array_add(hindsight->held, fact.file);
	if (scout->uncovered || !scout->sees_switches)
		return;
	/* The descriptor may be new, and its number may have stood for another file until now. */
	if (fact.fd >= 0 && !scout->trace->has[EV_fs_fd_install])
		return;

	fact.tid = thread->tid;
	fact.pid = thread->process->pid;
	fact.process = thread->process;
	fact.due = scout->covered_at;
	if (thread->begin > scout->trace->begin)
		fact.due = MAX(fact.due, thread->seen_at);
	g_array_append_val(hindsight->facts, fact);
}

/* A socket's inode, or a mount's id. */
static void *key_of(const struct event *event)
{
	return GSIZE_TO_POINTER(event_int_or(event, F_ino, event_int(event, F_id)));
}

static void note_files(struct hindsight *hindsight, struct model *model,
		       const struct model *scout, const struct event *event)
{
	switch (event->type) {
	case EV_fs_attach:
		g_hash_table_add(hindsight->changed_mounts, key_of(event));
		break;
	case EV_net_bind:
	case EV_net_connect:
		g_hash_table_add(hindsight->changed_sockets, key_of(event));
		break;
	case EV_statedump_mount:
		if (!g_hash_table_contains(hindsight->changed_mounts, key_of(event)))
			names_event(model, NULL, event);
		break;
	case EV_statedump_socket:
		if (!g_hash_table_contains(hindsight->changed_sockets, key_of(event)))
			sockets_event(model, NULL, event);
		break;
	case EV_statedump_fd:
	case EV_statedump_cwd:
	case EV_statedump_root:
		note_binding(hindsight, model, scout, event);
		names_forget(model, NULL);
		break;
	case EV_statedump_place:
	case EV_statedump_exe:
	case EV_statedump_mapping:
		names_event(model, NULL, event);
		break;
	default:
		break;
	}
}

/* @unnamed has, for each CPU, the fact that awaits a name; its tid is 0 if none does. */
static void note_name(struct hindsight *hindsight, GArray *unnamed, const struct model *scout,
		      const struct event *event)
{
	struct fact *fact;
	enum field field;

	if (event->cpu >= unnamed->len)
		g_array_set_size(unnamed, event->cpu + 1);
	fact = &g_array_index(unnamed, struct fact, event->cpu);
	if (event->type == EV_GAP_END) {
		*fact = (struct fact){
			.due = scout->sequence + 1,
			.kind = FACT_NAME,
			.tid = event->tid,
			.pid = TID_UNKNOWN,
		};
		return;
	}
	if (event->type == EV_sched_switch && event_int(event, F_prev_tid) == fact->tid)
		field = F_prev_comm;
	else if (event->type == EV_task_rename && event_int(event, F_tid) == fact->tid)
		field = F_old_comm;
	else
		return;
	g_strlcpy(fact->comm, event_string(event, field), COMM_SIZE);
	if (fact->tid > 0)
		g_array_append_val(hindsight->facts, *fact);
	fact->tid = 0;
}

static void note_identity(struct hindsight *hindsight, const struct model *scout,
			  const struct thread *thread)
{
	struct fact fact = {
		.due = thread->begin > scout->trace->begin ? thread->seen_at : 0,
		.tid = thread->tid,
		.pid = thread->process->pid,
		.ppid = thread->process->ppid,
		.kernel = thread->kernel,
		.cgroup = thread->stays ? 0 : thread->cgroup,
	};

	/* After an exec from a second thread, the id is not the one it began with. */
	if (thread->forked || thread->tid != thread->first_tid)
		return;
	memcpy(fact.comm, thread->first_comm, COMM_SIZE);
	g_array_append_val(hindsight->facts, fact);
}

static int by_due(const void *a, const void *b)
{
	const struct fact *x = a, *y = b;

	return compare(x->due, y->due) ?: compare(x->kind, y->kind);
}

struct hindsight *hindsight_gather(struct model *model, struct splice *splice)
{
	struct hindsight *hindsight = g_new0(struct hindsight, 1);
	struct trace *trace = model->trace;
	struct model *scout = model_new(trace, trace->begin, trace->end,
					NEEDS_DEAD | (model->track_files ? NEEDS_FILES : 0));
	GArray *unnamed = g_array_new(false, true, sizeof(struct fact));
	const struct event *event;

	scout->shows_progress = true;
	hindsight->facts = g_array_new(false, false, sizeof(struct fact));
	hindsight->held = g_ptr_array_new_with_free_func((GDestroyNotify)file_put);
	hindsight->changed_mounts = g_hash_table_new(NULL, NULL);
	hindsight->changed_sockets = g_hash_table_new(NULL, NULL);
	while (!scout->dump_ended && (event = splice_next(splice))) {
		if (model->track_files)
			note_files(hindsight, model, scout, event);
		if (event->cpu != CPU_NONE && scout->sees_switches)
			note_name(hindsight, unnamed, scout, event);
		model_step(scout, event);
	}
	g_array_unref(unnamed);
	g_hash_table_unref(hindsight->changed_mounts);
	g_hash_table_unref(hindsight->changed_sockets);

	/* Where tables were shared unexpectedly, a change may have gone to the wrong one. */
	for (unsigned int i = 0; i < hindsight->facts->len; i++) {
		struct fact *fact = &g_array_index(hindsight->facts, struct fact, i);

		if (fact->process && fact->process->odd_sharing)
			g_array_remove_index_fast(hindsight->facts, i--);
	}
	for (unsigned int i = 0; i < scout->threads->len; i++)
		note_identity(hindsight, scout, scout->threads->pdata[i]);
	g_array_sort(hindsight->facts, by_due);
	model_free(scout);
	return hindsight;
}

static void apply(struct model *model, const struct fact *fact)
{
	struct thread *thread = thread_get(model, fact->tid, fact->pid);

	if (fact->kind == FACT_BINDING) {
		fd_bind(model, thread, fact->fd, file_ref(fact->file), fact->flags);
		return;
	}
	if (fact->kind == FACT_NAME || !*thread->comm)
		thread_set_comm(thread, fact->comm);
	if (fact->kind == FACT_NAME)
		return;
	thread->kernel = fact->kernel;
	thread->cgroup = fact->cgroup;
	if (thread->process->ppid == TID_UNKNOWN)
		thread->process->ppid = fact->ppid;
}

u64 hindsight_apply(struct hindsight *hindsight, struct model *model)
{
	for (; hindsight->next < hindsight->facts->len; hindsight->next++) {
		const struct fact *fact =
			&g_array_index(hindsight->facts, struct fact, hindsight->next);

		if (fact->due > model->sequence)
			return fact->due;
		apply(model, fact);
	}
	return G_MAXUINT64;
}

void hindsight_free(struct hindsight *hindsight)
{
	g_ptr_array_unref(hindsight->held);
	g_array_unref(hindsight->facts);
	g_free(hindsight);
}
