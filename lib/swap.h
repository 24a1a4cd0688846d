/* SPDX-License-Identifier: GPL-2.0 */
/* Between our byte order and that of a machine whose memory dump we read. */
#ifndef LTTCTL_SWAP_H
#define LTTCTL_SWAP_H

#include <string.h>

#include <linux/ltt.h>

#include "util.h"

/* Reverse the bytes of an integer of any width, in place. */
#define SWAP(integer)	swap_bytes(&(integer), sizeof(integer))

static inline void swap_bytes(void *data, size_t size)
{
	unsigned char *first = data, *last = first + size - 1;

	for (; first < last; first++, last--) {
		unsigned char byte = *first;

		*first = *last;
		*last = byte;
	}
}

/* An unsigned integer of 2, 4 or 8 bytes. */
static inline u64 load_integer(const void *data, size_t size, bool swapped)
{
	union {
		uint16_t half;
		u32 narrow;
		u64 wide;
	} value = { };

	memcpy(&value, data, size);
	if (swapped)
		swap_bytes(&value, size);
	if (size == sizeof(value.half))
		return value.half;
	return size == sizeof(value.narrow) ? value.narrow : value.wide;
}

/* The header only: the events are described by the metadata, and stay as they are. */
static inline void swap_packet(struct ltt_packet *packet)
{
	SWAP(packet->magic);
	SWAP(packet->stream_id);
	SWAP(packet->stream_instance_id);
	SWAP(packet->event_count);
	SWAP(packet->timestamp_begin);
	SWAP(packet->timestamp_end);
	SWAP(packet->events_discarded);
	SWAP(packet->packet_seq_num);
	SWAP(packet->content_size);
	SWAP(packet->packet_size);
	SWAP(packet->cpu_id);
	SWAP(packet->start_tid);
}

#endif
