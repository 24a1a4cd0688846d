// SPDX-License-Identifier: GPL-2.0
/* Merges the streams of a trace's chunks, and finds the gaps in them. */
#include <linux/ltt.h>

#include "reader.h"
#include "source.h"

/*
 * A lane is one CPU's buffer, which runs on from chunk to chunk. LTTng has one
 * for each channel, and a CPU is covered only while all of its lanes are.
 */
struct lane {
	unsigned int cpu;
	u64 channel;
	u64 lost;		/* in its current gap */
	enum {
		LANE_COVERED,
		LANE_ENDING,	/* a gap begins, unless a packet does at once */
		LANE_GAP,
	} state;
};

struct open_chunk {
	const char *path;
	struct source *source;
	GHashTable *classes;	/* by bt_event_class */
	unsigned int users;
};

struct stream {
	struct open_chunk *chunk;
	unsigned int index;	/* in its source */
	u64 serial;		/* settles ties: older chunks go first */
	struct lane *lane;	/* NULL for the state dump */
	bool lossy;

	bt_message_array_const batch;
	int count, next;
	const bt_message *head;
	bt_message_type type;	/* of the head, as is the time */
	u64 time;
};

struct reader {
	struct trace *trace;
	unsigned int next_chunk;
	u64 next_chunk_time;
	u64 serial;

	GPtrArray *heap;	/* of streams, the earliest head first */
	bool lent;		/* that head is the caller's current event */
	u64 now;
	u64 last_event;		/* the time of the latest, ours included */

	GPtrArray *lanes;
	bool ending;		/* some lane may be LANE_ENDING, as of now */
	GArray *queue;		/* our own events, which are due before any other */
	u64 lost, lost_packets;
};

static _Noreturn void die_damaged(struct reader *reader, const struct stream *stream,
				  const char *cause)
{
	if (reader->trace->lttng)
		die("%s is damaged: %s", stream->chunk->path, cause);
	die("%s is damaged; 'lttreport repair %s -o NEW' saves what it can (%s)",
	    stream->chunk->path, reader->trace->path, cause);
}

static bool cpu_covered(const struct reader *reader, unsigned int cpu)
{
	for (unsigned int i = 0; i < reader->lanes->len; i++) {
		const struct lane *lane = reader->lanes->pdata[i];

		if (lane->cpu == cpu && lane->state == LANE_GAP)
			return false;
	}
	return true;
}

static void queue_event(struct reader *reader, enum event_type type, u64 time,
			struct lane *lane, int tid)
{
	struct event event = {
		.type = type,
		.time = time,
		.cpu = lane->cpu,
		.tid = tid,
		.pid = TID_UNKNOWN,
	};

	if (type == EV_GAP_END) {
		event.lost = lane->lost;
		lane->lost = 0;
	}
	g_array_append_val(reader->queue, event);
	reader->last_event = time;
}

static void lane_begin_gap(struct reader *reader, struct lane *lane, u64 time)
{
	if (cpu_covered(reader, lane->cpu))
		queue_event(reader, EV_GAP_BEGIN, time, lane, TID_UNKNOWN);
	lane->state = LANE_GAP;
}

static void lane_cover(struct reader *reader, struct lane *lane, int tid)
{
	bool in_gap = lane->state == LANE_GAP;

	lane->state = LANE_COVERED;
	if (in_gap && cpu_covered(reader, lane->cpu))
		queue_event(reader, EV_GAP_END, reader->now, lane, tid);
	else if (!in_gap && !reader->trace->lttng)
		queue_event(reader, EV_PACKET, reader->now, lane, tid);
}

static void lane_end(struct reader *reader, struct lane *lane)
{
	if (lane->state != LANE_COVERED)
		return;
	lane->state = LANE_ENDING;
	reader->ending = true;
}

static struct lane *lane_get(struct reader *reader, unsigned int cpu, u64 channel)
{
	struct lane *lane;

