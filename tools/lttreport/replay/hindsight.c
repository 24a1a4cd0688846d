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
#include "descriptors.h"
#include "hindsight.h"
#include "input/reader.h"
#include "internal.h"

struct fact {
	u64 due;		/* after this many events */
	enum { FACT_IDENTITY, FACT_NAME, FACT_BINDING } kind;
	int tid, pid;

	const struct process *process;	/* the scout's */
	struct file *file;
	int fd;

	int ppid;
	bool kernel;
	u64 cgroup;
	char comm[COMM_SIZE];
};

struct hindsight {
	GArray *facts;
	unsigned int next;
	GPtrArray *held;	/* files, so that their inodes can be looked up */
};

static void note_binding(struct hindsight *hindsight, struct model *model,
			 const struct model *scout, const struct event *event)
{
	const struct thread *thread = descriptors_owner(scout, event);
	struct fact fact = { .kind = FACT_BINDING, .fd = event_int_or(event, F_fd, FD_CWD) };

	if (!thread || thread->place == PLACE_DEAD ||
	    fd_bound_at(thread, fact.fd) > scout->covered_at)
		return;
	fact.file = file_of_event(model, event);
	g_ptr_array_add(hindsight->held, fact.file);
	if (scout->uncovered || !scout->sees_switches)
		return;

	fact.tid = thread->tid;
	fact.pid = thread->process->pid;
	fact.process = thread->process;
	fact.due = scout->covered_at;
	if (thread->begin > scout->trace->begin)
		fact.due = MAX(fact.due, thread->seen_at);
	g_array_append_val(hindsight->facts, fact);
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

struct hindsight *hindsight_gather(struct model *model)
{
	struct hindsight *hindsight = g_new0(struct hindsight, 1);
	struct trace *trace = model->trace;
	struct model *scout = model_new(trace, trace->begin, trace->end, model->track_files);
	GArray *unnamed = g_array_new(false, true, sizeof(struct fact));
	struct reader *reader = reader_open(trace);
	struct event event;

	scout->shows_progress = true;
	hindsight->facts = g_array_new(false, false, sizeof(struct fact));
	hindsight->held = g_ptr_array_new_with_free_func((GDestroyNotify)file_put);
	while (!scout->dump_ended && reader_next(reader, &event)) {
		if (model->track_files &&
		    (event.type == EV_statedump_fd || event.type == EV_statedump_cwd))
			note_binding(hindsight, model, scout, &event);
		else if (event.cpu != CPU_NONE && scout->sees_switches)
			note_name(hindsight, unnamed, scout, &event);
		model_step(scout, &event);
	}
	g_array_unref(unnamed);
	reader_close(reader);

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
		fd_bind(model, thread, fact->fd, file_ref(fact->file));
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
