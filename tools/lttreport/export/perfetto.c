// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport export --format perfetto: the Trace Event format, in JSON. A thread's
 * calls are slices, with its other states nested in and between them, and each
 * CPU is a track of the threads that it ran.
 */
#include "export.h"
#include "report/describe.h"
#include "text.h"

/* Above any pid. The format has no other way to keep two users of an id apart. */
#define ID_STRIDE	10000000
#define CPUS_PID	(ID_STRIDE - 1)

struct ids {
	int pid, tid;
	struct description description;
	enum rank rank;
};

/* A thread's time on a CPU, which grows span by span. */
struct stint {
	const struct thread *thread;
	u64 from, to;
};

struct perfetto {
	struct run run;
	FILE *file;
	GString *line;
	GPtrArray *threads, *processes;	/* struct ids, and the pid, by serial */
	GHashTable *tid_uses, *pid_uses;
	GArray *stints;			/* by CPU */
};

static int unique_id(GHashTable *uses, int id)
{
	void *key = GINT_TO_POINTER(id);
	int earlier = GPOINTER_TO_INT(g_hash_table_lookup(uses, key));

	g_hash_table_insert(uses, key, GINT_TO_POINTER(earlier + 1));
	return id + earlier % (G_MAXINT / ID_STRIDE) * ID_STRIDE;
}

static struct ids *ids_of(struct perfetto *perfetto, const struct thread *thread)
{
	void **slot = array_slot(perfetto->threads, thread->serial), **pid;
	struct ids *ids = *slot;

	if (ids)
		return ids;
	pid = array_slot(perfetto->processes, thread->process->serial);
	if (!*pid)
		*pid = GINT_TO_POINTER(unique_id(perfetto->pid_uses, thread_pid(thread) > 0 ?
						 thread_pid(thread) : thread->tid));
	ids = g_new0(struct ids, 1);
	ids->pid = GPOINTER_TO_INT(*pid);
	ids->tid = unique_id(perfetto->tid_uses, thread->tid);
	ids->description = (struct description){ g_string_new(NULL), g_string_new(NULL) };
	*slot = ids;
	return ids;
}

static GString *begin(struct perfetto *perfetto, const char *phase, const char *name, int pid,
		      int tid)
{
	GString *line = perfetto->line;

	g_string_append(g_string_assign(line, ",\n{\"ph\":\""), phase);
	text_json(g_string_append(line, "\",\"name\":"), name);
	text_int(g_string_append(line, ",\"pid\":"), pid);
	text_int(g_string_append(line, ",\"tid\":"), tid);
	return line;
}

static void end(struct perfetto *perfetto)
{
	g_string_append_c(perfetto->line, '}');
	fwrite(perfetto->line->str, 1, perfetto->line->len, perfetto->file);
}

static void append_time(struct perfetto *perfetto, u64 time)
{
	text_fixed(g_string_append(perfetto->line, ",\"ts\":"), time - perfetto->run.trace->begin, 3);
}

static GString *begin_slice(struct perfetto *perfetto, const char *category, const char *name,
			    int pid, int tid, u64 from, u64 to)
{
	GString *line = begin(perfetto, "X", name, pid, tid);

	text_json(g_string_append(line, ",\"cat\":"), category);
	append_time(perfetto, from);
	text_fixed(g_string_append(line, ",\"dur\":"), to - from, 3);
	return line;
}

static void write_name(struct perfetto *perfetto, const char *what, int pid, int tid,
		       const char *name)
{
	GString *line = begin(perfetto, "M", what, pid, tid);

	text_json(g_string_append(line, ",\"args\":{\"name\":"), name);
	g_string_append_c(line, '}');
	end(perfetto);
}

static int cpu_tid(unsigned int cpu)
{
	return CPUS_PID - MAX_CPUS + cpu;
}

static void write_stint(struct perfetto *perfetto, unsigned int cpu)
{
	const struct stint *stint = &g_array_index(perfetto->stints, struct stint, cpu);
	const struct thread *thread = stint->thread;
	GString *line;

	if (!thread || !thread->tid)
		return;
	line = begin_slice(perfetto, "cpu", thread_is_real(thread) ? thread->comm : "unknown",
			   CPUS_PID, cpu_tid(cpu), stint->from, stint->to);
	g_string_append_printf(line, ",\"args\":{\"tid\":%d}", thread->tid);
	end(perfetto);
}

static void extend_stint(struct perfetto *perfetto, const struct thread *thread, u64 from, u64 to)
{
	unsigned int cpu = thread->cpu->id;
	struct stint *stint;

	if (cpu >= perfetto->stints->len)
		g_array_set_size(perfetto->stints, cpu + 1);
	stint = &g_array_index(perfetto->stints, struct stint, cpu);
	if (stint->thread != thread) {
		write_stint(perfetto, cpu);
		*stint = (struct stint){ thread, from, to };
	}
	stint->to = to;
}

