// SPDX-License-Identifier: GPL-2.0
/*
 * The graph is source.ctf.fs joined straight to a sink with a port for each
 * stream. Each run of the graph fetches one batch from the stream that the
 * caller wants. There is no muxer: the reader merges, since it must look ahead
 * in a stream and keep only a few of a session's chunks open.
 */
#include "guard.h"
#include "source.h"

/* The version of the protocol between components that CTF 2 needs. */
#define CTF2_PROTOCOL		1
/* CTF 2's metadata is a sequence of JSON texts, each after this byte. */
#define RECORD_SEPARATOR	0x1e
/* Where the header of a packet of metadata has the major version. */
#define PACKET_MAJOR_OFFSET	35

struct source {
	const char *path;	/* the first, interned */
	bt_graph *graph;
	unsigned int nr_streams;
	bt_message_iterator **iterators;
	const bt_error *deferred;

	/* The argument and the result of a run. */
	unsigned int wanted;
	bt_message_array_const messages;
	uint64_t count;
};

static const bt_component_class_source *ctf_class(void)
{
	static const bt_plugin *plugin;

	/* From the system's directory only: a report runs no plugin of the user's. */
	if (!plugin && bt_plugin_find("ctf", false, false, true, true, false, &plugin))
		die("libbabeltrace2's ctf plugin is not installed");
	return bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs");
}

/* The deepest cause, which is the one that says what is wrong with the file. */
const char *source_error(void)
{
	const bt_error *error = bt_current_thread_take_error();
	const char *text = "unknown error";

	if (!error)
		return text;
	if (bt_error_get_cause_count(error))
		text = bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0));
	text = g_intern_string(text);
	bt_error_release(error);
	return text;
}

static bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *self, bt_self_component_sink_configuration *config,
		const bt_value *params, void *data)
{
	struct source *source = data;
	char name[16];

	bt_self_component_set_data(bt_self_component_sink_as_self_component(self), source);
	for (unsigned int i = 0; i < source->nr_streams; i++) {
		snprintf(name, sizeof(name), "%u", i);
		if (bt_self_component_sink_add_input_port(self, name, NULL, NULL))
			return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static bt_component_class_sink_consume_method_status
sink_consume(bt_self_component_sink *self)
{
	struct source *source =
		bt_self_component_get_data(bt_self_component_sink_as_self_component(self));
	bt_message_iterator **iterator = &source->iterators[source->wanted];
	bt_self_component_port_input *port;

	if (!*iterator) {
		port = bt_self_component_sink_borrow_input_port_by_index(self, source->wanted);
		if (bt_message_iterator_create_from_sink_component(self, port, iterator))
			return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
	}
	switch (bt_message_iterator_next(*iterator, &source->messages, &source->count)) {
	case BT_MESSAGE_ITERATOR_NEXT_STATUS_END:
		source->count = 0;
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_OK;
	case BT_MESSAGE_ITERATOR_NEXT_STATUS_OK:
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_OK;
	default:
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
	}
}

static const bt_component_class_sink *sink_class(void)
{
	static bt_component_class_sink *class;

	if (!class) {
		class = bt_component_class_sink_create("lttreport", sink_consume);
		bt_component_class_sink_set_initialize_method(class, sink_initialize);
	}
	return class;
}

static bt_value *inputs_of(const char *const *paths)
{
	bt_value *params = bt_value_map_create(), *inputs;

	bt_value_map_insert_empty_array_entry(params, "inputs", &inputs);
	while (*paths)
		bt_value_array_append_string_element(inputs, *paths++);
	return params;
}

static bool build_graph(struct source *source, const bt_value *params)
{
	const bt_component_source *files;
	const bt_component_sink *sink;
	const bt_port_output *from;
	const bt_port_input *to;

	if (bt_graph_add_source_component(source->graph, ctf_class(), "files", params,
					  BT_LOGGING_LEVEL_NONE, &files))
		return false;
	source->nr_streams = bt_component_source_get_output_port_count(files);
	source->iterators = g_new0(bt_message_iterator *, source->nr_streams);
	if (bt_graph_add_sink_component_with_initialize_method_data(source->graph,
			sink_class(), "sink", NULL, source, BT_LOGGING_LEVEL_NONE, &sink))
		return false;
	for (unsigned int i = 0; i < source->nr_streams; i++) {
		from = bt_component_source_borrow_output_port_by_index_const(files, i);
		to = bt_component_sink_borrow_input_port_by_index_const(sink, i);
		if (bt_graph_connect_ports(source->graph, from, to, NULL))
			return false;
	}
	return true;
}

bool source_is_ctf2(const char *directory)
{
	g_autofree char *path = g_build_filename(directory, "metadata", NULL);
	FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
	u8 head[PACKET_MAJOR_OFFSET + 1] = { 0 };
	size_t size = file ? fread(head, 1, sizeof(head), file) : 0;

	if (file)
		fclose(file);
	if (!memcmp(head, "\x57\x1d\xd1\x75", 4) || !memcmp(head, "\x75\xd1\x1d\x57", 4))
		return head[PACKET_MAJOR_OFFSET] == 2;
	return size && head[0] == RECORD_SEPARATOR;
}

struct source *source_open(const char *const *paths)
{
	struct source *source = g_new0(struct source, 1);
	bt_value *params = inputs_of(paths);
	const bt_error *error;
	bool built;

	source->path = g_intern_string(*paths);
	source->graph = bt_graph_create(source_is_ctf2(*paths) ? CTF2_PROTOCOL : 0);
	guard_enter(source->path);
	built = build_graph(source, params);
	guard_leave();
	if (built) {
		bt_value_put_ref(params);
		return source;
	}
	/* The library must not be called while it holds an error. */
	error = bt_current_thread_take_error();
	bt_value_put_ref(params);
	source_close(source);
	if (error)
		bt_current_thread_move_error(error);
	return NULL;
}

unsigned int source_nr_streams(const struct source *source)
{
	return source->nr_streams;
}

int source_read(struct source *source, unsigned int stream,
		bt_message_array_const *messages)
{
	bool failed;

	if (source->deferred) {
		bt_current_thread_move_error(g_steal_pointer(&source->deferred));
		return -1;
	}
	source->wanted = stream;
	guard_enter(source->path);
	failed = bt_graph_run_once(source->graph);
	guard_leave();
	if (failed)
		return -1;
	/* Version 2.0 gives the messages before an error as a success, but sets it. */
	source->deferred = bt_current_thread_take_error();
	*messages = source->messages;
	return source->count;
}

void source_close(struct source *source)
{
	for (unsigned int i = 0; i < source->nr_streams; i++)
		bt_message_iterator_put_ref(source->iterators[i]);
	bt_graph_put_ref(source->graph);
	if (source->deferred)
		bt_error_release(source->deferred);
	g_free(source->iterators);
	g_free(source);
}

static void copy_env(const bt_trace *trace, GHashTable *env)
{
	const bt_value *value;
	const char *name;

	for (u64 i = 0; i < bt_trace_get_environment_entry_count(trace); i++) {
		bt_trace_borrow_environment_entry_by_index_const(trace, i, &name, &value);
		g_hash_table_insert(env, g_strdup(name),
				    bt_value_is_string(value) ?
				    g_strdup(bt_value_string_get(value)) :
				    g_strdup_printf("%" G_GINT64_FORMAT,
						    bt_value_integer_signed_get(value)));
	}
}

/* The library's call for the trace's own id is too new to link with. */
static void name_session(GHashTable *env)
{
	const char *created = g_hash_table_lookup(env, "trace_creation_datetime");

	if (created)
		g_hash_table_insert(env, g_strdup("uuid"),
				    g_strjoin(" ", created, g_hash_table_lookup(env, "hostname"),
					      g_hash_table_lookup(env, "trace_name"), NULL));
}

const char *source_read_ctf2_env(const char *directory, GHashTable *env)
{
	bt_message_array_const messages;
	const bt_stream *stream;
	struct source *source;
	const char *problem;
	int count;

	if (bt_get_maximal_mip_version() < CTF2_PROTOCOL)
		return "it is CTF 2, which needs libbabeltrace2 2.1, as in Debian 13; or record it with 'lttng create --trace-format=ctf-1.8'";
	source = source_open((const char *[]){ directory, NULL });
	if (!source)
		return source_error();
	count = source->nr_streams ? source_read(source, 0, &messages) : 0;
	problem = count < 0 ? source_error() : count ? NULL : "it has no packets";
	stream = count > 0 ? bt_message_stream_beginning_borrow_stream_const(messages[0]) : NULL;
	if (stream)
		copy_env(bt_stream_borrow_trace_const(stream), env);
	while (count > 0)
		bt_message_put_ref(messages[--count]);
	source_close(source);
	name_session(env);
	return problem;
}

/* Takes over @params. NULL on failure. */
static const bt_value *query(const char *object, bt_value *params, const char *path)
{
	bt_query_executor *executor = bt_query_executor_create(
		bt_component_class_source_as_component_class_const(ctf_class()),
		object, params);
	const bt_value *result;
	const bt_error *error;

	guard_enter(path);
	if (bt_query_executor_query(executor, &result))
		result = NULL;
	guard_leave();
	error = bt_current_thread_take_error();
	bt_query_executor_put_ref(executor);
	bt_value_put_ref(params);
	if (error)
		bt_current_thread_move_error(error);
	return result;
}

static const bt_value *entry(const bt_value *map, const char *key)
{
	return bt_value_map_borrow_entry_value_const(map, key);
}

char *source_metadata(const char *path)
{
	bt_value *params = bt_value_map_create();
	const bt_value *result;
	char *text;

	bt_value_map_insert_string_entry(params, "path", path);
	result = query("metadata-info", params, path);
	if (!result)
		return NULL;
	text = g_strdup(bt_value_string_get(entry(result, "text")));
	bt_value_put_ref(result);
	return text;
}

bool source_range(const char *const *paths, s64 *begin, s64 *end)
{
	const bt_value *result = query("babeltrace.trace-infos", inputs_of(paths), *paths);
	const bt_value *streams, *range;

	if (!result)
		die("cannot read %s: %s", *paths, source_error());
	*begin = G_MAXINT64;
	*end = G_MININT64;
	streams = entry(bt_value_array_borrow_element_by_index_const(result, 0), "stream-infos");
	for (u64 i = 0; i < bt_value_array_get_length(streams); i++) {
		range = entry(bt_value_array_borrow_element_by_index_const(streams, i), "range-ns");
		if (!range)
			continue;
		*begin = MIN(*begin, bt_value_integer_signed_get(entry(range, "begin")));
		*end = MAX(*end, bt_value_integer_signed_get(entry(range, "end")));
	}
	bt_value_put_ref(result);
	return *begin <= *end;
}
