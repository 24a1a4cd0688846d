// SPDX-License-Identifier: GPL-2.0
/* Merges the streams of a trace's chunks, and finds the gaps in them. */
#include "inspect.h"
#include "reader.h"

/*
 * A lane is one CPU's buffer, which runs on from chunk to chunk. LTTng has one
 * for each channel, and a CPU is covered only while all of its lanes are.
 */
struct lane {
	struct lane *next;	/* of the same CPU */
	unsigned int cpu;
	u64 channel;
	u64 lost;		/* in its current gap */
	enum {
		LANE_COVERED,
		LANE_ENDING,	/* a gap begins, unless a packet does at once */
		LANE_GAP,
	} state;
};

/* A stream in the heap. */
struct entry {
	u64 time;		/* of its current item */
	u64 serial;		/* settles ties: older chunks go first */
	struct stream *stream;
	struct lane *lane;	/* NULL for the state dump, or while a CPU has only been quiet */
};

struct reader {
	/* The stream whose event the caller has. It is the first in the heap. */
	struct stream *lent;
	u64 horizon;		/* before this time, nothing can come between its events */
	u64 now;
	u64 last_event;		/* the time of the latest, ours included */

	struct trace *trace;
	const struct window *window;
	unsigned int next_chunk;
	u64 next_chunk_time;
	u64 serial;

	GArray *heap;		/* the earliest first */
	GPtrArray *lanes;	/* the first of each CPU, or NULL */
	GPtrArray *ending;	/* lanes that may be LANE_ENDING, as of now */
	GArray *queue;		/* our own events, which are due before any other */
	unsigned int next_queued;
};

static bool cpu_covered(const struct reader *reader, unsigned int cpu)
{
	for (const struct lane *lane = reader->lanes->pdata[cpu]; lane; lane = lane->next)
		if (lane->state == LANE_GAP)
			return false;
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
	else if (!in_gap && reader->trace->exact_packets)
		queue_event(reader, EV_PACKET, reader->now, lane, tid);
}

static void lane_end(struct reader *reader, struct lane *lane)
{
	if (lane->state != LANE_COVERED)
		return;
	lane->state = LANE_ENDING;
	g_ptr_array_add(reader->ending, lane);
}

static struct lane *lane_get(struct reader *reader, unsigned int cpu, u64 channel)
{
	void **first = array_slot(reader->lanes, cpu);
	struct lane *lane;

	for (lane = *first; lane; lane = lane->next)
		if (lane->channel == channel)
			return lane;
	lane = g_new(struct lane, 1);
	*lane = (struct lane){ .next = *first, .cpu = cpu, .channel = channel };
	*first = lane;
	lane_begin_gap(reader, lane, reader->now);
	return lane;
}

static void lanes_free(void *first)
{
	for (struct lane *lane = first, *next; lane; lane = next) {
		next = lane->next;
		g_free(lane);
	}
}

static struct entry *heap_at(const struct reader *reader, unsigned int index)
{
	return &g_array_index(reader->heap, struct entry, index);
}

static bool before(const struct entry *a, const struct entry *b)
{
	return a->time != b->time ? a->time < b->time : a->serial < b->serial;
}

static void heap_add(struct reader *reader, struct entry entry)
{
	unsigned int i = reader->heap->len;

	g_array_append_val(reader->heap, entry);
	for (; i && before(&entry, heap_at(reader, (i - 1) / 2)); i = (i - 1) / 2)
		*heap_at(reader, i) = *heap_at(reader, (i - 1) / 2);
	*heap_at(reader, i) = entry;
}

/* Puts the first stream in its place, once it has gone to its next item or has none. */
static void heap_update(struct reader *reader, bool advanced)
{
	struct entry *heap = heap_at(reader, 0), entry = *heap;
	unsigned int i = 0, child, count = reader->heap->len;

	if (advanced) {
		entry.time = entry.stream->event.time;
	} else {
		entry.stream->close(entry.stream);
		entry = heap[--count];
		g_array_set_size(reader->heap, count);
	}
	for (; (child = 2 * i + 1) < count; i = child) {
		if (child + 1 < count && before(&heap[child + 1], &heap[child]))
			child++;
		if (!before(&heap[child], &entry))
			break;
		heap[i] = heap[child];
	}
	if (count)
		heap[i] = entry;
}

static void open_next_chunk(struct reader *reader)
{
	g_autoptr(GPtrArray) streams = g_ptr_array_new();
	struct trace *trace = reader->trace;

	reader->next_chunk = trace_input(trace)->open(trace, reader->next_chunk, reader->window,
						      streams);
	for (unsigned int i = 0; i < streams->len; i++) {
		struct stream *stream = streams->pdata[i];
		struct entry entry = { .serial = reader->serial++, .stream = stream };

		if (!stream->advance(stream)) {
			stream->close(stream);
			continue;
		}
		entry.time = stream->event.time;
		if (stream->event.cpu != CPU_NONE && stream->item != ITEM_QUIET)
			entry.lane = lane_get(reader, stream->event.cpu, stream->channel);
		heap_add(reader, entry);
	}
	reader->next_chunk_time = reader->next_chunk == trace->chunks->len ? G_MAXUINT64 :
				  ((struct chunk *)trace->chunks->pdata[reader->next_chunk])->begin;
}

