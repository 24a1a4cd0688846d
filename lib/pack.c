// SPDX-License-Identifier: GPL-2.0
#include <endian.h>

#include "pack.h"

/* An event begins with a byte of id and three of time. */
#define HEAD	4

static size_t events_size(const struct ltt_packet *header)
{
	return packet_bytes(header) - sizeof(*header);
}

size_t pack_plane_size(const struct ltt_packet *header)
{
	const size_t most = events_size(header) / HEAD;

	return header->event_count < most ? header->event_count : most;
}

static uint32_t load(const uint8_t *event, bool big_endian)
{
	return big_endian ? event[1] << 16 | event[2] << 8 | event[3] :
			    event[3] << 16 | event[2] << 8 | event[1];
}

static void store(uint8_t *event, uint32_t value, bool big_endian)
{
	event[1] = big_endian ? value >> 16 : value;
	event[2] = value >> 8;
	event[3] = big_endian ? value : value >> 16;
}

void pack(const struct ltt_packet *header, uint8_t *events,
	  size_t (*length)(const void *data, const uint8_t *event, size_t left), const void *data)
{
	const bool big_endian = BYTE_ORDER == BIG_ENDIAN;
	const size_t count = pack_plane_size(header);
	uint8_t *planes = events + events_size(header);
	uint32_t last = header->timestamp_begin;

	for (size_t i = 0; i < count; i++) {
		/* Each of the events to come needs at least its head. */
		const size_t room = planes - events - HEAD * (count - 1 - i);
		const uint32_t time = load(events, big_endian);
		size_t size = length(data, events, room);

		size = size < HEAD || size > room ? HEAD : size;
		for (size_t plane = 0; plane < PACK_PLANES; plane++)
			planes[plane * count + i] = (time - last) >> 8 * plane;
		last = time;
		store(events, size, big_endian);
		events += size;
	}
}

bool unpack(const struct ltt_packet *header, uint8_t *events, bool big_endian)
{
	const size_t count = pack_plane_size(header);
	const uint8_t *planes = events + events_size(header);
	uint32_t time = header->timestamp_begin;

	for (size_t i = 0; i < count; i++) {
		const size_t left = planes - events;
		const size_t size = left < HEAD ? 0 : load(events, big_endian);

		if (size < HEAD || size > left)
			return false;
		time += planes[i] | planes[count + i] << 8 | planes[2 * count + i] << 16;
		store(events, time, big_endian);
		events += size;
	}
	return true;
}
