// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport export --format perfetto: the Trace Event format, in JSON. A thread's
 * calls are slices, with its other states nested in and between them, and each
 * CPU is a track of the threads that it ran.
 */
#include "disk.h"
#include "export/export.h"
#include "output/text.h"
#include "report/call_text.h"

/* Above any pid. The format has no other way to keep two users of an id apart. */
#define ID_STRIDE	10000000
/* The kernel's limit. The ids above it are spare, for CPUs and for what the stride cannot hold. */
#define MAX_ID		(1 << 22)

struct ids {
	int pid, tid;
	struct call_text *text;
};

/* A thread's time on a CPU, which grows span by span. */
struct stint {
	const struct thread *thread;
	u64 from, to;
	int tid;		/* of the CPU's track */
};

struct id_space {
	GHashTable *uses;
	int spare;		/* the last that was given out */
};

struct writer {
	FILE *file;
	GString *line;
	bool started;
	struct id_space pids, tids;
};

/* One host's part. */
struct perfetto {
	const struct host *host;
	struct writer *writer;
	GPtrArray *threads, *processes;	/* struct ids, and the pid, by serial */
	GArray *stints;			/* by CPU */
	int cpus_pid;
};

static int unique_id(struct id_space *space, int id)
{
	void *key = GINT_TO_POINTER(id);
	int earlier = GPOINTER_TO_INT(g_hash_table_lookup(space->uses, key));

	if (id <= 0 || id > MAX_ID || earlier == G_MAXINT / ID_STRIDE)
		return ++space->spare;
	g_hash_table_insert(space->uses, key, GINT_TO_POINTER(earlier + 1));
	return id + earlier * ID_STRIDE;
}

static struct ids *ids_of(struct perfetto *perfetto, const struct thread *thread)
{
	void **slot = array_slot(perfetto->threads, thread->serial), **pid;
	struct ids *ids = *slot;

	if (ids)
		return ids;
	pid = array_slot(perfetto->processes, thread->process->serial);
	if (!*pid)
		*pid = GINT_TO_POINTER(unique_id(&perfetto->writer->pids, thread_pid(thread) > 0 ?
						 thread_pid(thread) : thread->tid));
	ids = g_new0(struct ids, 1);
	ids->pid = GPOINTER_TO_INT(*pid);
	ids->tid = unique_id(&perfetto->writer->tids, thread->tid);
	ids->text = call_text_new();
	*slot = ids;
	return ids;
}

static GString *begin(struct perfetto *perfetto, const char *phase, const char *name, int pid,
		      int tid)
{
	GString *line = perfetto->writer->line;

	g_string_assign(line, perfetto->writer->started ? ",\n" : "\n");
	perfetto->writer->started = true;
	g_string_append(g_string_append(line, "{\"ph\":\""), phase);
	text_json(g_string_append(line, "\",\"name\":"), name);
	text_int(g_string_append(line, ",\"pid\":"), pid);
	text_int(g_string_append(line, ",\"tid\":"), tid);
	return line;
}

static void end(struct perfetto *perfetto)
{
	g_string_append_c(perfetto->writer->line, '}');
	fwrite(perfetto->writer->line->str, 1, perfetto->writer->line->len, perfetto->writer->file);
}