struct reader *reader_open(struct trace *trace, const struct window *window)
{
	struct reader *reader = g_new0(struct reader, 1);

	reader->trace = trace;
	reader->window = window;
	reader->now = trace->begin;
	reader->heap = g_array_new(false, false, sizeof(struct entry));
	reader->lanes = g_ptr_array_new_with_free_func(lanes_free);
	reader->ending = g_ptr_array_new();
	reader->queue = g_array_new(false, false, sizeof(struct event));
	for (unsigned int i = 0; i < trace->silent_cpus->len; i++)
		lane_get(reader, g_array_index(trace->silent_cpus, int, i), 0);
	open_next_chunk(reader);
	return reader;
}

void reader_close(struct reader *reader)
{
	for (unsigned int i = 0; i < reader->heap->len; i++)
		heap_at(reader, i)->stream->close(heap_at(reader, i)->stream);
	g_array_unref(reader->heap);
	g_ptr_array_unref(reader->lanes);
	g_ptr_array_unref(reader->ending);
	g_array_unref(reader->queue);
	g_free(reader);
}

static void follow_coverage(struct reader *reader, struct entry *entry)
{
	const struct stream *stream = entry->stream;
	struct lane *lane;

	if (stream->event.cpu == CPU_NONE || stream->item == ITEM_QUIET)
		return;
	lane = entry->lane ?: lane_get(reader, stream->event.cpu, stream->channel);
	entry->lane = lane;
	if (stream->item == ITEM_BEGIN) {
		lane_cover(reader, lane, stream->event.tid);
	} else if (stream->item == ITEM_END) {
		lane_end(reader, lane);
	} else {
		lane->lost += stream->event.lost;
		lane_begin_gap(reader, lane, reader->now);
	}
}

/*
 * LTTng closes its last packets well after it stops recording.
 * Only an event, on any CPU, shows that it had not yet stopped.
 */
static void begin_due_gaps(struct reader *reader)
{
	u64 time = reader->trace->exact_packets ? reader->now : reader->last_event;

	for (unsigned int i = 0; i < reader->ending->len; i++) {
		struct lane *lane = reader->ending->pdata[i];

		if (lane->state == LANE_ENDING)
			lane_begin_gap(reader, lane, time);
	}
	g_ptr_array_set_size(reader->ending, 0);
}

static const struct event *lend_first(struct reader *reader)
{
	const struct entry *heap = heap_at(reader, 0);
	struct event *event = &heap->stream->event;
	u64 horizon = MIN(reader->next_chunk_time, reader->trace->end);

	for (unsigned int i = 1; i < MIN(reader->heap->len, 3); i++)
		horizon = MIN(horizon, heap[i].time);
	if (!heap->lane || reader->ending->len || event->time != reader->now)
		horizon = 0;
	/* Any other event needs a thread, and the dump's stream has none. */
	if (!heap->lane && !event_is_dump(event))
		event->type = EV_OTHER;
	event->time = reader->now;
	reader->last_event = reader->now;
	reader->horizon = horizon;
	reader->lent = heap->stream;
	return event;
}

static const struct event *next_of_all(struct reader *reader)
{
	reader->lent = NULL;
	if (reader->next_queued && reader->next_queued == reader->queue->len) {
		g_array_set_size(reader->queue, 0);
		reader->next_queued = 0;
	}
	while (!reader->queue->len) {
		struct entry *first = reader->heap->len ? heap_at(reader, 0) : NULL;
		const u64 time = first ? first->time : G_MAXUINT64;

		if (time >= reader->next_chunk_time &&
		    reader->next_chunk < reader->trace->chunks->len) {
			open_next_chunk(reader);
			continue;
		}
		if (reader->ending->len && time > reader->now) {
			begin_due_gaps(reader);
			continue;
		}
		if (!first)
			return NULL;

		/* The dump may run past the time that the CPUs cover. */
		reader->now = CLAMP(time, reader->now, reader->trace->end);
		if (first->stream->item == ITEM_EVENT)
			return lend_first(reader);
		follow_coverage(reader, first);
		heap_update(reader, first->stream->advance(first->stream));
	}
	return &g_array_index(reader->queue, struct event, reader->next_queued++);
}

const struct event *reader_next(struct reader *reader)
{
	struct stream *stream = reader->lent;
	bool advanced;

	if (!stream)
		return next_of_all(reader);
	advanced = stream->advance(stream);
	if (G_LIKELY(advanced && stream->item == ITEM_EVENT &&
		     stream->event.time < reader->horizon)) {
		reader->now = stream->event.time;
		reader->last_event = reader->now;
		return &stream->event;
	}
	heap_update(reader, advanced);
	return next_of_all(reader);
}
