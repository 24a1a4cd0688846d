// SPDX-License-Identifier: GPL-2.0
#include "packet.h"
#include "swap.h"

void packet_swap(struct ltt_packet *header)
{
	SWAP(header->magic);
	SWAP(header->stream_id);
	SWAP(header->stream_instance_id);
	SWAP(header->event_count);
	SWAP(header->timestamp_begin);
	SWAP(header->timestamp_end);
	SWAP(header->events_discarded);
	SWAP(header->packet_seq_num);
	SWAP(header->content_size);
	SWAP(header->packet_size);
	SWAP(header->cpu_id);
	SWAP(header->start_tid);
}

bool packet_load(struct ltt_packet *header, const void *bytes)
{
	memcpy(header, bytes, sizeof(*header));
	if (header->magic != __builtin_bswap32(LTT_PACKET_MAGIC))
		return false;
	packet_swap(header);
	return true;
}

bool packet_is_sound(const struct ltt_packet *header)
{
	return header->magic == LTT_PACKET_MAGIC && !header->stream_id &&
	       header->content_size == header->packet_size && !(header->packet_size % 8) &&
	       packet_bytes(header) >= sizeof(*header) &&
	       header->timestamp_begin <= header->timestamp_end &&
	       header->timestamp_end < PACKET_TIME_LIMIT;
}

bool packet_follows(const struct ltt_packet *earlier, const struct ltt_packet *later)
{
	return earlier->timestamp_end <= later->timestamp_begin &&
	       earlier->events_discarded <= later->events_discarded;
}