	for (unsigned int i = 0; i < reader->lanes->len; i++) {
		lane = reader->lanes->pdata[i];
		if (lane->cpu == cpu && lane->channel == channel)
			return lane;
	}
	lane = g_new(struct lane, 1);
	*lane = (struct lane){ .cpu = cpu, .channel = channel };
	g_ptr_array_add(reader->lanes, lane);
	lane_begin_gap(reader, lane, reader->now);
	return lane;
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

/* The time of the head; a message that has none takes that of the one before. */
static void stream_set_time(struct reader *reader, struct stream *stream)
{
	const bt_message *head = stream->head;
	const bt_clock_snapshot *clock;
	int64_t ns;
	u64 time;

	switch (stream->type) {
	case BT_MESSAGE_TYPE_EVENT:
		clock = bt_message_event_borrow_default_clock_snapshot_const(head);
		break;
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		clock = bt_message_packet_beginning_borrow_default_clock_snapshot_const(head);
		break;
	case BT_MESSAGE_TYPE_PACKET_END:
		/* LTTng's packet stays open while events are being dropped. */
		if (reader->trace->lttng && stream->lossy)
			return;
		clock = bt_message_packet_end_borrow_default_clock_snapshot_const(head);
		break;
	default:
		return;
	}
	if (bt_clock_snapshot_get_ns_from_origin(clock, &ns))
		die_damaged(reader, stream, source_error());
	time = (u64)ns - reader->trace->epoch;
	if (time < stream->time && !reader->trace->lttng)
		die_damaged(reader, stream, "time runs backwards");
	stream->time = MAX(stream->time, time);
}

/* False at the stream's end. */
static bool stream_advance(struct reader *reader, struct stream *stream)
{
	bt_message_put_ref(stream->head);
	stream->head = NULL;
	if (stream->next == stream->count) {
		stream->next = 0;
		stream->count = source_read(stream->chunk->source, stream->index, &stream->batch);
		if (stream->count < 0)
			die_damaged(reader, stream, source_error());
		if (!stream->count)
			return false;
	}
	stream->head = stream->batch[stream->next++];
	stream->type = bt_message_get_type(stream->head);
	stream_set_time(reader, stream);
	return true;
}

static void chunk_put(struct open_chunk *chunk)
{
	if (--chunk->users)
		return;
	g_hash_table_unref(chunk->classes);
	source_close(chunk->source);
	g_free(chunk);
}

static void stream_free(struct stream *stream)
{
	bt_message_put_ref(stream->head);
	while (stream->next < stream->count)
		bt_message_put_ref(stream->batch[stream->next++]);
	chunk_put(stream->chunk);
	g_free(stream);
}

static bool before(const struct stream *a, const struct stream *b)
{
	return a->time != b->time ? a->time < b->time : a->serial < b->serial;
}

static void heap_add(GPtrArray *heap, struct stream *stream)
{
	unsigned int i = heap->len;

	g_ptr_array_add(heap, stream);
	for (; i && before(stream, heap->pdata[(i - 1) / 2]); i = (i - 1) / 2)
		heap->pdata[i] = heap->pdata[(i - 1) / 2];
	heap->pdata[i] = stream;
}

static void heap_sift_first(GPtrArray *heap)
{
	struct stream *stream = heap->pdata[0];
	unsigned int i = 0, child;

	for (; (child = 2 * i + 1) < heap->len; i = child) {
		if (child + 1 < heap->len && before(heap->pdata[child + 1], heap->pdata[child]))
			child++;
		if (!before(heap->pdata[child], stream))
			break;
		heap->pdata[i] = heap->pdata[child];
	}
	heap->pdata[i] = stream;
}

static void advance_first(struct reader *reader)
{
	if (!stream_advance(reader, reader->heap->pdata[0]))
		stream_free(g_ptr_array_remove_index_fast(reader->heap, 0));
	if (reader->heap->len)
		heap_sift_first(reader->heap);
}

/* Reads up to the first packet, which tells whose stream this is. */
static void stream_open(struct reader *reader, struct open_chunk *chunk, unsigned int index)
{
	struct stream *stream = g_new0(struct stream, 1);
	const bt_stream *source;
	u64 cpu;

	stream->chunk = chunk;
	stream->index = index;
	stream->serial = reader->serial++;
	chunk->users++;
	do {
		if (!stream_advance(reader, stream)) {
			stream_free(stream);
			return;
		}
	} while (stream->type != BT_MESSAGE_TYPE_PACKET_BEGINNING);

	source = bt_packet_borrow_stream_const(
		bt_message_packet_beginning_borrow_packet_const(stream->head));
	if (reader->trace->lttng || bt_stream_get_id(source) != LTT_STREAM_STATEDUMP) {
		cpu = packet_field(stream->head, "cpu_id", -1);
		if (cpu >= MAX_CPUS)
			die_damaged(reader, stream, "a packet has no valid cpu_id");
		stream->lane = lane_get(reader, cpu,
					bt_stream_class_get_id(bt_stream_borrow_class_const(source)));
	}
	heap_add(reader->heap, stream);
}

static void open_next_chunk(struct reader *reader)
{
	const GPtrArray *chunks = reader->trace->chunks;
	const struct chunk *next = chunks->pdata[reader->next_chunk];
	struct open_chunk *chunk = g_new(struct open_chunk, 1);

	chunk->path = reader->trace->lttng ? reader->trace->path : next->path;
	chunk->source = trace_open_chunks(reader->trace, &reader->next_chunk);
	chunk->classes = g_hash_table_new_full(NULL, NULL, NULL, event_class_free);
	chunk->users = 1;
	for (unsigned int i = 0; i < source_nr_streams(chunk->source); i++)
		stream_open(reader, chunk, i);
	chunk_put(chunk);

	reader->next_chunk_time = G_MAXUINT64;
	if (reader->next_chunk < chunks->len)
		reader->next_chunk_time = ((struct chunk *)chunks->pdata[reader->next_chunk])->begin;
}

struct reader *reader_open(struct trace *trace)
{
	struct reader *reader = g_new0(struct reader, 1);