static void on_span(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	struct perfetto *perfetto = data;
	const struct ids *ids;

	if (thread->cpu)
		extend_stint(perfetto, thread, from, to);
	/* The call's own slice stands for its time in the syscall. */
	if (!thread_is_real(thread) || !run_selects(&perfetto->run, thread) ||
	    (state == STATE_SYSCALL && thread->call.active))
		return;
	ids = ids_of(perfetto, thread);
	begin_slice(perfetto, "state", state_name(state), ids->pid, ids->tid, from, to);
	end(perfetto);
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	struct perfetto *perfetto = data;
	const struct model *model = perfetto->run.model;
	u64 from = MAX(call->begin, model->from), to = MIN(call->end, model->to);
	struct ids *ids;
	GString *line;

	if (!thread_is_real(thread) || !run_selects(&perfetto->run, thread))
		return;
	ids = ids_of(perfetto, thread);
	if (from < to) {
		line = begin_slice(perfetto, "syscall", call->syscall ? call->syscall->name : "syscall",
				   ids->pid, ids->tid, from, to);
		text_json(g_string_append(line, ",\"args\":{\"args\":"),
			  ids->rank ? ids->description.args->str : "");
		if (call->outcome == CALL_RETURNED)
			text_int(g_string_append(line, ",\"ret\":"), call->ret);
		if (call_error(call))
			text_json(g_string_append(line, ",\"error\":"),
				  machine_error(model->machine, call_error(call)));
		g_string_append_c(line, '}');
		end(perfetto);
	}
	ids->rank = RANK_NONE;
}

static void write_instant(struct perfetto *perfetto, const char *name, u64 time)
{
	g_string_append(begin(perfetto, "i", name, CPUS_PID, CPUS_PID), ",\"s\":\"g\"");
	append_time(perfetto, time);
	end(perfetto);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	enum rank rank = describe_rank(event->type);
	struct perfetto *perfetto = data;
	struct ids *ids;

	if (event->type == EV_ltt_mark && run_overlaps(&perfetto->run, event->time, event->time))
		write_instant(perfetto, event_string(event, F_text), event->time);
	/* Any call may send a signal, or be interrupted by something that does. */
	if (!rank || !thread || !thread->call.active || event->type == EV_signal_generate)
		return;
	ids = ids_of(perfetto, thread);
	if (rank >= ids->rank)
		describe(&ids->description, perfetto->run.model, thread, event);
	ids->rank = MAX(ids->rank, rank);
}

static void write_names(struct perfetto *perfetto)
{
	char name[32];

	for (unsigned int cpu = 0; cpu < perfetto->stints->len; cpu++) {
		if (!g_array_index(perfetto->stints, struct stint, cpu).thread)
			continue;
		write_stint(perfetto, cpu);
		snprintf(name, sizeof(name), "CPU %u", cpu);
		write_name(perfetto, "thread_name", CPUS_PID, cpu_tid(cpu), name);
	}
	for (unsigned int i = 0; i < perfetto->threads->len; i++) {
		const struct thread *thread = perfetto->run.model->threads->pdata[i];
		const struct ids *ids = perfetto->threads->pdata[i];

		if (!ids)
			continue;
		write_name(perfetto, "thread_name", ids->pid, ids->tid, thread->comm);
		if (thread == thread->process->leader)
			write_name(perfetto, "process_name", ids->pid, ids->tid, thread->comm);
	}
}

void perfetto_main(const struct options *options)
{
	static const struct observer observer = { on_event, on_span, on_call };
	static struct perfetto perfetto;
	struct run *run = &perfetto.run;

	run_open(run, options, true);
	run_require(run, "export", time_report.check(run));
	perfetto.file = file_create(options->output);
	perfetto.line = g_string_new(NULL);
	perfetto.threads = g_ptr_array_new();
	perfetto.processes = g_ptr_array_new();
	perfetto.tid_uses = g_hash_table_new(NULL, NULL);
	perfetto.pid_uses = g_hash_table_new(NULL, NULL);
	perfetto.stints = g_array_new(false, true, sizeof(struct stint));

	/* With this one first, every other event can begin with a comma. */
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", perfetto.file);
	fprintf(perfetto.file,
		"{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"CPUs\"}}",
		CPUS_PID);
	model_watch(run->model, &observer, &perfetto);
	run_read(run);
	run_warn(run, 0);
	write_names(&perfetto);
	for (unsigned int i = 0; i < run->notes->len; i++)
		write_instant(&perfetto, run->notes->pdata[i], run->model->from);
	fputs("\n]}\n", perfetto.file);
	file_close(perfetto.file, options->output);
}
