// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport export --format perfetto: the Trace Event format, in JSON. A thread's
 * calls are slices, with its other states nested in and between them, and each
 * CPU is a track of the threads that it ran.
 */
#include "disk.h"
#include "export/export.h"
#include "ids.h"
#include "output/text.h"
#include "slices.h"

/* A thread's time on a CPU, which grows span by span. */
struct stint {
	const struct thread *thread;
	u64 from, to;
};

struct writer {
	FILE *file;
	GString *line;
	bool started;
};

/* One host's part. */
struct perfetto {
	const struct host *host;
	struct writer *writer;
	struct ids *ids;
	GArray *stints;		/* by CPU */
};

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

/*
 * Perfetto reads a length as a double, multiplies it by 1000 and drops the fraction. Where
 * that would lose a nanosecond, and so push the last inner slice out, add a tenth of one.
 */
static void append_length(GString *line, u64 ns)
{
	text_fixed(g_string_append(line, ",\"dur\":"), ns, 3);
	if ((double)ns / 1000 * 1000 < (double)ns)
		g_string_append_c(line, '1');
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
	append_length(line, to - from);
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
			   ids_cpus_pid(perfetto->ids), ids_cpu_tid(perfetto->ids, cpu),
			   stint->from, stint->to);
	g_string_append_printf(line, ",\"args\":{\"tid\":%d}", thread->tid);
	end(perfetto);
}

static void extend_stint(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	struct perfetto *perfetto = data;
	struct stint *stint;
	unsigned int cpu;

	if (!thread->cpu)
		return;
	cpu = thread->cpu->id;
	if (cpu >= perfetto->stints->len)
		g_array_set_size(perfetto->stints, cpu + 1);
	stint = &g_array_index(perfetto->stints, struct stint, cpu);
	if (stint->thread != thread) {
		write_stint(perfetto, cpu);
		*stint = (struct stint){ thread, from, to };
	}
	stint->to = to;
}

static void write_slice(void *data, const struct slice *slice)
{
	struct perfetto *perfetto = data;
	const int tid = ids_tid(perfetto->ids, slice->thread);
	GString *line = begin_slice(perfetto, slice->category, slice->name,
				    ids_pid(perfetto->ids, slice->thread), tid,
				    slice->from, slice->to);

	if (slice->call) {
		text_json_escaped(g_string_append(line, ",\"args\":{\"args\":"), slice->arguments);
		if (slice->call->outcome == CALL_RETURNED)
			text_int(g_string_append(line, ",\"ret\":"), slice->call->ret);
		if (slice->error)
			text_json(g_string_append(line, ",\"error\":"), slice->error);
		g_string_append_c(line, '}');
	}
	end(perfetto);
}

static void write_instant(void *data, const char *name, u64 time)
{
	struct perfetto *perfetto = data;

	g_string_append(begin(perfetto, "i", name, ids_cpus_pid(perfetto->ids), 0), ",\"s\":\"g\"");
	append_time(perfetto, time);
	end(perfetto);
}

static void write_names(struct perfetto *perfetto)
{
	const GPtrArray *threads = perfetto->host->model->threads;
	struct ids *ids = perfetto->ids;
	char name[32];

	write_process_name(perfetto, ids_cpus_pid(ids), 0, "CPUs");
	for (unsigned int cpu = 0; cpu < perfetto->stints->len; cpu++) {
		if (!g_array_index(perfetto->stints, struct stint, cpu).thread)
			continue;
		write_stint(perfetto, cpu);
		snprintf(name, sizeof(name), "CPU %u", cpu);
		write_name(perfetto, "thread_name", ids_cpus_pid(ids), ids_cpu_tid(ids, cpu), name);
	}
	for (unsigned int i = 0; i < threads->len; i++) {
		const struct thread *thread = threads->pdata[i];
		int pid, tid;

		if (!ids_has_thread(ids, thread))
			continue;
		pid = ids_pid(ids, thread);
		tid = ids_tid(ids, thread);
		write_name(perfetto, "thread_name", pid, tid, thread->comm);
		if (thread == thread->process->leader)
			write_process_name(perfetto, pid, tid, thread->comm);
	}
}

static struct perfetto *start(const struct host *host, struct writer *writer,
			      struct id_space *space)
{
	static const struct slice_writer slices = { .open = write_slice, .mark = write_instant };
	static const struct observer observer = { .span = extend_stint };
	struct perfetto *perfetto = g_new(struct perfetto, 1);

	*perfetto = (struct perfetto){
		.host = host,
		.writer = writer,
		.ids = ids_new(space),
		.stints = g_array_new(false, true, sizeof(struct stint)),
	};
	model_watch(host->model, &observer, perfetto);
	slices_watch(host, &slices, perfetto);
	return perfetto;
}

void perfetto_main(const struct options *options)
{
	struct fleet *fleet = fleet_open(options, SLICES_NEEDS);
	g_autoptr(GPtrArray) parts = g_ptr_array_new();
	struct id_space *space = id_space_new();
	static struct writer writer;

	for_each_host(host, fleet)
		slices_check(host);
	writer = (struct writer){ file_create(options->output), g_string_new(NULL), false };
	for_each_host(host, fleet)
		g_ptr_array_add(parts, start(host, &writer, space));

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