	reader->trace = trace;
	reader->now = trace->begin;
	reader->heap = g_ptr_array_new();
	reader->lanes = g_ptr_array_new_with_free_func(g_free);
	reader->queue = g_array_new(false, false, sizeof(struct event));
	for (unsigned int i = 0; i < trace->silent_cpus->len; i++)
		lane_get(reader, g_array_index(trace->silent_cpus, int, i), 0);
	open_next_chunk(reader);
	return reader;
}

void reader_close(struct reader *reader)
{
	if (reader->trace->lttng) {
		reader->trace->lost = reader->lost;
		reader->trace->lost_packets = reader->lost_packets;
	}
	for (unsigned int i = 0; i < reader->heap->len; i++)
		stream_free(reader->heap->pdata[i]);
	g_ptr_array_unref(reader->heap);
	g_ptr_array_unref(reader->lanes);
	g_array_unref(reader->queue);
	g_free(reader);
}

/*
 * A report of loss comes before the packet that has the higher count. For ltt
 * the loss lies before that packet; for LTTng, after its last event.
 */
static void follow_coverage(struct reader *reader, struct stream *stream)
{
	bool lttng = reader->trace->lttng;
	struct lane *lane = stream->lane;
	uint64_t count = 0;

	switch (stream->type) {
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		bt_message_discarded_events_get_count(stream->head, &count);
		reader->lost += count;
		lane->lost += count;
		if (lttng)
			stream->lossy = true;
		else
			lane_begin_gap(reader, lane, reader->now);
		break;
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		bt_message_discarded_packets_get_count(stream->head, &count);
		reader->lost_packets += count;
		lane_begin_gap(reader, lane, reader->now);
		break;
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		lane_cover(reader, lane, packet_field(stream->head, "start_tid", TID_UNKNOWN));
		break;
	case BT_MESSAGE_TYPE_PACKET_END:
		if (!lttng)
			lane_end(reader, lane);
		else if (stream->lossy)
			lane_begin_gap(reader, lane, reader->now);
		stream->lossy = false;
		break;
	case BT_MESSAGE_TYPE_STREAM_END:
		if (lttng)
			lane_end(reader, lane);
		break;
	default:
		break;
	}
}

/*
 * LTTng closes its last packets well after it stops recording.
 * Only an event, on any CPU, shows that it had not yet stopped.
 */
static void begin_due_gaps(struct reader *reader)
{
	u64 time = reader->trace->lttng ? reader->last_event : reader->now;

	for (unsigned int i = 0; i < reader->lanes->len; i++) {
		struct lane *lane = reader->lanes->pdata[i];

		if (lane->state == LANE_ENDING)
			lane_begin_gap(reader, lane, time);
	}
	reader->ending = false;
}

static void lend_event(struct reader *reader, struct stream *stream, struct event *event)
{
	const bt_event *source = bt_message_event_borrow_event_const(stream->head);
	const bt_event_class *key = bt_event_borrow_class_const(source);
	struct event_class *class = g_hash_table_lookup(stream->chunk->classes, key);

	if (!class) {
		class = event_class_new(key, reader->trace->dialect, reader->trace->abi);
		g_hash_table_insert(stream->chunk->classes, (void *)key, class);
	}
	event_load(event, class, source);
	event->time = reader->now;
	reader->last_event = reader->now;
	event->cpu = stream->lane ? stream->lane->cpu : CPU_NONE;
	/* Any other event needs a thread, and the dump's stream has none. */
	if (!stream->lane && !event_is_dump(event))
		event->type = EV_OTHER;
	reader->lent = true;
}

bool reader_next(struct reader *reader, struct event *event)
{
	struct stream *stream;
	u64 time;

	if (reader->lent)
		advance_first(reader);
	reader->lent = false;

	while (!reader->queue->len) {
		stream = reader->heap->len ? reader->heap->pdata[0] : NULL;
		time = stream ? stream->time : G_MAXUINT64;
		if (time >= reader->next_chunk_time &&
		    reader->next_chunk < reader->trace->chunks->len) {
			open_next_chunk(reader);
			continue;
		}
		if (reader->ending && time > reader->now) {
			begin_due_gaps(reader);
			continue;
		}
		if (!stream)
			return false;

		/* The dump may run past the time that the CPUs cover. */
		reader->now = CLAMP(time, reader->now, reader->trace->end);
		if (stream->type == BT_MESSAGE_TYPE_EVENT) {
			lend_event(reader, stream, event);
			return true;
		}
		if (stream->lane)
			follow_coverage(reader, stream);
		advance_first(reader);
	}
	*event = g_array_index(reader->queue, struct event, 0);
	g_array_remove_index(reader->queue, 0);
	return true;
}
