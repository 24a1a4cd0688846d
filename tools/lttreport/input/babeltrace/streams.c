// SPDX-License-Identifier: GPL-2.0
/* libbabeltrace2's messages as the items of a stream. */
#include "convert.h"
#include "streams.h"

struct shared {
	struct trace *trace;
	struct source *source;
	GHashTable *classes;	/* by bt_event_class */
	unsigned int users;
};

struct foreign {
	struct stream stream;
	struct shared *shared;
	unsigned int index;	/* in the source */
	bt_message_array_const batch;
	int count, next;
	bool began;		/* a packet has told whose stream this is */
	bool lossy;		/* events are lost at the end of the current packet */
	u64 lost;
	u64 time;
	GString *bytes;		/* of its event */
};

static _Noreturn void die_damaged(const struct foreign *foreign, const char *cause)
{
	die("%s is damaged: %s", foreign->shared->trace->path, cause);
}

static s64 packet_field(const bt_message *message, const char *name, s64 otherwise)
{
	const bt_field *field = bt_packet_borrow_context_field_const(
		bt_message_packet_beginning_borrow_packet_const(message));
	bt_field_class_type type;

	if (field)
		field = bt_field_structure_borrow_member_field_by_name_const(field, name);
	if (!field)
		return otherwise;
	type = bt_field_get_class_type(field);
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		return bt_field_integer_signed_get_value(field);
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		return bt_field_integer_unsigned_get_value(field);
	return otherwise;
}

static void set_time(struct foreign *foreign, const bt_clock_snapshot *clock)
{
	int64_t ns;

	if (bt_clock_snapshot_get_ns_from_origin(clock, &ns))
		die_damaged(foreign, source_error());
	foreign->time = MAX(foreign->time, (u64)ns - foreign->shared->trace->epoch);
}

static void take_event(struct foreign *foreign, const bt_message *message)
{
	const bt_event *source = bt_message_event_borrow_event_const(message);
	const bt_event_class *key = bt_event_borrow_class_const(source);
	struct shared *shared = foreign->shared;
	struct event_class *class = g_hash_table_lookup(shared->classes, key);

	if (!class) {
		class = convert_class(key, shared->trace);
		g_hash_table_insert(shared->classes, (void *)key, class);
	}
	convert_event(&foreign->stream.event, class, source, foreign->bytes);
	set_time(foreign, bt_message_event_borrow_default_clock_snapshot_const(message));
}

static void take_packet(struct foreign *foreign, const bt_message *message)
{
	const bt_stream *source = bt_packet_borrow_stream_const(
		bt_message_packet_beginning_borrow_packet_const(message));
	struct stream *stream = &foreign->stream;
	const u64 cpu = packet_field(message, "cpu_id", -1);

	set_time(foreign, bt_message_packet_beginning_borrow_default_clock_snapshot_const(message));
	stream->event.tid = packet_field(message, "start_tid", TID_UNKNOWN);
	if (foreign->began)
		return;
	if (cpu >= MAX_CPUS)
		die_damaged(foreign, "a packet has no valid cpu_id");
	stream->event.cpu = cpu;
	stream->channel = bt_stream_class_get_id(bt_stream_borrow_class_const(source));
	foreign->began = true;
}

/* Returns whether @message makes an item. */
static bool take(struct foreign *foreign, const bt_message *message)
{
	const bt_message_type type = bt_message_get_type(message);
	struct trace *trace = foreign->shared->trace;
	struct stream *stream = &foreign->stream;
	const bt_clock_snapshot *clock;
	uint64_t count = 0;

	if (!foreign->began && type != BT_MESSAGE_TYPE_PACKET_BEGINNING)
		return false;
	switch (type) {
	case BT_MESSAGE_TYPE_EVENT:
		take_event(foreign, message);
		stream->item = ITEM_EVENT;
		return true;
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		take_packet(foreign, message);
		stream->item = ITEM_BEGIN;
		return true;
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		/* This comes before the packet that has the count. The loss follows its events. */
		bt_message_discarded_events_get_count(message, &count);
		trace->lost += count;
		foreign->lost += count;
		foreign->lossy = true;
		return false;
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		bt_message_discarded_packets_get_count(message, &count);
		trace->lost_packets += count;
		stream->event.lost = 0;
		stream->item = ITEM_GAP;
		return true;
	case BT_MESSAGE_TYPE_PACKET_END:
		/* The packet stays open while events are being dropped, so its end says nothing. */
		if (!foreign->lossy) {
			clock = bt_message_packet_end_borrow_default_clock_snapshot_const(message);
			set_time(foreign, clock);
			return false;
		}
		stream->event.lost = foreign->lost;
		foreign->lost = 0;
		foreign->lossy = false;
		stream->item = ITEM_GAP;
		return true;
	case BT_MESSAGE_TYPE_STREAM_END:
		stream->item = ITEM_END;
		return true;
	default:
		return false;
	}
}

static bool advance(struct stream *stream)
{
	struct foreign *foreign = (struct foreign *)stream;
	bool taken = false;

	while (!taken) {
		if (foreign->next == foreign->count) {
			foreign->next = 0;
			foreign->count = source_read(foreign->shared->source, foreign->index,
						     &foreign->batch);
			if (foreign->count < 0)
				die_damaged(foreign, source_error());
			if (!foreign->count)
				return false;
		}
		taken = take(foreign, foreign->batch[foreign->next]);
		bt_message_put_ref(foreign->batch[foreign->next++]);
	}
	stream->event.time = foreign->time;
	return true;
}

static void shared_put(struct shared *shared)
{
	if (--shared->users)
		return;
	g_hash_table_unref(shared->classes);
	source_close(shared->source);
	g_free(shared);
}

static void close_stream(struct stream *stream)
{
	struct foreign *foreign = (struct foreign *)stream;

	while (foreign->next < foreign->count)
		bt_message_put_ref(foreign->batch[foreign->next++]);
	shared_put(foreign->shared);
	g_string_free(foreign->bytes, true);
	g_free(foreign);
}

void babeltrace_streams_open(struct trace *trace, struct source *source, GPtrArray *streams)
{
	struct shared *shared = g_new(struct shared, 1);

	*shared = (struct shared){
		trace, source, g_hash_table_new_full(NULL, NULL, NULL, event_class_free), 1
	};
	/* These are counted as the trace is read. */
	trace->lost = 0;
	trace->lost_packets = 0;
	for (unsigned int i = 0; i < source_nr_streams(source); i++) {
		struct foreign *foreign = g_new(struct foreign, 1);

		*foreign = (struct foreign){
			.stream = { .advance = advance, .close = close_stream },
			.shared = shared,
			.index = i,
			.bytes = g_string_new(NULL),
		};
		shared->users++;
		g_ptr_array_add(streams, foreign);
	}
	shared_put(shared);
}
