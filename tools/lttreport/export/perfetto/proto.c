// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport export --format perfetto-proto: Perfetto's own format. This file writes the
 * tracks, which hold slices and marks, and the names of threads and processes.
 */
#include "disk.h"
#include "export/export.h"
#include "lib/values.h"
#include "samples.h"
#include "scheduling.h"
#include "slices.h"

enum { EVENT_CATEGORY = 3, EVENT_ANNOTATION, EVENT_TYPE = 9, EVENT_NAME_ID, EVENT_TRACK };
enum { EVENT_NAME = 23 };
enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT };
enum { ANNOTATION_NAME = 1, ANNOTATION_INT = 4, ANNOTATION_STRING = 6 };
enum { TRACK_ID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD };
enum { PROCESS_PID = 1, PROCESS_NAME = 6 };
enum { THREAD_PID = 1, THREAD_TID, THREAD_NAME = 5 };

/* A thread's track has its tid as its id. */
#define PROCESS_TRACK(pid)	(1ULL << 32 | (u32)(pid))
#define MARKS_TRACK(ids)	(2ULL << 32 | (u32)ids_cpus_pid(ids))

static GString *begin_event(struct sequence *sequence, unsigned int type, u64 track, u64 time)
{
	GString *out = sequence_begin(sequence, PACKET_TRACK_EVENT, time);

	protobuf_number(out, EVENT_TYPE, type);
	protobuf_number(out, EVENT_TRACK, track);
	return out;
}

/* Its value is @text, or @number if that is NULL. */
static void annotate(struct sequence *sequence, GString *out, const char *name, const char *text,
		     s64 number)
{
	const size_t start = protobuf_begin(out, EVENT_ANNOTATION);

	protobuf_number(out, ANNOTATION_NAME,
			sequence_string(sequence, INTERNED_ANNOTATION_NAMES, name));
	if (text)
		protobuf_string(out, ANNOTATION_STRING, text);
	else
		protobuf_number(out, ANNOTATION_INT, number);
	protobuf_end(out, start);
}

static void open_slice(void *data, const struct slice *slice)
{
	struct sequence *sequence = data;
	GString *out = begin_event(sequence, TYPE_BEGIN, ids_tid(sequence->ids, slice->thread),
				   slice->from);

	protobuf_number(out, EVENT_CATEGORY,
			sequence_string(sequence, INTERNED_CATEGORIES, slice->category));
	protobuf_number(out, EVENT_NAME_ID,
			sequence_string(sequence, INTERNED_EVENT_NAMES, slice->name));
	if (slice->call) {
		annotate(sequence, out, "args", slice->arguments, 0);
		if (slice->call->outcome == CALL_RETURNED)
			annotate(sequence, out, "ret", NULL, slice->call->ret);
		if (slice->error)
			annotate(sequence, out, "error", slice->error, 0);
	}
	sequence_end(sequence);
}

static void close_slice(void *data, const struct slice *slice)
{
	struct sequence *sequence = data;

	begin_event(sequence, TYPE_END, ids_tid(sequence->ids, slice->thread), slice->to);
	sequence_end(sequence);
}

static void write_mark(void *data, const char *text, u64 time)
{
	struct sequence *sequence = data;
	GString *out = begin_event(sequence, TYPE_INSTANT, MARKS_TRACK(sequence->ids), time);

	put_raw_text(out, EVENT_NAME, text);
	sequence_end(sequence);
}

static GString *begin_track(struct sequence *sequence, u64 id)
{
	GString *out = sequence_begin(sequence, PACKET_TRACK_DESCRIPTOR,
				      sequence->host->model->from);

	protobuf_number(out, TRACK_ID, id);
	return out;
}

static void put_name_with_host(GString *out, unsigned int field, const struct host *host,
			       const char *name)
{
	g_autoptr(GString) full = host_prefix(g_string_new(NULL), host);

	put_raw_text(out, field, g_string_append(full, name)->str);
}

static void describe_process(struct sequence *sequence, int pid, const char *name)
{
	GString *out = begin_track(sequence, PROCESS_TRACK(pid));
	const size_t start = protobuf_begin(out, TRACK_PROCESS);

	protobuf_number(out, PROCESS_PID, pid);
	put_name_with_host(out, PROCESS_NAME, sequence->host, name);
	protobuf_end(out, start);
	sequence_end(sequence);
}

static void describe_thread(struct sequence *sequence, int pid, int tid, const char *name)
{
	GString *out = begin_track(sequence, tid);
	const size_t start = protobuf_begin(out, TRACK_THREAD);

	protobuf_number(out, THREAD_PID, pid);
	protobuf_number(out, THREAD_TID, tid);
	put_raw_text(out, THREAD_NAME, name);
	protobuf_end(out, start);
	sequence_end(sequence);
}

/* This comes last, since a thread's name and process may be learnt at any time. */
static void describe_tracks(struct sequence *sequence)
{
	const struct model *model = sequence->host->model;
	g_autoptr(GHashTable) described = g_hash_table_new(NULL, NULL);
	struct ids *ids = sequence->ids;

	put_name_with_host(begin_track(sequence, MARKS_TRACK(ids)), TRACK_NAME, sequence->host,
			   "Marks and notes");
	sequence_end(sequence);
	describe_process(sequence, ids_cpus_pid(ids), UNKNOWN_THREAD);
	for (unsigned int cpu = 0; cpu < model->cpus->len; cpu++)
		if (ids_has_cpu(ids, cpu))
			describe_thread(sequence, ids_cpus_pid(ids), ids_cpu_tid(ids, cpu),
					UNKNOWN_THREAD);
	for (unsigned int i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];
		int pid;

		if (!ids_has_thread(ids, thread))
			continue;
		pid = ids_pid(ids, thread);
		if (g_hash_table_add(described, GINT_TO_POINTER(pid)))
			describe_process(sequence, pid, (thread->process->leader ?: thread)->comm);
		describe_thread(sequence, pid, ids_tid(ids, thread), thread->comm);
	}
}

void perfetto_proto_main(const struct options *options)
{
	/* Perfetto shows the waits by itself, and user time is the running time outside slices. */
	static const struct slice_writer slices = {
		open_slice, close_slice, write_mark,
		1U << STATE_USER | 1U << STATE_RUNNABLE | 1U << STATE_BLOCKED,
	};
	g_autoptr(GPtrArray) sequences = g_ptr_array_new(), schedules = g_ptr_array_new();
	struct id_space *space = id_space_new();
	struct fleet *fleet;
	FILE *file;

	if (value_is_stdout(options->output) && isatty(STDOUT_FILENO))
		die("a perfetto-proto file is not text; give -o a file, or send it to a pipe");
	/* Those include what the samples need. */
	fleet = fleet_open(options, SLICES_NEEDS);
	for_each_host(host, fleet)
		slices_check(host);
	file = file_create(options->output);
	for_each_host(host, fleet) {
		struct sequence *sequence = sequence_new(host, space, file);

		g_ptr_array_add(sequences, sequence);
		g_ptr_array_add(schedules, scheduling_watch(sequence));
		slices_watch(host, &slices, sequence);
		samples_watch(sequence);
	}

	fleet_read(fleet);
	fleet_warn(fleet, 0);
	for (unsigned int i = 0; i < fleet->nr_hosts; i++) {
		scheduling_finish(schedules->pdata[i]);
		describe_tracks(sequences->pdata[i]);
	}
	for (unsigned int i = 0; i < fleet->notes->len; i++)
		write_mark(sequences->pdata[0], fleet->notes->pdata[i], fleet->from);
	file_close(file, options->output);
}
