// SPDX-License-Identifier: GPL-2.0
/* The extent, the contents and the soundness of a trace. */
#include <sys/stat.h>

#include "packets.h"
#include "source.h"
#include "trace.h"

const char *trace_env(const struct trace *trace, const char *key)
{
	return chunk_env(trace->chunks->pdata[0], key);
}

static G_GNUC_PRINTF(2, 3) void set_incomplete(struct trace *trace, const char *format, ...)
{
	va_list args;

	if (trace->incomplete)
		return;
	va_start(args, format);
	trace->incomplete = g_strdup_vprintf(format, args);
	va_end(args);
}

/* Compares the files with the sizes that the consumer gave when it finished. */
static void check_complete(struct trace *trace, const struct chunk *chunk)
{
	char **streams = g_strsplit(chunk_env(chunk, "streams"), " ", 0);
	struct stat st;
	int cpu;

	if (chunk_env_int(chunk, "complete") != 1 || !*streams)
		set_incomplete(trace, "it is still being recorded, or its recorder did not finish");
	for (char **name = streams; *name; name++) {
		char *size = strchr(*name, '='), *path;

		if (!size)
			continue;
		*size++ = '\0';
		path = g_build_filename(chunk->path, *name, NULL);
		if (stat(path, &st)) {
			set_incomplete(trace, "%s is missing", path);
			if (chunk_stream_cpu(*name, &cpu) && cpu >= 0)
				g_array_append_val(trace->silent_cpus, cpu);
		} else if (st.st_size != g_ascii_strtoll(size, NULL, 10)) {
			set_incomplete(trace, "%s has %lld of its %s bytes", path,
				       (s64)st.st_size, size);
		}
		g_free(path);
	}
	g_strfreev(streams);
}

static void scan_stream(struct trace *trace, struct chunk *chunk, const char *name)
{
	char *path = g_build_filename(chunk->path, name, NULL);
	struct packets packets;
	int cpu;

	packets_scan(path, &packets);
	if (!chunk_stream_cpu(name, &cpu) && packets.damage)
		die("%s is no part of the trace, and babeltrace2 would take it for one; move it",
		    path);
	if (packets.damage)
		die("%s is damaged: it has %s at byte %llu; 'lttreport repair %s -o NEW' saves the rest",
		    path, packets.damage, packets.whole, trace->path);
	g_free(path);

	trace->bytes += packets.size;
	trace->events += packets.events;
	trace->lost += packets.lost;
	if (!packets.count) {
		/* In a complete trace, this is a CPU that was never online. */
		if (cpu >= 0 && trace->incomplete)
			g_array_append_val(trace->silent_cpus, cpu);
		return;
	}
	chunk->begin = MIN(chunk->begin, packets.begin);
	if (cpu < 0) {
		trace->has_dump = true;
		return;
	}
	trace->paused |= packets.gaps;
	trace->begin = MIN(trace->begin, packets.begin);
	trace->end = MAX(trace->end, packets.end);
}

static void inspect_ltt(struct trace *trace, struct chunk *chunk)
{
	char **events = g_strsplit(chunk_env(chunk, "events"), " ", 0);
	GPtrArray *names = chunk_streams(chunk);

	check_complete(trace, chunk);
	for (unsigned int i = 0; i < names->len; i++)
		scan_stream(trace, chunk, names->pdata[i]);
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		trace->has[type] &= event_type_name(type) &&
			g_strv_contains((const char **)events, event_type_name(type));
	g_ptr_array_unref(names);
	g_strfreev(events);
}

/* LTTng describes just the events that were enabled, and never the machine. */
static void inspect_lttng_classes(struct trace *trace, const bt_stream_class *stream)
{
	for (u64 i = 0; i < bt_stream_class_get_event_class_count(stream); i++) {
		const char *name = bt_event_class_get_name(
			bt_stream_class_borrow_event_class_by_index_const(stream, i)) ?: "";

		trace->has[event_type_find(name, true)] = true;
		if (!*trace->machine &&
		    (g_str_has_prefix(name, "x86_") || g_str_has_suffix(name, "_arch_prctl") ||
		     g_str_has_suffix(name, "_iopl")))
			trace->machine = "x86";
	}
}

