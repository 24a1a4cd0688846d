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
		if (!chunk_stream_cpu(*name, &cpu))
			continue;
		path = g_build_filename(chunk->path, *name, NULL);
		if (stat(path, &st)) {
			set_incomplete(trace, "%s is missing", path);
			if (cpu >= 0)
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

/* The bridge labels the ABIs as ltt does, with the native one first. */
static void learn_abi(struct trace *trace, const bt_event_class *entry)
{
	const bt_field_class *fields = bt_event_class_borrow_payload_field_class_const(entry), *abi;
	const bt_field_class_structure_member *member =
		fields ? bt_field_class_structure_borrow_member_by_name_const(fields, "abi") : NULL;

	abi = member ? bt_field_class_structure_member_borrow_field_class_const(member) : NULL;
	if (!abi || bt_field_class_get_type(abi) != BT_FIELD_CLASS_TYPE_UNSIGNED_ENUMERATION ||
	    !bt_field_class_enumeration_get_mapping_count(abi))
		return;
	trace->abi = g_intern_string(bt_field_class_enumeration_mapping_get_label(
		bt_field_class_enumeration_unsigned_mapping_as_mapping_const(
			bt_field_class_enumeration_unsigned_borrow_mapping_by_index_const(abi, 0))));
	trace->machine = trace->abi;
}

/* LTTng describes just the events that were enabled, and never the machine. */
static void inspect_lttng_classes(struct trace *trace, const bt_stream_class *stream)
{
	for (u64 i = 0; i < bt_stream_class_get_event_class_count(stream); i++) {
		const bt_event_class *class =
			bt_stream_class_borrow_event_class_by_index_const(stream, i);
		const char *name = bt_event_class_get_name(class) ?: "";

		trace->has[event_type_find(name, DIALECT_LTTNG)] = true;
		if (event_type_find(name, DIALECT_LTT) == EV_kernel_arch_syscall_entry) {
			trace->dialect = DIALECT_BRIDGE;
			learn_abi(trace, class);
		}
		if (!*trace->machine &&
		    (g_str_has_prefix(name, "x86_") || g_str_has_suffix(name, "_arch_prctl") ||
		     g_str_has_suffix(name, "_iopl")))
			trace->machine = "x86";
	}
}

/* The paths of the chunks from @first up to @end, for g_free(). */
static const char **chunk_paths(const struct trace *trace, unsigned int first, unsigned int end)
{
	const char **paths = g_new0(const char *, end - first + 1);

	for (unsigned int i = first; i < end; i++)
		paths[i - first] = ((struct chunk *)trace->chunks->pdata[i])->path;
	return paths;
}

struct source *trace_open_chunks(const struct trace *trace, unsigned int *next)
{
	unsigned int end = trace->lttng ? trace->chunks->len : *next + 1;
	g_autofree const char **paths = chunk_paths(trace, *next, end);
	struct source *source = source_open(paths);

	if (!source && !trace->lttng)
		die("the metadata in %s is damaged; 'lttreport repair %s -o NEW' mends a torn end (%s)",
		    *paths, trace->path, source_error());
	if (!source)
		die("cannot read %s: %s", trace->path, source_error());
	*next = end;
	return source;
}

/* Only a message leads to the classes, so read the first of each stream. */
static void inspect_classes(struct trace *trace)
{
	unsigned int first = 0;
	struct source *source = trace_open_chunks(trace, &first);
	bt_message_array_const messages;
	const bt_stream_class *stream;
	const bt_clock_class *clock;
	int64_t epoch;
	int count;

	for (unsigned int i = 0; i < source_nr_streams(source); i++) {
		count = source_read(source, i, &messages);
		if (count <= 0)
			die("cannot read %s: %s", trace->path, source_error());
		stream = bt_stream_borrow_class_const(
			bt_message_stream_beginning_borrow_stream_const(messages[0]));
		clock = bt_stream_class_borrow_default_clock_class_const(stream);
		if (!clock || bt_clock_class_cycles_to_ns_from_origin(clock, 0, &epoch) ||
		    !bt_stream_class_packets_have_beginning_default_clock_snapshot(stream) ||
		    !bt_stream_class_packets_have_end_default_clock_snapshot(stream))
			die("cannot use %s: its packets have no times", trace->path);
		trace->epoch = epoch;
		if (trace->lttng)
			inspect_lttng_classes(trace, stream);
		while (count)
			bt_message_put_ref(messages[--count]);
	}
	source_close(source);
}

static void measure_lttng(struct trace *trace, struct chunk *chunk)
{
	GPtrArray *names = chunk_streams(chunk);
	struct stat st;

	for (unsigned int i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(chunk->path, names->pdata[i], NULL);

		if (!stat(path, &st) && st.st_size) {
			trace->bytes += st.st_size;
			chunk->begin = 0;
		}
	}
	g_ptr_array_unref(names);
}

static void inspect_lttng(struct trace *trace)
{
	g_autofree const char **paths = chunk_paths(trace, 0, trace->chunks->len);
	s64 begin, end;

	if (!*paths || !source_range(paths, &begin, &end))
		return;
	inspect_classes(trace);
	trace->begin = (u64)begin - trace->epoch;
	trace->end = (u64)end - trace->epoch;
	trace->has_dump = trace->has[EV_statedump_end];
}

static int by_begin(const void *a, const void *b)
{
	return compare((*(struct chunk *const *)a)->begin, (*(struct chunk *const *)b)->begin);
}

static void read_env(struct trace *trace, const struct chunk *chunk)
{
	trace->lttng = chunk->lttng;
	trace->dialect = chunk->lttng ? DIALECT_LTTNG : DIALECT_LTT;
	trace->machine = g_intern_string(chunk_env(chunk, "machine"));
	trace->abi = g_intern_string(*chunk_env(chunk, "abi") ? chunk_env(chunk, "abi") : "native");
	trace->flight = !strcmp(chunk_env(chunk, "mode"), "flight");
	trace->overwritten = chunk_env_int(chunk, "overwritten");
	trace->filter_tasks = chunk_env_int(chunk, "filter_tasks");
	trace->filter_syscalls = chunk_env_int(chunk, "filter_syscalls");
	trace->consumer_pid = chunk_env_int(chunk, "consumer_pid");
}

void trace_inspect(struct trace *trace)
{
	read_env(trace, trace->chunks->pdata[0]);
	trace->silent_cpus = g_array_new(false, false, sizeof(int));
	trace->begin = G_MAXUINT64;
	memset(trace->has, !trace->lttng, sizeof(trace->has));

	for (unsigned int i = 0; i < trace->chunks->len; i++) {
		struct chunk *chunk = trace->chunks->pdata[i];

		chunk->begin = G_MAXUINT64;
		if (trace->lttng)
			measure_lttng(trace, chunk);
		else
			inspect_ltt(trace, chunk);
		if (chunk->begin == G_MAXUINT64)
			chunk_free(g_ptr_array_remove_index(trace->chunks, i--));
	}
	g_ptr_array_sort(trace->chunks, by_begin);
	if (trace->lttng)
		inspect_lttng(trace);
	if (trace->begin > trace->end)
		die("%s has no packets from any CPU%s%s", trace->path, trace->incomplete ? ": " : "",
		    trace->incomplete ?: "");
	if (!trace->lttng)
		inspect_classes(trace);
	if (trace->end >= MAX_TIME || trace->epoch >= MAX_TIME || trace->epoch <= -MAX_TIME)
		die("cannot use %s: its clock is out of range", trace->path);
}

void trace_set_epoch(struct trace *trace, s64 epoch)
{
	u64 shift = trace->epoch - epoch;

	if (trace->end + shift >= MAX_TIME)
		die("cannot use %s: its clock is too far from the other hosts'", trace->path);
	for (unsigned int i = 0; i < trace->chunks->len; i++)
		((struct chunk *)trace->chunks->pdata[i])->begin += shift;
	trace->begin += shift;
	trace->end += shift;
	trace->epoch = epoch;
}

void trace_free(struct trace *trace)
{
	for (unsigned int i = 0; i < trace->chunks->len; i++)
		chunk_free(trace->chunks->pdata[i]);
	g_ptr_array_unref(trace->chunks);
	if (trace->silent_cpus)
		g_array_unref(trace->silent_cpus);
	g_free(trace->incomplete);
	g_free(trace);
}
