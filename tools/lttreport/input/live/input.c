// SPDX-License-Identifier: GPL-2.0
/* A running session's queues as streams of events. */
#include "input.h"
#include "input/native/input.h"
#include "lib/packet.h"

/* Dumps may take one part in this many of the time, and lie at least this far apart. */
#define DUMP_SHARE	20
#define DUMP_PERIOD_US	G_USEC_PER_SEC
/* Reading two clocks takes time too, so a smaller change in their distance is no step. */
#define LEAST_STEP	((s64)(100 * NSEC_PER_MSEC))

/* What the streams of one reading share. */
struct reading {
	struct trace *trace;
	const struct layout *layout;
	bool is_final;		/* hindsight reads the start first, and needs the packets kept */
	u64 end;		/* of the last packet so far */
	bool needs_dump;
	s64 next_dump;		/* none before this, in GLib's monotonic time */
};

struct live {
	struct stream stream;
	struct decoder decoder;
	enum { BEFORE_HEADER, BEFORE_EVENTS, IN_EVENTS } stage;
	struct reading *reading;
	unsigned int queue;
	const struct tap_packet *packet;
	u64 time;		/* up to which all has been given */
	u64 discarded;		/* by the kernel, as far as that has been reported */
};

static bool give(struct live *live, enum item item, u64 time)
{
	live->stream.item = item;
	live->stream.event.time = time;
	return true;
}

/* A loss leaves every descriptor in doubt, until a new dump names them again. */
static void dump_if_due(struct reading *reading)
{
	const s64 began = g_get_monotonic_time();

	if (!reading->needs_dump || began < reading->next_dump)
		return;
	reading->needs_dump = false;
	tap_dump(reading->trace->tap);
	reading->next_dump = began + MAX(DUMP_SHARE * (g_get_monotonic_time() - began),
					 DUMP_PERIOD_US);
}

static void follow_clock(struct trace *trace)
{
	const s64 before = g_get_monotonic_time(), real = g_get_real_time();
	const u64 now = before * NSEC_PER_USEC;
	const struct era era = { now, real * (s64)NSEC_PER_USEC - (s64)now - trace->epoch };
	const s64 step = real * (s64)NSEC_PER_USEC - trace_time_of_day(trace, now);

	/* If we were preempted between the two clocks, the step is not to be believed. */
	if (ABS(step) > LEAST_STEP && g_get_monotonic_time() - before < 1000)
		g_array_append_val(trace->eras, era);
}

static bool begin_events(struct live *live)
{
	live->stage = IN_EVENTS;
	live->stream.event.tid = live->packet->header.start_tid;
	decoder_begin(&live->decoder, live->reading->layout, &live->packet->header,
		      live->packet->events,
		      packet_bytes(&live->packet->header) - sizeof(live->packet->header));
	return give(live, ITEM_BEGIN, live->packet->header.timestamp_begin);
}

/* Whether the other streams have gone on past its first event, as its CPU was silent too long. */
static bool is_late(struct live *live)
{
	struct event first;
	bool late;

	begin_events(live);
	late = decoder_next(&live->decoder, &first) && live->decoder.time < live->time;
	live->decoder = (struct decoder){ 0 };
	return late;
}

static bool next_packet(struct live *live)
{
	struct reading *reading = live->reading;
	struct trace *trace = reading->trace;
	const bool is_cpu = live->stream.event.cpu != CPU_NONE;
	const struct tap_packet *packet;
	bool late;

	/* The dump's stream comes here at every tick. */
	if (!is_cpu && reading->is_final) {
		dump_if_due(reading);
		follow_clock(trace);
	}
	packet = tap_next(trace->tap, live->queue, live->packet, &live->time);
	if (!packet)
		return live->time != TAP_ENDED && give(live, ITEM_QUIET, live->time);
	live->packet = packet;
	if (reading->is_final)
		tap_release(trace->tap, live->queue, packet);
	reading->end = MAX(reading->end, is_cpu ? packet->header.timestamp_end : 0);

	late = is_cpu && is_late(live);
	if (!is_cpu || (!late && packet->header.events_discarded == live->discarded))
		return begin_events(live);
	live->stream.event.lost = packet->header.events_discarded - live->discarded +
				  (late ? packet->header.event_count : 0);
	live->discarded = packet->header.events_discarded;
	live->stage = late ? BEFORE_HEADER : BEFORE_EVENTS;
	trace->lost += reading->is_final ? live->stream.event.lost : 0;
	reading->needs_dump = trace->has_dump;
	return give(live, ITEM_GAP, live->time);
}

static bool advance(struct stream *stream)
{
	struct live *live = (struct live *)stream;

	if (G_LIKELY(decoder_next(&live->decoder, &stream->event))) {
		event_set_class(&stream->event, stream->event.class);
		return give(live, ITEM_EVENT, live->decoder.time);
	}
	if (live->stage == BEFORE_HEADER)
		return next_packet(live);
	if (live->stage == BEFORE_EVENTS)
		return begin_events(live);
	if (!decoder_is_done(&live->decoder))
		die("the kernel gave a packet that does not decode to its end");
	live->stage = BEFORE_HEADER;
	live->time = MAX(live->time, live->packet->header.timestamp_end);
	return give(live, ITEM_END, live->time);
}

/* The last stream to be closed has seen the end of the trace. */
static void reading_end(void *data)
{
	struct reading *reading = data;

	if (reading->is_final)
		reading->trace->end = reading->end;
}

static void close_stream(struct stream *stream)
{
	g_rc_box_release_full(((struct live *)stream)->reading, reading_end);
	g_free(stream);
}

static unsigned int open_streams(struct trace *trace, unsigned int first,
				 const struct window *window, GPtrArray *streams)
{
	struct chunk *chunk = trace->chunks->pdata[0];
	struct reading *reading = g_rc_box_new(struct reading);
	const unsigned int count = tap_queues(trace->tap);

	*reading = (struct reading){
		.trace = trace,
		.layout = chunk->layout,
		.is_final = chunk->readings++ || !trace->has_dump,
		.end = trace->begin,
	};
	for (unsigned int queue = 0; queue < count; queue++) {
		struct live *live = g_new(struct live, 1);

		*live = (struct live){
			.stream = {
				.advance = advance,
				.close = close_stream,
				.event.cpu = queue == count - 1 ? CPU_NONE : queue,
			},
			.reading = g_rc_box_acquire(reading),
			.queue = queue,
			.time = trace->begin,
		};
		g_ptr_array_add(streams, live);
	}
	g_rc_box_release(reading);
	return 1;
}

static void inspect_chunk(struct trace *trace, struct chunk *chunk)
{
	native_inspect_events(trace, chunk);
	chunk->begin = tap_begin(trace->tap);
}

static void inspect(struct trace *trace)
{
	trace->begin = tap_begin(trace->tap);
	trace->end = MAX_TIME - 1;
	trace->epoch = (s64)chunk_epoch(trace->chunks->pdata[0]);
	/* Hindsight reads up to this event, and would wait for it for ever. */
	trace->has_dump = trace->has[EV_statedump_end];
}

const struct input_ops live_input = { inspect_chunk, inspect, open_streams };

struct trace *live_trace_new(struct tap *tap)
{
	struct chunk *chunk = chunk_of_session("the session", tap_metadata(tap));
	struct trace *trace = trace_new(chunk->path, chunk_env(chunk, "hostname"));

	trace->tap = tap;
	g_ptr_array_add(trace->chunks, chunk);
	return trace;
}
