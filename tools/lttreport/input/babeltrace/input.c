// SPDX-License-Identifier: GPL-2.0
/* The extent and the contents of one of LTTng's traces. */
#include <sys/stat.h>

#include "input.h"
#include "lttng.h"
#include "streams.h"
#include "view.h"

/* The bridge labels the ABIs as ltt does, with 0 for the native one. */
static void learn_abi(struct trace *trace, const bt_event_class *entry)
{
	const bt_field_class *fields = bt_event_class_borrow_payload_field_class_const(entry), *abi;
	const bt_field_class_structure_member *member =
		fields ? bt_field_class_structure_borrow_member_by_name_const(fields, "abi") : NULL;
	bt_field_class_enumeration_mapping_label_array labels;
	uint64_t count;

	abi = member ? bt_field_class_structure_member_borrow_field_class_const(member) : NULL;
	if (!abi || bt_field_class_get_type(abi) != BT_FIELD_CLASS_TYPE_UNSIGNED_ENUMERATION ||
	    bt_field_class_enumeration_unsigned_get_mapping_labels_for_value(abi, 0, &labels,
									     &count) || !count)
		return;
	trace->abi = g_intern_string(labels[0]);
	trace->machine = trace->abi;
}

/* LTTng describes just the events that were enabled, and never the machine. */
static void inspect_events(struct trace *trace, const bt_stream_class *stream)
{
	for (u64 i = 0; i < bt_stream_class_get_event_class_count(stream); i++) {
		const bt_event_class *class =
			bt_stream_class_borrow_event_class_by_index_const(stream, i);
		const char *name = bt_event_class_get_name(class) ?: "";

		trace->has[lttng_event_type(name, true)] = true;
		if (event_type_find(name) == EV_kernel_arch_syscall_entry) {
			trace->dialect = DIALECT_BRIDGE;
			learn_abi(trace, class);
		}
		if (!*trace->machine &&
		    (g_str_has_prefix(name, "x86_") || g_str_has_suffix(name, "_arch_prctl") ||
		     g_str_has_suffix(name, "_iopl")))
			trace->machine = "x86";
	}
}

/* For g_free(). */
static const char **chunk_paths(const struct trace *trace)
{
	const char **paths = g_new0(const char *, trace->chunks->len + 1);

	for (unsigned int i = 0; i < trace->chunks->len; i++) {
		const struct chunk *chunk = trace->chunks->pdata[i];

		paths[i] = chunk->view ?: chunk->path;
	}
	return paths;
}

/* All chunks at once: only libbabeltrace2 can tell whether one's packets continue another's. */
static struct source *open_source(const struct trace *trace)
{
	g_autofree const char **paths = chunk_paths(trace);
	struct source *source = source_open(paths);

	if (!source)
		die("cannot read %s: %s", trace->path, source_error());
	return source;
}

/* Only a message leads to the classes, so read the first of each stream. */
static void inspect_classes(struct trace *trace)
{
	struct source *source = open_source(trace);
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
		inspect_events(trace, stream);
		while (count)
			bt_message_put_ref(messages[--count]);
	}
	source_close(source);
}

static void hide_strays(struct chunk *chunk)
{
	g_autoptr(GPtrArray) own = g_ptr_array_new();

	g_ptr_array_extend(own, chunk->streams, NULL, NULL);
	g_ptr_array_add(own, (void *)NAME_METADATA);
	g_ptr_array_add(own, (void *)"index");
	chunk->view = view_create(chunk->path, own);
}

static void inspect_chunk(struct trace *trace, struct chunk *chunk)
{
	struct stat st;

	for (unsigned int i = 0; i < chunk->streams->len; i++) {
		const char *name = chunk->streams->pdata[i];
		g_autofree char *path = g_build_filename(chunk->path, name, NULL);

		if (!stat(path, &st) && st.st_size) {
			trace->bytes += st.st_size;
			chunk->begin = 0;
		}
	}
	if (chunk->begin != NO_PACKETS && chunk->strays->len)
		hide_strays(chunk);
}

static void inspect(struct trace *trace)
{
	g_autofree const char **paths = chunk_paths(trace);
	s64 begin, end;

	if (!source_range(paths, &begin, &end))
		return;
	inspect_classes(trace);
	trace->begin = (u64)begin - trace->epoch;
	trace->end = (u64)end - trace->epoch;
	trace->has_dump = trace->has[EV_statedump_end];
}

static unsigned int open_all(struct trace *trace, unsigned int first, const struct window *window,
			     GPtrArray *streams)
{
	babeltrace_streams_open(trace, open_source(trace), streams);
	return trace->chunks->len;
}

const struct input_ops babeltrace_input = { inspect_chunk, inspect, open_all };
