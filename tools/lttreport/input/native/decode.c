// SPDX-License-Identifier: GPL-2.0
#include "decode.h"

void decoder_begin(struct decoder *decoder, const struct layout *layout,
		   const struct ltt_packet *header, const u8 *events, size_t size)
{
	*decoder = (struct decoder){
		.at = events,
		.end = events + size,
		.time = header->timestamp_begin,
		.limit = header->timestamp_end,
		.left = header->event_count,
		.big_endian = layout->big_endian,
		.classes = (const struct event_class *const *)layout->classes->pdata,
		.layout = layout,
	};
}

bool decoder_check(struct decoder *decoder)
{
	struct decoder ahead = *decoder;
	struct event event;

	while (decoder_next(&ahead, &event))
		;
	*decoder = ahead;
	return decoder_is_done(decoder);
}

const u8 *decode_extended(const struct layout *layout, const u8 *at, const u8 *end,
			  const struct event_class **class, u64 *time)
{
	u64 id;

	if ((size_t)(end - at) < 1 + layout->id_size + sizeof(*time))
		return NULL;
	at += 1 + layout->id_size;
	id = number_ending_at(at, 64 - 8 * layout->id_size, false, layout->big_endian);
	at += sizeof(*time);
	*time = number_ending_at(at, 0, false, layout->big_endian);
	*class = id < layout->classes->len ? layout->classes->pdata[id] : NULL;
	return at;
}

static const u8 *skip_string(const u8 *at, const u8 *end)
{
	at = memchr(at, 0, end - at);
	return at ? at + 1 : NULL;
}

static const u8 *skip_array(const struct event *event, const struct member *array, const u8 *at,
			    const u8 *end)
{
	u64 count = event_number(event, &array->count, 0);

	if (array->element != MEMBER_STRING)
		return count > (u64)(end - at) / array->size ? NULL : at + count * array->size;
	for (; count && at; count--)
		at = skip_string(at, end);
	return at;
}

const u8 *decode_segments(struct event *event, const u8 *end)
{
	const struct event_class *class = event->class;
	const u8 *at = event->segments[0] + class->sizes[0];

	for (unsigned int i = 1; i < class->nr_segments; i++) {
		const struct member *last = class_member(class, class->ends[i - 1]);

		at = last->kind == MEMBER_STRING ? skip_string(at, end) :
						   skip_array(event, last, at, end);
		if (!at || class->sizes[i] > end - at)
			return NULL;
		event->segments[i] = at;
		at += class->sizes[i];
	}
	return at;
}