static void append_time(struct perfetto *perfetto, u64 time)
{
	text_fixed(g_string_append(perfetto->writer->line, ",\"ts\":"),
		   time - perfetto->host->fleet->extent.begin, 3);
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

static void write_process_name(struct perfetto *perfetto, int pid, int tid, const char *name)
{
	g_autoptr(GString) full = host_prefix(g_string_new(NULL), perfetto->host);

	write_name(perfetto, "process_name", pid, tid, g_string_append(full, name)->str);
}

static void write_stint(struct perfetto *perfetto, unsigned int cpu)
{
	const struct stint *stint = &g_array_index(perfetto->stints, struct stint, cpu);
	const struct thread *thread = stint->thread;
	GString *line;

	if (!thread || !thread->tid)
		return;
	line = begin_slice(perfetto, "cpu", thread_is_real(thread) ? thread->comm : "unknown",
			   perfetto->cpus_pid, stint->tid, stint->from, stint->to);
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
		*stint = (struct stint){ thread, from, to, stint->tid ?: ++perfetto->writer->tids.spare };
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
	if (!thread_is_real(thread) || !host_selects(perfetto->host, thread) ||
	    (state == STATE_SYSCALL && thread->call.active))
		return;
	ids = ids_of(perfetto, thread);
	begin_slice(perfetto, "state", state_name(state), ids->pid, ids->tid, from, to);
	end(perfetto);
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	struct perfetto *perfetto = data;
	const struct model *model = perfetto->host->model;
	u64 from = MAX(call->begin, model->from), to = MIN(call->end, model->to);
	struct ids *ids;
	GString *line;

	if (!thread_is_real(thread) || !host_selects(perfetto->host, thread))
		return;
	ids = ids_of(perfetto, thread);
	if (from < to) {
		line = begin_slice(perfetto, "syscall",
				   call->syscall ? call->syscall->name : "syscall",
				   ids->pid, ids->tid, from, to);
		text_json_escaped(g_string_append(line, ",\"args\":{\"args\":"),
				  call_text_finish(ids->text, perfetto->host->model, thread, call) ?
				  ids->text->description.args->str : "");
		if (call->outcome == CALL_RETURNED)
			text_int(g_string_append(line, ",\"ret\":"), call->ret);
		if (call_error(call))
			text_json(g_string_append(line, ",\"error\":"),
				  machine_error(model->machine, call_error(call)));
		g_string_append_c(line, '}');
		end(perfetto);
	}
	call_text_reset(ids->text);
}

static void write_instant(struct perfetto *perfetto, const char *name, u64 time)
{
	g_string_append(begin(perfetto, "i", name, perfetto->cpus_pid, 0), ",\"s\":\"g\"");
	append_time(perfetto, time);
	end(perfetto);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct perfetto *perfetto = data;

	if (event->type == EV_ltt_mark && host_overlaps(perfetto->host, event->time, event->time)) {
		g_autoptr(GString) mark = host_prefix(g_string_new(NULL), perfetto->host);

		write_instant(perfetto, g_string_append(mark, event_string(event, F_text))->str,
			      event->time);
	}
	if (thread && thread->call.active && call_text_takes(event->type))
		call_text_add(ids_of(perfetto, thread)->text, perfetto->host->model, thread, event);
}

static void write_names(struct perfetto *perfetto)
{
	char name[32];

	write_process_name(perfetto, perfetto->cpus_pid, 0, "CPUs");
	for (unsigned int cpu = 0; cpu < perfetto->stints->len; cpu++) {
		int tid = g_array_index(perfetto->stints, struct stint, cpu).tid;

		if (!tid)
			continue;
		write_stint(perfetto, cpu);
		snprintf(name, sizeof(name), "CPU %u", cpu);
		write_name(perfetto, "thread_name", perfetto->cpus_pid, tid, name);
	}
	for (unsigned int i = 0; i < perfetto->threads->len; i++) {
		const struct thread *thread = perfetto->host->model->threads->pdata[i];
		const struct ids *ids = perfetto->threads->pdata[i];

		if (!ids)
			continue;
		write_name(perfetto, "thread_name", ids->pid, ids->tid, thread->comm);
		if (thread == thread->process->leader)
			write_process_name(perfetto, ids->pid, ids->tid, thread->comm);
	}
}

static struct perfetto *start(const struct host *host, struct writer *writer)
{
	static const struct observer observer = { on_event, on_span, on_call, NULL };
	struct perfetto *perfetto = g_new(struct perfetto, 1);

	*perfetto = (struct perfetto){
		.host = host,
		.writer = writer,
		.threads = g_ptr_array_new(),
		.processes = g_ptr_array_new(),
		.stints = g_array_new(false, true, sizeof(struct stint)),
		.cpus_pid = ++writer->pids.spare,
	};
	model_watch(host->model, &observer, perfetto);
	return perfetto;
}

void perfetto_main(const struct options *options)
{
	struct fleet *fleet = fleet_open(options, NEEDS_FILES | NEEDS_DEAD | NEEDS_OUTSIDE);
	g_autoptr(GPtrArray) parts = g_ptr_array_new();
	static struct writer writer;

	for_each_host(host, fleet) {
		host_require(host, "export", time_report.check(host));
		host_want_arguments(host);
	}
	writer = (struct writer){
		.file = file_create(options->output),
		.line = g_string_new(NULL),
		.pids = { g_hash_table_new(NULL, NULL), MAX_ID },
		.tids = { g_hash_table_new(NULL, NULL), MAX_ID },
	};
	for_each_host(host, fleet)
		g_ptr_array_add(parts, start(host, &writer));

	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", writer.file);
	fleet_read(fleet);
	fleet_warn(fleet, 0);
	for (unsigned int i = 0; i < parts->len; i++)
		write_names(parts->pdata[i]);
	for (unsigned int i = 0; i < fleet->notes->len; i++)
		write_instant(parts->pdata[0], fleet->notes->pdata[i], fleet->from);
	fputs("\n]}\n", writer.file);
	file_close(writer.file, options->output);
}