/* Only a message leads to the classes, so read the first of each stream. */
static void inspect_classes(struct trace *trace, const struct chunk *chunk)
{
	struct source *source = source_open(chunk->path);
	bt_message_array_const messages;
	const bt_stream_class *stream;
	const bt_clock_class *clock;
	int64_t epoch;
	int count;

	if (!source && !trace->lttng)
		die("the metadata in %s is damaged; 'lttreport repair %s -o NEW' mends a torn end (%s)",
		    chunk->path, trace->path, source_error());
	if (!source)
		die("cannot read %s: %s", chunk->path, source_error());
	for (unsigned int i = 0; i < source_nr_streams(source); i++) {
		count = source_read(source, i, &messages);
		if (count <= 0)
			die("cannot read %s: %s", chunk->path, source_error());
		stream = bt_stream_borrow_class_const(
			bt_message_stream_beginning_borrow_stream_const(messages[0]));
		clock = bt_stream_class_borrow_default_clock_class_const(stream);
		if (!clock || bt_clock_class_cycles_to_ns_from_origin(clock, 0, &epoch) ||
		    !bt_stream_class_packets_have_beginning_default_clock_snapshot(stream) ||
		    !bt_stream_class_packets_have_end_default_clock_snapshot(stream))
			die("cannot use %s: its packets have no times", chunk->path);
		trace->epoch = epoch;
		if (trace->lttng)
			inspect_lttng_classes(trace, stream);
		while (count)
			bt_message_put_ref(messages[--count]);
	}
	source_close(source);
}

static void inspect_lttng(struct trace *trace, struct chunk *chunk)
{
	GPtrArray *names = chunk_streams(chunk);
	u64 bytes = 0;
	struct stat st;
	s64 begin, end;

	for (unsigned int i = 0; i < names->len; i++) {
		char *path = g_build_filename(chunk->path, names->pdata[i], NULL);

		bytes += stat(path, &st) ? 0 : st.st_size;
		g_free(path);
	}
	g_ptr_array_unref(names);
	if (!bytes || !source_range(chunk->path, &begin, &end))
		return;
	inspect_classes(trace, chunk);
	chunk->begin = begin - trace->epoch;
	trace->bytes += bytes;
	trace->begin = MIN(trace->begin, chunk->begin);
	trace->end = MAX(trace->end, (u64)(end - trace->epoch));
}

static int by_begin(const void *a, const void *b)
{
	return compare((*(struct chunk *const *)a)->begin, (*(struct chunk *const *)b)->begin);
}

struct trace *trace_open(const char *path)
{
	struct trace *trace = g_new0(struct trace, 1);
	struct chunk *chunk;

	trace->path = path;
	trace->chunks = chunks_find(path);
	trace->silent_cpus = g_array_new(false, false, sizeof(int));
	chunk = trace->chunks->pdata[0];
	trace->lttng = chunk->lttng;
	trace->machine = chunk_env(chunk, "machine");
	trace->abi = *chunk_env(chunk, "abi") ? chunk_env(chunk, "abi") : "native";
	trace->flight = !strcmp(chunk_env(chunk, "mode"), "flight");
	trace->filter_tasks = chunk_env_int(chunk, "filter_tasks");
	trace->filter_syscalls = chunk_env_int(chunk, "filter_syscalls");
	trace->consumer_pid = chunk_env_int(chunk, "consumer_pid");
	trace->begin = G_MAXUINT64;
	memset(trace->has, !trace->lttng, sizeof(trace->has));

	for (unsigned int i = 0; i < trace->chunks->len; i++) {
		chunk = trace->chunks->pdata[i];
		chunk->begin = G_MAXUINT64;
		if (trace->lttng)
			inspect_lttng(trace, chunk);
		else
			inspect_ltt(trace, chunk);
		if (chunk->begin == G_MAXUINT64)
			g_ptr_array_remove_index(trace->chunks, i--);
	}
	if (trace->begin > trace->end)
		die("%s has no packets from any CPU%s%s", path, trace->incomplete ? ": " : "",
		    trace->incomplete ?: "");
	g_ptr_array_sort(trace->chunks, by_begin);
	if (!trace->lttng)
		inspect_classes(trace, trace->chunks->pdata[0]);
	return trace;
}
