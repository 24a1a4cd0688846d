// SPDX-License-Identifier: GPL-2.0
#include <babeltrace2/babeltrace.h>
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "decode.h"

/* Of an array's empty strings, babeltrace2 2.0.4 can be made to show the first among these. */
#define SURE_ARGUMENTS	15

static void check(int status)
{
	const bt_error *error;

	if (!status)
		return;
	error = bt_current_thread_take_error();
	if (!error)
		errx(1, "libbabeltrace2: status %d", status);
	errx(1, "libbabeltrace2: %s",
	     bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0)));
}

static void print_array(FILE *out, const char *name, const bt_field *array)
{
	bool sure = true;

	for (uint64_t i = 0; i < bt_field_array_get_length(array); i++) {
		const bt_field *string =
			bt_field_array_borrow_element_field_by_index_const(array, i);
		bool empty;

		if (bt_field_get_class_type(string) != BT_FIELD_CLASS_TYPE_STRING) {
			fprintf(out, " %s=%" PRIu64, name,
				bt_field_integer_unsigned_get_value(string));
			continue;
		}
		empty = !bt_field_string_get_length(string);
		sure &= i < SURE_ARGUMENTS;
		fprintf(out, " %s=\"%s\"", name,
			empty && !sure ? "" : bt_field_string_get_value(string));
		sure &= !empty;
	}
}

static void print_fields(FILE *out, const bt_field *fields)
{
	const bt_field_class *class = fields ? bt_field_borrow_class_const(fields) : NULL;

	for (uint64_t i = 0; class && i < bt_field_class_structure_get_member_count(class); i++) {
		const bt_field *field =
			bt_field_structure_borrow_member_field_by_index_const(fields, i);
		const bt_field_class_structure_member *member =
			bt_field_class_structure_borrow_member_by_index_const(class, i);
		const char *name = bt_field_class_structure_member_get_name(member);
		bt_field_class_type type = bt_field_get_class_type(field);

		if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
			fprintf(out, " %s=%" PRId64, name,
				bt_field_integer_signed_get_value(field));
		else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
			fprintf(out, " %s=%" PRIu64, name,
				bt_field_integer_unsigned_get_value(field));
		else if (type == BT_FIELD_CLASS_TYPE_STRING)
			fprintf(out, " %s=\"%s\"", name, bt_field_string_get_value(field));
		else
			print_array(out, name, field);
	}
}

static void take_event(const struct decoder *decoder, const bt_message *message)
{
	const bt_clock_snapshot *time =
		bt_message_event_borrow_default_clock_snapshot_const(message);
	const bt_event *event = bt_message_event_borrow_event_const(message);
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	fputs(bt_event_class_get_name(bt_event_borrow_class_const(event)), out);
	print_fields(out, bt_event_borrow_common_context_field_const(event));
	print_fields(out, bt_event_borrow_payload_field_const(event));
	fclose(out);
	decoder->event(bt_stream_get_id(bt_event_borrow_stream_const(event)),
		       bt_clock_snapshot_get_value(time), text);
	free(text);
}

/* A loss before a stream's first packet comes without a count. */
static void take_loss(const struct decoder *decoder, const bt_message *message)
{
	const bt_stream *stream = bt_message_discarded_events_borrow_stream_const(message);
	uint64_t count;

	if (bt_message_discarded_events_get_count(message, &count))
		decoder->loss(bt_stream_get_id(stream), count);
}

static bt_graph_simple_sink_component_consume_func_status
consume(bt_message_iterator *iterator, void *decoder)
{
	bt_message_array_const messages;
	uint64_t count;
	int status = bt_message_iterator_next(iterator, &messages, &count);

	for (uint64_t i = 0; !status && i < count; i++) {
		bt_message_type type = bt_message_get_type(messages[i]);

		if (type == BT_MESSAGE_TYPE_EVENT)
			take_event(decoder, messages[i]);
		else if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS)
			take_loss(decoder, messages[i]);
		else if (type == BT_MESSAGE_TYPE_DISCARDED_PACKETS)
			errx(1, "libbabeltrace2: a packet is missing");
		bt_message_put_ref(messages[i]);
	}
	return status;
}

/* A sink for each stream, since their order among each other is not in question. */
void decode(const char *directory, const struct decoder *decoder)
{
	static const bt_plugin *ctf;
	const bt_component_source *source;
	const bt_component_sink *sink;
	char name[32];

	bt_value *parameters = bt_value_map_create(), *inputs;
	bt_graph *graph = bt_graph_create(0);

	if (!ctf)
		check(bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &ctf));
	check(bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs));
	check(bt_value_array_append_string_element(inputs, directory));
	check(bt_graph_add_source_component(graph,
		bt_plugin_borrow_source_component_class_by_name_const(ctf, "fs"),
		"source", parameters, BT_LOGGING_LEVEL_WARNING, &source));

	for (uint64_t i = 0; i < bt_component_source_get_output_port_count(source); i++) {
		snprintf(name, sizeof(name), "sink%" PRIu64, i);
		check(bt_graph_add_simple_sink_component(graph, name, NULL, consume, NULL,
							 (void *)decoder, &sink));
		check(bt_graph_connect_ports(graph,
			bt_component_source_borrow_output_port_by_index_const(source, i),
			bt_component_sink_borrow_input_port_by_index_const(sink, 0), NULL));
	}
	check(bt_graph_run(graph));
	bt_graph_put_ref(graph);
	bt_value_put_ref(parameters);
}
