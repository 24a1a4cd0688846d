/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the events in a packet. Whatever its bytes are, this stays within them. */
#ifndef LTTREPORT_DECODE_H
#define LTTREPORT_DECODE_H

#include <linux/ltt.h>

#include "layout.h"

#define COMPACT_SIZE	4
#define COMPACT_TIME	0xffffffU

struct decoder {
	const u8 *at, *end;
	u64 time;		/* of the last event */
	u64 limit;		/* the packet's end */
	u32 left;		/* events that its header still promises */
	bool big_endian;
	const struct event_class *const *classes;
	const struct layout *layout;
};

/* 7 bytes before @events must exist. */
void decoder_begin(struct decoder *decoder, const struct layout *layout,
		   const struct ltt_packet *header, const u8 *events, size_t size);

/* Whether the packet has just the events that its header says. It moves @decoder past them. */
bool decoder_check(struct decoder *decoder);

/* The rare parts of decoder_next(). They return what follows, or NULL. */
const u8 *decode_extended(const struct layout *layout, const u8 *at, const u8 *end,
			  const struct event_class **class, u64 *time);
const u8 *decode_segments(struct event *event, const u8 *end);

/* The time of the event with the compact header at @at, if the one before it was at @last. */
static __always_inline u64 decode_time(const u8 *at, u64 last, bool big_endian)
{
	u32 word;

	memcpy(&word, at, sizeof(word));
	word = big_endian ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word) >> 8;
	return last + ((word - last) & COMPACT_TIME);
}

static __always_inline void decoder_move(struct decoder *decoder, const u8 *at, u64 time, u32 left)
{
	decoder->at = at;
	decoder->time = time;
	decoder->left = left;
}

/*
 * Sets only the class and the segments of @event, and decoder->time. Returns false,
 * and stays where it is, at the packet's end or at an event that cannot be.
 */
static __always_inline bool decoder_next(struct decoder *decoder, struct event *event)
{
	const struct event_class *class;
	const u8 *at = decoder->at;
	u64 time = decoder->time;

	if (G_UNLIKELY(decoder->end - at < COMPACT_SIZE || !decoder->left))
		return false;
	if (G_LIKELY(*at != EXTENDED_ID)) {
		time = decode_time(at, time, decoder->big_endian);
		class = decoder->classes[*at];
		at += COMPACT_SIZE;
	} else {
		const struct event_class *found = NULL;
		u64 whole = 0;

		at = decode_extended(decoder->layout, at, decoder->end, &found, &whole);
		class = whole < time ? NULL : found;
		time = whole;
	}
	if (G_UNLIKELY(!class || time > decoder->limit || class->sizes[0] > decoder->end - at))
		return false;

	event->class = class;
	event->segments[0] = at;
	at = class->nr_segments == 1 ? at + class->sizes[0] : decode_segments(event, decoder->end);
	if (G_UNLIKELY(!at))
		return false;
	decoder_move(decoder, at, time, decoder->left - 1);
	return true;
}

static inline bool decoder_is_done(const struct decoder *decoder)
{
	return decoder->at == decoder->end && !decoder->left;
}

#endif /* LTTREPORT_DECODE_H */
