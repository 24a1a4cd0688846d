// SPDX-License-Identifier: GPL-2.0
/* One of ltt's stream files as events. A loss or a damaged packet becomes a gap. */
#include "stream.h"

struct native {
	struct stream stream;
	struct decoder decoder;
	u64 shift;
	enum { BEFORE_HEADER, BEFORE_EVENTS, IN_EVENTS } stage;
	bool broken;		/* the last packet, if there was one, was not read to its end */
	struct trace *trace;
	const struct layout *layout;
	struct packets packets;
	struct skim skim;
};

/* @time is by the clock in the file. */
static bool give(struct native *native, enum item item, u64 time)
{
	struct stream *stream = &native->stream;

	stream->item = item;
	stream->event.time = time + native->shift;
	return true;
}

static bool give_gap(struct native *native, u64 time, u64 lost)
{
	native->stream.event.lost = lost;
	return give(native, ITEM_GAP, time);
}

static bool give_damage(struct native *native, const char *damage, u64 time)
{
	trace_note_damage(native->trace, native->packets.file->path, damage,
			  native->packets.packet.offset);
	native->decoder = (struct decoder){ 0 };
	native->stage = BEFORE_HEADER;
	native->broken = true;
	return give_gap(native, time, 0);
}

static bool begin_events(struct native *native)
{
	const struct ltt_packet *header = &native->packets.packet.header;
	struct event *event = &native->stream.event;
	const char *damage = NULL;

	native->decoder = (struct decoder){ 0 };
	if (header->timestamp_end >= native->skim.start)
		damage = packets_open(&native->packets, native->layout, &native->decoder);
	if (damage)
		return give_damage(native, damage, header->timestamp_begin);
	/* The first event may be a descriptor whose true name was at the end of the lost packet. */
	if (native->broken && event->cpu == CPU_NONE)
		decoder_next(&native->decoder, event);
	native->broken = false;
	native->stage = IN_EVENTS;
	event->tid = header->start_tid;
	return give(native, ITEM_BEGIN, header->timestamp_begin);
}

static bool next_packet(struct native *native)
{
	struct packets *packets = &native->packets;
	const struct ltt_packet before = packets->packet.header, *header = &packets->packet.header;
	const bool found = packets_next(packets);

	if (packets->skipped.damage && !packets->skipped.is_torn)
		trace_note_damage(native->trace, packets->file->path, packets->skipped.damage,
				  packets->skipped.offset);
	if (!found)
		return false;
	native->broken |= !!packets->skipped.damage;
	if (!before.magic || (header->events_discarded == before.events_discarded &&
			      header->packet_seq_num - before.packet_seq_num <= 1 &&
			      !packets->skipped.damage))
		return begin_events(native);
	native->stage = BEFORE_EVENTS;
	return give_gap(native, before.timestamp_end,
			header->events_discarded - before.events_discarded);
}

static bool between_events(struct native *native)
{
	if (native->stage == BEFORE_HEADER)
		return next_packet(native);
	if (native->stage == BEFORE_EVENTS)
		return begin_events(native);
	if (!decoder_is_done(&native->decoder))
		return give_damage(native, "a packet that does not decode to its end",
				   native->decoder.time);
	native->stage = BEFORE_HEADER;
	return give(native, ITEM_END, native->packets.packet.header.timestamp_end);
}

static bool advance(struct stream *stream)
{
	struct native *native = (struct native *)stream;
	struct event *event = &stream->event;

	if (G_UNLIKELY(!decoder_next(&native->decoder, event)))
		return between_events(native);
	event_set_class(event, event->class);
	return give(native, ITEM_EVENT, native->decoder.time);
}

static bool advance_skimming(struct stream *stream)
{
	struct native *native = (struct native *)stream;
	struct skim *skim = &native->skim;

	if (stream->item == ITEM_EVENT && stream->event.type == EV_kernel_arch_syscall_exit &&
	    (native->decoder.time < skim->from || native->decoder.time > skim->to))
		skim_calls(skim, &native->decoder);
	return advance(stream);
}

static void close_stream(struct stream *stream)
{
	packets_end(&((struct native *)stream)->packets);
	g_free(stream);
}

struct stream *native_stream_open(struct trace *trace, const struct chunk *chunk,
				  const struct chunk_file *file, const struct skim *skim)
{
	const bool outside = file->summary.begin < skim->from || file->summary.end > skim->to;
	struct native *native = g_new(struct native, 1);

	*native = (struct native){
		.stream = {
			.advance = outside ? advance_skimming : advance,
			.close = close_stream,
			.event.cpu = file->mapping->name.id,
		},
		.shift = trace->shift,
		.trace = trace,
		.layout = chunk->layout,
		.skim = *skim,
	};
	G_STATIC_ASSERT(CPU_NONE == LTT_STREAM_STATEDUMP);
	packets_begin(&native->packets, file->mapping, &chunk->checksums);
	return &native->stream;
}
